"""Paints one area of the map from its chunks: the mist, the ground from low to high, and the props from back to front.

These names always mean the same arrays here:

- `hexes` has a row for each hex to paint, with the columns of `HexCol`.
- `poses` has the same rows, with the columns of `PoseCol`.
- `segments` and `billboards` have the columns of `SegmentCol` and `BillboardCol`, and a last column that holds the
  row of the owning tile in `hexes`.
- `quads` has the columns of `_QuadCol`, and is ready for the shader.

Zoomed far out, the map is painted in a simpler style, called the far view: shaded slopes, a coastline, thin rivers
and roads, and small icons.
"""

import math
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from components import Camera, HexPos
from components.ui.camera import Rect
from systems.render.atlas import SpriteCatalog
from systems.render.chunks import SIDE_BITS, Chunk, ChunkCache, ChunkDecor, HexCol
from systems.render.decor import BillboardCol, BillboardLayer
from systems.render.gpu import FULL_LIGHT, WHITE, Batch, Context, Rows, Texture, context, gl_color, shaders
from systems.render.passes import Passes
from systems.render.segments import SegmentCol
from systems.render.tile_motion import (
    MOTION_SECONDS,
    Motion,
    PoseCol,
    is_moving,
    tile_poses,
)
from systems.view.relief import FLOOR_LEVEL, HEIGHT_STEP

# Below this zoom, props would be mere specks, so the map is painted in a simpler style with icons and thin lines.
MIN_DECOR_ZOOM = 0.09
# Below this zoom, a hex is so small that it is painted in one flat colour, with no icon.
_MIN_ICON_ZOOM = 0.028
# When the map is zoomed far out, rivers and roads have this radius, and icons at least this size, in world pixels.
_FAR_LINE_RADIUS = 22
_MIN_ICON_SIZE = 190
# The faint mottling of the ground, and the clouds of the mist, repeat after this many world pixels.
_MOTTLE_PERIOD = 9000
_MIST_PERIOD = 7000
_MIST_TEXELS = 256

# How much of a tile's colour and of the earth's goes into the side of water, of land up to height 0, and of land above.
_SIDE_SHARES = np.array([(0.66, 0), (0.2, 0.75), (0.5, 0.3)])

_RowMask = NDArray[np.bool_]
_RowNumbers = NDArray[np.intp]
# Rows for a shader, and the tile that each is drawn on.
_OwnedRows = tuple[Rows, _RowNumbers]


class _QuadCol:
    """Column numbers in the rows that the `quads` shader draws. V is the vertical texture coordinate."""

    BOTTOM = 1
    TOP = 3
    V_TOP = 5
    V_BOTTOM = 7


