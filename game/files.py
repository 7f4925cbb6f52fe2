"""Reading users' files within limits, and writing ours whole or not at all."""

import os
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from components.errors import UserError

MOST_TOML_BYTES = 1_000_000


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
    try:
        return read_bytes(path, most).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise FileError(path, f"line {line} is not UTF-8 text. Save the file with the encoding UTF-8.") from None


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path, MOST_TOML_BYTES)
    try:
        # tomllib takes quadratic time over a key of many parts.
        if re.search(r"(?:\.[^.,\n]{1,80}+){200}", text):
            raise RecursionError
        return tomllib.loads(text)
    except RecursionError:
        raise FileError(path, "is nested too deeply") from None
    except ValueError as error:
        raise FileError(path, _syntax_fault(str(error), text)) from None


def _syntax_fault(message: str, text: str) -> str:
    lines = text.rstrip().split("\n")
    place = re.search(r" \(at (?:line (\d+), column \d+|end of document)\)$", message)
    if not place:
        return message
    number = min(int(place[1] or len(lines)), len(lines))
    line = lines[number - 1].strip()
    hint = ""
    if re.search("[“”‘’„]", line):  # noqa: RUF001
        hint = ' Use straight quotes: "like this".'
    elif re.search(r"=\s*(True|False|TRUE|FALSE)", line):
        hint = " Write true and false in small letters."
    elif re.search(r"=\s*\d+,\d", line):
        hint = " Write a fraction with a point, such as 0.5."
    elif re.search(r"=\s*\.\d", line):
        hint = " Start a fraction with a digit, such as 0.5."
    elif message.startswith("Invalid value"):
        hint = ' Text and colours need quotes, such as "#3a8f5c".'
    elif not line.partition("=")[0].isascii() or re.match(r"\[[^\"]*\w \w", line):
        hint = ' A name with accents or spaces needs quotes, such as [terrain."forêt noire"].'
    return f"line {number}: {message[: place.start()]}, in: {line[:80]}{'.' * bool(hint)}{hint}"


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is complete and on the disk."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".hexfarer-{os.getpid()}.tmp")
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
        finally:
            if draft.exists():
                draft.unlink()
    except OSError as error:
        raise FileError(path, f"cannot be written: {error.strerror}") from None


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FileError(path, f"cannot be made: {error.strerror}") from None
