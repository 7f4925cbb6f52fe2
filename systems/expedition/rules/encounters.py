"""What the party can do in the encounter at hand. The panel, the bots and the rules all read this one list.
Takes a choice in an encounter, and makes its roll.
Arriving at a site, and what comes of a choice there."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import esper

from components import Coat, Ending, HexPos, Notice, Site
from components.actors import ApplyEffects, Check, Effects
from components.expedition import (
    Choose,
    Chosen,
    Encounter,
    EncounterEnded,
    EventRule,
    ItemRule,
    Rolled,
    SiteFound,
    SiteKeys,
    Slain,
    Visited,
)
from components.expedition.entries import Choice, starts_fight
from components.expedition.events import EVENT_OPTION, Refused
from components.expedition.run_state import Roused, Wayside
from systems import (
    draw_weighted,
    emit,
    has_resource,
    inbox,
    remove_resource,
    resource,
    rules,
    seeded_random,
    set_resource,
    site_at,
    stream,
    suits_at,
    tile_at,
    try_resource,
)
from systems.expedition.rules.queries import gear, party_moves, stores, the_party
from systems.expedition.rules.stats import best_check
from systems.expedition.rules.veins import is_blighted

LEAVE = "leave"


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
    return [Option(LEAVE, "Go on")] if encounter.over else [*_at_site(visit_at(encounter.site)), Option(LEAVE, "Leave")]


def is_visited(site: HexPos) -> bool:
    return esper.try_component(tile_at(site) or 0, Visited) is not None


def visit_at(site: HexPos) -> Visited:
    return esper.component_for_entity(tile_at(site) or 0, Visited)


def item_in(item: str | None, offer: int) -> str | None:
    """The item that an effect names, or else the one on offer at the site where the party is."""
    encounter = try_resource(Encounter)
    offers = visit_at(encounter.site).offers if encounter else ()
    return item or (offers[offer - 1] if 0 < offer <= len(offers) else None)


def _at_site(visit: Visited) -> Iterator[Option]:
    for key, choice in rules().entries(EventRule)[visit.event].choice.items():
        check = best_check(choice.skill, choice.slots, choice.need) if choice.skill else None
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


class ChoiceSystem(esper.Processor):
    """Reads Choose. Writes the price and the Focus paid, the Encounter's rolls, Rolled, Chosen and EncounterEnded."""

    def process(self, dt: float) -> None:
        for choose in inbox(Choose):
            offered = options() if has_resource(Encounter) else []
            option = next((option for option in offered if option.key == choose.option), None)
            if option is None or option.barred:
                emit(Refused(option.barred or "" if option else "That is not a choice here."))
            elif option.key == LEAVE:
                emit(EncounterEnded())
                remove_resource(Encounter)
            else:
                _take(option, choose.focus)


class LostSiteSystem(esper.Processor):
    """Ends the Encounter, with EncounterEnded, if a mod has deleted its site's tile. It runs before the view looks."""

    def process(self, dt: float) -> None:
        encounter = try_resource(Encounter)
        if encounter and not is_visited(encounter.site):
            emit(EncounterEnded())
            remove_resource(Encounter)


def _take(option: Option, focus: int) -> None:
    encounter, check = resource(Encounter), option.check
    encounter.rolls, encounter.report, encounter.gains = [], [], []
    for what, amount in option.choice.price.items() if option.choice else ():
        setattr(stores(), what, getattr(stores(), what) - amount)
    if check is None:
        emit(Chosen(option.key, 0, True))
        return
    focus = check.useful_focus(min(focus, stores().focus))
    stores().focus -= focus
    roll = check.roll(stream("checks"), focus)
    encounter.rolls.append(roll)
    emit(Rolled(roll, check.skill, check.rollers))
    emit(Chosen(option.key, sum(roll.slots), sum(roll.slots) >= check.need))


_OFFERS = 3


class SiteSystem(esper.Processor):
    """Reads Moved, Chosen, Slain and EncounterEnded.
    Writes Visited, the Encounter, SiteFound, ApplyEffects and a used site's Coat.
    """

    def process(self, dt: float) -> None:
        for moved in party_moves():
            if not (has_resource(Encounter) or has_resource(Ending)):
                _arrive(moved.pos, moved.arrived)
        for chosen in inbox(Chosen):
            if key := chosen.event_choice:
                _follow(resource(Encounter), key, chosen.succeeded)
        if inbox(Slain, EncounterEnded) and not (has_resource(Encounter) or has_resource(Ending)):
            owing = (pair for _, pair in sorted(esper.get_components(HexPos, Visited)) if pair[1].owed)
            for pos, visit in islice(owing, 1):
                _pay_victory(pos, visit)


