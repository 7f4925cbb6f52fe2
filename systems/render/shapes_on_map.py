"""Draws washes, borders and bars."""

import math
from collections.abc import Iterable
from functools import lru_cache

from components import Border, Camera, Corner, Edge, HexPos, Layout, Line, Wash
from components.grid import Point
from systems import resource, surface
from systems.render.brushes import brushes, shade
from systems.view.relief import lift_at

# In world pixels.
EDGE_RADIUS, CORNER_RADIUS = 11, 22
_BAR_WIDTH, _BAR_RADIUS, _BAR_DROP = 96, 7, 44
_STRIPE_PERIOD = 30
# As shares: of an edge, what is left clear at each end; of the way to a hex's centre, where its border lies.
_EDGE_CLEAR, _BORDER_INSET = 0.2, 0.06

Stroke = tuple[float, ...]


def draw_washes(washes: Iterable[Wash]) -> None:
    camera, layout = resource(Camera), resource(Layout)
    hexes, striped, strokes = list[Stroke](), list[Stroke](), list[Stroke]()
    for wash in washes:
        *color, alpha = shade(wash.color)
        paint = (*color, alpha * wash.strength, 1)
        for place in wash.hexes:
            if isinstance(place, Edge):
                lift = max(map(lift_at, place.hexes))
                start, end = (camera.to_pixels(x, y + lift) for x, y in span_of(place, layout))
                strokes.append((*start, *end, EDGE_RADIUS * camera.scale, *paint))
            elif isinstance(place, Corner):
                point = camera.to_pixels(*surface(place))
                strokes.append((*point, *point, CORNER_RADIUS * camera.scale, *paint))
            else:
                (striped if wash.striped else hexes).append((*camera.to_pixels(*surface(place)), *paint))
    brushes().hexes.draw(hexes, depth=0, inset=0)
    brushes().hexes.draw(striped, depth=0, inset=0, stripes=_STRIPE_PERIOD * camera.scale)
    brushes().hexes.set(stripes=0)
    brushes().strokes.draw(strokes)


@lru_cache(maxsize=4096)
def span_of(edge: Edge, layout: Layout) -> tuple[Point, Point]:
    """From left to right, and short of the corners, so that what stands there is not covered."""
    start, end = sorted(layout.edge_ends(edge), key=lambda point: (round(point[0]), point[1]))
    return _between(start, end, _EDGE_CLEAR), _between(end, start, _EDGE_CLEAR)


def border_lines(border: Border) -> list[Line]:
    sides = _border_sides(frozenset(border.hexes), frozenset(border.joins), resource(Layout))
    lines, met = [], dict[tuple[int, int], Point]()
    for pos, ends in sides:
        lift = lift_at(pos)
        lines.append(Line(raised := [(x, y + lift) for x, y in ends], border.color, border.width))
        # Where two sides meet at different heights, a step joins them.
        for (x, y), end in zip(ends, raised, strict=True):
            if abs((other := met.setdefault((round(x), round(y)), end))[1] - end[1]) > 1:
                lines.append(Line([other, end], border.color, border.width))
    return lines


@lru_cache(maxsize=64)
def _border_sides(
    hexes: frozenset[HexPos], joins: frozenset[HexPos], layout: Layout
) -> list[tuple[HexPos, tuple[Point, Point]]]:
    inside, sides = hexes | joins, []
    for pos in hexes:
        near = pos.neighbors()
        for side, other in enumerate(near):
            if other not in inside:
                start, end = (_inset(pos, other, near[(side + turn) % 6], inside, layout) for turn in (-1, 1))
                sides.append((pos, (start, end)))
    return sides


def _inset(pos: HexPos, outside: HexPos, third: HexPos, inside: frozenset[HexPos], layout: Layout) -> Point:
    """Where the border turns at these three hexes' corner. Both sides that meet there get the same point."""
    corner = layout.to_pixels(*(sum(parts) / 3 for parts in zip(pos, outside, third, strict=True)))
    if third in inside:
        return _between(corner, layout.center(outside), -_BORDER_INSET)
    return _between(corner, layout.center(pos), _BORDER_INSET)


def bar_strokes(point: Point, share: float, color: str, scale: float) -> list[Stroke]:
    """`point` is in the window, and `scale` takes world pixels there."""
    left, y = point[0] - _BAR_WIDTH * scale / 2, point[1] - _BAR_DROP * scale
    radius, share = max(1.5, _BAR_RADIUS * scale), min(share, 1) if math.isfinite(share) else 0
    back = (left, y, left + _BAR_WIDTH * scale, y, radius * 1.5, *shade("ink"), 1)
    return [back, (left, y, left + _BAR_WIDTH * scale * share, y, radius, *shade(color), 1)] if share > 0 else [back]


def _between(start: Point, end: Point, share: float) -> Point:
    return start[0] + (end[0] - start[0]) * share, start[1] + (end[1] - start[1]) * share
