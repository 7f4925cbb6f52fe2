"""Picking, sight and routes, beside hexy and hexutil."""

import random

import numpy as np

from components.grid import HexPos, Layout, field_of_view, find_path
from tests.benchmarks.measuring import Figure, in_turns


def geometry():
    import hexutil
    import hexy

    layout = Layout("pointy", 56, 64)
    grid = hexutil.HexGrid(28, 16)
    points = np.random.default_rng(0).uniform(-5000, 5000, (1_000_000, 2))
    xs, ys = points.T.copy()
    times = in_turns(lambda: layout.pick_many(xs, ys), lambda: hexy.pixel_to_axial(points, 32), rounds=3)
    yield Figure("Picking a million points, against hexy", *times, 1 / 50)

    some = points[:1000].astype(int).tolist()
    times = in_turns(
        lambda: [layout.pick(x, y) for x, y in some], lambda: [grid.hex_at_coordinate(x, y) for x, y in some], rounds=50
    )
    yield Figure("Picking one point, against hexutil", *times, 1.5, "µs")

    # The same twenty maps for both: a fifth is closed and blocks sight, and the rest costs 1, 2 or 3.
    origin = HexPos(0, 0)
    maps = []
    for seed in range(20):
        rng = random.Random(seed)
        goal = rng.choice(origin.ring(60))
        ours = {pos: rng.choice([1, 1, 2, 3, None]) for pos in origin.spiral(80)}
        ours |= dict.fromkeys(origin.spiral(1) + goal.spiral(1), 1)
        doubled = {pos: hexutil.Hex(2 * pos.q + pos.r, pos.r) for pos in ours}
        maps.append((ours, goal, {doubled[pos]: cost for pos, cost in ours.items()}, doubled[goal]))

    def our_sight():
        return [field_of_view(origin, 8, lambda pos, costs=costs: costs[pos] is None) for costs, *_ in maps]

    def their_sight():
        return [
            hexutil.origin.field_of_view(lambda pos, costs=costs: costs[pos] is not None, 8) for *_, costs, _ in maps
        ]

    yield Figure(
        "Sight of radius 8, against hexutil", *(time / 20 for time in in_turns(our_sight, their_sight, rounds=50)), 1
    )

    def our_routes():
        return [find_path(origin, goal, costs.get) for costs, goal, *_ in maps]

    def their_routes():
        return [hexutil.origin.find_path(goal, costs.get, costs.get) for *_, costs, goal in maps]

    assert None not in our_routes() + their_routes()
    yield Figure(
        "A 60-hex route, against hexutil", *(time / 20 for time in in_turns(our_routes, their_routes, rounds=5)), 1
    )
