"""The land that the endless world generates: its terrains, its bans, its rivers and its sites."""

import random
from itertools import combinations

import numpy as np
import pytest
import tomli_w

from components import HexPos, River, Site
from systems.terrain.land import in_climate
from tests.support.marks import slow_after
from tests.support.worlds import PLAIN, bans, shares, touching, world_of


@pytest.fixture(scope="module")
def base_land():
    return world_of().generate(HexPos(-200, -200), 400, 400)


def assert_order_free(world, corner):
    """Checks that parts of a block come out the same when they are generated alone, and returns the block."""
    whole = world.generate(corner, 60, 60)
    for q, r, q_count, r_count in ((0, 0, 1, 1), (7, 31, 40, 9), (33, 2, 27, 58)):
        part = world.generate(corner + HexPos(q, r), q_count, r_count)
        assert np.array_equal(part.terrain, whole.terrain[q : q + q_count, r : r + r_count])
        for pos in part.hexes(part.terrain >= 0):
            assert part.components_at(pos) == whole.components_at(pos)
    return whole


@pytest.mark.parametrize("corner", [(-30, -30), (999_900, -999_950), (-999_999, 500_000), (40, 999_000)])
def test_a_hex_is_the_same_in_any_block_and_breaks_no_ban(corner):
    world = world_of()
    land = assert_order_free(world, HexPos(*corner))
    assert not touching(land) & bans(land.rules)
    assert all(world.land_at(pos).terrain_at(pos) == land.terrain_at(pos) for pos in land.hexes(land.terrain >= 0))


def random_rules(rng):
    """Returns a random but valid mod that replaces all the rules of generation."""
    ids = [f"t{number}" for number in range(rng.randint(1, 9))]
    fields = {
        f"f{number}": {"scale": rng.uniform(1, 60), "detail": rng.randint(1, 5), "ridged": rng.random() < 0.3}
        for number in range(rng.randint(0, 3))
    }

    def some(names):
        return [name for name in names if rng.random() < 0.35]

    terrain = {
        key: {
            "color": "#123456",
            "weight": rng.choice([0, 0.01, 1, 20, 1e6]),
            "where": {name: sorted([rng.random(), rng.random()]) for name in some(fields)},
            "becomes": {other: rng.choice([0, 0.5, 5]) for other in some(ids)},
            "change_chance": rng.choice([0, 0.3, 1]),
        }
        for key in ids
    }
    for key in ids[1:]:
        terrain[key]["never_beside"] = some(ids[1:])
        if rng.random() < 0.25:
            terrain[key] |= {"inside": ids if rng.random() < 0.5 else some(ids), "chance": rng.random()}
    return {
        "mod": {"replaces": ["terrain", "field", "site", "rivers"]},
        "field": fields,
        "terrain": terrain,
        "rivers": {
            "height": dict.fromkeys(fields, 1),
            "rise_on": ids,
            "end_in": some(ids[1:]),
            "chance": rng.random(),
            "min_length": rng.randint(1, 4),
            "max_length": rng.randint(4, 12),
        },
        "site": {
            name: {"on": ids, "beside": some(ids), "chance": rng.random(), "spacing": rng.randint(1, 9)}
            for name in "ab"
        },
    }


@pytest.mark.parametrize("seed", slow_after(6, range(40)))
def test_any_valid_rules_generate_order_free_with_no_broken_ban(mod, seed):
    rng = random.Random(seed)
    world = world_of(mod(tomli_w.dumps(random_rules(rng))), seed=str(seed))
    land = assert_order_free(world, HexPos(rng.randint(-(10**6), 10**6), rng.randint(-(10**6), 10**6)))
    assert not touching(land) & bans(land.rules)


def test_one_terrain_that_must_always_change_fills_the_world(mod):
    only = mod('generation.change_chance = 1\nterrain.moss.color = "#0f0"' + PLAIN)
    assert shares(world_of(only)) == {"moss": 1}


def test_a_terrain_of_tiny_weight_is_rare(mod):
    world = world_of(mod('terrain.moss = { color = "#0f0", weight = 0.05 }'))
    assert 0 < shares(world, side=400)["moss"] < 0.01


def test_a_lone_alternative_of_tiny_weight_does_not_win_by_default(mod):
    pair = mod('terrain.sand.color = "#fe9"\nterrain.moss = { color = "#0f0", weight = 0.01 }' + PLAIN)
    assert shares(world_of(pair))["moss"] == pytest.approx(0.01, abs=0.004)


def test_terrains_grow_in_their_climate(mod):
    land = world_of(mod('generation.skip_passes = ["changes"]')).generate(HexPos(-200, -200), 400, 400)
    for terrain in set(land.rules.terrain) - {land.rules.fallback}:
        suited = in_climate(land.rules.terrain[terrain].where, land.climate, land.terrain.shape)
        assert suited[land.matches(terrain)].all()


