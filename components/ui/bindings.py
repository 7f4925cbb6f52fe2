"""Key bindings. Keys are named as strings, so that binding one needs no arcade."""

from collections.abc import Callable
from dataclasses import dataclass, field
from string import ascii_uppercase, digits

from components.errors import UserError, suggestion
from components.grid import Corner, Edge, HexPos
from components.messages import Command
from components.ui.menu import Open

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
    """Key names with spaces between them, in any case.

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
    name: str
    keys: tuple[str, ...]
    description: str
    command: Command | Open | None = None
    on_tile: Callable[[HexPos], object] | None = None
    button: str | None = None
    owner: str = ""
    anywhere: bool = False
    always: bool = False
    # It works only in a modal panel, so it can share its key with a binding that works on the map.
    in_panel: bool = False
    on_edge: Callable[[Edge], object] | None = None
    on_corner: Callable[[Corner], object] | None = None


@dataclass
class Bindings:
    """`chosen` are the player's own keys, by binding. `elsewhere` are other modes' bindings, for listing."""

    by_name: dict[str, Binding] = field(default_factory=dict)
    chosen: dict[str, str] = field(default_factory=dict)
    elsewhere: list[Binding] = field(default_factory=list)

    def keys_of(self, binding: Binding) -> tuple[str, ...]:
        """A key that the player gave to one binding leaves any rival that has it by default."""
        if binding.name in self.chosen:
            return tuple(self.chosen[binding.name].split())
        rivals = (name for name in self.chosen if name in self.by_name and self._in_panel(name) == binding.in_panel)
        taken = [key for name in rivals for key in self.chosen[name].split()]
        return tuple(key for key in binding.keys if key not in taken)

    def first_key(self, name: str) -> str | None:
        """The key to show for a binding, if it has one."""
        return next(iter(self.keys_of(self.by_name[name])), None) if name in self.by_name else None

    def for_key(self, key: str, in_panel: bool = False) -> Binding | None:
        return next(
            (each for each in self.by_name.values() if each.in_panel == in_panel and key in self.keys_of(each)), None
        )

    def rival(self, name: str, key: str) -> Binding | None:
        """The binding that would lose this key if the named one got it."""
        holder = self.for_key(key, self._in_panel(name))
        return holder if holder and holder.name != name else None

    def with_rebinding(self, name: str, key: str) -> tuple[tuple[str, str], ...]:
        """`chosen`, with this key for this binding and none of its rivals. Its mouse buttons stay."""
        usual = [
            key for binding in (*self.elsewhere, *self.by_name.values()) if binding.name == name for key in binding.keys
        ]
        others = {
            other: " ".join(each for each in keys.split() if each != key)
            for other, keys in self.chosen.items()
            if self._in_panel(other) == self._in_panel(name)
        }
        own = " ".join(dict.fromkeys([*(each for each in usual if "Click" in each), key]))
        return tuple((self.chosen | others | {name: own}).items())

    def _in_panel(self, name: str) -> bool:
        return name in self.by_name and self.by_name[name].in_panel
