"""Finds mods on the disk and reads their files. A mod is one TOML file, a folder or a zip."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from components.errors import UserError, closest_match, suggestion
from game.mods.zips import check_file_count, zip_contents
from game.spec import current_spec
from game.storage import ASSETS, FileError, game_folder, read_bytes, user_folder

SOUND_SUFFIXES = (".wav", ".ogg", ".flac", ".mp3")
_MOD_FILE_SUFFIXES = (".toml", ".zip")
_HIDDEN_FOLDER_PREFIXES = (".", "__")
_HIDDEN_FILE_PREFIXES = (".", "~$", "#")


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
            return path in zip_contents(self.path)
        return os.path.isfile(path) and self.contains(path)  # noqa: PTH113 - Path.is_file raises on a very long name

    def read(self, path: Path, max_bytes: int) -> bytes:
        if not self.is_zip:
            return read_bytes(path, max_bytes)
        data = zip_contents(self.path).get(path)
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
            advice = ". Put this file in a folder, as plugin.py" if path.suffix == ".py" else ""
            raise FileError(path, f"a mod is a folder, or a file whose name ends in .toml or .zip{advice}")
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
        check_file_count(top, entry_count)
        yield from (Path(folder, name) for name in names if not name.startswith(_HIDDEN_FILE_PREFIXES))


def _walk_zip(zip_path: Path) -> Iterator[Path]:
    """Yields the path of every file in a mod's zip, except hidden files and files in hidden folders."""
    for path in zip_contents(zip_path):
        *folders, name = path.parts[len(zip_path.parts) :]
        in_hidden_folder = any(folder.startswith(_HIDDEN_FOLDER_PREFIXES) for folder in folders)
        if not (in_hidden_folder or name.startswith(_HIDDEN_FILE_PREFIXES)):
            yield path
