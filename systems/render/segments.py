"""Builds the line segments that draw one tile's part of a river, of a road, and of an edge such as a cliff.

All points and lengths here are in world pixels, and points are relative to the tile's centre.
"""

import math
from collections.abc import Iterator
from itertools import pairwise
from operator import mul
from random import Random
from typing import NamedTuple

from components import Coat, HexPos, River, Road, Sprite
from components.grid import DIRECTIONS, Layout, Point
from systems import rules
from systems.render.gpu import coated_color
from systems.view.relief import HEIGHT_STEP, lift_at

_MIN_RIVER_RADIUS = 12
_MAX_RIVER_RADIUS = 34
_RADIUS_PER_DOUBLED_FLOW = 6
_POND_RADIUS = 46
_SEGMENTS_PER_RIVER = 10
# The Bézier control points of a river's curve lie this fraction of the way from the tile's edge to its centre.
_RIVER_CONTROL_INSET = 0.6
_MAX_MEANDER = 18

_ROAD_RADIUS = 11
_SEGMENTS_PER_HALF_ROAD = 8
_BRIDGE_HALF_WIDTH = 16
# A bridge reaches this far past the water on each bank.
_BRIDGE_OVERLAP = 9
_BRIDGE_COLOR = "#b07c48"

# An edge between two tiles, such as a cliff or a hedge, is drawn as a row of round lumps.
_LUMPS_PER_EDGE = 8
_LUMP_RADIUS = 13
_LUMP_HEIGHT = 14


class SegmentLayer:
    """The drawing order of line segments. A layer is drawn on all tiles before the next, so that rivers join up."""

    # Glints are pale streaks that drift down a river, so they are drawn in every frame, on top of the cached map.
    GLINT = -1
    RIVER_BANK = 0
    RIVER_WATER = 1
    RIVER_HIGHLIGHT = 2
    RIVER_MOUTH = 3
    ROAD_VERGE = 4
    ROAD_SURFACE = 5
    PLANK_OUTLINE = 6
    PLANK = 7
    BRIDGE_RAIL = 8
    LUMP_SHADOW = 10
    LUMP_SIDE = 11
    LUMP_TOP = 12


class Segment(NamedTuple):
    """A thick line with round ends, in world pixels from its tile's centre."""

    x0: float
    y0: float
    x1: float
    y1: float
    radius: float
    red: float
    green: float
    blue: float
    layer: int


class SegmentCol:
    """The columns of an array whose rows are `Segment`s."""

    X0 = 0
    Y0 = 1
    ENDS = slice(0, 4)
    GEOMETRY = slice(0, 5)
    # These are the columns of y0, y1 and the radius, which all shrink during the animation in which a tile flips over.
    VERTICAL = (1, 3, 4)
    COLOR = slice(5, 8)
    LAYER = 8


def point_between(start: Point, end: Point, share: float) -> Point:
    """Returns the point that lies `share` of the way from `start` to `end`."""
    return start[0] + (end[0] - start[0]) * share, start[1] + (end[1] - start[1]) * share


def point_on_side(side: int, share: float, layout: Layout) -> Point:
    """Returns the point that lies the fraction `share` along one side of a hex, relative to the hex's centre.

    The two hexes that touch along a side measure from the same end, so they agree on the point.
    """
    start, end = sorted(layout.edges(HexPos(0, 0))[side])
    return point_between(start, end, share)


def random_point(layout: Layout, spread: float, rng: Random) -> Point:
    """Returns a random point on a tile. A `spread` of 0 gives the centre, and 1 covers nearly all of the hex."""
    angle = rng.uniform(0, math.tau)
    distance = spread * 0.46 * math.sqrt(rng.random())
    return layout.width * distance * math.cos(angle), layout.height * distance * math.sin(angle)


