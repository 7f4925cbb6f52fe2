"""Passes the window's events to a game, and steps it once a frame."""

from datetime import datetime

import arcade
import pyglet
from PIL import Image
from pyglet.window import key, mouse

from components.errors import UserError
from components.ui import raw_input as raw
from components.ui.bindings import KEY_NAMES
from components.ui.view_state import Controls
from game.spec import current_spec
from game.storage.files import atomic_write, make_folder, user_folder
from game.window.desktops import DESKTOPS, X11, Desktop
from game.window.host import Host
from game.window.hot_reload import POLL_SECONDS
from game.window.keyboard import Keyboard, Modifiers
from systems import resource
from systems.view.notifications import tell

SMALLEST_SIZE = (640, 400)
_FRAME = 1 / 60
_LONGEST_FRAME = 0.1
_RESTING_FRAME = 1.0

# pyglet's symbols, by the names that bindings use.
BUTTONS: dict[int, raw.MouseButton] = {mouse.LEFT: "Click", mouse.RIGHT: "RightClick", mouse.MIDDLE: "MiddleClick"}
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


class GameWindow(arcade.Window):
    def __init__(self, host: Host, desktop: Desktop | None = None) -> None:
        self._host, self._keyboard = host, Keyboard(self._report)
        self._desktop = desktop or DESKTOPS.get(pyglet.compat_platform, X11)(host, pyglet.app)
        width, height = self._desktop.opening_size(pyglet.display.get_display().get_default_screen())
        self._dt, self._awake, self._hidden = 0.0, True, False
        # Shaders smooth the edges: multisampling would triple a frame's cost on a software renderer.
        super().__init__(width, height, host.spec.name, resizable=True, antialiasing=False, vsync=True)
        self.set_minimum_size(min(width, SMALLEST_SIZE[0]), min(height, SMALLEST_SIZE[1]))
        self._desktop.attach(self)
        self.on_resize(*self.get_size())

    def on_update(self, delta_time: float) -> None:
        self._dt += delta_time
        if self._host.wants_to_quit:
            arcade.exit()
            return
        self._host.poll()
        if self._host.settings.full_screen != self.fullscreen:
            self.set_fullscreen(self._host.settings.full_screen)
            # That makes a new window, and a key that comes up meanwhile is never heard of.
            self._keyboard.release_all()
            self.on_resize(*self.get_size())
        self._pace(self._host.is_awake and not self._hidden)
        if self._awake or (self._dt >= _RESTING_FRAME and self._host.needs_idle_frames):
            super().draw(delta_time)

    def draw(self, dt: float) -> None:
        """`on_update` draws: arcade's own timer skips a frame whenever a tick comes a little early."""

    def on_draw(self) -> None:
        dt, self._dt = min(self._dt, _LONGEST_FRAME) if self._awake else self._dt, 0
        game = self._host.game
        self._host.frame(dt)
        if self._host.game is not game:
            self._host.frame(0)
        elif resource(Controls).pressed("screenshot"):
            _save_screenshot(self)

    def on_close(self) -> None:
        self._host.ask_to_quit()

    def on_hide(self) -> None:
        self._hidden = True

    def on_show(self) -> None:
        self._hidden = False

    def on_expose(self) -> None:
        self.on_resize(*self.get_size())

    def on_text(self, text: str) -> None:
        self._keyboard.type(text)

    def on_resize(self, width: int, height: int) -> None:
        (across, up), ratio = self.get_framebuffer_size(), self.get_pixel_ratio()
        self._report(raw.Resized(across / ratio, up / ratio, ratio))

    def on_scale(self, scale: float, dpi: int) -> None:
        self.on_resize(*self.get_size())

    def on_mouse_motion(self, x: int, y: int, dx: int, dy: int) -> None:
        """arcade calls this for a drag too."""
        self._report(raw.PointerMoved(x, y))

    def on_mouse_enter(self, x: int, y: int) -> None:
        self._report(raw.PointerMoved(x, y))

    def on_mouse_leave(self, x: int, y: int) -> None:
        self._report(raw.PointerLeft())

    def on_mouse_press(self, x: int, y: int, button: int, modifiers: int) -> None:
        if button in BUTTONS:
            self._report(raw.ButtonDown(x, y, BUTTONS[button]))

    def on_mouse_release(self, x: int, y: int, button: int, modifiers: int) -> None:
        if button in BUTTONS:
            self._report(raw.ButtonUp(x, y, BUTTONS[button]))

    def on_mouse_scroll(self, x: int, y: int, scroll_x: float, scroll_y: float) -> None:
        self._report(raw.Scrolled(*self._desktop.wheel_point(x, y, self.get_pixel_ratio()), scroll_y))

    def on_key_press(self, symbol: int, modifiers: int) -> None:
        if not self._desktop.key_repeats:
            code = self._desktop.key_code()
            self._keyboard.press(code, KEYS.get(symbol), self._desktop.places.get(code), _modifiers_in(modifiers))

    def on_key_release(self, symbol: int, modifiers: int) -> None:
        self._keyboard.release(self._desktop.key_code(), _modifiers_in(modifiers))
        if symbol in COMMAND_KEYS:
            # Cocoa tells of no key that comes up while Cmd is down.
            self._keyboard.release_all()

    def on_deactivate(self) -> None:
        self._keyboard.release_all()
        self._report(raw.FocusLost())

    def _report(self, event: raw.RawEvent) -> None:
        if self._host.wants_to_quit:
            return
        self._host.game.activate()
        resource(raw.RawInput).events.append(event)
        self._pace(not self._hidden)

    def _pace(self, awake: bool) -> None:
        if awake != self._awake:
            self._awake, self._dt = awake, 0
            self.set_update_rate(_FRAME if awake else POLL_SECONDS)


def _modifiers_in(mask: int) -> Modifiers:
    return Modifiers(
        ctrl=bool(mask & (key.MOD_CTRL | key.MOD_COMMAND)),
        shift=bool(mask & key.MOD_SHIFT),
        alt=bool(mask & key.MOD_ALT),
        # This is what pyglet calls the modifier that X11 uses for AltGr.
        alt_graph=bool(mask & key.MOD_SCROLLLOCK),
    )


def _save_screenshot(window: arcade.Window) -> None:
    path = user_folder("screenshots") / f"{current_spec().command}-{datetime.now():%Y-%m-%d-%H%M%S-%f}.png"
    size = window.get_framebuffer_size()
    # arcade.get_image works in whole points, and would lose the last row and column at 150%.
    picture = Image.frombytes("RGB", size, window.ctx.screen.read(viewport=(0, 0, *size), components=3))
    try:
        make_folder(path.parent)
        with atomic_write(path) as file:
            picture.transpose(Image.Transpose.FLIP_TOP_BOTTOM).save(file, "PNG", compress_level=3)
        tell(f"Saved {path}")
    except UserError as error:
        tell(str(error))
