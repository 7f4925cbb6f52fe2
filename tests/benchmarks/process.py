"""The real command from outside: how soon it draws, and what it costs at rest."""

import os
import subprocess
import sys
import time
from pathlib import Path

from tests.benchmarks.measuring import Figure, in_turns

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
    yield Figure("Launch to first frame, against an empty arcade window", *times, 2)


def resting(*arguments, minimised=False):
    """The processor's seconds in ten of the clock's. Needs Linux's /proc, and X."""
    with subprocess.Popen([sys.executable, "-c", PLAY, *arguments]) as game:

        def used():
            return sum(map(int, Path(f"/proc/{game.pid}/stat").read_text().split()[13:15])) / os.sysconf("SC_CLK_TCK")

        try:
            time.sleep(7)
            if minimised:
                subprocess.run(["xdotool", "search", "--name", "^Hexfarer$", "windowunmap"], check=True)
            time.sleep(2)
            before = used()
            time.sleep(10)
            assert game.poll() is None
            return used() - before
        finally:
            game.terminate()


def idle():
    yield Figure("Processor time of a still screen, against the clock", resting("--seed", "3"), 10, None, "s")
    yield Figure("The same for the moving title, minimised", resting(minimised=True), 10, None, "s")