def river_segments(
    pos: HexPos, river: River, sprite: Sprite, coat: Coat | None, layout: Layout, rng: Random
) -> list[Segment]:
    """Returns the segments of a tile's river or pond: its banks, its water, and a highlight down the middle."""
    water_color = coated_color(rules().rivers.color, coat)
    ground_color = coated_color(sprite.color, coat)
    # The River component stores only the tile's total flow, so each inflowing branch is drawn with an equal part of it.
    inflow_radius = _river_radius(river.flow / max(1, len(river.inflows)))
    segments: list[Segment] = []
    if river.outflow is None and not river.pond:
        for side in river.inflows:
            segments += _mouth_segments(_river_crossing(pos, side, layout), inflow_radius, water_color, ground_color)
        return segments

    stretches = list(_river_stretches(pos, river, inflow_radius, layout, rng))
    bank_color = [0.55 * ground + 0.2 * water for ground, water in zip(ground_color, water_color, strict=True)]
    highlight_color = [channel + (1 - channel) * 0.2 for channel in water_color]
    for layer, radius_factor, extra_radius, (red, green, blue) in (
        (SegmentLayer.RIVER_BANK, 1, 4, bank_color),
        (SegmentLayer.RIVER_WATER, 1, 0, water_color),
        (SegmentLayer.RIVER_HIGHLIGHT, 0.8, -6, highlight_color),
    ):
        for start, end, water_radius in stretches:
            radius = water_radius * radius_factor + extra_radius
            if radius > 0:
                segments.append(Segment(*start, *end, radius, red, green, blue, layer))
    return segments


def glint_segments(river: list[Segment]) -> list[Segment]:
    """Returns a river's glints: thin, pale copies of every third water segment. Ponds and very wide rivers get none."""
    water = [
        segment for segment in river if segment.layer == SegmentLayer.RIVER_WATER and segment.radius < _MAX_RIVER_RADIUS
    ]
    return [
        segment._replace(radius=3, red=0.9, green=0.97, blue=1, layer=SegmentLayer.GLINT) for segment in water[1::3]
    ]


def _river_stretches(
    pos: HexPos, river: River, inflow_radius: float, layout: Layout, rng: Random
) -> Iterator[tuple[Point, Point, float]]:
    """Yields the start, the end and the radius of each short, straight piece of a tile's river and pond."""
    crossings = [_river_crossing(pos, side, layout) for side in range(6)]
    # Each curve's control point lies straight inwards from where the river crosses the hex's side, so that the river
    # joins the next tile's river without a kink.
    controls = {}
    for (x, y), (middle_x, middle_y) in zip(crossings, layout.edge_midpoints(HexPos(0, 0)), strict=True):
        controls[x, y] = x - middle_x * _RIVER_CONTROL_INSET, y - middle_y * _RIVER_CONTROL_INSET

    end = (0.0, 0.0) if river.outflow is None else crossings[river.outflow]
    end_radius = _river_radius(river.flow)
    if river.inflows:
        starts = [crossings[side] for side in river.inflows]
        start_radius = inflow_radius
    else:
        # At its source, a river starts as a trickle a little behind the tile's centre, opposite the side of its
        # outflow.
        starts = [(-end[0] * 0.3, -end[1] * 0.3)]
        start_radius = 0.3 * end_radius
    for start in starts:
        meander = rng.uniform(-_MAX_MEANDER, _MAX_MEANDER)
        points = _river_curve(start, controls.get(start, start), controls.get(end, end), end, meander)
        for step, (point, next_point) in enumerate(pairwise(points), 1):
            yield point, next_point, start_radius + (end_radius - start_radius) * step / _SEGMENTS_PER_RIVER
    if river.pond:
        # A pond is three overlapping blobs, each wider than it is tall.
        for _ in range(3):
            x0, y0 = random_point(layout, 0.3, rng)
            x1, y1 = random_point(layout, 0.3, rng)
            yield (x0 - 10, y0 / 2), (x1 + 10, y1 / 2), _POND_RADIUS * rng.uniform(0.8, 1)


def _river_radius(flow: float) -> float:
    """Returns half the width of a river in world pixels. It grows by a fixed step whenever the flow doubles."""
    return min(_MAX_RIVER_RADIUS, _MIN_RIVER_RADIUS + _RADIUS_PER_DOUBLED_FLOW * math.log2(max(1, flow)))


