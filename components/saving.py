"""The names that classes and their fields have in a save."""

from collections.abc import Callable
from typing import TypeVar

Kind = TypeVar("Kind", bound=type)


def saved_as(name: str, /, **fields: str) -> Callable[[Kind], Kind]:
    """Save a class under this name, whatever Python calls it. `coins="gold"` saves its field `coins` as "gold"."""

    def label(kind: Kind) -> Kind:
        if unknown := fields.keys() - {*getattr(kind, "__annotations__", ()), *dir(kind)}:
            raise TypeError(f'{kind.__name__} has no field {min(unknown)}. Write saved_as(..., new_name="old_name").')
        kind.__saved_as__ = name, fields  # type: ignore[attr-defined]
        return kind

    return label


def saved_names(kind: type) -> tuple[str, dict[str, str]]:
    """The class's name in a save, and those of its fields that have another there."""
    names: tuple[str, dict[str, str]] = vars(kind).get("__saved_as__", (kind.__name__, {}))
    return names
