"""Seeded chance. Every draw is named for its purpose, so a new one shifts no other."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from hashlib import blake2b
from random import Random

import numpy as np
from numpy.typing import ArrayLike, NDArray

from components.resources import Draws, Seed
from systems.core.resources import resource, try_resource


def derive_seed(seed: str, purpose: str) -> int:
    """64 bits that are the same in every process, which `hash` of a string is not."""
    return int.from_bytes(blake2b(f"{seed}\0{purpose}".encode(), digest_size=8).digest())


def hex_rolls(seed: str, purpose: str, qs: ArrayLike, rs: ArrayLike) -> NDArray[np.float32]:
    """A number in [0, 1) for each hex, which depends on seed, purpose and hex alone."""
    q, r = (np.atleast_1d(np.asarray(values, np.int64)).view(np.uint64) for values in (qs, rs))
    mixed = (q * np.uint64(0x9E3779B97F4A7C15) + np.uint64(derive_seed(seed, purpose))) ^ (
        r * np.uint64(0xD1B54A32D192ED03)
    )
    # SplitMix64's finaliser.
    mixed ^= mixed >> np.uint64(30)
    mixed *= np.uint64(0xBF58476D1CE4E5B9)
    mixed ^= mixed >> np.uint64(27)
    mixed *= np.uint64(0x94D049BB133111EB)
    # 23 bits, so that a roll times a total never rounds up to the total.
    rolls: NDArray[np.float32] = (mixed >> np.uint64(41)).astype(np.float32) * np.float32(2**-23)
    return rolls


@dataclass
class BotDraws:
    """While a bot is `asked`, streams are its own: it neither foresees the game's chance nor shifts it for a replay."""

    counts: dict[str, int] = field(default_factory=dict)
    asked: bool = False


class _Stream(Random):
    def __init__(self, purpose: str) -> None:
        self._purpose = purpose

    def getrandbits(self, k: int, /) -> int:
        counts, purpose = resource(Draws).counts, self._purpose
        if (bot := try_resource(BotDraws)) and bot.asked:
            counts, purpose = bot.counts, f"bot\0{purpose}"
        bits = 0
        for _ in range(0, k, 64):
            counts[purpose] = counts.get(purpose, 0) + 1
            bits = bits << 64 | derive_seed(resource(Seed).text, f"{purpose}\0{counts[purpose]}")
        return bits >> (-k % 64)

    def random(self) -> float:
        return self.getrandbits(53) / 2**53

    def gauss(self, mu: float = 0.0, sigma: float = 1.0) -> float:
        # Random.gauss keeps a spare value on the instance, which no save would hold.
        return self.normalvariate(mu, sigma)


def draw_weighted(rng: Random, weights: Mapping[str, float], count: int) -> list[str]:
    """So many different keys, by weight, or all that there are."""
    left, drawn = dict(weights), list[str]()
    while left and len(drawn) < count:
        drawn += rng.choices(list(left), list(left.values()))
        del left[drawn[-1]]
    return drawn


def seeded_random(purpose: str) -> Random:
    """A new generator that starts from the game's seed and this purpose, so it gives the same numbers each time."""
    return Random(derive_seed(resource(Seed).text, purpose))


def stream(purpose: str) -> Random:
    """The game's random stream of that name. It goes on where it stood, across saves too."""
    return _Stream(purpose)