def _river_crossing(pos: HexPos, side: int, layout: Layout) -> Point:
    """Returns the random point at which a river crosses one side of a tile. The neighbour computes the same point."""
    first, second = sorted((pos, pos.neighbors()[side]))
    return point_on_side(side, Random(f"{first}{second}").uniform(0.24, 0.76), layout)


def _river_curve(start: Point, start_control: Point, end_control: Point, end: Point, meander: float) -> list[Point]:
    """Returns points along a cubic Bézier curve whose middle is pushed `meander` pixels to one side."""
    length = math.dist(start, end) or 1
    normal = ((start[1] - end[1]) / length, (end[0] - start[0]) / length)
    xs, ys = zip(start, start_control, end_control, end, normal, strict=True)
    points = []
    for step in range(_SEGMENTS_PER_RIVER + 1):
        t = step / _SEGMENTS_PER_RIVER
        weights = ((1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3, meander * math.sin(math.pi * t) ** 2)
        points.append((sum(map(mul, weights, xs)), sum(map(mul, weights, ys))))
    return points


def _mouth_segments(
    crossing: Point, radius: float, river_color: list[float], sea_color: list[float]
) -> Iterator[Segment]:
    """Yields a river's mouth: a row of discs that widen into a sea tile, fading from river colour to sea colour."""
    for step in reversed(range(_SEGMENTS_PER_RIVER)):
        share = step / (_SEGMENTS_PER_RIVER - 1)
        from_center = 0.93 - 0.33 * share
        point = crossing[0] * from_center, crossing[1] * from_center
        color = [river + (sea - river) * share for river, sea in zip(river_color, sea_color, strict=True)]
        yield _segment(point, point, radius * (1.3 + 0.6 * share), color, SegmentLayer.RIVER_MOUTH)


def road_segments(
    road: Road, sprite: Sprite, coat: Coat | None, river: list[Segment], layout: Layout, rng: Random
) -> list[Segment]:
    """Returns the segments of a tile's road, with a bridge wherever the road crosses the segments in `river`."""
    road_color = coated_color(rules().road[road.id].color, coat)
    ground_color = coated_color(sprite.color, coat)
    verge_color = [0.45 * ground + 0.3 * paving for ground, paving in zip(ground_color, road_color, strict=True)]
    water = [segment for segment in river if segment.layer == SegmentLayer.RIVER_WATER]
    segments = []
    for curve in _road_curves(road, layout, rng):
        for start, end in pairwise(curve):
            segments.append(_segment(start, end, _ROAD_RADIUS + 3, verge_color, SegmentLayer.ROAD_VERGE))
            segments.append(_segment(start, end, _ROAD_RADIUS, road_color, SegmentLayer.ROAD_SURFACE))
            middle = _midpoint(start, end)
            if any(math.dist(middle, (wet.x1, wet.y1)) < wet.radius + _BRIDGE_OVERLAP for wet in water):
                segments += _bridge_segments(start, end, coat)
    return segments


def _road_curves(road: Road, layout: Layout, rng: Random) -> list[list[Point]]:
    """Returns the curves of a tile's road, each as a list of points.

    A road that connects exactly two sides is one curve. Otherwise, a curve runs from each connected side to a junction
    near the tile's centre.
    """
    hub = random_point(layout, 0.18, rng)
    midpoints = layout.edge_midpoints(HexPos(0, 0))
    ends = [midpoints[side] for side in road.sides] or [hub]
    if len(ends) == 2:
        return [_quadratic_bezier(ends[0], hub, ends[1], 2 * _SEGMENTS_PER_HALF_ROAD)]
    return [_quadratic_bezier(end, hub, hub, _SEGMENTS_PER_HALF_ROAD) for end in ends]


def _quadratic_bezier(start: Point, control: Point, end: Point, steps: int) -> list[Point]:
    """Returns `steps + 1` points along a quadratic Bézier curve, including both ends."""
    axes = list(zip(start, control, end, strict=True))
    points = []
    for step in range(steps + 1):
        t = step / steps
        x, y = ((1 - t) ** 2 * first + 2 * t * (1 - t) * middle + t * t * last for first, middle, last in axes)
        points.append((x, y))
    return points


def _bridge_segments(start: Point, end: Point, coat: Coat | None) -> list[Segment]:
    """Returns one piece of a bridge: a plank across the road from `start` to `end`, and a rail along each side."""
    wood = coated_color(_BRIDGE_COLOR, coat)
    dark_wood = [0.55 * channel for channel in wood]
    scale = _BRIDGE_HALF_WIDTH / max(1, math.dist(start, end))
    to_rail_x = (start[1] - end[1]) * scale
    to_rail_y = (end[0] - start[0]) * scale
    left_start, left_end = ((x + to_rail_x, y + to_rail_y) for x, y in (start, end))
    right_start, right_end = ((x - to_rail_x, y - to_rail_y) for x, y in (start, end))
    plank = _midpoint(left_start, left_end), _midpoint(right_start, right_end)
    return [
        _segment(*plank, 9, dark_wood, SegmentLayer.PLANK_OUTLINE),
        _segment(*plank, 6, wood, SegmentLayer.PLANK),
        _segment(left_start, left_end, 3.5, dark_wood, SegmentLayer.BRIDGE_RAIL),
        _segment(right_start, right_end, 3.5, dark_wood, SegmentLayer.BRIDGE_RAIL),
    ]


def drop_segments(pos: HexPos, sprite: Sprite, segments: list[Segment], layout: Layout) -> list[Segment]:
    """Returns vertical segments that carry a river or a road down the side of a raised tile to a lower neighbour."""
    # The camera sees only the sides of a tile that face down the screen.
    visible_steps = [step for step in DIRECTIONS if layout.center(step)[1] <= 0]
    drop_by_step = {step: sprite.height * HEIGHT_STEP - lift_at(pos + step) for step in visible_steps}
    if max(drop_by_step.values()) <= 0:
        return []
    drops = []
    for segment in segments:
        for x, y in ((segment.x0, segment.y0), (segment.x1, segment.y1)):
            # A segment's end that lies on the hex's boundary is moved outwards by 1%, to find the neighbour that it
            # touches.
            drop = drop_by_step.get(layout.pick(x * 1.01, y * 1.01), 0)
            if drop > 0 and segment.layer != SegmentLayer.GLINT:
                drops.append(segment._replace(x0=x, y0=y, x1=x, y1=y - drop))
    return drops


def edge_segments(pos: HexPos, side: int, color: str, layout: Layout) -> Iterator[Segment]:
    """Yields a row of round lumps along one side of a tile. Depending on `color`, they look like rocks or a hedge.

    The tile on the other side yields exactly the same lumps.
    """
    rng = Random(str(sorted((pos, pos.neighbors()[side]))))
    base_color = coated_color(color, None)
    for lump in range(_LUMPS_PER_EDGE):
        x, y = point_on_side(side, lump / (_LUMPS_PER_EDGE - 1), layout)
        x += rng.uniform(-3, 3)
        y += rng.uniform(-3, 3)
        radius = _LUMP_RADIUS * rng.uniform(0.8, 1.2)
        height = _LUMP_HEIGHT * rng.uniform(0.6, 1.2)
        lean = rng.uniform(-4, 4)
        brightness = rng.uniform(0.88, 1.1)
        for layer, bottom, top, radius_factor, shading in (
            (SegmentLayer.LUMP_SHADOW, -9, 0, 1.1, 0.5),
            (SegmentLayer.LUMP_SIDE, -4, height, 1, 0.78),
            (SegmentLayer.LUMP_TOP, height, height, 0.8, 1.12),
        ):
            shaded = [min(1, channel * shading * brightness) for channel in base_color]
            yield _segment((x, y + bottom), (x + lean, y + top), radius * radius_factor, shaded, layer)


def _segment(start: Point, end: Point, radius: float, color: list[float], layer: int) -> Segment:
    red, green, blue = color
    return Segment(*start, *end, radius, red, green, blue, layer)


def _midpoint(start: Point, end: Point) -> Point:
    return (start[0] + end[0]) / 2, (start[1] + end[1]) / 2
