"""The tiles near the camera as arrays, a chunk at a time. Entities stay the only truth: this is a cache."""

from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from components import Coat, HexPos, Sprite
from components.grid import DIRECTIONS, Layout
from components.resources import Fog
from components.ui.camera import Rect
from systems import resource, rules, try_resource
from systems.core.tiles import Tiles
from systems.render.atlas import Gallery
from systems.render.brushes import coated
from systems.render.decor import Layer, Look, Stamp, decorate, look_of
from systems.render.river_strokes import GLINT, Stroke
from systems.view.relief import FLOOR_LEVEL

Rows = NDArray[np.float64]
SIDE = 16
NEVER = -1e9
_SIDE_BITS = 1 << np.arange(6)


class Col(IntEnum):
    """The columns of a chunk's rows: one row for each tile, and for each bare hex beside one."""

    X = 0
    Y = 1
    # These follow from its Look.
    COLOR = 2  # and the next two
    MARK = 5  # the colour of its river, road or site, for when those are too small to draw
    FOAM = 8
    HEIGHT = 11
    KIND = 12
    EMBLEM = 13  # the drawing that stands for it in the far view, or -1
    COURSE_SIDES = 14  # those by which its river or road leaves it
    IS_TILE = 15
    # These are set on their own.
    LIGHT = 16
    MOVED = 17
    MOTION = 18
    # These depend on the neighbours.
    SHORE_SIDES = 19
    LIKE_SIDES = 20
    LOWEST_BESIDE = 21
    NEIGHBOR_MOVED = 22
    SLOPE = 23


class Decor(NamedTuple):
    """The last column of each is its tile's row."""

    strokes: Rows
    stamps: Rows
    glints: Rows
    moving: Rows


class Chunk:
    def __init__(self, column: int, row: int, gallery: Gallery) -> None:
        self._gallery = gallery
        # With a rim of one hex, since a row depends on the neighbours too.
        self._corner = HexPos(column * SIDE - 1, row * SIDE - 1)
        self._grid: Rows = np.zeros((SIDE + 2, SIDE + 2, max(Col) + 1))
        self._grid[..., Col.MOVED] = NEVER
        self._looks: dict[tuple[int, int], Look] = {}
        self._rows: Rows | None = None
        self._hexes: list[HexPos] = []
        self._decor_of: dict[HexPos, tuple[Rows, Rows]] = {}
        self._decor: Decor | None = None
        self._read_tiles()

    def look_at(self, pos: HexPos) -> Look | None:
        return self._looks.get(pos)

    def show(self, pos: HexPos, look: Look | None) -> None:
        if look:
            self._looks[pos] = look
        else:
            self._looks.pop(pos, None)
        self._grid[pos - self._corner][Col.COLOR : Col.LIGHT] = _columns(look, self._gallery) if look else 0
        self._rows = self._decor = None
        self._decor_of.pop(pos, None)
        for near in pos.neighbors():
            # Rivers and roads go down to their neighbours, and both tiles beside an edge draw it.
            if near in self._decor_of and (len(self._decor_of[near][0]) or rules().edge):
                del self._decor_of[near]

    def redecorate(self, pos: HexPos) -> None:
        self._decor_of.pop(pos, None)
        self._decor = None

    def set(self, pos: HexPos, column: Col, value: float) -> None:
        self._grid[pos - self._corner][column] = value
        self._rows = None

    def rows(self) -> Rows:
        """Tiles first, then the bare hexes."""
        if self._rows is None:
            self._rows = self._derive_rows()
        return self._rows

    def decor(self) -> Decor:
        self.rows()
        if self._decor is None:
            each = [self.decor_at(pos) for pos in self._hexes]
            strokes = _with_owners([strokes for strokes, _ in each], len(Stroke._fields))
            stamps = _with_owners([stamps for _, stamps in each], len(Stamp._fields))
            glinting, moving = strokes[:, -2] == GLINT, stamps[:, -2] == Layer.MOVING
            self._decor = Decor(strokes[~glinting], stamps[~moving], strokes[glinting], stamps[moving])
        return self._decor

    def decor_at(self, pos: HexPos) -> tuple[Rows, Rows]:
        if pos not in self._decor_of:
            strokes, stamps = decorate(pos, self._looks[pos], self._gallery)
            self._decor_of[pos] = np.array(strokes, float), np.array(stamps, float)
        return self._decor_of[pos]

    def _read_tiles(self) -> None:
        index, fog, (q0, r0) = resource(Tiles).at, try_resource(Fog), self._corner
        nearby = product(range(q0, q0 + SIDE + 2), range(r0, r0 + SIDE + 2))
        known = [pos for pos in nearby if pos in index and (fog is None or pos in fog.known)]
        if known:
            self._looks = {pos: _shared(look_of(index[pos])) for pos in known}
            qs, rs = (np.array(known) - self._corner).T
            self._grid[qs, rs, Col.COLOR : Col.LIGHT] = [_columns(look, self._gallery) for look in self._looks.values()]
            self._grid[qs, rs, Col.LIGHT] = [fog is None or pos in fog.in_view for pos in known]

    def _derive_rows(self) -> Rows:
        grid, inner = self._grid, self._grid[1:-1, 1:-1]
        is_tile, heights = grid[..., Col.IS_TILE] > 0, grid[..., Col.HEIGHT]
        if not is_tile.any():
            self._hexes = []
            return inner[0, :0]
        qs, rs = np.indices((SIDE, SIDE)) + np.array(self._corner)[:, None, None] + 1
        inner[..., Col.X], inner[..., Col.Y] = self._gallery.layout.to_pixels(qs, rs)
        is_land, own = is_tile & (grid[..., Col.FOAM] < 0), is_tile[1:-1, 1:-1]
        inner[..., Col.SHORE_SIDES] = _around(is_land) @ _SIDE_BITS * ~is_land[1:-1, 1:-1]
        inner[..., Col.LIKE_SIDES] = (_around(grid[..., Col.KIND]) == inner[..., Col.KIND, None]) @ _SIDE_BITS
        inner[..., Col.LOWEST_BESIDE] = _around(np.where(is_tile, heights, FLOOR_LEVEL)).min(axis=-1)
        inner[..., Col.NEIGHBOR_MOVED] = _around(grid[..., Col.MOVED]).max(axis=-1)
        # The sun is in the north-west.
        inner[..., Col.SLOPE] = heights[2:, :-2] - heights[:-2, 2:]
        self._hexes = list(map(HexPos, qs[own].tolist(), rs[own].tolist()))
        frontier = ~own & _around(is_tile).any(axis=-1) & rules().world.holds(qs, rs)
        return np.concatenate([inner[own], inner[frontier]])


