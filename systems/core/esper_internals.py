"""What saving and bulk reading need from esper, which has no public way of telling it quickly."""

from collections.abc import Collection, Iterable, Mapping
from itertools import count
from operator import itemgetter
from typing import Any

import esper


def entities_by_kind() -> Mapping[type, set[int]]:
    return esper._components


def all_entities() -> Collection[int]:
    return esper._entities.keys()


def parts_of(entity: int) -> Mapping[type, Any]:
    """An entity's components by their class."""
    return esper._entities[entity]


def components_of(entities: Iterable[int], kind: type) -> list[Any]:
    """One component of each entity, with no Python run for any of them."""
    return list(map(itemgetter(kind), map(esper._entities.__getitem__, entities)))


def next_entity() -> int:
    """esper tells the next id only by using it up."""
    set_next_entity(entity := next(esper._entity_count))
    return entity


def set_next_entity(entity: int) -> None:
    esper._entity_count = count(entity)
