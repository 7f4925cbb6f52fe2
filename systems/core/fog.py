"""Finds a game's fogs of war, and reads what they remember. The plugin "actors" lifts them.

A game has either the resource `Fog`, which everybody shares, or an entity with a `Fog` for each faction.
"""

from collections.abc import Iterator
from typing import Any

import esper

from components import Corner, Edge, Fog, HexPos, KnownLand, Marker, Place, Terrain, Tint
from components.cell import EMPTY_CELL, Cell, cell_of
from components.resources import LandmarkMemory, TileMemory
from systems.core.esper_internals import components_by_type, entities_by_type
from systems.core.resources import RESOURCES, has_resource

PLACE_CLASSES = (HexPos, Edge, Corner)


def all_fogs() -> list[Fog]:
    """Returns the fogs in use: the shared one if the game has it, or else those of the factions, oldest first."""
    owners = entities_by_type().get(Fog, ())
    in_use = [RESOURCES] if RESOURCES in owners else sorted(owners)
    return [components_by_type(owner)[Fog] for owner in in_use]


def own_fog(faction: str | None) -> Fog | None:
    """Returns the fog that belongs to this faction alone, or None if it has none or the game's fog is shared."""
    if faction is None:
        return None
    for fog in all_fogs():
        if fog.faction == faction:
            return fog
    return None


def fogs_that_remember() -> list[Fog]:
    """Returns the fogs under which a known tile can change without being seen."""
    if has_resource(KnownLand):
        return []
    return [fog for fog in all_fogs() if not fog.stays_lifted]


def remembered_components(memory: TileMemory) -> dict[type, Any]:
    return {type(component): component for component in memory.components}


def remembered_cell(memory: TileMemory) -> Cell:
    components = remembered_components(memory)
    return cell_of(components[Terrain].id, components, grown=True) if components else EMPTY_CELL


def place_of(entity: int) -> Place | None:
    """Returns the hex, edge or corner on which an entity is, or None if it is not on the map."""
    components = components_by_type(entity)
    return next((components[kind] for kind in PLACE_CLASSES if kind in components), None)


def is_scenery(entity: int) -> bool:
    """Returns whether a faction remembers an entity that it no longer sees. That holds for all but ordinary markers."""
    marker = esper.try_component(entity, Marker)
    return marker is None or marker.landmark


def scenery_on_map() -> Iterator[tuple[Place, LandmarkMemory]]:
    """Yields the place and the present look of each landmark, and of each entity that only tints its place."""
    owners = entities_by_type()
    for entity in sorted({*owners.get(Marker, ()), *owners.get(Tint, ())}):
        place = place_of(entity)
        if place is not None and is_scenery(entity) and esper.entity_exists(entity):
            yield place, LandmarkMemory(esper.try_component(entity, Marker), esper.try_component(entity, Tint))
