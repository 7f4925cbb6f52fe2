"""Burning a firebreak."""

import esper

from components.expedition.events import Burn, Dusk, Happened
from systems import emit, inbox, set_terrain
from systems.expedition.queries.figures import the_party
from systems.expedition.queries.ground import ashes, kindling
from systems.expedition.queries.turn import refuses


class BurningSystem(esper.Processor):
    """Reads Burn. Writes Terrain and Dusk."""

    def process(self, dt: float) -> None:
        if not inbox(Burn):
            return
        doomed = kindling()
        too_late = None if the_party().rested else "A fire takes a whole day, and this one is begun. End it first."
        if not refuses(too_late if doomed else "There is no wood beside the party to burn."):
            for pos in doomed:
                set_terrain(pos, ashes() or "")
            emit(Happened(f"The fire takes {len(doomed)} hexes. The Blight will be slow to cross them."))
            emit(Dusk())
