"""What the expedition's view remembers, and what its buttons ask for. None of it is saved."""

from dataclasses import dataclass

from components import HexPos, Line
from components.ui.widgets import Bitmap

SECONDS_PER_SLOT = 0.13
SKIP = "skip the roll"


@dataclass(frozen=True)
class Bid:
    """Spend this much Focus on the next check."""

    focus: int


@dataclass
class Reveal:
    """How far a roll has been shown. `foe_health` is what the player may know so far."""

    focus: int = 0
    rolling: bool = False
    flipped: int = 0
    since_morning: float = 0
    foe_health: int = 0


@dataclass(frozen=True)
class Preview:
    """`days` says for each step in how many turns it would be taken, with the usual movement."""

    goal: HexPos | None = None
    route: tuple[HexPos, ...] = ()
    cost: float = 0
    days: tuple[int, ...] = ()


@dataclass(frozen=True)
class Arm:
    """Take up a seed, or put it down again."""

    seed: str


@dataclass
class Aim:
    """What a click would do instead of walking: plant a seed, or light a fire.

    A first click sets the seed down on `pinned`, so that Focus can be put on its children, which are then `sure`.
    """

    seed: str | None = None
    fire: bool = False
    pinned: HexPos | None = None
    sure: tuple[HexPos, ...] = ()

    @property
    def armed(self) -> bool:
        return self.fire or self.seed is not None


@dataclass(frozen=True)
class Doomed:
    """The known hexes that the Blight takes when this turn ends."""

    hexes: tuple[HexPos, ...]


SHOW, HIDE = "show the result", "look at the map"


@dataclass
class Epilogue:
    hidden: bool = False
    basis: object = None
    chart: Bitmap | None = None
    marks: tuple[Line, ...] = ()


@dataclass
class Advice:
    hint: str | None = None
    looked: bool = False


@dataclass(frozen=True)
class PickClass:
    kind: str


@dataclass(frozen=True)
class PickDifficulty:
    level: str


@dataclass
class Draft:
    classes: tuple[str, ...] | None = None
    difficulty: str = ""
    seed: str = ""
    fault: str | None = None
