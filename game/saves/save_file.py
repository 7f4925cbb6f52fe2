"""Save files: what one contains, how it is read and written, and how the list of saves describes it.

A save is one JSON object on two lines. The first line holds a summary for the menu's list of saves. The second line
holds the whole game, compressed and then encoded as base64.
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
from game.terminal import own_command, shell_command
from systems import resource, try_resource
from systems.core.tiles import Tiles

_FORMAT_NAME = "hexfarer-save"
_BACKUP_MARK = ".previous"
_MAX_FIRST_LINE_BYTES = 20_000
_SafeInFileName = Annotated[str, Field(pattern=f"^{SAFE_NAME_PATTERN}$")]


class _SaveModel(BaseModel):
    """The base class of the pydantic models that make up a save. They are immutable and reject unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class SavedState(_SaveModel):
    """A snapshot of all the entities, components and rules of a game, taken between two frames."""

    rules: dict[str, Any]
    """The rules in force when the game was saved, as parsed TOML with all mods merged."""
    retired: dict[str, Any]
    """Entries, such as terrains, that were removed from the rules while the game still used them."""
    tiles: Json
    """The arrays `entity`, `hex` and `terrain`, with a row for each tile. `terrain` indexes the list `terrains`."""
    entities: Json
    """The ids of the entities that are not tiles."""
    components: Json
    """Pairs of (encoded component, ids of the entities that have it).

    A tile's hex, terrain and default sprite are left out, because they are rebuilt from `tiles`.
    """
    next_entity: int
    beats: Json
    """The queued `Beat` events, encoded. They are the remaining steps of something under way, such as a walk."""


class ReplayOrigin(_SaveModel):
    """The point at which a replay begins.

    That is normally a new game with this world seed and these rules. If the command log was restarted in mid-game, as
    happens when it grows too long, the replay begins at the snapshot `state`.
    """

    seed: str
    rules: dict[str, Any]
    retired: dict[str, Any] = {}
    state: SavedState | None = None


class SavedLog(_SaveModel):
    """Everything that a replay needs to run the game again and to check the result."""

    origin: ReplayOrigin
    commands: Json
    """The encoded commands that ran after `origin`. An integer n stands for n repeats of the command before it."""
    trail: Json
    """For each command, a checksum of the events that it caused. A replay compares its own events with these."""
    code: dict[str, str | None]
    """A hash of the Python code of each mod that ran, keyed by the mod's id."""
    size: int = 0
    """How many numbers and strings the encoded commands hold. The log is emptied when this exceeds MAX_LOG_VALUES."""


class SaveSummary(_SaveModel):
    """The text that the menu's list of saves shows for a save. It is also on the file's first line, to read quickly."""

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
    """The commands that were sent before `Start` to set the game up, such as LayTiles, packed by `pack_as_array`."""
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
            message += f" The save before it is whole: {shell_command(own_command(), '--load', self.previous)}"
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
    """Reads a save file and migrates it to the current format. Raises FileError if it cannot be opened."""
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

    A SaveSlot overwrites only a file that it loaded or wrote itself. If another program or game has written to `path`
    since then, the next save goes to a file with a new name.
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
        """Records the file that the game was just loaded from or saved to, in order to notice outside changes."""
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
        # A ".previous" backup is the way to recover from a damaged save. A game that was opened from a backup therefore
        # saves under a new name, and never overwrites that backup.
        if overwrites and (not is_own_file or self.path.stem.endswith(_BACKUP_MARK)):
            self.path = _with_new_random_part(self.path)
            overwrites = False
        make_folder(self.path.parent)
        with atomic_write(self.path) as file:
            file.write(data)
            # The old save is copied to the backup only after the new data is on disk. If the disk is full, both the old
            # save and the old backup therefore survive.
            file.flush()
            if overwrites:
                with atomic_write(previous_save_path(self.path)) as backup, self.path.open("rb") as current:
                    shutil.copyfileobj(current, backup)
        self.remember_file(self.path)
        return self.path


def _with_new_random_part(path: Path) -> Path:
    """Returns a fresh name for a save, by replacing or adding the six random hex digits that end its name.

    A backup's ".previous" is removed from the name.
    """
    stem = re.sub(r"(-[0-9a-f]{6})?(\.previous)?$", "", path.stem, count=1)
    return path.with_name(f"{stem}-{token_hex(3)}{path.suffix}")


def current_caption(mode: str) -> Caption:
    """Returns the line that describes the running game in the list of saves.

    The line is the game's own Caption resource if there is one, and otherwise text such as "Sandbox, turn 12". A game
    that has an Ending always counts as finished.
    """
    ending = try_resource(Ending)
    own_caption = try_resource(Caption)
    title = mode.replace("_", " ").capitalize()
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
    """Returns a save's row for the list of saves. Only the file's first line is read, since the rest may be large."""
    when = f"{datetime.fromtimestamp(modified):%Y-%m-%d %H:%M}"
    try:
        with path.open("rb") as file:
            first_line = file.readline(_MAX_FIRST_LINE_BYTES)
        summary = json.loads(first_line.rstrip(b",\r\n") + b"}")["about"]
        return SaveEntry(path, str(summary["caption"]), str(summary["details"]), when, bool(summary["finished"]))
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        # The save is listed even without a summary, because it may still open, as when a text editor has reformatted
        # it. If it is damaged, the player sees why on trying to open it.
        return SaveEntry(path, path.stem, "No summary could be read.", when, False)
