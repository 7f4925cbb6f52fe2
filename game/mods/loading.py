"""Turns a list of mods into everything that a game needs in order to start.

Loading has two steps. `set_up_mods` builds the plugins and runs the mods' code, which declares the tables that the
rules may have. `read_rules` then reads, merges and validates the rules files. Hot reload repeats only the second step.
"""

import os
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path
from types import ModuleType
from typing import Any

from pydantic import BaseModel, ConfigDict

from components.errors import UserError, suggestion
from components.rules import Document, Rules
from components.rules.schema import Schema, redirect_shadowed_keys
from game.mods.field_pictures import with_field_pictures
from game.mods.media import PictureLoader, map_picture_names
from game.mods.merging import MergedRules
from game.mods.mod import BASE_MOD, Mod, find_mod, game_package_mod, installed_mods
from game.mods.mod_code import build_mod, code_fingerprint, find_entry_file
from game.mods.rules_files import ModHeader, ParsedMod, RulesError, RulesFile, RulesProblem, read_in_order, read_mod
from game.mods.validation import validate_rules
from game.plugins import KERNEL_PLUGINS, OPTIONAL_PLUGINS, PLAY_PLUGINS, VIEW_PLUGINS, world_view_plugin
from game.spec import EDITOR_MODE, TITLE_MODE, WORLD_VIEW_ALIAS, WORLD_VIEW_MODE, GameSpec, current_spec
from systems import App
from systems.core.app import Plugin
from systems.view.media import Pictures

# Mods in loading order. Each is a path, the name of an installed mod, or a Mod.
ModList = Sequence[str | Path | Mod]
# When an old save is upgraded, a mod's key gets this prefix if the base game has since added a key of the same name.
_MIGRATED_KEY_PREFIX = "@"


class StoredMod(BaseModel):
    """The copy of a mod that a save file holds. In every save, the first StoredMod holds the base game's rules."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    id: str
    name: str = ""
    # A hash of the mod's Python, or None if the mod has no code.
    code: str | None = None
    # A hash of the mod's path on the disk, which tells apart two mods with the same id. It is None if the path is
    # unknown or does not matter.
    place: str | None = None
    replaces: list[str] = []
    # The contents of each of the mod's rules files.
    sheets: list[dict[str, Any]] = []
    # True if the game began in this mod's world. It is None in a save of release 0.1.0 or 0.2.0, which does not say.
    is_world: bool | None = None

    def as_parsed_mod(self, save_path: Path) -> ParsedMod:
        """Returns this saved mod as a ParsedMod that is marked as part of the base game.

        Validation tolerates problems in the base game's rules. That suits a saved mod too: the player could not fix its
        problems, because the mod's files may no longer exist.
        """
        header = ModHeader.model_validate({"name": self.name, "replaces": self.replaces})
        return ParsedMod(BASE_MOD, header, save_path, [RulesFile(BASE_MOD, save_path, data) for data in self.sheets])

    def is_version_of(self, other: "StoredMod") -> bool:
        """Returns whether this mod and `other` are the same mod, even if it has been edited, moved or renamed.

        The id alone does not decide that, because two unrelated mods may both be called rules.toml.
        """
        if self.code == other.code and (self.code or self._rules_without_id() == other._rules_without_id()):
            return True
        has_same_display_name = self.name != self.id and self.name == other.name
        return self.id == other.id and (has_same_display_name or other.place in (None, self.place))

    def _rules_without_id(self) -> Any:
        """Returns the mod's rules without the "id:" prefix on picture names, so that a renamed mod compares equal."""
        return map_picture_names(self.sheets, lambda name: name.removeprefix(f"{self.id}:"))


@dataclass(frozen=True)
class ModSetup:
    """The result of `set_up_mods`: which mods to read, and the App that the plugins and the mods' code have built."""

    spec: GameSpec
    app: App
    # The game's own package and the mods that the user named. Mods that come in only through `requires` are not listed.
    named: tuple[Mod, ...]
    # The modes that can be played with these mods, each with the text of its button.
    modes: dict[str, str]
    # For each mod whose code has run, its imported module and the hash of its code. Both are keyed by the mod's id.
    modules: dict[str, ModuleType]
    fingerprints: dict[str, str | None]
    # The mods whose code was not run, because `run_code` was false.
    skipped: tuple[Mod, ...]
    # If the game was loaded from a save, the save's copies of the base rules and of each mod. A mod's copy is used
    # unless that mod is loaded from the disk.
    saved: tuple[StoredMod, ...] = ()
    save_path: Path = field(default_factory=Path)
    # The merged rules that the save holds.
    saved_rules: Document = field(default_factory=dict)
    # True for the world view. Its `app.mode` is that of the editor, for which the mods' code was built.
    is_world_view: bool = False
    # The window's plugins, which are none without a window.
    view: Mapping[str, Plugin] = field(default_factory=dict)

    @property
    def base(self) -> Mod:
        """Returns the engine's base rules as a Mod. The rules of optional plugins that the game lacks are excluded."""
        unused_plugins = tuple(name for name in OPTIONAL_PLUGINS if name not in self.spec.builds_on)
        return replace(BASE_MOD, excluded=unused_plugins)


