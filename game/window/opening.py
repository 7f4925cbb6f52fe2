"""Opens the window, or says in one line why this machine cannot."""

from collections.abc import Callable

from components.errors import UserError
from game.window.host import Host


def open_window(host: Host) -> Callable[[], None]:
    """Returns the function that runs it until it is closed."""
    try:
        from game.window.window import GameWindow

        return GameWindow(host).run
    # pyglet has no common base for the errors of a missing display, library or OpenGL version.
    except Exception as error:
        cause = " ".join(str(error).split()) or type(error).__name__
        raise UserError(
            f"{host.spec.name} needs a display with OpenGL 3.3 ({cause}). "
            f"Without one, `{host.spec.command} map -o world.png` draws a world."
        ) from None
