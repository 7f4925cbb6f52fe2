"""Measures a world's shape. `uv run python -m tests.support.geography` prints the figures of docs/generation.md."""

import sys
from collections import Counter
from itertools import islice

import numpy as np

from components import HexPos, River, Road, Site
from components.grid import DIRECTIONS, flood
from tests.support.worlds import world_of

# A body of water of fewer hexes counts as a puddle and not as a lake.
SMALLEST_LAKE = 7
# Rivers that rise within the radius are followed this far beyond it.
BEYOND = 64


def measure(world, radius):
    """Returns a Counter of the land, rivers, beaches, villages and roads within a radius of the origin."""
    side = 2 * (radius + BEYOND) + 1
    land = world.generate(HexPos(-radius - BEYOND, -radius - BEYOND), side, side)
    qs, rs = land.coordinates
    within = np.maximum(np.maximum(abs(qs), abs(rs)), abs(qs + rs)) <= radius
    water = land.matches("water")
    by_water = land.around(water).any(axis=0)
    by_river = land.around(land.matches("river")).any(axis=0)
    beaches = land.matches("beach") & within
    villages = land.matches("village") & within
    rivers = land.attached[River]
    bridges = land.attached.get(Road, {}).keys() & rivers.keys()
    springs = [pos for pos in rivers if within[pos - land.corner] and is_spring(pos, rivers)]
    return Counter(
        hexes=within.sum(),
        land=(within & ~water).sum(),
        largest=largest_patch(land, within & ~water),
        river_hexes=(land.matches("river") & within).sum(),
        beaches=beaches.sum(),
        wet_beaches=(beaches & by_water).sum(),
        cold_beaches=(beaches & (land.climate["temperature"] < 0.25)).sum(),
        villages=villages.sum(),
        wet_villages=(villages & (by_water | by_river)).sum(),
        joined_villages=(villages & land.matches("road")).sum(),
        bridges=sum(within[pos - land.corner] for pos in bridges),
        sites=sum(within[pos - land.corner] for pos in land.attached[Site]),
        springs=len(springs),
        springs_to_water=sum(is_sea_or_lake(river_mouth(pos, rivers), land, water) for pos in springs),
    )


def is_spring(pos, rivers):
    """Returns whether a river's hex has more flow than it gets from upstream."""
    inflow = sum(rivers[pos + DIRECTIONS[side]].flow for side in rivers[pos].inflows)
    return rivers[pos].flow > inflow


def river_mouth(pos, rivers):
    """Follows a river downstream, and returns its last hex."""
    while rivers[pos].outflow is not None:
        pos += DIRECTIONS[rivers[pos].outflow]
    return pos


def is_sea_or_lake(pos, land, water):
    if not water[pos - land.corner]:
        return False
    body = flood(pos, lambda near: land.holds(near) and water[near - land.corner])
    return len(list(islice(body, SMALLEST_LAKE))) == SMALLEST_LAKE


def largest_patch(land, mask):
    """Returns the number of hexes in the largest connected part of a mask."""
    left = set(land.hexes(mask))
    largest = 0
    while len(left) > largest:
        patch = list(flood(min(left), left.__contains__))
        left.difference_update(patch)
        largest = max(largest, len(patch))
    return largest


# Each row of the printed table divides one count of `measure` by another.
SHARES = {
    "Land": ("land", "hexes"),
    "Land in the largest landmass": ("largest", "land"),
    "Springs that reach a sea or a lake": ("springs_to_water", "springs"),
    "Beaches that touch water": ("wet_beaches", "beaches"),
    "Beaches on cold coasts": ("cold_beaches", "beaches"),
    "Villages beside water or a river": ("wet_villages", "villages"),
    "Villages on a road": ("joined_villages", "villages"),
}

if __name__ == "__main__":
    worlds = [measure(world_of(*sys.argv[1:], seed=str(seed)), 200) for seed in range(1, 11)]
    total = sum(worlds, Counter())
    for title, (part, whole) in SHARES.items():
        by_world = [counts[part] / counts[whole] for counts in worlds]
        print(f"| {title} | {total[part] / total[whole]:.1%} | {min(by_world):.1%} to {max(by_world):.1%} |")
    for key in ("river_hexes", "bridges", "villages", "sites"):
        by_world = [counts[key] for counts in worlds]
        print(f"| {key} | {total[key] / len(worlds):,.0f} | {min(by_world):,} to {max(by_world):,} |")