def is_scenery(tile: int) -> bool:
    """Whether a tile's site has no event, because no leg has chosen it."""
    site = esper.component_for_entity(tile, Site)
    is_chosen = esper.has_component(tile, Wayside) or esper.has_component(tile, Visited)
    return rules().site[site.id].own(SiteKeys).scenery and not is_chosen


def waiting_events() -> list[HexPos]:
    """The sites that a leg has chosen, and that the party has not used up."""
    chosen = sorted(esper.get_components(HexPos, Wayside))
    visits = {pos: esper.try_component(tile, Visited) for tile, (pos, _) in chosen}
    return [pos for pos, visit in visits.items() if not (visit and visit.used_up) and not is_blighted(pos)]


def has_new_event(pos: HexPos) -> bool:
    """Whether the party would meet an event on this hex for the first time, which ends any walk there."""
    tile = tile_at(pos)
    site = esper.try_component(tile, Site) if tile else None
    if not (tile and site) or is_scenery(tile) or is_blighted(pos) or esper.has_component(tile, Visited):
        return False
    return bool(_events_at(site.id, pos))


def _follow(encounter: Encounter, key: str, succeeded: bool) -> None:
    visit = visit_at(encounter.site)
    choice = rules().entries(EventRule)[visit.event].choice[key]
    effects = choice.success if succeeded else choice.failure
    visit.chosen.append(key)
    encounter.over = starts_fight(effects) or not choice.stay
    grant(effects)
    # A site with a victory at stake lasts until that is won.
    if not choice.stay and not (starts_fight(effects) and choice.victory.model_fields_set):
        _use_up(encounter.site, visit)


def _pay_victory(pos: HexPos, visit: Visited) -> None:
    choice, visit.owed = rules().entries(EventRule)[visit.event].choice.get(visit.owed or ""), None
    if choice and choice.victory.model_fields_set:
        set_resource(Encounter(pos, over=True, report=["You have won."]))
        grant(choice.victory)
        if not choice.stay:
            _use_up(pos, visit)


def _arrive(pos: HexPos, arrived: bool) -> None:
    tile = tile_at(pos)
    site = esper.try_component(tile, Site) if tile else None
    if not (tile and site) or is_scenery(tile):
        return
    visit = esper.try_component(tile, Visited)
    if is_blighted(pos) or (visit and visit.used_up):
        if arrived:
            emit(Notice("The Blight has ruined this place." if is_blighted(pos) else "There is nothing more here."))
    elif any(roused.site == pos for _, roused in esper.get_component(Roused)):
        if arrived:
            emit(Notice("Deal first with what you roused here."))
    elif visit is None and (visit := _first_visit(site.id, pos)):
        esper.add_component(tile, visit)
        emit(SiteFound(visit.event))
        set_resource(Encounter(pos))
    elif visit and arrived:
        set_resource(Encounter(pos))


def _events_at(site: str, pos: HexPos) -> dict[str, float]:
    """The events that can happen there, with their weights."""
    events = rules().entries(EventRule)
    return {key: rule.weight for key, rule in events.items() if site in rule.at and rule.weight and suits_at(rule, pos)}


def _first_visit(site: str, pos: HexPos) -> Visited | None:
    """Events that this run has not met yet come first."""
    rng = seeded_random(f"site {pos.q} {pos.r}")
    events = _events_at(site, pos)
    met = {visit.event for _, visit in esper.get_component(Visited)}
    events = {key: weight for key, weight in events.items() if key not in met} or events
    if not events:
        return None
    items = {key: rule.weight for key, rule in rules().entries(ItemRule).items() if rule.weight and key not in gear()}
    offers = tuple(draw_weighted(rng, items, _OFFERS))
    return Visited(draw_weighted(rng, events, 1)[0], offers)


def _use_up(pos: HexPos, visit: Visited) -> None:
    visit.used_up = True
    tile, site = tile_at(pos), site_at(pos)
    if tile and site and (prop := rules().site[site].own(SiteKeys).used_prop) and not is_blighted(pos):
        esper.add_component(tile, Coat("#808080", 0, (prop,)))


def grant(effects: Effects) -> None:
    """Apply them to the party, and list them in the encounter's report."""
    encounter = resource(Encounter)
    encounter.report += filter(None, [effects.text])
    # A monster that comes out is told of by name, once it has.
    encounter.gains.append(effects.model_dump(exclude={"monster", "ambush"}, exclude_defaults=True, by_alias=True))
    emit(ApplyEffects(effects, the_party()))