class MapPainter:
    """Paints the map as one camera sees it at one moment. With `now` set to infinity, all tiles are at rest.

    An `area` that is passed to a method is in physical pixels from the bottom left of the camera's view.
    """

    def __init__(self, chunks: ChunkCache, camera: Camera, now: float) -> None:
        self._chunks = chunks
        self._catalog = chunks.catalog
        self._camera = camera
        self._scale = camera.scale
        self._now = now
        self._shows_decor = camera.zoom >= MIN_DECOR_ZOOM

    def prepare_shaders(self, daylight: Sequence[float], upside_down: bool = False) -> None:
        """Sets the uniforms for this camera and this colour of daylight. Call it before painting."""
        layout = self._catalog.layout
        brightness = sum(daylight) / 3
        shaders().prepare(
            window=self._camera.size,
            upside_down=upside_down,
            half_hex=(layout.width * self._scale / 2, layout.height * self._scale / 2),
            flat_top=layout.orientation == "flat",
            daylight=tuple(daylight),
            fog_tint=tuple(brightness * channel for channel in gl_color("remembered")[:3]),
        )

    def paint(self, area: Rect) -> None:
        """Paints the mist that stands for unknown land, and then the tiles on top of it."""
        _paint_mist(area, self._camera)
        self.paint_tiles(area)

    def paint_tiles(self, area: Rect) -> None:
        """Paints the tiles with their rivers, roads and props, except for animated props and the glints on rivers."""
        bounds = self._world_bounds(area)
        chunks = self._chunks_with_tiles(bounds)
        if not chunks:
            return
        hexes, in_bounds = _hexes_within(chunks, bounds)
        poses = tile_poses(hexes, self._camera, self._now)
        is_tile = hexes[:, HexCol.IS_TILE] > 0
        moving = is_moving(hexes, self._now)
        is_rising = is_tile & moving & (hexes[:, HexCol.MOTION] == Motion.RISE)
        self._paint_frontier(hexes[is_rising | ~is_tile])
        passes = Passes(hexes, is_tile & (poses[:, PoseCol.ALPHA] > 0), is_rising, self._catalog.terrain_heights)
        self._add_sides(passes, hexes, poses)

        if self._shows_decor:
            segments = _gather_decor(chunks, in_bounds, lambda decor: decor.segments)
            billboards = _gather_decor(chunks, in_bounds, lambda decor: decor.billboards)
            is_prop = billboards[:, BillboardCol.LAYER] == BillboardLayer.PROP
            self._add_ground(passes, hexes, poses, moving & ~is_rising, billboards[~is_prop])
            if len(segments):
                rows = self._to_segments(segments, poses)
                passes.add(shaders().segments, rows, _owners(segments), segments[:, SegmentCol.LAYER])
            passes.draw()
            props = self._back_to_front(billboards[is_prop], poses)
            shaders().quads.draw(self._to_quads(props, poses), self._catalog.atlas(self._scale).texture)
        else:
            passes.add(shaders().hexes, _far_tops(hexes, poses, self._camera), depth=0, inset=-0.5)
            passes.draw()
            if self._camera.zoom >= _MIN_ICON_ZOOM:
                _paint_far_rivers_and_roads(hexes, poses, self._camera, self._catalog)
                _paint_far_icons(hexes, poses, self._camera, self._catalog)

    def animated_decor(self, moves: bool) -> list[Batch]:
        """Returns the river glints and the moving props in the camera's view, which are drawn over the painted map.

        If `moves` is false, the props are at rest and the glints are left out.
        """
        bounds = self._world_bounds(Rect(0, 0, *self._camera.size))
        chunks = list(filter(_has_animated_decor, self._chunks_with_tiles(bounds))) if self._shows_decor else []
        if not chunks:
            return []
        hexes, in_bounds = _hexes_within(chunks, bounds)
        poses = tile_poses(hexes, self._camera, self._now)
        glints = _gather_decor(chunks, in_bounds, lambda decor: decor.glints)
        props = _gather_decor(chunks, in_bounds, lambda decor: decor.animated_props)
        batches = []
        if moves and len(glints):
            phases = glints[:, SegmentCol.X0] * 0.13 + glints[:, SegmentCol.Y0] * 0.29
            rows = np.column_stack([self._to_segments(glints, poses), phases]).astype(np.float32)
            batches.append(Batch(shaders().glints, rows, self._scale, self._camera.origin, moves=True))
        if len(props):
            back_to_front = np.argsort(-props[:, BillboardCol.Y] - hexes[_owners(props), HexCol.Y], kind="stable")
            batches.append(self._prop_batch(props[back_to_front], poses, moves))
        return batches

    def _prop_batch(self, props: Rows, poses: Rows, moves: bool) -> Batch:
        indices = _catalog_indices(props)
        # Each prop's phase is derived from its position and tint, which are random, so props do not move in unison.
        phases = props[:, BillboardCol.X] * 0.37 + props[:, BillboardCol.Y] * 0.71 + props[:, BillboardCol.RED] * 90
        owner_poses = poses[_owners(props)]
        feet = owner_poses[:, PoseCol.Y] + owner_poses[:, PoseCol.SQUASH] * props[:, BillboardCol.Y] * self._scale
        motions = self._catalog.motions[indices] * moves
        rows = np.column_stack([self._to_quads(props, poses), motions, phases, feet]).astype(np.float32)
        atlas = self._catalog.atlas(self._scale)
        uniforms = {"world_pixel": self._scale}
        batch = Batch(shaders().moving_props, rows, self._scale, self._camera.origin, uniforms, atlas.texture, moves)
        return atlas.animated(batch, indices, phases) if moves else batch

    def _world_bounds(self, area: Rect) -> Rect:
        """Returns the part of the world that holds the centres of all tiles whose pictures can reach into `area`."""
        origin_x, origin_y = self._camera.origin
        tile_bounds = self._catalog.tile_bounds
        return Rect(
            (area.left + origin_x - 2) / self._scale - tile_bounds.right,
            (area.bottom + origin_y - 2) / self._scale - tile_bounds.top,
            (area.right + origin_x + 2) / self._scale - tile_bounds.left,
            (area.top + origin_y + 2) / self._scale - tile_bounds.bottom,
        )

    def _chunks_with_tiles(self, bounds: Rect) -> list[Chunk]:
        return [chunk for chunk in self._chunks.load_area(bounds) if len(chunk.rows())]

    def _paint_frontier(self, hexes: Rows) -> None:
        """Paints a faint hexagon at floor level on each of these hexes, to show where the land can continue."""
        if len(hexes):
            instances = np.full((len(hexes), shaders().hexes.row_length), (0, 0, *gl_color("frontier"), FULL_LIGHT))
            left, bottom = self._camera.origin
            floor = FLOOR_LEVEL * HEIGHT_STEP * self._scale
            instances[:, PoseCol.CENTER] = hexes[:, HexCol.CENTER] * self._scale - (left, bottom - floor)
            shaders().hexes.draw(instances, depth=0, inset=7 * self._scale)

    def _add_sides(self, passes: Passes, hexes: Rows, poses: Rows) -> None:
        """Adds the vertical sides of raised tiles, in a band for each height, except where neighbours hide them."""
        heights = hexes[:, HexCol.HEIGHT]
        last_motion_start = np.maximum(hexes[:, HexCol.MOTION_START], hexes[:, HexCol.LAST_NEIGHBOR_MOTION_START])
        near_motion = last_motion_start + MOTION_SECONDS > self._now
        hidden_up_to = np.where(near_motion, -math.inf, hexes[:, HexCol.LOWEST_NEIGHBOR_HEIGHT])
        all_levels = passes.levels[:, None]
        level_numbers, owners = np.nonzero((hidden_up_to < all_levels) & (all_levels <= heights))
        levels = passes.levels[level_numbers]
        bands = poses[owners, PoseCol.HEX_INSTANCE]

        # A tile's side moves with it while a new tile rises from below, but stays put when the tile's top jumps up.
        step = HEIGHT_STEP * self._scale
        resting_y = hexes[owners, HexCol.Y] * self._scale + levels * step - self._camera.origin[1]
        moving_y = bands[:, PoseCol.Y] - (heights[owners] - levels) * step
        bands[:, PoseCol.Y] = np.minimum(resting_y, moving_y)

        # The side of a water tile is a darker shade of its top. That of a land tile is mostly earth-coloured up to
        # height 0, and mostly the tile's colour above.
        is_land = hexes[owners, HexCol.FOAM_RED] < 0
        top_share, earth_share = _SIDE_SHARES[is_land * (1 + (levels > 0))].T[:, :, None]
        bands[:, PoseCol.COLOR] = bands[:, PoseCol.COLOR] * top_share + earth_share * gl_color("earth")[:3]
        passes.add_sides(bands, owners, level_numbers, step)

    def _add_ground(self, passes: Passes, hexes: Rows, poses: Rows, is_jumping: _RowMask, billboards: Rows) -> None:
        """Adds the tops of the tiles, their ground pictures, and any props that tall pictures hide."""
        is_plain = np.ones(len(hexes), bool)
        if not len(billboards):
            self._add_tops(passes, hexes, poses, is_plain, is_jumping)
            return
        layers = billboards[:, BillboardCol.LAYER]
        texture = self._catalog.atlas(self._scale).texture
        # A ground picture that sticks out beyond its hex is drawn in two parts. The lower part goes behind the tiles
        # that have no such picture, and the upper part goes in front of them.
        is_plain[_owners(billboards[layers == BillboardLayer.OVERHANGING_GROUND])] = False
        passes.add(shaders().hexes, poses[~is_plain, PoseCol.HEX_INSTANCE], ~is_plain, depth=0, inset=-0.5)
        lower, upper = self._split_overhanging(billboards[layers != BillboardLayer.CLIPPED_GROUND], poses)
        passes.add(shaders().quads, *lower, texture=texture)
        self._add_tops(passes, hexes, poses, is_plain, is_jumping)
        clipped = self._back_to_front(billboards[layers == BillboardLayer.CLIPPED_GROUND], poses)
        passes.add(shaders().quads, self._to_quads(clipped, poses), _owners(clipped), texture=texture)
        passes.add(shaders().quads, *upper, texture=texture)

    def _add_tops(self, passes: Passes, hexes: Rows, poses: Rows, chosen: _RowMask, is_jumping: _RowMask) -> None:
        """Adds the coloured, bevelled tops of the chosen tiles, and the foam along their shores."""
        self._add_bare_earth(passes, hexes, poses, (chosen & is_jumping).nonzero()[0])
        tops = np.column_stack(
            [poses[:, PoseCol.HEX_INSTANCE], hexes[:, HexCol.BLENDED_SIDES], poses[:, PoseCol.SQUASH]]
        )
        period = _MOTTLE_PERIOD * self._scale
        passes.add(
            shaders().ground,
            tops[chosen],
            chosen,
            order=is_jumping[chosen],
            bevel=min(1.0, self._camera.zoom / 0.2),
            mottle_origin=tuple(pixels % period * math.tau / period for pixels in self._camera.origin),
            mottle_scale=math.tau / period,
        )
        has_foam = chosen & (hexes[:, HexCol.SHORE_SIDES] > 0) & (poses[:, PoseCol.SQUASH] == 1)
        self._add_foam(passes, hexes, poses, has_foam.nonzero()[0])

    def _add_bare_earth(self, passes: Passes, hexes: Rows, poses: Rows, owners: _RowNumbers) -> None:
        """Adds the earth that shows under these tiles while their tops jump up in a flip or bounce animation."""
        if not len(owners):
            return
        instances = poses[owners, PoseCol.HEX_INSTANCE]
        resting_y = hexes[owners, HexCol.Y] + hexes[owners, HexCol.HEIGHT] * HEIGHT_STEP
        instances[:, PoseCol.Y] = resting_y * self._scale - self._camera.origin[1]
        instances[:, PoseCol.COLOR] = [0.7 * channel for channel in gl_color("earth")[:3]]
        passes.add(shaders().hexes, instances, owners, depth=0, inset=-0.5)

    def _add_foam(self, passes: Passes, hexes: Rows, poses: Rows, owners: _RowNumbers) -> None:
        """Adds a rippled line of foam along each side of these water tiles that touches land."""
        if not len(owners):
            return
        layout = self._catalog.layout
        hexes = hexes[owners]
        # Within a tile, the shader advances the ripple's phase by 6 radians per half hex width. Using the same rate for
        # the tiles' centres makes the ripple continuous from one tile to the next.
        phases = hexes[:, HexCol.CENTER] / (layout.width / 2) * 6 % math.tau
        foam = np.column_stack([poses[owners, PoseCol.HEX_INSTANCE], hexes[:, HexCol.SHORE_SIDES], phases])
        foam[:, PoseCol.COLOR] = hexes[:, HexCol.FOAM_COLOR]
        edges = np.array(layout.edges(HexPos(0, 0))) * self._scale
        starts, ends = edges.swapaxes(0, 1).reshape(2, -1).tolist()
        passes.add(shaders().shores, foam, owners, edge_starts=tuple(starts), edge_ends=tuple(ends))

    def _split_overhanging(self, billboards: Rows, poses: Rows) -> tuple[_OwnedRows, _OwnedRows]:
        """Cuts each ground picture that sticks out beyond its hex in two, where the row of tiles in front begins.

        Returns the quads of the lower parts, and the quads of the upper parts together with the props among them.
        Both are sorted from back to front.
        """
        owner_poses = poses.take(_owners(billboards), axis=0)
        layers = billboards[:, BillboardCol.LAYER]
        # np.lexsort sorts by its last key first, so the main order is by tile, from the back of the map to the front.
        order = np.lexsort(
            (owner_poses[:, PoseCol.X], -billboards[:, BillboardCol.Y], layers, -owner_poses[:, PoseCol.Y])
        )
        upper = self._to_quads(billboards[order], poses)
        is_ground = layers[order] == BillboardLayer.OVERHANGING_GROUND
        lower = upper[is_ground]

        layout = self._catalog.layout
        cut_below_center = layout.height / 4 * self._scale if layout.orientation == "pointy" else 0
        bottom = lower[:, _QuadCol.BOTTOM]
        top = lower[:, _QuadCol.TOP]
        cut_y = np.clip(owner_poses[order][is_ground, PoseCol.Y] - cut_below_center, bottom, top)
        share_below_cut = (cut_y - bottom) / np.maximum(1e-6, top - bottom)
        v_bottom = lower[:, _QuadCol.V_BOTTOM]
        cut_v = v_bottom + (lower[:, _QuadCol.V_TOP] - v_bottom) * share_below_cut
        lower[:, _QuadCol.TOP] = upper[is_ground, _QuadCol.BOTTOM] = cut_y
        lower[:, _QuadCol.V_TOP] = upper[is_ground, _QuadCol.V_BOTTOM] = cut_v
        owners = _owners(billboards[order])
        return (lower, owners[is_ground]), (upper, owners)

    def _to_segments(self, segments: Rows, poses: Rows) -> Rows:
        """Moves and squashes line segments along with their tiles, and returns rows for the `segments` shader."""
        owner_poses = poses.take(_owners(segments), axis=0)
        geometry = segments[:, SegmentCol.GEOMETRY] * self._scale
        geometry[:, SegmentCol.VERTICAL] *= owner_poses[:, PoseCol.SQUASH, None]
        geometry[:, SegmentCol.ENDS] += owner_poses[:, [PoseCol.X, PoseCol.Y] * 2]
        return np.hstack([geometry, segments[:, SegmentCol.COLOR], owner_poses[:, PoseCol.ALPHA_AND_LIGHT]])

    def _back_to_front(self, billboards: Rows, poses: Rows) -> Rows:
        screen_y = billboards[:, BillboardCol.Y] * self._scale + poses[_owners(billboards), PoseCol.Y]
        back_to_front: _RowNumbers = np.argsort(-screen_y, kind="stable")
        return billboards[back_to_front]

    def _to_quads(self, billboards: Rows, poses: Rows) -> Rows:
        """Converts pictures from positions on their tiles to screen rectangles, as rows for the `quads` shader."""
        owner_poses = poses.take(_owners(billboards), axis=0)
        x, y, half_width, below, above = billboards[:, BillboardCol.GEOMETRY].T * self._scale
        x += owner_poses[:, PoseCol.X]
        bottom, top = owner_poses[:, PoseCol.Y] + owner_poses[:, PoseCol.SQUASH] * np.array([y - below, y + above])
        area = x - half_width, bottom, x + half_width, top
        uv_rects = self._catalog.atlas(self._scale).uv_rects(_catalog_indices(billboards))
        tints = billboards[:, BillboardCol.TINT]
        return np.column_stack([*area, uv_rects, tints, owner_poses[:, PoseCol.ALPHA_AND_LIGHT]])


