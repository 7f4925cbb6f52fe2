"""A cache of the tiles near the camera, as numpy arrays in chunks of 16 by 16 hexes.

The entities remain the source of truth: a chunk can be dropped and read again at any time.
"""

from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from components import HexPos
from components.grid import DIRECTIONS, Layout
from components.ui.camera import Rect
from systems import resource, rules
from systems.core.tiles import Tiles
from systems.render.atlas import SpriteCatalog
from systems.render.decor import Billboard, BillboardCol, BillboardLayer, Look, decorate, look_at
from systems.render.gpu import Rows, coated_color
from systems.render.segments import Segment, SegmentCol, SegmentLayer
from systems.view.relief import FLOOR_LEVEL
from systems.view.viewer import viewed_fog

_CHUNK_SIDE = 16
_LONG_AGO = -1e9
# The dot product of six booleans with this array is a bit mask, with one bit for each side of a hex.
SIDE_BITS = 1 << np.arange(6)


class HexCol:
    """The columns of a chunk's array, which has a row for each tile and for each empty hex beside a tile.

    Colours are red, green and blue from 0 to 1. A column whose name ends in SIDES is a bit mask of the six sides.
    """

    # The hex's centre is in world pixels.
    X = 0
    Y = 1
    CENTER = slice(0, 2)

    # The columns from COLOR to IS_TILE are computed from the tile's Look (the components that affect its drawing).
    FROM_LOOK = slice(2, 16)
    COLOR = slice(2, 5)
    # When the map is zoomed far out, the tile's site, river or road is shown in this colour.
    FEATURE_COLOR = slice(5, 8)
    FOAM_COLOR = slice(8, 11)
    # Only water has foam along its shores. A negative red value in the foam colour marks a tile as land.
    FOAM_RED = 8
    HEIGHT = 11
    # Neighbouring tiles with the same blend id are drawn with no bevel between them. Only an empty hex has the id 0.
    BLEND_ID = 12
    # This is the catalog index of the picture that stands for the tile when zoomed far out, or -1 for none.
    ICON = 13
    RIVER_OR_ROAD_SIDES = 14
    IS_TILE = 15

    # TileAnimator keeps these three columns up to date. LIGHT is 1 for a tile in view, and 0 for one under fog. MOTION
    # is the tile's latest animation (a `Motion`), and MOTION_START is the time at which it starts.
    LIGHT = 16
    MOTION_START = 17
    MOTION = 18

    # The remaining columns are computed from the hex's six neighbours.
    SHORE_SIDES = 19
    BLENDED_SIDES = 20
    LOWEST_NEIGHBOR_HEIGHT = 21
    LAST_NEIGHBOR_MOTION_START = 22
    SLOPE = 23
    COUNT = 24


class ChunkDecor(NamedTuple):
    """The rivers, roads, edges and pictures on all of a chunk's tiles, as arrays of `Segment`s and of `Billboard`s.

    Each array has an extra last column that says which tile a shape is drawn on, as a row number in `Chunk.rows()`.
    """

    segments: Rows
    billboards: Rows
    glints: Rows
    animated_props: Rows


class TileDecor(NamedTuple):
    """The river, road, edges and pictures on one tile, as an array of `Segment`s and an array of `Billboard`s."""

    segments: Rows
    billboards: Rows


