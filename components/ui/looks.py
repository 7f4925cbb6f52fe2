"""Drawing as plain data. A colour is "#rrggbb", "#rrggbbaa" or a name from the theme."""

import re
from dataclasses import dataclass

from components.grid import HexPos, Point
from components.saving import saved_as

_COLOR = re.compile(r"[a-z_]+|#([0-9a-f]{3}|[0-9a-f]{6}|[0-9a-f]{8})", re.IGNORECASE)


class _Colored:
    """Refuses what is no colour where it is written, and not later, when it is drawn."""

    color: str

    def __post_init__(self) -> None:
        if not (isinstance(self.color, str) and _COLOR.fullmatch(self.color)):
            raise ValueError(f'{self.color!r} is not a colour: write "#rrggbb", or a name from the theme')


@saved_as("marker")
@dataclass(frozen=True)
class Marker(_Colored):
    """On any entity with a HexPos: stands a `[prop.ID]` there. It glides when the entity moves."""

    prop: str
    color: str = "#ffffff"
    # Smaller props that stand on it, side by side.
    riders: tuple[str, ...] = ()
    # A landmark is drawn out of sight too.
    landmark: bool = False


@saved_as("coat")
@dataclass(frozen=True)
class Coat(_Colored):
    """On a tile: stains it and all that stands on it, and adds props. Emit LookChanged after changing one.

    Unlike a Tint it is painted into the map, so thousands of them cost nothing from frame to frame.
    """

    color: str
    strength: float
    props: tuple[str, ...] = ()


@saved_as("tint")
@dataclass(frozen=True)
class Tint(_Colored):
    """On any entity with a HexPos: washes that hex with a colour."""

    color: str
    strength: float = 0.5


@dataclass(frozen=True)
class Line(_Colored):
    """Through points in world pixels. Its width is in screen pixels, and one point makes a dot."""

    points: tuple[Point, ...]
    color: str
    width: float = 2
    closed: bool = False


@dataclass(frozen=True)
class Wash(_Colored):
    """Hexes filled with a colour."""

    hexes: tuple[HexPos, ...]
    color: str
    strength: float = 0.5


@dataclass(frozen=True)
class Tag(_Colored):
    """A few words in a small plate, centred on a point in world pixels."""

    point: Point
    text: str
    color: str = "text"


@dataclass(frozen=True)
class Figure:
    """A `[prop.ID]` on a hex, for the view alone."""

    pos: HexPos
    prop: str


Shape = Line | Wash | Tag | Figure
