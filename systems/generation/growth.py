"""Chooses the terrain of new tiles from their neighbours.

The growth rule is this. A new tile, the child, grows from a neighbouring tile, its parent. The child keeps its parent's
terrain or, with the probability `change_chance`, takes a different terrain that fits there, drawn by weight. A terrain
fits if the hex's climate is within the terrain's `where` ranges, and no `never_beside` forbids it next to one of the
neighbouring tiles.

The generation pass "inside" then puts some terrains in the midst of others, such as an oasis in a desert.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from components.features import BirthContext
from components.grid import DIRECTIONS
from components.rules import Rules
from systems.generation.deck import dealt_mask
from systems.terrain.land import Floats, Indices, Land, Mask, TerrainPalette, in_climate

# The generation pass "inside", which places terrains such as oases, looks this many hexes away. A hex competes with its
# neighbours, and whether a neighbour qualifies depends on that neighbour's own neighbours.
INSIDE_REACH = 2
# If two neighbouring hexes could both get an `inside` terrain, such as an oasis, the lower random roll wins. A hex that
# is not competing gets this value, which is higher than any roll.
_NO_RANK = 2


class GrowthOdds(NamedTuple):
    """The odds for several new tiles: whether each differs from its parent tile, and which terrain it takes then."""

    # Each new tile's chance of taking a terrain other than that of its parent, the neighbour that it grows from.
    change_chance: Floats
    # The running total of the weights of the terrains that a hex could change to, indexed by [hex, terrain].
    cumulative_weights: Floats


class GrowthModel(TerrainPalette):
    """Chooses terrains for many new tiles at once, from their parent tiles, their neighbours and their climate.

    A new tile is called a child, and its parent is the neighbour that it grows from. Terrains are indices into `ids`.
    """

    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
        self.fallback = self.index[rules.fallback]
        # These arrays are indexed by the parent tile's terrain. The extra last row is for a new tile with no parent,
        # which always draws its terrain by weight.
        terrain_count = self.none
        self.weight = np.zeros(terrain_count + 1, np.float32)
        self._change_chance = np.ones(terrain_count + 1, np.float32)
        becomes = np.ones((terrain_count + 1, terrain_count), np.float32)
        for index, rule in enumerate(rules.terrain.values()):
            self.weight[index] = rule.weight
            own_chance = rule.change_chance
            self._change_chance[index] = rules.generation.change_chance if own_chance is None else own_chance
            for other, factor in rule.becomes.items():
                becomes[index, self.index[other]] = factor
            becomes[index, index] = 0
        # The weight with which a new tile changes to each terrain, indexed by [parent's terrain, new terrain].
        self._weights_by_parent = becomes * self.weight[:terrain_count]

    def suited(self, climate: Mapping[str, Floats], shape: tuple[int, ...]) -> Mask:
        """Returns which terrains can grow in each hex's climate, as booleans indexed by [hex, terrain].

        A terrain with the key `inside`, such as an oasis, is always False here, because a later pass places it.
        """
        suited = np.zeros((self.none, *shape), bool)
        for index, rule in enumerate(self.rules.terrain.values()):
            if rule.inside is None:
                suited[index] = in_climate(rule.where, climate, shape)
        return np.ascontiguousarray(suited.reshape(self.none, -1).T)

    def fitting(self, suited: Mask, neighbors: Indices) -> Mask:
        """Returns the [hex, terrain] mask `suited`, less the terrains that may not lie beside a hex's neighbours.

        `neighbors` holds the neighbours' terrains, indexed by [side, hex].
        """
        banned: Mask = self.bans.take(neighbors[0], axis=0)
        for terrains_on_side in neighbors[1:]:
            banned |= self.bans.take(terrains_on_side, axis=0)
        return suited & ~banned

    def odds(self, parents: Indices, fitting: Mask) -> GrowthOdds:
        """Returns the odds that each new tile differs from its parent tile, and the weights of what it could become.

        `fitting` says which terrains may grow on each hex. A tile always differs if its parent's terrain may not.
        """
        cumulative_weights = (self._weights_by_parent.take(parents, axis=0) * fitting).cumsum(axis=1)
        other_weight = cumulative_weights[:, -1]
        parent_weight = self.weight[parents]
        # The chance of changing is multiplied by min(1, other_weight / parent_weight). Otherwise, where only one other
        # terrain fits, it would be chosen at every change, and be common however small its weight.
        factor = (other_weight > 0).astype(np.float32)
        np.divide(other_weight, parent_weight, out=factor, where=other_weight < parent_weight)
        chance = np.where(self._parent_fits(parents, fitting), self._change_chance[parents] * factor, np.float32(1))
        return GrowthOdds(chance, cumulative_weights)

    def choose(self, parents: Indices, fitting: Mask, change_rolls: Floats, pick_rolls: Floats) -> Indices:
        """Returns each new tile's terrain, given its parent tile's terrain and two random numbers.

        `change_rolls` decide whether a tile differs from its parent, and `pick_rolls` choose the different terrain.
        """
        # Most new tiles keep their parent's terrain, which their roll alone shows. To save time, the full odds are
        # computed only for the others.
        may_change = ~self._parent_fits(parents, fitting) | (change_rolls < self._change_chance.take(parents))
        undecided = np.flatnonzero(may_change)
        chance, cumulative_weights = self.odds(parents[undecided], fitting.take(undecided, axis=0))
        total_weight = cumulative_weights[:, -1]
        thresholds = pick_rolls[undecided] * total_weight
        drawn = (cumulative_weights > thresholds[:, None]).argmax(axis=1)
        drawn = np.where(total_weight > 0, drawn, self.fallback)
        chosen = parents.astype(np.uint8)
        chosen[undecided] = np.where(change_rolls[undecided] < chance, drawn, parents[undecided])
        return chosen

    def neighbors_and_parents(self, births: Sequence[BirthContext]) -> tuple[Indices, Indices]:
        """Converts `BirthContext`s to two arrays of terrain indices: neighbours by [side, hex], and parents by hex.

        A terrain that the rules no longer have counts as no tile.
        """
        rows = []
        for birth in births:
            terrains = (*birth.beside, birth.parent)
            rows.append([self.index.get(terrain or "", self.none) for terrain in terrains])
        by_side = np.array(rows, np.uint8).T
        return by_side[:6], by_side[6]

    def _parent_fits(self, parents: Indices, fitting: Mask) -> Mask:
        """Returns, for each new tile, whether it has a parent tile whose terrain may also grow on the new hex."""
        flat_indices = np.arange(len(parents)) * self.none + parents
        fits: Mask = fitting.take(flat_indices, mode="clip") & (parents != self.none)
        return fits


class InsideCandidates(NamedTuple):
    """The hexes that could become one `inside` terrain, such as an oasis, if the right terrains surround them."""

    terrain: int
    # For each terrain index, whether that terrain may surround this one.
    hosts: Mask
    # For each hex, whether it passed the terrain's random `chance` and has a climate that suits the terrain.
    wanted: Mask


def find_inside_candidates(
    palette: TerrainPalette, climate: Mapping[str, Floats], rolls: Callable[[str], Floats], dealt: Mask
) -> list[InsideCandidates]:
    """Returns the possible hexes for each terrain that appears only `inside` others, such as an oasis in a desert.

    The hexes in the mask `dealt` get no such terrains, because a deck's counts must stay exact.
    """
    candidates = []
    for index, (terrain, rule) in enumerate(palette.rules.terrain.items()):
        if rule.inside:
            hosts = palette.matching(rule.inside) & ~palette.bans[:, index]
            lucky = (rolls(f"inside {terrain}") < rule.chance) & ~dealt
            candidates.append(InsideCandidates(index, hosts, lucky & in_climate(rule.where, climate, lucky.shape)))
    return candidates


def place_inside_terrains(land: Land) -> None:
    """Places each `inside` terrain, such as an oasis, on some hexes that its host terrains completely surround."""
    neighbors = land.around(land.terrain).reshape(6, -1)
    claims = np.full_like(land.terrain, land.palette.none)
    # If two terrains claim one hex, the one defined later wins. Mods load last, so a built-in terrain never keeps a
    # mod's terrain from appearing.
    for terrain, hosts, wanted in find_inside_candidates(land.palette, land.climate, land.rolls, dealt_mask(land)):
        hexes = np.flatnonzero(wanted & land.in_world)
        is_enclosed = hosts[neighbors.take(hexes, axis=1)].all(axis=0)
        claims.flat[hexes[is_enclosed]] = terrain
    # Two `inside` terrains must not touch. Of two neighbouring claimed hexes, only the one with the lower roll changes.
    ranks = np.where(claims != land.palette.none, land.rolls("inside rank"), _NO_RANK)
    lowest_neighbor_ranks = reduce(np.minimum, (land.toward(ranks, step) for step in DIRECTIONS))
    wins = ranks < lowest_neighbor_ranks
    land.terrain[wins] = claims[wins]
