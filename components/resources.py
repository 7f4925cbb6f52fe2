"""The resources that hold the game's state in any game mode.

A resource is a component of which a game has only one. Read it with `resource(Kind)`, and replace it with
`set_resource(value)`. The window's own resources are in ui/view_state.py.
"""

from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from components.grid import HexPos, Orientation, Place
from components.saving import saved_as
from components.ui.looks import Marker, Tint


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


@saved_as("tile_memory")
@dataclass(frozen=True)
class TileMemory:
    """A tile as it was when a side last saw it. A hex that had no tile is remembered with no components."""

    # This flag tells the saving code that a memory is never modified, so another thread may encode it.
    never_changes: ClassVar[bool] = True

    components: tuple[object, ...] = ()
    """The tile's `Terrain`, with its site, river, road, coat, tile states and any `Sprite` of its own."""


@saved_as("landmark_memory")
@dataclass(frozen=True)
class LandmarkMemory:
    """The look that a landmark, or an entity that only tints its place, had when a side last saw it."""

    marker: Marker | None
    tint: Tint | None


@saved_as("fog")
@dataclass
class Fog:
    """The fog of war: what one side has seen. A game without any shows every tile, and the editor never has one.

    Each faction that has an `Explorer` gets a Fog of its own, which `fog_of(faction)` returns.

    For a single fog that everybody shares, call `app.add_resource(Fog())` instead. Every `Explorer` then lifts that
    one. A gameplay system may also edit, replace or remove that resource, and the map is then redrawn.
    """

    known: set[HexPos] = field(default_factory=set)
    """The hexes that the side has ever seen. Only their tiles are drawn."""
    in_view: set[HexPos] = field(default_factory=set)
    """The hexes that the side sees now. Markers are drawn only on these, except markers with `landmark=True`."""
    stays_lifted: bool = False
    """If true, a hex that has been seen once stays in view for ever."""
    faction: str | None = None
    """The faction whose fog this is, or None for the shared resource."""
    tiles: dict[HexPos, TileMemory] = field(default_factory=dict)
    """For the engine's own use. The known tiles that have changed since the side last saw them."""
    landmarks: dict[Place, tuple[LandmarkMemory, ...]] = field(default_factory=dict)
    """For the engine's own use. The landmarks that a faction last saw on each place that is now out of its view."""


@saved_as("known_land")
@dataclass(frozen=True)
class KnownLand:
    """A resource that lets every faction know every tile as it is now, so that their fogs hide only what stands there.

    Call `app.add_resource(KnownLand())` for a board that is no secret. The landmarks that the game sets up on `Start`
    are known to all, but a later change to a landmark shows only to those who see it.
    """


@saved_as("provisional_fog")
@dataclass(frozen=True)
class ProvisionalFog:
    """A resource that says that `reveal` created the resource `Fog`, and that the game did not ask for a shared fog."""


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
    winner: str | None = None
    """In a game of several sides, the id of the one that has won: `Ending("won", "The keep falls.", winner="red")`.

    The heading then names that side, and `simulate` counts the wins of each side.
    """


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
    tells the two kinds of row apart, with the values that systems/generation/journal.py lists.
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
