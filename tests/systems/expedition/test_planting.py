"""The hand, the seeds' shapes, planting, and how the land answers."""

from collections import Counter
from random import Random

import pytest

from components import Fog, HexPos, reachable
from components.expedition import EndDay, Muster, Plant, SeedRule, Today, WalkTo
from game import Game
from systems import cell_at, resource, rules, terrain_at, words_at
from systems.actors import StepCost, position_of, sight_of, stat, step_cost
from systems.expedition import give_seed, here, next_beacon, shape_of, stores, the_party, villages
from tests.support.desk import Desk
from tests.support.marks import slow_after
from tests.support.meadow import (
    EAST,
    arena,
    health,
    health_of,
    last_notice,
    lay,
    plant,
    put_monster,
    put_site,
    reach_beacon,
    set_health,
    stand_on,
)
from tests.support.run_state import party_mover

SEEDS = ("pass", "moat", "hill", "ember", "crag", "larder")
FULL_SHAPES = "shaping.toss = 1\n"
ONE_HEX = "shaping.toss = 0\n"


def test_each_leg_deals_four_different_seeds_none_carries_over_and_none_comes_with_time(mod):
    game = arena(mod, "beacons = { count = 6, nearest = 6, furthest = 7 }")
    first = list(stores().seeds)
    game.play(*[EndDay()] * 6)
    assert stores().seeds == first
    hands = []
    for _ in range(5):
        give_seed("larder")
        reach_beacon(game)
        hands.append(tuple(stores().seeds))
    for hand in hands:
        assert len(hand) == len(set(hand)) == 4
        assert "larder" not in hand
    assert len(set(hands)) > 1


@pytest.mark.slow
def test_a_first_run_is_dealt_the_kinds_that_come_first_in_the_rules(mod):
    for seed in (1, 2, 3):
        Game(seed, [mod("shaping.most_seeds = 4")], setup=[Muster(first_run=True)])
        assert stores().seeds == list(rules().entries(SeedRule))[:4]


def test_planting_is_once_a_day_within_two_and_costs_no_movement(mod):
    game = arena(mod)
    stores().seeds = ["hill"] * 3
    game.play(Plant("hill", here() + EAST * 3))
    assert "within 2" in last_notice()
    game.play(Plant("moat", here() + EAST * 2))
    assert last_notice() == "You have no such seed."
    game.play(Plant("hill", here() + EAST * 2), Plant("hill", here() - EAST * 2))
    assert stores().seeds == ["hill"] * 2
    assert party_mover().points == 4
    assert party_mover().rested
    game.play(EndDay(), Plant("hill", here() - EAST * 2))
    assert stores().seeds == ["hill"]


def test_exactly_the_cards_shape_grows_however_it_is_turned(mod):
    game = arena(mod)
    middle = here() + EAST * 2
    shapes = [set(shape_of("hill", turns)) for turns in range(7)]
    assert 1 < len(shapes[0]) < 7
    assert shapes[0] == shapes[6] != shapes[1]
    for turns, shape in enumerate(shapes):
        plant(game, "hill", middle, turns)
        assert {pos - middle for pos in here().spiral(4) if terrain_at(pos) == "hill"} == shape
        lay(game, "grass", middle.spiral(1))


def test_a_shape_is_fixed_for_its_leg_and_outlasts_a_save(mod):
    game = arena(mod, "beacons = { nearest = 6, furthest = 7 }")
    dealt = list(map(shape_of, SEEDS))
    game.play(EndDay())
    game = Game.load(game.save())
    assert list(map(shape_of, SEEDS)) == dealt
    reach_beacon(game)
    assert list(map(shape_of, SEEDS)) != dealt


@pytest.mark.parametrize("toss", [0.5, 0.8])
def test_each_of_a_shapes_six_spawn_points_is_a_coin_toss(mod, toss):
    many_seeds = "".join(f'seed.s{number}.set = "ash"\n' for number in range(300))
    arena(mod, f"shaping.toss = {toss}\n{many_seeds}")
    counts = Counter(offset for number in range(300) for offset in shape_of(f"s{number}"))
    odds = {HexPos(0, 0): 1} | dict.fromkeys(HexPos(0, 0).neighbors(), toss)
    assert {offset: count / 300 for offset, count in counts.items()} == pytest.approx(odds, abs=0.09)


