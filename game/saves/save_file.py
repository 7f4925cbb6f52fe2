"""A save as one JSON file, and what is wrong with one that cannot be opened."""

import json
from base64 import b64decode, b64encode
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from components.errors import UserError
from game.mods.stored_mods import StoredMod
from game.saves.encoding import Json
from game.saves.migrations import migrated
from game.saves.packing import TooLarge, pack, unpack
from game.storage.files import FileError, read_text
from game.terminal import shell_command

FORMAT = "hexfarer-save"
VERSION = 2
MOST_SAVE_BYTES = 400_000_000


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class State(_Part):
    """The world between two frames.

    `tiles` has the arrays `entity`, `hex` and `terrain`, which indexes its `terrains`. `entities` are all others.
    `components` pairs each value with the entities that have it, but for a tile's own three. `beats` are waiting.
    """

    rules: dict[str, Any]
    retired: dict[str, Any]
    tiles: Json
    entities: Json
    components: Json
    next_entity: int
    beats: Json


class Origin(_Part):
    """Where a replay begins: the rules of a new game or, if the log has been cut, the `state` at that moment."""

    seed: str
    rules: dict[str, Any]
    retired: dict[str, Any] = {}
    state: State | None = None


class Log(_Part):
    """The commands since the origin, a checksum of the events that followed each, and the mods' code that ran."""

    origin: Origin
    commands: Json
    trail: Json
    code: dict[str, str | None]
    # How much of its bound the log has used.
    size: int = 0


class About(_Part):
    """For lists of saves. It is on the file's first line too."""

    caption: str
    details: str
    finished: bool


class SaveFile(_Part):
    """`queued` are commands that had been given, but not yet taken. `version` is the one that it was written in."""

    version: int = VERSION
    about: About
    mode: str
    mods: list[StoredMod]
    removed_plugins: list[str]
    state: State
    queued: Json
    log: Log


def previous_of(path: Path) -> Path:
    return path.with_name(f"{path.stem}.previous{path.suffix}")


def to_bytes(save: SaveFile) -> bytes:
    """The list of saves reads only the first line."""
    head = json.dumps({"format": FORMAT, "version": VERSION, "about": dict(save.about)}, separators=(",", ":"))
    try:
        # What does not compress grows by a third in base64, and the file must still be within the limit.
        body = b64encode(pack(save, MOST_SAVE_BYTES * 7 // 10))
    except TooLarge:
        raise UserError(f"This game would be over the limit of {MOST_SAVE_BYTES / 1e6:g} MB for a save.") from None
    return b'%s,\n"game":"%s"}\n' % (head[:-1].encode(), body)


def read_save(path: Path) -> SaveFile:
    """If it cannot be opened, the error offers the save before it."""
    try:
        return _read(path)
    except FileError as error:
        raise Refusal(path, error.cause) from None


class Refusal(UserError):
    """A save cannot be opened. `previous` is the save before it, if that one can."""

    def __init__(self, path: Path, cause: str) -> None:
        self.reason, self.previous = f"{path}: {cause.rstrip('.')}.", None
        with suppress(FileError, ValueError):
            _read(previous_of(path))
            self.previous = previous_of(path)
        offer = f" The save before it is whole: {shell_command('hexfarer', '--load', self.previous)}"
        super().__init__(self.reason + offer if self.previous else self.reason)


def _read(path: Path) -> SaveFile:
    text = read_text(path, MOST_SAVE_BYTES)
    try:
        outer = json.loads(text)
        if not isinstance(outer, dict) or outer.get("format") != FORMAT:
            raise FileError(path, "is not a Hexfarer save")
        if outer["version"] > VERSION:
            raise FileError(
                path, f"was saved by a newer Hexfarer (format {outer['version']}). Update the game to open it."
            )
        return SaveFile.model_validate(migrated(outer) if outer["version"] < VERSION else _unpacked(outer["game"]))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise FileError(path, "is damaged, or is not a Hexfarer save") from None


def _unpacked(text: str) -> Json:
    return unpack(b64decode(text), MOST_SAVE_BYTES)
