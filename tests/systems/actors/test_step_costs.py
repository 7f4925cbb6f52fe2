"""A step's cost can depend on who takes it, and ranges, routes, walks and the tooltip all agree on that cost."""

from itertools import pairwise
from random import Random

import esper
import pytest

from components import HexPos, UserError
from components.actors import Mover, UnitOrder
from game import Game
from systems import set_terrain
from systems.actors import moves_of, position_of, route_to, step_cost, units_of
from tests.support.desk import Desk

RULES = """
mod = { modes = { field = "Field" }, replaces = ["change"] }
troop.foot = { movement = 5 }
troop.rider = { movement = 5, move_costs = { %s } }
"""
PLUGIN = """
import esper
from components import *
from components.actors import *
from systems import *
from systems.actors import *

class Troop(ActorRule):
    pass

class SetupSystem(esper.Processor):
    def process(self, dt):
        if inbox(Start):
            for pos in HexPos(0, 0).spiral(4):
                add_tile(pos, "grass")
            set_resource(Home(HexPos(0, 0), 4))
            esper.create_entity(Side("a"))
            spawn(Troop, "rider", HexPos(0, 0), Faction("a"))
            spawn(Troop, "foot", HexPos(-3, 0), Faction("a"))

def build(app):
    app.add_entries("troop", Troop)
    app.add_system(SetupSystem())
    add_unit_orders(app)
    %s
"""
EAST = HexPos(1, 0)
# Eastward steps are dear and westward ones cheap, and nobody may step to the north-east.
WIND = "app.adjust_step(lambda unit, a, b, cost: {(1, 0): cost + 2, (-1, 0): cost - 1, (0, 1): None}.get(b - a, cost))"


@pytest.fixture
def field(mod):
    def write(costs="", line="pass"):
        mod(RULES % costs, "field/rules.toml")
        return [mod(PLUGIN % line, "field/plugin.py").parent]

    return write


@pytest.mark.parametrize(
    ("costs", "terrain", "rider_pays", "foot_pays"),
    [
        ("wooded = 4", "forest", 4, 2),
        ("wooded = 1", "forest", 1, 2),
        ("swamp = false", "swamp", None, 3),
        ("shallows = 2", "shallows", 2, None),
        ("wooded = 4, forest = 1", "forest", 1, 2),
        ("wooded = 4, land = 3", "forest", 4, 2),
    ],
)
def test_move_costs_replace_the_terrains_cost_for_one_kind_of_unit(field, costs, terrain, rider_pays, foot_pays):
    Game(1, field(costs), "field")
    rider, foot = units_of("a").values()
    set_terrain(EAST, terrain)
    assert (step_cost(rider, EAST), step_cost(foot, EAST)) == (rider_pays, foot_pays)
    assert moves_of(rider).get(EAST) == rider_pays


@pytest.mark.parametrize("costs", ["swamp = true", "swamp = 0", 'swamp = "no"', "swmap = 2"])
def test_a_wrong_cost_is_refused_with_its_key(field, costs):
    with pytest.raises(UserError, match="move_costs"):
        Game(1, field(costs), "field")


def test_adjust_step_is_told_who_steps_and_from_where(field):
    Game(1, field(line="app.adjust_step(lambda unit, a, b, cost: cost + unit + 10 * a.r)"), "field")
    rider, foot = units_of("a").values()
    assert step_cost(rider, EAST, HexPos(0, 0)) == 1 + rider
    assert step_cost(foot, EAST, HexPos(0, 1)) == 11 + foot


@pytest.mark.parametrize("seed", range(6))
def test_a_walk_pays_what_the_range_promised_and_keeps_to_its_route(field, seed):
    random = Random(seed)
    game = Game(1, field("wooded = 3, swamp = false", WIND), "field")
    rider, _ = units_of("a").values()
    for pos in sorted(set(HexPos(0, 0).spiral(4)) - units_of("a").keys()):
        set_terrain(pos, random.choice(["grass", "grass", "forest", "swamp", "hills"]))
    game.settle()
    moves = moves_of(rider)
    for goal, cost in moves.items():
        route = route_to(rider, goal)
        assert sum(step_cost(rider, b, a) for a, b in pairwise(route)) == pytest.approx(cost)
    goal = max(moves, key=moves.get)
    game.play(UnitOrder(rider, goal))
    assert position_of(rider) == goal != HexPos(0, 0)
    assert esper.component_for_entity(rider, Mover).points == pytest.approx(5 - moves[goal])


def test_a_stop_ends_a_move_but_a_unit_that_starts_there_may_leave(field):
    game = Game(1, field(line="app.stop_moves_at(lambda unit: HexPos(0, 0).spiral(1))"), "field")
    rider, _ = units_of("a").values()
    assert set(moves_of(rider)) == set(HexPos(0, 0).spiral(1))
    game.play(UnitOrder(rider, EAST))
    assert moves_of(rider) == {EAST: 0}


def test_the_tooltip_shows_the_cost_for_the_selected_unit(field):
    desk = Desk(field("wooded = 4, swamp = false"), "field")
    wood, swamp = HexPos(0, 2), HexPos(2, 0)
    set_terrain(wood, "forest")
    set_terrain(swamp, "swamp")
    desk.wait()
    for unit_pos, pos, text in [
        (HexPos(0, 0), wood, "Costs 4 to enter"),
        (HexPos(0, 0), swamp, "Impassable"),
        (HexPos(-3, 0), wood, "Costs 2 to enter"),
    ]:
        desk.click_hex(unit_pos)
        desk.point_at(pos)
        assert any(line.startswith(text) for line in desk.tooltip()), desk.tooltip()
