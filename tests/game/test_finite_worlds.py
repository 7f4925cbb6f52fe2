"""A world's shape, in the sandbox, the expedition, `map` and `check`."""

import csv
import re
from collections import Counter
from pathlib import Path

import pytest

from components import Ending, HexPos, UserError
from components.expedition import Plant, Planted
from components.sandbox import Fill, GrowFrontier, Paint
from game import Game
from systems import Tiles, in_world, request_tiles, resource, rules, terrain_at, terrain_rule_at, tile_at, words_at
from systems.expedition import beacons, here, next_beacon, stores, villages
from tests.support.commands import reloading
from tests.support.marks import slow_after
from tests.support.meadow import watch
from tests.support.mod_loading import error_of, rules_of, warnings_of

ORIGIN = HexPos(0, 0)
LAWN = "world = {{ radius = {}, deck = {{ grass = {} }} }}"


def lawn(radius):
    """Returns the rules of a round world that is all grass."""
    return LAWN.format(radius, len(ORIGIN.spiral(radius)))


def tiles():
    return {pos: terrain_at(pos) for pos in resource(Tiles).at}


def rows_of(path):
    with Path(path).open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("world = { radius = 3, size = [4, 4] }", "a radius or a size, but not both"),
        ("world.radius = 1001", "1,?000"),
        ("world.size = [5]", "columns and rows, such as"),
        ("world.size = [5, 0]", "world.size"),
        ('world.orientation = "round"', "pointy"),
        (LAWN.format(1, 8), "Take out 1"),
        ("world = { radius = 0, deck = { gras = 1 } }", 'Did you mean "grass"'),
        ("field.moisture.mix = { moisture = 0.1 }", "ring, but moisture mixes in moisture"),
        ("[field]\na.mix.b = 0.1\nb.mix.c = 0.1\nc.mix.a = 0.1", "a mixes in b, which mixes in c, which mixes in a"),
        ("field.moisture.mix = { ridges = -0.7, elevation = 0.4 }", "add up to 1.1"),
        ("field.moisture.mix = { ridge = 0.1 }", 'Did you mean "ridges"'),
    ],
)
def test_a_faulty_shape_is_one_plain_fault_in_the_mods_file(mod, text, message):
    path = mod(text)
    (fault,) = error_of(path).splitlines()
    assert fault.startswith(str(path))
    assert re.search(message, fault)


def test_keys_that_a_shape_makes_idle_are_named(mod):
    text = """
        [field]
        moisture = { shape = "rim", detail = 2 }
        ridges = { scale = 9, mix = { a = 0.7, b = 0.3 } }
        a.scale = 5
        b.scale = 5
    """
    warnings = "\n".join(warnings_of(mod(text)))
    idle_keys = re.findall(r"field\.(\S+): has no effect", warnings)
    assert set(idle_keys) == {"moisture.shape", "moisture.detail", "ridges.scale"}


def test_the_bundled_worlds_load_without_a_warning_and_over_each_other(hexfarer):
    for world in ("earth", "island", "cave", "kingdom"):
        result = hexfarer("map", "--mod", world, "--radius", 1, "-o", f"{world}.csv")
        assert result.code == 0
        assert result.err == ""
    assert rules_of("earth", "island").world.hex_count == 37
    assert not rules_of("island", "earth").world.deck


def test_the_sandbox_grows_the_board_that_the_deck_deals_and_no_more(hexfarer):
    hexfarer("map", "--seed", 5, "--mod", "island", "-o", "board.csv")
    dealt = {HexPos(int(row["q"]), int(row["r"])): row["terrain"] for row in rows_of("board.csv")}
    game = Game(5, ["island"], "sandbox")
    game.play(*[GrowFrontier()] * 6)
    assert set(tiles()) == set(dealt) == set(ORIGIN.spiral(3))
    assert all(terrain_at(pos) == dealt[pos] for pos in ORIGIN.spiral(2))


def test_paint_and_fill_stop_at_the_edge(mod):
    game = Game(1, [mod("world.size = [5, 4]")], "sandbox")
    game.play(Paint(HexPos(9, 9), "snow"), Fill(HexPos(0, 2), "snow"))
    assert len(tiles()) == 1
    empty_hex = next(pos for pos in ORIGIN.ring(1) if not tile_at(pos))
    game.play(Fill(empty_hex, "snow"))
    assert len(tiles()) == 20
    game.play(Paint(HexPos(2, 0), "swamp", 3))
    assert len(tiles()) == 20
    assert terrain_at(HexPos(2, 0)) == "swamp"


def test_a_reload_changes_the_world_and_tiles_beyond_it_stay(mod, hexfarer):
    game = Game(1, [mod(lawn(2))], "sandbox")
    game.play(*[GrowFrontier()] * 5)
    game.play(reloading(mod("world = { radius = 1, deck = { snow = 7 } }")), GrowFrontier())
    assert len(tiles()) == 19
    assert {terrain_at(pos) for pos in ORIGIN.spiral(1)} == {"snow"}
    assert in_world(HexPos(2, 0))
    assert not in_world(HexPos(3, 0))
    game.play(reloading(mod(lawn(3))), GrowFrontier())
    assert Counter(tiles().values()) == {"grass": 37}
    assert hexfarer("replay", game.save()).code == 0


def test_a_save_keeps_its_board_when_a_mod_takes_a_terrain_out_of_the_deck(mod):
    with Game(1, ["island"]) as game:
        board = tiles()
        save = game.save()
    with Game.load(save, [mod("terrain.desert.remove = true")]):
        assert rules().world.deck_size == 18
        assert tiles() == board


