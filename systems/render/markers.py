"""Draws the `Marker`s of entities, their health bars, and decals: the pictures of animations, such as a missile."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import esper
import numpy as np

from components import Corner, Edge, Figure, Ghost, Health, HealthBar, HexPos, Layout, Marker, Place
from components.errors import closest_match
from components.grid import Point
from components.grid.borders import hexes_of, middle_of
from components.ui.camera import BODY, Camera, Rect
from components.ui.looks import Decal
from components.ui.settings import Theme
from components.ui.view_state import Shown, Tween, Tweens
from systems import cached_until_change, resource, rules, surface
from systems.render.atlas import UV_COLUMNS, CatalogEntry, sprite_catalog
from systems.render.gpu import (
    FULL_LIGHT,
    WHOLE_TEXTURE,
    Batch,
    Instance,
    InstancedShader,
    gl_color,
    shaders,
    world_batch,
)
from systems.render.segments import point_between
from systems.view.presentation import tell
from systems.view.shown_entities import remembered_scenery, shown_markers
from systems.view.viewer import faction_fog

# Below this zoom, markers stop shrinking with the map, so that the player can still find them.
_MIN_MARKER_ZOOM = 0.17
# A shape that is drawn along a hex's edge stops this fraction short of each end, to leave the hex corners uncovered.
_EDGE_END_GAP = 0.2
# A marker's riders (extra pictures, such as the heroes of a party) are drawn at this fraction of their full size.
_RIDER_SIZE = 0.76
_MAX_MARKERS_IN_RING = 6
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
# A `Figure`, a `Ghost` or a remembered landmark is no entity, so this number stands in for one.
_NO_ENTITY = 0
_GHOST_ALPHA = "a8"

# These sizes are in world pixels. A marker with no picture is drawn as a line on an edge, and as a dot elsewhere.
_HOP_HEIGHT = 22
_LANDMARK_OFFSET = 30
_CROWD_RADIUS = 62
_RIDERS_WIDTH = 140
EDGE_RADIUS = 11
CORNER_RADIUS = 22
_DOT_RADIUS = 36
_DOT_OUTLINE = 6
_BAR_WIDTH = 96
_BAR_RADIUS = 7
_BAR_DROP = 44
_CULLING_MARGIN = 500

# One of the things that stand on a place of the map: an entity and its marker.
_Occupant = tuple[int, Marker]
_Nudges = dict[tuple[int, str | None], Point]


class PropQuad(NamedTuple):
    """A picture to draw: its index in the sprite catalog, its phase if it has frames, and its row for the shader."""

    catalog_index: int
    phase: float
    instance: Instance


class _PlacedMarker(NamedTuple):
    """A marker and where it is drawn in this frame."""

    entity: int
    place: Place
    marker: Marker
    # The marker's base stands on this point, in world pixels.
    foot: Point
    # In mid-hop, the marker is drawn this many world pixels above `foot`.
    hop: float
    # A factor for the marker's size, and for all lengths within it.
    size: float


class _PropSlot(NamedTuple):
    """One picture of a marker, with its offset from the marker's base in world pixels, and its relative size."""

    prop: str
    dx: float
    dy: float
    size: float


def marker_batches(figures: list[Figure], ghosts: list[Ghost]) -> list[Batch]:
    """Returns the visible markers, `figures` and `ghosts`, and records in `Shown` the areas that the markers cover."""
    camera = resource(Camera)
    size = max(1, _MIN_MARKER_ZOOM / camera.zoom)
    # The area changes only in large steps, so that a pan seldom places the markers again.
    step = _CULLING_MARGIN * size
    area = Rect(*(round(edge / step) * step for edge in camera.view.grown(1.5 * step)))
    markers = _placed_markers(figures, ghosts, size, area, resource(Tweens).places)
    shown = resource(Shown)
    shown.figures, shown.landmarks = _covered_areas(markers, camera.scale, camera.origin)
    return _marker_batches(markers, dict(resource(Tweens).nudges), size, camera.scale)


@cached_until_change
def _placed_markers(
    figures: list[Figure], ghosts: list[Ghost], size: float, area: Rect, tweens: dict[int, Tween]
) -> list[_PlacedMarker]:
    """Returns the markers in an area of the world, from back to front. `size` enlarges them on a small map."""
    markers = [*_placed_ghosts(ghosts, size), *_visible_markers(figures, size, area, tweens)]
    return sorted(markers, key=lambda placed: (-placed.foot[1], placed.foot[0]))


