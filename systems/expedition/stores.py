"""Supplies, gold, Focus, gear and seeds."""

import esper

from components.expedition.entries import ItemRule
from components.expedition.events import Befalls, CompanyChanged, Discovered, Happened
from components.expedition.run_state import Stores, Today
from components.expedition.tables import PartyRule
from systems import emit, inbox, resource, rules
from systems.expedition.queries.company import credit, most_focus
from systems.expedition.queries.options import item_in


class StoresSystem(esper.Processor):
    """Reads Befalls and Discovered. Writes Stores and CompanyChanged."""

    def process(self, dt: float) -> None:
        for befalls in inbox(Befalls):
            stores, effects = resource(Stores), befalls.effects
            stores.supplies = max(0, stores.supplies + effects.supplies)
            stores.gold = max(0, stores.gold + effects.gold)
            if (item := item_in(effects, befalls.offers)) and item not in stores.items:
                stores.items.append(item)
                emit(Happened(f"New gear: {rules().entries(ItemRule).name_of(item)}."))
                emit(CompanyChanged())
            if effects.seed:
                stores.seeds.append(effects.seed)
            _gain_focus(effects.focus)
        for discovered in inbox(Discovered):
            if resource(Today).day:
                stores = resource(Stores)
                gained, stores.insight = divmod(
                    stores.insight + len(discovered.hexes), rules().table(PartyRule).tiles_per_focus
                )
                _gain_focus(gained)


def _gain_focus(amount: int) -> None:
    stores = resource(Stores)
    stores.focus = max(0, min(most_focus(), stores.focus + amount))
    if amount > 0 and stores.focus > rules().table(PartyRule).most_focus:
        credit("most_focus")
