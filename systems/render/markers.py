"""Draws the props that stand on moving things, and carries each after its entity, hop by hop."""

import math
from collections.abc import Iterator
from typing import NamedTuple, TypeVar

import esper
import numpy as np

from components import Corner, Edge, Figure, Fog, Health, HealthBar, HexPos, Marker, Place
from components.errors import closest_match
from components.grid import Point
from components.grid.borders import hexes_of, middle_of
from components.ui.camera import BODY, Camera, Rect
from components.ui.looks import Decal
from components.ui.settings import Settings
from components.ui.view_state import Clock, Shown, Tween, Tweens
from systems import resource, rules, surface, try_resource
from systems.core.messages import MessageQueue
from systems.render.atlas import gallery
from systems.render.brushes import brushes, shade
from systems.render.shapes_on_map import CORNER_RADIUS, EDGE_RADIUS, Stroke, bar_strokes, span_of
from systems.view.notifications import tell
from systems.view.relief import lift_at

T = TypeVar("T")
# A marker that has fallen this far behind was hurried on by a click, and jumps.
_FURTHEST_GLIDE = 2.5
# In world pixels.
_HOP_HEIGHT = 22
_ASIDE = 30
_RING = 62
_RIDERS_WIDTH = 140
_DOT_RADIUS = 36
_OUTLINE = 6
_RIDER_SIZE = 0.76
_MOST_IN_A_RING = 6
# Further out, markers stop shrinking with the map, so that they can still be found.
_SMALLEST_ZOOM = 0.17
# In world pixels: how far beyond the window a marker may stand, and still show.
_REACH = 500


class Seat(NamedTuple):
    """Where a marker is drawn: its foot in the window, how high it has hopped, and what takes world pixels there."""

    entity: int
    place: Place
    marker: Marker
    point: Point
    lift: float
    scale: float


def placed(kind: type[T]) -> list[tuple[int, tuple[Place, T]]]:
    """The entities that have this component, on hexes, edges and corners."""
    return [*esper.get_components(HexPos, kind), *esper.get_components(Edge, kind), *esper.get_components(Corner, kind)]


class GlideSystem(esper.Processor):
    """Reads entities with a place and a Marker. Writes Glides, and asks beats to wait for them."""

    def process(self, dt: float) -> None:
        glides = resource(Tweens)
        before, glides.places = glides.places, {}
        for entity, (place, marker) in placed(Marker):
            goal, step, lift = middle_of(place), marker.speed * dt, max(map(lift_at, hexes_of(place)))
            q, r, _, was = before.get(entity, (*goal, 0, lift))
            dq, dr = goal[0] - q, goal[1] - r
            left = math.sqrt(dq * dq + dq * dr + dr * dr)
            if left <= step or left > _FURTHEST_GLIDE:
                glides.places[entity] = Tween(*goal, 0, lift)
                continue
            share = step / left
            hop = 0 if resource(Settings).reduced_motion else abs(math.sin(math.pi * (left - step)))
            glides.places[entity] = Tween(q + dq * share, r + dr * share, hop, was + (lift - was) * share)
            resource(Clock).stay_awake(0.2)
            if left > 2 * step:
                resource(MessageQueue).animating = True


