"""From a save's plain data to components and commands.

Only declared classes are ever made, so opening a save runs no code that was not running already.
"""

from collections import Counter, deque
from collections.abc import Container
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any

from components import HexPos
from components.saving import saved_names
from game.saves.encoding import Json
from game.saves.value_types import converted, field_types, fits

_SEQUENCES = {"tuple": tuple, "set": set, "frozenset": frozenset}


class Unreadable(Exception):
    """The data is of a class that is not here, or no longer fits it."""


class Decoder:
    """`unchanged` are the mods whose code wrote the save, so that their values stand whatever their annotations.

    `converted` and `set_aside` name the fields that did not fit, and `aside` is for the Encoder to write them back.
    """

    def __init__(self, classes: dict[str, type], unchanged: Container[str] = ()) -> None:
        self.classes, self._unchanged = classes, unchanged
        self.converted: set[str] = set()
        self.set_aside: set[str] = set()
        self.aside: dict[int, tuple[object, Json]] = {}
        self._field_types = cache(field_types)

    def decode(self, data: Json) -> Any:
        match data:
            case list():
                return [self.decode(item) for item in data]
            case {"hex": [q, r]}:
                return HexPos(q, r)
            case {"type": name}:
                return self._instance(name, data)
            case {"hexes": pairs}:
                return set(map(HexPos, *pairs.T.tolist()))
            case {"table": table}:
                return {key: self.decode(item) for key, item in table.items()}
            case {"dict": pairs}:
                return dict(self.decode(pairs))
            case {"Counter": pairs}:
                return Counter(dict(self.decode(pairs)))
            case {"deque": [items, longest]}:
                return deque(self.decode(items), longest)
            case {"float": text}:
                return float(text)
            case dict():
                ((name, items),) = data.items()
                return _SEQUENCES[name](self.decode(items))
        return data.copy() if hasattr(data, "dtype") else data

    def _instance(self, name: str, data: Json) -> Any:
        kind: Any = self.classes.get(name)
        if kind is None:
            raise Unreadable(name)
        if "member" in data:
            members = {
                saved_names(kind)[1].get(key, key): each for key, each in getattr(kind, "__members__", {}).items()
            }
            if data["member"] not in members:
                raise Unreadable(f"{name} (it has no {data['member']})")
            return members[data["member"]]
        if not (is_dataclass(kind) or hasattr(kind, "_fields")):
            raise Unreadable(name)
        values, aside = self._fields(name, kind, data)
        later = {field.name for field in fields(kind) if not field.init} if is_dataclass(kind) else set()
        try:
            instance = kind(**{key: item for key, item in values.items() if key not in later})
        except Exception as error:
            raise Unreadable(f"{name} (it no longer fits: {str(error).rpartition('() ')[2]})") from None
        if is_dataclass(kind):
            # What was saved stands, whatever __post_init__ made of it.
            for key, item in values.items():
                object.__setattr__(instance, key, item)
            for key, item in data.get("extra", {}).items():
                getattr(instance, "__dict__", {})[key] = self.decode(item)
        if aside:
            self.aside[id(instance)] = instance, aside
            self.set_aside.update(f"{name}.{key}" for key in aside.keys() - data.get("aside", {}).keys())
        return instance

    def _fields(self, name: str, kind: type, data: Json) -> tuple[dict[str, Any], Json]:
        """Those that the class takes, and the rest. What was set aside comes back if its place is free again."""
        hints, renamed = self._field_types(kind), saved_names(kind)[1]
        own = {renamed.get(key, key): key for key in hints}
        trusted = data["fields"] if name.rpartition(".")[0] in self._unchanged else data.get("unchecked", ())
        values, aside = {}, {}
        for saved, unchecked in ((data["fields"], trusted), (data.get("aside", {}), ())):
            for key, item in saved.items():
                try:
                    field, value = own[key], self.decode(item)
                    if field in values:
                        raise ValueError("play has given it a newer value")
                    if key not in unchecked and not fits(value, hints[field]):
                        value = converted(value, hints[field])
                        self.converted.add(f"{name}.{key}")
                    values[field] = value
                except (KeyError, ValueError):
                    aside[key] = item
        return values, aside
