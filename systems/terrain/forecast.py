"""Tells how the running game's land will change when the current turn ends."""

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
from systems.terrain.cell_grid import overwrite_cells
from systems.terrain.changes import (
    TIMED_OUT,
    ChangeBatch,
    active_change_rules,
    compute_changes,
    evaluate_change,
    in_period,
    resolve_conflicts,
)
from systems.terrain.places import furthest_reach
from systems.terrain.tile_grid import current_tile_grid, read_land

# A bot asks `changes_around` about this many different questions in one turn.
_MAX_CACHED_FORECASTS = 200


def coming_changes() -> tuple[ChangeBatch, ...]:
    """Returns what the `[change]` rules and the timers will do at the end of this turn, if the land stays as it is.

        for batch in coming_changes():
            print(batch.rule, batch.hexes)

    No hex is in two batches. The game applies exactly this result, so it can be shown to the player beforehand.
    """
    turn = resource(Turn).number
    if not (_any_rule_can_fire(turn) or _any_tile_has_timer()):
        return ()
    return changes_in_turn(turn, tuple(protected_hexes()))


@cached(Rules, Tiles, DrawnMap, max_size=1)
def changes_in_turn(turn: int, protected: tuple[HexPos, ...]) -> tuple[ChangeBatch, ...]:
    """Returns what the end of `turn` would change on the land as it is now. The `protected` hexes stay passable."""
    grid = current_tile_grid()
    grid.load_all_tiles()
    return tuple(compute_changes(grid, turn, protected))


def coming_change_at(pos: HexPos) -> tuple[str, Cell] | None:
    """Returns the id of the rule that will change a tile when this turn ends, and the resulting cell. Else None."""
    for batch in coming_changes():
        for index in np.flatnonzero((batch.qs == pos.q) & (batch.rs == pos.r)):
            return batch.rule, batch.cells[batch.codes[index]]
    return None


def changes_around(hexes: Collection[HexPos], margin: int, cells: Cells) -> Cells:
    """Returns what tiles near `hexes` would become at the end of this turn, if some tiles had these `cells` first.

    Use this to preview an action that changes the land. For the land as it is, use `coming_changes`. The result covers
    the smallest block that holds `hexes`, plus `margin` hexes on every side, and has only the hexes that would change.
    """
    turn = resource(Turn).number
    return _cached_changes_around(tuple(hexes), margin, tuple(cells.items()), turn, tuple(protected_hexes()))


@cached(Rules, Tiles, DrawnMap, max_size=_MAX_CACHED_FORECASTS)
def _cached_changes_around(
    hexes: tuple[HexPos, ...],
    margin: int,
    cells: tuple[tuple[HexPos, Cell], ...],
    turn: int,
    protected: tuple[HexPos, ...],
) -> Cells:
    active_rules = active_change_rules(rules(), turn)
    reach = furthest_reach(active_rules.values())
    land = read_land(hexes, margin + reach)
    overwrite_cells(land, dict(cells))
    among = land.interior(reach) & land.tiles
    batches = [evaluate_change(name, land, among, turn, protected) for name in (TIMED_OUT, *active_rules)]
    new_cells: dict[HexPos, Cell] = {}
    for batch in resolve_conflicts(batches):
        for cell, changed_hexes in batch.by_cell():
            new_cells |= dict.fromkeys(changed_hexes, cell)
    return MappingProxyType(new_cells)


def protected_hexes() -> list[HexPos]:
    """Returns the hexes that no change may make impassable: a drawn map's marks, and those from `App.keep_open`."""
    landmarks = try_resource(Landmarks) or Landmarks()
    protected = [pos for pos, _ in landmarks.numbered()]
    for kept_open in resource(PlayRegistry).kept_open:
        protected += kept_open()
    return protected


def is_during(*periods: str, turn: int | None = None) -> bool:
    """Returns whether the current turn, or else `turn`, lies in any of the `[period.ID]` entries with these ids.

    A period that the rules lack never holds.
    """
    return in_period(rules(), periods, resource(Turn).number if turn is None else turn)


def _any_rule_can_fire(turn: int) -> bool:
    """Returns False if every active rule needs a state while no tile has any. The land then need not be read."""
    absent_words = set() if States in entities_by_type() else rules().state.keys() - rules().terrain_words
    for rule in active_change_rules(rules(), turn).values():
        if not any(absent_words.issuperset(words) for words, _ in rule.words_needed):
            return True
    return False


def _any_tile_has_timer() -> bool:
    return Reverts in entities_by_type() or any(states.timers for _, states in esper.get_component(States))
