"""Land of any shape and size, stored as arrays of numbers.

A `Cell` describes what is on a hex: its terrain, site, river, road and tile states. Many hexes have equal cells, so a
`CellPalette` gives each different cell a number, called its cell code, and a `CellGrid` stores each hex's code. A
property such as "is passable" is then computed once for each different cell, and numpy looks it up for every hex.

Nothing here uses entities, so the command-line tools `map` and `check` can use this module without a running game.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from components import HexPos
from components.cell import EMPTY_CELL, Cell, Cells
from components.rules import Rules
from systems.terrain.climate import sample_climate
from systems.terrain.land import BLOCK_SIZE, Floats, HexBlock, Ints, Land, Mask, find_feature_cells

# The column and row of a block of BLOCK_SIZE by BLOCK_SIZE hexes. Hex 0,0 is in the middle of block (0, 0).
BlockKey = tuple[int, int]
# An array of cell codes. A cell code is the number that a CellPalette has given to one kind of hex.
Codes = NDArray[np.intp]
# A CellGrid drops the unused cells from its palette once the palette's size exceeds twice the number of cells in use,
# plus this many.
_SPARE_CELLS = 2000


class HexBounds(NamedTuple):
    """A parallelogram of hexes, given by its lowest and its highest coordinates. Both corners are part of it."""

    low: HexPos
    high: HexPos

    @classmethod
    def enclosing(cls, parts: Iterable["HexBounds"]) -> "HexBounds":
        qs, rs = zip(*(corner for bounds in parts for corner in bounds), strict=True)
        return cls(HexPos(min(qs), min(rs)), HexPos(max(qs), max(rs)))

    @property
    def shape(self) -> tuple[int, int]:
        return self.high.q - self.low.q + 1, self.high.r - self.low.r + 1

    def widened(self, margin: int) -> "HexBounds":
        return HexBounds(self.low - HexPos(margin, margin), self.high + HexPos(margin, margin))

    def intersection(self, other: "HexBounds") -> "HexBounds | None":
        overlap = HexBounds(HexPos(*map(max, self.low, other.low)), HexPos(*map(min, self.high, other.high)))
        return overlap if min(overlap.shape) > 0 else None


class CellPalette:
    """A numbering of the different kinds of hex (`Cell`s) that occur, so that arrays can hold them.

    A cell's number is called its code. `cells[code]` is the cell, and code 0 is the empty cell.
    """

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.cells = [EMPTY_CELL]
        self._codes = {EMPTY_CELL: 0}
        self._tables: dict[Hashable, NDArray[Any]] = {}

    def code(self, cell: Cell) -> int:
        """Returns the number that stands for a cell in this palette. A new cell gets the next free number."""
        code = self._codes.get(cell)
        if code is None:
            code = len(self.cells)
            self._codes[cell] = code
            self.cells.append(cell)
        return code

    def encode(self, cells: Iterable[Cell]) -> Codes:
        """Returns an array with the number that stands for each of these cells in this palette."""
        return np.array(list(map(self.code, cells)), np.intp)

    def encode_land(self, land: Land) -> Codes:
        """Returns the cell code (the number in this palette) of each hex of a newly generated block of land."""
        # EMPTY_CELL goes last, because the terrain index after all real terrains, `palette.none`, means no tile.
        code_of_terrain = self.encode([*map(Cell, land.palette.ids), EMPTY_CELL])
        codes = code_of_terrain[land.terrain]
        features = find_feature_cells(land)
        codes[features.where] = self.encode(features.cells)[features.cell_indices]
        return codes

    def table(self, name: Hashable, compute: Callable[[Cell], object], dtype: DTypeLike = bool) -> NDArray[Any]:
        """Returns a lookup array, indexed by cell code, that holds `compute(cell)` for every cell in the palette.

        The array is cached under `name`, so `compute` may depend only on the cell and the rules.
        """
        table = self._tables.get(name, np.empty(0, dtype))
        if len(table) < len(self.cells):
            new_values = list(map(compute, self.cells[len(table) :]))
            table = np.append(table, np.array(new_values, dtype))
            self._tables[name] = table
        return table

    @property
    def grown(self) -> Mask:
        """Returns a lookup array, indexed by cell code, that is True for the cells of hexes that have a tile."""
        return self.table("grown", lambda cell: cell.grown)

    def matching(self, *words: str) -> Mask:
        """Returns a lookup array, indexed by cell code, that is True for the cells that match any of `words`.

        Each word is a terrain id, a tag, a site id, a tile state, "river" or "road".
        """
        return self.table(words, lambda cell: not cell.words(self.rules).isdisjoint(words))

    def map_cells(self, codes: Codes, change: Callable[[Cell], Cell]) -> Codes:
        """Applies `change` to the cell that each of `codes` stands for, and returns the codes of the results.

        `change` is called only once for each different cell.
        """
        distinct_codes, inverse = np.unique(codes, return_inverse=True)
        return self.encode(change(self.cells[code]) for code in distinct_codes.tolist())[inverse]

    def as_grown(self, codes: Codes) -> Codes:
        """Returns the cell codes that these hexes would have if each hex with a terrain already had its tile."""
        grown_codes = self.map_cells(codes.ravel(), lambda cell: cell._replace(grown=bool(cell.terrain)))
        return grown_codes.reshape(codes.shape)

    def subset(self, codes: Codes) -> "CellPalette":
        """Returns a new palette with only the cells whose codes are listed, renumbered from 0 in the same order.

        `codes` must be sorted, and must begin with 0, the empty cell.
        """
        palette = CellPalette(self.rules)
        for code in codes.tolist():
            palette.code(self.cells[code])
        for name, table in self._tables.items():
            palette._tables[name] = table[codes[codes < len(table)]]
        return palette


class LandSnapshot(HexBlock):
    """A copy of part of a running game's land as arrays, which `read_land` returns.

    A snapshot has the reading methods of `HexBlock`, as `Land` does. Unlike a `Land`, it includes all changes made so
    far during the game, and knows which hexes have tiles. It is not updated when the game changes later, and editing it
    does not change the game. To change tiles, pass `hexes(mask)` to `set_terrains` or `set_state`.
    """

    def __init__(
        self, seed: str, cell_palette: CellPalette, corner: HexPos, codes: Codes, climate: Mapping[str, Floats]
    ) -> None:
        self.seed = seed
        self.cell_palette = cell_palette
        self.corner = corner
        self.codes = codes
        self.climate = climate
        self._masks: dict[tuple[str, ...], Mask] = {}

    @property
    def rules(self) -> Rules:
        """Returns the rules that were in force when the land was read."""
        return self.cell_palette.rules

    @property
    def shape(self) -> tuple[int, ...]:
        """Returns the number of hexes along q and along r, which is the shape of every array."""
        return self.codes.shape

    @property
    def tiles(self) -> Mask:
        """Returns a mask of the hexes that have a tile entity.

        `matches` also finds hexes that have no tile yet. To leave those out, write `land.matches(...) & land.tiles`.
        """
        return self.cell_palette.grown.take(self.codes)

    def matches(self, *words: str) -> Mask:
        """Returns a mask of the hexes that match any of `words`: terrain ids, tags, sites, states, "river", "road"."""
        if words not in self._masks:
            self._masks[words] = self.cell_palette.matching(*words).take(self.codes)
        return self._masks[words].copy()

    def values(self, of: Callable[[Cell], object], dtype: DTypeLike) -> NDArray[Any]:
        """Returns an array of `of(cell)` for each hex's `Cell`. `of` is called once for each different cell."""
        table = np.zeros(len(self.cell_palette.cells), dtype)
        present_codes = np.flatnonzero(np.bincount(self.codes.ravel()))
        table[present_codes] = [of(self.cell_palette.cells[code]) for code in present_codes.tolist()]
        return table.take(self.codes)


