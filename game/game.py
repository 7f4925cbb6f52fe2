"""One running world."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from types import ModuleType
from typing import Self

import esper

from components import Command, Start
from components.errors import UserError, suggestion
from components.messages import LayTiles, ReloadRules
from components.ui.camera import LAYOUTS, Camera
from components.ui.raw_input import RawInput
from components.ui.settings import Settings
from components.ui.view_state import Playback
from components.world.world_state import Draws, Seed
from game.maps.text_picture import draw_picture, read_picture
from game.mods.loading import Loadout, prepare, read_rules
from game.mods.mod_code import ModError, raise_if_from_mod
from game.saves.continuing import differences, loadouts_for, new_mods
from game.saves.restoring import restore
from game.saves.save_file import Origin, SaveFile, read_save
from game.saves.slot import Slot
from game.saves.snapshot import take_snapshot
from game.seeds import seed_text
from game.storage.theme_file import load_theme
from systems import resource, send, set_resource, try_resource
from systems.core.app import Plugin
from systems.core.installing import install
from systems.core.mail import Mail
from systems.core.schedule import PHASES, PLAY_PHASES
from systems.core.tiles import Tiles
from systems.generation.reloading import put_in_force

Mods = Sequence[str | Path]
_MOST_FRAMES_TO_SETTLE = 20_000
_world_numbers = count(1)


class Game:
    """An esper world of its own, with the plugins' systems in it. Every method makes it esper's current one.

    `setup` are commands that come before Start. `notes` says what differs from the save that it was loaded from.
    """

    loadout: Loadout
    slot: Slot
    notes: list[str]
    _uninstall: Callable[[], None]

    def __init__(
        self,
        seed: int | str = 0,
        mods: Mods = (),
        mode: str = "expedition",
        *,
        setup: Sequence[Command] = (),
        view: Mapping[str, Plugin] | None = None,
        run_code: bool = True,
    ) -> None:
        loadout = read_rules(prepare(mods, mode, view or {}, run_code=run_code))
        with self._opening(loadout, Origin(seed=seed_text(seed), rules=loadout.rules.document)):
            self.play(*setup, Start())

    @classmethod
    def from_picture(
        cls, picture: str, legend: Mapping[str, str], mods: Mods = (), *, seed: int | str = 0, mode: str = "sandbox"
    ) -> Self:
        """A game on a small map that is drawn as text. The first letter is on hex (0, 0)."""
        return cls(seed, mods, mode, setup=[LayTiles(read_picture(picture, legend))])

    @classmethod
    def load(cls, path: str | Path, mods: Mods = (), *, view: Mapping[str, Plugin] | None = None) -> Self:
        """Continue a save. Its own rules are the base layer, and `mods` go over them."""
        game, save = cls.__new__(cls), read_save(Path(path))
        as_saved, with_mods = loadouts_for(save, Path(path), mods, view or {})
        with game._opening(as_saved, save.origin):
            game.notes = [*restore(save, Path(path)), *differences(save, with_mods)]
            # A mod's rules stay in a save for good, so trying one must leave the run as it was.
            game.slot = Slot(Path(path), loaded=not new_mods(save, with_mods))
            game.use(with_mods)
            game.settle()
        return game

    @classmethod
    def unstarted(cls, loadout: Loadout, origin: Origin) -> Self:
        """A world in which no command has been taken yet: where a replay begins."""
        game = cls.__new__(cls)
        with game._opening(loadout, origin):
            return game

    def activate(self) -> None:
        if esper.current_world != self._world:
            if self._world not in esper.list_worlds():
                raise RuntimeError("This game is closed")
            esper.switch_world(self._world)

    def send(self, command: Command) -> None:
        self.activate()
        send(command)

    def step(self, dt: float = 1 / 60) -> None:
        """One frame."""
        self.activate()
        try:
            esper.process(dt)
        except (Exception, SystemExit) as error:
            self._intact = resource(Mail).playing = False
            raise_if_from_mod(error, self.loadout.mods)
            if (suspects := list(self.loadout.recipe.modules)) and not isinstance(error, UserError):
                raise ModError(suspects, None, None, error) from error
            raise

    def settle(self) -> None:
        """Step until every command has been taken and nothing more follows from it."""
        self.activate()
        mail = resource(Mail)
        taken, frames = len(mail.taken), 0
        while mail.commands or not mail.settled:
            self.step()
            taken, frames = len(mail.taken), frames + 1 if taken == len(mail.taken) else 0
            if frames > _MOST_FRAMES_TO_SETTLE:
                self._intact = False
                raise UserError(f"Play never settles. Events keep coming, such as {[*mail.events, *mail.beats][:3]}")
        esper.clear_dead_entities()

    def play(self, *commands: Command) -> None:
        """Send commands and settle."""
        for command in commands:
            self.send(command)
        self.settle()

    def picture(self, legend: Mapping[str, str]) -> str:
        """The grown tiles, drawn as `from_picture` reads them."""
        self.activate()
        return draw_picture(legend)

    def mod(self, name: str) -> ModuleType:
        """A mod's Python, for its commands and components."""
        modules = self.loadout.recipe.modules
        if name not in modules:
            raise KeyError(f'No mod with code is named "{name}". {suggestion(name, modules)}')
        return modules[name]

    def use(self, loadout: Loadout) -> None:
        """Change to rules that were read afresh. It is a command like any other, so a replay repeats it."""
        # Compared as text, since the order of terrains matters and dicts ignore it.
        if repr(loadout.rules.document) != repr(self.loadout.rules.document):
            self.send(ReloadRules(loadout.rules.document))
        self.loadout = loadout

    def snapshot(self) -> SaveFile:
        """All that a save holds, as it stands between two commands."""
        self.activate()
        if not self._intact:
            raise UserError("A system failed part of the way through a frame, so this game cannot be saved.")
        if not resource(Mail).settled:
            self.settle()
        return take_snapshot(self.loadout, self._origin)

    def save(self, path: str | Path | None = None) -> Path:
        """To `path`, or else to where it was loaded from or last saved. The save before is kept beside it."""
        self.settle()
        if path is not None and Path(path) != self.slot.path:
            self.slot = Slot(Path(path))
        return self.slot.write(self.snapshot())

    def open_view(self, settings: Settings) -> None:
        """Add the input, picking and render phases to each frame."""
        self.activate()
        for value in (settings, LAYOUTS[settings.orientation], Camera(), RawInput(), Playback(), load_theme()):
            set_resource(value)
        set_resource(self.loadout.pictures)
        self.reschedule(view=True)

    def reschedule(self, *, view: bool) -> None:
        """Run the systems that the App has now."""
        self.activate()
        slots = self.loadout.app.schedule.ordered(PHASES if view else PLAY_PHASES)
        self._uninstall()
        self._uninstall = install(slots, try_resource(Playback) if view else None)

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

    @contextmanager
    def _opening(self, loadout: Loadout, origin: Origin) -> Iterator[None]:
        """Make the world, and take it away again if the game cannot begin."""
        self.loadout, self._origin, self._intact = loadout, origin, True
        self.slot = Slot.new(loadout.app.mode)
        self.notes = []
        self._world = f"hexfarer {next(_world_numbers)}"
        self._uninstall = lambda: None
        esper.switch_world(self._world)
        try:
            esper.create_entity(Seed(origin.seed), Mail(), Tiles(), Draws(), *loadout.app.resources)
            put_in_force(loadout.rules)
            self.reschedule(view=False)
            yield
        except BaseException:
            self.close()
            raise
