"""The game's tiles as a Board. Entities stay the only truth: this is a cache, which catches up when it is asked."""

from collections.abc import Collection, Iterable
from itertools import chain, product

import numpy as np

from components import HexPos, Seed
from components.cell import EMPTY_CELL, Cells
from components.resources import DrawnMap, Journal
from components.rules import PlaceTest, Rules
from components.rules.values import MAX_PLACE_TEST_RADIUS
from systems.core.cache import cached
from systems.core.resources import has_resource, resource, rules
from systems.core.tiles import Tiles
from systems.terrain.block import BLOCK, Ints
from systems.terrain.board import Area, Board, Codes, by_chunk, key_of
from systems.terrain.places import suits
from systems.terrain.queries import Ungrown, cell_at

_MOST_READ = 20_000_000


class TileBoard(Board):
    """With a `backdrop`, a hex that has no tile is read as what would grow there."""

    def __init__(self, rules: Rules, backdrop: Ungrown | None) -> None:
        super().__init__(resource(Seed).text, rules)
        self.backdrop = backdrop
        self._whole = False
        resource(Tiles).stale = set()

    def first_codes(self, corner: HexPos) -> Codes:
        tiles = resource(Tiles).at
        within = product(range(corner.q, corner.q + BLOCK), range(corner.r, corner.r + BLOCK))
        hexes = [HexPos(*pos) for pos in within if pos in tiles]
        codes = np.zeros((BLOCK, BLOCK), np.intp)
        if self.backdrop and len(hexes) < codes.size:
            codes = self.legend.codes_of(self.backdrop.land_at(corner))
        qs, rs = columns_of(hexes)
        codes[qs - corner.q, rs - corner.r] = self._codes_at(hexes)
        return codes

    def catch_up(self) -> None:
        tiles = resource(Tiles)
        assert tiles.stale is not None
        if tiles.stale:
            stale, tiles.stale = list(tiles.stale), set()
            if self._whole:
                self._cover(stale)
            hexes = [pos for pos in stale if self._whole or self.has_chunk(key_of(pos))]
            self.write(*columns_of(hexes), self._codes_at(hexes))

    def whole(self) -> "TileBoard":
        """From now on it holds every tile, and all that a test of one could look at."""
        if not self._whole:
            self._whole = True
            self._cover(resource(Tiles).at)
        return self

    def _cover(self, hexes: Collection[HexPos]) -> None:
        qs, rs = columns_of(hexes)
        reach = max([0, *(rule.furthest for rule in self.legend.rules.change.values())]) if self.backdrop else 0
        for dq, dr in product({-reach, reach}, repeat=2):
            for key, _ in by_chunk(qs + dq, rs + dr):
                self.chunk(key)

    def _codes_at(self, hexes: list[HexPos]) -> Codes:
        cells = (cell if cell.grown or self.backdrop else EMPTY_CELL for cell in map(cell_at, hexes))
        return np.array(list(map(self.legend.code, cells)), np.intp)


def board() -> TileBoard:
    land = _tile_board()
    land.catch_up()
    return land


@cached(Rules, DrawnMap)
def _tile_board() -> TileBoard:
    # The sandbox grows by hand, so nothing says what an empty hex will be.
    bounded = has_resource(Journal) or (has_resource(DrawnMap) and rules().generation.beyond_map == "nothing")
    return TileBoard(rules(), None if bounded else resource(Ungrown))


def read_land(hexes: Iterable[HexPos] | None = None, margin: int = MAX_PLACE_TEST_RADIUS) -> Area:
    """The smallest block that holds these hexes, or all tiles, with a margin so that it can be looked about in."""
    qs, rs = columns_of((resource(Tiles).at if hexes is None else list(hexes)) or [HexPos(0, 0)])
    shape = (int(np.ptp(qs)) + 1 + 2 * margin, int(np.ptp(rs)) + 1 + 2 * margin)
    if shape[0] * shape[1] > _MOST_READ:
        raise ValueError(f"That is a block of {shape[0]:,} by {shape[1]:,} hexes, over the limit of {_MOST_READ:,}")
    return board().read(HexPos(int(qs.min()) - margin, int(rs.min()) - margin), shape)


def read_changed_land(pos: HexPos, margin: int, cells: Cells) -> Area:
    """The block round a hex, with these cells in place of the hexes' own."""
    land = read_land([pos], margin)
    for changed in filter(land.holds, cells):
        land.codes[changed - land.corner] = land.legend.code(cells[changed])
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
    land = read_changed_land(pos, test.furthest, cells)
    return bool(suits(test, land)[test.furthest, test.furthest])


def columns_of(hexes: Collection[HexPos]) -> tuple[Ints, Ints]:
    flat = np.fromiter(chain.from_iterable(hexes), np.int64, 2 * len(hexes))
    return flat[::2], flat[1::2]
