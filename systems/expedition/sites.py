"""Arriving at a site, and what comes of a choice there."""

from itertools import islice

import esper

from components import Coat, Ending, HexPos, Notice, Site
from components.actors import ApplyEffects, Effects
from components.expedition import (
    Chosen,
    Encounter,
    EncounterEnded,
    EventRule,
    ItemRule,
    SiteFound,
    SiteKeys,
    Slain,
    Visited,
)
from components.expedition.entries import rouses
from components.expedition.run_state import Roused, Wayside
from systems import (
    draw_weighted,
    emit,
    has_resource,
    inbox,
    resource,
    rules,
    seeded_random,
    set_resource,
    site_at,
    suits_at,
    tile_at,
)
from systems.expedition.options import visit_at
from systems.expedition.party import gear, party_moves, the_party
from systems.expedition.veins import is_blighted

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
    encounter.over = rouses(effects) or not choice.stay
    grant(effects)
    # A site with a victory at stake lasts until that is won.
    if not choice.stay and not (rouses(effects) and choice.victory.model_fields_set):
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
