"""Decides whether the player has been shown the position that an input would act on.
Real time: turns the seconds that pass into commands."""

import math
from collections.abc import Iterator

import esper

from components import Clock, Controls, Ending, Menu, Tick
from components.ui.raw_input import RawEvent, RawInput
from components.ui.view_state import Hotspots, LastClick, Notices, Playback, Pointer
from systems import has_resource, resource, send, try_resource
from systems.core.app import MAX_TICKS_PER_SECOND
from systems.core.messages import MessageQueue
from systems.core.registries import PlayRegistry

_DOUBLE_CLICK_SECONDS = 0.5
_DOUBLE_CLICK_DISTANCE = 6


def takes_input_at_any_time() -> bool:
    """The editor and games in real time never stand still for the player, so no input of theirs comes too early."""
    play = resource(PlayRegistry)
    return play.reaction_time is None or bool(play.tick_rates)


def is_stray_click() -> bool:
    """Notes a press of a mouse button. Returns whether it repeats a click that has changed what it would mean."""
    now = resource(Clock).now
    pointer = resource(Pointer)
    first = pointer.last_click
    pointer.last_click = LastClick(now, pointer.point, on_panel=pointer.over_panel)
    if not (first and first.point and pointer.point) or now - first.time >= _DOUBLE_CLICK_SECONDS:
        return False
    is_near = math.dist(first.point, pointer.point) <= _DOUBLE_CLICK_DISTANCE
    return is_near and (first.had_effect or first.on_panel != pointer.over_panel)


class InputPacing:
    """Input that was given before a result could be seen was meant for the position before, so it is ignored."""

    def __init__(self) -> None:
        # When the screen last changed in a way that the player has to take in. A new game counts as such a change.
        self._changed_at = 0.0
        self._showing_beats = False
        self._modal: str | None = None
        self._commands_taken = 0

    def take_events(self, raw: RawInput) -> Iterator[RawEvent]:
        """Yields the events to handle in this frame. Commands that they lead to too early are then dropped."""
        self._watch()
        controls = resource(Controls)
        one_at_a_time = not takes_input_at_any_time()
        # The events after a press wait for the next frame, which shows what the press did.
        while raw.events and not (one_at_a_time and controls.intents):
            resource(Clock).stay_awake()
            yield raw.events.pop(0)
        resource(MessageQueue).ignoring_input = bool(controls.intents) and self._is_too_early()

    def _watch(self) -> None:
        mail = resource(MessageQueue)
        modal = resource(Hotspots).modal
        page_changed = modal != self._modal
        command_taken = mail.taken_count != self._commands_taken and not takes_input_at_any_time()
        self._modal = modal
        self._commands_taken = mail.taken_count

        last_click = resource(Pointer).last_click
        if last_click and (page_changed or command_taken):
            last_click.had_effect = True
        # A walk or the end of a turn goes on in beats, and its last events follow the last beat.
        self._showing_beats = bool(mail.beats) or (self._showing_beats and not mail.settled)
        if self._showing_beats or page_changed:
            self._changed_at = resource(Clock).now

    def _is_too_early(self) -> bool:
        """Whether a command that was asked for now would act on a position that the player has not seen."""
        if takes_input_at_any_time():
            return False
        mail = resource(MessageQueue)
        return bool(mail.commands) or not mail.settled or self.screen_is_new()

    def screen_is_new(self) -> bool:
        """Whether the player has yet to take in a page, a walk, a turn or a blow."""
        notices = try_resource(Notices)
        shown_at = max(self._changed_at, notices.impact if notices else 0)
        reaction_time = resource(PlayRegistry).reaction_time
        return bool(reaction_time and resource(Clock).now < shown_at + reaction_time)


# A longer frame comes only while the window rests, as when it is minimised.
_LONGEST_FRAME = 0.5


class TickSystem(esper.Processor):
    """Reads the rate of ticks. Sends Tick and keeps the window awake, unless a menu is open or the game is over."""

    def __init__(self) -> None:
        self._owed = 0.0

    def process(self, dt: float) -> None:
        rates = resource(PlayRegistry).tick_rates
        if not rates or has_resource(Ending) or resource(Menu).front or resource(Hotspots).modal:
            return
        playback, mail, rate = resource(Playback), resource(MessageQueue), min(rates[-1](), MAX_TICKS_PER_SECOND)
        if playback.single_step and mail.settled and not mail.commands:
            send(Tick())
        elif rate > 0 and playback.running and not playback.paused:
            resource(Clock).stay_awake()
            # Time that the rules cannot keep up with is dropped.
            if dt <= _LONGEST_FRAME and Tick() not in mail.commands:
                due, self._owed = divmod(self._owed + dt * rate, 1)
                for _ in range(int(due)):
                    send(Tick())
