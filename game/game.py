"""One running world."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Self
from unicodedata import normalize

import esper

from components import Command, Started
from components.camera import LAYOUTS, Camera
from components.raw_input import RawInput
from components.view import Settings
from components.world import Seed
from game.mods.loading import Loadout, load
from game.plugins import Plugin
from game.settings import load_theme
from systems import emit, resource, send, set_resource
from systems.frame.chance import Draws
from systems.frame.mail import Mail
from systems.frame.schedule import PHASES, PLAY_PHASES, Phase
from systems.frame.tiles import Tiles
from systems.generation.reloading import put_in_force

_MOST_FRAMES_TO_SETTLE = 100_000
_world_numbers = count(1)


def seed_text(seed: int | str) -> str:
    """42 and "42" are one seed, and so are the two ways of typing an accent."""
    return normalize("NFC", str(seed).encode(errors="backslashreplace").decode())


class Game:
    """An esper world of its own, with the plugins' systems in it. Every method makes it esper's current one."""

    def __init__(
        self,
        seed: int | str = 0,
        mods: Sequence[str | Path] = (),
        mode: str = "expedition",
        *,
        view: Sequence[Plugin] = (),
    ) -> None:
        self.loadout: Loadout = load(mods, mode, view)
        self._world = f"hexfarer {next(_world_numbers)}"
        self._systems: list[esper.Processor] = []
        self.activate()
        try:
            esper.create_entity(Seed(seed_text(seed)), Mail(), Tiles(), Draws(), *self.loadout.app.resources)
            put_in_force(self.loadout.rules)
            self._run(PLAY_PHASES)
            emit(Started())
            self.settle()
        except BaseException:
            self.close()
            raise

    def activate(self) -> None:
        if esper.current_world != self._world:
            esper.switch_world(self._world)

    def open_view(self, settings: Settings) -> None:
        """Add the input, picking and render phases to each frame."""
        self.activate()
        for value in (
            settings,
            LAYOUTS[settings.orientation],
            Camera(),
            RawInput(),
            load_theme(),
            self.loadout.pictures,
        ):
            set_resource(value)
        self._run(PHASES)

    def send(self, command: Command) -> None:
        self.activate()
        send(command)

    def step(self, dt: float = 1 / 60) -> None:
        """One frame."""
        self.activate()
        esper.process(dt)

    def settle(self) -> None:
        """Step until every command has been taken and nothing more follows from it."""
        self.activate()
        mail = resource(Mail)
        for _ in range(_MOST_FRAMES_TO_SETTLE):
            if mail.settled and not mail.commands:
                return
            self.step()
        raise RuntimeError(f"Play does not settle: events keep coming, such as {[*mail.events, *mail.beats][:3]}")

    def play(self, *commands: Command) -> None:
        """Send commands and settle."""
        for command in commands:
            self.send(command)
        self.settle()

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

    def _run(self, phases: tuple[Phase, ...]) -> None:
        for system in self._systems:
            esper.remove_processor(type(system))
        self._systems = self.loadout.app.schedule.ordered(phases)
        for place, system in enumerate(self._systems):
            esper.add_processor(system, priority=-place)
