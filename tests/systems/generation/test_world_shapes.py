"""Finite worlds, decks, and shaped and mixed fields, as the generator makes them."""

from collections import Counter

import numpy as np
import pytest

from components import HexPos, River, Road, Site
from components.grid import rectangle
from components.rules import WorldRule
from game.maps.map_array import array_of_finite_world
from game.mods.loading import load_mods
from game.terminal import without_progress
from systems.debug.explanation import explain_terrain
from systems.generation.endless import EndlessWorld, trace_birth
from systems.terrain.climate import sample_climate
from tests.support.worlds import world_of

ORIGIN = HexPos(0, 0)
DRY = "field.elevation.range = [0.25, 1.0]\n"


def terrains(world):
    """Returns the id of the terrain on every hex of a finite world."""
    land = array_of_finite_world(world, without_progress)
    hexes = (land.corner + HexPos(*place) for place in np.argwhere(land.terrain != land.no_tile).tolist())
    return {pos: land.terrain_ids[land.terrain[pos - land.corner]] for pos in hexes}


def field_values(world, name, hexes):
    return sample_climate(world.seed, world.growth.rules, *np.array(hexes).T, name)[name]


@pytest.mark.parametrize("orientation", ["pointy", "flat"])
@pytest.mark.parametrize("size", [[1, 1], [1, 6], [7, 1], [4, 4], [5, 7], [6, 3]])
def test_a_size_is_a_rectangle_about_the_origin(size, orientation):
    world = WorldRule(size=size, orientation=orientation)
    layout = "odd-q" if orientation == "flat" else "odd-r"
    expected = rectangle(*size, layout, HexPos.from_offset(-(size[0] // 2), -(size[1] // 2), layout))
    assert {pos for pos in ORIGIN.spiral(12) if world.holds(*pos)} == set(expected)
    assert world.hex_count == len(expected)
    assert world.box == (tuple(np.min(expected, axis=0)), tuple(np.ptp(expected, axis=0) + 1))


@pytest.mark.parametrize("shape", ["radius = 22", "size = [50, 31]", 'size = [31, 50]\norientation = "flat"'])
def test_nothing_lies_beyond_a_finite_world_and_it_is_order_free(mod, shape):
    world = world_of(mod(f"{DRY}rivers = {{ seek = 0, min_length = 2, chance = 0.2 }}\n[world]\n{shape}"))
    land = world.generate(HexPos(-45, -45), 91, 91)
    rule = land.rules.world
    inside = set(land.hexes(land.terrain != world.growth.none))
    assert len(inside) == rule.hex_count and inside == set(land.hexes(land.in_world))
    assert all(inside >= land.attached[kind].keys() != set() for kind in (River, Site, Road))
    for kind in (River, Road):
        for pos, part in land.attached[kind].items():
            sides = part.sides if kind is Road else {part.outflow} - {None}
            assert all(pos.neighbors()[side] in inside for side in sides)
    assert all(world.land_at(pos).cell_at(pos) == land.cell_at(pos) for pos in ORIGIN.spiral(30))
    assert world.land_at(HexPos(40, 40)).cell_at(HexPos(40, 40)).words(world.growth.rules) == set()


def test_a_pass_cannot_put_anything_beyond_the_world(mod):
    def scribble(land):
        land.terrain[:] = 0
        land.attached[str] = dict.fromkeys(land.hexes(land.terrain == 0), "mark")

    loaded = load_mods([mod("world.radius = 2")])
    loaded.app.add_pass("scribble", scribble, 0)
    land = EndlessWorld("1", loaded.rules, loaded.app.passes).generate(HexPos(-5, -5), 11, 11)
    assert set(land.hexes(land.terrain == 0)) == set(land.attached[str]) == set(ORIGIN.spiral(2))


def test_a_tile_on_the_edge_has_its_parent_inside(mod):
    world = world_of(mod("world.radius = 4"))
    sides = {pos: trace_birth(world.seed, world.growth, pos)[0].parent_side for pos in ORIGIN.ring(4)}
    parents = [pos.neighbors()[side] for pos, side in sides.items() if side is not None]
    assert len(parents) > 10 and max(map(ORIGIN.distance, parents)) <= 4


def test_the_island_has_its_exact_counts_in_an_order_that_the_seed_decides():
    boards = [terrains(world_of("island", seed=str(seed))) for seed in (1, 2, 3, 4, 1)]
    counts = {"forest": 4, "grass": 4, "savanna": 4, "hills": 3, "mountain": 3, "desert": 1}
    assert all(set(board) == set(ORIGIN.spiral(2)) and Counter(board.values()) == counts for board in boards)
    assert len({tuple(board.values()) for board in boards}) == 4


def test_no_pass_changes_a_decks_counts_and_its_order_in_the_file_does_not_matter(mod):
    start = "terrain.glade.chance = 1\nworld.radius = 5\nworld.deck = "
    one, other = (world_of(mod(start + deck)) for deck in ("{ forest = 85, beach = 6 }", "{ beach = 6, forest = 85 }"))
    assert Counter(terrains(one).values()) == {"forest": 85, "beach": 6}
    assert terrains(one) == terrains(other)
    reasons = explain_terrain(one, ORIGIN, trace_birth(one.seed, one.growth, ORIGIN)[0])
    assert reasons.odds == {"forest": 85 / 91, "beach": 6 / 91} and "grass" in reasons.ruled_out["not in the deck"]


@pytest.mark.parametrize(
    ("shape", "world", "expected"),
    [
        ("latitude", "", {(0, 0): 0, (30, 0): 0, (7, 5): 0.5, (7, -5): 0.5, (0, 10): 1, (0, -99): 1}),
        ("latitude", 'orientation = "flat"', {(20, -10): 0, (0, 5): 0.5, (-10, 0): 0.5, (40, 0): 1}),
        ("radial", "", {(0, 0): 0, (5, 0): 0.5, (-2, -3): 0.5, (10, -4): 1, (99, 0): 1}),
        ("rim", "radius = 30", {(0, 0): 0, (20, 0): 0, (-10, -15): 0.5, (30, -7): 1}),
        ("rim", "size = [61, 31]", {(0, 0): 0, (25, 0): 0.5, (-30, 0): 1, (0, 15): 1, (0, -10): 0.5}),
    ],
)
def test_a_shaped_field(mod, shape, world, expected):
    made = world_of(mod(f'[field.it]\nshape = "{shape}"\nscale = 10\n[world]\n{world}'))
    assert field_values(made, "it", list(expected)) == pytest.approx(list(expected.values()))


def test_a_mix_takes_its_shares_and_the_range_applies_to_the_result(mod):
    fields = 'field.north = { shape = "latitude", scale = 9 }\nfield.it.scale = 7\n'
    plain = world_of(mod(fields))
    mixed = world_of(mod(f"{fields}field.it.mix = {{ north = -0.5, ridges = 0.2 }}\nfield.it.range = [0.2, 0.6]"))
    own, north, ridges = (field_values(plain, name, ORIGIN.spiral(9)) for name in ("it", "north", "ridges"))
    expected = 0.2 + 0.4 * (0.3 * own + 0.5 * (1 - north) + 0.2 * ridges)
    assert field_values(mixed, "it", ORIGIN.spiral(9)) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("seed", ["1", "2", "3"])
def test_earth_has_poles_bands_and_an_ocean_all_round(seed):
    world = world_of("earth", seed=seed)
    rules = world.growth.rules
    tiles = terrains(world)
    tags = {pos: rules.terrain[terrain].tags for pos, terrain in tiles.items()}
    assert all("water" in tags[pos] for pos in tiles if not all(near in tiles for near in pos.neighbors()))
    assert {terrain for pos, terrain in tiles.items() if abs(pos.r) == 60} == {"sea_ice"}
    land = [pos for pos in tiles if "land" in tags[pos]]
    assert 0.2 < len(land) / len(tiles) < 0.5

    def rows_from_equator(has):
        return np.array([abs(pos.r) for pos in land if has(pos)])

    hot, cold = (rows_from_equator(lambda pos, tag=tag: tag in tags[pos]) for tag in ("hot", "cold"))
    jungle, desert = (
        rows_from_equator(lambda pos, terrain=terrain: tiles[pos] == terrain) for terrain in ("jungle", "desert")
    )
    assert hot.max() < cold.min() and np.median(jungle) < np.median(desert)
