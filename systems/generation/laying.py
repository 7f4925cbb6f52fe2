"""Drawn maps: putting one into the world, and taking the world down as one."""

import esper

from components import LookChanged, River, Site, Terrain
from components.messages import LayTiles
from components.world import DrawnMap, Landmarks
from systems import add_tile, emit, inbox, resource, set_resource, set_terrain, tile_at, try_resource
from systems.frame.tiles import Tiles


class LayingSystem(esper.Processor):
    """Reads LayTiles. Writes tiles, their sites and rivers, and the Landmarks."""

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


def as_it_stands() -> LayTiles:
    tiles = resource(Tiles).at
    return LayTiles(
        tuple((pos, esper.component_for_entity(tile, Terrain).id) for pos, tile in tiles.items()),
        tuple((pos, site) for pos, tile in tiles.items() if (site := esper.try_component(tile, Site))),
        tuple((pos, river) for pos, tile in tiles.items() if (river := esper.try_component(tile, River))),
        try_resource(Landmarks) or Landmarks(),
    )
