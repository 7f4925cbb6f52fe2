"""What `hexfarer simulate` counts: whose perks made a difference, and what the party met. It only watches events."""

from collections.abc import Callable, Iterator
from typing import Any

import esper

from components import Fog, Stage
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
from systems.expedition.rules.days import is_night
from systems.expedition.rules.queries import beacons, here, monsters, party_stat, stores, the_party
from systems.expedition.rules.veins import is_blighted

TABLES = ("class", "site", "item", "monster", "event", "seed", "action", "rite", "boon")


def what_mattered(event: object) -> Iterator[tuple[str, str]]:
    match event:
        case FightBegan(kind):
            yield "monster", kind
        case Acted(use):
            yield "action", use.action
            actor = esper.component_for_entity(use.actor, Kind)
            yield from [("class", actor.id)] if actor.table == "class" else ()
            yield from _perks(lambda rule: use.check and use.check.skill in getattr(rule, "skills", ()))
        case Planted(seed):
            yield "seed", seed
            yield from _perks(lambda rule: any(getattr(rule, key, 0) for key in ("toss", "plant_reach", "most_seeds")))
        case TakeBoon(boon):
            yield "boon", boon
        case VillageLost():
            yield "leg", "village lost"
        case BeaconLit(pos):
            yield "leg", f"beacon {len([beacon for _, beacon in beacons() if beacon.lit])} lit"
            yield from (("rite", beacon.rite) for at, beacon in beacons() if at == pos and beacon.rite)
        case SiteFound(name):
            yield "event", name
        case Chosen() if event.event_choice:
            yield "site", site_at(here()) or ""
        case Rolled(_, str(skill), rollers):
            kinds = {esper.component_for_entity(hero, Kind).id for hero in rollers}
            yield from [("class", min(kinds))] if len(kinds) == 1 else ()
            yield from _perks(lambda rule: skill in getattr(rule, "skills", ()))
        case Moved(entity, pos) if entity == the_party():
            plain = StepCost()(pos)
            yield from _perks(lambda rule: StepCost([getattr(rule, "costs", {})])(pos) != plain)
    for key in _keys_used(event):
        yield from _perks(lambda rule, key=key: getattr(rule, key, 0))  # type: ignore[misc]


def _keys_used(event: object) -> list[str]:
    match event:
        case Discovered(hexes) if hexes[0] in resource(Fog).in_view:
            return ["sight", *["night_sight"] * is_night()]
        case Morning():
            return ["movement_slots", *["most_focus"] * (stores().focus > rules().table(PartyRule).most_focus)]
        case Camped(found):
            return ["camp_heals", *["forage"] * bool(found)]
        case Stage("exposure") if is_blighted(here()):
            return ["blight_ward"]
        case Stage("monsters"):
            missed = (
                0 < pos.distance(here()) - sight_of(each) <= party_stat("stealthy") for each, pos in monsters().items()
            )
            return ["stealthy"] * sum(missed)
        case Acted(use):
            return (
                ["armor"]
                if use.target == the_party()
                else ["strike_slots"] * (use.action == rules().table(FightRule).strike)
            )
    return ["meat"] if isinstance(event, Slain) else []


def _perks(matters: Callable[[Any], object]) -> list[tuple[str, str]]:
    return [(kind.table, kind.id) for kind, rule in perks_of(the_party()) if matters(rule)]
