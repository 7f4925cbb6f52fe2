"""The land from far off, as a map shows it: shaded slopes, a coast, thin rivers and roads, and a sign for each wood."""

import numpy as np

from components import HexPos
from components.ui.camera import Camera
from systems.render.atlas import Gallery
from systems.render.brushes import brushes
from systems.render.chunks import Col, Rows

# Further out than this, a hex is too small for more than its colour.
_SIGNS_ZOOM = 0.028
# In world pixels.
_COURSE_RADIUS = 22
_EMBLEM_WIDTH = 190


def paint_far_tops(rows: Rows, tiles: Rows, camera: Camera) -> None:
    if camera.zoom < _SIGNS_ZOOM:
        tiles[:, 2:5] = rows[:, Col.MARK : Col.MARK + 3]
    tiles[:, 2:5] *= 1 + 0.05 * np.clip(rows[:, Col.SLOPE, None], -3, 3)
    shore = rows[:, Col.SHORE_SIDES] > 0
    tiles[shore, 2:5] += (rows[shore, Col.FOAM : Col.FOAM + 3] - tiles[shore, 2:5]) * 0.28
    brushes().hexes.draw(tiles, depth=0, inset=-0.5)


def paint_courses(rows: Rows, tiles: Rows, camera: Camera, gallery: Gallery) -> None:
    if camera.zoom >= _SIGNS_ZOOM:
        own, sides = np.nonzero(rows[:, Col.COURSE_SIDES, None].astype(np.intp) >> np.arange(6) & 1)
        ends = tiles[own, :2] + np.array(gallery.layout.edge_midpoints(HexPos(0, 0)))[sides] * camera.scale
        radius = np.full(len(own), max(0.8, _COURSE_RADIUS * camera.scale))
        paint = rows[own, Col.MARK : Col.MARK + 3], tiles[own, 5:7]
        brushes().strokes.draw(np.column_stack([tiles[own, :2], ends, radius, *paint]))


def paint_emblems(rows: Rows, tiles: Rows, camera: Camera, gallery: Gallery) -> None:
    marked = np.flatnonzero((rows[:, Col.IS_TILE] > 0) & (rows[:, Col.EMBLEM] >= 0))
    if camera.zoom < _SIGNS_ZOOM or not len(marked):
        return
    marked = marked[np.argsort(-tiles[marked, 1], kind="stable")]
    tiles, drawings = tiles[marked], rows[marked, Col.EMBLEM].astype(np.intp)
    sizes = gallery.sizes[drawings]
    grown = np.maximum(1, _EMBLEM_WIDTH / sizes[:, :2].max(axis=1))
    width, height, foot = sizes.T * grown * camera.scale
    x, y = tiles[:, 0], tiles[:, 1] - np.maximum(foot, 0.3 * height)
    tint = np.where(gallery.tinted[drawings, None], tiles[:, 2:5] * 1.33, 1)
    # Trees are drawn larger than they stand, so they come from a finer band.
    atlas = gallery.atlas(2 * camera.scale)
    area = x - width / 2, y, x + width / 2, y + height
    brushes().stamps.draw(np.column_stack([*area, atlas.sources(drawings), tint, tiles[:, 5:7]]), atlas.texture)
