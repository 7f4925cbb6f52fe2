"""Components and commands as plain JSON data, by what they hold and not by how they are annotated.

Only declared classes are ever made from a save, so opening one runs no code that was not running already.
"""

import math
from collections import Counter, deque
from dataclasses import fields, is_dataclass
from enum import Enum
from itertools import chain
from typing import Any

import numpy as np

from components import HexPos
from components.errors import UserError

Json = Any
_SEQUENCES = {"tuple": tuple, "set": set, "frozenset": frozenset}


class Unreadable(Exception):
    """The data is of a class that is not here, or no longer fits it."""


class Codec:
    def __init__(self, classes: dict[str, type]) -> None:
        self._classes = classes
        self.names = {kind: name for name, kind in classes.items()}
        self.dropped_fields: set[str] = set()

    def encode(self, value: Any) -> Json:
        kind = type(value)
        if kind in (str, int, bool, type(None)):
            return value
        if kind is float:
            return value if math.isfinite(value) else {"float": str(value)}
        if kind is HexPos:
            return {"hex": [int(value.q), int(value.r)]}
        if kind in self.names:
            return self._encode_instance(value)
        if kind is list:
            return [self.encode(item) for item in value]
        if kind is tuple:
            return {"tuple": [self.encode(item) for item in value]}
        if kind is set and all(type(item) is HexPos for item in value):
            pairs = np.fromiter(chain.from_iterable(value), np.int64).reshape(-1, 2)
            return {"hexes": pairs[np.lexsort(pairs.T[::-1])].ravel().tolist()}
        if kind in (set, frozenset):
            return {kind.__name__: sorted(map(self.encode, value), key=repr)}
        if kind is dict and all(type(key) is str for key in value):
            return {"table": {key: self.encode(item) for key, item in value.items()}}
        if kind in (dict, Counter):
            return {kind.__name__: [[self.encode(key), self.encode(item)] for key, item in value.items()]}
        if kind is deque:
            return {"deque": [[self.encode(item) for item in value], value.maxlen]}
        if kind is np.ndarray and value.dtype.kind in "biuf":
            flat = value.ravel().tolist()
            return {
                "array": [value.dtype.name, list(value.shape), self.encode(flat) if value.dtype.kind == "f" else flat]
            }
        if isinstance(value, np.bool_ | np.integer | np.floating):
            return self.encode(value.item())
        if isinstance(value, type):
            raise UserError(f"The class {value.__name__} stands where an instance belongs: write {value.__name__}().")
        raise UserError(_cannot_save(kind))

    def decode(self, data: Json) -> Any:
        match data:
            case list():
                return [self.decode(item) for item in data]
            case {"hex": [q, r]}:
                return HexPos(q, r)
            case {"type": name}:
                return self._decode_instance(name, data)
            case {"hexes": numbers}:
                return set(map(HexPos, numbers[::2], numbers[1::2]))
            case {"table": table}:
                return {key: self.decode(item) for key, item in table.items()}
            case {"dict": pairs}:
                return dict(self.decode(pairs))
            case {"Counter": pairs}:
                return Counter(dict(self.decode(pairs)))
            case {"deque": [items, longest]}:
                return deque(self.decode(items), longest)
            case {"array": [dtype, shape, items]}:
                return np.array(self.decode(items) if "float" in dtype else items, dtype).reshape(shape)
            case {"float": text}:
                return float(text)
            case dict():
                ((name, items),) = data.items()
                return _SEQUENCES[name](self.decode(items))
        return data

    def _encode_instance(self, value: Any) -> Json:
        name = self.names[type(value)]
        if isinstance(value, Enum):
            return {"type": name, "member": value.name}
        if not (is_dataclass(value) or hasattr(value, "_fields")):
            raise UserError(f"{name} cannot be saved: make it a @dataclass.")
        keys = [field.name for field in fields(value)] if is_dataclass(value) else value._fields
        try:
            data = {"type": name, "fields": {key: self.encode(getattr(value, key)) for key in keys}}
            # Attributes that are no fields, as when an annotation was forgotten.
            extra = {key: self.encode(item) for key, item in getattr(value, "__dict__", {}).items() if key not in keys}
            return data | {"extra": extra} if extra else data
        except UserError as error:
            raise UserError(f"{name}: {error}") from None

    def _decode_instance(self, name: str, data: Json) -> Any:
        kind: Any = self._classes.get(name)
        if kind is None:
            raise Unreadable(name)
        if "member" in data:
            if data["member"] not in getattr(kind, "__members__", ()):
                raise Unreadable(name)
            return kind[data["member"]]
        values = {key: self.decode(item) for key, item in data["fields"].items()}
        if is_dataclass(kind):
            known = {field.name: field.init for field in fields(kind)}
        elif hasattr(kind, "_fields"):
            known = dict.fromkeys(kind._fields, True)
        else:
            raise Unreadable(name)
        try:
            instance = kind(**{key: item for key, item in values.items() if known.get(key)})
        except (TypeError, ValueError) as error:
            raise Unreadable(f"{name} (it no longer fits: {str(error).rpartition('() ')[2]})") from None
        if is_dataclass(kind):
            # What was saved stands, whatever __post_init__ made of it.
            for key in values.keys() & known.keys():
                object.__setattr__(instance, key, values[key])
            for key, item in data.get("extra", {}).items():
                getattr(instance, "__dict__", {})[key] = self.decode(item)
        self.dropped_fields.update(f"{name}.{key}" for key in values.keys() - known.keys())
        return instance


def _cannot_save(kind: type) -> str:
    return (
        f"a {kind.__name__} cannot be saved. Use numbers, text, hexes, lists, tuples, sets, dicts, "
        "and dataclasses or enums that are defined at the top of the mod's files."
    )
