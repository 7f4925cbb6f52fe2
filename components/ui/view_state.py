"""The resources that exist only for the window. None of them affects the game's state, and none is saved.

camera.py explains world pixels, logical pixels and physical pixels.
"""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from components.grid import Corner, Edge, HexPos, Layout, Place, Point
from components.messages import Animate, FloatingText
from components.ui.camera import Rect
from components.ui.input import TextEdit
from components.ui.looks import Badge, Countdown, Tag
from components.ui.widgets import EditText

T = TypeVar("T")

# Waves, flames and the like keep moving for this long after everything else has stopped, and slow down towards the end.
_AMBIENT_SECONDS = 2.5
_AMBIENT_SLOWDOWN_SECONDS = 1.5
_AMBIENT_STEP_SECONDS = 0.05


@dataclass
class Clock:
    """A resource with the real time, for drawing, input and animations. Gameplay systems must never read it."""

    now: float = 0
    """The seconds since the window began to show this game."""
    awake_until: float = 2
    """The time after which the window may stop drawing, until there is new input."""
    _ambient_time: float = field(default=0, init=False)
    _ambient_until: float = field(default=0, init=False)

    def stay_awake(self, seconds: float = 1) -> None:
        """Keeps the window drawing frames for at least this long. Call it in each frame of an animation."""
        self.awake_until = max(self.awake_until, self.now + seconds)

    def ambient_time(self) -> float:
        """Returns the time in seconds for a motion that only decorates, such as a wave or a pulsing glow.

        This time slows to a halt soon after the player's last input, so that the window can rest. It stands still if
        the player has chosen reduced motion. Unlike a motion that reads `now`, such a motion needs no `stay_awake`.
        """
        if self.now < self._ambient_until:
            self.stay_awake(_AMBIENT_STEP_SECONDS)
        return self._ambient_time

    def advance_ambient_time(self, dt: float) -> None:
        """For the engine's own use. Moves `ambient_time` on by one frame."""
        # Decorations keep the window awake only one short step ahead. A later `awake_until` means that something else
        # is moving, so the game is not idle.
        if self.awake_until > self.now + 2 * _AMBIENT_STEP_SECONDS:
            self._ambient_until = self.now + _AMBIENT_SECONDS
        speed = (self._ambient_until - self.now) / _AMBIENT_SLOWDOWN_SECONDS
        self._ambient_time += dt * min(1, max(0, speed))


@dataclass(frozen=True)
class Viewer:
    """The resource that `view_as` sets. It names the faction whose fog the window shows, or None for no fog."""

    faction: str | None


class Hotspot(NamedTuple):
    """The area of a panel or a button on the screen, in logical pixels. Clicks on it do not reach the map."""

    area: Rect
    action: object = None
    """The button's action. It is None for a panel's background, and for a button that is disabled."""
    key: str | None = None
    hint: str | None = None
    solid: bool = True
    """If false, the hex beneath this area still counts as hovered, so that the panel can move aside to reveal it."""


@dataclass
class Hotspots:
    """A resource with the clickable areas that the last frame drew. The input system reads it.

    `modal`, `first`, `otherwise` and `outside` are copied from the modal Panel, if one is open.
    """

    spots: list[Hotspot] = field(default_factory=list)
    """The areas, from back to front. While a modal panel is open, only its own buttons have actions."""
    modal: str | None = None
    first: object = None
    otherwise: object = None
    outside: object = None
    panels: list[tuple[Rect, bool]] = field(default_factory=list)
    """For every panel: its area, and whether it was hidden because a panel on a higher layer overlapped it."""

    @property
    def text_field(self) -> Hotspot | None:
        """The text field of the open modal panel, if it has one."""
        return next((spot for spot in self.spots if isinstance(spot.action, EditText)), None) if self.modal else None


@dataclass
class LastClick:
    """The previous mouse click, which is kept in order to recognise the second half of a double click."""

    time: float
    point: Point | None
    on_panel: bool = False
    had_effect: bool = False
    """True if the click was followed by a command, a change of menu page, or a switch to another game."""


