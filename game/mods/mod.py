"""A mod on the disk: one TOML file, or a folder or zip of TOML files and pictures.
Mods in zip files. A file in one goes by a path through the zip, such as gems.zip/gems/rules.toml."""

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
from game.storage.files import ASSETS, FileError, file_stamp, game_folder, read_bytes, user_folder

SOUND_SUFFIXES = (".wav", ".ogg", ".flac", ".mp3")
_SUFFIXES = (".toml", ".zip")
_HIDDEN_FOLDERS = (".", "__")
_HIDDEN_FILES = (".", "~$", "#")


@dataclass(frozen=True)
class Mod:
    """`id` is the name of the file, the folder or the zip. A game's own package is read as a mod that is always on."""

    id: str
    path: Path
    is_base: bool = False
    is_game: bool = False
    # If it has modes of its own, it is left out of any other.
    optional: bool = False
    # Files and folders at its top that are no part of it.
    left_out: tuple[str, ...] = ()

    @property
    def is_bundled(self) -> bool:
        return self.path.parent == ASSETS / "mods"

    @property
    def source(self) -> Path:
        """The file, folder or zip that the user has, as an absolute path."""
        return Path(os.path.abspath(self.path))  # noqa: PTH100 - Path.resolve would follow links

    @property
    def is_zip(self) -> bool:
        return self.path.suffix.lower() == ".zip" and not self.path.is_dir()

    @property
    def is_one_file(self) -> bool:
        return not (self.is_zip or self.path.is_dir())

    @property
    def folder(self) -> Path:
        """What its paths may not leave."""
        if self.is_base:
            return ASSETS / "art"
        return self.path.parent if self.is_one_file else self.path

    def tops(self) -> list[Path]:
        """What its paths may start from: its folder, and those within that hold all of its rules and code.

        So a zip may have an outer folder, and a folder may have been unpacked one level too deep.
        """
        if self.is_base or self.is_one_file:
            return [self.folder]
        around = [path.relative_to(self.path).parent for path in (*self.files(".toml"), *self.code())]
        innermost = Path(os.path.commonpath(around or [Path()]))
        return [self.path / folder for folder in (*reversed(innermost.parents), innermost)]

    def files(self, suffix: str | tuple[str, ...]) -> list[Path]:
        """Hidden files, such as an editor's own, are not the mod's. A single file has the sounds beside it."""
        if self.is_one_file:
            found = [
                self.path,
                *(path for path in listed(self.folder / "sounds") if path.suffix.lower() in SOUND_SUFFIXES),
            ]
        else:
            found = _in_order(_in_zip(self.path) if self.is_zip else _walk(self.path))
        found = [path for path in found if path.name.lower().endswith(suffix) and path.name != "pyproject.toml"]
        return [path for path in found if not any(path.is_relative_to(self.path / name) for name in self.left_out)]

    def code(self) -> list[Path]:
        """Its Python files, without its tests."""
        return [path for path in self.files(".py") if not path.name.startswith(("test_", "conftest."))]

    def holds(self, path: Path) -> bool:
        # The base game has no links, and following them is most of the work of finding its pictures.
        resolved = os.path.abspath if self.is_base else os.path.realpath
        return Path(resolved(path)).is_relative_to(resolved(self.folder))

    def has_file(self, path: Path) -> bool:
        if self.is_zip:
            return path in zipped_files(self.path)
        return os.path.isfile(path) and self.holds(path)  # noqa: PTH113 - Path.is_file raises on a very long name

    def read(self, path: Path, most: int) -> bytes:
        if not self.is_zip:
            return read_bytes(path, most)
        data = zipped_files(self.path).get(path)
        if data is None:
            raise FileError(path, "no such file")
        if len(data) > most:
            raise FileError(path, f"unpacks to {len(data) / 1e6:,.1f} MB, over the limit of {most / 1e6:g} MB")
        return data


BASE_MOD = Mod("base", ASSETS / "rules", is_base=True)


