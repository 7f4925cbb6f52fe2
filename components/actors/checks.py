"""A check is a row of slots. The odds that are shown and the roll that is made both come from here."""

from dataclasses import dataclass
from functools import lru_cache
from random import Random

from components.saving import saved_as


@saved_as("roll")
@dataclass(frozen=True)
class Roll:
    """Slots as they fell. The first `sure` were bought with Focus."""

    who: str
    slots: tuple[bool, ...]
    sure: int = 0


@saved_as("check")
@dataclass(frozen=True)
class Check:
    """`rollers` are the actors whose chances these are."""

    who: str
    chances: tuple[float, ...]
    need: int
    skill: str | None = None
    rollers: tuple[int, ...] = ()

    def with_focus(self, focus: int) -> tuple[float, ...]:
        """Focus goes to the weakest slots, which come first."""
        return tuple(1.0 if place < focus else chance for place, chance in enumerate(sorted(self.chances)))

    def spread(self, focus: int = 0) -> list[float]:
        """The chance of each number of passes, from none up.

        >>> Check("", (0.5, 0.5), 1).spread(), Check("", (0.5, 0.5), 1).spread(focus=1)
        ([0.25, 0.5, 0.25], [0.0, 0.5, 0.5])
        """
        return _spread(self.with_focus(focus))

    def odds(self, focus: int = 0) -> float:
        return 1.0 if self.with_focus(focus).count(1.0) >= self.need else sum(self.spread(focus)[self.need :])

    def useful_focus(self, focus: int) -> int:
        """More than the passes that are needed would be wasted."""
        return max(0, min(focus, self.need, len(self.chances)))

    def roll(self, rng: Random, focus: int = 0) -> Roll:
        # Sure slots draw too, so that spending Focus changes no other slot's luck.
        return Roll(self.who, tuple(rng.random() < chance for chance in self.with_focus(focus)), focus)


@lru_cache(maxsize=512)
def _spread(chances: tuple[float, ...]) -> list[float]:
    counts = [1.0]
    for chance in chances:
        counts = [miss * (1 - chance) + hit * chance for miss, hit in zip([*counts, 0], [0, *counts], strict=True)]
    return counts
