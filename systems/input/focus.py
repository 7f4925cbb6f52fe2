"""The keyboard in a modal panel: arrows and Tab move among its buttons, and Enter presses one."""

import math

from components.ui.view_state import Hotspot, Hotspots, Pointer
from systems import resource

# In the order of a Rect's edges.
_ARROWS = ("button left", "button down", "button right", "button up")
# How much worse it is for a button to lie aside than further on.
_SIDEWAYS_PENALTY = 3


class Focus:
    def __init__(self) -> None:
        self._panel: str | None = None

    def follow_panel(self) -> None:
        """As a panel changes, stay on the same action or else in the same place."""
        hotspots, pointer, buttons = resource(Hotspots), resource(Pointer), _buttons()
        old = pointer.focus if hotspots.modal == self._panel else None
        wanted = old.action if old else hotspots.first
        pointer.focus = next((spot for spot in buttons if spot.action == wanted), None)
        if buttons and not pointer.focus:
            pointer.focus = (
                min(buttons, key=lambda spot: math.dist(spot.area.middle, old.area.middle)) if old else buttons[0]
            )
        self._panel = hotspots.modal

    def take(self, key: str, binding: str | None) -> object:
        """The action, if any, that this key asks for by itself or by its binding in panels."""
        pointer, buttons = resource(Pointer), _buttons()
        if hotkey := next((spot for spot in buttons if spot.key and spot.key in (key, binding)), None):
            return hotkey.action
        if pointer.focus is None:
            return resource(Hotspots).otherwise
        if binding == "next button":
            pointer.focus = buttons[(buttons.index(pointer.focus) + 1) % len(buttons)]
        elif binding in _ARROWS:
            pointer.focus = _next_along(pointer.focus, buttons, _ARROWS.index(binding))
        pointer.by_keyboard |= binding in ("next button", "press button", *_ARROWS)
        return pointer.focus.action if binding == "press button" else None


def _buttons() -> list[Hotspot]:
    hotspots = resource(Hotspots)
    return [spot for spot in hotspots.spots if spot.action is not None] if hotspots.modal else []


def _next_along(start: Hotspot, buttons: list[Hotspot], edge: int) -> Hotspot:
    """The nearest button beyond one of `start`'s edges."""
    a, distances = start.area, []
    for spot in buttons:
        b = spot.area
        # From each edge of the start to the button. The edges before and after `edge` face sideways.
        gaps = (a.left - b.right, a.bottom - b.top, b.left - a.right, b.bottom - a.top)
        ahead, aside = gaps[edge], max(0, gaps[edge - 1], gaps[edge - 3])
        if ahead > -1:
            distances.append((ahead + _SIDEWAYS_PENALTY * aside, spot))
    return min(distances, key=lambda pair: pair[0])[1] if distances else start
