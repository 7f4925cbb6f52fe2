"""Runs the real command on a virtual X11 screen, with real mouse and key events."""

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
    """Skips the test if a system package is missing. In CI, which must run every test, it fails instead."""
    missing = [package for name, package in programs.items() if not shutil.which(name)]
    missing += [package for name, package in libraries.items() if not find_library(name)]
    if missing:
        message = f"needs: apt-get install {' '.join(missing)}"
        if os.environ.get("CI") == "true":
            pytest.fail(message)
        pytest.skip(message)


def eventually(condition, what="the condition", seconds=40, meanwhile=None):
    """Polls `condition` until it returns something true, and returns that. `what` is for the message on timeout.

    `meanwhile` is a function that is called before each poll.
    """
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        if meanwhile:
            meanwhile()
        result = condition()
        if result:
            return result
        time.sleep(0.05)
    raise AssertionError(f"waited in vain for {what}")


class Screen:
    """An Xvfb server of the test's own, which is controlled with xdotool."""

    def __init__(self, size=(1700, 1000), dpi=96):
        need()
        self.size = size
        self.ratio = dpi // 96
        command = ["Xvfb", "-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", "{}x{}x24".format(*size)]
        self._server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        self.display = f":{self._server.stdout.readline().strip()}"
        self._games = []
        self._run("xrdb", "-nocpp", "-merge", input=f"Xft.dpi: {dpi}\n")

    def start(self, *arguments, log, command=(sys.executable, "-m", "game"), cwd=None, name="Hexfarer"):
        """Starts the game with its window in the top left corner. The game prints each command to the file `log`."""
        self.start_program([*command, "--verbose", *arguments], os.environ, log, cwd, name)

    def start_program(self, words, environment, log, cwd, name):
        """Starts a program with just these arguments and environment variables, and waits for its window."""
        self.log = log
        self._name = name
        environment = environment | {"DISPLAY": self.display}
        with log.open("w") as file:
            self.game = subprocess.Popen(list(map(str, words)), env=environment, stdout=file, stderr=file, cwd=cwd)
        self._games.append(self.game)
        self.find_window()

    def find_window(self):
        self.window = eventually(self._find_window, "the window")
        self.xdotool("windowmove", self.window, 0, 0, "mousemove", 400, 300)

    def xdotool(self, *arguments):
        return self._run("xdotool", *arguments)

    def use_layout(self, layout):
        # The server resets the layout when xdotool first presses a key, so a key is pressed before the layout is set.
        self.xdotool("key", "Shift_L")
        self._run("setxkbmap", layout)

    def click(self, x, y, button=1):
        self.xdotool("mousemove", round(x), round(y), "click", button)

    def logged(self):
        """Returns the lines that the game has printed, and fails if the game has exited."""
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
