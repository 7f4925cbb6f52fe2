"""What goes on around a game in a window: its saves, its settings, rules that are edited, mods that fail."""

import traceback
from pathlib import Path

from components.errors import UserError
from components.view import Notices, Playback, Settings
from game.game import Game
from game.mods.code import ModError
from game.mods.watching import Watcher
from game.saves.autosave import Autosave
from game.settings import store_changes
from game.terminal import warn
from systems import resource
from systems.frame.notices import tell


class Host:
    def __init__(self, game: Game, settings: Settings, warnings: list[str]) -> None:
        self.game = game
        self.wants_to_quit = False
        self._settings = settings
        game.open_view(settings)
        self._watcher, self._autosave = Watcher(game), Autosave(game)
        for warning in warnings:
            tell(warning)

    def frame(self, dt: float) -> None:
        self._watcher.poll()
        try:
            self.game.step(dt)
        except ModError as error:
            self._halt(error)
        self._autosave.after_frame()
        if (settings := resource(Settings)) is not self._settings:
            before, self._settings = self._settings, settings
            try:
                store_changes(before, settings)
            except UserError as error:
                tell(f"The setting was not stored. {error}")

    def close(self) -> Path | None:
        """Returns the game's save, if it has one."""
        with self.game:
            return self._autosave.close()

    def _halt(self, error: ModError) -> None:
        """The frame broke off halfway, so play stops for good. The view goes on, without that mod."""
        warn("".join(traceback.format_exception(error.__cause__)) + str(error))
        if error.mod.id in self.game.loadout.app.removed_plugins:
            raise error
        resource(Playback).halted = True
        resource(Notices).problems["Play is paused. The last save is as it was: mend the mod, and load it."] = str(
            error
        )
        self.game.loadout.app.remove_plugin(error.mod.id)
        self.game.reschedule(view=True)
