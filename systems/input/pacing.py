"""Decides whether the player has been shown the position that an input would act on."""

import math

from components.ui.raw_input import ButtonDown
from components.ui.view_state import Clock, Hotspots
from systems import resource
from systems.core.mail import Mail
from systems.core.registries import PlayRules

_DOUBLE_CLICK_SECONDS = 0.4
_DOUBLE_CLICK_DISTANCE = 6


def takes_input_at_any_time() -> bool:
    """The editor and games in real time never stand still for the player, so no input of theirs comes too early."""
    play = resource(PlayRules)
    return play.reaction_time is None or bool(play.tick_rates)


class InputPacing:
    """Input that was given before a result could be seen was meant for the position before, so it is ignored."""

    def __init__(self) -> None:
        # When the screen last changed in a way that the player has to take in. A new game counts as such a change.
        self._changed_at = 0.0
        self._showing_beats = False
        self._modal: str | None = None
        self._modal_changed_at = -math.inf
        self._last_click: tuple[float, ButtonDown] | None = None

    def watch(self) -> None:
        """Call it once in each frame, before any input is handled."""
        now = resource(Clock).now
        mail = resource(Mail)
        modal = resource(Hotspots).modal
        if modal != self._modal:
            self._modal = modal
            self._modal_changed_at = now
            self._changed_at = now
        # A walk or the end of a turn goes on in beats, and its last events follow the last beat.
        self._showing_beats = bool(mail.beats) or (self._showing_beats and not mail.settled)
        if self._showing_beats:
            self._changed_at = now

    def is_too_early(self) -> bool:
        """Whether a command that was asked for now would act on a position that the player has not seen."""
        if takes_input_at_any_time():
            return False
        mail = resource(Mail)
        shown_for = resource(Clock).now - self._changed_at
        return bool(mail.commands) or not mail.settled or shown_for < (resource(PlayRules).reaction_time or 0)

    def is_stray_click(self, press: ButtonDown) -> bool:
        """Whether this is the second half of a double click whose first half opened or closed a page."""
        now = resource(Clock).now
        last_click = self._last_click
        self._last_click = (now, press)
        if last_click is None:
            return False
        then, first = last_click
        is_near = math.dist((first.x, first.y), (press.x, press.y)) <= _DOUBLE_CLICK_DISTANCE
        return is_near and now - then < _DOUBLE_CLICK_SECONDS and self._modal_changed_at > then
