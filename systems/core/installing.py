"""Puts a schedule into the current esper world."""

from collections.abc import Callable
from time import perf_counter

import esper

from components.ui.view_state import Playback
from systems.core.mail import CollectionSystem, Mail
from systems.core.registries import PlayRules
from systems.core.resources import resource
from systems.core.schedule import PLAY_PHASES, Slot

OnFailure = Callable[[Slot, BaseException], None]
_SMOOTHING = 0.1
# Rules that need longer than this in a frame slow the game down, and the window stays alive.
_CATCH_UP_SECONDS = 0.05


class CatchUpSystem(esper.Processor):
    """In real time, runs the play phases again until the Mail is settled. The view gets all of their events."""

    def __init__(self, play: list[esper.Processor], playback: Playback) -> None:
        self._play, self._playback = play, playback

    def process(self, dt: float) -> None:
        mail, deadline = resource(Mail), perf_counter() + _CATCH_UP_SECONDS
        events = list(mail.inbox)
        while (mail.commands or not mail.settled) and not self._playback.paused and perf_counter() < deadline:
            esper.clear_dead_entities()
            for system in self._play:
                system.process(dt)
            events += mail.inbox
        mail.inbox = events


def install(slots: list[Slot], playback: Playback | None, failed: OnFailure | None = None) -> Callable[[], None]:
    """Returns the function that takes them out again.

    With `playback`, systems are timed and play can pause. With `failed`, a frame goes on when a view system raises.
    """
    if playback and resource(PlayRules).tick_rates:
        play = [slot.system for slot in slots if slot.phase in PLAY_PHASES and slot.system]
        end = next(place for place, slot in enumerate(slots, 1) if slot.system is play[-1])
        slots = [*slots[:end], Slot("CatchUpSystem", CatchUpSystem(play, playback), PLAY_PHASES[-1]), *slots[end:]]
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
