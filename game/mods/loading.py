"""Mods as a save keeps them, and which of today's mods are the same ones.
From a list of mods to everything that a game needs to start."""

import os
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path
from types import ModuleType
from typing import Any

from pydantic import BaseModel, ConfigDict

from components.errors import UserError, suggestion
from components.rules import Rules
from components.rules.schema import Schema, redirect_shadowed_keys
from game.mods.errors import RulesError, RulesProblem
from game.mods.media import PictureLoader, map_pictures
from game.mods.merging import MergedRules
from game.mods.mod import BASE_MOD, Mod, find_mod, game_as_mods, installed_mods
from game.mods.mod_code import build_mod, code_fingerprint, entry_file
from game.mods.rules_files import ModHeader, ParsedMod, RulesFile, read_in_order, read_mod
from game.mods.validation import validate
from game.plugins import KERNEL_PLUGINS, OPTIONAL_PLUGINS, PLAY_PLUGINS, VIEW_PLUGINS
from game.spec import EDITOR_MODE, TITLE_MODE, GameSpec, current_spec
from systems import App
from systems.core.app import Plugin
from systems.view.media import Pictures


class StoredMod(BaseModel):
    """`code` and `place` are fingerprints of its Python and of its path. The first of a game's is the base game."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    id: str
    name: str = ""
    code: str | None = None
    place: str | None = None
    replaces: list[str] = []
    sheets: list[dict[str, Any]] = []

    def as_layer(self, save: Path) -> ParsedMod:
        """Its files may be gone, so its faults are forgiven as the base game's are."""
        header = ModHeader.model_validate({"name": self.name, "replaces": self.replaces})
        return ParsedMod(BASE_MOD, header, save, [RulesFile(BASE_MOD, save, data) for data in self.sheets])

    def is_version_of(self, other: "StoredMod") -> bool:
        """Two unrelated mods may both be called rules.toml, and one mod may be moved or renamed."""
        if self.code == other.code and (self.code or self._contents() == other._contents()):
            return True
        has_title = self.name != self.id and self.name == other.name
        return self.id == other.id and (has_title or other.place in (None, self.place))

    def _contents(self) -> Any:
        return map_pictures(self.sheets, lambda key: key.removeprefix(f"{self.id}:"))


def stored(layer: ParsedMod, code: str | None) -> StoredMod:
    place = sha256(os.fsencode(os.path.realpath(layer.mod.source))).hexdigest()[:16]
    sheets = [sheet.data for sheet in layer.sheets]
    return StoredMod(
        id=layer.mod.id,
        name=layer.name,
        code=code,
        # A game is the same one wherever it is installed.
        place=None if layer.mod.is_game else place,
        replaces=layer.header.replaces,
        sheets=sheets,
    )


# A save's migration puts this before a mod's key when the base game has taken the name since.
MODS_OWN = "@"
ModList = Sequence[str | Path | Mod]


@dataclass(frozen=True)
class ModSetup:
    """What rules are made from. `saved` are a save's own base game and mods, which stand in for any not named.

    `modes` are those that could be played, each with its text. `skipped` are the mods whose code did not run.
    """

    spec: GameSpec
    app: App
    named: tuple[Mod, ...]
    modes: dict[str, str]
    modules: dict[str, ModuleType] = field(default_factory=dict)
    fingerprints: dict[str, str | None] = field(default_factory=dict)
    skipped: tuple[Mod, ...] = ()
    saved: tuple[StoredMod, ...] = ()
    save_path: Path = field(default_factory=Path)

    @property
    def base(self) -> Mod:
        return replace(BASE_MOD, left_out=tuple(name for name in OPTIONAL_PLUGINS if name not in self.spec.builds_on))


@dataclass(frozen=True)
class LoadedMods:
    """`layers` has the named mods and those that they require, and `stored` all that a save would keep.

    `unchecked` may be keys of code that did not run.
    """

    mod_setup: ModSetup
    layers: list[ParsedMod]
    stored: list[StoredMod]
    stack: MergedRules
    rules: Rules
    pictures: Pictures
    inputs: list[Path]
    unchecked: list[RulesProblem]

    @property
    def app(self) -> App:
        return self.mod_setup.app

    @property
    def mods(self) -> list[Mod]:
        return [layer.mod for layer in self.layers]

    @property
    def added(self) -> list[StoredMod]:
        """Those of `stored` that are not the game itself."""
        return [mod for mod in self.stored[1:] if mod.id != self.mod_setup.spec.package]


def load_mods(mods: ModList = (), *, run_code: bool = True) -> LoadedMods:
    return read_rules(set_up_mods(mods, None, {}, run_code=run_code))


