"""Makes the keyboard and the window behave alike on X11, Windows and macOS, and on every keyboard layout.

This module uses some of pyglet's private members, because pyglet's public events omit details such as hardware key
codes.
"""

from collections.abc import Callable
from ctypes import create_string_buffer
from functools import partial
from string import digits
from typing import Any, NamedTuple

from components.grid import Point
from components.ui.input import KEY_NAMES, KeyDown, KeyUp, RawEvent, TextTyped
from game.window.host import Host

_DEFAULT_WIDTH = 1280
_DEFAULT_HEIGHT = 720
_MAX_FRACTION_OF_SCREEN = 0.9
_TITLE_BAR_HEIGHT = 40

# These tables map hardware key codes to the names that the keys have on a US keyboard. They cover only the keys that
# differ between layouts. On a PC the codes are scan codes, which Windows reports unchanged and X11 reports plus 8.
_PC_ROWS_BY_FIRST_CODE = {2: "1234567890-+", 16: "QWERTYUIOP[]", 30: "ASDFGHJKL;", 44: "ZXCVBNM,./"}
_PC_US_NAMES = {code: name for first, row in _PC_ROWS_BY_FIRST_CODE.items() for code, name in enumerate(row, first)}
# On a Mac, a key's hardware code is its index in this string. A space marks a code that the game does not need.
_MAC_KEY_ORDER = "ASDFHGZXCV BQWERYT123465+97-80]OU[IP LJ K; ,/NM."
_MAC_US_NAMES = {code: name for code, name in enumerate(_MAC_KEY_ORDER) if name != " "}
# These keys are always known by their US names, even if the player's layout puts punctuation on them. For example, the
# 6 key types "-" on AZERTY, and the Q key types ";" on a Greek layout.
_US_NAMES_THAT_BEAT_PUNCTUATION = (*digits, "Q")

# Constants of Xlib, Win32 and Cocoa.
_X_KEY_PRESS = 2
_X_KEY_RELEASE = 3
_X_KEY_CODE_OFFSET = 8
_WM_KEY_MESSAGES = (0x100, 0x101, 0x104, 0x105)
_WM_ENDSESSION = 0x16
_NS_TERMINATE_CANCEL = 0
_NS_TERMINATE_NOW = 1

_MAX_TYPED_BYTES = 128
# A trackpad reports many steps for a movement that corresponds to one notch of a wheel.
_NOTCHES_PER_TRACKPAD_STEP = 0.2
_TIMER_TICKS_PER_FRAME = 2

_TextAndSymbol = tuple[str | None, int | None]


class Modifiers(NamedTuple):
    """The modifier keys that are held. `alt` is Alt, Option, or AltGr on Windows. `alt_graph` is AltGr on X11."""

    ctrl: bool = False
    shift: bool = False
    alt: bool = False
    alt_graph: bool = False


def key_name(layout_name: str | None, us_name: str | None, modifiers: Modifiers) -> str | None:
    """Returns the name under which a pressed key is looked up in the key bindings, or None if it has no name.

    `layout_name` is what the player's keyboard layout calls the key, and is normally the result. It is None for a key
    that bindings have no name for, such as a Cyrillic letter. The result is then `us_name`, the name of the key in the
    same position on a US keyboard.

    >>> plain = Modifiers()
    >>> key_name("Z", "Y", plain), key_name(None, "G", plain), key_name("-", "6", plain)
    ('Z', 'G', '6')
    """
    if not layout_name:
        return us_name
    is_plain_punctuation = not (layout_name.isalnum() or modifiers.shift or modifiers.alt_graph)
    return us_name if is_plain_punctuation and us_name in _US_NAMES_THAT_BEAT_PUNCTUATION else layout_name


