"""A mod on the disk: one TOML file, or a folder of TOML files and pictures."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from components.errors import UserError, suggestion
from game.storage.files import FileError
from game.storage.folders import ASSETS, BUNDLED_MODS, user_folder

MOST_FILES = 2000


@dataclass(frozen=True)
class Mod:
    """`id` is the file's or the folder's name."""

    id: str
    path: Path

    @property
    def folder(self) -> Path:
        """What its paths start from, and may not leave."""
        if self == BASE:
            return ASSETS / "art"
        return self.path if self.path.is_dir() else self.path.parent

    def files(self, suffix: str | tuple[str, ...]) -> list[Path]:
        """Hidden files, such as an editor's own, are not the mod's."""
        found = sorted(_walk(self.path)) if self.path.is_dir() else [self.path]
        return [path for path in found if path.name.lower().endswith(suffix) and path.name != "pyproject.toml"]

    def code(self) -> list[Path]:
        """Its Python files, without its tests."""
        return [path for path in self.files(".py") if not path.name.startswith(("test_", "conftest."))]

    def holds(self, path: Path) -> bool:
        return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(self.folder))


BASE = Mod("base", ASSETS / "rules")


def mod_at(path: Path) -> Mod:
    return Mod(Path(os.path.abspath(path)).name if path.is_dir() else path.stem, path)  # noqa: PTH100


def installed_mods() -> dict[str, Mod]:
    """The bundled mods and those in the user's mods folder, which win."""
    paths = [path for folder in (BUNDLED_MODS, user_folder("mods")) for path in sorted(folder.glob("[!._]*"))]
    return {mod.id: mod for mod in map(mod_at, paths) if mod.path.is_dir() or mod.path.suffix.lower() == ".toml"}


def find_mod(spec: str | Path) -> Mod:
    """By its path, or else by its name."""
    path, installed = Path(spec), installed_mods()
    if not (str(spec) and os.path.exists(path)):  # noqa: PTH110 - Path.exists raises on a name that is too long
        if str(spec) in installed:
            return installed[str(spec)]
        beside = [str(other) for other in path.parent.glob("*") if other.is_dir() or ".toml" in other.name]
        raise UserError(
            f'There is no mod "{spec}": no such file, folder or bundled mod. {_hint(str(spec), installed, beside)}'
        )
    if not path.is_dir() and path.suffix.lower() != ".toml":
        raise FileError(path, "a mod is a folder, or a file whose name ends in .toml")
    return mod_at(path)


def _hint(spec: str, installed: dict[str, Mod], beside: list[str]) -> str:
    hint = suggestion(spec, [*installed, *beside[:MOST_FILES]])
    return hint if hint.startswith("Did") else suggestion(spec, installed)


def _walk(top: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise FileError(Path(error.filename), f"cannot be read: {error.strerror}")

    seen = 0
    for folder, folders, names in os.walk(top, onerror=refuse):
        folders[:] = [name for name in folders if not name.startswith((".", "__"))]
        seen += len(folders) + len(names)
        if seen > MOST_FILES:
            raise FileError(top, f"holds more than {MOST_FILES} files, which is the limit for a mod")
        yield from (Path(folder, name) for name in names if not name.startswith((".", "~$", "#")))
