"""The ways that the party knows, and how long they take."""

from collections.abc import Iterable, Mapping
from functools import cache
from itertools import takewhile

from components import Fog, HexPos, find_path
from components.grid import round_axial
from components.grid.paths import Cost
from systems import is_known, move_cost_at, resource, rules, terrain_at
from systems.core.tiles import in_world
from systems.expedition.queries.company import perks
from systems.expedition.queries.figures import here, monsters
from systems.expedition.queries.ground import matching

# How far a walk into the unknown looks for its way, and what it expects each unknown hex to cost.
_FURTHEST_VENTURE = 16
_VENTURE_LIMIT = 3000
_UNKNOWN_COST = 2


def own_cost(terrain: str, tables: Iterable[Mapping[str, float]]) -> float | None:
    """A terrain's cost to those whose perks have these `costs`."""
    rule = rules().terrain[terrain]
    costs = [cost for table in tables for cost in matching(terrain, table)]
    return min([rule.move_cost, *costs] if rule.passable else costs, default=None)


def costs_with(tables: list[Mapping[str, float]]) -> Cost:
    base_of = cache(lambda terrain: own_cost(terrain, tables))

    def cost(pos: HexPos) -> float | None:
        base = base_of(terrain_at(pos))
        return None if base is None else move_cost_at(pos, base)

    return cost


def party_costs() -> Cost:
    """For known tiles. Ask afresh for each search, since gear and heroes change."""
    cost = costs_with([rule.costs for _, rule in perks()])
    return lambda pos: cost(pos) if is_known(pos) else None


def known_route(goal: HexPos) -> list[HexPos] | None:
    """The cheapest way over known tiles, around monsters where it can. The party's own hex comes first.

    For a goal in the unknown, it is the known part of the likeliest way.
    """
    start, cost, in_view = here(), party_costs(), resource(Fog).in_view
    threats = {pos for _, pos, monster in monsters() if pos in in_view and not monster.fooled_for} - {goal}

    def wary(pos: HexPos) -> float | None:
        return None if pos in threats else cost(pos)

    if not is_known(goal):
        if (far := start.distance(goal)) > _FURTHEST_VENTURE:
            goal = start + round_axial(*(step * _FURTHEST_VENTURE / far for step in goal - start))
        hopeful = find_path(
            start,
            goal,
            lambda pos: wary(pos) if is_known(pos) or not in_world(pos) else _UNKNOWN_COST,
            limit=_VENTURE_LIMIT,
        )
        route = list(takewhile(is_known, hopeful or ()))
        return route if len(route) > 1 else None
    return find_path(start, goal, wary) or (find_path(start, goal, cost) if threats else None)


def days_along(costs: Iterable[float], movement: float, rested: bool, usual: float) -> list[int]:
    """For each step, in how many turns it is taken, if each morning brings the usual movement."""
    days, day = [], 0
    for cost in costs:
        if cost > movement and not rested:
            day, movement = day + 1, usual
        movement, rested = max(0, movement - cost), False
        days.append(day)
    return days
