"""What the party can do in the encounter at hand. The panel, the bots and the rules all read this one list."""

from collections.abc import Iterator
from dataclasses import dataclass

import esper

from components import Health, HexPos
from components.actors import Hunting
from components.expedition import Encounter, EventRule, FightRule, Monster, Visited
from components.expedition.entries import Choice
from components.expedition.events import EVENT_OPTION
from systems import resource, rules, tile_at, try_resource
from systems.actors import kind_name, rule_of, standing, stat
from systems.expedition.checks import Check, best_at, check_by
from systems.expedition.days import is_night
from systems.expedition.party import difficulty, heroes, party_stat, stores, the_party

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
        return list(_against(encounter.monster, encounter))
    return [*_at_site(visit_at(encounter.site)), Option(LEAVE, "Leave")]


def visit_at(site: HexPos | None) -> Visited:
    return esper.component_for_entity((site and tile_at(site)) or 0, Visited)


def item_in(item: str | None, offer: int) -> str | None:
    """The item that an effect names, or else the one on offer at the site where the party is."""
    encounter = try_resource(Encounter)
    offers = visit_at(encounter.site).offers if encounter and encounter.site else ()
    return item or (offers[offer - 1] if 0 < offer <= len(offers) else None)


def blow_of(monster: int) -> Check:
    """Each slot that passes costs one hero 1 health."""
    kind, rule, level = rule_of(monster), rules().table(FightRule), esper.component_for_entity(monster, Monster).level
    aim = stat(monster, "aim", kind.aim + level * rule.level_aim + difficulty().aim + is_night() * rule.night_aim)
    chance = min(1, max(_LEAST_AIM, aim - stat(the_party(), "cover")))
    return Check(kind_name(monster), (chance,) * max(1, kind.attack - round(stat(the_party(), "armor"))), 1)


def _against(monster: int, encounter: Encounter) -> Iterator[Option]:
    rule, alertness, fit = rules().table(FightRule), rule_of(monster).alertness, standing(the_party()) or heroes()
    strikers = fit * rule.strike_slots + [best_at("might")] * party_stat("strike_slots")
    yield Option(ATTACK, "Attack", check_by(strikers, "might", esper.component_for_entity(monster, Health).current))
    too_few = "Too few heroes stand." if alertness > len(fit) else None
    yield Option(FEINT, "Feint", check_by(fit, "wits", alertness), barred=too_few)
    cover, need = stat(the_party(), "cover"), min(alertness + esper.has_component(monster, Hunting), rule.sneak_slots)
    seen = "It has seen you." if encounter.round or encounter.roused_by else None
    yield Option(
        SNEAK, "Sneak past", check_by([best_at("stealth")] * rule.sneak_slots, "stealth", need, cover), barred=seen
    )
    yield Option(FLEE, "Flee", check_by([best_at("stealth")] * rule.flee_slots, "stealth", rule.flee_slots, cover))


def _at_site(visit: Visited) -> Iterator[Option]:
    for key, choice in rules().entries(EventRule)[visit.event].choice.items():
        check = check_by([best_at(choice.skill)] * choice.slots, choice.skill, choice.need) if choice.skill else None
        offer = getattr(choice.success, "offer", 0)
        if not (offer and choice.stay and item_in(getattr(choice.success, "item", None), offer) is None):
            yield Option(EVENT_OPTION + key, choice.text, check, choice, _why_barred(key, choice, visit))


def _why_barred(key: str, choice: Choice, visit: Visited) -> str | None:
    if choice.once and key in visit.chosen:
        return "Done already."
    in_vain = [effect.in_vain(the_party()) for effect in choice.success.given]
    if choice.price and in_vain and all(in_vain):
        return in_vain[0]
    return next((f"Not enough {what}." for what, cost in choice.price.items() if getattr(stores(), what) < cost), None)