class Keyboard:
    """Turns the system's key events into KeyDown, KeyUp and TextTyped, and passes them to `report`.

    A KeyUp always has the same key name as its KeyDown. Held keys are tracked by hardware code, because a
    modifier can change a key's name while the key is down. Ctrl+V and Shift+Insert also call `paste`.
    """

    def __init__(self, report: Callable[[RawEvent], None], paste: Callable[[], None]) -> None:
        self._report = report
        self._paste = paste
        self._held_names: dict[int, str] = {}
        self._is_alt_held = False

    def press(self, code: int, layout_name: str | None, us_name: str | None, modifiers: Modifiers) -> None:
        """Reports a KeyDown, unless Alt is held. If the key was already down, its release is reported first."""
        self.release(code, modifiers)
        name = key_name(layout_name, us_name, modifiers)
        if name and not modifiers.alt:
            self._held_names[code] = name
            self._report(KeyDown(name, modifiers.ctrl, modifiers.shift, us_name))
            if (name == "V" and modifiers.ctrl) or (name == "Insert" and modifiers.shift):
                self._paste()

    def release(self, code: int, modifiers: Modifiers) -> None:
        self._is_alt_held = modifiers.alt
        if code in self._held_names:
            self._report(KeyUp(self._held_names.pop(code)))

    def release_all(self) -> None:
        self._is_alt_held = False
        while self._held_names:
            _, name = self._held_names.popitem()
            self._report(KeyUp(name))

    def type(self, text: str) -> None:
        self._report(TextTyped(text))
        # On some layouts, a character such as "]" is typed with AltGr or Option plus a digit. Windows and macOS reveal
        # that character only in the text event, so a key press and release are reported for it here.
        if self._is_alt_held and text in KEY_NAMES:
            self._report(KeyDown(text))
            self._report(KeyUp(text))


class Platform:
    """The base class for the window's code that is specific to one window system. `app` is the module `pyglet.app`."""

    us_key_names = _PC_US_NAMES
    # This flag is true if the key press that is being handled is only the auto-repeat of a held key.
    is_key_repeat = False

    def __init__(self, host: Host, app: Any) -> None:
        self._host = host
        self._app = app
        self._key_code = 0

    def attach(self, window: Any) -> None:
        """Hooks into the native events of a newly opened window."""

    def key_code(self) -> int:
        """Returns the hardware code of the key whose event is being dispatched."""
        return self._key_code

    def initial_window_size(self, screen: Any) -> tuple[int, int]:
        """Returns a window size that fits on the screen, in points (pixels divided by the screen's scale factor)."""
        max_width, max_height = (int(side * _MAX_FRACTION_OF_SCREEN) for side in self._size_in_points(screen))
        return min(_DEFAULT_WIDTH, max_width), min(_DEFAULT_HEIGHT, max_height - _TITLE_BAR_HEIGHT)

    def scroll_position(self, x: float, y: float, pixel_ratio: float) -> Point:
        """Converts the position of a mouse wheel event to points, the unit of all other mouse events."""
        return x, y

    def scroll_notches(self, amount: float) -> float:
        """Converts the amount of the scroll event that is being dispatched to notches of a mouse wheel."""
        return amount

    def screen_of(self, window: Any) -> Any:
        """Returns the screen that shows the middle of the window. pyglet knows only the one on which it opened."""
        left, top = window.get_location()
        width, height = window.get_framebuffer_size()
        for screen in window.display.get_screens():
            if 0 <= left + width / 2 - screen.x < screen.width and 0 <= top + height / 2 - screen.y < screen.height:
                return screen
        return window.screen

    def run_event_loop(self, frame_seconds: float) -> None:
        """Handles the window's events and timers until the program quits."""
        self._app.run(None)

    def _size_in_points(self, screen: Any) -> Point:
        return screen.width / screen.get_scale(), screen.height / screen.get_scale()


class X11(Platform):
    """Window support for Linux and other X11 systems. It reads key codes and auto-repeat from the native key events."""

    def attach(self, window: Any) -> None:
        self._held_codes: set[int] = set()
        for handlers in (window._event_handlers, window._view_event_handlers):
            for event_type in (_X_KEY_PRESS, _X_KEY_RELEASE):
                handlers[event_type] = partial(self._on_key, window, handlers[event_type])
        window._event_text_symbol = partial(self._read_typed_text, window, window._event_text_symbol)
        window.push_handlers(on_activate=self._held_codes.clear, on_deactivate=self._held_codes.clear)

    def _on_key(self, window: Any, dispatch: Callable[[Any], None], event: Any) -> None:
        """Records an X11 key event's hardware code and whether it is an auto-repeat, then lets pyglet handle it."""
        self._key_code = event.xkey.keycode - _X_KEY_CODE_OFFSET
        self.is_key_repeat = self._key_code in self._held_codes
        if event.type == _X_KEY_PRESS:
            self._held_codes.add(self._key_code)
        else:
            self._held_codes.discard(self._key_code)
        # Clearing `pressed_keys` disables pyglet's own detection of auto-repeat. If pyglet misses a key's release, that
        # detection mistakes the key's next press for a repeat, and drops the press.
        window.pressed_keys = set()
        # X11 combines a dead key with the next letter only for events of the outer window, but a key's event names the
        # inner window whenever the pointer is over it.
        event.xkey.window = window._window
        dispatch(event)

    def _read_typed_text(self, window: Any, read: Callable[[Any], _TextAndSymbol], event: Any) -> _TextAndSymbol:
        """Returns the text and the symbol of a key event. pyglet's `read` fails if a key types several characters."""
        try:
            return read(event)
        except TypeError:
            from pyglet.libs.x11 import xlib

            text = create_string_buffer(_MAX_TYPED_BYTES)
            xlib.Xutf8LookupString(window._x_ic, event.xkey, text, _MAX_TYPED_BYTES - 1, None, None)
            return text.value.decode(), None


