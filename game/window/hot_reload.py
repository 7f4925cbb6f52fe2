"""Watches the files of a game's mods, and switches the game to their new rules when they are saved."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from components import Layout, Start
from components.errors import UserError
from components.resources import Seed
from components.rules import Rules
from components.ui.camera import Camera
from components.ui.view_state import Clock, Notices
from game.game import Game
from game.mods.climate_gaps import fallback_warning
from game.mods.loading import LoadedMods, ModSetup, read_rules, set_up_mods
from game.mods.media import PictureLoader, find_sounds
from game.mods.mod import SOUND_SUFFIXES
from game.mods.mod_code import blame_mods, code_fingerprint
from game.mods.rules_warnings import find_warnings
from game.plugins import world_view_plugin
from game.saves.save_file import ReplayOrigin
from game.spec import EDITOR_MODE, WORLD_VIEW_MODE, next_seed
from game.storage import file_stamp, user_folder
from systems import resource, rules, set_resource
from systems.view.presentation import tell

POLL_SECONDS = 0.12

# This is shorter than POLL_SECONDS, so that an idle window whose timer fires a little early does not skip a look.
_MIN_SECONDS_BETWEEN_LOOKS = 0.1
_RELOAD_FAILED_MESSAGE = "The rules have a fault. The last good ones are still in force."
_CANNOT_GROW_MESSAGE = "That world cannot grow. You still see the last one that could."
_WATCHED_SUFFIXES = (".toml", ".toml.txt", ".py", *SOUND_SUFFIXES)


class HotReloader:
    """Reloads a game's rules, pictures and sounds when their files change.

    The files are polled. Unlike notifications from the file system, polling also works on network drives, and with
    editors that save by renaming a file.
    """

    _waits_for_stable_files = True

    def __init__(self, game: Game) -> None:
        self._game = game
        self._picture_paths = game.loaded_mods.inputs
        self._stamps_at_last_poll = self._read_stamps()
        self._stamps_at_last_reload = self._stamps_at_last_poll
        self._next_poll_time = 0.0

    def poll(self) -> None:
        if time.monotonic() >= self._next_poll_time:
            self._next_poll_time = time.monotonic() + _MIN_SECONDS_BETWEEN_LOOKS
            self.look_for_changes()

    def look_for_changes(self) -> None:
        """Reloads the rules if their files have changed.

        The reload waits until two polls in a row see the same files, so that a half-written file is not read.
        """
        stamps = self._read_stamps()
        is_stable = stamps == self._stamps_at_last_poll or not self._waits_for_stable_files
        self._stamps_at_last_poll = stamps
        if is_stable and stamps != self._stamps_at_last_reload:
            self._stamps_at_last_reload = stamps
            self._reload()

    def _read_stamps(self) -> dict[Path, object]:
        """Returns a stamp for each file that hot reload watches.

        A file's stamp changes whenever the file is written.
        """
        paths = {*self._picture_paths, user_folder("mods")}
        for mod in (self._game.loaded_mods.mod_setup.base, *self._game.loaded_mods.mods):
            try:
                paths.update([mod.path] if mod.is_zip else mod.files(_WATCHED_SUFFIXES))
            except UserError:
                paths.add(mod.path)
        return {path: file_stamp(path) for path in paths}

    def _reload(self) -> None:
        """Reads the mods again and switches the game to them. After an error, the game keeps its current rules."""
        old_mods = self._game.loaded_mods
        new_mods = self._read_or_show_fault()
        if new_mods is None:
            return
        try:
            self._game.switch_rules(new_mods)
        except UserError as error:
            resource(Notices).problems[_RELOAD_FAILED_MESSAGE] = str(error)
            return
        if new_mods.pictures.files != old_mods.pictures.files:
            set_resource(new_mods.pictures)
        set_resource(find_sounds(new_mods.mods))
        _report_reload(new_mods)
        in_editor = new_mods.app.mode == EDITOR_MODE
        if in_editor and _rules_unused_by_editor(old_mods.rules) != _rules_unused_by_editor(new_mods.rules):
            tell('To see sites, rivers and changes at birth, choose "See the world" in the menu.')

    def _read_or_show_fault(self) -> LoadedMods | None:
        """Reads the mods from the disk. If they have a fault, shows it to the player and returns None."""
        self._game.activate()
        resource(Clock).stay_awake()
        problems = resource(Notices).problems
        pictures = PictureLoader(checked=self._game.loaded_mods.pictures.files)
        try:
            new_mods = read_rules(self._mod_setup(), pictures)
        except UserError as error:
            problems[_RELOAD_FAILED_MESSAGE] = str(error)
            return None
        finally:
            # Missing pictures are watched too, so that adding one reloads the rules.
            self._picture_paths = [*pictures.paths.values(), *pictures.awaited]
        problems.pop(_RELOAD_FAILED_MESSAGE, None)
        return new_mods

    def _mod_setup(self) -> ModSetup:
        return self._game.loaded_mods.mod_setup


class WorldRegrower(HotReloader):
    """The world view's hot reload, which starts a new game in turn 1 and passes it to `show_game`.

    A new game is quicker than changing every tile, and keeps nothing of the old world in a mod's state.
    """

    # A half-written file can do no harm here, since the next look grows the world again.
    _waits_for_stable_files = False

    def __init__(self, game: Game, show_game: Callable[[Game], None]) -> None:
        super().__init__(game)
        self._show_game = show_game
        # The seed that was asked for last. It differs from the game's own if its world could not grow.
        self._seed = resource(Seed).text

    def try_next_seed(self) -> None:
        """Shows the world of the next seed, or else the reason why it cannot be shown."""
        resource(Notices).hidden.clear()
        new_mods = self._read_or_show_fault()
        if new_mods:
            self._seed = next_seed(self._seed)
            self._regrow(new_mods)

    def _reload(self) -> None:
        new_mods = self._read_or_show_fault()
        if new_mods and self._regrow(new_mods):
            _report_reload(new_mods)

    def _mod_setup(self) -> ModSetup:
        """Sets the mods up again, because each game needs its own systems. That also runs a mod's edited code."""
        old = self._game.loaded_mods.mod_setup
        new = set_up_mods(old.named, WORLD_VIEW_MODE, old.view)
        # Python imports a game's own package only once, so its code is still the one that the old fingerprint names.
        of_package = {name: code for name, code in old.fingerprints.items() if name == old.spec.package}
        return replace(new, fingerprints=new.fingerprints | of_package)

    def _regrow(self, new_mods: LoadedMods) -> bool:
        """Grows what the camera sees in a new game, and shows that game. Returns False if the world cannot grow."""
        problems = resource(Notices).problems
        try:
            game = _grow_view(new_mods, self._seed)
        except UserError as error:
            self._game.activate()
            problems[_CANNOT_GROW_MESSAGE] = str(error)
            return False
        problems.pop(_CANNOT_GROW_MESSAGE, None)
        self._game = game
        self._show_game(game)
        return True


