"""Components and commands as plain data: JSON's, and numpy arrays."""

import math
from collections import Counter, deque
from collections.abc import Callable
from dataclasses import is_dataclass
from enum import Enum
from functools import cache
from typing import Any

import numpy as np

from components import HexPos
from components.errors import UserError
from components.saving import saved_names
from game.saves.deferring import Later, give_way, hex_array, in_chunks
from game.saves.value_types import field_types, fits, is_immutable

Json = Any
_PLAIN = (str, int, bool, type(None))
_LARGE_SET = 200


class Encoder:
    """`aside` has, by an instance's id, that instance and the saved fields that its class no longer takes."""

    def __init__(self, names: dict[type, str]) -> None:
        self.names = names
        self.aside: dict[int, tuple[object, Json]] = {}
        self.is_immutable = cache(is_immutable)
        self._field_types: Callable[[type], dict[str, Any]] = cache(field_types)

    def encode(self, value: Any) -> Json:
        """The result shares nothing with the value that play could change."""
        kind = type(value)
        if kind in _PLAIN:
            return value
        if kind is float:
            return value if math.isfinite(value) else {"float": str(value)}
        if kind is HexPos:
            return {"hex": [int(value.q), int(value.r)]}
        if kind in self.names:
            return Later(lambda: self._instance(value)) if hasattr(kind, "never_changes") else self._instance(value)
        if kind is list:
            return [self.encode(item) for item in value]
        if kind is tuple:
            return {"tuple": [self.encode(item) for chunk in in_chunks(value) for item in chunk]}
        if kind in (set, frozenset):
            items = list(value)
            return Later(lambda: self._set(kind, items)) if len(items) > _LARGE_SET else self._set(kind, items)
        if kind is dict and all(type(key) is str for key in value):
            return {"table": {key: self.encode(item) for key, item in value.items()}}
        if kind in (dict, Counter):
            return {kind.__name__: [[self.encode(key), self.encode(item)] for key, item in value.items()]}
        if kind is deque:
            return {"deque": [[self.encode(item) for item in value], value.maxlen]}
        if kind is np.ndarray and value.dtype.kind in "biuf":
            return value.copy() if value.flags.writeable else value
        if isinstance(value, np.bool_ | np.integer | np.floating):
            return self.encode(value.item())
        if isinstance(value, type):
            raise UserError(f"The class {value.__name__} stands where an instance belongs: write {value.__name__}().")
        raise UserError(
            f"a {kind.__name__} cannot be saved. Use numbers, text, hexes, lists, tuples, sets, dicts, "
            "and dataclasses or enums that are defined at the top of the mod's files."
        )

    def _set(self, kind: type, items: list[Any]) -> Json:
        if kind is set and all(set(map(type, chunk)) == {HexPos} for chunk in in_chunks(items)):
            pairs = hex_array(items)
            return {"hexes": pairs[np.lexsort(pairs.T[::-1])]}
        return {kind.__name__: sorted(map(self.encode, items), key=repr)}

    def _instance(self, value: Any) -> Json:
        give_way()
        name, renamed = self.names[type(value)], saved_names(type(value))[1]
        if isinstance(value, Enum):
            return {"type": name, "member": renamed.get(value.name, value.name)}
        if not (is_dataclass(value) or hasattr(value, "_fields")):
            raise UserError(f"{name} cannot be saved: make it a @dataclass.")
        hints = self._field_types(type(value))
        values = {key: getattr(value, key) for key in hints}
        try:
            notes = {
                # Attributes that are no fields, as when an annotation was forgotten.
                "extra": {
                    key: self.encode(item) for key, item in getattr(value, "__dict__", {}).items() if key not in hints
                },
                # Python does not enforce annotations, and whatever was saved must open again.
                "unchecked": [renamed.get(key, key) for key, item in values.items() if not fits(item, hints[key])],
                "aside": self.aside.get(id(value), (None, None))[1],
            }
            saved = {renamed.get(key, key): self.encode(item) for key, item in values.items()}
        except UserError as error:
            raise UserError(f"{name}: {error}") from None
        return {"type": name, "fields": saved} | {key: note for key, note in notes.items() if note}
