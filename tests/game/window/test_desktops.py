"""Tests of the window on each platform. X11's events are real, and those of Windows and macOS are simulated."""

from types import SimpleNamespace

import pytest

from components import Camera, Controls, Menu, NewGame, Seed, ToTitle
from components.sandbox import GrowFrontier, Redo, Undo
from systems import resource
from tests.support.desktop import WM_KEYDOWN, WM_KEYUP, MacDesktop, WindowsDesktop, X11Desktop
from tests.support.user import commands_taken, to_screen

pytestmark = pytest.mark.slow

EDITOR = NewGame("sandbox", "1")
# These are pyglet's bits for the modifier keys.
SHIFT = 1
CTRL = 2
ALT = 4
COMMAND = 64


@pytest.fixture
def open_desktop(window):
    """Opens the game's window on a desktop of the given class, and afterwards returns to the tests' shared window."""
    import arcade

    desktops = []

    def open_one(desktop_class, first=EDITOR):
        desktops.append(desktop_class(first))
        return desktops[-1]

    yield open_one
    for desktop in desktops:
        desktop.close()
    window.switch_to()
    arcade.set_window(window)
    arcade.ArcadeContext.activate(window.ctx)


@pytest.fixture
def key(window):
    """pyglet's module of key symbols, which cannot be imported before there is a display."""
    from pyglet.window import key

    return key


# These tables map X11's key codes to the actions that they ask for. 37 is Ctrl, 50 is Shift, and 108 is AltGr.
TOOLS = ("grow", "brush", "fill", "erase", "pick", "site", "start", "beacon")
ON_EVERY_LAYOUT = {
    **{str(code): f"tool {tool}" for code, tool in enumerate(TOOLS, 10)},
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
    "de": {
        "108+18": "larger brush",
        "35": "zoom in",
        "61": "zoom out",
        "59": "previous entry",
        "37+29": "undo",
        "37+52": "redo",
        "37+50+29": "redo",
    },
    "fr": {
        "35": "larger brush",
        "108+14": "smaller brush",
        "58": "previous entry",
        "50+59": "next entry",
        "37+25": "undo",
        "37+29": "redo",
        "37+50+25": "redo",
        "52": "cursor up",
        "24": "cursor left",
    },
}


def held_bindings():
    return resource(Controls).held


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_editors_keys_work_on_a_real_layout(open_desktop, layout):
    desktop = open_desktop(X11Desktop)
    desktop.use_layout(layout)
    action_by_keys = ON_EVERY_LAYOUT | LAYOUTS[layout]
    desktop.xdotool("key", "--delay", 0, *action_by_keys)
    assert desktop.new_actions() == list(action_by_keys.values())


@pytest.mark.parametrize("layout", ["ru", "gr"])
def test_every_letter_has_its_name_on_a_layout_without_latin(open_desktop, layout):
    desktop = open_desktop(X11Desktop)
    desktop.use_layout(layout)
    desktop.xdotool("key", "--delay", 0, *range(24, 34), *range(38, 47), *range(52, 59))
    assert "".join(desktop.queued_keys()) == "QWERTYUIOPASDFGHJKLZXCVBNM"


@pytest.mark.parametrize(("layout", "seed"), [("ru", "фп2"), ("gr", "αγ2"), ("fr", "qgé")])  # noqa: RUF001
def test_a_seed_is_typed_in_the_layouts_own_letters(open_desktop, layout, seed):
    desktop = open_desktop(X11Desktop, ToTitle())
    resource(Menu).pages.append("new run")
    desktop.frame()
    desktop.use_layout(layout)
    desktop.xdotool("key", 38, 42, 11)
    desktop.frame(2)
    desktop.frame(2)
    desktop.xdotool("key", "Return")
    desktop.frame()
    assert resource(Seed).text == seed


def typed_world_code(desktop, *keys):
    """Presses keys on the page "new run", with the pointer over the window, and returns the code of the run's world."""
    resource(Menu).pages.append("new run")
    desktop.frame()
    desktop.xdotool("mousemove", "--window", desktop.window._window, 5, 5)
    for key in (*keys, "Return"):
        desktop.xdotool("key", key)
        desktop.frame(2)
        desktop.frame(2)
    return resource(Seed).text


def test_a_dead_key_puts_its_accent_on_the_next_letter(open_desktop):
    desktop = open_desktop(X11Desktop, ToTitle())
    desktop.use_layout("fr")
    assert typed_world_code(desktop, 34, 26, "50+34", 30) == "êü"


def test_a_dead_key_and_a_letter_that_have_no_composed_form_type_both(open_desktop):
    desktop = open_desktop(X11Desktop, ToTitle())
    desktop.use_layout("us(intl)")
    assert typed_world_code(desktop, 48, "50+44") == "J\u0301"


