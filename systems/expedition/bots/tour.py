"""An order of the unlit beacons, with how many days the party would have to spare at each."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from components import HexPos
from components.expedition import BeaconRule
from systems import rules
from systems.expedition.blight import days_until_blight
from systems.expedition.days import usual_movement
from systems.expedition.outlook import UNKNOWN_STEP, outlook

# Some movement is always left over at a day's end.
_PACE = 0.88
# Estimates are rough, so a beacon with up to about this many more days to spare than the tightest still counts.
_DOUBT = 3


@dataclass(frozen=True)
class Tour:
    """`days` is how long all of it takes."""

    spare: dict[HexPos, float]
    days: float

    @property
    def goal(self) -> HexPos:
        return next(iter(self.spare))

    def margin(self, sooner: float = 0, later: Mapping[HexPos, float] | None = None) -> float:
        """About the least that it has to spare, if the party came so much `sooner` and the Blight so much `later`."""
        spare = [days + sooner + (later or {}).get(pos, 0) for pos, days in self.spare.items()]
        return min(spare) - _DOUBT * math.log(sum(math.exp((min(spare) - days) / _DOUBT) for days in spare))

    def urgency(self) -> dict[HexPos, float]:
        """Each beacon's share of the worry."""
        return {pos: math.exp((self.margin() - days) / _DOUBT) for pos, days in self.spare.items()}


def best_tour() -> Tour:
    view, pace, holds = outlook(), _PACE * usual_movement(), rules().table(BeaconRule).holds
    spare, days, last = {}, 0.0, None
    for lit, pos in enumerate(view.goals):
        days += (last.distance(pos) * UNKNOWN_STEP if last else min(999, view.at(view.way_to(pos), view.start))) / pace
        spare[pos], last = (days_until_blight(pos) or 99) + holds * lit - days, pos
    return Tour(spare, days)
