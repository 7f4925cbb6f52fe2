"""The class `Game`, which starts, plays, saves and loads one game. It needs no window."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, wait
from contextlib import contextmanager
from dataclasses import is_dataclass, replace
from itertools import count
from pathlib import Path
from types import ModuleType
from typing import Self

import esper

from components import Command, Ending, Start, Turn
from components.errors import UserError, suggestion
from components.messages import LayTiles, ReloadRules
from components.resources import DrawnMap, Draws, Seed
from components.rules import Rules
from components.ui.camera import LAYOUTS, Camera
from components.ui.input import RawInput
from components.ui.settings import Progress, Settings
from components.ui.view_state import Playback
from game.bots import run_bot
from game.maps.text_map import format_text_map, parse_text_map
from game.mods.loading import LoadedMods, ModList, read_rules, set_up_mods
from game.mods.media import find_sounds, load_theme
from game.mods.mod_code import ModError, blame_mods, raise_if_from_mod
from game.saves.command_log import CommandLog
from game.saves.encoding import DecodeError, Decoder, Encoder
from game.saves.migrations import VERSION
from game.saves.packing import Deferred, Json, pack_as_array, unpack
from game.saves.save_file import (
    ReplayOrigin,
    SavedState,
    SaveFile,
    SaveSlot,
    SaveSummary,
    current_caption,
    read_save,
    serialize_save,
)
from game.saves.saved_rules import decoder_for, describe_changes_since_save, has_changed_since_save, load_mods_of_save
from game.saves.snapshot import restore_world, snapshot_world
from game.spec import EDITOR_MODE, HEXFARER, TITLE_MODE, GameSpec, normalize_seed, set_current_spec
from systems import has_resource, mark_revealed, resource, rules, send, set_resource, try_resource
from systems.core.app import Plugin
from systems.core.messages import MessageQueue
from systems.core.resources import Cache
from systems.core.schedule import PHASES, PLAY_PHASES, FailureHandler, install_systems
from systems.core.tiles import Tiles
from systems.generation.endless import EndlessWorld, activate_rules

_MAX_FRAMES_TO_SETTLE = 20_000
_MAX_SEED_LENGTH_IN_SUMMARY = 60
_MAX_SUMMARY_LENGTH = 300
_world_numbers = count(1)


class Game:
    """A running game: an esper world of its own, with the systems of the plugins and mods in it.

    A `Game` needs no window, so use it to test your rules, or to play from a script:

    >>> from components import PassTurn, Turn
    >>> from systems import resource
    >>> with Game(seed=7, mode="sandbox") as game:
    ...     game.play(PassTurn())
    ...     resource(Turn).number
    2

    The constructor starts a new game, and returns when the `Start` command and all its effects have been processed.

    - `seed` is any integer or text. The same seed, rules and commands always give the same game.
    - `mods` lists the mods to load, each as a path or as the name of a bundled or installed mod. Later mods win.
    - `mode` is a mode of the spec or of a mod, `"sandbox"` for the editor, or `"world"` for the world view. The
      default is the first mode of the last mod that declares modes, or else the spec's first mode.
    - `setup` lists commands that are played before `Start`, such as the player's choice of a party.
    - `spec` says which game this is. Pass your own `GameSpec` to run a game of your own.
    - `view` has the plugins that draw the game and take input, and is for the engine's own use.
    - `run_code=False` loads the mods' rules without running their Python.

    Several games can be open at once. esper, and functions such as `resource` and `terrain_at`, work on the game
    that was created or used last (see `activate`). A `with` block closes the game at its end.
    """

    notes: list[str]
    """For a loaded game, the messages that tell the player how the rules or the code differ from the save's."""

    loaded_mods: LoadedMods
    """For the engine's own use. The game's App, rules and mods."""

    slot: SaveSlot
    """For the engine's own use. The file to which the game is saved."""

    on_view_failure: FailureHandler | None
    """For the engine's own use. The function to call when a system that draws or takes input raises an exception."""

    pending_autosave: Future[None] | None = None
    """For the engine's own use. An autosave that another thread may still be writing."""

    _uninstall_systems: Callable[[], None]

    def __init__(
        self,
        seed: int | str = 0,
        mods: ModList = (),
        mode: str | None = None,
        setup: Sequence[Command] = (),
        spec: GameSpec = HEXFARER,
        *,
        view: Mapping[str, Plugin] | None = None,
        run_code: bool = True,
    ) -> None:
        set_current_spec(spec)
        loaded = read_rules(set_up_mods(mods, mode, view or {}, run_code=run_code))
        origin = ReplayOrigin(seed=normalize_seed(seed), rules=loaded.rules.document)
        with self._create_world(loaded, origin):
            self._start(setup)

    @classmethod
    def from_picture(
        cls,
        picture: str,
        legend: Mapping[str, str],
        mods: ModList = (),
        *,
        seed: int | str = 0,
        mode: str = EDITOR_MODE,
        spec: GameSpec = HEXFARER,
    ) -> Self:
        """Starts a game on a small map that is drawn as text. The mode is the sandbox, unless you name another.

        Each letter of `picture` is a tile, and `legend` maps the letters to terrain ids. Put a space between the
        letters, and indent every other row by one space. The first letter is on hex (0, 0). The coordinate q grows to
        the right, and r falls from each row to the row below. The other arguments are those of `Game`.

        >>> from components import HexPos
        >>> from systems import terrain_at
        >>> with Game.from_picture("f f g\\n g g f", {"f": "forest", "g": "grass"}):
        ...     terrain_at(HexPos(0, 0)), terrain_at(HexPos(1, -1))
        ('forest', 'grass')
        """
        return cls(seed, mods, mode, setup=[LayTiles(parse_text_map(picture, legend))], spec=spec)

    @classmethod
    def load(
        cls,
        path: str | Path,
        mods: ModList = (),
        *,
        view: Mapping[str, Plugin] | None = None,
        spec: GameSpec = HEXFARER,
    ) -> Self:
        """Continues a saved game. Raises `UserError` if the save is damaged, or belongs to another `spec`.

        A save holds the rules of its mods, but not their code, so name every mod with code in `mods`. A mod that you
        name replaces the save's copy of that mod. A named mod that is not in the save is applied over the saved rules.

        If the rules or the code then differ from the save's, `notes` lists the differences, and later saves go to a new
        file. `view` is for the engine's own use.
        """
        set_current_spec(spec)
        path = Path(path)
        save = read_save(path)
        as_saved, current = load_mods_of_save(save, path, mods, view or {})
        is_old_format = save.version != VERSION
        game = cls.__new__(cls)
        with game._create_world(as_saved, save.log.origin):
            decoder = decoder_for(save, current)
            game.notes += game.restore(save.state, save.queued, decoder, path)
            game.notes += describe_changes_since_save(save, current)
            game._log.continue_from(save)
            game._packed_setup = Deferred.of(save.setup)
            if is_old_format:
                game._log.restart_from(snapshot_world(game._encoder), 0)
            if has_changed_since_save(save, current) or decoder.converted or decoder.newly_rejected:
                game.notes.append("This goes on in a new save. The one that you opened stays as it was.")
            elif not is_old_format:
                game.slot = SaveSlot(path)
            game.slot.remember_file(path)
            game.switch_rules(current)
            game.settle()
        return game

    def play(self, *commands: Command) -> None:
        """Sends the commands, and runs frames until they and all their effects have been processed.

        This is the usual way to drive a game in a test. It is `send` for each command, followed by `settle`.
        """
        for command in commands:
            self.send(command)
        self.settle()

    def send(self, command: Command) -> None:
        """Queues a command without running a frame. Use it with `step`, to look at the game between frames."""
        self.activate()
        send(command)

    def step(self, dt: float = 1 / 60) -> None:
        """Runs one frame, which processes at most one queued command. `dt` is the frame's length in seconds.

        An exception in a mod's code is raised as a `UserError` that names the mod, the file and the line. After any
        exception in a system, the game can no longer be saved.
        """
        self.activate()
        queue = resource(MessageQueue)
        queue.in_frame = True
        try:
            esper.process(dt)
        except (Exception, SystemExit) as error:
            self._has_failed = True
            queue.in_play_phases = False
            raise_if_from_mod(error, self.loaded_mods.mods)
            mods_with_code = list(self.loaded_mods.mod_setup.modules)
            if mods_with_code and not isinstance(error, UserError):
                raise ModError(mods_with_code, None, None, error) from error
            raise
        finally:
            queue.in_frame = False

    def settle(self) -> None:
        """Runs frames until every queued command, and every event that follows from them, has been processed.

        Raises `UserError` if the systems keep emitting events for 20,000 frames after one command.
        """
        self.activate()
        queue = resource(MessageQueue)
        frames_since_command = 0
        while queue.commands or not queue.settled:
            taken_before = queue.delivered_count
            self.step()
            frames_since_command = frames_since_command + 1 if queue.delivered_count == taken_before else 0
            if frames_since_command > _MAX_FRAMES_TO_SETTLE:
                self._has_failed = True
                raise UserError(f"Play never settles. Events keep coming, such as {[*queue.events, *queue.beats][:3]}")
        esper.clear_dead_entities()

    def play_bot(self, name: str | None = None, most: int | None = None) -> Ending | None:
        """Lets a bot play, and returns the game's `Ending`, or None if the game has not ended.

        `name` is the name that was given to `app.add_bot`, and defaults to the first bot. The bot is asked for a
        command at most `most` times. The default is 5,000 times, or 20,000 in a real-time game, where a `Tick` follows
        each answer. In a game of several sides, the bot plays them all.

            with Game(seed=1, spec=SPEC) as game:
                assert game.play_bot("greedy").cause == "won"
        """
        self.activate()
        with blame_mods(self.loaded_mods.mods):
            return run_bot(name, self.play, most)

    def picture(self, legend: Mapping[str, str]) -> str:
        """Returns the game's tiles as text, in the format that `from_picture` reads.

        `legend` maps letters to terrain ids. A terrain that is not in the legend is drawn as "?".
        """
        self.activate()
        return format_text_map(legend)

    def mod(self, name: str) -> ModuleType:
        """Returns the Python module of a loaded mod, so that a test can use the mod's commands and components.

        `name` is the name of the mod's folder or zip. The module is the mod's file that defines `build`.

            game.play(game.mod("fire").Light(HexPos(0, 0)))
        """
        modules = self.loaded_mods.mod_setup.modules
        if name not in modules:
            raise KeyError(f'No mod with code is named "{name}". {suggestion(name, modules)}')
        return modules[name]

    def save(self, path: str | Path | None = None) -> Path:
        """Processes all queued commands, saves the game, and returns the path of the save.

        Without `path`, the game is saved where it was last loaded or saved, or else in the player's `saves` folder.
        The game's previous save is kept as `NAME.previous.json`. A file that this game did not load or write is never
        overwritten: the save then gets a new name, so use the path that is returned.
        """
        self.settle()
        if self.pending_autosave:
            wait([self.pending_autosave])
        if path is not None and Path(path) != self.slot.path:
            self.slot = SaveSlot(Path(path))
        return self.slot.write(serialize_save(self.snapshot()))

    def activate(self) -> None:
        """Makes this the game on which esper, and functions such as `resource`, work.

        The methods that play, draw or save the game do this for you, so you need it only to switch between games.
        """
        if esper.current_world != self._world:
            if self._world not in esper.list_worlds():
                raise RuntimeError("This game is closed")
            esper.switch_world(self._world)
        set_current_spec(self.loaded_mods.mod_setup.spec)

    def close(self) -> None:
        """Deletes the game's esper world, without saving. Closing a game twice is harmless."""
        if esper.current_world == self._world:
            esper.switch_world("default")
        if self._world in esper.list_worlds():
            esper.delete_world(self._world)

    def __enter__(self) -> Self:
        self.activate()
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @classmethod
    def unstarted(cls, loaded: LoadedMods, origin: ReplayOrigin) -> Self:
        """For the engine's own use. Returns a new game that has processed no command yet, not even `Start`.

        A replay or a simulation begins with such a game, and sends the first commands itself.
        """
        game = cls.__new__(cls)
        with game._create_world(loaded, origin):
            return game

    def new_game_with_same_rules(
        self, mode: str, setup: Sequence[Command], view: Mapping[str, Plugin], seed: str
    ) -> Self:
        """For the engine's own use. Starts a new game with the rules that this game has in memory.

        The rules are not read again, so later edits to the mods' files do not reach the new game.
        """
        self.settle()
        old = self.loaded_mods.mod_setup
        # The mods are set up again, because each game needs its own instances of the systems and resources.
        mod_setup = set_up_mods(old.named, mode, view, in_save=[mod.id for mod in self.loaded_mods.stored])
        mod_setup = replace(mod_setup, modes=old.modes, saved=old.saved, save_path=old.save_path)
        origin = ReplayOrigin(seed=seed, rules=rules().document, retired=rules().retired)
        loaded = replace(self.loaded_mods, mod_setup=mod_setup, rules=Rules(mod_setup.app.schema, origin.rules))
        game = type(self).__new__(type(self))
        with game._create_world(loaded, origin):
            game._start(setup)
        return game

    def setup_commands(self) -> list[Command]:
        """For the engine's own use. Returns the commands that were played before `Start`, such as `LayTiles`.

        When the player asks to play again, the new game is set up with the same commands.
        """
        self.activate()
        classes = {name: saved_class for saved_class, name in self._encoder.names.items()}
        try:
            commands: list[Command] = Decoder(classes).decode(unpack(self._packed_setup.value.tobytes()))
        except DecodeError as error:
            raise UserError(f"This game was set up with a command {error} that the code no longer takes.") from None
        if has_resource(DrawnMap) and not any(isinstance(command, LayTiles) for command in commands):
            raise UserError("This save does not hold its map as it was at the start. Open the map to play it again.")
        return commands

    def switch_rules(self, loaded: LoadedMods) -> None:
        """For the engine's own use. Replaces the game's rules with those in `loaded`, as after a hot reload.

        The new rules are sent as a `ReloadRules` command, so that a replay switches rules at the same moment. Raises
        UserError, and keeps the old rules, if the new ones cannot make a world from this game's seed.
        """
        # The rules are compared as text, because the order of the terrains matters and `==` on dicts ignores order.
        if repr(loaded.rules.document) != repr(self.loaded_mods.rules.document):
            with blame_mods(loaded.mods):
                EndlessWorld(self._log.origin.seed, loaded.rules, loaded.app.passes).check()
            self.send(ReloadRules(loaded.rules.document))
        self.loaded_mods = loaded

    def restore(self, state: SavedState, queued: list[Json], decoder: Decoder, path: Path) -> list[str]:
        """For the engine's own use. Recreates a save's entities and queued commands in the esper world.

        Returns messages for the player about saved data that could not be restored as it was.
        """
        self._encoder.rejected_fields = decoder.rejected_fields
        return restore_world(state, queued, decoder, path)

    @property
    def can_snapshot(self) -> bool:
        """For the engine's own use. Returns whether a save taken right now would lose nothing.

        A save can hold queued commands, and waiting `Beat` events whose classes are registered for saving. Any other
        pending event would be lost.
        """
        queue = resource(MessageQueue)
        beats_can_be_saved = all(is_dataclass(beat) and type(beat) in self._encoder.names for beat in queue.beats)
        return beats_can_be_saved and not (self._has_failed or queue.events or queue.emitted)

    def snapshot(self) -> SaveFile:
        """For the engine's own use. Returns the contents of a save.

        Taking a snapshot is quick, because the slow encoding is deferred until some thread writes the save.
        """
        self.activate()
        if self.loaded_mods.mod_setup.is_world_view:
            raise UserError("The mode world only shows the land, so it cannot be saved.")
        if self._has_failed:
            raise UserError("A system failed part of the way through a frame, so this game cannot be saved.")
        if not self.can_snapshot:
            self.settle()
        state = snapshot_world(self._encoder)
        loaded = self.loaded_mods
        return SaveFile(
            about=self._summary(),
            command=loaded.mod_setup.spec.command,
            mode=loaded.app.mode,
            mods=loaded.stored,
            removed_plugins=list(loaded.app.removed_plugins),
            setup=self._packed_setup,
            state=state,
            queued=[self._encoder.encode(command) for command in resource(MessageQueue).commands],
            log=self._log.to_saved_log(state, self._encoder),
        )

    def save_after_failure(self) -> Path:
        """For the engine's own use. Saves the half-updated game after a system has raised an exception.

        The save goes to a new file, so that the last good save is kept. Returns the new file's path.
        """
        self.activate()
        queue = resource(MessageQueue)
        for messages in (queue.commands, queue.beats, queue.events, queue.emitted):
            messages.clear()
        # The failure may have come while a turn was ending. A fresh Turn keeps the save from resuming that turn's end.
        set_resource(Turn(resource(Turn).number))
        mark_revealed("The game was stopped by an error.")
        self._has_failed = False
        try:
            self._log.restart_from(snapshot_world(self._encoder), queue.delivered_count)
            save = self.snapshot()
        finally:
            self._has_failed = True
        about = SaveSummary(caption=f"After a failure: {save.about.caption}", details=save.about.details, finished=True)
        save = save.model_copy(update={"about": about})
        return SaveSlot.new(self.loaded_mods.app.mode).write(serialize_save(save))

    def open_view(self, settings: Settings) -> None:
        """For the engine's own use. Adds the resources and systems with which a window draws and takes input."""
        self.activate()
        for value in (settings, LAYOUTS[settings.orientation], Camera(), RawInput(), Playback(), load_theme()):
            set_resource(value)
        set_resource(Progress())
        set_resource(self.loaded_mods.pictures)
        set_resource(find_sounds(self.loaded_mods.mods))
        resource(Tiles).has_window = True
        self.reschedule(view=True)

    def reschedule(self, *, view: bool) -> None:
        """For the engine's own use. Installs the App's current systems in esper, in place of those installed before.

        The systems that draw and take input are included only if `view` is true.
        """
        self.activate()
        systems = self.loaded_mods.app.schedule.ordered(PHASES if view else PLAY_PHASES)
        playback = try_resource(Playback) if view else None
        self._uninstall_systems()
        self._uninstall_systems = install_systems(systems, playback, self.on_view_failure)

    def _summary(self) -> SaveSummary:
        """Returns the text that the list of saves shows for this game."""
        caption = current_caption(self.loaded_mods.app.mode)
        seed = self._log.origin.seed[:_MAX_SEED_LENGTH_IN_SUMMARY]
        details = ", ".join([f"World {seed}", *(mod.name for mod in self.loaded_mods.added)])
        return SaveSummary(
            caption=caption.text[:_MAX_SUMMARY_LENGTH], details=details[:_MAX_SUMMARY_LENGTH], finished=caption.finished
        )

    def _start(self, setup: Sequence[Command]) -> None:
        """Plays the `setup` commands and then `Start`, and remembers `setup` so that the game can be played again."""
        # The title screen must open even if its world cannot grow, so its backdrop makes this check itself.
        if self.loaded_mods.app.mode != TITLE_MODE:
            with blame_mods(self.loaded_mods.mods):
                resource(EndlessWorld).check()
        self.play(*setup, Start())
        # The editor cannot be restarted, so its saves omit the setup commands, which can hold a whole map.
        if self.loaded_mods.app.mode != EDITOR_MODE:
            commands = list(setup)
            encoder = self._encoder
            self._packed_setup = Deferred(lambda: pack_as_array(encoder.encode(commands)))

    @contextmanager
    def _create_world(self, loaded: LoadedMods, origin: ReplayOrigin) -> Iterator[None]:
        """Creates the game's esper world, and deletes the world again if the `with` block raises an exception."""
        self.loaded_mods = loaded
        self.on_view_failure = None
        self.slot = SaveSlot.new(loaded.app.mode)
        self.notes = []
        self._has_failed = False
        self._log = CommandLog(origin, loaded.mod_setup.fingerprints)
        self._encoder = Encoder(loaded.app.saved_classes.names)
        self._packed_setup = Deferred(lambda: pack_as_array([]))
        self._uninstall_systems = lambda: None
        self._world = f"hexfarer {next(_world_numbers)}"
        esper.switch_world(self._world)
        try:
            cache = Cache(has_mod_code=bool(loaded.mod_setup.modules))
            esper.create_entity(Seed(origin.seed), MessageQueue(), cache, Tiles(cache), Draws(), *loaded.app.resources)
            # `retired` keeps entries that a reload has removed from the rules, but that the game may still refer to.
            if origin.retired:
                activate_rules(Rules(loaded.app.schema, loaded.rules.document, origin.retired))
            else:
                activate_rules(loaded.rules)
            self.reschedule(view=False)
            yield
        except BaseException:
            self.close()
            raise
