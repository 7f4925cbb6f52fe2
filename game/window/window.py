"""Passes the window's events to a game, and steps it once a frame."""

from datetime import datetime

import arcade
from pyglet.window import key

from components.errors import UserError
from components.ui.raw_input import (
    ButtonDown,
    ButtonUp,
    FocusLost,
    KeyDown,
    KeyUp,
    PointerLeft,
    PointerMoved,
    RawEvent,
    RawInput,
    Resized,
    Scrolled,
    TextTyped,
)
from components.ui.view_state import Controls
from game.storage.files import make_folder, replacing
from game.storage.folders import user_folder
from game.window.host import Host
from game.window.hot_reload import POLL_SECONDS
from game.window.keymap import BUTTONS, KEYS
from systems import resource
from systems.core.telling import tell

SIZE = (1280, 720)
SMALLEST_SIZE = (640, 400)
_FRAME = 1 / 60
_LONGEST_FRAME = 0.1
_RESTING_FRAME = 1.0


class GameWindow(arcade.Window):
    def __init__(self, host: Host) -> None:
        self._host = host
        self._dt, self._awake, self._hidden = 0.0, True, False
        # Shaders smooth the edges: multisampling would triple a frame's cost on a software renderer.
        super().__init__(*SIZE, "Hexfarer", resizable=True, antialiasing=False, vsync=True)
        self.set_minimum_size(*SMALLEST_SIZE)
        self.on_resize(*self.get_size())

    def on_update(self, delta_time: float) -> None:
        self._dt += delta_time
        if self._host.wants_to_quit:
            arcade.exit()
        self._host.poll()
        if self._host.settings.full_screen != self.fullscreen:
            self.set_fullscreen(self._host.settings.full_screen)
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
            _save_screenshot()

    def on_close(self) -> None:
        self._host.ask_to_quit()

    def on_hide(self) -> None:
        self._hidden = True

    def on_show(self) -> None:
        self._hidden = False

    def on_expose(self) -> None:
        self.on_resize(*self.get_size())

    def on_text(self, text: str) -> None:
        self._report(TextTyped(text))

    def on_resize(self, width: int, height: int) -> None:
        self._report(Resized(*self.get_size(), self.get_pixel_ratio()))

    def on_mouse_motion(self, x: int, y: int, dx: int, dy: int) -> None:
        self._report(PointerMoved(x, y))

    def on_mouse_drag(self, x: int, y: int, dx: int, dy: int, buttons: int, modifiers: int) -> None:
        self._report(PointerMoved(x, y))

    def on_mouse_enter(self, x: int, y: int) -> None:
        self._report(PointerMoved(x, y))

    def on_mouse_leave(self, x: int, y: int) -> None:
        self._report(PointerLeft())

    def on_mouse_press(self, x: int, y: int, button: int, modifiers: int) -> None:
        if button in BUTTONS:
            self._report(ButtonDown(x, y, BUTTONS[button]))

    def on_mouse_release(self, x: int, y: int, button: int, modifiers: int) -> None:
        if button in BUTTONS:
            self._report(ButtonUp(x, y, BUTTONS[button]))

    def on_mouse_scroll(self, x: int, y: int, scroll_x: float, scroll_y: float) -> None:
        self._report(Scrolled(x, y, scroll_y))

    def on_key_press(self, symbol: int, modifiers: int) -> None:
        if symbol in KEYS:
            self._report(KeyDown(KEYS[symbol], ctrl=bool(modifiers & (key.MOD_CTRL | key.MOD_COMMAND))))

    def on_key_release(self, symbol: int, modifiers: int) -> None:
        if symbol in KEYS:
            self._report(KeyUp(KEYS[symbol]))
        elif symbol in (key.LSHIFT, key.RSHIFT):
            # On X11, if Shift comes up before "+" does, pyglet takes "+" to be held for ever.
            getattr(self, "pressed_keys", set()).clear()

    def on_deactivate(self) -> None:
        self._report(FocusLost())

    def _report(self, event: RawEvent) -> None:
        self._host.game.activate()
        resource(RawInput).events.append(event)
        self._pace(not self._hidden)

    def _pace(self, awake: bool) -> None:
        if awake != self._awake:
            self._awake, self._dt = awake, 0
            self.set_update_rate(_FRAME if awake else POLL_SECONDS)


def _save_screenshot() -> None:
    path = user_folder("screenshots") / f"hexfarer-{datetime.now():%Y-%m-%d-%H%M%S-%f}.png"
    try:
        make_folder(path.parent)
        with replacing(path) as file:
            arcade.get_image().convert("RGB").save(file, "PNG", compress_level=3)
        tell(f"Saved {path}")
    except UserError as error:
        tell(str(error))
