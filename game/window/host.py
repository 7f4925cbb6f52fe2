"""The application behind the window. The `Host` runs one game at a time, and `play_in_window` is the entry point.

The modules that read and write map files are imported lazily, so that the window opens sooner.
"""

import gc
import logging
import signal
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from components import Command, Playtest
from components.errors import UserError
from components.grid import Orientation
from components.resources import DrawnMap, Seed
from components.ui.camera import Camera
from components.ui.input import Bindings, FocusLost, RawInput
from components.ui.settings import Settings
from components.ui.view_state import Clock, Controls, LastClick, Menu, Notices, Pointer, Worlds
from components.ui.widgets import NewGame, PlayAgain, PlayMap, ToTitle, button
from components.world_view import EditMap
from game.game import Game
from game.mods.loading import StoredMod, read_rules, resolve_mode, set_up_mods
from game.mods.media import load_icon
from game.mods.mod import Mod, find_mod
from game.mods.rules_warnings import startup_warnings
from game.plugins import VIEW_PLUGINS
from game.saves.save_file import SaveError
from game.spec import EDITOR_MODE, TITLE_MODE, WORLD_VIEW_MODE, current_spec, seed_or_random
from game.terminal import own_command, say, shell_command, warn
from game.toml_files import load_settings_or_defaults, save_changed_settings
from game.window import screens_plugin
from game.window.dialogs import (
    BackToEditor,
    Export,
    LoadGame,
    OpenMap,
    PageData,
    PosterExport,
    Quit,
    export_map,
    new_export_path,
    show_message,
)
from game.window.mods_page import apply_mod_requests, enabled_mods, read_world_mods
from game.window.progress_store import ProgressStore
from game.window.screens_plugin import refresh_page
from game.window.session import Session
from systems import resource, set_resource, try_resource
from systems.core.app import Plugin
from systems.view.presentation import tell

# The menu requests that make the window switch from the current game to another game.
StartRequest = NewGame | PlayAgain | PlayMap | EditMap | BackToEditor | LoadGame | OpenMap | ToTitle
Request = StartRequest | Export | Quit

WINDOW_PLUGINS: dict[str, Plugin] = {**VIEW_PLUGINS, "screens": screens_plugin.build}


