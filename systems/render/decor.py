"""What is drawn on one tile besides its ground: its river, its site and its props. All by hash of the hex."""

import math
from itertools import pairwise
from operator import mul
from random import Random
from typing import NamedTuple

import esper

from components import Coat, HexPos, River, Site, Sprite
from components.grid import Layout, Point
from components.theme import parse_color
from systems import rules
from systems.render.atlas import Gallery
from systems.render.brushes import shade

RARE_PROP_CHANCE = 1 / 3
_RIVER_RADIUS = 15
_POND_RADIUS = 46
_CURVE_STEPS = 10
_BEND = 0.6
_TRIES_PER_PROP = 7
_LARGE_PROP = 0.6
# A stain can only multiply a picture, so it is lightened first.
_STAIN_LIFT = 1.7
# The grey of a tinted picture that becomes exactly the ground's colour.
_NEUTRAL_GREY = 0xC0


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


class Stamp(NamedTuple):
    """A drawing that stands at (x, y), in world pixels from the tile's centre."""

    x: float
    y: float
    half_width: float
    below: float
    above: float
    red: float
    green: float
    blue: float
    drawing: int
    upright: bool


def decorate(pos: HexPos, tile: int, gallery: Gallery) -> tuple[list[Stroke], list[Stamp]]:
    sprite = esper.component_for_entity(tile, Sprite)
    river, site = esper.try_component(tile, River), esper.try_component(tile, Site)
    rng = Random(f"{pos.q},{pos.r}")
    coat = esper.try_component(tile, Coat)
    strokes = _river_strokes(pos, river, sprite, coat, gallery.layout, rng) if river else []
    stamps = []
    if sprite.picture in gallery.grounds:
        stamps.append(_stamp(gallery, gallery.grounds[sprite.picture], (0, 0)))

    props = list(sprite.props)
    if sprite.rare_props and rng.random() < RARE_PROP_CHANCE:
        props.append(rng.choice(sprite.rare_props))
    site_prop = rules().site[site.id].prop if site else None
    if site_prop in gallery.props:
        props = [site_prop]

    props += coat.props if coat else ()
    water = [(stroke.x1, stroke.y1, stroke.radius) for stroke in strokes if stroke.layer == 0]
    standing: list[Point] = []
    for name in filter(gallery.props.__contains__, props):
        rule, drawing = rules().prop[name], rng.choice(gallery.props[name])
        size = 1 if name == site_prop else rng.uniform(0.85, 1.08)
        spread = rule.spread
        if water and rule.size > _LARGE_PROP:
            # A river leaves no room in the middle, and a mountain must still look like one.
            size, spread = size * 0.62, 0.8
        clearance = gallery.drawings[drawing].width * size * 0.2
        tries = [_anywhere(gallery.layout, spread, rng) for _ in range(_TRIES_PER_PROP * (4 if water else 1))]
        dry = [point for point in tries if all(math.dist(point, (x, y)) > wide + clearance for x, y, wide in water)]
        if not dry:
            continue
        point = max(dry, key=lambda point: min((math.dist(point, other) for other in standing), default=0))
        standing.append(point)
        brightness = rng.uniform(0.94, 1.04)
        tint = [channel / _NEUTRAL_GREY for channel in parse_color(sprite.color)[:3]] if rule.tinted else [1.0] * 3
        if coat and name not in coat.props:
            tint = [
                own * (1 + (stain * _STAIN_LIFT - 1) * coat.strength)
                for own, stain in zip(tint, shade(coat.color), strict=False)
            ]
        stamps.append(_stamp(gallery, drawing, point, size, *(brightness * channel for channel in tint)))
    return strokes, stamps


def coated(color: str, coat: Coat | None) -> list[float]:
    plain = [channel / 255 for channel in parse_color(color)[:3]]
    return [a + (b - a) * coat.strength for a, b in zip(plain, shade(coat.color), strict=False)] if coat else plain


def _stamp(
    gallery: Gallery,
    number: int,
    at: Point,
    size: float = 1,
    red: float = 1,
    green: float = 1,
    blue: float = 1,
) -> Stamp:
    _, width, height, foot, is_ground = gallery.drawings[number]
    return Stamp(*at, width * size / 2, foot * size, (height - foot) * size, red, green, blue, number, not is_ground)


def _anywhere(layout: Layout, spread: float, rng: Random) -> Point:
    angle, far = rng.uniform(0, math.tau), spread * 0.46 * math.sqrt(rng.random())
    return layout.width * far * math.cos(angle), layout.height * far * math.sin(angle)


def _river_strokes(
    pos: HexPos, river: River, sprite: Sprite, coat: Coat | None, layout: Layout, rng: Random
) -> list[Stroke]:
    midpoints = [_crossing(pos, side, layout) for side in range(6)]
    water = coated(rules().rivers.color, coat)
    ground = coated(sprite.color, coat)
    if river.outflow is None and not river.pond:
        return [stroke for side in river.inflows for stroke in _mouth(midpoints[side], water, ground)]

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
            reaches.append((a, b, _RIVER_RADIUS * (1 if start else 0.3 + 0.7 * step / _CURVE_STEPS)))
    if river.pond:
        for _ in range(3):
            a, b = _anywhere(layout, 0.3, rng), _anywhere(layout, 0.3, rng)
            reaches.append(((a[0] - 10, a[1] / 2), (b[0] + 10, b[1] / 2), _POND_RADIUS * rng.uniform(0.8, 1)))

    bank = [0.55 * of_ground + 0.2 * of_water for of_ground, of_water in zip(ground, water, strict=True)]
    glint = [channel + (1 - channel) * 0.2 for channel in water]
    return [
        Stroke(*a, *b, radius * share + extra, red, green, blue, layer)
        for layer, (share, extra, (red, green, blue)) in enumerate([(1, 4, bank), (1, 0, water), (0.8, -6, glint)])
        for a, b, radius in reaches
        if radius * share + extra > 0
    ]


def _crossing(pos: HexPos, side: int, layout: Layout) -> Point:
    """Where a river crosses an edge. Both tiles find the same point, and it is off centre, so rivers wander."""
    one, other = sorted((pos, pos.neighbors()[side]))
    share = Random(f"{one}{other}").uniform(0.24, 0.76)
    (ax, ay), (bx, by) = sorted(layout.edges(HexPos(0, 0))[side])
    return ax + (bx - ax) * share, ay + (by - ay) * share


def _mouth(edge: Point, river: list[float], sea: list[float]) -> list[Stroke]:
    """The river widens, and takes on the sea's colour."""
    strokes = []
    for step in reversed(range(_CURVE_STEPS)):
        share = step / (_CURVE_STEPS - 1)
        x, y = (value * (0.93 - 0.33 * share) for value in edge)
        red, green, blue = (a + (b - a) * share for a, b in zip(river, sea, strict=True))
        strokes.append(Stroke(x, y, x, y, _RIVER_RADIUS * (1.3 + 0.6 * share), red, green, blue, 3))
    return strokes


def _curve(start: Point, end: Point, controls: tuple[Point, Point], meander: float) -> list[Point]:
    """A cubic Bézier curve, swung aside in the middle."""
    length = math.dist(start, end)
    aside = ((start[1] - end[1]) / length, (end[0] - start[0]) / length)
    points = []
    for step in range(_CURVE_STEPS + 1):
        t = step / _CURVE_STEPS
        weights = ((1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3, meander * math.sin(math.pi * t) ** 2)
        x, y = (sum(map(mul, weights, axis)) for axis in zip(start, *controls, end, aside, strict=True))
        points.append((x, y))
    return points
