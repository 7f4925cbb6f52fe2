"""Sets the party down."""

import esper

from components import Marker, Start
from components.errors import UserError
from components.expedition.party import Party, PartyMoved, PartyRule
from components.world import Home
from systems import emit, inbox, rules, set_resource
from systems.generation.open_land import SEARCH_RADIUS, open_land


class StartSystem(esper.Processor):
    """Reads Start. Writes the party, Home and PartyMoved."""

    def process(self, dt: float) -> None:
        if not inbox(Start):
            return
        if not any(rule.passable for rule in rules().terrain.values()):
            raise UserError("An expedition needs ground to walk on, but no terrain is passable.")
        start = next(open_land(), None)
        if start is None:
            raise UserError(f"An expedition needs ground to walk on, but there is none within {SEARCH_RADIUS} hexes.")
        esper.create_entity(start, Party(), Marker(rules().table(PartyRule).prop or ""))
        set_resource(Home(start))
        emit(PartyMoved(start))
