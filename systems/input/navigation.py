"""The systems that move the camera and the keyboard's cursor over the map.

The cursor is a hex that the player selects with keys, as an alternative to pointing with the mouse.
"""

import math

import esper

from components import Controls, HexPos
from components.grid import DIRECTIONS, Layout, OffsetLayout
from components.resources import Home
from components.ui.camera import FURTHEST_ZOOM, NEAREST_ZOOM, Camera
from components.ui.settings import Settings
from components.ui.view_state import Clock, Hotspots, Intent, Pointer
from systems import resource, surface, try_resource

# These map the names of key bindings to directions on the screen, with y up.
CURSOR_MOVES = {"cursor up": (0, 1), "cursor left": (-1, 0), "cursor down": (0, -1), "cursor right": (1, 0)}
_PAN_DIRECTIONS = {"pan left": (-1, 0), "pan right": (1, 0), "pan up": (0, 1), "pan down": (0, -1)}

_PAN_PIXELS_PER_SECOND = 900
# When keys pan the camera, a frame's duration is capped at this, so that one slow frame cannot make the view jump.
_MAX_PAN_SECONDS = 0.1
_ZOOM_PER_PRESS = 2**0.5
# The camera eases toward its goal: the remaining distance shrinks by the factor e in this many seconds.
_ZOOM_EASE_SECONDS = 0.07
_PAN_EASE_SECONDS = 3 * _ZOOM_EASE_SECONDS
# Exponential easing alone would never quite reach its goal, and the map looks blurred until a zoom has finished. So a
# constant speed is added. It is in log(zoom) per second for zooming, and in screen pixels per second for panning.
_MIN_ZOOM_SPEED = 0.8
_MIN_PAN_SPEED = 30
# When the camera follows the keyboard's cursor, it brings the cursor to within this fraction of the window's size from
# the window's centre.
_CURSOR_LEASH = 0.2
# When the camera zooms to fit the game's starting area (`Home.radius`), it adds a margin of this many hexes.
_HOME_MARGIN_HEXES = 1.3


class CameraSystem(esper.Processor):
    """Pans and zooms the Camera by the keys in Controls, returns it to the Home hex, and eases it toward its goal."""

    def __init__(self) -> None:
        self._has_jumped_home = False

    def process(self, dt: float) -> None:
        camera = resource(Camera)
        controls = resource(Controls)
        home = try_resource(Home)
        if home and not self._has_jumped_home:
            _jump_home(camera, home)
            self._has_jumped_home = True
        if home and controls.pressed("home"):
            camera.goal = resource(Layout).center(home.pos)
            if home.radius:
                camera.zoom_by(_zoom_to_fit(home.radius) / camera.goal_zoom)
        for name, (dx, dy) in _PAN_DIRECTIONS.items():
            if name in controls.held or controls.pressed(name):
                pixels = _PAN_PIXELS_PER_SECOND * min(dt, _MAX_PAN_SECONDS)
                camera.pan(dx * pixels, dy * pixels)
        for intent in controls.intents:
            if intent.action == "zoom in":
                camera.zoom_by(_ZOOM_PER_PRESS)
            elif intent.action == "zoom out":
                camera.zoom_by(1 / _ZOOM_PER_PRESS)
        if camera.goal or camera.zoom != camera.goal_zoom:
            resource(Clock).stay_awake(0.2)
            _ease_toward_goal(camera, math.inf if resource(Settings).reduced_motion else dt)


def _jump_home(camera: Camera, home: Home) -> None:
    """Centres the camera on the game's starting hex at once, and zooms to fit `home.radius` if that is set."""
    camera.x, camera.y = resource(Layout).center(home.pos)
    if home.radius:
        camera.zoom = _zoom_to_fit(home.radius)
    camera.goal_zoom = camera.zoom


def _zoom_to_fit(radius: int) -> float:
    """Returns the zoom at which a hexagon of hexes with this radius fits the window, with a margin."""
    camera = resource(Camera)
    extent = radius + _HOME_MARGIN_HEXES
    xs, ys = zip(*(resource(Layout).to_pixels(q * extent, r * extent) for q, r in DIRECTIONS), strict=True)
    zoom: float = min(camera.width / 2 / max(xs), camera.height / 2 / max(ys))
    return max(FURTHEST_ZOOM, min(NEAREST_ZOOM, zoom))


def _ease_toward_goal(camera: Camera, dt: float) -> None:
    """Moves the camera's zoom and position smoothly toward their goals, by `dt` seconds' worth."""
    if camera.zoom != camera.goal_zoom:
        log_gap = math.log(camera.zoom / camera.goal_zoom)
        remaining = max(0, abs(log_gap) * math.exp(-dt / _ZOOM_EASE_SECONDS) - _MIN_ZOOM_SPEED * dt)
        camera.set_zoom(camera.goal_zoom * math.exp(math.copysign(remaining, log_gap)))
    if camera.goal:
        goal_x, goal_y = camera.goal
        pixels_left = math.dist(camera.goal, (camera.x, camera.y)) * camera.zoom
        eased_share = 1 - math.exp(-dt / _PAN_EASE_SECONDS)
        share = min(1, eased_share + _MIN_PAN_SPEED * dt / max(pixels_left, 1e-6))
        camera.x += (goal_x - camera.x) * share
        camera.y += (goal_y - camera.y) * share
        if share == 1:
            camera.goal = None


class CursorSystem(esper.Processor):
    """Reads Controls. Moves the Pointer's keyboard cursor from hex to hex, and has the Camera keep it in view."""

    def process(self, dt: float) -> None:
        pointer = resource(Pointer)
        controls = resource(Controls)
        for index, (action, _) in enumerate(controls.intents):
            if action == "home" and pointer.cursor:
                pointer.cursor = _home_hex()
            elif isinstance(action, str) and action in CURSOR_MOVES:
                pointer.cursor = _step_on_screen(pointer.cursor or _home_hex(), *CURSOR_MOVES[action])
                _follow_cursor(pointer.cursor)
            elif pointer.cursor:
                # Aim this request at the cursor's current hex, because an earlier key in the same frame may have moved
                # the cursor.
                controls.intents[index] = Intent(action, surface(pointer.cursor))


def _follow_cursor(pos: HexPos) -> None:
    """Pans the camera to the keyboard's cursor, but only if the cursor has gone under a panel or out of the window."""
    camera = resource(Camera)
    x, y = (pixels / camera.pixel_ratio for pixels in camera.to_pixels(*surface(pos)))
    is_covered = any(spot.solid and spot.area.holds((x, y)) for spot in resource(Hotspots).spots)
    if is_covered or camera.goal or not camera.view.holds(surface(pos)):
        camera.keep_in_view(surface(pos), _CURSOR_LEASH)


def _step_on_screen(pos: HexPos, columns: int, rows: int) -> HexPos:
    """Returns the hex that lies `columns` to the right and `rows` up on the screen, for flat or pointy hexes."""
    offset_layout: OffsetLayout = "odd-q" if resource(Layout).orientation == "flat" else "odd-r"
    column, row = pos.to_offset(offset_layout)
    return HexPos.from_offset(column + columns, row + rows, offset_layout)


def _home_hex() -> HexPos:
    """Returns the hex on which the keyboard's cursor starts: the game's `Home`, or else the window's middle hex."""
    home = try_resource(Home)
    camera = resource(Camera)
    return home.pos if home else resource(Layout).pick(camera.x, camera.y)
