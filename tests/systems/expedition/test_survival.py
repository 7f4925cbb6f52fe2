"""What the mod `survival` turns on: food, gold, Focus, dark days, the movement roll and lairs."""

from collections import Counter

import esper
import pytest

from components import Ending, HexPos
from components.expedition import Act, AllStrike, Camp, Encounter, EndDay, EventRule, Today, Visited, WalkTo
from systems import has_resource, resource, set_state, set_terrains, tile_at
from systems.actors import hurt, position_of, sight_of, step_cost
from systems.expedition import here, is_night, monsters, next_beacon, stores, the_party
from tests.support.meadow import (
    EAST,
    arena,
    health,
    last_notice,
    lay,
    plant,
    put_monster,
    put_site,
    reach_beacon,
    set_health,
)
from tests.support.mod_loading import rules_of
from tests.support.run_state import party_mover

NUMBERS = """
difficulty.normal.supplies = 50
day = { movement_slots = 0, eats = 1, hunger = 1, camp_heals = 1, days = 4, nights = 2, night_sight = 2 }
party = { gold = 5, focus = 2, most_focus = 4 }
ground.forage = { land = 1, fertile = 1 }
monster.boar.meat = 2
monster.bandit.gold = 3
"""


def survival(mod, rules=""):
    """Returns an arena with the mod `survival`, whose numbers are fixed so that tuning it breaks no test."""
    return arena(mod, rules, mods=["survival", mod(NUMBERS, "numbers.toml")])


def test_the_base_game_has_no_food_no_dark_days_no_movement_roll_and_no_shops(mod):
    game = arena(mod)
    for _ in range(8):
        game.play(EndDay())
        assert not is_night()
        assert party_mover().points == 4
        assert health() == [10] * 3
    game.play(Camp())
    assert '"survival"' in last_notice()
    game.play(WalkTo(put_site("village", EAST)))
    assert not has_resource(Encounter)
    assert stores().supplies == 0
    assert stores().gold == 0
    assert stores().focus == 0


def test_a_hex_feeds_you_once_and_camping_takes_a_whole_day(mod):
    game = survival(mod)
    set_health(5, 10, 10)
    game.play(Camp(), Camp())
    assert stores().supplies == 50
    assert resource(Today).day == 3
    assert health() == [7, 10, 10]
    game.play(WalkTo(here() + EAST), Camp())
    assert resource(Today).day == 3
    assert "whole day" in last_notice()


def test_a_day_on_which_a_hero_has_fought_cannot_be_camped(mod):
    game = survival(mod)
    put_monster("wolf", EAST, health=1)
    game.play(Act(0, "strike", here() + EAST), Camp())
    assert resource(Today).day == 1
    assert "whole day" in last_notice()


def test_blighted_land_feeds_nobody(mod):
    game = survival(mod)
    set_state([here()], "blighted")
    game.play(Camp())
    assert stores().supplies == 49


def test_without_supplies_the_party_starves(mod):
    game = survival(mod, "difficulty.normal.supplies = 1\nday.hunger = 5")
    game.play(EndDay(), EndDay())
    assert health() == [5, 5, 5]
    game.play(EndDay(), EndDay())
    assert resource(Ending).cause == "hunger"
    assert resource(Today).day == 3
    assert last_notice() == "The expedition is over."


def test_a_monster_that_something_else_kills_leaves_its_loot(mod):
    game = survival(mod)
    hurt(put_monster("boar", EAST), 99, "lightning")
    game.settle()
    assert monsters() == {}
    assert stores().supplies == 52


def test_thieves_steal_and_run_and_give_it_back_when_they_fall(mod):
    game = survival(mod, 'monster.bandit.actions = ["steal"]')
    bandit = put_monster("bandit", EAST, health=2)
    game.play(EndDay())
    assert stores().gold == 2
    assert position_of(bandit).distance(here()) == 4
    game.play(WalkTo(position_of(bandit)), AllStrike(position_of(bandit)))
    assert monsters() == {}
    assert stores().gold == 5 + 3


def test_seeing_new_land_brings_focus_back(mod):
    game = survival(mod, "party = { focus = 0, tiles_per_focus = 18 }")
    away = max(HexPos(0, 0).neighbors(), key=lambda step: next_beacon().distance(here() + step * 9))
    game.play(WalkTo(here() + away * 4))
    before = stores().focus
    game.play(WalkTo(here() + away * 4))
    assert stores().focus == before + 2


def test_the_party_sees_less_on_a_dark_day(mod):
    game = survival(mod)
    sights = []
    for _ in range(7):
        sights.append(sight_of(the_party()))
        game.play(EndDay())
    assert sights == [4, 4, 4, 4, 2, 2, 4]


def test_a_planted_lake_near_snow_freezes_after_a_dark_day(mod):
    game = survival(mod, "shaping.toss = 0\nday = { days = 1, nights = 1 }")
    lake = here() + EAST * 2
    lay(game, "snow", [here() - EAST])
    plant(game, "moat", lake)
    game.play(EndDay())
    assert step_cost(the_party(), lake) > party_mover().points
    game.play(EndDay())
    assert step_cost(the_party(), lake) == 1


def test_each_morning_rolls_for_more_movement(mod):
    game = survival(mod, "day = { movement = 3, movement_slots = 2, movement_chance = 0.5 }")
    points = set()
    for _ in range(30):
        assert party_mover().points == 3 + sum(resource(Today).roll)
        points.add(party_mover().points)
        game.play(EndDay())
    assert points == {3, 4, 5}


def test_a_lair_breeds_every_third_day_up_to_its_brood_and_not_once_it_is_cleared(mod):
    still = "".join(f"monster.{kind}.movement = 0\n" for kind in ("boar", "bandit", "wraith"))
    game = survival(mod, still + "fight.lair_brood = 2\nsite.lair.spawns_every = 3\nclass.plain.health = 99")
    lair = put_site("lair", EAST * 3)
    counts = []
    for _ in range(9):
        game.play(EndDay())
        counts.append(len(monsters()))
        for monster, pos in monsters().items():
            # A new monster is moved off the lair, to leave room for the next.
            if pos == lair:
                esper.add_component(monster, lair.ring(1)[len(monsters())])
    assert counts[2::3] == [1, 2, 2]
    for monster in monsters():
        esper.delete_entity(monster, immediate=True)
    esper.add_component(tile_at(lair), Visited("den", (), used_up=True))
    game.play(*[EndDay()] * 4)
    assert monsters() == {}


@pytest.mark.parametrize(
    ("around", "event"), [("grass", "market"), ("wood", "woodcutters"), ("hill", "miners"), ("pond", "fishers")]
)
def test_a_village_sells_by_its_land(mod, around, event):
    game = survival(mod)
    village = put_site("village", EAST)
    set_terrains([pos for pos in village.neighbors() if pos != here()], around)
    game.play(WalkTo(village))
    assert esper.component_for_entity(tile_at(village), Visited).event == event


def test_the_worlds_own_villages_send_thanks_for_a_lit_beacon(mod):
    game = survival(mod, "site.village.reward = { supplies = 2, gold = 1 }")
    put_site("village", HexPos(-2, 4))
    set_state([put_site("village", HexPos(2, -4))], "blighted")
    reach_beacon(game)
    assert stores().supplies == 52
    assert stores().gold == 6


def test_every_kind_of_site_has_an_event():
    rules = rules_of("survival")
    at = Counter(site for event in rules.entries(EventRule).values() for site in event.at)
    assert at.keys() == rules.site.keys()
    assert at["ruin"] >= 20
