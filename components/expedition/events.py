"""The expedition's commands, then its beats (the steps of something that takes several frames), then its events."""

from dataclasses import dataclass

from components import Beat, Command, Notice, saved_as
from components.actors import Roll
from components.grid import HexPos

# The keys of an event's own options get this prefix, so that a choice named "leave" differs from leaving.
EVENT_OPTION_PREFIX = "."


@saved_as("muster")
@dataclass(frozen=True)
class Muster(Command):
    """The command that chooses the heroes and the difficulty. Whatever it leaves out comes from `[party]`.

    It must come before `Start`:

        Game(seed, setup=[Muster(("knight", "scout", "scholar"), "hard")])
    """

    classes: tuple[str, ...] = ()
    """The id of each hero's class."""
    difficulty: str | None = None
    """The id of the difficulty."""
    first_run: bool = False
    """If true, the first hand is filled with the kinds of seed that come first in the rules, not with random ones."""


@saved_as("walk_to")
@dataclass(frozen=True)
class WalkTo(Command):
    """The command that walks the party toward `goal`, as far as today's movement allows.

    If the party cannot pay for even one step, the day ends first. A click, unlike this command, never ends the day.
    """

    goal: HexPos


@saved_as("act")
@dataclass(frozen=True)
class Act(Command):
    """The command that has one hero make a move. A hero has one move a day, and any move ends the day's walking."""

    hero: int
    """The hero's index in `heroes()`. This is not an entity."""
    action: str
    """The id of the move's `ActionRule`."""
    pos: HexPos
    """The hex of the target."""
    focus: int = 0
    """The Focus to spend. It is used only if the move is rolled."""


@saved_as("all_strike")
@dataclass(frozen=True)
class AllStrike(Command):
    """The command that has the heroes strike the monster on `pos` until it falls, or until every hero has acted."""

    pos: HexPos
    focus: int = 0
    """The Focus to spend on all the strikes together. It is used only if strikes are rolled."""


@saved_as("end_day")
@dataclass(frozen=True)
class EndDay(Command):
    """The player's command to end the day. A system ends the day by calling `end_turn()` instead."""


@saved_as("camp")
@dataclass(frozen=True)
class Camp(Command):
    """The command that spends a whole day on foraging and healing.

    It is refused unless the party eats, as it does with the mod `survival`.
    """


@saved_as("plant")
@dataclass(frozen=True)
class Plant(Command):
    """The command that plants a seed from the hand. The party can plant once a day."""

    seed: str
    """The id of the seed."""
    pos: HexPos
    """The hex on which the middle of the seed's shape grows. See `shape_of`."""
    turns: int = 0
    """Rotates the shape counter-clockwise, by sixths of a circle."""


@saved_as("take_boon")
@dataclass(frozen=True)
class TakeBoon(Command):
    """The command that takes one of the boons on offer, which are listed in `stores().boons`.

    A party that has not chosen when it lights the next beacon gets the first of them.
    """

    boon: str


@saved_as("choose")
@dataclass(frozen=True)
class Choose(Command):
    """The command that takes one of the `options()` of the current `Encounter`."""

    option: str
    """The option's key: `"leave"`, or the key of an event's choice after a dot, such as `".ring"`."""
    focus: int = 0
    """The Focus to spend. Each point makes one slot of the roll pass."""


@saved_as("next_step")
@dataclass(frozen=True)
class NextStep(Beat):
    """The beat on which the party takes the next step of its route."""


@saved_as("monsters_step")
@dataclass(frozen=True)
class MonstersStep(Beat):
    """The beat on which one monster takes a step or makes a move, during the night."""


@saved_as("set_out")
@dataclass(frozen=True)
class SetOut(Beat):
    """The beat that begins the first day, once the party has seen the land round its start."""


@saved_as("begin_leg")
@dataclass(frozen=True)
class BeginLeg(Beat):
    """The beat on which the leg to the next beacon is laid out."""

    days: int | None = None
    """Set when an old save is migrated. The beacon's vein arrives in this many nights, and no groups are spawned."""


@saved_as("blight_land")
@dataclass(frozen=True)
class BlightLand(Beat):
    """The beat that blights these hexes, whether or not a vein runs there."""

    hexes: tuple[HexPos, ...]


@dataclass(frozen=True)
class LegBegan:
    """The event that a new leg's beacon, villages, veins and monsters are in place. `beacon` is the beacon's hex."""

    beacon: HexPos


@dataclass(frozen=True)
class VeinsGrew:
    """The event that a vein has blighted these hexes. Each vein that grows emits its own event."""

    hexes: tuple[HexPos, ...]


@dataclass(frozen=True)
class VillageLost:
    """The event that a vein has reached the village on `pos`."""

    pos: HexPos


@dataclass(frozen=True)
class Morning:
    """The event that a day has begun. It follows `TurnEnded`, and the party has its new movement by then."""


@dataclass(frozen=True)
class Camped:
    """The event that the party has camped. `found` is the number of supplies that it foraged."""

    found: int


@dataclass(frozen=True)
class Planted:
    """The event that the party has planted a seed. `seed` is the seed's id, and `hexes` are those that changed."""

    seed: str
    hexes: tuple[HexPos, ...]


@dataclass(frozen=True)
class MonsterAppeared:
    """The event that a monster has been spawned."""


@dataclass(frozen=True)
class FightBegan:
    """The event that a monster of this kind and the party have begun to fight."""

    kind: str


@dataclass(frozen=True)
class Chosen:
    """The event that the party has taken one of an event's choices at a site."""

    option: str
    """The option's key, as in `Choose`."""
    passes: int
    """The number of slots that passed. It is 0 for a choice that is not rolled."""
    succeeded: bool

    @property
    def event_choice(self) -> str | None:
        """The choice's key in `[event.ID.choice]`, which has no dot before it. It is None for leaving."""
        return self.option.removeprefix(EVENT_OPTION_PREFIX) if self.option.startswith(EVENT_OPTION_PREFIX) else None


@dataclass(frozen=True)
class Rolled:
    """The event that a choice at a site has been rolled."""

    roll: Roll
    skill: str | None = None
    """The skill that was tested, such as `"might"`."""
    rollers: tuple[int, ...] = ()
    """The entities of the heroes who rolled."""


@dataclass(frozen=True)
class EncounterEnded:
    """The event that the party has left a site's event, so that the `Encounter` no longer exists."""


@dataclass(frozen=True)
class Slain:
    """The event that a monster has died on `pos`, by any cause. `kind` is the id of its `MonsterRule`."""

    kind: str
    pos: HexPos


@dataclass(frozen=True)
class SiteFound:
    """The event that the party has come to a site for the first time. `event` is the id of the site's `EventRule`."""

    event: str


@dataclass(frozen=True)
class BeaconLit:
    """The event that the party has lit the beacon on `pos`."""

    pos: HexPos


@dataclass(frozen=True)
class RunEnded:
    """The event that ends the run. A mod may emit it. The expedition then sets the `Ending`, with the score.

    If `hurt` fells the last hero, the run ends with that wound's cause, and `simulate` lists it among the defeats.
    """

    cause: str
    """`"won"` for a victory. Any other word names the cause of a defeat."""
    text: str
    """The sentence that the player is shown."""


@dataclass(frozen=True)
class Refused(Notice):
    """The notice that a command could not be carried out. Its text says why."""


@dataclass(frozen=True)
class Happened:
    """The event that adds a line to the chronicle, which is the player's message log.

    Any system may emit it:

        emit(Happened("A bitter night."))
    """

    text: str
