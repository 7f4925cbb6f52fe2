"""What the party can do in the encounter at hand. The panel, the bots and the rules all read this one list."""

from collections.abc import Iterator
from dataclasses import dataclass

import esper

from components import HexPos
from components.expedition.entries import Choice, Effects, EventRule, MonsterRule, Skill
from components.expedition.events import EVENT_OPTION
from components.expedition.run_state import Company, Encounter, Hero, Monster, Stores, Visited
from components.expedition.tables import FightRule
from systems import resource, rules, tile_at
from systems.expedition.queries.checks import Check
from systems.expedition.queries.company import (
    best_at,
    bonus,
    chance_of,
    class_of,
    difficulty,
    most_focus,
    name_of,
    standing,
)
from systems.expedition.queries.figures import here
from systems.expedition.queries.ground import traits_at
from systems.expedition.queries.turn import is_night

LEAVE, ATTACK, FEINT, SNEAK, FLEE = "leave", "attack", "feint", "sneak", "flee"
_LEAST_AIM = 0.05


@dataclass(frozen=True)
class Option:
    """`choice` is set for an event's own options. `barred` says why it cannot be taken."""

    key: str
    text: str
    check: Check | None = None
    choice: Choice | None = None
    barred: str | None = None


def options() -> list[Option]:
    encounter = resource(Encounter)
    if encounter.over:
        return [Option(LEAVE, "Light the beacon" if encounter.prize else "Go on")]
    if encounter.monster:
        return list(_against(esper.component_for_entity(encounter.monster, Monster), encounter))
    return [*_at_site(visit_at(encounter.site)), Option(LEAVE, "Leave")]


def visit_at(site: HexPos | None) -> Visited:
    return esper.component_for_entity((site and tile_at(site)) or 0, Visited)


def item_in(effects: Effects, offers: tuple[str, ...]) -> str | None:
    return effects.item or (offers[effects.offer - 1] if 0 < effects.offer <= len(offers) else None)


def blow_of(monster: Monster) -> Check:
    """Each slot that passes costs one hero 1 health."""
    kinds, rule = rules().entries(MonsterRule), rules().table(FightRule)
    aim = kinds[monster.kind].aim + monster.level * rule.level_aim + difficulty().aim + is_night() * rule.night_aim
    chance = min(1, max(_LEAST_AIM, aim - traits_at(here()).cover))
    return Check(kinds.name_of(monster.kind), (chance,) * max(1, kinds[monster.kind].attack - bonus("armor")), 1)


def _against(monster: Monster, encounter: Encounter) -> Iterator[Option]:
    rule, alertness = rules().table(FightRule), rules().entries(MonsterRule)[monster.kind].alertness
    strikers = standing() * rule.strike_slots + [best_at("might")] * bonus("strike_slots")
    yield Option(ATTACK, "Attack", _check(strikers, "might", monster.health))
    feint = _check(standing(), "wits", alertness)
    yield Option(FEINT, "Feint", feint, barred="Too few heroes stand." if alertness > len(standing()) else None)
    cover = traits_at(here()).cover
    need = min(alertness + monster.hunting, rule.sneak_slots)
    sneak = _check([best_at("stealth")] * rule.sneak_slots, "stealth", need, cover)
    yield Option(
        SNEAK, "Sneak past", sneak, barred="It has seen you." if encounter.round or encounter.roused_by else None
    )
    yield Option(FLEE, "Flee", _check([best_at("stealth")] * rule.flee_slots, "stealth", rule.flee_slots, cover))


def _at_site(visit: Visited) -> Iterator[Option]:
    for key, choice in rules().entries(EventRule)[visit.event].choice.items():
        check = _check([best_at(choice.skill)] * choice.slots, choice.skill, choice.need) if choice.skill else None
        if not (choice.success.offer and item_in(choice.success, visit.offers) is None and choice.stay):
            yield Option(EVENT_OPTION + key, choice.text, check, choice, _why_barred(key, choice, visit))


def _why_barred(key: str, choice: Choice, visit: Visited) -> str | None:
    stores, gains = resource(Stores), choice.success
    if choice.once and key in visit.chosen:
        return "Done already."
    given = {name for name in gains.model_fields_set - {"text"} if getattr(gains, name)}
    heroes = resource(Company).heroes
    in_vain = {
        "item": ("You have it.", item_in(gains, visit.offers) in stores.items),
        "offer": ("You have it.", item_in(gains, visit.offers) in stores.items),
        "health": (
            "Nobody is hurt.",
            gains.health > 0 and all(hero.health >= class_of(hero).health for hero in standing()),
        ),
        "revive": ("Nobody has fallen.", len(standing()) == len(heroes)),
        "focus": ("Your Focus is full.", gains.focus > 0 and stores.focus >= most_focus()),
    }
    if choice.price and given and all(name in in_vain and in_vain[name][1] for name in given):
        return in_vain[min(given)][0]
    return next(
        (f"Not enough {what}." for what, amount in choice.price.items() if getattr(stores, what) < amount), None
    )


def _check(heroes: list[Hero], skill: Skill, need: int, extra: float = 0) -> Check:
    kinds = tuple(dict.fromkeys(hero.kind for hero in heroes))
    who = name_of(heroes[0]) if len(kinds) == 1 else "The party"
    chances = {kind: chance_of(Hero(kind, 1), skill, extra) for kind in kinds}
    return Check(who, tuple(chances[hero.kind] for hero in heroes), need, skill, kinds)
