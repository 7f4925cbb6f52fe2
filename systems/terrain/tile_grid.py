"""The game's tiles as a Board. Entities stay the only truth: this is a cache, which catches up when it is asked.
What lies between two hexes. It follows from their words, so nothing stores it."""

from collections.abc import Collection, Iterable, Mapping
from itertools import chain, product
from types import MappingProxyType

import numpy as np
from numpy.typing import NDArray

from components import HexPos, Rules, Seed
from components.cell import EMPTY_CELL, Cells
from components.grid import DIRECTIONS
from components.resources import DrawnMap, Journal
from components.rules import PlaceTest
from components.rules.values import MAX_PLACE_TEST_RADIUS
from systems.core.resources import cached, has_resource, resource, rules
from systems.core.tiles import Tiles
from systems.terrain.cell_grid import CellGrid, Codes, LandSnapshot, block_key, group_by_block
from systems.terrain.land import BLOCK_SIZE, HexBlock, Ints
from systems.terrain.places import suits
from systems.terrain.queries import UngrownLand, cell_at

_MOST_READ = 20_000_000


class TileGrid(CellGrid):
    """With a `backdrop`, a hex that has no tile is read as what would grow there."""

    def __init__(self, rules: Rules, backdrop: UngrownLand | None) -> None:
        super().__init__(resource(Seed).text, rules)
        self.backdrop = backdrop
        self._whole = False
        resource(Tiles).stale = set()

    def initial_codes(self, corner: HexPos) -> Codes:
        tiles = resource(Tiles).at
        within = product(range(corner.q, corner.q + BLOCK_SIZE), range(corner.r, corner.r + BLOCK_SIZE))
        hexes = [HexPos(*pos) for pos in within if pos in tiles]
        codes = np.zeros((BLOCK_SIZE, BLOCK_SIZE), np.intp)
        if self.backdrop and len(hexes) < codes.size:
            codes = self.cell_palette.encode_land(self.backdrop.land_at(corner))
        qs, rs = coordinate_arrays(hexes)
        codes[qs - corner.q, rs - corner.r] = self._codes_at(hexes)
        return codes

    def catch_up(self) -> None:
        tiles = resource(Tiles)
        assert tiles.stale is not None
        if tiles.stale:
            stale, tiles.stale = list(tiles.stale), set()
            if self._whole:
                self._cover(stale)
            hexes = [pos for pos in stale if self._whole or self.has_chunk(block_key(pos))]
            self.write(*coordinate_arrays(hexes), self._codes_at(hexes))

    def whole(self) -> "TileGrid":
        """From now on it holds every tile, and all that a test of one could look at."""
        if not self._whole:
            self._whole = True
            self._cover(resource(Tiles).at)
        return self

    def _cover(self, hexes: Collection[HexPos]) -> None:
        qs, rs = coordinate_arrays(hexes)
        reach = max([0, *(rule.furthest for rule in self.cell_palette.rules.change.values())]) if self.backdrop else 0
        for dq, dr in product({-reach, reach}, repeat=2):
            for key, _ in group_by_block(qs + dq, rs + dr):
                self.block_codes(key)

    def _codes_at(self, hexes: list[HexPos]) -> Codes:
        cells = (cell if cell.grown or self.backdrop else EMPTY_CELL for cell in map(cell_at, hexes))
        return np.array(list(map(self.cell_palette.code, cells)), np.intp)


def current_tile_grid() -> TileGrid:
    land = _tile_board()
    land.catch_up()
    return land


@cached(Rules, DrawnMap)
def _tile_board() -> TileGrid:
    # The sandbox grows by hand, so nothing says what an empty hex will be.
    bounded = has_resource(Journal) or (has_resource(DrawnMap) and rules().generation.beyond_map == "nothing")
    return TileGrid(rules(), None if bounded else resource(UngrownLand))


