"""What any actor can do, in any game. These names are public: see docs/actors.md."""

from systems.actors.actions import (
    actions_of,
    attempt,
    expected_worth,
    foreseen,
    hits_of,
    perform,
    range_of,
    results_of,
    useful_focus,
    uses_of,
)
from systems.actors.applying import (
    LIFE_WORTH,
    TURN_WORTH,
    HealthEffect,
    MovementEffect,
    are_unwelcome,
    describe,
    signed,
    taken_by,
    worth_of,
)
from systems.actors.blows import PushEffect, RetreatEffect, WoundEffect, wound
from systems.actors.conditions import ConditionEffect, CureEffect, condition_in_words, conditions_of
from systems.actors.from_rules import spawn
from systems.actors.health import heal, health_share, health_worth, hurt, revive
from systems.actors.modifiers import perks_of, stat
from systems.actors.movement import StepCost, can_enter, move_to, moves_of, nearest_room, refill, step_cost
from systems.actors.roster import actors_at, is_occupied, kind_name, members, position_of, rule_of, standing
from systems.actors.situation import LandView, Situation
from systems.actors.vision import can_see, reveal, sight_of
from systems.core.turns import end_turn, in_stage

__all__ = [
    "LIFE_WORTH",
    "TURN_WORTH",
    "ConditionEffect",
    "CureEffect",
    "HealthEffect",
    "LandView",
    "MovementEffect",
    "PushEffect",
    "RetreatEffect",
    "Situation",
    "StepCost",
    "WoundEffect",
    "actions_of",
    "actors_at",
    "are_unwelcome",
    "attempt",
    "can_enter",
    "can_see",
    "condition_in_words",
    "conditions_of",
    "describe",
    "end_turn",
    "expected_worth",
    "foreseen",
    "heal",
    "health_share",
    "health_worth",
    "hits_of",
    "hurt",
    "in_stage",
    "is_occupied",
    "kind_name",
    "members",
    "move_to",
    "moves_of",
    "nearest_room",
    "perform",
    "perks_of",
    "position_of",
    "range_of",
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
    "taken_by",
    "useful_focus",
    "uses_of",
    "worth_of",
    "wound",
]
