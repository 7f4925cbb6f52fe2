"""Sets the Blight's pace and its roots from the best walk over the land as it is, before anything is planted."""

from itertools import accumulate, pairwise

import esper

from components import HexPos, Seed
from components.expedition import BeaconRule, BlightRule, Guardian, MonsterRule, Root
from components.expedition.run_state import Blight
from systems import hex_rolls, move_cost_at, resource, rules, set_resource, site_at
from systems.actors import StepCost
from systems.actors.cost_fields import UNIT, box_around, spread, spread_from
from systems.expedition.blight import MARGIN, blight_costs, root_marker
from systems.expedition.days import days_along, usual_movement
from systems.expedition.party import difficulty, the_party
from systems.expedition.planning import Plan, plain_cost
from systems.expedition.spawning import spawn_monster

# How far to the side of the best way a root lies.
_ASIDE = 2


def break_out(plan: Plan) -> None:
    """Its pace is the rules' own, or slower where that is needed for this party to have a route in time."""
    rule, ends = rules().table(BlightRule), [leg[-1] for leg in plan.legs]
    corner, shape = box_around([plan.start, *(pos for leg in plan.legs for pos in leg)], MARGIN)
    costs, nights = blight_costs(corner, shape), _nights_allowed(plan)
    arrival = spread_from(plan.start, corner, costs, start=1)
    places = [_root_beside(leg, [plan.start, *ends]) if rule.root else None for leg in plan.legs]
    leads = [0.0, *(rule.root_lead * bool(place) for place in places[1:])]
    leads[-1] *= rule.rally
    limits = (
        (arrival.item(end - corner) - 1, night + lead) for end, night, lead in zip(ends, nights, leads, strict=True)
    )
    pace = max(1, int(min([rule.speed * UNIT, *(way / night for way, night in limits if night > 0)])))
    set_resource(blight := Blight(plan.start, corner, arrival, pace, rule.grace))
    timed = [(place, nights) for place in places[1:] if place]
    if places[0] and arrival.item(ends[0] - corner) > nights[-1] * pace:
        # Without a root of its own, the first beacon could be left to the last and taken at leisure.
        timed.append((places[0], [nights[-1], *nights[1:]]))
    for place, allowed in timed:
        # It wakes as early as it can without coming too soon to any beacon.
        ways = spread_from(place, corner, costs)
        wakes = max(
            1 + pace,
            *(round(night * pace) + 1 - ways.item(end - corner) for end, night in zip(ends, allowed, strict=True)),
        )
        if wakes < blight.arrival.item(place - corner):
            root = spawn_monster(rule.root or "", place, Root(wakes), Guardian())
            esper.add_component(root, root_marker(rules().entries(MonsterRule)[rule.root or ""].prop or ""))
            blight.arrival[place - corner] = wakes
            blight.arrival = spread(blight.arrival, costs)


def _nights_allowed(plan: Plan) -> list[float]:
    """For each beacon, on how many nights the Blight may have spread, at its first pace, before it comes there."""
    rule, holds = rules().table(BlightRule), rules().table(BeaconRule).holds
    steps = list(pairwise([plan.start, *(pos for leg in plan.legs for pos in leg)]))
    # Mostly by this party, and a little by one without perks: never too little time, and perks still win some.
    own, plain = (
        days_along([cost.step(a, b) or 1 for a, b in steps], movement, True, movement)
        for cost, movement in (
            (StepCost.of(the_party()), usual_movement()),
            (plain_cost(plan.boat), usual_movement(with_perks=False)),
        )
    )
    ends = list(accumulate(map(len, plan.legs)))
    walked = [max(own[end - 1], (3 * own[end - 1] + plain[end - 1]) / 4) for end in ends]
    # Seeds win most where the ground is roughest, so rough worlds would else be the easy ones.
    easiest = min(terrain.move_cost for terrain in rules().terrain.values() if terrain.passable)
    level = [min(day, end * easiest / usual_movement()) for day, end in zip(walked, ends, strict=True)]
    days = [least + rule.rough * (day - least) for day, least in zip(walked, level, strict=True)]
    spare = [rule.days_to_spare - rule.grace + rule.early_days * (end != days[-1]) for end in days]
    nights = [(day + 1) * difficulty().slack + spare[lit] - lit * holds for lit, day in enumerate(days)]
    if len(days) > 1:
        nights[-1] += (rule.rally - 1) * max(0, nights[-1] - nights[-2] + spare[-2])
    return nights


def _root_beside(leg: list[HexPos], stops: list[HexPos]) -> HexPos | None:
    """On open land a little off the way, and about `root_distance` short of its end."""
    distance = rules().table(BlightRule).root_distance
    near = [pos for pos in leg if abs(pos.distance(leg[-1]) - distance) <= 1]
    around = {pos for each in near for pos in each.ring(_ASIDE) if min(map(pos.distance, leg)) == _ASIDE}
    fit = sorted(
        pos for pos in around if min(map(pos.distance, stops)) >= distance and move_cost_at(pos) and not site_at(pos)
    )
    return fit[int(hex_rolls(resource(Seed).text, "root", *zip(*fit, strict=True)).argmin())] if fit else None
