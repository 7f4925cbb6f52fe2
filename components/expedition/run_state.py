"""The expedition's components and resources."""

from dataclasses import dataclass, field
from typing import Any, Literal

from components import saved_as
from components.actors import Roll, Use
from components.grid import HexPos

# The states that planting, fire and the veins lay on a tile.
PLANTED = "planted"
BURNING = "burning"
BLIGHTED = "blighted"


@saved_as("party")
@dataclass
class Party:
    """`route` is what is left of the walk under way, and `trail` is all of the way so far."""

    difficulty: str
    route: tuple[HexPos, ...] = ()
    trail: list[HexPos] = field(default_factory=list)
    first_run: bool = False
    # The hexes that the party's seeds have grown on, in order.
    shaped: list[HexPos] = field(default_factory=list)
    # The run is won when so many beacons are lit.
    legs: int = 0


@saved_as("stores")
@dataclass
class Stores:
    """What the party carries. Its gear is in its Inventory."""

    supplies: int = 0
    gold: int = 0
    focus: int = 0
    # Newly seen tiles that have not yet added up to a Focus.
    insight: int = 0
    seeds: list[str] = field(default_factory=list)
    # The boons on offer. The player takes one of them.
    boons: list[str] = field(default_factory=list)


@saved_as("today")
@dataclass
class Today:
    day: int = 1
    roll: tuple[bool, ...] = ()
    planted: bool = False


@saved_as("beacon")
@dataclass
class Beacon:
    """Beacons are lit in the order of their numbers, which count from 0."""

    number: int
    lit: bool = False
    rite: str | None = None
    # Its guardian has been posted, and never comes a second time.
    guarded: bool = False
    # The nights that its vein still needed when it was lit.
    days_to_spare: int = 0


@saved_as("village")
@dataclass
class Village:
    """One of a leg's villages. It gives its boon if it still stands when the leg's beacon is lit."""

    name: str
    boon: str | None = None
    fate: Literal["threatened", "saved", "lost"] = "threatened"


@saved_as("vein")
@dataclass(frozen=True)
class Vein:
    """A vein of Blight. It crawls along `line`, from its root at the start to its target at the end.

    `head` is the index of the last hex that it holds. `progress` is the time that it has spent on the next hex, in
    hundredths of a night. While `progress` is negative, the vein is held back.
    """

    line: tuple[HexPos, ...]
    head: int = 0
    progress: int = 0

    @property
    def target(self) -> HexPos:
        return self.line[-1]

    @property
    def behind(self) -> tuple[HexPos, ...]:
        """The hexes that it holds, from its root to its head."""
        return self.line[: self.head + 1]

    @property
    def ahead(self) -> tuple[HexPos, ...]:
        """The hexes that it has yet to take. There are none once it has reached its target."""
        return self.line[self.head + 1 :]


@saved_as("monster")
@dataclass(frozen=True)
class Monster:
    level: int


@saved_as("guardian")
@dataclass(frozen=True)
class Guardian:
    """It stands on a beacon, and never leaves its hex."""


@saved_as("fooled")
@dataclass
class Fooled:
    """The monster ignores the party for some turns, unless it is hurt. With `for_good`, it always does."""

    turns: int
    for_good: bool = False


@saved_as("engaged")
@dataclass
class Engaged:
    """The monster has traded blows with the party. `loot` is the gold that it stole."""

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


@saved_as("wayside")
@dataclass(frozen=True)
class Wayside:
    """On a site's tile: a leg has chosen it for an event, so it is not scenery."""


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
