"""Applies effects and puts them into words. The two here suit any actor."""

import esper
from pydantic import Field

from components.actors import ApplyEffects, Effect, Effects, Mover
from systems import inbox
from systems.actors.health import heal, health_worth, healths, hurt

# What a bot would pay to keep one of its own alive, in coins.
LIFE_WORTH = 16


class EffectSystem(esper.Processor):
    """Reads ApplyEffects. Writes whatever they do."""

    def process(self, dt: float) -> None:
        for event in inbox(ApplyEffects):
            for effect in event.effects.given if esper.entity_exists(event.target) else ():
                if effect.needs is None or esper.has_component(event.target, effect.needs):
                    effect.apply(event.target)


def describe(effects: Effects) -> list[str]:
    return [text for effect in effects.given if (text := effect.describe())]


def signed(amount: float, what: str) -> str:
    return f"{'+' if amount > 0 else '−'}{abs(amount):g} {what}"


class HealthEffect(Effect):
    health: int = Field(0, ge=-1000, le=1000, description="For each standing hero.")

    def apply(self, target: int) -> None:
        heal(target, self.health)
        hurt(target, -self.health, "mishap")

    def describe(self) -> str:
        return signed(self.health, "health each")

    def worth(self, target: int, turn_worth: float) -> float:
        alive = [health for _, health in healths(target) if health.current]
        change = sum(max(-each.current, min(self.health, each.most - each.current)) for each in alive)
        return change * health_worth(target) - LIFE_WORTH * sum(each.current + self.health <= 0 for each in alive)

    def in_vain(self, target: int) -> str | None:
        wounded = any(0 < health.current < health.most for _, health in healths(target))
        return None if wounded or self.health < 0 else "Nobody is hurt."


class MovementEffect(Effect):
    needs = Mover
    movement: int = Field(0, ge=-1000, le=1000, description="Movement points, today.")

    def apply(self, target: int) -> None:
        mover = esper.component_for_entity(target, Mover)
        mover.points, mover.rested = max(0, mover.points + self.movement), mover.rested and self.movement > 0

    def describe(self) -> str:
        return signed(self.movement, "movement")

    def worth(self, target: int, turn_worth: float) -> float:
        return turn_worth * (self.movement / 5)
