"""Keeps the party and the monsters in view between the panels, and draws back at the end to show the whole run."""

import math

import esper
import numpy as np

from components import Camera, HexPos, Layout
from components.expedition.run_view import SURVEY_SECONDS, Aim, Epilogue
from components.ui.camera import BODY, FURTHEST_ZOOM, PLAY_ZOOM
from components.ui.rect import Rect
from components.ui.view_state import Shown
from systems import resource, surface
from systems.expedition.beacons import unlit_beacons
from systems.expedition.blight import is_blighted
from systems.expedition.monsters import foes_in_view, monsters_in_view
from systems.expedition.party import here, party_state
from systems.expedition.seeds.planting import beds

# How far the party may stray from the middle, as a share of the window.
_LEASH = 0.04
# In world pixels: the room that is left round a figure, and below it for its tag.
_CLEAR, _TAG_ROOM = 45, 90
_NEAR_BEACON = 3
# Zooms go by steps, so that not every step of a monster's changes the zoom.
_STEPS_TO_DOUBLE = 4


class FramingSystem(esper.Processor):
    """Reads the party, the monsters in view, the Aim, Shown and the Epilogue. Writes the Camera's goals.

    It acts only when one of those changes, so the player may look elsewhere meanwhile.
    """

    def __init__(self) -> None:
        self._basis: object = None
        self._was_fighting = False
        # The zoom that the player chose, and the last that this system did.
        self._wanted = self._chosen = 0.0

    def process(self, dt: float) -> None:
        camera, free, epilogue = resource(Camera), resource(Shown).free, resource(Epilogue)
        if camera.goal_zoom != self._chosen:
            self._wanted = self._chosen = camera.goal_zoom
        surveying = (epilogue.seconds or 0) > SURVEY_SECONDS
        hexes = [here(), *(_the_whole_run() if surveying else _worth_seeing())]
        if (is_fighting := bool(foes_in_view())) and not self._was_fighting:
            self._wanted = max(self._wanted, PLAY_ZOOM)
        self._was_fighting = is_fighting
        basis = (hexes, free, resource(Layout))
        if free and basis != self._basis and min(free.right - free.left, free.top - free.bottom) > 0:
            is_first, self._basis = self._basis is None, basis
            self._frame(hexes, Rect(*(edge / camera.pixel_ratio for edge in free)), stays=is_first)

    def _frame(self, hexes: list[HexPos], free: Rect, stays: bool) -> None:
        camera, points = resource(Camera), np.array(list(map(surface, hexes)))
        low, high = points.min(axis=0) + BODY[:2] - (_CLEAR, _TAG_ROOM), points.max(axis=0) + BODY[2:] + _CLEAR
        window = np.array((camera.width, camera.height))
        near, far = np.array(free[:2]) - window / 2, np.array(free[2:]) - window / 2
        steps = math.floor(_STEPS_TO_DOUBLE * math.log2(((far - near) / (high - low)).min() / self._wanted))
        zoom = max(FURTHEST_ZOOM, self._wanted * 2 ** (min(0, steps) / _STEPS_TO_DOUBLE))
        if zoom != camera.goal_zoom:
            camera.goal_zoom, camera.pivot, self._chosen = zoom, None, zoom
        start = np.array(camera.goal or (camera.x, camera.y))
        middle, leash = points[0] - (near + far) / 2 / zoom, _LEASH * window / zoom
        goal = np.clip(
            start if stays else np.clip(start, middle - leash, middle + leash), high - far / zoom, low - near / zoom
        )
        if (goal != start).any():
            camera.goal = float(goal[0]), float(goal[1])


def _the_whole_run() -> list[HexPos]:
    return [*party_state().trail, *party_state().shaped, *filter(is_blighted, unlit_beacons())]


def _worth_seeing() -> list[HexPos]:
    """With the hex behind each neighbour, where a shove would put it."""
    behind = (pos + pos - here() for pos in foes_in_view().values() if pos.distance(here()) == 1)
    near = (pos for pos in unlit_beacons() if pos.distance(here()) <= _NEAR_BEACON)
    return [*monsters_in_view().values(), *behind, *near, *(beds() if resource(Aim).seed else ())]
