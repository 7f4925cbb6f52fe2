"""A tile's part of a road, as strokes, with a bridge where it meets the tile's river."""

import math
from itertools import pairwise
from random import Random

from components import Coat, HexPos, Road, Sprite
from components.grid import Layout, Point
from systems import rules
from systems.render.brushes import coated
from systems.render.river_strokes import Stroke, anywhere

# In world pixels.
_RADIUS = 11
_BRIDGE_RADIUS = 16
_BANKS = 9
_STEPS = 8
_WOOD = "#b07c48"
# The lowest of a road's layers, which lie over the rivers' and under the edges'.
VERGE = 4


def road_strokes(
    road: Road, sprite: Sprite, coat: Coat | None, river: list[Stroke], layout: Layout, rng: Random
) -> list[Stroke]:
    surface, ground = coated(rules().road[road.id].color, coat), coated(sprite.color, coat)
    verge = [0.45 * of_ground + 0.3 * of_road for of_ground, of_road in zip(ground, surface, strict=True)]
    water = [((stroke.x1, stroke.y1), stroke.radius + _BANKS) for stroke in river if stroke.layer == 1]
    strokes = []
    for a, b in (pair for course in _courses(road, layout, rng) for pair in pairwise(course)):
        middle = (a[0] + b[0]) / 2, (a[1] + b[1]) / 2
        strokes += [_stroke(a, b, _RADIUS + 3, verge, 0), _stroke(a, b, _RADIUS, surface, 1)]
        if any(math.dist(middle, point) < radius for point, radius in water):
            strokes += _bridge(a, b, coat)
    return strokes


def _courses(road: Road, layout: Layout, rng: Random) -> list[list[Point]]:
    """A road that only passes through is one bend. Any other runs from each of its sides to a hub."""
    hub, midpoints = anywhere(layout, 0.18, rng), layout.edge_midpoints(HexPos(0, 0))
    ends = [midpoints[side] for side in road.sides] or [hub]
    ways = [(ends[0], ends[1], 2 * _STEPS)] if len(ends) == 2 else [(end, hub, _STEPS) for end in ends]
    return [[_bent(start, hub, end, step / steps) for step in range(steps + 1)] for start, end, steps in ways]


def _bent(start: Point, hub: Point, end: Point, t: float) -> Point:
    x, y = ((1 - t) ** 2 * a + 2 * t * (1 - t) * b + t * t * c for a, b, c in zip(start, hub, end, strict=True))
    return x, y


def _bridge(a: Point, b: Point, coat: Coat | None) -> list[Stroke]:
    """One plank, between two rails."""
    wood = coated(_WOOD, coat)
    dark, scale = [0.55 * channel for channel in wood], _BRIDGE_RADIUS / max(1, math.dist(a, b))
    across = (a[1] - b[1]) * scale, (b[0] - a[0]) * scale
    left, right = ([(x + side * across[0], y + side * across[1]) for x, y in (a, b)] for side in (1, -1))
    plank = [((first[0] + second[0]) / 2, (first[1] + second[1]) / 2) for first, second in (left, right)]
    rails = [_stroke(first, second, 3.5, dark, 4) for first, second in (left, right)]
    return [_stroke(plank[0], plank[1], 9, dark, 2), _stroke(plank[0], plank[1], 6, wood, 3), *rails]


def _stroke(a: Point, b: Point, radius: float, color: list[float], layer: int) -> Stroke:
    red, green, blue = color
    return Stroke(*a, *b, radius, red, green, blue, VERGE + layer)
