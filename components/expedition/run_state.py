"""The components and resources that hold the state of a run. All of them are saved."""

from dataclasses import dataclass, field
from typing import Any, Literal

from components import saved_as
from components.actors import Roll, Use
from components.grid import HexPos

# The ids of the states that planting, fire and the veins put on a tile.
PLANTED = "planted"
BURNING = "burning"
BLIGHTED = "blighted"


@saved_as("party")
@dataclass
class Party:
    """The component that marks the party's entity, and holds the run's settings and history.

    The party's entity also has `HexPos`, `Stores`, `Inventory`, `Mover`, `Vision`, `Explorer` and
    `Faction("heroes")`, and `Traits` once it has a boon. `the_party()` returns that entity.
    """

    difficulty: str
    """The id of the run's difficulty."""
    route: tuple[HexPos, ...] = ()
    """The steps that are left of the current walk."""
    trail: list[HexPos] = field(default_factory=list)
    """Every hex that the party has walked through, from the run's start."""
    first_run: bool = False
    """Whether this is the player's first run. See `Muster`."""
    shaped: list[HexPos] = field(default_factory=list)
    """The hexes that the party has planted, oldest first."""
    legs: int = 0
    """The number of beacons that must be lit to win the run."""


@saved_as("stores")
@dataclass
class Stores:
    """The component that holds what the party carries, except for gear, which is in its `Inventory`.

    `stores()` returns this component, and a system may change its fields.
    """

    supplies: int = 0
    """Food. The party eats it only if `day.eats` is above 0."""
    gold: int = 0
    focus: int = 0
    """Points that the player can spend on a roll. Each point makes one slot pass."""
    insight: int = 0
    """The newly seen tiles that count toward the next point of Focus."""
    seeds: list[str] = field(default_factory=list)
    """The ids of the seeds in the hand."""
    boons: list[str] = field(default_factory=list)
    """The ids of the boons on offer, of which the player takes one. `boons()` returns those already taken."""


@saved_as("today")
@dataclass
class Today:
    """The resource that describes the current day. It exists from the start of the run."""

    day: int = 1
    """The day's number. The first day is 1."""
    roll: tuple[bool, ...] = ()
    """Whether each slot of this morning's roll for movement passed."""
    planted: bool = False
    """Whether the party has planted today's one seed."""


@saved_as("beacon")
@dataclass
class Beacon:
    """The component of a beacon, which is the goal of one leg. Its entity also has a `HexPos`."""

    number: int
    """The beacon's place in the order of lighting, counted from 0."""
    lit: bool = False
    rite: str | None = None
    """The id of the `RiteRule` that must be met before the beacon can be lit, if it has one."""
    guarded: bool = False
    """Whether the beacon's guardian has been spawned. A beacon never gets a second guardian."""
    days_to_spare: int = 0
    """The nights that the beacon's vein still needed when the beacon was lit."""


@saved_as("village")
@dataclass
class Village:
    """The component of a village that a vein threatens during one leg. Its entity also has a `HexPos`."""

    name: str
    boon: str | None = None
    """The id of the boon that the party gets if the village is saved."""
    fate: Literal["threatened", "saved", "lost"] = "threatened"
    """A village is lost when its vein arrives, and saved if the leg's beacon is lit before that."""


@saved_as("vein")
@dataclass(frozen=True)
class Vein:
    """The component of a vein of Blight, which crawls along a fixed line toward a beacon or a village.

    The `HexPos` of the vein's entity is the hex of its head.

    >>> vein = Vein((HexPos(0, 0), HexPos(1, 0), HexPos(2, 0)), head=1)
    >>> len(vein.behind), vein.ahead == (vein.target,)
    (2, True)
    """

    line: tuple[HexPos, ...]
    """The vein's whole course, from its root to its target."""
    head: int = 0
    """The index in `line` of the last hex that the vein has taken."""
    progress: int = 0
    """The time spent on entering the next hex, in hundredths of a night. It is negative while the vein is held back."""

    @property
    def target(self) -> HexPos:
        """The last hex of the line, where the beacon or the village stands."""
        return self.line[-1]

    @property
    def behind(self) -> tuple[HexPos, ...]:
        """The hexes that the vein has taken, from its root to its head."""
        return self.line[: self.head + 1]

    @property
    def ahead(self) -> tuple[HexPos, ...]:
        """The hexes that the vein has yet to take. There are none once it has reached its target."""
        return self.line[self.head + 1 :]


