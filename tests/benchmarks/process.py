"""Times the real command from outside: how soon it draws, and how much processor time it uses at rest."""

import os
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

from game.storage import user_folder
from tests.benchmarks.measuring import Figure, in_turns
from tests.support.screen import Screen

EXIT_AFTER_A_FRAME = """
import os, arcade
arcade.Window.flip = lambda window: (window.ctx.finish(), os._exit(0))
"""
PLAY = "from game.cli import main\nmain()"
EMPTY_WINDOW = "window = arcade.Window(1280, 720, antialiasing=False)\nwindow.on_draw = window.clear\narcade.run()"


def launch():
    def starting(code):
        return lambda: subprocess.run([sys.executable, "-c", EXIT_AFTER_A_FRAME + code], check=True)

    times = in_turns(starting(PLAY), starting(EMPTY_WINDOW), rounds=9)
    yield Figure("Launch to first frame, against an empty arcade window", *times, 1.75)


def resting(*arguments, minimised=False):
    """Returns the processor seconds that the game uses in ten idle seconds, on a screen where no pointer moves."""
    with closing(Screen()) as screen:
        screen.start(*arguments, log=user_folder("resting.log"))

        def used():
            ticks = Path(f"/proc/{screen.game.pid}/stat").read_text().split()[13:15]
            return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")

        time.sleep(5)
        if minimised:
            screen.xdotool("windowunmap", screen.window)
        time.sleep(2)
        before = used()
        time.sleep(10)
        assert screen.game.poll() is None
        return used() - before


def idle():
    yield Figure("Processor time of a still screen, against the clock", resting("--seed", "3"), 10, None, "s")
    yield Figure("The same for the moving title, minimised", resting(minimised=True), 10, None, "s")
