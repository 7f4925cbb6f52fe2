"""Draws what lies on top of the map and can change in each frame: washes of colour, lines, borders, markers and tags.

A tag is a short label, such as a site's name. Tags are drawn last, wherever there is room near the place they label.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from itertools import pairwise
from typing import TypeVar

import esper
import numpy as np

from components import Bar, Border, Camera, Corner, Edge, Figure, HexPos, Hover, Layout, Line, Shape, Tag, Tint, Wash
from components.grid import Point
from components.grid.borders import hexes_of
from components.ui.camera import Rect
from components.ui.looks import Decal
from components.ui.view_state import Shown
from systems import is_known, resource, surface
from systems.core.registries import Displays
from systems.render.animations import floating_tags
from systems.render.gpu import FULL_LIGHT, WHITE, Instance, Rows, gl_color, shaders
from systems.render.markers import (
    CORNER_RADIUS,
    EDGE_RADIUS,
    bar_segments,
    draw_decals,
    draw_markers,
    edge_span,
    entities_on_map,
)
from systems.render.panel_textures import PanelTexture, lay_out_tag, tag_texture_cache
from systems.render.segments import point_between
from systems.view.relief import lift_at

T = TypeVar("T")

# When a map label would cover something, other positions are tried for it, at least this many screen pixels apart.
_TAG_SEARCH_STEP = 7
# A map label that was moved further than this many screen pixels gets a line that points back to its place.
_LEADER_LINE_DISTANCE = 30
# When hexes are highlighted with stripes (a `Wash` with `striped`), the stripes are this many world pixels apart.
_STRIPE_PERIOD = 30
# A territory's outline is drawn inside its hexes, inset by this fraction of the way from a hex's corner to its centre.
_BORDER_INSET = 0.06


@dataclass
class PendingTags:
    """This frame's map labels and their textures. Labels avoid panels, so they wait until the panels are placed."""

    tags: list[tuple[Tag, PanelTexture]] = field(default_factory=list)


class OverlaySystem(esper.Processor):
    """Draws tints, markers, and the shapes that the plugins' overlays yield. It queues labels in `PendingTags`."""

    def process(self, dt: float) -> None:
        camera = resource(Camera)
        textures = tag_texture_cache(camera.interface_scale)
        textures.begin_frame()
        shaders().prepare(daylight=WHITE)
        shapes = [shape for overlay in resource(Displays).overlays for shape in overlay()]
        shapes += floating_tags()

        _draw_washes(_tint_washes() + _only(Wash, shapes))
        borders = [line for border in _only(Border, shapes) for line in _border_lines(border)]
        draw_lines(borders + _only(Line, shapes), camera.scale, camera.origin)
        draw_markers(_only(Figure, shapes))
        bars = []
        for bar in _only(Bar, shapes):
            bars += bar_segments(camera.to_pixels(*surface(bar.point)), bar.share, bar.color, camera.scale)
        shaders().segments.draw(bars)
        draw_decals(_only(Decal, shapes))

        # Labels are drawn by PanelSystem, but are laid out here. If a mod's label raises an error, the error message
        # then names the overlays, which is where the label came from.
        tags = [replace(tag, point=surface(tag.point)) for tag in _only(Tag, shapes)]
        resource(PendingTags).tags = [(tag, textures.get(lay_out_tag, tag.text, tag.color, tag.icon)) for tag in tags]


def _only(shape_class: type[T], shapes: list[Shape]) -> list[T]:
    return [shape for shape in shapes if isinstance(shape, shape_class)]


def _tint_washes() -> list[Wash]:
    """Returns a patch of colour (`Wash`) for each entity with a `Tint` that lies on land which the player knows."""
    return [
        Wash((place,), tint.color, tint.strength)
        for _, (place, tint) in entities_on_map(Tint)
        if any(map(is_known, hexes_of(place)))
    ]


def draw_lines(lines: Iterable[Line], scale: float, origin: Point) -> None:
    """Draws lines. A line's point is drawn at the window pixel `point * scale - origin`."""
    radius_per_width = resource(Camera).interface_scale / 2
    segments = []
    for line in lines:
        points = [(x * scale - origin[0], y * scale - origin[1]) for x, y in map(surface, line.points)]
        if line.closed or len(points) == 1:
            points += points[:1]
        style = (line.width * radius_per_width, *gl_color(line.color), FULL_LIGHT)
        segments += [(*start, *end, *style) for start, end in pairwise(points)]
    shaders().segments.draw(segments, daylight=WHITE)


def _draw_washes(washes: Iterable[Wash]) -> None:
    """Fills hexes with translucent colour. A `Wash` on an edge is a thick line, and one on a hex corner is a disc."""
    camera = resource(Camera)
    solid_hexes: list[Instance] = []
    striped_hexes: list[Instance] = []
    segments: list[Instance] = []
    for wash in washes:
        *rgb, alpha = gl_color(wash.color)
        style = (*rgb, alpha * wash.strength, FULL_LIGHT)
        hexes = striped_hexes if wash.striped else solid_hexes
        for place in wash.hexes:
            if isinstance(place, Edge):
                lift = max(map(lift_at, place.hexes))
                start, end = (camera.to_pixels(x, y + lift) for x, y in edge_span(place, resource(Layout)))
                segments.append((*start, *end, EDGE_RADIUS * camera.scale, *style))
                continue
            point = camera.to_pixels(*surface(place))
            if isinstance(place, Corner):
                segments.append((*point, *point, CORNER_RADIUS * camera.scale, *style))
            else:
                hexes.append((*point, *style))
    shaders().hexes.draw(solid_hexes, depth=0, inset=0)
    shaders().hexes.draw(striped_hexes, depth=0, inset=0, stripes=_STRIPE_PERIOD * camera.scale)
    shaders().hexes.set_uniforms(stripes=0)
    shaders().segments.draw(segments)


