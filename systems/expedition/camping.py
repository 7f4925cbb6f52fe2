"""Spending a turn to find food, and to heal."""

import esper

from components.expedition.entries import Effects
from components.expedition.events import Befalls, Camp, Happened
from components.expedition.run_state import Foraged, Stores
from components.expedition.tables import DayRule
from systems import emit, inbox, resource, rules, tile_at
from systems.expedition.queries.company import bonus, credit
from systems.expedition.queries.figures import here, the_party
from systems.expedition.queries.ground import forage_at
from systems.expedition.queries.turn import refuses


class CampSystem(esper.Processor):
    """Reads Camp. Writes supplies, Foraged and Befalls."""

    def process(self, dt: float) -> None:
        if not inbox(Camp):
            return
        pos, party = here(), the_party()
        if refuses(None if party.rested else "Camping takes a whole day, and this one is begun. End it first."):
            return
        found, stores, rule = forage_at(pos), resource(Stores), rules().table(DayRule)
        stores.supplies += found
        if found and (tile := tile_at(pos)):
            esper.add_component(tile, Foraged())
            credit("forage")
        healed = max(0, rule.camp_heals + bonus("camp_heals")) if stores.supplies >= rule.eats else 0
        credit("camp_heals")
        emit(Happened(f"Camp: {found or 'no'} supplies found."))
        emit(Befalls(Effects.model_validate({"health": min(healed, 1000), "takes_day": True})))
