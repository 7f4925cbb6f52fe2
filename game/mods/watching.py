"""Hot reload. Files are polled, which sees a save by renaming or on a shared drive like any other."""

import time
from pathlib import Path

from components.errors import UserError
from components.messages import ReloadRules
from components.view import Notices
from game.game import Game
from game.mods.loading import read_rules
from game.mods.mod import BASE
from game.mods.picture_files import PictureFiles
from game.mods.survey import fallback_warning
from systems import resource, set_resource
from systems.frame.notices import tell

POLL_SECONDS = 0.12
PROBLEM = "The rules have a fault. The last good ones are still in force."


class Watcher:
    def __init__(self, game: Game) -> None:
        self._game = game
        self._pictures = game.loadout.inputs
        self._loaded = self._seen = self._look()
        self._next_poll = 0.0

    def poll(self) -> None:
        if time.monotonic() >= self._next_poll:
            self._next_poll = time.monotonic() + POLL_SECONDS
            self.look_for_changes()

    def look_for_changes(self) -> None:
        """Reload once the files have differed, and then kept still, for two looks: a save takes a moment."""
        before, self._seen = self._seen, self._look()
        if self._seen == before != self._loaded:
            self._loaded = self._seen
            self._reload()

    def _reload(self) -> None:
        game, pictures = self._game, PictureFiles()
        game.activate()
        problems = resource(Notices).problems
        try:
            loadout = read_rules(game.loadout.app, game.loadout.named, pictures)
        except UserError as error:
            problems[PROBLEM] = str(error)
            return
        finally:
            self._pictures = list(pictures.paths.values())
        problems.pop(PROBLEM, None)
        # Compared as text, since the order of terrains matters and dicts ignore it.
        if repr(loadout.rules.document) != repr(game.loadout.rules.document):
            game.send(ReloadRules(loadout.rules.document))
        if loadout.pictures.files != game.loadout.pictures.files:
            set_resource(loadout.pictures)
        game.loadout = loadout
        tell("Rules reloaded")
        if warning := fallback_warning(loadout.rules):
            tell(warning)

    def _look(self) -> dict[Path, object]:
        paths = set(self._pictures)
        for mod in (BASE, *(layer.mod for layer in self._game.loadout.layers)):
            try:
                paths.update(mod.files(".toml"), mod.files(".toml.txt"))
            except UserError:
                paths.add(mod.path)
        return {path: _stamp(path) for path in paths}


def _stamp(path: Path) -> object:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
