"""From a list of mods to everything that a game needs to start."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import ModuleType

from components.rules import Rules
from game.mods.faults import Fault
from game.mods.layering import Stack
from game.mods.mod import BASE, Mod, find_mod
from game.mods.mod_code import build_mod, entry_file, fingerprint
from game.mods.ordering import read_in_order
from game.mods.picture_files import PictureFiles
from game.mods.reading import Layer, Sheet, read_mod
from game.mods.validation import Validation
from game.spec import PLAY
from systems import App
from systems.core.app import Plugin
from systems.core.pictures import Pictures


@dataclass(frozen=True)
class Recipe:
    """What rules are made from. `saved` is a save's own rules, which then stand in for the base game's."""

    app: App
    named: tuple[Mod, ...]
    saved: Sheet | None = None
    modules: dict[str, ModuleType] = field(default_factory=dict)
    fingerprints: dict[str, str | None] = field(default_factory=dict)
    code_was_skipped: bool = False


@dataclass(frozen=True)
class Loadout:
    """`layers` has the named mods and those that they require. `unchecked` may be keys of code that did not run."""

    recipe: Recipe
    layers: list[Layer]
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


def load(mods: Sequence[str | Path] = (), mode: str = "expedition", *, run_code: bool = True) -> Loadout:
    return read_rules(prepare(mods, mode, {}, run_code=run_code))


def prepare(mods: Sequence[str | Path], mode: str, view: Mapping[str, Plugin], *, run_code: bool = True) -> Recipe:
    """Build the plugins: the view's, then play's, then those of the mods."""
    named = tuple(map(find_mod, mods))
    app = App(mode, has_window=bool(view))
    for name, build in (*view.items(), *PLAY.items()):
        app.add_plugin(name, build)
    with_code = [layer.mod for layer in read_in_order(named) if layer.named and layer.has_code]
    if not run_code:
        for mod in with_code:
            entry_file(mod)
        return Recipe(app, named, code_was_skipped=bool(with_code))
    modules = {mod.id: build_mod(app, mod) for mod in with_code}
    return Recipe(app, named, None, modules, {mod.id: fingerprint(mod) for mod in with_code})


def read_rules(recipe: Recipe, pictures: PictureFiles | None = None) -> Loadout:
    """Raises RulesError with every fault. Even then, `pictures` learns which files the rules name."""
    layers, tables = read_in_order(recipe.named), list(recipe.app.schema.tables)
    stack, pictures, inputs = Stack(over_a_save=recipe.saved is not None), pictures or PictureFiles(), []
    if recipe.saved:
        stack.add(Layer(BASE, sheets=[recipe.saved]), tables)
        pictures.recall(recipe.saved.data, [layer.mod for layer in layers])
    for layer in layers if recipe.saved else (read_mod(BASE), *layers):
        sheets = [replace(sheet, data=pictures.qualify(sheet.data, layer.mod)) for sheet in layer.sheets]
        stack.add(replace(layer, sheets=sheets), tables)
        inputs += [sheet.path for sheet in sheets]
    partial = any(layer.unreadable for layer in layers)
    validation = Validation(stack, recipe.app, pictures, partial=partial, code_was_skipped=recipe.code_was_skipped)
    rules = validation.rules()
    inputs += pictures.paths.values()
    return Loadout(recipe, layers, stack, rules, Pictures(pictures.data), inputs, validation.unchecked)
