"""Resources, and the cache of results that are computed from them.

A resource is a component of which a game has only one. All resources sit on the first entity of the esper world.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, is_dataclass
from functools import wraps
from typing import Any, TypeVar, cast

import esper

from components.rules import Rules
from systems.core.esper_internals import entities_by_type, world_version

T = TypeVar("T")
Function = TypeVar("Function", bound=Callable[..., Any])

# The id of the entity that holds all resources.
RESOURCES = 1
# This marker separates the positional arguments from the keyword arguments in the key of a `@cached` result.
_KEYWORDS_FOLLOW = object()


def resource(kind: type[T]) -> T:
    """Returns the game's resource of the class `kind`, as in `resource(Turn).number`.

    A resource is a component of which the game has only one. If the game has none of this class, this raises a
    `LookupError`, so use `try_resource` for a resource that may be missing.
    """
    try:
        return esper.component_for_entity(RESOURCES, kind)
    except KeyError:
        if not esper.entity_exists(RESOURCES):
            raise LookupError("No game is running. `build` runs before there is one: ask from a system.") from None
        raise LookupError(f"This game has no {kind.__name__} resource") from None


def try_resource(kind: type[T]) -> T | None:
    """Returns the game's resource of the class `kind`, or None if the game has none."""
    return esper.try_component(RESOURCES, kind)


def has_resource(kind: type) -> bool:
    """Returns whether the game has a resource of the class `kind`."""
    return esper.has_component(RESOURCES, kind)


def set_resource(value: object) -> None:
    """Makes `value` the game's resource of its class, in place of any earlier one. In `build`, use `add_resource`."""
    esper.add_component(RESOURCES, value)


def remove_resource(kind: type) -> None:
    """Removes the game's resource of the class `kind`. Does nothing if the game has none."""
    esper.try_remove_component(RESOURCES, kind)


def rules() -> Rules:
    """Returns the game's rules. Call this each time instead of keeping the result, because a reload replaces them.

    `rules().terrain[id]` and `rules().site[id]` are built-in entries. `rules().table(Model)` and
    `rules().entries(Model)[id]` are tables that a plugin has declared.
    """
    return resource(Rules)


@dataclass
class Cache:
    """The resource in which one game keeps the results of its `@cached` functions."""

    # The cached results, keyed first by function and then by the arguments of the call.
    results: dict[Callable[..., Any], dict[tuple[object, ...], Any]] = field(default_factory=dict)
    # For each class of resource, the functions whose results depend on it.
    dependents: dict[type, set[Callable[..., Any]]] = field(default_factory=dict)
    # The latest arguments and result of each `@cached_until_change` function, and the `world_version` that they are of.
    latest: dict[Callable[..., Any], tuple[tuple[object, ...], Any]] = field(default_factory=dict)
    version: object = None
    # A mod's code can change any field of any component in any frame, and nothing would report that.
    has_mod_code: bool = False

    def invalidate(self, kind: type) -> None:
        """Forgets all results that depend on the resource of this class."""
        for function in self.dependents.pop(kind, ()):
            self.results.pop(function, None)


def cached(*kinds: type, max_size: int = 100_000) -> Callable[[Function], Function]:
    """Returns a decorator that remembers a function's results until a resource of one of these classes is replaced.

        @cached(Rules, Tiles)
        def forests() -> tuple[HexPos, ...]:
            return tuple(pos for pos in resource(Tiles).at if terrain_at(pos) == "forest")

    Pass `Tiles` to forget the results whenever any tile changes. A resource that is a dataclass must be frozen, since
    the cache could not notice a change to its fields.

    The function must read no game state other than these resources, must take hashable arguments, and must return
    something immutable. Each game has its own results. Once the function has `max_size` results, they are all
    forgotten.
    """
    for kind in kinds:
        if not isinstance(kind, type):
            raise TypeError("Name what the answers depend on, as in @cached(Rules, Tiles)")
        if is_dataclass(kind) and not vars(kind)["__dataclass_params__"].frozen:
            raise TypeError(f"{kind.__name__} can change unnoticed. Pass its values as arguments, or make it frozen.")

    def decorate(function: Function) -> Function:
        @wraps(function)
        def lookup(*arguments: object, **keywords: object) -> Any:
            cache = esper.component_for_entity(RESOURCES, Cache)
            key = (arguments, _KEYWORDS_FOLLOW, *keywords.items()) if keywords else arguments
            try:
                return cache.results[function][key]
            except KeyError:
                pass
            result = function(*arguments, **keywords)
            _check_can_be_cached(function, result, kinds)
            results = cache.results.setdefault(function, {})
            if len(results) >= max_size:
                results.clear()
            results[key] = result
            for kind in kinds:
                cache.dependents.setdefault(kind, set()).add(function)
            return result

        return cast(Function, lookup)

    return decorate


def cached_until_change(function: Function) -> Function:
    """For the engine's own use. A decorator for the view that reuses a function's last result while nothing changes.

    The function runs again if its arguments differ from the last call's, or after any command, event, key press or
    click, any change of what is hovered, and any added or removed component. What else it depends on, such as the time,
    the camera or a result of `drawn_at`, must be among its arguments. An iterator that it returns becomes a tuple.

    In a game with a mod that has Python code, the function runs at every call.
    """

    @wraps(function)
    def lookup(*arguments: object) -> Any:
        cache = esper.component_for_entity(RESOURCES, Cache)
        version = world_version()
        if version is not cache.version or cache.has_mod_code:
            cache.version = version
            cache.latest = {}
        latest = cache.latest
        last_arguments, result = latest.get(function, (None, None))
        if arguments != last_arguments:
            result = function(*arguments)
            if isinstance(result, Iterator):
                result = tuple(result)
            latest[function] = arguments, result
        return result

    return cast(Function, lookup)


def mark_changed() -> None:
    """Forgets the results of all `@cached_until_change` functions, after a change that esper has not seen."""
    esper.clear_cache()


def _check_can_be_cached(function: Callable[..., Any], result: object, kinds: tuple[type, ...]) -> None:
    """Raises a `TypeError` if a `@cached` function returned a mutable value, or depends on a non-resource class."""
    if isinstance(result, list | dict | set):
        raise TypeError(f"Callers share what {function.__name__} returns, so return a tuple or a frozenset.")
    for kind in kinds:
        owners = entities_by_type().get(kind)
        if owners and RESOURCES not in owners:
            raise TypeError(f"@cached follows resources, and {kind.__name__} is none. For tiles, name Tiles.")
