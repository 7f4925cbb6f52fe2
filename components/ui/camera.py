"""A rectangle, with y up.
Which part of the world the window shows."""

from dataclasses import dataclass
from typing import NamedTuple

from components.grid import Layout, Orientation, Point


class Rect(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @property
    def middle(self) -> Point:
        return (self.left + self.right) / 2, (self.bottom + self.top) / 2

    def holds(self, point: Point) -> bool:
        return self.left <= point[0] < self.right and self.bottom <= point[1] < self.top

    def overlaps(self, other: "Rect") -> bool:
        return (
            self.left < other.right and other.left < self.right and self.bottom < other.top and other.bottom < self.top
        )

    def contains(self, other: "Rect") -> bool:
        return self.joined(other) == self

    def grown(self, by: float) -> "Rect":
        return Rect(self.left - by, self.bottom - by, self.right + by, self.top + by)

    def shifted(self, dx: float, dy: float) -> "Rect":
        return Rect(self.left + dx, self.bottom + dy, self.right + dx, self.top + dy)

    def within(self, other: "Rect") -> "Rect":
        """The part that both have. If there is none, its edges have crossed."""
        return Rect(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))

    def joined(self, other: "Rect") -> "Rect":
        return Rect(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))


# World pixels: a hex's size at the nearest zoom. Both are a little squashed, as if seen from the south.
LAYOUTS: dict[Orientation, Layout] = {"pointy": Layout("pointy", 240, 240), "flat": Layout("flat", 272, 208)}

NEAREST_ZOOM = 1.0
PLAY_ZOOM = 0.4
FURTHEST_ZOOM = 0.0125
SMALLEST_INTERFACE = (1024, 640)
# In world pixels from the middle of a hex: the part of it, and of a figure on it, that nothing may hide.
_MIDDLE_OF_HEX = 55
BODY = Rect(-72, -30, 72, 125)


@dataclass
class Camera:
    """Screen points are in the window's logical pixels, from its bottom left. `x, y` is the centre."""

    x: float = 0
    y: float = 0
    zoom: float = PLAY_ZOOM
    width: float = 1280
    height: float = 720
    pixel_ratio: float = 1
    goal: Point | None = None
    goal_zoom: float = PLAY_ZOOM
    pivot: Point | None = None
    wanted_interface_scale: float = 1

    @property
    def size(self) -> tuple[int, int]:
        """In physical pixels."""
        return max(1, round(self.width * self.pixel_ratio)), max(1, round(self.height * self.pixel_ratio))

    @property
    def window_scale(self) -> float:
        """How much larger than the usual the window is, in quarters. Everything grows with it."""
        return max(1, int(4 * min(self.width / 1280, self.height / 720)) / 4)

    @property
    def interface_scale(self) -> float:
        """Physical pixels to one of the theme's. The interface shrinks before it would overflow."""
        fits = min(self.width / SMALLEST_INTERFACE[0], self.height / SMALLEST_INTERFACE[1])
        return max(0.25, min(self.wanted_interface_scale * self.window_scale, fits)) * self.pixel_ratio

    @property
    def scale(self) -> float:
        """Physical pixels to a world pixel."""
        return self.zoom * self.pixel_ratio

    @property
    def origin(self) -> tuple[int, int]:
        """The window's bottom left in the scaled world. Whole pixels keep the map sharp while it pans."""
        return (
            round((self.x * self.zoom - self.width / 2) * self.pixel_ratio),
            round((self.y * self.zoom - self.height / 2) * self.pixel_ratio),
        )

    def to_world(self, x: float, y: float) -> Point:
        left, bottom = self.origin
        return (x * self.pixel_ratio + left) / self.scale, (y * self.pixel_ratio + bottom) / self.scale

    def to_pixels(self, x: float, y: float) -> Point:
        """From the world to the window's physical pixels."""
        left, bottom = self.origin
        return x * self.scale - left, y * self.scale - bottom

    @property
    def view(self) -> Rect:
        """The part of the world that shows."""
        return Rect(*self.to_world(0, 0), *self.to_world(self.width, self.height))

    def area_in_pixels(self, area: Rect) -> Rect:
        return Rect(*self.to_pixels(area.left, area.bottom), *self.to_pixels(area.right, area.top))

    def middle_of_hex(self, center: Point) -> Rect:
        """In the window's physical pixels: the part of the hex round a world point that nothing may hide."""
        return self.area_in_pixels(Rect(*center, *center).grown(_MIDDLE_OF_HEX))

    def resize(self, width: float, height: float, pixel_ratio: float) -> None:
        before, self.width, self.height, self.pixel_ratio = self.window_scale, width, height, pixel_ratio
        if self.window_scale != before:
            self.zoom_by(self.window_scale / before)
            self.zoom = self.goal_zoom

    def keep_in_view(self, point: Point, leash: float) -> None:
        """Ease just so far that a world point is within this share of the window from the centre."""
        (x, y), (from_x, from_y) = point, self.goal or (self.x, self.y)
        across, up = leash * self.width / self.zoom, leash * self.height / self.zoom
        self.goal = (min(max(from_x, x - across), x + across), min(max(from_y, y - up), y + up))

    def pan(self, dx: float, dy: float) -> None:
        """Move by screen pixels."""
        self.x += dx / self.zoom
        self.y += dy / self.zoom
        self.goal = None

    def zoom_by(self, factor: float, pivot: Point | None = None) -> None:
        """Ease to another zoom, keeping still what lies at the screen point `pivot` (the centre)."""
        self.goal_zoom = min(NEAREST_ZOOM, max(FURTHEST_ZOOM, self.goal_zoom * factor))
        self.pivot = pivot

    def set_zoom(self, zoom: float) -> None:
        if self.pivot:
            shift = 1 / self.zoom - 1 / zoom
            self.x += (self.pivot[0] - self.width / 2) * shift
            self.y += (self.pivot[1] - self.height / 2) * shift
        self.zoom = zoom
