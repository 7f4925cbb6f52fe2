"""Finds the sounds: the files in each mod's folder `sounds`, by their names. The later mod wins."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from unicodedata import normalize

from components.errors import UserError
from game.mods.mod import SOUND_SUFFIXES, Mod
from game.storage.files import ASSETS
from systems.view.sounds import MOST_SOUND_BYTES, SoundFile, Sounds

_USUAL = Mod("base", ASSETS / "sounds")


def sounds_of(mods: Sequence[Mod]) -> Sounds:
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
            yield SoundFile(str(path), partial(mod.read, path, MOST_SOUND_BYTES))
