"""The window's own resources. None of them changes play, and none is saved with it."""

from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from components.grid import Corner, Edge, HexPos, Layout, Place, Point
from components.messages import Animate, FloatingText
from components.ui.camera import Rect

T = TypeVar("T")


@dataclass
class Clock:
    """Seconds since the view opened. Play never reads it. After `awake_until`, the window may stop drawing."""

    now: float = 0
    awake_until: float = 2

    def stay_awake(self, seconds: float = 1) -> None:
        self.awake_until = max(self.awake_until, self.now + seconds)


class Hotspot(NamedTuple):
    """A panel (action None) or a button, in screen points. Each takes the clicks on it.

    The pointer still hovers over the map through a panel that is not `solid`, so that the panel can step aside.
    """

    area: Rect
    action: object = None
    key: str | None = None
    hint: str | None = None
    solid: bool = True


@dataclass
class Hotspots:
    """What the last frame drew, from back to front. While a panel is modal, only its own buttons are here."""

    spots: list[Hotspot] = field(default_factory=list)
    modal: str | None = None
    first: object = None
    otherwise: object = None
    outside: object = None
    takes_text: bool = False
    # Each panel that was wanted, with its place, and whether it had to give way.
    panels: list[tuple[Rect, bool]] = field(default_factory=list)


@dataclass
class LastClick:
    """It `had_effect` if a command, another page or another game has followed it."""

    time: float
    point: Point | None
    on_panel: bool = False
    had_effect: bool = False


@dataclass
class Pointer:
    """`point` is on the screen, or None outside the window. `cursor` is the hex that the keyboard points at."""

    point: Point | None = None
    cursor: HexPos | None = None
    over_panel: bool = False
    spot: Hotspot | None = None
    # The button that has the keyboard, in a modal panel.
    focus: Hotspot | None = None
    by_keyboard: bool = False
    last_click: LastClick | None = None


@dataclass
class Hover:
    """What lies under the pointer: the world point, its hex, and that hex again if it has a known tile.

    `target` is the hex, edge or corner that a click would take.
    """

    point: Point | None = None
    pos: HexPos | None = None
    tile: HexPos | None = None
    target: Place | None = None
    layout: Layout | None = None

    @property
    def edge(self) -> Edge | None:
        return self.layout.pick_edge(*self.point) if self.layout and self.point else None

    @property
    def corner(self) -> Corner | None:
        return self.layout.pick_corner(*self.point) if self.layout and self.point else None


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
    # This frame's typing, with "\b" for Backspace.
    typed: str = ""
    # The diagram that has the hovered tile to itself, if any.
    diagram: str | None = None
    # The binding that the next key is for.
    rebinding: str | None = None
    # While it is set, dragging with the left button does not pan, but holds the binding of "Click".
    drag_paints: bool = False

    def ask(self, action: object, point: Point | None = None) -> None:
        """A plain tuple asks for each of its actions."""
        for each in action if type(action) is tuple else (action,):
            self.intents.append(Intent(each, point))
            if isinstance(each, str):
                self.switched_on ^= {each}

    def pressed(self, name: str) -> bool:
        return any(intent.action == name for intent in self.intents)

    def asked(self, kind: type[T]) -> list[T]:
        return [intent.action for intent in self.intents if isinstance(intent.action, kind)]


class Tween(NamedTuple):
    """Fractional axial coordinates, how high it has hopped, and how high the ground is drawn there."""

    q: float
    r: float
    hop: float
    lift: float

    def point(self, layout: Layout) -> Point:
        x, y = layout.to_pixels(self.q, self.r)
        return x, y + self.lift


@dataclass
class Tweens:
    """Where each marked entity is drawn. `nudges` move a marker, or its rider of that prop, in world pixels."""

    places: dict[int, Tween] = field(default_factory=dict)
    nudges: dict[tuple[int, str | None], Point] = field(default_factory=dict)


@dataclass
class Shown:
    """What the last frame drew, in the window's physical pixels. `free` is the part between the panels."""

    figures: dict[int, Rect] = field(default_factory=dict)
    landmarks: dict[int, Rect] = field(default_factory=dict)
    tags: list[Rect] = field(default_factory=list)
    free: Rect | None = None
    # The lines of text for which there was too little room.
    cut: list[str] = field(default_factory=list)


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
    """Passing lines with the time at which each goes, problems that stay until mended, and sounds to play."""

    passing: dict[str, float] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)
    # The problems that the player has hidden. One shows again when its text changes.
    hidden: dict[str, str] = field(default_factory=dict)
    sounds: list[str] = field(default_factory=list)
    # Each with the time at which it came.
    floating: list[tuple[float, FloatingText]] = field(default_factory=list)
    # Those that the view has asked for in this frame, each with its delay, and when the last blow lands.
    animations: list[tuple[float, Animate]] = field(default_factory=list)
    impact: float = 0
