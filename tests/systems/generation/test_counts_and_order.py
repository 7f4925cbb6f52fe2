"""Checks the keys `spacing`, `after`, `count` and `connected`, and decks that fill only a part of the world."""

from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from components import HexPos, PassTurn, Site, UserError
from game import Game
from systems import Tiles, coming_changes, request_tiles, resource, terrain_at
from tests.support.commands import drawn_map
from tests.support.mod_loading import error_of
from tests.support.worlds import PLAIN, finite_terrains, region_count, world_of

ORIGIN = HexPos(0, 0)
TERRAINS = """
[terrain]
sand = { color = "#ff0" }
spring = { color = "#00f", weight = 0 }
palms = { color = "#0f0", weight = 0 }
reeds = { color = "#070", weight = 0 }
"""
# The rules are written in the opposite order to the one in which they must run.
OASES = """
[change]
reeds = { at_birth = true, after = "palms", on = ["sand"], toward = { west = { palms = 2 } }, to = "reeds" }
palms = { at_birth = true, after = "springs", beside = ["spring"], to = "palms" }
springs = { at_birth = true, to = "spring", spacing = 7 }
"""
CAVE = """
field.rock = { scale = 7 }
terrain.floor = { color = "#fff", where.rock = [0.0, 0.25] }
terrain.wall = { color = "#000", where.rock = [0.25, 1.0], passable = false }
world.size = [50, 30]
"""


@pytest.fixture
def desert(mod):
    """Writes a mod whose world is all sand, with some more keys and tables, and returns its path."""
    return lambda keys="", tables="": mod(f'generation.skip_passes = ["rivers"]\n{keys}\n{TERRAINS}{tables}{PLAIN}')


def hexes_of(terrain, tiles):
    return [pos for pos in tiles if tiles[pos] == terrain]


def least_distance(hexes):
    return min(first.distance(second) for first, second in combinations(hexes, 2))


def sites_of(world, kind):
    corner, shape = world.growth.rules.world.box
    return [pos for pos, site in world.generate(corner, *shape).attached[Site].items() if site.id == kind]


def test_springs_keep_apart_and_later_rules_see_them(desert):
    tiles = finite_terrains(world_of(desert("world.radius = 30", OASES)))
    springs = hexes_of("spring", tiles)
    assert len(springs) > 10
    assert least_distance(springs) >= 7
    assert set(hexes_of("palms", tiles)) == {near for pos in springs for near in pos.neighbors() if near in tiles}
    assert hexes_of("reeds", tiles)


def test_a_rule_without_after_reads_the_land_as_it_grew(desert):
    tiles = finite_terrains(world_of(desert("world.radius = 12", OASES.replace('after = "springs", ', ""))))
    assert set(tiles.values()) == {"sand", "spring"}


def test_spacing_after_and_toward_give_the_same_land_whichever_block_holds_it(desert):
    world = world_of(desert(tables=OASES))
    whole = world.generate(HexPos(10, 10), 50, 50)
    assert len(np.unique(whole.terrain)) == 4
    for corner in (HexPos(q, r) for q in range(10, 60, 10) for r in range(10, 60, 10)):
        assert (world.generate(corner, 10, 10).terrain == whole.part(corner, 10, 10).terrain).all()
    assert all(world.land_at(pos).terrain_at(pos) == whole.terrain_at(pos) for pos in HexPos(32, 32).spiral(12))


def test_in_play_the_hexes_of_one_turn_keep_apart_as_they_were_shown(desert):
    drawn = drawn_map(dict.fromkeys(HexPos(32, -32).spiral(14), "sand"))
    rule = '[change]\nsprings = { on = ["sand"], to = "spring", spacing = 5 }'
    with Game(1, [desert(tables=rule)], "sandbox", setup=[drawn]) as game:
        shown = {pos for batch in coming_changes() for pos in batch.hexes}
        game.play(PassTurn())
        springs = {pos for pos in resource(Tiles).at if terrain_at(pos) == "spring"}
    assert springs == shown
    assert len(springs) > 3
    assert least_distance(springs) >= 5


def test_in_play_exploring_does_not_alter_which_hexes_win(mod):
    rule = mod('change.snowfall = { on = ["land"], to = "snow", spacing = 6 }')
    area = HexPos(30, 0).spiral(6)
    winners = []
    for explored in (area, HexPos(30, 0).spiral(20)):
        with Game(7, [rule]) as game:
            request_tiles(explored)
            game.settle()
            winners.append({pos for batch in coming_changes() for pos in batch.hexes if pos in area})
    assert winners[0]
    assert winners[0] == winners[1]


