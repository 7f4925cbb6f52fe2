"""The game's own land: what the end of the turn will bring, and which periods hold."""

from collections.abc import Collection
from types import MappingProxyType

import esper
import numpy as np

from components import HexPos, Rules, States, Turn
from components.cell import Cell, Cells
from components.features import Landmarks, Reverts
from components.resources import DrawnMap
from systems.core.esper_internals import entities_by_type
from systems.core.registries import PlayRegistry
from systems.core.resources import cached, resource, rules, try_resource
from systems.core.tiles import Tiles
from systems.terrain.changes import (
    TIMED_OUT,
    ChangeBatch,
    active_change_rules,
    compute_changes,
    evaluate_change,
    in_period,
    resolve_conflicts,
)
from systems.terrain.tile_grid import current_tile_grid, read_land

# A bot tries about this many plantings in a day.
_MAX_FORECASTS = 200


def coming_changes() -> tuple[ChangeBatch, ...]:
    """What the end of this turn brings, as things stand."""
    turn = resource(Turn).number
    timed = (states.timers for _, states in esper.get_component(States))
    if not (_may_fire(turn) or Reverts in entities_by_type() or any(timed)):
        return ()
    return changes_in_turn(turn, tuple(protected_hexes()))


@cached(Rules, Tiles, DrawnMap, max_size=1)
def changes_in_turn(turn: int, kept: tuple[HexPos, ...]) -> tuple[ChangeBatch, ...]:
    """What the end of that turn would change, if the `kept` hexes must stay passable."""
    return tuple(compute_changes(current_tile_grid().whole(), turn, kept))


def changes_around(hexes: Collection[HexPos], margin: int, cells: Cells) -> Cells:
    """What the end of this turn would change in the block round some hexes, if some tiles had these `cells`."""
    return _changes_around(tuple(hexes), margin, tuple(cells.items()), resource(Turn).number, tuple(protected_hexes()))


@cached(Rules, Tiles, DrawnMap, max_size=_MAX_FORECASTS)
def _changes_around(
    hexes: tuple[HexPos, ...], margin: int, cells: tuple[tuple[HexPos, Cell], ...], turn: int, kept: tuple[HexPos, ...]
) -> Cells:
    active = active_change_rules(rules(), turn)
    reach = max([0, *(rule.furthest for rule in active.values())])
    land = read_land(hexes, margin + reach)
    for pos, cell in cells:
        if land.holds(pos):
            land.codes[pos - land.corner] = land.cell_palette.code(cell)
    among = np.pad(np.ones(np.subtract(land.shape, 2 * reach), bool), reach)
    firings = resolve_conflicts(
        [evaluate_change(name, land, among & land.tiles, turn, kept) for name in (TIMED_OUT, *active)]
    )
    changes = {pos: cell for firing in firings for cell, changed in firing.by_cell() for pos in changed}
    return MappingProxyType(changes)


def _may_fire(turn: int) -> bool:
    """Where no tile has a state, rules that need one are idle, and the land need not be read at all."""
    absent = set() if States in entities_by_type() else rules().state.keys() - rules().terrain_words
    in_force = active_change_rules(rules(), turn).values()
    return any(not any(absent.issuperset(words) for words, _ in rule.words_needed) for rule in in_force)


def coming_change_at(pos: HexPos) -> tuple[str, Cell] | None:
    """The rule that will change a tile at this turn's end, and what that leaves."""
    for firing in coming_changes():
        for place in np.flatnonzero((firing.qs == pos.q) & (firing.rs == pos.r)):
            return firing.rule, firing.cells[firing.codes[place]]
    return None


def protected_hexes() -> list[HexPos]:
    marks = [pos for pos, _ in (try_resource(Landmarks) or Landmarks()).numbered()]
    return [*marks, *(pos for hexes in resource(PlayRegistry).kept_open for pos in hexes())]


def is_during(*periods: str, turn: int | None = None) -> bool:
    """Whether this turn, or the given one, lies in one of these periods."""
    return in_period(rules(), periods, resource(Turn).number if turn is None else turn)
