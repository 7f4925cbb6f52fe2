"""Grows the tiles of the endless world that a game asks for. They come in bulk, and need no spawn points.
Lays a drawn map into the world, and reads the world's tiles back as one."""

import esper

from components import HexPos, River, Road, Site, States, Terrain, Turn
from components.features import Landmarks, Reverts
from components.messages import LayTiles, TilesWanted
from components.resources import DrawnMap
from systems import grow_tile, inbox, rules, set_resource, set_terrain, tile_at
from systems.core.resources import resource, try_resource
from systems.core.tiles import Tiles


class TileRequestSystem(esper.Processor):
    """Reads TilesWanted. Writes tiles."""

    def process(self, dt: float) -> None:
        for request in inbox(TilesWanted):
            for pos in request.hexes:
                if tile_at(pos) is None and rules().world.holds(*pos):
                    grow_tile(pos)


class LayingSystem(esper.Processor):
    """Reads LayTiles. Writes tiles with their sites, rivers, roads and states, and the Landmarks."""

    def process(self, dt: float) -> None:
        for drawn in inbox(LayTiles):
            tiles = resource(Tiles)
            for pos, terrain in drawn.tiles:
                if pos in tiles.at:
                    set_terrain(pos, terrain)
                else:
                    tiles.create(pos, terrain)
            for pos, component in (*drawn.sites, *drawn.rivers, *drawn.states, *drawn.roads, *drawn.reverts):
                tile = tile_at(pos)
                if tile:
                    esper.add_component(tile, component)
            set_resource(drawn.landmarks)
            set_resource(DrawnMap(drawn.orientation))


def tiles_as_drawn_map() -> LayTiles:
    """The grown tiles, as a drawn map."""
    tiles = resource(Tiles).at
    return LayTiles(
        tuple((pos, esper.component_for_entity(tile, Terrain).id) for pos, tile in tiles.items()),
        tuple((pos, site) for pos, tile in tiles.items() if (site := esper.try_component(tile, Site))),
        tuple((pos, river) for pos, tile in tiles.items() if (river := esper.try_component(tile, River))),
        try_resource(Landmarks) or Landmarks(),
        (try_resource(DrawnMap) or DrawnMap()).orientation,
        tuple(
            (pos, States(states.ids, _from_turn_one(states.timers)))
            for _, (pos, states) in sorted(esper.get_components(HexPos, States))
        ),
        tuple((pos, road) for _, (pos, road) in sorted(esper.get_components(HexPos, Road))),
        tuple(
            (pos, Reverts(_from_turn_one(due.steps))) for _, (pos, due) in sorted(esper.get_components(HexPos, Reverts))
        ),
    )


def _from_turn_one(timers: tuple[tuple[str, int], ...]) -> tuple[tuple[str, int], ...]:
    return tuple((name, turn - resource(Turn).number + 1) for name, turn in timers)
