"""Says which person is at the screen in a game with sides, and which unit that person has selected."""

from dataclasses import dataclass

import esper

from components import Side
from systems.core.resources import set_resource, try_resource
from systems.core.sides import current_side, side_entity


@dataclass
class Seat:
    """The resource that says who is at the screen. It exists only in a window, and is never saved."""

    # The id of the person's side. It is None before the first frame, and if bots play every side.
    side: str | None = None
    # True while the hand-over page waits for that person to sit down.
    is_changing: bool = False


@dataclass(frozen=True)
class Selection:
    """The resource with the unit that the player has selected. It is never saved."""

    unit: int | None


def side_at_screen() -> Side:
    """Returns the `Side` of the person at the screen. Panels and overlays must show that side's secrets only.

    In a bot's turn, this is still the person who is watching. If bots play every side, it is the current side.
    """
    seat = try_resource(Seat)
    if seat is None or seat.side is None:
        return current_side()
    return esper.component_for_entity(side_entity(seat.side), Side)


def select_unit(unit: int | None) -> None:
    """Selects a unit, or none. The tooltip then shows what each hex costs that unit to enter.

    The selection is no part of the game: it is not saved or undone, and it is cleared when a side's turn begins. Call
    this from the function of a key binding, and put the unit into the command that the next click sends.
    """
    set_resource(Selection(unit))


def selected_unit() -> int | None:
    """Returns the unit that was given to `select_unit`, or None if none is selected or the unit no longer exists.

    Call this only to draw or to take input. Rules and bots must not depend on it.
    """
    selection = try_resource(Selection)
    if selection is None or selection.unit is None or not esper.entity_exists(selection.unit):
        return None
    return selection.unit
