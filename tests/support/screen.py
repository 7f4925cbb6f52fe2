"""A virtual screen, and the real command on it."""

import os
import shutil
import subprocess
import sys
import time
from ctypes.util import find_library

import numpy as np
import pytest
from PIL import ImageGrab

PROGRAMS = {"Xvfb": "xvfb", "xdotool": "xdotool", "xrdb": "x11-xserver-utils", "setxkbmap": "x11-xkb-utils"}
LIBRARIES = {"GL": "libgl1", "EGL": "libegl1", "fontconfig": "libfontconfig1", "Xrender": "libxrender1"}


def need(programs=PROGRAMS, libraries=LIBRARIES):
    """Skips the test where something is missing, except in CI, where nothing may be."""
    missing = [package for name, package in programs.items() if not shutil.which(name)]
    missing += [package for name, package in libraries.items() if not find_library(name)]
    if missing:
        message = f"needs: apt-get install {' '.join(missing)}"
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(message)


def eventually(condition, what="the condition", seconds=40):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        if result := condition():
            return result
        time.sleep(0.05)
    raise AssertionError(f"waited in vain for {what}")


class Screen:
    def __init__(self, size=(1700, 1000), dpi=96):
        need()
        self.size, self.ratio = size, dpi // 96
        command = ["Xvfb", "-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", "{}x{}x24".format(*size)]
        self._server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        self.display = f":{self._server.stdout.readline().strip()}"
        self._games = []
        self._run("xrdb", "-nocpp", "-merge", input=f"Xft.dpi: {dpi}\n")

    def start(self, *arguments, log, command=(sys.executable, "-m", "game"), cwd=None, name="Hexfarer"):
        """Runs the game with its window in the screen's top left corner. Its commands go to `log`."""
        self.log, self._name = log, name
        with log.open("w") as file:
            self.game = subprocess.Popen(
                [*map(str, command), "--verbose", *map(str, arguments)],
                env=os.environ | {"DISPLAY": self.display},
                stdout=file,
                stderr=file,
                cwd=cwd,
            )
        self._games.append(self.game)
        self.window = eventually(self._find_window, "the window")
        self.xdotool("windowmove", self.window, 0, 0, "mousemove", 400, 300)

    def xdotool(self, *arguments):
        return self._run("xdotool", *arguments)

    def use_layout(self, layout):
        # The server gives xdotool's keyboard the first layout back when it is first used, so it is used now.
        self.xdotool("key", "Shift_L")
        self._run("setxkbmap", layout)

    def click(self, x, y, button=1):
        self.xdotool("mousemove", round(x), round(y), "click", button)

    def logged(self):
        assert self.game.poll() is None, self.log.read_text()
        return self.log.read_text().splitlines()

    def pixels(self):
        return np.asarray(ImageGrab.grab(xdisplay=self.display))

    def close(self):
        for process in (*self._games, self._server):
            process.terminate()
            process.wait()
        self._server.stdout.close()

    def _find_window(self):
        self.logged()
        return self._run("xdotool", "search", "--onlyvisible", "--name", f"^{self._name}", check=False).strip()

    def _run(self, *command, check=True, input=None):
        env = os.environ | {"DISPLAY": self.display}
        words = list(map(str, command))
        return subprocess.run(words, env=env, check=check, input=input, capture_output=True, text=True).stdout
