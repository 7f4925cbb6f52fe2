"""Reads a running game's tiles as arrays, and answers the questions that depend on many tiles at once.

It can tell whether a hex meets the conditions of a `PlaceTest`, which edge (such as a cliff) lies between two hexes,
and how the land will change when the current turn ends.
"""

from collections.abc import Collection, Iterable, Mapping
from itertools import product
from types import MappingProxyType

import esper
import numpy as np

from components import HexPos, Rules, Seed, States, Turn
from components.cell import EMPTY_CELL, Cell, Cells
from components.features import Landmarks, Reverts
from components.grid import DIRECTIONS
from components.resources import DrawnMap, Journal
from components.rules import PlaceTest
from components.rules.values import MAX_PLACE_TEST_RADIUS
from systems.core.esper_internals import entities_by_type
from systems.core.registries import PlayRegistry
from systems.core.resources import cached, has_resource, resource, rules, try_resource
from systems.core.tiles import Tiles
from systems.terrain.cell_grid import CellGrid, Codes, LandSnapshot, block_key, group_by_block, overwrite_cells
from systems.terrain.changes import (
    TIMED_OUT,
    ChangeBatch,
    active_change_rules,
    compute_changes,
    evaluate_change,
    furthest_reach,
    in_period,
    reach_in_play,
    resolve_conflicts,
)
from systems.terrain.land import BLOCK_SIZE, coordinate_arrays
from systems.terrain.places import find_edges, suits
from systems.terrain.tile_access import UngrownLand, cell_at

_MAX_HEXES_READ = 20_000_000
# The edges between hexes, such as cliffs, are computed and cached in square patches of this many hexes a side.
_EDGE_PATCH_SIZE = 16
# The size of the cache of `changes_around`. In one turn, a bot makes up to about this many different calls to it.
_MAX_CACHED_FORECASTS = 200
_SIDE_OF_STEP = {step: side for side, step in enumerate(DIRECTIONS)}


class TileGrid(CellGrid):
    """A copy of a game's tile entities as arrays, for fast queries. `catch_up` brings the copy up to date.

    A hex that has no tile is read as what would grow there, or as empty if `ungrown_land` is None.
    """

    def __init__(self, rules: Rules, ungrown_land: UngrownLand | None) -> None:
        super().__init__(resource(Seed).text, rules)
        self.ungrown_land = ungrown_land
        self._holds_all_tiles = False
        resource(Tiles).stale = set()

    def initial_codes(self, corner: HexPos) -> Codes:
        """Returns the cell codes of a block of hexes: from its tiles, and from world generation where it has none."""
        tiles = resource(Tiles).at
        coordinates = product(range(corner.q, corner.q + BLOCK_SIZE), range(corner.r, corner.r + BLOCK_SIZE))
        tile_hexes = [HexPos(*pos) for pos in coordinates if pos in tiles]
        codes = np.zeros((BLOCK_SIZE, BLOCK_SIZE), np.intp)
        if self.ungrown_land and len(tile_hexes) < codes.size:
            codes = self.cell_palette.encode_land(self.ungrown_land.land_at(corner))
        qs, rs = coordinate_arrays(tile_hexes)
        codes[qs - corner.q, rs - corner.r] = self._codes_at(tile_hexes)
        return codes

    def catch_up(self) -> None:
        """Updates the grid from the tile entities that have changed since the last call."""
        tiles = resource(Tiles)
        assert tiles.stale is not None
        if not tiles.stale:
            return
        hexes = list(tiles.stale)
        tiles.stale = set()
        if self._holds_all_tiles:
            self._load_blocks_around(hexes)
        else:
            hexes = [pos for pos in hexes if self.has_block(block_key(pos))]
        self.write(*coordinate_arrays(hexes), self._codes_at(hexes))

    def load_all_tiles(self) -> None:
        """Loads every tile into the grid, with the nearby hexes that `[change]` rules look at. Later tiles load too."""
        if not self._holds_all_tiles:
            self._holds_all_tiles = True
            self._load_blocks_around(resource(Tiles).at)

    def _load_blocks_around(self, hexes: Collection[HexPos]) -> None:
        """Loads the grid's blocks that hold these hexes, or any nearby hex that a `[change]` rule could look at."""
        qs, rs = coordinate_arrays(hexes)
        reach = reach_in_play(self.cell_palette.rules) if self.ungrown_land else 0
        for q_shift, r_shift in product({-reach, reach}, repeat=2):
            for key, _ in group_by_block(qs + q_shift, rs + r_shift):
                self.block_codes(key)

    def _codes_at(self, hexes: list[HexPos]) -> Codes:
        """Returns these hexes' current cell codes. Without `ungrown_land`, a hex that has no tile counts as empty."""
        cells = (cell if cell.grown or self.ungrown_land else EMPTY_CELL for cell in map(cell_at, hexes))
        return self.cell_palette.encode(cells)


def current_tile_grid() -> TileGrid:
    """Returns the game's `TileGrid`, after bringing it up to date."""
    grid = _cached_tile_grid()
    grid.catch_up()
    return grid


