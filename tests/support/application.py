"""Runs the whole program without a renderer, and reads the files that it keeps for the player."""

import os
import tomllib
from pathlib import Path
from unittest.mock import patch

from components import NewGame, Settings, ToTitle
from components.ui.input import RawInput
from components.ui.view_state import Notices
from game import HEXFARER, Game
from game.saves.save_file import list_saves
from game.spec import set_current_spec
from game.toml_files import load_settings
from game.window import host
from game.window.dialogs import BackToEditor, LoadGame, OpenMap, PageData
from game.window.mods_page import refresh_mods
from game.window.session import Session
from systems import resource
from systems.core.messages import MessageQueue
from tests.support.desk import UNDRAWN
from tests.support.user import User

SANDBOX = NewGame("sandbox", "3")
EXPEDITION = NewGame("expedition", "3")
_MAX_FRAMES_TO_SETTLE = 2000


class _UndrawnHost(host.Host):
    def begin(self, request, warnings=()):
        with patch.object(host, "WINDOW_PLUGINS", UNDRAWN):
            super().begin(request, warnings)


class Application(User):
    """The program behind the window, which starts, saves and reloads games. It draws nothing and needs no display.

    It starts at the title, unless `first` is a `NewGame`, `load` is the path of a save, or `map_file` is a map to edit.
    `mods` are named as on the command line, and `settings` override the stored ones. With `keeps_orientation`, as with
    the option `--orientation`, no world or map decides whether hexes are flat.
    """

    _host_class = _UndrawnHost

    def __init__(
        self, mods=(), first=None, *, load=None, map_file=None, spec=HEXFARER, keeps_orientation=False, **settings
    ):
        set_current_spec(spec)
        self.host = self._host_class(load_settings().model_copy(update=settings), list(map(str, mods)))
        self.host.follows_world_orientation = not keeps_orientation
        if load:
            first = LoadGame(Path(load), use_map_orientation=not keeps_orientation)
        elif map_file:
            first = OpenMap(Path(map_file), use_map_orientation=not keeps_orientation)
        self.host.begin(first or ToTitle())
        self._run_first_frames()

    def _run_first_frames(self):
        self.do()

    @property
    def game(self):
        return self.host.game

    @property
    def mode(self):
        return self.game.loaded_mods.app.mode

    @property
    def wants_to_quit(self):
        return self.host.wants_to_quit

    def frame(self, dt):
        self.host.frame(dt)

    def run_until_settled(self, dt):
        dt = dt or 0.25
        self.frame(dt)
        for _ in range(_MAX_FRAMES_TO_SETTLE):
            self.frame(dt)
            queue = resource(MessageQueue)
            if queue.settled and not queue.commands and not resource(RawInput).events:
                return

    def poll(self):
        """Does the background work of a window that is resting: saving, and looking for edited mods."""
        self.host.poll()

    def play(self, *commands):
        for command in commands:
            self.game.send(command)
        self.do()

    def play_bot(self):
        """Lets the first bot play to the end. No frame is drawn meanwhile, which would be slow."""
        self.game.reschedule(view=False)
        self.game.play_bot()
        self.game.reschedule(view=True)
        self.do()

    def begin(self, request):
        """Does what a button with the action `NewGame`, `PlayAgain` or `ToTitle` does, but lets any error through."""
        self.host.begin(request)
        self.do()

    def load(self, save):
        self.begin(LoadGame(save))

    def return_to_editor(self):
        """Ends the play test of a map."""
        self.begin(BackToEditor())

    def reload_mods(self):
        """Lets hot reload notice the edited files at once. It waits until they are the same at two looks in a row."""
        for _ in range(3):
            self.host.session.reloader.look_for_changes()
        self.do()

    def save(self):
        """Saves as the program does before it leaves a game, and returns the path of the save."""
        return self.host.session.save()

    def wait_for_autosave(self):
        self.host.session.autosave.wait()

    def show_problem(self, title, text):
        """Shows an error message of the kind that stays on the screen."""
        resource(Notices).problems[title] = text
        self.do()

    def mods_page_error(self):
        """Returns what the Mods page says if the mods that are switched on cannot be loaded together."""
        refresh_mods()
        return resource(PageData).mods_error

    def click_close_box(self):
        """Asks the program to quit, as the close button of its window does."""
        self.host.ask_to_quit()

    def close(self):
        """Saves and closes every game. Returns the path of the current game's save, or None if it has none."""
        return self.host.close()


def stored_settings():
    """Returns the settings that are in the player's settings.toml."""
    path = Path(os.environ["HEXFARER_HOME"], "settings.toml")
    return Settings(**tomllib.loads(path.read_text("utf-8"))) if path.exists() else Settings()


def save_captions():
    """Returns the caption of each row of the page "Saves", newest first."""
    return [entry.caption for entry in list_saves()]


def saves_captioned(start):
    """Returns the paths of the listed saves whose caption starts with this text, newest first."""
    return [entry.path for entry in list_saves() if entry.caption.startswith(start)]


def saved_sandbox_in_a_window(*mods):
    """Starts and saves a sandbox, and runs it as the window does. Returns the session and the path of the save.

    The session has the `game`, and the methods `frame(dt)`, `save()` and `close()`.
    """
    game = Game(1, mods, "sandbox", view=UNDRAWN)
    save = game.save()
    return Session(game, Settings(), []), save
