"""Reading users' files within limits, and writing ours whole or not at all.
Where the current game keeps things. `HEXFARER_HOME`, or its like for another game, moves the user's files."""

import os
import re
import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from io import BytesIO
from itertools import count
from pathlib import Path
from secrets import token_hex
from typing import BinaryIO
from zlib import crc32

import platformdirs
from PIL import Image

import assets
from components.errors import UserError
from game.spec import current_spec

_ABANDONED_SECONDS = 600


class FileError(UserError):
    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(f"{path}: {cause}")
        self.path, self.cause = path, cause


def read_bytes(path: Path, most: int) -> bytes:
    try:
        if not path.is_file():
            raise FileError(path, "is not a file" if path.exists() else "no such file")
        if (size := path.stat().st_size) > most:
            raise FileError(path, f"is {size / 1e6:,.1f} MB, over the limit of {most / 1e6:g} MB")
        return path.read_bytes()
    except OSError as error:
        raise FileError(path, f"cannot be read: {error.strerror}") from None


def read_text(path: Path, most: int) -> str:
    return decode_text(read_bytes(path, most), path)


def decode_text(data: bytes, path: Path) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise FileError(path, f"line {line} is not UTF-8 text. Save the file with the encoding UTF-8.") from None


@contextmanager
def open_picture(data: bytes, path: Path, formats: Sequence[str], longest_side: int) -> Iterator[Image.Image]:
    """Pillow decodes on demand, so damage that shows only within the block is a FileError too."""
    try:
        with warnings.catch_warnings(action="ignore"):
            picture = Image.open(BytesIO(data), formats=list(formats))
            if max(picture.size) > longest_side:
                raise Image.DecompressionBombError
            yield picture
    except Image.DecompressionBombError:
        raise FileError(path, f"is over the limit of {longest_side} pixels a side.") from None
    except (OSError, SyntaxError, ValueError):
        kinds = f"{', '.join(formats[:-1])} or {formats[-1]}"
        raise FileError(path, f"is not a whole {kinds} picture. Save it again, as one of those.") from None


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is complete and on the disk."""
    target = Path(os.path.realpath(path))
    prefix = f".hexfarer-{crc32(os.fsencode(target.name)):08x}"
    draft = target.with_name(f"{prefix}{token_hex(4)}.tmp")
    try:
        if target.exists() and not target.is_file():
            raise FileError(path, "is not a file")
        try:
            with draft.open("wb") as file:
                if target.exists():
                    draft.chmod(target.stat().st_mode)
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
            _sweep(target.parent, prefix)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise FileError(path, f"cannot be written: {error.strerror}") from None


def write_bytes(path: Path, data: bytes) -> None:
    with atomic_write(path) as file:
        file.write(data)


def _sweep(folder: Path, prefix: str) -> None:
    """A killed process leaves its draft. Those of other files may still be being written, so they get some time."""
    for draft in folder.glob(".hexfarer-*.tmp"):
        with suppress(OSError):
            if draft.name.startswith(prefix) or time.time() - draft.stat().st_mtime > _ABANDONED_SECONDS:
                draft.unlink()


def numbered_paths(path: Path) -> Iterator[Path]:
    """Names to try in turn.

    >>> names = numbered(Path("map.png"))
    >>> next(names).name, next(names).name
    ('map.png', 'map-2.png')
    """
    yield path
    yield from (path.with_stem(f"{path.stem}-{number}") for number in count(2))


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FileError(path, f"cannot be made: {error.strerror}") from None


def file_stamp(path: Path) -> object:
    """Something that differs whenever the file has been written. None if there is no file."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


ASSETS = Path(assets.__file__).parent


def game_folder() -> Path:
    """It has the game's theme.toml and its bundled mods."""
    package = import_module(current_spec().package or assets.__name__)
    if not hasattr(package, "__path__"):
        raise UserError(f'"{package.__name__}" is one file. A game is a package: a folder with an __init__.py.')
    return Path(next(iter(package.__path__)))


def settings_file() -> Path:
    return (_home() or platformdirs.user_config_path(current_spec().command, appauthor=False)) / "settings.toml"


def user_folder(name: str) -> Path:
    return (_home() or platformdirs.user_data_path(current_spec().command, appauthor=False)) / name


def _home() -> Path | None:
    home = os.environ.get(re.sub(r"\W", "_", current_spec().command).upper() + "_HOME")
    return Path(home).expanduser() if home else None
