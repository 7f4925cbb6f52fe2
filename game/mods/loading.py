"""From a list of mods to everything that a game needs to start."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import ModuleType

from components.rules import Rules, Schema
from components.rules.schema import into_shadows
from game.mods.faults import Fault
from game.mods.layering import Stack
from game.mods.mod import BASE, Mod, find_mod
from game.mods.mod_code import build_mod, entry_file, fingerprint
from game.mods.picture_files import PictureFiles
from game.mods.reading import Layer, read_in_order, read_mod
from game.mods.stored_mods import StoredMod, stored
from game.mods.validation import validate
from game.spec import HEXFARER, GameSpec
from systems import App
from systems.core.app import Plugin
from systems.core.pictures import Pictures

# A save's migration puts this before a mod's key when the base game has taken the name since.
MODS_OWN = "@"


@dataclass(frozen=True)
class Recipe:
    """What rules are made from. `saved` are a save's own base game and mods, which stand in for any not named.

    `skipped` are the mods whose code did not run.
    """

    spec: GameSpec
    app: App
    named: tuple[Mod, ...]
    modules: dict[str, ModuleType] = field(default_factory=dict)
    fingerprints: dict[str, str | None] = field(default_factory=dict)
    skipped: tuple[Mod, ...] = ()
    saved: tuple[StoredMod, ...] = ()
    save_path: Path = field(default_factory=Path)

    @property
    def base(self) -> Mod:
        return replace(BASE, path=self.spec.rules)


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


def load(mods: Sequence[str | Path] = (), *, run_code: bool = True) -> Loadout:
    return read_rules(prepare(mods, None, {}, run_code=run_code))


def prepare(
    mods: Sequence[str | Path | Mod],
    mode: str | None,
    view: Mapping[str, Plugin],
    spec: GameSpec = HEXFARER,
    *,
    run_code: bool = True,
) -> Recipe:
    """Build the plugins: the view's, then play's, then those of the mods."""
    named = tuple(mod if isinstance(mod, Mod) else find_mod(mod) for mod in mods)
    app = App(mode or spec.main_mode, has_window=bool(view))
    for name, build in (*view.items(), *spec.play.items()):
        app.add_plugin(name, build)
    app.building_mods = True
    with_code = [layer.mod for layer in read_in_order(named) if layer.named and layer.has_code]
    if not run_code:
        for mod in with_code:
            entry_file(mod)
        return Recipe(spec, app, named, skipped=tuple(with_code))
    modules = {mod.id: build_mod(app, mod) for mod in with_code}
    return Recipe(spec, app, named, modules, {mod.id: fingerprint(mod) for mod in with_code})


def read_rules(recipe: Recipe, pictures: PictureFiles | None = None) -> Loadout:
    """Raises RulesError with every fault. Even then, `pictures` learns which files the rules name."""
    layers, tables = read_in_order(recipe.named), list(recipe.app.schema.tables)
    stack, pictures = Stack(over_a_save=bool(recipe.saved)), pictures or PictureFiles()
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
    if layer.mod.is_base or not schema.shadowed:
        return layer
    replaces = [
        f'"@{table}"{dot}{rest}' if f"@{table}" in schema.tables else key
        for key in layer.header.replaces
        for table, dot, rest in [key.partition(".")]
    ]
    return replace(_shadowed(layer, schema), header=layer.header.model_copy(update={"replaces": replaces}))


def _shadowed(layer: Layer, schema: Schema, mark: str = "") -> Layer:
    sheets = (replace(sheet, data=into_shadows(sheet.data, schema.model, mark)) for sheet in layer.sheets)
    return replace(layer, sheets=list(sheets)) if schema.shadowed else layer
