"""Sets the Blight's pace for a world and a party, so that a route in time exists."""

from components.expedition import BeaconRule, BlightRule
from components.expedition.run_state import Blight
from systems import rules
from systems.actors import StepCost
from systems.actors.cost_fields import UNIT, box_around, spread_from
from systems.expedition.blight import blight_costs
from systems.expedition.days import days_along, usual_movement
from systems.expedition.party import difficulty, the_party
from systems.expedition.planning import Plan, plain_cost

BLIGHT_MARGIN = 20


def blight_for(plan: Plan) -> Blight:
    """Its pace is the rules' own, or slower where that would leave the party too little time."""
    rule, holds = rules().table(BlightRule), rules().table(BeaconRule).holds
    route = [pos for leg in plan.legs for pos in leg]
    corner, shape = box_around([plan.start, *route], BLIGHT_MARGIN)
    arrival = spread_from(plan.start, corner, blight_costs(corner, shape), start=1)

    # Mostly by this party, and a little by one without perks: never too little time, and perks still win some.
    with_perks, without = (
        days_along([cost(pos) or 1 for pos in route], movement, True, movement)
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
