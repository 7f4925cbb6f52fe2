"""Applies and describes effects such as "+2 gold", and estimates their value for bots."""

import math
from collections.abc import Collection, Iterator

import esper

from components.actors import (
    ApplyEffects,
    ChanceEffects,
    Effect,
    Effects,
    EffectsReported,
    Explorer,
    Hit,
)
from systems import emit, inbox, stream
from systems.actors.protections import prevented_by

TURN_WORTH = 5
"""The value in coins that a bot puts on one turn, when the bot is in no special hurry."""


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
