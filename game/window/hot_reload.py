"""Hot reload. Files are polled, which sees a save by renaming or on a shared drive like any other."""

import time
from contextlib import suppress
from pathlib import Path

from components.errors import UserError
from components.rules import Rules
from components.ui.view_state import Clock, Notices
from game.game import Game
from game.mods.loading import read_rules
from game.mods.media import PictureLoader, find_sounds
from game.mods.mod import SOUND_SUFFIXES
from game.mods.mod_code import code_fingerprint
from game.mods.rules_warnings import find_warnings
from game.mods.survey import fallback_warning
from game.spec import EDITOR_MODE
from game.storage.files import file_stamp, user_folder
from systems import resource, set_resource
from systems.view.notifications import tell

POLL_SECONDS = 0.12
PROBLEM = "The rules have a fault. The last good ones are still in force."


class HotReloader:
    def __init__(self, game: Game) -> None:
        self._game = game
        self._pictures = game.loaded_mods.inputs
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
        game, pictures = self._game, PictureLoader(checked=self._game.loaded_mods.pictures.files)
        game.activate()
        problems = resource(Notices).problems
        resource(Clock).stay_awake()
        try:
            loadout = read_rules(game.loaded_mods.mod_setup, pictures)
        except UserError as error:
            problems[PROBLEM] = str(error)
            return
        finally:
            self._pictures = [*pictures.paths.values(), *pictures.awaited]
        problems.pop(PROBLEM, None)
        if loadout.pictures.files != game.loaded_mods.pictures.files:
            set_resource(loadout.pictures)
        set_resource(find_sounds(loadout.mods))
        before = game.loaded_mods.rules
        game.use(loadout)
        with suppress(UserError):
            edited = [
                mod.id for mod in loadout.mods if code_fingerprint(mod) != loadout.mod_setup.fingerprints.get(mod.id)
            ]
            tell(f"The code of {edited[0]} has changed. Restart to run it." if edited else "Rules reloaded")
        for warning in filter(None, [*map(str, find_warnings(loadout)), fallback_warning(loadout.rules)]):
            tell(warning)
        in_editor = loadout.app.mode == EDITOR_MODE
        if in_editor and _of_passes(before) != _of_passes(loadout.rules):
            command = loadout.mod_setup.spec.command
            tell(f"The sandbox has no sites, rivers or changes at birth. See them in a run, or with `{command} map`.")

    def _look(self) -> dict[Path, object]:
        paths = {*self._pictures, user_folder("mods")}
        for mod in (self._game.loaded_mods.mod_setup.base, *self._game.loaded_mods.mods):
            try:
                paths.update([mod.path] if mod.is_zip else mod.files((".toml", ".toml.txt", ".py", *SOUND_SUFFIXES)))
            except UserError:
                paths.add(mod.path)
        return {path: file_stamp(path) for path in paths}


def _of_passes(rules: Rules) -> object:
    return rules.site, rules.rivers, [rule for rule in rules.change.values() if rule.at_birth]
