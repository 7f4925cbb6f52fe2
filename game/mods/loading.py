"""From a list of mods to everything that a game needs to start."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import ModuleType

from components.errors import UserError, suggestion
from components.rules import Rules
from components.rules.schema import Schema, redirect_shadowed_keys
from game.mods.faults import Fault, RulesError
from game.mods.layering import Stack
from game.mods.mod import BASE, Mod, find_mod, game_as_mods, installed_mods
from game.mods.mod_code import build_mod, entry_file, fingerprint
from game.mods.picture_files import PictureFiles
from game.mods.reading import Layer, read_in_order, read_mod
from game.mods.stored_mods import StoredMod, stored
from game.mods.validation import validate
from game.plugins import KERNEL, OPTIONAL, PLAY, VIEW
from game.spec import EDITOR, TITLE, GameSpec, current_spec
from systems import App
from systems.core.app import Plugin
from systems.view.pictures import Pictures

# A save's migration puts this before a mod's key when the base game has taken the name since.
MODS_OWN = "@"
Mods = Sequence[str | Path | Mod]


@dataclass(frozen=True)
class Recipe:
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
        return replace(BASE, left_out=tuple(name for name in OPTIONAL if name not in self.spec.builds_on))


@dataclass(frozen=True)
class Loadout:
    """`layers` has the named mods and those that they require, and `stored` all that a save would keep.

    `unchecked` may be keys of code that did not run.
    """

    recipe: Recipe
    layers: list[Layer]
    stored: list[StoredMod]
    stack: Stack
    rules: Rules
    pictures: Pictures
    inputs: list[Path]
    unchecked: list[Fault]

    @property
    def app(self) -> App:
        return self.recipe.app

    @property
    def mods(self) -> list[Mod]:
        return [layer.mod for layer in self.layers]

    @property
    def added(self) -> list[StoredMod]:
        """Those of `stored` that are not the game itself."""
        return [mod for mod in self.stored[1:] if mod.id != self.recipe.spec.package]


def load(mods: Mods = (), *, run_code: bool = True) -> Loadout:
    return read_rules(prepare(mods, None, {}, run_code=run_code))


def prepare(
    mods: Mods,
    mode: str | None,
    view: Mapping[str, Plugin],
    *,
    run_code: bool = True,
    in_save: Container[str] | None = None,
) -> Recipe:
    """Build the plugins: the view's, play's, the game's own, and then those of the mods.

    With no `mode`, it is the usual one. For a save, `in_save` has the ids of its mods.
    """
    spec, layers = current_spec(), read_in_order(named := _found(mods))
    modes = {**spec.modes, **{key: text for layer in layers for key, text in layer.header.modes.items()}}
    mode = mode or _usual_mode(layers)
    if in_save is None and mode not in (*modes, EDITOR, TITLE):
        if faults := [fault for layer in layers for fault in layer.faults]:
            raise RulesError(faults)
        owners = (name for name, mod in installed_mods().items() if mode in read_mod(mod).header.modes)
        hint = next((f"Add --mod {name}." for name in owners), suggestion(mode, [*modes, EDITOR]))
        raise UserError(f'There is no mode "{mode}" here. {hint}')
    if idle := _of_other_modes(layers, mode, in_save or ()):
        layers = read_in_order(named := [mod for mod in named if mod.path not in idle])
    if unknown := set(spec.builds_on) - OPTIONAL.keys():
        raise UserError(f'There is no plugin "{min(unknown)}" to build on. {suggestion(min(unknown), OPTIONAL)}')

    app = App(mode, has_window=bool(view))
    app.kernel = KERNEL
    # Without a window the view's plugins are empty, so that a game can still switch one off by name.
    built_in = {**dict.fromkeys(VIEW, lambda app: None), **view, **PLAY}
    for name, build in (built_in | {key: OPTIONAL[key] for key in spec.builds_on}).items():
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
    return Recipe(spec, app, tuple(named), modes, modules, {mod.id: fingerprint(mod) for mod in running}, skipped)


def usual_mode(mods: Mods) -> str:
    """The first mode of the last of these mods that has any, or else the game's first."""
    return _usual_mode(read_in_order(_found(mods)))


def _usual_mode(layers: list[Layer]) -> str:
    own = (layer.header.modes for layer in reversed(layers) if not layer.mod.optional)
    return next(iter(next(filter(None, own), current_spec().modes)))


def _found(mods: Mods) -> list[Mod]:
    given = (mod if isinstance(mod, Mod) else find_mod(mod) for mod in mods)
    return [*game_as_mods(), *(mod for mod in given if not mod.is_game)]


def _of_other_modes(layers: list[Layer], mode: str, in_save: Container[str]) -> set[Path]:
    """The optional mods that are for other modes, and those that require one."""
    idle: list[Layer] = []
    for layer in layers:
        follows = any(other.answers_to(name) for name in layer.header.requires for other in idle)
        elsewhere = mode not in layer.header.modes if layer.header.modes else follows
        if elsewhere and (layer.mod.optional or not layer.named) and layer.mod.id not in in_save:
            idle.append(layer)
    return {layer.mod.path for layer in idle}


def read_rules(recipe: Recipe, pictures: PictureFiles | None = None) -> Loadout:
    """Raises RulesError with every fault. Even then, `pictures` learns which files the rules name."""
    layers, tables = read_in_order(recipe.named), list(recipe.app.schema.tables)
    stack = Stack(over_a_save=bool(recipe.saved), upgrade_advice=recipe.app.schema.upgrade_advice)
    pictures = pictures or PictureFiles()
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
    return Loadout(recipe, layers, mods, stack, rules, Pictures(pictures.data), inputs, unchecked)


def _qualified(layer: Layer, schema: Schema, pictures: PictureFiles) -> Layer:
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


def _shadowed(layer: Layer, schema: Schema, mark: str = "") -> Layer:
    sheets = (replace(sheet, data=redirect_shadowed_keys(sheet.data, schema.model, mark)) for sheet in layer.sheets)
    return replace(layer, sheets=list(sheets)) if schema.shadowed else layer
