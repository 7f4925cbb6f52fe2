"""A world's shape, in the sandbox, the expedition, `map` and `check`."""

import csv
import re
from collections import Counter
from pathlib import Path

import pytest

from components import Ending, HexPos, UserError
from components.expedition import Plant, Planted
from components.messages import ReloadRules
from components.sandbox import Fill, GrowFrontier, Paint
from game import Game
from game.cli.replay_command import replay
from game.cli.simulate_command import SimulationOptions, simulate_game
from game.mods.loading import load_mods
from game.mods.rules_warnings import startup_warnings
from systems import Tiles, in_world, request_tiles, resource, terrain_at, terrain_rule_at, tile_at, words_at
from systems.expedition import beacons, here, next_beacon, stores, villages
from systems.expedition.rules.seeds import why_not_plant
from systems.expedition.rules.what_if import WhatIf
from systems.generation.endless import EndlessWorld
from tests.support.marks import slow_after
from tests.support.meadow import watch
from tests.support.mod_loading import rules_of

ORIGIN = HexPos(0, 0)
LAWN = "world = {{ radius = {}, deck = {{ grass = {} }} }}"


def lawn(radius):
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
        ("world.deck = { grass = 7 }", "a deck needs a finite world"),
        (LAWN.format(1, 5), "the deck has 5 tiles, but the world has 7 hexes. Add 2"),
        (LAWN.format(1, 8), "Take out 1"),
        ("world = { radius = 0, deck = { gras = 1 } }", 'Did you mean "grass"'),
        ("field.moisture.mix = { moisture = 0.1 }", "ring, but moisture mixes in moisture"),
        ("[field]\na.mix.b = 0.1\nb.mix.c = 0.1\nc.mix.a = 0.1", "a mixes in b, which mixes in c, which mixes in a"),
        ("field.moisture.mix = { ridges = -0.7, elevation = 0.4 }", "add up to 1.1"),
        ("field.moisture.mix = { ridge = 0.1 }", 'Did you mean "ridges"'),
    ],
)
def test_a_faulty_shape_is_one_plain_fault_in_the_mods_file(mod, text, message):
    with pytest.raises(UserError, match=message) as refusal:
        load_mods([mod(text)])
    assert [fault.file.name for fault in refusal.value.problems] == ["mod.toml"]


def test_keys_that_a_shape_makes_idle_are_named(mod):
    text = "[field]\nmoisture = { shape = 'rim', detail = 2 }\nridges = { scale = 9, mix = { a = 0.7, b = 0.3 } }"
    warnings = startup_warnings(load_mods([mod(f"{text}\na.scale = 5\nb.scale = 5")]))
    idle = {found[1] for warning in warnings if (found := re.search(r"field\.(\S+): has no effect", warning))}
    assert idle == {"moisture.shape", "moisture.detail", "ridges.scale"}


def test_the_bundled_worlds_load_without_a_warning_and_over_each_other():
    assert startup_warnings(load_mods(["earth"])) == startup_warnings(load_mods(["island"])) == []
    assert rules_of("earth", "island").world.hex_count == 19
    assert not rules_of("island", "earth").world.deck


def test_the_sandbox_grows_the_board_that_the_deck_deals_and_no_more():
    game = Game(5, ["island"], "sandbox")
    game.play(*[GrowFrontier()] * 6)
    assert tiles() == {pos: resource(EndlessWorld).land_at(pos).terrain_at(pos) for pos in ORIGIN.spiral(2)}


def test_paint_and_fill_stop_at_the_edge(mod):
    game = Game(1, [mod("world.size = [5, 4]")], "sandbox")
    game.play(Paint(HexPos(9, 9), "snow"), Fill(HexPos(0, 2), "snow"))
    assert len(tiles()) == 1
    game.play(Fill(next(pos for pos in ORIGIN.ring(1) if not tile_at(pos)), "snow"))
    assert len(tiles()) == 20
    game.play(Paint(HexPos(2, 0), "swamp", 3))
    assert len(tiles()) == 20 and terrain_at(HexPos(2, 0)) == "swamp"


def test_a_reload_changes_the_world_and_tiles_beyond_it_stay(mod):
    game = Game(1, [mod(lawn(2))], "sandbox")
    game.play(*[GrowFrontier()] * 5)
    game.play(ReloadRules(rules_of(mod("world = { radius = 1, deck = { snow = 7 } }")).document), GrowFrontier())
    assert len(tiles()) == 19 and {terrain_at(pos) for pos in ORIGIN.spiral(1)} == {"snow"}
    assert in_world(HexPos(2, 0)) and not in_world(HexPos(3, 0))
    game.play(ReloadRules(rules_of(mod(lawn(3))).document), GrowFrontier())
    assert Counter(tiles().values()) == {"grass": 37}
    assert replay(game.save())[1] == []


