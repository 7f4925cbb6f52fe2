"""The one stack of modifiers: a stat is its base, plus perks, and then as each plugin adjusts it."""

from typing import Any

import esper

from components import HexPos
from components.actors import ConditionRule, Conditions, Inventory, Kind
from systems import resource, rules
from systems.actors.roster import entry_of, position_of, standing
from systems.core.registries import PlayRules


def perks_of(entity: int) -> list[tuple[Kind, Any]]:
    """The entries of its standing members, and of what it holds, and of its conditions."""
    kinds = [kind for member in standing(entity) if (kind := esper.try_component(member, Kind))]
    if inventory := esper.try_component(entity, Inventory):
        kinds += [Kind(inventory.table, item) for item in inventory.items]
    if conditions := esper.try_component(entity, Conditions):
        kinds += [Kind(rules().schema.name_of(ConditionRule), name) for name in conditions.turns_left]
    return [(kind, entry_of(kind)) for kind in kinds]


def stat(entity: int, name: str, base: float = 0, at: HexPos | None = None) -> float:
    """A perk counts by its key of this name. `at` asks what the stat would be on another hex."""
    value = base + sum(getattr(rule, name, 0) for _, rule in perks_of(entity))
    for adjust in resource(PlayRules).stats.get(name, ()):
        value = adjust(entity, at or position_of(entity), value)
    return value
