"""Land of any shape and size as arrays, a chunk at a time. It knows nothing of entities, so `map` can use it too."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from components import HexPos
from components.cell import EMPTY_CELL, Cell
from components.rules import Rules
from systems.terrain.climate import sample_climate
from systems.terrain.land import BLOCK_SIZE, Floats, HexBlock, Ints, Land, Mask

# A chunk's column and row. Chunks are the endless world's blocks.
BlockKey = tuple[int, int]
Codes = NDArray[np.intp]
# A legend may have twice as many cells as its board uses, and this many more, before the unused ones are dropped.
_SPARE_CELLS = 2000


class HexBounds(NamedTuple):
    """A block of hexes by its least and its greatest coordinates."""

    low: HexPos
    high: HexPos

    @classmethod
    def around(cls, boxes: Iterable["HexBounds"]) -> "HexBounds":
        qs, rs = zip(*(pos for box in boxes for pos in box), strict=True)
        return cls(HexPos(min(qs), min(rs)), HexPos(max(qs), max(rs)))

    @property
    def shape(self) -> tuple[int, int]:
        return self.high.q - self.low.q + 1, self.high.r - self.low.r + 1

    def widened(self, margin: int) -> "HexBounds":
        return HexBounds(self.low - HexPos(margin, margin), self.high + HexPos(margin, margin))

    def cut_to(self, other: "HexBounds") -> "HexBounds | None":
        box = HexBounds(HexPos(*map(max, self.low, other.low)), HexPos(*map(min, self.high, other.high)))
        return box if min(box.shape) > 0 else None


class CellPalette:
    """Numbers the cells that occur, so that a question is asked once of each and then looked up for every hex."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.cells = [EMPTY_CELL]
        self._codes = {EMPTY_CELL: 0}
        self._tables: dict[Hashable, NDArray[Any]] = {}

    def code(self, cell: Cell) -> int:
        if (code := self._codes.get(cell)) is None:
            code = self._codes[cell] = len(self.cells)
            self.cells.append(cell)
        return code

    def table(self, name: Hashable, answer: Callable[[Cell], object], dtype: DTypeLike = bool) -> NDArray[Any]:
        """The answer for each code. It is kept under `name`, so it may depend on the cell and the rules alone."""
        known = self._tables.get(name, np.empty(0, dtype))
        if len(known) < len(self.cells):
            known = self._tables[name] = np.append(known, np.array(list(map(answer, self.cells[len(known) :])), dtype))
        return known

    def only(self, codes: Codes) -> "CellPalette":
        """A new legend with just these cells, numbered in the same order. `codes` are sorted, and begin with 0."""
        legend = CellPalette(self.rules)
        for code in codes.tolist():
            legend.code(self.cells[code])
        for name, table in self._tables.items():
            legend._tables[name] = table[codes[codes < len(table)]]
        return legend

    @property
    def grown(self) -> Mask:
        return self.table("grown", lambda cell: cell.grown)

    def matching(self, *words: str) -> Mask:
        return self.table(words, lambda cell: not cell.words(self.rules).isdisjoint(words))

    def mapped(self, codes: Codes, change: Callable[[Cell], Cell]) -> Codes:
        kinds, places = np.unique(codes, return_inverse=True)
        return np.array([self.code(change(self.cells[code])) for code in kinds.tolist()], np.intp)[places]

    def as_grown(self, codes: Codes) -> Codes:
        return self.mapped(codes.ravel(), lambda cell: cell._replace(grown=bool(cell.terrain))).reshape(codes.shape)

    def encode_land(self, land: Land) -> Codes:
        codes = np.array([*(self.code(Cell(terrain)) for terrain in land.palette.ids), 0], np.intp)[land.terrain]
        where, cells, which = land.featured()
        codes[where] = np.array(list(map(self.code, cells)), np.intp)[which]
        return codes


class LandSnapshot(HexBlock):
    """A block of the land as it stands."""

    def __init__(
        self, seed: str, legend: CellPalette, corner: HexPos, codes: Codes, climate: Mapping[str, Floats]
    ) -> None:
        self.seed, self.cell_palette, self.corner, self.codes, self.climate = seed, legend, corner, codes, climate
        self._masks: dict[tuple[str, ...], Mask] = {}

    @property
    def rules(self) -> Rules:
        return self.cell_palette.rules

    @property
    def shape(self) -> tuple[int, ...]:
        return self.codes.shape

    @property
    def tiles(self) -> Mask:
        """Where a tile has grown."""
        return self.cell_palette.grown.take(self.codes)

    def matches(self, *words: str) -> Mask:
        if words not in self._masks:
            self._masks[words] = self.cell_palette.matching(*words).take(self.codes)
        return self._masks[words].copy()

    def values(self, of: Callable[[Cell], object], dtype: DTypeLike) -> NDArray[Any]:
        """A value for each hex, asked once for each kind of cell that the area has."""
        table = np.zeros(len(self.cell_palette.cells), dtype)
        present = np.flatnonzero(np.bincount(self.codes.ravel()))
        table[present] = [of(self.cell_palette.cells[code]) for code in present.tolist()]
        return table.take(self.codes)


class _OnDemand(dict[Any, Any]):
    def __init__(self, make: Callable[[Any], Any]) -> None:
        self._make = make

    def __missing__(self, key: Any) -> Any:
        self[key] = value = self._make(key)
        return value


