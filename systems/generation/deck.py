"""A finite world that is dealt from a deck, and does not grow."""

import numpy as np
from numpy.typing import NDArray

from components.rules import Rules
from systems.core.chance import hex_rolls
from systems.terrain.block import Ints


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
