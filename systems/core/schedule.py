"""Puts systems in order, and installs them in esper.

Systems run phase by phase. Within a phase, they obey their `before` and `after` constraints, and otherwise run in the
order in which they were added.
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

# Each system's running time is shown as a moving average. The latest frame has this weight in that average.
_TIME_SMOOTHING = 0.1
# A real-time game that has fallen behind spends at most this long per frame on catching up with its ticks. On a slow
# machine the game then runs slower, but the window still responds.
_CATCH_UP_SECONDS = 0.05


@dataclass
class SystemSlot:
    """A system's named place in the running order.

    Removing a system only sets `system` to None, so that other systems can still name it in `before` and `after`.
    """

    name: str
    system: esper.Processor | None
    phase: Phase
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    # The name of the plugin that added the system.
    owner: str = ""
    # A system with a lower rank runs earlier in its phase, whatever the constraints say. Only undo's systems set this.
    rank: int = 0


FailureHandler = Callable[[SystemSlot, BaseException], None]


@dataclass
class Schedule:
    """The running order of a game's systems: one `SystemSlot` for each, keyed by name, in the order of adding."""

    slots: dict[str, SystemSlot] = field(default_factory=dict)

    def add(self, slot: SystemSlot) -> None:
        if slot.phase not in PHASES:
            raise UserError(f'{slot.name}: there is no phase "{slot.phase}". {suggestion(str(slot.phase), PHASES)}')
        if slot.name in self.slots:
            raise UserError(f"Two systems are named {slot.name}. Rename one, or use app.replace_system.")
        self.slots[slot.name] = slot

    def find_slot(self, name: str, wanted_by: str, mod: str) -> SystemSlot:
        """Returns the slot of the system called `name`, preferring the mod `mod`'s own system of that name.

        Raises a `UserError` if there is no such system. The message names `wanted_by` as the one who asked.
        """
        if f"{mod}:{name}" in self.slots:
            name = f"{mod}:{name}"
        if name in ("DeliverySystem", "CollectionSystem"):
            raise UserError(f"{name} delivers the messages between the phases, and cannot be moved or named.")
        if name not in self.slots:
            raise UserError(f'{wanted_by} names "{name}", which is not a system here. {suggestion(name, self.slots)}')
        return self.slots[name]

    def ordered(self, phases: tuple[Phase, ...]) -> list[SystemSlot]:
        """Returns the slots of these phases' systems in running order, plus DeliverySystem and CollectionSystem."""
        slots = self._sorted([slot for slot in self.slots.values() if slot.phase in phases])
        slots.sort(key=lambda slot: slot.rank)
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
            """Adds `slot` to `placed` after its predecessors. `waiting` is the search path, which reveals a cycle."""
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
    """Lets a real-time game run several ticks in one frame.

    It reruns the systems of "rules" and "generation" until no message is waiting or its time is up. The "render"
    systems then get the events of all those runs at once.
    """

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

    If `playback` is given, each system is timed and the game can be paused. If `on_view_failure` is given too, it
    receives any exception from a system that draws or takes input, and the frame continues.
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
            # Remove the timing wrapper that `_wrap_process` has put over the system's `process` method.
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
        # The system is timed here, because esper's own timing counts only whole milliseconds.
        start = perf_counter() if playback.is_timing else None
        try:
            if not can_pause or playback.running:
                process(dt)
        except (Exception, SystemExit) as error:
            if on_failure is None:
                raise
            on_failure(slot, error)
        if start is not None:
            playback.times[key] += (perf_counter() - start - playback.times[key]) * _TIME_SMOOTHING

    vars(system)["process"] = wrapped
