"""Bots play every kind of world to an end."""

import pytest

from components import Ending, Fog, HexPos, Landmarks, Site
from components.expedition import Encounter, Planted, Today, WalkTo
from game import Game
from systems import add_tile, has_resource, in_world, is_known, resource, set_terrain, tile_at
from systems.actors import position_of
from systems.expedition import beacons, days_until_blight, here, next_beacon, spawn_monster, veins
from tests.support.commands import bot_named, drawn_map
from tests.support.marks import slow_after
from tests.support.meadow import stand_on, watch
from tests.support.run_state import beacons_lit

WORLDS = ("archipelago", "cave", "classic", "earth", "harsh", "island", "kingdom", "life", "mars", "nile", "volcanic")
OTHER_MODS = ("survival", "seasons", "storms", "wildfire")
# With these rules, even a bot that only walks and strikes gets through all three legs.
EASY = """
difficulty.normal = { health = 20, lead = -3, supplies = 99 }
fight = { strike_slots = 4, level_health = 0, guardian_level_health = 0 }
leg = { groups = 1, groups_added = 0 }
beacons.heals = 50
"""
NOTHING_BEYOND = 'generation.beyond_map = "nothing"\n'


@pytest.mark.parametrize("name", slow_after(1, [*WORLDS, *OTHER_MODS]))
def test_each_bundled_world_is_played_through_all_its_legs(mod, name):
    game = Game(1, [name, mod(EASY)])
    assert game.play_bot("beeline").cause == "won"
    assert beacons_lit() == 3


@pytest.mark.slow
@pytest.mark.parametrize("name", ["survival", "harsh", "archipelago"])
def test_the_careful_bot_plays_a_leg_under_a_mods_own_numbers(mod, name):
    game = Game(2, [name, mod("beacons.count = 1")])
    plantings = watch(game, Planted)
    assert game.play_bot("careful", 300) is not None
    assert plantings


@pytest.mark.slow
@pytest.mark.parametrize("bot", ["careful", "beeline"])
@pytest.mark.parametrize("radius", [2, 5])
def test_a_tiny_world_gets_short_legs_and_is_played_to_an_end(mod, radius, bot):
    game = Game(1, [mod(f"{EASY}world.radius = {radius}")])
    assert all(in_world(pos) for vein in veins().values() for pos in vein.line)
    assert game.play_bot(bot, 300) is not None
    assert beacons_lit() > 0
    assert all(in_world(pos) for pos, _ in beacons())


def grass_map(hexes, *beacon_places):
    """Returns the setup for a run on a drawn map of grass, which starts on the origin."""
    marks = tuple(("beacon", pos) for pos in beacon_places)
    return [drawn_map(dict.fromkeys(hexes, "grass"), landmarks=Landmarks(HexPos(0, 0), marks))]


@pytest.mark.slow
@pytest.mark.parametrize(("bot", "beyond"), [("careful", NOTHING_BEYOND), ("beeline", "")])
def test_a_drawn_maps_beacons_are_visited_in_their_order(mod, bot, beyond):
    places = [HexPos(9, 0), HexPos(3, 0), HexPos(-2, 6)]
    game = Game(1, [mod(EASY + beyond)], setup=grass_map(HexPos(3, 0).spiral(9), *places))
    stand_on(game, places[1])
    assert beacons_lit() == 0
    for number, pos in enumerate(places):
        assert next_beacon() == pos
        assert days_until_blight(pos) > 0
        while beacons_lit() == number and not has_resource(Ending):
            game.play_bot(bot, 1)
        assert here() == pos
    assert resource(Ending).cause == "won"


@pytest.mark.slow
@pytest.mark.parametrize("depth", [33, 120])
def test_a_deep_u_of_grass_in_a_finite_world_plays(mod, depth):
    arms = [HexPos(q, r) for q in (0, 4) for r in range(depth + 1)]
    bend = [HexPos(q, depth) for q in (1, 2, 3)]
    game = Game(1, [mod(NOTHING_BEYOND)], setup=grass_map(arms + bend, HexPos(4, 0)))
    game.play(WalkTo(HexPos(0, 2)))
    assert here() == HexPos(0, 2)
    assert next_beacon() == HexPos(4, 0)
    assert days_until_blight(next_beacon()) > depth // 3


@pytest.mark.slow
def test_a_run_on_a_drawn_map_without_a_start_begins_on_that_map():
    middle = HexPos(0, 0)
    forest = dict.fromkeys(middle.spiral(2), "forest")
    Game(1, setup=[drawn_map(forest, sites={middle: Site("village")})])
    assert here().distance(middle) == 1
    assert not has_resource(Encounter)


@pytest.mark.slow
def test_with_no_seed_at_all_it_is_still_a_game(mod):
    game = Game(1, [mod('mod.replaces = ["seed"]\n' + EASY)])
    assert game.play_bot("beeline").cause == "won"


@pytest.mark.slow
def test_the_careful_bot_uses_a_mods_own_seed(mod):
    own = """
    mod.replaces = ["seed"]
    seed.tarring = { set = "tarred" }
    state.tarred = {}
    ground.blight.tarred = 3
    beacons.count = 1
    """
    game = Game(4, [mod(own)])
    plantings = watch(game, Planted)
    game.play_bot("careful")
    assert plantings[0].seed == "tarring"


def careful_commands(seed, terrain, monster_kind=None):
    """Hides a terrain and monsters just beyond the known land, and returns the bot's commands until it reveals land."""
    game = Game(seed)
    known = set(resource(Fog).known)
    edge = sorted({near for pos in known for near in pos.spiral(2)} - known)
    for pos in edge:
        if tile_at(pos):
            set_terrain(pos, terrain)
        else:
            add_tile(pos, terrain)
    if monster_kind:
        for pos in edge[::5]:
            monster = spawn_monster(monster_kind, pos)
            assert not is_known(position_of(monster))
    game.settle()
    bot = bot_named("careful")
    commands = []
    while resource(Fog).known == known and resource(Today).day < 6 and not has_resource(Ending):
        commands.append(bot())
        game.play(commands[-1])
    return commands


@pytest.mark.slow
def test_the_careful_bot_knows_nothing_of_the_mist():
    compared = 0
    for seed in range(1, 7):
        calm = careful_commands(seed, "grass")
        assert careful_commands(seed, "swamp", "troll") == calm
        compared += len(calm)
    assert compared >= 6
