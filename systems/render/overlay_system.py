"""Draws what lies over the map and changes from frame to frame."""

from collections import Counter
from collections.abc import Sequence

import esper
import numpy as np

from components import HexPos, Marker, Tint
from components.camera import Camera
from components.grid import Layout, Point
from components.looks import Figure, Line, Tag, Wash
from components.view import Glides
from components.widgets import Label
from components.world import Fog
from systems import is_known, resource, try_resource
from systems.frame.app import Displays
from systems.render.atlas import gallery
from systems.render.brushes import WHITE, brushes, draw_lines, shade
from systems.render.plates import Plates

_HOP_HEIGHT = 22
_ASIDE = 30
_RIDERS_WIDTH = 126
_RIDER_SIZE = 0.68
# Further out, markers stop shrinking with the map, so that they can still be found.
_SMALLEST_MARKER_ZOOM = 0.17


class OverlaySystem(esper.Processor):
    """Reads Tints, Markers, Glides and the plugins' overlays. Writes the screen."""

    def __init__(self) -> None:
        self._plates = Plates()

    def process(self, dt: float) -> None:
        self._plates.begin_frame()
        brushes().set(daylight=WHITE)
        camera = resource(Camera)
        shapes = [shape for overlay in resource(Displays).overlays for shape in overlay()]
        tints = [
            Wash((pos,), tint.color, tint.strength)
            for _, (pos, tint) in esper.get_components(HexPos, Tint)
            if is_known(pos)
        ]
        _draw_washes([*tints, *(shape for shape in shapes if isinstance(shape, Wash))])
        draw_lines([shape for shape in shapes if isinstance(shape, Line)], camera.scale, camera.origin)
        _draw_markers([shape for shape in shapes if isinstance(shape, Figure)])
        for tag in (shape for shape in shapes if isinstance(shape, Tag)):
            texture = self._plates.tag(Label(tag.text, "tag", tag.color))
            x, y = _on_screen(tag.point)
            brushes().stamp_whole(texture, round(x - texture.width / 2), round(y - texture.height / 2))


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


def _draw_markers(figures_only: list[Figure]) -> None:
    camera, fog, art = resource(Camera), try_resource(Fog), gallery()
    scale = max(camera.zoom, _SMALLEST_MARKER_ZOOM) * camera.pixel_ratio
    stamps: list[tuple[float, int, int, tuple[float, ...], Sequence[float]]] = []
    dots = []
    marked = [
        (entity, *pair)
        for entity, pair in esper.get_components(HexPos, Marker)
        if pair[1].landmark or not fog or pair[0] in fog.in_view
    ]
    marked += [(0, figure.pos, Marker(figure.prop, landmark=True)) for figure in figures_only]
    shared = Counter(pos for _, pos, _ in marked)
    for entity, pos, marker in marked:
        q, r, hop = resource(Glides).places.get(entity, (*pos, 0))
        x, y = _on_screen(art.layout.to_pixels(q, r))
        if shared[pos] > 1:
            # A landmark steps back, and the others stand to either side of it.
            x, y = (
                x + (0 if marker.landmark else -_ASIDE if marker.riders else _ASIDE) * scale,
                y + (1 if marker.landmark else -1) * _ASIDE * scale,
            )
        figures = [(marker.prop, 0.0, 0.0, 1.0)]
        for seat, rider in enumerate(marker.riders):
            across = (seat - (len(marker.riders) - 1) / 2) * _RIDERS_WIDTH / max(3, len(marker.riders))
            figures.append((rider, across, -14 + abs(across) / 3, _RIDER_SIZE))
        for prop, across, up, size in sorted(figures, key=lambda figure: (figure[3] < 1, -figure[2])):
            at_x, at_y, grown = x + across * scale, y + (up + hop * _HOP_HEIGHT) * scale, size * scale
            if variants := art.props.get(prop):
                number = variants[entity % len(variants)]
                _, width, height, foot, _ = art.drawings[number]
                left, bottom = at_x - width * grown / 2, at_y - foot * grown
                stamps.append(
                    (
                        -y,
                        len(stamps),
                        number,
                        (left, bottom, left + width * grown, bottom + height * grown),
                        shade(marker.color),
                    )
                )
            else:
                dots += [
                    (at_x, at_y, at_x, at_y, radius * grown, *shade(color), 1)
                    for radius, color in ((44, "ink"), (36, marker.color))
                ]
    brushes().strokes.draw(dots)
    if stamps:
        _, _, numbers, areas, colors = zip(*sorted(stamps), strict=True)
        atlas = art.atlas(scale)
        rows = np.column_stack([areas, atlas.sources(np.array(numbers)), colors, np.ones(len(numbers))])
        brushes().stamps.draw(rows, atlas.texture)
