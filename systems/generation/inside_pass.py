"""The `inside` pass: oases in deserts, glades in forests."""

from collections.abc import Callable, Mapping
from functools import reduce

import numpy as np

from components.grid import DIRECTIONS
from systems.terrain.block import Floats, Mask
from systems.terrain.land import Land, TerrainPalette

REACH = 2


def wishes(
    palette: TerrainPalette, climate: Mapping[str, Floats], rolls: Callable[[str], Floats]
) -> list[tuple[int, Mask, Mask]]:
    """Each `inside` terrain's index, the neighbours that it accepts, and the hexes that it would take."""
    found: list[tuple[int, Mask, Mask]] = []
    # A deck's counts are exact.
    if palette.rules.world.deck:
        return found
    for index, (terrain, rule) in enumerate(palette.rules.terrain.items()):
        if rule.inside:
            lucky = rolls(f"inside {terrain}") < rule.chance
            welcome = palette.matching(rule.inside) & ~palette.bans[:, index]
            found.append((index, welcome, lucky & palette.in_climate(terrain, climate, lucky.shape)))
    return found


def place_inside_terrains(land: Land) -> None:
    neighbors = land.around(land.terrain).reshape(6, -1)
    claimed = np.full_like(land.terrain, land.palette.none)
    # Later terrains win, so that a mod's is never shut out by the base game's.
    for index, welcome, wanted in wishes(land.palette, land.climate, land.rolls):
        places = np.flatnonzero(wanted & land.in_world)
        claimed.flat[places[welcome[neighbors.take(places, axis=1)].all(axis=0)]] = index
    rank = np.where(claimed != land.palette.none, land.rolls("inside rank"), 2)
    winners = rank < reduce(np.minimum, (land.toward(rank, step) for step in DIRECTIONS))
    land.terrain[winners] = claimed[winners]
