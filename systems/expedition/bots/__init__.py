"""Adds the bots that `hexfarer simulate` runs, and counts for its report how often each entry of the rules is used.

A bot sends the player's commands, and knows only what the player sees.
"""

from collections.abc import Callable, Iterator
from typing import Any

import esper

from components import Fog, HexPos, Playtest, Stage
from components.actors import Acted, Discovered, Kind, Moved
from components.expedition import (
    BeaconLit,
    Camped,
    Chosen,
    FightRule,
    Morning,
    Muster,
    PartyRule,
    Planted,
    Rolled,
    SiteFound,
    Slain,
    TakeBoon,
    Today,
    VillageLost,
)
from components.expedition.events import FightBegan
from systems import App, resource, rules, site_at
from systems.actors import StepCost, perks_of, sight_of
from systems.expedition.bots.players import BeelineBot, CarefulBot, OffLineBot, RandomBot, RandomPlanterBot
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

# The report of `hexfarer simulate` lists every entry of these rule tables, even an entry that was never used.
_TALLIED_TABLES = ("class", "site", "item", "monster", "event", "seed", "action", "rite", "boon")
# The name of a table and the id of one of its entries, such as ("seed", "ember").
TalliedEntry = tuple[str, str]


def build(app: App) -> None:
    """Registers the bots, and tells `hexfarer simulate` how to set up a run and what to count in it."""
    app.add_bot("careful", CarefulBot)
    app.add_bot("beeline", BeelineBot)
    app.add_bot("random", RandomBot)
    app.add_bot("random-planter", RandomPlanterBot)
    app.add_bot("off-line", OffLineBot)
    playtest = Playtest(
        setup=lambda difficulty, party, level: [Muster(tuple(party), difficulty, level=level)],
        turn=lambda: resource(Today).day,
        tables=_TALLIED_TABLES,
        unit="days",
    )
    app.add_resource(playtest)
    app.add_tally(object, _entries_that_mattered)


def _entries_that_mattered(event: object) -> Iterator[TalliedEntry]:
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
