"""Finds actors, their groups and their rules."""

from typing import Any

import esper

from components import Health, HexPos
from components.actors import Kind, MemberOf, Mover
from systems import rules
from systems.core.esper_internals import components_by_type, entities_by_type


def entry_of(kind: Kind) -> Any:
    table = rules().named(kind.table)
    return table[kind.id] if kind.id and table is not None else table


def rule_of(entity: int) -> Any:
    """The entry that it was spawned from, as it is now."""
    return entry_of(esper.component_for_entity(entity, Kind))


def kind_name(entity: int) -> str:
    kind = esper.component_for_entity(entity, Kind)
    return str(rules().named(kind.table).name_of(kind.id)) if kind.id else kind.table.capitalize()


def position_of(entity: int) -> HexPos:
    """A member stands where its group does."""
    return esper.component_for_entity(body_of(entity), HexPos)


def body_of(entity: int) -> int:
    """What stands on the map for it: its group, or else itself."""
    member = esper.try_component(entity, MemberOf)
    return member.group if member else entity


def members(group: int) -> list[int]:
    return sorted(entity for entity, member in esper.get_component(MemberOf) if member.group == group)


def standing(group: int) -> list[int]:
    """Its members that have not fallen."""
    return [each for each in members(group) if (health := esper.try_component(each, Health)) is None or health.current]


def is_occupied(pos: HexPos, but: int | None = None) -> bool:
    """Whether a living actor stands on a hex, not counting the actor `but`."""
    # Each move drops esper's cached queries, so a query would be rebuilt for each actor that moves in a frame.
    for entity in entities_by_type().get(Mover, ()):
        parts = components_by_type(entity)
        if parts.get(HexPos) != pos or entity == but:
            continue
        is_dead = Health in parts and not parts[Health].current
        if not is_dead and esper.entity_exists(entity):
            return True
    return False


def actors_at() -> dict[HexPos, int]:
    """Everything that can move, by its hex."""
    return {pos: entity for entity, (pos, _) in sorted(esper.get_components(HexPos, Mover))}
