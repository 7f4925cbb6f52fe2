"""Musters the party, and sets it down for its first leg.
The end of a run, its score, and its record."""

from itertools import chain, cycle, islice

import esper

from components import Caption, Checkpoint, Ending, Fog, HexPos, Landmarks, Start, UserError, suggestion
from components.actors import Died, EffectsReported, Explorer, Faction, Inventory, MemberOf, Moved, Revived
from components.expedition import (
    BeaconRule,
    ClassRule,
    DifficultyRule,
    Encounter,
    Happened,
    Muster,
    Party,
    PartyRule,
    RunEnded,
    Stores,
    Today,
)
from components.expedition.events import BeginLeg, SetOut
from components.expedition.run_state import Chronicle
from components.expedition.tables import ScoreRule
from components.grid import DIRECTIONS
from systems import emit, has_resource, inbox, remove_resource, resource, rules, set_resource, terrain_at, try_resource
from systems.actors import kind_name, spawn, standing
from systems.expedition.rules.descriptions import pluralize
from systems.expedition.rules.legs import place_beacon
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
from systems.expedition.rules.routes import choose_start
from systems.expedition.rules.seeds import deal_seeds

_PLAYER = Faction("heroes")
_MAX_GENERATED_AHEAD = 48


class StartSystem(esper.Processor):
    """Reads Muster and Start. Writes the party, its heroes, Today, a map's own beacons, Moved, BeginLeg and SetOut."""

    def process(self, dt: float) -> None:
        if not inbox(Muster, Start) or has_resource(Today):
            return
        for muster in inbox(Muster):
            set_resource(_completed(muster))
        if not inbox(Start):
            return
        set_resource(Today(day=0))
        given = try_resource(Landmarks) or Landmarks()
        legs = len(given.of("beacon")) or rules().table(BeaconRule).count
        party = _spawn_party(try_resource(Muster) or default_muster(), legs)
        remove_resource(Muster)
        start = choose_start(given)
        esper.add_component(party, start)
        for number, pos in enumerate(given.of("beacon")):
            place_beacon(pos, number)
        _generate_land_ahead(start, legs)
        deal_seeds()
        emit(Moved(party, start))
        emit(BeginLeg())
        emit(SetOut())


def _generate_land_ahead(start: HexPos, legs: int) -> None:
    """The endless world is made in large blocks. Making them now spares a later leg the pause."""
    reach = min(_MAX_GENERATED_AHEAD, (legs + 1) * rules().table(BeaconRule).furthest)
    for direction in DIRECTIONS:
        terrain_at(start + direction * reach)


def _spawn_party(muster: Muster, legs: int) -> int:
    rule = rules().table(PartyRule)
    state = Party(muster.difficulty or "", first_run=muster.first_run, legs=legs)
    party = spawn(PartyRule, "", HexPos(0, 0), state, Inventory(), Explorer(), _PLAYER)
    esper.add_component(party, Stores(difficulty().supplies, rule.gold, rule.focus))
    for kind in muster.classes:
        spawn(ClassRule, kind, MemberOf(party), _PLAYER)
    return party


def default_muster() -> Muster:
    """The rules' own choice, filled up from whatever classes and difficulties there are."""
    rule, classes, levels = rules().table(PartyRule), rules().entries(ClassRule), rules().entries(DifficultyRule)
    if not (classes and levels):
        raise UserError("An expedition needs at least one [class] and one [difficulty] in the rules.")
    others = [kind for kind in classes if kind not in rule.classes]
    return Muster(
        tuple(islice(chain(rule.classes, others, cycle(classes)), rule.size)), rule.difficulty or next(iter(levels))
    )


def _completed(muster: Muster) -> Muster:
    usual, classes, levels = default_muster(), rules().entries(ClassRule), rules().entries(DifficultyRule)
    kinds, level = muster.classes or usual.classes, muster.difficulty or usual.difficulty or ""
    if level not in levels:
        raise UserError(f'There is no difficulty "{level}". {suggestion(level, levels)}')
    if unknown := [kind for kind in kinds if kind not in classes]:
        raise UserError(f'There is no class "{unknown[0]}". {suggestion(unknown[0], classes)}')
    if len(kinds) != len(usual.classes):
        raise UserError(f"A party has {len(usual.classes)} heroes, not {len(kinds)}.")
    return Muster(kinds, level, muster.first_run)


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
        f"{pluralize(saved, 'village')} saved": rule.saved_site * saved,
        f"{pluralize(spare, 'day')} to spare": rule.spare_day * spare,
        f"{heroes_left} of {len(heroes())} heroes standing": rule.hero * heroes_left,
    }
    extras = {
        f"{pluralize(seen, 'hex')} seen": seen // rule.tiles_per_point,
        f"{stores().gold} gold": rule.gold * stores().gold,
        "The Blight undone": rule.win if won else 0,
    }
    return lines | {text: points for text, points in extras.items() if points}


def _score(won: bool) -> int:
    return round(sum(score_lines(won).values()) * difficulty().score)