def _hexes_within(chunks: list[Chunk], bounds: Rect) -> tuple[Rows, _RowMask]:
    """Returns the rows of the chunks' hexes whose centres lie in `bounds`, and the boolean mask that selected them."""
    hexes = np.concatenate([chunk.rows() for chunk in chunks])
    x, y = hexes[:, HexCol.X], hexes[:, HexCol.Y]
    in_bounds = (x > bounds.left) & (x < bounds.right) & (y > bounds.bottom) & (y < bounds.top)
    return hexes.compress(in_bounds, axis=0), in_bounds


def _gather_decor(chunks: list[Chunk], in_bounds: _RowMask, select: Callable[[ChunkDecor], Rows]) -> Rows:
    """Joins the array that `select` picks from each chunk's decor, keeping only the shapes on tiles in `in_bounds`.

    `in_bounds` is the mask from `_hexes_within`. The last column, which says which tile a shape is on, is renumbered to
    be a row number in the array of hexes that `_hexes_within` returned.
    """
    kept: list[Rows] = []
    first_row = 0
    for chunk in chunks:
        decor = select(chunk.decor())
        if len(decor) or not kept:
            kept.append(decor.compress(in_bounds[first_row:].take(_owners(decor)), axis=0))
            kept[-1][:, -1] += first_row
        first_row += len(chunk.rows())
    decor = np.concatenate(kept)
    decor[:, -1] = in_bounds.nonzero()[0].searchsorted(_owners(decor))
    return decor


