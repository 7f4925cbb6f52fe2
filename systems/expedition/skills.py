"""The heroes' chances in a check."""

import math
from collections.abc import Callable
from functools import partial

import esper

from components import HexPos
from components.actors import Check, MemberOf
from components.expedition import FightRule, Monster, PartyRule
from components.expedition.entries import ConditionKeys, Skill
from systems import rules
from systems.actors import kind_name, perks_of, rule_of, standing, stat
from systems.expedition.party import heroes, the_party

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
