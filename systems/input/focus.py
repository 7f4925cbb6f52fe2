"""The keyboard in a modal panel: arrows and Tab move among its buttons, and Enter presses one."""

import math

from components.ui.view_state import Hotspot, Hotspots, Pointer
from systems import resource

_ARROWS = {"button left": (-1, 0), "button right": (1, 0), "button up": (0, 1), "button down": (0, -1)}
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
            pointer.focus = _next_along(pointer.focus, buttons, *_ARROWS[binding])
        pointer.by_keyboard |= binding in ("next button", "press button", *_ARROWS)
        return pointer.focus.action if binding == "press button" else None


def _buttons() -> list[Hotspot]:
    hotspots = resource(Hotspots)
    return [spot for spot in hotspots.spots if spot.action is not None] if hotspots.modal else []


def _next_along(start: Hotspot, buttons: list[Hotspot], dx: int, dy: int) -> Hotspot:
    def ahead(spot: Hotspot) -> float:
        a, b = start.area, spot.area
        return {
            (1, 0): b.left - a.right,
            (-1, 0): a.left - b.right,
            (0, 1): b.bottom - a.top,
            (0, -1): a.bottom - b.top,
        }[dx, dy]

    def aside(spot: Hotspot) -> float:
        a, b = start.area, spot.area
        return max(0, b.left - a.right, a.left - b.right) if dy else max(0, b.bottom - a.top, a.bottom - b.top)

    beyond = [spot for spot in buttons if ahead(spot) > -1]
    return min(beyond, key=lambda spot: ahead(spot) + _SIDEWAYS_PENALTY * aside(spot), default=start)
