"""Sets the party down, with its beacons ahead and the Blight behind."""

import esper

from components import Home, Marker, Start
from components.expedition.events import Daybreak, Happened, Muster, PartyMoved
from components.expedition.run_state import Beacon, Company, Party, Stores, Today
from components.expedition.tables import BeaconRule, PartyRule
from systems import emit, has_resource, inbox, rules, set_resource, try_resource
from systems.expedition.queries.company import difficulty
from systems.expedition.queries.muster import company_from
from systems.expedition.queries.pacing import blight_for
from systems.expedition.queries.planning import plan_journey


class StartSystem(esper.Processor):
    """Reads Muster and Start.
    Writes the Company, Stores, Today, Home, the party, the beacons, the Blight, PartyMoved and Daybreak.
    """

    def process(self, dt: float) -> None:
        for muster in inbox(Muster):
            if not has_resource(Today):
                set_resource(company_from(muster))
        if not inbox(Start) or has_resource(Today):
            return
        set_resource(try_resource(Company) or company_from(Muster()))
        journey, rule = plan_journey(), rules().table(PartyRule)
        set_resource(Today(day=0))
        set_resource(Stores(difficulty().supplies, rule.gold, rule.focus, items=[journey.boat] if journey.boat else []))
        set_resource(Home(journey.start))
        set_resource(blight_for(journey))
        esper.create_entity(journey.start, Party(trail=[journey.start]))
        look = Marker(rules().table(BeaconRule).prop or "", landmark=True)
        for number, leg in enumerate(journey.legs):
            esper.create_entity(leg[-1], Beacon(number), look)
        if journey.boat:
            emit(Happened("The way lies over water, so the party sets out with a boat."))
        emit(PartyMoved(journey.start))
        emit(Daybreak())
