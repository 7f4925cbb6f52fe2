"""The keyboard in a modal panel: arrows and Tab move among its buttons, and Enter presses one.
Finds what a key means: a binding, a button of a modal panel, typed text, or a new key for a binding."""

import math

from components import Controls
from components.features import UNWRITABLE_CHARACTERS
from components.ui.bindings import Binding, Bindings
from components.ui.menu import ChangeSetting
from components.ui.raw_input import KeyDown, KeyEvent, KeyUp, TextTyped
from components.ui.view_state import Hotspot, Hotspots, Pointer
from systems import resource, tell
from systems.input.mouse import aimed_point
from systems.input.navigation import MOVES
from systems.input.pacing import InputPacing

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


class Keyboard:
    def __init__(self, pacing: InputPacing) -> None:
        # This gives the name of the binding for each key that is down.
        self.held: dict[str, str] = {}
        self.focus = Focus()
        self._pacing = pacing

    def handle(self, event: KeyEvent, controls: Controls) -> None:
        match event:
            case KeyDown():
                action = self._action_for(event, controls)
                if action is not None:
                    controls.ask(action, aimed_point())
            case KeyUp():
                self.held.pop(event.key, None)
            case TextTyped():
                controls.typed += UNWRITABLE_CHARACTERS.sub("", event.text)

    def _action_for(self, event: KeyDown, controls: Controls) -> object:
        hotspots = resource(Hotspots)
        key = _chords(event)[0]
        if key == "Backspace":
            controls.typed += "\b"
        if controls.rebinding:
            name = controls.rebinding
            controls.rebinding = None
            return _rebind(name, key) if key != "Escape" else None
        if hotspots.takes_text and (len(key) == 1 or key in ("Space", "Backspace")):
            return None
        if hotspots.modal:
            return self._action_in_panel(event, key)
        binding = _binding_for(event) or _cursor_move_at(event)
        if binding is None:
            return None
        self.held[event.key] = binding.name
        return binding.name

    def _action_in_panel(self, event: KeyDown, key: str) -> object:
        panel_binding = _binding_for(event, in_panel=True)
        name = panel_binding.name if panel_binding else None
        # The Enter that made a move must not also press a button on the page that the move opened.
        if name == "press button" and self._pacing.screen_is_new():
            return None
        action = self.focus.take(key, name)
        binding = _binding_for(event)
        if action is None and binding and binding.always and len(key) > 1:
            return binding.name
        return action


def _rebind(name: str, key: str) -> ChangeSetting:
    bindings = resource(Bindings)
    rival = bindings.rival(name, key)
    if rival:
        tell(f'{key} no longer does "{rival.description}".')
    return ChangeSetting("keys", bindings.with_rebinding(name, key))


def _chords(event: KeyDown) -> list[str]:
    """The names of a key press, the most exact first. Shift counts only with Ctrl: some layouts need it for a sign."""
    prefixes = ["Ctrl+Shift+"] * event.shift + ["Ctrl+"] if event.ctrl else [""]
    return [prefix + event.key for prefix in prefixes]


def _binding_for(event: KeyDown, in_panel: bool = False) -> Binding | None:
    return next(filter(None, (resource(Bindings).for_key(chord, in_panel) for chord in _chords(event))), None)


def _cursor_move_at(event: KeyDown) -> Binding | None:
    """W, A, S and D were chosen for where they lie, so a free key in one of those places moves the cursor too."""
    binding = resource(Bindings).for_key(event.place) if event.place and not event.ctrl else None
    return binding if binding and binding.name in MOVES and event.place in binding.keys else None
