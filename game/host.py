"""What goes on around a game in a window, and touches the disk: settings, and rules that are being edited."""

from components.errors import UserError
from components.view import Settings
from game.game import Game
from game.mods.watching import Watcher
from game.settings import store_changes
from systems import resource
from systems.frame.notices import tell


class Host:
    def __init__(self, game: Game, settings: Settings, warnings: list[str]) -> None:
        self.game = game
        self._settings = settings
        self._watcher = Watcher(game)
        game.open_view(settings)
        for warning in warnings:
            tell(warning)

    def frame(self, dt: float) -> None:
        self._watcher.poll()
        self.game.step(dt)
        if (settings := resource(Settings)) is not self._settings:
            before, self._settings = self._settings, settings
            try:
                store_changes(before, settings)
            except UserError as error:
                tell(f"The setting was not stored. {error}")
