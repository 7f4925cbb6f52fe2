"""Runs the examples in the guides for modders, and checks that each does what its page says."""

import csv
import re
from collections import Counter
from itertools import combinations
from pathlib import Path

import esper
import pytest
from PIL import Image

from components import Health, HexPos, PassTurn, Site
from components.actors import Inventory
from components.expedition import Act, Choose, EndDay, Plant, TakeBoon, WalkTo
from game import Game
from systems import edge_between, move_cost_at, rules, set_state, set_terrain, terrain_at, tile_at, words_at
from systems.actors import attempt, hurt, kind_name, position_of, rule_of, stat, step_cost
from systems.expedition import (
    beacons,
    days_until_blight,
    give_seed,
    here,
    heroes,
    monsters,
    next_beacon,
    spawn_monster,
    stores,
    the_party,
    veins,
)
from tests.support.guides import DOCS, code_blocks
from tests.support.mod_loading import rules_of
from tests.support.worlds import region_count

NEW_TERRAIN = "Five minutes: a new terrain"
FOREST_FIRE = "Five more minutes: a forest fire"
LEGEND = {"g": "grass", "f": "forest", "w": "shallows", "s": "swamp", "h": "hills", "x": "scorched"}
EAST = HexPos(1, 0)
KNIGHT = 0
SCOUT = 2


@pytest.fixture
def examples(mod):
    """Writes a page's TOML blocks as one mod each, beside any pictures that they name, and returns the mods' paths."""

    def write(page, heading=None):
        paths = []
        for number, block in enumerate(code_blocks(page, "toml", heading)):
            path = mod(block, f"{heading or page} {number}.toml".replace(":", ""))
            for name in re.findall(r'"([^"]+\.png)"', block):
                picture = path.parent / name
                picture.parent.mkdir(exist_ok=True)
                Image.new("RGB", (256, 384), "magenta").save(picture)
            paths.append(path)
        return paths

    return write


@pytest.fixture
def export(hexfarer):
    """Runs `hexfarer map` with some mods, checks that it gives no warning, and returns each hex's row of the CSV."""

    def run(mods, *options):
        mod_options = [word for path in mods for word in ("--mod", path)]
        result = hexfarer("map", "--seed", 3, *mod_options, *options, "-o", "world.csv")
        assert (result.code, result.err) == (0, "")
        with Path("world.csv").open(encoding="utf-8-sig") as file:
            return {HexPos(int(row["q"]), int(row["r"])): row for row in csv.DictReader(file)}

    return run


def terrain_counts(rows):
    return Counter(row["terrain"] for row in rows.values())


def run_on_grass(mods):
    """Returns a new run in which the land around the party is all grass."""
    game = Game(7, mods)
    for pos in here().spiral(4):
        set_terrain(pos, "grass")
    game.settle()
    return game


def wounds_of(entity):
    health = esper.component_for_entity(entity, Health)
    return health.most - health.current


@pytest.mark.parametrize("page", ["modding.md", "changes.md", "art.md", "seeds.md", "fights.md", "balance.md"])
def test_all_the_examples_of_a_page_load_together_without_a_warning(page, examples, export):
    assert export(examples(page), "--radius", 1)


# The next tests run the examples of modding.md.


def test_crystal_grows_after_each_step_of_the_tutorials(examples, export):
    steps = [*examples("modding.md", NEW_TERRAIN), *examples("modding.md", FOREST_FIRE)]
    for count in range(1, len(steps) + 1):
        assert terrain_counts(export(steps[:count], "--radius", 20))["crystal"] > 0


def test_the_forest_fire_burns_a_wood_and_the_land_turns_green_again(examples):
    fire, regrowth = examples("modding.md", FOREST_FIRE)
    with Game.from_picture("f f f", LEGEND, [fire], seed=7) as game:
        set_state([HexPos(1, 0)], "burning")
        game.play(*[PassTurn()] * 6)
        assert game.picture(LEGEND).split() == ["x", "x", "x"]
    with Game.from_picture("x x x", LEGEND, [fire, regrowth], seed=7) as game:
        game.play(*[PassTurn()] * 30)
        assert set(game.picture(LEGEND).split()) <= {"g", "f"}


def test_the_layering_example_requires_replaces_merges_adds_and_removes(examples):
    with Game(1, examples("modding.md", "How mods are layered"), "sandbox"):
        terrains = rules().terrain
    assert {"lava", "moor"} <= set(terrains)
    assert "heath" not in terrains
    assert list(terrains["forest"].where) == ["elevation"]
    assert terrains["forest"].move_cost == 3
    assert "wooded" in terrains["forest"].tags


# The next tests run the examples of changes.md.


