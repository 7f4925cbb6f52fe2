"""What terrain and the night add to the modifier stack.
The heroes' chances in a check."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

import esper

from components import Cell, HexPos, Rules
from components.actors import Check, MemberOf
from components.expedition import DayRule, FightRule, Guardian, Monster, PartyRule
from components.expedition.entries import ConditionKeys, Skill
from components.expedition.tables import GroundRule
from systems import cached, cell_at, rules
from systems.actors import kind_name, perks_of, rule_of, standing, stat
from systems.expedition.rules.days import is_night
from systems.expedition.rules.queries import difficulty, heroes, the_party

# The stats that `[ground]` adds to, each with its key there.
GROUND_STATS = {"cover": "cover", "height": "vantage", "hazard": "hazard"}


class GroundValues(NamedTuple):
    """What `[ground]` says of a hex."""

    forage: float
    cover: float
    vantage: float
    hazard: float
    blight: float


def ground_values(cell: Cell) -> GroundValues:
    # Timers differ from turn to turn, and mean nothing here.
    return _ground_of(cell._replace(timers=(), reverts=()) if cell.timers or cell.reverts else cell)


@cached(Rules)
def _ground_of(cell: Cell) -> GroundValues:
    rule, words = rules().table(GroundRule), cell.words(rules())

    def values(table: Mapping[str, float]) -> list[float]:
        return [value for name, value in table.items() if name in words]

    forage = sum(values(rule.forage)) + rule.river_forage * cell.river
    return GroundValues(
        forage,
        math.fsum(values(rule.cover)),
        sum(values(rule.vantage)),
        sum(values(rule.hazard)),
        math.prod(values(rule.blight)),
    )


def vantage_at(pos: HexPos) -> float:
    return ground_values(cell_at(pos)).vantage


def with_ground(key: str, entity: int, pos: HexPos, value: float) -> float:
    added: float = getattr(ground_values(cell_at(pos)), key)
    return value + added


def with_aim(entity: int, pos: HexPos, aim: float) -> float:
    if (monster := esper.try_component(entity, Monster)) is None:
        return aim
    rule = rules().table(FightRule)
    return aim + monster.level * rule.level_aim + difficulty().aim + is_night() * rule.night_aim


def with_footing(entity: int, pos: HexPos, footing: float) -> float:
    return math.inf if esper.has_component(entity, Guardian) else footing


def with_view(entity: int, pos: HexPos, sight: float) -> float:
    if esper.has_component(entity, Monster):
        return with_boldness(entity, pos, sight) - stat(the_party(), "stealthy")
    if entity != the_party():
        return sight
    lost = rules().table(DayRule).night_sight - stat(entity, "night_sight") if is_night() else 0
    return sight + vantage_at(pos) - max(0, lost)


def with_boldness(entity: int, pos: HexPos, value: float) -> float:
    return value + rules().table(FightRule).night_boldness * (esper.has_component(entity, Monster) and is_night())


def with_level(entity: int, pos: HexPos, health: float) -> float:
    monster = esper.try_component(entity, Monster)
    if monster is None:
        return health + difficulty().health if esper.has_component(entity, MemberOf) else health
    rule = rules().table(FightRule)
    for_a_guardian = rule.guardian_level_health if esper.has_component(entity, Guardian) else 0
    return health + monster.level * (rule.level_health + for_a_guardian)


SKILLS: tuple[Skill, ...] = ("might", "wits", "stealth")


def best_check(skill: Skill, slots: int, need: int, extra: float = 0) -> Check:
    """The hero who is best at it rolls."""
    hero = best_at(skill)
    chance = chance_of(hero, skill)
    raised = max(0, min(chance + extra, max(chance, rules().table(PartyRule).best_chance)))
    return Check(kind_name(hero), (raised,) * slots, need, skill, (hero,))


def chance_of(hero: int, skill: Skill) -> float:
    return min(1, max(0, stat(hero, skill, getattr(rule_of(hero), skill))))


def best_at(skill: Skill) -> int:
    return max(standing(the_party()) or heroes(), key=lambda hero: getattr(rule_of(hero), skill))


def _with_perks(skill: Skill, entity: int, pos: HexPos, own: float) -> float:
    # A monster that is given a hero's move makes it with its aim.
    if esper.has_component(entity, Monster):
        return stat(entity, "aim", rule_of(entity).aim, pos)
    perks = [rule for _, rule in perks_of(the_party())] if esper.has_component(entity, MemberOf) else []
    extra = math.fsum(getattr(rule, skill) for rule in perks if isinstance(rule, ConditionKeys))
    extra += math.fsum(getattr(rule, "skills", {}).get(skill, 0) for rule in perks)
    return min(own + extra, max(own, rules().table(PartyRule).best_chance))


def _with_strike(entity: int, pos: HexPos, slots: float) -> float:
    """A class's own `strike_slots` is a perk like any other, so it is counted among the party's."""
    if esper.has_component(entity, Monster):
        return stat(entity, "attack", rule_of(entity).attack, pos)
    if not esper.has_component(entity, MemberOf):
        return slots
    perks = stat(the_party(), "strike_slots")
    return rules().table(FightRule).strike_slots + (perks if perks and entity == best_at("might") else 0)


def _as_heros(name: str, entity: int, pos: HexPos, value: float) -> float:
    """A hero that is given a monster's move makes it as it would strike."""
    return stat(entity, name, getattr(rule_of(entity), name), pos) if esper.has_component(entity, MemberOf) else value


SKILL_MODIFIERS: dict[str, Callable[[int, HexPos, float], float]] = {
    **{skill: partial(_with_perks, skill) for skill in SKILLS},
    "strike_slots": _with_strike,
    "aim": partial(_as_heros, "might"),
    "attack": partial(_as_heros, "strike_slots"),
    "sneak_slots": lambda entity, pos, slots: slots + rules().table(FightRule).sneak_slots,
}
