"""The user's saves, newest first. Only each file's first line is read."""

import json
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from game.storage.files import user_folder

_LONGEST_FIRST_LINE = 20_000


@dataclass(frozen=True)
class SaveEntry:
    path: Path
    caption: str
    details: str
    when: str
    finished: bool


def list_saves() -> list[SaveEntry]:
    found = []
    for path in user_folder("saves").glob("*.json"):
        if not (path.stem.endswith(".previous") and path.with_stem(path.stem.removesuffix(".previous")).exists()):
            with suppress(OSError):
                found.append((path.stat().st_mtime, path))
    return [
        _entry(path, f"{datetime.fromtimestamp(time):%Y-%m-%d %H:%M}") for time, path in sorted(found, reverse=True)
    ]


def _entry(path: Path, when: str) -> SaveEntry:
    try:
        with path.open("rb") as file:
            about = json.loads(file.readline(_LONGEST_FIRST_LINE).rstrip(b",\r\n") + b"}")["about"]
        return SaveEntry(path, str(about["caption"]), str(about["details"]), when, bool(about["finished"]))
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        # Opening it will say what is wrong, if anything is.
        return SaveEntry(path, path.stem, "No summary could be read.", when, False)
