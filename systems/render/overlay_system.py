"""Draws everything that lies on top of the map and can change in each frame, and finds room for the tags among it."""

import math
from dataclasses import dataclass, field, replace
from functools import cache
from typing import TypeVar

import esper
import numpy as np

from components import Bar, Border, Camera, Figure, Hover, Line, Shape, Tag, Tint, Wash
from components.grid import Point
from components.grid.borders import hexes_of
from components.ui.camera import Rect
from components.ui.looks import Decal
from components.ui.view_state import Shown
from systems import is_known, resource, surface
from systems.core.registries import Displays
from systems.render.animations import floating_tags
from systems.render.gpu import FULL_LIGHT, WHITE, Instance, Rows, gl_color, shaders
from systems.render.markers import draw_decals, draw_markers, entities_on_map
from systems.render.panel_textures import PanelTexture, lay_out_tag, tag_texture_cache
from systems.render.segments import point_between
from systems.render.shapes import bar_segments, border_lines, draw_lines, draw_washes

T = TypeVar("T")

# A tag that is in the way tries positions at least this many screen pixels apart.
_TAG_SEARCH_STEP = 7
# A tag that has moved further than this many screen pixels gets a line that points back to its place.
_LEADER_LINE_DISTANCE = 30


@dataclass
class PendingTags:
    """This frame's tags with their textures. They are drawn later, once the panels that they avoid are placed."""

    tags: list[tuple[Tag, PanelTexture]] = field(default_factory=list)


class OverlaySystem(esper.Processor):
    """Draws tints, markers, and the shapes that the plugins' overlays yield. It leaves tags in `PendingTags`."""

    def process(self, dt: float) -> None:
        camera = resource(Camera)
        textures = tag_texture_cache(camera.interface_scale)
        textures.begin_frame()
        shaders().prepare(daylight=WHITE)
        shapes = [shape for overlay in resource(Displays).overlays for shape in overlay()]
        shapes += floating_tags()

        draw_washes(_tint_washes() + _only(Wash, shapes))
        borders = [line for border in _only(Border, shapes) for line in border_lines(border)]
        draw_lines(borders + _only(Line, shapes), camera.scale, camera.origin)
        draw_markers(_only(Figure, shapes))
        bars = []
        for bar in _only(Bar, shapes):
            bars += bar_segments(camera.to_pixels(*surface(bar.point)), bar.share, bar.color, camera.scale)
        shaders().segments.draw(bars)
        draw_decals(_only(Decal, shapes))

        # Tags are laid out here and not in PanelSystem, so that an error in a mod's tag is blamed on an overlay.
        tags = [replace(tag, point=surface(tag.point)) for tag in _only(Tag, shapes)]
        resource(PendingTags).tags = [(tag, textures.get(lay_out_tag, tag.text, tag.color, tag.icon)) for tag in tags]


def _only(shape_class: type[T], shapes: list[Shape]) -> list[T]:
    return [shape for shape in shapes if isinstance(shape, shape_class)]


def _tint_washes() -> list[Wash]:
    return [
        Wash((place,), tint.color, tint.strength)
        for _, (place, tint) in entities_on_map(Tint)
        if any(map(is_known, hexes_of(place)))
    ]


def hovered_area() -> list[Rect]:
    """Returns the middle of the hovered hex in window pixels, as a list that is empty if no hex is hovered."""
    pos = resource(Hover).pos
    return [resource(Camera).middle_of_hex(surface(pos))] if pos else []


def draw_tags(panel_areas: list[Rect]) -> None:
    """Draws the pending tags, moving each one clear of figures, panels, the hovered hex and the other tags."""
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
    """Sorts the tags that cannot move first. Of the others, a tag that may stray further counts as more important."""
    tag, _ = pending
    return tag.stray > 0, -tag.stray


def _nearest_free_area(area: Rect, max_distance: float, obstacles: list[Rect], window: Rect) -> Rect | None:
    """Returns `area` moved to the nearest position in the window that overlaps no obstacle, or None."""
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
    """Returns offsets (x, y) in rings of twelve, nearest first. The gaps between the rings grow outwards."""
    radii = [_TAG_SEARCH_STEP * ring * (1 + ring / 8) for ring in range(1, 20)]
    angles = np.arange(12) * np.pi / 6 - np.pi / 2
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    rings = [directions * radius for radius in radii if radius <= max_distance]
    return np.concatenate([np.zeros((1, 2)), *rings])


def _leader_line(area: Rect, anchor: Point, color: str) -> Instance:
    """Returns a segment that runs from the nearest point of a tag most of the way to the place that it labels."""
    start = min(max(anchor[0], area.left), area.right), min(max(anchor[1], area.bottom), area.top)
    end = point_between(start, anchor, 0.7)
    return *start, *end, resource(Camera).interface_scale, *gl_color(color), FULL_LIGHT
