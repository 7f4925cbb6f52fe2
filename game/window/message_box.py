"""Shows a message in a small window of its own, for a program that has no console and whose game has stopped."""

import ctypes
import sys
import time

_MB_ICONERROR = 0x10
_WIDTH = 640
_HEIGHT = 260
_MARGIN = 24
_SECONDS_BETWEEN_FRAMES = 0.05


def show_message_box(title: str, text: str) -> None:
    """Shows the message, and returns when the player has closed it."""
    if sys.platform == "win32":
        # The system's own box needs no OpenGL, which may be the very thing that is missing.
        ctypes.windll.user32.MessageBoxW(None, text, title, _MB_ICONERROR)
    else:
        _show_in_pyglet_window(title, text)


def _show_in_pyglet_window(title: str, text: str) -> None:
    import pyglet

    window = pyglet.window.Window(_WIDTH, _HEIGHT, title)
    label = pyglet.text.Label(
        f"{text}\n\nPress Esc to close this message.",
        x=_MARGIN,
        y=window.height - _MARGIN,
        width=window.width - 2 * _MARGIN,
        anchor_y="top",
        multiline=True,
    )
    # pyglet's event loop is not used, because it would also run the timers of the game that has failed.
    while not window.has_exit:
        window.switch_to()
        window.clear()
        label.draw()
        window.flip()
        time.sleep(_SECONDS_BETWEEN_FRAMES)
        window.dispatch_events()
