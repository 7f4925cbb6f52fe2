"""The rules under which a save goes on, and how they differ from those that it was saved with."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from operator import itemgetter
from pathlib import Path
from typing import Any

from components.errors import UserError
from components.rules import Document
from game.mods.errors import KeyPath, format_key
from game.mods.loading import LoadedMods, ModList, StoredMod, read_rules, set_up_mods
from game.mods.media import PictureLoader
from game.mods.mod import BASE_MOD
from game.saves.decoding import Decoder
from game.saves.save_file import SaveFile
from game.spec import current_spec
from game.storage.files import FileError
from game.terminal import shell_command
from systems.core.app import Plugin

_MOST_LISTED = 6


def loadouts_for(
    save: SaveFile, path: Path, mods: ModList, view: Mapping[str, Plugin]
) -> tuple[LoadedMods, LoadedMods]:
    """The rules as they were saved, and as they are with today's mods. Both have those mods' code."""
    if save.command != current_spec().command:
        raise FileError(path, f"is a save of another game. Open it with {shell_command(save.command, '--load', path)}")
    recipe = set_up_mods(mods, save.mode, view, in_save=[mod.id for mod in save.mods])
    # What an absent mod switched off stays off: the game has nothing for those systems to run on.
    for plugin in save.removed_plugins:
        with suppress(UserError):
            recipe.app.remove_plugin(plugin)
    today = read_rules(replace(recipe, saved=tuple(save.mods), save_path=path))
    as_saved = with_rules(today, save.state.rules)
    # Compared as text, since the order of terrains matters and dicts ignore it.
    before, now = (repr([(mod.replaces, mod.sheets) for mod in each]) for each in (save.mods, today.stored))
    return as_saved, as_saved if before == now else today


def with_rules(loadout: LoadedMods, document: Document) -> LoadedMods:
    """The same mods and code under these saved rules, less whatever that code no longer takes."""
    if repr(document) == repr(loadout.rules.document):
        return loadout
    alone = replace(loadout.mod_setup, named=(), saved=(StoredMod(id=BASE_MOD.id, sheets=[document]),))
    return replace(loadout, rules=read_rules(alone, PictureLoader(data=dict(loadout.pictures.files))).rules)


def decoder_for(save: SaveFile, loadout: LoadedMods) -> Decoder:
    """A mod's classes are also found under the name that its folder had in the save."""
    classes = {name: kind for kind, name in loadout.app.saved_classes.names.items()}
    same_code = [
        (old.id, new) for old in save.mods for new, code in loadout.mod_setup.fingerprints.items() if code == old.code
    ]
    for old, new in same_code:
        classes |= {old + name[len(new) :]: kind for name, kind in classes.items() if name.rpartition(".")[0] == new}
    # Version 1 did not mark the values that differ from their annotations.
    return Decoder(classes, [old for old, _ in same_code] if save.version == 1 else ())


def differs(save: SaveFile, loadout: LoadedMods) -> bool:
    """Whether it goes on under other rules or other code than it was saved with."""
    code_differs = set(save.log.code.values()) != set(loadout.mod_setup.fingerprints.values())
    return code_differs or repr(save.state.rules) != repr(loadout.rules.document)


def differences(save: SaveFile, loadout: LoadedMods) -> Iterator[str]:
    running = [mod for mod in loadout.stored[1:] if not any(mod is saved for saved in save.mods)]
    for mod in save.mods[1:]:
        now = next((other for other in running if other.is_version_of(mod)), None)
        if now is None and any(other.id == mod.id for other in running):
            yield f'The save was made with another mod called "{mod.name}". Its rules stay, under those of this one.'
        elif now is None:
            idle = f", but its code does not run. To run it, switch it on or add --mod {mod.id}" if mod.code else ""
            yield f'The mod "{mod.name}" is not loaded. Its rules stay as they were saved{idle}.'
        elif now.code != mod.code and mod.id == loadout.mod_setup.spec.package:
            yield f"{now.name} has changed since the save."
        elif now.code != mod.code:
            yield f'The code of the mod "{mod.name}" has changed since the save.'
    # What is gone comes last, since much of it only follows from the rest.
    keys = sorted(changed_keys(save.state.rules, loadout.rules.document), key=itemgetter(1))
    if changed := [format_key(key) for key, _ in keys]:
        cause = "The mods change these rules of" if loadout.added else "These rules have changed since"
        yield f"{cause} the save: {_listed(changed)}."
    named = [key for rule in loadout.rules.terrain.values() for key in rule.ground_pictures]
    named += [key for prop in loadout.rules.prop.values() for key in prop.pictures]
    if missing := [key for key in named if key not in loadout.pictures.files]:
        yield f"These pictures are missing, so colours stand in: {_listed(missing)}."


def changed_keys(before: Any, after: Any, key: KeyPath = ()) -> Iterator[tuple[KeyPath, bool]]:
    """Each with whether it is gone."""
    if isinstance(before, dict) and isinstance(after, dict):
        for name in before | after:
            yield from changed_keys(before.get(name), after.get(name), (*key, name))
    elif before != after:
        yield key, after is None


def _listed(names: list[str]) -> str:
    shown, more = ", ".join(names[:_MOST_LISTED]), len(names) - _MOST_LISTED
    return f"{shown} and {more} more" if more > 0 else shown
