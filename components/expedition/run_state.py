"""The expedition's components and resources."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from components.grid import HexPos
from components.saving import saved_as


@saved_as("party")
@dataclass
class Party:
    """`route` is what is left of the walk under way, and `trail` all of the way so far."""

    difficulty: str
    route: tuple[HexPos, ...] = ()
    # A goal in the unknown, towards which the walk goes on as the land comes into view.
    venture: HexPos | None = None
    trail: list[HexPos] = field(default_factory=list)
    # The monsters in view, so that a new one can stop the walk.
    watched: set[int] = field(default_factory=set)
    first_run: bool = False

    def halt(self) -> None:
        self.route, self.venture = (), None


@saved_as("stores")
@dataclass
class Stores:
    """On the party. Its gear is in its Inventory."""

    supplies: int = 0
    gold: int = 0
    focus: int = 0
    # Newly seen tiles that have not yet added up to a Focus.
    insight: int = 0
    seeds: list[str] = field(default_factory=list)
    # Each is some seeds of which one can be taken today. The first is on the table.
    offers: list[list[str]] = field(default_factory=list)


@saved_as("today")
@dataclass
class Today:
    day: int = 1
    roll: tuple[bool, ...] = ()
    planted: bool = False
    # The day whose morning offers seeds.
    next_offer: int = 0


@saved_as("beacon")
@dataclass
class Beacon:
    number: int
    lit: bool = False


@saved_as("monster")
@dataclass(frozen=True)
class Monster:
    level: int


@saved_as("guardian")
@dataclass(frozen=True)
class Guardian:
    """It stands on a beacon, and never leaves it."""


@saved_as("fooled")
@dataclass
class Fooled:
    """It ignores the party, which can walk through it."""

    turns: int


@saved_as("winded")
@dataclass(frozen=True)
class Winded:
    """The party has fled from it, and it needs a turn to pick up the trail."""


@saved_as("pounced")
@dataclass(frozen=True)
class Pounced:
    """It has reached the party in the night, and the fight is still to come."""


@saved_as("visited")
@dataclass
class Visited:
    """On a site's tile: its event, the items on offer there, and what was chosen."""

    event: str
    offers: tuple[str, ...]
    chosen: list[str] = field(default_factory=list)
    used_up: bool = False


@saved_as("foraged")
@dataclass(frozen=True)
class Foraged:
    pass


@saved_as("blight")
@dataclass
class Blight:
    """It holds each hex whose `arrival` is at most `level`. The level rises by `pace` a turn, once `wait` is over."""

    origin: HexPos
    corner: HexPos
    arrival: NDArray[np.int32]
    pace: int
    wait: int
    level: int = 0


@saved_as("roll")
@dataclass(frozen=True)
class Roll:
    """Slots as they fell. The first `sure` were bought with Focus."""

    who: str
    slots: tuple[bool, ...]
    sure: int = 0
    hostile: bool = False


@saved_as("encounter")
@dataclass
class Encounter:
    """The party faces a site's event, a monster, or both. When `over`, only the report is left to read."""

    site: HexPos | None = None
    monster: int | None = None
    foe: str | None = None
    # The choice that roused the monster, whose `victory` is at stake.
    roused_by: str | None = None
    round: int = 0
    # The beacon that the party steps onto afterwards, having got the better of its guardian.
    prize: HexPos | None = None
    rolls: list[Roll] = field(default_factory=list)
    report: list[str] = field(default_factory=list)
    # The effects of the last choice, as the keys of an Effects table.
    gains: list[dict[str, Any]] = field(default_factory=list)
    over: bool = False


@saved_as("chronicle")
@dataclass
class Chronicle:
    """The last few things that happened."""

    lines: list[str] = field(default_factory=list)
