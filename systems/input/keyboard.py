"""Interprets the keyboard.

A key press can trigger a key binding, press a button of a modal panel, type text, or choose a new key for a binding.
"""

import math

from components import Controls
from components.ui.input import Binding, Bindings, EditKey, KeyDown, KeyEvent, KeyUp, TextEdit, TextTyped
from components.ui.view_state import Hotspot, Hotspots, Pointer
from components.ui.widgets import ChangeSetting, EditText
from systems import resource, tell
from systems.input.mouse import aimed_point
from systems.input.navigation import CURSOR_MOVES
from systems.input.pacing import InputPacing

# The bindings that move the focus among a panel's buttons. `_nearest_button_toward` relies on this order.
_ARROW_BINDINGS = ("button left", "button down", "button right", "button up")
# When an arrow key moves the focus to the nearest button, sideways distance is multiplied by this number. Buttons that
# lie straight ahead are therefore preferred.
_SIDEWAYS_PENALTY = 3


class Keyboard:
    """Turns key events into `Intent`s (the player's requests) and typed text, and puts both in `Controls`."""

    def __init__(self, pacing: InputPacing) -> None:
        # The keys that are held down, each mapped to the name of its key binding.
        self.held_bindings: dict[str, str] = {}
        self.focus = PanelFocus()
        self._pacing = pacing
        # A key that has asked for an action must not also type into a text field that the action opens.
        self._has_key_acted = False

    def handle(self, event: KeyEvent, controls: Controls) -> None:
        match event:
            case KeyDown():
                action = self._action_for(event, controls)
                self._has_key_acted = action is not None
                if action is not None:
                    controls.ask(action, aimed_point())
            case KeyUp():
                self._has_key_acted = False
                self.held_bindings.pop(event.key, None)
            case TextTyped() | EditKey() if not self._has_key_acted:
                _edit_text(event, controls)

    def _action_for(self, event: KeyDown, controls: Controls) -> object:
        """Returns what a key press asks for, such as the name of a key binding, or None if it asks for nothing.

        It also finishes a rebinding that is waiting for a key, and notes held keys.
        """
        hotspots = resource(Hotspots)
        key = _chord_names(event)[0]
        if controls.rebinding:
            binding_name = controls.rebinding
            controls.rebinding = None
            return None if key == "Escape" else _rebind(binding_name, key)
        if hotspots.text_field and _is_for_text_field(key):
            return None
        if hotspots.modal:
            return self._action_in_panel(event, key)
        binding = _binding_for(event) or _cursor_binding_by_position(event)
        if binding is None:
            return None
        self.held_bindings[event.key] = binding.name
        return binding.name

    def _action_in_panel(self, event: KeyDown, key: str) -> object:
        """Returns what a key press asks for while a modal panel is open, or None. The key may also move the focus."""
        panel_binding = _binding_for(event, in_panel=True)
        binding_name = panel_binding.name if panel_binding else None
        # Enter is ignored just after the screen has changed. If Enter gave the command that opened this panel, a second
        # hasty press must not also press one of the panel's buttons.
        if binding_name == "press button" and self._pacing.screen_is_new():
            return None
        action = self.focus.handle_key(key, binding_name)
        map_binding = _binding_for(event)
        # Bindings marked `always`, such as F1, work in panels too, unless their key is a single character.
        if action is None and map_binding and map_binding.always and len(key) > 1:
            return map_binding.name
        return action


def _is_for_text_field(key: str) -> bool:
    """Returns whether a key belongs to the open panel's text field, and so does nothing else.

    Left and Right belong to the field only while it has the focus, because they also move among the panel's buttons.
    """
    if key in ("Left", "Right"):
        return resource(Pointer).focus == resource(Hotspots).text_field
    return len(key) == 1 or key in ("Space", "Backspace", "Delete", "Home", "End")