def _grow_view(loaded: LoadedMods, seed: str) -> Game:
    """Starts a world view with all the tiles that the current game's camera sees, so that no frame shows a gap."""
    old_world = rules().world
    camera = resource(Camera)
    layout = resource(Layout)
    with blame_mods(loaded.mods):
        game = Game.unstarted(loaded, ReplayOrigin(seed=seed, rules=loaded.rules.document))
    try:
        game.play(world_view_plugin.continue_from(old_world, camera, layout), Start())
    except BaseException:
        game.close()
        raise
    return game


def _report_reload(new_mods: LoadedMods) -> None:
    """Tells the player that the rules were reloaded, and warns of mistakes and of code that has not been run."""
    setup = new_mods.mod_setup
    with suppress(UserError):
        edited = [mod.id for mod in new_mods.mods if code_fingerprint(mod) != setup.fingerprints.get(mod.id)]
        tell(f"The code of {edited[0]} has changed. Restart to run it." if edited else "Rules reloaded")
    warnings = [*map(str, find_warnings(new_mods)), fallback_warning(new_mods.rules)]
    for warning in filter(None, warnings):
        tell(warning)


def _rules_unused_by_editor(all_rules: Rules) -> object:
    """Returns the generation rules that the editor ignores: sites, rivers and `[change]` rules with `at_birth`."""
    return all_rules.site, all_rules.rivers, [rule for rule in all_rules.change.values() if rule.at_birth]
