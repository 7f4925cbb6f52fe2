"""The expedition's commands, beats and events. A beat is an event that runs one step of an animated sequence."""

from dataclasses import dataclass

from components import Beat, Command, Notice, saved_as
from components.actors import Roll
from components.grid import HexPos

# The choices of a site event get this prefix in their option keys, so that a choice named "leave" (".leave") differs
# from the built-in option "leave".
EVENT_OPTION_PREFIX = "."


@saved_as("muster")
@dataclass(frozen=True)
class Muster(Command):
    """The command that chooses the heroes, difficulty and level. The rule table `[party]` has the defaults.

    This command must come before `Start`:

        Game(seed, setup=[Muster(("knight", "scout", "scholar"), "hard")])
    """

    classes: tuple[str, ...] = ()
    """The id of each hero's class."""
    difficulty: str | None = None
    """The id of the difficulty."""
    first_run: bool = False
    """If true, the first hand of seed cards is filled with the kinds that come first in the rules, not random ones."""
    level: int = 0
    """The level of the ladder. The run has the rules of this many `[level.ID]` entries, from the first on."""


@saved_as("walk_to")
@dataclass(frozen=True)
class WalkTo(Command):
    """The command that walks the party toward `goal`, as far as today's movement allows.

    If the party has too few movement points for even one step, the day ends first and the walk begins next morning. A
    click on the map, unlike this command, never ends the day.
    """

    goal: HexPos


@saved_as("act")
@dataclass(frozen=True)
class Act(Command):
    """The command that has one hero make a combat move.

    Each hero can make one combat move a day. After any hero's move, the party cannot walk again that day.
    """

    hero: int
    """The hero's index in `heroes()`. This is not an entity."""
    action: str
    """The id of the combat move's `ActionRule`."""
    pos: HexPos
    """The hex of the target."""
    focus: int = 0
    """The Focus points to spend, each of which makes one dice slot pass. They are spent only if the move is rolled."""


@saved_as("all_strike")
@dataclass(frozen=True)
class AllStrike(Command):
    """The command that has the heroes strike the monster on `pos` until it dies, or until every hero has acted."""

    pos: HexPos
    focus: int = 0
    """The Focus points to spend on all the strikes together. They are spent only if strikes are rolled with dice."""


@saved_as("end_day")
@dataclass(frozen=True)
class EndDay(Command):
    """The player's command to end the day. A system ends the day by calling `end_turn()` instead."""


@saved_as("camp")
@dataclass(frozen=True)
class Camp(Command):
    """The command that spends a whole day on foraging and healing.

    The command is refused unless the rules make the party eat (`day.eats` is above 0), as the mod `survival` does.
    """


@saved_as("plant")
@dataclass(frozen=True)
class Plant(Command):
    """The command that plants a seed card from the party's hand. The party can plant once a day."""

    seed: str
    """The id of the seed card's `[seed.ID]` table."""
    pos: HexPos
    """The hex at the middle of the patch of land that the seed grows. `shape_of` gives the patch's shape."""
    turns: int = 0
    """How far the planted patch of land is rotated counter-clockwise, in steps of 60 degrees."""


@saved_as("take_boon")
@dataclass(frozen=True)
class TakeBoon(Command):
    """The command that takes one of the boons (lasting bonuses) on offer, which are listed in `stores().boons`.

    If the party lights the next beacon without having chosen, it gets the first boon on offer.
    """

    boon: str


@saved_as("choose")
@dataclass(frozen=True)
class Choose(Command):
    """The command that picks one of the `options()` of the site event that is open (see `Encounter`)."""

    option: str
    """The option's key: `"leave"`, or a dot and then the key of one of the site event's choices, such as `".ring"`."""
    focus: int = 0
    """The Focus points to spend. Each point makes one dice slot of the roll pass."""


@saved_as("next_step")
@dataclass(frozen=True)
class NextStep(Beat):
    """This event makes the party take the next step of its route. As a `Beat`, it waits for markers to stop moving."""


@saved_as("monsters_step")
@dataclass(frozen=True)
class MonstersStep(Beat):
    """This event makes one monster take a step or make a combat move, during the night."""


@saved_as("set_out")
@dataclass(frozen=True)
class SetOut(Beat):
    """This event begins the first day, once the party has seen the land round its starting hex."""


