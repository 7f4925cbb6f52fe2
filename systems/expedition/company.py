"""Questions about the party."""

from collections.abc import Iterator
from functools import cache

import esper

from components import HexPos, Notice, Site
from components.expedition.entries import ClassRule, ItemRule, Perks, Skill
from components.expedition.messages import Mattered
from components.expedition.state import Beacon, Company, Encounter, Ending, Hero, Monster, Party, Stores, Today
from components.expedition.tables import DayRule, DifficultyRule, PartyRule
from systems import emit, has_resource, resource, rules
from systems.frame.tiles import Tiles

_steps_within = cache(HexPos(0, 0).spiral)


def the_party() -> tuple[int, HexPos, Party]:
    ((entity, (pos, party)),) = esper.get_components(HexPos, Party)
    return entity, pos, party


def here() -> HexPos:
    return the_party()[1]


def standing() -> list[Hero]:
    return [hero for hero in resource(Company).heroes if hero.health > 0]


def class_of(hero: Hero) -> ClassRule:
    return rules().entries(ClassRule)[hero.kind]


def name_of(hero: Hero) -> str:
    return rules().entries(ClassRule).name_of(hero.kind)


def difficulty() -> DifficultyRule:
    return rules().entries(DifficultyRule)[resource(Company).difficulty]


def perks() -> Iterator[tuple[Mattered, Perks]]:
    """Those of the standing heroes and of the gear, each with the event that gives it credit."""
    for hero in standing():
        yield Mattered("class", hero.kind), class_of(hero)
    for item in resource(Stores).items:
        yield Mattered("item", item), rules().entries(ItemRule)[item]


def bonus(perk: str) -> int:
    return sum(getattr(rule, perk) for _, rule in perks())


def credit(perk: str) -> None:
    """Note, for the simulator's report, that a perk has just made a difference."""
    for mattered, rule in perks():
        if getattr(rule, perk):
            emit(mattered)


def chance_of(hero: Hero, skill: Skill, extra: float = 0) -> float:
    own: float = getattr(class_of(hero), skill)
    raised = own + extra + sum(rule.skills.get(skill, 0) for _, rule in perks())
    return max(0, min(raised, max(own, rules().table(PartyRule).best_chance)))


def best_at(skill: Skill) -> Hero:
    return max(standing() or resource(Company).heroes, key=lambda hero: getattr(class_of(hero), skill))


def most_focus() -> int:
    return max(0, rules().table(PartyRule).most_focus + bonus("most_focus"))


def is_night(days_on: int = 0) -> bool:
    rule = rules().table(DayRule)
    return (resource(Today).day + days_on - 1) % (rule.days + rule.nights) >= rule.days


def usual_movement(extra_slots: int = 0) -> float:
    rule = rules().table(DayRule)
    return rule.movement + max(0, rule.movement_slots + extra_slots) * rule.movement_chance


def beacons() -> list[tuple[HexPos, Beacon]]:
    return [pair for _, pair in sorted(esper.get_components(HexPos, Beacon))]


def next_beacon() -> HexPos | None:
    return next((pos for pos, beacon in beacons() if not beacon.lit), None)


def monsters() -> list[tuple[int, HexPos, Monster]]:
    return [(entity, pos, monster) for entity, (pos, monster) in sorted(esper.get_components(HexPos, Monster))]


def sites_within(radius: int) -> list[tuple[int, HexPos, Site]]:
    """On grown tiles near the party. A query would walk every site of the world."""
    (q, r), tiles = here(), resource(Tiles).at
    nearby = ((q + dq, r + dr) for dq, dr in _steps_within(radius))
    found = ((tiles[pos], pos) for pos in nearby if pos in tiles)
    return [(tile, HexPos(*pos), site) for tile, pos in found if (site := esper.try_component(tile, Site))]


def refuses(reason: str | None = None) -> bool:
    """Whether an action on the map cannot be taken now, for `reason` or any other. The player is told why."""
    if has_resource(Ending):
        reason = "The expedition is over."
    elif has_resource(Encounter):
        reason = "Make your choice here first."
    if reason:
        emit(Notice(reason))
    return reason is not None