@dataclass
class Pointer:
    """A resource that says where the mouse and the keyboard point. For the place on the map, see `Hover`."""

    point: Point | None = None
    """The mouse's position in logical pixels from the window's bottom left, or None if it is outside the window."""
    cursor: HexPos | None = None
    """The hex of the keyboard's cursor, which W, A, S and D move, or None while the mouse is in use."""
    over_panel: bool = False
    """True if the mouse is over a panel, and so not over the map."""
    spot: Hotspot | None = None
    """The panel or button under the mouse. For a button, `spot.action` is its action and `spot.hint` its hint."""
    focus: Hotspot | None = None
    """The button that has the keyboard focus in a modal panel."""
    by_keyboard: bool = False
    """True if the player last chose a button by keyboard. The button in `focus` is then highlighted, and not `spot`."""
    last_click: LastClick | None = None
    """For the engine's own use. The previous click, by which the input system recognises a double click."""


@dataclass
class Hover:
    """A resource that says what lies under the pointer on the map. Over a panel, there is no point or hex."""

    point: Point | None = None
    """The pointer's position in world pixels."""
    pos: HexPos | None = None
    """The hex under the pointer, whether or not it has a tile."""
    tile: HexPos | None = None
    """Equal to `pos` if that hex has a tile which the player has discovered, and otherwise None."""
    target: Place | None = None
    """The hex, edge or corner that a click would act on."""
    layout: Layout | None = None
    """For the engine's own use. The hex layout that the properties `edge` and `corner` use to find their results."""

    @property
    def edge(self) -> Edge | None:
        """Returns the hex edge nearest to the pointer, or None if the pointer is not over the map."""
        return self.layout.pick_edge(*self.point) if self.layout and self.point else None

    @property
    def corner(self) -> Corner | None:
        """Returns the hex corner nearest to the pointer, or None if the pointer is not over the map."""
        return self.layout.pick_corner(*self.point) if self.layout and self.point else None


class Intent(NamedTuple):
    """A request that the player made with a key or a click. The picking system may turn it into a command."""

    action: object
    """The name of a key binding, or the action of a button."""
    point: Point | None
    """Where the pointer was at that moment, in world pixels."""


@dataclass
class Controls:
    """A resource with what the player's keys and clicks ask for in this frame. Systems of the interface read it.

    A key binding needs no command if your code only checks it here, as with `pressed(name)`. Its name must still differ
    from those of the built-in bindings, such as "pause" and "menu".
    """

    intents: list[Intent] = field(default_factory=list)
    """This frame's requests in order, each with its `action` and the pointer's `point` in world pixels."""
    held: set[str] = field(default_factory=set)
    """The names of the bindings whose keys are down."""
    switched_on: set[str] = field(default_factory=set)
    """The names of the bindings that have been pressed an odd number of times. Use it to make a key a toggle."""
    text_edits: list[TextEdit] = field(default_factory=list)
    """What was typed into the open panel's text field in this frame. Pass it to `TextField.apply`."""
    diagram: str | None = None
    """The name of the debug diagram that is open on the hovered tile, if any. It hides the game's previews."""
    rebinding: str | None = None
    """For the engine's own use. The name of the binding that gets the next key, while the player is changing a key."""
    drag_paints: bool = False
    """If true, a drag with the left button counts as holding the "Click" binding, as for a brush, and does not pan."""

    def ask(self, action: object, point: Point | None = None) -> None:
        """Requests an action as if the player had asked for it, at a `point` in world pixels.

        `action` is the name of a binding, the action of a button, or a plain tuple of several of those.
        """
        actions = action if type(action) is tuple else (action,)
        for single_action in actions:
            self.intents.append(Intent(single_action, point))
            if isinstance(single_action, str):
                self.switched_on ^= {single_action}

    def pressed(self, name: str) -> bool:
        """Returns whether the named binding was triggered in this frame."""
        return any(intent.action == name for intent in self.intents)

    def asked(self, kind: type[T]) -> list[T]:
        """Returns the button actions of the class `kind` that the player has triggered in this frame."""
        return [intent.action for intent in self.intents if isinstance(intent.action, kind)]


