"""Finds and reads the pictures and sounds of mods, and the theme and the icon of the current game.

In the merged rules every picture has a *qualified name*, "mod:path", which says whose file it is.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice, product
from pathlib import Path, PurePosixPath, PureWindowsPath
from posixpath import normpath
from typing import Any
from unicodedata import normalize

from PIL import Image, ImageOps
from pydantic import ValidationError

from components.errors import UserError, closest_match, quoted
from components.rules import Rules
from components.rules.land_rules import MAX_OVERHANG
from components.ui.settings import Theme
from game.mods.merging import MergedRules
from game.mods.mod import BASE_MOD, SOUND_SUFFIXES, Mod, installed_mods, list_folder
from game.mods.rules_files import RulesProblem
from game.mods.zips import MAX_FILES_IN_MOD
from game.storage import ASSETS, FileError, game_folder, open_picture, read_bytes
from game.toml_files import read_toml
from systems.view.fonts import load_font
from systems.view.media import MAX_SOUND_BYTES, Pictures, SoundFile, Sounds, upright_rgba

MAX_PICTURE_SIDE = 2048
_MAX_PICTURE_BYTES = 16_000_000
_PICTURE_KEYS = ("picture", "pictures")
_PICTURE_FORMATS = ("PNG", "JPEG", "WebP")
_PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp")
_BASE_SOUNDS = Mod("base", ASSETS / "sounds")
_THEME_FILE = "theme.toml"
_ICON_FILE = "icon.png"
_ICON_SIDE = 256


@dataclass
class PictureLoader:
    """Reads the picture files that the rules name. Its dictionaries are keyed by qualified name ("mod:path")."""

    # The pictures that decoded correctly in an earlier load. A file with the same bytes is not decoded again.
    checked: Mapping[str, bytes] = field(default_factory=dict)
    data: dict[str, bytes] = field(default_factory=dict)
    paths: dict[str, Path] = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)
    # The paths at which missing pictures were looked for. Hot reload watches them, in case the modder adds the file.
    awaited: list[Path] = field(default_factory=list)
    _written_names: dict[str, str] = field(default_factory=dict)
    _root_folders: dict[Mod, list[Path]] = field(default_factory=dict)
    _names_by_folded: dict[Mod, dict[str, str]] = field(default_factory=dict)

    def load_and_qualify(self, rules: Any, mod: Mod) -> Any:
        """Reads the pictures that a mod's rules name.

        Returns a copy of the rules in which each picture's name is "mod:path".
        """

        def qualify(written_name: str) -> str:
            qualified_name = self._load(mod, written_name)
            self._written_names[qualified_name] = written_name
            return qualified_name

        return map_picture_names(rules, qualify)

    def as_written(self, value: Any) -> Any:
        """Returns a value from the rules with each "mod:path" picture name turned back into what the modder wrote."""
        return map_picture_names(value, lambda name: self._written_names.get(name, name), is_picture=True)

    def load_for_save(self, saved_rules: Any, mods: list[Mod]) -> None:
        """Reads the pictures that a save's rules name, if the mods that own them are still loaded or installed."""
        mods_by_id = {mod.id: mod for mod in (*mods, BASE_MOD)}

        def load(qualified_name: str) -> None:
            if qualified_name not in self.data:
                owner_id, _, name = qualified_name.partition(":")
                owner = mods_by_id.get(owner_id) or installed_mods().get(owner_id)
                if owner:
                    self._load(owner, name)

        map_picture_names(saved_rules, load)

    def overhang_problems(self, merged: MergedRules, rules: Rules) -> Iterator[RulesProblem]:
        """Yields a problem for each terrain whose `overhang` is too large for one of the terrain's pictures.

        The overhang is the margin of a picture that sticks out beyond the hex. Only values that a mod has set are
        checked, so the rules inside a save are never refused.
        """
        for name, terrain in rules.terrain.items():
            keys = [("terrain", name, key) for key in ("overhang", "pictures", "picture")]
            keys_from_mods = list(filter(merged.is_from_mod, keys))
            if not (terrain.overhang and keys_from_mods):
                continue
            for picture in terrain.ground_pictures:
                if picture not in self.data:
                    continue
                width, height = Pictures(self.data).size(picture)
                if not terrain.overhang.fits((width, height)):
                    cause = f"{self.as_written(picture)} is {width} by {height} pixels"
                    limit = f"the overhang may take up to {MAX_OVERHANG:.0%} of its width and of its height"
                    yield merged.problem_at(keys_from_mods[0], f"{cause}, and {limit}. The rest is the hex.")
                    break

    def _load(self, mod: Mod, written_name: str) -> str:
        """Reads one picture into `data`, or records the failure in `errors`.

        Returns the picture's name as "mod:path".
        """
        name = PureWindowsPath(written_name).as_posix()
        qualified_name = f"{mod.id}:{name}"
        try:
            if PureWindowsPath(name).anchor or "\0" in name or not mod.contains(mod.folder / name):
                hint = _suggest_picture(name, mod)
                self.errors[qualified_name] = f"{quoted(written_name)} leads out of the mod's folder.{hint}"
                return qualified_name
            tried = []
            for owner, path in self._candidate_paths(mod, name):
                if owner.has_file(path):
                    qualified_name = f"{owner.id}:{name}"
                    self._read_file(qualified_name, owner, path)
                    return qualified_name
                tried.append(path)
            self.awaited += tried
            shown_name = written_name.strip() or quoted(written_name)
            self.errors[qualified_name] = f"{shown_name}: no such file.{_suggest_picture(name, mod)}"
        except FileError as error:
            self.errors[qualified_name] = str(error)
        return qualified_name

    def _read_file(self, qualified_name: str, owner: Mod, path: Path) -> None:
        """Reads a picture file into `data`. Raises FileError if a mod's picture is damaged or too large."""
        self.paths[qualified_name] = path
        data = owner.read(path, _MAX_PICTURE_BYTES)
        if not owner.is_base and data != self.checked.get(qualified_name):
            # The picture is decoded only to find out now whether the file is damaged.
            with open_picture(data, path, _PICTURE_FORMATS, MAX_PICTURE_SIDE) as picture:
                upright_rgba(picture)
        self.data[qualified_name] = data

    def _candidate_paths(self, mod: Mod, name: str) -> Iterator[tuple[Mod, Path]]:
        """Yields every path at which a picture may be: first in the mod, and then in the base game's art."""
        for owner in (mod, BASE_MOD):
            if owner not in self._root_folders:
                self._root_folders[owner] = owner.root_folders()
            for spelling in self._spellings(owner, normpath(name)):
                # Both Unicode forms of the name are tried, because macOS may store "é" as "e" plus an accent (NFD).
                forms = (normalize("NFC", spelling), normalize("NFD", spelling))
                for folder, form in product(self._root_folders[owner], forms):
                    yield owner, folder / form

    def _spellings(self, owner: Mod, name: str) -> Iterator[str]:
        """Yields a picture's name, and then the name of a file that differs only in its capitals.

        Windows and macOS ignore capitals, so a mod that works there would otherwise fail on Linux.
        """
        yield name
        if owner not in self._names_by_folded:
            self._names_by_folded[owner] = {picture.casefold(): picture for picture in list_pictures(owner)}
        match = self._names_by_folded[owner].get(normalize("NFC", name).casefold())
        if match:
            yield match


