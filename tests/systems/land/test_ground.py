"""Checks how ground effects, conditions, states and edges affect the party and the monsters."""

import esper
import pytest

from components import Badge, Ending, HexPos, River, Road
from components.actors import ApplyEffects
from components.expedition import Encounter, EndDay, Today, WalkTo
from systems import (
    edge_between,
    emit,
    has_resource,
    move_cost_at,
    resource,
    rules,
    set_state,
    set_terrain,
    set_terrains,
    tile_at,
)
from systems.actors import can_see, conditions_of, kind_name, position_of, sight_of, stat, step_cost
from systems.expedition import here, heroes, monsters, next_beacon, stores, the_party
from tests.support.commands import bot_named
from tests.support.desk import Desk
from tests.support.meadow import EAST, MEADOW, health, health_of, meadow, put_monster
from tests.support.run_state import chronicle_lines, party_mover, route_to
from tests.support.worlds import explore

LAVA = 'terrain.lava = { color = "#f00", weight = 0, on_enter = { health = -2, gold = -1 } }'
FEVER = """
terrain.swamp = { color = "#363", weight = 0, on_rest = { condition = "fever" } }
condition.fever = { turns = 3, movement = -1, sight = -2, might = -0.25, each_turn = { health = -1 } }
"""
CLIFF = 'edge.cliff = { between = ["high", "open"], passable = false }'


def meadow_desk(mod, rules=""):
    return Desk([mod(MEADOW, "meadow.toml"), mod(rules)], "expedition")


def test_lava_hurts_whoever_steps_on_it_but_not_one_who_stays(mod):
    desk = meadow_desk(mod, LAVA)
    lava = here() + EAST
    set_terrain(lava, "lava")
    stores().gold = 5
    desk.point_at(lava)
    assert desk.tooltip() == ["Lava", "1", "More", "I", "Entering: −1 gold, −2 health each"]
    desk.press("I")
    assert desk.tooltip() == ["Lava", "Costs 1 to enter", "Entering: −1 gold, −2 health each"]
    desk.game.play(WalkTo(lava), WalkTo(lava), EndDay())
    assert health() == [8, 8, 8]
    assert stores().gold == 4
    assert "Lava: −1 gold, −2 health each." in chronicle_lines()


def test_the_ground_is_named_as_the_cause_of_death(mod):
    game = meadow(mod, LAVA.replace("-2", "-20"))
    set_terrains(here().ring(1), "lava")
    start = here()
    game.play(WalkTo(start + EAST * 3))
    assert resource(Ending).cause == "lava"
    assert here().distance(start) == 1


def test_monsters_suffer_the_ground_too_and_what_only_a_party_takes_passes_them_by(mod):
    game = meadow(mod, LAVA)
    set_terrains(here().ring(2), "lava")
    wolf = put_monster("wolf", EAST * 3, health=5)
    stores().gold = 5
    game.play(EndDay())
    assert health_of(wolf) == 3
    assert stores().gold == 5


def test_a_roaming_monster_keeps_off_harm(mod):
    game = meadow(mod, f"{LAVA}\nmonster.wolf.sight = 0")
    wolf = put_monster("wolf", EAST * 3)
    den = position_of(wolf)
    set_terrains(den.ring(1), "lava")
    game.play(EndDay(), EndDay())
    assert position_of(wolf) == den


def test_a_party_rolls_once_for_all_its_heroes(mod):
    game = meadow(mod, "terrain.grass.on_rest = { chance = 0.5, health = -1 }")
    game.play(*[EndDay()] * 8)
    assert len(set(health())) == 1
    assert 2 < health()[0] < 10


def test_a_condition_counts_once_has_its_perks_and_runs_out(mod):
    game = meadow(mod, FEVER)
    set_terrain(here(), "swamp")
    game.play(EndDay(), EndDay())
    assert conditions_of(the_party()) == {"fever": 3}
    assert health() == [9, 9, 9]
    assert party_mover().points == 3
    assert sight_of(the_party()) == 2
    assert stat(heroes()[0], "might", base=0.5) == 0.25
    game.play(WalkTo(here() + EAST), *[EndDay()] * 4)
    assert conditions_of(the_party()) == {}
    assert health() == [6, 6, 6]
    assert party_mover().points == 4


def test_a_condition_can_be_cured_and_lies_on_a_monster_as_on_a_party(mod):
    game = meadow(mod, f"{FEVER}\nmonster.wolf.movement = 0")
    wolf = put_monster("wolf", EAST * 3, health=9)
    for target in (wolf, the_party()):
        emit(ApplyEffects(rules().effects(condition="fever"), target))
    emit(ApplyEffects(rules().effects(cure="fever"), the_party()))
    game.play(*[EndDay()] * 4)
    assert health_of(wolf) == 6
    assert health() == [10, 10, 10]


def test_ground_that_takes_the_day_ends_the_walk(mod):
    game = meadow(mod, "terrain.ash.on_enter.takes_day = true")
    start = here()
    set_terrains(start.ring(1), "ash")
    game.play(WalkTo(start + EAST * 3))
    assert here() == start + EAST
    assert resource(Today).day == 2


def test_movement_from_resting_is_the_next_turns(mod):
    game = meadow(mod, 'terrain.ash = { on_rest = { movement = 2, text = "Warm." }, on_enter.movement = -1 }')
    set_terrain(here() + EAST, "ash")
    game.play(WalkTo(here() + EAST))
    assert party_mover().points == 2
    for _ in range(2):
        game.play(EndDay())
        assert party_mover().points == 6
    assert "Warm. (+2 movement)" in chronicle_lines()


