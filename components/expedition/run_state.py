"""The components and resources that hold the state of a run. All of them are saved."""

from dataclasses import dataclass, field
from typing import Any, Literal

from components import saved_as
from components.actors import Roll, Use
from components.grid import HexPos

# The ids of the tile states that planting, fire and the veins of Blight put on a tile.
PLANTED = "planted"
BURNING = "burning"
BLIGHTED = "blighted"


@saved_as("party")
@dataclass
class Party:
    """The component that marks the party's entity, and holds the run's settings and history.

    The party's entity also has `HexPos`, `Stores`, `Inventory`, `Mover`, `Vision`, `Explorer` and `Faction("heroes")`,
    and `Traits` for its boons and the ladder's levels. `the_party()` returns that entity.
    """

    difficulty: str
    """The id of the run's difficulty."""
    route: tuple[HexPos, ...] = ()
    """The hexes that the party still has to step on in its current walk."""
    trail: list[HexPos] = field(default_factory=list)
    """Every hex that the party has walked through, from the run's start."""
    first_run: bool = False
    """Whether this is the player's first run. See `Muster`."""
    shaped: list[HexPos] = field(default_factory=list)
    """The hexes that the party has planted, oldest first."""
    legs: int = 0
    """The number of beacons that must be lit to win the run."""
    level: int = 0
    """The run's level on the ladder. See `Muster`."""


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
    """Focus points, which the player can spend on a roll. Each point makes one dice slot pass."""
    insight: int = 0
    """How many new tiles the party has seen toward its next Focus point. See `party.tiles_per_focus`."""
    seeds: list[str] = field(default_factory=list)
    """The ids of the seed cards in the party's hand."""
    boons: list[str] = field(default_factory=list)
    """The ids of the boons (lasting bonuses) on offer. The player takes one. `boons()` returns those already taken."""


@saved_as("today")
@dataclass
class Today:
    """The resource that describes the current day. It exists from the start of the run."""

    day: int = 1
    """The day's number. The first day is 1."""
    roll: tuple[bool, ...] = ()
    """The result of this morning's roll for extra movement points: for each dice slot, whether it passed."""
    planted: bool = False
    """Whether the party has planted a seed card today. It may plant only one a day."""


@saved_as("beacon")
@dataclass
class Beacon:
    """The component of a beacon, which is the goal of one leg of the run. Its entity also has a `HexPos`."""

    number: int
    """The beacon's place in the order of lighting, counted from 0."""
    lit: bool = False
    rite: str | None = None
    """The id of a `RiteRule`, a demand on the nearby land that must be met before the beacon can be lit, or None."""
    guarded: bool = False
    """Whether the monster that guards this beacon has been spawned. A beacon never gets a second guardian."""
    days_to_spare: int = 0
    """How many nights the vein of Blight was still away when the beacon was lit. They add to the score."""


@saved_as("village")
@dataclass
class Village:
    """The component of a village that a vein of Blight threatens in this leg. Its entity also has a `HexPos`."""

    name: str
    boon: str | None = None
    """The id of the boon (a lasting bonus) that the party gets if the village is saved."""
    fate: Literal["threatened", "saved", "lost"] = "threatened"
    """A village is lost when a vein of Blight reaches it, and saved if the party lights the next beacon first."""


@saved_as("vein")
@dataclass(frozen=True)
class Vein:
    """The component of a vein of Blight, which crawls along a fixed line toward a beacon or a village.

    The `HexPos` of the vein's entity is its head, which is the furthest hex that it has reached.

    >>> vein = Vein((HexPos(0, 0), HexPos(1, 0), HexPos(2, 0)), head=1)
    >>> len(vein.behind), vein.ahead == (vein.target,)
    (2, True)
    """

    line: tuple[HexPos, ...]
    """Every hex of the vein's course, from where it starts to the beacon or village at which it ends."""
    head: int = 0
    """The index in `line` of the last hex that the vein has taken."""
    progress: int = 0
    """The vein's progress into its next hex, in hundredths of a night. It is negative if the vein has been delayed."""

    @property
    def target(self) -> HexPos:
        """The last hex of the line, where the beacon or the village stands."""
        return self.line[-1]

    @property
    def behind(self) -> tuple[HexPos, ...]:
        """The hexes that the vein of Blight has covered so far, from its first hex to its head."""
        return self.line[: self.head + 1]

    @property
    def ahead(self) -> tuple[HexPos, ...]:
        """The hexes that the vein of Blight has yet to cover. There are none once it has reached its target."""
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
    """A tag for the monster that guards a beacon. It never moves, cannot be pushed, and never gets `Fooled`."""


@saved_as("fooled")
@dataclass
class Fooled:
    """The component of a monster that ignores the party for some days, or until the monster is hurt."""

    turns: int
    """The number of days for which the monster still ignores the party."""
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
    """The component of a monster that was spawned by the choice `choice` in the site event on the hex `site`.

    Killing the monster gives the party the effects in that choice's key `victory`.
    """

    site: HexPos
    choice: str


@saved_as("intent")
@dataclass(frozen=True)
class Intent:
    """The component that holds what a monster has yet to do tonight. A monster has it only during the night."""

    path: tuple[HexPos, ...] = ()
    """The hexes along which the monster walks, before it makes any combat move."""
    uses: tuple[Use, ...] = ()
    """The combat moves that the monster makes once every monster has walked."""
    hunting: bool = False
    """Whether the monster hunts the party tonight."""


@saved_as("visited")
@dataclass
class Visited:
    """The component that records the party's progress in a site event. The site's tile gets it on the first visit."""

    event: str
    """The id of the site's `EventRule`."""
    offers: tuple[str, ...]
    """The ids of the items that the effect `offer` can give at this site."""
    chosen: list[str] = field(default_factory=list)
    """The keys of the site event's choices that the party has taken here, oldest first."""
    used_up: bool = False
    """Whether the site has nothing more to give."""
    owed: str | None = None
    """The key of a choice whose fight the party has won, but whose `victory` effects are still to be given."""


@saved_as("foraged")
@dataclass(frozen=True)
class Foraged:
    """A tag for a tile on which the party has found food. Camping there finds no more."""


@saved_as("wayside")
@dataclass(frozen=True)
class Wayside:
    """A tag for the tile of a `scenery` site (normally mere decoration) that was given a site event for a leg."""


@saved_as("encounter")
@dataclass
class Encounter:
    """The resource that exists while the panel of a site event (a scene with choices) is open.

    Meanwhile, commands such as walking are refused. `options()` lists what the party can do, and the command `Choose`
    picks one of those options.
    """

    site: HexPos
    """The hex of the site."""
    rolls: list[Roll] = field(default_factory=list)
    """The dice rolls that decided the player's latest choice in this site event."""
    report: list[str] = field(default_factory=list)
    """The sentences that tell the player what came of the last choice."""
    gains: list[dict[str, Any]] = field(default_factory=list)
    """The effects of the last choice. Each dict has the keys of an `Effects` table."""
    over: bool = False
    """Whether the site event has ended, so that the player can only read the report and leave."""


@saved_as("chronicle")
@dataclass
class Chronicle:
    """The resource that holds the message log: the last few things that happened, oldest first."""

    lines: list[str] = field(default_factory=list)
