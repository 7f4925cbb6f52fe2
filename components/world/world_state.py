"""Resources: the things of which a game has one."""

from dataclasses import dataclass, field

from components.grid import HexPos
from components.saving import saved_as

_ORIGIN = HexPos(0, 0)


@saved_as("seed")
@dataclass(frozen=True)
class Seed:
    text: str


@saved_as("home")
@dataclass(frozen=True)
class Home:
    """Where the camera starts, and where its home key returns."""

    pos: HexPos


@saved_as("draws")
@dataclass
class Draws:
    """How far each random stream has been drawn."""

    counts: dict[str, int] = field(default_factory=dict)


@saved_as("fog")
@dataclass
class Fog:
    """What the player knows. A game without this resource shows every tile."""

    known: set[HexPos] = field(default_factory=set)
    in_view: set[HexPos] = field(default_factory=set)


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


@saved_as("landmarks")
@dataclass(frozen=True)
class Landmarks:
    """Where a drawn map wants the start and the beacons."""

    start: HexPos | None = None
    beacons: tuple[HexPos, ...] = ()
    # Where to look for a start, if none is given.
    center: HexPos = _ORIGIN


@saved_as("drawn_map")
@dataclass(frozen=True)
class DrawnMap:
    """A game has this resource if it began with a drawn map."""
