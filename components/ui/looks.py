"""Drawing as plain data. A colour is "#rrggbb", "#rrggbbaa" or a name from the theme."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from components.grid import HexPos, Place, Point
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
    """On any entity with a HexPos, an Edge or a Corner: stands a `[prop.ID]` there. It glides when that changes."""

    prop: str
    color: str = "#ffffff"
    # Smaller props that stand on it, side by side.
    riders: tuple[str, ...] = ()
    # A landmark is drawn out of sight too.
    landmark: bool = False
    mirrored: bool = False
    # In hexes a second.
    speed: float = 5.5


@saved_as("coat")
@dataclass(frozen=True)
class Coat(_Colored):
    """On a tile: stains it and all that stands on it, and adds props.

    Unlike a Tint it is painted into the map, so thousands of them cost nothing from frame to frame.
    """

    color: str
    strength: float
    props: tuple[str, ...] = ()


@saved_as("tint")
@dataclass(frozen=True)
class Tint(_Colored):
    """On any entity with a HexPos, an Edge or a Corner: washes that with a colour."""

    color: str
    strength: float = 0.5


@saved_as("health_bar")
@dataclass(frozen=True)
class HealthBar(_Colored):
    """On an entity with a Marker and Health: a bar that goes with the marker."""

    color: str = "health"


@dataclass(frozen=True)
class Line(_Colored):
    """Through places, or points in world pixels. Its width is in screen pixels, and one point makes a dot."""

    points: Sequence[Place | Point]
    color: str
    width: float = 2
    closed: bool = False


@dataclass(frozen=True)
class Wash(_Colored):
    """Hexes, edges or corners filled with a colour."""

    hexes: Collection[Place]
    color: str
    strength: float = 0.5
    # Stripes keep their colour on any ground, where an even wash of red on green would look like sand.
    striped: bool = False


@dataclass(frozen=True)
class Tag(_Colored):
    """A few words in a small plate, centred on a place, or on a point in world pixels."""

    point: Place | Point
    text: str
    color: str = "text"
    # How far below that it is, in world pixels.
    drop: float = 0
    # How far it may move, in screen pixels, to keep clear of figures, panels and other tags. With no room, it goes.
    stray: float = 0
    # A prop that stands before the words.
    icon: str | None = None


@dataclass(frozen=True)
class Figure(_Colored):
    """A Marker for the view alone."""

    pos: Place
    prop: str
    color: str = "#ffffff"


@dataclass(frozen=True)
class Border(_Colored):
    """A line round some hexes, just inside them, so that a neighbour's shows too. It is open towards `joins`."""

    hexes: Collection[HexPos]
    color: str
    width: float = 3
    joins: Collection[HexPos] = ()


@dataclass(frozen=True)
class Bar(_Colored):
    """A meter under a place, or under a point in world pixels, that is `share` full."""

    point: Place | Point
    share: float
    color: str = "health"


@dataclass(frozen=True)
class Decal(_Colored):
    """A prop's picture over the markers, centred on a point in world pixels, and turned by so many radians."""

    point: Point
    prop: str
    color: str = "#ffffff"
    size: float = 1
    alpha: float = 1
    turn: float = 0


Shape = Line | Wash | Tag | Figure | Border | Bar | Decal
