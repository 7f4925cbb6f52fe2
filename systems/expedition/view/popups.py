"""What a blow did, shown for a moment over whoever took it."""

from collections import Counter

import esper

from components import Clock, FloatingText, Fog, HexPos
from components.actors import Acted, Damaged
from systems import float_text, hold_beats, inbox, resource
from systems.actors import position_of

# The next monster waits so long, so that each blow can be told from the last.
_PAUSE = 0.55


class PopupSystem(esper.Processor):
    """Reads Acted and Damaged. Writes floating text, and asks beats to wait for them."""

    def __init__(self) -> None:
        self._busy_until = 0.0

    def process(self, dt: float) -> None:
        now, wounds = resource(Clock).now, Counter[HexPos]()
        for acted in inbox(Acted):
            if (roll := acted.roll) and acted.use.origin in resource(Fog).in_view:
                passed = f"{sum(roll.slots)} of {len(roll.slots)} pass"
                self._show(FloatingText(acted.use.origin, passed, "text" if acted.succeeded else "quiet"))
        for damaged in inbox(Damaged):
            wounds[position_of(damaged.entity)] += damaged.amount
        for pos in wounds.keys() & resource(Fog).in_view:
            self._show(FloatingText(pos, f"−{wounds[pos]}", "danger"))
        if now < self._busy_until:
            hold_beats()

    def _show(self, text: FloatingText) -> None:
        float_text(text)
        self._busy_until = resource(Clock).now + _PAUSE
