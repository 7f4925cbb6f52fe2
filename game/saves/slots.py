"""The folder of saves: which file a game is written to, and how the list of saves describes each file."""

import json
import re
import shutil
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from secrets import token_hex
from typing import Self

from components import Caption, Ending, Turn
from game.saves.save_file import previous_save_path
from game.spec import EDITOR_MODE
from game.storage import atomic_write, file_stamp, make_folder, user_folder
from systems import resource, try_resource
from systems.core.tiles import Tiles

_BACKUP_MARK = ".previous"
_MAX_FIRST_LINE_BYTES = 20_000


class SaveSlot:
    """The file to which one game is saved.

    A slot overwrites only a file that it loaded or wrote itself. If anything else has written to `path` meanwhile,
    the slot moves to a new name.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._known_file: Path | None = None
        self._known_stamp: object = None

    @classmethod
    def new(cls, mode: str) -> Self:
        """Returns a slot with an unused name in the user's folder of saves."""
        return cls(user_folder("saves") / f"{mode}-{datetime.now():%Y-%m-%d-%H%M}-{token_hex(3)}.json")

    def remember_file(self, path: Path) -> None:
        """Records that this file holds the game as it is now, so that a later change to the file is noticed."""
        self._known_file = path
        self._known_stamp = file_stamp(path)

    @property
    def file_was_lost(self) -> bool:
        """Returns whether something else has deleted or replaced the file that held the game."""
        return self._known_file is not None and file_stamp(self._known_file) != self._known_stamp

    def write(self, data: bytes) -> Path:
        """Writes a save, keeps the save before it as a backup, and returns the path that was written."""
        stamp = file_stamp(self.path)
        overwrites = stamp is not None
        is_own_file = self._known_file == self.path and self._known_stamp == stamp
        # A backup is the way to recover from a damaged save, so a game that was opened from one never overwrites it.
        if overwrites and (not is_own_file or self.path.stem.endswith(_BACKUP_MARK)):
            self.path = _with_new_random_part(self.path)
            overwrites = False
        make_folder(self.path.parent)
        with atomic_write(self.path) as file:
            file.write(data)
            # The backup is made after the new data is written, so that a full disk loses neither of the older saves.
            file.flush()
            if overwrites:
                with atomic_write(previous_save_path(self.path)) as backup, self.path.open("rb") as current:
                    shutil.copyfileobj(current, backup)
        self.remember_file(self.path)
        return self.path


def _with_new_random_part(path: Path) -> Path:
    stem = re.sub(r"(-[0-9a-f]{6})?(\.previous)?$", "", path.stem, count=1)
    return path.with_name(f"{stem}-{token_hex(3)}{path.suffix}")


def current_caption(mode: str) -> Caption:
    """Returns the line that describes the running game in the list of saves.

    That is the game's own Caption resource, if it has one. A game with an Ending always counts as finished.
    """
    ending = try_resource(Ending)
    own_caption = try_resource(Caption)
    title = mode.capitalize()
    if own_caption:
        return Caption(own_caption.text, own_caption.finished or bool(ending))
    if ending:
        return Caption(f"{title}, {ending.text}", finished=True)
    if mode == EDITOR_MODE:
        return Caption(f"{title}, {len(resource(Tiles).at):,} tiles")
    turn = try_resource(Turn) or Turn()
    return Caption(f"{title}, turn {turn.number:,}" if turn.number > 1 else title)


@dataclass(frozen=True)
class SaveEntry:
    """A row in the list of saves. `when` is the date and time at which the file was written."""

    path: Path
    caption: str
    details: str
    when: str
    finished: bool


def list_saves() -> list[SaveEntry]:
    """Returns the user's saves, newest first. A backup is listed only if the save that it belongs to is gone."""
    dated_paths = []
    for path in user_folder("saves").glob("*.json"):
        is_backup = path.stem.endswith(_BACKUP_MARK)
        if is_backup and path.with_stem(path.stem.removesuffix(_BACKUP_MARK)).exists():
            continue
        with suppress(OSError):
            dated_paths.append((path.stat().st_mtime, path))
    return [_read_entry(path, modified) for modified, path in sorted(dated_paths, reverse=True)]


def _read_entry(path: Path, modified: float) -> SaveEntry:
    """Reads the summary from the save's first line alone, since the rest of the file may be large."""
    when = f"{datetime.fromtimestamp(modified):%Y-%m-%d %H:%M}"
    try:
        with path.open("rb") as file:
            first_line = file.readline(_MAX_FIRST_LINE_BYTES)
        summary = json.loads(first_line.rstrip(b",\r\n") + b"}")["about"]
        return SaveEntry(path, str(summary["caption"]), str(summary["details"]), when, bool(summary["finished"]))
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        # The save may still open, as when an editor has reformatted it. If not, opening it gives the reason.
        return SaveEntry(path, path.stem, "No summary could be read.", when, False)