def test_a_stranded_party_is_not_carried_over_a_cliff_if_there_is_another_way(mod):
    text = 'edge.cliff = { between = ["high", "peak"], passable = false }\nchange.c = { on = ["ash"], to = "wall" }'
    game = meadow(mod, text)
    start = here()
    set_terrains(start.spiral(1), "ash")
    set_terrain(start + EAST, "hill")
    game.play(EndDay())
    assert here().distance(start) == 2
    assert "scramble" in chronicle_lines()[-1]


def test_ground_can_start_a_fight(mod):
    game = meadow(mod, 'terrain.ash.on_rest.monster = "wolf"')
    set_terrain(here(), "ash")
    game.play(EndDay())
    assert {kind_name(monster): pos.distance(here()) for monster, pos in monsters().items()} == {"Wolf": 1}


def test_routes_go_round_harm_only_when_that_is_cheap(mod):
    explore(meadow(mod, LAVA), 1000)
    start = here()
    goal = here() + EAST * 2
    set_terrain(start + EAST, "lava")
    assert start + EAST not in route_to(goal)
    set_terrains([start + HexPos(1, r) for r in range(-12, 13)], "lava")
    assert route_to(goal) == [start, start + EAST, goal]


@pytest.mark.parametrize("key", ["on_enter", "on_rest"])
def test_the_careful_bot_keeps_out_of_harm(mod, key):
    game = meadow(mod, f"terrain.ash.{key}.health = -2")
    goal = next_beacon()
    # Each patch lies where a day's straight walk would end, and a way round it is two steps longer.
    for middle in here().line_to(goal)[4:-4:4]:
        set_terrains(middle.spiral(1), "ash")
    bot = bot_named("careful")
    while here().distance(goal) > 4 and resource(Today).day < 7:
        game.play(bot())
    assert here().distance(goal) <= 4
    assert health() == [10, 10, 10]


def test_a_state_takes_the_terrains_place_in_cost_and_sight(mod):
    states = """
    state.mud.move_cost = 2
    state.barred.passable = false
    state.bridged.passable = true
    state.smoke.blocks_sight = true
    class.plain.costs = { wooded = 1 }
    """
    game = meadow(mod, states)
    muddy, barred, bridged = (here() + step for step in HexPos(0, 0).ring(1)[1:4])
    set_terrains([muddy, barred], "wood")
    set_terrain(bridged, "wall")
    for pos, state in ((muddy, "mud"), (barred, "barred"), (bridged, "bridged"), (here() + EAST, "smoke")):
        set_state([pos], state)
    game.settle()
    assert [step_cost(the_party(), pos) for pos in (muddy, barred, bridged)] == [2, None, 1]
    assert not can_see(the_party(), here() + EAST * 2)


def test_a_river_is_slow_to_cross_and_a_road_is_cheap_along_it_and_bridges_it(mod):
    meadow(mod, "rivers.move_cost = 2\nroad.lane.move_cost = 1")
    road, bridge, river = (here() + EAST * steps for steps in (1, 2, 3))
    set_terrains([road, bridge], "wood")
    for pos in (road, bridge):
        esper.add_component(tile_at(pos), Road("lane"))
    for pos in (bridge, river):
        esper.add_component(tile_at(pos), River((), 1))
    steps = [(here(), road), (road, bridge), (bridge, river), (river, bridge)]
    assert [step_cost(the_party(), to, start) for start, to in steps] == [3, 1, 3, 5]
    assert move_cost_at(river) == 3


def test_a_cliff_stops_the_party_and_monsters_but_not_sight(mod):
    desk = meadow_desk(mod, CLIFF)
    start = here()
    set_terrain(start + EAST, "hill")
    assert edge_between(start, start + EAST) == "cliff"
    assert edge_between(start + EAST, start) == "cliff"
    desk.point_at(start + EAST)
    assert desk.tooltip() == ["Hill", "2", "More", "I", "Cliff on 6 sides: no way across", "High ground: +1 wound"]
    put_monster("wolf", EAST)
    desk.game.play(WalkTo(start + EAST), EndDay())
    assert here() == start
    assert not has_resource(Encounter)
    assert can_see(the_party(), start + EAST * 2)
    set_terrain(start + EAST, "grass")
    assert edge_between(start, start + EAST) is None


def test_an_edge_adds_to_a_step_and_can_hide_what_lies_behind_it(mod):
    game = meadow(mod, 'edge.hedge = { between = ["scorched", "open"], move_cost = 2, blocks_sight = true }')
    start = here()
    set_terrain(start + EAST, "ash")
    game.settle()
    assert not can_see(the_party(), start + EAST)
    game.play(WalkTo(start + EAST))
    assert party_mover().points == 1
    assert [pos for pos in here().spiral(3) if can_see(the_party(), pos)] == [start + EAST]


def test_the_tooltip_tells_a_roads_cost_from_that_of_its_ground(mod):
    desk = meadow_desk(mod)
    pos = here() + EAST
    set_terrain(pos, "wood")
    esper.add_component(tile_at(pos), Road("trade"))
    desk.point_at(pos)
    desk.press("I")
    assert "Costs 1 along the road, 3 from the side · blocks sight" in desk.tooltip()


def test_the_route_says_what_the_ground_will_do(mod):
    text = "terrain.grass.on_enter.health = -1\nterrain.grass.on_rest = { chance = 0.3, gold = 1 }"
    desk = meadow_desk(mod, text)
    before = desk.shapes(Badge)
    desk.point_at(here() + EAST * 2)
    badges = [(badge.text, badge.color) for badge in desk.shapes(Badge) if badge not in before]
    # Each of three heroes loses one health on each of two hexes.
    assert badges == [("−6", "danger")]
    assert "Ending a day here: 30% chance of +1 gold" in desk.tooltip()
