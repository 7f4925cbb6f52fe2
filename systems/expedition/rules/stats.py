"""The modifiers by which terrain, dark days, monster levels and the party's bonuses change the stats of actors.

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
from components.expedition.perks import ConditionKeys, Skill
from components.expedition.tables import GroundRule
from systems import cached, cell_at, rules
from systems.actors import kind_name, perks_of, rule_of, standing, stat
from systems.expedition.rules.queries import difficulty, heroes, is_night, the_party

# Maps each stat that depends on an actor's hex to the key in the rules' `[ground]` table that gives the bonus.
GROUND_STATS = {"cover": "cover", "height": "vantage", "hazard": "hazard"}
SKILLS: tuple[Skill, ...] = ("might", "wits", "stealth")


class GroundValues(NamedTuple):
    """How one hex affects foraging, combat and the speed of the Blight, according to the rules' `[ground]` table."""

    forage: float
    cover: float
    vantage: float
    hazard: float
    blight: float


def ground_values(cell: Cell) -> GroundValues:
    """Returns how a hex with these contents affects foraging, combat and the speed of the Blight."""
    # Timers do not affect the result, so cells that differ only in their timers share one entry of the cache.
    if cell.timers or cell.reverts:
        cell = cell._replace(timers=(), reverts=())
    return _cached_ground_values(cell)


@cached(Rules)
def _cached_ground_values(cell: Cell) -> GroundValues:
    """Combines the values in `[ground]` whose keys match a cell's terrain, tags or tile states."""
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
    """Returns the dice check that the party's best hero at a skill would roll: `need` of `slots` dice must pass."""
    hero = _best_hero_at(skill)
    chance = min(1, max(0, own_stat(hero, skill)))
    return Check(kind_name(hero), (chance,) * slots, need, skill, (hero,))


def _best_hero_at(skill: Skill) -> int:
    candidates = standing(the_party()) or heroes()
    return max(candidates, key=lambda hero: getattr(rule_of(hero), skill))


def own_stat(entity: int, name: str, pos: HexPos | None = None) -> float:
    """Returns a stat after all modifiers, starting from the key of that name in the actor's own rule."""
    return stat(entity, name, getattr(rule_of(entity), name), pos)


def _is_hero(entity: int) -> bool:
    return esper.has_component(entity, MemberOf)


def _adjust_for_ground(key: str, entity: int, pos: HexPos, value: float) -> float:
    """Adds to a stat the bonus that the hex `pos` gives. `key` names a field of `GroundValues`, such as "cover"."""
    bonus: float = getattr(ground_values(cell_at(pos)), key)
    return value + bonus


def _adjust_sight(entity: int, pos: HexPos, sight: float) -> float:
    """Adjusts a monster's sight for darkness and the party's stealth, or the party's sight for height and darkness."""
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
    """Adds the difficulty's bonus to a hero's maximum health, or the bonus for its level to a monster's."""
    monster = esper.try_component(entity, Monster)
    if monster is None:
        return health + difficulty().health if _is_hero(entity) else health
    rule = rules().table(FightRule)
    guardian_bonus = rule.guardian_level_health if esper.has_component(entity, Guardian) else 0
    return health + monster.level * (rule.level_health + guardian_bonus)


def _adjust_monster_aim(entity: int, pos: HexPos, aim: float) -> float:
    """Adds the bonuses for level, difficulty and darkness to a monster's chance to hit."""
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
    """Adds the party's bonuses to a hero's chance at a skill, without raising it above `party.best_chance`."""
    # Monsters have no skills. If a mod gives a monster a hero's combat move, the monster rolls its `aim` instead.
    if esper.has_component(entity, Monster):
        return own_stat(entity, "aim", pos)
    perks = [rule for _, rule in perks_of(the_party())] if _is_hero(entity) else []
    bonus = math.fsum(getattr(rule, skill) for rule in perks if isinstance(rule, ConditionKeys))
    bonus += math.fsum(getattr(rule, "skills", {}).get(skill, 0) for rule in perks)
    limit = max(chance, rules().table(PartyRule).best_chance)
    return min(chance + bonus, limit)


def _adjust_strike_slots(entity: int, pos: HexPos, slots: float) -> float:
    """Returns the strength of an actor's basic strike. Only the mightiest hero gets the party's bonus to it."""
    # If a mod gives a monster a hero's combat move, the monster's `attack` stands in for `strike_slots`.
    if esper.has_component(entity, Monster):
        return own_stat(entity, "attack", pos)
    if not _is_hero(entity):
        return slots
    # The argument `slots` is ignored for a hero, because the party's stat already includes each class's `strike_slots`.
    bonus = stat(the_party(), "strike_slots")
    gets_bonus = bonus and entity == _best_hero_at("might")
    return rules().table(FightRule).strike_slots + (bonus if gets_bonus else 0)


def _adjust_monster_stat_of_hero(substitute: str, entity: int, pos: HexPos, value: float) -> float:
    """Returns a hero's `substitute` stat in place of `aim` or `attack`, which only monsters have.

    This lets a mod give a monster's combat move to a hero. For any other entity, `value` is returned unchanged.
    """
    return own_stat(entity, substitute, pos) if _is_hero(entity) else value


def _adjust_sneak_slots(entity: int, pos: HexPos, slots: float) -> float:
    """Adds the rules' base number of dice for sneaking, `fight.sneak_slots`, to an actor's own bonus."""
    return slots + rules().table(FightRule).sneak_slots


# Pairs of a stat's name and a function that modifies the stat. Several modifiers of one stat apply in this order.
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