@dataclass(frozen=True)
class LoadedMods:
    """The result of `read_rules`: the validated rules, their pictures, and the mods and files that they came from."""

    mod_setup: ModSetup
    # The mods that the user asked for and the mods that these require, in loading order.
    parsed_mods: list[ParsedMod]
    # The base game and every mod, in the form in which a save stores them.
    stored: list[StoredMod]
    merged: MergedRules
    rules: Rules
    pictures: Pictures
    # The path of every rules file and picture that was read.
    inputs: list[Path]
    # Unknown keys that were accepted because a mod whose code was not run may declare them.
    unchecked_keys: list[RulesProblem]

    @property
    def app(self) -> App:
        return self.mod_setup.app

    @property
    def mods(self) -> list[Mod]:
        return [parsed.mod for parsed in self.parsed_mods]

    @property
    def has_code(self) -> bool:
        return any(parsed.has_code for parsed in self.parsed_mods)

    @property
    def added(self) -> list[StoredMod]:
        """Returns the mods that were added to the game: `stored` without the base rules and the game's package."""
        return [mod for mod in self.stored[1:] if mod.id != self.mod_setup.spec.package]


def load_mods(mods: ModList = (), mode: str | None = None, *, run_code: bool = True) -> LoadedMods:
    """Runs the mods' code, and then reads and validates their rules, for a game without a window."""
    return read_rules(set_up_mods(mods, mode, {}, run_code=run_code))


def set_up_mods(
    mods: ModList,
    mode: str | None,
    view: Mapping[str, Plugin],
    *,
    run_code: bool = True,
    in_save: Container[str] | None = None,
) -> ModSetup:
    """Builds the built-in plugins, then the game's own package, and then the mods that have code.

    A `mode` of None means the default mode. `view` has the window's plugins, and is empty without a window.
    When a save is being loaded, `in_save` has the ids of the save's mods.
    """
    spec = current_spec()
    requested = _resolve_mods(mods)
    parsed_mods = read_in_order(requested)
    modes = _declared_modes(parsed_mods)
    mode = _mode_meant(mode, parsed_mods)
    if mode == WORLD_VIEW_MODE and in_save is None:
        return _set_up_world_view(requested, view, run_code)
    if in_save is None and mode not in (*modes, EDITOR_MODE, TITLE_MODE):
        raise _unknown_mode_error(mode, modes, parsed_mods)
    unused_paths = _mods_for_other_modes(parsed_mods, mode, in_save or ())
    if unused_paths:
        requested = [mod for mod in requested if mod.path not in unused_paths]
        parsed_mods = read_in_order(requested)

    app = _app_with_built_in_plugins(spec, mode, view)
    app.building_mods = True
    with_code = [parsed.mod for parsed in parsed_mods if parsed.is_requested and parsed.has_code]
    skipped = tuple(mod for mod in with_code if not (run_code or mod.is_game))
    modules = {}
    fingerprints = {}
    for mod in with_code:
        if mod in skipped:
            # This reports a syntax error or a missing `build`, even though the code is not run.
            find_entry_file(mod)
        else:
            app.building_game = mod.is_game
            modules[mod.id] = build_mod(app, mod)
            fingerprints[mod.id] = code_fingerprint(mod)
    return ModSetup(spec, app, tuple(requested), modes, modules, fingerprints, skipped, view=view)


def _set_up_world_view(mods: list[Mod], view: Mapping[str, Plugin], run_code: bool) -> ModSetup:
    """Builds the editor with all its mods, and then puts the world view in the editor's place.

    Many mods and games take every mode but "sandbox" and "title" for one that is played, so their code must not meet a
    third such mode. They may add a generation pass only where it is played, so the passes are those of a run.
    """
    setup = set_up_mods(mods, EDITOR_MODE, view, run_code=run_code)
    app = setup.app
    if setup.modules:
        run = set_up_mods(setup.named, None, {}, run_code=run_code)
        app.passes.by_name = run.app.passes.by_name
    app.building_mods = False
    app.add_plugin(WORLD_VIEW_MODE, world_view_plugin.build)
    return replace(setup, is_world_view=True)


