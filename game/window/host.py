"""The program in the window: it runs one game at a time, and does what the pages ask.

Here and in its pages, the map formats are imported only when they are wanted, so that the window opens sooner.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from components.errors import UserError
from components.grid import Orientation
from components.resources import DrawnMap, Seed
from components.ui.bindings import Bindings
from components.ui.camera import Camera
from components.ui.menu import Menu, NewGame, PlayAgain, PlayMap, ToTitle, Worlds
from components.ui.raw_input import FocusLost, RawInput
from components.ui.settings import Settings
from components.ui.view_state import Clock, Controls, LastClick, Notices, Pointer
from components.ui.widgets import button
from game.game import Game
from game.mods.loading import default_mode, read_rules, set_up_mods
from game.mods.mod import Mod, find_mod
from game.mods.rules_warnings import startup_warnings
from game.plugins import VIEW_PLUGINS
from game.saves.save_file import SaveError
from game.seeds import seed_or_random
from game.spec import EDITOR_MODE, TITLE_MODE, current_spec
from game.terminal import warn
from game.window.poster_export import PosterExport
from game.window.screens import screens_plugin
from game.window.screens.dialogs import show_message
from game.window.screens.map_pages import export_map, export_path
from game.window.screens.mods_page import enabled_mods, switch_mods, worlds_among
from game.window.screens.requests import BackToEditor, Export, LoadGame, OpenMap, PageData, Quit
from game.window.screens.screens_plugin import refresh_page
from game.window.session import Session
from game.window.settings_file import save_changed_settings
from systems import resource, set_resource, try_resource
from systems.core.app import Plugin
from systems.view.notifications import tell

Beginning = NewGame | PlayAgain | PlayMap | BackToEditor | LoadGame | OpenMap | ToTitle
Request = Beginning | Export | Quit
_QUIT_ANYWAY = button("Quit without saving", Quit(anyway=True))
WINDOW_PLUGINS: dict[str, Plugin] = {**VIEW_PLUGINS, "screens": screens_plugin.build}


class Host:
    """`mods` were named on the command line. They go over those that the settings switch on."""

    def __init__(self, settings: Settings, mods: Sequence[str] = ()) -> None:
        self.spec = current_spec()
        self.settings, self._named = settings, list(mods)
        self.wants_to_quit = False
        # The command line may have said which way up hexes are. Otherwise a world's own rules can.
        self.follows_world_orientation = True
        self._world_orientation: Orientation | None = None
        # The last is in the window. While a map is being played, its editor waits before it, just as it was left.
        self._sessions: list[Session] = []
        self._closed = False
        self._poster: PosterExport | None = None
        self._front: str | None = None
        self._title_mods = settings.mods

    @property
    def _session(self) -> Session:
        return self._sessions[-1]

    @property
    def game(self) -> Game:
        return self._session.game

    @property
    def is_awake(self) -> bool:
        """Whether the next frame could look any different."""
        self.game.activate()
        return bool(resource(RawInput).events) or resource(Clock).now < resource(Clock).awake_until

    @property
    def needs_idle_frames(self) -> bool:
        """Whether it needs a frame now and then, even at rest."""
        return self._session.needs_idle_frames

    def begin(self, request: Beginning, warnings: Sequence[str] = ()) -> None:
        """If the new game cannot begin, or the old one cannot be saved, this raises and the old one goes on."""
        before, notes = self._sessions, list(warnings)
        self._save_all()
        if isinstance(request, BackToEditor) and len(before) > 1:
            self._sessions = before[:1]
            self.game.activate()
            set_resource(self.settings)
            # The keys that were down when it was left came up in another game.
            resource(RawInput).events.append(FocusLost())
        else:
            game, more = self._make(request)
            notes += more
            for note in notes:
                warn(note)
            drawn = try_resource(DrawnMap)
            if isinstance(request, OpenMap | LoadGame) and request.turns and drawn and drawn.orientation:
                self.settings = self.settings.model_copy(update={"orientation": drawn.orientation})
            if not isinstance(request, PlayMap | PlayAgain):
                self._world_orientation = None
                self._turn_as_the_world_is(game)
            waiting = before[-1:] if isinstance(request, PlayMap) else before[:-1] * isinstance(request, PlayAgain)
            self._sessions = [*waiting, Session(game, self.settings, notes)]
        self._front = None
        if before:
            before[-1].game.activate()
            camera, point = resource(Camera), resource(Pointer).point
            for session in set(before) - set(self._sessions):
                session.close()
            self.game.activate()
            resource(Camera).resize(camera.width, camera.height, camera.pixel_ratio)
            resource(Pointer).point = point
            resource(Pointer).last_click = LastClick(resource(Clock).now, point, had_effect=True)
        data, recipe = resource(PageData), self.game.loaded_mods.mod_setup
        data.has_editor, data.modes = len(self._sessions) > 1, recipe.modes
        data.mode = recipe.app.mode if recipe.app.mode in recipe.modes else next(iter(recipe.modes))
        if mods := [mod.id for mod in self.game.loaded_mods.added]:
            resource(Worlds).played = next(iter(worlds_among(mods)), None)
        if isinstance(request, OpenMap) and notes:
            # Guesses at a map's tiles are too much to read in passing.
            resource(Notices).passing.clear()
            show_message("\n".join(notes))
        if isinstance(request, ToTitle):
            self._title_mods = self.settings.mods
            refresh_page("title")
            apps = (set_up_mods((), mode, WINDOW_PLUGINS).app for mode in (EDITOR_MODE, *self.spec.modes))
            resource(Bindings).elsewhere = [binding for app in apps for binding in app.bindings.by_name.values()]

    def poll(self) -> None:
        self._session.poll()
        try:
            if self._poster and self._poster.report():
                self._poster = None
        except UserError as error:
            self._poster = None
            show_message(str(error))

    def frame(self, dt: float) -> None:
        self._session.frame(dt)
        controls, menu = resource(Controls), resource(Menu)
        switch_mods()
        if menu.front != self._front:
            self._front = menu.front
            refresh_page(menu.front)
        self._keep_settings()
        self._turn_as_the_world_is(self.game)
        requests: list[Request] = [action for action, _ in controls.intents if isinstance(action, Request)]
        if menu.front == "title" and self.settings.mods != self._title_mods:
            requests.append(ToTitle())
        if requests:
            self._grant(requests[0])

    def ask_to_quit(self) -> None:
        """As the window's close button does. A game that cannot be saved stays open, and says so."""
        self.game.activate()
        self._grant(Quit())

    def close(self) -> Path | None:
        """Returns the game's save, if it has one. Closing again does nothing."""
        if not self._sessions or self._closed:
            return None
        self._closed = True
        try:
            return self._save_all()
        finally:
            if self._poster:
                self._poster.stop()
            for session in self._sessions:
                session.close()

    def _save_all(self) -> Path | None:
        """Returns the save of the game in the window. An editor that waits may have lost its file meanwhile."""
        path = None
        for session in self._sessions:
            path = session.save()
        return path

    def _grant(self, request: Request) -> None:
        try:
            if isinstance(request, Quit):
                if not request.anyway:
                    self._save_all()
                self.wants_to_quit = True
            elif isinstance(request, Export):
                if not request.poster:
                    tell(f"Exported as {export_map(request.suffix)}")
                elif self._poster:
                    raise UserError("A poster is still being painted. Try again when that is done.")
                else:
                    self._poster = PosterExport(export_path("poster", request.suffix))
                resource(Menu).pages = []
            else:
                self.begin(request)
        except UserError as error:
            self.game.activate()
            if isinstance(error, SaveError) and error.previous:
                show_message(error.reason, button("Open the save before it", LoadGame(error.previous)))
            elif isinstance(request, Quit):
                show_message(f"The game could not be saved. Quit anyway?\n{error}", _QUIT_ANYWAY)
            else:
                show_message(str(error))

    def _make(self, request: Beginning) -> tuple[Game, list[str]]:
        if isinstance(request, PlayMap):
            mode = default_mode(self.game.loaded_mods.mod_setup.named)
            return self.game.new_game_with_same_rules(mode, [request.tiles], WINDOW_PLUGINS, resource(Seed).text), []
        if isinstance(request, PlayAgain):
            seed = resource(Seed).text if request.same_seed else seed_or_random(None)
            return self.game.new_game_with_same_rules(
                self.game.loaded_mods.app.mode, self.game.setup_commands(), WINDOW_PLUGINS, seed
            ), []
        mode = (request.mode or EDITOR_MODE) if isinstance(request, NewGame | OpenMap) else TITLE_MODE
        mods, notes = self._mods_for(mode, request.world if isinstance(request, NewGame) else None)
        seed = seed_or_random(request.seed if isinstance(request, NewGame) else None)
        if isinstance(request, ToTitle):
            try:
                return Game(seed, mods, TITLE_MODE, view=WINDOW_PLUGINS, spec=self.spec, run_code=False), notes
            except UserError:
                notes.append("The mods have a fault: see the Mods page.")
                return Game(seed, (), TITLE_MODE, view=WINDOW_PLUGINS, spec=self.spec), notes
        if isinstance(request, OpenMap):
            from game.maps.map_files import read_map

            drawing = read_map(request.path, read_rules(set_up_mods(mods, mode, {})).rules)
            map_seed = drawing.seed if request.seed is None else request.seed
            game, more = self._make(NewGame(mode, map_seed, (drawing.command(),)))
            return game, more + drawing.notes
        if isinstance(request, LoadGame):
            game = Game.load(request.path, mods, view=WINDOW_PLUGINS, spec=self.spec)
            if (saved_mode := game.loaded_mods.app.mode) not in (EDITOR_MODE, *game.loaded_mods.mod_setup.modes):
                game.close()
                owners = " or ".join(f'"{mod.name}"' for mod in game.loaded_mods.added) or "that added it"
                how = "Switch that on under Mods, or name it with --mod."
                raise UserError(f'This save is of the mode "{saved_mode}", which needs the mod {owners}. {how}')
        else:
            assert isinstance(request, NewGame)
            game = Game(seed, mods, mode, setup=request.setup, view=WINDOW_PLUGINS, spec=self.spec)
        return game, notes + game.notes + startup_warnings(game.loaded_mods)

    def _mods_for(self, mode: str, world: str | None) -> tuple[list[Mod], list[str]]:
        """The world goes first, so that the player's mods change it as they do the usual one."""
        chosen, notes = enabled_mods(self.settings)
        worlds = [layer.mod for layer in worlds_among([world] if world else []).values()]
        # The editor has no mode of a mod's, so there a mod with modes counts only if it was named.
        named = [replace(find_mod(mod), optional=mode != EDITOR_MODE) for mod in self._named]
        return [*worlds, *chosen, *named], notes

    def _turn_as_the_world_is(self, game: Game) -> None:
        """When its rules begin to name an orientation. That is not stored, and a drawn map's own comes first."""
        before, self._world_orientation = self._world_orientation, game.loaded_mods.rules.orientation
        if (
            self._world_orientation in (None, before)
            or not self.follows_world_orientation
            or game.loaded_mods.app.mode == TITLE_MODE
        ):
            return
        if not (try_resource(DrawnMap) or DrawnMap()).orientation:
            self.settings = self.settings.model_copy(update={"orientation": self._world_orientation})
            set_resource(self.settings)

    def _keep_settings(self) -> None:
        before, self.settings = self.settings, resource(Settings)
        if before != self.settings:
            try:
                save_changed_settings(before, self.settings)
            except UserError as error:
                tell(f"The setting was not stored. {error}")
