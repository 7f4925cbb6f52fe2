"""Finds the game's folders, reads the user's files within size limits, and writes files atomically."""

import os
import re
import stat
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

import platformdirs
from PIL import Image

import assets
from components.errors import UserError
from game.spec import current_spec

ASSETS = Path(assets.__file__).parent
# A temporary file that has not been written to for this long is assumed to belong to a killed process.
_STALE_TEMP_FILE_SECONDS = 600
_REPLACE_ATTEMPTS = 8
_SECONDS_BETWEEN_ATTEMPTS = 0.05


class FileError(UserError):
    """A file cannot be read or written, or its content is wrong. The message is the path, followed by the `cause`."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(f"{path}: {cause}")
        self.path = path
        self.cause = cause


def game_folder() -> Path:
    """Returns the folder of the current game's package, which holds the game's theme.toml and its bundled mods."""
    package = import_module(current_spec().package or assets.__name__)
    if not hasattr(package, "__path__"):
        raise UserError(f'"{package.__name__}" is one file. A game is a package: a folder with an __init__.py.')
    return Path(next(iter(package.__path__)))


def settings_file() -> Path:
    folder = _home_from_environment() or platformdirs.user_config_path(current_spec().command, appauthor=False)
    return folder / "settings.toml"


def user_folder(name: str) -> Path:
    """Returns the path of one of the player's data folders, such as "saves" or "mods". The folder may not exist yet."""
    folder = _home_from_environment() or platformdirs.user_data_path(current_spec().command, appauthor=False)
    return folder / name


def _home_from_environment() -> Path | None:
    """Returns the folder that the environment variable `HEXFARER_HOME` names, or None if the variable is not set.

    Each game has its own variable. For example, a game with the command `pen` reads `PEN_HOME`.
    """
    variable = re.sub(r"\W", "_", current_spec().command).upper() + "_HOME"
    home = os.environ.get(variable)
    return Path(home).expanduser() if home else None


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FileError(path, f"cannot be made: {error.strerror}") from None


def read_bytes(path: Path, max_bytes: int) -> bytes:
    """Returns a file's content. Raises FileError if the file is missing, unreadable or too large."""
    try:
        if not path.is_file():
            raise FileError(path, "is not a file" if path.exists() else "no such file")
        size = path.stat().st_size
        if size > max_bytes:
            raise FileError(path, f"is {size / 1e6:,.1f} MB, over the limit of {max_bytes / 1e6:g} MB")
        return path.read_bytes()
    except OSError as error:
        raise FileError(path, f"cannot be read: {error.strerror}") from None


def read_text(path: Path, max_bytes: int) -> str:
    return decode_text(read_bytes(path, max_bytes), path)


def decode_text(data: bytes, path: Path) -> str:
    """Decodes UTF-8, with or without a byte order mark. `path` is used only in the error message."""
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise FileError(path, f"line {line} is not UTF-8 text. Save the file with the encoding UTF-8.") from None


@contextmanager
def open_picture(data: bytes, path: Path, formats: Sequence[str], longest_side: int) -> Iterator[Image.Image]:
    """Opens an image from its bytes, and raises FileError if the image is damaged, too large or of another format.

    Pillow decodes pixels only when they are used, so a decoding error inside the `with` block becomes a FileError too.
    """
    try:
        with warnings.catch_warnings(action="ignore"):
            picture = Image.open(BytesIO(data), formats=list(formats))
            if max(picture.size) > longest_side:
                raise Image.DecompressionBombError
            yield picture
    except Image.DecompressionBombError:
        raise FileError(path, f"is over the limit of {longest_side} pixels a side.") from None
    except (OSError, SyntaxError, ValueError):
        format_names = f"{', '.join(formats[:-1])} or {formats[-1]}"
        raise FileError(path, f"is not a whole {format_names} picture. Save it again, as one of those.") from None


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """Yields a temporary file, which replaces `path` only once it is complete and flushed to the disk."""
    target = Path(os.path.realpath(path))
    temp_path = target.with_name(f".hexfarer-{token_hex(8)}.tmp")
    try:
        if target.exists() and not target.is_file():
            raise FileError(path, "is not a file")
        if target.exists() and not target.stat().st_mode & stat.S_IWUSR:
            raise FileError(path, "is read-only")
        try:
            with temp_path.open("wb") as file:
                if target.exists():
                    temp_path.chmod(target.stat().st_mode)
                yield file
                file.flush()
                os.fsync(file.fileno())
            _replace_when_free(temp_path, target)
            _delete_stale_temp_files(target.parent)
        finally:
            temp_path.unlink(missing_ok=True)
    except OSError as error:
        raise FileError(path, f"cannot be written: {error.strerror}") from None


def _replace_when_free(source: Path, target: Path) -> None:
    """Moves a file over another. Windows refuses that while any program has either file open.

    A virus scanner or a backup tool keeps a file open for only a moment, so the move is tried several times.
    """
    for _ in range(_REPLACE_ATTEMPTS):
        try:
            source.replace(target)
            return
        except PermissionError as error:
            # Only Windows sets `winerror`.
            if not hasattr(error, "winerror"):
                raise
        time.sleep(_SECONDS_BETWEEN_ATTEMPTS)
    raise FileError(target, "is open in another program. Close it there, and try again.")


def _delete_stale_temp_files(folder: Path) -> None:
    """Deletes the temporary files that killed processes have left in a folder.

    Only old files are deleted, because another window may still be writing a recent one.
    """
    for temp_path in folder.glob(".hexfarer-*.tmp"):
        with suppress(OSError):
            if time.time() - temp_path.stat().st_mtime > _STALE_TEMP_FILE_SECONDS:
                temp_path.unlink()


def write_bytes(path: Path, data: bytes) -> None:
    """Writes a file atomically: a crash leaves either the old content or the new content."""
    with atomic_write(path) as file:
        file.write(data)


def numbered_paths(path: Path) -> Iterator[Path]:
    """Yields the path and then numbered variants of it without end, so that the caller can pick an unused name.

    >>> paths = numbered_paths(Path("map.png"))
    >>> next(paths).name, next(paths).name
    ('map.png', 'map-2.png')
    """
    yield path
    for number in count(2):
        yield path.with_stem(f"{path.stem}-{number}")


def file_stamp(path: Path) -> object:
    """Returns a value that changes whenever the file is written or replaced, or None if the file does not exist."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
