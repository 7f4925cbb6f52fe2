"""Musters the party, and sets it down for its first leg."""

from itertools import chain, cycle, islice

import esper

from components import HexPos, Landmarks, Start, UserError, suggestion
from components.actors import Explorer, Faction, Inventory, MemberOf, Moved
from components.expedition import BeaconRule, ClassRule, DifficultyRule, Muster, Party, PartyRule, Stores, Today
from components.expedition.events import BeginLeg, SetOut
from components.grid import DIRECTIONS
from systems import emit, has_resource, inbox, remove_resource, rules, set_resource, terrain_at, try_resource
from systems.actors import spawn
from systems.expedition.leg_routes import choose_start
from systems.expedition.legs import place_beacon
from systems.expedition.party import difficulty
from systems.expedition.seeds.hand import deal_seeds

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
        party = _spawn_party(try_resource(Muster) or usual_muster(), legs)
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


def usual_muster() -> Muster:
    """The rules' own choice, filled up from whatever classes and difficulties there are."""
    rule, classes, levels = rules().table(PartyRule), rules().entries(ClassRule), rules().entries(DifficultyRule)
    if not (classes and levels):
        raise UserError("An expedition needs at least one [class] and one [difficulty] in the rules.")
    others = [kind for kind in classes if kind not in rule.classes]
    return Muster(
        tuple(islice(chain(rule.classes, others, cycle(classes)), rule.size)), rule.difficulty or next(iter(levels))
    )


def _completed(muster: Muster) -> Muster:
    usual, classes, levels = usual_muster(), rules().entries(ClassRule), rules().entries(DifficultyRule)
    kinds, level = muster.classes or usual.classes, muster.difficulty or usual.difficulty or ""
    if level not in levels:
        raise UserError(f'There is no difficulty "{level}". {suggestion(level, levels)}')
    if unknown := [kind for kind in kinds if kind not in classes]:
        raise UserError(f'There is no class "{unknown[0]}". {suggestion(unknown[0], classes)}')
    if len(kinds) != len(usual.classes):
        raise UserError(f"A party has {len(usual.classes)} heroes, not {len(kinds)}.")
    return Muster(kinds, level, muster.first_run)