class Chunk:
    """The numpy arrays from which 16 by 16 hexes are drawn. Each array is computed when it is first needed."""

    def __init__(self, column: int, row: int, catalog: SpriteCatalog) -> None:
        self._catalog = catalog
        # The grid has a border of one hex around the chunk, because some columns depend on a hex's neighbours.
        # It is indexed by [q, r, HexCol], where q and r count from `_grid_origin`.
        self._grid_origin = HexPos(column * _CHUNK_SIDE - 1, row * _CHUNK_SIDE - 1)
        self._grid: Rows = np.zeros((_CHUNK_SIDE + 2, _CHUNK_SIDE + 2, HexCol.COUNT))
        self._grid[..., HexCol.MOTION_START] = _LONG_AGO
        self._looks: dict[tuple[int, int], Look] = {}
        self._rows: Rows | None = None
        self._tile_hexes: list[HexPos] = []
        self._decor_by_hex: dict[HexPos, TileDecor] = {}
        self._decor: ChunkDecor | None = None
        self._read_tiles()

    def look_at(self, pos: HexPos) -> Look | None:
        """Returns the `Look` with which a hex is drawn, or None if it shows no tile.

        After a tile has changed, this is still the old look until the tile's flip animation is halfway through.
        """
        return self._looks.get(pos)

    def set_look(self, pos: HexPos, look: Look | None) -> None:
        """Changes how a hex is drawn. A `look` of None means that the hex has no tile, or has never been seen."""
        if look:
            self._looks[pos] = look
        else:
            self._looks.pop(pos, None)
        self._grid[pos - self._grid_origin][HexCol.FROM_LOOK] = _look_columns(look, self._catalog) if look else 0
        self._rows = None
        self.invalidate_decor(pos)
        for neighbor in pos.neighbors():
            # The neighbour's decor depends on this tile: its river or road runs down to this tile's height, and it
            # draws any cliff or wall between the two. Its cached decor is therefore dropped.
            if neighbor in self._decor_by_hex and (len(self._decor_by_hex[neighbor].segments) or rules().edge):
                del self._decor_by_hex[neighbor]

    def invalidate_decor(self, pos: HexPos) -> None:
        """Drops the cached river, road, edges and pictures of one tile, so that they are built again when needed."""
        self._decor_by_hex.pop(pos, None)
        self._decor = None

    def set_column(self, pos: HexPos, column: int, value: float) -> None:
        """Sets one `HexCol` value of one hex, and marks the cached result of `rows` as outdated."""
        self._grid[pos - self._grid_origin][column] = value
        self._rows = None

    def rows(self) -> Rows:
        """Returns an array with the columns of `HexCol`. The tiles come first, then the empty hexes beside them."""
        if self._rows is None:
            self._rows = self._derive_rows()
        return self._rows

    def decor(self) -> ChunkDecor:
        """Returns the rivers, roads, edges and pictures of all the chunk's tiles, with the animated ones kept apart."""
        # `rows()` is called for its side effect, which is to bring `_tile_hexes` up to date.
        self.rows()
        if self._decor is None:
            by_tile = [self.decor_at(pos) for pos in self._tile_hexes]
            segments = _stack_with_owners([decor.segments for decor in by_tile], len(Segment._fields))
            billboards = _stack_with_owners([decor.billboards for decor in by_tile], len(Billboard._fields))
            is_glint = segments[:, SegmentCol.LAYER] == SegmentLayer.GLINT
            is_animated = billboards[:, BillboardCol.LAYER] == BillboardLayer.ANIMATED_PROP
            self._decor = ChunkDecor(
                segments[~is_glint], billboards[~is_animated], segments[is_glint], billboards[is_animated]
            )
        return self._decor

    def decor_at(self, pos: HexPos) -> TileDecor:
        """Returns the river, road, edges and pictures of one tile, building them on first use."""
        if pos not in self._decor_by_hex:
            segments, billboards = decorate(pos, self._looks[pos], self._catalog)
            self._decor_by_hex[pos] = TileDecor(np.array(segments, float), np.array(billboards, float))
        return self._decor_by_hex[pos]

    def _read_tiles(self) -> None:
        """Fills the chunk's array from the tiles that the viewer knows, including a one-hex border."""
        fog = viewed_fog()
        first_q, first_r = self._grid_origin
        hexes: Iterator[Any] = product(
            range(first_q, first_q + _CHUNK_SIDE + 2), range(first_r, first_r + _CHUNK_SIDE + 2)
        )
        candidates = fog.known if fog else resource(Tiles).at
        # Equal looks share one object, to save memory.
        shared_looks: dict[Look, Look] = {}
        for pos in filter(candidates.__contains__, hexes):
            look = look_at(pos)
            if look:
                self._looks[pos] = shared_looks.setdefault(look, look)
        if self._looks:
            qs, rs = (np.array(list(self._looks)) - self._grid_origin).T
            self._grid[qs, rs, HexCol.FROM_LOOK] = [_look_columns(look, self._catalog) for look in self._looks.values()]
            self._grid[qs, rs, HexCol.LIGHT] = [fog is None or pos in fog.in_view for pos in self._looks]

    def _derive_rows(self) -> Rows:
        """Fills in the columns that depend on a hex's position and neighbours, and returns the rows to draw."""
        grid = self._grid
        inner = grid[1:-1, 1:-1]
        is_tile = grid[..., HexCol.IS_TILE] > 0
        if not is_tile.any():
            self._tile_hexes = []
            return np.empty((0, HexCol.COUNT))

        qs, rs = np.indices((_CHUNK_SIDE, _CHUNK_SIDE)) + np.array(self._grid_origin)[:, None, None] + 1
        inner[..., HexCol.X], inner[..., HexCol.Y] = self._catalog.layout.to_pixels(qs, rs)
        is_land = is_tile & (grid[..., HexCol.FOAM_RED] < 0)
        land_sides = _neighbor_values(is_land) @ SIDE_BITS
        inner[..., HexCol.SHORE_SIDES] = land_sides * ~is_land[1:-1, 1:-1]
        blends = _neighbor_values(grid[..., HexCol.BLEND_ID]) == inner[..., HexCol.BLEND_ID, None]
        inner[..., HexCol.BLENDED_SIDES] = blends @ SIDE_BITS
        heights = grid[..., HexCol.HEIGHT]
        neighbor_heights = _neighbor_values(np.where(is_tile, heights, FLOOR_LEVEL))
        inner[..., HexCol.LOWEST_NEIGHBOR_HEIGHT] = neighbor_heights.min(axis=-1)
        inner[..., HexCol.LAST_NEIGHBOR_MOTION_START] = _neighbor_values(grid[..., HexCol.MOTION_START]).max(axis=-1)
        # The slope is positive where the ground faces the sun, which is in the north-west.
        inner[..., HexCol.SLOPE] = heights[2:, :-2] - heights[:-2, 2:]

        is_own_tile = is_tile[1:-1, 1:-1]
        self._tile_hexes = list(map(HexPos, qs[is_own_tile].tolist(), rs[is_own_tile].tolist()))
        is_frontier = ~is_own_tile & _neighbor_values(is_tile).any(axis=-1) & rules().world.holds(qs, rs)
        return np.concatenate([inner[is_own_tile], inner[is_frontier]])