@pytest.mark.parametrize(("layout", "paste"), [("us", "37+55"), ("ru", "37+55"), ("us", "shift+Insert")])
def test_text_is_pasted_at_the_caret(open_desktop, layout, paste):
    desktop = open_desktop(X11Desktop, ToTitle())
    desktop.use_layout(layout)
    desktop.window.set_clipboard_text("Ærø\n")
    assert typed_world_code(desktop, 10, 11, 12, "Home", "Delete", "Right", paste, "End", "BackSpace") == "2Ærø"


def test_a_key_that_came_up_in_another_window_acts_at_its_next_press(open_desktop, window):
    desktop = open_desktop(X11Desktop)
    desktop.use_layout("us")
    desktop.xdotool("keydown", "g")
    desktop.focus(window)
    desktop.xdotool("keyup", "g")
    assert desktop.new_actions() == ["grow frontier"]
    assert held_bindings() == set()
    desktop.focus()
    desktop.xdotool("key", "g")
    assert desktop.new_actions() == ["grow frontier"]


def test_a_held_key_acts_once_and_comes_up_though_its_meaning_has_changed(open_desktop):
    desktop = open_desktop(X11Desktop)
    desktop.use_layout("de")
    # Shift makes "*" of the German "+", and the key repeats meanwhile.
    desktop.xdotool("keydown", 35, "keydown", 50, "sleep", 0.8, "keyup", 35, "keyup", 50)
    assert desktop.new_actions() == ["zoom in"]
    assert held_bindings() == set()
    desktop.xdotool("key", 35)
    assert desktop.new_actions() == ["zoom in"]


def test_the_full_screen_key_is_let_go_and_works_again(open_desktop):
    desktop = open_desktop(X11Desktop)
    for is_full_screen in (True, False, True):
        desktop.focus()
        desktop.xdotool("keydown", "F11")
        desktop.frame()
        desktop.window.on_update(0.1)
        desktop.frame()
        held_before_release = held_bindings()
        desktop.xdotool("keyup", "F11")
        assert desktop.window.fullscreen == is_full_screen
        assert held_before_release == set()


def test_on_windows_signs_work_by_their_place_or_with_alt_graph(open_desktop, key):
    desktop = open_desktop(WindowsDesktop)
    # These are the Russian letter where the US has its comma, and the German letter where the US has "[".
    desktop.press(0x33, key.user_key(0xBC))
    desktop.press(0x1A, key.user_key(0xBA))
    desktop.send("on_key_press", key.LSHIFT, SHIFT)
    # The media key for play and pause shares its scan code with G.
    desktop.press(0x122, key.user_key(0xB3))
    desktop.press(0x0A, key._9, CTRL | ALT, [WM_KEYDOWN])
    desktop.send("on_text", "]")
    desktop.press(0x0A, key._9, CTRL | ALT, [WM_KEYUP])
    assert desktop.new_actions() == ["previous entry", "smaller brush", "larger brush"]
    assert held_bindings() == set()


def test_on_windows_the_wheel_zooms_about_the_pointer_at_150_percent(open_desktop):
    desktop = open_desktop(WindowsDesktop)
    desktop.scale_display(1.5)
    desktop.send("on_mouse_motion", 300, 200, 0, 0)
    desktop.frame()
    under_pointer = resource(Camera).to_world(300, 200)
    zoom_before = resource(Camera).zoom
    desktop.send("on_mouse_scroll", 450, 300, 0, 4)
    desktop.frame(10)
    assert resource(Camera).zoom == pytest.approx(2 * zoom_before)
    assert to_screen(*under_pointer) == pytest.approx((300, 200), abs=1)


def test_the_end_of_a_windows_session_saves_at_once(open_desktop, key, home):
    desktop = open_desktop(WindowsDesktop)
    desktop.press(0x22, key.G)
    desktop.frame()
    desktop.end_session(is_cancelled=True)
    assert not desktop.host.wants_to_quit
    assert not list(home.glob("saves/*"))
    desktop.end_session()
    assert list(home.glob("saves/*"))
    # The window still gets events after its games have been closed, and must survive them.
    desktop.send("on_deactivate")
    desktop.window.on_update(0.1)


def test_on_macos_keys_work_on_other_layouts(open_desktop, key):
    desktop = open_desktop(MacDesktop)
    # pyglet has no symbol for the Russian letter where the US has G, nor for the 2 of the French layout.
    desktop.press(0x05, None)
    desktop.press(0x13, None)
    desktop.press(0x0D, key.Z)
    # Option and 6 make a German "]", and the text comes before the key.
    desktop.hold(0x3A, key.LOPTION, ALT)
    desktop.send("on_text", "]")
    desktop.press(0x16, key._6, ALT)
    assert desktop.new_actions() == ["grow frontier", "tool brush", "cursor up", "larger brush"]


