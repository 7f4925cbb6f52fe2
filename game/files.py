"""Reading users' files within limits, and writing ours whole or not at all."""

import os
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex
from typing import Any, BinaryIO

from components.errors import UserError

MOST_TOML_BYTES = 1_000_000
_PYTHON_STRING = r"'([^']*)'"
# Each pattern is tried on tomllib's message, a line break, and the faulty line.
_HINTS = (
    (r"^Cannot declare", "Put the keys under the first heading of that name."),
    (r"^Cannot overwrite", "That key is set further up: change it there."),
    (r"[\u2018\u2019\u201c-\u201e]", 'Use straight quotes: "like this".'),
    (r"[\u00a0\u2000-\u200b\u202f\u3000]", "It holds an unusual space: type the line afresh."),
    (r'\n.*"[^"]*\\', "Write paths with / and from the mod's own folder."),
    (r"=\s*(True|False|TRUE|FALSE)", "Write true and false in small letters."),
    (r"=\s*\d+,\d", "Write a fraction with a point, such as 0.5."),
    (r"[=\[,]\s*\.\d", "Start a fraction with a digit, such as 0.5."),
    (r"\n.*\{[^}]*$", "A table in { braces } must stay on one line."),
    (r"^Invalid value", 'Text and colours need quotes, such as "#3a8f5c".'),
    (r'\n[^="]*([^\x00-\x7f]|\w \w)', 'A name with accents or spaces needs quotes, such as [terrain."forêt noire"].'),
)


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
    cause = re.sub(
        r"\((\'.*\'),?\)", lambda key: f"[{'.'.join(re.findall(_PYTHON_STRING, key[1]))}]", message[: place.start()]
    )
    hint = next((f". {hint}" for pattern, hint in _HINTS if re.search(pattern, f"{cause}\n{line[:500]}")), "")
    return f"line {number}: {cause}, in: {line[:80]}{hint}"


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is complete and on the disk."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".hexfarer-{token_hex(4)}.tmp")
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


def stamp_of(path: Path) -> object:
    """Something that differs whenever the file has been written. None if there is no file."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
