"""The river pass. Each hex has one way down, so rivers that meet stay together."""

import numpy as np

from components import River
from components.grid import DIRECTIONS
from components.rules import Rules
from systems.generation.climate import Floats, sample_climate
from systems.generation.land import Land


def reach(rules: Rules) -> int:
    """A hex is wet if a spring's whole course says so, and each hex of that course looks one further."""
    return rules.rivers.max_length + 1 if rules.rivers.height else 0


def run_rivers(land: Land) -> None:
    rule = land.rules.rivers
    if not rule.height:
        return
    height = np.sum([factor * _field(land, name) for name, factor in rule.height.items()], axis=0)
    water = land.matches(*rule.end_in)
    allowed = ~land.matches(*rule.avoid)
    springs = np.flatnonzero(land.matches(*rule.rise_on) & allowed & ~water & (land.rolls("spring") < rule.chance))
    steps = np.array([step.q * height.shape[1] + step.r for step in DIRECTIONS])
    heights, is_water = height.ravel(), water.ravel()
    # The steepest way alone runs dead straight, so some ground is softer. Open water draws a river most.
    softness = ((0.15 + land.rolls("soft ground") + 3 * water) * allowed).ravel()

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
    runs = np.bincount(river, minlength=len(springs)) >= rule.min_length
    if rule.ponds < 1:
        runs &= reaches_water | (land.rolls("pond").ravel()[springs] < rule.ponds)
    here, side = here[runs[river]], side[runs[river]]

    outflow = np.full(heights.size, -1, np.int8)
    outflow[here] = side
    inflows = np.zeros(heights.size, np.uint8)
    onward = (here + steps[side]) % heights.size
    flow = np.maximum(*(np.bincount(hexes, minlength=heights.size) for hexes in (here, onward)))
    np.bitwise_or.at(inflows, onward, (1 << (side + 3) % 6).astype(np.uint8))
    wet = (outflow >= 0) | (inflows > 0)
    rivers = land.attached.setdefault(River, {})
    hexes = land.hexes(wet.reshape(height.shape))
    columns = (values[wet].tolist() for values in (inflows, outflow, is_water, flow))
    for pos, into, out, sea, fed_by in zip(hexes, *columns, strict=True):
        sides = tuple(side for side in range(6) if into >> side & 1)
        rivers[pos] = River(sides, out if out >= 0 else None, pond=out < 0 and not sea, flow=fed_by)


def _field(land: Land, name: str) -> Floats:
    if land.rules.rivers.smooth:
        return sample_climate(land.seed, land.rules, *land.coordinates, name, smooth=True)[name]
    return land.climate[name]
