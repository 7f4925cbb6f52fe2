"""A check is a row of slots. The odds that are shown and the roll that is made both come from here.
The components of an actor. It has whichever of them it needs."""

from dataclasses import dataclass, field
from functools import lru_cache
from random import Random

from components.grid import HexPos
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


@saved_as("kind")
@dataclass(frozen=True)
class Kind:
    """The entry of the rules that it was spawned from, such as `[monster.wolf]`. A single table has no id."""

    table: str
    id: str = ""


@saved_as("health")
@dataclass
class Health:
    current: int
    most: int


@saved_as("mover")
@dataclass
class Mover:
    """Each turn brings `speed` points. Ground named in `costs` costs no more than that, even if impassable."""

    speed: float
    costs: dict[str, float] = field(default_factory=dict)
    points: float = 0
    # It has not moved this turn.
    rested: bool = True
    # What resting has added to the next turn's points.
    carried: float = 0


@saved_as("vision")
@dataclass(frozen=True)
class Vision:
    radius: int


@saved_as("faction")
@dataclass(frozen=True)
class Faction:
    id: str


@saved_as("member_of")
@dataclass(frozen=True)
class MemberOf:
    """A member lends the group its perks while it stands, and stays in it when it falls."""

    group: int


@saved_as("inventory")
@dataclass
class Inventory:
    """Ids in a table of the rules. Their perks count for whoever holds them."""

    items: list[str] = field(default_factory=list)
    table: str = "item"


@saved_as("traits")
@dataclass
class Traits:
    """Entries of any table, whose perks count for it for good."""

    kinds: list[Kind] = field(default_factory=list)


@saved_as("conditions")
@dataclass
class Conditions:
    """Ids of `[condition]` entries, each with how many more turns it lasts. Their perks count like those of gear."""

    turns_left: dict[str, int] = field(default_factory=dict)


@saved_as("explorer")
@dataclass(frozen=True)
class Explorer:
    """What it sees, the player sees."""


@saved_as("spent")
@dataclass(frozen=True)
class Spent:
    """It has made its move this turn."""


@saved_as("use")
@dataclass(frozen=True)
class Use:
    """One action, ready to be made. The actor does it from `origin`, which a charge has to run to first."""

    actor: int
    action: str
    target: int
    origin: HexPos
    pos: HexPos
    check: Check | None = None
    # The hexes of the other actors.
    taken: tuple[HexPos, ...] = ()
    # In a move that is not rolled, the action's `each` happens so many times.
    power: int = 0


@saved_as("hunting")
@dataclass(frozen=True)
class Hunting:
    pass
