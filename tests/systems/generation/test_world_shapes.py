"""Finite worlds and decks, as the generator makes them."""

from collections import Counter

import numpy as np
import pytest

from components import HexPos, River, Road, Site
from components.grid import rectangle
from components.rules import WorldRule
from tests.support.mod_loading import rules_of
from tests.support.worlds import finite_terrains, world_of

ORIGIN = HexPos(0, 0)
DRY = "field.elevation.range = [0.25, 1.0]\n"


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
    inside = set(land.hexes(land.terrain != land.palette.none))
    assert len(inside) == rule.hex_count
    assert inside == set(land.hexes(land.in_world))
    for kind in (River, Site, Road):
        assert land.attached[kind]
        assert land.attached[kind].keys() <= inside
    for kind in (River, Road):
        for pos, part in land.attached[kind].items():
            sides = part.sides if kind is Road else {part.outflow} - {None}
            assert all(pos.neighbors()[side] in inside for side in sides)
    assert all(world.land_at(pos).cell_at(pos) == land.cell_at(pos) for pos in ORIGIN.spiral(30))
    assert world.land_at(HexPos(40, 40)).cell_at(HexPos(40, 40)).words(land.rules) == set()


SCRIBBLING_PASS = """
def scribble(land):
    land.terrain[:] = 0
    land.attached[str] = dict.fromkeys(land.hexes(land.terrain == 0), "mark")

def build(app):
    app.add_pass("scribble", scribble, 0)
"""


def test_a_pass_cannot_put_anything_beyond_the_world(mod):
    world = world_of(mod("world.radius = 2"), mod(SCRIBBLING_PASS, "scribble/plugin.py").parent)
    land = world.generate(HexPos(-5, -5), 11, 11)
    assert set(land.hexes(land.terrain == 0)) == set(ORIGIN.spiral(2))
    assert set(land.attached[str]) == set(ORIGIN.spiral(2))


def test_the_island_has_its_exact_counts_in_an_order_that_the_seed_decides():
    boards = [finite_terrains(world_of("island", seed=str(seed))) for seed in (1, 2, 3, 4, 1)]
    counts = {"forest": 4, "grass": 4, "savanna": 4, "hills": 3, "mountain": 3, "desert": 1}
    for board in boards:
        assert Counter(board[pos] for pos in ORIGIN.spiral(2)) == counts
    assert len({tuple(board.values()) for board in boards}) == 4


def test_no_pass_changes_a_decks_counts_and_its_order_in_the_file_does_not_matter(mod):
    start = "terrain.glade.chance = 1\nworld.radius = 5\nworld.deck = "
    one = world_of(mod(start + "{ forest = 85, beach = 6 }"))
    other = world_of(mod(start + "{ beach = 6, forest = 85 }"))
    assert Counter(finite_terrains(one).values()) == {"forest": 85, "beach": 6}
    assert finite_terrains(one) == finite_terrains(other)


@pytest.mark.parametrize("seed", ["1", "2", "3"])
def test_earth_has_poles_bands_and_an_ocean_all_round(seed):
    rules = rules_of("earth")
    tiles = finite_terrains(world_of("earth", seed=seed))
    tags = {pos: rules.terrain[terrain].tags for pos, terrain in tiles.items()}
    rim = [pos for pos in tiles if not all(near in tiles for near in pos.neighbors())]
    assert all("water" in tags[pos] for pos in rim)
    assert {terrain for pos, terrain in tiles.items() if abs(pos.r) == 60} == {"sea_ice"}
    land = [pos for pos in tiles if "land" in tags[pos]]
    assert 0.2 < len(land) / len(tiles) < 0.5

    def latitudes_of(word):
        """Returns the distance from the equator of every hex of land with this terrain or tag."""
        return [abs(pos.r) for pos in land if word == tiles[pos] or word in tags[pos]]

    assert max(latitudes_of("hot")) < min(latitudes_of("cold"))
    assert np.median(latitudes_of("jungle")) < np.median(latitudes_of("desert"))
