"""Decides what a key press means: a key binding, a button of a modal panel, typed text, or a binding's new key."""

import math

from components import Controls
from components.features import UNWRITABLE_CHARACTERS
from components.ui.bindings import Binding, Bindings
from components.ui.menu import ChangeSetting
from components.ui.raw_input import KeyDown, KeyEvent, KeyUp, TextTyped
from components.ui.view_state import Hotspot, Hotspots, Pointer
from systems import resource, tell
from systems.input.mouse import aimed_point
from systems.input.navigation import CURSOR_MOVES
from systems.input.pacing import InputPacing

# The bindings that move the focus among a panel's buttons. `_nearest_button_toward` relies on this order.
_ARROW_BINDINGS = ("button left", "button down", "button right", "button up")
# When an arrow key looks for the nearest button, a distance to the side counts this many times a distance ahead.
_SIDEWAYS_PENALTY = 3


class Keyboard:
    """Turns key events into intents and typed text in `Controls`."""

    def __init__(self, pacing: InputPacing) -> None:
        # The name of the binding of each key that is down.
        self.held_bindings: dict[str, str] = {}
        self.focus = PanelFocus()
        self._pacing = pacing

    def handle(self, event: KeyEvent, controls: Controls) -> None:
        match event:
            case KeyDown():
                action = self._action_for(event, controls)
                if action is not None:
                    controls.ask(action, aimed_point())
            case KeyUp():
                self.held_bindings.pop(event.key, None)
            case TextTyped():
                controls.typed += UNWRITABLE_CHARACTERS.sub("", event.text)

    def _action_for(self, event: KeyDown, controls: Controls) -> object:
        hotspots = resource(Hotspots)
        key = _chord_names(event)[0]
        if key == "Backspace":
            controls.typed += "\b"
        if controls.rebinding:
            binding_name = controls.rebinding
            controls.rebinding = None
            return None if key == "Escape" else _rebind(binding_name, key)
        if hotspots.takes_text and (len(key) == 1 or key in ("Space", "Backspace")):
            return None
        if hotspots.modal:
            return self._action_in_panel(event, key)
        binding = _binding_for(event) or _cursor_binding_by_position(event)
        if binding is None:
            return None
        self.held_bindings[event.key] = binding.name
        return binding.name

    def _action_in_panel(self, event: KeyDown, key: str) -> object:
        panel_binding = _binding_for(event, in_panel=True)
        binding_name = panel_binding.name if panel_binding else None
        # If Enter has just made a move that opened this page, it must not press one of the page's buttons as well.
        if binding_name == "press button" and self._pacing.screen_is_new():
            return None
        action = self.focus.handle_key(key, binding_name)
        map_binding = _binding_for(event)
        if action is None and map_binding and map_binding.always and len(key) > 1:
            return map_binding.name
        return action


def _rebind(binding_name: str, key: str) -> ChangeSetting:
    """Returns the action that gives a binding a new key. Tells the player if another binding loses that key."""
    bindings = resource(Bindings)
    rival = bindings.rival(binding_name, key)
    if rival:
        tell(f'{key} no longer does "{rival.description}".')
    return ChangeSetting("keys", bindings.with_rebinding(binding_name, key))


def _chord_names(event: KeyDown) -> list[str]:
    """Returns the names under which a key press may be bound, the most specific first.

    Shift counts only together with Ctrl, because some layouts need Shift to type a sign such as "+".
    """
    if not event.ctrl:
        return [event.key]
    if event.shift:
        return [f"Ctrl+Shift+{event.key}", f"Ctrl+{event.key}"]
    return [f"Ctrl+{event.key}"]


def _binding_for(event: KeyDown, in_panel: bool = False) -> Binding | None:
    for chord in _chord_names(event):
        binding = resource(Bindings).for_key(chord, in_panel)
        if binding:
            return binding
    return None


def _cursor_binding_by_position(event: KeyDown) -> Binding | None:
    """Returns the cursor's binding for a key that lies where a US keyboard has W, A, S or D, whatever its letter."""
    if not event.place or event.ctrl:
        return None
    binding = resource(Bindings).for_key(event.place)
    return binding if binding and binding.name in CURSOR_MOVES and event.place in binding.keys else None


class PanelFocus:
    """The keyboard's focus in a modal panel. The arrows and Tab move it among the buttons, and Enter presses one."""

    def __init__(self) -> None:
        self._panel_name: str | None = None

    def follow_panel(self) -> None:
        """Keeps the focus on the same action when a panel changes. If that action is gone, takes the nearest button."""
        hotspots = resource(Hotspots)
        pointer = resource(Pointer)
        buttons = _modal_buttons()
        old_focus = pointer.focus if hotspots.modal == self._panel_name else None
        self._panel_name = hotspots.modal
        wanted_action = old_focus.action if old_focus else hotspots.first
        pointer.focus = next((button for button in buttons if button.action == wanted_action), None)
        if pointer.focus or not buttons:
            return
        if old_focus:
            pointer.focus = min(buttons, key=lambda button: math.dist(button.area.middle, old_focus.area.middle))
        else:
            pointer.focus = buttons[0]

    def handle_key(self, key: str, binding_name: str | None) -> object:
        """Moves the focus, or returns the action of the button that the key presses. Otherwise returns None.

        `binding_name` is the name of the key's binding in panels, if it has one.
        """
        pointer = resource(Pointer)
        buttons = _modal_buttons()
        for button in buttons:
            if button.key and button.key in (key, binding_name):
                return button.action
        if pointer.focus is None:
            return resource(Hotspots).otherwise
        if binding_name == "next button":
            pointer.focus = buttons[(buttons.index(pointer.focus) + 1) % len(buttons)]
        elif binding_name in _ARROW_BINDINGS:
            pointer.focus = _nearest_button_toward(pointer.focus, buttons, _ARROW_BINDINGS.index(binding_name))
        if binding_name in ("next button", "press button", *_ARROW_BINDINGS):
            pointer.by_keyboard = True
        return pointer.focus.action if binding_name == "press button" else None


def _modal_buttons() -> list[Hotspot]:
    hotspots = resource(Hotspots)
    return [spot for spot in hotspots.spots if spot.action is not None] if hotspots.modal else []


def _nearest_button_toward(start: Hotspot, buttons: list[Hotspot], direction: int) -> Hotspot:
    """Returns the nearest button to the left (0), below (1), to the right (2) or above (3), or else `start`."""
    nearest = start
    nearest_distance = math.inf
    for button in buttons:
        # These are the gaps between the two buttons in the four directions. A gap is negative on the other sides.
        gaps = (
            start.area.left - button.area.right,
            start.area.bottom - button.area.top,
            button.area.left - start.area.right,
            button.area.bottom - start.area.top,
        )
        gap_ahead = gaps[direction]
        gap_sideways = max(0, gaps[direction - 1], gaps[direction - 3])
        distance = gap_ahead + _SIDEWAYS_PENALTY * gap_sideways
        # Buttons that touch may overlap by a fraction of a point.
        if gap_ahead > -1 and distance < nearest_distance:
            nearest = button
            nearest_distance = distance
    return nearest
