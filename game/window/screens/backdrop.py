"""Behind the title the camera drifts, and the land grows to meet it."""

import math
from dataclasses import dataclass

import esper

from components import Command, HexPos, Home, Layout
from components.ui.camera import Camera
from components.ui.settings import Settings
from components.ui.view_state import Clock
from systems import has_resource, inbox, open_land, request_tiles, resource, rules, send, set_resource

_RADIUS = 10
_ZOOM = 0.3
_RINGS_PER_SECOND = 4
# The camera circles at this distance, in world pixels, so the land stays bounded.
_ORBIT = 1500
_ORBIT_SECONDS = 240
_BOARD_HEXES = 1000
# The menu is on the left, so the land is this share of the window to the right.
_ASIDE = 0.14


@dataclass(frozen=True)
class Spread(Command):
    """Grow the land behind the title."""

    center: HexPos
    radius: int


@dataclass(frozen=True)
class FindLand(Command):
    """Choose where that land is."""


def _is_board() -> bool:
    return rules().world.is_finite and rules().world.hex_count < _BOARD_HEXES


class DriftSystem(esper.Processor):
    """Reads the Clock. Writes the Camera, FindLand and Spread."""

    def __init__(self) -> None:
        self._last: Spread | None = None
        self._frames = 0

    def process(self, dt: float) -> None:
        camera, layout, clock = resource(Camera), resource(Layout), resource(Clock)
        still = resource(Settings).reduced_motion
        camera.zoom = camera.goal_zoom = _ZOOM * camera.window_scale
        # Making the first block of the world takes a moment, and the menu need not wait for it.
        self._frames += 1
        if self._frames == 2:
            send(FindLand())
        if not has_resource(Home):
            clock.stay_awake()
            return
        # The camera would leave a small board behind.
        is_board = _is_board()
        angle = 0 if still or is_board else math.tau * clock.now / _ORBIT_SECONDS
        x, y = layout.center(resource(Home).pos)
        x, y = x + _ORBIT * math.sin(angle), y + _ORBIT * (1 - math.cos(angle))
        camera.x, camera.y = x - _ASIDE * camera.width / camera.zoom, y
        spread = Spread(layout.pick(x, y), _RADIUS if still else min(_RADIUS, 1 + int(clock.now * _RINGS_PER_SECOND)))
        if spread != self._last:
            send(spread)
            self._last = spread
        # It comes to rest if nobody is there.
        clock.stay_awake(0.1 * (not still and clock.now < (_RADIUS if is_board else _ORBIT_SECONDS) / 4))


class BackdropSystem(esper.Processor):
    """Reads FindLand and Spread. Writes Home and TilesWanted."""

    def process(self, dt: float) -> None:
        if inbox(FindLand):
            middle = HexPos(0, 0)
            set_resource(Home(middle if _is_board() else next(open_land(), middle)))
        for spread in inbox(Spread):
            request_tiles(spread.center.spiral(spread.radius))
