"""One game in the window, with what goes on around it: its saves, rules that are edited, mods that fail."""

import traceback
from pathlib import Path

from components.ui.settings import Settings
from components.ui.view_state import Clock, Notices, Playback
from game.game import Game
from game.mods.mod_code import ModError
from game.terminal import warn
from game.window.autosave import Autosave
from game.window.hot_reload import Watcher
from systems import resource
from systems.core.telling import tell


class Session:
    def __init__(self, game: Game, settings: Settings, warnings: list[str]) -> None:
        self.game = game
        game.open_view(settings)
        self._watcher = Watcher(game)
        self._autosave = Autosave(game) if game.loadout.app.mode != "title" else None
        for warning in warnings:
            tell(warning)

    @property
    def needs_idle_frames(self) -> bool:
        """Whether time alone can change something: a notice expires, a save falls due, a mod's code counts it."""
        self.game.activate()
        saving = self._autosave and self._autosave.is_behind
        return bool(saving or resource(Notices).passing or self.game.loadout.recipe.modules)

    def poll(self) -> None:
        """What must go on even while nothing is drawn."""
        self._watcher.poll()

    def frame(self, dt: float) -> None:
        try:
            self.game.step(dt)
        except ModError as error:
            self._halt(error)
        if self._autosave:
            self._autosave.after_frame()

    def save(self) -> Path | None:
        """Returns the game's save, if it has one. Raises if there is something to save, and that fails."""
        return self._autosave.flush() if self._autosave else None

    def close(self) -> None:
        if self._autosave:
            self._autosave.close()
        self.game.close()

    def _halt(self, error: ModError) -> None:
        """The frame broke off halfway, so play stops for good. The view goes on, without that mod."""
        warn("".join(traceback.format_exception(error.__cause__)) + str(error))
        if set(error.mods) <= set(self.game.loadout.app.removed_plugins):
            raise error
        resource(Playback).halted = True
        resource(Clock).stay_awake()
        resource(Notices).problems["Play is paused. The last save is as it was: mend the mod, and load it."] = str(
            error
        )
        for mod in error.mods:
            self.game.loadout.app.remove_plugin(mod)
        self.game.reschedule(view=True)
