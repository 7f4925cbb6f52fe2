"""Puts a drawn map into the world."""

import esper

from components import LookChanged
from components.messages import LayTiles
from components.world.world_state import DrawnMap
from systems import add_tile, emit, inbox, set_resource, set_terrain, tile_at


class LayingSystem(esper.Processor):
    """Reads LayTiles. Writes tiles, their sites and rivers, the Landmarks and LookChanged."""

    def process(self, dt: float) -> None:
        for laid in inbox(LayTiles):
            for pos, terrain in laid.tiles:
                (add_tile if tile_at(pos) is None else set_terrain)(pos, terrain)
            extras = [*laid.sites, *laid.rivers]
            for pos, component in extras:
                if tile := tile_at(pos):
                    esper.add_component(tile, component)
            emit(LookChanged(tuple(pos for pos, _ in extras)))
            set_resource(laid.landmarks)
            set_resource(DrawnMap())
