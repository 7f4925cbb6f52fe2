"""What the hooks, saving and bulk work need from esper, beyond its public functions."""

from collections.abc import Collection, Iterable, Mapping
from itertools import count
from operator import itemgetter
from typing import Any

import esper

# hooks.py and guards.py wrap these functions. The originals check nothing and tell nobody.
raw_create_entity = esper.create_entity
raw_delete_entity = esper.delete_entity
raw_add_component = esper.add_component
raw_remove_component = esper.remove_component
raw_try_remove_component = esper.try_remove_component
raw_switch_world = esper.switch_world


def entities_by_type() -> Mapping[type, set[int]]:
    return esper._components


def all_entities() -> Collection[int]:
    return esper._entities.keys()


def components_by_type(entity: int) -> Mapping[type, Any]:
    """An entity's components by their class."""
    return esper._entities[entity]


def compact(entity: int) -> None:
    """A dict keeps room for the keys that it has lost, which would cost each former spawn point 128 bytes."""
    esper._entities[entity] = dict(esper._entities[entity].items())


def component_of_each(entities: Iterable[int], kind: type) -> list[Any]:
    """One component of each entity, with no Python run for any of them."""
    return list(map(itemgetter(kind), map(esper._entities.__getitem__, entities)))


def peek_next_entity() -> int:
    """esper tells the next id only by using it up."""
    set_next_entity(entity := next(esper._entity_count))
    return entity


def set_next_entity(entity: int) -> None:
    esper._entity_count = count(entity)
