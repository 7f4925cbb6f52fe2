"""Decides when the player's input may send a command, and sends the ticks of a real-time game.

In a turn-based game, a click or a key press that comes before the last command's result has been shown was meant for an
earlier situation, so its commands are dropped. In a real-time game, input is never dropped in this way.
"""

import math
from collections.abc import Iterator

import esper

from components import Clock, Controls, Ending, Menu, Tick
from components.ui.input import ButtonUp, KeyDown, RawEvent, RawInput
from components.ui.view_state import Hotspots, LastClick, Notices, Playback, Pointer
from systems import has_resource, resource, send, try_resource
from systems.core.app import MAX_TICKS_PER_SECOND
from systems.core.messages import MessageQueue
from systems.core.registries import PlayRegistry

_DOUBLE_CLICK_SECONDS = 0.5
_DOUBLE_CLICK_DISTANCE = 6
# A frame that takes longer than this means that the window was idle or minimised, so no ticks are sent for that time.
_MAX_FRAME_SECONDS = 0.5


class InputPacing:
    """Passes the window's events to the input system, and guards against hasty input.

    It makes `send` drop the commands of a click or a key that came before the player could see the last result.
    """

    def __init__(self) -> None:
        # The Clock time of the last change on screen that the player needs time to react to, such as a menu page that
        # opens. The start of a game counts as such a change.
        self._screen_changed_at = 0.0
        self._showing_beats = False
        self._last_modal: str | None = None
        self._last_command_count = 0

    def take_events(self, raw: RawInput) -> Iterator[RawEvent]:
        """Yields the mouse and key events to handle in this frame.

        Afterwards, if the player cannot yet have seen the last result, it makes `send` drop this frame's commands.
        """
        self._track_screen_changes()
        controls = resource(Controls)
        one_intent_per_frame = not _takes_input_at_any_time()
        # In a turn-based game, stop after one key press or click. Later events wait for the next frame, so that they
        # are handled against the updated screen.
        while raw.events and not (one_intent_per_frame and controls.intents):
            # After typing, a button's press waits too, because the panel's buttons do not hold the new text yet.
            if controls.text_edits and _may_press_button(raw.events[0]):
                break
            resource(Clock).stay_awake()
            yield raw.events.pop(0)
        resource(MessageQueue).ignoring_input = bool(controls.intents) and self._is_too_early()

    def screen_is_new(self) -> bool:
        """Returns whether the screen changed so recently that the player cannot have reacted yet.

        The changes that count are a walk, the end of a turn, an attack, and a modal panel that opens or closes.
        """
        notices = try_resource(Notices)
        shown_at = max(self._screen_changed_at, notices.impact if notices else 0)
        reaction_time = resource(PlayRegistry).reaction_time
        return bool(reaction_time and resource(Clock).now < shown_at + reaction_time)

    def _track_screen_changes(self) -> None:
        """Records when the screen last changed, and whether the last click had an effect. Call it once a frame."""
        queue = resource(MessageQueue)
        modal = resource(Hotspots).modal
        page_changed = modal != self._last_modal
        command_taken = queue.delivered_count != self._last_command_count and not _takes_input_at_any_time()
        self._last_modal = modal
        self._last_command_count = queue.delivered_count

        last_click = resource(Pointer).last_click
        if last_click and (page_changed or command_taken):
            last_click.had_effect = True
        # A walk or the end of a turn is shown as a series of `Beat` events. The series is over only when the events
        # that its last Beat caused are done too.
        self._showing_beats = bool(queue.beats) or (self._showing_beats and not queue.settled)
        if self._showing_beats or page_changed:
            self._screen_changed_at = resource(Clock).now

    def _is_too_early(self) -> bool:
        """Returns whether a command that is sent now would act on a situation that the player has not seen."""
        if _takes_input_at_any_time():
            return False
        queue = resource(MessageQueue)
        return bool(queue.commands) or not queue.settled or self.screen_is_new()


def _may_press_button(event: RawEvent) -> bool:
    """Returns whether an event can press a button of a panel with a text field. There, a letter only types."""
    return isinstance(event, ButtonUp) or (isinstance(event, KeyDown) and len(event.key) > 1)


def is_accidental_double_click() -> bool:
    """Records a mouse press, and returns whether it is the unintended second half of a double click.

    That is so if it comes soon after a click on the same spot, and that click has already had an effect, such as
    opening a panel.
    """
    now = resource(Clock).now
    pointer = resource(Pointer)
    previous = pointer.last_click
    pointer.last_click = LastClick(now, pointer.point, on_panel=pointer.over_panel)
    if not (previous and previous.point and pointer.point) or now - previous.time >= _DOUBLE_CLICK_SECONDS:
        return False
    is_near = math.dist(previous.point, pointer.point) <= _DOUBLE_CLICK_DISTANCE
    return is_near and (previous.had_effect or previous.on_panel != pointer.over_panel)


def _takes_input_at_any_time() -> bool:
    """Returns whether commands are accepted even just after the screen changes, as in the editor and in real time."""
    play = resource(PlayRegistry)
    return play.reaction_time is None or bool(play.tick_rates)


class TickSystem(esper.Processor):
    """In a real-time game, sends Tick at the game's rate, except while a menu is open or after the game's Ending."""

    def __init__(self) -> None:
        # The fraction of a tick that is left over from earlier frames.
        self._partial_tick = 0.0

    def process(self, dt: float) -> None:
        rates = resource(PlayRegistry).tick_rates
        if not rates or has_resource(Ending) or resource(Menu).front or resource(Hotspots).modal:
            return
        playback = resource(Playback)
        queue = resource(MessageQueue)
        rate = min(rates[-1](), MAX_TICKS_PER_SECOND)
        if playback.single_step and queue.settled and not queue.commands:
            send(Tick())
        elif rate > 0 and playback.running and not playback.paused:
            resource(Clock).stay_awake()
            # If earlier ticks are still queued, the game cannot keep up, so no ticks are added for this frame.
            if dt <= _MAX_FRAME_SECONDS and Tick() not in queue.commands:
                ticks_due, self._partial_tick = divmod(self._partial_tick + dt * rate, 1)
                for _ in range(int(ticks_due)):
                    send(Tick())