def test_silting_turns_only_shallows_at_a_river_into_swamp(examples, export):
    mods = examples("changes.md", "Changes")
    before = export(mods, "--radius", 40)
    after = export(mods, "--radius", 40, "--turns", 20)
    changed = [pos for pos in before if before[pos]["terrain"] != after[pos]["terrain"]]
    assert {(before[pos]["terrain"], after[pos]["terrain"]) for pos in changed} == {("shallows", "swamp")}
    for pos in changed:
        if pos.distance(HexPos(0, 0)) < 40:
            assert any(before[near]["river"] for near in pos.spiral(1))


def test_ponds_are_born_with_a_shore_of_swamp(examples, export):
    before = export([], "--radius", 30)
    after = export(examples("changes.md", "Changes at birth"), "--radius", 31)
    ponds = [pos for pos in before if (before[pos]["terrain"], after[pos]["terrain"]) == ("grass", "shallows")]
    shores = [near for pond in ponds for near in pond.neighbors() if before.get(near, {}).get("terrain") == "grass"]
    assert {after[pos]["terrain"] for pos in shores} == {"swamp"}


def test_the_wind_drives_fire_only_east(examples):
    with Game.from_picture("f f f", LEGEND, examples("changes.md", "Directions and slopes")[:1]) as game:
        set_state([EAST], "burning")
        game.play(*[PassTurn()] * 6)
        assert game.picture(LEGEND).split() == ["f", "x", "x"]


def test_vineyards_lie_just_south_of_the_uplands(examples, export):
    rows = export(examples("changes.md", "Directions and slopes")[1:], "--radius", 60)
    vineyards = [pos for pos in HexPos(0, 0).spiral(55) if rows[pos]["terrain"] == "vineyard"]
    assert vineyards
    for pos in vineyards:
        assert any("upland" in rows[pos + step]["state"] for step in (HexPos(0, 1), HexPos(-1, 1), HexPos(-1, 2)))


def test_mills_stand_near_a_river_and_a_village(examples, export):
    rows = export(examples("changes.md", "The test of a place"), "--radius", 40)
    mills = [pos for pos in HexPos(0, 0).spiral(34) if rows[pos]["site"] == "mill"]
    assert mills
    for mill in mills:
        assert any(rows[pos]["river"] for pos in mill.spiral(1))
        assert any(rows[pos]["site"] == "village" for pos in mill.spiral(6))


def test_the_monsoon_floods_the_shore_for_three_turns(examples):
    flooded_after = []
    with Game.from_picture("w g g", LEGEND, examples("changes.md", "Periods")) as game:
        for turn in range(1, 14):
            game.play(PassTurn())
            if game.picture(LEGEND).split() == ["w", "s", "g"]:
                flooded_after.append(turn)
    assert flooded_after == [9, 10, 11]


def test_flooded_grass_is_slow_and_becomes_swamp(examples):
    with Game.from_picture("g", LEGEND, examples("changes.md", "States")) as game:
        set_state([HexPos(0, 0)], "flooded")
        assert move_cost_at(HexPos(0, 0)) == 3
        game.play(*[PassTurn()] * 4)
        assert terrain_at(HexPos(0, 0)) == "swamp"


def test_a_night_at_an_oasis_heals_the_heroes(examples):
    with run_on_grass(examples("changes.md", "Ground that acts")) as game:
        set_terrain(here(), "oasis")
        knight = heroes()[KNIGHT]
        hurt(knight, 3, "test")
        game.play(EndDay())
        assert wounds_of(knight) == 1


def test_hedges_stand_on_some_borders_between_fertile_ground_and_hills(examples):
    with Game.from_picture("g h " * 10, LEGEND, examples("changes.md", "Edges")):
        edges = {edge_between(HexPos(q, 0), HexPos(q + 1, 0)) for q in range(19)}
    assert edges == {"hedge", None}


# The next tests run the examples of worlds.md.


def test_the_finite_world_has_its_columns_and_rows(examples, export):
    rows = export(examples("worlds.md", "Finite worlds"))
    assert len(rows) == 40 * 30
    assert len({pos.r for pos in rows}) == 30


def test_the_deck_deals_exactly_its_tiles(examples, export):
    rows = export(examples("worlds.md", "Decks"))
    assert terrain_counts(rows) == {"forest": 3, "hills": 2, "grass": 2}


def test_the_counted_world_has_five_shrines(examples, export):
    rows = export(examples("worlds.md", "Exact counts"))
    assert Counter(row["site"] for row in rows.values())["shrine"] == 5