class CellGrid:
    """Each hex's code in a Legend. A subclass says what a chunk holds when it is first needed.

    A write may give the board a new legend, so read codes only with the legend that came with them.
    """

    def __init__(self, seed: str, rules: Rules) -> None:
        self.seed, self.cell_palette = seed, CellPalette(rules)
        self._chunks: dict[BlockKey, NDArray[np.int32]] = {}
        self._holders: defaultdict[int, dict[BlockKey, int]] = defaultdict(dict)
        self._held: dict[BlockKey, list[int]] = {}
        # For each chunk that has tiles, where they lie.
        self.tile_boxes: dict[BlockKey, HexBounds] = {}
        self._climate: dict[tuple[str, BlockKey], Floats] = {}

    def initial_codes(self, corner: HexPos) -> Codes:
        raise NotImplementedError

    def has_chunk(self, key: BlockKey) -> bool:
        return key in self._chunks

    def block_codes(self, key: BlockKey) -> NDArray[np.int32]:
        if key not in self._chunks:
            self._chunks[key] = self.initial_codes(block_corner(key)).astype(np.int32)
            self._take_stock(key)
        return self._chunks[key]

    def chunks_with(self, wanted: Mask) -> list[dict[BlockKey, int]]:
        """For each code for which `wanted` is true, how many each chunk holds, of those read so far."""
        return [self._holders[code] for code in np.flatnonzero(wanted).tolist() if code in self._holders]

    def box_of(self, wanted: Mask, key: BlockKey) -> HexBounds | None:
        """Where in a chunk those codes lie."""
        found = wanted.take(self._chunks[key])
        qs, rs = (np.flatnonzero(found.any(axis=axis)).tolist() for axis in (1, 0))
        return (
            HexBounds(block_corner(key) + HexPos(qs[0], rs[0]), block_corner(key) + HexPos(qs[-1], rs[-1]))
            if qs
            else None
        )

    def read(self, corner: HexPos, shape: tuple[int, ...]) -> LandSnapshot:
        def field(name: str) -> NDArray[Any]:
            return _pieced(corner, shape, lambda key: self._field(name, key), np.float32)

        return LandSnapshot(
            self.seed, self.cell_palette, corner, _pieced(corner, shape, self.block_codes, np.intp), _OnDemand(field)
        )

    def write(self, qs: Ints, rs: Ints, codes: Codes) -> None:
        for key, own in group_by_block(qs, rs):
            corner = block_corner(key)
            self.block_codes(key)[qs[own] - corner.q, rs[own] - corner.r] = codes[own]
            self._take_stock(key)
        if len(self.cell_palette.cells) > 2 * len(self._holders) + _SPARE_CELLS:
            self._drop_unused_cells()

    def _drop_unused_cells(self) -> None:
        """Timers name their turn, so each turn brings new cells, and the old ones never occur again."""
        used = np.array(sorted({0, *self._holders}), np.intp)
        new_codes = np.zeros(len(self.cell_palette.cells), np.int32)
        new_codes[used] = np.arange(len(used))
        self.cell_palette = self.cell_palette.only(used)
        for key, chunk in self._chunks.items():
            chunk[:] = new_codes[chunk]
            self._take_stock(key)

    def _take_stock(self, key: BlockKey) -> None:
        for code in self._held.get(key, ()):
            del self._holders[code][key]
            if not self._holders[code]:
                del self._holders[code]
        counts = np.bincount(self._chunks[key].ravel())
        self._held[key] = np.flatnonzero(counts).tolist()
        for code in self._held[key]:
            self._holders[code][key] = int(counts[code])
        self.tile_boxes.pop(key, None)
        if box := self.box_of(self.cell_palette.grown, key):
            self.tile_boxes[key] = box

    def _field(self, name: str, key: BlockKey) -> Floats:
        if (name, key) not in self._climate:
            (q, r), steps = block_corner(key), np.arange(BLOCK_SIZE)
            sampled = sample_climate(self.seed, self.cell_palette.rules, steps[:, None] + q, steps[None, :] + r, name)
            self._climate[name, key] = sampled[name]
        return self._climate[name, key]


def block_key(pos: HexPos) -> BlockKey:
    return (pos.q + BLOCK_SIZE // 2) // BLOCK_SIZE, (pos.r + BLOCK_SIZE // 2) // BLOCK_SIZE


def block_corner(key: BlockKey) -> HexPos:
    return HexPos(key[0] * BLOCK_SIZE - BLOCK_SIZE // 2, key[1] * BLOCK_SIZE - BLOCK_SIZE // 2)


def block_keys_in(corner: HexPos, shape: tuple[int, ...]) -> Iterable[BlockKey]:
    first, last = block_key(corner), block_key(corner + HexPos(shape[0] - 1, shape[1] - 1))
    return product(range(first[0], last[0] + 1), range(first[1], last[1] + 1))


def group_by_block(qs: Ints, rs: Ints) -> Iterator[tuple[BlockKey, Codes]]:
    """Each chunk that these hexes lie in, with their places in the arrays."""
    columns, rows = (qs + BLOCK_SIZE // 2) // BLOCK_SIZE, (rs + BLOCK_SIZE // 2) // BLOCK_SIZE
    order = np.argsort(packed := columns * 2**32 + rows, kind="stable")
    for own in np.split(order, np.flatnonzero(np.diff(packed[order])) + 1) if len(order) else ():
        yield (int(columns[own[0]]), int(rows[own[0]])), own


def _pieced(corner: HexPos, shape: tuple[int, ...], piece: Callable[[BlockKey], Any], dtype: DTypeLike) -> NDArray[Any]:
    whole = np.empty(shape, dtype)
    for key in block_keys_in(corner, shape):
        q, r = block_corner(key) - corner
        part = piece(key)[max(0, -q) : shape[0] - q, max(0, -r) : shape[1] - r]
        whole[max(0, q) : q + BLOCK_SIZE, max(0, r) : r + BLOCK_SIZE] = part
    return whole
