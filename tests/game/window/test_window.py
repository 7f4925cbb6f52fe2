"""The real command, in a real window, with real mouse and key events."""

import time
from typing import NamedTuple

import numpy as np
import pytest
from PIL import Image

from components import Ending, NewGame, Open
from systems import resource
from systems.expedition import here, next_beacon
from tests.support.meadow import MEADOW
from tests.support.screen import eventually
from tests.support.stage import Stage

pytestmark = [pytest.mark.pixels, pytest.mark.slow]

MAGENTA = 'mod.replaces = ["terrain", "field"]\nterrain.paint.color = "#ff00ff"\n'


class Bounds(NamedTuple):
    """A rectangle of the screen, in pixels from its top left."""

    left: int
    top: int
    right: int
    bottom: int


def bounds_of(screen, color=(255, 0, 255)):
    """Returns the bounds of a colour on the map, or None if the colour is absent."""
    matches = (np.abs(screen.pixels() - np.array(color, np.int16)) < 45).all(axis=2)
    # The minimap and the swatches have the terrain's colour too.
    matches[: 165 * screen.ratio] = False
    matches[:, : 60 * screen.ratio] = False
    ys, xs = np.nonzero(matches)
    if len(xs) == 0:
        return None
    return Bounds(int(xs.min()), int(ys.min()), int(xs.max()) + 1, int(ys.max()) + 1)


def wait_for_tile(screen, x, y, width):
    """Waits until the only tile is drawn this wide, with its centre at (x, y)."""
    # The pointer moves off the tile, because the hover outline would hide the tile's rim.
    screen.xdotool("mousemove", 5, 300)
    wanted = pytest.approx((x - width / 2, x + width / 2, y - width / 2), abs=3)

    def is_there():
        bounds = bounds_of(screen)
        return bounds and (bounds.left, bounds.right, bounds.top) == wanted

    eventually(is_there, f"the tile at {x}, {y}")


@pytest.mark.parametrize(("ratio", "picker"), [(1, "rounding"), (2, "table")])
def test_after_pan_zoom_and_resize_the_tile_under_the_pointer_answers(screens, mod, tmp_path, ratio, picker):
    screen = screens(size=(1430 * ratio, 850 * ratio), dpi=96 * ratio)
    screen.start("--sandbox", "--mod", mod(MAGENTA), "--picker", picker, log=tmp_path / "log")

    def at(x, y):
        return x * ratio, y * ratio

    wait_for_tile(screen, *at(640, 360), 96 * ratio)
    screen.xdotool("mousemove", *at(640, 360), "mousedown", 1)
    screen.xdotool("mousemove", *at(600, 380), "mousemove", *at(560, 400), "mouseup", 1)
    wait_for_tile(screen, *at(560, 400), 96 * ratio)
    # X11's mouse button 4 is one notch of the wheel.
    screen.xdotool("mousemove", *at(500, 430), "click", "--repeat", 4, "--delay", 20, 4)
    wait_for_tile(screen, *at(620, 370), 192 * ratio)
    screen.xdotool("windowsize", screen.window, *at(1000, 640))
    wait_for_tile(screen, *at(480, 330), 192 * ratio)
    assert screen.logged() == []

    # The first click is just outside the only tile, and the second is just inside it.
    screen.click(*at(480 - 99, 330))
    screen.click(*at(480 - 93, 330))
    assert eventually(screen.logged) == ["Grow(pos=HexPos(q=0, r=0))"]
    eventually(lambda: bounds_of(screen).left < (480 - 280) * ratio, "the neighbours")
    for x, y in ((480 - 99, 330), (480 + 96, 330 - 144), (480 - 96, 330 + 144)):
        screen.click(*at(x, y))
    screen.xdotool("key", "g")
    eventually(lambda: len(screen.logged()) == 5, "four more commands")
    answers = ["Grow(pos=HexPos(q=-1, r=0))", "Grow(pos=HexPos(q=0, r=1))", "Grow(pos=HexPos(q=0, r=-1))"]
    assert screen.logged()[1:] == [*answers, "GrowFrontier()"]


def test_keys_pan_and_zoom_and_a_setting_outlasts_the_run(screens, mod, tmp_path, home):
    screen = screens()
    screen.start("--sandbox", "--mod", mod(MAGENTA), "--picker", "table", log=tmp_path / "log")
    wait_for_tile(screen, 640, 360, 96)
    screen.xdotool("key", "plus", "plus")
    wait_for_tile(screen, 640, 360, 192)
    screen.xdotool("key", "Right", "Right", "Right")
    eventually(lambda: bounds_of(screen).left < 530, "the pan")
    screen.xdotool("key", "F5")
    eventually((home / "settings.toml").exists)
    assert {'orientation = "flat"', 'picker = "rounding"'} <= set((home / "settings.toml").read_text().splitlines())