@saved_as("monster")
@dataclass(frozen=True)
class Monster:
    """The component that marks a monster. `spawn_monster` makes a monster, and `monsters()` finds them all.

    A monster also has `HexPos`, `Kind("monster", id)`, `Health`, `Mover`, `Vision` and `Faction("monsters")`.
    At times it has `Hunting`, `Guardian`, `Fooled` or `Intent`.
    """

    level: int
    """The monster's level, counted from 0. `[fight]` says how much health and aim each level adds."""


@saved_as("guardian")
@dataclass(frozen=True)
class Guardian:
    """A tag for the monster that guards a beacon. A guardian never moves, and cannot be pushed or fooled."""


@saved_as("fooled")
@dataclass
class Fooled:
    """The component of a monster that ignores the party for some days, or until the monster is hurt."""

    turns: int
    """The number of days left."""
    for_good: bool = False
    """If true, the monster ignores the party for ever, even when it is hurt."""


@saved_as("engaged")
@dataclass
class Engaged:
    """The component of a monster that has attacked the party, or that the party has wounded."""

    loot: int = 0
    """The gold that the monster has stolen. The party gets it back by slaying the monster."""


@saved_as("roused")
@dataclass(frozen=True)
class Roused:
    """The component of a monster that a choice at a site has brought out. Slaying it wins the choice's `victory`."""

    site: HexPos
    choice: str


@saved_as("intent")
@dataclass(frozen=True)
class Intent:
    """The component that holds what a monster has yet to do tonight. A monster has it only during the night."""

    path: tuple[HexPos, ...] = ()
    """The steps that the monster takes first."""
    uses: tuple[Use, ...] = ()
    """The moves that the monster makes once every monster has walked."""
    hunting: bool = False
    """Whether the monster hunts the party tonight."""


@saved_as("visited")
@dataclass
class Visited:
    """The component that a site's tile gets when the party first meets an event there."""

    event: str
    """The id of the site's `EventRule`."""
    offers: tuple[str, ...]
    """The ids of the items that the effect `offer` can give at this site."""
    chosen: list[str] = field(default_factory=list)
    """The keys of the choices that the party has taken here, oldest first."""
    used_up: bool = False
    """Whether the site has nothing more to give."""
    owed: str | None = None
    """The key of a choice whose `victory` has been won, but not yet given to the party."""


@saved_as("foraged")
@dataclass(frozen=True)
class Foraged:
    """A tag for a tile on which the party has found food. Camping there finds no more."""


@saved_as("wayside")
@dataclass(frozen=True)
class Wayside:
    """A tag for the tile of a `scenery` site that a leg has chosen to have an event."""


@saved_as("encounter")
@dataclass
class Encounter:
    """The resource that exists while the panel of a site's event is open.

    Commands on the map are refused meanwhile. `options()` lists what the party can do, and `Choose` does it.
    """

    site: HexPos
    """The hex of the site."""
    rolls: list[Roll] = field(default_factory=list)
    """The rolls of the last choice."""
    report: list[str] = field(default_factory=list)
    """The sentences that tell the player what came of the last choice."""
    gains: list[dict[str, Any]] = field(default_factory=list)
    """The effects of the last choice. Each dict has the keys of an `Effects` table."""
    over: bool = False
    """Whether the event has ended, so that the player can only read the report and leave."""


@saved_as("chronicle")
@dataclass
class Chronicle:
    """The resource that holds the message log: the last few things that happened, oldest first."""

    lines: list[str] = field(default_factory=list)