def _has_animated_decor(chunk: Chunk) -> bool:
    decor = chunk.decor()
    return bool(len(decor.glints) or len(decor.animated_props))


def _owners(decor: Rows) -> NDArray[np.intp]:
    """Returns, for each segment or billboard, the tile that it is drawn on, as a row number in the array of hexes."""
    return decor[:, -1].astype(np.intp)


def _catalog_indices(billboards: Rows) -> NDArray[np.intp]:
    return billboards[:, BillboardCol.CATALOG_INDEX].astype(np.intp)


def _far_tops(hexes: Rows, poses: Rows, camera: Camera) -> Rows:
    """Returns the tiles of the zoomed-out map as flat hexes, lighter on sunny slopes and along the shore."""
    poses = poses[:, PoseCol.HEX_INSTANCE].copy()
    if camera.zoom < _MIN_ICON_ZOOM:
        poses[:, PoseCol.COLOR] = hexes[:, HexCol.FEATURE_COLOR]
    colors = poses[:, PoseCol.COLOR]
    colors *= 1 + 0.05 * np.clip(hexes[:, HexCol.SLOPE, None], -3, 3)
    is_shore = hexes[:, HexCol.SHORE_SIDES] > 0
    colors[is_shore] += (hexes[is_shore, HexCol.FOAM_COLOR] - colors[is_shore]) * 0.28
    return poses


