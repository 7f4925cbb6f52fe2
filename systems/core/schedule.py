"""The order of systems in a frame: by phase, then by named dependencies, then as they were added.
Puts a schedule into the current esper world."""

from collections.abc import Callable
from dataclasses import dataclass, field
from time import perf_counter
from typing import Literal, get_args

import esper

from components.errors import UserError, suggestion
from components.ui.view_state import Playback
from systems.core.messages import CollectionSystem, DeliverySystem, MessageQueue
from systems.core.registries import PlayRegistry
from systems.core.resources import resource

Phase = Literal["input", "picking", "rules", "generation", "render"]
PHASES: tuple[Phase, ...] = get_args(Phase)
PLAY_PHASES: tuple[Phase, ...] = ("rules", "generation")


@dataclass
class SystemSlot:
    """A named place in the frame. It outlasts its system, so that others can still be ordered by it."""

    name: str
    system: esper.Processor | None
    phase: Phase
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    owner: str = ""


@dataclass
class Schedule:
    slots: dict[str, SystemSlot] = field(default_factory=dict)

    def add(self, slot: SystemSlot) -> None:
        if slot.phase not in PHASES:
            raise UserError(f'{slot.name}: there is no phase "{slot.phase}". {suggestion(str(slot.phase), PHASES)}')
        if slot.name in self.slots:
            raise UserError(f"Two systems are named {slot.name}. Rename one, or use app.replace_system.")
        self.slots[slot.name] = slot

    def named(self, name: str, wanted_by: str, mod: str) -> SystemSlot:
        """A system whose name was taken is "mod:Name". By a bare name, a mod means its own if it has one."""
        name = f"{mod}:{name}" if f"{mod}:{name}" in self.slots else name
        if name in ("DeliverySystem", "CollectionSystem"):
            raise UserError(f"{name} carries the mail around the play phases, and cannot be moved or named.")
        if name not in self.slots:
            raise UserError(f'{wanted_by} names "{name}", which is not a system here. {suggestion(name, self.slots)}')
        return self.slots[name]

    def ordered(self, phases: tuple[Phase, ...]) -> list[SystemSlot]:
        """The filled slots of these phases in running order, with the mail around the play phases."""
        slots = self._sorted([slot for slot in self.slots.values() if slot.phase in phases])
        running = []
        for phase in phases:
            if phase == "rules":
                running.append(SystemSlot("DeliverySystem", DeliverySystem(), phase))
            running += [slot for slot in slots if slot.phase == phase and slot.system]
            if phase == "generation":
                running.append(SystemSlot("CollectionSystem", CollectionSystem(), phase))
        return running

    def _sorted(self, slots: list[SystemSlot]) -> list[SystemSlot]:
        earlier: dict[str, list[SystemSlot]] = {name: [] for name in self.slots}
        for slot in slots:
            pairs = [(self.named(name, slot.name, slot.owner), slot) for name in slot.after]
            pairs += [(slot, self.named(name, slot.name, slot.owner)) for name in slot.before]
            for first, second in pairs:
                if PHASES.index(first.phase) > PHASES.index(second.phase):
                    raise UserError(
                        f"{first.name} cannot run before {second.name}: "
                        f"the {first.phase} phase comes after the {second.phase} phase."
                    )
                earlier[second.name].append(first)

        placed: dict[str, SystemSlot] = {}

        def place(slot: SystemSlot, waiting: tuple[str, ...]) -> None:
            if slot.name in waiting:
                cycle = (*waiting[waiting.index(slot.name) :], slot.name)
                raise UserError(f"These systems wait for each other: {' after '.join(cycle)}.")
            if slot.name not in placed:
                for other in earlier[slot.name]:
                    place(other, (*waiting, slot.name))
                placed[slot.name] = slot

        for slot in slots:
            place(slot, ())
        return list(placed.values())


FailureHandler = Callable[[SystemSlot, BaseException], None]
_SMOOTHING = 0.1
# Rules that need longer than this in a frame slow the game down, and the window stays alive.
_CATCH_UP_SECONDS = 0.05


class CatchUpSystem(esper.Processor):
    """In real time, runs the play phases again until the Mail is settled. The view gets all of their events."""

    def __init__(self, play: list[esper.Processor], playback: Playback) -> None:
        self._play, self._playback = play, playback

    def process(self, dt: float) -> None:
        mail, deadline = resource(MessageQueue), perf_counter() + _CATCH_UP_SECONDS
        events = list(mail.inbox)
        while (mail.commands or not mail.settled) and not self._playback.paused and perf_counter() < deadline:
            esper.clear_dead_entities()
            for system in self._play:
                system.process(dt)
            events += mail.inbox
        mail.inbox = events


def install_systems(
    slots: list[SystemSlot], playback: Playback | None, failed: FailureHandler | None = None
) -> Callable[[], None]:
    """Returns the function that takes them out again.

    With `playback`, systems are timed and play can pause. With `failed`, a frame goes on when a view system raises.
    """
    if playback and resource(PlayRegistry).tick_rates:
        play = [slot.system for slot in slots if slot.phase in PLAY_PHASES and slot.system]
        end = next(place for place, slot in enumerate(slots, 1) if slot.system is play[-1])
        slots = [
            *slots[:end],
            SystemSlot("CatchUpSystem", CatchUpSystem(play, playback), PLAY_PHASES[-1]),
            *slots[end:],
        ]
    systems = {slot.name: slot.system for slot in slots if slot.system}
    if playback:
        playback.times = {(slot.phase, slot.name): 0 for slot in slots}
    for place, slot in enumerate(slots):
        esper.add_processor(systems[slot.name], priority=-place)
        if playback:
            _watch(systems[slot.name], slot, playback, None if slot.phase in PLAY_PHASES else failed)

    def uninstall() -> None:
        for system in systems.values():
            esper.remove_processor(type(system))
            vars(system).pop("process", None)

    return uninstall


def _watch(system: esper.Processor, slot: SystemSlot, playback: Playback, failed: FailureHandler | None) -> None:
    # esper's own timed_process counts whole milliseconds only.
    process, key = system.process, (slot.phase, slot.name)
    pauses = slot.phase in PLAY_PHASES and not isinstance(system, CollectionSystem)

    def timed(dt: float) -> None:
        start = perf_counter()
        try:
            if playback.running or not pauses:
                process(dt)
        except (Exception, SystemExit) as error:
            if failed is None:
                raise
            failed(slot, error)
        playback.times[key] += (perf_counter() - start - playback.times[key]) * _SMOOTHING

    vars(system)["process"] = timed
