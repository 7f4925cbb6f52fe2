"""Lighting the beacons."""

import esper

from components import HexPos, Marker
from components.expedition.events import BeaconLit, Happened, PartyMoved, RunEnded
from components.expedition.run_state import Beacon
from components.expedition.tables import BeaconRule
from systems import emit, inbox, rules
from systems.expedition.queries.figures import monsters, next_beacon


class BeaconSystem(esper.Processor):
    """Reads PartyMoved. Writes Beacon, BeaconLit and RunEnded."""

    def process(self, dt: float) -> None:
        for moved in inbox(PartyMoved):
            for entity, (pos, beacon) in sorted(esper.get_components(HexPos, Beacon)):
                if pos == moved.pos and not beacon.lit:
                    _light(entity, pos, beacon)


def _light(entity: int, pos: HexPos, beacon: Beacon) -> None:
    rule = rules().table(BeaconRule)
    beacon.lit = True
    esper.add_component(entity, Marker(rule.lit_prop or "", landmark=True))
    for guardian, at, monster in monsters():
        if at == pos and monster.guards:
            esper.delete_entity(guardian, immediate=True)
    emit(BeaconLit(pos))
    if next_beacon():
        emit(Happened(f"A beacon burns! Wounds close, and the Blight halts for {rule.holds} days."))
    else:
        emit(RunEnded("won", "The last beacon burns, and the Blight withers."))
