"""The site pass: of the candidates too near each other, the one with the lowest roll stands."""

import numpy as np

from components import River, Site
from components.grid import DIRECTIONS
from components.rules import Rules, SiteRule
from systems.generation.climate import Ints
from systems.generation.growth import Mask
from systems.generation.land import Land

_NO_CANDIDATE = np.iinfo(np.int64).max


def reach(rules: Rules) -> int:
    return max((rule.spacing for rule in rules.site.values()), default=0)


def place_sites(land: Land) -> None:
    dry = np.ones(land.terrain.shape, bool)
    for pos in land.attached.get(River, ()):
        dry[pos - land.corner] = False
    qs, rs = land.coordinates
    tie_breaker = qs % 64 * 64 + rs % 64
    # Where two kinds want one tile the later has it, so that a mod's is never shut out by the base game's.
    for site, rule in land.rules.site.items():
        rolls = land.rolls(f"site {site}")
        candidates = dry & suits(land, rule) & (rolls < rule.chance)
        rank = np.where(candidates, (rolls * 2**23).astype(np.int64) << 12 | tie_breaker, _NO_CANDIDATE)
        land.attach(candidates & (rank == _lowest_within(land, rank, rule.spacing - 1)), Site(site))


def suits(land: Land, rule: SiteRule) -> Mask:
    if rule.on is None:
        ground: Mask = np.array([terrain.passable for terrain in land.rules.terrain.values()])[land.terrain]
    else:
        ground = land.matches(*rule.on)
    if rule.beside is not None:
        ground &= land.around(land.matches(*rule.beside)).any(axis=0)
    return ground


def _lowest_within(land: Land, values: Ints, radius: int) -> Ints:
    """A hexagon is a point swept along three directions in turn, and each sweep can double as it goes."""
    for direction in DIRECTIONS[::2]:
        swept = 0
        while swept < radius:
            stride = min(swept + 1, radius - swept)
            values = np.minimum(values, land.toward(values, direction * stride))
            swept += stride
    return values