@cached_until_change
def _marker_batches(markers: list[_PlacedMarker], nudges: _Nudges, size: float, scale: float) -> list[Batch]:
    """Returns first the flat props, then the standing props from back to front, and then dots and health bars."""
    catalog = sprite_catalog()
    prop_rules = rules().prop
    keeps_secrets = faction_fog() is not None
    flat_by_rotation: dict[float, list[PropQuad]] = {}
    standing: list[PropQuad] = []
    edge_lines: list[Instance] = []
    dots: list[Instance] = []
    for placed, prop, point, prop_size in _props_of(markers, nudges):
        variants = catalog.prop_variants.get(prop)
        if not variants:
            report_misspelt_prop(prop)
            placeholders = edge_lines if isinstance(placed.place, Edge) else dots
            placeholders += _placeholder_segments(placed.place, point, placed.marker.color, prop_size * scale)
            continue
        index = variants[_variant_number(placed, keeps_secrets) % len(variants)]
        entry = catalog.entries[index]
        phase = _frame_phase(placed.place) if entry.frame_count > 1 else 0
        is_flat = prop_rules[prop].flat
        quads = flat_by_rotation.setdefault(_rotation_at(placed.place), []) if is_flat else standing
        quads.append(PropQuad(index, phase, _prop_instance(entry, placed.marker, point, prop_size, is_flat)))

    return [
        *prop_batches(shaders().quads, flat_by_rotation, size * scale),
        *world_batch(shaders().segments, edge_lines),
        *prop_batches(shaders().quads, {0: standing}, size * scale),
        *world_batch(shaders().segments, [*dots, *_health_bar_segments(markers, scale)]),
    ]


def _variant_number(placed: _PlacedMarker, keeps_secrets: bool) -> int:
    """Returns the number that picks one of a prop's pictures for a marker."""
    if not keeps_secrets:
        return placed.entity
    # An entity's id tells how many others were created before it, whether they were seen or not.
    return sum(q + 2 * r for q, r in hexes_of(placed.place)) if placed.marker.landmark else 0


def _frame_phase(place: Place) -> float:
    """Returns how far ahead a prop is in its cycle of frames, so that props on neighbouring places are out of step."""
    q, r = middle_of(place)
    return 0.37 * q + 0.71 * r


@cached_until_change
def decal_batches(decals: list[Decal], scale: float) -> list[Batch]:
    """Returns decals, which are the pictures of animations, such as a missile. A decal with no picture is skipped."""
    by_rotation: dict[float, list[PropQuad]] = {}
    for decal in decals:
        quad = decal_quad(decal)
        if quad:
            by_rotation.setdefault(decal.rotation, []).append(quad)
    return list(prop_batches(shaders().quads, by_rotation, scale))


def decal_quad(decal: Decal) -> PropQuad | None:
    catalog = sprite_catalog()
    if decal.prop not in catalog.prop_variants:
        return None
    index = catalog.prop_variants[decal.prop][0]
    x, y = decal.point
    half_width = catalog.entries[index].width * decal.size / 2
    half_height = catalog.entries[index].height * decal.size / 2
    area = x - half_width, y - half_height, x + half_width, y + half_height
    return PropQuad(index, 0, (*area, *WHOLE_TEXTURE, *gl_color(decal.color)[:3], decal.alpha, FULL_LIGHT))


def _visible_markers(
    figures: list[Figure], size: float, area: Rect, tweens: dict[int, Tween]
) -> Iterator[_PlacedMarker]:
    """Yields the markers that are in an area of the world, and not under fog."""
    crowds: dict[Place, list[_Occupant]] = {}
    for place, memory in remembered_scenery():
        if memory.marker:
            crowds.setdefault(place, []).append((_NO_ENTITY, memory.marker))
    for entity, (place, marker) in shown_markers():
        crowds.setdefault(place, []).append((entity, marker))
    for figure in figures:
        crowds.setdefault(figure.pos, []).append((_NO_ENTITY, Marker(figure.prop, figure.color, landmark=True)))

    layout = resource(Layout)
    for place, crowd in crowds.items():
        # Markers that share an edge or a hex corner are spread half as far apart as markers that share a hex.
        spread = 1 if isinstance(place, HexPos) else 0.5
        for (entity, marker), (dx, dy), shrink in _arrange_crowd(crowd, spread):
            tween = tweens.get(entity)
            x, y = tween.point(layout) if tween else surface(place)
            if area.holds((x, y)):
                hop = tween.hop * _HOP_HEIGHT if tween else 0
                yield _PlacedMarker(entity, place, marker, (x + dx * size, y + dy * size), hop, shrink * size)


def _placed_ghosts(ghosts: list[Ghost], size: float) -> Iterator[_PlacedMarker]:
    """Yields a translucent marker for each ghost. A ghost is only a preview, so no real marker makes room for it."""
    for ghost in ghosts:
        marker = esper.try_component(ghost.entity, Marker) if esper.entity_exists(ghost.entity) else None
        if marker:
            red, green, blue, _ = resource(Theme).rgba(marker.color)
            pale = replace(marker, color=f"#{red:02x}{green:02x}{blue:02x}{_GHOST_ALPHA}")
            yield _PlacedMarker(_NO_ENTITY, ghost.place, pale, surface(ghost.place), 0, size)


