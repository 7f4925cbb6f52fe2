"""Gives a program that was started by a double click, and so has no console, a log and a way to report a failure."""

import os
import platform
import sys
import traceback
from contextlib import suppress
from datetime import datetime
from io import TextIOWrapper
from pathlib import Path
from typing import TextIO

from game.spec import current_spec, installed_version
from game.terminal import IS_PACKAGED, warn

_OUTPUT_LOG = "output.txt"


def has_console() -> bool:
    """Returns whether the user can see what the program prints."""
    if sys.__stderr__ is None:
        return False
    # On Linux and macOS, a double click gives the program streams that nobody reads.
    return not (IS_PACKAGED and len(sys.argv) == 1 and not sys.__stderr__.isatty())


def prepare_output() -> None:
    """Makes redirected output UTF-8 on every system, and sends output that has nowhere to go into a log."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper) and not stream.isatty():
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    if not has_console():
        sys.stderr = _open_log(_OUTPUT_LOG)
    # A Windows program without a console has no streams at all.
    sys.stdout = sys.stdout or sys.stderr


def report_user_error(message: str) -> None:
    """Prints an error that the user can mend, and also shows it if there is no console."""
    warn(message)
    if not has_console():
        _show_failure(message)


def report_crash(error: BaseException) -> None:
    """Writes an unexpected exception to a new log, and shows the player where that is."""
    spec = current_spec()
    with _open_log(f"crash-{datetime.now():%Y-%m-%d-%H%M%S}.txt") as log:
        print(spec.name, installed_version(), "on", platform.platform(), "with Python", sys.version, file=log)
        traceback.print_exception(error, file=log)
    summary = f"{spec.name} has stopped because of an error: {type(error).__name__}."
    details = "No log could be written." if log.name == os.devnull else f"The details are in {log.name}"
    _show_failure("\n\n".join([summary, *getattr(error, "__notes__", []), details]))


def _show_failure(text: str) -> None:
    from game.window.message_box import show_message_box

    # Without a display no message can be shown, and an error about that would hide the first one.
    with suppress(Exception):
        show_message_box(current_spec().name, text)


def _open_log(name: str) -> TextIO:
    """Opens a file in the player's folder "logs". If that fails, returns a file that discards what is written."""
    from game.storage import user_folder

    folder = user_folder("logs")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        return (folder / name).open("w", buffering=1, encoding="utf-8", errors="backslashreplace")
    except OSError:
        return Path(os.devnull).open("w", encoding="utf-8", errors="backslashreplace")
