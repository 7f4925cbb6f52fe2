"""Loads mods without starting a game, and returns what a modder would be told about them."""

import pytest

from components import UserError
from components.ui.view_state import Notices
from game.mods.loading import load_mods
from game.mods.rules_warnings import find_warnings
from game.window.session import HotReloader
from systems import resource


def rules_of(*mods):
    return load_mods(mods).rules


def picture_of(terrain, *mods):
    """Returns the bytes of the file that a terrain's `picture` names."""
    loaded = load_mods(mods)
    return loaded.pictures.files[loaded.rules.terrain[terrain].picture]


def error_of(*mods):
    """Returns the message with which these mods are refused. It has one line for each problem."""
    with pytest.raises(UserError) as raised:
        load_mods(mods)
    return str(raised.value)


def warnings_of(*mods):
    """Returns the warnings about these mods. Each begins with the name of a file, without its folder."""
    return [
        warning.file.name + str(warning).removeprefix(str(warning.file)) for warning in find_warnings(load_mods(mods))
    ]


def hot_reloader(desk):
    """Returns a function that lets hot reload notice changed files, and returns the problems that the window shows."""
    reloader = HotReloader(desk.game)

    def reload():
        for _ in range(3):
            reloader.look_for_changes()
        desk.do()
        return " ".join(resource(Notices).problems.values())

    return reload
