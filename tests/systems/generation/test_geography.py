"""The base world's shape: seas, rivers, coasts, roads and names."""

from collections import Counter
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from components import HexPos, River, Road, Site, find_path
from components.grid import DIRECTIONS
from tests.support.geography import measure
from tests.support.marks import slow_after
from tests.support.worlds import world_of

PLAINS = """
mod.replaces = ["terrain", "field", "site", "road"]
terrain.grass = { color = "#0f0", weight = 5 }
terrain.bog = { color = "#060", move_cost = 6, weight = 2 }
terrain.wall = { color = "#000", passable = false }
site.town = { on = ["grass"], chance = 0.02, spacing = 6 }
road.lane = { connects = ["town"], reach = 9 }
"""


@pytest.fixture(scope="module")
def land():
    return world_of(seed="1").generate(HexPos(-120, -120), 240, 240)


@pytest.mark.parametrize("seed", slow_after(1, ["1", "2"]))
def test_the_base_world_has_seas_rivers_that_reach_them_and_villages_by_water(seed):
    found = measure(world_of(seed=seed), 200)
    assert found["land"] < 0.6 * found["hexes"]
    # Worlds of release 0.1.0 had 3,608 river hexes on average.
    assert found["river_hexes"] >= 3608
    assert found["springs_to_water"] >= 0.9 * found["springs"] > 0
    assert found["wet_beaches"] >= 0.95 * found["beaches"] > 0
    assert found["cold_beaches"] == 0
    assert found["wet_villages"] >= 0.4 * found["villages"] > 0
    assert found["bridges"] > 0


@pytest.mark.slow
@settings(max_examples=12)
@given(st.integers(0, 9), st.builds(HexPos, st.integers(-300, 300), st.integers(-300, 300)), st.integers(1, 40))
def test_rivers_roads_and_names_are_the_same_in_any_block_and_in_any_order(seed, corner, side):
    world = world_of(seed=str(seed))
    part = world.generate(corner, side, 40)
    whole = world.generate(corner - HexPos(37, 11), 100, 70)
    for pos in part.hexes(part.terrain >= 0):
        found = [(land.terrain_at(pos), set(land.components_at(pos))) for land in (part, whole, world.land_at(pos))]
        assert found[0] == found[1] == found[2]


@pytest.mark.parametrize("seed", [8, 15, 34, 38, 50])
def test_in_a_small_world_with_few_sites_no_road_breaks_off(mod, seed):
    land = world_of(mod("world.radius = 14"), seed=str(seed)).generate(HexPos(-14, -14), 29, 29)
    roads = land.attached[Road]
    for pos, road in roads.items():
        assert all((side + 3) % 6 in roads[pos + DIRECTIONS[side]].sides for side in road.sides)
        assert len(road.sides) > 1 or pos in land.attached[Site]


@pytest.mark.parametrize("text", ["field.elevation.range = [0.35, 1]", "rivers.end_in = []"])
def test_a_world_with_no_water_to_seek_still_has_rivers(mod, text):
    assert len(world_of(mod(text)).generate(HexPos(0, 0), 100, 100).attached[River]) > 100


def test_sand_that_a_mod_grows_inland_stays(mod):
    sandy = mod("terrain.beach = { weight = 200, where.elevation = [0.3, 1] }")
    land = world_of(sandy).generate(HexPos(-50, -50), 100, 100)
    assert land.matches("beach").sum() > 0.3 * land.matches("land").sum()


def test_where_two_kinds_of_road_share_a_hex_the_cheaper_kind_wins(mod):
    costly = mod('road.track = { connects = ["town"], reach = 9, move_cost = 2 }', "costly.toml")
    roads = world_of(mod(PLAINS), costly).generate(HexPos(0, 0), 60, 60).attached[Road]
    assert {road.id for road in roads.values()} == {"lane"}


def test_rivers_widen_as_they_join(land):
    rivers = land.attached[River]
    joins = 0
    for pos, river in rivers.items():
        sources = [pos + DIRECTIONS[side] for side in river.inflows]
        upstream = [rivers[source].flow for source in sources if source in rivers]
        if len(upstream) == len(river.inflows):
            # A spring may rise on the hex itself.
            assert river.flow - sum(upstream) in (0, 1)
            joins += len(upstream) > 1
    assert joins > 50


def test_roads_are_linked_both_ways_on_passable_ground_and_end_at_villages_and_ports(land):
    roads = land.attached[Road]
    sites = land.attached[Site]
    assert len(roads) > 500
    for pos, road in roads.items():
        assert land.rules.terrain[land.terrain_at(pos)].passable
        assert len(road.sides) > 1 or sites[pos].id in ("village", "port")
        for side in road.sides:
            neighbor = pos + DIRECTIONS[side]
            assert not land.holds(neighbor) or (side + 3) % 6 in roads[neighbor].sides


def test_a_road_takes_cheap_ground_keeps_off_cliffs_and_joins_no_further_than_its_reach(mod):
    land = world_of(mod(PLAINS)).generate(HexPos(0, 0), 120, 120)
    roads = land.attached[Road]
    ground = Counter(land.terrain_at(pos) for pos in roads)
    assert ground["wall"] == 0
    assert ground["bog"] / len(roads) < 0.4 * land.matches("bog").mean()
    margin = HexPos(12, 12)
    towns = [pos for pos in land.attached[Site] if land.holds(pos + margin) and land.holds(pos - margin)]
    lonely = [pos for pos in towns if all(pos.distance(other) > 9 for other in land.attached[Site] if other != pos)]
    assert lonely
    assert not any(len(roads[pos].sides) == 1 for pos in lonely if pos in roads)
    nearest = min(combinations(towns, 2), key=lambda pair: pair[0].distance(pair[1]))
    assert find_path(*nearest, lambda pos: 1 if pos in roads else None)

    cliffs = mod('edge.cliff = { between = ["grass", "bog"], passable = false }', "cliffs.toml")
    land = world_of(mod(PLAINS), cliffs).generate(HexPos(0, 0), 120, 120)
    assert {land.terrain_at(pos) for pos in land.attached[Road]} == {"grass"}


def test_villages_ruins_and_ports_have_names_that_no_neighbour_shares(land):
    sites = land.attached[Site]
    assert {site.id for site in sites.values() if site.name} == {"village", "ruin", "port"}
    named = [(pos, site.name) for pos, site in sites.items() if site.id in ("village", "ruin", "port")]
    assert all(name for _, name in named)
    assert not any(name == other and a.distance(b) < 80 for (a, name), (b, other) in combinations(named, 2))
    other_seed = world_of(seed="2").generate(HexPos(-120, -120), 240, 240).attached[Site]
    assert {site.name for site in other_seed.values()} - {name for _, name in named} - {""}
