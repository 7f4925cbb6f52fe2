"""What the party sees, and so where the world grows."""

import esper

from components import RulesChanged, TerrainChanged
from components.expedition.party import PartyMoved, PartyRule
from components.grid import field_of_view
from components.messages import FogChanged
from components.world import Fog
from systems import emit, inbox, request_tiles, resource, rules, terrain_rule_at
from systems.expedition.routes import the_party


class SightSystem(esper.Processor):
    """Reads PartyMoved, TerrainChanged and RulesChanged. Writes Fog, FogChanged and TilesWanted."""

    def process(self, dt: float) -> None:
        if not inbox(PartyMoved, TerrainChanged, RulesChanged):
            return
        fog, radius = resource(Fog), rules().table(PartyRule).sight
        in_view = field_of_view(the_party()[1], radius, lambda pos: terrain_rule_at(pos).blocks_sight)
        if changed := in_view ^ fog.in_view:
            fog.in_view = in_view
            fog.known |= in_view
            request_tiles(in_view)
            emit(FogChanged(tuple(sorted(changed))))
