"""Chooses the start and the beacons from the land as it is, by a bounded search."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice, pairwise, permutations, product
from random import Random

import numpy as np

from components import HexPos, Home, Seed, UserError
from components.expedition import BeaconRule, ItemRule
from components.world.world_state import Landmarks
from systems import hex_rolls, move_cost_at, open_land, resource, rules, set_resource, site_at, try_resource
from systems.actors import StepCost
from systems.actors.cost_fields import NEVER, UNIT, Field, box_around, crossing_grid, downhill, spread_from, step_grid
from systems.core.chance import key_for
from systems.core.tiles import Tiles

_STARTS_TRIED = 4
_STARTS_APART = 16
_LEGS_TRIED = 10
_PLACES_TRIED = 3
_DETOUR_ROOM = 8
# How many hexes nearer or further than its own distance from the start a beacon may stand.
_RING_ROOM = 2
# Within this share of `nearest` of the start, a hex is taken to cost so much more once a beacon is lit.
_BLIGHTED_SHARE, _BLIGHT_COST = 0.35, 1.5
_MARGINS = (32, 100, 300)
_MOST_GIVEN = 12
_FURTHEST_GIVEN = 300
# The least and the greatest distance between beacons, in the smallest of worlds.
_CLOSEST = (2, 4)


@dataclass(frozen=True)
class Plan:
    """Each leg is the cheapest route to a beacon, without the hex that it leaves from. They are in the best order.

    It is `shortened` if the world is too small for the rules' own beacons.
    """

    start: HexPos
    legs: list[list[HexPos]]
    boat: str | None
    shortened: bool = False
    # The beacons of a drawn map keep their own order.
    chain: bool = False


def plan_run() -> Plan:
    rule, given = rules().table(BeaconRule), try_resource(Landmarks) or Landmarks()
    placed = given.of("beacon")
    if not any(terrain.passable for terrain in rules().terrain.values()):
        raise UserError("An expedition needs ground to walk on, but no terrain is passable.")
    if rule.nearest > rule.furthest:
        raise UserError(f"beacons.nearest ({rule.nearest}) is over beacons.furthest ({rule.furthest}).")
    stops = [given.start or given.center, *placed]
    if len(placed) > _MOST_GIVEN or any(stops[0].distance(beacon) > _FURTHEST_GIVEN for beacon in stops):
        raise UserError(f"A map may have {_MOST_GIVEN} beacons, each within {_FURTHEST_GIVEN} hexes of the start.")
    set_resource(Home(stops[0]))
    if given.start and move_cost_at(given.start) is None:
        raise UserError(f"The map's start, at {given.start.q}, {given.start.r}, is on impassable ground.")
    for number, pos in enumerate(placed, 1):
        if pos == given.start or move_cost_at(pos) is None:
            ground = "the start" if pos == given.start else "impassable ground"
            raise UserError(f"The map's beacon {number}, at {pos.q}, {pos.r}, is on {ground}.")
    for course in [rule] if placed else _courses(rule):
        for boat, start in _starts(given, dict.fromkeys([None, rule.boat])):
            # A mod's costs may depend on where the game begins.
            set_resource(Home(start))
            search = _Search(start, boat, course)
            if move_cost_at(start) and (legs := search.through(placed) if placed else search.around()):
                return Plan(start, legs, boat, shortened=course is not rule, chain=bool(placed))
    means = "by land or by boat" if rule.boat else "by land (and beacons.boat names no boat)"
    if (world := rules().world).is_finite and not placed:
        remedy = (
            "put more passable terrain in world.deck"
            if world.deck
            else "try another seed, or set a field's `range` to where passable terrain grows"
        )
        raise UserError(
            f"This world has too little ground for an expedition: no route leads to even one beacon, {_CLOSEST[0]} "
            f"hexes from the start, {means}. Raise world.{'size' if world.size else 'radius'}, or {remedy}."
        )
    wanted = "the map's beacons" if placed else f"{rule.count} beacons, {rule.nearest} to {rule.furthest} hexes apart"
    raise UserError(
        f"This world has too little connected ground for an expedition: no route leads through {wanted}, {means}."
    )


def _courses(rule: BeaconRule) -> Iterator[BeaconRule]:
    """The rules' own beacons and then, in a finite world, ever nearer ones, and at last fewer."""
    if not rules().world.is_finite:
        yield rule
        return

    def fitted(count: int, nearest: int, furthest: int) -> BeaconRule:
        leg_cost = rule.leg_cost * furthest / rule.furthest
        return rule.model_copy(update={"count": count, "nearest": nearest, "furthest": furthest, "leg_cost": leg_cost})

    nearest, span = rule.nearest, _span()
    if nearest <= span:
        yield rule
    while (nearest := nearest * 2 // 3) > _CLOSEST[1]:
        if nearest <= span:
            yield fitted(rule.count, nearest, max(nearest + 2, rule.furthest * nearest // rule.nearest))
    for count in range(rule.count, 0, -1):
        yield fitted(count, _CLOSEST[0], min(_CLOSEST[1], rule.furthest))


def _span() -> int:
    """About how far a finite world's ends lie apart."""
    return max(rules().world.box[1]) - 1


def _starts(given: Landmarks, boats: Collection[str | None]) -> Iterator[tuple[str | None, HexPos]]:
    """A run on a drawn map begins on that map if it can, even where that takes a boat."""
    if given.start:
        yield from product(boats, [given.start])
        return
    if (drawn := resource(Tiles).at) and next(open_land(), None) not in drawn:
        nearest = (pos for pos in sorted(drawn, key=given.center.distance) if move_cost_at(pos) and not site_at(pos))
        yield from product(boats, islice(nearest, 1))
    apart = min(_STARTS_APART, _span() // 4) if rules().world.is_finite else _STARTS_APART
    for boat in boats:
        yield from ((boat, start) for start in islice(_apart(open_land(), apart), _STARTS_TRIED))


class _Search:
    def __init__(self, start: HexPos, boat: str | None, course: BeaconRule) -> None:
        self._start, self._cost, self._course = start, plain_cost(boat), course
        self._legs_left = _LEGS_TRIED

    def through(self, beacons: tuple[HexPos, ...]) -> list[list[HexPos]] | None:
        legs = []
        for here, beacon in zip((self._start, *beacons), beacons, strict=False):
            corner, field, crossings = _field_towards(here, beacon, self._cost)
            if field[beacon - corner] >= NEVER or beacon == here:
                return None
            legs.append(list(downhill(field, corner, beacon, crossings))[-2::-1])
        return legs

    def around(self) -> list[list[HexPos]] | None:
        """A ring if there is room for one, and else beacons wherever the land leads."""
        rule, rng = self._course, Random(key_for(resource(Seed).text, "beacons"))
        # More than three need a wider ring to stand as far apart.
        widened = rule.nearest * math.sin(math.pi / 3) / math.sin(math.pi / max(3, rule.count))
        radii = (np.linspace(rule.out[0], rule.out[1], rule.count) * widened).tolist()
        # The furthest has the longest clock, so it ends the row. The nearest may lie in the middle of it.
        radii[:-1] = sorted(radii[:-1], key=lambda _: rng.random())
        for reach in (math.ceil(max(radii)) + _RING_ROOM, None):
            self._legs_left = _LEGS_TRIED
            if legs := self._onward([], radii, reach):
                return self._in_best_order(legs)
        return None

    def _onward(self, legs: list[list[HexPos]], radii: list[float], reach: int | None) -> list[list[HexPos]] | None:
        if len(legs) == self._course.count:
            return legs
        self._legs_left -= 1
        for leg in self._legs_after([leg[-1] for leg in legs], radii[len(legs)], reach) if self._legs_left >= 0 else ():
            if whole := self._onward([*legs, leg], radii, reach):
                return whole
        return None

    def _legs_after(self, placed: list[HexPos], radius: float, reach: int | None) -> Iterator[list[HexPos]]:
        """To good places for the next beacon, about `radius` from the start. With a `reach`, they are truly so."""
        rule, here = self._course, (self._start, *placed)[-1]
        middle, margin = (self._start, reach) if reach else (here, max(rule.furthest, math.ceil(radius)))
        corner, shape = box_around([middle], margin + _DETOUR_ROOM)
        crossings = crossing_grid(corner, shape, self._cost)
        field = spread_from(here, corner, step_grid(corner, shape, self._cost), crossings=crossings)
        qs, rs = np.indices(shape) + np.array(corner)[:, None, None]
        from_start, *apart = (
            (abs(qs - q) + abs(rs - r) + abs(qs + rs - q - r)) // 2 for q, r in (self._start, *placed)
        )
        suits = (step_grid(corner, shape, StepCost()) < NEVER) & (field < NEVER) & (from_start >= max(2, radius / 2))
        suits &= (abs(from_start - radius) <= _RING_ROOM) | (reach is None)
        for distances in apart:
            suits &= distances >= rule.nearest
        suits &= apart[-1] <= rule.furthest if apart else True
        # Best is a route of the usual cost. Chance decides among those.
        usual = rule.leg_cost if placed else rule.leg_cost * 2 * radius / (rule.nearest + rule.furthest)
        flaw = abs(field / UNIT / usual - 1) + 2 * abs(from_start / radius - 1)
        flaw += 0.25 * hex_rolls(resource(Seed).text, "beacon", qs, rs)
        ranked = (
            HexPos(int(q), int(r))
            for q, r in np.column_stack([qs[suits], rs[suits]])[flaw[suits].argsort(kind="stable")]
        )
        free = (pos for pos in ranked if not any(map(site_at, pos.spiral(1 if reach else 0))))
        for beacon in islice(_apart(free, rule.nearest // 2), _PLACES_TRIED):
            yield list(downhill(field, corner, beacon, crossings))[-2::-1]

    def _in_best_order(self, legs: list[list[HexPos]]) -> list[list[HexPos]]:
        stops = [self._start, *(leg[-1] for leg in legs)]
        corner, shape = box_around([self._start, *(pos for leg in legs for pos in leg)], _DETOUR_ROOM)
        costs, crossings = step_grid(corner, shape, self._cost), crossing_grid(corner, shape, self._cost)
        # From one beacon to the next, the way bends round the Blight.
        qs, rs = np.indices(shape) + np.array(corner - self._start)[:, None, None]
        blighted = (abs(qs) + abs(rs) + abs(qs + rs)) // 2 <= _BLIGHTED_SHARE * self._course.nearest
        later = np.minimum(NEVER, costs + blighted * np.int32(_BLIGHT_COST * UNIT))
        fields = {
            stop: spread_from(stop, corner, costs if stop == self._start else later, 0, crossings) for stop in stops
        }
        tours = ((self._start, *order) for order in permutations(stops[1:]))
        best = min(tours, key=lambda tour: sum(fields[a].item(b - corner) for a, b in pairwise(tour)))
        return [list(downhill(fields[a], corner, b, crossings))[-2::-1] for a, b in pairwise(best)]


def plain_cost(boat: str | None) -> StepCost:
    """For a party without perks, since its heroes may fall."""
    return StepCost([rules().entries(ItemRule)[boat].costs] if boat else [])


def nearest_reachable(start: HexPos, goal: HexPos, cost: StepCost) -> Iterator[HexPos]:
    """The open land that can be reached from `start`, the nearest to `goal` first."""
    corner, field, _ = _field_towards(start, goal, cost)
    hexes = np.argwhere(field < NEVER) + corner
    q, r = (hexes - goal).T
    nearest = (HexPos(*hexes[place].tolist()) for place in np.argsort(abs(q) + abs(r) + abs(q + r), kind="stable"))
    return (pos for pos in nearest if move_cost_at(pos) is not None)


def _field_towards(start: HexPos, goal: HexPos, cost: StepCost) -> tuple[HexPos, Field, Field | None]:
    """The block widens for as long as the goal is cut off and a way round could lie outside it."""
    for margin in _MARGINS:
        corner, shape = box_around([start, goal], margin)
        costs, crossings = step_grid(corner, shape, cost), crossing_grid(corner, shape, cost)
        field = spread_from(start, corner, costs, crossings=crossings)
        if field[goal - corner] < NEVER or costs[goal - corner] >= NEVER or not _reaches_rim(field):
            break
        if not _reaches_rim(spread_from(goal, corner, costs, crossings=crossings)):
            break
    return corner, field, crossings


def _reaches_rim(field: Field) -> bool:
    return bool(min(field[[0, -1]].min(), field[:, [0, -1]].min()) < NEVER)


def _apart(hexes: Iterator[HexPos], distance: int) -> Iterator[HexPos]:
    kept: list[HexPos] = []
    for pos in hexes:
        if all(pos.distance(other) >= distance for other in kept):
            kept.append(pos)
            yield pos
