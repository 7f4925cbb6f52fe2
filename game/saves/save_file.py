"""Save files: what one contains, how it is read and written, and how the list of saves describes it.

A save is one JSON object. Its first line holds a summary for the list of saves, and its second the packed game.
"""

import json
import re
import shutil
from base64 import b64decode, b64encode
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from secrets import token_hex
from typing import Annotated, Any, Self

import zstandard
from pydantic import BaseModel, ConfigDict, Field

from components import Caption, Ending, Turn
from components.errors import UserError
from game.mods.loading import StoredMod
from game.saves.migrations import VERSION, from_version_1, migrate
from game.saves.packing import MAX_SAVE_BYTES, Json, pack, unpack
from game.spec import EDITOR_MODE, HEXFARER, SAFE_NAME_PATTERN, current_spec
from game.storage import FileError, atomic_write, file_stamp, make_folder, read_text, user_folder
from game.terminal import shell_command
from systems import resource, try_resource
from systems.core.tiles import Tiles

_FORMAT_NAME = "hexfarer-save"
_BACKUP_MARK = ".previous"
_MAX_FIRST_LINE_BYTES = 20_000
_SafeInFileName = Annotated[str, Field(pattern=f"^{SAFE_NAME_PATTERN}$")]


class _SaveModel(BaseModel):
    """The base of a save's models, which are immutable and reject unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class SavedState(_SaveModel):
    """The whole world between two frames."""

    rules: dict[str, Any]
    """The rules in force, with all mods merged."""
    retired: dict[str, Any]
    """Entries that were removed from the rules while the world still used them."""
    tiles: Json
    """The arrays `entity`, `hex` and `terrain`, with a row for each tile. `terrain` indexes the list `terrains`."""
    entities: Json
    """The ids of the entities that are not tiles."""
    components: Json
    """Pairs of an encoded component and the entities that have it. What follows from `tiles` is left out."""
    next_entity: int
    beats: Json
    """The remaining steps of an action that is under way, such as a walk."""


class ReplayOrigin(_SaveModel):
    """The start of a replay: a new game with this seed and these rules or, if the log was restarted, `state`."""

    seed: str
    rules: dict[str, Any]
    retired: dict[str, Any] = {}
    state: SavedState | None = None


class SavedLog(_SaveModel):
    """Everything that a replay needs to run the game again and to check the result."""

    origin: ReplayOrigin
    commands: Json
    """The encoded commands since the origin. An integer n stands for n repeats of the command before it."""
    trail: Json
    """For each command, a checksum of the events that followed it."""
    code: dict[str, str | None]
    """The fingerprint of the code of each mod that ran, by the mod's id."""
    size: int = 0
    """How many values the commands hold. The log restarts when this passes MAX_LOG_VALUES."""


class SaveSummary(_SaveModel):
    """The description of a save in the list of saves. The file's first line repeats it, for quick reading."""

    caption: str
    details: str
    finished: bool


class SaveFile(_SaveModel):
    """The contents of a save, migrated to the current format."""

    version: int = VERSION
    """The version of the format in which the file was written."""
    about: SaveSummary
    command: _SafeInFileName = HEXFARER.command
    """The shell command of the game that wrote the save. Games made with `new-game` have their own."""
    mode: _SafeInFileName
    mods: list[StoredMod]
    """The rules of each mod, with the base game first."""
    removed_plugins: list[str]
    setup: Json
    """The commands that set the game up before `Start`, such as a drawn map, as `pack_as_array` stores them."""
    state: SavedState
    queued: Json
    """The commands that were sent but had not run yet."""
    log: SavedLog


class SaveError(UserError):
    """A save cannot be opened. `previous` is the path of the backup beside it, if that backup can be opened."""

    def __init__(self, path: Path, cause: str) -> None:
        self.reason = f"{path}: {cause.rstrip('.')}."
        self.previous = None
        message = self.reason
        with suppress(FileError, ValueError):
            _parse_save(previous_save_path(path))
            self.previous = previous_save_path(path)
        if self.previous:
            message += f" The save before it is whole: {shell_command(current_spec().command, '--load', self.previous)}"
        super().__init__(message)


def previous_save_path(path: Path) -> Path:
    """Returns the path of the backup that holds what this save held before it was last overwritten."""
    return path.with_name(f"{path.stem}{_BACKUP_MARK}{path.suffix}")


def serialize_save(save: SaveFile) -> bytes:
    """Returns the file's bytes: one JSON object, with the summary on the first line and the game on the second."""
    header = {"format": _FORMAT_NAME, "version": VERSION, "about": dict(save.about)}
    first_line = json.dumps(header, separators=(",", ":")).removesuffix("}")
    return b'%s,\n"game":"%s"}\n' % (first_line.encode(), b64encode(pack(save)))


def read_save(path: Path) -> SaveFile:
    """Reads a save of any released version, and migrates it. Raises SaveError if the file cannot be opened."""
    try:
        return _parse_save(path)
    except FileError as error:
        raise SaveError(path, error.cause) from None


def _parse_save(path: Path) -> SaveFile:
    text = read_text(path, MAX_SAVE_BYTES)
    game_name = current_spec().name
    try:
        contents = json.loads(text)
        if not isinstance(contents, dict) or contents.get("format") != _FORMAT_NAME:
            raise FileError(path, f"is not a {game_name} save")
        version = contents["version"]
        if version > VERSION:
            raise FileError(path, f"was saved by a newer {game_name} (format {version}). Update the game to open it.")
        game = from_version_1.read(contents) if version == 1 else unpack(b64decode(contents["game"]))
        migrate(game, version)
        return SaveFile.model_validate(game | {"version": version})
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, zstandard.ZstdError):
        raise FileError(path, f"is damaged, or is not a {game_name} save") from None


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
    """Returns the path with six new random hex digits at the end of its name, and without ".previous"."""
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
