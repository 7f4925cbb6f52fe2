"""The tiles near the camera as arrays, a chunk at a time. Entities stay the only truth: this is a cache."""

from collections.abc import Iterable
from enum import IntEnum
from functools import lru_cache
from typing import Any

import esper
import numpy as np
from numpy.typing import NDArray

from components import Coat, HexPos, River, Road, Site, Sprite
from components.grid import DIRECTIONS, Layout
from components.ui.rect import Rect
from components.world.world_state import Fog
from systems import resource, rules, try_resource
from systems.core.chance import hex_rolls
from systems.core.tiles import Tiles
from systems.render.atlas import Gallery
from systems.render.brushes import coated
from systems.render.decor import Stamp, coat_of, decorate
from systems.render.river_strokes import Stroke

Rows = NDArray[np.float64]
SIDE = 16
RIPPLE_SECONDS = 0.07
MOST_RIPPLES = 5
NEVER = -1e9


class Col(IntEnum):
    """The columns of a chunk's rows: one row for each tile, and for each bare hex beside one."""

    X = 0
    Y = 1
    COLOR = 2  # and the next two
    FAR_COLOR = 5  # with the river or site mixed in, for when those are too small to draw
    FOAM = 8
    LIGHT = 11
    IS_TILE = 12
    SHORE_SIDES = 13
    BORN = 14
    LIGHT_CHANGED = 15
    # Until when a side of the prism shows: while a neighbour is bare or still rising.
    LAST_NEIGHBOR_BORN = 16


class Chunk:
    def __init__(self, column: int, row: int, gallery: Gallery) -> None:
        self._corner = HexPos(column * SIDE, row * SIDE)
        self._gallery = gallery
        self._changed_at: float | None = NEVER
        # With a rim of one hex, since a row depends on the neighbours too.
        self._born = np.full((SIDE + 2, SIDE + 2), np.inf)
        self._light = np.ones((SIDE + 2, SIDE + 2))
        self._light_changed = np.full((SIDE + 2, SIDE + 2), NEVER)
        self._rows: Rows = np.empty((0, 0))
        self._hexes: list[HexPos] = []
        self._decor_of: dict[HexPos, tuple[Rows, Rows]] = {}
        self._decor: tuple[Rows, Rows] | None = None

    def changed(self, pos: HexPos, now: float, *, redecorate: bool) -> None:
        if self._changed_at is None:
            self._changed_at = now
        if redecorate:
            self._decor_of.pop(pos, None)

    def rows(self) -> Rows:
        """Tiles first, then the bare hexes."""
        if self._changed_at is not None:
            self._rows, self._decor, self._changed_at = self._read_tiles(self._changed_at), None, None
        return self._rows

    def decor(self) -> tuple[Rows, Rows]:
        """Strokes and stamps. The last column of each is its tile's row."""
        self.rows()
        if self._decor is None:
            each = [self._decor_at(pos) for pos in self._hexes]
            self._decor = (
                _with_owners([strokes for strokes, _ in each], len(Stroke._fields)),
                _with_owners([stamps for _, stamps in each], len(Stamp._fields)),
            )
        return self._decor

    def _decor_at(self, pos: HexPos) -> tuple[Rows, Rows]:
        if pos not in self._decor_of:
            strokes, stamps = decorate(pos, resource(Tiles).at[pos], self._gallery)
            self._decor_of[pos] = np.array(strokes, float), np.array(stamps, float)
        return self._decor_of[pos]

    def _read_tiles(self, now: float) -> Rows:
        index, fog = resource(Tiles).at, try_resource(Fog)
        q0, r0 = self._corner
        nearby = [(q, r) for q in range(q0 - 1, q0 + SIDE + 1) for r in range(r0 - 1, r0 + SIDE + 1)]
        found = [
            (place, pos, tile)
            for place, pos in enumerate(nearby)
            if (tile := index.get(pos)) is not None and (fog is None or pos in fog.known)  # type: ignore[call-overload]
        ]
        grid: Rows = np.zeros((len(nearby), max(Col) + 1))
        if found:
            places = [place for place, _, _ in found]
            grid[places, Col.COLOR : Col.LIGHT] = [_colors(tile) for _, _, tile in found]
            grid[places, Col.LIGHT] = [fog is None or pos in fog.in_view for _, pos, _ in found]
            grid[places, Col.IS_TILE] = 1
        grid = grid.reshape(SIDE + 2, SIDE + 2, -1)
        is_tile = grid[..., Col.IS_TILE] > 0
        self._animate(is_tile, grid[..., Col.LIGHT], now)

        inner = grid[1:-1, 1:-1]
        qs, rs = np.indices((SIDE, SIDE)) + np.array(self._corner)[:, None, None]
        inner[..., Col.X], inner[..., Col.Y] = self._gallery.layout.to_pixels(qs, rs)
        inner[..., Col.COLOR : Col.FOAM] *= _mottling(qs, rs)
        is_land = is_tile & (grid[..., Col.FOAM] < 0)
        inner[..., Col.SHORE_SIDES] = np.tensordot(1 << np.arange(6), _around(is_land), 1) * ~is_land[1:-1, 1:-1]
        inner[..., Col.BORN] = self._born[1:-1, 1:-1]
        inner[..., Col.LIGHT_CHANGED] = self._light_changed[1:-1, 1:-1]
        inner[..., Col.LAST_NEIGHBOR_BORN] = _around(self._born).max(axis=0)
        own = is_tile[1:-1, 1:-1]
        self._hexes = list(map(HexPos, qs[own].tolist(), rs[own].tolist()))
        frontier = ~own & _around(is_tile).any(axis=0) & rules().world.holds(qs, rs)
        return np.concatenate([inner[own], inner[frontier]])

    def _animate(self, is_tile: NDArray[np.bool_], light: Rows, now: float) -> None:
        """New tiles rise in a ripple from those that stood, and light fades."""
        stood = is_tile & np.isfinite(self._born)
        self._light_changed[stood & (light != self._light)] = now
        self._light = light.copy()
        self._born[~is_tile] = np.inf
        self._born[is_tile & ~stood] = now + MOST_RIPPLES * RIPPLE_SECONDS
        for ripple in range(MOST_RIPPLES if stood.any() else 0):
            rising = is_tile & ~stood & _around(np.pad(stood, 1)).any(axis=0)
            self._born[rising] = now + ripple * RIPPLE_SECONDS
            stood |= rising


