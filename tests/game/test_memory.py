"""What keeps memory level from game to game. tests/benchmarks/soak.py measures it."""

import gc

import pytest

from components import Home
from components.rules import Rules
from components.ui.menu import NewGame
from components.ui.raw_input import PointerMoved
from game.cli.simulate_command import SimulationOptions, simulate_game
from systems import resource
from systems.core.tiles import Tiles
from systems.generation.endless import EndlessWorld
from systems.generation.growth import GrowthModel
from systems.render.atlas import Gallery
from systems.render.canvas import Canvas
from systems.view.media import Pictures
from tests.support.stage import Stage


def survivors(*kinds):
    gc.collect()
    return {id(each): each for each in gc.get_objects() if type(each) in kinds}


def test_nothing_keeps_the_rules_of_a_finished_bot_game():
    simulate_game(SimulationOptions("beeline"), "1")
    before = survivors(Rules, EndlessWorld)
    for mods in (("classic",), ("mars",), ()):
        simulate_game(SimulationOptions("beeline", mods=mods), "1")
    # The simulator keeps the rules that it read last.
    assert [type(each) for key, each in survivors(Rules, EndlessWorld).items() if key not in before] == [Rules]


@pytest.mark.parametrize("mode", ["expedition", "sandbox"])
def test_nothing_keeps_a_closed_games_rules_or_pictures(window, mode):
    kinds = (Rules, Pictures, GrowthModel, Gallery, Canvas, Tiles)
    before = survivors(*kinds)
    stage = Stage(window, first=NewGame(mode, "3"))
    stage.do(PointerMoved(*stage.point_of(resource(Home).pos)))
    stage.press("X", "F4", "Space")
    assert {type(each) for key, each in survivors(*kinds).items() if key not in before} == set(kinds)
    stage.host.close()
    del stage
    assert [each for key, each in survivors(*kinds).items() if key not in before] == []