def test_beyond_the_world_a_hex_has_no_tile_and_no_words():
    game = Game(1, ["island", "wildfire"])
    beyond = HexPos(4, 0)
    request_tiles([beyond])
    game.settle()
    assert not in_world(beyond)
    assert tile_at(beyond) is None
    assert words_at(beyond) == set()
    assert terrain_at(beyond) == ""
    assert not terrain_rule_at(beyond).passable
    assert not terrain_rule_at(beyond).flammability


def test_a_planted_seed_stops_at_the_edge(mod):
    game = Game(1, [mod(lawn(5)), mod("shaping = { plant_reach = 5, toss = 1 }", "far.toml")])
    planted = watch(game, Planted)
    stores().seeds = ["pass"]
    # Some hexes of the rim are out of the party's reach, and refuse the seed.
    for rim_hex in ORIGIN.ring(5):
        game.play(Plant("pass", rim_hex))
        if planted:
            break
    assert rim_hex in planted[0].hexes
    assert max(map(ORIGIN.distance, [*planted[0].hexes, *tiles()])) == 5


@pytest.mark.parametrize(
    ("radius", "shortened"), slow_after(1, [(1, True), (2, True), (6, True), (9, True), (90, False)])
)
def test_an_expedition_fits_itself_to_the_world(mod, radius, shortened):
    peace = """
    beacons = { count = 3, nearest = 10, furthest = 12, guardians = [] }
    leg = { groups = 0, groups_added = 0 }
    difficulty.normal.lead = -10
    """
    game = Game(1, [mod(lawn(radius)), mod(peace, "peace.toml")])
    start = here()
    assert (start.distance(next_beacon()) < 10) == shortened
    assert game.play_bot("beeline").cause == "won"
    stops = {start, *(pos for pos, _ in beacons())}
    assert len(stops) == 4
    assert max(map(ORIGIN.distance, [*stops, *villages()])) <= radius


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        (lawn(0), "Put more passable terrain in world.deck, or raise world.radius"),
        ("world.size = [9, 9]\nfield.elevation.range = [0.0, 0.1]", "Try another seed, .* or raise world.size"),
    ],
)
def test_an_expedition_that_cannot_fit_says_which_keys_to_change(mod, text, keys):
    with pytest.raises(UserError, match=keys):
        Game(1, [mod(text)])


@pytest.mark.slow
@pytest.mark.parametrize(("world", "seed"), [("island", "1"), ("island", "2"), ("earth", "1"), ("cave", "1")])
def test_a_bot_plays_a_bundled_world_to_the_end_and_it_replays(hexfarer, tmp_path, world, seed):
    hexfarer("simulate", "--games", 1, "--seed", seed, "--mod", world, "--record", tmp_path)
    save = tmp_path / f"careful-{seed}.json"
    assert hexfarer("replay", save).code == 0
    with Game.load(save):
        assert resource(Ending)
        assert all(rules().world.holds(*pos) for pos in tiles())


def test_map_draws_all_of_a_finite_world_its_own_way_up(hexfarer, mod):
    world = mod('[world]\nsize = [96, 5]\norientation = "flat"')
    assert "the whole world, 96 columns by 5 rows" in hexfarer("map", "--mod", world, "-o", "all.csv").out
    assert len(rows_of("all.csv")) == 480
    for options, axis in (([], "x"), (["--orientation", "pointy"], "y")):
        hexfarer("map", "--mod", world, *options, "-o", "all.tmx")
        assert f'staggeraxis="{axis}"' in Path("all.tmx").read_text()


def test_a_map_of_a_part_stops_at_the_edge(hexfarer):
    hexfarer("map", "--mod", "island", "--mod", "nile", "--radius", 9, "--turns", 2, "-o", "part.csv")
    assert len(rows_of("part.csv")) == 37
    far = hexfarer("map", "--mod", "island", "--radius", 2, "--center", "50,0", "-o", "far.csv")
    assert far.code != 0
    assert "No hex of this finite world" in far.err


def test_check_gives_a_decks_own_shares(hexfarer):
    report = hexfarer("check", "island").out
    assert "Radius 3: 37 hexes" in report
    assert re.search(r"desert +2\.70%", report)
    assert "Warnings" not in report
    assert "Climates that no terrain covers" not in report


def test_check_shows_how_a_mix_falls_and_weighs_gaps_by_it(hexfarer, mod):
    """The mean of two uniform fields is below 0.25 in an eighth of the world."""
    text = """
        mod.replaces = ["terrain", "field", "site"]
        field = { a.scale = 9, b = { scale = 9, mix = { a = 0.5 } } }
        terrain.lawn = { color = "#0f0", where = { b = [0.25, 1.0] } }
        terrain.never = { color = "#00f", where = { a = [0.9, 1.0], b = [0.0, 0.25] } }
    """
    report = hexfarer("check", mod(text)).out
    row_of_b = re.search(r"\n  b((?: +[\d.]+){7})", report)[1]
    percentiles = [float(value) for value in row_of_b.split()]
    assert percentiles == pytest.approx([0, 0.22, 0.35, 0.5, 0.65, 0.78, 1], abs=0.011)
    gaps = re.findall(r"([\d.]+)% of the world: ", report)
    assert sum(map(float, gaps)) == pytest.approx(12.5, abs=0.6)


@pytest.mark.slow
def test_check_samples_an_endless_world_with_a_latitude_where_that_varies(hexfarer, mod):
    text = 'field.north = { shape = "latitude", scale = 30 }\nterrain.grass.where.north = [0.0, 0.5]'
    report = hexfarer("check", mod(text)).out
    assert "within 100 hexes of 0,0" in report
    assert re.search(r"\n  grass +[\d.]+%", report)
