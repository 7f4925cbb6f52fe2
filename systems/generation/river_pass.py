"""The generation pass "rivers". Water leaves each hex by only one side, so rivers that meet stay together.

If the rules set `rivers.seek`, a river takes the cheapest path to a sea or a lake. Otherwise it runs downhill as far as
it can. For speed, all rivers are traced at once, and a hex is identified by its index in the flattened arrays.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from components import River
from components.rules import Rules, TerrainRule
from systems.terrain.land import Floats, Ints, Land, Mask, neighbor_offsets

# Rivers head for seas and lakes, and ignore puddles. Telling the two apart takes a look this many hexes further.
_SHORE_WIDTH = 3
# Path costs in the search for water are 16-bit integers, which are quick to add. _COST_SCALE spreads the costs over
# whole numbers, and _UNREACHABLE stands for infinity.
_COST_SCALE = 1200
_UNREACHABLE = 16_000
# Without `rivers.seek`, a river flows to the neighbour for which the drop in height times a random "softness" is
# greatest. A hex's softness is _MIN_SOFTNESS plus a random number below 1, plus _WATER_SOFTNESS if it is water.
_MIN_SOFTNESS = 0.15
_WATER_SOFTNESS = 3
_NO_OUTFLOW = -1


class _Steps(NamedTuple):
    """All steps of a number of rivers, as parallel arrays: the hex that a river leaves, and the side that it takes."""

    hexes: Ints
    sides: Ints


def reach(rules: Rules) -> int:
    """Returns how many hexes away the river pass looks: a river's greatest length, plus its search for water."""
    if not rules.rivers.height:
        return 0
    search_radius = rules.rivers.seek + _SHORE_WIDTH if _seeks_water(rules) else 0
    return rules.rivers.max_length + 1 + search_radius


def place_rivers(land: Land) -> None:
    """Chooses springs by chance, and attaches a `River` to every hex through which their water flows."""
    rule = land.rules.rivers
    if not rule.height:
        return
    elevation = np.sum([factor * land.climate[name] for name, factor in rule.height.items()], axis=0)
    water = land.matches(*rule.end_in)
    allowed = ~land.matches(*rule.avoid) & land.in_world
    springs = np.flatnonzero(land.matches(*rule.rise_on) & allowed & ~water & (land.rolls("spring") < rule.chance))
    if _seeks_water(land.rules):
        # Rivers flow down the cost of reaching water as if it were a height. Unlike the real elevation, this cost has
        # no hollows in which a river would get stuck.
        heights = _cost_to_water(land, elevation, water, allowed)
        softness = allowed.ravel().astype(np.float32)
        springs = springs[heights[springs] < _UNREACHABLE]
    else:
        # Always taking the steepest way would make rivers run straight. So each hex gets a random softness, and rivers
        # prefer softer hexes.
        heights = elevation.ravel()
        softness = ((_MIN_SOFTNESS + land.rolls("soft ground") + _WATER_SOFTNESS * water) * allowed).ravel()
    steps = _trace_rivers(land, springs, heights, softness, water.ravel())
    _attach_rivers(land, steps, water.ravel())


def _trace_rivers(land: Land, springs: Ints, heights: Floats, softness: Floats, is_water: Mask) -> _Steps:
    """Follows a river downhill from each spring, and returns the steps of all the rivers that are kept.

    A river is dropped if it is too short, or if rivers must seek a sea or a lake and this one reaches none.
    """
    rule = land.rules.rivers
    offsets = np.array(neighbor_offsets(land.shape[1]))
    reaches_water = np.zeros(len(springs), bool)
    # `rivers` has the indices of the rivers that are still flowing, and `hexes` the hex that each has reached.
    rivers = np.arange(len(springs))
    hexes = springs
    steps = []
    for _ in range(rule.max_length):
        neighbors = (hexes[:, None] + offsets) % heights.size
        pull = (heights[hexes, None] - heights[neighbors]) * softness[neighbors]
        flows_on = (pull.max(axis=1) > 0) & ~is_water[hexes]
        rivers = rivers[flows_on]
        hexes = hexes[flows_on]
        sides = pull.argmax(axis=1)[flows_on]
        steps.append(np.array([rivers, hexes, sides]))
        hexes = (hexes + offsets[sides]) % heights.size
        reaches_water[rivers] = is_water[hexes]

    step_rivers, step_hexes, step_sides = np.concatenate(steps, axis=1)
    is_kept = np.bincount(step_rivers, minlength=len(springs)) >= rule.min_length
    if _seeks_water(land.rules):
        is_kept &= reaches_water
    return _Steps(step_hexes[is_kept[step_rivers]], step_sides[is_kept[step_rivers]])


