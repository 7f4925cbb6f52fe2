"""Decides whose fog the window shows in a game with sides, and hides the screen while two people change places."""

from dataclasses import dataclass
from typing import NamedTuple

import esper

from components import (
    Camera,
    Controls,
    Ending,
    FloatingText,
    Gap,
    Label,
    Layout,
    Menu,
    Panel,
    Side,
    SideTurnBegan,
    Turn,
    Undone,
    Widget,
    button,
    column,
)
from components.ui.view_state import Notices, Pointer
from systems import (
    current_side,
    float_text,
    has_resource,
    inbox,
    is_defeated,
    resource,
    select_unit,
    selected_unit,
    sides,
    tell,
    view_as,
)
from systems.view.seat import Seat


@dataclass(frozen=True)
class SitDown:
    """The action of the hand-over page's button, with which the next person says that they are at the screen."""


class _CameraState(NamedTuple):
    """Where a camera looks, in a form that survives a change of the window's size or of the hexes' orientation."""

    q: float
    r: float
    zoom: float


class SeatSystem(esper.Processor):
    """Shows the fog of the person whose turn it is, through that person's own camera.

    Reads SideTurnBegan and Undone. Writes the Seat, the Camera and the selection.
    """

    def __init__(self) -> None:
        # The key None holds the camera with which the window opened, and with which each person starts.
        self._cameras: dict[str | None, _CameraState] = {}

    def process(self, dt: float) -> None:
        if inbox(Undone) and selected_unit() is None:
            # Undo frees the ids of the entities that it deletes, so the next new entity would become the selected unit.
            select_unit(None)
        if not sides():
            return
        if inbox(SideTurnBegan):
            select_unit(None)
        seat = resource(Seat)
        person = _person_to_seat(seat.side)
        if person is None or person.id == seat.side:
            return
        self._swap_cameras(seat.side, person)
        if seat.side is not None:
            resource(Menu).pages.clear()
            resource(Menu).subject = None
            # The hovered hex would mark where the last person gave their last order.
            resource(Pointer).point = None
        seat.side = person.id
        view_as(person.id)

    def _swap_cameras(self, leaving: str | None, arriving: Side) -> None:
        """Gives each person a camera of their own, since a shared one would show where the last person was looking."""
        camera = resource(Camera)
        layout = resource(Layout)
        q, r = layout.to_axial(camera.x, camera.y)
        self._cameras[leaving] = _CameraState(q, r, camera.goal_zoom / camera.window_scale)
        opening = self._cameras[None]
        if arriving.home is not None:
            opening = _CameraState(arriving.home.q, arriving.home.r, opening.zoom)
        state = self._cameras.get(arriving.id, opening)
        camera.x, camera.y = layout.to_pixels(state.q, state.r)
        camera.goal = None
        camera.zoom = state.zoom * camera.window_scale
        camera.goal_zoom = camera.zoom


def _person_to_seat(seated: str | None) -> Side | None:
    """Returns the side of the person who should be at the screen, or None if there is no reason to change.

    Whoever is seated stays to watch the bots and the ending. If nobody is, the next person to play sits down.
    """
    current = current_side()
    if seated is not None and (current.bot or has_resource(Ending)):
        return None
    all_sides = sides()
    start = all_sides.index(current)
    people = [side for side in all_sides[start:] + all_sides[:start] if side.bot is None]
    return min(people, key=lambda side: is_defeated(side.id), default=None)


class HandOverSystem(esper.Processor):
    """Opens the hand-over page when another person is to sit down, and closes it on SitDown.

    Reads the Seat, Controls and FloatingText. Writes the Seat, and repeats the messages that the page has hidden.
    """

    def __init__(self) -> None:
        self._last_side: str | None = None
        self._missed_notices: dict[str, float] = {}
        self._missed_texts: list[FloatingText] = []

    def process(self, dt: float) -> None:
        seat = resource(Seat)
        if seat.side != self._last_side:
            self._last_side = seat.side
            self._missed_notices = {}
            self._missed_texts = []
            people = [side for side in sides() if side.bot is None]
            seat.is_changing = len(people) > 1 and not has_resource(Ending)
        elif seat.is_changing and resource(Controls).asked(SitDown):
            seat.is_changing = False
            self._show_missed_messages()
        if seat.is_changing:
            self._missed_notices |= resource(Notices).short_lived
            self._missed_texts += inbox(FloatingText)

    def _show_missed_messages(self) -> None:
        resource(Notices).floating.clear()
        for notice in self._missed_notices:
            tell(notice)
        for text in self._missed_texts:
            float_text(text)


def hand_over_page() -> Panel | None:
    """Returns the page that hides the whole game until the next person is at the screen."""
    seat = resource(Seat)
    if not seat.is_changing:
        return None
    side = next(side for side in sides() if side.id == seat.side)
    content = column(
        Label(f"Round {resource(Turn).number}", "quiet"),
        Label(f"Next: {side.name}", "headline", side.color),
        Label(f"Hand over to {side.name}, and look away.", "story"),
        Gap(0, 4),
        button("I am ready", SitDown(), "Enter"),
    )
    return Panel(content, "center", max_width=400, filled=True, modal="hand-over", opaque=True)


def whose_turn() -> Widget | None:
    """Returns the status line that names the side whose turn it is, or None in a game without sides."""
    if not sides() or has_resource(Ending):
        return None
    side = current_side()
    # These phrases suit a name in the plural too, such as "Pirates".
    return Label(f"Waiting for {side.name}…" if side.bot else f"{side.name} to play", "title", side.color)
