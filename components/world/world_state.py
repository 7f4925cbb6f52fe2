"""Resources: the things of which a game has one."""

from dataclasses import dataclass, field

from components.grid import HexPos

_ORIGIN = HexPos(0, 0)


@dataclass(frozen=True)
class Seed:
    text: str


@dataclass(frozen=True)
class Home:
    """Where the camera starts, and where its home key returns."""

    pos: HexPos


@dataclass
class Draws:
    """How far each random stream has been drawn."""

    counts: dict[str, int] = field(default_factory=dict)


@dataclass
class Fog:
    """What the player knows. A game without this resource shows every tile."""

    known: set[HexPos] = field(default_factory=set)
    in_view: set[HexPos] = field(default_factory=set)


@dataclass(frozen=True)
class Daylight:
    """Multiplies the colours of what is in view."""

    color: str = "#ffffff"


@dataclass(frozen=True)
class Caption:
    """What a list of saves says about this game."""

    text: str
    finished: bool = False


@dataclass(frozen=True)
class Landmarks:
    """Where a drawn map wants the start and the beacons."""

    start: HexPos | None = None
    beacons: tuple[HexPos, ...] = ()
    # Where to look for a start, if none is given.
    center: HexPos = _ORIGIN


@dataclass(frozen=True)
class DrawnMap:
    """A game has this resource if it began with a drawn map."""
