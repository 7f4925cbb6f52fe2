"""Finds what a key means: a binding, a button of a modal panel, typed text, or a new key for a binding."""

from components import Controls
from components.features import UNWRITABLE_CHARACTERS
from components.ui.bindings import Binding, Bindings
from components.ui.menu import ChangeSetting
from components.ui.raw_input import KeyDown, KeyEvent, KeyUp, TextTyped
from components.ui.view_state import Hotspots
from systems import resource, tell
from systems.input.focus import Focus
from systems.input.mouse import aimed_point
from systems.input.navigation import MOVES
from systems.input.pacing import InputPacing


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