@saved_as("begin_leg")
@dataclass(frozen=True)
class BeginLeg(Beat):
    """This event lays out the next leg of the run, which is the journey to the next beacon."""

    days: int | None = None
    """Set only when an old save is upgraded: the nights until the vein of Blight reaches the beacon.

    If it is set, the leg gets no groups of monsters.
    """


@saved_as("blight_land")
@dataclass(frozen=True)
class BlightLand(Beat):
    """This event gives these hexes the tile state "blighted", whether or not a vein of Blight runs there."""

    hexes: tuple[HexPos, ...]


@dataclass(frozen=True)
class LegBegan:
    """This event reports that a new leg of the run has its beacon, villages, veins of Blight and monsters in place.

    `beacon` is the beacon's hex.
    """

    beacon: HexPos


@dataclass(frozen=True)
class VeinsGrew:
    """This event reports that a vein of Blight has spread to these hexes. Each growing vein emits its own event."""

    hexes: tuple[HexPos, ...]


@dataclass(frozen=True)
class VillageLost:
    """This event reports that a vein of Blight has reached the village on `pos`."""

    pos: HexPos


@dataclass(frozen=True)
class Morning:
    """This event reports that a day has begun. It follows `TurnEnded`, and the party has its new movement points."""


@dataclass(frozen=True)
class Camped:
    """This event reports that the party has camped. `found` is the number of supplies that it foraged."""

    found: int


@dataclass(frozen=True)
class Planted:
    """This event reports that the party has planted the seed card with the id `seed`, which changed these `hexes`."""

    seed: str
    hexes: tuple[HexPos, ...]


@dataclass(frozen=True)
class MonsterAppeared:
    """This event reports that a monster has been spawned."""


@dataclass(frozen=True)
class MonstersSighted:
    """This event reports that the fog has lifted from the hexes of these monsters."""

    monsters: tuple[int, ...]


@dataclass(frozen=True)
class FightBegan:
    """This event reports that a fight has begun between the party and a monster. `kind` is the monster's rule id."""

    kind: str


@dataclass(frozen=True)
class Chosen:
    """This event reports that the player has picked an option in a site event, such as the scene at a ruin."""

    option: str
    """The option's key, as in `Choose`."""
    passes: int
    """The number of dice slots that passed. It is 0 for a choice that is not rolled."""
    succeeded: bool

    @property
    def event_choice(self) -> str | None:
        """The picked choice's key in `[event.ID.choice]`, without the leading dot, or None if the party left."""
        return self.option.removeprefix(EVENT_OPTION_PREFIX) if self.option.startswith(EVENT_OPTION_PREFIX) else None


@dataclass(frozen=True)
class Rolled:
    """This event reports the dice roll that decided a choice in a site event."""

    roll: Roll
    skill: str | None = None
    """The skill that was tested, such as `"might"`."""
    rollers: tuple[int, ...] = ()
    """The entities of the heroes who rolled."""


@dataclass(frozen=True)
class EncounterEnded:
    """This event reports that the party has left a site event, so the resource `Encounter` no longer exists."""


@dataclass(frozen=True)
class Slain:
    """This event reports that a monster has died on `pos`, by any cause. `kind` is the id of its `MonsterRule`."""

    kind: str
    pos: HexPos


@dataclass(frozen=True)
class SiteFound:
    """This event reports the party's first visit to a site. `event` is the id of the site's `EventRule`."""

    event: str


@dataclass(frozen=True)
class BeaconLit:
    """This event reports that the party has lit the beacon on `pos`."""

    pos: HexPos


@dataclass(frozen=True)
class RunEnded:
    """This event ends the run, and a mod may emit it. The expedition then sets the `Ending`, with the score.

    If a call of `hurt` kills the last hero, the run ends with the `cause` given to that call. `simulate` lists that
    cause among the defeats.
    """

    cause: str
    """`"won"` for a victory. Any other word names the cause of a defeat."""
    text: str
    """The sentence that the player is shown."""


@dataclass(frozen=True)
class Refused(Notice):
    """A `Notice` that tells the player why a command could not be carried out."""


@dataclass(frozen=True)
class Happened:
    """This event shows the player a line of news, and adds that line to the chronicle, which is the message log.

    Any system may emit it:

        emit(Happened("A bitter night."))
    """

    text: str
    is_routine: bool = False
    """If true, the line goes only into the chronicle. Use it for something that the map shows anyway."""
