"""Generates land without a game, in blocks of any size, and offers ways of looking at that land."""

import numpy as np

from components import Fog, HexPos
from game.maps.map_array import array_of_finite_world
from game.mods.loading import load_mods
from game.terminal import without_progress
from systems import request_tiles, resource
from systems.expedition import here
from systems.generation.endless import EndlessWorld
from systems.generation.generation_plugin import tiles_as_drawn_map

# Add this to the end of a mod, so that the mod's own terrains are the only ones.
PLAIN = """
[mod]
replaces = ["terrain", "field", "site"]
"""


def world_of(*mods, seed="1"):
    """Returns the generator of these mods' world. `world.generate(corner, q_count, r_count)` returns a `Land`."""
    loaded_mods = load_mods(mods)
    return EndlessWorld(seed, loaded_mods.rules, loaded_mods.app.passes)


def finite_terrains(world):
    """Returns the id of the terrain on every hex of a finite world, as an export of the whole map has it."""
    land = array_of_finite_world(world, without_progress)
    indices = np.argwhere(land.terrain != land.no_tile).tolist()
    return {land.corner + HexPos(q, r): land.terrain_ids[land.terrain[q, r]] for q, r in indices}


def edited_map():
    """Returns the command with which the editor starts a new game on the map that it shows."""
    return tiles_as_drawn_map()


def shares(world, side=200):
    """Returns the share of each terrain in a block of `side` by `side` hexes round the origin."""
    terrain = world.generate(HexPos(-side // 2, -side // 2), side, side).terrain
    counts = np.bincount(terrain.ravel(), minlength=world.growth.none)
    return dict(zip(world.growth.ids, counts / terrain.size, strict=True))


def touching(land):
    """Returns every pair of terrains that stand side by side, in both orders."""
    neighbors = land.around(land.terrain)[:, 1:-1, 1:-1]
    own = land.terrain[1:-1, 1:-1]
    # Each pair is packed into one number, because `np.unique` is much faster on numbers than on rows.
    codes = np.unique(neighbors.astype(int) * 256 + own)
    return {(land.palette.ids[code // 256], land.palette.ids[code % 256]) for code in codes}


def region_count(hexes):
    """Returns the number of separate regions that these hexes form."""
    unvisited = set(hexes)
    count = 0
    while unvisited:
        count += 1
        frontier = {unvisited.pop()}
        while frontier:
            frontier = {near for pos in frontier for near in pos.neighbors()} & unvisited
            unvisited -= frontier
    return count


def bans(rules):
    """Returns the pairs of terrains that `never_beside` keeps apart."""
    return {(terrain, other) for terrain, rule in rules.terrain.items() for other in rule.never_beside}


def explore(game, tiles):
    """Grows about this many tiles around the party, and makes them known."""
    game.activate()
    hexes = here().spiral(round((tiles / 3) ** 0.5))
    request_tiles(hexes)
    fog = resource(Fog)
    fog.known.update(hexes)
    if fog.stays_lifted:
        fog.in_view.update(hexes)
    game.settle()
    return game
