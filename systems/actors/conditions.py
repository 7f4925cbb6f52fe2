"""Conditions, such as a fever: catching one, being cured, and what one does turn by turn."""

import math
from typing import Annotated

import esper
from pydantic import Field

from components.actors import ConditionRule, Conditions, Effect
from components.rules import name_in
from systems import rules
from systems.actors.applying import describe, roll_effects, signed, worth_of
from systems.core.turns import in_stage, turn_word

ConditionId = Annotated[str, name_in("condition")]
# To a bot, one point of a perk is worth about this share of each turn that it lasts.
_PERK_WORTH = 0.15


class ConditionSystem(esper.Processor):
    """Reads the stage "rest". Writes Conditions, ApplyEffects and EffectsReported."""

    def process(self, dt: float) -> None:
        for entity, conditions in sorted(esper.get_component(Conditions)) if in_stage("rest") else ():
            for name in conditions.turns_left:
                entries = rules().entries(ConditionRule)
                if effects := entries[name].each_turn:
                    roll_effects(entity, effects, name, entries.name_of(name))
            conditions.turns_left = {name: left - 1 for name, left in conditions.turns_left.items() if left > 1}


def conditions_of(entity: int) -> dict[str, int]:
    """Each with the turns that it has left."""
    return (esper.try_component(entity, Conditions) or Conditions()).turns_left


def describe_condition(name: str) -> str:
    rule = rules().entries(ConditionRule)[name]
    parts = [signed(value, key.replace("_", " ")) for key, value in _bonuses(rule).items()]
    each_turn = describe(rule.each_turn) if rule.each_turn else []
    return getattr(rule, "text", "") or ", ".join([*parts, *(f"{text} at a {turn_word()}'s end" for text in each_turn)])


class ConditionEffect(Effect):
    condition: ConditionId | None = Field(None, description="This condition is caught.")

    def apply(self, target: int) -> None:
        name = self.condition or ""
        turns = rules().entries(ConditionRule)[name].turns
        esper.add_component(target, Conditions(conditions_of(target) | {name: turns}))

    def describe(self) -> str:
        entries, name = rules().entries(ConditionRule), self.condition or ""
        return (
            f"{entries.name_of(name).lower()} for {entries[name].turns} {turn_word()}{'s' * (entries[name].turns > 1)}"
        )

    def worth(self, target: int, turn_worth: float) -> float:
        name = self.condition or ""
        gained = rules().entries(ConditionRule)[name].turns - conditions_of(target).get(name, 0)
        return max(1, gained) * _worth_of_a_turn(name, target, turn_worth)

    def in_vain(self, target: int) -> str | None:
        entries, name = rules().entries(ConditionRule), self.condition or ""
        has_it = conditions_of(target).get(name, 0) >= entries[name].turns
        return f"{entries.name_of(name)} already." if has_it else None


class CureEffect(Effect):
    cure: ConditionId | None = Field(None, description="This condition ends.")

    def apply(self, target: int) -> None:
        conditions_of(target).pop(self.cure or "", None)

    def describe(self) -> str:
        return f"{rules().entries(ConditionRule).name_of(self.cure or '').lower()} ends"

    def worth(self, target: int, turn_worth: float) -> float:
        name = self.cure or ""
        return -conditions_of(target).get(name, 0) * _worth_of_a_turn(name, target, turn_worth)

    def in_vain(self, target: int) -> str | None:
        return None if self.cure in conditions_of(target) else "Nobody has that."


def _bonuses(rule: ConditionRule) -> dict[str, float]:
    return {key: value for key, value in rule if key != "turns" and type(value) in (int, float) and value}


def _worth_of_a_turn(name: str, target: int, turn_worth: float) -> float:
    rule = rules().entries(ConditionRule)[name]
    worth = _PERK_WORTH * turn_worth * math.fsum(_bonuses(rule).values())
    # Conditions may bring each other in a ring, so a bot looks no further than the first.
    return worth + (
        worth_of(rule.each_turn, target, turn_worth, but=(ConditionEffect, CureEffect)) if rule.each_turn else 0
    )