def snapshot_of(land: Land) -> LandSnapshot:
    """Converts a `Land` that is being generated to a `LandSnapshot`, for the functions that need `Cell`s."""
    palette = CellPalette(land.rules)
    return LandSnapshot(land.seed, palette, land.corner, palette.encode_land(land), land.climate)


def overwrite_cells(land: LandSnapshot, cells: Cells) -> None:
    """Writes `cells` over the same hexes of a snapshot. Hexes outside the snapshot are skipped.

    Call this before any call to `land.matches`, because that method caches its results.
    """
    for pos in filter(land.holds, cells):
        land.codes[pos - land.corner] = land.cell_palette.code(cells[pos])


class CellGrid:
    """A map that stores a cell code (the number of a kind of hex) for every hex, in blocks that load on demand.

    A subclass provides each block's first contents, in `initial_codes`. `write` may replace `cell_palette` and renumber
    all cells, so look codes up only in the palette that was current when they were read.
    """

    def __init__(self, seed: str, rules: Rules) -> None:
        self.seed = seed
        self.cell_palette = CellPalette(rules)
        # For each block of hexes that has tiles, the smallest parallelogram that holds those tiles.
        self.tile_bounds: dict[BlockKey, HexBounds] = {}
        self._blocks: dict[BlockKey, NDArray[np.int32]] = {}
        # How many hexes have each cell code, keyed first by the code and then by the block of hexes.
        self._counts_by_code: defaultdict[int, dict[BlockKey, int]] = defaultdict(dict)
        self._codes_by_block: dict[BlockKey, list[int]] = {}
        self._climate: dict[tuple[str, BlockKey], Floats] = {}

    def initial_codes(self, corner: HexPos) -> Codes:
        """Returns the first cell codes of the block of hexes whose lowest coordinates are `corner`."""
        raise NotImplementedError

    def has_block(self, key: BlockKey) -> bool:
        return key in self._blocks

    def block_codes(self, key: BlockKey) -> NDArray[np.int32]:
        """Returns the cell code of every hex in one block of the grid. Loads the block first if necessary."""
        if key not in self._blocks:
            self._blocks[key] = self.initial_codes(block_corner(key)).astype(np.int32)
            self._recount(key)
        return self._blocks[key]

    def count_by_block(self, wanted: Mask) -> list[dict[BlockKey, int]]:
        """Returns one dict for each wanted cell code in use, with the number of hexes of that code in each block.

        `wanted` is an array of booleans, indexed by cell code. Only loaded blocks are counted.
        """
        wanted_codes = np.flatnonzero(wanted).tolist()
        return [self._counts_by_code[code] for code in wanted_codes if code in self._counts_by_code]

    def bounds_of(self, wanted: Mask, key: BlockKey) -> HexBounds | None:
        """Returns the smallest parallelogram round the wanted hexes of one block, or None if the block has none.

        `wanted` is an array of booleans, indexed by cell code.
        """
        found = wanted.take(self._blocks[key])
        qs = np.flatnonzero(found.any(axis=1)).tolist()
        rs = np.flatnonzero(found.any(axis=0)).tolist()
        if not qs:
            return None
        corner = block_corner(key)
        return HexBounds(corner + HexPos(qs[0], rs[0]), corner + HexPos(qs[-1], rs[-1]))

    def read(self, corner: HexPos, shape: tuple[int, ...]) -> LandSnapshot:
        """Returns a copy of any parallelogram of hexes. Its climate fields are computed only when they are used."""

        def read_field(name: str) -> NDArray[Any]:
            return _stitch_blocks(corner, shape, lambda key: self._field_values(name, key), np.float32)

        codes = _stitch_blocks(corner, shape, self.block_codes, np.intp)
        return LandSnapshot(self.seed, self.cell_palette, corner, codes, _LazyDict(read_field))

    def write(self, qs: Ints, rs: Ints, codes: Codes) -> None:
        """Stores the cell code `codes[i]` for the hex at `qs[i]`, `rs[i]`, for every i."""
        for key, indices in group_by_block(qs, rs):
            corner = block_corner(key)
            self.block_codes(key)[qs[indices] - corner.q, rs[indices] - corner.r] = codes[indices]
            self._recount(key)
        if len(self.cell_palette.cells) > 2 * len(self._counts_by_code) + _SPARE_CELLS:
            self._drop_unused_cells()

    def _drop_unused_cells(self) -> None:
        """Shrinks the palette to the cells that some hex still has, and renumbers all stored cell codes.

        The palette would otherwise grow for ever, because a cell's timers hold turn numbers, so most turns add new
        cells.
        """
        used_codes = np.array(sorted({0, *self._counts_by_code}), np.intp)
        new_codes = np.zeros(len(self.cell_palette.cells), np.int32)
        new_codes[used_codes] = np.arange(len(used_codes))
        self.cell_palette = self.cell_palette.subset(used_codes)
        for key, block in self._blocks.items():
            block[:] = new_codes[block]
            self._recount(key)

    def _recount(self, key: BlockKey) -> None:
        """Recomputes how many hexes of one block have each cell code, and where in the block the tiles lie."""
        for code in self._codes_by_block.get(key, ()):
            del self._counts_by_code[code][key]
            if not self._counts_by_code[code]:
                del self._counts_by_code[code]
        counts = np.bincount(self._blocks[key].ravel())
        self._codes_by_block[key] = np.flatnonzero(counts).tolist()
        for code in self._codes_by_block[key]:
            self._counts_by_code[code][key] = int(counts[code])
        self.tile_bounds.pop(key, None)
        bounds = self.bounds_of(self.cell_palette.grown, key)
        if bounds:
            self.tile_bounds[key] = bounds

    def _field_values(self, name: str, key: BlockKey) -> Floats:
        """Returns the values of the climate field `name` over one block of hexes. They are computed only once."""
        if (name, key) not in self._climate:
            q, r = block_corner(key)
            steps = np.arange(BLOCK_SIZE)
            climate = sample_climate(self.seed, self.cell_palette.rules, steps[:, None] + q, steps[None, :] + r, name)
            self._climate[name, key] = climate[name]
        return self._climate[name, key]


