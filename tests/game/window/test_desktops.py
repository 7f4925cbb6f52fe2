"""Tests of the window on each platform. X11's events are real, and those of Windows and macOS are simulated."""

import os
import re
import subprocess
import time
from importlib.metadata import distribution
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from components import Camera, Controls, Menu, NewGame, Settings, ToTitle
from components.expedition.view_state import NewRunForm
from components.sandbox import GrowFrontier, Redo, Undo
from components.ui.input import KeyDown, RawInput
from game.window.host import Host
from game.window.platforms import X11, MacOS, Windows
from systems import resource
from tests.support.desk import commands_taken, to_screen

EDITOR = NewGame("sandbox", "1")
WM_KEYDOWN, WM_KEYUP, WM_ENDSESSION = 0x100, 0x101, 0x16
SHIFT, CTRL, ALT, COMMAND = 1, 2, 4, 64


class Seat:
    """A real GameWindow on the given kind of Platform, which records the actions that its input leads to."""

    def __init__(self, kind, first):
        from game.window.window import GameWindow

        self.host = Host(Settings())
        self.app = Mock()
        self.asked = []
        self.host.begin(first)
        self.platform = kind(self.host, self.app)
        attach = self.platform.attach
        self.platform.attach = lambda window: None
        self.window = GameWindow(self.host, self.platform)
        # Events must be handled as soon as they are dispatched, as they are while pyglet's event loop runs.
        self.window._enable_event_queue = False
        if kind is Windows:
            self.window._event_handlers |= dict.fromkeys((0x100, 0x101, 0x104, 0x105), self._windows_key)
        attach(self.window)
        self.frame()

    def frame(self, dt=0.1):
        self.host.frame(dt)
        self.asked += [intent.action for intent in resource(Controls).intents]

    def heard(self):
        """Runs a frame, and returns the actions that were asked for since the last call."""
        self.frame()
        asked, self.asked = self.asked, []
        return asked

    def send(self, *event):
        self.window.dispatch_event(*event)

    def run(self, *command):
        """Runs an X11 program on the window's display, and lets the window see what it did."""
        from pyglet.libs.x11 import xlib

        display = xlib.XDisplayString(self.window._x_display).decode()
        xlib.XSync(self.window._x_display, False)
        subprocess.run(list(map(str, command)), env=os.environ | {"DISPLAY": display}, check=True)
        time.sleep(0.02)
        xlib.XSync(self.window._x_display, False)
        self.window.display.select()

    def use_layout(self, layout):
        self.run("xdotool", "windowfocus", "--sync", self.window._window, "key", "Shift_L")
        self.run("setxkbmap", layout)

    def windows_key(self, scan_code, symbol, modifiers=0, messages=(WM_KEYDOWN, WM_KEYUP)):
        for message in messages:
            self.window._event_handlers[message](message, (symbol, modifiers), scan_code << 16 | 1)

    def mac_key(self, code, symbol, modifiers=0, events=("on_key_press", "on_key_release")):
        self.app.platform_event_loop.NSApp.currentEvent().keyCode.return_value = code
        for event in events:
            self.send(event, symbol, modifiers)

    def _windows_key(self, message, key, bits):
        self.send("on_key_press" if message == WM_KEYDOWN else "on_key_release", *key)


@pytest.fixture
def seat(window):
    import arcade

    seats = []

    def sit(kind=X11, first=EDITOR):
        seats.append(Seat(kind, first))
        return seats[-1]

    yield sit
    for opened in seats:
        if type(opened.platform) is X11:
            opened.run("setxkbmap", "us")
        opened.window.close()
    window.switch_to()
    arcade.set_window(window)
    arcade.ArcadeContext.activate(window.ctx)


@pytest.fixture
def key(window):
    from pyglet.window import key

    return key


# X11's key codes. 37 is Ctrl, 50 is Shift, and 108 is AltGr.
ON_EVERY_LAYOUT = {
    **{str(10 + place): f"tool {place + 1}" for place in range(8)},
    "25": "cursor up",
    "38": "cursor left",
    "39": "cursor down",
    "40": "cursor right",
    "42": "grow frontier",
    "53": "explain",
    "34": "smaller brush",
    "20": "zoom out",
    "21": "zoom in",
    "60": "next entry",
    "37+39": "save",
    "50+42": "grow frontier",
}
AS_IN_THE_US = {"35": "larger brush", "59": "previous entry", "37+52": "undo", "37+29": "redo", "37+50+52": "redo"}
LAYOUTS = {
    "us": AS_IN_THE_US,
    "ru": AS_IN_THE_US | {"61": "next entry"},
    "gr": AS_IN_THE_US,
    "de": {"108+18": "larger brush", "35": "zoom in", "61": "zoom out", "59": "previous entry"}
    | {"37+29": "undo", "37+52": "redo", "37+50+29": "redo"},
    "fr": {"35": "larger brush", "108+14": "smaller brush", "58": "previous entry", "50+59": "next entry"}
    | {"37+25": "undo", "37+29": "redo", "37+50+25": "redo", "52": "cursor up", "24": "cursor left"},
}


