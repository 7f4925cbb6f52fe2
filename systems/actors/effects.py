"""Applies and describes effects such as "+2 gold", estimates their value for bots, and runs status conditions."""

import math
from collections.abc import Collection, Iterator
from typing import Annotated

import esper
from pydantic import Field

from components.actors import (
    ApplyEffects,
    ChanceEffects,
    ConditionRule,
    Conditions,
    Effect,
    Effects,
    EffectsReported,
    Explorer,
    Hit,
)
from components.rules import name_in
from systems import emit, inbox, rules, stream
from systems.actors.protections import describe_exceptions, prevented_by
from systems.core.turns import in_stage, turn_word

TURN_WORTH = 5
"""The value in coins that a bot puts on one turn, when the bot is in no special hurry."""

# A bot values a status condition's +1 to a stat at this fraction of a turn, for every turn that the bonus lasts.
_BONUS_WORTH_IN_TURNS = 0.15

ConditionId = Annotated[str, name_in("condition")]


class EffectSystem(esper.Processor):
    """Applies effects to their targets. Reads ApplyEffects, and writes whatever the effects change."""

    def process(self, dt: float) -> None:
        for event in inbox(ApplyEffects):
            for effect in applicable_effects(event.effects, event.target):
                effect.inflict(event.hit or Hit(event.target, event.cause))


def applicable_effects(effects: Effects, target: int) -> Iterator[Effect]:
    """Yields the effects in a table that can apply to a target.

    An effect is skipped if the target lacks the component class in `effect.needs`, such as `Mover` for a push. A
    deleted target takes no effects.
    """
    if not esper.entity_exists(target):
        return
    for effect in effects.given:
        if effect.needs is None or esper.has_component(target, effect.needs):
            yield effect


def roll_effects(entity: int, effects: ChanceEffects, cause: str, cause_name: str) -> None:
    """Applies a table of effects to an entity with the probability `effects.chance`, and reports this to the player.

    Nothing happens if the entity has something that `effects.unless` names. `cause` is the id of what caused the
    effects, such as a terrain, and `cause_name` is the name that the player reads for that id.
    """
    if prevented_by(effects, entity):
        return
    if effects.chance < 1 and stream("ground").random() >= effects.chance:
        return
    emit(ApplyEffects(effects, entity, cause))
    summary = ", ".join(describe(effects))
    if not effects.text:
        report = f"{cause_name}: {summary}."
    elif summary:
        report = f"{effects.text} ({summary})"
    else:
        report = effects.text
    emit(EffectsReported(entity, report))


def worth_of(
    effects: Effects,
    target: int,
    turn_worth: float = TURN_WORTH,
    but: tuple[type, ...] = (),
    protections: Collection[str] | None = None,
) -> float:
    """Returns the value in coins that a bot on the target's side puts on a table of effects. Harm is negative.

    The value of `ChanceEffects` is multiplied by their chance, and is 0 if the target is protected from them.
    `turn_worth` is the value of one turn, and effects of the classes in `but` are left out. `protections` are the ids
    to use in place of the target's real ones, as in `prevented_by`.
    """
    if prevented_by(effects, target, protections):
        return 0
    counted_effects = (effect for effect in applicable_effects(effects, target) if not isinstance(effect, but))
    worth = math.fsum(effect.worth(target, turn_worth) for effect in counted_effects)
    return worth * effects.chance if isinstance(effects, ChanceEffects) else worth


def are_unwelcome(effects: Effects) -> bool:
    """Returns whether the effects would, on balance, harm any of the player's actors (those with `Explorer`)."""
    return any(worth_of(effects, entity) < 0 for entity, _ in esper.get_component(Explorer))


def describe(effects: Effects) -> list[str]:
    """Returns a short text for each effect in a table, such as `["+2 gold", "1 wound"]`."""
    texts = (effect.describe() for effect in effects.given)
    return [text for text in texts if text]


def signed(amount: float, what: str) -> str:
    """Formats an amount with a plus or minus sign, followed by the text in `what`.

    >>> signed(2, "gold"), signed(-1.5, "movement")
    ('+2 gold', '−1.5 movement')
    """
    sign = "+" if amount > 0 else "−"
    return f"{sign}{abs(amount):g} {what}"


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