def game_as_mods() -> list[Mod]:
    """The current game's own package, if it has one."""
    package = current_spec().package
    return [Mod(package, game_folder(), is_game=True, left_out=("theme.toml", "mods"))] if package else []


def bundled_mods_folder() -> Path:
    return game_folder() / "mods"


def mod_at(path: Path) -> Mod:
    return Mod(Path(os.path.abspath(path)).name if path.is_dir() else path.stem, path)  # noqa: PTH100


def installed_mods() -> dict[str, Mod]:
    """The bundled mods and those in the user's mods folder, which win. A zip yields to what was unpacked from it."""
    mods = []
    for folder in (bundled_mods_folder(), user_folder("mods")):
        here = [mod_at(path) for path in listed(folder) if _could_be_mod(path)]
        unpacked = {mod.id for mod in here if not mod.is_zip}
        mods += [mod for mod in here if not (mod.is_zip and mod.id in unpacked)]
    return {mod.id: mod for mod in mods}


def ignored_mod_files() -> dict[Path, str]:
    """What looks like a mod in the user's mods folder and is not loaded as one, and why."""
    installed, found = installed_mods(), {}
    for path in listed(user_folder("mods")):
        if _could_be_mod(path):
            if (winner := installed[mod_at(path).id].path) != path:
                found[path] = f"{winner.name} has the same name, and is used in its place. Rename or remove one."
        elif path.name.lower().endswith(".toml.txt"):
            found[path] = "Take .txt off its name."
        elif path.name.lower().endswith((".7z", ".rar", ".tar", ".tar.gz", ".tgz")):
            found[path] = "Only .zip archives are read. Unpack it here."
    return found


def find_mod(spec: str | Path) -> Mod:
    """By its path, or else by its name."""
    path, installed = Path(spec), installed_mods()
    if not (str(spec) and os.path.exists(path)):  # noqa: PTH110 - Path.exists raises on a name that is too long
        if str(spec) in installed:
            return installed[str(spec)]
        raise UserError(f'There is no mod "{spec}": no such file, folder or bundled mod. {_hint(path, installed)}')
    if not _could_be_mod(path):
        raise FileError(path, "a mod is a folder, or a file whose name ends in .toml or .zip")
    return mod_at(path)


def listed(folder: Path, pattern: str = "[!._]*") -> list[Path]:
    """A folder's entries, in the same order on every system. A pattern with letters would ignore case on Windows."""
    return _in_order(folder.glob(pattern)) if os.path.isdir(folder) else []  # noqa: PTH112 - as in find_mod


def _in_order(paths: Iterable[Path]) -> list[Path]:
    """The order of a mod's files shapes its world, and paths themselves compare without regard to case on Windows."""
    return sorted(paths, key=lambda path: path.parts)


def _could_be_mod(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() in _SUFFIXES


def _hint(path: Path, installed: dict[str, Mod]) -> str:
    """Only the names are compared, since a long folder or a suffix in common would make any two alike."""
    beside = {mod_at(other).id: str(other) for other in listed(path.parent) if _could_be_mod(other)}
    specs = {name: name for name in installed} | beside
    match = closest_match(path.stem if path.suffix.lower() in _SUFFIXES else path.name, specs)
    return f'Did you mean "{specs[match]}"?' if match else suggestion("", installed)


def _in_zip(zip_path: Path) -> Iterator[Path]:
    for path in zipped_files(zip_path):
        *folders, name = path.parts[len(zip_path.parts) :]
        if not (name.startswith(_HIDDEN_FILES) or any(folder.startswith(_HIDDEN_FOLDERS) for folder in folders)):
            yield path


def _walk(top: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise FileError(Path(error.filename), f"cannot be read: {error.strerror}")

    seen = 0
    for folder, folders, names in os.walk(top, onerror=refuse):
        folders[:] = [name for name in folders if not name.startswith(_HIDDEN_FOLDERS)]
        seen += len(folders) + len(names)
        if seen > MOST_FILES:
            raise FileError(top, f"holds more than {MOST_FILES} files, which is the limit for a mod")
        yield from (Path(folder, name) for name in names if not name.startswith(_HIDDEN_FILES))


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