@pytest.mark.slow
@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_editors_keys_work_on_a_real_layout(seat, layout):
    seat = seat()
    seat.use_layout(layout)
    keys = ON_EVERY_LAYOUT | LAYOUTS[layout]
    seat.run("xdotool", "key", "--delay", 0, *keys)
    in_order = ("grow", "brush", "fill", "erase", "pick", "site", "start", "beacon", "state")
    tools = {f"tool {number}": f"tool {tool}" for number, tool in enumerate(in_order, 1)}
    assert seat.heard() == [tools.get(name, name) for name in keys.values()]


@pytest.mark.slow
@pytest.mark.parametrize("layout", ["ru", "gr"])
def test_every_letter_has_its_name_on_a_layout_without_latin(seat, layout):
    seat = seat()
    seat.use_layout(layout)
    seat.run("xdotool", "key", "--delay", 0, *range(24, 34), *range(38, 47), *range(52, 59))
    names = [event.key for event in resource(RawInput).events if isinstance(event, KeyDown)]
    assert "".join(names) == "QWERTYUIOPASDFGHJKLZXCVBNM"


@pytest.mark.slow
@pytest.mark.parametrize(("layout", "seed"), [("ru", "фп2"), ("gr", "αγ2"), ("fr", "qgé")])  # noqa: RUF001
def test_a_seed_is_typed_in_the_layouts_own_letters(seat, layout, seed):
    seat = seat(first=ToTitle())
    resource(Menu).pages.append("new run")
    seat.frame()
    seat.use_layout(layout)
    seat.run("xdotool", "key", 38, 42, 11)
    seat.frame()
    assert resource(NewRunForm).seed == seed


@pytest.mark.slow
def test_a_key_that_came_up_in_another_window_acts_at_its_next_press(seat, window):
    seat = seat()
    seat.use_layout("us")
    seat.run("xdotool", "keydown", "g", "windowfocus", "--sync", window._window, "keyup", "g")
    assert (seat.heard(), resource(Controls).held) == (["grow frontier"], set())
    seat.run("xdotool", "windowfocus", "--sync", seat.window._window, "key", "g")
    assert seat.heard() == ["grow frontier"]


@pytest.mark.slow
def test_a_held_key_acts_once_and_comes_up_though_its_meaning_has_changed(seat):
    seat = seat()
    seat.use_layout("de")
    # Shift makes "*" of the German "+", and the key repeats meanwhile.
    seat.run("xdotool", "keydown", 35, "keydown", 50, "sleep", 0.8, "keyup", 35, "keyup", 50)
    assert (seat.heard(), resource(Controls).held) == (["zoom in"], set())
    seat.run("xdotool", "key", 35)
    assert seat.heard() == ["zoom in"]


@pytest.mark.slow
def test_the_full_screen_key_is_let_go_and_works_again(seat):
    seat = seat()
    for full_screen in (True, False, True):
        seat.run("xdotool", "windowfocus", "--sync", seat.window._window, "keydown", "F11")
        seat.frame()
        seat.window.on_update(0.1)
        seat.frame()
        held = resource(Controls).held
        seat.run("xdotool", "keyup", "F11")
        assert (seat.window.fullscreen, held) == (full_screen, set())


@pytest.mark.slow
def test_on_windows_signs_work_by_their_place_or_with_alt_graph(seat, key):
    seat = seat(Windows)
    seat.windows_key(0x33, key.user_key(0xBC))  # The Russian letter where the US has its comma.
    seat.windows_key(0x1A, key.user_key(0xBA))  # The German letter where the US has "[".
    seat.send("on_key_press", key.LSHIFT, SHIFT)
    seat.windows_key(0x122, key.user_key(0xB3))  # Play and pause, which shares G's scan code.
    seat.windows_key(0x0A, key._9, CTRL | ALT, [WM_KEYDOWN])
    seat.send("on_text", "]")
    seat.windows_key(0x0A, key._9, CTRL | ALT, [WM_KEYUP])
    assert (seat.heard(), resource(Controls).held) == (["previous entry", "smaller brush", "larger brush"], set())


@pytest.mark.slow
def test_on_windows_the_wheel_zooms_about_the_pointer_at_150_percent(seat):
    seat = seat(Windows)
    seat.window._dpi = 144
    seat.send("_on_internal_scale", 1.5, 144)
    seat.send("on_mouse_motion", 300, 200, 0, 0)
    seat.frame()
    under_pointer, zoom = resource(Camera).to_world(300, 200), resource(Camera).zoom
    seat.send("on_mouse_scroll", 450, 300, 0, 4)
    seat.frame(10)
    assert resource(Camera).zoom == pytest.approx(2 * zoom)
    assert to_screen(*under_pointer) == pytest.approx((300, 200), abs=1)


