"""Moves the camera to show each new leg, to keep the party in the window, and to show the whole run at its end."""

import math

import esper
import numpy as np

from components import Camera, HexPos, Layout
from components.expedition.run_view import SURVEY_SECONDS, Epilogue
from components.ui.camera import BODY, FURTHEST_ZOOM, PLAY_ZOOM
from components.ui.rect import Rect
from systems import resource, surface
from systems.expedition.beacons import next_beacon
from systems.expedition.party import here, party_state
from systems.expedition.veins import veins

# In world pixels: the room that is left round a figure.
_CLEAR = 50
# In the interface's pixels: the room that the panels take at each side, at the bottom and at the top.
_SIDE = 240
_BOTTOM = 112
_TOP = 66
# A leg that is too long to be read at this zoom is shown round the party.
_READABLE_ZOOM = 0.15


class FramingSystem(esper.Processor):
    """Reads the party's hex, the veins, the window's size and the Epilogue. Writes the Camera's goals.

    It acts only when one of those changes, so the camera never moves while the player aims.
    """

    def __init__(self) -> None:
        self._framed: object = None
        self._party_was: HexPos | None = None

    def process(self, dt: float) -> None:
        camera = resource(Camera)
        is_surveying = (resource(Epilogue).seconds or 0) > SURVEY_SECONDS
        subject = (is_surveying, list(veins()), camera.size, camera.interface_scale, resource(Layout))
        if subject != self._framed and (is_surveying or veins()):
            self._framed = subject
            if is_surveying:
                _frame([next_beacon() or here(), *party_state().trail, *party_state().shaped], FURTHEST_ZOOM)
            else:
                _frame(
                    [here(), *(pos for vein in veins().values() for pos in vein.line)],
                    _READABLE_ZOOM * camera.roominess,
                )
            _keep_in_view(here())
        elif here() != self._party_was:
            _keep_in_view(here())
        self._party_was = here()


def _free_area() -> Rect:
    """The part of the window between the panels, measured from the window's middle."""
    camera = resource(Camera)
    scale = camera.interface_scale / camera.pixel_ratio
    across = max(1, camera.width / 2 - _SIDE * scale)
    return Rect(-across, min(-1, _BOTTOM * scale - camera.height / 2), across, max(1, camera.height / 2 - _TOP * scale))


def _bounds(hexes: list[HexPos]) -> Rect:
    points = np.array([surface(pos) for pos in hexes])
    return Rect(*(points.min(axis=0) + BODY[:2]), *(points.max(axis=0) + BODY[2:])).grown(_CLEAR)


def _frame(hexes: list[HexPos], furthest_zoom: float) -> None:
    camera = resource(Camera)
    free = _free_area()
    bounds = _bounds(hexes)
    fits_across = (free.right - free.left) / (bounds.right - bounds.left)
    fits_up = (free.top - free.bottom) / (bounds.top - bounds.bottom)
    zoom = float(max(furthest_zoom, min(fits_across, fits_up, PLAY_ZOOM * camera.roominess)))
    camera.goal_zoom = zoom
    camera.pivot = None
    camera.goal = (float(bounds.middle[0]), float(bounds.middle[1] - free.middle[1] / zoom))


def _keep_in_view(pos: HexPos) -> None:
    """Moves the camera just so far that a figure on this hex is clear of the panels."""
    camera = resource(Camera)
    free = Rect(*(edge / camera.goal_zoom for edge in _free_area()))
    bounds = _bounds([pos])
    x, y = camera.goal or (camera.x, camera.y)
    goal_x = min(max(x, bounds.right - free.right), bounds.left - free.left)
    goal_y = min(max(y, bounds.top - free.top), bounds.bottom - free.bottom)
    if math.dist((x, y), (goal_x, goal_y)) > 1:
        camera.goal = (float(goal_x), float(goal_y))