def _paint_far_rivers_and_roads(hexes: Rows, poses: Rows, camera: Camera, catalog: SpriteCatalog) -> None:
    """Paints the zoomed-out map's rivers and roads, as straight lines from each tile's centre to its sides."""
    rows, sides = np.nonzero(hexes[:, HexCol.RIVER_OR_ROAD_SIDES, None].astype(np.intp) & SIDE_BITS)
    starts = poses[rows, PoseCol.CENTER]
    ends = starts + np.array(catalog.layout.edge_midpoints(HexPos(0, 0)))[sides] * camera.scale
    radii = np.full(len(rows), max(0.8, _FAR_LINE_RADIUS * camera.scale))
    colors = hexes[rows, HexCol.FEATURE_COLOR]
    shaders().segments.draw(np.column_stack([starts, ends, radii, colors, poses[rows, PoseCol.ALPHA_AND_LIGHT]]))


def _paint_far_icons(hexes: Rows, poses: Rows, camera: Camera, catalog: SpriteCatalog) -> None:
    """Paints the zoomed-out map's icons: one enlarged prop on each site, and on notable terrain such as forest."""
    rows = np.flatnonzero((hexes[:, HexCol.IS_TILE] > 0) & (hexes[:, HexCol.ICON] >= 0))
    if not len(rows):
        return
    back_to_front = rows[np.argsort(-poses[rows, PoseCol.Y], kind="stable")]
    poses = poses[back_to_front]
    icons = hexes[back_to_front, HexCol.ICON].astype(np.intp)
    sizes = catalog.sizes[icons]
    longer_sides = sizes[:, :2].max(axis=1)
    width, height, foot = sizes.T * np.maximum(1, _MIN_ICON_SIZE / longer_sides) * camera.scale
    x = poses[:, PoseCol.X]
    bottom = poses[:, PoseCol.Y] - np.maximum(foot, 0.3 * height)
    area = x - width / 2, bottom, x + width / 2, bottom + height
    tints = np.where(catalog.tinted[icons, None], poses[:, PoseCol.COLOR] * 1.33, 1)
    # An icon is drawn larger than its prop normally is, so it comes from the atlas for twice the scale.
    atlas = catalog.atlas(2 * camera.scale)
    quads = np.column_stack([*area, atlas.uv_rects(icons), tints, poses[:, PoseCol.ALPHA_AND_LIGHT]])
    shaders().quads.draw(quads, atlas.texture)


