"""The one stack of modifiers: a stat is its base, plus perks, and then as each plugin adjusts it."""

from typing import Any

from components import HexPos
from components.actors import ConditionRule, Conditions, Inventory, Kind, Traits
from systems import resource, rules
from systems.actors.roster import entry_of, position_of, standing
from systems.core.esper_internals import components_by_type
from systems.core.registries import PlayRegistry


def perks_of(entity: int) -> list[tuple[Kind, Any]]:
    """The entries of its standing members, of what it holds, of its traits and of its conditions."""
    parts = components_by_type(entity)
    kinds = [kind for member in standing(entity) if (kind := components_by_type(member).get(Kind))]
    if Inventory in parts:
        kinds += [Kind(parts[Inventory].table, item) for item in parts[Inventory].items]
    if Traits in parts:
        kinds += parts[Traits].kinds
    if Conditions in parts:
        kinds += [Kind(rules().schema.name_of(ConditionRule), name) for name in parts[Conditions].turns_left]
    return [(kind, entry_of(kind)) for kind in kinds]


def stat(entity: int, name: str, base: float = 0, at: HexPos | None = None) -> float:
    """A perk counts by its key of this name. `at` asks what the stat would be on another hex."""
    # A pydantic model is slow to find that it lacks a key, so this looks in its fields.
    value = base + sum(vars(rule).get(name, 0) for _, rule in perks_of(entity) if rule)
    for adjust in resource(PlayRegistry).stats.get(name, ()):
        value = adjust(entity, at or position_of(entity), value)
    return value
