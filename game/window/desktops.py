"""What pyglet leaves different on X11, Windows and macOS. Its public events hide these things, so this reaches in."""

from collections.abc import Callable
from functools import partial
from typing import Any

from components.grid import Point
from game.window.host import Host

SIZE = (1280, 720)
_SHARE_OF_DESKTOP = 0.9
_TITLE_BAR = 40

# The hardware codes of the keys whose meaning depends on the layout, with their names on a US keyboard.
# Windows reports these scan codes, and X11 adds 8 to them.
_PC_ROWS = {2: "1234567890-+", 16: "QWERTYUIOP[]", 30: "ASDFGHJKL;", 44: "ZXCVBNM,./"}
PC_PLACES = {code: name for first, row in _PC_ROWS.items() for code, name in enumerate(row, first)}
# A Mac numbers its keys from 0 in this order. The spaces stand for other keys.
MAC_PLACES = {code: name for code, name in enumerate("ASDFHGZXCV BQWERYT123465+97-80]OU[IP LJ K; ,/NM.") if name != " "}

_X_KEY_PRESS, _X_KEY_RELEASE, _X_FIRST_CODE = 2, 3, 8
_WM_KEYS, _WM_ENDSESSION = (0x100, 0x101, 0x104, 0x105), 0x16
_NS_TERMINATE_CANCEL, _NS_TERMINATE_NOW = 0, 1


class Desktop:
    """`app` is the module `pyglet.app`."""

    places = PC_PLACES
    # Whether the key press being dispatched comes of holding the key down.
    key_repeats = False

    def __init__(self, host: Host, app: Any) -> None:
        self._host, self._app, self._code = host, app, 0

    def attach(self, window: Any) -> None:
        """Listen to the system's own events."""

    def key_code(self) -> int:
        """The hardware code of the key whose event is being dispatched."""
        return self._code

    def opening_size(self, screen: Any) -> tuple[int, int]:
        """In points, which pyglet multiplies by the screen's scale."""
        width, height = (int(side * _SHARE_OF_DESKTOP) for side in self._points_of(screen))
        return min(SIZE[0], width), min(SIZE[1], height - _TITLE_BAR)

    def wheel_point(self, x: float, y: float, pixel_ratio: float) -> Point:
        return x, y

    def _points_of(self, screen: Any) -> Point:
        return screen.width / screen.get_scale(), screen.height / screen.get_scale()


class X11(Desktop):
    def attach(self, window: Any) -> None:
        self._down: set[int] = set()
        for handlers in (window._event_handlers, window._view_event_handlers):
            for kind in (_X_KEY_PRESS, _X_KEY_RELEASE):
                handlers[kind] = partial(self._on_key, window, handlers[kind])
        window.push_handlers(on_activate=self._down.clear, on_deactivate=self._down.clear)

    def _on_key(self, window: Any, dispatch: Callable[[Any], None], event: Any) -> None:
        self._code = event.xkey.keycode - _X_FIRST_CODE
        self.key_repeats = self._code in self._down
        (self._down.add if event.type == _X_KEY_PRESS else self._down.discard)(self._code)
        # pyglet tells a repeat by its symbol, and swallows the next press of one that it never saw come up.
        window.pressed_keys = set()
        dispatch(event)


class Windows(Desktop):
    def attach(self, window: Any) -> None:
        handlers, screen = window._event_handlers, window.screen
        for message in _WM_KEYS:
            handlers[message] = partial(self._on_key, handlers[message])
        handlers[_WM_ENDSESSION] = self._on_session_end
        # Windows opens each window lower than the last, whether or not it fits there.
        width, height = window.get_framebuffer_size()
        window.set_location(screen.x + (screen.width - width) // 2, screen.y + (screen.height - height) // 2)

    def wheel_point(self, x: float, y: float, pixel_ratio: float) -> Point:
        return x / pixel_ratio, y / pixel_ratio

    def _on_key(self, dispatch: Callable[[int, int, int], int | None], message: int, key: int, bits: int) -> int | None:
        # The ninth bit sets the volume keys apart from the letters whose scan codes they share.
        self._code = bits >> 16 & 0x1FF
        try:
            return dispatch(message, key, bits)
        finally:
            # Shift's events come by another way, and must not be taken for this key's.
            self._code = 0

    def _on_session_end(self, message: int, ending: int, reason: int) -> int:
        """Once this returns, the process may be ended at any moment."""
        if ending:
            self._host.wants_to_quit = True
            self._host.close()
        return 0


class MacOS(Desktop):
    places = MAC_PLACES

    def attach(self, window: Any) -> None:
        # Cmd+Q, the Dock's Quit and logging out all ask this of the application's delegate, and pyglet's has no answer.
        def applicationShouldTerminate_(delegate: object, sender: object) -> int:
            window.on_close()
            return _NS_TERMINATE_NOW if self._host.wants_to_quit else _NS_TERMINATE_CANCEL

        self._app.cocoa._AppDelegate_Implementation._AppDelegate.method("Q@")(applicationShouldTerminate_)

    def key_code(self) -> int:
        return int(self._app.platform_event_loop.NSApp.currentEvent().keyCode())

    def _points_of(self, screen: Any) -> Point:
        return screen.width, screen.height


DESKTOPS: dict[str, type[Desktop]] = {"win32": Windows, "darwin": MacOS}
