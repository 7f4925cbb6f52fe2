"""Places and draws the labels on the map: tags, badges and countdowns. They are drawn last, over the figures."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from components import Badge, Camera, Countdown, Ghost, Hover, Place, Rect, Shown, Tag, Tendril, Trail
from components.grid import Point
from systems import cached_until_change, resource, surface
from systems.render.gpu import FULL_LIGHT, WHITE, Instance, Rows, gl_color, shaders
from systems.render.label_textures import LabelTexture, badge_shrink, label_texture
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


class _AnchoredLabel(NamedTuple):
    """A label, with its texture and its point in world pixels."""

    label: MapLabel
    texture: LabelTexture
    point: Point


@dataclass
class PendingLabels:
    """This frame's labels, each in the area that it asks for. Labels avoid panels, so they wait for those."""

    labels: list[_PlacedLabel] = field(default_factory=list)
    # A countdown keeps clear of these areas of the window, which hold a trail, a tendril or a badge that has a hint.
    # It ignores other badges and only fades over ghosts, since both come and go and would make it jump about.
    busy_areas: list[Rect] = field(default_factory=list)
    ghost_areas: list[Rect] = field(default_factory=list)


def queue_labels(labels: list[MapLabel], courses: list[Trail | Tendril], ghosts: list[Ghost]) -> None:
    """Fills `PendingLabels` from this frame's shapes."""
    camera = resource(Camera)
    scale = camera.scale
    origin = camera.origin
    pending = resource(PendingLabels)
    pending.labels = _wanted_areas(_anchored(labels, camera.interface_scale, badge_shrink()), scale, origin)
    hinted = [label.point for label in labels if isinstance(label, Badge) and label.hint]
    pending.busy_areas, pending.ghost_areas = _hex_middles(_points_to_avoid(courses, hinted, ghosts), scale, origin)


@cached_until_change
def _anchored(labels: list[MapLabel], scale: float, shrink: float) -> list[_AnchoredLabel]:
    anchored = []
    for label in labels:
        point = surface(label.point)
        at_point = label if point is label.point else replace(label, point=point)
        anchored.append(_AnchoredLabel(at_point, label_texture(label, scale, shrink), point))
    return anchored


@cached_until_change
def _points_to_avoid(
    courses: list[Trail | Tendril], hinted: list[Place | Point], ghosts: list[Ghost]
) -> tuple[list[Point], list[Point]]:
    busy = [*(point for course in courses for point in course.points), *hinted]
    return list(map(surface, busy)), [surface(ghost.place) for ghost in ghosts]


@cached_until_change
def _hex_middles(point_lists: Sequence[list[Point]], scale: float, origin: Point) -> Iterator[list[Rect]]:
    """Yields, for each list of points, the window area of the middle of a hex at each. `origin` is the cache's key."""
    left, bottom, right, top = resource(Camera).middle_of_hex((0, 0))
    for points in point_lists:
        in_pixels = ((x * scale, y * scale) for x, y in points)
        yield [Rect(left + x, bottom + y, right + x, top + y) for x, y in in_pixels]


def hovered_area() -> list[Rect]:
    """Returns a list with one rectangle that covers the middle of the hovered hex, or [] if no hex is hovered.

    The rectangle is in window pixels.
    """
    pos = resource(Hover).pos
    return [resource(Camera).middle_of_hex(surface(pos))] if pos else []


def draw_labels(panel_areas: list[Rect], hovered: list[Rect]) -> None:
    """Draws the labels in `PendingLabels`. Those that may move keep clear of markers, panels and other labels."""
    pending = resource(PendingLabels)
    shown = resource(Shown)
    view = resource(Camera).view
    obstacles = [*shown.figures.values(), *shown.landmarks.values(), *panel_areas]
    placed, pointers = _place_labels(pending.labels, obstacles, pending.busy_areas, hovered, view)
    shaders().segments.draw(pointers, daylight=WHITE)
    draw_texture = shaders().draw_texture
    for label, texture, area in placed:
        is_quiet_clock = isinstance(label, Countdown) and not label.change and label.size == 1
        hides_ghost = is_quiet_clock and any(map(area.overlaps, pending.ghost_areas))
        picture = texture.picture.shifted(int(area.left), int(area.bottom))
        draw_texture(texture.texture, picture, alpha=_FADED_ALPHA if hides_ghost else 1)
    shown.labels = [(label, area) for label, _, area in placed]


@cached_until_change
def _place_labels(
    requests: list[_PlacedLabel], obstacles: list[Rect], busy_areas: list[Rect], hovered: list[Rect], view: Rect
) -> tuple[list[_PlacedLabel], list[Instance]]:
    """Returns the labels that have found room, and the lines that point to their places."""
    camera = resource(Camera)
    window = Rect(0, 0, *camera.size)
    interface_scale = camera.interface_scale
    in_window = [wanted for wanted in requests if isinstance(wanted.label, Badge) and window.overlaps(wanted.area)]
    badges = list(_stack_badges(in_window))
    movable = [wanted for wanted in requests if not isinstance(wanted.label, Badge)]
    obstacles = obstacles.copy()
    badge_areas = [badge.area for badge in badges]
    hint_areas = [area for badge, _, area in badges if isinstance(badge, Badge) and badge.hint]
    placed = []
    pointers = []
    for wanted in sorted(movable, key=_placing_order):
        area = None
        if isinstance(wanted.label, Countdown):
            area = _place_countdown(wanted.area, (*obstacles, *busy_areas, *hint_areas), window, interface_scale)
            pointers += _pin(area, wanted.label, view, interface_scale)
        elif isinstance(wanted.label, Tag):
            area = _place_tag(wanted.label, wanted.area, obstacles + badge_areas + hovered)
            pointers += _leader_line(area, wanted.area, wanted.label) if area else []
        if area:
            obstacles.append(area)
            placed.append(_PlacedLabel(wanted.label, wanted.texture, area))
    return placed + badges, pointers


