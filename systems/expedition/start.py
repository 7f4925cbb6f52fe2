"""Musters the party and sets it down, among its beacons."""

from itertools import chain, cycle, islice

import esper

from components import HexPos, Marker, Start, UserError
from components.actors import Explorer, Faction, Inventory, MemberOf, Moved
from components.errors import suggestion
from components.expedition.entries import ClassRule
from components.expedition.events import Happened, Muster, SetOut
from components.expedition.run_state import Beacon, Party, Stores, Today
from components.expedition.tables import BeaconRule, DifficultyRule, PartyRule
from systems import emit, has_resource, inbox, remove_resource, rules, set_resource, try_resource
from systems.actors import spawn
from systems.expedition.outbreak import break_out
from systems.expedition.party import difficulty, gear, stores
from systems.expedition.planning import plan_run
from systems.expedition.rites import rites_for
from systems.expedition.seeds.hand import starting_hand

_PLAYER = Faction("heroes")


class StartSystem(esper.Processor):
    """Reads Muster and Start. Writes the party, its heroes, Today, the beacons, the Blight and its roots,
    Moved and SetOut."""

    def process(self, dt: float) -> None:
        if not inbox(Muster, Start) or has_resource(Today):
            return
        for muster in inbox(Muster):
            set_resource(_completed(muster))
        if not inbox(Start):
            return
        muster, rule = try_resource(Muster) or usual_muster(), rules().table(PartyRule)
        remove_resource(Muster)
        set_resource(Today(day=0))
        state = Party(muster.difficulty or "", first_run=muster.first_run)
        party = spawn(PartyRule, "", HexPos(0, 0), state, Inventory(), Explorer(), _PLAYER)
        esper.add_component(party, Stores(difficulty().supplies, rule.gold, rule.focus))
        for kind in muster.classes:
            spawn(ClassRule, kind, MemberOf(party), _PLAYER)
        stores().seeds = starting_hand()
        plan = plan_run()
        esper.add_component(party, plan.start)
        if plan.boat:
            gear().append(plan.boat)
            emit(Happened("The way lies over water, so the party sets out with a boat."))
        if plan.shortened:
            fewer = len(plan.legs) < rules().table(BeaconRule).count
            emit(Happened(f"This world is small, so its beacons are {'fewer and ' * fewer}nearer than usual."))
        # Their numbers must not give the best order away.
        places = sorted((leg[-1] for leg in plan.legs), key=lambda pos: 0 if plan.chain else plan.start.distance(pos))
        for number, (pos, rite) in enumerate(zip(places, rites_for(places), strict=True)):
            look = Marker(rules().table(BeaconRule).prop or "", landmark=True)
            esper.create_entity(pos, Beacon(number, chain=plan.chain, rite=rite), look)
        break_out(plan)
        emit(Moved(party, plan.start))
        emit(SetOut())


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
