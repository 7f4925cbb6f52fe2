"""The time from saving a rules file to seeing the regrown world, in the real program on a screen of its own."""

import time
from contextlib import closing
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np

from game.mods.loading import load_mods
from tests.benchmarks.measuring import Figure
from tests.support.screen import Screen, eventually

WORLDS = {"the base world": (), "nile": ("nile",), "volcanic": ("volcanic",)}
SAVES = 3
WHEEL_UP = 4
WHEEL_DOWN = 5
# From the nearest zoom, these notches of the wheel lead to play zoom, and from there to a view of 61,000 hexes.
NOTCHES_TO_NEAREST = 26
NOTCHES_TO_PLAY_ZOOM = 5
NOTCHES_TO_FAR_ZOOM = 18
# These rows and columns of pixels hold the middle and two far corners of the map, which no panel or notice covers.
WATCHED_AREAS = (np.s_[250:450, 400:700], np.s_[0:100, 0:150], np.s_[620:720, 950:1100])
RED = 0
BLUE = 2
COLORS = {RED: "#ff0000", BLUE: "#0000ff"}


def recoloring(terrains, channel):
    """Returns a rules file that gives every terrain one colour. The whole world is regrown for it, as for any edit."""
    return "".join(f'[terrain.{terrain}]\ncolor = "{COLORS[channel]}"\n' for terrain in terrains)


def shows(screen, channel):
    pixels = screen.pixels()
    colors = [pixels[area].mean(axis=(0, 1)) for area in WATCHED_AREAS]
    other_channel = BLUE if channel == RED else RED
    return all(color[channel] - color[other_channel] > 80 for color in colors)


def turn_wheel(screen, direction, notches):
    screen.xdotool("mousemove", 640, 360, "click", "--repeat", notches, "--delay", 20, direction)
    time.sleep(1)


def wait_until_grown(screen):
    """Waits until the program has printed no command for two seconds."""
    count = None
    while count != len(screen.logged()):
        count = len(screen.logged())
        time.sleep(2)


def seconds_to_regrow(screen, rules_file, terrains):
    """Saves the rules file several times, and returns the time until each change showed on the screen."""
    seconds = []
    for _ in range(SAVES):
        wait_until_grown(screen)
        channel = BLUE if shows(screen, RED) else RED
        start = time.perf_counter()
        rules_file.write_text(recoloring(terrains, channel))
        eventually(lambda channel=channel: shows(screen, channel), "the regrown world")
        seconds.append(time.perf_counter() - start)
    return seconds


def regrowing():
    for name, mods in WORLDS.items():
        with TemporaryDirectory() as folder, closing(Screen(size=(1440, 810))) as screen:
            terrains = list(load_mods(mods).rules.terrain)
            rules_file = Path(folder, "edited.toml")
            rules_file.write_text(recoloring(terrains, RED))
            options = [f"--mod={mod}" for mod in (*mods, rules_file)]
            screen.start("--mode", "world", "--seed", "7", *options, log=Path(folder, "log"))
            eventually(lambda screen=screen: shows(screen, RED), "the first world")
            turn_wheel(screen, WHEEL_UP, NOTCHES_TO_NEAREST)
            turn_wheel(screen, WHEEL_DOWN, NOTCHES_TO_PLAY_ZOOM)
            near = seconds_to_regrow(screen, rules_file, terrains)
            yield Figure(f"From saving the rules to the regrown view of {name}, against 1 s", median(near), 1, 1, "s")
            turn_wheel(screen, WHEEL_DOWN, NOTCHES_TO_FAR_ZOOM)
            far = seconds_to_regrow(screen, rules_file, terrains)
            yield Figure("The same, zoomed out to 61,000 hexes, against 3 s", median(far), 3, 1, "s")
