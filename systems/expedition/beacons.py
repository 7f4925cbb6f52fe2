"""Lighting the beacons, and keeping them within reach."""

import esper

from components import Ending, HexPos, Marker, Notice, RulesChanged, TerrainChanged
from components.expedition import Beacon, BeaconLit, BeaconRule, Guardian, Happened, ItemRule, RunEnded, Today
from components.messages import TracesChanged
from systems import emit, has_resource, inbox, is_known, rules, site_at
from systems.actors import StepCost, heal, revive
from systems.expedition.blight import is_blighted
from systems.expedition.monsters import drive_off, monsters
from systems.expedition.party import gear, here, party_moves, the_party
from systems.expedition.planning import nearest_reachable
from systems.expedition.rites import rite_in_words, rite_is_met, rite_of
from systems.expedition.spawning import post_guardian

# A beacon that new rules have cut off may move this far, before the party is given a boat.
_SHORT_MOVE = 4


class BeaconSystem(esper.Processor):
    """Reads Moved, TerrainChanged, TracesChanged and RulesChanged.
    Writes the beacons, BeaconLit and RunEnded, and heals the heroes."""

    def process(self, dt: float) -> None:
        moved = bool(party_moves())
        if (
            (moved or inbox(TerrainChanged, TracesChanged, RulesChanged))
            and has_resource(Today)
            and not has_resource(Ending)
        ):
            for entity, (pos, beacon) in sorted(esper.get_components(HexPos, Beacon)):
                if pos == here() and not beacon.lit and rite_is_met(pos, beacon):
                    _light(entity, pos, beacon)
                elif pos == here() and moved and not beacon.lit and (rite := rite_of(beacon)):
                    emit(Notice(f"The beacon asks for {rite_in_words(rite)}. Plant it, or keep vigil for the seed."))
        if inbox(RulesChanged) and not has_resource(Ending):
            for entity, (pos, beacon) in sorted(esper.get_components(HexPos, Beacon)):
                if not beacon.lit:
                    _keep_within_reach(entity, pos)


def beacons() -> list[tuple[HexPos, Beacon]]:
    return [pair for _, pair in sorted(esper.get_components(HexPos, Beacon))]


def unlit_beacons() -> list[HexPos]:
    return [pos for pos, beacon in beacons() if not beacon.lit]


def next_beacon() -> HexPos | None:
    """The first of a chain that is unlit, or else the nearest."""
    unlit = [
        (0 if beacon.chain else here().distance(pos), beacon.number, pos) for pos, beacon in beacons() if not beacon.lit
    ]
    return min(unlit)[-1] if unlit else None


def _guardians_on(pos: HexPos) -> list[int]:
    return [entity for entity, (at, _) in esper.get_components(HexPos, Guardian) if at == pos]


def _light(entity: int, pos: HexPos, beacon: Beacon) -> None:
    rule = rules().table(BeaconRule)
    beacon.lit = True
    esper.add_component(entity, Marker(rule.lit_prop or "", landmark=True))
    for guardian in _guardians_on(pos):
        esper.delete_entity(guardian, immediate=True)
    for monster, at in monsters().items():
        if at.distance(pos) <= rule.scatters:
            drive_off(monster)
    heal(the_party(), rule.heals)
    revive(the_party(), rule.heals)
    emit(BeaconLit(pos))
    if next_beacon():
        emit(Happened(f"A beacon burns! Wounds close, and the Blight halts for {rule.holds} days."))
    else:
        emit(RunEnded("won", "The last beacon burns, and the Blight withers."))


def _keep_within_reach(entity: int, pos: HexPos) -> None:
    taken, boat = {at for at, _ in beacons()} - {pos} | {here()}, rules().table(BeaconRule).boat

    def nearest(cost: StepCost) -> HexPos | None:
        found = nearest_reachable(here(), pos, cost)
        return next((at for at in found if at == pos or not (at in taken or site_at(at) or is_blighted(at))), None)

    own = StepCost.of(the_party())
    place = nearest(own)
    if (place is None or place.distance(pos) > _SHORT_MOVE) and boat and boat not in gear():
        by_boat = nearest(StepCost([*own.tables, rules().entries(ItemRule)[boat].costs]))
        if by_boat and (place is None or by_boat.distance(pos) < place.distance(pos)):
            gear().append(boat)
            emit(Happened("Water bars the way: the party has a boat."))
            place = by_boat
    if place and place != pos:
        guardians = _guardians_on(pos)
        for each in (entity, *guardians):
            esper.add_component(each, place)
        if is_known(place) and not is_known(pos):
            post_guardian(place, esper.component_for_entity(entity, Beacon))
        emit(Happened("The land has changed, and a beacon has moved to where it can be reached."))
