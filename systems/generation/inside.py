"""The `inside` pass: oases in deserts, glades in forests."""

from collections.abc import Callable, Mapping

import numpy as np

from systems.generation.climate import Floats
from systems.generation.growth import Growth, Indices
from systems.generation.land import Land

REACH = 2


def claims(
    growth: Growth, neighbors: Indices, climate: Mapping[str, Floats], rolls: Callable[[str], Floats]
) -> Indices:
    """Which `inside` terrain would take each hex, or `growth.none`. `neighbors` has the six sides first."""
    shape = neighbors.shape[1:]
    claimed = np.full(shape, growth.none, np.uint8)
    # Later terrains win, so that a mod's is never shut out by the base game's.
    for index, (terrain, rule) in enumerate(growth.rules.terrain.items()):
        if rule.inside:
            welcome = growth.matching(rule.inside) & ~growth.bans[:, index]
            wanted = welcome[neighbors].all(axis=0) & growth.in_climate(terrain, climate, shape)
            claimed[wanted & (rolls(f"inside {terrain}") < rule.chance)] = index
    return claimed


def place_inside_terrains(land: Land) -> None:
    claimed = claims(land.growth, land.around(land.terrain), land.climate, land.rolls)
    rank = np.where(claimed != land.growth.none, land.rolls("inside rank"), 2)
    winners = rank < land.around(rank).min(axis=0)
    land.terrain[winners] = claimed[winners]
