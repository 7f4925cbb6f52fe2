"""Musters the party and sets it down, with its beacons ahead and the Blight behind."""

from itertools import chain, cycle, islice, pairwise

import esper

from components import HexPos, Marker, Start, UserError
from components.actors import Explorer, Faction, Inventory, MemberOf, Moved
from components.errors import suggestion
from components.expedition.entries import ClassRule
from components.expedition.events import Happened, Muster, SetOut
from components.expedition.run_state import Beacon, Blight, Party, Stores, Today
from components.expedition.tables import BeaconRule, BlightRule, DifficultyRule, PartyRule
from systems import emit, has_resource, inbox, remove_resource, rules, set_resource, try_resource
from systems.actors import StepCost, spawn
from systems.actors.cost_fields import UNIT, box_around, spread_from
from systems.expedition.blight import blight_costs
from systems.expedition.days import days_along, usual_movement
from systems.expedition.party import difficulty, gear, stores, the_party
from systems.expedition.planning import Plan, plain_cost, plan_run
from systems.expedition.seeds.hand import starting_hand

_PLAYER = Faction("heroes")
_BLIGHT_MARGIN = 20


class StartSystem(esper.Processor):
    """Reads Muster and Start. Writes the party, its heroes, Today, the beacons, the Blight, Moved and SetOut."""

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
        set_resource(_blight_for(plan))
        for number, leg in enumerate(plan.legs):
            esper.create_entity(leg[-1], Beacon(number), Marker(rules().table(BeaconRule).prop or "", landmark=True))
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


def _blight_for(plan: Plan) -> Blight:
    """Its pace is the rules' own, or slower where that is needed for this party to have a route in time."""
    rule, holds = rules().table(BlightRule), rules().table(BeaconRule).holds
    route = [pos for leg in plan.legs for pos in leg]
    corner, shape = box_around([plan.start, *route], _BLIGHT_MARGIN)
    arrival = spread_from(plan.start, corner, blight_costs(corner, shape), start=1)

    # Mostly by this party, and a little by one without perks: never too little time, and perks still win some.
    with_perks, without = (
        days_along([cost.step(a, b) or 1 for a, b in pairwise([plan.start, *route])], movement, True, movement)
        for cost, movement in (
            (StepCost.of(the_party()), usual_movement()),
            (plain_cost(plan.boat), usual_movement(with_perks=False)),
        )
    )
    days = (max(own, (3 * own + plain) / 4) for own, plain in zip(with_perks, without, strict=True))
    pace = rule.speed * UNIT
    for lit, leg in enumerate(plan.legs):
        for pos, day in zip(leg, days, strict=False):
            allowed = (day + 1) * difficulty().slack + rule.days_to_spare if pos == leg[-1] else day + 1
            if (spreading := allowed - rule.grace - lit * holds) > 0:
                pace = min(pace, (arrival[pos - corner] - 1) / spreading)
    return Blight(plan.start, corner, arrival, max(1, int(pace)), rule.grace)
