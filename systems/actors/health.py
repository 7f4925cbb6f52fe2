"""Wounds, healing, dying and returning. Whatever is done to a group is done to each member that stands."""

import esper

from components import Health
from components.actors import Damaged, Died, MemberOf, Revived
from systems import emit, inbox
from systems.actors.roster import members


class DeathSystem(esper.Processor):
    """Reads Died, after all the rules have. Deletes the dead, except for a group's members."""

    def process(self, dt: float) -> None:
        for died in inbox(Died):
            health = esper.try_component(died.entity, Health)
            if health and not health.current and not esper.has_component(died.entity, MemberOf):
                esper.delete_entity(died.entity, immediate=True)


def healths(target: int) -> list[tuple[int, Health]]:
    """Its own or its members', fallen or not."""
    return [(each, health) for each in (target, *members(target)) if (health := esper.try_component(each, Health))]


def hurt(target: int, amount: int, cause: str) -> None:
    for entity, health in healths(target):
        if health.current and amount > 0:
            health.current = max(0, health.current - amount)
            emit(Damaged(entity, amount, cause))
            if not health.current:
                emit(Died(entity, cause))


def heal(target: int, amount: int) -> None:
    for _, health in healths(target):
        if health.current:
            health.current = min(health.most, health.current + max(0, amount))


def revive(group: int, amount: int) -> None:
    """The first fallen member returns with this much health, if another still stands."""
    fallen = [pair for pair in healths(group) if not pair[1].current]
    for entity, health in fallen[:1] if health_share(group) else ():
        health.current = max(1, min(health.most, amount))
        emit(Revived(entity))


def health_share(target: int) -> float:
    """From 0 to 1."""
    found = [health for _, health in healths(target)]
    return sum(health.current for health in found) / max(1, sum(health.most for health in found))


def health_worth(target: int) -> float:
    """What a bot would pay for one point of health, in coins."""
    return 0.45 + 1.6 * (1 - health_share(target))
