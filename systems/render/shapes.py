"""Draws the simple shapes that overlays ask for: lines, washes, borders and bars."""

import math
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise

from components import Border, Camera, Corner, Edge, HexPos, Layout, Line, Wash
from components.grid import Point
from systems import resource, surface
from systems.render.gpu import FULL_LIGHT, WHITE, Instance, gl_color, shaders
from systems.render.segments import point_between
from systems.view.relief import lift_at

# These sizes are in world pixels.
EDGE_RADIUS = 11
CORNER_RADIUS = 22
_STRIPE_PERIOD = 30
_BAR_WIDTH = 96
_BAR_RADIUS = 7
_BAR_DROP = 44

# A shape on an edge leaves this share of the edge free at each end, so that it does not cover the corners.
_EDGE_END_GAP = 0.2
# A border runs inside its hexes, by this share of the way from a hex's corner to its centre.
_BORDER_INSET = 0.06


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


def draw_washes(washes: Iterable[Wash]) -> None:
    """Fills hexes with colour. A wash on an edge is drawn as a thick line, and a wash on a corner as a disc."""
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


@lru_cache(maxsize=4096)
def edge_span(edge: Edge, layout: Layout) -> tuple[Point, Point]:
    """Returns the left and the right end of a shape that lies along an edge, in world pixels."""
    left, right = sorted(layout.edge_ends(edge), key=lambda point: (round(point[0]), point[1]))
    return point_between(left, right, _EDGE_END_GAP), point_between(right, left, _EDGE_END_GAP)


def border_lines(border: Border) -> list[Line]:
    """Converts a `Border` to one line for each of its sides, at the height of the tile that the side belongs to."""
    lines = []
    # This holds the first raised point at each corner. If a later side arrives at another height, a line joins them.
    raised_corners: dict[tuple[int, int], Point] = {}
    for pos, ends in _border_sides(frozenset(border.hexes), frozenset(border.joins), resource(Layout)):
        lift = lift_at(pos)
        raised_ends = [(x, y + lift) for x, y in ends]
        lines.append(Line(raised_ends, border.color, border.width))
        for (x, y), raised in zip(ends, raised_ends, strict=True):
            other = raised_corners.setdefault((round(x), round(y)), raised)
            if abs(other[1] - raised[1]) > 1:
                lines.append(Line([other, raised], border.color, border.width))
    return lines


@lru_cache(maxsize=64)
def _border_sides(
    hexes: frozenset[HexPos], joins: frozenset[HexPos], layout: Layout
) -> list[tuple[HexPos, tuple[Point, Point]]]:
    """Returns each side of the outline around `hexes`: the hex that it belongs to, and its two ends on level ground."""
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
    """Returns where a border turns at the corner between three hexes. Both sides that meet there get the same point."""
    corner = layout.to_pixels(*(sum(axis) / 3 for axis in zip(pos, outside, third, strict=True)))
    if third in inside:
        return point_between(corner, layout.center(outside), -_BORDER_INSET)
    return point_between(corner, layout.center(pos), _BORDER_INSET)


def bar_segments(point: Point, share: float, color: str, scale: float) -> list[Instance]:
    """Returns the segments of a meter that is `share` full, under a point in the window.

    `scale` is the number of window pixels for one world pixel.
    """
    width = _BAR_WIDTH * scale
    left = point[0] - width / 2
    y = point[1] - _BAR_DROP * scale
    radius = max(1.5, _BAR_RADIUS * scale)
    segments = [(left, y, left + width, y, radius * 1.5, *gl_color("ink"), FULL_LIGHT)]
    if math.isfinite(share) and share > 0:
        segments.append((left, y, left + width * min(share, 1), y, radius, *gl_color(color), FULL_LIGHT))
    return segments