def block_key(pos: HexPos) -> BlockKey:
    """Returns the column and the row of the BLOCK_SIZE by BLOCK_SIZE block of hexes that holds `pos`."""
    return (pos.q + BLOCK_SIZE // 2) // BLOCK_SIZE, (pos.r + BLOCK_SIZE // 2) // BLOCK_SIZE


def block_corner(key: BlockKey) -> HexPos:
    """Returns the hex with the lowest q and r in the block of hexes at this (column, row)."""
    column, row = key
    return HexPos(column * BLOCK_SIZE - BLOCK_SIZE // 2, row * BLOCK_SIZE - BLOCK_SIZE // 2)


def block_keys_in(corner: HexPos, shape: tuple[int, ...]) -> Iterable[BlockKey]:
    """Returns the (column, row) of every block of hexes that overlaps the parallelogram at `corner` of this shape."""
    first_column, first_row = block_key(corner)
    last_column, last_row = block_key(corner + HexPos(shape[0] - 1, shape[1] - 1))
    return product(range(first_column, last_column + 1), range(first_row, last_row + 1))


def group_by_block(qs: Ints, rs: Ints) -> Iterator[tuple[BlockKey, Codes]]:
    """Groups hexes by the block that holds them. Yields each block's key, and its hexes' indices in `qs` and `rs`."""
    if not len(qs):
        return
    columns = (qs + BLOCK_SIZE // 2) // BLOCK_SIZE
    rows = (rs + BLOCK_SIZE // 2) // BLOCK_SIZE
    packed_keys = pack_pairs(columns, rows)
    order = np.argsort(packed_keys, kind="stable")
    group_starts = np.flatnonzero(np.diff(packed_keys[order])) + 1
    for indices in np.split(order, group_starts):
        yield (int(columns[indices[0]]), int(rows[indices[0]])), indices


def pack_pairs(firsts: Ints, seconds: Ints) -> Ints:
    """Returns one integer for each pair of coordinates, so that numpy can sort the pairs and find repeats."""
    return firsts * 2**32 + seconds


def _stitch_blocks(
    corner: HexPos, shape: tuple[int, ...], values_of: Callable[[BlockKey], Any], dtype: DTypeLike
) -> NDArray[Any]:
    """Returns one array for a parallelogram of hexes, copied together from the blocks that it overlaps."""
    stitched = np.empty(shape, dtype)
    for key in block_keys_in(corner, shape):
        q, r = block_corner(key) - corner
        overlap = values_of(key)[max(0, -q) : shape[0] - q, max(0, -r) : shape[1] - r]
        stitched[max(0, q) : q + BLOCK_SIZE, max(0, r) : r + BLOCK_SIZE] = overlap
    return stitched


class _LazyDict(dict[Any, Any]):
    """A dict that computes a missing value from its key."""

    def __init__(self, compute: Callable[[Any], Any]) -> None:
        self._compute = compute

    def __missing__(self, key: Any) -> Any:
        self[key] = self._compute(key)
        return self[key]
