"""Sets the Blight's pace for a world and a party, so that a route in time exists."""

from components.expedition.run_state import Blight
from components.expedition.tables import BeaconRule, BlightRule
from systems import rules, terrain_at
from systems.expedition.queries.company import bonus, difficulty, perks
from systems.expedition.queries.ground import traits_of
from systems.expedition.queries.planning import Journey
from systems.expedition.queries.routes import days_along, own_cost
from systems.expedition.queries.spread import UNIT, box_around, cost_grid, spread_from
from systems.expedition.queries.turn import usual_movement

BLIGHT_MARGIN = 20


def blight_for(journey: Journey) -> Blight:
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