def _paint_mist(area: Rect, camera: Camera) -> None:
    """Fills an area of the view with the clouds that stand for unknown land. They scroll with the map."""
    # When zooming far out, the clouds shrink more slowly than the world does, or their repetition would be obvious.
    period = _MIST_PERIOD * camera.scale * max(1, 0.2 / camera.zoom) ** 0.8
    x, y = (pixels % period for pixels in camera.origin)
    uv_rect = [edge / period for edge in (x + area.left, y + area.top, x + area.right, y + area.bottom)]
    texture = _cloud_texture(context(), gl_color("mist_deep"), gl_color("mist_pale"))
    shaders().quads.draw([(*area, *uv_rect, *WHITE, 1, FULL_LIGHT)], texture)


@cache
def _cloud_texture(ctx: Context, deep: tuple[float, ...], pale: tuple[float, ...]) -> Texture:
    """Returns a seamlessly repeating texture of clouds in two colours, made by low-pass filtering white noise."""
    size = (_MIST_TEXELS, _MIST_TEXELS)
    frequencies = np.fft.fftfreq(_MIST_TEXELS, 1 / _MIST_TEXELS)
    x_frequency, y_frequency = np.meshgrid(frequencies, frequencies)
    spectrum = np.fft.fft2(np.random.default_rng(7).normal(size=size))
    noise = np.fft.ifft2(spectrum / (4 + np.hypot(x_frequency, y_frequency * 0.55)) ** 2.3).real
    paleness = np.clip(0.42 + noise / noise.std() / 4.5, 0, 1)[..., None] ** 1.5
    pixels = (np.array(deep) + (np.array(pale) - deep) * paleness) * 255
    return ctx.texture(size, data=pixels.round().astype(np.uint8).tobytes())