def test_all_land_of_the_connected_world_can_be_reached_on_foot(examples, export):
    mods = examples("worlds.md", "Connected ground")
    terrains = rules_of(*mods).terrain
    land = [pos for pos, row in export(mods).items() if terrains[row["terrain"]].passable]
    assert region_count(land) == 1


def test_the_painted_world_loads(examples, export):
    assert len(export(examples("worlds.md", "Fields from pictures"))) == 80 * 60


def test_the_mixed_temperature_is_cold_toward_the_poles(examples, export):
    rows = export(examples("worlds.md", "Mixed fields"), "--radius", 40)
    near_equator = {row["terrain"] for pos, row in rows.items() if abs(pos.r) <= 5}
    near_poles = {row["terrain"] for pos, row in rows.items() if abs(pos.r) >= 35}
    assert "savanna" in near_equator - near_poles
    assert "tundra" in near_poles - near_equator


# The next tests run the examples of recipes.md.


def hexes_of(terrain, rows):
    return {pos for pos, row in rows.items() if row["terrain"] == terrain}


def test_each_recipe_is_under_forty_lines():
    bundled = [(DOCS.parent / "assets/mods" / name) for name in ("island.toml", "cave.toml", "kingdom/rules.toml")]
    recipes = [*code_blocks("recipes.md", "toml"), *(path.read_text("utf-8") for path in bundled)]
    assert len(recipes) == 8
    assert max(len(recipe.splitlines()) for recipe in recipes) < 40


def test_dunes_move_one_hex_east_in_a_turn(examples, export):
    mods = examples("recipes.md", "Dunes that migrate")
    before = export(mods, "--radius", 15)
    after = export(mods, "--radius", 15, "--turns", 1)
    free_to_move = {pos for pos in hexes_of("dune", before) if pos + EAST in hexes_of("desert", before)}
    assert len(free_to_move) > 10
    assert {pos + EAST for pos in free_to_move} <= hexes_of("dune", after)
    assert free_to_move <= hexes_of("desert", after)


def test_the_volcanos_lava_runs_down_and_cools(examples, export):
    mods = examples("recipes.md", "A volcano whose lava runs downhill")
    rows = export(mods, "--turns", 40)
    (volcano,) = hexes_of("volcano", rows)
    burnt = hexes_of("lava", rows) | hexes_of("ash", rows)
    assert hexes_of("ash", rows)
    assert max(map(volcano.distance, burnt)) > 6
    assert len(burnt) < len(rows) / 5


def test_the_rain_shadow_lies_only_east_of_the_peaks(examples, export):
    before = export([], "--radius", 45)
    after = export(examples("recipes.md", "A rain shadow"), "--radius", 36)
    peaks = hexes_of("mountain", before) | hexes_of("summit", before)
    shadow = hexes_of("desert", after) - hexes_of("desert", before)
    assert len(shadow) > 50
    assert all(any(pos - EAST * steps in peaks for steps in range(1, 10)) for pos in shadow)


def test_oases_keep_apart_inside_their_palms(examples, export):
    rows = export(examples("recipes.md", "Oases with a ring of palms"), "--radius", 21)
    oases = hexes_of("oasis", rows) & set(HexPos(0, 0).spiral(20))
    assert min(first.distance(second) for first, second in combinations(oases, 2)) >= 7
    assert {rows[near]["terrain"] for pos in oases for near in pos.neighbors()} == {"palms"}


@pytest.mark.parametrize("has_charm", [True, False])
def test_the_charm_keeps_the_fever_off(examples, has_charm):
    with run_on_grass(examples("recipes.md", "A fever from which a charm protects")) as game:
        if not has_charm:
            esper.component_for_entity(the_party(), Inventory).items.clear()
        set_terrain(here() + EAST, "swamp")
        game.play(WalkTo(here() + EAST), EndDay())
        assert any(map(wounds_of, heroes())) != has_charm


# The next tests run the examples of art.md.


def test_a_terrains_picture_is_drawn_as_its_ground(examples, mod, hexfarer):
    (crystal,) = examples("art.md", "Pictures")
    drawn = mod("q,r,terrain\n0,0,crystal\n", "drawn.csv")
    assert hexfarer("map", "--mod", crystal, "--map", drawn, "-o", "drawn.png").code == 0
    with Image.open("drawn.png") as picture:
        colors = {color for _, color in picture.convert("RGB").getcolors(1 << 24)}
    assert (255, 0, 255) in colors


def test_a_mod_that_is_made_from_a_tiled_map_opens_that_map(hexfarer, export):
    assert hexfarer("map", "--seed", 3, "--radius", 3, "-o", "isles.tmx").code == 0
    new_mod_command = code_blocks("art.md", "sh", "A Tiled map's own art")[0].splitlines()[0]
    assert hexfarer(*new_mod_command.split()[1:]).code == 0
    rows = export(["isles"], "--map", "isles.tmx")
    assert len(rows) == 37
    assert len(list(Path("isles/art").iterdir())) >= len(terrain_counts(rows))


