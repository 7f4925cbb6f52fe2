"""Keeps the player's `Progress` on the disk, in two files with the same content.

Values only ever rise, so any two versions can be merged by taking the higher value of each name. That one rule restores
a lost file, and lets several windows share the files.
"""

import json
import time
from pathlib import Path

from components.errors import UserError
from components.ui.settings import Progress
from components.ui.view_state import Clock, Notices
from game.storage import FileError, file_stamp, make_folder, read_text, user_folder, write_bytes
from systems import resource, set_resource

# The files are read this often, in order to retry a failed write and to notice what another window has written.
SECONDS_BETWEEN_SYNCS = 1.0

_FILE_NAMES = ("progress.json", "progress.backup.json")
_MAX_FILE_BYTES = 1_000_000
_PROBLEM_TITLE = "There is a problem with the files that hold your progress."
_STORED_MESSAGE = "You can play on. The game keeps your progress in its other file meanwhile."
_NOT_STORED_MESSAGE = "You can play on, and the game will keep trying to store your progress."


class ProgressStore:
    """Keeps the current game's `Progress` resource and the files in step. A damaged file is never overwritten."""

    def __init__(self) -> None:
        self._paths = [user_folder(name) for name in _FILE_NAMES]
        self._progress = Progress()
        self._errors: dict[Path, str] = {}
        self._next_sync_time = 0.0

    def poll(self) -> None:
        """Stores any value that the current game has raised, and gives that game the values from the files."""
        merged = self._progress.raised(resource(Progress).best)
        if merged != self._progress or time.monotonic() >= self._next_sync_time:
            self._progress = merged
            self._sync()
        if self._progress != resource(Progress):
            set_resource(self._progress)
            resource(Clock).stay_awake()
        self._show_errors()

    def flush(self) -> None:
        """Tries once more to store the progress. Raises UserError if there is progress that neither file holds."""
        self._sync()
        if self._progress.best and not self._is_stored:
            raise UserError("\n".join(["Your progress is not stored.", *self._errors.values()]))

    @property
    def _is_stored(self) -> bool:
        return len(self._errors) < len(self._paths)

    def _sync(self) -> None:
        """Merges both files into the progress, and then writes each readable file that lacks some of that progress."""
        self._next_sync_time = time.monotonic() + SECONDS_BETWEEN_SYNCS
        self._errors = {}
        stored: dict[Path, Progress] = {}
        for path in self._paths:
            try:
                stored[path] = _read_progress(path)
                self._progress = self._progress.raised(stored[path].best)
            except FileError as error:
                self._errors[path] = f"{str(error).rstrip('.')}. Mend the file or move it away."
        for path, progress in stored.items():
            try:
                if progress != self._progress:
                    _write_progress(path, self._progress)
            except FileError as error:
                self._errors[path] = str(error)

    def _show_errors(self) -> None:
        """Shows the player a notice for as long as a file cannot be read or written."""
        problems = resource(Notices).problems
        shown_before = problems.get(_PROBLEM_TITLE)
        if self._errors:
            outcome = _STORED_MESSAGE if self._is_stored else _NOT_STORED_MESSAGE
            problems[_PROBLEM_TITLE] = "\n".join([*self._errors.values(), outcome])
        else:
            problems.pop(_PROBLEM_TITLE, None)
        if problems.get(_PROBLEM_TITLE) != shown_before:
            resource(Clock).stay_awake()


def _read_progress(path: Path) -> Progress:
    """Returns the progress in a file, which is empty if there is no file. Raises FileError if the file is damaged."""
    if file_stamp(path) is None:
        return Progress()
    text = read_text(path, _MAX_FILE_BYTES)
    try:
        return Progress.model_validate(json.loads(text))
    except (ValueError, RecursionError):
        raise FileError(path, "is damaged") from None


def _write_progress(path: Path, progress: Progress) -> None:
    text = json.dumps(progress.model_dump(), indent=2, sort_keys=True)
    make_folder(path.parent)
    write_bytes(path, f"{text}\n".encode())
