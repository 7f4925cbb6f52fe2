"""Moves the camera: to show the land up to each new beacon, to keep the party in view, and to show a finished run."""

import math
from typing import NamedTuple

import esper
import numpy as np

from components import BODY, FURTHEST_ZOOM, PLAY_ZOOM, Camera, Controls, Ending, HexPos, Layout, Menu, Rect, Shown
from components.expedition import Today
from components.expedition.view_state import SURVEY_SECONDS, Aim, Epilogue
from components.grid import Point
from systems import cached_until_change, has_resource, resource, surface
from systems.expedition.rules.queries import here, known_monsters, next_beacon, party_state, stores
from systems.expedition.rules.veins import veins
from systems.expedition.view.cards import is_card_shown

# The camera also keeps a monster in view if it is within this many hexes of the party or of the Blight's paths.
_MONSTER_FRAMING_DISTANCE = 4
# The margin that the camera leaves round the party and the other figures that it keeps in view, in world pixels.
_FIGURE_MARGIN = 50
# The space that the permanent panels take at the window's edges, in interface pixels.
_HUD_LEFT = 214
_HUD_RIGHT = 128
_HUD_BOTTOM = 126
_HUD_TOP = 60
# The camera zooms out no further than this to show a leg of the run. If the leg still does not fit, the camera shows
# the part round the party.
_MIN_LEG_ZOOM = 0.15


class _Viewpoint(NamedTuple):
    """A position of the camera, in world pixels, and its zoom."""

    center: Point
    zoom: float


class FramingSystem(esper.Processor):
    """Shows each new leg whole, and afterwards moves the camera only if a panel would hide the party or a near monster.

    The camera never moves by itself while the player aims a seed or a combat move.
    Reads the party, the monsters, the veins, the Aim, Controls, Shown and the Epilogue. Writes the Camera's goals.
    """

    def __init__(self) -> None:
        # The values that `_frame_leg` and `_frame_figures` last acted on. Each runs again only when its value changes.
        self._framed_leg: object = None
        self._framed_figures: object = None
        self._was_card_shown = False
        self._was_aiming = False
        # A card (a large panel, such as an encounter's) may make the camera pan and zoom to keep the party visible.
        # When the card closes, the camera returns to this viewpoint.
        self._viewpoint_before_card: _Viewpoint | None = None

    def process(self, dt: float) -> None:
        camera = resource(Camera)
        if resource(Aim).armed and not self._was_aiming:
            _finish_glide()
        self._was_aiming = resource(Aim).armed
        leg = (list(veins()), camera.size, camera.interface_scale, resource(Layout))
        if leg != self._framed_leg and veins():
            self._frame_leg()
            if self._framed_leg is None:
                _finish_glide()
            self._framed_leg = leg
        elif resource(Controls).pressed("close-up"):
            self._toggle_close_up()
        elif is_card_shown() != self._was_card_shown:
            # A large panel has just opened or closed. `Shown` still holds the previous frame's panel areas, so the
            # camera waits one frame before it moves.
            self._was_card_shown = is_card_shown()
        elif not _is_player_busy():
            self._frame_figures()

    def _frame_leg(self) -> None:
        """Points the camera at the party and all the Blight's paths."""
        self._framed_figures = None
        self._viewpoint_before_card = None
        _center_on(_hexes_of_leg(), _area_inside_hud(), _MIN_LEG_ZOOM * resource(Camera).window_scale)
        _pan_to_include([here()], _area_inside_hud())

    def _toggle_close_up(self) -> None:
        """Zooms in on the party or, if the camera is that close already, shows the whole leg again."""
        if is_close_up():
            self._frame_leg()
        else:
            _center_on([here()], _area_inside_hud(), _close_zoom())

    def _frame_figures(self) -> None:
        """Moves the camera to keep the party and nearby monsters clear of the panels.

        It does so only after a step, a night, or a change of card, so that the view keeps still from one blow to the
        next. After the run has ended, it shows the party's whole trail instead.
        """
        camera = resource(Camera)
        free_area = _area_between_shown_panels(resource(Shown).free, camera.width, camera.height)
        shows_whole_run = (resource(Epilogue).seconds or 0) > SURVEY_SECONDS
        hexes = _hexes_to_keep_in_view()
        figures = (here(), resource(Today).day, is_card_shown() and (hexes, free_area), shows_whole_run)
        if free_area is None or figures == self._framed_figures:
            return
        self._framed_figures = figures
        if shows_whole_run:
            run_hexes = [*hexes, next_beacon() or here(), *party_state().trail, *party_state().shaped]
            _center_on(run_hexes, free_area, FURTHEST_ZOOM)
            return
        if is_card_shown():
            self._viewpoint_before_card = self._viewpoint_before_card or _goal_viewpoint()
            zoom = min(self._viewpoint_before_card.zoom, _zoom_that_fits(hexes, free_area))
            _set_goal(_Viewpoint(_goal_viewpoint().center, zoom))
        elif self._viewpoint_before_card:
            _set_goal(self._viewpoint_before_card)
            self._viewpoint_before_card = None
        _pan_to_include(hexes, free_area)
        # If the hexes do not all fit, the party has priority.
        _pan_to_include([here()], free_area)


