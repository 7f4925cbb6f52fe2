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
    on_tile: Callable[[HexPos], Command] | None = None
    button: str | None = None
    owner: str = ""


@dataclass
class Bindings:
    by_name: dict[str, Binding] = field(default_factory=dict)

    def for_key(self, key: str) -> Binding | None:
        return next((binding for binding in self.by_name.values() if key in binding.keys), None)
