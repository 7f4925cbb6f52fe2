"""Under new rules, grows the sandbox again in the order in which the player grew it."""

import esper

from components import HexPos, RulesChanged
from components.features import Reverts, Wild
from components.resources import Journal
from components.sandbox import RegrowthDue
from systems import inbox, resource, set_terrain, tile_at
from systems.core.tiles import traces_of
from systems.generation.journal import regrow
from systems.terrain.editing import set_traces


class RegrowthSystem(esper.Processor):
    """Reads RulesChanged, RegrowthDue and the Journal. Writes Terrain.

    Which hexes have a tile does not depend on the rules, so the entities stay, with all that hangs on them.
    """

    def process(self, dt: float) -> None:
        if inbox(RulesChanged, RegrowthDue):
            for pos, terrain in regrow(resource(Journal)).items():
                if (tile := tile_at(pos)) and esper.has_component(tile, Wild):
                    _regrow(pos, tile, terrain)


def _regrow(pos: HexPos, tile: int, terrain: str) -> None:
    """Under a passing change, it is the land that will come back that grows again."""
    if (reverts := esper.try_component(tile, Reverts)) is None:
        set_terrain(pos, terrain, by_growth=True)
    elif reverts.steps[-1][0] != terrain:
        others = (part for part in traces_of(tile) if part is not reverts)
        set_traces({pos: (*others, Reverts((*reverts.steps[:-1], (terrain, reverts.steps[-1][1]))))})
