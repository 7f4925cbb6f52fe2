"""The river pass. Each hex has one way down, so rivers that meet stay together."""

import numpy as np

from components import River
from components.grid import DIRECTIONS
from components.rules import Rules
from systems.generation.land import Land


def reach(rules: Rules) -> int:
    """A hex is wet if a spring's whole course says so, and each hex of that course looks one further."""
    return rules.rivers.max_length + 1 if rules.rivers.height else 0


def run_rivers(land: Land) -> None:
    rule = land.rules.rivers
    if not rule.height:
        return
    height = np.sum([factor * land.climate[name] for name, factor in rule.height.items()], axis=0)
    water = land.matches(*rule.end_in)
    allowed = ~land.matches(*rule.avoid)
    springs = np.flatnonzero(land.matches(*rule.rise_on) & allowed & ~water & (land.rolls("spring") < rule.chance))
    steps = np.array([step.q * height.shape[1] + step.r for step in DIRECTIONS])
    heights, is_water = height.ravel(), water.ravel()
    # The steepest way alone runs dead straight, so some ground is softer. Open water draws a river most.
    softness = ((0.15 + land.rolls("soft ground") + 3 * water) * allowed).ravel()

    # Each step of all rivers at once: which spring it belongs to, the hex that it leaves, and by which side.
    course = []
    river, here = np.arange(len(springs)), springs
    for _ in range(rule.max_length):
        around = (here[:, None] + steps) % heights.size
        pull = (heights[here, None] - heights[around]) * softness[around]
        side = pull.argmax(axis=1)
        flows = (pull.max(axis=1) > 0) & ~is_water[here]
        river, here, side = river[flows], here[flows], side[flows]
        course.append(np.array([river, here, side]))
        here = (here + steps[side]) % heights.size
    river, here, side = np.concatenate(course, axis=1)
    long_enough = np.bincount(river, minlength=len(springs))[river] >= rule.min_length
    here, side = here[long_enough], side[long_enough]

    outflow = np.full(heights.size, -1, np.int8)
    outflow[here] = side
    inflows = np.zeros(heights.size, np.uint8)
    np.bitwise_or.at(inflows, (here + steps[side]) % heights.size, (1 << (side + 3) % 6).astype(np.uint8))
    wet = (outflow >= 0) | (inflows > 0)
    rivers = land.attached.setdefault(River, {})
    hexes = land.hexes(wet.reshape(height.shape))
    columns = (values[wet].tolist() for values in (inflows, outflow, is_water))
    for pos, into, out, sea in zip(hexes, *columns, strict=True):
        sides = tuple(side for side in range(6) if into >> side & 1)
        rivers[pos] = River(sides, out if out >= 0 else None, pond=out < 0 and not sea)
