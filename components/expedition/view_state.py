"""What the expedition's view remembers, and what its buttons ask for. None of it is saved."""

from dataclasses import dataclass, field

from components import HexPos, Record

SECONDS_PER_SLOT = 0.13
# Into an ending: when the camera draws back to show the land, and when the score begins.
SURVEY_SECONDS, SCORE_SECONDS = 2.0, 5.0
SKIP = "skip the roll"


@dataclass(frozen=True)
class BidFocus:
    """Spend this much Focus on the next check."""

    focus: int


@dataclass
class RollReveal:
    """How far a roll has been shown. `focus` is what the player has bid on the next."""

    focus: int = 0
    rolling: bool = False
    flipped: int = 0


@dataclass(frozen=True)
class SelectSeed:
    """Take up a seed, or put it down again."""

    seed: str


@dataclass(frozen=True)
class LookAt:
    pos: HexPos


@dataclass(frozen=True)
class HeroMove:
    """One hero's action, as a button asks for it."""

    hero: int
    action: str


@dataclass(frozen=True)
class Aim:
    """What a click would do instead of walking: plant a seed, rotated by `turns`, or make a hero's move."""

    seed: str | None = None
    turns: int = 0
    move: HeroMove | None = None

    @property
    def armed(self) -> bool:
        return self.seed is not None or self.move is not None


@dataclass
class Epilogue:
    """`seconds` is how far the ending has been shown."""

    seconds: float | None = None
    lines: dict[str, int] = field(default_factory=dict)


@dataclass
class HintState:
    hint: str | None = None
    looked: bool = False


@dataclass(frozen=True)
class PickClass:
    kind: str


@dataclass(frozen=True)
class PickDifficulty:
    level: str


@dataclass(frozen=True)
class PickWorld:
    world: str | None


@dataclass(frozen=True)
class PickRecord:
    """Set the page up as for this run."""

    record: Record


@dataclass
class NewRunForm:
    classes: tuple[str, ...] | None = None
    difficulty: str = ""
    seed: str = ""
    world: str | None = None
    fault: str | None = None