class Host:
    """Starts, saves and closes games, as the menus request. The title screen also runs as a `Game`.

    `mods` are those named on the command line. They are loaded after the mods that the settings enable.
    """

    def __init__(self, settings: Settings, mods: Sequence[str] = ()) -> None:
        self.spec = current_spec()
        self.icon = load_icon()
        self.settings = settings
        self.wants_to_quit = False
        # If true, the rules may switch the window to flat-topped or pointy-topped hexes. --orientation sets this False.
        self.follows_world_orientation = True
        self._command_line_mods = list(mods)
        # The open games. The last session is shown in the window. While the player tests a map from the editor, the
        # list also holds the editor's paused session, in first place.
        self._sessions: list[Session] = []
        self._progress_store = ProgressStore()
        self._is_closed = False
        self._poster: PosterExport | None = None
        self._last_world_orientation: Orientation | None = None
        self._last_front_page: str | None = None
        self._mods_of_title = settings.mods

    @property
    def session(self) -> Session:
        return self._sessions[-1]

    @property
    def game(self) -> Game:
        return self.session.game

    @property
    def is_awake(self) -> bool:
        """True if the next frame could look different from the last, because of input or an animation."""
        self.game.activate()
        return bool(resource(RawInput).events) or resource(Clock).now < resource(Clock).awake_until

    @property
    def needs_idle_frames(self) -> bool:
        """True if the game needs an occasional frame even while nothing on the screen moves."""
        return self.session.needs_idle_frames

    def begin(self, request: StartRequest, warnings: Sequence[str] = ()) -> None:
        """Saves the current game and switches to the one that the request asks for. The player is shown `warnings`.

        Raises UserError, and keeps the current game, if that game cannot be saved or the new game cannot start.
        """
        old_sessions = self._sessions
        all_warnings = list(warnings)
        self._save_all()
        if isinstance(request, BackToEditor) and len(old_sessions) > 1:
            self._resume_editor()
        else:
            game = self._create_game(request, all_warnings)
            for warning in all_warnings:
                warn(warning)
            self._choose_orientation(request, game)
            self._sessions = [*self._sessions_to_keep(request), Session(game, self.settings, all_warnings)]
        self._last_front_page = None
        if old_sessions:
            self._take_over_from(old_sessions, keeps_zoom=isinstance(request, EditMap))
        self._fill_page_data()
        self._progress_store.poll()
        if isinstance(request, OpenMap) and all_warnings:
            # Warnings from opening a map file can be long, so they are shown in a dialog and not as brief notices.
            resource(Notices).short_lived.clear()
            show_message("\n".join(all_warnings))
        if isinstance(request, ToTitle):
            self._prepare_title()

    def mode_meant_by(self, mode: str | None) -> str:
        """Returns the id of the mode that the option --mode means, or the default mode for None."""
        if mode is None:
            return resolve_mode(None, self._command_line_mods)
        return resolve_mode(mode, self._choose_mods(mode, warnings=[]))

    def setup_for_level(self, mode: str, level: int) -> tuple[Command, ...]:
        """Returns the commands that set a new game up on this level. Raises UserError if the mode has no levels."""
        app = set_up_mods(self._choose_mods(mode, warnings=[]), mode, {}).app
        playtest = next((value for value in app.resources if isinstance(value, Playtest)), None)
        if playtest is None:
            raise UserError(f'The mode "{mode}" has no levels, so it takes no --level.')
        return tuple(playtest.setup(None, (), level))

    def poll(self) -> None:
        """Does the work that must go on even while no frame is drawn: saving, hot reload and poster export."""
        self.session.poll()
        self._progress_store.poll()
        try:
            if self._poster and self._poster.poll():
                self._poster = None
        except UserError as error:
            self._poster = None
            show_message(str(error))

    def frame(self, dt: float) -> None:
        """Runs one frame of the game, and then carries out the first request that the menus made in that frame."""
        self.session.frame(dt)
        apply_mod_requests()
        front_page = resource(Menu).front
        if front_page != self._last_front_page:
            self._last_front_page = front_page
            refresh_page(front_page)
        self._store_changed_settings()
        self._progress_store.poll()
        self._follow_world_orientation(self.game)
        requests: list[Request] = [action for action, _ in resource(Controls).intents if isinstance(action, Request)]
        if front_page == "title" and self.settings.mods != self._mods_of_title:
            # The player has enabled or disabled mods. The title screen restarts, because mods can add buttons to it.
            requests.append(ToTitle())
        if requests:
            self._handle_request(requests[0])

    def ask_to_quit(self) -> None:
        """Saves and quits, as for the window's close button. If saving fails, the game stays open and shows why."""
        self.game.activate()
        self._handle_request(Quit())

    def close(self) -> Path | None:
        """Saves and closes all games, and returns the path of the current game's save. A second call does nothing."""
        # The window may still get events, and must not pass them to a closed game.
        self.wants_to_quit = True
        if not self._sessions or self._is_closed:
            return None
        self._is_closed = True
        try:
            path = self._save_all()
            self._progress_store.flush()
            return path
        finally:
            if self._poster:
                self._poster.stop()
            for session in self._sessions:
                session.close()

    def _save_all(self) -> Path | None:
        """Saves every session, and returns the path of the current game's save, if it has one.

        An editor that is paused while its map is tested is saved too, in case its save file was deleted meanwhile.
        """
        path = None
        for session in self._sessions:
            path = session.save()
        return path

    def _handle_request(self, request: Request) -> None:
        """Carries out a menu's request to quit, export or switch games.

        A failure is shown to the player in a dialog.
        """
        try:
            if isinstance(request, Quit):
                if not request.anyway:
                    self._save_all()
                    self._progress_store.flush()
                self.wants_to_quit = True
            elif isinstance(request, Export):
                self._export(request)
            else:
                self.begin(request)
        except UserError as error:
            self.game.activate()
            _show_failed_request(request, error)

    def _export(self, request: Export) -> None:
        """Exports the current map and closes the menus. A poster is slow to paint, so it is made in the background."""
        resource(Menu).pages = []
        if not request.poster:
            export_map(request.suffix)
        elif self._poster:
            raise UserError("A poster is still being painted. Try again when that is done.")
        else:
            self._poster = PosterExport(new_export_path("poster", request.suffix))

    def _resume_editor(self) -> None:
        """Ends the play test of a map, and makes the paused editor the current game again."""
        self._sessions = self._sessions[:1]
        self.game.activate()
        set_resource(self.settings)
        # The editor missed the release of any key that was held when it was paused. FocusLost releases all keys.
        resource(RawInput).events.append(FocusLost())

    def _sessions_to_keep(self, request: StartRequest) -> list[Session]:
        """Returns the sessions that stay open, paused, when the requested game starts.

        Only the map editor's session is ever kept, so that the player can return to it after testing a map.
        """
        if isinstance(request, PlayMap):
            return self._sessions[-1:]
        if isinstance(request, PlayAgain):
            return self._sessions[:-1]
        return []

    def _take_over_from(self, old_sessions: list[Session], keeps_zoom: bool) -> None:
        """Closes the sessions that have ended, and gives the new game the window's size and the pointer's position."""
        old_sessions[-1].game.activate()
        old_camera = resource(Camera)
        point = resource(Pointer).point
        for session in set(old_sessions) - set(self._sessions):
            session.close()
        self.game.activate()
        resource(Camera).resize(old_camera.width, old_camera.height, old_camera.pixel_ratio)
        if keeps_zoom:
            resource(Camera).zoom = old_camera.zoom
        resource(Pointer).point = point
        # If the player double-clicked the button that started this game, the new game must ignore the second click.
        resource(Pointer).last_click = LastClick(resource(Clock).now, point, had_effect=True)

    def _fill_page_data(self) -> None:
        """Gives the new game's menus the data that they show: the game modes, any paused editor, and the world mod."""
        setup = self.game.loaded_mods.mod_setup
        data = resource(PageData)
        data.has_paused_editor = len(self._sessions) > 1
        data.is_world_view = setup.is_world_view
        data.is_editor = setup.app.mode == EDITOR_MODE and not setup.is_world_view
        data.mode_titles = setup.modes
        data.new_game_mode = setup.app.mode if setup.app.mode in setup.modes else next(iter(setup.modes))
        resource(Worlds).played = next((mod.id for mod in self.game.loaded_mods.added if _is_world(mod)), None)

    def _prepare_title(self) -> None:
        """Gives a new title screen its list of saves and its key bindings, and records which mods were enabled."""
        self._mods_of_title = self.settings.mods
        refresh_page("title")
        # The Keys menu page of the title screen lists the key bindings of every game mode, so each mode is built here.
        modes = (WORLD_VIEW_MODE, EDITOR_MODE, *self.spec.modes)
        apps = (set_up_mods((), mode, WINDOW_PLUGINS).app for mode in modes)
        resource(Bindings).of_other_modes = [binding for app in apps for binding in app.bindings.by_name.values()]

    def _create_game(self, request: StartRequest, warnings: list[str]) -> Game:
        """Creates the game that a request asks for, and appends any warnings about that game to `warnings`."""
        match request:
            case PlayMap():
                mode = resolve_mode(None, self.game.loaded_mods.mod_setup.named)
                return self.game.new_game_with_same_rules(mode, [request.tiles], WINDOW_PLUGINS, resource(Seed).text)
            case EditMap():
                seed = resource(Seed).text
                return self.game.new_game_with_same_rules(EDITOR_MODE, [request.tiles], WINDOW_PLUGINS, seed)
            case PlayAgain():
                mode = self.game.loaded_mods.app.mode
                seed = resource(Seed).text if request.same_seed else seed_or_random(None)
                return self.game.new_game_with_same_rules(mode, self.game.setup_commands(), WINDOW_PLUGINS, seed)
            case ToTitle():
                return self._create_title(warnings)
            case OpenMap():
                return self._open_map(request, warnings)
            case LoadGame():
                game = self._load_game(request.path, warnings)
            case _:
                assert isinstance(request, NewGame)
                mode = request.mode or EDITOR_MODE
                mods = self._choose_mods(mode, warnings, request.world)
                seed = seed_or_random(request.seed)
                game = Game(seed, mods, mode, setup=request.setup, view=WINDOW_PLUGINS, spec=self.spec)
        warnings += game.notes + startup_warnings(game.loaded_mods)
        return game

    def _create_title(self, warnings: list[str]) -> Game:
        """Creates the game that runs the title screen, with the mods' rules but without running their code.

        If the mods fail to load, the title screen is created without them, and a warning is appended to `warnings`.
        """
        mods = self._choose_mods(TITLE_MODE, warnings)
        seed = seed_or_random(None)
        try:
            return Game(seed, mods, TITLE_MODE, view=WINDOW_PLUGINS, spec=self.spec, run_code=False)
        except UserError:
            warnings.append("The mods have a fault: see the Mods page.")
            return Game(seed, (), TITLE_MODE, view=WINDOW_PLUGINS, spec=self.spec)

    def _open_map(self, request: OpenMap, warnings: list[str]) -> Game:
        """Creates a game on the request's map file, and appends any warnings about the map to `warnings`."""
        from game.maps.map_files import read_map

        mode = request.mode or EDITOR_MODE
        # Warnings about the mods are dropped here, because creating the game below gives the same ones.
        mods = self._choose_mods(mode, warnings=[])
        map_file = read_map(request.path, read_rules(set_up_mods(mods, mode, {})).rules)
        seed = map_file.seed if request.seed is None else request.seed
        game = self._create_game(NewGame(mode, seed, (map_file.to_command(), *request.setup)), warnings)
        warnings += map_file.notes
        return game

    def _load_game(self, path: Path, warnings: list[str]) -> Game:
        """Loads a save with the enabled mods.

        Raises UserError if the save's game mode needs a mod that is not loaded.
        """
        # The save's game mode is not known yet. Choosing the mods as for the title screen marks them as optional, so a
        # mod that adds other game modes is left out when the save is loaded.
        game = Game.load(path, self._choose_mods(TITLE_MODE, warnings), view=WINDOW_PLUGINS, spec=self.spec)
        mode = game.loaded_mods.app.mode
        if mode not in (EDITOR_MODE, *game.loaded_mods.mod_setup.modes):
            game.close()
            mod_names = " or ".join(f'"{mod.name}"' for mod in game.loaded_mods.added) or "that added it"
            advice = "Switch that on under Mods, or name it with --mod."
            raise UserError(f'This save is of the mode "{mode}", which needs the mod {mod_names}. {advice}')
        return game

    def _choose_mods(self, mode: str, warnings: list[str], world: str | None = None) -> list[Mod]:
        """Returns the mods to load, and appends a warning to `warnings` for each enabled mod that is left out.

        `world` is the id of a mod that the player chose as the world to play in. That mod loads first, so that the
        player's other mods override it.
        """
        settings_mods, left_out = enabled_mods(self.settings)
        warnings += left_out
        world_mods = [parsed.mod for parsed in read_world_mods([world] if world else []).values()]
        # A mod that is marked optional and declares game modes is loaded only in those modes, which never include the
        # editor. A mod from the command line must load in the editor too, so for the editor it is not marked optional.
        # The same holds for the world view.
        is_optional = mode not in (EDITOR_MODE, WORLD_VIEW_MODE)
        named_mods = [replace(find_mod(mod), optional=is_optional) for mod in self._command_line_mods]
        return [*world_mods, *settings_mods, *named_mods]

    def _choose_orientation(self, request: StartRequest, game: Game) -> None:
        """Switches to flat-topped or pointy-topped hexes, if the new game's map file or rules ask for one of them."""
        map_orientation = _drawn_map_orientation()
        if isinstance(request, OpenMap | LoadGame) and request.use_map_orientation and map_orientation:
            self.settings = self.settings.model_copy(update={"orientation": map_orientation})
        if not isinstance(request, PlayMap | PlayAgain | EditMap):
            self._last_world_orientation = None
            self._follow_world_orientation(game)

    def _follow_world_orientation(self, game: Game) -> None:
        """Applies the hex orientation (flat or pointy tops) that the rules ask for, once each time that it changes.

        The orientation of a map file, or one given with --orientation, takes priority. The switch is not stored in the
        settings file, and the player can switch back.
        """
        orientation = game.loaded_mods.rules.orientation
        is_new = orientation not in (None, self._last_world_orientation)
        self._last_world_orientation = orientation
        is_allowed = self.follows_world_orientation and game.loaded_mods.app.mode != TITLE_MODE
        if is_new and is_allowed and not _drawn_map_orientation():
            self.settings = self.settings.model_copy(update={"orientation": orientation})
            set_resource(self.settings)

    def _store_changed_settings(self) -> None:
        """Writes to settings.toml any settings that the player changed in this frame."""
        previous = self.settings
        self.settings = resource(Settings)
        if self.settings != previous:
            try:
                save_changed_settings(previous, self.settings)
            except UserError as error:
                tell(f"The setting was not stored. {error}")


