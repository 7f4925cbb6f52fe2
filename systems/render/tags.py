"""Finds room for each tag, clear of figures, panels, the hovered hex and the other tags."""

from dataclasses import dataclass, field
from functools import cache

import numpy as np
from numpy.typing import NDArray

from components import Camera, Hover, Tag
from components.grid import Point
from components.ui.camera import Rect
from components.ui.view_state import Shown
from systems import resource, surface
from systems.render.brushes import WHITE, brushes, shade
from systems.render.plates import Plate

# In screen pixels: how far apart the places are that a tag tries, and from how far it is tied to its own by a line.
_STEP, _TIED_BEYOND = 7, 30


@dataclass
class TagsToPlace:
    """The overlays' tags, each with its plate. They wait until the panels have their places."""

    tags: list[tuple[Tag, Plate]] = field(default_factory=list)


def hovered_area() -> list[Rect]:
    pos = resource(Hover).pos
    return [resource(Camera).middle_of_hex(surface(pos))] if pos else []


def draw_tags(panels: list[Rect]) -> None:
    camera, shown, ties = resource(Camera), resource(Shown), list[tuple[float, ...]]()
    window, placed = Rect(0, 0, *camera.size), list[tuple[Rect, Plate]]()
    taken = [*shown.figures.values(), *shown.landmarks.values(), *hovered_area(), *panels]
    # Those that cannot move come first, and then those that may go furthest, since they matter most.
    for tag, plate in sorted(resource(TagsToPlace).tags, key=lambda pair: (pair[0].stray > 0, -pair[0].stray)):
        (x, y), (width, height) = surface(tag.point), plate.size
        own, (x, y) = camera.to_pixels(x, y), camera.to_pixels(x, y - tag.drop)
        area: Rect | None = Rect(0, 0, width, height).shifted(round(x - width / 2), round(y - height / 2))
        if area and tag.stray:
            area = _room(area, tag.stray, taken, window) if window.holds(own) else None
        if area:
            taken.append(area)
            placed.append((area, plate))
            if np.hypot(area.middle[0] - x, area.middle[1] - y) > _TIED_BEYOND * camera.interface_scale:
                ties.append(_tie(area, own, tag.color))
    brushes().strokes.draw(ties, daylight=WHITE)
    for area, plate in placed:
        brushes().stamp_whole(plate.texture(), int(area.left), int(area.bottom))
    shown.tags = [area for area, _ in placed]


def _room(area: Rect, stray: float, taken: list[Rect], window: Rect) -> Rect | None:
    """The nearest place that is clear."""
    if window.contains(area) and not any(map(area.overlaps, taken)):
        return area
    steps = np.rint(_steps(stray) * resource(Camera).interface_scale)
    tries, others = area + np.tile(steps, 2), np.array([*taken, (0, 0, 0, 0)])
    hits = ((tries[:, None, :2] < others[:, 2:]) & (tries[:, None, 2:] > others[:, :2])).all(axis=2).any(axis=1)
    clear = ~hits & (tries[:, :2] >= 0).all(axis=1) & (tries[:, 2:] <= window[2:]).all(axis=1)
    return Rect(*tries[clear.argmax()].tolist()) if clear.any() else None


@cache
def _steps(stray: float) -> NDArray[np.float64]:
    """The nearest first. Further out they lie further apart."""
    rings = [_STEP * ring * (1 + ring / 8) for ring in range(1, 20)]
    angles = np.arange(12) * np.pi / 6 - np.pi / 2
    ways = np.column_stack([np.cos(angles), np.sin(angles)])
    return np.concatenate([np.zeros((1, 2)), *(ways * far for far in rings if far <= stray)])


def _tie(area: Rect, own: Point, color: str) -> tuple[float, ...]:
    x, y = min(max(own[0], area.left), area.right), min(max(own[1], area.bottom), area.top)
    end = x + (own[0] - x) * 0.7, y + (own[1] - y) * 0.7
    return x, y, *end, resource(Camera).interface_scale, *shade(color), 1
