"""The real command, in a real window, with real mouse and key events."""

import time

import numpy as np
import pytest

from tests.support.screen import eventually

MAGENTA = 'mod.replaces = ["terrain", "field"]\nterrain.paint.color = "#ff00ff"\n'


def patch_of(screen, color=(255, 0, 255)):
    """Where a colour is on the screen: left, top, right, bottom."""
    ys, xs = np.nonzero((np.abs(screen.pixels() - np.array(color, np.int16)) < 45).all(axis=2))
    return (int(xs.min()), int(ys.min()), int(xs.max()) + 1, int(ys.max()) + 1) if len(xs) else None


def wait_for_tile(screen, x, y, width):
    screen.xdotool("mousemove", 5, 300)  # off the tile, whose rim the hover outline would hide
    wanted = pytest.approx((x - width / 2, x + width / 2, y - width / 2), abs=3)
    eventually(
        lambda: (patch := patch_of(screen)) and (patch[0], patch[2], patch[1]) == wanted, f"the tile at {x}, {y}"
    )


@pytest.mark.parametrize(("ratio", "picker"), [(1, "rounding"), (2, "table")])
def test_after_pan_zoom_and_resize_the_tile_under_the_pointer_answers(screens, mod, tmp_path, ratio, picker):
    screen = screens(size=(1300 * ratio, 740 * ratio), dpi=96 * ratio)
    screen.start("--sandbox", "--mod", mod(MAGENTA), "--picker", picker, log=tmp_path / "log")

    def at(x, y):
        return x * ratio, y * ratio

    wait_for_tile(screen, *at(640, 360), 96 * ratio)
    screen.xdotool(
        "mousemove", *at(640, 360), "mousedown", 1, "mousemove", *at(600, 380), "mousemove", *at(560, 400), "mouseup", 1
    )
    wait_for_tile(screen, *at(560, 400), 96 * ratio)
    screen.xdotool("mousemove", *at(500, 430), "click", "--repeat", 4, "--delay", 20, 4)
    wait_for_tile(screen, *at(620, 370), 192 * ratio)
    screen.xdotool("windowsize", screen.window, *at(1000, 640))
    wait_for_tile(screen, *at(480, 330), 192 * ratio)
    assert screen.logged() == []

    # Just outside the only tile, and then just inside it.
    screen.click(*at(480 - 99, 330))
    screen.click(*at(480 - 93, 330))
    assert eventually(screen.logged) == ["Grow(pos=HexPos(q=0, r=0))"]
    eventually(lambda: patch_of(screen)[0] < (480 - 280) * ratio, "the neighbours")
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
    eventually(lambda: patch_of(screen)[0] < 530, "the pan")
    screen.xdotool("key", "F5")
    eventually((home / "settings.toml").exists)
    assert {'orientation = "flat"', 'picker = "rounding"'} <= set((home / "settings.toml").read_text().splitlines())


def test_saving_a_mod_changes_the_running_game(screens, mod, tmp_path):
    screen, path = screens(), mod(MAGENTA)
    screen.start("--sandbox", "--mod", path, log=tmp_path / "log")
    wait_for_tile(screen, 640, 360, 96)
    path.write_text(MAGENTA + "broken")
    time.sleep(0.6)
    assert screen.logged() == []
    mod(MAGENTA.replace("#ff00ff", "#00ff00"), "draft").replace(path)
    eventually(lambda: patch_of(screen, (0, 255, 0)) and not patch_of(screen), "the new colour")
