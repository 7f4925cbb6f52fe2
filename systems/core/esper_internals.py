"""The only module that touches esper's private state, which the hooks, saving and bulk changes of tiles need."""

from collections.abc import Collection, Iterable, Mapping
from itertools import count
from operator import itemgetter
from types import NoneType
from typing import Any

import esper

# These are esper's original functions, from before hooks.py wraps them. They make no checks and emit no events.
raw_create_entity = esper.create_entity
raw_delete_entity = esper.delete_entity
raw_add_component = esper.add_component
raw_remove_component = esper.remove_component
raw_try_remove_component = esper.try_remove_component
raw_switch_world = esper.switch_world


def entities_by_type() -> Mapping[type, set[int]]:
    """Returns the ids of the entities that have each class of component, keyed by that class."""
    return esper._components


def all_entities() -> Collection[int]:
    return esper._entities.keys()


def components_by_type(entity: int) -> dict[type, Any]:
    """Returns an entity's components, keyed by class. The result is esper's own live dict, and not a copy."""
    return esper._entities[entity]


def world_version() -> object:
    """Returns an object that stays the same one until any entity or component is added or removed.

    It is the result of a query that finds nothing. esper keeps that list until a change makes it forget all queries.
    """
    return esper.get_component(NoneType)


def component_of_each(entities: Iterable[int], kind: type) -> list[Any]:
    """Returns each entity's component of the class `kind`. For speed, the whole loop runs in C."""
    return list(map(itemgetter(kind), map(esper._entities.__getitem__, entities)))


def free_unused_memory(entity: int) -> None:
    """Copies an entity's dict of components to save memory, because a dict keeps room for its deleted keys.

    This saves 128 bytes on every tile whose entity began as a spawn point, and has since lost the components of one.
    """
    esper._entities[entity] = dict(esper._entities[entity].items())


def peek_next_entity() -> int:
    """Returns the id that the next new entity will get, without using it up."""
    entity = next(esper._entity_count)
    set_next_entity(entity)
    return entity


def set_next_entity(entity: int) -> None:
    """Sets the id that the next new entity will get."""
    esper._entity_count = count(entity)
