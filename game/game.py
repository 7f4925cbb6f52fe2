"""One running world."""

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
from components.ui.raw_input import RawInput
from components.ui.settings import Settings
from components.ui.view_state import Playback
from game.bots import new_bot, play_bot
from game.maps.text_map import format_text_map, parse_text_map
from game.mods.loading import LoadedMods, ModList, read_rules, set_up_mods
from game.mods.media import find_sounds
from game.mods.mod_code import ModError, blame_mods, raise_if_from_mod
from game.saves.command_log import CommandLog
from game.saves.encoding import DecodeError, Decoder, Encoder
from game.saves.migrations import VERSION
from game.saves.packing import Deferred, Json, pack_as_array, unpack
from game.saves.save_file import ReplayOrigin, SavedState, SaveFile, SaveSummary, read_save, serialize_save
from game.saves.saved_rules import decoder_for, describe_changes_since_save, has_changed_since_save, load_mods_of_save
from game.saves.slots import SaveSlot, current_caption
from game.saves.snapshot import restore_world, snapshot_world
from game.seeds import normalize_seed
from game.spec import EDITOR_MODE, HEXFARER, GameSpec, set_current_spec
from game.storage.toml_files import load_theme
from systems import has_resource, resource, rules, send, set_resource, try_resource
from systems.core.app import Plugin
from systems.core.messages import MessageQueue
from systems.core.resources import Cache
from systems.core.schedule import PHASES, PLAY_PHASES, FailureHandler, install_systems
from systems.core.tiles import Tiles
from systems.generation.endless import activate_rules

_MOST_FRAMES_TO_SETTLE = 20_000
_world_numbers = count(1)


