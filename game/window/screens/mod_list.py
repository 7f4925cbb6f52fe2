"""The installed mods, as the mods page lists them and the settings switch them on."""

from collections.abc import Sequence
from contextlib import suppress

from components.errors import UserError
from components.ui.settings import Settings
from game.mods.loading import load
from game.mods.mod import Mod, installed_mods, passed_over
from game.mods.reading import read_mod
from game.storage.folders import BUNDLED_MODS
from game.window.screens.requests import ModEntry


def mod_entries(settings: Settings) -> list[ModEntry]:
    """No mod's code is run to make them."""
    installed, found = installed_mods(), []
    layers = {name: read_mod(mod) for name, mod in installed.items()}
    on = [layers[name] for name in settings.mods if name in layers]
    for layer in layers.values():
        mod, bundled = layer.mod, layer.mod.path.parent == BUNDLED_MODS
        # What it builds on may be switched on already.
        beneath = [str(other.mod.path) for other in on if any(map(other.answers_to, layer.header.requires))]
        fault = None if bundled or mod.id in settings.mods else fault_of([*beneath, str(mod.path)])
        found.append(ModEntry(mod.id, layer.name, layer.header.description, layer.has_code, bundled, fault))
    gone = (
        ModEntry(name, name, "", False, False, "It is no longer installed.")
        for name in settings.mods
        if name not in installed
    )
    unread = (ModEntry(path.name, path.name, "", False, False, why) for path, why in passed_over().items())
    return [*found, *gone, *unread]


def fault_of(mods: Sequence[str]) -> str | None:
    try:
        load(mods, run_code=False)
    except UserError as error:
        return str(error)
    return None


def switched_on(settings: Settings) -> tuple[list[str], list[str]]:
    """The paths of the mods to load, and a warning for each that is left out."""
    installed, paths, warnings = installed_mods(), [], []
    for name in settings.mods:
        if name not in installed:
            warnings.append(f'The mod "{name}" is switched on, but no longer installed.')
        elif holds_code(installed[name]) and name not in settings.trusted:
            warnings.append(f'The mod "{name}" holds code now. To run it, switch it off and on again.')
        else:
            paths.append(str(installed[name].path))
    return paths, warnings


def holds_code(mod: Mod) -> bool:
    with suppress(UserError):
        return bool(mod.code())
    return False
