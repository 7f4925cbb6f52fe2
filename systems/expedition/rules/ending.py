"""The end of a run with its score, and the message log and caption that tell how the run has gone."""

import esper

from components import Caption, Checkpoint, Ending, Fog, Notice
from components.actors import Died, EffectsReported, Revived
from components.expedition import Encounter, Happened, RunEnded, Today
from components.expedition.run_state import Chronicle
from components.expedition.tables import ScoreRule
from systems import emit, has_resource, inbox, remove_resource, resource, rules, set_resource, try_resource
from systems.actors import kind_name, standing
from systems.expedition.rules.descriptions import pluralize
from systems.expedition.rules.queries import (
    beacons,
    beacons_lit,
    difficulty,
    heroes,
    party_state,
    stores,
    the_party,
    villages,
)

_MAX_CHRONICLE_LINES = 12
# The text that follows a hero's name in the message log when the hero dies, keyed by the cause of death.
_DEATH_TEXTS = {
    "hunger": "has starved",
    "monsters": "has fallen in battle",
    "blight": "has been taken by the Blight",
    "mishap": "has met with an accident",
}


class EndingSystem(esper.Processor):
    """Ends the run when the last hero falls, or when any system emits RunEnded. Only the first RunEnded counts.

    Reads Died and RunEnded. Writes the Ending and Checkpoint, and stops any walk or Encounter.
    """

    def process(self, dt: float) -> None:
        causes = [died.cause for died in inbox(Died) if died.entity in heroes()]
        if causes and not standing(the_party()):
            emit(RunEnded(causes[-1], f"The last hero {_describe_death(causes[-1])}."))
        for ended in inbox(RunEnded):
            if not has_resource(Ending):
                points = sum(score_lines(won=ended.cause == "won").values())
                set_resource(Ending(ended.cause, ended.text, round(points * difficulty().score)))
                emit(Happened(ended.text, is_routine=True))
                remove_resource(Encounter)
                party_state().route = ()
                emit(Checkpoint())


def _describe_death(cause: str) -> str:
    return _DEATH_TEXTS.get(cause, f"has fallen to the {cause.replace('_', ' ')}")


def score_lines(won: bool) -> dict[str, int]:
    """Returns the text and the points of each line of the score, before the difficulty multiplies the total."""
    rule = rules().table(ScoreRule)
    villages_saved = sum(village.fate == "saved" for village in villages().values())
    spare_days = sum(beacon.days_to_spare for _, beacon in beacons())
    heroes_left = len(standing(the_party()))
    hexes_seen = len(resource(Fog).known)
    lines = {
        f"{beacons_lit()} of {party_state().legs} beacons lit": rule.beacon * beacons_lit(),
        f"{pluralize(villages_saved, 'village')} saved": rule.saved_site * villages_saved,
        f"{pluralize(spare_days, 'day')} to spare": rule.spare_day * spare_days,
        f"{heroes_left} of {len(heroes())} heroes standing": rule.hero * heroes_left,
    }
    optional_lines = {
        f"{pluralize(hexes_seen, 'hex')} seen": hexes_seen // rule.tiles_per_point,
        f"{stores().gold} gold": rule.gold * stores().gold,
        "The Blight undone": rule.win if won else 0,
        f"Level {party_state().level}": rule.level * party_state().level if won else 0,
    }
    return lines | {text: points for text, points in optional_lines.items() if points}


class ChronicleSystem(esper.Processor):
    """Keeps the player's message log, and the caption that describes this run in the list of saved games.

    Reads Happened, EffectsReported, Died, Revived and Checkpoint. Writes the Chronicle, the Caption and Notice.
    """

    def process(self, dt: float) -> None:
        lines = resource(Chronicle).lines
        for event in inbox(Happened, EffectsReported, Died, Revived):
            line = _describe_event(event)
            if line is None:
                continue
            lines.append(line)
            # The panel of an encounter reports the results of a choice itself.
            is_shown_elsewhere = has_resource(Encounter) or (isinstance(event, Happened) and event.is_routine)
            if not is_shown_elsewhere:
                emit(Notice(line))
        del lines[:-_MAX_CHRONICLE_LINES]
        if inbox(Checkpoint) and has_resource(Today):
            set_resource(_make_caption())


def _describe_event(event: object) -> str | None:
    """Returns an event's line for the message log, or None if the event does not concern the party."""
    match event:
        case Happened():
            return event.text
        case EffectsReported() if event.entity == the_party():
            return event.text
        case Died() if event.entity in heroes():
            return f"{kind_name(event.entity)} {_describe_death(event.cause)}."
        case Revived() if event.entity in heroes():
            return f"{kind_name(event.entity)} returns."
    return None


def _make_caption() -> Caption:
    """Returns the run's caption for the list of saved games, such as "Day 9, 3 of 3 beacons: won"."""
    ending = try_resource(Ending)
    if ending:
        status = "won" if ending.cause == "won" else "lost"
    else:
        status = ", ".join(map(kind_name, standing(the_party())))
    progress = f"{beacons_lit()} of {party_state().legs} beacons"
    return Caption(f"Day {resource(Today).day}, {progress}: {status}", finished=bool(ending))
