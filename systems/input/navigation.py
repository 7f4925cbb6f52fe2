"""Getting about by key: the camera, which eases to where it is headed, and the cursor, a hex that keys move."""

import math

import esper

from components import HexPos
from components.grid import DIRECTIONS, Layout, OffsetLayout
from components.resources import Home
from components.ui.camera import FURTHEST_ZOOM, NEAREST_ZOOM, Camera
from components.ui.settings import Settings
from components.ui.view_state import Clock, Controls, Intent, Pointer
from systems import resource, surface, try_resource

PAN_SPEED = 900
ZOOM_PER_PRESS = 2**0.5
EASE_SECONDS = 0.07
# In a second: of the zoom's logarithm, and of screen pixels. Easing alone never ends, and a moving zoom is blurred.
_SLOWEST_ZOOM, _SLOWEST_PAN = 0.8, 30
_PANS = {"pan left": (-1, 0), "pan right": (1, 0), "pan up": (0, 1), "pan down": (0, -1)}
MOVES = {"cursor up": (0, 1), "cursor left": (-1, 0), "cursor down": (0, -1), "cursor right": (1, 0)}
_LEASH = 0.2
_MARGIN_HEXES = 1.3


class CameraSystem(esper.Processor):
    """Reads Controls and Home. Writes Camera."""

    def __init__(self) -> None:
        self._placed = False

    def process(self, dt: float) -> None:
        camera, controls, home = resource(Camera), resource(Controls), try_resource(Home)
        if home and not self._placed:
            camera.x, camera.y = resource(Layout).center(home.pos)
            camera.zoom = camera.goal_zoom = _zoom_for(home.radius) if home.radius else camera.zoom
            self._placed = True
        if home and controls.pressed("home"):
            camera.goal = resource(Layout).center(home.pos)
            if home.radius:
                camera.zoom_by(_zoom_for(home.radius) / camera.goal_zoom)
        for name, (dx, dy) in _PANS.items():
            if name in controls.held or controls.pressed(name):
                step = PAN_SPEED * min(dt, 0.1)
                camera.pan(dx * step, dy * step)
        for intent in controls.intents:
            if intent.action in ("zoom in", "zoom out"):
                camera.zoom_by(ZOOM_PER_PRESS if intent.action == "zoom in" else 1 / ZOOM_PER_PRESS)
        if camera.goal or camera.zoom != camera.goal_zoom:
            resource(Clock).stay_awake(0.2)
            _ease(camera, math.inf if resource(Settings).reduced_motion else dt)


def _zoom_for(radius: int) -> float:
    """At which a hexagon of this radius fits the window, with a margin."""
    camera, layout = resource(Camera), resource(Layout)
    reach = radius + _MARGIN_HEXES
    xs, ys = zip(*(layout.to_pixels(q * reach, r * reach) for q, r in DIRECTIONS), strict=True)
    return max(FURTHEST_ZOOM, min(NEAREST_ZOOM, camera.width / 2 / max(xs), camera.height / 2 / max(ys)))


def _ease(camera: Camera, dt: float) -> None:
    if camera.zoom != camera.goal_zoom:
        way = math.log(camera.zoom / camera.goal_zoom)
        left = max(0, abs(way) * math.exp(-dt / EASE_SECONDS) - _SLOWEST_ZOOM * dt)
        camera.set_zoom(camera.goal_zoom * math.exp(math.copysign(left, way)))
    if camera.goal:
        pixels = math.dist(camera.goal, (camera.x, camera.y)) * camera.zoom
        share = min(1, 1 - math.exp(-dt / (3 * EASE_SECONDS)) + _SLOWEST_PAN * dt / max(pixels, 1e-6))
        camera.x += (camera.goal[0] - camera.x) * share
        camera.y += (camera.goal[1] - camera.y) * share
        if share == 1:
            camera.goal = None


class CursorSystem(esper.Processor):
    """Reads Controls. Writes the Pointer's cursor, and the Camera's goal."""

    def process(self, dt: float) -> None:
        pointer, controls, layout = resource(Pointer), resource(Controls), resource(Layout)
        for place, (action, _) in enumerate(controls.intents):
            if action == "home" and pointer.cursor:
                pointer.cursor = _home()
            elif isinstance(action, str) and action in MOVES:
                # In offset coordinates, up and down keep to a column in either orientation.
                offset: OffsetLayout = "odd-q" if layout.orientation == "flat" else "odd-r"
                col, row = (pointer.cursor or _home()).to_offset(offset)
                pointer.cursor = HexPos.from_offset(col + MOVES[action][0], row + MOVES[action][1], offset)
                resource(Camera).keep_in_view(surface(pointer.cursor), _LEASH)
            elif pointer.cursor:
                # A key that came after a move in the same frame means the new hex.
                controls.intents[place] = Intent(action, surface(pointer.cursor))


def _home() -> HexPos:
    home, camera = try_resource(Home), resource(Camera)
    return home.pos if home else resource(Layout).pick(camera.x, camera.y)