def test_an_impassable_seed_spares_sites_and_every_actors_hex(mod):
    game = arena(mod, FULL_SHAPES)
    middle = here() + EAST
    site = put_site("village", EAST * 2)
    wolf = position_of(put_monster("wolf", HexPos(1, 1)))
    for pos, why in ((here(), "own feet"), (wolf, "under a monster"), (site, "over a site")):
        plant(game, "crag", pos)
        assert why in last_notice()
    plant(game, "crag", middle)
    assert {pos for pos in middle.spiral(1) if terrain_at(pos) != "wall"} == {here(), site, wolf}


def test_nothing_grows_on_a_beacon_or_a_village(mod):
    game = arena(mod, FULL_SHAPES + "leg.villages = 1")
    for landmark in (next_beacon(), *villages()):
        stand_on(game, landmark + EAST)
        plant(game, "hill", landmark)
        assert last_notice() == "Nothing grows over a beacon or a village."
        plant(game, "hill", here())
        assert [pos for pos in here().spiral(1) if terrain_at(pos) != "hill"] == [landmark]
    assert len(villages()) == 1


def walkable_hexes(known):
    """Returns the hexes among `known` that the party can reach, however long the walk takes."""
    cost = StepCost.of(the_party())
    return set(reachable(here(), 999, lambda pos: cost(pos) if pos in known else None, cost.crossing))


@pytest.mark.slow
@pytest.mark.parametrize("world", [(), ("harsh",), ("mars",), ("classic",)])
def test_planting_never_shuts_the_party_in(world, mod):
    rng = Random(1)
    game = Game(1, [*world, mod("leg.groups = 0\nshaping.toss = 0.7")])
    known = set(resource(Fog).known)
    plantings = 0
    for _ in range(25):
        before = walkable_hexes(known)
        plant(game, rng.choice(SEEDS), rng.choice(here().spiral(2)), rng.randrange(6))
        plantings += resource(Today).planted
        assert walkable_hexes(known) >= before
    assert plantings > 12


def test_the_party_scrambles_over_its_own_lake_in_a_day_and_no_monster_follows(mod):
    game = arena(mod, FULL_SHAPES)
    start = here()
    for pos in start.ring(1)[::2]:
        plant(game, "moat", pos)
    assert {terrain_at(pos) for pos in start.ring(1)} == {"pond"}
    game.play(WalkTo(start + EAST * 3))
    assert here().distance(start) == 1
    assert party_mover().points == 0
    assert step_cost(put_monster("bandit", -EAST * 4), here()) is None


def test_a_meadow_opens_a_pass_which_monsters_use_too(mod):
    game = arena(mod, ONE_HEX)
    gap = here() + EAST
    lay(game, "wall", here().ring(1))
    bandit = put_monster("bandit", -EAST * 4)
    assert step_cost(the_party(), gap) is None
    assert step_cost(bandit, gap) is None
    plant(game, "pass", gap)
    assert terrain_at(gap) == "grass"
    assert step_cost(the_party(), gap) == 1
    assert step_cost(bandit, gap) == 1


def test_a_wood_gives_cover_and_hides_the_party(mod):
    game = arena(mod, FULL_SHAPES)
    wolf = put_monster("wolf", EAST * 3)
    plant(game, "larder", here() + EAST)
    game.play(EndDay())
    assert stat(the_party(), "cover") > 0
    assert health() == [10] * 3
    assert position_of(wolf) == here() + EAST * 3


def test_a_lake_stops_a_wolf(mod):
    game = arena(mod, FULL_SHAPES)
    wolf = put_monster("wolf", EAST * 4)
    plant(game, "moat", here() + EAST * 2)
    game.play(EndDay())
    assert health() == [10] * 3
    assert position_of(wolf).distance(here()) > 1


def test_a_hill_shows_more_and_is_high_ground_but_is_slow(mod):
    game = arena(mod, ONE_HEX)
    plant(game, "hill", here())
    assert sight_of(the_party()) == 5
    assert stat(the_party(), "height") == 1
    assert step_cost(the_party(), here()) == 2


def test_a_crag_blocks_a_trolls_stones_and_bars_the_way(mod):
    game = arena(mod, ONE_HEX)
    lay(game, "hill", [position_of(put_monster("troll", EAST * 3))])
    plant(game, "crag", here() + EAST)
    game.play(EndDay())
    assert health() == [10] * 3
    assert step_cost(the_party(), here() + EAST) > party_mover().points


def test_an_ember_burns_a_monster_at_once_and_again_if_it_stays_in_the_fire(mod):
    game = arena(mod, ONE_HEX + "monster.troll.movement = 0")
    troll = put_monster("troll", EAST * 2, health=9)
    plant(game, "ember", position_of(troll))
    assert health_of(troll) == 6
    game.play(EndDay())
    assert health_of(troll) == 4
    assert terrain_at(position_of(troll)) == "ash"


