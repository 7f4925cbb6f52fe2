"""A finite world that is dealt from a deck, and does not grow.
The growth rule, for many hexes at once. Terrains are indices into `ids` here."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from components.rules import Rules
from systems.core.randomness import hex_rolls
from systems.terrain.land import Floats, Indices, Ints, Mask, TerrainPalette


class Deck:
    """Terrains are indices into the rules' own, and one more stands for no tile."""

    def __init__(self, seed: str, rules: Rules) -> None:
        world, ids = rules.world, list(rules.terrain)
        self._corner, shape = world.box
        self._none = len(ids)
        qs, rs = np.arange(shape[0])[:, None] + self._corner.q, np.arange(shape[1]) + self._corner.r
        places = np.flatnonzero(world.holds(qs, rs))
        shuffled = places[hex_rolls(seed, "deck", qs, rs).take(places).argsort(kind="stable")]
        # They are sorted so that the order in which a file names them deals no other board.
        names = sorted(world.deck)
        self._dealt = np.full(shape, self._none, np.uint8)
        self._dealt.put(shuffled, np.repeat([ids.index(name) for name in names], [world.deck[name] for name in names]))

    def at(self, qs: Ints, rs: Ints) -> NDArray[np.uint8]:
        q, r, (across, up) = qs - self._corner.q, rs - self._corner.r, self._dealt.shape
        within = (q >= 0) & (q < across) & (r >= 0) & (r < up)
        return np.where(within, self._dealt[q * within, r * within], np.uint8(self._none))


class GrowthModel(TerrainPalette):
    """A child keeps its parent's terrain or, by chance, takes a different one that fits, drawn by weight."""

    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
        self.fallback = self.index[rules.fallback]
        # The children of the index `none` draw by weight.
        count = self.none
        self.weight = np.zeros(count + 1, np.float32)
        self.change_chance = np.ones(count + 1, np.float32)
        becomes = np.ones((count + 1, count), np.float32)
        for index, rule in enumerate(rules.terrain.values()):
            self.weight[index] = rule.weight
            own_chance = rule.change_chance
            self.change_chance[index] = rules.generation.change_chance if own_chance is None else own_chance
            for other, factor in rule.becomes.items():
                becomes[index, self.index[other]] = factor
            becomes[index, index] = 0
        self.weights_after = becomes * self.weight[:count]
        self._decks: dict[str, Deck] = {}

    def deck(self, seed: str) -> Deck | None:
        """What takes the place of growth, if the rules have a deck."""
        if self.rules.world.deck and seed not in self._decks:
            self._decks[seed] = Deck(seed, self.rules)
        return self._decks.get(seed)

    def suited(self, climate: Mapping[str, Floats], shape: tuple[int, ...]) -> Mask:
        """For each hex, which terrains its climate allows: (hexes, terrains)."""
        suited = np.zeros((self.none, *shape), bool)
        for index, (terrain, rule) in enumerate(self.rules.terrain.items()):
            if rule.inside is None:
                suited[index] = self.in_climate(terrain, climate, shape)
        return np.ascontiguousarray(suited.reshape(self.none, -1).T)

    def fitting(self, suited: Mask, neighbors: Indices) -> Mask:
        """`suited`, less what the standing neighbours ban. `neighbors` is (6, hexes)."""
        banned: Mask = self.bans.take(neighbors[0], axis=0)
        for side in neighbors[1:]:
            banned |= self.bans.take(side, axis=0)
        return suited & ~banned

    def odds(self, parents: Indices, fitting: Mask) -> tuple[Floats, Floats]:
        """Each hex's chance of leaving its parent's terrain, and the running total of the others' weights."""
        totals = (self.weights_after.take(parents, axis=0) * fitting).cumsum(axis=1)
        others, own = totals[:, -1], self.weight[parents]
        # Without this share, a lone alternative would always win, however small its weight.
        share = np.divide(others, own, out=(others > 0).astype(np.float32), where=others < own)
        return np.where(self._can_stay(parents, fitting), self.change_chance[parents] * share, np.float32(1)), totals

    def choose(self, parents: Indices, fitting: Mask, change_rolls: Floats, pick_rolls: Floats) -> Indices:
        # Most children keep their parent's terrain whatever else fits, so the odds are worked out for the rest alone.
        rest = np.flatnonzero(~self._can_stay(parents, fitting) | (change_rolls < self.change_chance.take(parents)))
        chance, totals = self.odds(parents[rest], fitting.take(rest, axis=0))
        others, chosen = totals[:, -1], parents.astype(np.uint8)
        drawn = np.where(others > 0, (totals > (pick_rolls[rest] * others)[:, None]).argmax(axis=1), self.fallback)
        chosen[rest] = np.where(change_rolls[rest] < chance, drawn, parents[rest])
        return chosen

    def _can_stay(self, parents: Indices, fitting: Mask) -> Mask:
        """Whether each could keep its parent's terrain."""
        fits: Mask = fitting.take(np.arange(len(parents)) * self.none + parents, mode="clip") & (parents != self.none)
        return fits

    def indices(self, sides: Sequence[Sequence[str | None]]) -> Indices:
        """Ids by hex and side, as indices by side and hex. A retired terrain counts as no tile."""
        return np.array([[self.index.get(key or "", self.none) for key in row] for row in sides], np.uint8).T
