"""The `inside` pass: oases in deserts, glades in forests."""

from collections.abc import Callable, Mapping

import numpy as np

from systems.generation.climate import Floats
from systems.generation.growth import Growth, Mask
from systems.generation.land import Land

REACH = 2


def wishes(
    growth: Growth, climate: Mapping[str, Floats], rolls: Callable[[str], Floats]
) -> list[tuple[int, Mask, Mask]]:
    """Each `inside` terrain's index, the neighbours that it accepts, and the hexes that it would take."""
    found: list[tuple[int, Mask, Mask]] = []
    # A deck's counts are exact.
    if growth.rules.world.deck:
        return found
    for index, (terrain, rule) in enumerate(growth.rules.terrain.items()):
        if rule.inside:
            lucky = rolls(f"inside {terrain}") < rule.chance
            welcome = growth.matching(rule.inside) & ~growth.bans[:, index]
            found.append((index, welcome, lucky & growth.in_climate(terrain, climate, lucky.shape)))
    return found


def place_inside_terrains(land: Land) -> None:
    neighbors = land.around(land.terrain)
    claimed = np.full_like(land.terrain, land.growth.none)
    # Later terrains win, so that a mod's is never shut out by the base game's.
    for index, welcome, wanted in wishes(land.growth, land.climate, land.rolls):
        wanted &= land.in_world
        claimed[wanted] = np.where(welcome[neighbors[:, wanted]].all(axis=0), index, claimed[wanted])
    rank = np.where(claimed != land.growth.none, land.rolls("inside rank"), 2)
    winners = rank < land.around(rank).min(axis=0)
    land.terrain[winners] = claimed[winners]
