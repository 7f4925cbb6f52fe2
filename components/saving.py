"""Stable names for classes and their fields in saved games."""

from collections.abc import Callable
from typing import TypeVar

Class = TypeVar("Class", bound=type)


def saved_as(name: str, /, **fields: str) -> Callable[[Class], Class]:
    """Returns a class decorator that fixes the class's name in saves, so that renaming it does not break old saves.

    Each keyword gives a field's name in saves, as `new_name="old_name"`. The decorator works on dataclasses, named
    tuples and enums. Here `Purse` has become `Wallet`, and its field `coins` has become `gold`:

        @saved_as("Purse", gold="coins")
        @dataclass
        class Wallet:
            gold: int = 0
    """

    def decorate(kind: Class) -> Class:
        unknown = fields.keys() - {*getattr(kind, "__annotations__", ()), *dir(kind)}
        if unknown:
            raise TypeError(f'{kind.__name__} has no field {min(unknown)}. Write saved_as(..., new_name="old_name").')
        kind.__saved_as__ = (name, fields)  # type: ignore[attr-defined]
        return kind

    return decorate


def saved_names(kind: type) -> tuple[str, dict[str, str]]:
    """Returns a class's name in saves, and a dict from each renamed field's Python name to its name in saves."""
    # Unlike getattr, vars() keeps a subclass from inheriting its base's name.
    names: tuple[str, dict[str, str]] = vars(kind).get("__saved_as__", (kind.__name__, {}))
    return names
