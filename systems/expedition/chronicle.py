"""The record of a run."""

import esper

from components import Checkpoint
from components.expedition.events import Happened, Mattered
from components.expedition.run_state import Chronicle, Ending, Today
from components.world.world_state import Caption
from systems import inbox, resource, set_resource, try_resource
from systems.expedition.queries.company import name_of, standing
from systems.expedition.queries.figures import beacons

_LINES_KEPT = 12


class ChronicleSystem(esper.Processor):
    """Reads Happened, Mattered and Checkpoint. Writes the Chronicle, and the Caption that lists of saves show."""

    def process(self, dt: float) -> None:
        chronicle = resource(Chronicle)
        for happened in inbox(Happened):
            chronicle.lines = [*chronicle.lines, happened.text][-_LINES_KEPT:]
        for mattered in inbox(Mattered):
            chronicle.mattered[mattered.table, mattered.id] += 1
        if inbox(Checkpoint) and (today := try_resource(Today)):
            ending, lit = try_resource(Ending), sum(beacon.lit for _, beacon in beacons())
            state = ", ".join(map(name_of, standing()))
            if ending:
                state = "won" if ending.cause == "won" else "lost"
            set_resource(Caption(f"Day {today.day}, {lit} of {len(beacons())} beacons: {state}", finished=bool(ending)))