def resolve_mode(mode: str | None, mods: ModList) -> str:
    """Returns the id of the mode that `--mode` means with these mods. None means the default mode."""
    return _mode_meant(mode, read_in_order(_resolve_mods(mods)))


def _mode_meant(mode: str | None, parsed_mods: list[ParsedMod]) -> str:
    if mode == WORLD_VIEW_ALIAS and mode not in _declared_modes(parsed_mods):
        return WORLD_VIEW_MODE
    modes = current_spec().modes
    for parsed in parsed_mods:
        if parsed.header.modes and not parsed.mod.optional:
            modes = parsed.header.modes
    return mode or next(iter(modes))


def _declared_modes(parsed_mods: list[ParsedMod]) -> dict[str, str]:
    modes = dict(current_spec().modes)
    for parsed in parsed_mods:
        modes |= parsed.header.modes
    return modes


def _resolve_mods(mods: ModList) -> list[Mod]:
    """Finds each mod on the disk, and puts the game's own package first."""
    resolved = [mod if isinstance(mod, Mod) else find_mod(mod) for mod in mods]
    others = [mod for mod in resolved if not mod.is_game]
    package = game_package_mod()
    return [package, *others] if package else others


def _unknown_mode_error(mode: str, modes: dict[str, str], parsed_mods: list[ParsedMod]) -> UserError:
    """Returns the error for an unknown game mode. If an installed mod declares that mode, the error names the mod."""
    # If a mod's file could not be read, that problem is reported instead, since the file may declare the missing mode.
    problems = [problem for parsed in parsed_mods for problem in parsed.problems]
    if problems:
        return RulesError(problems)
    for name, mod in installed_mods().items():
        if mode in read_mod(mod).header.modes:
            return UserError(f'There is no mode "{mode}" here. Add --mod {name}.')
    return UserError(f'There is no mode "{mode}" here. {suggestion(mode, [*modes, EDITOR_MODE, WORLD_VIEW_ALIAS])}')


def _mods_for_other_modes(parsed_mods: list[ParsedMod], mode: str, in_save: Container[str]) -> set[Path]:
    """Returns the paths of the mods that should not be loaded in this game mode.

    An optional mod is left out if it declares game modes and `mode` is not among them, or if it requires a mod that is
    left out. A mod whose id is in `in_save` is never left out.
    """
    unused: list[ParsedMod] = []
    for parsed in parsed_mods:
        if parsed.header.modes:
            is_for_other_mode = mode not in parsed.header.modes
        else:
            is_for_other_mode = any(other.answers_to(name) for name in parsed.header.requires for other in unused)
        is_optional = parsed.mod.optional or not parsed.is_requested
        if is_for_other_mode and is_optional and parsed.mod.id not in in_save:
            unused.append(parsed)
    return {parsed.mod.path for parsed in unused}


def _app_with_built_in_plugins(spec: GameSpec, mode: str, view: Mapping[str, Plugin]) -> App:
    """Returns a new App with the engine's plugins and the optional plugins that the spec builds on."""
    # Without a window, the plugins for drawing and input are added as empty stand-ins, so that a game's call to
    # `app.remove_plugin` still finds them.
    plugins = {**dict.fromkeys(VIEW_PLUGINS, lambda app: None), **view, **PLAY_PLUGINS}
    for name in spec.builds_on:
        if name not in OPTIONAL_PLUGINS:
            raise UserError(f'There is no plugin "{name}" to build on. {suggestion(name, OPTIONAL_PLUGINS)}')
        plugins[name] = OPTIONAL_PLUGINS[name]
    app = App(mode, has_window=bool(view))
    app.kernel = KERNEL_PLUGINS
    for name, build in plugins.items():
        app.add_plugin(name, build)
    return app


