"""The end of a run, its score, and its record."""

import esper

from components import Caption, Checkpoint, Ending, Fog
from components.actors import Died, EffectsReported, Revived
from components.expedition import Encounter, Happened, RunEnded, Today
from components.expedition.run_state import Chronicle
from components.expedition.tables import ScoreRule
from systems import emit, has_resource, inbox, remove_resource, resource, rules, set_resource, try_resource
from systems.actors import kind_name, standing
from systems.expedition.beacons import beacons, beacons_lit, villages
from systems.expedition.party import difficulty, heroes, party_state, stores, the_party
from systems.expedition.words import counted

_FATES = {
    "hunger": "has starved",
    "monsters": "has fallen in battle",
    "blight": "has been taken by the Blight",
    "mishap": "has met with an accident",
}
_LINES_KEPT = 12


class EndingSystem(esper.Processor):
    """Reads Died, and RunEnded: the first counts. Writes the Ending and Checkpoint, and ends any walk or Encounter."""

    def process(self, dt: float) -> None:
        causes = [died.cause for died in inbox(Died) if died.entity in heroes()]
        if causes and not standing(the_party()):
            emit(RunEnded(causes[-1], f"The last hero {_fate(causes[-1])}."))
        for ended in inbox(RunEnded):
            if not has_resource(Ending):
                set_resource(Ending(ended.cause, ended.text, _score(ended.cause == "won")))
                emit(Happened(ended.text))
                remove_resource(Encounter)
                party_state().route = ()
                emit(Checkpoint())


class ChronicleSystem(esper.Processor):
    """Reads Happened, EffectsReported, Died, Revived and Checkpoint. Writes the Chronicle, and a save's Caption."""

    def process(self, dt: float) -> None:
        lines = resource(Chronicle).lines
        for event in inbox(Happened, EffectsReported, Died, Revived):
            if isinstance(event, Happened) or (isinstance(event, EffectsReported) and event.entity == the_party()):
                lines.append(event.text)
            elif isinstance(event, Died | Revived) and event.entity in heroes():
                lines.append(
                    f"{kind_name(event.entity)} {_fate(event.cause) if isinstance(event, Died) else 'returns'}."
                )
        del lines[:-_LINES_KEPT]
        if inbox(Checkpoint) and (today := try_resource(Today)):
            ending = try_resource(Ending)
            state = ", ".join(map(kind_name, standing(the_party())))
            if ending:
                state = "won" if ending.cause == "won" else "lost"
            progress = f"{beacons_lit()} of {party_state().legs} beacons"
            set_resource(Caption(f"Day {today.day}, {progress}: {state}", finished=bool(ending)))


def _fate(cause: str) -> str:
    """The chronicle and the ending both tell of a death in these words."""
    return _FATES.get(cause, f"has fallen to the {cause.replace('_', ' ')}")


def score_lines(won: bool) -> dict[str, int]:
    """What the points are for, before the difficulty counts."""
    rule = rules().table(ScoreRule)
    saved = sum(village.fate == "saved" for village in villages().values())
    spare = sum(beacon.days_to_spare for _, beacon in beacons())
    heroes_left = len(standing(the_party()))
    seen = len(resource(Fog).known)
    lines = {
        f"{beacons_lit()} of {party_state().legs} beacons lit": rule.beacon * beacons_lit(),
        f"{counted(saved, 'village')} saved": rule.saved_site * saved,
        f"{counted(spare, 'day')} to spare": rule.spare_day * spare,
        f"{heroes_left} of {len(heroes())} heroes standing": rule.hero * heroes_left,
    }
    extras = {
        f"{counted(seen, 'hex')} seen": seen // rule.tiles_per_point,
        f"{stores().gold} gold": rule.gold * stores().gold,
        "The Blight undone": rule.win if won else 0,
    }
    return lines | {text: points for text, points in extras.items() if points}


def _score(won: bool) -> int:
    return round(sum(score_lines(won).values()) * difficulty().score)
