"""Builds a game into a folder that runs without Python. Only the command `package` imports these modules."""

import re
import sys

_PROGRAM_SUFFIXES = {"win32": ".exe", "darwin": ".app"}


def program_name(game_name: str) -> str:
    """Returns the name of the file that a player double-clicks. Signs that a file's name cannot hold are dropped."""
    stem = " ".join(re.sub(r'[<>:"/\\|?*]', " ", game_name).split()).strip(". ")
    return (stem or "Game") + _PROGRAM_SUFFIXES.get(sys.platform, "")


def console_program_name(command: str) -> str:
    """Returns the name of the second program of a Windows package, which runs the game's commands in a console."""
    return f"{command}-console.exe"
