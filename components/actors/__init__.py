"""What heroes, monsters and anyone's units are made of. These names are public: see docs/actors.md."""

from components.actors.action_rules import ActionId, ActionRule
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
    Spent,
    Traits,
    Use,
    Vision,
)
from components.actors.actor_rules import ActorRule, ConditionRule, Costs
from components.actors.checks import Check, Roll
from components.actors.outcomes import Acted, ApplyEffects, Damaged, Died, Discovered, EffectsReported, Moved, Revived
from components.rules.effects import ChanceEffects, Effect, Effects, Foreseen, Hit

__all__ = [
    "Acted",
    "ActionId",
    "ActionRule",
    "ActorRule",
    "ApplyEffects",
    "ChanceEffects",
    "Check",
    "ConditionRule",
    "Conditions",
    "Costs",
    "Damaged",
    "Died",
    "Discovered",
    "Effect",
    "Effects",
    "EffectsReported",
    "Explorer",
    "Faction",
    "Foreseen",
    "Health",
    "Hit",
    "Hunting",
    "Inventory",
    "Kind",
    "MemberOf",
    "Moved",
    "Mover",
    "Revived",
    "Roll",
    "Spent",
    "Traits",
    "Use",
    "Vision",
]
