"""Tests the growth algorithm directly: how a hex gets its parent, and with which odds it gets its terrain."""

import numpy as np
import pytest

from components import HexPos
from game.mods.climate_gaps import fallback_shares
from systems.debug.explanation import explain_terrain
from systems.generation.endless import trace_birth
from systems.generation.growth import GrowthModel
from systems.terrain.climate import sample_climate
from tests.support.marks import slow_after
from tests.support.mod_loading import rules_of
from tests.support.worlds import world_of

ORIGIN = HexPos(0, 0)


def terrains_at_origin(growth, seed_count):
    """Returns the terrains that grow on the origin under this many seeds."""
    births = [trace_birth(str(seed), growth, ORIGIN) for seed in range(seed_count)]
    return {terrain for _, terrain in births}


@pytest.mark.parametrize("chance", slow_after(1, [0.5, 0, 0.25, 1]))
def test_children_of_the_endless_world_change_as_often_as_change_chance_says(mod, chance):
    world = world_of("classic", mod(f"generation.change_chance = {chance}"))
    births = [trace_birth(world.seed, world.growth, pos * 2) for pos in ORIGIN.spiral(17)]
    changed = [terrain != birth.parent for birth, terrain in births if birth.parent]
    assert 0.79 < len(changed) / len(births) < 0.87
    assert sum(changed) / len(changed) == pytest.approx(chance, abs=0.05 if 0 < chance < 1 else 0)


def test_becomes_steers_what_a_child_changes_into(mod):
    world = world_of("classic", mod("terrain.grass.becomes = { ocean = 0, hills = 6 }"))
    births = [trace_birth(world.seed, world.growth, pos) for pos in ORIGIN.spiral(17)]
    children = [terrain for birth, terrain in births if birth.parent == "grass" and terrain != "grass"]
    assert "ocean" not in children
    assert children.count("hills") / len(children) == pytest.approx(6 / 9, abs=0.17)


@pytest.mark.slow
def test_the_origin_is_as_varied_as_any_other_hex(mod):
    rules = rules_of(mod("field.elevation = { middle = 0.5, origin = [0, 1] }\nfield.temperature.origin = [0, 1]"))
    for q, r in ((0, 0), (57, -140)):
        climates = [sample_climate(str(seed), rules, np.array([q]), np.array([r])) for seed in range(200)]
        for name in rules.field:
            quarters, _ = np.histogram([climate[name][0] for climate in climates], 4, (0, 1))
            assert quarters.min() > 28
    assert len(terrains_at_origin(GrowthModel(rules), seed_count=200)) >= 13


def test_the_base_world_has_land_at_its_origin():
    growth = world_of().growth
    found = terrains_at_origin(growth, seed_count=100)
    assert len(found) >= 8
    assert all("land" in growth.rules.terrain[terrain].tags for terrain in found)


def test_the_explanation_accounts_for_every_terrain_and_its_odds_are_borne_out():
    world = world_of()
    # These count how often the likeliest terrain should grow, and how often it did.
    expected = 0
    observed = 0
    for pos in ORIGIN.spiral(11):
        birth, terrain = trace_birth(world.seed, world.growth, pos * 17)
        reasons = explain_terrain(world, pos * 17, birth)
        assert terrain in reasons.odds or (reasons.nothing_fits and terrain == "beach")
        ruled_out = [key for keys in reasons.ruled_out.values() for key in keys]
        assert sorted([*reasons.odds, *ruled_out]) == sorted(world.growth.ids)
        expected += max(reasons.odds.values(), default=0)
        observed += terrain == next(iter(reasons.odds), None)
    assert observed == pytest.approx(expected, rel=0.06)


def test_a_tile_on_the_edge_has_its_parent_inside(mod):
    world = world_of(mod("world.radius = 4"))
    sides = {pos: trace_birth(world.seed, world.growth, pos)[0].parent_side for pos in ORIGIN.ring(4)}
    parents = [pos.neighbors()[side] for pos, side in sides.items() if side is not None]
    assert len(parents) > 10
    assert max(map(ORIGIN.distance, parents)) <= 4


def test_the_explanation_of_a_dealt_hex_gives_the_decks_odds(mod):
    world = world_of(mod("terrain.glade.chance = 1\nworld = { radius = 5, deck = { forest = 85, beach = 6 } }"))
    birth, _ = trace_birth(world.seed, world.growth, ORIGIN)
    reasons = explain_terrain(world, ORIGIN, birth)
    assert reasons.odds == {"forest": 85 / 91, "beach": 6 / 91}
    assert "grass" in reasons.ruled_out["not in the deck"]


def test_the_base_world_has_next_to_no_fallback():
    assert sum(fallback_shares(rules_of())) < 0.005
