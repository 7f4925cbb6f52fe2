"""Key bindings. Keys are named as strings, so that binding one needs no arcade."""

from collections.abc import Callable
from dataclasses import dataclass, field
from string import ascii_uppercase, digits

from components.errors import UserError, suggestion
from components.grid import HexPos
from components.messages import Command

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

    >>> parse_keys("f ctrl+z +")
    ('F', 'Ctrl+Z', '+')
    """
    names = {prefix + name for name in KEY_NAMES for prefix in ("", "Ctrl+")}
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
    command: Command | None = None
    on_tile: Callable[[HexPos], Command | None] | None = None
    button: str | None = None
    owner: str = ""
    anywhere: bool = False
    always: bool = False


@dataclass
class Bindings:
    """`chosen` are the player's own keys, by binding. `elsewhere` are other modes' bindings, for listing."""

    by_name: dict[str, Binding] = field(default_factory=dict)
    chosen: dict[str, str] = field(default_factory=dict)
    elsewhere: list[Binding] = field(default_factory=list)

    def keys_of(self, binding: Binding) -> tuple[str, ...]:
        """A key that the player gave to one binding leaves any other that has it by default."""
        if binding.name in self.chosen:
            return tuple(self.chosen[binding.name].split())
        taken = [key for name, keys in self.chosen.items() if name in self.by_name for key in keys.split()]
        return tuple(key for key in binding.keys if key not in taken)

    def for_key(self, key: str) -> Binding | None:
        return next((binding for binding in self.by_name.values() if key in self.keys_of(binding)), None)

    def rebound(self, name: str, key: str) -> tuple[tuple[str, str], ...]:
        """`chosen`, with this key for this binding and no other. Its mouse buttons stay."""
        usual = [
            key for binding in (*self.elsewhere, *self.by_name.values()) if binding.name == name for key in binding.keys
        ]
        others = {other: " ".join(each for each in keys.split() if each != key) for other, keys in self.chosen.items()}
        return tuple(
            (others | {name: " ".join(dict.fromkeys([*(each for each in usual if "Click" in each), key]))}).items()
        )
