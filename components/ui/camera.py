"""The camera, and the rectangles in which it measures areas. `Camera` explains the three kinds of pixel."""

from dataclasses import dataclass
from typing import NamedTuple

from components.grid import Layout, Orientation, Point


class Rect(NamedTuple):
    """An axis-aligned rectangle, with y up."""

    left: float
    bottom: float
    right: float
    top: float

    @property
    def middle(self) -> Point:
        """Returns the centre of the rectangle."""
        return (self.left + self.right) / 2, (self.bottom + self.top) / 2

    def holds(self, point: Point) -> bool:
        """Returns whether a point lies inside. The left and bottom edges count as inside, and the others do not."""
        x, y = point
        return self.left <= x < self.right and self.bottom <= y < self.top

    def overlaps(self, other: "Rect") -> bool:
        """Returns whether the two rectangles share some area. Touching at an edge does not count."""
        return (
            self.left < other.right and other.left < self.right and self.bottom < other.top and other.bottom < self.top
        )

    def contains(self, other: "Rect") -> bool:
        """Returns whether `other` lies wholly inside this rectangle."""
        return (
            self.left <= other.left
            and other.right <= self.right
            and self.bottom <= other.bottom
            and other.top <= self.top
        )

    def grown(self, by: float) -> "Rect":
        """Returns a copy with each edge moved outwards by `by`, or inwards if that is negative."""
        return Rect(self.left - by, self.bottom - by, self.right + by, self.top + by)

    def shifted(self, dx: float, dy: float) -> "Rect":
        """Returns a copy that is moved by (dx, dy)."""
        return Rect(self.left + dx, self.bottom + dy, self.right + dx, self.top + dy)

    def within(self, other: "Rect") -> "Rect":
        """Returns the intersection of the two rectangles. If they are apart, its width or its height is negative."""
        return Rect(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))

    def joined(self, other: "Rect") -> "Rect":
        """Returns the smallest rectangle that contains both rectangles."""
        return Rect(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))


# The size of a hex in world pixels. Both layouts are a little squashed, as if the map were seen from the south.
LAYOUTS: dict[Orientation, Layout] = {"pointy": Layout("pointy", 240, 240), "flat": Layout("flat", 272, 208)}

NEAREST_ZOOM = 1.0
PLAY_ZOOM = 0.4
"""The camera's usual `zoom` during play."""
FURTHEST_ZOOM = 0.0125
"""The camera's smallest `zoom`, at which the most land shows."""
BODY = Rect(-72, -30, 72, 125)
"""The area that a figure covers, in world pixels relative to the centre of its hex."""

# Panels and text labels keep clear of a square that reaches this many world pixels from the centre of the hovered hex.
_HEX_MIDDLE_RADIUS = 55
# Window sizes, in logical pixels. Below the minimum, the interface shrinks to fit.
_USUAL_WIDTH = 1280
_USUAL_HEIGHT = 720
_MIN_INTERFACE_WIDTH = 1024
_MIN_INTERFACE_HEIGHT = 640
_MIN_INTERFACE_SCALE = 0.25


