"""The site pass: of the candidates too near each other, the one with the lowest roll stands.
Names for sites, made by the seed from the parts in the rules."""

import math
from functools import cache, lru_cache
from random import Random

import numpy as np

from components import HexPos, River, Site
from components.rules import Rules, SiteRule
from systems.core.randomness import derive_seed
from systems.terrain.land import Land
from systems.terrain.places import suits


def reach(rules: Rules) -> int:
    named = named_sites(rules)
    others = (_reach_of(rule) for site, rule in rules.site.items() if site not in named)
    return sum(_reach_of(rules.site[site]) for site in named) + max(others, default=0)


def named_sites(rules: Rules) -> list[str]:
    """The kinds that another's test names, each after those that its own names. They are placed first."""
    order: dict[str, None] = {}

    def visit(site: str, waiting: tuple[str, ...]) -> None:
        words = {*rules.site[site].words_named, *rules.site[site].likes} - rules.terrain_words
        for other in rules.site:
            if other in words and other not in (*order, *waiting, site):
                visit(other, (*waiting, site))
                order[other] = None

    for site in rules.site:
        visit(site, ())
    return list(order)


def place_sites(land: Land) -> None:
    named, free, dry = named_sites(land.rules), land.in_world.copy(), np.ones(land.shape, bool)
    dry[land.index(land.attached.get(River, {}))] = False
    passable = np.array([*(terrain.passable for terrain in land.rules.terrain.values()), False])[land.terrain]
    qs, rs = land.coordinates
    beside = cache(lambda word: land.around(land.matches(word)).any(axis=0))
    tie_breaker = qs % 64 * 64 + rs % 64
    # Where two kinds want one tile the later has it, so that a mod's is never shut out by the base game's.
    # But a kind that others are placed by keeps its tiles.
    for site in dict.fromkeys([*named, *land.rules.site]):
        rule = land.rules.site[site]
        rolls = land.rolls(f"site {site}")
        for word, factor in rule.likes.items():
            rolls = np.where(beside(word), rolls / np.float32(factor), rolls)
        on_rivers = "river" in set(rule.on or ()) - land.rules.terrain_words
        closing = (
            key for key, state in land.rules.state.items() if state.passable is False and key not in (rule.on or ())
        )
        candidates = suits(
            rule,
            land,
            free
            & ~land.matches(*closing)
            & (dry | on_rivers)
            & (passable | (rule.on is not None))
            & (rolls < rule.chance),
        )
        # Their order takes fewer bits than their rolls do, which makes looking round for a lower one quick.
        places = np.flatnonzero(candidates)
        keys = (rolls.take(places) * 2**23).astype(np.int64) << 12 | tie_breaker.take(places)
        rank = np.full(land.shape, len(places), np.min_scalar_type(len(places)))
        rank.flat[places] = np.unique(keys, return_inverse=True)[1]
        standing = candidates & (rank == land.within(rank, rule.spacing - 1, np.minimum))
        for pos in land.hexes(standing):
            land.attached.setdefault(Site, {})[pos] = Site(site, site_name(land.seed, land.rules, site, pos))
        if site in named:
            beside.cache_clear()
            free &= ~standing


def _reach_of(rule: SiteRule) -> int:
    return rule.spacing - 1 + max(1, rule.furthest)


_WIDEST_PATTERN = 64


def site_name(seed: str, rules: Rules, site: str, pos: HexPos) -> str:
    """Names are dealt to a repeating pattern of small patches, so that no two sites near each other share one."""
    rule = rules.site[site]
    if not rule.names:
        return ""
    dealt = _dealt(derive_seed(seed, f"names {site}"), math.prod(map(len, rule.names)))
    # A patch is too small to hold two sites of one kind.
    side, patch = math.isqrt(len(dealt)), (rule.spacing + 1) // 2
    number, name = dealt[pos.q // patch % side * side + pos.r // patch % side], ""
    for parts in rule.names:
        number, place = divmod(number, len(parts))
        name += parts[place]
    return name.strip()


@lru_cache(maxsize=32)
def _dealt(key: int, possible: int) -> list[int]:
    rng, wanted = Random(key), min(_WIDEST_PATTERN, math.isqrt(possible)) ** 2
    # Of Random's methods, only `random` is promised to give the same numbers in every version of Python.
    dealt: dict[int, None] = {}
    while len(dealt) < wanted:
        dealt[int(rng.random() * possible)] = None
    return list(dealt)