@cached(Rules, DrawnMap)
def _cached_tile_grid() -> TileGrid:
    """Returns the game's `TileGrid`, which may be out of date. New rules or a new drawn map start a new grid."""
    # Only the map editor (the sandbox) has a Journal. There the user decides where tiles grow and in which order, so
    # the terrain of an empty hex cannot be predicted.
    is_sandbox = has_resource(Journal)
    ends_with_map = has_resource(DrawnMap) and rules().generation.beyond_map == "nothing"
    return TileGrid(rules(), None if is_sandbox or ends_with_map else resource(UngrownLand))


def read_land(hexes: Iterable[HexPos] | None = None, margin: int = MAX_PLACE_TEST_RADIUS) -> LandSnapshot:
    """Returns the game's land as numpy arrays, for code that looks at many tiles at once.

        land = read_land()
        dry = land.matches("fertile") & ~land.within(land.matches("water", "river"), 4)
        set_terrains(land.hexes(land.tiles & dry), "desert")

    The result is the smallest parallelogram that holds `hexes`, or all tiles if `hexes` is None, plus `margin` hexes on
    every side. The margin is 12 by default, and you must look no further than that from a hex. An area of more than 20
    million hexes raises a `ValueError`.

    A hex without a tile is read as what world generation would put there. In the map editor, and in a game that is
    confined to a drawn map, such a hex is read as empty.
    """
    wanted = resource(Tiles).at if hexes is None else list(hexes)
    qs, rs = coordinate_arrays(wanted or [HexPos(0, 0)])
    q_count = int(np.ptp(qs)) + 1 + 2 * margin
    r_count = int(np.ptp(rs)) + 1 + 2 * margin
    if q_count * r_count > _MAX_HEXES_READ:
        raise ValueError(f"That is a block of {q_count:,} by {r_count:,} hexes, over the limit of {_MAX_HEXES_READ:,}")
    corner = HexPos(int(qs.min()) - margin, int(rs.min()) - margin)
    return current_tile_grid().read(corner, (q_count, r_count))


def read_land_with(pos: HexPos, margin: int, cells: Cells) -> LandSnapshot:
    """Returns the land within `margin` of a hex, as it would be if some hexes had these `cells` instead."""
    land = read_land([pos], margin)
    overwrite_cells(land, cells)
    return land


def suits_at(test: PlaceTest, pos: HexPos, cells: Cells | None = None) -> bool:
    """Returns whether a hex meets the conditions of a `PlaceTest`. For many hexes, use `suits(test, read_land())`.

    `cells` maps hexes to `Cell`s that are assumed in place of the real ones, to preview a change. If your own rules
    table is a subclass of `PlaceTest`, it has the keys `on`, `beside`, `near` and so on, and you can pass one of its
    entries as `test`.
    """
    cells = cells or {}
    cell = cells.get(pos) or cell_at(pos)
    # The condition `on` is checked first, because it often settles the answer. It needs only this one hex, which is far
    # quicker to read than the land round it.
    if test.on is not None:
        if cell.words(rules()).isdisjoint(test.on):
            return False
        if cell.grown and test.beside is None and not (test.near or test.far_from or test.toward or test.where):
            return True
    land = read_land_with(pos, test.furthest, cells)
    return bool(suits(test, land)[test.furthest, test.furthest])


