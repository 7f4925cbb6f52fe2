"""Flips a roll's slots one by one, and holds back what they did until they have all turned."""

from collections.abc import Callable
from dataclasses import dataclass

import esper

from components.expedition.messages import Chosen, Morning
from components.expedition.state import Encounter, Monster
from components.view import Clock, Controls, Settings
from components.widgets import Panel
from systems import inbox, resource, try_resource
from systems.frame.mail import Mail
from systems.frame.notices import sound

SECONDS_PER_SLOT = 0.13
SKIP = "skip the roll"


@dataclass(frozen=True)
class Bid:
    """Spend this much Focus on the next check."""

    focus: int


@dataclass
class Reveal:
    """`foe_health` is as the player may know them so far."""

    focus: int = 0
    rolling: bool = False
    flipped: int = 0
    since_morning: float = 0
    foe_health: int = 0


class RevealSystem(esper.Processor):
    """Reads Chosen, Morning, the Encounter and Controls. Writes the Reveal."""

    def __init__(self) -> None:
        self._began = 0.0

    def process(self, dt: float) -> None:
        reveal, encounter, controls, clock = (
            resource(Reveal),
            try_resource(Encounter),
            resource(Controls),
            resource(Clock),
        )
        still = resource(Settings).reduced_motion
        reveal.since_morning = 99 if still else 0 if inbox(Morning) else reveal.since_morning + dt
        for bid in controls.asked(Bid):
            reveal.focus = bid.focus
        if inbox(Chosen) or not encounter:
            reveal.focus, reveal.flipped, self._began = 0, 0, clock.now
            reveal.rolling = bool(encounter and encounter.rolls)
            if encounter and not encounter.rolls:
                sound("gain")
        if encounter and reveal.rolling:
            clock.stay_awake()
            slots = [(slot, roll.hostile) for roll in encounter.rolls for slot in roll.slots]
            if still or controls.pressed(SKIP):
                self._began = clock.now - 99
            due = int((clock.now - self._began) / SECONDS_PER_SLOT)
            for passed, hostile in slots[reveal.flipped : due][-1:]:
                sound("fail" if not passed else "hit" if hostile else "pass")
            reveal.flipped = due
            reveal.rolling = due <= len(slots) or not resource(Mail).settled
        if not reveal.rolling:
            monster = esper.try_component(encounter.monster, Monster) if encounter and encounter.monster else None
            reveal.foe_health = monster.health if monster else 0


def held_back(describe: Callable[[], Panel | None]) -> Callable[[], Panel | None]:
    """A panel that stays as it was while slots are flipping, so that it gives nothing away."""
    shown = None

    def panel() -> Panel | None:
        nonlocal shown
        if not resource(Reveal).rolling:
            shown = describe()
        return shown

    return panel