def _border_lines(border: Border) -> list[Line]:
    """Converts a territory's outline to one line for each hex side, raised to the height of that side's tile."""
    lines = []
    # Two sides that meet at a hex corner may lie at different heights. This dict remembers the first point drawn at
    # each corner, so that a vertical line can join the second point to it.
    raised_corners: dict[tuple[int, int], Point] = {}
    for pos, ends in _border_sides(frozenset(border.hexes), frozenset(border.joins), resource(Layout)):
        lift = lift_at(pos)
        raised_ends = [(x, y + lift) for x, y in ends]
        lines.append(Line(raised_ends, border.color, border.width))
        for (x, y), raised in zip(ends, raised_ends, strict=True):
            other = raised_corners.setdefault((round(x), round(y)), raised)
            if abs(other[1] - raised[1]) > 1:
                lines.append(Line([other, raised], border.color, border.width))
    return lines


@lru_cache(maxsize=64)
def _border_sides(
    hexes: frozenset[HexPos], joins: frozenset[HexPos], layout: Layout
) -> list[tuple[HexPos, tuple[Point, Point]]]:
    """Returns each side of the outline around `hexes`: the hex that it belongs to, and its two ends on level ground.

    No side is drawn between a hex in `hexes` and a hex in `joins`.
    """
    inside = hexes | joins
    sides = []
    for pos in hexes:
        neighbors = pos.neighbors()
        for side, neighbor in enumerate(neighbors):
            if neighbor not in inside:
                start = _border_corner(pos, neighbor, neighbors[side - 1], inside, layout)
                end = _border_corner(pos, neighbor, neighbors[(side + 1) % 6], inside, layout)
                sides.append((pos, (start, end)))
    return sides


def _border_corner(pos: HexPos, outside: HexPos, third: HexPos, inside: frozenset[HexPos], layout: Layout) -> Point:
    """Returns the point at which a territory's outline turns, just inside the corner where three hexes meet.

    `pos` is in the territory, `outside` is not, and `third` may be either. Both sides of the outline that end at this
    corner get the same point.
    """
    corner = layout.to_pixels(*(sum(axis) / 3 for axis in zip(pos, outside, third, strict=True)))
    if third in inside:
        return point_between(corner, layout.center(outside), -_BORDER_INSET)
    return point_between(corner, layout.center(pos), _BORDER_INSET)


def hovered_area() -> list[Rect]:
    """Returns a list with one rectangle that covers the middle of the hovered hex, or [] if no hex is hovered.

    The rectangle is in window pixels.
    """
    pos = resource(Hover).pos
    return [resource(Camera).middle_of_hex(surface(pos))] if pos else []


def draw_tags(panel_areas: list[Rect]) -> None:
    """Draws the labels in `PendingTags`, moving each one clear of markers, panels, the hovered hex and other labels."""
    camera = resource(Camera)
    shown = resource(Shown)
    window = Rect(0, 0, *camera.size)
    obstacles = [*shown.figures.values(), *shown.landmarks.values(), *hovered_area(), *panel_areas]
    placed: list[tuple[Rect, PanelTexture]] = []
    leader_lines = []
    for tag, texture in sorted(resource(PendingTags).tags, key=_placing_order):
        world_x, world_y = surface(tag.point)
        anchor = camera.to_pixels(world_x, world_y)
        x, y = camera.to_pixels(world_x, world_y - tag.drop)
        wanted = Rect(0, 0, texture.width, texture.height).shifted(
            round(x - texture.width / 2), round(y - texture.height / 2)
        )
        if tag.stray and not window.holds(anchor):
            continue
        area = _nearest_free_area(wanted, tag.stray, obstacles, window) if tag.stray else wanted
        if area is None:
            continue
        obstacles.append(area)
        placed.append((area, texture))
        if math.dist(area.middle, (x, y)) > _LEADER_LINE_DISTANCE * camera.interface_scale:
            leader_lines.append(_leader_line(area, anchor, tag.color))
    shaders().segments.draw(leader_lines, daylight=WHITE)
    for area, texture in placed:
        shaders().draw_texture(texture.painted(), int(area.left), int(area.bottom))
    shown.tags = [area for area, _ in placed]


def _placing_order(pending: tuple[Tag, PanelTexture]) -> tuple[bool, float]:
    """Returns a sort key that puts the labels that may not move first, and then those that may move furthest."""
    tag, _ = pending
    return tag.stray > 0, -tag.stray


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


def _leader_line(area: Rect, anchor: Point, color: str) -> Instance:
    """Returns a line that runs from a map label's `area` most of the way to `anchor`, the point that it labels."""
    start = min(max(anchor[0], area.left), area.right), min(max(anchor[1], area.bottom), area.top)
    end = point_between(start, anchor, 0.7)
    return *start, *end, resource(Camera).interface_scale, *gl_color(color), FULL_LIGHT