class Chunks:
    def __init__(self, gallery: Gallery) -> None:
        self.gallery = gallery
        self._kept: dict[tuple[int, int], Chunk] = {}

    def changed(self, hexes: Iterable[HexPos], now: float, *, redecorate: bool) -> None:
        if redecorate and rules().edge:
            # Both tiles beside an edge draw it.
            hexes = {near for pos in hexes for near in (pos, *pos.neighbors())}
        if redecorate and (steps := self.gallery.in_front):
            hexes = {behind for pos in hexes for behind in (pos, *(pos - step for step in steps))}
        for pos in hexes:
            columns, rows = ({(value - 1) // SIDE, (value + 1) // SIDE} for value in pos)
            for key in ((column, row) for column in columns for row in rows):
                if chunk := self._kept.get(key):
                    chunk.changed(pos, now, redecorate=redecorate)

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


def _mottling(qs: NDArray[np.int64], rs: NDArray[np.int64]) -> Rows:
    """Factors for two colours of each hex: a little lighter or darker by hex, and warmer or cooler by region."""
    warmth = (np.sin(qs * 0.55 + 1.7 * np.sin(rs * 0.41)) + np.sin(rs * 0.63 - qs * 0.2))[..., None]
    factors: Rows = 0.975 + 0.05 * hex_rolls("", "shade", qs, rs)[..., None] + warmth * [0.022, 0.004, -0.014]
    return np.tile(factors, 2)


def _colors(tile: int) -> tuple[float, ...]:
    sprite = esper.component_for_entity(tile, Sprite)
    mark = None
    if site := esper.try_component(tile, Site):
        mark = rules().site[site.id].color
    elif not sprite.shore and esper.has_component(tile, River):
        mark = rules().rivers.color
    elif road := esper.try_component(tile, Road):
        mark = rules().road[road.id].color
    return _color_columns(sprite.color, mark, sprite.shore, coat_of(tile))


@lru_cache(maxsize=4096)
def _color_columns(color: str, mark: str | None, foam: str | None, coat: Coat | None) -> tuple[float, ...]:
    return (*coated(color, coat), *coated(mark or color, coat), *(coated(foam, coat) if foam else (-1, -1, -1)))


def _around(grid: NDArray[Any]) -> NDArray[Any]:
    """The six neighbours' values of each hex within the grid's rim."""
    size = len(grid) - 2
    return np.stack([grid[1 + dq : 1 + dq + size, 1 + dr : 1 + dr + size] for dq, dr in DIRECTIONS])


def _with_owners(by_tile: list[Rows], width: int) -> Rows:
    owners = np.repeat(np.arange(len(by_tile)), [len(rows) for rows in by_tile])
    return np.column_stack([np.concatenate([np.empty((0, width)), *filter(len, by_tile)]), owners])
