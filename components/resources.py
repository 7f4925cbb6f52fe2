"""Resources: the things of which a game has one.
What a game offers to `simulate`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from components.grid import HexPos, Orientation
from components.messages import Command
from components.saving import saved_as

_ORIGIN = HexPos(0, 0)


@saved_as("seed")
@dataclass(frozen=True)
class Seed:
    text: str


@saved_as("home")
@dataclass(frozen=True)
class Home:
    """Where the camera starts, and where its home key returns. With a `radius`, it zooms to show so many hexes."""

    pos: HexPos
    radius: int | None = None


@saved_as("ticks")
@dataclass
class Ticks:
    """How many ticks a real-time game has had, this one included."""

    count: int = 0


@saved_as("turn")
@dataclass(frozen=True)
class Turn:
    """The turn that is being played. The first is 1.

    `is_ending` holds from `end_turn()` until every system has seen TurnEnded. `stage` is the stage that is running.
    """

    number: int = 1
    is_ending: bool = False
    stage: str | None = None


@saved_as("draws")
@dataclass
class Draws:
    """How far each random stream has been drawn."""

    counts: dict[str, int] = field(default_factory=dict)


@saved_as("fog")
@dataclass
class Fog:
    """What the player knows. A game without this resource shows every tile.

    If it `stays_lifted`, every known hex stays in view, with whatever stands there.
    """

    known: set[HexPos] = field(default_factory=set)
    in_view: set[HexPos] = field(default_factory=set)
    stays_lifted: bool = False


@saved_as("daylight")
@dataclass(frozen=True)
class Daylight:
    """Multiplies the colours of what is in view."""

    color: str = "#ffffff"


@saved_as("caption")
@dataclass(frozen=True)
class Caption:
    """What a list of saves says about this game."""

    text: str
    finished: bool = False


@saved_as("ending")
@dataclass(frozen=True)
class Ending:
    """The game is over. `cause` is "won", or a word for what went wrong."""

    cause: str
    text: str
    score: int = 0
    headline: str = ""


@saved_as("drawn_map")
@dataclass(frozen=True)
class DrawnMap:
    """A game has this resource if it began with a drawn map. `orientation` is that of its file."""

    orientation: Orientation | None = None


@saved_as("journal")
@dataclass(eq=False)
class Journal:
    """How the map was grown, so that it can grow again under other rules. Painting adds nothing to it.

    Each step of growth has a row for each child, and for each tile that stood within two hexes of one:
    (step, q, r, terrain, role). Rows from `steps` on have been undone.
    """

    rows: NDArray[np.int32] = field(default_factory=lambda: np.empty((0, 5), np.int32))
    steps: int = 0
    terrains: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.keep(self.rows)

    def keep(self, rows: NDArray[np.int32]) -> None:
        """They are read-only from here on, so that a save need not copy them."""
        self.rows, rows.flags.writeable = rows, False

    def number_of(self, terrain: str) -> int:
        if terrain not in self.terrains:
            self.terrains.append(terrain)
        return self.terrains.index(terrain)


# A bot is asked for its next command whenever play has settled. In real time, None lets a tick pass.
Bot = Callable[[], Command | None]


@dataclass(frozen=True)
class Playtest:
    """A resource. `setup(difficulty, party)` gives the commands before Start, and `turn()` how many `unit` have passed.

    The report lists every entry of `tables`, whether it mattered or not.
    """

    setup: Callable[[str | None, Sequence[str]], list[Command]]
    turn: Callable[[], int]
    tables: tuple[str, ...] = ()
    unit: str = "turns"