def _arrange_crowd(crowd: list[_Occupant], spread: float) -> Iterator[tuple[_Occupant, Point, float]]:
    """Spreads out the markers that share a place. Yields each with its offset in world pixels and its relative size.

    Markers with `landmark=True` stand at the back, and the other markers share the space in front of them.
    """
    if len(crowd) == 1:
        yield crowd[0], (0, 0), 1
        return
    landmarks = [(entity, marker) for entity, marker in crowd if marker.landmark]
    units = [(entity, marker) for entity, marker in crowd if not marker.landmark]
    offset = _LANDMARK_OFFSET * spread
    if len(units) == 1:
        # A single unit and the landmark on its hex move to opposite sides, or the two would look like one picture.
        _, marker = units[0]
        unit_x = -offset if marker.riders else offset
        yield from ((landmark, (-1.3 * unit_x, offset), 1) for landmark in landmarks)
        yield units[0], (unit_x, -offset), 1
        return

    yield from ((landmark, (0, offset), 1) for landmark in landmarks)
    center_y = -offset * 0.8 if landmarks else 0
    flattening = 0.55 if landmarks else 0.85
    count = len(units)
    for number, unit in enumerate(sorted(units, key=_riders_first)):
        if count <= _MAX_MARKERS_IN_RING:
            angle = math.pi + number * (math.tau / count)
            radius = _CROWD_RADIUS * spread * min(1, 0.4 + count / 6)
        else:
            # A larger crowd fills the hex in a spiral, like the seeds of a sunflower.
            angle = math.pi + number * _GOLDEN_ANGLE
            radius = _CROWD_RADIUS * spread * (1.4 * math.sqrt((number + 0.5) / count))
        size = max(0.3, 1.1 / math.sqrt(count))
        yield unit, (radius * math.cos(angle), center_y + radius * math.sin(angle) * flattening), size


def _riders_first(occupant: _Occupant) -> tuple[bool, int]:
    """Returns a sort key that puts markers with riders, such as a party, first, and otherwise orders by entity."""
    entity, marker = occupant
    return not marker.riders, entity


@cached_until_change
def _covered_areas(
    markers: list[_PlacedMarker], scale: float, origin: Point
) -> tuple[dict[int, Rect], dict[int, Rect]]:
    """Returns the window areas of the figures and those of the landmarks, by entity. Labels and panels avoid them."""
    figures: dict[int, Rect] = {}
    landmarks: dict[int, Rect] = {}
    left, bottom, right, top = BODY
    for entity, _, marker, foot, _, size in markers:
        if entity != _NO_ENTITY:
            is_scenery = marker.landmark and not esper.has_component(entity, Health)
            areas = landmarks if is_scenery else figures
            x = foot[0] * scale - origin[0]
            y = foot[1] * scale - origin[1]
            factor = size * scale
            areas[entity] = Rect(x + left * factor, y + bottom * factor, x + right * factor, y + top * factor)
    return figures, landmarks


def _props_of(markers: list[_PlacedMarker], nudges: _Nudges) -> Iterator[tuple[_PlacedMarker, str, Point, float]]:
    """Yields every picture to draw for these markers, as (marker, prop id, point in the world, size).

    A marker's own prop comes first, and then its riders, such as the heroes of a party.
    """
    for placed in markers:
        foot_x, foot_y = placed.foot
        for prop, dx, dy, size in _arrange_props(placed.marker.prop, tuple(placed.marker.riders)):
            nudge_x, nudge_y = nudges.get((placed.entity, prop)) or nudges.get((placed.entity, None), (0, 0))
            x = foot_x + (dx + nudge_x) * placed.size
            y = foot_y + (dy + nudge_y + placed.hop) * placed.size
            yield placed, prop, (x, y), size * placed.size


@lru_cache(maxsize=256)
def _arrange_props(own_prop: str, riders: tuple[str, ...]) -> list[_PropSlot]:
    """Returns where a marker's own prop and its riders (such as a party's heroes) stand, from back to front.

    The riders form a shallow V.
    """
    count = len(riders)
    slots = []
    for number, prop in enumerate(riders):
        dx = (number - (count - 1) / 2) * _RIDERS_WIDTH / max(3, count)
        slots.append(_PropSlot(prop, dx, abs(dx) / 3 - 14, _RIDER_SIZE))
    return [_PropSlot(own_prop, 0, 0, 1), *sorted(slots, key=lambda slot: -slot.dy)]