def draw_markers(figures: list[Figure]) -> None:
    """What lies on the ground comes first, then what stands, from back to front, and then dots and bars."""
    camera, art, props = resource(Camera), gallery(), rules().prop
    scale = max(camera.zoom, _SMALLEST_ZOOM) * camera.pixel_ratio
    # By how far they are turned, or under None if they stand: each picture's number, and its row.
    stamps: dict[float | None, list[tuple[int, Stroke]]] = {}
    lying: list[Stroke] = []
    dots: list[Stroke] = []
    bars: list[Stroke] = []
    nudges, shown = resource(Tweens).nudges, resource(Shown)
    shown.figures, shown.landmarks = {}, {}
    for seat in sorted(_seats(figures, scale), key=lambda seat: -seat.point[1]):
        paint = (*shade(seat.marker.color), 1)
        if seat.entity:
            is_alive = not seat.marker.landmark or esper.has_component(seat.entity, Health)
            body = Rect(*(edge * seat.scale for edge in BODY)).shifted(*seat.point)
            (shown.figures if is_alive else shown.landmarks)[seat.entity] = body
        for prop, across, up, size in _parts(seat.marker):
            dx, dy = nudges.get((seat.entity, prop)) or nudges.get((seat.entity, None), (0, 0))
            x, y = seat.point[0] + (across + dx) * seat.scale, seat.point[1] + (up + dy + seat.lift) * seat.scale
            if not (variants := art.props.get(prop)):
                _point_out_slip(prop)
                strokes = _plain(seat.place, (x, y), seat.marker.color, size * seat.scale)
                (lying if isinstance(seat.place, Edge) else dots).extend(strokes)
                continue
            number, flat, grown = variants[seat.entity % len(variants)], props[prop].flat, size * seat.scale
            _, width, height, foot, *_ = art.drawings[number]
            left, bottom = x - width * grown / 2, y - (height / 2 if flat else foot) * grown
            sides = (left + width * grown, left) if seat.marker.mirrored else (left, left + width * grown)
            area = (sides[0], bottom, sides[1], bottom + height * grown)
            stamps.setdefault(_turn_of(seat.place) if flat else None, []).append((number, (*area, *paint)))
        if seat.entity and (parts := esper.try_components(seat.entity, HealthBar, Health)):
            bars += bar_strokes(seat.point, parts[1].current / max(1, parts[1].most), parts[0].color, seat.scale)
    standing = stamps.pop(None, [])
    for turn, flat_ones in stamps.items():
        _stamp(flat_ones, scale, turn or 0)
    brushes().strokes.draw(lying)
    _stamp(standing, scale, 0)
    brushes().strokes.draw(dots + bars)


def draw_decals(decals: list[Decal]) -> None:
    camera, art, by_turn = resource(Camera), gallery(), dict[float, list[tuple[int, Stroke]]]()
    for decal in (decal for decal in decals if decal.prop in art.props):
        (x, y), number = camera.to_pixels(*decal.point), art.props[decal.prop][0]
        across, up = (side * decal.size * camera.scale / 2 for side in art.drawings[number][1:3])
        row = (x - across, y - up, x + across, y + up, *shade(decal.color)[:3], decal.alpha, 1)
        by_turn.setdefault(decal.turn, []).append((number, row))
    for turn, stamps in by_turn.items():
        _stamp(stamps, camera.scale, turn)


def _stamp(stamps: list[tuple[int, Stroke]], scale: float, turn: float) -> None:
    if stamps:
        atlas, (numbers, rows) = gallery().atlas(scale), map(np.array, zip(*stamps, strict=True))
        brushes().stamps.draw(np.hstack([rows[:, :4], atlas.sources(numbers), rows[:, 4:]]), atlas.texture, turn=turn)
        brushes().stamps.set(turn=0)


def _point_out_slip(prop: str) -> None:
    """A dot may be what was meant, so only a name that is nearly a prop's is pointed out, and only once."""
    if prop and prop not in gallery().missed:
        gallery().missed.add(prop)
        longer = (name for name in rules().prop if len(prop) > 3 and name.endswith(prop))
        if prop not in rules().prop and (match := closest_match(prop, rules().prop) or next(longer, None)):
            tell(f'There is no prop "{prop}", so a dot stands in. Did you mean "{match}"?')


def _plain(place: Place, point: Point, color: str, scale: float) -> list[Stroke]:
    """For a marker with no picture: a dot or, on an edge, a bar."""
    (x, y), dx, dy, radius = point, 0.0, 0.0, CORNER_RADIUS if isinstance(place, Corner) else _DOT_RADIUS
    if isinstance(place, Edge):
        (left, low), (right, high) = span_of(place, gallery().layout)
        dx, dy, radius = (
            (right - left) * resource(Camera).scale / 2,
            (high - low) * resource(Camera).scale / 2,
            EDGE_RADIUS,
        )
    rings = ((radius + _OUTLINE, "ink"), (radius, color))
    return [(x - dx, y - dy, x + dx, y + dy, wide * scale, *shade(tone), 1) for wide, tone in rings]


