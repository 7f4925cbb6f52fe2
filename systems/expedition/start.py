"""Sets the party down, with its beacons ahead and the Blight behind."""

from itertools import chain, cycle, islice

import esper

from components import Home, Marker, Start
from components.errors import UserError, suggestion
from components.expedition.entries import ClassRule
from components.expedition.messages import Daybreak, Happened, Muster, PartyMoved
from components.expedition.state import Beacon, Blight, Company, Hero, Party, Stores, Today
from components.expedition.tables import BeaconRule, BlightRule, DifficultyRule, PartyRule
from systems import emit, has_resource, inbox, rules, set_resource, terrain_at, try_resource
from systems.expedition.company import bonus, difficulty, perks, usual_movement
from systems.expedition.ground import traits_of
from systems.expedition.planning import Journey, plan_journey
from systems.expedition.routes import days_along, own_cost
from systems.expedition.spread import UNIT, box_around, cost_grid, spread_from

BLIGHT_MARGIN = 20


class StartSystem(esper.Processor):
    """Reads Muster and Start. Writes the Company, Stores, the party, the beacons and the Blight."""

    def process(self, dt: float) -> None:
        for muster in inbox(Muster):
            if not has_resource(Today):
                set_resource(_company(muster))
        if not inbox(Start) or has_resource(Today):
            return
        set_resource(try_resource(Company) or _company(Muster()))
        journey, rule = plan_journey(), rules().table(PartyRule)
        set_resource(Today(day=0))
        set_resource(Stores(difficulty().supplies, rule.gold, rule.focus, items=[journey.boat] if journey.boat else []))
        set_resource(Home(journey.start))
        set_resource(_blight_for(journey))
        esper.create_entity(journey.start, Party(trail=[journey.start]))
        look = Marker(rules().table(BeaconRule).prop or "", landmark=True)
        for number, leg in enumerate(journey.legs):
            esper.create_entity(leg[-1], Beacon(number), look)
        if journey.boat:
            emit(Happened("The way lies over water, so the party sets out with a boat."))
        emit(PartyMoved(journey.start))
        emit(Daybreak())


def usual_muster() -> Muster:
    """The rules' own choice, filled up from whatever classes and difficulties there are."""
    rule, classes, levels = rules().table(PartyRule), rules().entries(ClassRule), rules().entries(DifficultyRule)
    if not (classes and levels):
        raise UserError("An expedition needs at least one [class] and one [difficulty] in the rules.")
    others = [kind for kind in classes if kind not in rule.classes]
    return Muster(
        tuple(islice(chain(rule.classes, others, cycle(classes)), rule.size)), rule.difficulty or next(iter(levels))
    )


def _company(muster: Muster) -> Company:
    usual, classes, levels = usual_muster(), rules().entries(ClassRule), rules().entries(DifficultyRule)
    kinds, level = muster.classes or usual.classes, muster.difficulty or usual.difficulty or ""
    if level not in levels:
        raise UserError(f'There is no difficulty "{level}". {suggestion(level, levels)}')
    if unknown := [kind for kind in kinds if kind not in classes]:
        raise UserError(f'There is no class "{unknown[0]}". {suggestion(unknown[0], classes)}')
    if len(kinds) != len(usual.classes):
        raise UserError(f"A party has {len(usual.classes)} heroes, not {len(kinds)}.")
    return Company([Hero(kind, classes[kind].health) for kind in kinds], level)


def _blight_for(journey: Journey) -> Blight:
    """Its pace is the rules' own, or slower where that would leave the party too little time."""
    rule, holds = rules().table(BlightRule), rules().table(BeaconRule).holds
    route = [pos for leg in journey.legs for pos in leg]
    corner, shape = box_around([journey.start, *route], BLIGHT_MARGIN)
    costs = cost_grid(corner, shape, lambda terrain: traits_of(terrain).blight)
    arrival = spread_from(journey.start, corner, costs, start=1)

    # Mostly by this party, and a little by one without perks: never too little time, and perks still win some.
    with_perks, without = (
        days_along([own_cost(terrain_at(pos), tables) or 1 for pos in route], movement, True, movement)
        for tables, movement in (
            ([each.costs for _, each in perks()], usual_movement(bonus("movement_slots"))),
            (journey.perks, usual_movement()),
        )
    )
    days = (max(own, (3 * own + plain) / 4) for own, plain in zip(with_perks, without, strict=True))
    pace = rule.speed * UNIT
    for lit, leg in enumerate(journey.legs):
        for pos, day in zip(leg, days, strict=False):
            allowed = (day + 1) * difficulty().slack + rule.days_to_spare if pos == leg[-1] else day + 1
            if (spreading := allowed - rule.grace - lit * holds) > 0:
                pace = min(pace, (arrival[pos - corner] - 1) / spreading)
    return Blight(journey.start, corner, arrival, max(1, int(pace)), rule.grace)