def _prop_instance(entry: CatalogEntry, marker: Marker, point: Point, size: float, is_flat: bool) -> Instance:
    """Returns the row for the `quads` shader that draws a prop standing on `point`, or lying centred on it if flat."""
    left = point[0] - entry.width * size / 2
    right = left + entry.width * size
    if marker.mirrored:
        left, right = right, left
    bottom = point[1] - (entry.height / 2 if is_flat else entry.foot) * size
    return left, bottom, right, bottom + entry.height * size, *WHOLE_TEXTURE, *gl_color(marker.color), FULL_LIGHT


def _rotation_at(place: Place) -> float:
    """Returns the angle in radians that makes a flat prop lie along a hex's edge, or 0 for any other place."""
    if not isinstance(place, Edge):
        return 0
    dx, dy = _edge_vector(place)
    return round(math.atan2(dy, dx), 3)


def _edge_vector(edge: Edge) -> Point:
    """Returns the vector, in world pixels, from the left end to the right end of a shape along a hex's edge."""
    (left_x, left_y), (right_x, right_y) = edge_span(edge, resource(Layout))
    return right_x - left_x, right_y - left_y


@lru_cache(maxsize=4096)
def edge_span(edge: Edge, layout: Layout) -> tuple[Point, Point]:
    """Returns the left and the right end of a shape that lies along an edge, in world pixels."""
    left, right = sorted(layout.edge_ends(edge), key=lambda point: (round(point[0]), point[1]))
    return point_between(left, right, _EDGE_END_GAP), point_between(right, left, _EDGE_END_GAP)


def _placeholder_segments(place: Place, point: Point, color: str, scale: float) -> list[Instance]:
    """Returns an outlined dot, or on an edge an outlined line, for a marker that has no picture."""
    x, y = point
    dx = dy = 0.0
    radius = CORNER_RADIUS if isinstance(place, Corner) else _DOT_RADIUS
    if isinstance(place, Edge):
        dx, dy = (length / 2 for length in _edge_vector(place))
        radius = EDGE_RADIUS
    ends = x - dx, y - dy, x + dx, y + dy
    return [
        (*ends, (radius + _DOT_OUTLINE) * scale, *gl_color("ink"), FULL_LIGHT),
        (*ends, radius * scale, *gl_color(color), FULL_LIGHT),
    ]


def _health_bar_segments(markers: list[_PlacedMarker], scale: float) -> Iterator[Instance]:
    """Yields the line segments of a health bar under each marker whose entity has `HealthBar` and `Health`."""
    for placed in markers:
        if placed.entity == _NO_ENTITY:
            continue
        components = esper.try_components(placed.entity, HealthBar, Health)
        if components:
            bar, health = components
            share = health.current / max(1, health.most)
            yield from bar_segments(placed.foot, share, bar.color, placed.size, scale)


def bar_segments(point: Point, share: float, color: str, size: float, scale: float) -> list[Instance]:
    """Returns the line segments of a bar, such as a health bar, under a point of the world.

    `share` is how full the bar is, from 0 to 1. `size` is a factor for its size, and `scale` is the camera's.
    """
    width = _BAR_WIDTH * size
    left = point[0] - width / 2
    y = point[1] - _BAR_DROP * size
    radius = max(1.5, _BAR_RADIUS * size * scale)
    segments = [(left, y, left + width, y, radius * 1.5, *gl_color("ink"), FULL_LIGHT)]
    if math.isfinite(share) and share > 0:
        segments.append((left, y, left + width * min(share, 1), y, radius, *gl_color(color), FULL_LIGHT))
    return segments


def prop_batches(shader: InstancedShader, by_rotation: dict[float, list[PropQuad]], scale: float) -> Iterator[Batch]:
    """Yields a batch of pictures from the texture atlas for `scale`, for each angle in radians."""
    for rotation, quads in by_rotation.items():
        if quads:
            atlas = sprite_catalog().atlas(scale)
            indices, phases, instances = map(np.array, zip(*quads, strict=True))
            instances[:, UV_COLUMNS] = atlas.uv_rects(indices)
            for batch in world_batch(shader, instances, rotation=rotation):
                batch.texture = atlas.texture
                yield atlas.animated(batch, indices, phases)


def report_misspelt_prop(prop: str) -> None:
    """Tells the player, once, if a shape names an unknown prop whose id is close to a real prop's id.

    Other unknown ids are not reported, because a mod may use one on purpose to get a plain dot.
    """
    checked = sprite_catalog().checked_missing_props
    if not prop or prop in checked or prop in rules().prop:
        return
    checked.add(prop)
    longer_names = (name for name in rules().prop if len(prop) > 3 and name.endswith(prop))
    similar = closest_match(prop, rules().prop) or next(longer_names, None)
    if similar:
        tell(f'There is no prop "{prop}". Did you mean "{similar}"?')
