"""The end of a run, its score, and its record."""

import esper

from components import Checkpoint, Ending, Fog
from components.actors import Died, EffectsReported, Revived
from components.expedition import Encounter, Happened, RunEnded, Today
from components.expedition.run_state import Chronicle
from components.expedition.tables import ScoreRule
from components.world.world_state import Caption
from systems import emit, has_resource, inbox, remove_resource, resource, rules, set_resource, try_resource
from systems.actors import kind_name, standing
from systems.expedition.beacons import beacons
from systems.expedition.blight import days_until_blight
from systems.expedition.party import difficulty, here, heroes, party_state, stores, the_party

_LAST_WORDS = {
    "hunger": "The last hero has starved.",
    "monsters": "The last hero has fallen in battle.",
    "blight": "The Blight has taken the last hero.",
    "mishap": "The last hero has met with an accident.",
}
_LINES_KEPT = 12


class EndingSystem(esper.Processor):
    """Reads Died, and RunEnded: the first counts. Writes the Ending and Checkpoint, and ends any walk or Encounter."""

    def process(self, dt: float) -> None:
        causes = [died.cause for died in inbox(Died) if died.entity in heroes()]
        if causes and not standing(the_party()):
            emit(RunEnded(causes[-1], _LAST_WORDS.get(causes[-1], f"The last hero has fallen to the {causes[-1]}.")))
        for ended in inbox(RunEnded):
            if not has_resource(Ending):
                set_resource(Ending(ended.cause, ended.text, _score(ended.cause == "won")))
                remove_resource(Encounter)
                party_state().halt()
                emit(Checkpoint())


class ChronicleSystem(esper.Processor):
    """Reads Happened, EffectsReported, Died, Revived and Checkpoint. Writes the Chronicle, and a save's Caption."""

    def process(self, dt: float) -> None:
        lines = resource(Chronicle).lines
        for event in inbox(Happened, EffectsReported, Died, Revived):
            if isinstance(event, Happened) or (isinstance(event, EffectsReported) and event.entity == the_party()):
                lines.append(event.text)
            elif isinstance(event, Died | Revived) and event.entity in heroes():
                lines.append(f"{kind_name(event.entity)} {'has fallen' if isinstance(event, Died) else 'returns'}.")
        del lines[:-_LINES_KEPT]
        if inbox(Checkpoint) and (today := try_resource(Today)):
            ending, lit = try_resource(Ending), sum(beacon.lit for _, beacon in beacons())
            state = ", ".join(map(kind_name, standing(the_party())))
            if ending:
                state = "won" if ending.cause == "won" else "lost"
            set_resource(Caption(f"Day {today.day}, {lit} of {len(beacons())} beacons: {state}", finished=bool(ending)))


def _score(won: bool) -> int:
    rule = rules().table(ScoreRule)
    points = rule.beacon * sum(beacon.lit for _, beacon in beacons()) + len(resource(Fog).known) // rule.tiles_per_point
    points += rule.hero * len(standing(the_party())) + rule.gold * stores().gold
    if won:
        points += rule.win + rule.spare_day * (days_until_blight(here()) or 0)
    return round(points * difficulty().score)
