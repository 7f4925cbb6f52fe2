"""Things to draw on the map, as plain data: components that give an entity a look, and shapes that overlays yield.

All are frozen, so to change a look, add a new component. A colour is "#rrggbb", "#rrggbbaa" or a name from the theme,
such as "accent" or "danger".
"""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from components.grid import HexPos, Place, Point
from components.saving import saved_as

_COLOR_PATTERN = re.compile(r"[a-z_]+|#([0-9a-f]{3}|[0-9a-f]{6}|[0-9a-f]{8})", re.IGNORECASE)


class _Colored:
    """A base class that checks `color` on creation, so that the traceback points at the line with the mistake."""

    color: str

    def __post_init__(self) -> None:
        if not (isinstance(self.color, str) and _COLOR_PATTERN.fullmatch(self.color)):
            raise ValueError(f'{self.color!r} is not a colour: write "#rrggbb", or a name from the theme')


@saved_as("marker")
@dataclass(frozen=True)
class Marker(_Colored):
    """A component that draws a picture, such as a unit or a building, on the entity's `HexPos`, `Edge` or `Corner`.

    When the entity moves, the marker follows with a hopping animation, or moves at once if it has fallen far behind.
    Markers that share a place shrink and stand side by side. An entity has only one marker, so make another entity for
    a second one. To draw a picture without an entity, yield a `Figure` from an overlay.

        esper.create_entity(HexPos(2, 0), Marker("pawn", "#3d8bff"))
    """

    prop: str
    """The id of a `[prop.ID]` table. With an unknown id, such as "", the marker is a dot, or a bar on an edge.

    On an edge, a prop with `flat = true` is turned to lie along it, so draw such a picture from left to right.
    """
    color: str = "#ffffff"
    """A colour that multiplies the picture. A picture drawn in greys can thus be tinted with each player's colour."""
    riders: tuple[str, ...] = ()
    """The ids of smaller props that stand side by side on top of `prop`, as the heroes do on the party's marker."""
    landmark: bool = False
    """If true, the marker never shrinks, stands behind other markers, and shows on explored hexes out of sight too."""
    mirrored: bool = False
    """If true, the picture faces the other way."""
    speed: float = 5.5
    """How fast the marker follows its entity, in hexes per second."""


@saved_as("coat")
@dataclass(frozen=True)
class Coat(_Colored):
    """A component for a tile that stains the ground and its props with a colour, by a `strength` from 0 to 1.

    Unlike a `Tint`, a coat is painted into the map once, so thousands of them cost nothing per frame.
    """

    color: str
    strength: float
    props: tuple[str, ...] = ()
    """The ids of extra props that stand on the tile."""


@saved_as("tint")
@dataclass(frozen=True)
class Tint(_Colored):
    """A component that lays a translucent colour over the entity's place, with an opacity `strength` from 0 to 1.

    It fills a `HexPos`, and draws a band on an `Edge` or a spot on a `Corner`. It is drawn anew in each frame, so use
    a `Coat` for many tiles. To colour places without an entity, yield a `Wash` from an overlay.
    """

    color: str
    strength: float = 0.5


@saved_as("health_bar")
@dataclass(frozen=True)
class HealthBar(_Colored):
    """A component for an entity that has a `Marker` and `Health`. It draws a health bar that moves with the marker."""

    color: str = "health"


@dataclass(frozen=True)
class Line(_Colored):
    """A shape: a line through `points`, which are places or points in world pixels. A single point makes a dot.

    For example, `Line(edge.corners, "accent")` runs along an edge.
    """

    points: Sequence[Place | Point]
    color: str
    width: float = 2
    """The width in screen pixels, whatever the zoom."""
    closed: bool = False
    """If true, the last point is joined to the first."""


@dataclass(frozen=True)
class Wash(_Colored):
    """A shape that fills hexes, edges or corners with a translucent colour, with an opacity `strength` from 0 to 1."""

    hexes: Collection[Place]
    color: str
    strength: float = 0.5
    striped: bool = False
    """If true, hexes get stripes. Stripes keep their colour, whereas a translucent red over green looks like sand."""


@dataclass(frozen=True)
class Tag(_Colored):
    """A shape: a short text label on a small background, centred on a place or on a point in world pixels."""

    point: Place | Point
    text: str
    color: str = "text"
    drop: float = 0
    """How many world pixels below `point` the tag is drawn. With 90, it is below any figure on the hex."""
    stray: float = 0
    """How many screen pixels the tag may move to keep clear of figures, panels, the hovered hex and other tags.

    If `stray` is above 0 and there is no free spot within that distance, the tag is not drawn.
    """
    icon: str | None = None
    """The id of a prop that is drawn before the words."""