def _attach_rivers(land: Land, steps: _Steps, is_water: Mask) -> None:
    """Attaches a `River` component to every hex that one of the traced rivers leaves or enters."""
    size = is_water.size
    next_hexes = (steps.hexes + np.array(neighbor_offsets(land.shape[1]))[steps.sides]) % size
    outflows = np.full(size, _NO_OUTFLOW, np.int8)
    outflows[steps.hexes] = steps.sides
    inflow_bits = np.zeros(size, np.uint8)
    opposite_sides = (steps.sides + 3) % 6
    np.bitwise_or.at(inflow_bits, next_hexes, (1 << opposite_sides).astype(np.uint8))
    flows = np.maximum(np.bincount(steps.hexes, minlength=size), np.bincount(next_hexes, minlength=size))

    # The block's border is skipped to save time. It is cut off after this pass, and makes up most of a small block.
    has_river = ((outflows != _NO_OUTFLOW) | (inflow_bits > 0)) & land.interior(land.reach).ravel()
    columns = (values[has_river].tolist() for values in (inflow_bits, outflows, is_water, flows))
    rivers = zip(land.hexes(has_river.reshape(land.shape)), map(_shared_river, *columns), strict=True)
    land.attached.setdefault(River, {}).update(rivers)


@lru_cache(maxsize=512)
def _shared_river(inflow_bits: int, outflow: int, in_water: bool, flow: int) -> River:
    """Returns the `River` that all hexes with these values share. `inflow_bits` has a bit for each side with inflow."""
    inflows = tuple(side for side in range(6) if inflow_bits >> side & 1)
    ends_here = outflow == _NO_OUTFLOW
    return River(inflows, None if ends_here else outflow, pond=ends_here and not in_water, flow=flow)


def _seeks_water(rules: Rules) -> bool:
    """Returns whether rivers search for a sea or a lake. In a world where no water can grow, they just run downhill."""
    waters = (rule for terrain, rule in rules.terrain.items() if rule.matches(terrain, rules.rivers.end_in))
    return bool(rules.rivers.seek) and any(_can_grow(rule, rules) for rule in waters)


def _can_grow(terrain: TerrainRule, rules: Rules) -> bool:
    """Returns whether a terrain could ever be generated: it needs a weight, and a `where` that the climate can meet."""
    for name, (low, high) in terrain.where.items():
        field_low, field_high = rules.field[name].range
        if max(low, field_low) >= min(high, field_high):
            return False
    return bool(terrain.weight)


def _cost_to_water(land: Land, elevation: Floats, water: Mask, allowed: Mask) -> Floats:
    """Returns, for each hex, the cost of the cheapest way to a sea or a lake that takes at most `rivers.seek` steps."""
    rule = land.rules.rivers
    # Rivers aim only for water that is at or near open water, meaning a water hex with water on all six sides. A puddle
    # has no such hex, so no river heads for it.
    open_water = ~land.within(~water, 1)
    goals = water & land.within(open_water, _SHORE_WIDTH - 1)

    lowest_elevation = math.fsum(min(0, factor) for factor in rule.height.values())
    elevation_range = math.fsum(map(abs, rule.height.values())) or 1
    relative_elevation = (elevation - lowest_elevation) / elevation_range
    # Low ground costs less, so rivers follow valleys. A random factor matters even more than the height, because
    # uniform costs would make rivers run straight and in parallel.
    costs = 1 + _COST_SCALE * (0.1 + np.square(relative_elevation)) * np.square(land.rolls("soft ground"))
    step_costs = np.where(allowed & ~water, costs, _UNREACHABLE).astype(np.int16).ravel()

    # Find the cheapest paths by the Bellman-Ford algorithm. It works on slices of `totals` that leave out the block's
    # first and last rows, so that every hex in them has six neighbours.
    totals = np.where(goals, 0, _UNREACHABLE).astype(np.int16).ravel()
    row = land.shape[1]
    inner_totals = totals[row:-row]
    neighbor_totals = [totals[row + offset :][: inner_totals.size] for offset in neighbor_offsets(row)]
    for _ in range(rule.seek):
        cheapest_neighbor = neighbor_totals[0].copy()
        for totals_on_side in neighbor_totals[1:]:
            np.minimum(cheapest_neighbor, totals_on_side, out=cheapest_neighbor)
        np.minimum(inner_totals, cheapest_neighbor + step_costs[row:-row], out=inner_totals)
    return totals.astype(np.float32)
