"""Places and draws the labels on the map: tags, badges and countdowns. They are drawn last, over the figures."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple

import numpy as np

from components import Badge, Camera, Countdown, Ghost, Hover, Place, Rect, Shape, Shown, Tag, Tendril, Trail
from components.grid import Point
from systems import resource, set_resource, surface
from systems.render.gpu import FULL_LIGHT, WHITE, Instance, Rows, gl_color, shaders
from systems.render.label_textures import LabelTexture, label_texture
from systems.render.segments import point_between

MapLabel = Tag | Badge | Countdown

# When a label would cover something, other positions are tried for it, at least this many screen pixels apart.
_TAG_SEARCH_STEP = 7
# A tag that was moved further than this many screen pixels gets a line that points back to its place.
_LEADER_LINE_DISTANCE = 30
# A countdown looks for room within these many screen pixels. The short search is quick and nearly always enough, and
# the long one takes the countdown past any panel.
_COUNTDOWN_STRAYS = (90, 400)
_FADED_ALPHA = 0.4
# A countdown's pin stops this many world pixels short of the middle of its place.
_PIN_GAP = 110


class _PlacedLabel(NamedTuple):
    """A label, and the area of the window that its texture's body covers."""

    label: MapLabel
    texture: LabelTexture
    area: Rect


@dataclass
class PendingLabels:
    """This frame's labels, each in the area that it asks for. Labels avoid panels, so they wait for those."""

    labels: list[_PlacedLabel] = field(default_factory=list)
    # A countdown keeps clear of these areas of the window, which hold a trail, a tendril or a badge that has a hint.
    # It ignores other badges and only fades over ghosts, since both come and go and would make it jump about.
    busy_areas: list[Rect] = field(default_factory=list)
    ghost_areas: list[Rect] = field(default_factory=list)


def queue_labels(shapes: list[Shape]) -> None:
    """Fills `PendingLabels` from this frame's shapes."""
    camera = resource(Camera)
    pending = []
    for label in (shape for shape in shapes if isinstance(shape, MapLabel)):
        x, y = surface(label.point)
        texture = label_texture(label)
        middle_x, middle_y = camera.to_pixels(x, y - label.drop)
        left = round(middle_x - texture.width / 2)
        bottom = round(middle_y - texture.height / 2)
        area = Rect(left, bottom, left + texture.width, bottom + texture.height)
        pending.append(_PlacedLabel(replace(label, point=(x, y)), texture, area))
    busy_points = [point for shape in shapes if isinstance(shape, Trail | Tendril) for point in shape.points]
    busy_points += [shape.point for shape in shapes if isinstance(shape, Badge) and shape.hint]
    ghost_points = [shape.place for shape in shapes if isinstance(shape, Ghost)]
    set_resource(PendingLabels(pending, _middles_of(busy_points), _middles_of(ghost_points)))


def _middles_of(places: Sequence[Place | Point]) -> list[Rect]:
    camera = resource(Camera)
    around_origin = camera.middle_of_hex((0, 0))
    return [around_origin.shifted(x * camera.scale, y * camera.scale) for x, y in map(surface, places)]


def hovered_area() -> list[Rect]:
    """Returns a list with one rectangle that covers the middle of the hovered hex, or [] if no hex is hovered.

    The rectangle is in window pixels.
    """
    pos = resource(Hover).pos
    return [resource(Camera).middle_of_hex(surface(pos))] if pos else []


def draw_labels(panel_areas: list[Rect]) -> None:
    """Draws the labels in `PendingLabels`. Those that may move keep clear of markers, panels and other labels."""
    pending = resource(PendingLabels)
    window = Rect(0, 0, *resource(Camera).size)
    in_window = [wanted for wanted in pending.labels if window.overlaps(wanted.area)]
    badges = list(_stack_badges([wanted for wanted in in_window if isinstance(wanted.label, Badge)]))
    movable, pointers = _place_tags_and_countdowns(pending, badges, panel_areas)
    shaders().segments.draw(pointers, daylight=WHITE)
    placed = [*movable, *badges]
    for label, texture, area in placed:
        is_quiet_clock = isinstance(label, Countdown) and not label.change and label.size == 1
        hides_ghost = is_quiet_clock and any(map(area.overlaps, pending.ghost_areas))
        corner = int(area.left) - texture.margin, int(area.bottom) - texture.margin
        shaders().draw_texture(texture.texture, *corner, alpha=_FADED_ALPHA if hides_ghost else 1)
    resource(Shown).labels = [(label, area) for label, _, area in placed]


def _place_tags_and_countdowns(
    pending: PendingLabels, badges: list[_PlacedLabel], panel_areas: list[Rect]
) -> tuple[list[_PlacedLabel], list[Instance]]:
    """Returns the tags and countdowns that have found room, and the lines that point from them to their places."""
    shown = resource(Shown)
    obstacles = [*shown.figures.values(), *shown.landmarks.values(), *panel_areas]
    badge_areas = [badge.area for badge in badges]
    hint_areas = [area for badge, _, area in badges if isinstance(badge, Badge) and badge.hint]
    placed = []
    pointers = []
    for wanted in sorted(pending.labels, key=_placing_order):
        area = None
        if isinstance(wanted.label, Countdown):
            area = _place_countdown(wanted.area, [*obstacles, *pending.busy_areas, *hint_areas])
            pointers += _pin(area, wanted.label)
        elif isinstance(wanted.label, Tag):
            area = _place_tag(wanted.label, wanted.area, obstacles + badge_areas)
            pointers += _leader_line(area, wanted.area, wanted.label) if area else []
        if area:
            obstacles.append(area)
            placed.append(wanted._replace(area=area))
    return placed, pointers


