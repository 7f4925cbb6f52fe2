"""What is drawn on one tile besides its ground: river, road, edges, site and props. All by hash of the hex."""

import math
from collections.abc import Sequence
from enum import IntEnum
from operator import mul
from random import Random
from typing import NamedTuple

import esper

from components import Coat, HexPos, River, Road, Site, Sprite, States
from components.grid import Point
from components.ui.theme import parse_color
from components.world.cell import Cell
from systems import rules, tile_at
from systems.render.atlas import Gallery
from systems.render.brushes import WHITE, shade
from systems.render.edge_strokes import edge_strokes, edges_of, posts_along
from systems.render.river_strokes import Stroke, anywhere, river_strokes
from systems.render.road_strokes import VERGE, road_strokes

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


def decorate(pos: HexPos, tile: int, gallery: Gallery) -> tuple[list[Stroke], list[Stamp]]:
    sprite = esper.component_for_entity(tile, Sprite)
    river, site = esper.try_component(tile, River), esper.try_component(tile, Site)
    rng = Random(f"{pos.q},{pos.r}")
    coat = coat_of(tile)
    strokes = river_strokes(pos, river, sprite, coat, gallery.layout, rng) if river else []
    if road := esper.try_component(tile, Road):
        strokes += road_strokes(road, sprite, coat, strokes, gallery.layout, rng)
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
        if name == site_prop and road:
            # The road leads up to it.
            water = []
        if water and rule.size > _LARGE_PROP:
            # A river leaves no room in the middle, and a mountain must still look like one.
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
        stamps.append(_stamp(gallery, drawing, point, size, [brightness * channel for channel in tint], layer))
    for side, name in edges_of(pos).items():
        strokes += edge_strokes(pos, side, rules().edge[name].color, gallery.layout)
        for number, point in enumerate(
            posts_along(side, gallery.layout) if rules().edge[name].prop in gallery.props else ()
        ):
            drawings = gallery.props[rules().edge[name].prop or ""]
            stamps.append(_stamp(gallery, drawings[number % len(drawings)], point))
    return strokes, stamps


def _clears(foot: Point, rise: float, water: list[tuple[float, float, float]], clearance: float) -> bool:
    return all(math.dist((foot[0], foot[1] + rise), (x, y)) > wide + clearance for x, y, wide in water)


def coat_of(tile: int) -> Coat | None:
    """Its own and its states', as one."""
    coat, states = esper.try_component(tile, Coat), esper.try_component(tile, States)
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
