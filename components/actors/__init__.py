"""What heroes, monsters and anyone's units are made of. These names are public: see docs/actors.md."""

from components.actors.actor_parts import Explorer, Faction, Health, Hunting, Inventory, Kind, MemberOf, Mover, Vision
from components.actors.actor_rules import ActorRule
from components.actors.outcomes import ApplyEffects, Damaged, Died, Discovered, Moved, Revived
from components.rules.effects import Effect, Effects

__all__ = [
    "ActorRule", "ApplyEffects", "Damaged", "Died", "Discovered", "Effect", "Effects", "Explorer", "Faction", "Health",
    "Hunting", "Inventory", "Kind", "MemberOf", "Moved", "Mover", "Revived", "Vision",
]  # fmt: skip
