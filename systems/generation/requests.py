"""Grows the tiles of the endless world that a game asks for. They come in bulk, and need no spawn points."""

import esper

from components.messages import TilesWanted
from systems import grow_tile, inbox, rules, tile_at


class TileRequestSystem(esper.Processor):
    """Reads TilesWanted. Writes tiles."""

    def process(self, dt: float) -> None:
        for request in inbox(TilesWanted):
            for pos in request.hexes:
                if tile_at(pos) is None and rules().world.holds(*pos):
                    grow_tile(pos)
