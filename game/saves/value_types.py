"""Checks saved values against the type annotations of their fields, which a mod may have changed since the save."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass
from enum import Enum
from itertools import islice
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from pydantic import ConfigDict, PydanticUserError, TypeAdapter

from components import HexPos

# For speed, only the first items of a large collection are checked.
_MAX_ITEMS_CHECKED = 16
_IMMUTABLE_TYPES = (int, float, str, bool, NoneType, HexPos)


def field_types(kind: Any) -> dict[str, Any]:
    """Returns the type of each field of a dataclass or a named tuple. Annotations that cannot be evaluated give Any."""
    hints: dict[str, Any] = {}
    with suppress(NameError, TypeError, AttributeError, SyntaxError):
        hints = get_type_hints(kind)
    names = [field.name for field in fields(kind)] if is_dataclass(kind) else kind._fields
    return {name: hints.get(name, Any) for name in names}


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
    return all(matches_type(item, hint) for item in islice(items, _MAX_ITEMS_CHECKED))


def convert_losslessly(value: Any, hint: Any) -> Any:
    """Converts the value to the annotated type. Raises ValueError if that is impossible or would lose information.

    >>> convert_losslessly("17", int), convert_losslessly([1, 2], HexPos), convert_losslessly(17, str)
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
    """Returns whether a converted value still has all the characters or items of the old value.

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


def is_immutable(hint: Any, enclosing: tuple[type, ...] = ()) -> bool:
    """Returns whether no value of the annotated type can ever change.

    `enclosing` has the dataclasses that are already being checked, which stops the recursion if one contains itself.
    """
    if get_origin(hint) in (Union, UnionType, tuple, frozenset):
        return all(argument is ... or is_immutable(argument, enclosing) for argument in get_args(hint))
    if is_dataclass(hint) and isinstance(hint, type) and hint not in enclosing:
        if not hint.__dataclass_params__.frozen:  # type: ignore[attr-defined]
            return False
        return all(is_immutable(field_type, (*enclosing, hint)) for field_type in field_types(hint).values())
    return hint in _IMMUTABLE_TYPES or get_origin(hint) is Literal or isinstance(hint, type(Enum))
