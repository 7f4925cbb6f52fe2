"""Real time: turns the seconds that pass into commands."""

import esper

from components import Clock, Ending, Menu, Tick
from components.ui.view_state import Hotspots, Playback
from systems import has_resource, resource, send
from systems.core.app import MOST_TICKS_A_SECOND
from systems.core.mail import Mail
from systems.core.registries import PlayRules

# A longer frame comes only while the window rests, as when it is minimised.
_LONGEST_FRAME = 0.5


class TickSystem(esper.Processor):
    """Reads the rate of ticks. Sends Tick and keeps the window awake, unless a menu is open or the game is over."""

    def __init__(self) -> None:
        self._owed = 0.0

    def process(self, dt: float) -> None:
        rates = resource(PlayRules).tick_rates
        if not rates or has_resource(Ending) or resource(Menu).front or resource(Hotspots).modal:
            return
        playback, mail, rate = resource(Playback), resource(Mail), min(rates[-1](), MOST_TICKS_A_SECOND)
        if playback.single_step and mail.settled and not mail.commands:
            send(Tick())
        elif rate > 0 and playback.running and not playback.paused:
            resource(Clock).stay_awake()
            # Time that the rules cannot keep up with is dropped.
            if dt <= _LONGEST_FRAME and Tick() not in mail.commands:
                due, self._owed = divmod(self._owed + dt * rate, 1)
                for _ in range(int(due)):
                    send(Tick())