@dataclass(frozen=True)
class Badge(_Colored):
    """A shape: a number or a few icons, drawn with a dark outline right on a figure, such as "−2" or a skull.

    Unlike a `Tag`, a badge never moves aside, so it cannot end up on another figure. Badges that have the same `point`
    and `drop` are stacked.

        Badge(drawn_at(troll), "−2", "danger")
    """

    point: Place | Point
    text: str = ""
    color: str = "text"
    icons: tuple[str, ...] = ()
    """The ids of props that are drawn before the text, such as "icon_health" or "icon_skull"."""
    drop: float = -75
    """How many world pixels below `point` the badge is drawn. The default is a figure's head, and 44 is its feet."""
    style: str = "badge"
    """A text style of the theme. "tag" is smaller than the default."""
    hint: str | None = None
    """Text that replaces the tooltip while the pointer is on the badge."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.icons, str):
            raise TypeError(f'icons takes a tuple of ids, as in icons=("{self.icons}",).')


@dataclass(frozen=True)
class Countdown(_Colored):
    """A shape: a dial that is pinned to a place, and counts the turns until something happens there.

    The dial keeps clear of figures, panels, trails and tendrils, and fades over a `Ghost`. If its place is outside the
    window, it waits at the window's edge.

    Its caption is the word given to `App.set_turn_word`.

        Countdown(village, 4, "danger", change=2)
    """

    point: Place | Point
    turns: int
    color: str = "accent"
    change: int = 0
    """The turns that a previewed action would add or take away. They are shown beside the dial, as in "+2"."""
    is_change_bad: bool = False
    """If true, the change gets a warning sign."""
    is_urgent: bool = False
    """If true, the dial gets a red face and a bright ring."""
    icon: str | None = None
    """The id of a prop that is drawn on the dial's rim, to say what is at stake."""
    drop: float = -290
    """How many world pixels below `point` the dial is drawn if there is room. The default is above a figure."""
    size: float = 1
    """A factor for the dial's size. Raise it for a moment to make the dial jump."""
    hint: str | None = None
    """Text that replaces the tooltip while the pointer is on the dial."""


@dataclass(frozen=True)
class Arrow(_Colored):
    """A shape: an outlined arrow through two or more places. It stops short of a figure on the last one."""

    points: Sequence[Place | Point]
    color: str
    width: float = 3
    """The width in screen pixels, whatever the zoom."""
    dashed: bool = False
    """If true, the shaft is dashed. Use it to tell two kinds of arrow apart without relying on colour."""


@dataclass(frozen=True)
class Trail(_Colored):
    """A shape: a course through two or more places, along which small arrowheads drift.

    The arrowheads are half a turn apart, so they crowd together where the course is slow.
    """

    points: Sequence[Place | Point]
    color: str
    step_turns: Sequence[float] = ()
    """How many turns each step from one point to the next takes. Without these numbers, every step takes one turn."""
    width: float = 3
    """The width of an arrowhead's strokes in screen pixels, whatever the zoom."""
    band: str = "ink"
    """The colour of the line on which the arrowheads drift."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not all(0 <= turns < math.inf for turns in self.step_turns):
            raise ValueError(f"A trail's step_turns must be finite and not negative: {self.step_turns}")
        steps = len(self.points) - 1
        if self.step_turns and len(self.step_turns) != steps:
            raise ValueError(f"This trail has {steps} steps, but step_turns has {len(self.step_turns)} numbers.")


@dataclass(frozen=True)
class Tendril(_Colored):
    """A shape: a thorny, writhing stem through two or more places. Pulses of the colour `glow` run to its tip."""

    points: Sequence[Place | Point]
    color: str
    glow: str
    width: float = 56
    """The width in world pixels."""


@dataclass(frozen=True)
class Figure(_Colored):
    """A shape that looks like a `Marker` but needs no entity, such as the ghost of a building that is being placed."""

    pos: Place
    prop: str
    color: str = "#ffffff"


@dataclass(frozen=True)
class Ghost:
    """A shape: a pale copy of an entity's `Marker`, which shows where the entity would stand after a move."""

    entity: int
    place: Place


@dataclass(frozen=True)
class Border(_Colored):
    """A shape: the outline of a territory. It runs just inside `hexes`, so adjacent borders do not overlap."""

    hexes: Collection[HexPos]
    color: str
    width: float = 3
    """The width in screen pixels, whatever the zoom."""
    joins: Collection[HexPos] = ()
    """Neighbouring hexes outside the territory. No outline is drawn along the edges that it shares with them."""


@dataclass(frozen=True)
class Bar(_Colored):
    """A shape: a small meter under a place or a point in world pixels. `share` says how full it is, from 0 to 1."""

    point: Place | Point
    share: float
    color: str = "health"


@dataclass(frozen=True)
class Decal(_Colored):
    """A shape: the picture of a prop, drawn over the markers and centred on a point in world pixels."""

    point: Point
    prop: str
    color: str = "#ffffff"
    """A colour that multiplies the picture."""
    size: float = 1
    """A factor for the prop's own size."""
    alpha: float = 1
    """The opacity, from 0 to 1."""
    rotation: float = 0
    """The angle by which the picture is turned, in radians."""


Shape = Line | Wash | Tag | Figure | Border | Bar | Decal | Arrow | Ghost | Badge | Countdown | Trail | Tendril
"""Anything that a function given to `app.add_overlay` may yield. Shapes are drawn over the map for one frame.

A shape's colour is "#rrggbb", "#rrggbbaa" or a name from the theme, such as "text", "accent", "danger" or "good".
In world pixels a hex is 240 wide and y points up. `surface(place)` gives the point at which a place is drawn.
A plain tuple such as `(2, 0)` is a point in world pixels, so write `HexPos(2, 0)` for a hex.
"""
