"""Finds mods on the disk and reads their files. A mod is one TOML file, a folder or a zip.

A file inside a zip is addressed by a path that runs through the zip, such as gems.zip/gems/rules.toml.
"""

import os
import shutil
import stat
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from io import BytesIO
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory, gettempdir
from unicodedata import normalize
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from components.errors import UserError, closest_match, quoted, suggestion
from game.spec import current_spec
from game.storage import ASSETS, FileError, file_stamp, game_folder, read_bytes, user_folder

MAX_FILES_IN_MOD = 2000
SOUND_SUFFIXES = (".wav", ".ogg", ".flac", ".mp3")
_MOD_FILE_SUFFIXES = (".toml", ".zip")
_HIDDEN_FOLDER_PREFIXES = (".", "__")
_HIDDEN_FILE_PREFIXES = (".", "~$", "#")

_MAX_ZIP_BYTES = 200_000_000
# These three values are defined by the zip file format.
_ZIP_FLAG_ENCRYPTED = 0x1
_ZIP_FLAG_UTF8_NAME = 0x800
_ZIP_SYSTEM_UNIX = 3
_TEMP_FOLDER_PREFIX = "hexfarer-mod-"
_TEMP_FOLDER_MAX_AGE_SECONDS = 7 * 24 * 3600

# Maps each temporary folder to the zip that was unpacked into it. The folders are deleted when the program ends.
_unpacked_zips: dict[TemporaryDirectory[str], Path] = {}


@dataclass(frozen=True)
class Mod:
    """The location of a mod's files. `id` is the name of its file, folder or zip, without a suffix.

    The engine's base rules (`is_base`) and a game's own package (`is_game`) are read as mods that are always on.
    """

    id: str
    path: Path
    is_base: bool = False
    is_game: bool = False
    # If this flag is true and the mod declares game modes, the mod is loaded only when one of those modes is played.
    optional: bool = False
    # The names of top-level files and folders that do not belong to the mod.
    excluded: tuple[str, ...] = ()

    @property
    def is_bundled(self) -> bool:
        return self.path.parent == ASSETS / "mods"

    @property
    def source(self) -> Path:
        """Returns the absolute path of the mod's file, folder or zip."""
        return Path(os.path.abspath(self.path))  # noqa: PTH100 - Path.resolve would follow links

    @property
    def is_zip(self) -> bool:
        return self.path.suffix.lower() == ".zip" and not self.path.is_dir()

    @property
    def is_single_file(self) -> bool:
        return not (self.is_zip or self.path.is_dir())

    @property
    def folder(self) -> Path:
        """Returns the folder that must contain every picture and other file that the mod refers to."""
        if self.is_base:
            return ASSETS / "art"
        return self.path.parent if self.is_single_file else self.path

    def root_folders(self) -> list[Path]:
        """Returns the folders in which a relative path in the mod's rules is looked up, outermost first.

        These are the mod's own folder, and each subfolder that contains all of the mod's rules and code. Subfolders are
        included so that a mod still works if it was zipped or unpacked with an extra outer folder.
        """
        if self.is_base or self.is_single_file:
            return [self.folder]
        parents = [path.relative_to(self.path).parent for path in (*self.files(".toml"), *self.code())]
        innermost = Path(os.path.commonpath(parents or [Path()]))
        return [self.path / folder for folder in (*reversed(innermost.parents), innermost)]

    def files(self, suffix: str | tuple[str, ...]) -> list[Path]:
        """Returns the mod's files with this suffix, except for hidden files such as a text editor's backups.

        For a mod that is a single TOML file, the audio files in a `sounds` folder beside that file count too.
        """
        if self.is_single_file:
            sounds = [path for path in list_folder(self.folder / "sounds") if path.suffix.lower() in SOUND_SUFFIXES]
            paths = [self.path, *sounds]
        else:
            paths = _sorted_paths(_walk_zip(self.path) if self.is_zip else _walk_folder(self.path))
        paths = [path for path in paths if path.name.lower().endswith(suffix) and path.name != "pyproject.toml"]
        return [path for path in paths if not any(path.is_relative_to(self.path / name) for name in self.excluded)]

    def code(self) -> list[Path]:
        """Returns the mod's Python files, except for its tests."""
        return [path for path in self.files(".py") if not path.name.startswith(("test_", "conftest."))]

    def contains(self, path: Path) -> bool:
        """Returns whether a path stays inside the mod's folder when links are followed. The file need not exist."""
        # Symbolic links are not resolved for the base game, which has none. Resolving them would slow down loading.
        resolve = os.path.abspath if self.is_base else os.path.realpath
        return Path(resolve(path)).is_relative_to(resolve(self.folder))

    def has_file(self, path: Path) -> bool:
        if self.is_zip:
            return path in _zip_contents(self.path)
        return os.path.isfile(path) and self.contains(path)  # noqa: PTH113 - Path.is_file raises on a very long name

    def read(self, path: Path, max_bytes: int) -> bytes:
        if not self.is_zip:
            return read_bytes(path, max_bytes)
        data = _zip_contents(self.path).get(path)
        if data is None:
            raise FileError(path, "no such file")
        if len(data) > max_bytes:
            raise FileError(path, f"unpacks to {len(data) / 1e6:,.1f} MB, over the limit of {max_bytes / 1e6:g} MB")
        return data


BASE_MOD = Mod("base", ASSETS / "rules", is_base=True)


def game_package_mod() -> Mod | None:
    """Returns the current game's own package as a mod, or None if the game has no package."""
    package = current_spec().package
    return Mod(package, game_folder(), is_game=True, excluded=("theme.toml", "mods")) if package else None


