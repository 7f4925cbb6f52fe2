"""What a blow did, shown for a moment over whoever took it."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import esper

from components import Fog, HexPos, Layout, Tag
from components.actors import Acted, Damaged
from components.ui.settings import Settings
from components.ui.view_state import Clock
from systems import inbox, resource
from systems.actors import position_of
from systems.core.mail import Mail
from systems.core.telling import sound

_SECONDS = 1.4
# The next monster waits so long, so that each blow can be told from the last.
_PAUSE = 0.45


class Popup(NamedTuple):
    since: float
    pos: HexPos
    text: str
    color: str


class PopupSystem(esper.Processor):
    """Reads Acted and Damaged. Writes sounds, and asks beats to wait for what it shows."""

    def __init__(self) -> None:
        self._popups: list[Popup] = []

    def process(self, dt: float) -> None:
        clock, wounds = resource(Clock), Counter[HexPos]()
        for acted in inbox(Acted):
            if (roll := acted.roll) and acted.use.origin in resource(Fog).in_view:
                slots = "●" * sum(roll.slots) + "○" * roll.slots.count(False)
                self._popups.append(Popup(clock.now, acted.use.origin, slots, "text"))
                sound("pass" if acted.succeeded else "fail")
        for damaged in inbox(Damaged):
            wounds[position_of(damaged.entity)] += damaged.amount
        for pos in wounds.keys() & resource(Fog).in_view:
            self._popups.append(Popup(clock.now, pos, f"−{wounds[pos]}", "danger"))
            sound("hit")
        self._popups = [popup for popup in self._popups if clock.now < popup.since + _SECONDS]
        if self._popups:
            clock.stay_awake(0.1)
            resource(Mail).animating |= clock.now < self._popups[-1].since + _PAUSE

    def shapes(self) -> Iterator[Tag]:
        layout, stacked = resource(Layout), Counter[HexPos]()
        for popup in self._popups:
            age = 0 if resource(Settings).reduced_motion else resource(Clock).now - popup.since
            x, y = layout.center(popup.pos)
            yield Tag((x, y + layout.height * (0.1 * age + 0.22 * stacked[popup.pos])), popup.text, popup.color)
            stacked[popup.pos] += 1
