"""The window's input events, and the key bindings that give them a meaning.

Both are plain data, and keys are named by strings such as "Ctrl+Z", so that input code and its tests need no arcade.
Positions are in the window's logical pixels, measured from its bottom left.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from string import ascii_uppercase, digits
from typing import Literal

from components.errors import UserError, suggestion
from components.grid import Corner, Edge, HexPos
from components.messages import Command
from components.ui.widgets import Open

MouseButton = Literal["Click", "RightClick", "MiddleClick"]


@dataclass(frozen=True)
class PointerMoved:
    """The mouse pointer has moved to (x, y)."""

    x: float
    y: float


@dataclass(frozen=True)
class PointerLeft:
    """The mouse pointer has left the window."""


@dataclass(frozen=True)
class ButtonDown:
    """A mouse button was pressed at (x, y)."""

    x: float
    y: float
    button: MouseButton = "Click"


@dataclass(frozen=True)
class ButtonUp:
    """A mouse button was released at (x, y)."""

    x: float
    y: float
    button: MouseButton = "Click"


@dataclass(frozen=True)
class Scrolled:
    """The mouse wheel was turned by `notches` while the pointer was at (x, y)."""

    x: float
    y: float
    notches: float


@dataclass(frozen=True)
class KeyDown:
    """A key was pressed. `key` is its name in the player's layout, and `place` the same key's name in the US layout."""

    key: str
    ctrl: bool = False
    shift: bool = False
    place: str | None = None


@dataclass(frozen=True)
class KeyUp:
    """A key was released."""

    key: str


@dataclass(frozen=True)
class TextTyped:
    """These characters were typed or pasted, and a text field may take them."""

    text: str


@dataclass(frozen=True)
class EditKey:
    """A key that moves a text field's caret, or deletes beside it, was pressed. Unlike `KeyDown`, it repeats."""

    key: Literal["Left", "Right", "Home", "End", "Backspace", "Delete"]


@dataclass(frozen=True)
class FocusLost:
    """The window has lost the keyboard focus, so it will not hear when held keys are released."""


@dataclass(frozen=True)
class Resized:
    """The window has a new size. It is in logical pixels (physical pixels / `pixel_ratio`), so it may be fractional."""

    width: float
    height: float
    pixel_ratio: float = 1


MouseEvent = PointerMoved | PointerLeft | ButtonDown | ButtonUp | Scrolled
TextEdit = TextTyped | EditKey
KeyEvent = KeyDown | KeyUp | TextEdit
RawEvent = MouseEvent | KeyEvent | FocusLost | Resized


@dataclass
class RawInput:
    """A resource that queues input events. The window fills it, and the input system empties it in each frame."""

    events: list[RawEvent] = field(default_factory=list)


KEY_NAMES = (
    *ascii_uppercase,
    *digits,
    *(f"F{number}" for number in range(1, 13)),
    *("Left", "Right", "Up", "Down", "Home", "End", "PageUp", "PageDown", "Insert", "Delete"),
    *("Enter", "Space", "Tab", "Backspace", "Escape"),
    *("+", "-", "[", "]", ",", ".", "/", ";", "?"),
    *("Click", "RightClick", "MiddleClick"),
)


def parse_keys(keys: str) -> tuple[str, ...]:
    """Splits key names at spaces, and returns them in their standard spelling. An unknown key raises UserError.

    >>> parse_keys("f ctrl+z ctrl+shift+z +")
    ('F', 'Ctrl+Z', 'Ctrl+Shift+Z', '+')
    """
    names = {prefix + name for name in KEY_NAMES for prefix in ("", "Ctrl+", "Ctrl+Shift+")}
    by_folded = {name.casefold(): name for name in names}
    for key in keys.split():
        if key.casefold() not in by_folded:
            raise UserError(f'"{key}" is not a key. {suggestion(key, KEY_NAMES)}')
    return tuple(by_folded[key.casefold()] for key in keys.split())


@dataclass(frozen=True)
class Binding:
    """A named action with its default keys. `App.bind_key` creates one, and explains most of the fields."""

    name: str
    keys: tuple[str, ...]
    description: str
    command: Command | Open | None = None
    on_tile: Callable[[HexPos], object] | None = None
    button: str | None = None
    owner: str = ""
    """The name of the plugin or mod that added the binding."""
    anywhere: bool = False
    always: bool = False
    """If true, the binding also works while a modal panel is open."""
    in_panel: bool = False
    """If true, the binding works only in modal panels, so it can share a key with a binding for the map."""
    on_edge: Callable[[Edge], object] | None = None
    on_corner: Callable[[Corner], object] | None = None


@dataclass
class Bindings:
    """A resource with all key bindings of the current game mode, and the player's changes to their keys."""

    by_name: dict[str, Binding] = field(default_factory=dict)
    chosen: dict[str, str] = field(default_factory=dict)
    """The player's own choice of keys, keyed by binding name. Each value lists key names, separated by spaces."""
    of_other_modes: list[Binding] = field(default_factory=list)
    """The bindings of the other game modes, which the menu page that lists all keys shows too."""

    def keys_of(self, binding: Binding) -> tuple[str, ...]:
        """Returns the keys that the player chose for a binding, or else its default keys.

        A default key is left out if the player has assigned it to another binding.
        """
        if binding.name in self.chosen:
            return tuple(self.chosen[binding.name].split())
        taken = []
        for name, keys in self.chosen.items():
            if name in self.by_name and self._is_for_panels(name) == binding.in_panel:
                taken += keys.split()
        return tuple(key for key in binding.keys if key not in taken)

    def first_key(self, name: str) -> str | None:
        """Returns the key to show for the named binding, or None if there is no such binding or it has no key."""
        keys = self.keys_of(self.by_name[name]) if name in self.by_name else ()
        return keys[0] if keys else None

    def for_key(self, key: str, in_panel: bool = False) -> Binding | None:
        """Returns the binding that a key triggers on the map or, with `in_panel`, in a modal panel."""
        for binding in self.by_name.values():
            if binding.in_panel == in_panel and key in self.keys_of(binding):
                return binding
        return None

    def conflicting_binding(self, name: str, key: str) -> Binding | None:
        """Returns the other binding that would lose `key` if the named binding got it, or None if the key is free."""
        holder = self.for_key(key, self._is_for_panels(name))
        return holder if holder and holder.name != name else None

    def with_rebinding(self, name: str, key: str) -> tuple[tuple[str, str], ...]:
        """Returns the player's key choices, as (binding name, keys) pairs, after giving `key` to the named binding.

        `self.chosen` is not changed. In the result, other bindings lose that key. The named binding keeps its default
        mouse buttons, and loses its other keys.
        """
        chosen = dict(self.chosen)
        for other, keys in self.chosen.items():
            if self._is_for_panels(other) == self._is_for_panels(name):
                chosen[other] = " ".join(kept for kept in keys.split() if kept != key)
        mouse_buttons = []
        for binding in (*self.of_other_modes, *self.by_name.values()):
            if binding.name == name:
                mouse_buttons += [default for default in binding.keys if "Click" in default]
        new_keys = dict.fromkeys([*mouse_buttons, key])
        chosen[name] = " ".join(new_keys)
        return tuple(chosen.items())

    def _is_for_panels(self, name: str) -> bool:
        return name in self.by_name and self.by_name[name].in_panel
