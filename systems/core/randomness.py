"""Seeded random numbers. Each purpose, such as "fire", has its own sequence, so new purposes disturb no others."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from hashlib import blake2b
from random import Random

import numpy as np
from numpy.typing import ArrayLike, NDArray

from components.resources import Draws, Seed
from systems.core.resources import resource, try_resource

# A roll, a random number in [0, 1), has this many random bits. That is one fewer than a float32 can hold, so that
# `roll * total` never rounds up to `total`.
ROLL_BITS = 23


def derive_seed(seed: str, purpose: str) -> int:
    """Returns a 64-bit hash of the seed and the purpose. Unlike `hash`, it gives the same result in every process."""
    return int.from_bytes(blake2b(f"{seed}\0{purpose}".encode(), digest_size=8).digest())


def hex_rolls(seed: str, purpose: str, qs: ArrayLike, rs: ArrayLike) -> NDArray[np.float32]:
    """Returns a random number in [0, 1) for each hex, which depends only on the seed, the purpose and the hex.

    `qs` and `rs` are the hexes' axial coordinates, as numbers or as arrays that broadcast together. In a game, pass
    `resource(Seed).text` as the seed. Use this instead of `stream` when a hex must get the same number whichever hexes
    were asked about before it.

    >>> bool(hex_rolls("7", "ore", [0, 5], [0, -2])[1] == hex_rolls("7", "ore", 5, -2)[0])
    True
    """
    q, r = (np.atleast_1d(np.asarray(values, np.int64)).view(np.uint64) for values in (qs, rs))
    seeded_q = q * np.uint64(0x9E3779B97F4A7C15) + np.uint64(derive_seed(seed, purpose))
    mixed = seeded_q ^ (r * np.uint64(0xD1B54A32D192ED03))
    # These four steps are from the finaliser of the SplitMix64 generator.
    mixed ^= mixed >> np.uint64(30)
    mixed *= np.uint64(0xBF58476D1CE4E5B9)
    mixed ^= mixed >> np.uint64(27)
    mixed *= np.uint64(0x94D049BB133111EB)
    rolls: NDArray[np.float32] = (mixed >> np.uint64(64 - ROLL_BITS)).astype(np.float32) * np.float32(2**-ROLL_BITS)
    return rolls


def stream(purpose: str) -> Random:
    """Returns the game's random stream named `purpose`, as in `stream("fire").random()`.

    The stream is a `random.Random` that is seeded by the game. It continues where its last draw left off, even after
    saving and loading. Draws from one stream do not affect any other stream.

    Systems that change the game's state must take their random numbers from streams, or replays would differ. Systems
    that draw or take input must never use a stream.
    """
    return _Stream(purpose)


def seeded_random(purpose: str) -> Random:
    """Returns a new `random.Random` that is seeded by the game's seed and `purpose`.

    Every call starts the same sequence again, and changes nothing in the game. Use it for a choice that must come out
    the same whenever it is computed. For a fresh roll each time, use `stream`.
    """
    return Random(derive_seed(resource(Seed).text, purpose))


def draw_weighted(rng: Random, weights: Mapping[str, float], count: int) -> list[str]:
    """Returns `count` different keys of `weights`, drawn at random by weight. If there are fewer keys, returns all.

    A key whose weight is 0 is never drawn.

    >>> sorted(draw_weighted(Random(1), {"oak": 5, "ash": 1, "elm": 0}, 3))
    ['ash', 'oak']
    """
    remaining = {key: weight for key, weight in weights.items() if weight}
    drawn: list[str] = []
    while remaining and len(drawn) < count:
        (key,) = rng.choices(list(remaining), list(remaining.values()))
        drawn.append(key)
        del remaining[key]
    return drawn


@dataclass
class BotDraws:
    """A resource that gives a bot its own random streams, so that it can neither foresee nor alter the game's rolls.

    `active` is True while the bot is choosing a command. During that time, `stream` counts its draws in `counts` here,
    and not in the game's `Draws`.
    """

    counts: dict[str, int] = field(default_factory=dict)
    active: bool = False


class _Stream(Random):
    """A random generator whose nth draw is a hash of the seed, the purpose and n. The resource `Draws` stores n."""

    def __init__(self, purpose: str) -> None:
        self._purpose = purpose

    def getrandbits(self, k: int, /) -> int:
        """Returns `k` random bits, and advances this stream's count of draws by one for every 64 bits or part of 64."""
        counts = resource(Draws).counts
        purpose = self._purpose
        bot = try_resource(BotDraws)
        if bot and bot.active:
            counts = bot.counts
            purpose = f"bot\0{purpose}"
        bits = 0
        for _ in range(0, k, 64):
            counts[purpose] = counts.get(purpose, 0) + 1
            bits = bits << 64 | derive_seed(resource(Seed).text, f"{purpose}\0{counts[purpose]}")
        surplus_bits = -k % 64
        return bits >> surplus_bits

    def random(self) -> float:
        # A float has 53 bits of precision, so 53 random bits give an evenly spread number in [0, 1).
        return self.getrandbits(53) / 2**53

    def gauss(self, mu: float = 0.0, sigma: float = 1.0) -> float:
        # `normalvariate` is used because `Random.gauss` keeps a spare value on the instance for its next call, and a
        # save would lose that value.
        return self.normalvariate(mu, sigma)
