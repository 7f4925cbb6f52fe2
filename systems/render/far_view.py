"""Paints the map when it is zoomed far out: shaded slopes, a coastline, thin rivers and roads, and small icons.

In each function, `hexes` has the columns of `HexCol`, and `poses` has those of `PoseCol` for the same hexes.
"""

import numpy as np

from components import Camera, HexPos
from systems.render.atlas import SpriteCatalog
from systems.render.chunks import SIDE_BITS, HexCol
from systems.render.gpu import Rows, shaders
from systems.render.tile_motion import PoseCol

# Below this zoom, a hex is too small to show anything but one colour.
MIN_ICON_ZOOM = 0.028
# These two sizes are in world pixels.
_LINE_RADIUS = 22
_MIN_ICON_SIZE = 190


def paint_far_tops(hexes: Rows, poses: Rows, camera: Camera) -> None:
    """Paints tiles as flat hexes, lighter on sunny slopes and along the shore. This overwrites the poses' colours."""
    if camera.zoom < MIN_ICON_ZOOM:
        poses[:, PoseCol.COLOR] = hexes[:, HexCol.FEATURE_COLOR]
    colors = poses[:, PoseCol.COLOR]
    colors *= 1 + 0.05 * np.clip(hexes[:, HexCol.SLOPE, None], -3, 3)
    is_shore = hexes[:, HexCol.SHORE_SIDES] > 0
    colors[is_shore] += (hexes[is_shore, HexCol.FOAM_COLOR] - colors[is_shore]) * 0.28
    shaders().hexes.draw(poses, depth=0, inset=-0.5)


def paint_far_rivers_and_roads(hexes: Rows, poses: Rows, camera: Camera, catalog: SpriteCatalog) -> None:
    """Paints a straight line from a tile's centre to each side by which a river or a road leaves it."""
    rows, sides = np.nonzero(hexes[:, HexCol.RIVER_OR_ROAD_SIDES, None].astype(np.intp) & SIDE_BITS)
    starts = poses[rows, PoseCol.CENTER]
    ends = starts + np.array(catalog.layout.edge_midpoints(HexPos(0, 0)))[sides] * camera.scale
    radii = np.full(len(rows), max(0.8, _LINE_RADIUS * camera.scale))
    colors = hexes[rows, HexCol.FEATURE_COLOR]
    shaders().segments.draw(np.column_stack([starts, ends, radii, colors, poses[rows, PoseCol.ALPHA_AND_LIGHT]]))


def paint_far_icons(hexes: Rows, poses: Rows, camera: Camera, catalog: SpriteCatalog) -> None:
    """Paints one enlarged prop on each site, and on each tile whose terrain stands out, such as a forest."""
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