class Chunks:
    def __init__(self, gallery: Gallery) -> None:
        self.gallery = gallery
        self._kept: dict[tuple[int, int], Chunk] = {}

    def holding(self, pos: HexPos) -> Iterator[Chunk]:
        """Those that are kept, of its own chunk and the ones in whose rim it lies."""
        columns, rows = ({(value - 1) // SIDE, (value + 1) // SIDE} for value in pos)
        return filter(None, map(self._kept.get, product(columns, rows)))

    def own(self, pos: HexPos) -> Chunk | None:
        return self._kept.get((pos.q // SIDE, pos.r // SIDE))

    def within(self, area: Rect) -> list[Chunk]:
        """The chunks that reach into an area of the world."""
        keys = _keys_within(area, self.gallery.layout)
        for key in keys:
            if key not in self._kept:
                self._kept[key] = Chunk(*key, self.gallery)
        return [self._kept[key] for key in keys]

    def keep_only(self, area: Rect) -> None:
        self._kept = {key: self._kept[key] for key in _keys_within(area, self.gallery.layout) if key in self._kept}

    def __len__(self) -> int:
        return len(self._kept)


def _keys_within(area: Rect, layout: Layout) -> list[tuple[int, int]]:
    # In a pointy layout, rows are level and columns slant. A flat one is the same with the axes swapped.
    flat = layout.orientation == "flat"
    left, bottom, right, top = (area.bottom, area.left, area.top, area.right) if flat else area
    across, up = (layout.height, layout.width * 0.75) if flat else (layout.width, layout.height * 0.75)
    first, last = bottom / up, top / up
    keys = []
    for row in range(int(first // SIDE), int(last // SIDE) + 1):
        low, high = max(first, row * SIDE), min(last, (row + 1) * SIDE)
        for column in range(int((left / across - high / 2) // SIDE), int((right / across - low / 2) // SIDE) + 1):
            keys.append((row, column) if flat else (column, row))
    return keys


@lru_cache(maxsize=4096)
def _shared(look: Look) -> Look:
    """One object for all the tiles that look alike."""
    return look


def _columns(look: Look, gallery: Gallery) -> tuple[float, ...]:
    if look not in gallery.columns:
        sprite, site, river, road, coat = look
        mark, emblem, sides = None, sprite.props[0] if sprite.stands_out and sprite.props else None, list[int]()
        if site:
            mark, emblem = rules().site[site.id].color, rules().site[site.id].prop
        elif river and not sprite.shore:
            mark, sides = rules().rivers.color, [*river.inflows, *[river.outflow or 0] * (river.outflow is not None)]
        elif road:
            mark, sides = rules().road[road.id].color, list(road.sides)
        foam = coated(sprite.shore, coat) if sprite.shore else (-1, -1, -1)
        colors = *coated(sprite.color, coat), *coated(mark or sprite.color, coat), *foam
        drawing, course = gallery.props.get(emblem or "", [-1])[0], sum(1 << side for side in set(sides))
        gallery.columns[look] = (*colors, sprite.height, _kind(sprite, coat), drawing, course, 1)
    return gallery.columns[look]


def _kind(sprite: Sprite, coat: Coat | None) -> int:
    """Alike for tiles that blend into each other, and never 0."""
    return hash((sprite, coat.color if coat and coat.strength else None)) % 2**40 + 1


def _around(grid: NDArray[Any]) -> NDArray[Any]:
    """Along a last axis, the six neighbours' values of each hex within the grid's rim."""
    return np.stack([grid[1 + dq : 1 + dq + SIDE, 1 + dr : 1 + dr + SIDE] for dq, dr in DIRECTIONS], axis=-1)


def _with_owners(by_tile: list[Rows], width: int) -> Rows:
    owners = np.repeat(np.arange(len(by_tile)), [len(rows) for rows in by_tile])
    return np.column_stack([np.concatenate([np.empty((0, width)), *filter(len, by_tile)]), owners])
