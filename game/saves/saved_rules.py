"""Combines the rules stored in a save with the mods that are loaded now, and describes what has changed."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from components.errors import UserError, list_first
from components.rules import Document
from components.rules.world_rules import FIELD_PICTURES
from game.mods.loading import LoadedMods, ModList, StoredMod, read_rules, set_up_mods
from game.mods.media import PictureLoader
from game.mods.mod import BASE_MOD
from game.saves.encoding import Decoder
from game.saves.save_file import SaveFile
from game.spec import current_spec
from game.storage import FileError
from game.terminal import shell_command
from game.toml_files import KeyPath, format_key
from systems.core.app import Plugin

_MAX_NAMES_LISTED = 6


def load_mods_of_save(
    save: SaveFile, path: Path, mods: ModList, view: Mapping[str, Plugin]
) -> tuple[LoadedMods, LoadedMods]:
    """Loads `mods` for a save, and returns two LoadedMods: one with the saved rules, and one with the current rules.

    Both run the same code. The current rules start from the mods stored in the save. Each of `mods` replaces its own
    stored version, or is added on top if the save does not have it.
    """
    if save.command != current_spec().command:
        raise FileError(path, f"is a save of another game. Open it with {shell_command(save.command, '--load', path)}")
    setup = set_up_mods(mods, save.mode, view, in_save=[mod.id for mod in save.mods])
    # A mod can remove a built-in plugin. That plugin stays removed even if the mod is now absent, because the save has
    # no data for the plugin's systems.
    for plugin in save.removed_plugins:
        with suppress(UserError):
            setup.app.remove_plugin(plugin)
    current = read_rules(replace(setup, saved=tuple(save.mods), save_path=path, saved_rules=save.state.rules))
    as_saved = with_saved_rules(current, save.state.rules)
    has_same_pictures = current.rules.document.get(FIELD_PICTURES) == save.state.rules.get(FIELD_PICTURES)
    if has_same_pictures and _rules_as_text(save.mods) == _rules_as_text(current.stored):
        return as_saved, as_saved
    return as_saved, current


def _rules_as_text(mods: Sequence[StoredMod]) -> str:
    """Returns the mods' rules as text for comparing. Dicts would compare equal even if the terrains were reordered."""
    return repr([(mod.replaces, mod.sheets) for mod in mods])


def with_saved_rules(loaded: LoadedMods, document: Document) -> LoadedMods:
    """Returns a copy of `loaded` whose rules are `document`, the parsed TOML from a save.

    Any keys that the running code no longer accepts are dropped.
    """
    if repr(document) == repr(loaded.rules.document):
        return loaded
    only_document = replace(loaded.mod_setup, named=(), saved=(StoredMod(id=BASE_MOD.id, sheets=[document]),))
    pictures = PictureLoader(data=dict(loaded.pictures.files))
    return replace(loaded, rules=read_rules(only_document, pictures).rules)


def decoder_for(save: SaveFile, loaded: LoadedMods) -> Decoder:
    """Returns a Decoder that turns the save's data into instances of the running game's and mods' classes.

    A mod's classes are saved as "mod_id.Class". If a mod's folder was renamed and its code is unchanged, the Decoder
    finds those classes under the old id too.
    """
    classes = {name: kind for kind, name in loaded.app.saved_classes.names.items()}
    unchanged_mods = []
    for saved_mod in save.mods:
        for current_id, fingerprint in loaded.mod_setup.fingerprints.items():
            if fingerprint != saved_mod.code:
                continue
            unchanged_mods.append(saved_mod.id)
            for name, kind in list(classes.items()):
                mod_id, _, class_name = name.rpartition(".")
                if mod_id == current_id:
                    classes[f"{saved_mod.id}.{class_name}"] = kind
    # A save in format 1 does not record which field values broke their type annotations. For such a save, the types are
    # not checked for any mod whose code is unchanged.
    return Decoder(classes, unchanged_mods if save.version == 1 else ())


def has_changed_since_save(save: SaveFile, loaded: LoadedMods) -> bool:
    """Returns whether the loaded rules or the mods' code differ from those that the game was saved with."""
    code_changed = set(save.log.code.values()) != set(loaded.mod_setup.fingerprints.values())
    return code_changed or repr(save.state.rules) != repr(loaded.rules.document)


def describe_changes_since_save(save: SaveFile, loaded: LoadedMods) -> Iterator[str]:
    """Yields a note for the player about each absent or changed mod, about changed rules, and about lost pictures."""
    yield from _describe_changed_mods(save, loaded)

    # Removed keys of the rules are listed last, because they are often just a side effect of another change.
    changes = sorted(changed_keys(save.state.rules, loaded.rules.document), key=lambda change: change.is_removed)
    repainted = sorted({str(change.key[1]) for change in changes if change.key[0] == FIELD_PICTURES and change.key[1:]})
    if repainted:
        yield f"The picture of the field {list_first(repainted, _MAX_NAMES_LISTED)} has changed since the save."
    changes = [change for change in changes if change.key[0] != FIELD_PICTURES]
    if changes:
        cause = "The mods change these rules of" if loaded.added else "These rules have changed since"
        keys = [format_key(change.key) for change in changes]
        yield f"{cause} the save: {list_first(keys, _MAX_NAMES_LISTED)}."

    pictures = [key for terrain in loaded.rules.terrain.values() for key in terrain.ground_pictures]
    pictures += [key for prop in loaded.rules.prop.values() for key in prop.frames or prop.pictures]
    missing = [key for key in pictures if key not in loaded.pictures.files]
    if missing:
        yield f"These pictures are missing, so colours stand in: {list_first(missing, _MAX_NAMES_LISTED)}."


def _describe_changed_mods(save: SaveFile, loaded: LoadedMods) -> Iterator[str]:
    """Yields a note for the player about each mod in the save that is now absent, or whose code has changed."""
    # The first item of both lists is the base game, and is skipped. `loaded.stored` includes the save's copy of each
    # mod that is now absent, and those copies do not count as running.
    running = [mod for mod in loaded.stored[1:] if not any(mod is saved for saved in save.mods)]
    for saved in save.mods[1:]:
        current = next((mod for mod in running if mod.is_version_of(saved)), None)
        if current is None and any(mod.id == saved.id for mod in running):
            yield f'The save was made with another mod called "{saved.name}". Its rules stay, under those of this one.'
        elif current is None:
            note = f'The mod "{saved.name}" is not loaded. Its rules stay as they were saved'
            if saved.code:
                note += f", but its code does not run. To run it, switch it on or add --mod {saved.id}"
            yield f"{note}."
        elif current.code != saved.code and saved.id == loaded.mod_setup.spec.package:
            yield f"{current.name} has changed since the save."
        elif current.code != saved.code:
            yield f'The code of the mod "{saved.name}" has changed since the save.'


class ChangedKey(NamedTuple):
    """A key of the rules whose value was added, changed or removed."""

    key: KeyPath
    is_removed: bool


def changed_keys(before: Any, after: Any, key: KeyPath = ()) -> Iterator[ChangedKey]:
    """Yields each key, at any depth, whose value differs between two versions of the rules as parsed TOML."""
    if isinstance(before, dict) and isinstance(after, dict):
        for name in before | after:
            yield from changed_keys(before.get(name), after.get(name), (*key, name))
    elif before != after:
        yield ChangedKey(key, is_removed=after is None)