def edge_between(a: HexPos, b: HexPos, cells: Cells | None = None) -> str | None:
    """Returns the id of the `[edge.ID]`, such as a cliff, that lies between two neighbouring hexes, or None.

    An edge follows from the terrains and features of the two hexes, so it comes and goes as the land changes. `cells`
    maps hexes to `Cell`s that are assumed in place of the real ones, to preview a change.
    """
    if not rules().edge:
        return None
    if cells and (a in cells or b in cells):
        edge_index = find_edges(read_land_with(a, 1, cells))[_SIDE_OF_STEP[b - a], 1, 1]
        return list(rules().edge)[edge_index] if edge_index >= 0 else None
    edges = _edges_in_patch(a.q // _EDGE_PATCH_SIZE, a.r // _EDGE_PATCH_SIZE)
    return edges.get((a.q, a.r, _SIDE_OF_STEP.get(b - a, -1)))


def edge_blocks_sight(a: HexPos, b: HexPos, cells: Cells | None = None) -> bool:
    """Returns whether an edge that blocks sight lies between two neighbouring hexes."""
    edge = edge_between(a, b, cells)
    return edge is not None and rules().edge[edge].blocks_sight


@cached(Rules, Tiles, DrawnMap)
def _edges_in_patch(column: int, row: int) -> Mapping[tuple[int, int, int], str]:
    """Returns the id of every `[edge]`, such as a cliff, in one square patch of hexes, keyed by (q, r, side)."""
    corner = HexPos(column, row) * _EDGE_PATCH_SIZE
    # The hexes on the square's rim need their neighbours, so the land is read with a margin of 1.
    land = current_tile_grid().read(corner - HexPos(1, 1), (_EDGE_PATCH_SIZE + 2, _EDGE_PATCH_SIZE + 2))
    edge_indices = find_edges(land)[:, 1:-1, 1:-1]
    has_edge = edge_indices >= 0
    edge_ids = list(rules().edge)
    found = zip(np.argwhere(has_edge).tolist(), edge_indices[has_edge].tolist(), strict=True)
    return MappingProxyType({(corner.q + q, corner.r + r, side): edge_ids[index] for (side, q, r), index in found})


def coming_changes() -> tuple[ChangeBatch, ...]:
    """Returns how the land will change at the end of this turn, unless something else changes it first.

        for batch in coming_changes():
            print(batch.rule, batch.hexes)

    There is a batch for each `[change]` rule that fires, and one for temporary changes that run out. No hex is in two
    batches. The game applies exactly this result, so it can be shown to the player beforehand.
    """
    turn = resource(Turn).number
    # Listing the states that really occur would visit every tile that has one, which is slow on a large map.
    possible_states = frozenset(rules().state if States in entities_by_type() else ())
    if not (_any_rule_can_fire(turn, possible_states) or _any_tile_has_timer()):
        return ()
    return changes_in_turn(turn, tuple(protected_hexes()))


@cached(Rules, Tiles, DrawnMap, max_size=1)
def changes_in_turn(turn: int, protected: tuple[HexPos, ...]) -> tuple[ChangeBatch, ...]:
    """Returns how the current land would change at the end of `turn`. The hexes in `protected` stay passable."""
    grid = current_tile_grid()
    grid.load_all_tiles()
    return tuple(compute_changes(grid, turn, protected))


def coming_change_at(pos: HexPos) -> tuple[str, Cell] | None:
    """Returns (`[change]` rule id, new `Cell`) for a tile that will change when this turn ends, and otherwise None."""
    for batch in coming_changes():
        for index in np.flatnonzero((batch.qs == pos.q) & (batch.rs == pos.r)):
            return batch.rule, batch.cells[batch.codes[index]]
    return None


def changes_around(hexes: Collection[HexPos], margin: int, cells: Cells) -> Cells:
    """Predicts the end-of-turn changes near `hexes`, supposing that some tiles first became the `Cell`s in `cells`.

    Use this to preview an action that changes the land. For the land as it is, use `coming_changes`. The result maps
    each hex that would change to its new `Cell`. It covers the smallest parallelogram that holds `hexes`, plus `margin`
    hexes on every side.
    """
    turn = resource(Turn).number
    states = _states_on_tiles().union(*(cell.states for cell in cells.values()))
    has_timer = _any_tile_has_timer() or any(cell.timers or cell.reverts for cell in cells.values())
    if not (has_timer or _any_rule_can_fire(turn, states)):
        return {}
    return _cached_changes_around(tuple(hexes), margin, tuple(cells.items()), turn, tuple(protected_hexes()))


@cached(Rules, Tiles, DrawnMap, max_size=_MAX_CACHED_FORECASTS)
def _cached_changes_around(
    hexes: tuple[HexPos, ...],
    margin: int,
    cells: tuple[tuple[HexPos, Cell], ...],
    turn: int,
    protected: tuple[HexPos, ...],
) -> Cells:
    """Does the work of `changes_around`, with arguments that are hashable so that the result can be cached."""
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
    """Returns the hexes that no `[change]` rule may make impassable.

    They are the hexes marked in the map editor, such as the start, and those that plugins gave to `App.keep_open`.
    """
    landmarks = try_resource(Landmarks) or Landmarks()
    protected = [pos for pos, _ in landmarks.numbered()]
    for kept_open in resource(PlayRegistry).kept_open:
        protected += kept_open()
    return protected


def is_during(*periods: str, turn: int | None = None) -> bool:
    """Returns whether a turn lies in any of the `[period.ID]` entries with these ids, as in `is_during("winter")`.

    `turn` defaults to the current turn. An id that the rules do not define is ignored.
    """
    return in_period(rules(), periods, resource(Turn).number if turn is None else turn)


def _any_rule_can_fire(turn: int, states: frozenset[str]) -> bool:
    """Returns whether any `[change]` rule might fire in this turn. This quick check saves reading the land.

    The result is False if every active rule needs a tile state, such as burning, that is not among `states`.
    """
    absent_words = rules().state.keys() - rules().terrain_words - states
    for rule in active_change_rules(rules(), turn).values():
        if not any(absent_words.issuperset(words) for words, _ in rule.words_needed):
            return True
    return False


@cached(Tiles)
def _states_on_tiles() -> frozenset[str]:
    return frozenset(state for _, states in esper.get_component(States) for state in states.ids)


@cached(Tiles)
def _any_tile_has_timer() -> bool:
    """Returns whether any tile has a temporary terrain or a timed tile state, which will run out in some turn."""
    return Reverts in entities_by_type() or any(states.timers for _, states in esper.get_component(States))
