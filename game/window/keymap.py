"""pyglet's symbols, by the names that bindings use."""

from pyglet.window import key, mouse

from components.ui.bindings import KEY_NAMES
from components.ui.raw_input import MouseButton
from game.window.keyboard import Modifiers

BUTTONS: dict[int, MouseButton] = {
    mouse.LEFT: "Click",
    mouse.RIGHT: "RightClick",
    mouse.MIDDLE: "MiddleClick",
}
KEYS: dict[int, str] = {
    **{symbol: name for name in KEY_NAMES if (symbol := getattr(key, name.upper(), None))},
    **{getattr(key, f"{prefix}{digit}"): str(digit) for digit in range(10) for prefix in ("_", "NUM_")},
    **dict.fromkeys((key.PLUS, key.EQUAL, key.NUM_ADD), "+"),
    **dict.fromkeys((key.MINUS, key.NUM_SUBTRACT), "-"),
    key.NUM_ENTER: "Enter",
    key.BRACKETLEFT: "[",
    key.BRACKETRIGHT: "]",
    key.COMMA: ",",
    key.PERIOD: ".",
    key.SLASH: "/",
    key.SEMICOLON: ";",
    key.QUESTION: "?",
}
COMMAND_KEYS = (key.LCOMMAND, key.RCOMMAND)


def modifiers_in(mask: int) -> Modifiers:
    return Modifiers(
        ctrl=bool(mask & (key.MOD_CTRL | key.MOD_COMMAND)),
        shift=bool(mask & key.MOD_SHIFT),
        alt=bool(mask & key.MOD_ALT),
        # This is what pyglet calls the modifier that X11 uses for AltGr.
        alt_graph=bool(mask & key.MOD_SCROLLLOCK),
    )