def test_fire_runs_through_a_wood_night_by_night_and_leaves_scorched_ground(mod):
    game = arena(mod, ONE_HEX)
    wood = [here() + EAST * far for far in (1, 2, 3)]
    lay(game, "wood", wood)
    plant(game, "ember", wood[0])
    game.play(EndDay())
    words = [sorted(words_at(pos) & {"burning", "scorched", "wood"}) for pos in wood]
    assert words == [["scorched"], ["burning", "wood"], ["wood"]]
    game.play(EndDay(), EndDay())
    assert [(terrain_at(pos), "burning" in words_at(pos)) for pos in wood] == [("ash", False)] * 3


def test_a_mods_shaping_keys_say_what_burns_and_what_is_left(mod):
    game = arena(mod, ONE_HEX + 'shaping.burns = ["high"]\nshaping.leaves = ["cold"]')
    hills = [here() + EAST, here() + EAST * 2]
    lay(game, "hill", hills)
    plant(game, "ember", hills[0])
    game.play(EndDay(), EndDay())
    assert list(map(terrain_at, hills)) == ["snow", "snow"]


def test_a_mod_can_have_ash_sprout(mod):
    game = arena(mod, ONE_HEX + "change.ashfall.chance = 1\nchange.sprouting.chance = 1")
    pos = here() + EAST
    plant(game, "ember", pos)
    game.play(EndDay())
    assert terrain_at(pos) == "ash"
    assert "ash" in cell_at(pos).states
    game.play(EndDay())
    assert terrain_at(pos) == "grass"
    assert "ash" not in cell_at(pos).states


def test_a_mod_can_have_a_meadow_among_woods_bear_fruit(mod):
    game = arena(mod, ONE_HEX + "change.fruiting.chance = 1\nstate.fruit.on_enter.health = 1")
    pos = here() + EAST
    lay(game, "wood", [pos + EAST, pos + HexPos(0, 1)])
    set_health(5, 5, 0)
    plant(game, "pass", pos)
    game.play(EndDay(), WalkTo(pos))
    assert health() == [6, 6, 0]
    assert "fruit" not in words_at(pos)


def test_a_mod_can_have_a_lake_green_the_desert(mod):
    game = arena(mod, ONE_HEX + "change.greening.chance = 1")
    lake = here() + EAST * 2
    lay(game, "sand", [lake + EAST, lake + EAST * 2])
    plant(game, "moat", lake)
    game.play(EndDay())
    assert terrain_at(lake + EAST) == "grass"
    assert terrain_at(lake + EAST * 2) == "sand"


@pytest.mark.parametrize(("seed", "change", "terrain"), [("larder", "seeding", "wood"), ("crag", "foothills", "hill")])
def test_a_mod_can_have_a_wood_spread_or_a_crag_raise_foothills_beside_what_was_planted(mod, seed, change, terrain):
    game = arena(mod, f"{FULL_SHAPES}change.{change}.chance = 1")
    middle = here() + EAST * 2
    plant(game, seed, middle)
    game.play(*[EndDay()] * 3)
    assert Counter(map(terrain_at, middle.ring(2))) == {terrain: 6, "grass": 6}
    assert set(map(terrain_at, middle.ring(3))) == {"grass"}


@pytest.mark.slow
def test_wild_land_keeps_still_and_a_page_lists_each_answer_that_is_in_use():
    desk = Desk(mode="expedition")
    answers = [rule for rule in rules().change.values() if not rule.at_birth]
    for rule in answers:
        assert any({"planted", "burning", "ash", "welling"} >= set(words) for words, _ in rule.words_needed)
    desk.press("J")
    listed = {rule.name for rule in answers} & set(desk.texts())
    assert listed
    assert listed == {rule.name for rule in answers if rule.chance}


def grows_nearby(game, seed):
    """Plants a seed on one hex after another near the party, and returns whether that changed any of those hexes."""
    for pos in here().spiral(2)[1:]:
        before = cell_at(pos)
        plant(game, seed, pos)
        if cell_at(pos) != before:
            return True
    return False


@pytest.mark.parametrize("world", slow_after(1, ["mars", "classic"]))
def test_every_seed_grows_in_a_total_conversion(world):
    game = Game(1, [world])
    assert {seed for seed in rules().entries(SeedRule) if grows_nearby(game, seed)} == set(SEEDS)