def test_a_mod_that_takes_a_terrain_out_of_a_saves_deck_is_refused(mod):
    with pytest.raises(UserError, match="the deck has 18 tiles"):
        Game.load(Game(1, ["island"]).save(), [mod("terrain.desert.remove = true")])


def test_beyond_the_world_a_hex_has_no_tile_and_no_words():
    game, beyond = Game(1, ["island", "wildfire"]), HexPos(3, 0)
    request_tiles([beyond])
    game.settle()
    assert (tile_at(beyond), words_at(beyond), terrain_at(beyond), in_world(beyond)) == (None, set(), "", False)
    assert not terrain_rule_at(beyond).passable and not terrain_rule_at(beyond).flammability


def test_a_planted_seed_stops_at_the_edge(mod):
    game = Game(1, [mod(lawn(5)), mod("shaping = { plant_reach = 5, toss = 1 }", "far.toml")])
    planted = watch(game, Planted)
    stores().seeds = ["pass"]
    beds = (Plant("pass", pos) for pos in ORIGIN.ring(5))
    plant = next(plant for plant in beds if why_not_plant(plant, WhatIf()) is None)
    game.play(plant)
    assert plant.pos in planted[0].hexes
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
@pytest.mark.parametrize(("world", "seed"), [("island", "1"), ("island", "2"), ("earth", "1")])
def test_a_bot_plays_a_bundled_world_to_the_end_and_it_replays(tmp_path, world, seed):
    simulate_game(SimulationOptions(mods=(world,), record=tmp_path), seed)
    save = tmp_path / f"careful-{seed}.json"
    assert replay(save)[1] == []
    with Game.load(save) as game:
        assert resource(Ending) and all(game.loaded_mods.rules.world.holds(*pos) for pos in tiles())


def test_map_draws_all_of_a_finite_world_its_own_way_up(hexfarer, mod):
    world = mod('[world]\nsize = [96, 5]\norientation = "flat"')
    assert "the whole world, 96 columns by 5 rows" in hexfarer("map", "--mod", world, "-o", "all.csv").out
    assert len(rows_of("all.csv")) == 480
    for options, axis in (([], "x"), (["--orientation", "pointy"], "y")):
        hexfarer("map", "--mod", world, *options, "-o", "all.tmx")
        assert f'staggeraxis="{axis}"' in Path("all.tmx").read_text()


def test_a_map_of_a_part_stops_at_the_edge(hexfarer):
    hexfarer("map", "--mod", "island", "--mod", "nile", "--radius", 9, "--turns", 2, "-o", "part.csv")
    assert len(rows_of("part.csv")) == 19
    far = hexfarer("map", "--mod", "island", "--radius", 2, "--center", "50,0", "-o", "far.csv")
    assert far.code and "No hex of this finite world" in far.err


def test_check_gives_a_decks_own_shares(hexfarer):
    report = hexfarer("check", "island").out
    assert "Radius 2: 19 hexes" in report and re.search(r"desert +5\.26%", report)
    assert "Warnings" not in report and "Climates that no terrain covers" not in report


def test_check_shows_how_a_mix_falls_and_weighs_gaps_by_it(hexfarer, mod):
    """The mean of two uniform fields is below 0.25 in an eighth of the world."""
    text = """
        mod.replaces = ["terrain", "field", "site"]
        field = { a.scale = 9, b = { scale = 9, mix = { a = 0.5 } } }
        terrain.lawn = { color = "#0f0", where = { b = [0.25, 1.0] } }
        terrain.never = { color = "#00f", where = { a = [0.9, 1.0], b = [0.0, 0.25] } }
    """
    report = hexfarer("check", mod(text)).out
    falls = [float(value) for value in re.search(r"\n  b((?: +[\d.]+){7})", report)[1].split()]
    assert falls == pytest.approx([0, 0.22, 0.35, 0.5, 0.65, 0.78, 1], abs=0.011)
    gaps = re.findall(r"([\d.]+)% of the world: ", report)
    assert sum(map(float, gaps)) == pytest.approx(12.5, abs=0.6)


@pytest.mark.slow
def test_check_samples_an_endless_world_with_a_latitude_where_that_varies(hexfarer, mod):
    text = 'field.north = { shape = "latitude", scale = 30 }\nterrain.grass.where.north = [0.0, 0.5]'
    report = hexfarer("check", mod(text)).out
    assert "within 100 hexes of 0,0" in report and re.search(r"\n  grass +[\d.]+%", report)
