"""What heroes, monsters and anyone's units are made of. These names are public: see docs/actors.md."""

from components.actors.actor_parts import (
    Conditions,
    Explorer,
    Faction,
    Health,
    Hunting,
    Inventory,
    Kind,
    MemberOf,
    Mover,
    Vision,
)
from components.actors.actor_rules import ActorRule, ConditionRule
from components.actors.outcomes import ApplyEffects, Damaged, Died, Discovered, EffectsReported, Moved, Revived
from components.rules.effects import ChanceEffects, Effect, Effects

__all__ = [
    "ActorRule",
    "ApplyEffects",
    "ChanceEffects",
    "ConditionRule",
    "Conditions",
    "Damaged",
    "Died",
    "Discovered",
    "Effect",
    "Effects",
    "EffectsReported",
    "Explorer",
    "Faction",
    "Health",
    "Hunting",
    "Inventory",
    "Kind",
    "MemberOf",
    "Moved",
    "Mover",
    "Revived",
    "Vision",
]  # fmt: skip
