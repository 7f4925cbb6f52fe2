"""Finds and reads the pictures that rules name. In the merged rules a picture is "mod:path".
Finds the sounds: the files in each mod's folder `sounds`, by their names. The later mod wins."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice
from pathlib import Path, PurePosixPath, PureWindowsPath
from posixpath import normpath
from typing import Any
from unicodedata import normalize

from components.errors import UserError, closest_match, quoted
from components.rules import Rules
from components.rules.art_rules import MAX_OVERHANG
from game.mods.errors import RulesProblem
from game.mods.merging import MergedRules
from game.mods.mod import BASE_MOD, MOST_FILES, SOUND_SUFFIXES, Mod, installed_mods, listed
from game.storage.files import ASSETS, FileError, open_picture
from systems.view.media import MAX_SOUND_BYTES, Pictures, SoundFile, Sounds, upright_rgba

MOST_PICTURE_BYTES = 16_000_000
MAX_PICTURE_SIDE = 2048
_PICTURE_KEYS = ("picture", "pictures")
_FORMATS = ("PNG", "JPEG", "WebP")
_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp")


@dataclass
class PictureLoader:
    """`checked` are files that were found whole before, and need not be decoded again to see that."""

    checked: Mapping[str, bytes] = field(default_factory=dict)
    data: dict[str, bytes] = field(default_factory=dict)
    paths: dict[str, Path] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)
    # Every place where a missing picture could turn up, for hot reload to watch.
    awaited: list[Path] = field(default_factory=list)
    _written: dict[str, str] = field(default_factory=dict)
    _tops: dict[Mod, list[Path]] = field(default_factory=dict)

    def qualify(self, rules: Any, mod: Mod) -> Any:
        """A copy of a mod's rules in which every `picture` and `pictures` says whose it is."""

        def qualified(written: str) -> str:
            key = self._read(mod, written)
            self._written[key] = written
            return key

        return map_pictures(rules, qualified)

    def as_written(self, value: Any) -> Any:
        """Undoes `qualify` in any part of the rules, for messages."""
        return map_pictures(value, lambda key: self._written.get(key, key), is_picture=True)

    def recall(self, rules: Any, mods: list[Mod]) -> None:
        """Read the pictures that a save's rules name, from those of their mods that are still there."""
        by_id = {mod.id: mod for mod in (*mods, BASE_MOD)}

        def read(key: str) -> None:
            owner, _, name = key.partition(":")
            if key not in self.data and (mod := by_id.get(owner) or installed_mods().get(owner)):
                self._read(mod, name)

        map_pictures(rules, read)

    def overhang_faults(self, stack: MergedRules, rules: Rules) -> Iterator[RulesProblem]:
        """A save's own rules are never refused."""
        for name, rule in rules.terrain.items():
            keys = [("terrain", name, own) for own in ("overhang", "pictures", "picture")]
            mods_own = [key for key in keys if not getattr(stack.origin(key), "is_base", True)]
            for picture in filter(self.data.__contains__, rule.ground_pictures) if rule.overhang and mods_own else ():
                width, height = Pictures(self.data).size(picture)
                if rule.overhang and not rule.overhang.fits((width, height)):
                    cause = f"{self._written.get(picture, picture)} is {width} by {height} pixels"
                    limit = f"the overhang may take up to {MAX_OVERHANG:.0%} of its width and of its height"
                    yield stack.fault(mods_own[0], f"{cause}, and {limit}. The rest is the hex.")
                    break

    def _read(self, mod: Mod, written: str) -> str:
        name = PureWindowsPath(written).as_posix()
        key = f"{mod.id}:{name}"
        try:
            if PureWindowsPath(name).anchor or "\0" in name or not mod.holds(mod.folder / name):
                self.faults[key] = f"{quoted(written)} leads out of the mod's folder.{_hint(name, mod)}"
                return key
            places = list(self._places(mod, name))
            owner, path = next(((owner, path) for owner, path in places if owner.has_file(path)), (None, None))
            if not (owner and path):
                self.awaited += [path for _, path in places]
                self.faults[key] = f"{written.strip() or quoted(written)}: no such file.{_hint(name, mod)}"
                return key
            key = f"{owner.id}:{name}"
            self.paths[key] = path
            data = owner.read(path, MOST_PICTURE_BYTES)
            if not owner.is_base and data != self.checked.get(key):
                with open_picture(data, path, _FORMATS, MAX_PICTURE_SIDE) as picture:
                    upright_rgba(picture)
            self.data[key] = data
        except FileError as error:
            self.faults[key] = str(error)
        return key

    def _places(self, mod: Mod, name: str) -> Iterator[tuple[Mod, Path]]:
        for owner in (mod, BASE_MOD):
            if owner not in self._tops:
                self._tops[owner] = owner.tops()
            for top in self._tops[owner]:
                # A Mac may store a file's accents apart from their letters.
                yield from ((owner, top / normalize(form, normpath(name))) for form in ("NFC", "NFD"))


def map_pictures(value: Any, change: Callable[[str], object], is_picture: bool = False) -> Any:
    match value:
        case dict():
            return {key: map_pictures(item, change, key in _PICTURE_KEYS) for key, item in value.items()}
        case list():
            return [map_pictures(item, change, is_picture) for item in value]
    return change(value) if is_picture and isinstance(value, str) else value


def list_pictures(mod: Mod) -> list[str]:
    """The mod's picture files, each as its rules would name it."""
    if mod.is_base or mod.is_one_file:
        # A single file may lie in a folder of any size, such as Downloads.
        beside = listed(mod.folder, "[!.]*")
        below = (path for folder in beside for path in listed(folder, "[!.]*"))
        nearby = islice(chain(beside, below), MOST_FILES)
        paths = [path for path in nearby if path.suffix.lower() in _SUFFIXES]
    else:
        paths = mod.files(_SUFFIXES)
    tops = mod.tops()[::-1]
    names = (next(path.relative_to(top) for top in tops if path.is_relative_to(top)) for path in paths)
    return [normalize("NFC", name.as_posix()) for name, path in zip(names, paths, strict=True) if mod.has_file(path)]


def _hint(name: str, mod: Mod) -> str:
    """The likeliest slips are the case, the folder and the suffix, in that order, and then the spelling."""
    wanted = PurePosixPath(name.casefold())
    for owner in (mod, BASE_MOD):
        choices = {choice: PurePosixPath(choice.casefold()) for choice in list_pictures(owner)}
        if stem := closest_match(wanted.stem, {path.stem for path in choices.values()}):
            alike = {choice: path for choice, path in choices.items() if path.stem == stem}
            best = max(alike, key=lambda choice: (alike[choice] == wanted, alike[choice].name == wanted.name))
            return f' Did you mean "{best}"?'
    if mod.is_zip and not name.isascii():
        return " A zip made on Windows can garble such a name: if the file is in it, rename it with the letters A to Z."
    return ""


_USUAL = Mod("base", ASSETS / "sounds")


def find_sounds(mods: Sequence[Mod]) -> Sounds:
    return Sounds({normalize("NFC", Path(file.path).stem): file for mod in (_USUAL, *mods) for file in _files_of(mod)})


def sound_faults(mods: Sequence[Mod]) -> Iterator[str]:
    for file in (file for mod in mods for file in _files_of(mod)):
        try:
            file.samples()
        except UserError as error:
            yield str(error)


def _files_of(mod: Mod) -> Iterator[SoundFile]:
    for path in mod.files(SOUND_SUFFIXES):
        if path.parent.name.lower() == "sounds" and mod.has_file(path):
            yield SoundFile(str(path), partial(mod.read, path, MAX_SOUND_BYTES))
