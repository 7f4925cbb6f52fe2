"""Copies, compares and inspects the values that a component may hold, for undo and for saves."""

from collections import deque
from contextlib import suppress
from copy import deepcopy
from dataclasses import fields, is_dataclass
from enum import Enum
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np

from components import HexPos

_SCALARS = frozenset((int, float, str, bool, NoneType, HexPos))


def copy_value(value: Any) -> Any:
    """Returns a copy that shares nothing mutable with the value. It is several times faster than `deepcopy`."""
    kind = type(value)
    if kind in _SCALARS:
        return value
    if kind in (list, tuple, set):
        return kind(value if _SCALARS.issuperset(map(type, value)) else map(copy_value, value))
    if kind is dict:
        return {key: copy_value(item) for key, item in value.items()}
    if not is_dataclass(kind):
        return deepcopy(value)
    clone = object.__new__(kind)
    for name, item in _attributes(value).items():
        object.__setattr__(clone, name, copy_value(item))
    return clone


def is_same_value(a: Any, b: Any) -> bool:
    """Returns whether two values are alike in all that a save would hold.

    `==` cannot tell, because it ignores the order of a dict and any field with `compare=False`, and fails on arrays.

    >>> is_same_value([np.zeros(2)], [np.zeros(2)]), is_same_value({"a": 1, "b": 2}, {"b": 2, "a": 1})
    (True, False)
    """
    if a is b:
        return True
    if type(a) is not type(b):
        return False
    if isinstance(a, list | tuple | deque):
        return len(a) == len(b) and all(map(is_same_value, a, b))
    if isinstance(a, dict):
        return list(a) == list(b) and all(map(is_same_value, a.values(), b.values()))
    if isinstance(a, np.ndarray):
        return a.dtype == b.dtype and np.array_equal(a, b, equal_nan=True)
    if is_dataclass(a):
        return is_same_value(_attributes(a), _attributes(b))
    return bool(a == b)


def _attributes(instance: Any) -> dict[str, Any]:
    """Returns the fields of a dataclass, with any other attributes that it has."""
    if not hasattr(instance, "__slots__"):
        return dict(vars(instance))
    return {field.name: getattr(instance, field.name) for field in fields(instance)} | getattr(instance, "__dict__", {})


def field_types(kind: Any) -> dict[str, Any]:
    """Returns the type of each field of a dataclass or a named tuple. Annotations that cannot be evaluated give Any."""
    hints: dict[str, Any] = {}
    with suppress(NameError, TypeError, AttributeError, SyntaxError):
        hints = get_type_hints(kind)
    names = [field.name for field in fields(kind)] if is_dataclass(kind) else kind._fields
    return {name: hints.get(name, Any) for name in names}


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
    is_scalar = isinstance(hint, type) and (hint in _SCALARS or issubclass(hint, Enum))
    return is_scalar or get_origin(hint) is Literal
