"""Puts a schedule into the current esper world."""

from collections.abc import Callable
from time import perf_counter

import esper

from components.ui.view_state import Playback
from systems.core.mail import CollectionSystem
from systems.core.schedule import PLAY_PHASES, Slot

OnFailure = Callable[[Slot, BaseException], None]
_SMOOTHING = 0.1


def install(slots: list[Slot], playback: Playback | None, failed: OnFailure | None = None) -> Callable[[], None]:
    """Returns the function that takes them out again.

    With `playback`, systems are timed and play can pause. With `failed`, a frame goes on when a view system raises.
    """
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


def _watch(system: esper.Processor, slot: Slot, playback: Playback, failed: OnFailure | None) -> None:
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
