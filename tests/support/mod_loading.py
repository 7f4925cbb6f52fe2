"""Loads mods without starting a game, and returns what a modder would be told about them.

Loading alone takes a third of the time of starting a `Game`, which matters in the long tables of bad input.
"""

from pathlib import Path

import pytest

from components import Settings, UserError
from components.ui.view_state import Notices
from game.mods.loading import load_mods
from game.mods.mod import find_mod
from game.mods.rules_warnings import find_warnings
from game.window.hot_reload import HotReloader
from game.window.mods_page import enabled_mods, mod_entries
from systems import resource
from systems.view.media import Pictures

ASSETS = Path(__file__).parents[2] / "assets"
BUNDLED_MODS = sorted(path.stem for path in (ASSETS / "mods").glob("[a-z]*"))


def rules_of(*mods):
    """Returns the rules that `rules()` would give in a game with these mods."""
    return load_mods(mods).rules


def pictures_of(*mods):
    """Returns the pictures of the base game and of these mods."""
    return load_mods(mods).pictures


def picture_of(terrain, *mods):
    """Returns the bytes of the file that a terrain's `picture` names."""
    loaded = load_mods(mods)
    return loaded.pictures.files[loaded.rules.terrain[terrain].picture]


def picture_in_game(game, name):
    """Returns the bytes of a picture that a game without a window has loaded."""
    return game.loaded_mods.pictures.files[name]


def picture_in_view(name):
    """Returns the bytes of a picture, such as "gems:ground.png", that the active game's window would draw now."""
    return resource(Pictures).files[name]


def error_of(*mods):
    """Returns the message with which these mods are refused. It has one line for each problem."""
    with pytest.raises(UserError) as raised:
        load_mods(mods)
    return str(raised.value)


def warnings_of(*mods):
    """Returns the warnings about these mods. A warning begins with the name of a file, without its folder."""
    warnings = []
    for warning in find_warnings(load_mods(mods)):
        after_the_path = str(warning).removeprefix(str(warning.file))
        warnings.append(warning.file.name + after_the_path)
    return warnings


def mod_options(mods):
    """Returns the arguments that name these mods on the command line."""
    return [argument for mod in mods for argument in ("--mod", mod)]


def mods_in(game):
    """Returns the ids of a game's mods, in loading order."""
    return [mod.id for mod in game.loaded_mods.mods]


def source_of(mod):
    """Returns the path by which the game remembers where a mod came from."""
    return find_mod(mod).source


def mods_page_rows(**settings):
    """Returns the rows of the Mods page by their ids. A row has `load_error`, `bundled` and `has_code`."""
    entries = mod_entries(Settings(**settings))
    rows = {entry.id: entry for entry in entries}
    assert len(rows) == len(entries), "The page lists a mod twice."
    return rows


def mods_switched_on(**settings):
    """Returns the mods that the window would load under these settings."""
    mods, _ = enabled_mods(Settings(**settings))
    return mods


def hot_reloader(desk):
    """Returns a function that lets hot reload notice changed files, and returns the problems that the window shows."""
    reloader = HotReloader(desk.game)

    def reload():
        for _ in range(3):
            reloader.look_for_changes()
        desk.do()
        return " ".join(resource(Notices).problems.values())

    return reload
