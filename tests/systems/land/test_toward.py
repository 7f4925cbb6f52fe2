"""Checks the key `toward` against the hexes' places on the screen and against a plain walk downhill."""

import math
from itertools import pairwise

import numpy as np
import pytest

from components import HexPos, PassTurn
from components.grid import Layout
from components.rules import PlaceTest
from game import Game
from systems import coming_changes, suits_at, terrain_at
from systems.terrain.places import suits
from tests.support.commands import drawn_map
from tests.support.mod_loading import error_of, rules_of
from tests.support.worlds import world_of

ORIGIN = HexPos(0, 0)
COMPASS = ["east", "northeast", "north", "northwest", "west", "southwest", "south", "southeast"]
LAYOUTS = {"pointy": Layout("pointy", math.sqrt(3), 2), "flat": Layout("flat", 2, math.sqrt(3))}
DRIFT = """
change.arrives = { on = ["grass"], toward = { west = ["desert"] }, to = "desert" }
change.leaves = { on = ["desert"], to = "grass" }
"""


def degrees_off(layout, offset, direction):
    """Returns the angle on the screen between an offset and a compass point."""
    x, y = layout.center(offset)
    return abs((math.degrees(math.atan2(y, x)) - 45 * COMPASS.index(direction) + 180) % 360 - 180)


def hexes_that_see_a_peak(mod, orientation, toward):
    """Returns the hexes that pass a test of `toward`, on a lawn with one mountain at the origin."""
    lawn = dict.fromkeys(ORIGIN.spiral(7), "grass")
    drawn = drawn_map(lawn | {ORIGIN: "mountain"})
    with Game(1, [mod(f'world.orientation = "{orientation}"')], "sandbox", setup=[drawn]):
        test = PlaceTest(toward=toward)
        return {pos for pos in lawn if suits_at(test, pos)}


@pytest.mark.parametrize("orientation", ["pointy", "flat"])
@pytest.mark.parametrize("direction", COMPASS)
def test_a_compass_point_means_the_neighbours_nearest_to_it_on_the_screen(mod, orientation, direction):
    layout = LAYOUTS[orientation]
    angles = {offset: round(degrees_off(layout, offset, direction)) for offset in ORIGIN.neighbors()}
    nearest = {offset for offset, angle in angles.items() if angle == min(angles.values())}
    assert hexes_that_see_a_peak(mod, orientation, {direction: ["peak"]}) == {-offset for offset in nearest}


@pytest.mark.parametrize(("orientation", "direction", "count"), [("pointy", "west", 5), ("flat", "west", 8)])
def test_a_distance_looks_along_a_straight_line(mod, orientation, direction, count):
    layout = LAYOUTS[orientation]
    found = hexes_that_see_a_peak(mod, orientation, {direction: {"peak": 5}})
    assert len(found) == count
    assert {pos.distance(ORIGIN) for pos in found} == {1, 2, 3, 4, 5}
    _, neighbor_height = layout.center(HexPos(1, 0))
    for x, y in map(layout.center, found):
        assert x > 0
        assert abs(y) <= abs(neighbor_height) + 1e-6


def drain_of(pos, elevation):
    lowest = min(pos.neighbors(), key=elevation)
    return lowest if elevation(lowest) < elevation(pos) else None


def passes_slope_test(direction, distance, pos, is_sought, elevation):
    sought = [near for near in pos.spiral(distance) if near != pos and is_sought(near)]
    if direction == "higher":
        return any(elevation(near) > elevation(pos) for near in sought)
    if direction == "lower":
        return any(elevation(near) < elevation(pos) for near in sought)
    for _ in range(distance):
        sought = [drain for near in sought if (drain := drain_of(near, elevation))]
        if pos in sought:
            return True
    return False


@pytest.mark.parametrize("distance", [1, 3])
@pytest.mark.parametrize("direction", ["higher", "lower", "upstream"])
def test_slopes_are_those_of_a_plain_implementation(mod, direction, distance):
    land = world_of(mod("field.elevation = { scale = 9, range = [0.35, 1.0] }")).generate(HexPos(-14, -14), 29, 29)
    land.reach = distance + 1
    found = suits(PlaceTest(toward={direction: {"forest": distance}}), land, np.ones(land.shape, bool))

    def elevation(pos):
        return land.climate["elevation"][pos - land.corner]

    def is_forest(pos):
        return land.terrain_at(pos) == "forest"

    hexes = ORIGIN.spiral(9)
    expected = {pos for pos in hexes if passes_slope_test(direction, distance, pos, is_forest, elevation)}
    assert 0 < len(expected) < len(hexes)
    assert {pos for pos in hexes if found[pos - land.corner]} == expected


def test_a_dune_drifts_east_across_the_border_of_a_block_as_it_was_shown(mod):
    row = [HexPos(q, 0) for q in range(28, 38)]
    drawn = drawn_map(dict.fromkeys(row, "grass") | {row[0]: "desert"})
    with Game(1, [mod(DRIFT)], "sandbox", setup=[drawn]) as game:
        for behind, ahead in pairwise(row):
            assert {batch.rule: batch.hexes for batch in coming_changes()} == {"arrives": [ahead], "leaves": [behind]}
            game.play(PassTurn())
            assert [pos for pos in row if terrain_at(pos) == "desert"] == [ahead]


def test_a_compass_point_makes_a_world_pointy_unless_it_says_otherwise(mod):
    assert rules_of(mod(DRIFT)).orientation == "pointy"
    assert rules_of(mod(f'{DRIFT}world.orientation = "flat"')).orientation == "flat"
    assert rules_of(mod(DRIFT.replace("west", "higher"))).orientation is None


@pytest.mark.parametrize(
    ("toward", "message"),
    [
        ('{ wset = ["desert"] }', "west"),
        ('{ west = ["dessert"] }', 'Did you mean "desert"'),
        ("{ west = { desert = 13 } }", "12"),
        ("{ west = [] }", "toward.west"),
    ],
)
def test_a_faulty_direction_is_one_plain_error(mod, toward, message):
    (error,) = error_of(mod(f'change.drift = {{ toward = {toward}, to = "grass" }}')).splitlines()
    assert message in error
