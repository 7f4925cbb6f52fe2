"""Functions and effects for actors: heroes, monsters and the units of any game."""

from systems.actors.actions import (
    action_range,
    actions_of,
    attempt,
    expected_worth,
    foreseen,
    perform,
    results_of,
    triggered_effects,
    useful_focus,
    uses_of,
)
from systems.actors.applying import (
    LIFE_WORTH,
    TURN_WORTH,
    HealthEffect,
    MovementEffect,
    applicable_effects,
    are_unwelcome,
    describe,
    signed,
    worth_of,
)
from systems.actors.blows import PushEffect, RetreatEffect, WoundEffect, wound
from systems.actors.conditions import ConditionEffect, CureEffect, conditions_of, describe_condition
from systems.actors.from_rules import spawn
from systems.actors.health import heal, health_share, health_worth, hurt, revive
from systems.actors.modifiers import perks_of, stat
from systems.actors.movement import StepCost, can_enter, move_to, moves_of, nearest_free_hex, refill, step_cost
from systems.actors.roster import actors_at, is_occupied, kind_name, members, position_of, rule_of, standing
from systems.actors.situation import ActionContext, LandView
from systems.actors.vision import can_see, reveal, sight_of
from systems.core.turns import end_turn, in_stage

__all__ = [
    "LIFE_WORTH",
    "TURN_WORTH",
    "ActionContext",
    "ConditionEffect",
    "CureEffect",
    "HealthEffect",
    "LandView",
    "MovementEffect",
    "PushEffect",
    "RetreatEffect",
    "StepCost",
    "WoundEffect",
    "action_range",
    "actions_of",
    "actors_at",
    "applicable_effects",
    "are_unwelcome",
    "attempt",
    "can_enter",
    "can_see",
    "conditions_of",
    "describe",
    "describe_condition",
    "end_turn",
    "expected_worth",
    "foreseen",
    "heal",
    "health_share",
    "health_worth",
    "hurt",
    "in_stage",
    "is_occupied",
    "kind_name",
    "members",
    "move_to",
    "moves_of",
    "nearest_free_hex",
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
    "triggered_effects",
    "useful_focus",
    "uses_of",
    "worth_of",
    "wound",
]