class ChunkCache:
    """The chunks (blocks of 16 by 16 hexes) that have been read so far, keyed by their column and row."""

    def __init__(self, catalog: SpriteCatalog) -> None:
        self.catalog = catalog
        self._chunks: dict[tuple[int, int], Chunk] = {}

    def __len__(self) -> int:
        return len(self._chunks)

    def owner_of(self, pos: HexPos) -> Chunk | None:
        """Returns the chunk that draws a hex, or None if that chunk is not cached."""
        return self._chunks.get((pos.q // _CHUNK_SIDE, pos.r // _CHUNK_SIDE))

    def affected_by(self, pos: HexPos) -> Iterator[Chunk]:
        """Returns the cached chunks that store a hex: its owner, and any chunk that has the hex in its border."""
        columns = {(pos.q - 1) // _CHUNK_SIDE, (pos.q + 1) // _CHUNK_SIDE}
        rows = {(pos.r - 1) // _CHUNK_SIDE, (pos.r + 1) // _CHUNK_SIDE}
        return filter(None, map(self._chunks.get, product(columns, rows)))

    def load_area(self, area: Rect) -> list[Chunk]:
        """Returns the chunks that overlap an area of the world, reading any that are not cached yet."""
        keys = _chunk_keys_in(area, self.catalog.layout)
        for key in keys:
            if key not in self._chunks:
                self._chunks[key] = Chunk(*key, self.catalog)
        return [self._chunks[key] for key in keys]

    def evict_outside(self, area: Rect) -> None:
        """Drops all chunks that do not overlap an area of the world."""
        keys = _chunk_keys_in(area, self.catalog.layout)
        self._chunks = {key: self._chunks[key] for key in keys if key in self._chunks}


def _chunk_keys_in(area: Rect, layout: Layout) -> list[tuple[int, int]]:
    """Returns the column and row of each chunk that overlaps an area in world pixels."""
    if layout.orientation == "flat":
        # A flat-topped layout is a pointy-topped one with x and y swapped.
        swapped_area = Rect(area.bottom, area.left, area.top, area.right)
        swapped_keys = _pointy_chunk_keys(swapped_area, layout.height, layout.width)
        return [(column, row) for row, column in swapped_keys]
    return _pointy_chunk_keys(area, layout.width, layout.height)


def _pointy_chunk_keys(area: Rect, hex_width: float, hex_height: float) -> list[tuple[int, int]]:
    """Returns the column and row of each chunk that overlaps an area in world pixels, for pointy-topped hexes."""
    min_r = area.bottom / (hex_height * 0.75)
    max_r = area.top / (hex_height * 0.75)
    keys = []
    for row in range(int(min_r // _CHUNK_SIDE), int(max_r // _CHUNK_SIDE) + 1):
        # Each row of hexes lies half a hex further right than the row below, so a chunk is a parallelogram.
        min_q = area.left / hex_width - min(max_r, (row + 1) * _CHUNK_SIDE) / 2
        max_q = area.right / hex_width - max(min_r, row * _CHUNK_SIDE) / 2
        keys += [(column, row) for column in range(int(min_q // _CHUNK_SIDE), int(max_q // _CHUNK_SIDE) + 1)]
    return keys


def _look_columns(look: Look, catalog: SpriteCatalog) -> tuple[float, ...]:
    """Returns the colours, height, icon and other numbers for a tile's look, in the order of `HexCol.FROM_LOOK`."""
    if look in catalog.columns_by_look:
        return catalog.columns_by_look[look]
    sprite, site, river, road, coat = look
    feature_color = None
    icon_prop = sprite.props[0] if sprite.stands_out and sprite.props else None
    sides: set[int | None] = set()
    if site:
        feature_color = rules().site[site.id].color
        icon_prop = rules().site[site.id].prop
    elif river and not sprite.shore:
        feature_color = rules().rivers.color
        sides = {*river.inflows, river.outflow}
    elif road:
        feature_color = rules().road[road.id].color
        sides = set(road.sides)

    foam_color = coated_color(sprite.shore, coat) if sprite.shore else (-1, -1, -1)
    colors = *coated_color(sprite.color, coat), *coated_color(feature_color or sprite.color, coat), *foam_color
    stain = coat.color if coat and coat.strength else None
    blend_id = hash((sprite, stain)) % 2**40 + 1
    icon = catalog.prop_variants[icon_prop][0] if icon_prop in catalog.prop_variants else -1
    side_mask = sum(1 << side for side in sides if side is not None)
    catalog.columns_by_look[look] = (*colors, sprite.height, blend_id, icon, side_mask, 1)
    return catalog.columns_by_look[look]


def _neighbor_values(grid: NDArray[Any]) -> NDArray[Any]:
    """Returns the values of each hex's six neighbours, indexed by [q, r, side].

    `grid` has one value for each hex of a chunk and of its one-hex border. The result leaves out the border.
    """
    shifted = [grid[1 + dq : 1 + dq + _CHUNK_SIDE, 1 + dr : 1 + dr + _CHUNK_SIDE] for dq, dr in DIRECTIONS]
    return np.stack(shifted, axis=-1)


def _stack_with_owners(arrays: list[Rows], width: int) -> Rows:
    """Joins the tiles' arrays into one, and adds a last column with the index in `arrays` that each row came from."""
    owners = np.repeat(np.arange(len(arrays)), [len(rows) for rows in arrays])
    stacked = np.concatenate([np.empty((0, width)), *filter(len, arrays)])
    return np.column_stack([stacked, owners])
