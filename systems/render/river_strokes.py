"""A tile's part of a river, as strokes."""

import math
from itertools import pairwise
from operator import mul
from random import Random
from typing import NamedTuple

from components import Coat, HexPos, River, Sprite
from components.grid import Layout, Point
from systems import rules
from systems.render.brushes import coated

_RIVER_RADIUS = 12
# Added each time that the flow doubles.
_WIDENING = 6
_WIDEST_RADIUS = 34
_POND_RADIUS = 46
_CURVE_STEPS = 10
_BEND = 0.6
# The layer of the strokes that drift downstream in each frame.
GLINT = -1


class Stroke(NamedTuple):
    """In world pixels from the tile's centre. Layers are drawn in order across all tiles."""

    x0: float
    y0: float
    x1: float
    y1: float
    radius: float
    red: float
    green: float
    blue: float
    layer: int


def anywhere(layout: Layout, spread: float, rng: Random) -> Point:
    angle, far = rng.uniform(0, math.tau), spread * 0.46 * math.sqrt(rng.random())
    return layout.width * far * math.cos(angle), layout.height * far * math.sin(angle)


def river_strokes(
    pos: HexPos, river: River, sprite: Sprite, coat: Coat | None, layout: Layout, rng: Random
) -> list[Stroke]:
    midpoints = [_crossing(pos, side, layout) for side in range(6)]
    water = coated(rules().rivers.color, coat)
    ground = coated(sprite.color, coat)
    # How its flow divides among the rivers that join here is not known, so each starts with an equal share.
    joining, leaving = _radius(river.flow / max(1, len(river.inflows))), _radius(river.flow)
    if river.outflow is None and not river.pond:
        return [stroke for side in river.inflows for stroke in _mouth(midpoints[side], joining, water, ground)]

    end = (0.0, 0.0) if river.outflow is None else midpoints[river.outflow]
    reaches: list[tuple[Point, Point, float]] = []
    # A river leaves each edge squarely, so that it joins its neighbour's without a kink.
    inward = {
        at: (at[0] - x * _BEND, at[1] - y * _BEND)
        for at, (x, y) in zip(midpoints, layout.edge_midpoints(HexPos(0, 0)), strict=True)
    }
    starts: list[Point | None] = [midpoints[side] for side in river.inflows]
    for start in starts or [None]:
        first = start or (-end[0] * 0.3, -end[1] * 0.3)
        course = _curve(first, end, (inward.get(first, first), inward.get(end, end)), rng.uniform(-18, 18))
        for step, (a, b) in enumerate(pairwise(course), 1):
            narrowest = joining if start else 0.3 * leaving
            reaches.append((a, b, narrowest + (leaving - narrowest) * step / _CURVE_STEPS))
    if river.pond:
        for _ in range(3):
            a, b = anywhere(layout, 0.3, rng), anywhere(layout, 0.3, rng)
            reaches.append(((a[0] - 10, a[1] / 2), (b[0] + 10, b[1] / 2), _POND_RADIUS * rng.uniform(0.8, 1)))

    bank = [0.55 * of_ground + 0.2 * of_water for of_ground, of_water in zip(ground, water, strict=True)]
    glint = [channel + (1 - channel) * 0.2 for channel in water]
    return [
        Stroke(*a, *b, radius * share + extra, red, green, blue, layer)
        for layer, (share, extra, (red, green, blue)) in enumerate([(1, 4, bank), (1, 0, water), (0.8, -6, glint)])
        for a, b, radius in reaches
        if radius * share + extra > 0
    ]


def glints(river: list[Stroke]) -> list[Stroke]:
    water = [stroke for stroke in river if stroke.layer == 1 and stroke.radius < _WIDEST_RADIUS]
    return [stroke._replace(radius=3, red=0.9, green=0.97, blue=1, layer=GLINT) for stroke in water[1::3]]


def _radius(flow: float) -> float:
    return min(_WIDEST_RADIUS, _RIVER_RADIUS + _WIDENING * math.log2(max(1, flow)))


def _crossing(pos: HexPos, side: int, layout: Layout) -> Point:
    """Where a river crosses an edge. Both tiles find the same point, and it is off centre, so rivers wander."""
    one, other = sorted((pos, pos.neighbors()[side]))
    share = Random(f"{one}{other}").uniform(0.24, 0.76)
    (ax, ay), (bx, by) = sorted(layout.edges(HexPos(0, 0))[side])
    return ax + (bx - ax) * share, ay + (by - ay) * share


def _mouth(edge: Point, radius: float, river: list[float], sea: list[float]) -> list[Stroke]:
    """The river widens, and takes on the sea's colour."""
    strokes = []
    for step in reversed(range(_CURVE_STEPS)):
        share = step / (_CURVE_STEPS - 1)
        x, y = (value * (0.93 - 0.33 * share) for value in edge)
        red, green, blue = (a + (b - a) * share for a, b in zip(river, sea, strict=True))
        strokes.append(Stroke(x, y, x, y, radius * (1.3 + 0.6 * share), red, green, blue, 3))
    return strokes


def _curve(start: Point, end: Point, controls: tuple[Point, Point], meander: float) -> list[Point]:
    """A cubic Bézier curve, swung aside in the middle."""
    length = math.dist(start, end) or 1
    aside = ((start[1] - end[1]) / length, (end[0] - start[0]) / length)
    points = []
    for step in range(_CURVE_STEPS + 1):
        t = step / _CURVE_STEPS
        weights = ((1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3, meander * math.sin(math.pi * t) ** 2)
        x, y = (sum(map(mul, weights, axis)) for axis in zip(start, *controls, end, aside, strict=True))
        points.append((x, y))
    return points
