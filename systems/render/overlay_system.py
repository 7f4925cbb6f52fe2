"""Draws what lies on top of the map and can change in each frame: washes of colour, lines, borders and markers."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from typing import TypeVar

import esper
import numpy as np

from components import (
    Arrow,
    Bar,
    Border,
    Camera,
    Corner,
    Edge,
    Figure,
    Ghost,
    HexPos,
    Layout,
    Line,
    Shape,
    Tendril,
    Trail,
    Wash,
)
from components.grid import Point
from components.ui.looks import Decal
from systems import resource, surface
from systems.core.registries import Displays
from systems.render.animations import floating_badges
from systems.render.gpu import FULL_LIGHT, WHITE, Instance, Rows, gl_color, shaders
from systems.render.labels import queue_labels
from systems.render.markers import (
    CORNER_RADIUS,
    EDGE_RADIUS,
    bar_segments,
    draw_decals,
    draw_markers,
    edge_span,
)
from systems.render.segments import point_between
from systems.render.strokes import arrow_segments, tendril_segments, trail_segments
from systems.view.relief import lift_at
from systems.view.shown_entities import shown_tints, without_hidden_shapes

T = TypeVar("T")

# When hexes are highlighted with stripes (a `Wash` with `striped`), the stripes are this many world pixels apart.
_STRIPE_PERIOD = 30
# A territory's outline is drawn inside its hexes, inset by this fraction of the way from a hex's corner to its centre.
_BORDER_INSET = 0.06


class OverlaySystem(esper.Processor):
    """Draws tints, markers, and the shapes that overlays yield. It queues the labels in `PendingLabels`."""

    def process(self, dt: float) -> None:
        camera = resource(Camera)
        shaders().prepare(daylight=WHITE)
        shapes = [shape for overlay in resource(Displays).overlays for shape in overlay()]
        shapes = without_hidden_shapes(shapes)
        shapes += floating_badges()

        _draw_washes(_tint_washes() + _only(Wash, shapes))
        _draw_strokes(map(trail_segments, _only(Trail, shapes)))
        _draw_strokes(map(tendril_segments, _only(Tendril, shapes)))
        shaders().segments.draw([segment for border in _only(Border, shapes) for segment in _border_segments(border)])
        draw_lines(_only(Line, shapes), camera.scale, camera.origin)
        _draw_strokes(map(arrow_segments, _only(Arrow, shapes)))
        draw_markers(_only(Figure, shapes), _only(Ghost, shapes))
        bars = []
        for bar in _only(Bar, shapes):
            bars += bar_segments(camera.to_pixels(*surface(bar.point)), bar.share, bar.color, camera.scale)
        shaders().segments.draw(bars)
        draw_decals(_only(Decal, shapes))

        # Labels are drawn by PanelSystem, but are laid out here. If a mod's label raises an error, the error message
        # then names the overlays, which is where the label came from.
        queue_labels(shapes)


def _only(shape_class: type[T], shapes: list[Shape]) -> list[T]:
    return [shape for shape in shapes if isinstance(shape, shape_class)]


def _draw_strokes(strokes: Iterable[list[Rows]]) -> None:
    segments = [rows for stroke in strokes for rows in stroke]
    if segments:
        shaders().segments.draw(np.vstack(segments), daylight=WHITE)


def _tint_washes() -> list[Wash]:
    """Returns a patch of colour (`Wash`) for each `Tint` that the viewer sees or remembers."""
    return [Wash((place,), tint.color, tint.strength) for place, tint in shown_tints()]


def draw_lines(lines: Iterable[Line], scale: float, origin: Point) -> None:
    """Draws lines. A line's point is drawn at the window pixel `point * scale - origin`."""
    radius_per_width = resource(Camera).interface_scale / 2
    segments = []
    for line in lines:
        points = [(x * scale - origin[0], y * scale - origin[1]) for x, y in map(surface, line.points)]
        if line.closed or len(points) == 1:
            points += points[:1]
        style = (line.width * radius_per_width, *gl_color(line.color), FULL_LIGHT)
        segments += [(*start, *end, *style) for start, end in pairwise(points)]
    shaders().segments.draw(segments, daylight=WHITE)


