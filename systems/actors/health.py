"""An actor's life from spawning to death: its health, and the effects that wound and heal it."""

import esper
from pydantic import Field

from components import Health, HexPos, RulesChanged, Table
from components.actors import Damaged, Died, Effect, Foreseen, Hit, Kind, MemberOf, Mover, Revived, Vision
from systems import emit, inbox, resource, rules
from systems.actors.effects import signed
from systems.actors.movement import nearest_free_hex
from systems.actors.queries import entry_of, is_occupied, members, stat
from systems.core.registries import PlayRegistry

LIFE_WORTH = 16
"""The value in coins that a bot puts on keeping one of its own actors alive."""

# The value in coins that a bot puts on one wound to an actor that is not a group.
WOUND_WORTH = 2
# A bot values one point of health at `base + extra * (the fraction of health that is missing)`, in coins.
_HEALTH_BASE_WORTH = 0.45
_HEALTH_EXTRA_WORTH = 1.6


def spawn(model: type[Table], entry: str, *components: object) -> int:
    """Creates an entity from an entry of the rules, and returns the entity.

    `model` is the class that reads the table, and `entry` is the entry's id, such as "goat" for `[beast.goat]`. For a
    single table such as `[party]`, pass "". The entity gets a `Kind`, the result of the entry's `components()`, and the
    extra `components` given here. An `ActorRule` gives `Health`, `Mover`, `Vision` and a `Marker`.

    If another actor stands on the given hex, the new actor appears on the nearest free hex, if the world has one.

        goat = spawn(Beast, "goat", HexPos(2, 0), Faction("wild"))
    """
    kind = Kind(rules().schema.name_of(model), entry)
    entity = esper.create_entity(kind, *entry_of(kind).components(), *components)
    health = esper.try_component(entity, Health)
    if health:
        health.most = _max_health(entity, health.most)
        health.current = health.most
    pos = esper.try_component(entity, HexPos)
    if pos and esper.has_component(entity, Mover) and is_occupied(pos, but=entity):
        # Plugins can reserve hexes that must stay passable. The displaced actor is not put on one of those.
        reserved = {hex_pos for list_hexes in resource(PlayRegistry).kept_open for hex_pos in list_hexes()}
        free_hex = nearest_free_hex(entity, pos, lambda candidate: candidate not in reserved)
        esper.add_component(entity, free_hex or pos)
    return entity


def _max_health(entity: int, base: int) -> int:
    """Returns an actor's maximum health: `base` after all modifiers of the stat "most_health", and at least 1."""
    return max(1, round(stat(entity, "most_health", base)))


class HealthSystem(esper.Processor):
    """Updates every spawned actor's maximum health, movement and sight when the rules are reloaded.

    Reads RulesChanged. Writes Health, Mover and Vision.
    """

    def process(self, dt: float) -> None:
        if not inbox(RulesChanged):
            return
        for entity, kind in esper.get_component(Kind):
            rule = entry_of(kind)
            if rule:
                for component in rule.components():
                    _update_component(entity, component)


def _update_component(entity: int, from_rules: object) -> None:
    """Updates an entity's Health, Mover or Vision from a reloaded rule's version, without refilling the entity."""
    match from_rules, esper.try_component(entity, type(from_rules)):
        case Health() as new_health, Health() as health:
            health.most = _max_health(entity, new_health.most)
            health.current = min(health.current, health.most)
        case Mover() as new_mover, Mover() as mover:
            mover.speed = new_mover.speed
            mover.costs = new_mover.costs
            mover.move_costs = new_mover.move_costs
        case Vision(), Vision():
            esper.add_component(entity, from_rules)


class DeathSystem(esper.Processor):
    """Deletes dead actors, except for the members of a group, who can be revived.

    Reads Died. It runs after the phase "rules", so the systems in that phase can still inspect the dead actor.
    """

    def process(self, dt: float) -> None:
        for died in inbox(Died):
            health = esper.try_component(died.entity, Health)
            if health and not health.current and not esper.has_component(died.entity, MemberOf):
                esper.delete_entity(died.entity, immediate=True)


def hurt(target: int, amount: int, cause: str) -> None:
    """Takes `amount` health from the target or, if the target is a group, from every living member.

    Emits `Damaged` for each actor that is hurt, and `Died` for each whose health reaches 0. `cause` is any label, such
    as "thorns", and is passed on in those events. To hurt only one member of a group, use `wound`.
    """
    for entity, health in _health_by_entity(target).items():
        if health.current and amount > 0:
            health.current = max(0, health.current - amount)
            emit(Damaged(entity, amount, cause))
            if not health.current:
                emit(Died(entity, cause))


def wound(target: int, amount: int, cause: str) -> None:
    """Takes `amount` health from the target or, if the target is a group, from only its healthiest member.

    Use this for a blow in a fight, and `hurt` for harm that reaches a whole group. The events are those of `hurt`.
    """
    healths = _health_by_entity(target)
    if healths:
        healthiest = max(healths, key=lambda entity: healths[entity].current)
        hurt(healthiest, amount, cause)


