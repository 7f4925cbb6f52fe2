"""The river pass. Each hex has one way down, so rivers that meet stay together."""

import math
from functools import lru_cache

import numpy as np

from components import River
from components.grid import DIRECTIONS
from components.rules import Rules, TerrainRule
from systems.terrain.land import Floats, Land, Mask

# How far from open water the shore of a lake may be.
_SHORE = 3
# Costs are whole numbers of 16 bits, which are quick to add.
_DEAREST, _NEVER = 1200, 16_000


def reach(rules: Rules) -> int:
    """A hex is wet if a spring's whole course says so, and each hex of that course looks one further, or seeks."""
    rule = rules.rivers
    return rule.max_length + 1 + (rule.seek + _SHORE) * _seeks(rules) if rule.height else 0


def run_rivers(land: Land) -> None:
    rule = land.rules.rivers
    if not rule.height:
        return
    height = np.sum([factor * land.climate[name] for name, factor in rule.height.items()], axis=0)
    water = land.matches(*rule.end_in)
    allowed = ~land.matches(*rule.avoid) & land.in_world
    springs = np.flatnonzero(land.matches(*rule.rise_on) & allowed & ~water & (land.rolls("spring") < rule.chance))
    steps, is_water = np.array(_offsets(height.shape[1])), water.ravel()
    if seeks := _seeks(land.rules):
        heights, softness = _cost_to_water(land, height, water, allowed), allowed.ravel().astype(np.float32)
        springs = springs[heights[springs] < _NEVER]
    else:
        # The steepest way alone runs dead straight, so some ground is softer. Open water draws a river most.
        heights, softness = height.ravel(), ((0.15 + land.rolls("soft ground") + 3 * water) * allowed).ravel()

    # Each step of all rivers at once: which spring it belongs to, the hex that it leaves, and by which side.
    course, reaches_water = [], np.zeros(len(springs), bool)
    river, here = np.arange(len(springs)), springs
    for _ in range(rule.max_length):
        around = (here[:, None] + steps) % heights.size
        pull = (heights[here, None] - heights[around]) * softness[around]
        side = pull.argmax(axis=1)
        flows = (pull.max(axis=1) > 0) & ~is_water[here]
        river, here, side = river[flows], here[flows], side[flows]
        course.append(np.array([river, here, side]))
        here = (here + steps[side]) % heights.size
        reaches_water[river] = is_water[here]
    river, here, side = np.concatenate(course, axis=1)
    runs = (np.bincount(river, minlength=len(springs)) >= rule.min_length) & (reaches_water | (not seeks))
    here, side = here[runs[river]], side[runs[river]]

    outflow = np.full(heights.size, -1, np.int8)
    outflow[here] = side
    inflows = np.zeros(heights.size, np.uint8)
    onward = (here + steps[side]) % heights.size
    flow = np.maximum(*(np.bincount(hexes, minlength=heights.size) for hexes in (here, onward)))
    np.bitwise_or.at(inflows, onward, (1 << (side + 3) % 6).astype(np.uint8))
    # The rim is about to be cut off, and is most of a small block.
    inner = np.pad(np.ones([side - 2 * land.reach for side in land.shape], bool), land.reach)
    wet = ((outflow >= 0) | (inflows > 0)) & inner.ravel()
    rivers = land.attached.setdefault(River, {})
    hexes = land.hexes(wet.reshape(height.shape))
    columns = (values[wet].tolist() for values in (inflows, outflow, is_water, flow))
    for pos, into, out, sea, fed_by in zip(hexes, *columns, strict=True):
        rivers[pos] = _river(into, out, sea, fed_by)


@lru_cache(maxsize=4096)
def _river(inflows: int, outflow: int, in_water: bool, flow: int) -> River:
    sides = tuple(side for side in range(6) if inflows >> side & 1)
    return River(sides, outflow if outflow >= 0 else None, pond=outflow < 0 and not in_water, flow=flow)


def _seeks(rules: Rules) -> bool:
    """In a world where no water can grow, rivers only run downhill."""

    def can_grow(terrain: TerrainRule) -> bool:
        spans = ((span, rules.field[name].range) for name, span in terrain.where.items())
        return bool(terrain.weight) and all(max(own[0], field[0]) < min(own[1], field[1]) for own, field in spans)

    waters = (terrain for key, terrain in rules.terrain.items() if terrain.matches(key, rules.rivers.end_in))
    return bool(rules.rivers.seek) and any(map(can_grow, waters))


def _cost_to_water(land: Land, height: Floats, water: Mask, allowed: Mask) -> Floats:
    """What the cheapest way to a sea or a lake costs. As a height, it has no pits. The block is flattened."""
    rule = land.rules.rivers
    # A hex with water all round it is in a lake, and not in a puddle.
    goals = water & land.within(~land.within(~water, 1), _SHORE - 1)
    lowest, span = (
        math.fsum(min(0, factor) for factor in rule.height.values()),
        math.fsum(map(abs, rule.height.values())) or 1,
    )
    # Low ground is cheap. Chance counts for more, since even costs make rivers run straight and side by side.
    costs = 1 + _DEAREST * (0.1 + np.square((height - lowest) / span)) * np.square(land.rolls("soft ground"))
    steps = np.where(allowed & ~water, costs, _NEVER).astype(np.int16).ravel()
    row = land.shape[1]
    totals = np.where(goals, 0, _NEVER).astype(np.int16).ravel()
    inner, (first, *others) = (
        totals[row:-row],
        (totals[row + offset :][: totals.size - 2 * row] for offset in _offsets(row)),
    )
    for _ in range(rule.seek):
        best = first.copy()
        for beside in others:
            np.minimum(best, beside, out=best)
        np.minimum(inner, best + steps[row:-row], out=inner)
    return totals.astype(np.float32)


def _offsets(row: int) -> list[int]:
    """To each neighbour, in a flattened block."""
    return [step.q * row + step.r for step in DIRECTIONS]
