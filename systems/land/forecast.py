"""The game's own land: what the turn will bring, which periods hold, and setting states."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

import esper
import numpy as np

from components import HexPos, States, Turn
from components.errors import suggestion
from components.world.cell import Cell, Cells
from components.world.tile_parts import Reverts
from components.world.world_state import Landmarks
from systems.core.esper_internals import entities_by_kind
from systems.core.registries import PlayRules
from systems.core.resources import resource, rules, set_resource, try_resource
from systems.core.tiles import cell_at, each_hex, set_terrain, set_traces
from systems.land.board import Board
from systems.land.changes import TIMED_OUT, Firing, changes_on, fired, in_period, rules_in_force, winners
from systems.land.tile_board import board, read_land


@dataclass(frozen=True)
class Forecast:
    basis: tuple[Board, int, int, list[HexPos]]
    firings: list[Firing]


def coming_changes() -> list[Firing]:
    """What the end of this turn brings, as things stand."""
    turn = resource(Turn).number
    timed = (states.timers for _, states in esper.get_component(States))
    if not (_may_fire(turn) or Reverts in entities_by_kind() or any(timed)):
        return []
    land, kept = board().whole(), kept_open()
    forecast, basis = try_resource(Forecast), (land, land.version, turn, kept)
    if forecast is None or forecast.basis != basis:
        set_resource(forecast := Forecast(basis, changes_on(land, turn, kept)))
    return forecast.firings


def changes_around(hexes: Collection[HexPos], margin: int, cells: Cells) -> Cells:
    """What the end of this turn would change in the block round some hexes, if some tiles had these `cells`."""
    turn = resource(Turn).number
    active = rules_in_force(rules(), turn)
    reach = max([0, *(rule.furthest for rule in active.values())])
    land = read_land(hexes, margin + reach)
    for pos in filter(land.holds, cells):
        land.codes[pos - land.corner] = land.legend.code(cells[pos])
    among = np.pad(np.ones(np.subtract(land.shape, 2 * reach), bool), reach)
    firings = winners([fired(name, land, among & land.tiles, turn, kept_open()) for name in (TIMED_OUT, *active)])
    return {pos: cell for firing in firings for cell, changed in firing.by_cell() for pos in changed}


def _may_fire(turn: int) -> bool:
    """Where no tile has a state, rules that need one are idle, and the land need not be read at all."""
    absent = set() if States in entities_by_kind() else rules().state.keys() - rules().terrain_words
    in_force = rules_in_force(rules(), turn).values()
    return any(not any(absent.issuperset(words) for words, _ in rule.words_needed) for rule in in_force)


def coming_at(pos: HexPos) -> tuple[str, Cell] | None:
    """The rule that will change a tile at this turn's end, and what that leaves."""
    for firing in coming_changes():
        for place in np.flatnonzero((firing.qs == pos.q) & (firing.rs == pos.r)):
            return firing.rule, firing.cells[firing.codes[place]]
    return None


def kept_open() -> list[HexPos]:
    marks = [pos for pos, _ in (try_resource(Landmarks) or Landmarks()).numbered()]
    return [*marks, *(pos for hexes in resource(PlayRules).kept_open for pos in hexes())]


def is_during(*periods: str) -> bool:
    """Whether this turn lies in one of these periods."""
    return in_period(rules(), periods, resource(Turn).number)


def set_state(hexes: Iterable[HexPos], state: str, held: bool = True) -> None:
    """Lay a state on these tiles, or take it off. This turn is the first of those that it `lasts`."""
    if not rules().state.defines(state):
        raise ValueError(f'There is no state "{state}". {suggestion(state, rules().state)}')
    lasts = rules().state[state].lasts
    until = resource(Turn).number + lasts - 1 if held and lasts else None
    cells = {pos: cell_at(pos) for pos in each_hex(hexes)}
    if bare := [pos for pos, cell in cells.items() if not cell.grown]:
        raise ValueError(f"{bare[0]} has no tile: make one with add_tile or request_tiles")
    changing = ((pos, cell) for pos, cell in cells.items() if (state in cell.states) != held)
    set_traces({pos: traces_in(cell.with_state(state, held, until)) for pos, cell in changing})


def set_cells(cells: Cells) -> None:
    """Give each of these tiles the terrain and the states of its cell."""
    for pos, cell in cells.items():
        set_terrain(pos, cell.terrain)
    set_traces({pos: traces_in(cell) for pos, cell in cells.items()})


def traces_in(cell: Cell) -> tuple[object, ...]:
    states = [States(cell.states, cell.timers)] if cell.states or cell.timers else []
    return (*states, Reverts(cell.reverts)) if cell.reverts else tuple(states)
