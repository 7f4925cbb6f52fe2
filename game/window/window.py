"""The arcade window, which passes input events to the game and runs the game's frames."""

from datetime import datetime
from traceback import walk_tb

import arcade
import pyglet
from PIL import Image
from pyglet.window import key, mouse

from components.errors import UserError
from components.ui import input as raw
from components.ui.input import KEY_NAMES
from components.ui.view_state import Controls, Hotspots
from game.spec import current_spec
from game.storage import atomic_write, make_folder, user_folder
from game.window.host import Host
from game.window.hot_reload import POLL_SECONDS
from game.window.platforms import PLATFORMS, X11, Keyboard, Modifiers, Platform
from systems import resource
from systems.view.presentation import tell

_MIN_WIDTH = 640
_MIN_HEIGHT = 400
_ICON_SIDES = (16, 32, 64)
# The window draws at this rate on a screen that does not report its own, such as a virtual one.
_DEFAULT_REFRESH_RATE = 60
# After a stall, the game's clock advances by at most this much, so that animations do not jump.
_MAX_FRAME_SECONDS = 0.1
# An idle window still runs a frame this often if the game has background work, such as a mod's timers.
_IDLE_FRAME_SECONDS = 1.0

# The names that bindings use for pyglet's mouse buttons and key symbols.
_BUTTON_NAMES: dict[int, raw.MouseButton] = {
    mouse.LEFT: "Click",
    mouse.RIGHT: "RightClick",
    mouse.MIDDLE: "MiddleClick",
}
_NAMES_BY_SYMBOL: dict[int, str] = {
    **{getattr(key, name.upper()): name for name in KEY_NAMES if hasattr(key, name.upper())},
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
_EDIT_KEYS_BY_MOTION = {
    key.MOTION_LEFT: raw.EditKey("Left"),
    key.MOTION_RIGHT: raw.EditKey("Right"),
    key.MOTION_BEGINNING_OF_LINE: raw.EditKey("Home"),
    key.MOTION_BEGINNING_OF_FILE: raw.EditKey("Home"),
    key.MOTION_END_OF_LINE: raw.EditKey("End"),
    key.MOTION_END_OF_FILE: raw.EditKey("End"),
    key.MOTION_BACKSPACE: raw.EditKey("Backspace"),
    key.MOTION_DELETE: raw.EditKey("Delete"),
}


class GameWindow(arcade.Window):
    """The program's window. It draws at the display's refresh rate while anything on the screen may change.

    When idle, it stops drawing and only checks a few times a second for edited files and due autosaves.
    """

    def __init__(self, host: Host, platform: Platform | None = None) -> None:
        self._host = host
        self._keyboard = Keyboard(self._send_to_game, self._paste)
        self._platform = platform or PLATFORMS.get(pyglet.compat_platform, X11)(host, pyglet.app)
        self._seconds_since_frame = 0.0
        self._is_awake = True
        self._is_hidden = False
        self._frame_seconds = 1 / _DEFAULT_REFRESH_RATE
        width, height = self._platform.initial_window_size(pyglet.display.get_display().get_default_screen())
        # Multisampling would triple a frame's cost on a software renderer, so the shaders smooth edges instead.
        super().__init__(width, height, host.spec.name, resizable=True, antialiasing=False, vsync=True)
        self.set_minimum_size(min(width, _MIN_WIDTH), min(height, _MIN_HEIGHT))
        self.set_icon(*(_icon_image(host.icon, side) for side in _ICON_SIDES))
        self._platform.attach(self)
        self._follow_refresh_rate()
        self._send_size()

    def run_until_quit(self) -> None:
        """Runs the event loop until the player quits. A failure of the sound device does not end it."""
        while not self._host.wants_to_quit:
            try:
                self._platform.run_event_loop(self._frame_seconds)
                return
            except Exception as error:
                if not _comes_from_sound_driver(error):
                    # A window in full screen would hide the message about the crash.
                    self.set_visible(False)
                    raise

    def on_update(self, delta_time: float) -> None:
        """Does the background work, applies the full-screen setting, and draws a frame unless the window is idle."""
        self._seconds_since_frame += delta_time
        if self._host.wants_to_quit:
            arcade.exit()
            return
        self._host.poll()
        if self._host.settings.full_screen != self.fullscreen:
            self.set_fullscreen(self._host.settings.full_screen, self._platform.screen_of(self))
            # Toggling full screen creates a new native window, which would miss the release of any key held now.
            self._keyboard.release_all()
            self._send_size()
        self._set_awake(self._host.is_awake and not self._is_hidden)
        is_idle_frame_due = self._seconds_since_frame >= _IDLE_FRAME_SECONDS
        if self._is_awake or (is_idle_frame_due and self._host.needs_idle_frames):
            super().draw(delta_time)

    def draw(self, dt: float) -> None:
        """Does nothing, in order to disable arcade's own draw timer, which skips a frame when it fires early.

        `on_update` draws the frames instead.
        """

    def on_draw(self) -> None:
        """Runs and draws one frame of the game, and saves a screenshot if the player asked for one."""
        dt = min(self._seconds_since_frame, _MAX_FRAME_SECONDS) if self._is_awake else self._seconds_since_frame
        self._seconds_since_frame = 0
        game_before = self._host.game
        self._host.frame(dt)
        if self._host.game is not game_before:
            # A menu switched to another game during this frame. One more frame draws the new game at once.
            self._host.frame(0)
        elif resource(Controls).pressed("screenshot"):
            _save_screenshot(self)

    def on_close(self) -> None:
        self._host.ask_to_quit()

    def on_hide(self) -> None:
        self._is_hidden = True

    def on_show(self) -> None:
        self._is_hidden = False

    def on_expose(self) -> None:
        self._send_size()

    def on_resize(self, width: int, height: int) -> None:
        self._send_size()

    def on_move(self, x: int, y: int) -> None:
        self._follow_refresh_rate()

    def on_scale(self, scale: float, dpi: int) -> None:
        self._send_size()

    def on_mouse_motion(self, x: int, y: int, dx: int, dy: int) -> None:
        """Reports the pointer's position. arcade also calls this while the mouse is dragged."""
        self._send_to_game(raw.PointerMoved(x, y))

    def on_mouse_enter(self, x: int, y: int) -> None:
        self._send_to_game(raw.PointerMoved(x, y))

    def on_mouse_leave(self, x: int, y: int) -> None:
        self._send_to_game(raw.PointerLeft())

    def on_mouse_press(self, x: int, y: int, button: int, modifiers: int) -> None:
        if button in _BUTTON_NAMES:
            self._send_to_game(raw.ButtonDown(x, y, _BUTTON_NAMES[button]))

    def on_mouse_release(self, x: int, y: int, button: int, modifiers: int) -> None:
        if button in _BUTTON_NAMES:
            self._send_to_game(raw.ButtonUp(x, y, _BUTTON_NAMES[button]))

    def on_mouse_scroll(self, x: int, y: int, scroll_x: float, scroll_y: float) -> None:
        position = self._platform.scroll_position(x, y, self.get_pixel_ratio())
        self._send_to_game(raw.Scrolled(*position, self._platform.scroll_notches(scroll_y)))

    def on_key_press(self, symbol: int, modifiers: int) -> None:
        if self._platform.is_key_repeat:
            return
        code = self._platform.key_code()
        us_name = self._platform.us_key_names.get(code)
        self._keyboard.press(code, _NAMES_BY_SYMBOL.get(symbol), us_name, _decode_modifiers(modifiers))

    def on_key_release(self, symbol: int, modifiers: int) -> None:
        self._keyboard.release(self._platform.key_code(), _decode_modifiers(modifiers))
        if symbol in (key.LCOMMAND, key.RCOMMAND):
            # macOS does not report the keys that are released while Cmd is held.
            self._keyboard.release_all()

    def on_text(self, text: str) -> None:
        self._keyboard.type(text)

    def on_text_motion(self, motion: int) -> None:
        if motion in _EDIT_KEYS_BY_MOTION:
            self._send_to_game(_EDIT_KEYS_BY_MOTION[motion])

    def on_text_motion_select(self, motion: int) -> None:
        """Handles an editing key that is pressed with Shift. A text field has no selection, so Shift is ignored."""
        self.on_text_motion(motion)

    def on_deactivate(self) -> None:
        self._keyboard.release_all()
        self._send_to_game(raw.FocusLost())

    def _paste(self) -> None:
        """Types the clipboard's text. The clipboard is read only while a text field is open."""
        self._host.game.activate()
        if resource(Hotspots).text_field:
            self._send_to_game(raw.TextTyped(self.get_clipboard_text()))

    def _send_size(self) -> None:
        """Tells the game the window's size in points, and the number of pixels per point."""
        pixel_width, pixel_height = self.get_framebuffer_size()
        ratio = self.get_pixel_ratio()
        self._send_to_game(raw.Resized(pixel_width / ratio, pixel_height / ratio, ratio))

    def _send_to_game(self, event: raw.RawEvent) -> None:
        """Queues an input event for the game's next frame, and wakes the window if it is idle."""
        if self._host.wants_to_quit:
            return
        self._host.game.activate()
        resource(raw.RawInput).events.append(event)
        self._set_awake(not self._is_hidden)

    def _set_awake(self, is_awake: bool) -> None:
        """Switches between the display's rate (awake) and the slow rate at which an idle window polls for edits."""
        if is_awake != self._is_awake:
            self._is_awake = is_awake
            self._seconds_since_frame = 0
            self.set_update_rate(self._frame_seconds if is_awake else POLL_SECONDS)

    def _follow_refresh_rate(self) -> None:
        """Draws from now on at the refresh rate of the screen that shows the window."""
        mode = self._platform.screen_of(self).get_mode()
        # Windows reports the rate 1 for "the hardware's default", and other systems report 0.
        rate = mode.rate if mode and mode.rate > 1 else _DEFAULT_REFRESH_RATE
        # Setting the rate restarts the timer, so doing that at every step of a drag would stop all frames.
        if self._is_awake and 1 / rate != self._frame_seconds:
            self.set_update_rate(1 / rate)
        self._frame_seconds = 1 / rate


def _comes_from_sound_driver(error: Exception) -> bool:
    """Returns whether an error passed through pyglet's sound code, which runs timers of its own in the event loop."""
    modules = (frame.f_globals.get("__name__", "") for frame, _ in walk_tb(error.__traceback__))
    return any(module.startswith("pyglet.media") for module in modules)


def _icon_image(icon: Image.Image, side: int) -> pyglet.image.ImageData:
    picture = icon.resize((side, side), Image.Resampling.LANCZOS)
    # pyglet counts rows from the bottom.
    return pyglet.image.ImageData(side, side, "RGBA", picture.transpose(Image.Transpose.FLIP_TOP_BOTTOM).tobytes())


def _decode_modifiers(mask: int) -> Modifiers:
    return Modifiers(
        ctrl=bool(mask & (key.MOD_CTRL | key.MOD_COMMAND)),
        shift=bool(mask & key.MOD_SHIFT),
        alt=bool(mask & key.MOD_ALT),
        # pyglet reports X11's AltGr modifier as Scroll Lock.
        alt_graph=bool(mask & key.MOD_SCROLLLOCK),
    )


def _save_screenshot(window: arcade.Window) -> None:
    path = user_folder("screenshots") / f"{current_spec().command}-{datetime.now():%Y-%m-%d-%H%M%S-%f}.png"
    size = window.get_framebuffer_size()
    # arcade.get_image is not used, because it works in whole points and loses the last row and column at 150% scale.
    picture = Image.frombytes("RGB", size, window.ctx.screen.read(viewport=(0, 0, *size), components=3))
    try:
        make_folder(path.parent)
        with atomic_write(path) as file:
            picture.transpose(Image.Transpose.FLIP_TOP_BOTTOM).save(file, "PNG", compress_level=3)
        tell(f"Saved {path}")
    except UserError as error:
        tell(str(error))