def is_close_up() -> bool:
    return resource(Camera).goal_zoom >= _close_zoom()


def _close_zoom() -> float:
    """Returns the zoom at which each figure of a fight has room for its numbers."""
    return PLAY_ZOOM * resource(Camera).window_scale


def _is_player_busy() -> bool:
    """Returns whether the player is aiming a seed or a combat move, or reading a menu page that covers the map."""
    is_aiming = resource(Aim).armed and not is_card_shown()
    is_reading = bool(resource(Menu).pages) and not has_resource(Ending)
    return is_aiming or is_reading


@cached_until_change
def _hexes_to_keep_in_view() -> list[HexPos]:
    # While the player chooses a boon, the camera shows all the land up to the next beacon, to inform the choice.
    return _hexes_of_leg() if stores().boons else [here(), *_monsters_near([here()])]


def _hexes_of_leg() -> list[HexPos]:
    """Returns the hexes round the party, those of the Blight's paths, and those of the monsters near any of them."""
    hexes = [*here().spiral(1), *(pos for vein in veins().values() for pos in vein.line)]
    return [*hexes, *_monsters_near(hexes)]


def _monsters_near(hexes: list[HexPos]) -> list[HexPos]:
    return [pos for pos in known_monsters().values() if min(map(pos.distance, hexes)) <= _MONSTER_FRAMING_DISTANCE]


def _area_inside_hud() -> Rect:
    """Returns the area between the permanent panels, relative to the window's centre. Temporary panels are ignored."""
    camera = resource(Camera)
    scale = camera.interface_scale / camera.pixel_ratio
    left = min(-1, _HUD_LEFT * scale - camera.width / 2)
    right = max(1, camera.width / 2 - _HUD_RIGHT * scale)
    bottom = min(-1, _HUD_BOTTOM * scale - camera.height / 2)
    top = max(1, camera.height / 2 - _HUD_TOP * scale)
    return Rect(left, bottom, right, top)


@cached_until_change
def _area_between_shown_panels(free_pixels: Rect | None, width: float, height: float) -> Rect | None:
    """Returns the area that the last frame's panels left free, relative to the window's centre, or None if empty."""
    camera = resource(Camera)
    if free_pixels is None:
        return _area_inside_hud()
    if free_pixels.right <= free_pixels.left or free_pixels.top <= free_pixels.bottom:
        return None
    free_points = Rect(*(edge / camera.pixel_ratio for edge in free_pixels))
    return free_points.shifted(-width / 2, -height / 2).within(_area_inside_hud())


def _figure_bounds(hexes: list[HexPos]) -> Rect:
    """Returns the rectangle, in world pixels, that holds figures standing on these hexes, with a margin."""
    points = np.array([surface(pos) for pos in hexes])
    left, bottom = points.min(axis=0) + BODY[:2]
    right, top = points.max(axis=0) + BODY[2:]
    return Rect(left, bottom, right, top).grown(_FIGURE_MARGIN)


def _zoom_that_fits(hexes: list[HexPos], area: Rect) -> float:
    """Returns the largest zoom at which figures on these hexes fit in `area`, but at least `FURTHEST_ZOOM`."""
    bounds = _figure_bounds(hexes)
    zoom_for_width = (area.right - area.left) / (bounds.right - bounds.left)
    zoom_for_height = (area.top - area.bottom) / (bounds.top - bounds.bottom)
    return float(max(FURTHEST_ZOOM, min(zoom_for_width, zoom_for_height)))


def _goal_viewpoint() -> _Viewpoint:
    """Returns the viewpoint at which the camera will come to rest."""
    camera = resource(Camera)
    return _Viewpoint(camera.goal or (camera.x, camera.y), camera.goal_zoom)


def _finish_glide() -> None:
    """Puts the camera at once where it is heading."""
    camera = resource(Camera)
    camera.set_zoom(camera.goal_zoom)
    camera.x, camera.y = _goal_viewpoint().center
    camera.goal = None


def _set_goal(viewpoint: _Viewpoint) -> None:
    camera = resource(Camera)
    camera.goal = viewpoint.center
    camera.goal_zoom = viewpoint.zoom
    camera.pivot = None


def _center_on(hexes: list[HexPos], area: Rect, min_zoom: float) -> None:
    """Pans and zooms the camera so that figures on these hexes fill an area of the window."""
    zoom = max(min_zoom, min(_zoom_that_fits(hexes, area), _close_zoom()))
    x, y = _figure_bounds(hexes).middle
    area_x, area_y = area.middle
    _set_goal(_Viewpoint((float(x - area_x / zoom), float(y - area_y / zoom)), zoom))


def _pan_to_include(hexes: list[HexPos], area: Rect) -> None:
    """Pans the camera as little as possible so that figures on these hexes lie inside an area of the window."""
    (x, y), zoom = _goal_viewpoint()
    bounds = _figure_bounds(hexes)
    goal_x = min(max(x, bounds.right - area.right / zoom), bounds.left - area.left / zoom)
    goal_y = min(max(y, bounds.top - area.top / zoom), bounds.bottom - area.bottom / zoom)
    if math.dist((x, y), (goal_x, goal_y)) > 1:
        resource(Camera).goal = (float(goal_x), float(goal_y))
