"""Moves the camera to show each new leg, to keep the party in the window, and to show the whole run at its end."""

import math
from typing import NamedTuple

import esper
import numpy as np

from components import BODY, FURTHEST_ZOOM, PLAY_ZOOM, Camera, Ending, HexPos, Layout, Menu, Rect, Shown
from components.expedition import Encounter
from components.expedition.view_state import SURVEY_SECONDS, Aim, Epilogue
from components.grid import Point
from systems import has_resource, resource, surface
from systems.expedition.rules.queries import here, known_monsters, next_beacon, party_state, stores
from systems.expedition.rules.veins import veins

# A monster within so many hexes of the party, or of a leg's lines, is kept in view with them.
NEAR = 4
# In world pixels: the room that is left round a figure.
_CLEAR = 50
# In the interface's pixels: the room that the lasting panels take at each side, at the bottom and at the top.
_SIDE = 240
_BOTTOM = 112
_TOP = 66
# A leg that is too long to be read at this zoom is shown round the party.
_READABLE_ZOOM = 0.15


class _Viewpoint(NamedTuple):
    middle: Point
    zoom: float


class FramingSystem(esper.Processor):
    """Reads the party, the monsters, the veins, the Aim, Shown and the Epilogue. Writes the Camera's goals.

    It acts only when one of those changes, so the player may look elsewhere meanwhile. It waits while the player aims.
    """

    def __init__(self) -> None:
        self._leg: object = None
        self._figures: object = None
        self._had_card = False
        # An event's or a boon's card may push the camera aside. It returns here when the card has gone.
        self._before_card: _Viewpoint | None = None

    def process(self, dt: float) -> None:
        camera = resource(Camera)
        leg = (list(veins()), camera.size, camera.interface_scale, resource(Layout))
        if leg != self._leg and veins():
            is_first_sight = self._leg is None
            self._leg = leg
            self._figures = None
            self._before_card = None
            _frame(_whole_leg(), _between_lasting_panels(), _READABLE_ZOOM * camera.window_scale)
            _keep_in_view([here()], _between_lasting_panels())
            if is_first_sight:
                (camera.x, camera.y), camera.zoom = _viewpoint()
        elif _has_card() != self._had_card:
            # Shown tells of the last frame's panels, so the figures wait for the next frame.
            self._had_card = _has_card()
        elif not _is_player_busy():
            self._show_figures()

    def _show_figures(self) -> None:
        free = _between_shown_panels()
        is_surveying = (resource(Epilogue).seconds or 0) > SURVEY_SECONDS
        # A boon is chosen with the next leg in mind.
        hexes = _whole_leg() if stores().boons else [here(), *_monsters_near([here()])]
        figures = (hexes, free, is_surveying, _has_card())
        if free is None or figures == self._figures:
            return
        self._figures = figures
        if is_surveying:
            _frame([*hexes, next_beacon() or here(), *party_state().trail, *party_state().shaped], free, FURTHEST_ZOOM)
            return
        if _has_card():
            self._before_card = self._before_card or _viewpoint()
            _head_for(_viewpoint()._replace(zoom=min(self._before_card.zoom, _zoom_that_fits(hexes, free))))
        elif self._before_card:
            _head_for(self._before_card)
            self._before_card = None
        _keep_in_view(hexes, free)
        _keep_in_view([here()], free)


def _has_card() -> bool:
    return has_resource(Encounter) or has_resource(Ending) or bool(stores().boons)


def _is_player_busy() -> bool:
    """Aiming, or reading a page that lies over the map."""
    is_aiming = resource(Aim).armed and not _has_card()
    return is_aiming or (bool(resource(Menu).pages) and not has_resource(Ending))


def _whole_leg() -> list[HexPos]:
    hexes = [here(), *(pos for vein in veins().values() for pos in vein.line)]
    return [*hexes, *_monsters_near(hexes)]


def _monsters_near(hexes: list[HexPos]) -> list[HexPos]:
    return [pos for pos in known_monsters().values() if min(map(pos.distance, hexes)) <= NEAR]


def _between_lasting_panels() -> Rect:
    """The part of the window that a leg has, measured from the window's middle. Hints and cards do not change it."""
    camera = resource(Camera)
    scale = camera.interface_scale / camera.pixel_ratio
    across = max(1, camera.width / 2 - _SIDE * scale)
    return Rect(-across, min(-1, _BOTTOM * scale - camera.height / 2), across, max(1, camera.height / 2 - _TOP * scale))


def _between_shown_panels() -> Rect | None:
    """The part of the window that is free now, measured from the window's middle. None if the panels leave none."""
    camera = resource(Camera)
    free = resource(Shown).free
    if free is None:
        return _between_lasting_panels()
    if free.right <= free.left or free.top <= free.bottom:
        return None
    return Rect(*(edge / camera.pixel_ratio for edge in free)).shifted(-camera.width / 2, -camera.height / 2)


def _bounds(hexes: list[HexPos]) -> Rect:
    points = np.array([surface(pos) for pos in hexes])
    return Rect(*(points.min(axis=0) + BODY[:2]), *(points.max(axis=0) + BODY[2:])).grown(_CLEAR)


def _zoom_that_fits(hexes: list[HexPos], free: Rect) -> float:
    bounds = _bounds(hexes)
    fits_across = (free.right - free.left) / (bounds.right - bounds.left)
    fits_up = (free.top - free.bottom) / (bounds.top - bounds.bottom)
    return float(max(FURTHEST_ZOOM, min(fits_across, fits_up)))


def _viewpoint() -> _Viewpoint:
    """Where the camera will come to rest."""
    camera = resource(Camera)
    return _Viewpoint(camera.goal or (camera.x, camera.y), camera.goal_zoom)


def _head_for(viewpoint: _Viewpoint) -> None:
    camera = resource(Camera)
    camera.goal = viewpoint.middle
    camera.goal_zoom = viewpoint.zoom
    camera.pivot = None


def _frame(hexes: list[HexPos], free: Rect, furthest_zoom: float) -> None:
    zoom = max(furthest_zoom, min(_zoom_that_fits(hexes, free), PLAY_ZOOM * resource(Camera).window_scale))
    x, y = _bounds(hexes).middle
    _head_for(_Viewpoint((float(x - free.middle[0] / zoom), float(y - free.middle[1] / zoom)), zoom))


def _keep_in_view(hexes: list[HexPos], free: Rect) -> None:
    """Moves the camera just so far that figures on these hexes are clear of the panels."""
    (x, y), zoom = _viewpoint()
    bounds = _bounds(hexes)
    goal_x = min(max(x, bounds.right - free.right / zoom), bounds.left - free.left / zoom)
    goal_y = min(max(y, bounds.top - free.top / zoom), bounds.bottom - free.bottom / zoom)
    if math.dist((x, y), (goal_x, goal_y)) > 1:
        resource(Camera).goal = (float(goal_x), float(goal_y))