def read_land(hexes: Iterable[HexPos] | None = None, margin: int = MAX_PLACE_TEST_RADIUS) -> LandSnapshot:
    """The smallest block that holds these hexes, or all tiles, with a margin so that it can be looked about in."""
    qs, rs = coordinate_arrays((resource(Tiles).at if hexes is None else list(hexes)) or [HexPos(0, 0)])
    shape = (int(np.ptp(qs)) + 1 + 2 * margin, int(np.ptp(rs)) + 1 + 2 * margin)
    if shape[0] * shape[1] > _MOST_READ:
        raise ValueError(f"That is a block of {shape[0]:,} by {shape[1]:,} hexes, over the limit of {_MOST_READ:,}")
    return current_tile_grid().read(HexPos(int(qs.min()) - margin, int(rs.min()) - margin), shape)


def read_land_with(pos: HexPos, margin: int, cells: Cells) -> LandSnapshot:
    """The block round a hex, with these cells in place of the hexes' own."""
    land = read_land([pos], margin)
    for changed in filter(land.holds, cells):
        land.codes[changed - land.corner] = land.cell_palette.code(cells[changed])
    return land


def suits_at(test: PlaceTest, pos: HexPos, cells: Cells | None = None) -> bool:
    """Whether a test of a place holds on a hex, or would hold if some hexes had these `cells`."""
    cells = cells or {}
    cell = cells.get(pos) or cell_at(pos)
    # Most tests fail on the hex's own words, which are far quicker to ask.
    if test.on is not None and cell.words(rules()).isdisjoint(test.on):
        return False
    if test.on is not None and not (test.beside or test.near or test.far_from or test.where) and cell.grown:
        return True
    land = read_land_with(pos, test.furthest, cells)
    return bool(suits(test, land)[test.furthest, test.furthest])


def coordinate_arrays(hexes: Collection[HexPos]) -> tuple[Ints, Ints]:
    flat = np.fromiter(chain.from_iterable(hexes), np.int64, 2 * len(hexes))
    return flat[::2], flat[1::2]


_PATCH = 16
_SIDES = {step: side for side, step in enumerate(DIRECTIONS)}


def edge_grid(land: HexBlock) -> NDArray[np.int8]:
    """For each side of each hex, the place of its edge among the rules', or -1. It looks one hex away."""
    found = np.full((6, *land.shape), -1, np.int8)
    for place, (name, rule) in enumerate(land.rules.edge.items()):
        one, other = map(land.matches, rule.between)
        for side, step in enumerate(DIRECTIONS[:3]):
            lies = (one & land.toward(other, step)) | (other & land.toward(one, step))
            if rule.chance < 1:
                lies &= land.rolls(f"edge {name} {side}") < rule.chance
            found[side][lies] = place
    for side, step in enumerate(DIRECTIONS[:3]):
        found[side + 3] = land.toward(found[side], -step)
    return found


def edge_between(a: HexPos, b: HexPos, cells: Cells | None = None) -> str | None:
    """The id of the `[edge.ID]` that lies between two neighbours, or would if some hexes had these `cells`."""
    if not rules().edge:
        return None
    if cells and (a in cells or b in cells):
        place = edge_grid(read_land_with(a, 1, cells))[_SIDES[b - a], 1, 1]
        return list(rules().edge)[place] if place >= 0 else None
    patch = _edges_in_patch(a.q // _PATCH, a.r // _PATCH)
    return patch.get((a.q, a.r, _SIDES.get(b - a, -1)))


@cached(Rules, Tiles, DrawnMap)
def _edges_in_patch(column: int, row: int) -> Mapping[tuple[int, int, int], str]:
    """The id of each edge in a square of hexes, by q, r and side."""
    corner = HexPos(column, row) * _PATCH
    land = current_tile_grid().read(corner - HexPos(1, 1), (_PATCH + 2, _PATCH + 2))
    grid = edge_grid(land)[:, 1:-1, 1:-1]
    names = list(rules().edge)
    found = zip(np.argwhere(grid >= 0).tolist(), grid[grid >= 0].tolist(), strict=True)
    return MappingProxyType({(corner.q + q, corner.r + r, side): names[place] for (side, q, r), place in found})


def edge_blocks_sight(a: HexPos, b: HexPos, cells: Cells | None = None) -> bool:
    """Whether the edge between two neighbours blocks sight."""
    edge = edge_between(a, b, cells)
    return edge is not None and rules().edge[edge].blocks_sight
