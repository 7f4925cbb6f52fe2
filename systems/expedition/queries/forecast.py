"""When the Blight comes."""

import numpy as np

from components import HexPos
from components.expedition.run_state import Blight
from systems import resource
from systems.expedition.queries.spread import NEVER


def arrival_at(pos: HexPos) -> int:
    blight = resource(Blight)
    q, r = pos - blight.corner
    across, up = blight.arrival.shape
    return blight.arrival.item(q, r) if 0 <= q < across and 0 <= r < up else NEVER


def is_blighted(pos: HexPos) -> bool:
    return arrival_at(pos) <= resource(Blight).level


def days_until_blight(pos: HexPos) -> int | None:
    """How many turns must end before it holds this hex, as things stand. None if it never will."""
    blight, arrival = resource(Blight), arrival_at(pos)
    if arrival >= NEVER:
        return None
    return 0 if arrival <= blight.level else blight.wait - (blight.level - arrival) // blight.pace


def taken_tonight() -> list[HexPos]:
    """The hexes that it will take when this turn ends."""
    blight = resource(Blight)
    return [] if blight.wait else hexes_between(blight, blight.level, blight.level + blight.pace)


def hexes_between(blight: Blight, low: int, high: int) -> list[HexPos]:
    return [
        HexPos(q, r)
        for q, r in (np.argwhere((blight.arrival > low) & (blight.arrival <= high)) + blight.corner).tolist()
    ]
