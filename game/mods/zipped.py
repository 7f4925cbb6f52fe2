"""Mods in zip files. A file in one goes by a path through the zip, such as gems.zip/gems/rules.toml."""

import os
import shutil
import stat
import time
import zlib
from contextlib import suppress
from functools import cache, lru_cache
from io import BytesIO
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory, gettempdir
from unicodedata import normalize
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from components.errors import quoted
from game.storage.files import FileError, file_stamp, read_bytes

MOST_FILES = 2000
MOST_ZIP_BYTES = 200_000_000
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_MADE_ON_UNIX = 3
_COPY_PREFIX = "hexfarer-mod-"
_COPY_KEPT_SECONDS = 7 * 24 * 3600

# Each copy is deleted when the program ends.
_copies: list[tuple[TemporaryDirectory[str], Path]] = []


def zipped_files(zip_path: Path) -> dict[Path, bytes]:
    """Read into memory, and read again only once the zip has changed."""
    return _read_zip(zip_path, file_stamp(zip_path))


def unpacked_copy(zip_path: Path) -> Path:
    """A temporary folder with the zip's files. Code needs one, since it may open those beside it."""
    return _unpack(zip_path.absolute(), file_stamp(zip_path))


def without_copies(text: str) -> str:
    """The text with the path of each temporary folder replaced by that of its zip."""
    for copy, zip_path in _copies:
        text = text.replace(copy.name, str(zip_path))
    return text


@lru_cache(maxsize=8)
def _read_zip(zip_path: Path, stamp: object) -> dict[Path, bytes]:
    files, path = {}, zip_path
    try:
        with ZipFile(BytesIO(read_bytes(zip_path, MOST_ZIP_BYTES))) as archive:
            for path, entry in _entries(archive, zip_path).items():
                with archive.open(entry) as file:
                    # Reading only the declared size keeps the limit, even if the declaration is false.
                    files[path] = file.read(entry.file_size)
    except (BadZipFile, zlib.error, EOFError, ValueError, OverflowError, NotImplementedError):
        cause = "is damaged, or is not a zip file" if path == zip_path else "is damaged"
        raise FileError(path, f"{cause}. Download the mod or zip it again.") from None
    return files


def _entries(archive: ZipFile, zip_path: Path) -> dict[Path, ZipInfo]:
    entries: dict[Path, ZipInfo] = {}
    for entry in archive.infolist():
        name = _name_of(entry)
        parts = PureWindowsPath(name).parts
        if "\0" in name or any(part == ".." or PureWindowsPath(part).anchor for part in parts):
            raise FileError(zip_path, f"holds {quoted(name)}, which leads out of the mod's folder.")
        if not parts or name.endswith(("/", "\\")) or any(part.startswith((".", "__MACOSX")) for part in parts):
            continue
        path = zip_path.joinpath(*parts)
        if fault := "is in the zip twice. Keep one of them." if path in entries else _fault_of(entry):
            raise FileError(path, fault)
        entries[path] = entry
        if len(entries) > MOST_FILES:
            raise FileError(zip_path, f"holds more than {MOST_FILES} files, which is the limit for a mod")
    if (size := sum(entry.file_size for entry in entries.values())) > MOST_ZIP_BYTES:
        raise FileError(zip_path, f"unpacks to {size / 1e6:,.1f} MB, over the limit of {MOST_ZIP_BYTES / 1e6:g} MB")
    return entries


def _name_of(entry: ZipInfo) -> str:
    name = entry.orig_filename
    # macOS and Linux write names in UTF-8, often without the flag that says so.
    if entry.create_system == _MADE_ON_UNIX and not entry.flag_bits & _UTF8_NAME:
        name = name.encode("cp437").decode(errors="replace")
    return normalize("NFC", name)


def _fault_of(entry: ZipInfo) -> str | None:
    if stat.S_ISLNK(entry.external_attr >> 16):
        return "is a link. Zip the file itself in its place."
    if entry.flag_bits & _ENCRYPTED:
        return "is locked with a password. Unpack the zip, and use the folder."
    if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        return "is compressed by another method than the usual Deflate. Unpack the zip, and use the folder."
    return None


@cache
def _unpack(zip_path: Path, stamp: object) -> Path:
    files = _read_zip(zip_path, stamp)
    _delete_stale_copies()
    try:
        copy = TemporaryDirectory(prefix=_COPY_PREFIX, dir=os.path.realpath(gettempdir()), ignore_cleanup_errors=True)
        _copies.append((copy, zip_path))
        for path, data in files.items():
            target = copy.name / path.relative_to(zip_path)
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(data)
    except OSError as error:
        raise FileError(zip_path, f"cannot be unpacked to run its code: {error.strerror}") from None
    return Path(copy.name)


def _delete_stale_copies() -> None:
    """A program that was killed could not delete its own."""
    for folder in Path(gettempdir()).glob(f"{_COPY_PREFIX}*"):
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > _COPY_KEPT_SECONDS:
                shutil.rmtree(folder)