@dataclass
class Menu:
    """A resource with the menu pages that are open. A page is a modal panel that was added with `app.add_page`."""

    pages: list[str] = field(default_factory=list)
    """The names of the open pages. The last one is in front."""
    scroll: int = 0
    """The index of the first visible item, on a menu page whose list is too long to fit."""
    subject: Any = None
    """The value passed as `subject` to the latest `Open` action that had one, such as the hex that was clicked."""

    @property
    def front(self) -> str | None:
        """Returns the name of the menu page in front, or None if no page is open."""
        return self.pages[-1] if self.pages else None


@dataclass
class Worlds:
    """A resource that lists the installed mods which provide a world that `NewGame` can start in.

    The list is filled when the player opens a menu page that was added with `app.add_page(..., sets_up=mode)`.
    """

    offered: dict[str, tuple[str, str]] = field(default_factory=dict)
    """The (name, description) of each world, by the id of its mod."""
    played: str | None = None
    """The id of the mod in whose world the current game began, or None for the usual world."""


class Tween(NamedTuple):
    """The position, in fractional axial coordinates, at which a marker is drawn as it moves towards its entity."""

    q: float
    r: float
    hop: float
    """The height of the marker's hop, from 0 on the ground to 1 at the top."""
    lift: float
    """How many world pixels the ground is raised there by the terrain's height."""

    def point(self, layout: Layout) -> Point:
        """Returns the point on the ground beneath the marker, in world pixels."""
        x, y = layout.to_pixels(self.q, self.r)
        return x, y + self.lift


@dataclass
class Tweens:
    """A resource that says where each entity's marker is drawn in this frame."""

    places: dict[int, Tween] = field(default_factory=dict)
    nudges: dict[tuple[int, str | None], Point] = field(default_factory=dict)
    """Offsets in world pixels by which animations, such as a lunge or a shake, displace markers.

    Each key is (entity, prop). The prop is one of `Marker.riders`, or None if the whole marker is displaced.
    """


@dataclass
class Shown:
    """A resource that says where the last frame drew things, as rectangles in the window's physical pixels."""

    figures: dict[int, Rect] = field(default_factory=dict)
    """The area that each marker covers, keyed by entity. The markers in `landmarks` are left out."""
    landmarks: dict[int, Rect] = field(default_factory=dict)
    """The area of each marker that has `landmark=True` and whose entity has no `Health`, keyed by entity."""
    labels: list[tuple[Tag | Badge | Countdown, Rect]] = field(default_factory=list)
    """Each label on the map, with its area. A label's `point` is in world pixels."""
    free: Rect | None = None
    """The part of the window that is free between the panels."""
    truncated_texts: list[str] = field(default_factory=list)
    """For the engine's own use. The texts of the labels that were cut short for lack of room."""


@dataclass
class Playback:
    """A resource for the debug keys. It says whether the game is paused, and how long each system takes."""

    paused: bool = False
    single_step: bool = False
    """If true, the game runs for one frame although it is paused."""
    halted: bool = False
    """True after a gameplay system has raised an exception. The game then cannot be resumed."""
    is_timing: bool = False
    """True while the inspector is open. Only then are `times` measured."""
    times: dict[tuple[str, str], float] = field(default_factory=dict)
    """The seconds that each system took, keyed by (phase, system name), in running order."""

    @property
    def running(self) -> bool:
        """Returns whether the gameplay phases, "rules" and "generation", run in this frame."""
        return not self.halted and (self.single_step or not self.paused)


@dataclass
class Notices:
    """A resource that queues what the window tells the player: messages, floating text, sounds and animations."""

    short_lived: dict[str, float] = field(default_factory=dict)
    """Short-lived messages, each with the Clock time at which it disappears."""
    problems: dict[str, str] = field(default_factory=dict)
    """Error messages, keyed by title. They stay on the screen until their cause is fixed."""
    hidden: dict[str, str] = field(default_factory=dict)
    """The error messages that the player has dismissed, keyed by title. One shows again if its text changes."""
    sounds: list[str] = field(default_factory=list)
    floating: list[tuple[float, FloatingText]] = field(default_factory=list)
    """Floating texts, each with the Clock time at which it starts to rise."""
    animations: list[tuple[float, Animate]] = field(default_factory=list)
    """The animations that the interface's systems have requested in this frame, each with its delay in seconds."""
    impact: float = 0
    """The Clock time at which the latest attack's animation hits its target. Floating texts wait until then."""
