"""A resource is a component of which a game has one. They all sit on the world's first entity."""

from typing import TypeVar

import esper

from components.rules import Rules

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
