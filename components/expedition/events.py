"""The expedition's commands and events."""

from dataclasses import dataclass

from components import Beat, Command, Notice, saved_as
from components.actors import Roll
from components.grid import HexPos

# An event's own options start with this, so that none is mistaken for "leave".
EVENT_OPTION = "."


@saved_as("muster")
@dataclass(frozen=True)
class Muster(Command):
    """Before Start: the heroes' classes and the difficulty. What is left out comes from the rules.

    The first leg of a `first_run` prefers the kinds of seed that come first in the rules.
    """

    classes: tuple[str, ...] = ()
    difficulty: str | None = None
    first_run: bool = False


@saved_as("walk_to")
@dataclass(frozen=True)
class WalkTo(Command):
    """As far as today's movement goes. If that does not pay for the first step, the day ends first."""

    goal: HexPos


@saved_as("act")
@dataclass(frozen=True)
class Act(Command):
    """A hero's move against what is on `pos`. `hero` counts from 0, in the order of `heroes()`.

    `focus` counts only for a move that is rolled.
    """

    hero: int
    action: str
    pos: HexPos
    focus: int = 0


@saved_as("all_strike")
@dataclass(frozen=True)
class AllStrike(Command):
    """Each hero who has yet to act strikes the monster on `pos`."""

    pos: HexPos
    focus: int = 0


@saved_as("end_day")
@dataclass(frozen=True)
class EndDay(Command):
    pass


@saved_as("camp")
@dataclass(frozen=True)
class Camp(Command):
    pass


@saved_as("plant")
@dataclass(frozen=True)
class Plant(Command):
    """Grows a seed's shape round `pos`. `turns` rotates the shape counter-clockwise, by sixths of a circle."""

    seed: str
    pos: HexPos
    turns: int = 0


@saved_as("take_boon")
@dataclass(frozen=True)
class TakeBoon(Command):
    boon: str


@saved_as("choose")
@dataclass(frozen=True)
class Choose(Command):
    """One of the encounter's options, with so many of its slots made certain."""

    option: str
    focus: int = 0


@saved_as("next_step")
@dataclass(frozen=True)
class NextStep(Beat):
    pass


@saved_as("monsters_step")
@dataclass(frozen=True)
class MonstersStep(Beat):
    pass


@saved_as("set_out")
@dataclass(frozen=True)
class SetOut(Beat):
    """The party has had its first look round, and the first day can begin."""


@saved_as("begin_leg")
@dataclass(frozen=True)
class BeginLeg(Beat):
    """Lays out the leg to the next beacon. With `days`, that beacon's vein arrives in so many nights."""

    days: int | None = None


@saved_as("blight_land")
@dataclass(frozen=True)
class BlightLand(Beat):
    """These hexes become blighted, whether or not a vein runs there."""

    hexes: tuple[HexPos, ...]


@dataclass(frozen=True)
class LegBegan:
    """The beacon, the villages, the veins and the monsters of a leg are in place."""

    beacon: HexPos


@dataclass(frozen=True)
class VeinsGrew:
    hexes: tuple[HexPos, ...]


@dataclass(frozen=True)
class VillageLost:
    pos: HexPos


@dataclass(frozen=True)
class Morning:
    pass


@dataclass(frozen=True)
class Camped:
    found: int


@dataclass(frozen=True)
class Planted:
    seed: str
    hexes: tuple[HexPos, ...]


@dataclass(frozen=True)
class MonsterAppeared:
    pass


@dataclass(frozen=True)
class FightBegan:
    """A monster and the party have traded their first blow."""

    kind: str


@dataclass(frozen=True)
class Chosen:
    option: str
    passes: int
    succeeded: bool

    @property
    def event_choice(self) -> str | None:
        """Its key in `[event.ID.choice]`. None for leaving."""
        return self.option.removeprefix(EVENT_OPTION) if self.option.startswith(EVENT_OPTION) else None


@dataclass(frozen=True)
class Rolled:
    """`rollers` are the heroes whose `skill` it was."""

    roll: Roll
    skill: str | None = None
    rollers: tuple[int, ...] = ()


@dataclass(frozen=True)
class EncounterEnded:
    pass


@dataclass(frozen=True)
class Slain:
    """A monster has died, by whatever cause."""

    kind: str
    pos: HexPos


@dataclass(frozen=True)
class SiteFound:
    """The party has come to a site for the first time, and this event awaits it."""

    event: str


@dataclass(frozen=True)
class BeaconLit:
    pos: HexPos


@dataclass(frozen=True)
class RunEnded:
    cause: str
    text: str


@dataclass(frozen=True)
class Refused(Notice):
    """A command could not be carried out, and the text says why."""


@dataclass(frozen=True)
class Happened:
    """A line for the chronicle."""

    text: str
