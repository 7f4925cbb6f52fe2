"""The window's own resources. None of them changes play, and none is saved with it."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict

from components.grid import HexPos, Orientation, Point

Picker = Literal["rounding", "table"]


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    orientation: Orientation = "pointy"
    picker: Picker = "rounding"


@dataclass
class Clock:
    """Seconds since the view opened. Play never reads it."""

    now: float = 0


@dataclass
class Pointer:
    """`point` is on the screen. It is None when the pointer has left the window."""

    point: Point | None = None
    over_panel: bool = False
    button_action: object = None


@dataclass
class Hover:
    """What lies under the pointer: the world point, its hex, and that hex again if it has a known tile."""

    point: Point | None = None
    pos: HexPos | None = None
    tile: HexPos | None = None


class Intent(NamedTuple):
    """A binding's name or a button's action, with the world point that the pointer was on."""

    action: object
    point: Point | None


@dataclass
class Controls:
    """What was asked for this frame, which bindings are held, and which were pressed an odd number of times."""

    intents: list[Intent] = field(default_factory=list)
    held: set[str] = field(default_factory=set)
    switched_on: set[str] = field(default_factory=set)
    # The diagram that has the hovered tile to itself, if any.
    diagram: str | None = None

    def pressed(self, name: str) -> bool:
        return any(intent.action == name for intent in self.intents)


class Rect(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    def holds(self, point: Point) -> bool:
        return self.left <= point[0] < self.right and self.bottom <= point[1] < self.top

    def joined(self, other: "Rect") -> "Rect":
        return Rect(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))


@dataclass
class Hotspots:
    """Where the last frame drew panels (action None) and their buttons, from back to front."""

    areas: list[tuple[Rect, object]] = field(default_factory=list)


@dataclass
class Glides:
    """Where each marked entity is drawn, in fractional axial coordinates, and how high it has hopped."""

    places: dict[int, tuple[float, float, float]] = field(default_factory=dict)


@dataclass
class Playback:
    """Whether the play phases run, and each system's time in seconds, in running order."""

    paused: bool = False
    single_step: bool = False
    # After a fault, play stays paused.
    halted: bool = False
    times: dict[tuple[str, str], float] = field(default_factory=dict)

    @property
    def running(self) -> bool:
        return not self.halted and (self.single_step or not self.paused)


@dataclass
class Notices:
    """Passing lines with the time at which each goes, and problems that stay until they are mended."""

    passing: dict[str, float] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)
