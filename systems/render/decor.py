"""What is drawn on one tile besides its ground: river, road, edges, site and props. All by hash of the hex."""

import math
from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum
from operator import mul
from random import Random
from typing import Any, NamedTuple

import esper

from components import Coat, HexPos, River, Road, Site, Sprite, States
from components.cell import Cell
from components.grid import DIRECTIONS, Layout, Point
from components.ui.settings import parse_color
from systems import rules, tile_at
from systems.core.esper_internals import components_by_type
from systems.render.atlas import Gallery
from systems.render.brushes import WHITE, shade
from systems.render.edge_strokes import edge_strokes, edges_of, posts_along
from systems.render.river_strokes import GLINT, Stroke, anywhere, glints, river_strokes
from systems.render.road_strokes import VERGE, road_strokes
from systems.view.relief import HEIGHT_STEP, lift_at

RARE_PROP_CHANCE = 1 / 3
_TRIES_PER_PROP = 7
_LARGE_PROP = 0.6
# A stain can only multiply a picture, so it is lightened first.
_STAIN_LIFT = 1.7
# The grey of a tinted picture that becomes exactly the ground's colour.
_NEUTRAL_GREY = 0xC0


class Layer(IntEnum):
    """When a stamp is drawn. Rivers, roads and edges come just before the last."""

    CUT_GROUND = 0
    WHOLE_GROUND = 1
    # Props that the overhang of ground in front may hide. They take their turn among that ground.
    BEHIND_GROUND = 2
    UPRIGHT = 3
    # Props that move. They are drawn in each frame, over the picture of the rest.
    MOVING = 4


class Look(NamedTuple):
    """All of a tile that shows. The renderer keeps the old one until the tile has turned over."""

    sprite: Sprite
    site: Site | None
    river: River | None
    road: Road | None
    coat: Coat | None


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
    layer: Layer


def look_of(tile: int) -> Look:
    return Look(components_by_type(tile)[Sprite], *features_of(tile))


def features_of(tile: int) -> tuple[Site | None, River | None, Road | None, Coat | None]:
    """All that is drawn on a tile besides its Sprite."""
    parts = components_by_type(tile)
    return parts.get(Site), parts.get(River), parts.get(Road), _coat_of(parts)


def decorate(pos: HexPos, look: Look, gallery: Gallery) -> tuple[list[Stroke], list[Stamp]]:
    (sprite, site, river, road, coat), rng = look, Random(f"{pos.q},{pos.r}")
    strokes = river_strokes(pos, river, sprite, coat, gallery.layout, rng) if river else []
    strokes += road_strokes(road, sprite, coat, strokes, gallery.layout, rng) if road else glints(strokes)
    strokes += [*_falls(pos, sprite, strokes, gallery.layout)] if strokes else ()
    stamps = []
    if (ground := gallery.ground_at(pos, sprite)) is not None:
        layer = Layer.WHOLE_GROUND if sprite.overhang else Layer.CUT_GROUND
        tint = _stains(coat) if coat and (sprite.overhang or sprite.pictures) else WHITE
        stamps.append(_stamp(gallery, ground, (gallery.drawings[ground].shift, 0), 1, tint, layer))
    layer = Layer.BEHIND_GROUND if gallery.in_front and not site and _is_behind(pos, gallery) else Layer.UPRIGHT

    props = list(sprite.props)
    if sprite.rare_props and rng.random() < RARE_PROP_CHANCE:
        props.append(rng.choice(sprite.rare_props))
    site_prop = rules().site[site.id].prop if site else None
    if site_prop in gallery.props:
        props = [site_prop]

    props += coat.props if coat else ()
    water = [(stroke.x1, stroke.y1, stroke.radius) for stroke in strokes if stroke.layer in (0, VERGE)]
    standing: list[Point] = []
    for name in filter(gallery.props.__contains__, props):
        rule, drawing = rules().prop[name], rng.choice(gallery.props[name])
        size = 1 if name == site_prop else rng.uniform(0.85, 1.08)
        spread = rule.spread
        # The road leads up to a site, and a river must not part a mountain into what looks like a pass.
        if road if name == site_prop else rule.size >= 1 and not road:
            water = []
        if water and rule.size > _LARGE_PROP:
            # A river leaves no room in the middle.
            size, spread = size * 0.62, 0.8
        clearance = gallery.drawings[drawing].width * size * 0.2
        tries = [anywhere(gallery.layout, spread, rng) for _ in range(_TRIES_PER_PROP * (4 if water else 1))]
        # A tall prop that stands in front of a road or a river hides it with its crown.
        crown = gallery.drawings[drawing].height * size * 0.45 if water and rule.size <= _LARGE_PROP else 0
        dry = [point for point in tries if all(_clears(point, rise, water, clearance) for rise in {0, crown})]
        if not dry:
            continue
        point = max(dry, key=lambda point: min((math.dist(point, other) for other in standing), default=0))
        standing.append(point)
        brightness = rng.uniform(0.94, 1.04)
        tint = [channel / _NEUTRAL_GREY for channel in parse_color(sprite.color)[:3]] if rule.tinted else [1.0] * 3
        if coat and name not in coat.props:
            tint = list(map(mul, tint, _stains(coat)))
        tint = [brightness * channel for channel in tint]
        stamps.append(_stamp(gallery, drawing, point, size, tint, Layer.MOVING if rule.motion else layer))
    for side, name in edges_of(pos).items():
        strokes += edge_strokes(pos, side, rules().edge[name].color, gallery.layout)
        for number, point in enumerate(
            posts_along(side, gallery.layout) if rules().edge[name].prop in gallery.props else ()
        ):
            drawings = gallery.props[rules().edge[name].prop or ""]
            stamps.append(_stamp(gallery, drawings[number % len(drawings)], point))
    return strokes, stamps


