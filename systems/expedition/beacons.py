"""Finds the beacons and the villages."""

import esper

from components import HexPos
from components.expedition import Beacon, Village


def beacons() -> list[tuple[HexPos, Beacon]]:
    """The beacons that have been placed so far, in the order in which they are lit."""
    found = [pair for _, pair in esper.get_components(HexPos, Beacon)]
    return sorted(found, key=lambda pair: pair[1].number)


def next_beacon() -> HexPos | None:
    """The goal of the current leg, or None once every beacon is lit."""
    return next((pos for pos, beacon in beacons() if not beacon.lit), None)


def beacon_at(pos: HexPos) -> Beacon | None:
    return dict(beacons()).get(pos)


def beacons_lit() -> int:
    """This is also the number of the current leg, counted from 0."""
    return sum(beacon.lit for _, beacon in esper.get_component(Beacon))


def villages() -> dict[HexPos, Village]:
    """The villages of every leg so far. The world's own villages are sites, and are not among them."""
    return dict(pair for _, pair in sorted(esper.get_components(HexPos, Village)))


def landmark_hexes() -> set[HexPos]:
    """The hexes of the beacons and the villages, which nothing may grow over."""
    return {*dict(beacons()), *villages()}