def heal(target: int, amount: int) -> None:
    """Gives `amount` health, up to the maximum, to the target or to every living member of a group."""
    for health in _health_by_entity(target).values():
        if health.current:
            health.current = min(health.most, health.current + max(0, amount))


def revive(group: int, amount: int) -> None:
    """Brings the first dead member of a group, such as a party, back to life with `amount` health. Emits `Revived`.

    Nothing happens if all the members are dead, or none is.
    """
    if not health_share(group):
        return
    for entity, health in _health_by_entity(group).items():
        if not health.current:
            health.current = max(1, min(health.most, amount))
            emit(Revived(entity))
            return


def health_share(target: int) -> float:
    """Returns the fraction of its maximum health that a target has, from 0 to 1. A group's members are added up."""
    healths = _health_by_entity(target).values()
    return sum(health.current for health in healths) / max(1, sum(health.most for health in healths))


def health_worth(target: int) -> float:
    """Returns a bot's value in coins for one point of the target's health. The value rises as health falls."""
    return _HEALTH_BASE_WORTH + _HEALTH_EXTRA_WORTH * (1 - health_share(target))


def _health_by_entity(target: int) -> dict[int, Health]:
    """Returns the `Health` of the target and, if it is a group, of each member, living or dead, keyed by entity."""
    healths = {}
    for entity in (target, *members(target)):
        health = esper.try_component(entity, Health)
        if health:
            healths[entity] = health
    return healths


class HealthEffect(Effect):
    """The effect key `health`, which heals or hurts the target, or every living member of a group."""

    health: int = Field(
        0, ge=-1000, le=1000, description="Health gained or, below 0, lost. In a party, it applies to each living hero."
    )

    def inflict(self, hit: Hit) -> None:
        """Heals the hit's target if `health` is positive, and hurts the target if it is negative."""
        change = self.health * hit.times
        heal(hit.target, change)
        hurt(hit.target, -change, hit.cause)

    def describe(self) -> str:
        """Returns a text such as "+2 health each"."""
        return signed(self.health, "health each")

    def foresee(self, hit: Hit, turn_worth: float) -> Foreseen:
        """Predicts the change in health, without making it."""
        text = signed(self.health * hit.times, "health each" if members(hit.target) else "health")
        worth = self.worth(hit.target, turn_worth) * hit.times
        wounds = max(0, -self.health) * hit.times
        return Foreseen(text, worth, wounds)

    def worth(self, target: int, turn_worth: float) -> float:
        """Returns a bot's value in coins for the health gained or lost, minus `LIFE_WORTH` for each death caused."""
        living = [health for health in _health_by_entity(target).values() if health.current]
        change = sum(max(-health.current, min(self.health, health.most - health.current)) for health in living)
        deaths = sum(health.current + self.health <= 0 for health in living)
        return change * health_worth(target) - LIFE_WORTH * deaths

    def in_vain(self, target: int) -> str | None:
        """Returns a message for the player if the effect would heal but nobody is hurt, or else None."""
        is_anyone_hurt = any(0 < health.current < health.most for health in _health_by_entity(target).values())
        return None if is_anyone_hurt or self.health < 0 else "Nobody is hurt."


class WoundEffect(Effect):
    """The effect key `wounds`, which takes health from the target, or from the healthiest member of a group."""

    wounds: int = Field(0, ge=0, le=1000, description="Health lost. In a party, only the healthiest hero loses it.")

    def inflict(self, hit: Hit) -> None:
        """Wounds the hit's target."""
        wound(hit.target, self.wounds * hit.times, hit.cause)

    def describe(self) -> str:
        """Returns a text such as "2 wounds"."""
        return describe_wounds(self.wounds)

    def worth(self, target: int, turn_worth: float) -> float:
        """Returns a bot's estimate, in coins, of what the wounds cost the target's side, as 0 or a negative number."""
        return worth_of_wounds(target, self.wounds)

    def in_vain(self, target: int) -> str | None:
        """Returns a message for the player if neither the target nor any member of it has `Health`, or else None."""
        return None if _health_by_entity(target) else "There is nobody to wound."

    def foresee(self, hit: Hit, turn_worth: float) -> Foreseen:
        """Predicts the wounds, without inflicting them."""
        wounds = self.wounds * hit.times
        return Foreseen(describe_wounds(wounds), worth_of_wounds(hit.target, wounds), wounds)


def worth_of_wounds(target: int, amount: int) -> float:
    """Returns a bot's estimate, in coins, of what `amount` wounds cost the target, as 0 or a negative number.

    If the target is a group and the wounds would kill a member, `LIFE_WORTH` is subtracted as well.
    """
    if not amount:
        return 0
    health_left = max((health.current for health in _health_by_entity(target).values()), default=0)
    health_lost = min(amount, health_left)
    if not (health_left and members(target)):
        return -WOUND_WORTH * health_lost
    life_lost = LIFE_WORTH if amount >= health_left else 0
    return -health_lost * health_worth(target) - life_lost


def describe_wounds(amount: int) -> str:
    return "1 wound" if amount == 1 else f"{amount} wounds"
