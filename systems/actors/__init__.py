"""What any actor can do, in any game. These names are public: see docs/actors.md."""

from systems.actors.actions import actions_of, attempt, expected_worth, foreseen, perform, results_of, uses_of
from systems.actors.applying import HealthEffect, MovementEffect, are_unwelcome, describe, signed, worth_of
from systems.actors.blows import PushEffect, RetreatEffect, WoundEffect
from systems.actors.conditions import ConditionEffect, CureEffect, conditions_of
from systems.actors.from_rules import spawn
from systems.actors.health import heal, health_share, health_worth, hurt, revive
from systems.actors.modifiers import perks_of, stat
from systems.actors.movement import StepCost, can_enter, move_to, moves_of, refill, step_cost
from systems.actors.roster import actors_at, kind_name, members, position_of, rule_of, standing
from systems.actors.turns import end_turn, in_stage
from systems.actors.vision import can_see, reveal, sight_of

__all__ = [
    "ConditionEffect",
    "CureEffect",
    "HealthEffect",
    "MovementEffect",
    "PushEffect",
    "RetreatEffect",
    "StepCost",
    "WoundEffect",
    "actions_of",
    "actors_at",
    "are_unwelcome",
    "attempt",
    "can_enter",
    "can_see",
    "conditions_of",
    "describe",
    "end_turn",
    "expected_worth",
    "foreseen",
    "heal",
    "health_share",
    "health_worth",
    "hurt",
    "in_stage",
    "kind_name",
    "members",
    "move_to",
    "moves_of",
    "perform",
    "perks_of",
    "position_of",
    "refill",
    "results_of",
    "reveal",
    "revive",
    "rule_of",
    "sight_of",
    "signed",
    "spawn",
    "standing",
    "stat",
    "step_cost",
    "uses_of",
    "worth_of",
]  # fmt: skip