class Windows(Platform):
    """Window support for Microsoft Windows. It reads key codes from window messages, and saves the game at log-off."""

    def attach(self, window: Any) -> None:
        handlers = window._event_handlers
        for message in _WM_KEY_MESSAGES:
            handlers[message] = partial(self._on_key, handlers[message])
        handlers[_WM_ENDSESSION] = self._on_session_end
        # The window is centred, because Windows would cascade it below the last window, perhaps partly off the screen.
        screen = window.screen
        width, height = window.get_framebuffer_size()
        window.set_location(screen.x + (screen.width - width) // 2, screen.y + (screen.height - height) // 2)

    def scroll_position(self, x: float, y: float, pixel_ratio: float) -> Point:
        return x / pixel_ratio, y / pixel_ratio

    def _on_key(
        self, dispatch: Callable[[int, int, int], int | None], message: int, w_param: int, l_param: int
    ) -> int | None:
        """Records the hardware code from a Win32 key message while pyglet handles that message."""
        # Bits 16 to 23 of `l_param` are the scan code. Bit 24, the "extended key" flag, is kept too, because a media
        # key can have the same scan code as a letter.
        self._key_code = l_param >> 16 & 0x1FF
        try:
            return dispatch(message, w_param, l_param)
        finally:
            # The code is reset because Shift's key events bypass this handler, and would otherwise get this key's code.
            self._key_code = 0

    def _on_session_end(self, message: int, is_ending: int, reason: int) -> int:
        """Saves the game when the user logs off. Windows may kill the process as soon as this returns."""
        if is_ending:
            self._host.close()
        return 0


class MacOS(Platform):
    """Window support for macOS. It reads key codes from the current Cocoa event, and saves the game on Cmd+Q."""

    us_key_names = _MAC_US_NAMES

    def attach(self, window: Any) -> None:
        # Cocoa calls this method of the application's delegate for Cmd+Q, for Quit in the Dock and on logging out.
        # pyglet's delegate lacks the method, so it is added here.
        def applicationShouldTerminate_(delegate: object, sender: object) -> int:
            window.on_close()
            return _NS_TERMINATE_NOW if self._host.wants_to_quit else _NS_TERMINATE_CANCEL

        self._app.cocoa._AppDelegate_Implementation._AppDelegate.method("Q@")(applicationShouldTerminate_)

    def key_code(self) -> int:
        return int(self._current_event().keyCode())

    def scroll_notches(self, amount: float) -> float:
        event = self._current_event()
        if not event.hasPreciseScrollingDeltas():
            return amount
        # A trackpad goes on scrolling after the fingers have left it, and that would zoom far past the goal.
        return 0 if event.momentumPhase() else amount * _NOTCHES_PER_TRACKPAD_STEP

    def screen_of(self, window: Any) -> Any:
        # Cocoa is asked, because pyglet gives a window's position and a screen's position in different coordinates.
        native_screen = window._nswindow.screen()
        screens = window.display.get_screens()
        return next((screen for screen in screens if screen.get_nsscreen() == native_screen), window.screen)

    def run_event_loop(self, frame_seconds: float) -> None:
        # On an M1, pyglet's loop is a timer with this interval. Without one, it would fire 10,000 times a second.
        self._app.run(frame_seconds / _TIMER_TICKS_PER_FRAME)

    def _current_event(self) -> Any:
        return self._app.platform_event_loop.NSApp.currentEvent()

    def _size_in_points(self, screen: Any) -> Point:
        return screen.width, screen.height


# The Platform class for each value of `pyglet.compat_platform`. Any system that is not listed uses the class X11.
PLATFORMS: dict[str, type[Platform]] = {"win32": Windows, "darwin": MacOS}
