"""A resource is a component of which a game has one. They all sit on the world's first entity.
The one way to remember an answer about the game. The hooks drop the answer when what it depends on changes."""

from collections.abc import Callable
from dataclasses import dataclass, field, is_dataclass
from functools import wraps
from typing import Any, TypeVar, cast

import esper

from components.rules import Rules
from systems.core.esper_internals import entities_by_type

RESOURCES = 1
T = TypeVar("T")


def resource(kind: type[T]) -> T:
    try:
        return esper.component_for_entity(RESOURCES, kind)
    except KeyError:
        if not esper.entity_exists(RESOURCES):
            raise LookupError("No game is running. `build` runs before there is one: ask from a system.") from None
        raise LookupError(f"This game has no {kind.__name__} resource") from None


def try_resource(kind: type[T]) -> T | None:
    return esper.try_component(RESOURCES, kind)


def has_resource(kind: type) -> bool:
    return esper.has_component(RESOURCES, kind)


def set_resource(value: object) -> None:
    esper.add_component(RESOURCES, value)


def remove_resource(kind: type) -> None:
    esper.try_remove_component(RESOURCES, kind)


def rules() -> Rules:
    """The rules in force. Ask each time: a reload replaces them."""
    return resource(Rules)


Function = TypeVar("Function", bound=Callable[..., Any])
# This keeps the keys of calls with named arguments apart from all others.
_NAMED = object()


@dataclass
class Cache:
    """One game's remembered answers, by function and by arguments."""

    answers: dict[Callable[..., Any], dict[tuple[object, ...], Any]] = field(default_factory=dict)
    dependents: dict[type, set[Callable[..., Any]]] = field(default_factory=dict)

    def invalidate(self, kind: type) -> None:
        for function in self.dependents.pop(kind, ()):
            self.answers.pop(function, None)


def cached(*kinds: type, max_size: int = 100_000) -> Callable[[Function], Function]:
    """Remembers a function's answers until a resource of one of these kinds is replaced.

    Name `Tiles` to forget the answers when any tile changes. The function must read nothing else of the game, and
    return something immutable. Beyond `max_size` answers, it starts afresh.

        @cached(Rules, Tiles)
        def forests() -> tuple[HexPos, ...]: ...
    """
    for kind in kinds:
        if not isinstance(kind, type):
            raise TypeError("Name what the answers depend on, as in @cached(Rules, Tiles)")
        if is_dataclass(kind) and not vars(kind)["__dataclass_params__"].frozen:
            raise TypeError(f"{kind.__name__} can change unnoticed. Pass its values as arguments, or make it frozen.")

    def decorate(function: Function) -> Function:
        @wraps(function)
        def lookup(*arguments: object, **named: object) -> Any:
            cache = esper.component_for_entity(RESOURCES, Cache)
            key = (arguments, _NAMED, *named.items()) if named else arguments
            try:
                return cache.answers[function][key]
            except KeyError:
                pass
            answer = function(*arguments, **named)
            _check(function, answer, kinds)
            answers = cache.answers.setdefault(function, {})
            if len(answers) >= max_size:
                answers.clear()
            answers[key] = answer
            for kind in kinds:
                cache.dependents.setdefault(kind, set()).add(function)
            return answer

        return cast(Function, lookup)

    return decorate


def _check(function: Callable[..., Any], answer: object, kinds: tuple[type, ...]) -> None:
    if isinstance(answer, list | dict | set):
        raise TypeError(f"Callers share what {function.__name__} returns, so return a tuple or a frozenset.")
    for kind in kinds:
        owners = entities_by_type().get(kind)
        if owners and RESOURCES not in owners:
            raise TypeError(f"@cached follows resources, and {kind.__name__} is none. For tiles, name Tiles.")
