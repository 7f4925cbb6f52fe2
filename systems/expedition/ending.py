"""The end of a run, and the record of it."""

import esper

from components import Checkpoint, Fog
from components.expedition.messages import Happened, Mattered, RunEnded
from components.expedition.state import Chronicle, Encounter, Ending, Stores, Today
from components.expedition.tables import ScoreRule
from components.world import Caption
from systems import emit, has_resource, inbox, remove_resource, resource, rules, set_resource, try_resource
from systems.expedition.company import beacons, difficulty, here, name_of, standing, the_party
from systems.expedition.forecast import days_until_blight

_LINES_KEPT = 12


class EndingSystem(esper.Processor):
    """Reads RunEnded: the first one counts. Writes the Ending."""

    def process(self, dt: float) -> None:
        for ended in inbox(RunEnded):
            if not has_resource(Ending):
                set_resource(Ending(ended.cause, ended.text, _score(ended.cause == "won")))
                remove_resource(Encounter)
                the_party()[2].halt()
                emit(Checkpoint())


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
            state = ("won" if ending.cause == "won" else "lost") if ending else ", ".join(map(name_of, standing()))
            set_resource(Caption(f"Day {today.day}, {lit} of {len(beacons())} beacons: {state}", finished=bool(ending)))


def _score(won: bool) -> int:
    rule = rules().table(ScoreRule)
    points = rule.beacon * sum(beacon.lit for _, beacon in beacons()) + len(resource(Fog).known) // rule.tiles_per_point
    points += rule.hero * len(standing()) + rule.gold * resource(Stores).gold
    if won:
        points += rule.win + rule.spare_day * (days_until_blight(here()) or 0)
    return round(points * difficulty().score)
