"""Status conditions, such as a fever: the systems that run them, and the effects that give and cure them."""

import math
from typing import Annotated

import esper
from pydantic import Field

from components.actors import (
    ConditionRule,
    Conditions,
    Effect,
)
from components.rules import name_in
from systems import rules
from systems.actors.effects import describe, roll_effects, signed, worth_of
from systems.actors.protections import describe_exceptions
from systems.core.turns import in_stage, turn_word

# A bot values a status condition's +1 to a stat at this fraction of a turn, for every turn that the bonus lasts.
_BONUS_WORTH_IN_TURNS = 0.15

ConditionId = Annotated[str, name_in("condition")]


class ConditionSystem(esper.Processor):
    """Applies the `each_turn` effects of status conditions, such as a fever.

    It runs in the stage "rest" of a turn's end. Writes ApplyEffects and EffectsReported.
    """

    def process(self, dt: float) -> None:
        if not in_stage("rest"):
            return
        for entity, conditions in sorted(esper.get_component(Conditions)):
            for name in conditions.turns_left:
                entries = rules().entries(ConditionRule)
                effects = entries[name].each_turn
                if effects:
                    roll_effects(entity, effects, name, entries.name_of(name))


class CountdownSystem(esper.Processor):
    """Counts down the remaining turns of status conditions, in the stage "rest" of a turn's end. Writes Conditions.

    It runs after that stage's effects have been rolled, so that a condition still protects in its last turn.
    """

    def process(self, dt: float) -> None:
        if not in_stage("rest"):
            return
        for _, conditions in esper.get_component(Conditions):
            conditions.turns_left = {name: turns - 1 for name, turns in conditions.turns_left.items() if turns > 1}


def conditions_of(entity: int) -> dict[str, int]:
    """Returns the turns left of each status condition that an entity has, keyed by id, such as `{"fever": 2}`."""
    conditions = esper.try_component(entity, Conditions)
    return conditions.turns_left if conditions else {}


def describe_condition(name: str) -> str:
    """Returns a text for the player that says what the status condition `name` does, such as "−1 movement".

    The result is the `text` key of the condition's rule, if it has one. Otherwise the result lists the stat bonuses and
    the `each_turn` effects.
    """
    rule = rules().entries(ConditionRule)[name]
    parts = [signed(bonus, key.replace("_", " ")) for key, bonus in _stat_bonuses(rule).items()]
    if rule.each_turn and describe(rule.each_turn):
        parts += [f"{text} at a {turn_word()}'s end" for text in describe(rule.each_turn)]
        parts[-1] += describe_exceptions(rule.each_turn)
    return getattr(rule, "text", "") or ", ".join(parts)


class ConditionEffect(Effect):
    """The effect key `condition`, which gives the target a status condition, such as a fever, for some turns."""

    condition: ConditionId | None = Field(None, description="The target gets this status condition.")

    def apply(self, target: int) -> None:
        """Gives the target the status condition. If the target already has it, the duration starts again."""
        name = self.condition or ""
        turns = rules().entries(ConditionRule)[name].turns
        esper.add_component(target, Conditions(conditions_of(target) | {name: turns}))

    def describe(self) -> str:
        """Returns a text such as "fever for 3 days"."""
        entries = rules().entries(ConditionRule)
        name = self.condition or ""
        turns = entries[name].turns
        plural = "s" if turns > 1 else ""
        return f"{entries.name_of(name).lower()} for {turns} {turn_word()}{plural}"

    def worth(self, target: int, turn_worth: float) -> float:
        """Returns a bot's estimate, in coins, of what giving the status condition is worth to the target.

        The estimate is the condition's value per turn, times the turns that would be added (at least one).
        """
        name = self.condition or ""
        turns_gained = rules().entries(ConditionRule)[name].turns - conditions_of(target).get(name, 0)
        return max(1, turns_gained) * _worth_per_turn(name, target, turn_worth)

    def in_vain(self, target: int) -> str | None:
        """Returns a message for the player if the target has the condition with all its turns left, or else None."""
        entries = rules().entries(ConditionRule)
        name = self.condition or ""
        has_all_turns = conditions_of(target).get(name, 0) >= entries[name].turns
        return f"{entries.name_of(name)} already." if has_all_turns else None


class CureEffect(Effect):
    """The effect key `cure`, which removes a status condition, such as a fever, from the target."""

    cure: ConditionId | None = Field(None, description="The target loses this status condition.")

    def apply(self, target: int) -> None:
        """Removes the status condition, if the target has it."""
        conditions_of(target).pop(self.cure or "", None)

    def describe(self) -> str:
        """Returns a text such as "fever ends"."""
        name = rules().entries(ConditionRule).name_of(self.cure or "")
        return f"{name.lower()} ends"

    def worth(self, target: int, turn_worth: float) -> float:
        """Returns a bot's estimate, in coins, of what ending the status condition early is worth to the target."""
        name = self.cure or ""
        turns_left = conditions_of(target).get(name, 0)
        return -turns_left * _worth_per_turn(name, target, turn_worth)

    def in_vain(self, target: int) -> str | None:
        """Returns a message for the player if the target has no such status condition to cure, or else None."""
        return None if self.cure in conditions_of(target) else "Nobody has that."


def _stat_bonuses(rule: ConditionRule) -> dict[str, float]:
    """Returns what a status condition adds to each stat: all of its non-zero numeric keys except `turns`."""
    return {key: value for key, value in rule if key != "turns" and type(value) in (int, float) and value}


def _worth_per_turn(condition: str, target: int, turn_worth: float) -> float:
    """Returns a bot's estimate, in coins, of what one turn with a status condition is worth to the target."""
    rule = rules().entries(ConditionRule)[condition]
    worth = _BONUS_WORTH_IN_TURNS * turn_worth * math.fsum(_stat_bonuses(rule).values())
    if rule.each_turn:
        # Effects that give or cure other status conditions are ignored. Two conditions may cause each other, and
        # valuing them would then recurse for ever.
        worth += worth_of(rule.each_turn, target, turn_worth, but=(ConditionEffect, CureEffect))
    return worth