@cached_until_change
def _wanted_areas(labels: Sequence[_AnchoredLabel], scale: float, origin: Point) -> list[_PlacedLabel]:
    """Puts each label in the area of the window that it asks for."""
    wanted = []
    for label, texture, (x, y) in labels:
        left = round(x * scale - origin[0] - texture.width / 2)
        bottom = round((y - label.drop) * scale - origin[1] - texture.height / 2)
        wanted.append(_PlacedLabel(label, texture, Rect(left, bottom, left + texture.width, bottom + texture.height)))
    return wanted


def _stack_badges(badges: list[_PlacedLabel]) -> Iterator[_PlacedLabel]:
    """Puts badges that ask for the same spot one above another, with the middle of the stack on that spot."""
    stacks: dict[object, list[_PlacedLabel]] = {}
    for badge in badges:
        stacks.setdefault((badge.label.point, badge.label.drop), []).append(badge)
    for stack in stacks.values():
        top = round(stack[0].area.middle[1] + sum(badge.texture.height for badge in stack) / 2)
        for badge in stack:
            yield _PlacedLabel(badge.label, badge.texture, badge.area.shifted(0, top - badge.area.top))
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
    return _nearest_free_area(wanted, tag.stray, obstacles, window, camera.interface_scale)


@lru_cache(maxsize=16)
def _place_countdown(wanted: Rect, obstacles: tuple[Rect, ...], window: Rect, scale: float) -> Rect:
    """Returns the area in which to draw a countdown. The area is inside the window, wherever the countdown's place is.

    A countdown does not avoid the hovered hex, because the player must be able to point at it for its hint.
    """
    dx = max(0, -wanted.left) - max(0, wanted.right - window.right)
    dy = max(0, -wanted.bottom) - max(0, wanted.top - window.top)
    in_window = wanted.shifted(dx, dy)
    for stray in _COUNTDOWN_STRAYS:
        reach = in_window.grown(stray * scale)
        area = _nearest_free_area(in_window, stray, list(filter(reach.overlaps, obstacles)), window, scale)
        if area:
            return area
    return in_window


def _nearest_free_area(
    area: Rect, max_distance: float, obstacles: list[Rect], window: Rect, scale: float
) -> Rect | None:
    """Returns `area` moved to the nearest spot in the window that overlaps no obstacle, or None if none is in reach."""
    if window.contains(area) and not any(map(area.overlaps, obstacles)):
        return area
    candidates = np.rint(_search_offsets(max_distance) * scale) + np.array(area)[:, None]
    left, bottom, right, top = candidates
    edges = np.fromiter(chain.from_iterable(obstacles), float).reshape(-1, 4, 1)
    # This array is indexed by [obstacle, candidate].
    overlaps = (left < edges[:, 2]) & (right > edges[:, 0]) & (bottom < edges[:, 3]) & (top > edges[:, 1])
    is_free = ~overlaps.any(axis=0) & (left >= 0) & (bottom >= 0) & (right <= window.right) & (top <= window.top)
    nearest = is_free.argmax()
    return Rect(*candidates[:, nearest].tolist()) if is_free[nearest] else None


@cache
def _search_offsets(max_distance: float) -> Rows:
    """Returns the offsets at which to try placing a label, nearest first, up to `max_distance` pixels away.

    Each column is (x, y, x, y). The offsets lie on rings of twelve points, and the gaps between rings grow outwards.
    """
    radii = [_TAG_SEARCH_STEP * ring * (1 + ring / 8) for ring in range(1, 20)]
    angles = np.arange(12) * np.pi / 6 - np.pi / 2
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    rings = [directions * radius for radius in radii if radius <= max_distance]
    return np.tile(np.concatenate([np.zeros((1, 2)), *rings]), 2).T.copy()


def _pin(area: Rect, countdown: Countdown, view: Rect, interface_scale: float) -> list[Instance]:
    """Returns the outlined line that joins a countdown's dial to its place."""
    camera = resource(Camera)
    x, y = surface(countdown.point)
    anchor = camera.to_pixels(x, y + _PIN_GAP / 4)
    distance = max(1, math.dist(area.middle, anchor))
    # The pin of a place outside the window only shows the direction, or it would seem to end on some other figure.
    length = distance - _PIN_GAP * camera.scale if view.holds((x, y)) else 0.6 * (area.right - area.left)
    share = length / distance
    ends = (*area.middle, *point_between(area.middle, anchor, max(0, share)))
    layers = (("ink", 3), (countdown.color, 1.5))
    return [(*ends, radius * interface_scale, *gl_color(color), FULL_LIGHT) for color, radius in layers]


def _leader_line(area: Rect, wanted: Rect, tag: Tag) -> list[Instance]:
    """Returns a line that runs from a tag most of the way to its place, or [] if the tag is near that place."""
    camera = resource(Camera)
    if math.dist(area.middle, wanted.middle) <= _LEADER_LINE_DISTANCE * camera.interface_scale:
        return []
    x, y = camera.to_pixels(*surface(tag.point))
    start: Point = min(max(x, area.left), area.right), min(max(y, area.bottom), area.top)
    end = point_between(start, (x, y), 0.7)
    return [(*start, *end, camera.interface_scale, *gl_color(tag.color), FULL_LIGHT)]
