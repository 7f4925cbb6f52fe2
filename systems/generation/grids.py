"""The game's land beyond single tiles: those that stand, and the endless world between them."""

import esper

from components import HexPos, River, Road, Site, States, Terrain, Turn
from components.messages import LayTiles
from components.world.tile_parts import Reverts
from components.world.world_state import DrawnMap, Landmarks
from systems.core.resources import resource, try_resource
from systems.core.tiles import Tiles, in_world
from systems.generation.endless import EndlessWorld


def site_at(pos: HexPos) -> str | None:
    """The id of the site on a tile or, where none has grown, of the one that would come with it."""
    tile = resource(Tiles).at.get(pos)
    site = (
        esper.try_component(tile, Site) if tile else resource(EndlessWorld).land_at(pos).attached.get(Site, {}).get(pos)
    )
    return site.id if site and in_world(pos) else None


def as_it_stands() -> LayTiles:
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