# The next tests run the examples of seeds.md.


def test_the_fen_seed_grows_a_swamp_that_slows_a_vein(examples):
    with run_on_grass(examples("seeds.md", "Adding a seed")) as game:
        give_seed("fen")
        game.play(Plant("fen", here()))
        assert terrain_at(here()) == "swamp"

        on_line = next(iter(veins().values())).ahead[0]
        days = {}
        for terrain in ("grass", "swamp"):
            set_terrain(on_line, terrain)
            game.settle()
            days[terrain] = days_until_blight(next_beacon())
        assert days["swamp"] == days["grass"] + 1


def test_the_duckboards_boon_gives_a_fen_that_is_quick_to_cross(examples):
    mods = [*examples("seeds.md", "Adding a seed"), *examples("seeds.md", "Adding a boon")]
    with run_on_grass(mods) as game:
        stores().boons = ["duckboards"]
        game.play(TakeBoon("duckboards"), Plant("fen", here()))
        assert {"swamp", "boarded"} <= set(words_at(here()))
        assert step_cost(the_party(), here()) == 1


def test_heavy_arrows_push_and_the_quagmire_slows(examples):
    with run_on_grass(examples("seeds.md", "Boons that change a rule")) as game:
        for boon in ("heavy_arrows", "quagmire"):
            stores().boons = [boon]
            game.play(TakeBoon(boon))
        troll = spawn_monster("troll", here() + EAST * 2)
        game.play(Act(1, "shoot", position_of(troll)))
        assert position_of(troll) == here() + EAST * 4
        assert stat(troll, "movement") == -2


def test_the_ninth_level_plays(examples, hexfarer):
    (level,) = examples("seeds.md", "Adding a level")
    result = hexfarer("simulate", "--mod", level, "--level", 9, "--bot", "beeline", "--games", 1)
    assert (result.code, result.out.split()[:3]) == (0, ["The", "beeline", "bot"])


def test_a_beacon_gets_the_new_rite(examples):
    with Game(7, examples("seeds.md", "Rites")):
        assert [beacon.rite for _, beacon in beacons()] == ["moat"]


# The next tests run the examples of fights.md.


def test_the_javelin_does_two_wounds_and_pushes(examples):
    with run_on_grass(examples("fights.md", "Adding a move")) as game:
        troll = spawn_monster("troll", here() + EAST * 2)
        game.play(Act(SCOUT, "javelin", position_of(troll)))
        assert wounds_of(troll) == 2
        assert position_of(troll) == here() + EAST * 3


def test_the_goatherd_throws_from_a_distance_and_backs_away(examples):
    with run_on_grass(examples("fights.md", "Adding a monster")) as game:
        goatherd = spawn_monster("goatherd", here() + EAST * 2)
        game.play(EndDay())
        assert sum(map(wounds_of, heroes())) == 2
        assert position_of(goatherd).distance(here()) == 4


def test_the_trip_is_rolled_with_the_knights_wits(examples):
    with run_on_grass(examples("fights.md", "Rolled moves")) as game:
        troll = spawn_monster("troll", here() + EAST)
        game.settle()
        knight = heroes()[KNIGHT]
        check = attempt(knight, "trip", position_of(troll)).check
        assert list(check.chances) == [rule_of(knight).wits] * 3
        assert check.need == 2


@pytest.mark.slow
@pytest.mark.parametrize("page", ["seeds.md", "fights.md", "balance.md"])
def test_a_bot_can_finish_a_run_with_all_the_examples_of_a_page(page, examples):
    with Game(1, examples(page)) as game:
        assert game.play_bot("beeline") is not None


# The next tests run the examples of balance.md.


def test_the_recluses_riddle_gives_the_staff_or_calls_the_goat(examples):
    with run_on_grass(examples("balance.md", "Adding an event")) as game:
        hermitage = here() + EAST
        esper.add_component(tile_at(hermitage), Site("hermitage"))
        game.play(WalkTo(hermitage), Choose(".riddle"))
        has_staff = "staff" in esper.component_for_entity(the_party(), Inventory).items
        has_goat = any(kind_name(monster) == "Goat" for monster in monsters())
        assert has_staff != has_goat


@pytest.mark.slow
def test_the_recluse_mod_only_adds_to_the_game(examples, hexfarer):
    report = hexfarer("check", *examples("balance.md")).out
    assert "hermitage" in report
    assert re.findall(r"(\S+): .* overrides", report) == []
