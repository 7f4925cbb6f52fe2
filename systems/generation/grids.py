"""The game's land beyond single tiles: those that stand, and the endless world between them."""

from itertools import product

import esper
import numpy as np
from numpy.typing import NDArray

from components import HexPos, River, Site, Terrain
from components.messages import LayTiles
from components.world.world_state import DrawnMap, Landmarks
from systems.core.resources import has_resource, resource, rules, try_resource
from systems.core.tiles import Tiles, in_world
from systems.generation.endless import EndlessWorld


def terrain_grid(corner: HexPos, across: int, up: int) -> tuple[list[str], NDArray[np.intp]]:
    """Terrain ids, and for each hex an index into them. Beyond a finite world, the id is ""."""
    world, tiles = resource(EndlessWorld), resource(Tiles).at
    grid, index = world.terrain_block(corner, across, up).astype(np.intp), dict(world.growth.index)
    if has_resource(DrawnMap) and rules().generation.beyond_map == "nothing":
        grid[:] = index.setdefault("", len(index))
    qs, rs = range(corner.q, corner.q + across), range(corner.r, corner.r + up)
    # Whichever are fewer: the tiles, or the block's hexes.
    places = tiles if len(tiles) < across * up else (HexPos(*pos) for pos in product(qs, rs) if pos in tiles)
    for pos in places:
        if pos.q in qs and pos.r in rs:
            terrain = esper.component_for_entity(tiles[pos], Terrain).id
            grid[pos.q - corner.q, pos.r - corner.r] = index.setdefault(terrain, len(index))
    return list(index), grid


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
    )