def read_rules(setup: ModSetup, pictures: PictureLoader | None = None) -> LoadedMods:
    """Reads, merges and validates the rules. Raises RulesError with every problem that it finds.

    The `pictures` loader records the picture files that the rules name. Pass your own loader to get that list even
    when the rules are invalid.
    """
    schema = setup.app.schema
    pictures = pictures or PictureLoader()
    parsed_mods = read_in_order(setup.named)
    # The base rules are read from the disk only for a new game, because a save holds its own copy of them.
    from_disk = parsed_mods if setup.saved else [read_mod(setup.base), *parsed_mods]
    from_disk = [_qualify_names(parsed, schema, pictures) for parsed in from_disk]
    stored_from_disk = [_to_stored_mod(parsed, setup) for parsed in from_disk]

    # The save's base rules, and each saved mod that is not loaded from the disk, are inserted at their original
    # positions in the load order.
    stored = list(stored_from_disk)
    to_merge = list(from_disk)
    for index, saved in enumerate(setup.saved):
        if index == 0 or not any(mod.is_version_of(saved) for mod in stored_from_disk):
            stored.insert(index, saved)
            from_save = saved.as_parsed_mod(setup.save_path)
            to_merge.insert(index, _redirect_shadowed(from_save, schema, _MIGRATED_KEY_PREFIX))
            pictures.load_for_save(saved.sheets, [parsed.mod for parsed in parsed_mods])

    merged = MergedRules(schema.upgrade_advice, is_over_save=bool(setup.saved))
    for parsed in to_merge:
        merged.add(parsed, list(schema.tables))
    is_incomplete = any(parsed.is_incomplete for parsed in parsed_mods)
    rules, unchecked_keys = validate_rules(merged, setup.app, pictures, is_incomplete, setup.skipped)
    rules = with_field_pictures(rules, merged, pictures.data, setup.saved_rules)
    inputs = [file.path for parsed in from_disk for file in parsed.rules_files]
    inputs += pictures.paths.values()
    return LoadedMods(setup, parsed_mods, stored, merged, rules, Pictures(pictures.data), inputs, unchecked_keys)


def _qualify_names(parsed: ParsedMod, schema: Schema, pictures: PictureLoader) -> ParsedMod:
    """Returns a copy of the mod whose names cannot clash with those of the base game or of other mods.

    Picture names become "mod:path". A key that a mod's code declared under the same name as a built-in key gets an
    internal name.
    """
    # The keys go first, so that a mod's own key with the name of a built-in key for pictures is not taken for that.
    parsed = _rename_clashing_keys(parsed, schema)
    files = [replace(file, data=pictures.load_and_qualify(file.data, parsed.mod)) for file in parsed.rules_files]
    return replace(parsed, rules_files=files)


def _rename_clashing_keys(parsed: ParsedMod, schema: Schema) -> ParsedMod:
    # A bundled mod without code always means the built-in keys, even if another mod declares keys with the same names.
    is_bundled_data = parsed.mod.is_bundled and not parsed.has_code
    if parsed.mod.is_base or is_bundled_data or not schema.shadowed:
        return parsed
    replaces = []
    for key in parsed.header.replaces:
        table, dot, rest = key.partition(".")
        replaces.append(f'"@{table}"{dot}{rest}' if f"@{table}" in schema.tables else key)
    header = parsed.header.model_copy(update={"replaces": replaces})
    return replace(_redirect_shadowed(parsed, schema), header=header)


def _redirect_shadowed(parsed: ParsedMod, schema: Schema, key_prefix: str = "") -> ParsedMod:
    """Returns a copy of the mod in which tables and keys with clashing names are renamed.

    A name clashes if a mod's code declares a table or key that the base game has too. The mod's version gets an
    internal name, such as "@table".
    """
    if not schema.shadowed:
        return parsed
    files = [
        replace(file, data=redirect_shadowed_keys(file.data, schema.model, key_prefix)) for file in parsed.rules_files
    ]
    return replace(parsed, rules_files=files)


def _to_stored_mod(parsed: ParsedMod, setup: ModSetup) -> StoredMod:
    """Returns the copy of a mod that is written into a save."""
    path_hash = sha256(os.fsencode(os.path.realpath(parsed.mod.source))).hexdigest()[:16]
    stored = StoredMod(
        id=parsed.mod.id,
        name=parsed.name,
        code=setup.fingerprints.get(parsed.mod.id),
        # The path is not stored for a game's own package, which counts as the same mod wherever it is installed.
        place=None if parsed.mod.is_game else path_hash,
        replaces=parsed.header.replaces,
        sheets=[file.data for file in parsed.rules_files],
        is_world=parsed.header.world and not parsed.has_code,
    )
    if not setup.saved:
        return stored
    # A continued game keeps the world in which it began, even if the player has switched on another world since.
    was_world = next((saved.is_world for saved in setup.saved if stored.is_version_of(saved)), False)
    return stored.model_copy(update={"is_world": was_world})