def test_on_macos_cmd_undoes_and_redoes_and_leaves_no_key_held(open_desktop, key):
    desktop = open_desktop(MacDesktop)
    desktop.press(0x05, key.G)
    desktop.hold(0x7C, key.RIGHT)
    # macOS reports no release of another key while Cmd is down.
    desktop.hold(0x37, key.LCOMMAND, COMMAND)
    for modifiers in (COMMAND, COMMAND, COMMAND | SHIFT):
        desktop.hold(0x06, key.Z, modifiers)
    desktop.hold(0x01, key.S, COMMAND)
    desktop.release(0x37, key.LCOMMAND)
    desktop.frame()
    desktop.host.game.settle()
    assert commands_taken() == [GrowFrontier(), Undo(), Undo(), Redo()]
    assert held_bindings() == set()


def test_on_macos_a_move_to_another_display_is_followed(open_desktop):
    desktop = open_desktop(MacDesktop)
    desktop.move_to_retina_display()
    desktop.frame()
    assert resource(Camera).size == (2560, 1440)
    assert resource(Camera).width == 1280


@pytest.mark.parametrize("can_save", [True, False])
def test_on_macos_cmd_q_saves_at_once_or_does_not_quit(open_desktop, key, home, mod, can_save):
    desktop = open_desktop(MacDesktop)
    if not can_save:
        mod("a file in the folder's place", "home/saves")
    desktop.press(0x05, key.G)
    desktop.frame()
    assert desktop.press_cmd_q() == can_save
    assert bool(list(home.glob("saves/*"))) == can_save
    assert resource(Menu).front == (None if can_save else "message")


def test_on_macos_full_screen_has_a_key_that_the_system_does_not_take(open_desktop, key):
    desktop = open_desktop(MacDesktop)
    desktop.press(0x03, key.F, CTRL | COMMAND)
    desktop.frame()
    assert desktop.host.settings.full_screen


def test_on_macos_a_swipe_zooms_by_a_little_and_stops_with_the_fingers(open_desktop):
    desktop = open_desktop(MacDesktop)
    camera = resource(Camera)

    def zoom_factor(steps, **device):
        before = camera.goal_zoom
        for _ in range(steps):
            desktop.scroll(-1, **device)
        desktop.frame()
        return before / camera.goal_zoom

    assert zoom_factor(4) == pytest.approx(2)
    assert 1.2 < zoom_factor(15, is_trackpad=True) < 2
    assert zoom_factor(40, is_trackpad=True, is_coasting=True) == 1


def test_on_macos_the_event_loop_gets_an_interval_so_that_an_m1_rests(open_desktop):
    desktop = open_desktop(MacDesktop)
    desktop.window.run_until_quit()
    (interval,) = desktop.pyglet_app.run.call_args.args
    assert 1 / 500 < interval <= 1 / 60


def test_full_screen_and_the_frame_rate_follow_the_display_that_the_window_is_on(open_desktop, monkeypatch):
    desktop = open_desktop(WindowsDesktop)
    window = desktop.window
    left = SimpleNamespace(x=-1920, y=0, width=1920, height=1080, get_mode=lambda: SimpleNamespace(rate=144))
    asked = []
    monkeypatch.setattr(window.display, "get_screens", lambda: [window.screen, left])
    monkeypatch.setattr(window, "get_location", lambda: (-1000, 100))
    monkeypatch.setattr(window, "set_fullscreen", lambda *arguments: asked.append(arguments))
    desktop.send("on_move", -1000, 100)
    assert window._update_rate == 1 / 144
    desktop.host.settings = desktop.host.settings.model_copy(update={"full_screen": True})
    window.on_update(0.1)
    assert asked == [(True, left)]


def test_a_timer_of_the_sound_driver_that_fails_does_not_end_the_event_loop_but_any_other_error_does(open_desktop):
    from pyglet.media import Player

    desktop = open_desktop(X11Desktop)
    # The first run ends in an error inside pyglet's sound code, as its timers raise when a device comes and goes.
    runs = iter([lambda: Player.play(None), lambda: 1 / 0])
    desktop.pyglet_app.run.side_effect = lambda interval: next(runs)()
    with pytest.raises(ZeroDivisionError):
        desktop.window.run_until_quit()
    assert not desktop.window.visible
    # On Windows, the window goes on getting events while the message about the crash is shown.
    desktop.host.close()
    desktop.send("on_deactivate")
