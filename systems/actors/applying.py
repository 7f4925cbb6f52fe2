"""Applies effects and puts them into words. The two here suit any actor."""

import math
from collections.abc import Iterator

import esper
from pydantic import Field

from components.actors import (
    ApplyEffects,
    ChanceEffects,
    Effect,
    Effects,
    EffectsReported,
    Explorer,
    Foreseen,
    Hit,
    Mover,
)
from systems import emit, inbox, stream
from systems.actors.health import heal, health_worth, healths, hurt
from systems.actors.roster import members
from systems.core.turns import has_reached_stage

# What a bot would pay to keep one of its own alive, in coins.
LIFE_WORTH = 16
# And for a turn, when it is in no special hurry.
TURN_WORTH = 5


class EffectSystem(esper.Processor):
    """Reads ApplyEffects. Writes whatever they do."""

    def process(self, dt: float) -> None:
        for event in inbox(ApplyEffects):
            for effect in applicable_effects(event.effects, event.target):
                effect.inflict(event.hit or Hit(event.target, event.cause))


def roll_effects(entity: int, effects: ChanceEffects, cause: str, name: str) -> None:
    """Roll for them, and say what came of it. `name` is the cause as the player reads it."""
    if effects.chance >= 1 or stream("ground").random() < effects.chance:
        emit(ApplyEffects(effects, entity, cause))
        listed = ", ".join(describe(effects))
        emit(
            EffectsReported(
                entity, f"{effects.text} ({listed})".removesuffix(" ()") if effects.text else f"{name}: {listed}."
            )
        )


def worth_of(effects: Effects, target: int, turn_worth: float = TURN_WORTH, but: tuple[type, ...] = ()) -> float:
    """What a bot would pay for them, in coins, counting how likely they are."""
    worth = math.fsum(
        effect.worth(target, turn_worth)
        for effect in applicable_effects(effects, target)
        if not isinstance(effect, but)
    )
    return worth * (effects.chance if isinstance(effects, ChanceEffects) else 1)


def are_unwelcome(effects: Effects) -> bool:
    """Whether the player would rather be spared them."""
    return any(worth_of(effects, entity) < 0 for entity, _ in esper.get_component(Explorer))


def applicable_effects(effects: Effects, target: int) -> Iterator[Effect]:
    for effect in effects.given if esper.entity_exists(target) else ():
        if effect.needs is None or esper.has_component(target, effect.needs):
            yield effect


def describe(effects: Effects) -> list[str]:
    return [text for effect in effects.given if (text := effect.describe())]


def signed(amount: float, what: str) -> str:
    return f"{'+' if amount > 0 else '−'}{abs(amount):g} {what}"


class HealthEffect(Effect):
    health: int = Field(0, ge=-1000, le=1000, description="For each standing hero.")

    def inflict(self, hit: Hit) -> None:
        heal(hit.target, self.health * hit.times)
        hurt(hit.target, -self.health * hit.times, hit.cause)

    def describe(self) -> str:
        return signed(self.health, "health each")

    def foresee(self, hit: Hit, turn_worth: float) -> Foreseen:
        text = signed(self.health * hit.times, "health each" if members(hit.target) else "health")
        return Foreseen(text, self.worth(hit.target, turn_worth) * hit.times, max(0, -self.health) * hit.times)

    def worth(self, target: int, turn_worth: float) -> float:
        alive = [health for _, health in healths(target) if health.current]
        change = sum(max(-each.current, min(self.health, each.most - each.current)) for each in alive)
        return change * health_worth(target) - LIFE_WORTH * sum(each.current + self.health <= 0 for each in alive)

    def in_vain(self, target: int) -> str | None:
        wounded = any(0 < health.current < health.most for _, health in healths(target))
        return None if wounded or self.health < 0 else "Nobody is hurt."


class MovementEffect(Effect):
    needs = Mover
    movement: int = Field(0, ge=-1000, le=1000, description="Movement points: today's or, on resting, the next turn's.")

    def apply(self, target: int) -> None:
        mover = esper.component_for_entity(target, Mover)
        # Whoever is not under the player's hand has no points between its turns.
        if has_reached_stage("rest") or not (mover.points or esper.has_component(target, Explorer)):
            mover.carried += self.movement
        else:
            mover.points, mover.rested = max(0, mover.points + self.movement), mover.rested and self.movement > 0

    def describe(self) -> str:
        return signed(self.movement, "movement")

    def worth(self, target: int, turn_worth: float) -> float:
        return turn_worth * (self.movement / 5)
