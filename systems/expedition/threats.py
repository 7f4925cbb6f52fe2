"""Stops a walk when there is something new to decide about."""

import esper

from components import Fog
from components.expedition.events import Discovered, MonsterAppeared, Morning
from components.messages import FogChanged
from systems import inbox, resource
from systems.expedition.queries.figures import monsters, the_party
from systems.generation.grids import site_at


class ThreatSystem(esper.Processor):
    """Reads Discovered, FogChanged, MonsterAppeared and Morning.
    Stops the walk when a monster comes into view, and a venture at any site too.
    """

    def process(self, dt: float) -> None:
        for discovered in inbox(Discovered):
            if the_party().venture and any(map(site_at, discovered.hexes)):
                the_party().halt()
        if inbox(FogChanged, MonsterAppeared, Morning):
            party, in_view = the_party(), resource(Fog).in_view
            seen = {entity for entity, pos, _ in monsters() if pos in in_view}
            if seen - party.watched:
                party.halt()
            party.watched = seen
