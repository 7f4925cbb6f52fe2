"""What stands on the map: the party, the beacons, monsters and sites."""

from functools import cache

import esper

from components import HexPos, Site
from components.expedition.events import PartyMoved
from components.expedition.run_state import Beacon, Monster, Party
from systems import emit, resource
from systems.core.tiles import Tiles

_steps_within = cache(HexPos(0, 0).spiral)


def party_entity() -> int:
    ((entity, _),) = esper.get_component(Party)
    return entity


def the_party() -> Party:
    return esper.component_for_entity(party_entity(), Party)


def here() -> HexPos:
    return esper.component_for_entity(party_entity(), HexPos)


def put_party_on(pos: HexPos, *, seeks: bool = False) -> None:
    the_party().trail.append(pos)
    the_party().rested = False
    esper.add_component(party_entity(), pos)
    emit(PartyMoved(pos, seeks))


def beacons() -> list[tuple[HexPos, Beacon]]:
    return [pair for _, pair in sorted(esper.get_components(HexPos, Beacon))]


def next_beacon() -> HexPos | None:
    return next((pos for pos, beacon in beacons() if not beacon.lit), None)


def monsters() -> list[tuple[int, HexPos, Monster]]:
    return [(entity, pos, monster) for entity, (pos, monster) in sorted(esper.get_components(HexPos, Monster))]


def sites_within(radius: int) -> list[tuple[int, HexPos, Site]]:
    """On grown tiles near the party. A query would walk every site of the world."""
    (q, r), tiles = here(), resource(Tiles).at
    nearby = ((q + dq, r + dr) for dq, dr in _steps_within(radius))
    found = ((tiles[pos], pos) for pos in nearby if pos in tiles)
    return [(tile, HexPos(*pos), site) for tile, pos in found if (site := esper.try_component(tile, Site))]
