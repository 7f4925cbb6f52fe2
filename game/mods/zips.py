"""Reads a zipped mod safely, and unpacks it if its code is to run.

A file inside a zip is addressed by a path that runs through the zip, such as gems.zip/gems/rules.toml.
"""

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
from game.storage import FileError, file_stamp, read_bytes

MAX_FILES_IN_MOD = 2000
_MAX_ZIP_BYTES = 200_000_000
# These three values are defined by the zip file format.
_ZIP_FLAG_ENCRYPTED = 0x1
_ZIP_FLAG_UTF8_NAME = 0x800
_ZIP_SYSTEM_UNIX = 3
_TEMP_FOLDER_PREFIX = "hexfarer-mod-"
_TEMP_FOLDER_MAX_AGE_SECONDS = 7 * 24 * 3600

# Maps each temporary folder to the zip that was unpacked into it. The folders are deleted when the program ends.
_unpacked_zips: dict[TemporaryDirectory[str], Path] = {}


def check_file_count(mod_path: Path, count: int) -> None:
    if count > MAX_FILES_IN_MOD:
        raise FileError(mod_path, f"holds more than {MAX_FILES_IN_MOD} files, which is the limit for a mod")


def zip_contents(zip_path: Path) -> dict[Path, bytes]:
    return _read_zip(zip_path, file_stamp(zip_path))


@lru_cache(maxsize=8)
def _read_zip(zip_path: Path, stamp: object) -> dict[Path, bytes]:
    """Reads all of a zip's files into memory. `stamp` is only a cache key, so that a changed zip is read again."""
    contents = {}
    path = zip_path
    try:
        with ZipFile(BytesIO(read_bytes(zip_path, _MAX_ZIP_BYTES))) as archive:
            for path, entry in _checked_zip_entries(archive, zip_path).items():
                with archive.open(entry) as file:
                    # Reading only the declared size enforces the size limit, even if the zip lies about the size.
                    contents[path] = file.read(entry.file_size)
    except (BadZipFile, zlib.error, EOFError, ValueError, OverflowError, NotImplementedError):
        cause = "is damaged, or is not a zip file" if path == zip_path else "is damaged"
        raise FileError(path, f"{cause}. Download the mod or zip it again.") from None
    return contents


def _checked_zip_entries(archive: ZipFile, zip_path: Path) -> dict[Path, ZipInfo]:
    """Returns a zip's files by path. Raises FileError if the zip is unsafe to unpack, too large or unreadable."""
    entries: dict[Path, ZipInfo] = {}
    for entry in archive.infolist():
        name = _zip_entry_name(entry)
        parts = PureWindowsPath(name).parts
        if "\0" in name or any(part == ".." or PureWindowsPath(part).anchor for part in parts):
            raise FileError(zip_path, f"holds {quoted(name)}, which leads out of the mod's folder.")
        is_folder = not parts or name.endswith(("/", "\\"))
        if is_folder or any(part.startswith((".", "__MACOSX")) for part in parts):
            continue
        path = zip_path.joinpath(*parts)
        if path in entries:
            raise FileError(path, "is in the zip twice. Keep one of them.")
        _check_zip_entry_is_readable(entry, path)
        entries[path] = entry
        check_file_count(zip_path, len(entries))
    size = sum(entry.file_size for entry in entries.values())
    if size > _MAX_ZIP_BYTES:
        raise FileError(zip_path, f"unpacks to {size / 1e6:,.1f} MB, over the limit of {_MAX_ZIP_BYTES / 1e6:g} MB")
    return entries


def _zip_entry_name(entry: ZipInfo) -> str:
    """Returns the name of a file in a zip, decoded correctly and in the Unicode form NFC."""
    name = entry.orig_filename
    # macOS and Linux often write UTF-8 names without setting the zip's UTF-8 flag. Python then decodes the name as
    # cp437, which is undone here.
    if entry.create_system == _ZIP_SYSTEM_UNIX and not entry.flag_bits & _ZIP_FLAG_UTF8_NAME:
        name = name.encode("cp437").decode(errors="replace")
    return normalize("NFC", name)


def _check_zip_entry_is_readable(entry: ZipInfo, path: Path) -> None:
    unix_mode = entry.external_attr >> 16
    if stat.S_ISLNK(unix_mode):
        raise FileError(path, "is a link. Zip the file itself in its place.")
    advice = "Unpack the zip, and use the folder."
    if entry.flag_bits & _ZIP_FLAG_ENCRYPTED:
        raise FileError(path, f"is locked with a password. {advice}")
    if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise FileError(path, f"is compressed by another method than the usual Deflate. {advice}")


def unzip_to_temp_folder(zip_path: Path) -> Path:
    """Unpacks a zipped mod into a temporary folder, and returns that folder.

    A zipped mod's code runs from this folder, so that the code can open the mod's other files in the usual way.
    """
    return _unzip(zip_path.absolute(), file_stamp(zip_path))


def restore_zip_paths(text: str) -> str:
    """Replaces each temporary folder in a message with the path of the zip that was unpacked there."""
    for folder, zip_path in _unpacked_zips.items():
        text = text.replace(folder.name, str(zip_path))
    return text


@cache
def _unzip(zip_path: Path, stamp: object) -> Path:
    """Unpacks a zip into a new temporary folder. `stamp` is only a cache key, so a changed zip is unpacked again."""
    contents = _read_zip(zip_path, stamp)
    _delete_old_temp_folders()
    try:
        parent = os.path.realpath(gettempdir())
        folder = TemporaryDirectory(prefix=_TEMP_FOLDER_PREFIX, dir=parent, ignore_cleanup_errors=True)
        _unpacked_zips[folder] = zip_path
        for path, data in contents.items():
            target = folder.name / path.relative_to(zip_path)
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(data)
    except OSError as error:
        raise FileError(zip_path, f"cannot be unpacked to run its code: {error.strerror}") from None
    return Path(folder.name)


def _delete_old_temp_folders() -> None:
    """Deletes the unpacked zips that were left behind when an earlier run of the program was killed."""
    for folder in Path(gettempdir()).glob(f"{_TEMP_FOLDER_PREFIX}*"):
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > _TEMP_FOLDER_MAX_AGE_SECONDS:
                shutil.rmtree(folder)
