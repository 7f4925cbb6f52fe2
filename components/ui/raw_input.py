"""What the window reports, with nothing of arcade in it. Positions are screen points."""

from dataclasses import dataclass, field
from typing import Literal

MouseButton = Literal["Click", "RightClick", "MiddleClick"]


@dataclass(frozen=True)
class PointerMoved:
    x: float
    y: float


@dataclass(frozen=True)
class PointerLeft:
    pass


@dataclass(frozen=True)
class ButtonDown:
    x: float
    y: float
    button: MouseButton = "Click"


@dataclass(frozen=True)
class ButtonUp:
    x: float
    y: float
    button: MouseButton = "Click"


@dataclass(frozen=True)
class Scrolled:
    x: float
    y: float
    notches: float


@dataclass(frozen=True)
class KeyDown:
    """`place` is what the key would be on a US keyboard."""

    key: str
    ctrl: bool = False
    shift: bool = False
    place: str | None = None


@dataclass(frozen=True)
class KeyUp:
    key: str


@dataclass(frozen=True)
class TextTyped:
    text: str


@dataclass(frozen=True)
class FocusLost:
    pass


@dataclass(frozen=True)
class Resized:
    """The size is the framebuffer's over the ratio, so it need not be whole."""

    width: float
    height: float
    pixel_ratio: float = 1


MouseEvent = PointerMoved | PointerLeft | ButtonDown | ButtonUp | Scrolled
KeyEvent = KeyDown | KeyUp | TextTyped
RawEvent = MouseEvent | KeyEvent | FocusLost | Resized


@dataclass
class RawInput:
    """Filled by the window, emptied each frame by the input system."""

    events: list[RawEvent] = field(default_factory=list)
