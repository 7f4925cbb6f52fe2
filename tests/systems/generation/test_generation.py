"""The growth rule, the climate and the passes, in the endless world."""

import random
from itertools import combinations

import numpy as np
import pytest
import tomli_w

from components import HexPos, River, Site
from game.mods.survey import fallback_shares
from systems.debug.explanation import explain_terrain
from systems.generation.endless import trace_birth
from systems.generation.growth import GrowthModel
from systems.terrain.climate import sample_climate
from tests.support.marks import slow_after
from tests.support.worlds import PLAIN, bans, shares, touching, world_of

ORIGIN = HexPos(0, 0)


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


@pytest.mark.parametrize("chance", slow_after(1, [0.5, 0, 0.25, 1]))
def test_children_of_the_endless_world_change_as_often_as_change_chance_says(mod, chance):
    world = world_of("classic", mod(f"generation.change_chance = {chance}"))
    births = [trace_birth(world.seed, world.growth, pos * 2) for pos in ORIGIN.spiral(17)]
    changed = [terrain != birth.parent for birth, terrain in births if birth.parent]
    assert 0.79 < len(changed) / len(births) < 0.87
    assert sum(changed) / len(changed) == pytest.approx(chance, abs=0.05 if 0 < chance < 1 else 0)


def test_one_terrain_that_must_always_change_fills_the_world(mod):
    only = mod('generation.change_chance = 1\nterrain.moss.color = "#0f0"' + PLAIN)
    assert shares(world_of(only)) == {"moss": 1}


def test_a_terrain_of_tiny_weight_is_rare(mod):
    assert 0 < shares(world_of(mod('terrain.moss = { color = "#0f0", weight = 0.05 }')), 400)["moss"] < 0.01


def test_a_lone_alternative_of_tiny_weight_does_not_win_by_default(mod):
    pair = mod('terrain.sand.color = "#fe9"\nterrain.moss = { color = "#0f0", weight = 0.01 }' + PLAIN)
    assert shares(world_of(pair))["moss"] == pytest.approx(0.01, abs=0.004)


def test_becomes_steers_what_a_child_changes_into(mod):
    world = world_of("classic", mod("terrain.grass.becomes = { ocean = 0, hills = 6 }"))
    births = [trace_birth(world.seed, world.growth, pos) for pos in ORIGIN.spiral(17)]
    children = [terrain for birth, terrain in births if birth.parent == "grass" and terrain != "grass"]
    assert "ocean" not in children
    assert children.count("hills") / len(children) == pytest.approx(6 / 9, abs=0.17)


@pytest.mark.slow
def test_the_origin_is_as_varied_as_any_other_hex(mod):
    rules = world_of(
        mod("field.elevation = { middle = 0.5, origin = [0, 1] }\nfield.temperature.origin = [0, 1]")
    ).growth.rules
    for q, r in ((0, 0), (57, -140)):
        climates = [sample_climate(str(seed), rules, np.array([q]), np.array([r])) for seed in range(200)]
        for name in rules.field:
            quarters, _ = np.histogram([climate[name][0] for climate in climates], 4, (0, 1))
            assert quarters.min() > 28
    growth = GrowthModel(rules)
    assert len({trace_birth(str(seed), growth, ORIGIN)[1] for seed in range(200)}) >= 13


@pytest.mark.parametrize("settings", ["detail = 1", "detail = 8", "ridged = true", "range = [0.2, 0.6]"])
def test_a_field_is_spread_evenly_over_its_range(mod, settings):
    rules = world_of(mod(f"[field.heat]\nscale = 9\n{settings}")).growth.rules
    qs, rs = np.random.default_rng(0).integers(-(10**6), 10**6, (2, 40_000))
    tenths, _ = np.histogram(sample_climate("1", rules, qs, rs)["heat"], 10, rules.field["heat"].range)
    assert tenths / 40_000 == pytest.approx([0.1] * 10, abs=0.015)


def test_the_base_world_has_land_at_its_origin():
    growth = world_of().growth
    found = {trace_birth(str(seed), growth, ORIGIN)[1] for seed in range(100)}
    assert len(found) >= 8
    assert all("land" in growth.rules.terrain[terrain].tags for terrain in found)


def test_middle_puts_half_of_the_world_below_it(mod):
    rules = world_of(mod("field.heat = { scale = 9, middle = 0.2 }")).growth.rules
    qs, rs = np.random.default_rng(0).integers(-(10**6), 10**6, (2, 40_000))
    shares, _ = np.histogram(sample_climate("1", rules, qs, rs)["heat"], [0, 0.1, 0.2, 0.6, 1])
    assert shares / 40_000 == pytest.approx([0.25] * 4, abs=0.015)


def test_terrains_grow_in_their_climate(mod):
    base_land = world_of(mod('generation.skip_passes = ["changes"]')).generate(HexPos(-200, -200), 400, 400)
    for terrain in set(base_land.rules.terrain) - {base_land.rules.fallback}:
        suited = base_land.palette.in_climate(terrain, base_land.climate, base_land.terrain.shape)
        assert suited[base_land.matches(terrain)].all()


def test_the_base_world_has_every_terrain_and_next_to_no_fallback(base_land):
    assert len(np.unique(base_land.terrain)) == sum(rule.weight > 0 for rule in base_land.rules.terrain.values()) >= 12
    assert sum(fallback_shares(base_land.rules)) < 0.005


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


def test_the_explanation_accounts_for_every_terrain_and_its_odds_are_borne_out():
    world = world_of()
    # These count how often the likeliest terrain should grow, and how often it did.
    expected = observed = 0
    for pos in ORIGIN.spiral(11):
        birth, terrain = trace_birth(world.seed, world.growth, pos * 17)
        reasons = explain_terrain(world, pos * 17, birth)
        assert terrain in reasons.odds or (reasons.nothing_fits and terrain == "beach")
        assert sorted([*reasons.odds, *(key for keys in reasons.ruled_out.values() for key in keys)]) == sorted(
            world.growth.ids
        )
        expected += max(reasons.odds.values(), default=0)
        observed += terrain == next(iter(reasons.odds), None)
    assert observed == pytest.approx(expected, rel=0.06)
