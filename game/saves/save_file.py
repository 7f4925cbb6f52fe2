"""The models of a save's contents, and the reading and writing of the JSON file that holds them."""

import json
from base64 import b64decode, b64encode
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import zstandard
from pydantic import BaseModel, ConfigDict, Field

from components.errors import UserError
from game.mods.loading import StoredMod
from game.saves.migrations import VERSION, from_version_1, migrate
from game.saves.packing import MAX_SAVE_BYTES, Json, pack, unpack
from game.spec import HEXFARER, SAFE_NAME_PATTERN, current_spec
from game.storage import FileError, read_text
from game.terminal import shell_command

_FORMAT_NAME = "hexfarer-save"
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
    """The commands that came before Start, packed."""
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
    return path.with_name(f"{path.stem}.previous{path.suffix}")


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