def _is_world(mod: StoredMod) -> bool:
    """Returns whether the game began in this mod's world. For an old save, the installed mod of that id decides."""
    return bool(read_world_mods([mod.id])) if mod.is_world is None else mod.is_world


def _drawn_map_orientation() -> Orientation | None:
    """Returns the hex orientation of the map file on which the game is played, or None if there is none."""
    drawn_map = try_resource(DrawnMap)
    return drawn_map.orientation if drawn_map else None


def _show_failed_request(request: Request, error: UserError) -> None:
    """Shows why a menu request failed, with a button to open the previous save or to quit anyway where that helps."""
    if isinstance(error, SaveError) and error.previous:
        show_message(error.reason, button("Open the save before it", LoadGame(error.previous)))
    elif isinstance(request, Quit):
        quit_button = button("Quit without saving", Quit(anyway=True))
        show_message(f"The game could not be saved. Quit anyway?\n{error}", quit_button)
    else:
        show_message(str(error))


def play_in_window(
    seed: str | None,
    mods: list[str],
    mode: str | None,
    save: Path | None,
    map_file: Path | None,
    level: int | None,
    setting_overrides: dict[str, str],
    verbose: bool,
) -> None:
    """Opens the window on the game that the command line asks for, and returns when the player has quit."""
    if save and (seed is not None or mode or map_file or level is not None):
        raise UserError("A save has its own world, so --load takes no --seed, --mode, --sandbox, --map or --level.")
    settings, warnings = load_settings_or_defaults()
    host = Host(settings.model_copy(update=setting_overrides), mods)
    follows_world_orientation = "orientation" not in setting_overrides
    host.follows_world_orientation = follows_world_orientation
    if save:
        host.begin(LoadGame(save, follows_world_orientation), warnings)
    elif map_file or seed is not None or mods or mode or level is not None:
        mode = host.mode_meant_by(mode)
        if map_file and mode == WORLD_VIEW_MODE:
            raise UserError("The mode world shows generated land, so it takes no --map. Open a map with --sandbox.")
        setup = () if level is None else host.setup_for_level(mode, level)
        on_map = OpenMap(map_file, mode, seed, follows_world_orientation, setup) if map_file else None
        host.begin(on_map or NewGame(mode, seed, setup), warnings)
    else:
        host.begin(ToTitle(), warnings)
    if verbose:
        logging.basicConfig(format="%(message)s")
        logging.getLogger("hexfarer").setLevel(logging.INFO)

    run_window = open_window(host)
    # A collection that visited the objects of the libraries that were just imported would delay a frame.
    gc.freeze()
    _quit_cleanly_on_signals(host)
    try:
        run_window()
    except Exception as error:
        _save_after_crash(host, error)
        raise
    last_save = host.close()
    if last_save:
        _say_how_to_continue(last_save, mods)