def bundled_mods_folder() -> Path:
    return game_folder() / "mods"


def mod_at(path: Path) -> Mod:
    """Returns the Mod at this path. Its id is the folder's name, or the file's name without its suffix."""
    # The absolute path gives a name even to a folder that was typed as "." or "..".
    name = Path(os.path.abspath(path)).name if path.is_dir() else path.stem  # noqa: PTH100
    return Mod(name, path)


def installed_mods() -> dict[str, Mod]:
    """Returns the bundled mods and the mods in the user's mods folder, by id.

    If two mods have the same id, the user's mod wins over a bundled mod, and a folder or file wins over a zip.
    """
    by_id: dict[str, Mod] = {}
    for folder in (bundled_mods_folder(), user_folder("mods")):
        mods = [mod_at(path) for path in list_folder(folder) if _could_be_mod(path)]
        unzipped_ids = {mod.id for mod in mods if not mod.is_zip}
        by_id |= {mod.id: mod for mod in mods if not (mod.is_zip and mod.id in unzipped_ids)}
    return by_id


def ignored_mod_files() -> dict[Path, str]:
    """Returns the entries of the user's mods folder that look like mods but are not loaded, with advice for each."""
    installed = installed_mods()
    advice = {}
    for path in list_folder(user_folder("mods")):
        if _could_be_mod(path):
            winner = installed[mod_at(path).id].path
            if winner != path:
                advice[path] = f"{winner.name} has the same name, and is used in its place. Rename or remove one."
        elif path.name.lower().endswith(".toml.txt"):
            advice[path] = "Take .txt off its name."
        elif path.name.lower().endswith((".7z", ".rar", ".tar", ".tar.gz", ".tgz")):
            advice[path] = "Only .zip archives are read. Unpack it here."
    return advice


def find_mod(path_or_name: str | Path) -> Mod:
    """Returns the mod at this path or, if there is no such path, the installed mod with this name."""
    path = Path(path_or_name)
    name = str(path_or_name)
    if name and os.path.exists(path):  # noqa: PTH110 - Path.exists raises on a very long name
        if not _could_be_mod(path):
            raise FileError(path, "a mod is a folder, or a file whose name ends in .toml or .zip")
        return mod_at(path)
    installed = installed_mods()
    if name not in installed:
        hint = _suggest_mod(path, installed)
        raise UserError(f'There is no mod "{name}": no such file, folder or bundled mod. {hint}')
    return installed[name]


def list_folder(folder: Path, pattern: str = "[!._]*") -> list[Path]:
    """Returns a folder's entries in the same order on every system, or nothing if the folder does not exist.

    Do not put letters in the glob `pattern`, because globbing ignores case on Windows but not on other systems.
    """
    if not os.path.isdir(folder):  # noqa: PTH112 - Path.is_dir raises on a very long name
        return []
    return _sorted_paths(folder.glob(pattern))


def _sorted_paths(paths: Iterable[Path]) -> list[Path]:
    # The order of a mod's files affects the generated world, so it must be the same on every system. Paths are compared
    # by their parts, because comparing Path objects ignores case on Windows.
    return sorted(paths, key=lambda path: path.parts)


def _could_be_mod(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() in _MOD_FILE_SUFFIXES


def _suggest_mod(missing: Path, installed: dict[str, Mod]) -> str:
    """Returns a hint for a mod that was not found: a similarly named mod, or else a list of the installed mods."""
    # Only bare names are compared, because a shared folder or suffix would make any two paths look alike.
    argument_by_name = {name: name for name in installed}
    argument_by_name |= {mod_at(path).id: str(path) for path in list_folder(missing.parent) if _could_be_mod(path)}
    name = missing.stem if missing.suffix.lower() in _MOD_FILE_SUFFIXES else missing.name
    match = closest_match(name, argument_by_name)
    return f'Did you mean "{argument_by_name[match]}"?' if match else suggestion("", installed)


def _walk_folder(top: Path) -> Iterator[Path]:
    """Yields every file under a mod's folder, except hidden ones. Raises FileError if there are too many files."""

    def raise_file_error(error: OSError) -> None:
        raise FileError(Path(error.filename), f"cannot be read: {error.strerror}")

    entry_count = 0
    for folder, subfolders, names in os.walk(top, onerror=raise_file_error):
        subfolders[:] = [name for name in subfolders if not name.startswith(_HIDDEN_FOLDER_PREFIXES)]
        entry_count += len(subfolders) + len(names)
        _check_file_count(top, entry_count)
        yield from (Path(folder, name) for name in names if not name.startswith(_HIDDEN_FILE_PREFIXES))


def _check_file_count(mod_path: Path, count: int) -> None:
    if count > MAX_FILES_IN_MOD:
        raise FileError(mod_path, f"holds more than {MAX_FILES_IN_MOD} files, which is the limit for a mod")


def _walk_zip(zip_path: Path) -> Iterator[Path]:
    """Yields the path of every file in a mod's zip, except hidden files and files in hidden folders."""
    for path in _zip_contents(zip_path):
        *folders, name = path.parts[len(zip_path.parts) :]
        in_hidden_folder = any(folder.startswith(_HIDDEN_FOLDER_PREFIXES) for folder in folders)
        if not (in_hidden_folder or name.startswith(_HIDDEN_FILE_PREFIXES)):
            yield path


def _zip_contents(zip_path: Path) -> dict[Path, bytes]:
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
        _check_file_count(zip_path, len(entries))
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