@pytest.mark.slow
def test_the_end_of_a_windows_session_saves_at_once(seat, key, home):
    seat = seat(Windows)
    seat.windows_key(0x22, key.G)
    seat.frame()
    seat.window._event_handlers[WM_ENDSESSION](WM_ENDSESSION, 0, 0)
    assert not seat.host.wants_to_quit
    assert not list(home.glob("saves/*"))
    seat.window._event_handlers[WM_ENDSESSION](WM_ENDSESSION, 1, 0)
    assert list(home.glob("saves/*"))
    seat.send("on_deactivate")
    seat.window.on_update(0.1)


@pytest.mark.parametrize(
    ("kind", "size", "scale", "opens_at"),
    [
        (Windows, (1920, 1080), 1.5, (1152, 608)),
        (Windows, (1366, 768), 1, (1229, 651)),
        (Windows, (3840, 2160), 2, (1280, 720)),
        (MacOS, (1280, 800), 2, (1152, 680)),
    ],
)
def test_the_window_and_its_title_bar_take_at_most_nine_tenths_of_the_desktop(kind, size, scale, opens_at):
    screen = SimpleNamespace(width=size[0], height=size[1], get_scale=lambda: scale)
    assert kind(None, None).initial_window_size(screen) == opens_at


@pytest.mark.slow
def test_on_macos_keys_work_on_other_layouts(seat, key):
    seat = seat(MacOS)
    seat.mac_key(0x05, None)  # The Russian letter where the US has G.
    seat.mac_key(0x13, None)  # AZERTY's 2.
    seat.mac_key(0x0D, key.Z)
    # Option and 6 make a German "]", and the text comes before the key.
    seat.mac_key(0x3A, key.LOPTION, ALT, ["on_key_press"])
    seat.send("on_text", "]")
    seat.mac_key(0x16, key._6, ALT)
    assert seat.heard() == ["grow frontier", "tool brush", "cursor up", "larger brush"]


def test_a_macs_places_are_those_that_pyglet_lists():
    source = distribution("pyglet").locate_file("pyglet/libs/darwin/quartzkey.py").read_text()
    signs = {"MINUS": "-", "EQUALS": "+", "LEFTBRACKET": "[", "RIGHTBRACKET": "]"}
    signs |= {"SEMICOLON": ";", "COMMA": ",", "PERIOD": ".", "SLASH": "/"}
    listed = re.findall(rf"^QZ_(\w|{'|'.join(signs)}) *= *(0x\w+)", source, re.MULTILINE)
    assert MacOS.us_key_names == {int(code, 16): signs.get(name, name.upper()) for name, code in listed}


@pytest.mark.slow
def test_on_macos_cmd_undoes_and_redoes_and_leaves_no_key_held(seat, key):
    seat = seat(MacOS)
    seat.mac_key(0x05, key.G)
    seat.mac_key(0x7C, key.RIGHT, events=["on_key_press"])
    seat.mac_key(0x37, key.LCOMMAND, COMMAND, ["on_key_press"])
    for modifiers in (COMMAND, COMMAND, COMMAND | SHIFT):
        seat.mac_key(0x06, key.Z, modifiers, ["on_key_press"])
    seat.mac_key(0x01, key.S, COMMAND, ["on_key_press"])
    seat.mac_key(0x37, key.LCOMMAND, 0, ["on_key_release"])
    seat.frame()
    seat.host.game.settle()
    assert commands_taken() == [GrowFrontier(), Undo(), Undo(), Redo()]
    assert resource(Controls).held == set()


@pytest.mark.slow
def test_on_macos_a_move_to_another_display_is_followed(seat):
    seat = seat(MacOS)
    seat.window.get_pixel_ratio, seat.window.get_framebuffer_size = lambda: 2.0, lambda: (2560, 1440)
    seat.send("_on_internal_scale", 2.0, 144)
    seat.frame()
    assert (resource(Camera).size, resource(Camera).width) == ((2560, 1440), 1280)


@pytest.mark.slow
@pytest.mark.parametrize("can_save", [True, False])
def test_on_macos_cmd_q_saves_at_once_or_does_not_quit(seat, key, home, mod, can_save):
    seat = seat(MacOS)
    if not can_save:
        mod("a file in the folder's place", "home/saves")
    seat.mac_key(0x05, key.G)
    seat.frame()
    (should_terminate,) = seat.app.cocoa._AppDelegate_Implementation._AppDelegate.method.return_value.call_args.args
    assert should_terminate.__name__.replace("_", ":") == "applicationShouldTerminate:"
    assert should_terminate(None, None) == can_save
    assert bool(list(home.glob("saves/*"))) == can_save
    assert resource(Menu).front == (None if can_save else "message")