def _turn_of(place: Place) -> float:
    if not isinstance(place, Edge):
        return 0
    (left, low), (right, high) = span_of(place, gallery().layout)
    return round(math.atan2(high - low, right - left), 3)


def _seats(figures: list[Figure], scale: float) -> Iterator[Seat]:
    """One for each marker that shows."""
    fog, glides, camera, layout = try_resource(Fog), resource(Tweens).places, resource(Camera), gallery().layout
    crowds: dict[Place, list[tuple[int, Marker]]] = {}
    for entity, (place, marker) in placed(Marker):
        if marker.landmark or not fog or not fog.in_view.isdisjoint(hexes_of(place)):
            crowds.setdefault(place, []).append((entity, marker))
    for figure in figures:
        crowds.setdefault(figure.pos, []).append((0, Marker(figure.prop, figure.color, landmark=True)))
    (width, height), reach = camera.size, _REACH * scale
    for place, crowd in crowds.items():
        for (entity, marker), (across, up, size) in _arranged(crowd, 1 if isinstance(place, HexPos) else 0.5):
            glide = glides.get(entity)
            (x, y), hop = (
                camera.to_pixels(*(glide.point(layout) if glide else surface(place))),
                glide.hop if glide else 0,
            )
            if -reach < x < width + reach and -reach < y < height + reach:
                yield Seat(entity, place, marker, (x + across * scale, y + up * scale), hop * _HOP_HEIGHT, size * scale)


def _arranged(crowd: list[tuple[int, Marker]], room: float) -> Iterator[tuple[tuple[int, Marker], Stroke]]:
    """Each with its way across and up from the middle, and its size. Landmarks step back, and the others share."""
    if len(crowd) == 1:
        yield crowd[0], (0, 0, 1)
        return
    others = sorted((each for each in crowd if not each[1].landmark), key=lambda each: (not each[1].riders, each[0]))
    count = len(others)
    # A single figure and its landmark stand to either side, or the two would read as one.
    aside = 0 if count != 1 else _ASIDE * room * (-1 if others[0][1].riders else 1)
    yield from ((each, (-1.3 * aside, _ASIDE * room, 1)) for each in crowd if each[1].landmark)
    # Beside a landmark, they all keep to the front of it.
    forward, depth = (-_ASIDE * room * 0.8, 0.55) if count < len(crowd) else (0, 0.85)
    for seat, each in enumerate(others):
        if count == 1:
            yield each, (aside, -_ASIDE * room, 1)
            continue
        # A larger crowd fills the hex as a sunflower's seeds do.
        in_ring = count <= _MOST_IN_A_RING
        angle = math.pi + seat * (math.tau / count if in_ring else math.pi * (3 - math.sqrt(5)))
        out = _RING * room * (min(1, 0.4 + count / 6) if in_ring else 1.4 * math.sqrt((seat + 0.5) / count))
        yield each, (out * math.cos(angle), forward + out * math.sin(angle) * depth, max(0.3, 1.1 / math.sqrt(count)))


def _parts(marker: Marker) -> list[tuple[str, float, float, float]]:
    """From back to front: a prop, where it stands from the centre, and its size. Riders stand in a bow."""
    seats = len(marker.riders)
    riders = []
    for seat, prop in enumerate(marker.riders):
        across = (seat - (seats - 1) / 2) * _RIDERS_WIDTH / max(3, seats)
        riders.append((prop, across, abs(across) / 3 - 14, _RIDER_SIZE))
    return [(marker.prop, 0, 0, 1), *sorted(riders, key=lambda rider: -rider[2])]
