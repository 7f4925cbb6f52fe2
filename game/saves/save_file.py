"""A save as one JSON file, and what is wrong with one that cannot be opened."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any
from zlib import crc32

from pydantic import BaseModel, ConfigDict, SkipValidation

from components.errors import UserError
from game.saves.codec import Json
from game.storage.files import FileError, read_text
from game.terminal import shell_command

FORMAT = "hexfarer-save"
VERSION = 1
MOST_SAVE_BYTES = 200_000_000


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class SavedMod(_Part):
    id: str
    name: str
    code: str | None


class Origin(_Part):
    """What the game began with."""

    seed: str
    rules: dict[str, Any]


class TileColumns(_Part):
    """One place in each list for each tile. `terrain` indexes `terrains`."""

    entity: SkipValidation[list[int]]
    q: SkipValidation[list[int]]
    r: SkipValidation[list[int]]
    terrain: SkipValidation[list[int]]
    terrains: list[str]


class State(_Part):
    """What a replay must arrive at. `components` has each entity's, but for a tile's own three."""

    rules: dict[str, Any]
    retired: dict[str, Any]
    tiles: TileColumns
    components: SkipValidation[list[tuple[int, list[Json]]]]
    next_entity: int


class About(_Part):
    """For lists of saves. It is on the file's first line too."""

    caption: str
    details: str
    finished: bool


class SaveFile(_Part):
    about: About
    mode: str
    mods: list[SavedMod]
    # Whether some of the game was played with other code than the rest, which no replay can repeat.
    code_changed: bool
    removed_plugins: list[str]
    origin: Origin
    state: State
    commands: SkipValidation[list[Json]]
    trail: SkipValidation[list[int]]


def previous_of(path: Path) -> Path:
    return path.with_name(f"{path.stem}.previous{path.suffix}")


def to_bytes(save: SaveFile) -> bytes:
    body = _compact(save)
    head = _compact({"format": FORMAT, "version": VERSION, "checksum": crc32(body), "about": save.about})
    return head[:-1] + b',\n"game":' + body + b"}\n"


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
        if outer["version"] != VERSION or outer["checksum"] != crc32(_compact(outer["game"])):
            raise FileError(path, "is damaged: its contents do not match its checksum")
        return SaveFile.model_validate(outer["game"])
    except (ValueError, LookupError, TypeError, RecursionError):
        raise FileError(path, "is damaged, or is not a Hexfarer save") from None


def _compact(data: Any) -> bytes:
    return json.dumps(data, separators=(",", ":"), default=dict, check_circular=False).encode()
