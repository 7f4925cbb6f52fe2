"""Generated land, and ways of looking at it."""

import numpy as np

from components import Fog, HexPos
from game.mods.loading import load_mods
from systems import request_tiles, resource
from systems.expedition import here
from systems.generation.endless import EndlessWorld

PLAIN = """
[mod]
replaces = ["terrain", "field", "site"]
"""


def world_of(*mods, seed="1"):
    loadout = load_mods(mods)
    return EndlessWorld(seed, loadout.rules, loadout.app.passes)


def shares(world, side=200):
    terrain = world.generate(HexPos(-side // 2, -side // 2), side, side).terrain
    counts = np.bincount(terrain.ravel(), minlength=world.growth.none)
    return dict(zip(world.growth.ids, counts / terrain.size, strict=True))


def touching(land):
    """Every pair of terrains that stand side by side."""
    around, own = land.around(land.terrain)[:, 1:-1, 1:-1], land.terrain[1:-1, 1:-1]
    codes = np.unique(around.astype(int) * 256 + own)
    return {(land.palette.ids[code // 256], land.palette.ids[code % 256]) for code in codes}


def bans(rules):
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
