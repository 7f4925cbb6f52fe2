"""Converts components and commands to a save's plain data, and back.

A value that JSON has no type for becomes a dict whose key names the type, such as `{"hex": [1, 2]}` or `{"tuple":
[...]}`. An instance of a saved class becomes `{"type": name, "fields": {...}}`, with up to three more keys:

- `extra` has the attributes that are not fields, which happens when a mod forgets an annotation.
- `unchecked` lists the fields whose values did not match their annotations, so that loading accepts them as they are.
- `aside` has fields from an earlier save that the class no longer accepts. They return if the class accepts them again.

A mod may change a field's type between saving and loading, so values are checked against their annotations.
"""

import math
from collections import Counter, deque
from collections.abc import Callable, Collection, Container, Mapping
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import cache
from itertools import islice
from types import UnionType
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin

import numpy as np
from pydantic import ConfigDict, PydanticUserError, TypeAdapter

from components import HexPos
from components.errors import UserError
from components.saving import saved_names
from game.saves.packing import Deferred, Json, hex_array, in_batches, yield_to_main_thread
from systems.core.values import field_types, is_immutable

_JSON_SCALARS = (str, int, bool, type(None))
_COLLECTIONS_BY_TAG = {"tuple": tuple, "set": set, "frozenset": frozenset}
# Encoding a set with more items than this would delay the frame. Such a set is only copied, and the thread that writes
# the save encodes the copy.
_MAX_SET_ENCODED_AT_ONCE = 200
# For speed, only this many items of a collection are checked against its type annotation.
_MAX_ITEMS_CHECKED = 16


class RejectedFields(NamedTuple):
    """The saved fields of one instance that its class no longer accepts, still encoded.

    The Encoder and the Decoder keep these records in a dict keyed by `id(instance)`. Each record holds its instance, so
    that Python cannot reuse that id for another object.
    """

    instance: object
    encoded: dict[str, Json]


class Encoder:
    """Converts values to plain data for a save. `names` maps each class that may be saved to its name in saves.

    `rejected_fields` has the saved fields that did not fit their class when the game was loaded, keyed by
    `id(instance)`. They are written to the next save, so that they are not lost.
    """

    def __init__(self, names: dict[type, str]) -> None:
        self.names = names
        self.rejected_fields: dict[int, RejectedFields] = {}
        self.is_immutable = cache(is_immutable)
        self._field_types: Callable[[type], dict[str, Any]] = cache(field_types)

    def encode(self, value: Any) -> Json:
        """Returns plain data that shares nothing mutable with the value. Raises UserError if it cannot be saved."""
        kind = type(value)
        if kind in _JSON_SCALARS:
            return value
        if kind is float:
            return value if math.isfinite(value) else {"float": str(value)}
        if kind is HexPos:
            return {"hex": [int(value.q), int(value.r)]}
        if kind in self.names:
            # A class sets `never_changes` to promise that it is safe to encode later, in the saving thread.
            if hasattr(kind, "never_changes"):
                return Deferred(lambda: self._encode_instance(value))
            return self._encode_instance(value)
        if kind is list:
            return [self.encode(item) for item in value]
        if kind is tuple:
            return {"tuple": [self.encode(item) for batch in in_batches(value) for item in batch]}
        if kind in (set, frozenset):
            items = list(value)
            if len(items) > _MAX_SET_ENCODED_AT_ONCE:
                return Deferred(lambda: self._encode_set(kind, items))
            return self._encode_set(kind, items)
        if kind is dict and all(type(key) is str for key in value):
            return {"table": {key: self.encode(item) for key, item in value.items()}}
        if kind in (dict, Counter):
            return {kind.__name__: [[self.encode(key), self.encode(item)] for key, item in value.items()]}
        if kind is deque:
            return {"deque": [[self.encode(item) for item in value], value.maxlen]}
        # These dtype kinds are booleans, signed and unsigned integers, and floats.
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

    def _encode_set(self, kind: type, items: list[Any]) -> Json:
        """Encodes a set in sorted order, so that equal sets give equal saves. A set of hexes becomes one array."""
        if kind is set and all(set(map(type, batch)) == {HexPos} for batch in in_batches(items)):
            hexes = hex_array(items)
            by_q_then_r = np.lexsort(hexes.T[::-1])
            return {"hexes": hexes[by_q_then_r]}
        return {kind.__name__: sorted(map(self.encode, items), key=repr)}

    def _encode_instance(self, instance: Any) -> Json:
        """Encodes an enum member, a dataclass or a named tuple under the name that its class has in saves."""
        yield_to_main_thread()
        kind = type(instance)
        name = self.names[kind]
        _, saved_keys = saved_names(kind)
        if isinstance(instance, Enum):
            return {"type": name, "member": saved_keys.get(instance.name, instance.name)}
        if not _has_fields(kind):
            raise UserError(f"{name} cannot be saved: make it a @dataclass.")

        hints = self._field_types(kind)
        attributes = getattr(instance, "__dict__", {})
        encoded_fields = {}
        unchecked = []
        try:
            extra = {key: self.encode(value) for key, value in attributes.items() if key not in hints}
            for field, hint in hints.items():
                value = getattr(instance, field)
                key = saved_keys.get(field, field)
                encoded_fields[key] = self.encode(value)
                if not matches_type(value, hint):
                    unchecked.append(key)
        except UserError as error:
            raise UserError(f"{name}: {error}") from None

        data = {"type": name, "fields": encoded_fields}
        if extra:
            data["extra"] = extra
        if unchecked:
            data["unchecked"] = unchecked
        if id(instance) in self.rejected_fields:
            data["aside"] = self.rejected_fields[id(instance)].encoded
        return data


