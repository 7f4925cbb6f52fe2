"""The resources that hold the game's state in any game mode.

A resource is a component of which a game has only one. Read it with `resource(Kind)`, and replace it with
`set_resource(value)`. The window's own resources are in ui/view_state.py.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from components.grid import HexPos, Orientation
from components.saving import saved_as


@saved_as("seed")
@dataclass(frozen=True)
class Seed:
    """A resource with the game's random seed, as text. The world and every random stream follow from it."""

    text: str


@saved_as("draws")
@dataclass
class Draws:
    """A resource that counts the draws from each named random stream, so that a loaded game resumes every stream."""

    counts: dict[str, int] = field(default_factory=dict)


@saved_as("turn")
@dataclass(frozen=True)
class Turn:
    """A resource with the number of the current turn, and the progress of the processing at the end of that turn."""

    number: int = 1
    """The first turn is 1."""
    is_ending: bool = False
    """True from the call of `end_turn()` until every system has seen `TurnEnded`."""
    stage: str | None = None
    """The name of the end-of-turn `Stage` that is running, such as "rest", or None if no stage is running."""


@saved_as("ticks")
@dataclass
class Ticks:
    """A resource that counts the `Tick` commands of a real-time game, including the one that is being handled."""

    count: int = 0


@saved_as("home")
@dataclass(frozen=True)
class Home:
    """A resource with the hex on which the camera starts, and to which the home key returns it."""

    pos: HexPos
    radius: int | None = None
    """If given, the camera zooms to show this many hexes around `pos`."""


@saved_as("fog")
@dataclass
class Fog:
    """A resource for the fog of war. A game without it shows every tile, and the editor never has it.

    To get fog, call `app.add_resource(Fog())` and give some actors the tag `Explorer`, or call `reveal(hexes)`.
    A gameplay system may also edit, replace or remove this resource, and the map is then redrawn.
    """

    known: set[HexPos] = field(default_factory=set)
    """The hexes that the player has ever seen. Only their tiles are drawn."""
    in_view: set[HexPos] = field(default_factory=set)
    """The hexes that the player sees now. Markers are drawn only on these, except markers with `landmark=True`."""
    stays_lifted: bool = False
    """If true, a hex that has been seen once stays in view for ever."""


@saved_as("daylight")
@dataclass(frozen=True)
class Daylight:
    """A resource that tints the land in view, as at dusk. `color` multiplies the land's own colours."""

    color: str = "#ffffff"


@saved_as("caption")
@dataclass(frozen=True)
class Caption:
    """A resource with the text that the list of saves shows for this game."""

    text: str
    finished: bool = False
    """If true, Continue on the title screen skips this save. A game with an `Ending` always counts as finished."""


@saved_as("ending")
@dataclass(frozen=True)
class Ending:
    """A resource that says that the game is over. `set_resource(Ending("won", "The isle is yours."))` ends a game.

    The window then sends no more commands or ticks, and opens the menu page `END_PAGE`.
    """

    cause: str
    """The word "won" for a victory. `simulate` counts any other word as a kind of defeat."""
    text: str
    """A sentence for the player."""
    score: int = 0
    headline: str = ""
    """A heading, such as "A draw", to show in place of "Victory" or "Game over"."""


@saved_as("drawn_map")
@dataclass(frozen=True)
class DrawnMap:
    """A resource that a game has only if it began on a drawn map. `orientation` is that of the map's file."""

    orientation: Orientation | None = None


@saved_as("journal")
@dataclass(eq=False)
class Journal:
    """The editor's record of the order in which tiles grew, so that the map can be regrown when the rules change.

    Painted tiles are not recorded as growth.
    """

    rows: NDArray[np.int32] = field(default_factory=lambda: np.empty((0, 5), np.int32))
    """Rows of (step, q, r, terrain, role), where `step` numbers one batch of growth.

    A step has a row for each tile that it grew, and a row for each existing tile within two hexes of those. `role`
    tells the two kinds of row apart, with the values that systems/generation/spawn_points.py lists.
    """
    steps: int = 0
    """How many steps of growth the map has now. Rows of later steps have been undone, and are kept for redo."""
    terrains: list[str] = field(default_factory=list)
    """Terrain ids. The terrain in a row is an index into this list."""

    def __post_init__(self) -> None:
        self.set_rows(self.rows)

    def set_rows(self, rows: NDArray[np.int32]) -> None:
        """Replaces the rows, and makes the new array read-only so that saving need not copy it."""
        rows.flags.writeable = False
        self.rows = rows

    def terrain_index(self, terrain: str) -> int:
        """Returns the index of a terrain id in `terrains`, and adds the id if it is new."""
        if terrain not in self.terrains:
            self.terrains.append(terrain)
        return self.terrains.index(terrain)


@saved_as("unknown_components")
@dataclass
class UnknownComponents:
    """An entity's saved components that no running code can decode, such as those of a mod that is switched off.

    They stay encoded, and are written unchanged to the next save.
    """

    components: list[Any]
