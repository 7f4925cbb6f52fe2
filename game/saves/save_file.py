"""A save as one JSON file, and what is wrong with one that cannot be opened."""

import json
from base64 import b64decode, b64encode
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import zstandard
from pydantic import BaseModel, ConfigDict, Field

from components.errors import UserError
from game.mods.loading import StoredMod
from game.saves.encoding import Json
from game.saves.migrations import VERSION, from_version_1, migrate
from game.saves.packing import MOST_SAVE_BYTES, pack, unpack
from game.spec import HEXFARER, SAFE_NAME_PATTERN, current_spec
from game.storage.files import FileError, read_text
from game.terminal import shell_command

FORMAT = "hexfarer-save"
FileWord = Annotated[str, Field(pattern=f"^{SAFE_NAME_PATTERN}$")]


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
    """`version` is the one that the file was written in.

    `setup` has the commands that came before Start, packed. `queued` are those that were given, but not yet taken.
    """

    version: int = VERSION
    about: About
    # That of the game which wrote it.
    command: FileWord = HEXFARER.command
    mode: FileWord
    mods: list[StoredMod]
    removed_plugins: list[str]
    setup: Json
    state: State
    queued: Json
    log: Log


def previous_of(path: Path) -> Path:
    return path.with_name(f"{path.stem}.previous{path.suffix}")


def to_bytes(save: SaveFile) -> bytes:
    """The list of saves reads only the first line."""
    head = json.dumps({"format": FORMAT, "version": VERSION, "about": dict(save.about)}, separators=(",", ":"))
    return b'%s,\n"game":"%s"}\n' % (head[:-1].encode(), b64encode(pack(save)))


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
        offer = f" The save before it is whole: {shell_command(current_spec().command, '--load', self.previous)}"
        super().__init__(self.reason + offer if self.previous else self.reason)


def _read(path: Path) -> SaveFile:
    text, name = read_text(path, MOST_SAVE_BYTES), current_spec().name
    try:
        outer = json.loads(text)
        if not isinstance(outer, dict) or outer.get("format") != FORMAT:
            raise FileError(path, f"is not a {name} save")
        version = outer["version"]
        if version > VERSION:
            raise FileError(path, f"was saved by a newer {name} (format {version}). Update the game to open it.")
        game = from_version_1.read(outer) if version == 1 else unpack(b64decode(outer["game"]))
        migrate(game, version)
        return SaveFile.model_validate(game | {"version": version})
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, zstandard.ZstdError):
        raise FileError(path, f"is damaged, or is not a {name} save") from None
