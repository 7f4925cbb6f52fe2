"""Under new rules, grows the sandbox again in the order in which the player grew it."""

import esper

from components import RulesChanged
from components.world.editing import Journal, RegrowthDue
from components.world.tile_parts import Wild
from systems import inbox, resource, set_terrain, tile_at
from systems.generation.journal import regrow


class RegrowthSystem(esper.Processor):
    """Reads RulesChanged, RegrowthDue and the Journal. Writes Terrain.

    Which hexes have a tile does not depend on the rules, so the entities stay, with all that hangs on them.
    """

    def process(self, dt: float) -> None:
        if inbox(RulesChanged, RegrowthDue):
            for pos, terrain in regrow(resource(Journal)).items():
                if (tile := tile_at(pos)) and esper.has_component(tile, Wild):
                    set_terrain(pos, terrain, by_growth=True)
