"""The generation pass "passages", which joins all hexes that `world.connected` names into one region.

The separate regions spread outwards together until they meet. The shortest meetings then become passages, as in
Kruskal's algorithm for a minimum spanning tree. A hex is identified by its index in the flattened arrays.
"""

from typing import NamedTuple

import numpy as np

from components.errors import UserError
from components.rules import Rules
from systems.generation.deck import dealt_mask
from systems.terrain.changes import choose_by_climate
from systems.terrain.land import Ints, Land, Mask, neighbor_offsets
from systems.terrain.places import join_with_or

_NO_REGION = -1


class _Spread(NamedTuple):
    """For each hex: the nearest region, the number of steps to that region, and the next hex on the way there."""

    regions: Ints
    distances: Ints
    next_hexes: Ints


def reach(rules: Rules) -> int:
    """Returns the margin that this pass needs. It sees the whole world, but each hex must have six neighbours."""
    return 1 if rules.world.connected else 0


def cut_passages(land: Land) -> None:
    """Changes the terrain along short paths, until all hexes with one of the words in `world.connected` are joined."""
    words = land.rules.world.connected
    if not (words and land.rules.terrains_named(words[0])):
        return
    wanted = land.palette.matching(words).take(land.terrain).ravel()
    offsets = np.array(neighbor_offsets(land.shape[1]))
    regions = _label_regions(wanted, offsets)
    spread = _spread_regions(land, regions, offsets)

    # Each region points to a region that it has been joined to, or to itself. This is a union-find structure.
    joined_to = {region: region for region in np.unique(regions[wanted]).tolist()}

    def root_of(region: int) -> int:
        while joined_to[region] != region:
            joined_to[region] = joined_to[joined_to[region]]
            region = joined_to[region]
        return region

    passages = np.zeros(wanted.size, bool)
    for ends in _meetings(land, spread, offsets):
        first, second = (root_of(spread.regions.item(end)) for end in ends)
        if first == second:
            continue
        joined_to[first] = second
        for end in ends:
            while not wanted[end]:
                passages[end] = True
                end = spread.next_hexes[end]
    if len(set(map(root_of, joined_to))) > 1:
        raise UserError(
            f'world.connected: with the seed "{land.seed}", dealt tiles cut some {join_with_or(words)} off, and no '
            f"passage may alter a dealt tile. Add their terrains to `connected`, or take them out of `deck`."
        )
    _paint(land, np.flatnonzero(passages), words[0])


def _label_regions(wanted: Mask, offsets: Ints) -> Ints:
    """Returns, for each wanted hex, the lowest index among the hexes that it is joined to, and else _NO_REGION."""
    starts, ends = _neighbor_pairs(wanted, offsets)
    labels = np.arange(wanted.size)
    while (labels[starts] != labels[ends]).any():
        # Of two touching labels the higher takes on the lower, and each hex then follows its chain of labels.
        higher = np.maximum(labels[starts], labels[ends])
        lower = np.minimum(labels[starts], labels[ends])
        np.minimum.at(labels, higher, lower)
        while (labels[labels] != labels).any():
            labels = labels[labels]
    return np.where(wanted, labels, _NO_REGION)


def _neighbor_pairs(mask: Mask, offsets: Ints) -> tuple[Ints, Ints]:
    """Returns both ends of each step between two neighbouring hexes of a mask. A step occurs in one direction only."""
    starts = np.flatnonzero(mask).repeat(3)
    ends = starts + np.resize(offsets[:3], len(starts))
    return starts[mask[ends]], ends[mask[ends]]


def _spread_regions(land: Land, regions: Ints, offsets: Ints) -> _Spread:
    """Spreads all regions over the hexes that a passage may cut, in a breadth-first search."""
    spread = _Spread(regions.copy(), np.zeros_like(regions), np.zeros_like(regions))
    is_free = (land.in_world & ~dealt_mask(land)).ravel() & (regions == _NO_REGION)
    rolls = land.rolls("passage").ravel()
    frontier = np.flatnonzero(regions != _NO_REGION)
    while len(frontier):
        # The frontier is shuffled, so that passages wind.
        sources = frontier[rolls[frontier].argsort(kind="stable")].repeat(6)
        targets = sources + np.resize(offsets, len(sources))
        sources = sources[is_free[targets]]
        frontier, first_claims = np.unique(targets[is_free[targets]], return_index=True)
        sources = sources[first_claims]
        is_free[frontier] = False
        spread.regions[frontier] = spread.regions[sources]
        spread.distances[frontier] = spread.distances[sources] + 1
        spread.next_hexes[frontier] = sources
    return spread


def _meetings(land: Land, spread: _Spread, offsets: Ints) -> list[list[int]]:
    """Returns the best pair of neighbouring hexes for each two regions that meet, the shortest passage first."""
    starts, ends = _neighbor_pairs(spread.regions != _NO_REGION, offsets)
    pairs = np.stack([starts, ends], axis=1)[spread.regions[starts] != spread.regions[ends]]
    lengths = spread.distances[pairs].sum(axis=1)
    pairs = pairs[np.lexsort((land.rolls("passage").take(pairs[:, 0]), lengths))]
    _, best = np.unique(np.sort(spread.regions[pairs], axis=1), axis=0, return_index=True)
    best_pairs: list[list[int]] = pairs[np.sort(best)].tolist()
    return best_pairs


def _paint(land: Land, hexes: Ints, word: str) -> None:
    """Gives hexes the terrain that an id or a tag names. For a tag, terrains that can be walked on are preferred."""
    rules = land.rules
    terrains = rules.outcome_terrains(word)
    terrains = [terrain for terrain in terrains if rules.terrain[terrain].passable] or terrains
    choices = choose_by_climate(rules, word, terrains, lambda field: land.climate[field].take(hexes), len(hexes))
    land.terrain.put(hexes, np.array([land.palette.index[terrain] for terrain in terrains])[choices])
