"""Writing a folder to start from: all of it, or nothing."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from components.rules.schema import Schema
from game.mods.mod import mod_at
from game.mods.reference import json_schema
from game.storage.files import ASSETS, FileError, make_folder, write_bytes

TEMPLATES = ASSETS / "templates"
SCHEMA_FILE = "hexfarer.schema.json"


def check_free(folder: Path) -> None:
    if os.path.lexists(folder) and not (folder.is_dir() and not any(folder.iterdir())):
        raise FileError(folder, "exists and is not an empty folder, so nothing was written")


def folder_name(folder: Path) -> str:
    return "".join(filter(str.isprintable, mod_at(folder).id if folder.is_dir() else folder.name))


@contextmanager
def new_folder(folder: Path, files: dict[str, bytes]) -> Iterator[None]:
    """The folder is new or empty. If writing or the body fails, it is left as it was."""
    paths = [folder / name for name in files]
    made = {parent for path in paths for parent in path.parents if not os.path.lexists(parent)}
    try:
        for path, data in zip(paths, files.values(), strict=True):
            make_folder(path.parent)
            write_bytes(path, data)
        yield
    except BaseException:
        for path in paths:
            with suppress(OSError):
                path.unlink()
        for path in sorted(made, reverse=True):
            with suppress(OSError):
                path.rmdir()
        raise


def write_schema(folder: Path, schema: Schema) -> None:
    write_bytes(folder / SCHEMA_FILE, json.dumps(json_schema(schema), indent=2).encode())
