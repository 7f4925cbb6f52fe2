"""The components, events and rule tables of actors. An actor is any unit: a hero, a party, a monster or a mod's own.

They work in every game mode, and `systems.actors` acts on them. Mods and games may import every name that this package
exports. docs/actors.md shows how to use them.
"""

from components.actors.events import (
    Acted,
    ApplyEffects,
    Collided,
    Damaged,
    Died,
    Discovered,
    EffectsReported,
    Moved,
    Revived,
)
from components.actors.parts import (
    Check,
    Conditions,
    Explorer,
    Faction,
    Health,
    Hunting,
    Inventory,
    Kind,
    MemberOf,
    Mover,
    Roll,
    Spent,
    Traits,
    UnitOrder,
    Use,
    Vision,
)
from components.actors.rules import ActionId, ActionRule, ActorRule, ConditionRule, Costs, Protection
from components.rules.values import ChanceEffects, Effect, Effects, Foreseen, Hit

__all__ = [
    "Acted",
    "ActionId",
    "ActionRule",
    "ActorRule",
    "ApplyEffects",
    "ChanceEffects",
    "Check",
    "Collided",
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
    "Protection",
    "Revived",
    "Roll",
    "Spent",
    "Traits",
    "UnitOrder",
    "Use",
    "Vision",
]