class DecodeError(Exception):
    """The saved data belongs to a class that no running code declares, or no longer fits that class."""


class Decoder:
    """Converts plain data back to values. It makes only the given `classes`, so opening a save runs no new code.

    Each field is checked against its type annotation, except in the classes of the mods whose ids are in
    `trusted_mods`.

    After decoding, `converted` names the fields that were converted to a new type. `newly_rejected` names the fields
    that their class has stopped accepting since the save. `rejected_fields` keeps the values of all rejected fields,
    so that the Encoder can write them to the next save.
    """

    def __init__(self, classes: dict[str, type], trusted_mods: Container[str] = ()) -> None:
        self.converted: set[str] = set()
        self.newly_rejected: set[str] = set()
        self.rejected_fields: dict[int, RejectedFields] = {}
        self._classes = classes
        self._trusted_mods = trusted_mods
        self._field_types = cache(field_types)

    def decode(self, data: Json) -> Any:
        """Returns the value that the data was encoded from. Raises DecodeError if its class is gone or has changed."""
        match data:
            case list():
                return [self.decode(item) for item in data]
            case {"hex": [q, r]}:
                return HexPos(q, r)
            case {"type": name}:
                return self._decode_instance(name, data)
            case {"hexes": hexes}:
                return set(map(HexPos, *hexes.T.tolist()))
            case {"table": table}:
                return {key: self.decode(item) for key, item in table.items()}
            case {"dict": pairs}:
                return dict(self.decode(pairs))
            case {"Counter": pairs}:
                return Counter(dict(self.decode(pairs)))
            case {"deque": [items, max_length]}:
                return deque(self.decode(items), max_length)
            case {"float": text}:
                return float(text)
            case dict():
                ((tag, items),) = data.items()
                return _COLLECTIONS_BY_TAG[tag](self.decode(items))
        is_array = hasattr(data, "dtype")
        return data.copy() if is_array else data

    def _decode_instance(self, name: str, data: Json) -> Any:
        """Rebuilds an enum member, a dataclass or a named tuple, and records any fields that no longer fit it."""
        kind = self._classes.get(name)
        if kind is None:
            raise DecodeError(name)
        if "member" in data:
            return _find_enum_member(name, kind, data["member"])
        if not _has_fields(kind):
            raise DecodeError(name)

        values, rejected = self._decode_fields(name, kind, data)
        instance = _construct(name, kind, values)
        if is_dataclass(kind):
            # The constructor's __post_init__ may have changed some fields, so they are set back to their saved values.
            for field, value in values.items():
                object.__setattr__(instance, field, value)
            for attribute, item in data.get("extra", {}).items():
                getattr(instance, "__dict__", {})[attribute] = self.decode(item)
        if rejected:
            self.rejected_fields[id(instance)] = RejectedFields(instance, rejected)
            new_keys = rejected.keys() - data.get("aside", {}).keys()
            self.newly_rejected.update(f"{name}.{key}" for key in new_keys)
        return instance

    def _decode_fields(self, name: str, kind: type, data: Json) -> tuple[dict[str, Any], dict[str, Json]]:
        """Splits an instance's saved fields into those that its class accepts (decoded) and the rest (still encoded).

        Fields that were rejected on an earlier load are stored under "aside". They are tried again, unless the save
        also has a newer value for the same field.
        """
        hints = self._field_types(kind)
        _, saved_keys = saved_names(kind)
        fields_by_key = {saved_keys.get(field, field): field for field in hints}
        mod_id = name.rpartition(".")[0]
        unchecked = data["fields"] if mod_id in self._trusted_mods else data.get("unchecked", ())
        values = {}
        rejected = {}
        for encoded_fields, keys_to_trust in ((data["fields"], unchecked), (data.get("aside", {}), ())):
            for key, encoded in encoded_fields.items():
                try:
                    field = fields_by_key[key]
                    value = self.decode(encoded)
                    if field in values:
                        raise ValueError("play has given it a newer value")
                    if key not in keys_to_trust and not matches_type(value, hints[field]):
                        value = _convert_losslessly(value, hints[field])
                        self.converted.add(f"{name}.{key}")
                    values[field] = value
                except (KeyError, ValueError):
                    rejected[key] = encoded
        return values, rejected


