"""The expedition's components and resources."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from components.actors import Roll, Use
from components.grid import HexPos
from components.saving import saved_as

# The states that planting and kindling lay on a tile.
PLANTED, BURNING = "planted", "burning"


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
    # The Focus that the walk under way may spend on breaking away.
    bid: int = 0
    # The hexes that its seeds have grown on, in order.
    shaped: list[HexPos] = field(default_factory=list)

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
    # The boons of which one can be taken.
    boons: list[str] = field(default_factory=list)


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
    """Those of a `chain` are meant to be lit by their numbers. `vigils` are the days waited for its rite's seed."""

    number: int
    lit: bool = False
    chain: bool = True
    rite: str | None = None
    vigils: int = 0


@saved_as("root")
@dataclass(frozen=True)
class Root:
    """On a monster, or on what is left of one: the Blight spreads from its hex too, from the level `wakes`."""

    wakes: int


@saved_as("monster")
@dataclass(frozen=True)
class Monster:
    level: int


@saved_as("guardian")
@dataclass(frozen=True)
class Guardian:
    """It stands on a beacon, or is a root, and never leaves its hex."""


@saved_as("fooled")
@dataclass
class Fooled:
    """It ignores the party, which can walk through it. One that has left `for_good` does so even if it is hurt."""

    turns: int
    for_good: bool = False


@saved_as("winded")
@dataclass(frozen=True)
class Winded:
    """The party has broken away from it, and it needs a turn to pick up the trail."""


@saved_as("engaged")
@dataclass
class Engaged:
    """It has traded blows with the party, and follows it by ear as well as by eye. `loot` is the gold that it stole."""

    loot: int = 0


@saved_as("roused")
@dataclass(frozen=True)
class Roused:
    """A choice at this site brought it out, and the choice's `victory` is paid when it falls."""

    site: HexPos
    choice: str


@saved_as("intent")
@dataclass(frozen=True)
class Intent:
    """What a monster does tonight: it walks this path, and then makes these moves."""

    path: tuple[HexPos, ...] = ()
    uses: tuple[Use, ...] = ()
    hunting: bool = False


@saved_as("visited")
@dataclass
class Visited:
    """On a site's tile: its event, the items on offer there, and what was chosen."""

    event: str
    offers: tuple[str, ...]
    chosen: list[str] = field(default_factory=list)
    used_up: bool = False
    # The choice whose `victory` has been won, but not yet paid.
    owed: str | None = None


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


@saved_as("encounter")
@dataclass
class Encounter:
    """The party faces a site's event. When `over`, only the report is left to read."""

    site: HexPos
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