def _stack_badges(badges: list[_PlacedLabel]) -> Iterator[_PlacedLabel]:
    """Puts badges that ask for the same spot one above another, with the middle of the stack on that spot."""
    stacks: dict[object, list[_PlacedLabel]] = {}
    for badge in badges:
        stacks.setdefault((badge.label.point, badge.label.drop), []).append(badge)
    for stack in stacks.values():
        top = round(stack[0].area.middle[1] + sum(badge.texture.height for badge in stack) / 2)
        for badge in stack:
            yield badge._replace(area=badge.area.shifted(0, top - badge.area.top))
            top -= badge.texture.height


def _placing_order(wanted: _PlacedLabel) -> tuple[bool, float]:
    """Returns a sort key that puts the labels that may not move first, and then those that may move furthest."""
    stray = wanted.label.stray if isinstance(wanted.label, Tag) else max(_COUNTDOWN_STRAYS)
    return stray > 0, -stray


def _place_tag(tag: Tag, wanted: Rect, obstacles: list[Rect]) -> Rect | None:
    """Returns the area in which to draw a tag, or None if the tag may move but finds no room."""
    if not tag.stray:
        return wanted
    camera = resource(Camera)
    window = Rect(0, 0, *camera.size)
    if not window.holds(camera.to_pixels(*surface(tag.point))):
        return None
    return _nearest_free_area(wanted, tag.stray, [*obstacles, *hovered_area()], window)


def _place_countdown(wanted: Rect, obstacles: list[Rect]) -> Rect:
    """Returns the area in which to draw a countdown. The area is inside the window, wherever the countdown's place is.

    A countdown does not avoid the hovered hex, because the player must be able to point at it for its hint.
    """
    window = Rect(0, 0, *resource(Camera).size)
    dx = max(0, -wanted.left) - max(0, wanted.right - window.right)
    dy = max(0, -wanted.bottom) - max(0, wanted.top - window.top)
    in_window = wanted.shifted(dx, dy)
    for stray in _COUNTDOWN_STRAYS:
        reach = in_window.grown(stray * resource(Camera).interface_scale)
        area = _nearest_free_area(in_window, stray, list(filter(reach.overlaps, obstacles)), window)
        if area:
            return area
    return in_window


def _nearest_free_area(area: Rect, max_distance: float, obstacles: list[Rect], window: Rect) -> Rect | None:
    """Returns `area` moved to the nearest spot in the window that overlaps no obstacle, or None if none is in reach."""
    if window.contains(area) and not any(map(area.overlaps, obstacles)):
        return area
    offsets = np.rint(_search_offsets(max_distance) * resource(Camera).interface_scale)
    candidates = area + np.tile(offsets, 2)
    # Each of these four arrays holds one corner (x, y) for each rectangle: its bottom left or its top right.
    lows, highs = np.hsplit(candidates, 2)
    obstacle_lows, obstacle_highs = np.hsplit(np.array(obstacles).reshape(-1, 4), 2)
    # This array is indexed by [candidate, obstacle, axis]. Two rectangles overlap if they do so on both axes.
    axis_overlaps = (lows[:, None] < obstacle_highs) & (highs[:, None] > obstacle_lows)
    is_blocked = np.any(axis_overlaps.all(axis=2), axis=1)
    in_window = (lows >= 0).all(axis=1) & (highs <= (window.right, window.top)).all(axis=1)
    is_free = in_window & ~is_blocked
    return Rect(*candidates[is_free.argmax()].tolist()) if is_free.any() else None


@cache
def _search_offsets(max_distance: float) -> Rows:
    """Returns the offsets (x, y) at which to try placing a label, nearest first, up to `max_distance` pixels away.

    The offsets lie on rings of twelve points, and the gaps between the rings grow outwards.
    """
    radii = [_TAG_SEARCH_STEP * ring * (1 + ring / 8) for ring in range(1, 20)]
    angles = np.arange(12) * np.pi / 6 - np.pi / 2
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    rings = [directions * radius for radius in radii if radius <= max_distance]
    return np.concatenate([np.zeros((1, 2)), *rings])


def _pin(area: Rect, countdown: Countdown) -> list[Instance]:
    """Returns the outlined line that joins a countdown's dial to its place."""
    camera = resource(Camera)
    x, y = surface(countdown.point)
    anchor = camera.to_pixels(x, y + _PIN_GAP / 4)
    distance = max(1, math.dist(area.middle, anchor))
    # The pin of a place outside the window only shows the direction, or it would seem to end on some other figure.
    length = distance - _PIN_GAP * camera.scale if camera.view.holds((x, y)) else 0.6 * (area.right - area.left)
    share = length / distance
    ends = (*area.middle, *point_between(area.middle, anchor, max(0, share)))
    layers = (("ink", 3), (countdown.color, 1.5))
    return [(*ends, radius * camera.interface_scale, *gl_color(color), FULL_LIGHT) for color, radius in layers]


def _leader_line(area: Rect, wanted: Rect, tag: Tag) -> list[Instance]:
    """Returns a line that runs from a tag most of the way to its place, or [] if the tag is near that place."""
    camera = resource(Camera)
    if math.dist(area.middle, wanted.middle) <= _LEADER_LINE_DISTANCE * camera.interface_scale:
        return []
    x, y = camera.to_pixels(*surface(tag.point))
    start: Point = min(max(x, area.left), area.right), min(max(y, area.bottom), area.top)
    end = point_between(start, (x, y), 0.7)
    return [(*start, *end, camera.interface_scale, *gl_color(tag.color), FULL_LIGHT)]