def saved_type_name(data: Json) -> str:
    """Returns the saved name of an encoded component's class, or "" for plain data such as a number or a list."""
    if not isinstance(data, dict):
        return ""
    return str(data.get("type", "HexPos" if "hex" in data else ""))


def _has_fields(kind: type) -> bool:
    """Returns whether the class is a dataclass or a named tuple."""
    return is_dataclass(kind) or hasattr(kind, "_fields")


def _find_enum_member(name: str, kind: type, saved_key: str) -> Any:
    """Returns the member of the enum `kind` that was saved as `saved_key`. Raises DecodeError if it is gone."""
    _, saved_keys = saved_names(kind)
    members = {saved_keys.get(key, key): member for key, member in getattr(kind, "__members__", {}).items()}
    if saved_key not in members:
        raise DecodeError(f"{name} (it has no {saved_key})")
    return members[saved_key]


def _construct(name: str, kind: Any, values: dict[str, Any]) -> Any:
    """Creates an instance from its saved field values. Raises DecodeError if the constructor rejects them."""
    not_in_init = {field.name for field in fields(kind) if not field.init} if is_dataclass(kind) else set()
    arguments = {field: value for field, value in values.items() if field not in not_in_init}
    try:
        return kind(**arguments)
    except Exception as error:
        # Python's error message may start with "Class.__init__() ". That means nothing to a player, so it is cut off.
        reason = str(error).rpartition("() ")[2]
        raise DecodeError(f"{name} (it no longer fits: {reason})") from None


def matches_type(value: Any, hint: Any) -> bool:
    """Returns whether the value is of the annotated type. An annotation that cannot be checked accepts any value.

    >>> matches_type([1, 2.5], list[float]), matches_type("17", int | None)
    (True, False)
    >>> matches_type({"a": (1,)}, dict[str, tuple[int, int]])
    False
    """
    if type(value) is hint:
        return True
    origin = get_origin(hint) or hint
    arguments = get_args(hint)
    if origin in (Union, UnionType):
        return any(matches_type(value, option) for option in arguments)
    if origin is Annotated:
        return matches_type(value, arguments[0])
    if origin is Literal:
        return type(value) in (str, int, bool) and value in arguments
    if origin is Any or not isinstance(origin, type) or getattr(origin, "_is_protocol", False):
        return True
    is_typed_dict = hasattr(origin, "__total__")
    if is_typed_dict:
        return isinstance(value, dict)
    if not isinstance(value, int | float if origin is float else origin):
        return False
    if not arguments or hasattr(value, "dtype") or not isinstance(value, Collection):
        return True
    if origin is tuple and arguments[-1] is not ...:
        return len(value) == len(arguments) and all(map(matches_type, value, arguments))
    if not _first_items_match(value, arguments[0]):
        return False
    if isinstance(value, Mapping) and len(arguments) == 2:
        return _first_items_match(value.values(), arguments[1])
    return True


def _first_items_match(items: Collection[Any], hint: Any) -> bool:
    """Returns whether a collection's items have the type `hint`. For speed, only the first few are checked."""
    return all(matches_type(item, hint) for item in islice(items, _MAX_ITEMS_CHECKED))


def _convert_losslessly(value: Any, hint: Any) -> Any:
    """Converts the value to the annotated type. Raises ValueError if that is impossible or would lose information.

    >>> _convert_losslessly("17", int), _convert_losslessly([1, 2], HexPos), _convert_losslessly(17, str)
    (17, HexPos(q=1, r=2), '17')
    """
    config = ConfigDict(arbitrary_types_allowed=True, coerce_numbers_to_str=True)
    try:
        # pydantic refuses a config for a bare dataclass, so the value is wrapped in a tuple.
        (converted,) = TypeAdapter(tuple[hint], config=config).validate_python((value,))
    except PydanticUserError as error:
        raise ValueError(error) from None
    if not _is_lossless(value, converted):
        raise ValueError("something would be lost")
    return converted


def _is_lossless(old: Any, new: Any) -> bool:
    """Returns whether a type conversion from `old` to `new` kept all the characters or items of `old`.

    >>> _is_lossless("007", 7), _is_lossless([1, 1], {1}), _is_lossless({"1": 2, 1: 3}, {1: 3})
    (False, False, False)
    """
    if isinstance(old, str):
        return old == str(getattr(new, "value", new))
    if not (isinstance(old, Collection) and isinstance(new, Collection)):
        return True
    if len(old) != len(new):
        return False
    if isinstance(new, set | frozenset):
        return True
    old_items = old.items() if isinstance(old, Mapping) else old
    new_items = new.items() if isinstance(new, Mapping) else new
    return all(map(_is_lossless, old_items, new_items))
