"""Counts, for the report of `hexfarer simulate`, how often each entry of the rules is used."""

from collections.abc import Callable, Iterator
from typing import Any

import esper

from components import Fog, HexPos, Stage
from components.actors import Acted, Discovered, Kind, Moved
from components.expedition import (
    BeaconLit,
    Camped,
    Chosen,
    FightRule,
    Morning,
    PartyRule,
    Planted,
    Rolled,
    SiteFound,
    Slain,
    TakeBoon,
    VillageLost,
)
from components.expedition.events import FightBegan
from systems import resource, rules, site_at
from systems.actors import StepCost, perks_of, sight_of
from systems.expedition.rules.queries import (
    beacons,
    beacons_lit,
    here,
    is_night,
    monsters,
    party_stat,
    stores,
    the_party,
)
from systems.expedition.rules.veins import is_blighted

# The name of a table and the id of one of its entries, such as ("seed", "ember").
TalliedEntry = tuple[str, str]


def entries_that_mattered(event: object) -> Iterator[TalliedEntry]:
    """Yields (table, id) for each rule entry that was used in a game event, such as the monster in a fight."""
    match event:
        case FightBegan(kind):
            yield "monster", kind
        case Acted(use):
            yield "action", use.action
            actor = esper.component_for_entity(use.actor, Kind)
            if actor.table == "class":
                yield "class", actor.id
            if use.check:
                yield from _perks_for_skill(use.check.skill)
        case Planted(seed):
            yield "seed", seed
            yield from _perks_with_any_key("toss", "plant_reach", "most_seeds")
        case TakeBoon(boon):
            yield "boon", boon
        case VillageLost():
            yield "leg", "village lost"
        case BeaconLit(pos):
            yield "leg", f"beacon {beacons_lit()} lit"
            for beacon_pos, beacon in beacons():
                if beacon_pos == pos and beacon.rite:
                    yield "rite", beacon.rite
        case SiteFound(name):
            yield "event", name
        case Chosen() if event.event_choice:
            yield "site", site_at(here()) or ""
        case Rolled(_, str(skill), rollers):
            classes = {esper.component_for_entity(hero, Kind).id for hero in rollers}
            if len(classes) == 1:
                yield "class", classes.pop()
            yield from _perks_for_skill(skill)
        case Moved(entity, pos) if entity == the_party():
            yield from _perks_that_change_cost(pos)
    for key in _perk_keys_used(event):
        yield from _perks_with_any_key(key)


def _perk_keys_used(event: object) -> Iterator[str]:
    """Yields the name of each numeric bonus, such as "sight", that would affect this game event if the party had it."""
    match event:
        case Discovered(hexes) if hexes[0] in resource(Fog).in_view:
            yield "sight"
            if is_night():
                yield "night_sight"
        case Morning():
            yield "movement_slots"
            if stores().focus > rules().table(PartyRule).most_focus:
                yield "most_focus"
        case Camped(found):
            yield "camp_heals"
            if found:
                yield "forage"
        case Stage("exposure") if is_blighted(here()):
            yield "blight_ward"
        case Stage("monsters"):
            # The bonus `stealthy` is counted once for each monster that would have seen the party without that bonus.
            for monster, pos in monsters().items():
                if 0 < pos.distance(here()) - sight_of(monster) <= party_stat("stealthy"):
                    yield "stealthy"
        case Acted(use) if use.target == the_party():
            yield "armor"
        case Acted(use) if use.action == rules().table(FightRule).strike:
            yield "strike_slots"
        case Slain():
            yield "meat"


def _perks_for_skill(skill: str | None) -> list[TalliedEntry]:
    """Returns the party's classes, items and boons that give a bonus to rolls of this skill."""
    return _perks_where(lambda rule: skill in getattr(rule, "skills", ()))


def _perks_with_any_key(*keys: str) -> list[TalliedEntry]:
    """Returns the party's classes, items, boons and status conditions whose rule sets one of these keys."""
    return _perks_where(lambda rule: any(getattr(rule, key, 0) for key in keys))


def _perks_that_change_cost(pos: HexPos) -> list[TalliedEntry]:
    """Returns the party's classes, items and boons that change the movement cost of entering this hex."""
    usual_cost = StepCost()(pos)
    return _perks_where(lambda rule: StepCost([getattr(rule, "costs", {})])(pos) != usual_cost)


def _perks_where(test: Callable[[Any], bool]) -> list[TalliedEntry]:
    """Returns (table, id) for each of the party's classes, items, boons and status conditions that passes `test`."""
    return [(kind.table, kind.id) for kind, rule in perks_of(the_party()) if test(rule)]
