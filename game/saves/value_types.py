"""Holds values against the annotations of the fields that they are in."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass
from enum import Enum
from itertools import islice
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from pydantic import ConfigDict, PydanticUserError, TypeAdapter

from components import HexPos

# Of a larger collection, the first items speak for the rest.
_ITEMS_CHECKED = 16


def field_types(kind: Any) -> dict[str, Any]:
    """Of a dataclass or a named tuple. An annotation that cannot be read admits anything."""
    hints: dict[str, Any] = {}
    with suppress(NameError, TypeError, AttributeError, SyntaxError):
        hints = get_type_hints(kind)
    names = [field.name for field in fields(kind)] if is_dataclass(kind) else kind._fields
    return {name: hints.get(name, Any) for name in names}


def fits(value: Any, hint: Any) -> bool:
    """
    >>> fits([1, 2.5], list[float]), fits("17", int | None), fits({"a": (1,)}, dict[str, tuple[int, int]])
    (True, False, False)
    """
    if type(value) is hint:
        return True
    origin, arguments = get_origin(hint) or hint, get_args(hint)
    if origin in (Union, UnionType):
        return any(fits(value, each) for each in arguments)
    if origin is Annotated:
        return fits(value, arguments[0])
    if origin is Literal:
        return type(value) in (str, int, bool) and value in arguments
    if origin is Any or not isinstance(origin, type) or getattr(origin, "_is_protocol", False):
        return True
    if hasattr(origin, "__total__"):
        return isinstance(value, dict)
    if not isinstance(value, int | float if origin is float else origin):
        return False
    if not arguments or hasattr(value, "dtype") or not isinstance(value, Collection):
        return True
    if origin is tuple and arguments[-1] is not ...:
        return len(value) == len(arguments) and all(map(fits, value, arguments))
    values = islice(value.values(), _ITEMS_CHECKED) if isinstance(value, Mapping) and len(arguments) == 2 else ()
    return all(fits(item, arguments[0]) for item in islice(value, _ITEMS_CHECKED)) and all(
        fits(item, arguments[1]) for item in values
    )


def converted(value: Any, hint: Any) -> Any:
    """Raises ValueError unless nothing is lost.

    >>> converted("17", int), converted([1, 2], HexPos), converted(17, str)
    (17, HexPos(q=1, r=2), '17')
    """
    config = ConfigDict(arbitrary_types_allowed=True, coerce_numbers_to_str=True)
    try:
        (new,) = TypeAdapter(tuple[hint], config=config).validate_python((value,))
    except PydanticUserError as error:
        raise ValueError(error) from None
    if not _says_the_same(value, new):
        raise ValueError("something would be lost")
    return new


def _says_the_same(old: Any, new: Any) -> bool:
    """
    >>> _says_the_same("007", 7), _says_the_same([1, 1], {1}), _says_the_same({"1": 2, 1: 3}, {1: 3})
    (False, False, False)
    """
    if isinstance(old, str):
        return old == str(getattr(new, "value", new))
    if isinstance(old, Collection) and isinstance(new, Collection):
        parts = [each.items() if isinstance(each, Mapping) else each for each in (old, new)]
        return len(old) == len(new) and (isinstance(new, set | frozenset) or all(map(_says_the_same, *parts)))
    return True


def is_immutable(hint: Any, within: tuple[type, ...] = ()) -> bool:
    """Whether its values can never change, by their annotations."""
    if get_origin(hint) in (Union, UnionType, tuple, frozenset):
        return all(each is ... or is_immutable(each, within) for each in get_args(hint))
    if is_dataclass(hint) and isinstance(hint, type) and hint not in within:
        frozen = hint.__dataclass_params__.frozen  # type: ignore[attr-defined]
        return bool(frozen) and all(is_immutable(each, (*within, hint)) for each in field_types(hint).values())
    return (
        hint in (int, float, str, bool, NoneType, HexPos) or get_origin(hint) is Literal or isinstance(hint, type(Enum))
    )
