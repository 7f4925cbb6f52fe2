"""The modifiers by which the ground, dark days, levels and perks change the stats of heroes and monsters.

Each function whose name begins with `_adjust` is a modifier for `app.adjust_stat`. A modifier takes an entity, its
hex and the stat's value so far, and returns the new value.
"""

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
from systems.expedition.rules.queries import difficulty, heroes, is_night, the_party

# Maps each stat that the ground changes to its key in `[ground]`.
GROUND_STATS = {"cover": "cover", "height": "vantage", "hazard": "hazard"}
SKILLS: tuple[Skill, ...] = ("might", "wits", "stealth")


class GroundValues(NamedTuple):
    """The values that the tables of `[ground]` give to one hex."""

    forage: float
    cover: float
    vantage: float
    hazard: float
    blight: float


def ground_values(cell: Cell) -> GroundValues:
    # Timers do not affect the result. They are dropped so that the cache does not get a new entry each turn.
    if cell.timers or cell.reverts:
        cell = cell._replace(timers=(), reverts=())
    return _cached_ground_values(cell)


@cached(Rules)
def _cached_ground_values(cell: Cell) -> GroundValues:
    rule = rules().table(GroundRule)
    words = cell.words(rules())

    def matching_values(table: Mapping[str, float]) -> list[float]:
        return [value for word, value in table.items() if word in words]

    return GroundValues(
        forage=sum(matching_values(rule.forage)) + rule.river_forage * cell.river,
        cover=math.fsum(matching_values(rule.cover)),
        vantage=sum(matching_values(rule.vantage)),
        hazard=sum(matching_values(rule.hazard)),
        blight=math.prod(matching_values(rule.blight)),
    )


def check_by_best_hero(skill: Skill, slots: int, need: int) -> Check:
    """Returns the roll that the party's best hero at this skill would make."""
    hero = _best_hero_at(skill)
    chance = skill_chance(hero, skill)
    return Check(kind_name(hero), (chance,) * slots, need, skill, (hero,))


def skill_chance(hero: int, skill: Skill) -> float:
    """Returns the chance that each slot, or die, of a roll passes when this hero rolls this skill."""
    return min(1, max(0, _own_stat(hero, skill)))


def _best_hero_at(skill: Skill) -> int:
    candidates = standing(the_party()) or heroes()
    return max(candidates, key=lambda hero: getattr(rule_of(hero), skill))


def _own_stat(entity: int, name: str, pos: HexPos | None = None) -> float:
    """Returns a stat after all modifiers, starting from the key of that name in the actor's own rule."""
    return stat(entity, name, getattr(rule_of(entity), name), pos)


def _is_hero(entity: int) -> bool:
    return esper.has_component(entity, MemberOf)


def _adjust_for_ground(key: str, entity: int, pos: HexPos, value: float) -> float:
    bonus: float = getattr(ground_values(cell_at(pos)), key)
    return value + bonus


def _adjust_sight(entity: int, pos: HexPos, sight: float) -> float:
    if esper.has_component(entity, Monster):
        return _adjust_for_dark_day(entity, pos, sight) - stat(the_party(), "stealthy")
    if entity != the_party():
        return sight
    lost_to_darkness = rules().table(DayRule).night_sight - stat(entity, "night_sight") if is_night() else 0
    return sight + ground_values(cell_at(pos)).vantage - max(0, lost_to_darkness)


def _adjust_for_dark_day(entity: int, pos: HexPos, value: float) -> float:
    """Adds `fight.night_boldness` to a monster's sight or movement on a dark day."""
    if esper.has_component(entity, Monster) and is_night():
        return value + rules().table(FightRule).night_boldness
    return value


def _adjust_max_health(entity: int, pos: HexPos, health: float) -> float:
    monster = esper.try_component(entity, Monster)
    if monster is None:
        return health + difficulty().health if _is_hero(entity) else health
    rule = rules().table(FightRule)
    guardian_bonus = rule.guardian_level_health if esper.has_component(entity, Guardian) else 0
    return health + monster.level * (rule.level_health + guardian_bonus)


def _adjust_monster_aim(entity: int, pos: HexPos, aim: float) -> float:
    monster = esper.try_component(entity, Monster)
    if monster is None:
        return aim
    rule = rules().table(FightRule)
    dark_day_bonus = rule.night_aim if is_night() else 0
    return aim + monster.level * rule.level_aim + difficulty().aim + dark_day_bonus


def _adjust_footing(entity: int, pos: HexPos, footing: float) -> float:
    """Makes a guardian impossible to push."""
    return math.inf if esper.has_component(entity, Guardian) else footing


def _adjust_skill(skill: Skill, entity: int, pos: HexPos, chance: float) -> float:
    # Monsters have no skills. A monster that is given a hero's move rolls its aim instead.
    if esper.has_component(entity, Monster):
        return _own_stat(entity, "aim", pos)
    perks = [rule for _, rule in perks_of(the_party())] if _is_hero(entity) else []
    bonus = math.fsum(getattr(rule, skill) for rule in perks if isinstance(rule, ConditionKeys))
    bonus += math.fsum(getattr(rule, "skills", {}).get(skill, 0) for rule in perks)
    limit = max(chance, rules().table(PartyRule).best_chance)
    return min(chance + bonus, limit)


def _adjust_strike_slots(entity: int, pos: HexPos, slots: float) -> float:
    # A monster that is given a hero's move uses its attack instead.
    if esper.has_component(entity, Monster):
        return _own_stat(entity, "attack", pos)
    if not _is_hero(entity):
        return slots
    # `slots` is ignored for a hero, because its class's `strike_slots` is already counted among the party's perks.
    bonus = stat(the_party(), "strike_slots")
    gets_bonus = bonus and entity == _best_hero_at("might")
    return rules().table(FightRule).strike_slots + (bonus if gets_bonus else 0)


def _adjust_monster_stat_of_hero(substitute: str, entity: int, pos: HexPos, value: float) -> float:
    """Heroes have no `aim` or `attack`. A hero that is given a monster's move uses the `substitute` stat instead."""
    return _own_stat(entity, substitute, pos) if _is_hero(entity) else value


def _adjust_sneak_slots(entity: int, pos: HexPos, slots: float) -> float:
    return slots + rules().table(FightRule).sneak_slots


# The name of a stat, with a modifier for it. The modifiers of one stat apply in this order.
STAT_MODIFIERS: tuple[tuple[str, Callable[[int, HexPos, float], float]], ...] = (
    ("sight", _adjust_sight),
    ("movement", _adjust_for_dark_day),
    ("most_health", _adjust_max_health),
    ("aim", _adjust_monster_aim),
    ("footing", _adjust_footing),
    *((name, partial(_adjust_for_ground, key)) for name, key in GROUND_STATS.items()),
    *((skill, partial(_adjust_skill, skill)) for skill in SKILLS),
    ("strike_slots", _adjust_strike_slots),
    ("aim", partial(_adjust_monster_stat_of_hero, "might")),
    ("attack", partial(_adjust_monster_stat_of_hero, "strike_slots")),
    ("sneak_slots", _adjust_sneak_slots),
)