def _edit_text(edit: TextEdit, controls: Controls) -> None:
    """Passes an edit on to the open panel's text field, and gives that field the focus."""
    text_field = resource(Hotspots).text_field
    # The system reports Enter as a typed control character too, and Enter must not take the focus from its button.
    is_for_field = _is_for_text_field(edit.key) if isinstance(edit, EditKey) else edit.text != "\r"
    if text_field and is_for_field:
        controls.text_edits.append(edit)
        resource(Pointer).focus = text_field
        resource(Pointer).by_keyboard = True


def _rebind(binding_name: str, key: str) -> ChangeSetting:
    """Returns the `ChangeSetting` that gives a binding a new key. Tells the player if another binding loses it."""
    bindings = resource(Bindings)
    rival = bindings.conflicting_binding(binding_name, key)
    if rival:
        tell(f'{key} no longer does "{rival.description}".')
    return ChangeSetting("keys", bindings.with_rebinding(binding_name, key))


def _chord_names(event: KeyDown) -> list[str]:
    """Returns the names under which a key press may be bound, most specific first, such as "Ctrl+Shift+K", "Ctrl+K".

    Shift counts only together with Ctrl, because some keyboard layouts need Shift to type a sign such as "+".
    """
    if not event.ctrl:
        return [event.key]
    if event.shift:
        return [f"Ctrl+Shift+{event.key}", f"Ctrl+{event.key}"]
    return [f"Ctrl+{event.key}"]


def _binding_for(event: KeyDown, in_panel: bool = False) -> Binding | None:
    """Returns the key binding for a key press, or None. With `in_panel`, it searches the bindings for modal panels."""
    for chord in _chord_names(event):
        binding = resource(Bindings).for_key(chord, in_panel)
        if binding:
            return binding
    return None


def _cursor_binding_by_position(event: KeyDown) -> Binding | None:
    """Returns the cursor-moving binding for a key in the physical position of W, A, S or D, or None for other keys.

    This keeps the four cursor keys together on keyboards with another layout, such as AZERTY.
    """
    if not event.place or event.ctrl:
        return None
    binding = resource(Bindings).for_key(event.place)
    return binding if binding and binding.name in CURSOR_MOVES and event.place in binding.keys else None


class PanelFocus:
    """The keyboard's focus in a modal panel. The arrows and Tab move it among the buttons, and Enter presses one."""

    def __init__(self) -> None:
        self._panel_name: str | None = None

    def follow_panel(self) -> None:
        """Updates the keyboard's focus after a modal panel has been redrawn.

        The focus stays on the button with the same action. If that button is gone, it moves to the nearest one. A newly
        opened panel starts with the focus on the button that its `first` names.
        """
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
        """Handles a key in a modal panel. Returns the action that the key triggers, or None if it triggers none.

        `binding_name` is the name of the key's binding in panels, if it has one. Tab and the arrows only move the
        focus.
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
        if binding_name != "press button":
            return None
        action = pointer.focus.action
        return action.on_enter if isinstance(action, EditText) else action


def _modal_buttons() -> list[Hotspot]:
    """Returns the buttons of the open modal panel, or an empty list if no modal panel is open."""
    hotspots = resource(Hotspots)
    return [spot for spot in hotspots.spots if spot.action is not None] if hotspots.modal else []


def _nearest_button_toward(start: Hotspot, buttons: list[Hotspot], direction: int) -> Hotspot:
    """Returns the button nearest to `start` in a direction, or `start` itself if no button lies that way.

    `direction` is 0 for left, 1 for down, 2 for right and 3 for up.
    """
    nearest = start
    nearest_distance = math.inf
    for button in buttons:
        # The free space from `start` to `button` going left, down, right and up. A gap is negative unless `button` lies
        # in that direction.
        gaps = (
            start.area.left - button.area.right,
            start.area.bottom - button.area.top,
            button.area.left - start.area.right,
            button.area.bottom - start.area.top,
        )
        gap_ahead = gaps[direction]
        gap_sideways = max(0, gaps[direction - 1], gaps[direction - 3])
        distance = gap_ahead + _SIDEWAYS_PENALTY * gap_sideways
        # The limit is -1 and not 0, because adjacent buttons may overlap by a fraction of a screen point.
        if gap_ahead > -1 and distance < nearest_distance:
            nearest = button
            nearest_distance = distance
    return nearest