def _draw_washes(washes: Iterable[Wash]) -> None:
    """Fills hexes with translucent colour. A `Wash` on an edge is a thick line, and one on a hex corner is a disc."""
    camera = resource(Camera)
    solid_hexes: list[Instance] = []
    striped_hexes: list[Instance] = []
    segments: list[Instance] = []
    for wash in washes:
        *rgb, alpha = gl_color(wash.color)
        style = (*rgb, alpha * wash.strength, FULL_LIGHT)
        hexes = striped_hexes if wash.striped else solid_hexes
        for place in wash.hexes:
            if isinstance(place, Edge):
                lift = max(map(lift_at, place.hexes))
                start, end = (camera.to_pixels(x, y + lift) for x, y in edge_span(place, resource(Layout)))
                segments.append((*start, *end, EDGE_RADIUS * camera.scale, *style))
                continue
            point = camera.to_pixels(*surface(place))
            if isinstance(place, Corner):
                segments.append((*point, *point, CORNER_RADIUS * camera.scale, *style))
            else:
                hexes.append((*point, *style))
    shaders().hexes.draw(solid_hexes, depth=0, inset=0)
    shaders().hexes.draw(striped_hexes, depth=0, inset=0, stripes=_STRIPE_PERIOD * camera.scale)
    shaders().hexes.set_uniforms(stripes=0)
    shaders().segments.draw(segments)


def _border_segments(border: Border) -> list[Instance]:
    """Converts a territory's outline to one segment for each hex side, raised to the height of that side's tile."""
    camera = resource(Camera)
    scale = camera.scale
    left, bottom = camera.origin
    style = (border.width * camera.interface_scale / 2, *gl_color(border.color), FULL_LIGHT)
    segments = []
    # Two sides that meet at a hex corner may lie at different heights. This dict remembers the first point drawn at
    # each corner, so that a vertical segment can join the second point to it.
    raised_corners: dict[tuple[int, int], Point] = {}
    for pos, ends in _border_sides(frozenset(border.hexes), frozenset(border.joins), resource(Layout)):
        lift = lift_at(pos)
        start, end = ((x * scale - left, (y + lift) * scale - bottom) for x, y in ends)
        segments.append((*start, *end, *style))
        for (x, y), raised in zip(ends, (start, end), strict=True):
            other = raised_corners.setdefault((round(x), round(y)), raised)
            if abs(other[1] - raised[1]) > scale:
                segments.append((*other, *raised, *style))
    return segments


@lru_cache(maxsize=64)
def _border_sides(
    hexes: frozenset[HexPos], joins: frozenset[HexPos], layout: Layout
) -> list[tuple[HexPos, tuple[Point, Point]]]:
    """Returns each side of the outline around `hexes`: the hex that it belongs to, and its two ends on level ground.

    No side is drawn between a hex in `hexes` and a hex in `joins`.
    """
    inside = hexes | joins
    sides = []
    for pos in hexes:
        neighbors = pos.neighbors()
        for side, neighbor in enumerate(neighbors):
            if neighbor not in inside:
                start = _border_corner(pos, neighbor, neighbors[side - 1], inside, layout)
                end = _border_corner(pos, neighbor, neighbors[(side + 1) % 6], inside, layout)
                sides.append((pos, (start, end)))
    return sides


def _border_corner(pos: HexPos, outside: HexPos, third: HexPos, inside: frozenset[HexPos], layout: Layout) -> Point:
    """Returns the point at which a territory's outline turns, just inside the corner where three hexes meet.

    `pos` is in the territory, `outside` is not, and `third` may be either. Both sides of the outline that end at this
    corner get the same point.
    """
    corner = layout.to_pixels(*(sum(axis) / 3 for axis in zip(pos, outside, third, strict=True)))
    if third in inside:
        return point_between(corner, layout.center(outside), -_BORDER_INSET)
    return point_between(corner, layout.center(pos), _BORDER_INSET)
