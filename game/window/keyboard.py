"""Names each key that is pressed, on any layout, and lets go of it under the same name."""

from collections.abc import Callable
from string import digits
from typing import NamedTuple

from components.ui.bindings import KEY_NAMES
from components.ui.raw_input import KeyDown, KeyUp, RawEvent, TextTyped

# Some layouts have a sign in these places: AZERTY's 6 is "-", and the Greek Q is ";".
_PLACES_BEFORE_SIGNS = (*digits, "Q")


class Modifiers(NamedTuple):
    """`alt` is Alt, Option, or AltGr on Windows. `alt_graph` is AltGr on X11."""

    ctrl: bool = False
    shift: bool = False
    alt: bool = False
    alt_graph: bool = False


def key_name(meaning: str | None, place: str | None, modifiers: Modifiers) -> str | None:
    """A key goes by what the layout makes of it. If that has no name, it goes by its place on a US keyboard.

    >>> plain = Modifiers()
    >>> key_name("Z", "Y", plain), key_name(None, "G", plain), key_name("-", "6", plain)
    ('Z', 'G', '6')
    """
    plain_sign = meaning and not meaning.isalnum() and not (modifiers.shift or modifiers.alt_graph)
    return place if not meaning or (plain_sign and place in _PLACES_BEFORE_SIGNS) else meaning


class Keyboard:
    """Keys are told apart by their hardware codes, since a key's meaning can change while it is down."""

    def __init__(self, report: Callable[[RawEvent], None]) -> None:
        self._report = report
        self._down: dict[int, str] = {}
        self._alt = False

    def press(self, code: int, meaning: str | None, place: str | None, modifiers: Modifiers) -> None:
        self.release(code, modifiers)
        if not modifiers.alt and (name := key_name(meaning, place, modifiers)):
            self._down[code] = name
            self._report(KeyDown(name, modifiers.ctrl, modifiers.shift, place))

    def release(self, code: int, modifiers: Modifiers) -> None:
        self._alt = modifiers.alt
        if name := self._down.pop(code, None):
            self._report(KeyUp(name))

    def release_all(self) -> None:
        self._alt = False
        while self._down:
            self._report(KeyUp(self._down.popitem()[1]))

    def type(self, text: str) -> None:
        self._report(TextTyped(text))
        # On Windows and macOS, only the text tells that AltGr or Option has made a "]" of a digit.
        if self._alt and text in KEY_NAMES:
            self._report(KeyDown(text))
            self._report(KeyUp(text))
