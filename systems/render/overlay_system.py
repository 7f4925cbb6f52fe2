"""Draws what lies over the map and changes from frame to frame."""

from itertools import pairwise

import esper
import numpy as np

from components import HexPos, Marker, Tint
from components.camera import Camera
from components.grid import Layout, Point
from components.looks import Line, Tag, Wash
from components.view import Glides
from components.widgets import Label
from components.world import Fog
from systems import is_known, resource, try_resource
from systems.frame.app import Displays
from systems.render.atlas import gallery
from systems.render.brushes import brushes, shade
from systems.render.plates import Plates

_HOP_HEIGHT = 22
# Further out, markers stop shrinking with the map, so that they can still be found.
_SMALLEST_MARKER_ZOOM = 0.17


class OverlaySystem(esper.Processor):
    """Reads Tints, Markers, Glides and the plugins' overlays. Writes the screen."""

    def __init__(self) -> None:
        self._plates = Plates()

    def process(self, dt: float) -> None:
        shapes = [shape for overlay in resource(Displays).overlays for shape in overlay()]
        tints = [
            Wash((pos,), tint.color, tint.strength)
            for _, (pos, tint) in esper.get_components(HexPos, Tint)
            if is_known(pos)
        ]
        _draw_washes([*tints, *(shape for shape in shapes if isinstance(shape, Wash))])
        _draw_lines([shape for shape in shapes if isinstance(shape, Line)])
        _draw_markers()
        for tag in (shape for shape in shapes if isinstance(shape, Tag)):
            texture = self._plates.tag(Label(tag.text, "tag", tag.color))
            x, y = _on_screen(tag.point)
            brushes().stamp_whole(texture, round(x - texture.width / 2), round(y - texture.height / 2))
        self._plates.forget_unused()


def _on_screen(point: Point) -> Point:
    camera = resource(Camera)
    left, bottom = camera.origin
    return point[0] * camera.scale - left, point[1] * camera.scale - bottom


def _draw_washes(washes: list[Wash]) -> None:
    layout = resource(Layout)
    rows = []
    for wash in washes:
        *color, alpha = shade(wash.color)
        rows += [(*_on_screen(layout.center(pos)), *color, alpha * wash.strength, 1) for pos in wash.hexes]
    brushes().hexes.draw(rows, depth=0, inset=0, bevel=0)


def _draw_lines(lines: list[Line]) -> None:
    rows = []
    for line in lines:
        points = [_on_screen(point) for point in line.points]
        if line.closed or len(points) == 1:
            points += points[:1]
        paint = (line.width * resource(Camera).pixel_ratio / 2, *shade(line.color), 1)
        rows += [(*start, *end, *paint) for start, end in pairwise(points)]
    brushes().strokes.draw(rows)


def _draw_markers() -> None:
    camera, fog, art = resource(Camera), try_resource(Fog), gallery()
    scale = max(camera.zoom, _SMALLEST_MARKER_ZOOM) * camera.pixel_ratio
    stamps, dots = [], []
    for entity, (pos, marker) in esper.get_components(HexPos, Marker):
        if fog and pos not in fog.in_view:
            continue
        q, r, hop = resource(Glides).places.get(entity, (*pos, 0))
        x, y = _on_screen(art.layout.to_pixels(q, r))
        if variants := art.props.get(marker.prop):
            number = variants[entity % len(variants)]
            _, width, height, foot, _ = art.drawings[number]
            left, bottom = x - width * scale / 2, y + (hop * _HOP_HEIGHT - foot) * scale
            stamps.append(
                (
                    -y,
                    number,
                    (left, bottom, left + width * scale, bottom + height * scale),
                    shade(marker.color),
                )
            )
        else:
            dots += [
                (x, y, x, y, 44 * scale, *shade("ink"), 1),
                (x, y, x, y, 36 * scale, *shade(marker.color), 1),
            ]
    brushes().strokes.draw(dots)
    if stamps:
        _, numbers, areas, colors = zip(*sorted(stamps), strict=True)
        atlas = art.atlas(scale)
        rows = np.column_stack([areas, atlas.sources(np.array(numbers)), colors, np.ones(len(numbers))])
        brushes().stamps.draw(rows, atlas.texture)
