"""The window's input events as plain data, so that the input system and its tests do not need arcade.

Positions are in the window's logical pixels, measured from its bottom left.
"""

from dataclasses import dataclass, field
from typing import Literal

MouseButton = Literal["Click", "RightClick", "MiddleClick"]


@dataclass(frozen=True)
class PointerMoved:
    """The mouse pointer has moved to (x, y)."""

    x: float
    y: float


@dataclass(frozen=True)
class PointerLeft:
    """The mouse pointer has left the window."""


@dataclass(frozen=True)
class ButtonDown:
    """A mouse button was pressed at (x, y)."""

    x: float
    y: float
    button: MouseButton = "Click"


@dataclass(frozen=True)
class ButtonUp:
    """A mouse button was released at (x, y)."""

    x: float
    y: float
    button: MouseButton = "Click"


@dataclass(frozen=True)
class Scrolled:
    """The mouse wheel was turned by `notches` while the pointer was at (x, y)."""

    x: float
    y: float
    notches: float


@dataclass(frozen=True)
class KeyDown:
    """A key was pressed. `key` is its name in the player's layout, and `place` its name on a US keyboard."""

    key: str
    ctrl: bool = False
    shift: bool = False
    place: str | None = None


@dataclass(frozen=True)
class KeyUp:
    """A key was released."""

    key: str


@dataclass(frozen=True)
class TextTyped:
    """The keyboard has produced these characters, which a text field may take."""

    text: str


@dataclass(frozen=True)
class FocusLost:
    """The window has lost the keyboard focus, so it will not hear when held keys are released."""


@dataclass(frozen=True)
class Resized:
    """The window has a new size in logical pixels: the framebuffer's size over `pixel_ratio`, so not always whole."""

    width: float
    height: float
    pixel_ratio: float = 1


MouseEvent = PointerMoved | PointerLeft | ButtonDown | ButtonUp | Scrolled
KeyEvent = KeyDown | KeyUp | TextTyped
RawEvent = MouseEvent | KeyEvent | FocusLost | Resized


@dataclass
class RawInput:
    """A resource that queues input events. The window fills it, and the input system empties it in each frame."""

    events: list[RawEvent] = field(default_factory=list)
