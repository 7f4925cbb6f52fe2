"""The rules under which a save goes on, and how they differ from those that it was saved with."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from components.errors import UserError
from components.rules import Document
from game.mods.faults import Key, dotted
from game.mods.loading import Loadout, Recipe, prepare, read_rules
from game.mods.mod import BASE
from game.mods.reading import Sheet
from game.saves.save_file import SaveFile
from systems.core.app import Plugin

_MOST_LISTED = 6


def loadouts_for(
    save: SaveFile, path: Path, mods: Sequence[str | Path], view: Mapping[str, Plugin]
) -> tuple[Loadout, Loadout]:
    """The save's own rules, and those with the mods laid over them. Both have the mods' code."""
    recipe = prepare(mods, save.mode, view)
    # What an absent mod switched off stays off: the game has nothing for those systems to run on.
    for plugin in save.removed_plugins:
        with suppress(UserError):
            recipe.app.remove_plugin(plugin)
    with_mods = read_rules(replace(recipe, saved=Sheet(BASE, path, save.state.rules)))
    return alone(with_mods.recipe, path, save.state.rules, with_mods), with_mods


def alone(recipe: Recipe, path: Path, document: Document, like: Loadout) -> Loadout:
    """Some saved rules with no mod's files over them, but otherwise `like` a loadout that has those."""
    return replace(like, rules=read_rules(replace(recipe, named=(), saved=Sheet(BASE, path, document))).rules)


def new_mods(save: SaveFile, loadout: Loadout) -> list[str]:
    return [mod.id for mod in loadout.mods if mod.id not in {saved.id for saved in save.mods}]


def differences(save: SaveFile, loadout: Loadout) -> Iterator[str]:
    running = {mod.id for mod in loadout.mods}
    for mod in save.mods:
        if mod.id not in running:
            idle = f", but its code does not run. To run it, add --mod {mod.id}" if mod.code else ""
            yield f'The mod "{mod.name}" is not loaded. Its rules stay as they were saved{idle}.'
        elif mod.code != loadout.recipe.fingerprints.get(mod.id):
            yield f'The code of the mod "{mod.name}" has changed since the save.'
    if added := new_mods(save, loadout):
        yield f"With {_listed(added)}, this goes on in a new save. The one without stays in Saves."
    if changed := [dotted(key) for key in changed_keys(save.state.rules, loadout.rules.document)]:
        yield f"The mods change these rules of the save: {_listed(changed)}."
    named = [rule.picture for rule in loadout.rules.terrain.values() if rule.picture]
    named += [key for prop in loadout.rules.prop.values() for key in prop.pictures]
    if missing := [key for key in named if key not in loadout.pictures.files]:
        yield f"These pictures are missing, so colours stand in: {_listed(missing)}."


def changed_keys(before: Any, after: Any, key: Key = ()) -> Iterator[Key]:
    if isinstance(before, dict) and isinstance(after, dict):
        for name in before | after:
            yield from changed_keys(before.get(name), after.get(name), (*key, name))
    elif before != after:
        yield key


def _listed(names: list[str]) -> str:
    shown, more = ", ".join(names[:_MOST_LISTED]), len(names) - _MOST_LISTED
    return f"{shown} and {more} more" if more > 0 else shown