@dataclass
class Camera:
    """A resource that says which part of the world the window shows. Set `goal` to pan, and call `zoom_by` to zoom.

    World pixels measure the map, on which a pointy hex is 240 wide. Logical pixels measure the window from its bottom
    left, as the mouse does. Physical pixels are those of the framebuffer. In all three, y points up.
    """

    x: float = 0
    """(x, y) is the point of the map that lies at the centre of the window, in world pixels."""
    y: float = 0
    zoom: float = PLAY_ZOOM
    """The number of logical pixels to one world pixel."""
    width: float = _USUAL_WIDTH
    """The window's size in logical pixels is `width` by `height`."""
    height: float = _USUAL_HEIGHT
    pixel_ratio: float = 1
    """The number of physical pixels to one logical pixel, such as 2 on a high-density screen."""
    goal: Point | None = None
    """A point in world pixels to which the camera pans smoothly, or None."""
    goal_zoom: float = PLAY_ZOOM
    """The value that `zoom` smoothly approaches."""
    pivot: Point | None = None
    """The point in logical pixels that stays still during a zoom. None means the centre of the window."""
    wanted_interface_scale: float = 1
    """The player's setting for the size of panels and text."""

    @property
    def size(self) -> tuple[int, int]:
        """Returns the window's width and height in physical pixels."""
        return max(1, round(self.width * self.pixel_ratio)), max(1, round(self.height * self.pixel_ratio))

    @property
    def window_scale(self) -> float:
        """Returns how many times larger than 1280 × 720 the window is, rounded down to a quarter, and at least 1.

        The map and the interface are both enlarged by this factor.
        """
        factor = min(self.width / _USUAL_WIDTH, self.height / _USUAL_HEIGHT)
        return max(1, int(4 * factor) / 4)

    @property
    def interface_scale(self) -> float:
        """Returns the factor from the theme's sizes to physical pixels. It is lowered if the panels would not fit."""
        wanted = self.wanted_interface_scale * self.window_scale
        largest_that_fits = min(self.width / _MIN_INTERFACE_WIDTH, self.height / _MIN_INTERFACE_HEIGHT)
        return max(_MIN_INTERFACE_SCALE, min(wanted, largest_that_fits)) * self.pixel_ratio

    @property
    def scale(self) -> float:
        """Returns the number of physical pixels to one world pixel."""
        return self.zoom * self.pixel_ratio

    @property
    def origin(self) -> tuple[int, int]:
        """Returns where the window's bottom left corner lies on the map, in world pixels multiplied by `scale`.

        The result is rounded to whole physical pixels, which keeps the map sharp while it pans.
        """
        return (
            round((self.x * self.zoom - self.width / 2) * self.pixel_ratio),
            round((self.y * self.zoom - self.height / 2) * self.pixel_ratio),
        )

    @property
    def view(self) -> Rect:
        """Returns the visible part of the world, in world pixels."""
        left, bottom = self.origin
        scale = self.scale
        right = left + self.width * self.pixel_ratio
        top = bottom + self.height * self.pixel_ratio
        return Rect(left / scale, bottom / scale, right / scale, top / scale)

    def to_world(self, x: float, y: float) -> Point:
        """Converts a point in the window's logical pixels, such as the mouse's, to world pixels."""
        left, bottom = self.origin
        return (x * self.pixel_ratio + left) / self.scale, (y * self.pixel_ratio + bottom) / self.scale

    def to_pixels(self, x: float, y: float) -> Point:
        """Converts a point in world pixels to the window's physical pixels."""
        left, bottom = self.origin
        return x * self.scale - left, y * self.scale - bottom

    def area_in_pixels(self, area: Rect) -> Rect:
        """Converts a rectangle in world pixels to the window's physical pixels."""
        return Rect(*self.to_pixels(area.left, area.bottom), *self.to_pixels(area.right, area.top))

    def middle_of_hex(self, center: Point) -> Rect:
        """For the engine's own use. Returns the middle part of a hex, which panels and text labels must not cover.

        `center` is the hex's centre in world pixels, and the result is in physical pixels.
        """
        return self.area_in_pixels(Rect(*center, *center).grown(_HEX_MIDDLE_RADIUS))

    def resize(self, width: float, height: float, pixel_ratio: float) -> None:
        """For the engine's own use. Takes the window's new size in logical pixels.

        If that changes `window_scale`, the zoom follows at once.
        """
        old_scale = self.window_scale
        self.width = width
        self.height = height
        self.pixel_ratio = pixel_ratio
        if self.window_scale != old_scale:
            self.zoom_by(self.window_scale / old_scale)
            self.zoom = self.goal_zoom

    def keep_in_view(self, point: Point, leash: float) -> None:
        """Starts the shortest pan that brings a point in world pixels near the centre of the window.

        `leash` is how far from the centre the point may stay, as a fraction of the window's width and height.
        """
        x, y = point
        goal_x, goal_y = self.goal or (self.x, self.y)
        slack_x = leash * self.width / self.zoom
        slack_y = leash * self.height / self.zoom
        goal_x = min(max(goal_x, x - slack_x), x + slack_x)
        goal_y = min(max(goal_y, y - slack_y), y + slack_y)
        self.goal = (goal_x, goal_y)

    def pan(self, dx: float, dy: float) -> None:
        """Moves the camera at once by (dx, dy) logical pixels, and cancels any pan towards `goal`."""
        self.x += dx / self.zoom
        self.y += dy / self.zoom
        self.goal = None

    def zoom_by(self, factor: float, pivot: Point | None = None) -> None:
        """Starts a smooth zoom. A `factor` above 1 zooms in.

        The point of the map that lies under `pivot`, in logical pixels, stays still on the screen. The default pivot is
        the centre of the window.
        """
        self.goal_zoom = min(NEAREST_ZOOM, max(FURTHEST_ZOOM, self.goal_zoom * factor))
        self.pivot = pivot

    def set_zoom(self, zoom: float) -> None:
        """Changes the zoom at once, and keeps `pivot` still. For a smooth zoom, call `zoom_by` instead."""
        if self.pivot:
            pivot_x, pivot_y = self.pivot
            shift = 1 / self.zoom - 1 / zoom
            self.x += (pivot_x - self.width / 2) * shift
            self.y += (pivot_y - self.height / 2) * shift
        self.zoom = zoom
