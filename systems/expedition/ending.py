"""The end of a run, and its score."""

import esper

from components import Checkpoint, Fog
from components.expedition.events import RunEnded
from components.expedition.run_state import Encounter, Ending, Stores
from components.expedition.tables import ScoreRule
from systems import emit, has_resource, inbox, remove_resource, resource, rules, set_resource
from systems.expedition.queries.company import difficulty, standing
from systems.expedition.queries.figures import beacons, here, the_party
from systems.expedition.queries.forecast import days_until_blight


class EndingSystem(esper.Processor):
    """Reads RunEnded: the first one counts. Writes the Ending and Checkpoint, and ends any walk or Encounter."""

    def process(self, dt: float) -> None:
        for ended in inbox(RunEnded):
            if not has_resource(Ending):
                set_resource(Ending(ended.cause, ended.text, _score(ended.cause == "won")))
                remove_resource(Encounter)
                the_party().halt()
                emit(Checkpoint())


def _score(won: bool) -> int:
    rule = rules().table(ScoreRule)
    points = rule.beacon * sum(beacon.lit for _, beacon in beacons()) + len(resource(Fog).known) // rule.tiles_per_point
    points += rule.hero * len(standing()) + rule.gold * resource(Stores).gold
    if won:
        points += rule.win + rule.spare_day * (days_until_blight(here()) or 0)
    return round(points * difficulty().score)