def test_saving_a_mod_changes_the_running_game(screens, mod, tmp_path):
    screen = screens()
    path = mod(MAGENTA)
    screen.start("--sandbox", "--mod", path, log=tmp_path / "log")
    wait_for_tile(screen, 640, 360, 96)
    path.write_text(MAGENTA + "broken")
    time.sleep(0.6)
    assert screen.logged() == []
    # Many editors save by renaming a new file over the old one.
    mod(MAGENTA.replace("#ff00ff", "#00ff00"), "draft").replace(path)
    eventually(lambda: bounds_of(screen, (0, 255, 0)) and not bounds_of(screen), "the new colour")


SHORT_RUN = """
beacons = { count = 1, nearest = 2, furthest = 2, guardians = ["warden"] }
monster.warden = { health = 2, armor = 0, escort = [] }
"""


def xdotool_name(key):
    return "Return" if key == "Enter" else key.lower()


def cursor_keys(start, goal):
    """Returns the keys that move the keyboard's cursor from one hex to another."""
    across, up = np.subtract(goal.to_offset("odd-r"), start.to_offset("odd-r"))
    horizontal = "D" if across > 0 else "A"
    vertical = "W" if up > 0 else "S"
    return [horizontal] * abs(across) + [vertical] * abs(up)


@pytest.mark.parametrize("by", ["mouse", "keyboard"])
def test_a_run_goes_from_the_title_to_the_end_screen(screens, window, mod, tmp_path, home, monkeypatch, by):
    mod(MEADOW, "home/mods/meadow.toml")
    mod(SHORT_RUN, "home/mods/short.toml")
    mod('mods = ["meadow", "short"]\nreduced_motion = true', "home/settings.toml")
    screen = screens()
    screen.start(log=tmp_path / "log")
    # A twin game in this process takes the same steps. It tells where the buttons are and what the screen should show.
    # The twin keeps its own progress. Otherwise only the game that wins first would announce the newly opened level.
    monkeypatch.setattr("game.window.progress_store.user_folder", lambda name: tmp_path / "twin" / name)
    twin = Stage(window)
    twin.move_pointer(400, 719 - 300)

    def front_panels_match():
        area, _ = twin.hotspots.panels[-1]
        left, bottom, right, top = map(int, area)
        box = np.s_[720 - top + 12 : 720 - bottom - 12, left + 12 : right - 12]
        return np.abs(screen.pixels()[box] - np.asarray(twin.picture(), int)[box]).mean() < 1.5

    def step(keys, action=None, at=None):
        """Presses the keys in both games, or else clicks the button with this action or the point `at`."""
        # The game ignores input that comes before a player could have seen the last result.
        time.sleep(1.5)
        if by == "mouse":
            x, y = at or twin.spot(action)
            screen.click(x, 719 - y)
            twin.click_at(x, y)
        else:
            screen.xdotool("key", *map(xdotool_name, keys))
            twin.press(*keys)
        twin.rest()
        eventually(front_panels_match, f"the screen after {keys}")

    eventually(front_panels_match, "the title")
    step(["Enter"], Open("new run"))
    screen.xdotool("type", "5")
    twin.type("5")
    eventually(front_panels_match, "the seed")
    step(["Enter"], NewGame)
    step([*cursor_keys(here(), next_beacon()), "Enter"], at=twin.point_of(next_beacon()))
    step(["E"], at=twin.point_of(next_beacon()))
    step(["Enter"], at=twin.point_of(next_beacon()))
    assert twin.dialog().modal == "end"
    assert resource(Ending).cause == "won"
    assert [line.partition("(")[0] for line in screen.logged()][-3:] == ["WalkTo", "AllStrike", "WalkTo"]

    screen.xdotool("key", "F12")
    (shot,) = eventually(lambda: list(home.glob("screenshots/*.png")), "the screenshot")
    assert Image.open(shot).size == (1280, 720)


def test_at_150_percent_the_window_fits_the_desktop_and_every_pixel_is_painted(screens, tmp_path, home):
    screen = screens(size=(1920, 1080), dpi=144)
    screen.use_layout("ru")
    screen.start("--sandbox", log=tmp_path / "log")

    def painted_size():
        lit = screen.pixels().any(axis=2)
        return int(lit.any(axis=0).sum()), int(lit.any(axis=1).sum())

    eventually(lambda: painted_size() == (1728, 912), "the window at nine tenths")
    screen.xdotool("windowsize", screen.window, 1501, 1009)
    eventually(lambda: painted_size() == (1501, 1009), "the last row and column")
    # 42 is the code of the key that is G on a US keyboard.
    screen.xdotool("key", 42, "F12")
    assert eventually(screen.logged) == ["GrowFrontier()"]
    (shot,) = eventually(lambda: list(home.glob("screenshots/*.png")), "the screenshot")
    assert Image.open(shot).size == (1501, 1009)