def map_picture_names(
    value: Any, convert: Callable[[str], object], is_picture: bool = False, path: tuple[str, ...] = ()
) -> Any:
    """Returns a copy of some parsed TOML, with `convert` applied to each string that names a picture.

    `path` holds the keys that lead from the top of the rules to `value`.
    """
    match value:
        case dict():
            return {
                key: map_picture_names(item, convert, _names_pictures(path, key), (*path, key))
                for key, item in value.items()
            }
        case list():
            return [map_picture_names(item, convert, is_picture, path) for item in value]
        case str() if is_picture:
            return convert(value)
    return value


def _names_pictures(table_path: tuple[str, ...], key: str) -> bool:
    """Returns whether a key holds pictures. `frames` does only in a prop, since a mod's table may mean other frames."""
    is_in_prop = len(table_path) == 2 and table_path[0] == "prop"
    return key in _PICTURE_KEYS or (key == "frames" and is_in_prop)


def list_pictures(mod: Mod) -> list[str]:
    """Returns the names by which a mod's rules can refer to the mod's picture files."""
    if mod.is_base or mod.is_single_file:
        # A single-file mod may be in a huge folder, such as Downloads, so the search goes only one subfolder deep.
        siblings = list_folder(mod.folder, "[!.]*")
        one_level_down = (path for folder in siblings for path in list_folder(folder, "[!.]*"))
        nearby = islice(chain(siblings, one_level_down), MAX_FILES_IN_MOD)
        paths = [path for path in nearby if path.suffix.lower() in _PICTURE_SUFFIXES]
    else:
        paths = mod.files(_PICTURE_SUFFIXES)
    innermost_first = mod.root_folders()[::-1]
    names = []
    for path in filter(mod.has_file, paths):
        root = next(filter(path.is_relative_to, innermost_first))
        names.append(normalize("NFC", path.relative_to(root).as_posix()))
    return names