def test_the_base_world_has_every_terrain(base_land):
    wild = [rule for rule in base_land.rules.terrain.values() if rule.weight > 0]
    assert len(np.unique(base_land.terrain)) == len(wild) >= 12


def test_inside_terrains_are_enclosed_by_their_hosts(base_land):
    pairs = touching(base_land)
    assert {other for terrain, other in pairs if terrain == "oasis"} == {"desert"}
    assert {other for terrain, other in pairs if terrain == "glade"} == {"forest", "taiga"}


def test_rivers_that_do_not_seek_run_downhill_join_and_end_in_water_or_a_pond(mod):
    land = world_of(mod('rivers = { seek = 0, rise_on = ["high"] }')).generate(HexPos(-200, -200), 400, 400)
    rivers = land.attached[River]
    height = sum(factor * land.climate[name] for name, factor in land.rules.rivers.height.items())
    for pos, river in rivers.items():
        tags = land.rules.terrain[land.terrain_at(pos)].tags
        assert river.inflows or "high" in tags
        if river.outflow is None:
            assert river.pond != ("water" in tags)
            continue
        below = pos.neighbors()[river.outflow]
        if land.holds(below):
            assert height[below - land.corner] < height[pos - land.corner]
            assert (river.outflow + 3) % 6 in rivers[below].inflows
    assert any(len(river.inflows) > 1 and river.outflow is not None for river in rivers.values())
    assert {river.pond for river in rivers.values() if river.outflow is None} == {True, False}


def test_sites_stand_where_and_as_far_apart_as_their_rules_say(base_land):
    land = base_land
    for site, rule in land.rules.site.items():
        places = [pos for pos, other in land.attached[Site].items() if other.id == site]
        assert min(a.distance(b) for a, b in combinations(places, 2)) == rule.spacing
        assert all(land.matches(*rule.on)[pos - land.corner] for pos in places)
        if rule.beside:
            near = land.around(land.matches(*rule.beside)).any(axis=0)
            assert all(near[pos - land.corner] for pos in places if all(map(land.holds, pos.neighbors())))


@pytest.fixture(scope="module")
def unchanged_land():
    return world_of().generate(HexPos(-60, -60), 120, 120)


SETTING_CHANGES = [
    "generation.change_chance = 0.9",
    'generation.skip_passes = ["inside"]',
    'generation.skip_passes = ["rivers"]',
    'generation.skip_passes = ["sites"]',
    *(f"field.moisture.{key}" for key in ("scale = 30", "detail = 2", "range = [0, 0.5]", "ridged = true")),
    *(f"terrain.grass.{key}" for key in ("weight = 5", "where.moisture = [0, 0.5]", 'never_beside = ["forest"]')),
    *(f"terrain.grass.{key}" for key in ("change_chance = 0.1", "becomes.forest = 9", "tags = []")),
    *(f"terrain.glade.{key}" for key in ("chance = 1", 'inside = ["grass"]')),
    *(f"rivers.{key}" for key in ("chance = 0.2", "min_length = 2", "max_length = 8", "height.ridges = 2")),
    *(f"rivers.{key}" for key in ('rise_on = ["land"]', 'end_in = ["forest"]', "seek = 12", "avoid = []")),
    *(f"road.trade.{key}" for key in ("reach = 10", 'connects = ["ruin"]')),
    *(f"site.village.{key}" for key in ("likes.water = 1", 'names = [["A"]]')),
    *(f'generation.skip_passes = ["{name}"]' for name in ("changes", "roads")),
    *(f"site.ruin.{key}" for key in ("chance = 0.1", "spacing = 15", 'on = ["high"]', 'beside = ["water"]')),
]


@pytest.mark.parametrize("change", slow_after(3, SETTING_CHANGES))
def test_no_generation_setting_is_ignored(mod, unchanged_land, change):
    before = unchanged_land
    after = world_of(mod(change)).generate(before.corner, *before.shape)
    assert not (np.array_equal(before.terrain, after.terrain) and before.attached == after.attached)


def test_the_fallback_fills_what_nothing_else_fits(mod):
    rules = """
    field.heat.scale = 8
    terrain.a = { color = "#111", where.heat = [0, 0.4] }
    terrain.b = { color = "#222", weight = 0 }
    generation.fallback = "b"
    mod.replaces = ["terrain", "field"]
    """
    assert shares(world_of(mod(rules)))["b"] > 0.58
    assert shares(world_of(mod(rules.replace('fallback = "b"', "change_chance = 0.5"))))["a"] == 1