@pytest.mark.parametrize("seed", ["1", "2", "3"])
def test_counts_are_exact_and_spread_out(desert, seed):
    tables = """
    [change]
    springs = { at_birth = true, count = 12, to = "spring" }
    palms = { at_birth = true, count = 30, to = "palms" }
    reeds = { at_birth = true, to = "reeds" }
    [site]
    well = { count = 5, on = ["spring"], spacing = 6 }
    hut = { count = 40 }
    """
    world = world_of(desert("world.radius = 45", tables), seed=seed)
    tiles = finite_terrains(world)
    assert Counter(tiles.values()) == {"spring": 12, "palms": 30, "reeds": len(tiles) - 42}
    assert least_distance(hexes_of("spring", tiles)) >= 15
    assert [tiles[pos] for pos in sites_of(world, "well")] == ["spring"] * 5
    assert len(sites_of(world, "hut")) == 40
    assert all(world.land_at(pos).terrain_at(pos) == terrain for pos, terrain in tiles.items())


@pytest.mark.parametrize(
    ("site", "message"),
    [
        ("{ count = 20 }", "`count` is 20, .* 19 places suit. Lower `count`, or make the world larger"),
        ("{ count = 9, spacing = 4 }", "only . of them could be kept 4 apart. Lower `spacing` or `count`"),
        ('{ count = 1, on = ["sand"], beside = ["spring"] }', "no place suits. Lower `count`, or loosen `beside`"),
    ],
)
def test_a_count_that_cannot_be_met_says_what_to_loosen(desert, site, message):
    with pytest.raises(UserError, match=f"site.hut: .*{message}"):
        world_of(desert("world.radius = 2", f"[site]\nhut = {site}")).check()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("site.ruin.count = 3", "site.ruin.count: needs a finite world"),
        ('world.connected = ["land"]', "world.connected: needs a finite world"),
        ("world.radius = 400\nsite.ruin.count = 3", "up to 250,000 hexes"),
        ('world.radius = 9\nchange.a = { count = 1, to = "snow" }', "`count` works only with `at_birth = true`"),
        ('change.a = { after = "inland_beach", to = "snow" }', "`after` works only with `at_birth = true`"),
        ('change.a = { at_birth = true, after = "inland_beech", to = "snow" }', 'Did you mean "inland_beach"'),
        ('change.a = { at_birth = true, after = "fire_spreads", to = "snow" }', "needs `at_birth = true` too"),
        ('change.a = { at_birth = true, after = "a", to = "snow" }', "ring, but a comes after a"),
        ('change.a = { spacing = 13, to = "snow" }', "at most 12"),
    ],
)
def test_a_key_that_cannot_work_is_one_plain_error(mod, text, message):
    (error,) = error_of(mod(text)).splitlines()
    assert message in error


@pytest.mark.parametrize("shape", ["", "radius = 8", "size = [21, 9]"])
def test_a_small_deck_is_dealt_round_the_centre_and_the_rest_grows(desert, shape):
    world = world_of(desert(tables=f"[world]\ndeck = {{ palms = 10, reeds = 14 }}\n{shape}"))
    tiles = {pos: world.land_at(pos).terrain_at(pos) for pos in ORIGIN.spiral(4)}
    assert Counter(tiles.values()) == {"palms": 10, "reeds": 14, "sand": 37}
    assert all(pos.distance(ORIGIN) > 2 for pos in hexes_of("sand", tiles))
    assert {tiles[pos] for pos in ORIGIN.ring(4)} == {"sand"}


@pytest.mark.parametrize("seed", ["1", "2", "3", "4"])
def test_passages_join_all_of_a_cave_and_cut_little(mod, seed):
    before = finite_terrains(world_of(mod(CAVE + PLAIN), seed=seed))
    after = finite_terrains(world_of(mod(f'{CAVE}world.connected = ["floor"]{PLAIN}'), seed=seed))
    chambers = set(hexes_of("floor", before))
    floor = set(hexes_of("floor", after))
    assert region_count(chambers) > 5
    assert region_count(floor) == 1
    assert chambers < floor
    assert len(floor - chambers) < 4 * region_count(chambers)


def test_dealt_tiles_that_no_passage_can_join_are_an_error(mod):
    world = world_of(mod('world = { radius = 5, deck = { grass = 4, mountain = 87 }, connected = ["grass"] }'))
    with pytest.raises(UserError, match="dealt tiles cut some grass off"):
        world.check()


@pytest.mark.parametrize("seed", list("12345678"))
def test_the_island_has_a_ring_of_sea_with_nine_harbours(seed):
    world = world_of("island", seed=seed)
    tiles = finite_terrains(world)
    harbours = sites_of(world, "harbour")
    assert set(hexes_of("shallows", tiles)) == set(ORIGIN.ring(3))
    assert [tiles[pos] for pos in harbours] == ["shallows"] * 9
    assert least_distance(harbours) == 2


@pytest.mark.parametrize("seed", list("1234"))
def test_the_cave_is_in_one_piece_and_has_a_lake(seed):
    tiles = finite_terrains(world_of("cave", seed=seed))
    assert region_count(hexes_of("floor", tiles)) == 1
    assert len(hexes_of("lake", tiles)) >= 7


@pytest.mark.parametrize("seed", ["1", "2"])
def test_the_kingdom_has_its_capital_and_villages(seed):
    world = world_of("kingdom", seed=seed)
    assert [len(sites_of(world, kind)) for kind in ("capital", "village", "port")] == [1, 12, 4]