class Game:
    """An esper world of its own, with the plugins' systems in it. Every method makes it esper's current one.

    `mode` is the usual one unless it is given. `setup` are commands that come before Start.
    `notes` says what differs from the save that it was loaded from.
    """

    loaded_mods: LoadedMods
    slot: SaveSlot
    notes: list[str]
    on_view_failure: FailureHandler | None
    # An autosave that another thread may still be writing.
    pending_autosave: Future[None] | None = None
    _uninstall: Callable[[], None]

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
        loadout = read_rules(set_up_mods(mods, mode, view or {}, run_code=run_code))
        with self._opening(loadout, ReplayOrigin(seed=normalize_seed(seed), rules=loadout.rules.document)):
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
        """A game on a small map that is drawn as text. The first letter is on hex (0, 0)."""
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
        """Continue a save. Each of `mods` takes the place of its saved self, or else goes over the saved rules."""
        set_current_spec(spec)
        path, game = Path(path), cls.__new__(cls)
        save = read_save(path)
        as_saved, today = load_mods_of_save(save, path, mods, view or {})
        with game._opening(as_saved, save.log.origin):
            decoder = decoder_for(save, today)
            game.notes = [
                *game.restore(save.state, save.queued, decoder, path),
                *describe_changes_since_save(save, today),
            ]
            game._log.continue_from(save)
            game._packed_setup = Deferred.of(save.setup)
            if save.version != VERSION:
                game._log.restart_from(snapshot_world(game._encoder), 0)
            if altered := has_changed_since_save(save, today) or bool(decoder.converted or decoder.set_aside):
                game.notes.append("This goes on in a new save. The one that you opened stays as it was.")
            if not altered and save.version == VERSION:
                game.slot = SaveSlot(path)
            game.slot.remember_file(path)
            game.use(today)
            game.settle()
        return game

    @classmethod
    def unstarted(cls, loadout: LoadedMods, origin: ReplayOrigin) -> Self:
        """A world in which no command has been taken yet: where a replay begins."""
        game = cls.__new__(cls)
        with game._opening(loadout, origin):
            return game

    def new_game_with_same_rules(
        self, mode: str, setup: Sequence[Command], view: Mapping[str, Plugin], seed: str
    ) -> Self:
        """A new game with this one's mods and rules, whatever the mods' files say by now."""
        self.settle()
        old, game = self.loaded_mods.mod_setup, type(self).__new__(type(self))
        fresh = set_up_mods(old.named, mode, view, in_save=[mod.id for mod in self.loaded_mods.stored])
        recipe = replace(fresh, modes=old.modes, saved=old.saved, save_path=old.save_path)
        origin = ReplayOrigin(seed=seed, rules=rules().document, retired=rules().retired)
        with game._opening(
            replace(self.loaded_mods, mod_setup=recipe, rules=Rules(recipe.app.schema, origin.rules)), origin
        ):
            game._start(setup)
        return game

    def setup_commands(self) -> list[Command]:
        """The commands that came before Start, with which the same game can begin again."""
        self.activate()
        classes = {name: kind for kind, name in self._encoder.names.items()}
        try:
            commands: list[Command] = Decoder(classes).decode(unpack(self._packed_setup.value.tobytes()))
        except DecodeError as kind:
            raise UserError(f"This game was set up with a command {kind} that the code no longer takes.") from None
        if has_resource(DrawnMap) and not any(isinstance(command, LayTiles) for command in commands):
            raise UserError("This save does not hold its map as it was at the start. Open the map to play it again.")
        return commands

    def restore(self, state: SavedState, queued: list[Json], decoder: Decoder, path: Path) -> list[str]:
        self._encoder.aside = decoder.aside
        return restore_world(state, queued, decoder, path)

    def activate(self) -> None:
        if esper.current_world != self._world:
            if self._world not in esper.list_worlds():
                raise RuntimeError("This game is closed")
            esper.switch_world(self._world)
        set_current_spec(self.loaded_mods.mod_setup.spec)

    def send(self, command: Command) -> None:
        self.activate()
        send(command)

    def step(self, dt: float = 1 / 60) -> None:
        """One frame."""
        self.activate()
        mail = resource(MessageQueue)
        mail.in_frame = True
        try:
            esper.process(dt)
        except (Exception, SystemExit) as error:
            self._intact = False
            mail.playing = False
            raise_if_from_mod(error, self.loaded_mods.mods)
            if (suspects := list(self.loaded_mods.mod_setup.modules)) and not isinstance(error, UserError):
                raise ModError(suspects, None, None, error) from error
            raise
        finally:
            mail.in_frame = False

    def settle(self) -> None:
        """Step until every command has been taken and nothing more follows from it."""
        self.activate()
        mail = resource(MessageQueue)
        frames = 0
        while mail.commands or not mail.settled:
            taken_before = mail.taken_count
            self.step()
            frames = frames + 1 if mail.taken_count == taken_before else 0
            if frames > _MOST_FRAMES_TO_SETTLE:
                self._intact = False
                raise UserError(f"Play never settles. Events keep coming, such as {[*mail.events, *mail.beats][:3]}")
        esper.clear_dead_entities()

    def play(self, *commands: Command) -> None:
        """Send commands and settle."""
        for command in commands:
            self.send(command)
        self.settle()

    def play_bot(self, name: str | None = None, most: int | None = None) -> Ending | None:
        """Have a bot play until the game ends, or it has been asked `most` times. In real time, a tick follows each."""
        self.activate()
        with blame_mods(self.loaded_mods.mods):
            return play_bot(new_bot(name), self.play, most)

    def picture(self, legend: Mapping[str, str]) -> str:
        """The grown tiles, drawn as `from_picture` reads them."""
        self.activate()
        return format_text_map(legend)

    def mod(self, name: str) -> ModuleType:
        """A mod's Python, for its commands and components."""
        modules = self.loaded_mods.mod_setup.modules
        if name not in modules:
            raise KeyError(f'No mod with code is named "{name}". {suggestion(name, modules)}')
        return modules[name]

    def use(self, loadout: LoadedMods) -> None:
        """Change to rules that were read afresh. It is a command like any other, so a replay repeats it."""
        # Compared as text, since the order of terrains matters and dicts ignore it.
        if repr(loadout.rules.document) != repr(self.loaded_mods.rules.document):
            self.send(ReloadRules(loadout.rules.document))
        self.loaded_mods = loadout

    def snapshot(self) -> SaveFile:
        """All that a save holds. Taking it is quick: the slow part is left for whoever writes it, in any thread."""
        self.activate()
        if not self._intact:
            raise UserError("A system failed part of the way through a frame, so this game cannot be saved.")
        if not self.can_snapshot:
            self.settle()
        state, loadout = snapshot_world(self._encoder), self.loaded_mods
        caption = current_caption(loadout.app.mode)
        details = ", ".join([f"Seed {self._log.origin.seed[:60]}", *(mod.name for mod in loadout.added)])
        return SaveFile(
            about=SaveSummary(caption=caption.text[:300], details=details[:300], finished=caption.finished),
            command=loadout.mod_setup.spec.command,
            mode=loadout.app.mode,
            mods=loadout.stored,
            removed_plugins=list(loadout.app.removed_plugins),
            setup=self._packed_setup,
            state=state,
            queued=[self._encoder.encode(command) for command in resource(MessageQueue).commands],
            log=self._log.up_to(state, self._encoder),
        )

    @property
    def can_snapshot(self) -> bool:
        """Whether a save could hold all that is under way. It holds beats and commands, but no events."""
        mail = resource(MessageQueue)
        beats_fit = all(is_dataclass(beat) and type(beat) in self._encoder.names for beat in mail.beats)
        return self._intact and beats_fit and not (mail.events or mail.emitted)

    def save_after_failure(self) -> Path:
        """After a system has failed: saves the world as that left it, in a file of its own."""
        self.activate()
        mail, self._intact = resource(MessageQueue), True
        for waiting in (mail.commands, mail.beats, mail.events, mail.emitted):
            waiting.clear()
        set_resource(Turn(resource(Turn).number))
        try:
            self._log.restart_from(snapshot_world(self._encoder), mail.taken_count)
            save = self.snapshot()
        finally:
            self._intact = False
        about = SaveSummary(caption=f"After a failure: {save.about.caption}", details=save.about.details, finished=True)
        return SaveSlot.new(self.loaded_mods.app.mode).write(serialize_save(save.model_copy(update={"about": about})))

    def save(self, path: str | Path | None = None) -> Path:
        """To `path`, or else to where it was loaded from or last saved. The save before is kept beside it."""
        self.settle()
        if self.pending_autosave:
            wait([self.pending_autosave])
        if path is not None and Path(path) != self.slot.path:
            self.slot = SaveSlot(Path(path))
        return self.slot.write(serialize_save(self.snapshot()))

    def open_view(self, settings: Settings) -> None:
        """Add the input, picking and render phases to each frame."""
        self.activate()
        for value in (settings, LAYOUTS[settings.orientation], Camera(), RawInput(), Playback(), load_theme()):
            set_resource(value)
        set_resource(self.loaded_mods.pictures)
        set_resource(find_sounds(self.loaded_mods.mods))
        resource(Tiles).has_window = True
        self.reschedule(view=True)

    def reschedule(self, *, view: bool) -> None:
        """Run the systems that the App has now."""
        self.activate()
        slots = self.loaded_mods.app.schedule.ordered(PHASES if view else PLAY_PHASES)
        self._uninstall()
        self._uninstall = install_systems(slots, try_resource(Playback) if view else None, self.on_view_failure)

    def close(self) -> None:
        if esper.current_world == self._world:
            esper.switch_world("default")
        if self._world in esper.list_worlds():
            esper.delete_world(self._world)

    def __enter__(self) -> Self:
        self.activate()
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _start(self, setup: Sequence[Command]) -> None:
        self.play(*setup, Start())
        # The editor is never begun anew, so its saves need no second copy of the map that it opened.
        if self.loaded_mods.app.mode != EDITOR_MODE:
            commands = list(setup)
            encoder = self._encoder
            self._packed_setup = Deferred(lambda: pack_as_array(encoder.encode(commands)))

    @contextmanager
    def _opening(self, loadout: LoadedMods, origin: ReplayOrigin) -> Iterator[None]:
        """Make the world, and take it away again if the game cannot begin."""
        self.loaded_mods, self._intact = loadout, True
        self._log = CommandLog(origin, loadout.mod_setup.fingerprints)
        self._encoder = Encoder(loadout.app.saved_classes.names)
        self._packed_setup = Deferred(lambda: pack_as_array([]))
        self.on_view_failure = None
        self.slot = SaveSlot.new(loadout.app.mode)
        self.notes = []
        self._world = f"hexfarer {next(_world_numbers)}"
        self._uninstall = lambda: None
        esper.switch_world(self._world)
        try:
            cache = Cache()
            esper.create_entity(Seed(origin.seed), MessageQueue(), cache, Tiles(cache), Draws(), *loadout.app.resources)
            activate_rules(
                Rules(loadout.app.schema, loadout.rules.document, origin.retired) if origin.retired else loadout.rules
            )
            self.reschedule(view=False)
            yield
        except BaseException:
            self.close()
            raise
