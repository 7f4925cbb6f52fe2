"""Runs the commands with which users install and package a game."""

import os
import subprocess
import sys


def run(*command, cwd, **variables):
    """Runs a command on a machine that has no compiler, and returns what it printed. It must succeed."""
    environment = os.environ | {"CC": "false", "UV_PYTHON": sys.executable} | variables
    environment.pop("VIRTUAL_ENV", None)
    environment = {name: str(value) for name, value in environment.items()}
    done = subprocess.run(list(map(str, command)), cwd=cwd, env=environment, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout
