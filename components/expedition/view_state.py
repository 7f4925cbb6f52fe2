"""The state of the expedition's panels, and the requests that their buttons make. None of it is saved."""

from dataclasses import dataclass, field

from components import Record, TextField
from components.expedition.events import Plant

# This long after a run has ended, the camera zooms out to show the land.
SURVEY_SECONDS = 2.0
# The input action that skips the animation of a roll or of the ending.
SKIP = "skip the roll"
_MAX_SEED_LENGTH = 60


@dataclass(frozen=True)
class BidFocus:
    """A button's request to spend this many Focus points on the next roll. Each makes one dice slot pass."""

    focus: int


@dataclass
class RollReveal:
    """The resource for the animation that shows a roll one dice slot at a time."""

    focus: int = 0
    """The Focus that the player has chosen to spend on the next roll."""
    rolling: bool = False
    """Whether the animation is running."""
    flipped: int = 0
    """The number of dice slots that have been shown."""


@dataclass(frozen=True)
class SelectSeed:
    """A button's request to select a seed card for planting, or to deselect it."""

    seed: str


@dataclass(frozen=True)
class HeroMove:
    """One combat move of one hero. A button sends this to select the move. `hero` is an index in `heroes()`."""

    hero: int
    action: str


@dataclass(frozen=True)
class Aim:
    """The resource with the selected seed card or combat move. A click on the map then uses it, instead of walking."""

    seed: str | None = None
    turns: int = 0
    """The rotation of the patch of land that the selected seed card would grow, in steps of 60 degrees."""
    move: HeroMove | None = None

    @property
    def armed(self) -> bool:
        """Whether a seed card or a combat move is selected."""
        return self.seed is not None or self.move is not None


@dataclass
class Epilogue:
    """The resource for the animation that follows the end of a run."""

    seconds: float | None = None
    """The time for which the animation has run. It is None until the run ends."""
    lines: dict[str, int] = field(default_factory=dict)
    """The text of each line of the score, with its points."""
    opened_level: int | None = None
    """The level of the ladder that this run's win has opened, if any."""


@dataclass
class HintState:
    """The resource that says which tutorial hint is on the screen."""

    hint: str | None = None
    planting: Plant | None = None
    """The planting that the hint suggests."""


@dataclass(frozen=True)
class PickClass:
    """A request from the "new run" menu page to add a hero class to the party, or to take it out."""

    kind: str


@dataclass(frozen=True)
class PickDifficulty:
    """A request from the "new run" menu page to choose a difficulty."""

    difficulty: str


@dataclass(frozen=True)
class PickLevel:
    """A request to choose a level of the ladder on the "new run" menu page."""

    level: int


@dataclass(frozen=True)
class PickWorld:
    """A request from the "new run" menu page to choose a world. None is the base game's world."""

    world: str | None


@dataclass(frozen=True)
class PickRecord:
    """A request from the "new run" menu page to reuse the world seed, world, difficulty and level of a best run."""

    record: Record


@dataclass
class NewRunForm:
    """The resource that holds what the player has chosen so far on the "new run" menu page."""

    classes: tuple[str, ...] | None = None
    difficulty: str = ""
    level: int | None = None
    """The level of the ladder. It is None until the page first opens, and then starts as the highest open level."""
    seed: TextField = field(default_factory=lambda: TextField(_MAX_SEED_LENGTH))
    world: str | None = None
    error: str | None = None
    """An error message that replaces the menu page's contents if no run can start under the current rules."""
