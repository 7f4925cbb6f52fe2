"""Runs the parts of the program that start, save and switch games, with no window."""

from components import NewGame, Settings, ToTitle
from game import Game
from game.window import autosave, host
from game.window.dialogs import LoadGame, PageData
from game.window.mods_page import refresh_mods
from game.window.screens_plugin import title_page
from game.window.session import Session
from systems import resource
from tests.support.desk import UNDRAWN
from tests.support.user import texts


class Program:
    """The whole program without its renderer. `mods` are those on the command line. For clicks, use `Stage`."""

    def __init__(self, monkeypatch, settings, mods=()):
        monkeypatch.setattr(host, "WINDOW_PLUGINS", UNDRAWN)
        self._host = host.Host(settings, mods)

    @property
    def game(self):
        return self._host.game

    def show_title(self):
        """Goes to the title screen, and returns its texts."""
        self._host.begin(ToTitle())
        return texts(title_page())

    def mods_page_error(self):
        """Returns what the Mods page says if the mods that are switched on cannot be loaded together."""
        refresh_mods()
        return resource(PageData).mods_error

    def start(self, mode):
        self._host.begin(NewGame(mode, "1"))

    def load(self, save):
        self._host.begin(LoadGame(save))

    def quit(self):
        """Saves and closes the game, and returns the path of its save."""
        return self._host.close()


def saved_sandbox_in_a_window(*mods):
    """Starts and saves a sandbox, and runs it as the window does. Returns the session and the path of the save.

    The session has the `game`, and the methods `frame(dt)`, `save()` and `close()`.
    """
    game = Game(1, mods, "sandbox", view=UNDRAWN)
    save = game.save()
    return Session(game, Settings(), []), save


def autosave_often(monkeypatch):
    monkeypatch.setattr(autosave, "SECONDS_BETWEEN", 0.05)
