"""Samples the world that some rules make."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import product

import numpy as np

from components import River, Road, Site
from components.rules import Rules
from game.mods.sampling import CLIMATES, sampled_area, sampled_climates, sampled_corners
from game.spec import current_spec
from systems.core.registries import Passes
from systems.generation.endless import EndlessWorld
from systems.generation.growth import Growth
from systems.generation.waves import grow_block
from systems.terrain.block import BLOCK, Floats, Mask

MOST_FALLBACK = 0.05
SEED = "survey"
_BLOCKS, _MOST_SEEDS = 40, 8


@dataclass
class Survey:
    hexes: int = 0
    seeds: int = 1
    terrain: Counter[str] = field(default_factory=Counter)
    sites: Counter[str] = field(default_factory=Counter)
    river_hexes: int = 0
    road_hexes: int = 0


def survey(first: EndlessWorld, passes: Passes) -> Survey:
    """A small world is made several times, since one seed says little about it."""
    rules = first.growth.rules
    area, corners = sampled_area(rules), sampled_corners(rules, _BLOCKS, BLOCK)
    found = Survey(seeds=min(_MOST_SEEDS, _BLOCKS // len(corners)))
    others = [EndlessWorld(first.seed + "+" * count, rules, passes) for count in range(1, found.seeds)]
    for world, corner in product([first, *others], corners):
        land = world.land_at(corner)
        terrain = land.terrain[np.broadcast_to(area.holds(*land.coordinates), land.shape)]
        found.hexes += terrain.size
        counts = np.bincount(terrain, minlength=world.growth.none)
        found.terrain.update(dict(zip(world.growth.ids, counts.tolist(), strict=True)))
        sites, rivers, roads = (
            [part for pos, part in land.attached.get(kind, {}).items() if area.holds(*pos)]
            for kind in (Site, River, Road)
        )
        found.sites.update(site.id for site in sites)
        found.river_hexes += len(rivers)
        found.road_hexes += len(roads)
    return found


def fallback_shares(rules: Rules) -> tuple[float, float]:
    """How much of the world has a climate that no terrain covers, and how much more is shut out by bans."""
    if rules.world.deck:
        return 0.0, 0.0
    growth = Growth(rules)
    banned_out: list[bool] = []
    for corner in sampled_corners(rules, 16, 16) if growth.bans.any() else ():
        land = grow_block(SEED, growth, corner, 16, 16)
        suited = growth.suited(land.climate, land.terrain.shape) & (growth.weight[:-1] > 0)
        shut = (land.terrain.ravel() == growth.fallback) & ~suited[:, growth.fallback] & suited.any(axis=1)
        banned_out += shut[land.in_world.ravel()].tolist()
    return float(uncovered(growth, sampled_climates(rules)).mean()), sum(banned_out) / max(1, len(banned_out))


def fallback_warning(rules: Rules) -> str | None:
    share = sum(fallback_shares(rules))
    if share <= MOST_FALLBACK:
        return None
    return (
        f"No terrain fits {share:.0%} of the world, so the fallback ({rules.fallback}) fills it. "
        f"See `{current_spec().command} check`."
    )


def uncovered(growth: Growth, climates: dict[str, Floats]) -> Mask:
    """Which of the sampled climates no terrain grows in."""
    return np.asarray(~(growth.suited(climates, (CLIMATES,)) & (growth.weight[:-1] > 0)).any(axis=1))
