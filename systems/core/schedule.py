"""Puts systems in order, and installs them in esper.

Systems run by phase. Within a phase, they follow their `before` and `after`, and otherwise the order of adding.
"""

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
# Only these phases may change the game's state, and only they run without a window.
PLAY_PHASES: tuple[Phase, ...] = ("rules", "generation")

# The weight of the latest frame in the running average of a system's time.
_TIME_SMOOTHING = 0.1
# A real-time game spends at most this long in a frame on extra ticks. A slow game then lags, but its window responds.
_CATCH_UP_SECONDS = 0.05


@dataclass
class SystemSlot:
    """A system's named place in the frame. The slot stays when its system is removed, so others can still name it."""

    name: str
    system: esper.Processor | None
    phase: Phase
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    # The name of the plugin that added the system.
    owner: str = ""


FailureHandler = Callable[[SystemSlot, BaseException], None]


@dataclass
class Schedule:
    """A game's system slots by name, in the order in which they were added."""

    slots: dict[str, SystemSlot] = field(default_factory=dict)

    def add(self, slot: SystemSlot) -> None:
        if slot.phase not in PHASES:
            raise UserError(f'{slot.name}: there is no phase "{slot.phase}". {suggestion(str(slot.phase), PHASES)}')
        if slot.name in self.slots:
            raise UserError(f"Two systems are named {slot.name}. Rename one, or use app.replace_system.")
        self.slots[slot.name] = slot

    def find_slot(self, name: str, wanted_by: str, mod: str) -> SystemSlot:
        """Returns the slot that `mod` means by `name`: its own "mod:name" if there is one, and otherwise `name`.

        `wanted_by` says who is asking, for the error message.
        """
        if f"{mod}:{name}" in self.slots:
            name = f"{mod}:{name}"
        if name in ("DeliverySystem", "CollectionSystem"):
            raise UserError(f"{name} delivers the messages between the phases, and cannot be moved or named.")
        if name not in self.slots:
            raise UserError(f'{wanted_by} names "{name}", which is not a system here. {suggestion(name, self.slots)}')
        return self.slots[name]

    def ordered(self, phases: tuple[Phase, ...]) -> list[SystemSlot]:
        """Returns the slots that run in these phases, in order. It adds the message queue's own two systems."""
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
        """Sorts slots topologically, by a depth-first search that places each slot after its predecessors."""
        predecessors = self._find_predecessors(slots)
        placed: dict[str, SystemSlot] = {}

        def place(slot: SystemSlot, waiting: tuple[str, ...]) -> None:
            if slot.name in waiting:
                cycle = (*waiting[waiting.index(slot.name) :], slot.name)
                raise UserError(f"These systems wait for each other: {' after '.join(cycle)}.")
            if slot.name not in placed:
                for predecessor in predecessors[slot.name]:
                    place(predecessor, (*waiting, slot.name))
                placed[slot.name] = slot

        for slot in slots:
            place(slot, ())
        return list(placed.values())

    def _find_predecessors(self, slots: list[SystemSlot]) -> dict[str, list[SystemSlot]]:
        """Returns, for each slot's name, the slots that must run before it."""
        predecessors: dict[str, list[SystemSlot]] = {name: [] for name in self.slots}
        for slot in slots:
            pairs = [(self.find_slot(name, slot.name, slot.owner), slot) for name in slot.after]
            pairs += [(slot, self.find_slot(name, slot.name, slot.owner)) for name in slot.before]
            for first, second in pairs:
                if PHASES.index(first.phase) > PHASES.index(second.phase):
                    raise UserError(
                        f"{first.name} cannot run before {second.name}: "
                        f"the {first.phase} phase comes after the {second.phase} phase."
                    )
                predecessors[second.name].append(first)
        return predecessors


class CatchUpSystem(esper.Processor):
    """In real time, repeats "rules" and "generation" until no message is waiting. The view gets all of the events."""

    def __init__(self, play_systems: list[esper.Processor], playback: Playback) -> None:
        self._play_systems = play_systems
        self._playback = playback

    def process(self, dt: float) -> None:
        queue = resource(MessageQueue)
        deadline = perf_counter() + _CATCH_UP_SECONDS
        events = list(queue.inbox)
        while (queue.commands or not queue.settled) and not self._playback.paused and perf_counter() < deadline:
            esper.clear_dead_entities()
            for system in self._play_systems:
                system.process(dt)
            events += queue.inbox
        queue.inbox = events


def install_systems(
    slots: list[SystemSlot], playback: Playback | None, on_view_failure: FailureHandler | None = None
) -> Callable[[], None]:
    """Adds the slots' systems to the current esper world, and returns a function that removes them again.

    With `playback`, each system is timed and the game can pause. An exception in a view system then goes to
    `on_view_failure`, if that is given, and the frame continues.
    """
    if playback and resource(PlayRegistry).tick_rates:
        slots = _with_catch_up(slots, playback)
    systems = {slot.name: slot.system for slot in slots if slot.system}
    if playback:
        playback.times = {(slot.phase, slot.name): 0 for slot in slots}
    for position, slot in enumerate(slots):
        esper.add_processor(systems[slot.name], priority=-position)
        if playback:
            on_failure = None if slot.phase in PLAY_PHASES else on_view_failure
            _wrap_process(systems[slot.name], slot, playback, on_failure)

    def uninstall() -> None:
        for system in systems.values():
            esper.remove_processor(type(system))
            # This undoes `_wrap_process`.
            vars(system).pop("process", None)

    return uninstall


def _with_catch_up(slots: list[SystemSlot], playback: Playback) -> list[SystemSlot]:
    """Returns the slots with a CatchUpSystem inserted after the last system of "rules" and "generation"."""
    play_systems = [slot.system for slot in slots if slot.phase in PLAY_PHASES and slot.system]
    end_of_play = next(position for position, slot in enumerate(slots, 1) if slot.system is play_systems[-1])
    catch_up = SystemSlot("CatchUpSystem", CatchUpSystem(play_systems, playback), PLAY_PHASES[-1])
    return [*slots[:end_of_play], catch_up, *slots[end_of_play:]]


def _wrap_process(
    system: esper.Processor, slot: SystemSlot, playback: Playback, on_failure: FailureHandler | None
) -> None:
    """Replaces a system's `process` with one that measures its time, obeys a pause and reports exceptions."""
    process = system.process
    key = (slot.phase, slot.name)
    can_pause = slot.phase in PLAY_PHASES and not isinstance(system, CollectionSystem)

    def wrapped(dt: float) -> None:
        # esper has its own timing, but that counts only whole milliseconds.
        start = perf_counter()
        try:
            if playback.running or not can_pause:
                process(dt)
        except (Exception, SystemExit) as error:
            if on_failure is None:
                raise
            on_failure(slot, error)
        playback.times[key] += (perf_counter() - start - playback.times[key]) * _TIME_SMOOTHING

    vars(system)["process"] = wrapped