def _suggest_picture(name: str, mod: Mod) -> str:
    """Returns a hint such as ' Did you mean "tree.png"?' for a missing picture, or "" if there is nothing to suggest.

    The hint prefers the same file name in another folder, then a different suffix, and then a similar spelling.
    """
    wanted = PurePosixPath(name.casefold())
    for owner in (mod, BASE_MOD):
        paths = {picture: PurePosixPath(picture.casefold()) for picture in list_pictures(owner)}
        stem = closest_match(wanted.stem, {path.stem for path in paths.values()})
        if stem:
            matches = [picture for picture, path in paths.items() if path.stem == stem]
            best = max(matches, key=lambda picture: paths[picture].name == wanted.name)
            return f' Did you mean "{best}"?'
    if mod.is_zip and not name.isascii():
        return " A zip made on Windows can garble such a name: if the file is in it, rename it with the letters A to Z."
    return ""


def find_sounds(mods: Sequence[Mod]) -> Sounds:
    """Returns the sounds of the base game and of these mods, keyed by file name without its suffix.

    If two sounds have the same name, the later mod's sound is used.
    """
    files = _sound_files([_BASE_SOUNDS, *mods])
    return Sounds({normalize("NFC", Path(file.path).stem): file for file in files})


def sound_errors(mods: Sequence[Mod]) -> Iterator[str]:
    """Decodes every sound of these mods, and yields a message for each sound that cannot be decoded."""
    for file in _sound_files(mods):
        try:
            file.samples()
        except UserError as error:
            yield str(error)


def _sound_files(mods: Sequence[Mod]) -> Iterator[SoundFile]:
    """Yields each audio file that lies in a folder named "sounds" in one of these mods."""
    for mod in mods:
        for path in mod.files(SOUND_SUFFIXES):
            if path.parent.name.lower() == "sounds" and mod.has_file(path):
                yield SoundFile(str(path), partial(mod.read, path, MAX_SOUND_BYTES))


def load_icon() -> Image.Image:
    """Returns the icon of the game's window and program, as a square: its own icon.png, or else the engine's."""
    path = game_folder() / _ICON_FILE
    if not path.exists():
        path = ASSETS / _ICON_FILE
    with open_picture(read_bytes(path, _MAX_PICTURE_BYTES), path, _PICTURE_FORMATS, MAX_PICTURE_SIDE) as picture:
        return ImageOps.pad(upright_rgba(picture), (_ICON_SIDE, _ICON_SIDE), Image.Resampling.LANCZOS)


def load_theme() -> Theme:
    """Returns the interface's theme: the default theme.toml, overridden by the current game's own if it has one."""
    defaults = read_toml(ASSETS / _THEME_FILE)
    path = game_folder() / _THEME_FILE
    if path.parent == ASSETS or not path.exists():
        return Theme.model_validate(defaults)
    try:
        theme = Theme.model_validate(_deep_merge(defaults, read_toml(path)))
    except ValidationError as error:
        causes = (f"{'.'.join(map(str, details['loc']))}: {details['msg']}." for details in error.errors())
        raise FileError(path, " ".join(causes).replace("Value error, ", "")) from None
    _resolve_fonts(theme, path)
    return theme


def _resolve_fonts(theme: Theme, theme_path: Path) -> None:
    """Turns each font's file name into a path in the theme's folder, and checks that every font loads."""
    for name, style in theme.text.items():
        is_file_name = "." in style.font
        if is_file_name:
            theme.text[name] = style.model_copy(update={"font": str(theme_path.parent / style.font)})
        try:
            load_font(theme.text[name].font, style.size)
        except OSError:
            cause = f'"{style.font}" is neither a font file in this folder nor a name such as "Vollkorn-Bold"'
            raise FileError(theme_path, f"text.{name}.font: {cause}") from None


def _deep_merge(default: Any, override: Any) -> Any:
    """Returns `default` overridden by `override`. Nested dictionaries are merged key by key."""
    if not (isinstance(default, dict) and isinstance(override, dict)):
        return override
    return default | {key: _deep_merge(default.get(key), value) for key, value in override.items()}