def set_up_mods(
    mods: ModList,
    mode: str | None,
    view: Mapping[str, Plugin],
    *,
    run_code: bool = True,
    in_save: Container[str] | None = None,
) -> ModSetup:
    """Build the plugins: the view's, play's, the game's own, and then those of the mods.

    With no `mode`, it is the usual one. For a save, `in_save` has the ids of its mods.
    """
    spec, layers = current_spec(), read_in_order(named := _found(mods))
    modes = {**spec.modes, **{key: text for layer in layers for key, text in layer.header.modes.items()}}
    mode = mode or _usual_mode(layers)
    if in_save is None and mode not in (*modes, EDITOR_MODE, TITLE_MODE):
        if faults := [fault for layer in layers for fault in layer.faults]:
            raise RulesError(faults)
        owners = (name for name, mod in installed_mods().items() if mode in read_mod(mod).header.modes)
        hint = next((f"Add --mod {name}." for name in owners), suggestion(mode, [*modes, EDITOR_MODE]))
        raise UserError(f'There is no mode "{mode}" here. {hint}')
    if idle := _of_other_modes(layers, mode, in_save or ()):
        layers = read_in_order(named := [mod for mod in named if mod.path not in idle])
    if unknown := set(spec.builds_on) - OPTIONAL_PLUGINS.keys():
        raise UserError(
            f'There is no plugin "{min(unknown)}" to build on. {suggestion(min(unknown), OPTIONAL_PLUGINS)}'
        )

    app = App(mode, has_window=bool(view))
    app.kernel = KERNEL_PLUGINS
    # Without a window the view's plugins are empty, so that a game can still switch one off by name.
    built_in = {**dict.fromkeys(VIEW_PLUGINS, lambda app: None), **view, **PLAY_PLUGINS}
    for name, build in (built_in | {key: OPTIONAL_PLUGINS[key] for key in spec.builds_on}).items():
        app.add_plugin(name, build)
    app.building_mods = True
    with_code = [layer.mod for layer in layers if layer.named and layer.has_code]
    skipped = tuple(mod for mod in with_code if not (run_code or mod.is_game))
    for mod in skipped:
        entry_file(mod)
    running, modules = [mod for mod in with_code if mod not in skipped], {}
    for mod in running:
        app.building_game = mod.is_game
        modules[mod.id] = build_mod(app, mod)
    return ModSetup(
        spec, app, tuple(named), modes, modules, {mod.id: code_fingerprint(mod) for mod in running}, skipped
    )


def default_mode(mods: ModList) -> str:
    """The first mode of the last of these mods that has any, or else the game's first."""
    return _usual_mode(read_in_order(_found(mods)))


def _usual_mode(layers: list[ParsedMod]) -> str:
    own = (layer.header.modes for layer in reversed(layers) if not layer.mod.optional)
    return next(iter(next(filter(None, own), current_spec().modes)))


def _found(mods: ModList) -> list[Mod]:
    given = (mod if isinstance(mod, Mod) else find_mod(mod) for mod in mods)
    return [*game_as_mods(), *(mod for mod in given if not mod.is_game)]


def _of_other_modes(layers: list[ParsedMod], mode: str, in_save: Container[str]) -> set[Path]:
    """The optional mods that are for other modes, and those that require one."""
    idle: list[ParsedMod] = []
    for layer in layers:
        follows = any(other.answers_to(name) for name in layer.header.requires for other in idle)
        elsewhere = mode not in layer.header.modes if layer.header.modes else follows
        if elsewhere and (layer.mod.optional or not layer.named) and layer.mod.id not in in_save:
            idle.append(layer)
    return {layer.mod.path for layer in idle}


def read_rules(recipe: ModSetup, pictures: PictureLoader | None = None) -> LoadedMods:
    """Raises RulesError with every fault. Even then, `pictures` learns which files the rules name."""
    layers, tables = read_in_order(recipe.named), list(recipe.app.schema.tables)
    stack = MergedRules(over_a_save=bool(recipe.saved), upgrade_advice=recipe.app.schema.upgrade_advice)
    pictures = pictures or PictureLoader()
    on_disk = layers if recipe.saved else [read_mod(recipe.base), *layers]
    read = [_qualified(layer, recipe.app.schema, pictures) for layer in on_disk]
    loaded = [stored(layer, recipe.fingerprints.get(layer.mod.id)) for layer in read]
    mods, stacked = list(loaded), list(read)
    # The saved base game keeps its place, and so does each saved mod that is not loaded today.
    for place, mod in enumerate(recipe.saved):
        if place == 0 or not any(other.is_version_of(mod) for other in loaded):
            mods.insert(place, mod)
            stacked.insert(place, _shadowed(mod.as_layer(recipe.save_path), recipe.app.schema, MODS_OWN))
            pictures.recall(mod.sheets, [layer.mod for layer in layers])
    for layer in stacked:
        stack.add(layer, tables)
    partial = any(layer.unreadable for layer in layers)
    rules, unchecked = validate(stack, recipe.app, pictures, partial=partial, skipped=recipe.skipped)
    inputs = [*(sheet.path for layer in read for sheet in layer.sheets), *pictures.paths.values()]
    return LoadedMods(recipe, layers, mods, stack, rules, Pictures(pictures.data), inputs, unchecked)


def _qualified(layer: ParsedMod, schema: Schema, pictures: PictureLoader) -> ParsedMod:
    """Its pictures say whose they are, and so do its names where they are the base game's too."""
    sheets = [replace(sheet, data=pictures.qualify(sheet.data, layer.mod)) for sheet in layer.sheets]
    layer = replace(layer, sheets=sheets)
    # A bundled mod without code, such as one that a shadowing mod requires, can mean only the base game's names.
    is_bundled_data = layer.mod.is_bundled and not layer.has_code
    if layer.mod.is_base or is_bundled_data or not schema.shadowed:
        return layer
    replaces = [
        f'"@{table}"{dot}{rest}' if f"@{table}" in schema.tables else key
        for key in layer.header.replaces
        for table, dot, rest in [key.partition(".")]
    ]
    return replace(_shadowed(layer, schema), header=layer.header.model_copy(update={"replaces": replaces}))


def _shadowed(layer: ParsedMod, schema: Schema, mark: str = "") -> ParsedMod:
    sheets = (replace(sheet, data=redirect_shadowed_keys(sheet.data, schema.model, mark)) for sheet in layer.sheets)
    return replace(layer, sheets=list(sheets)) if schema.shadowed else layer