def _falls(pos: HexPos, sprite: Sprite, strokes: list[Stroke], layout: Layout) -> Iterator[Stroke]:
    """A river or a road goes down the tile's side to where it runs on."""
    drops = {
        step: sprite.height * HEIGHT_STEP - lift_at(pos + step) for step in DIRECTIONS if layout.center(step)[1] <= 0
    }
    for stroke in strokes if max(drops.values()) > 0 else ():
        for x, y in (stroke[:2], stroke[2:4]):
            if stroke.layer != GLINT and (drop := drops.get(layout.pick(x * 1.01, y * 1.01), 0)) > 0:
                yield stroke._replace(x0=x, y0=y, x1=x, y1=y - drop)


def _clears(foot: Point, rise: float, water: list[tuple[float, float, float]], clearance: float) -> bool:
    return all(math.dist((foot[0], foot[1] + rise), (x, y)) > wide + clearance for x, y, wide in water)


def _coat_of(parts: Mapping[type, Any]) -> Coat | None:
    """Its own and its states', as one."""
    coat, states = parts.get(Coat), parts.get(States)
    for state in Cell(states=states.ids).state_rules(rules()).values() if states else ():
        under = coat or Coat("#808080", 0)
        color, strength = (state.color, state.stain) if state.color else (under.color, under.strength)
        coat = Coat(color, strength, (*under.props, *state.props))
    return coat


def _stains(coat: Coat) -> list[float]:
    return [1 + (channel * _STAIN_LIFT - 1) * coat.strength for channel in shade(coat.color)[:3]]


def _is_behind(pos: HexPos, gallery: Gallery) -> bool:
    for step in gallery.in_front:
        if tile := tile_at(near := pos + step):
            ground = gallery.ground_at(near, esper.component_for_entity(tile, Sprite))
            if ground is not None and gallery.stands_before(step, gallery.drawings[ground].rise):
                return True
    return False


def _stamp(
    gallery: Gallery,
    number: int,
    at: Point,
    size: float = 1,
    tint: Sequence[float] = WHITE,
    layer: Layer = Layer.UPRIGHT,
) -> Stamp:
    _, width, height, foot, *_ = gallery.drawings[number]
    red, green, blue = tint
    return Stamp(*at, width * size / 2, foot * size, (height - foot) * size, red, green, blue, number, layer)
