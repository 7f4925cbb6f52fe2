"""From a list of mods to everything that a game needs to start."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from components.rules import Rules
from game.mods.layering import Stack
from game.mods.mod import BASE, Mod, find_mod
from game.mods.ordering import read_in_order
from game.mods.picture_files import PictureFiles
from game.mods.reading import Layer, read_mod
from game.mods.validation import Validation
from game.plugins import PLAY, Plugin
from systems import App
from systems.frame.pictures import Pictures


@dataclass(frozen=True)
class Loadout:
    """`named` are the mods that were asked for; `layers` has those that they require too."""

    app: App
    named: tuple[Mod, ...]
    layers: list[Layer]
    stack: Stack
    rules: Rules
    pictures: Pictures
    inputs: list[Path]


def load(mods: Sequence[str | Path] = (), mode: str = "expedition", view: Sequence[Plugin] = ()) -> Loadout:
    named = tuple(map(find_mod, mods))
    app = App(mode, has_window=bool(view))
    for build in (*view, *PLAY):
        build(app)
    return read_rules(app, named)


def read_rules(app: App, named: tuple[Mod, ...], pictures: PictureFiles | None = None) -> Loadout:
    """Raises RulesError with every fault. Even then, `pictures` learns which files the rules name."""
    layers = read_in_order(named)
    stack, pictures, inputs = Stack(), pictures or PictureFiles(), []
    for layer in (read_mod(BASE), *layers):
        sheets = [replace(sheet, data=pictures.qualify(sheet.data, layer.mod)) for sheet in layer.sheets]
        stack.add(replace(layer, sheets=sheets), list(app.schema.tables))
        inputs += [sheet.path for sheet in sheets]
    rules = Validation(stack, app, pictures, partial=any(layer.unreadable for layer in layers)).rules()
    return Loadout(app, named, layers, stack, rules, Pictures(pictures.data), [*inputs, *pictures.paths.values()])
