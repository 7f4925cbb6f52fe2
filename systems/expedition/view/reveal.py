"""Flips a roll's slots one by one, and holds back what they did until they have all turned."""

from collections.abc import Callable

import esper

from components import Clock, Controls, Panel, Settings
from components.actors import Acted, Roll
from components.expedition import Chosen, Encounter, EncounterEnded, Morning, Rolled
from components.expedition.view_state import SECONDS_PER_SLOT, SKIP, BidFocus, RollReveal
from systems import inbox, is_settled, resource, sound, try_resource

# In seconds: longer than any roll takes to show.
_LONG_AGO = 99


class RevealSystem(esper.Processor):
    """Reads Chosen, Acted, Rolled, Morning, EncounterEnded, the Encounter and Controls. Writes the Reveal."""

    def __init__(self) -> None:
        self._began = 0.0

    def process(self, dt: float) -> None:
        reveal, encounter = resource(RollReveal), try_resource(Encounter)
        for bid in resource(Controls).asked(BidFocus):
            reveal.focus = bid.focus
        if inbox(Chosen, Acted, Rolled, Morning, EncounterEnded):
            reveal.focus = 0
        if inbox(Chosen) or not encounter:
            reveal.flipped, self._began = 0, resource(Clock).now
            reveal.rolling = bool(encounter and encounter.rolls)
            if encounter and not encounter.rolls:
                sound("gain")
        if encounter and reveal.rolling:
            self._flip(reveal, encounter.rolls)

    def _flip(self, reveal: RollReveal, rolls: list[Roll]) -> None:
        clock = resource(Clock)
        clock.stay_awake()
        if resource(Settings).reduced_motion or resource(Controls).pressed(SKIP):
            self._began = clock.now - _LONG_AGO
        due = int((clock.now - self._began) / SECONDS_PER_SLOT)
        sounds = ["pass" if passed else "fail" for roll in rolls for passed in roll.slots]
        if just_flipped := sounds[reveal.flipped : due]:
            sound(just_flipped[-1])
        reveal.flipped = due
        reveal.rolling = due <= len(sounds) or not is_settled()


def held_back(describe: Callable[[], Panel | None]) -> Callable[[], Panel | None]:
    """A panel that stays as it was while slots are flipping, so that it gives nothing away."""
    shown = None

    def panel() -> Panel | None:
        nonlocal shown
        if not resource(RollReveal).rolling:
            shown = describe()
        return shown

    return panel
