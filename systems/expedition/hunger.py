"""Each turn eats a supply."""

import esper

from components.expedition.events import Dusk, Happened, Hurt
from components.expedition.run_state import Stores
from components.expedition.tables import DayRule
from systems import emit, inbox, resource, rules


class HungerSystem(esper.Processor):
    """Reads Dusk. Writes supplies and Hurt."""

    def process(self, dt: float) -> None:
        for _ in inbox(Dusk):
            stores, rule = resource(Stores), rules().table(DayRule)
            if stores.supplies < rule.eats:
                emit(Happened(f"No food: each hero loses {rule.hunger} health."))
                emit(Hurt(rule.hunger, "hunger"))
            stores.supplies = max(0, stores.supplies - rule.eats)
