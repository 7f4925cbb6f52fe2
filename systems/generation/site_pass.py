"""The generation pass "sites", which places and names villages, ruins and the like.

Each hex that meets the conditions of a kind of site gets a random roll, and is a candidate if the roll is below the
kind's `chance`. Where candidates are nearer to each other than the kind's `spacing`, only the one with the lowest roll
gets the site. A kind with a `count` takes exactly that many of the suitable hexes instead.
"""

import math
from collections.abc import Callable
from functools import cache, lru_cache
from random import Random

import numpy as np

from components import HexPos, River, Site
from components.rules import Rules, SiteRule
from systems.core.randomness import derive_seed
from systems.terrain.land import Floats, Land, Mask
from systems.terrain.places import suits
from systems.terrain.spacing import choose_exactly, lowest_rolls_within

# Site names are assigned from a square grid of names that repeats across the world. The grid has at most this many
# names a side.
_MAX_NAME_PATTERN_SIDE = 64


def reach(rules: Rules) -> int:
    """Returns how many hexes away the pass that places sites looks.

    If one kind of site depends on another, such as a mill that must be near a village, the two distances add up.
    """
    early = _early_sites(rules)
    other_reaches = (_site_reach(rule) for site, rule in rules.site.items() if site not in early)
    return sum(_site_reach(rules.site[site]) for site in early) + max(other_reaches, default=0)


def place_sites(land: Land) -> None:
    """Places all kinds of site on the land, one kind after another, by attaching a named `Site` to each chosen hex."""
    early = _early_sites(land.rules)
    free = land.in_world.copy()
    no_river = np.ones(land.shape, bool)
    no_river[land.indices_of(land.attached.get(River, {}))] = False
    passable = np.array([*(terrain.passable for terrain in land.rules.terrain.values()), False])[land.terrain]
    is_beside = cache(lambda word: np.asarray(land.around(land.matches(word)).any(axis=0)))

    # If two kinds of site want one hex, the kind defined later gets it. Mods load last, so a built-in site never
    # displaces a mod's. The kinds in `early` are the exception: they keep their hexes.
    for site in dict.fromkeys([*early, *land.rules.site]):
        rule = land.rules.site[site]
        rolls = _weighted_rolls(land, site, is_beside)
        allowed = free & ~_closed_by_states(land, rule)
        if rule.on is None:
            allowed &= passable
        # A site keeps off rivers unless its `on` asks for "river", and no terrain or tag has that name.
        if "river" not in (rule.on or ()) or "river" in land.rules.terrain_words:
            allowed &= no_river
        if rule.count is None:
            candidates = suits(rule, land, allowed & (rolls < rule.chance))
            chosen = lowest_rolls_within(land, candidates, rolls, rule.spacing - 1)
        else:
            spacing = rule.spacing if "spacing" in rule.model_fields_set else 1
            chosen = choose_exactly(land, f"site.{site}", rule, suits(rule, land, allowed), rolls, rule.count, spacing)
        for number, pos in enumerate(land.hexes(chosen)):
            name = _numbered_name(land.seed, rule, site, number if rule.count else _patch_number(rule, pos))
            land.attached.setdefault(Site, {})[pos] = Site(site, name)
        if site in early:
            is_beside.cache_clear()
            free &= ~chosen


def _site_reach(rule: SiteRule) -> int:
    """Returns how many hexes away one kind of site looks: to its rivals within `spacing`, and at their surroundings."""
    # A kind with a `count` needs no margin for its rivals, because it is placed in the whole world at once.
    rival_distance = rule.spacing - 1 if rule.count is None else 0
    return rival_distance + max(1, rule.furthest)


def _early_sites(rules: Rules) -> list[str]:
    """Returns the kinds of site that are placed before all others, in the order in which to place them.

    They are the kinds with a `count`, and those that another kind's conditions or `likes` name. Each kind comes after
    the kinds that it names itself.
    """
    ordered: list[str] = []

    def visit(site: str, ancestors: tuple[str, ...]) -> None:
        words = {*rules.site[site].words_named, *rules.site[site].likes} - rules.terrain_words
        for other in rules.site:
            if other in words and other not in (*ordered, *ancestors, site):
                visit(other, (*ancestors, site))
                ordered.append(other)

    for site, rule in rules.site.items():
        if rule.count and site not in ordered:
            visit(site, ())
            ordered.append(site)
    for site in rules.site:
        visit(site, ())
    return ordered


def _weighted_rolls(land: Land, site: str, is_beside: Callable[[str], Mask]) -> Floats:
    """Returns each hex's random roll for a kind of site. A lower roll makes the site more likely.

    Beside something that the site `likes`, such as a river, the roll is divided by the factor given there.
    """
    rolls = land.rolls(f"site {site}")
    for word, factor in land.rules.site[site].likes.items():
        rolls = np.where(is_beside(word), rolls / np.float32(factor), rolls)
    return rolls


def _closed_by_states(land: Land, rule: SiteRule) -> Mask:
    """Returns a mask of the hexes on which an impassable tile state rules out this kind of site.

    A state does not count if the site's `on` asks for that very state.
    """
    impassable_states = [state for state, state_rule in land.rules.state.items() if state_rule.passable is False]
    return land.matches(*set(impassable_states).difference(rule.on or ()))


def site_name(seed: str, rules: Rules, site: str, pos: HexPos) -> str:
    """Returns the name that a site of the kind `site` would get on a hex, or `""` if that kind has no `names`.

    A name joins one part from each list in the kind's `names`. It depends only on the arguments, and two sites of one
    kind share a name only if they are far apart. In a game, pass `resource(Seed).text` and `rules()`.
    """
    rule = rules.site[site]
    return _numbered_name(seed, rule, site, _patch_number(rule, pos))


def _patch_number(rule: SiteRule, pos: HexPos) -> int:
    """Returns the index of a hex's name in a square grid of names that repeats across the world."""
    # The world is divided into patches so small that no patch can hold two sites of one kind.
    patch_side = (rule.spacing + 1) // 2
    pattern_side = _pattern_side(math.prod(map(len, rule.names)))
    column = pos.q // patch_side % pattern_side
    row = pos.r // patch_side % pattern_side
    return column * pattern_side + row


def _pattern_side(name_count: int) -> int:
    return min(_MAX_NAME_PATTERN_SIDE, math.isqrt(name_count))


def _numbered_name(seed: str, rule: SiteRule, site: str, number: int) -> str:
    """Returns the name with this index among the shuffled names of a kind of site, or `""` if it has no `names`."""
    shuffled = _shuffled_numbers(derive_seed(seed, f"names {site}"), math.prod(map(len, rule.names)))
    name_number = shuffled[number % len(shuffled)]
    name = ""
    for parts in rule.names:
        name_number, part_index = divmod(name_number, len(parts))
        name += parts[part_index]
    return name.strip()


@lru_cache(maxsize=32)
def _shuffled_numbers(seed: int, name_count: int) -> list[int]:
    """Returns different random numbers below `name_count`, each of which stands for a site name."""
    rng = Random(seed)
    size = min(_MAX_NAME_PATTERN_SIDE**2, name_count)
    # `rng.sample` would be shorter, but Python promises the same numbers in every version only for `rng.random`.
    numbers: dict[int, None] = {}
    while len(numbers) < size:
        numbers[int(rng.random() * name_count)] = None
    return list(numbers)