def open_window(host: Host) -> Callable[[], None]:
    """Opens the window, and returns the function that runs its event loop. Raises UserError if there is no display."""
    try:
        from game.window.window import GameWindow

        return GameWindow(host).run_until_quit
    # Every Exception is caught, because pyglet raises unrelated classes for a missing display, library or OpenGL 3.3.
    except Exception as error:
        cause = " ".join(str(error).split()) or type(error).__name__
        raise UserError(
            f"{host.spec.name} needs a display with OpenGL 3.3 ({cause}). "
            f"Without one, `{host.spec.command} map -o world.png` draws a world."
        ) from None


def _save_after_crash(host: Host, error: Exception) -> None:
    """Saves whatever can still be saved, and adds a note to `error` that says where the last save is."""
    # After an unknown fault, saving can fail in any way. The first error is the one to report.
    with suppress(Exception):
        last_save = host.close()
        if last_save:
            error.add_note(f"You can continue from the last save, {last_save.name}.")


def _quit_cleanly_on_signals(host: Host) -> None:
    """Makes Ctrl+C, or closing the terminal, quit at the end of the frame, where the game can still be saved."""

    def request_quit(*_: object) -> None:
        host.wants_to_quit = True

    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"):
        if hasattr(signal, name):
            signal.signal(signal.Signals[name], request_quit)


def _say_how_to_continue(save: Path, mods: list[str]) -> None:
    options = ["--load", str(save)]
    for mod in mods:
        options += ["--mod", mod]
    # If the game is quitting because its terminal was closed, printing raises OSError, which is ignored.
    with suppress(OSError):
        say(f"To continue: {shell_command(own_command(), *options)}")
