"""Food: eating it each turn, and spending a turn to find more."""

import esper

from components.expedition.entries import Effects
from components.expedition.messages import Befalls, Camp, Dusk, Happened, Hurt
from components.expedition.state import Foraged, Stores
from components.expedition.tables import DayRule
from systems import emit, inbox, resource, rules, tile_at
from systems.expedition.company import bonus, credit, refuses, the_party
from systems.expedition.ground import forage_at


class CampSystem(esper.Processor):
    """Reads Camp. Writes supplies, Foraged and Befalls."""

    def process(self, dt: float) -> None:
        if not inbox(Camp):
            return
        _, pos, party = the_party()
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


class HungerSystem(esper.Processor):
    """Reads Dusk. Writes supplies and Hurt."""

    def process(self, dt: float) -> None:
        for _ in inbox(Dusk):
            stores, rule = resource(Stores), rules().table(DayRule)
            if stores.supplies < rule.eats:
                emit(Happened(f"No food: each hero loses {rule.hunger} health."))
                emit(Hurt(rule.hunger, "hunger"))
            stores.supplies = max(0, stores.supplies - rule.eats)
