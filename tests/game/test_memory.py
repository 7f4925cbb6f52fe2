"""Checks that a finished game is freed. tests/benchmarks/soak.py measures memory over many games."""

import gc

import pytest

from components import Home, NewGame
from components.rules import Rules
from components.ui.input import PointerMoved
from game.cli.simulate_command import SimulationOptions, simulate_game
from systems import Tiles, resource
from systems.generation.endless import EndlessWorld
from systems.generation.growth import GrowthModel
from systems.render.atlas import SpriteCatalog
from systems.render.map_view import MapCanvas
from systems.view.media import Pictures
from tests.support.stage import Stage

pytestmark = pytest.mark.slow


def survivors(*kinds):
    """Returns the live objects of these types, by id."""
    gc.collect()
    return {id(value): value for value in gc.get_objects() if type(value) in kinds}


def test_nothing_keeps_the_rules_of_a_finished_bot_game():
    simulate_game(SimulationOptions("beeline"), "1")
    before = survivors(Rules, EndlessWorld)
    for mods in (("classic",), ("mars",), ()):
        simulate_game(SimulationOptions("beeline", mods=mods), "1")
    # The simulator keeps the rules that it read last.
    assert [type(value) for key, value in survivors(Rules, EndlessWorld).items() if key not in before] == [Rules]


@pytest.mark.parametrize("mode", ["expedition", "sandbox"])
def test_nothing_keeps_a_closed_games_rules_or_pictures(window, mode):
    kinds = (Rules, Pictures, GrowthModel, SpriteCatalog, MapCanvas, Tiles)
    before = survivors(*kinds)
    stage = Stage(window, first=NewGame(mode, "3"))
    stage.do(PointerMoved(*stage.point_of(resource(Home).pos)))
    stage.press("X", "F4", "Space")
    assert {type(value) for key, value in survivors(*kinds).items() if key not in before} == set(kinds)
    stage.host.close()
    del stage
    assert [value for key, value in survivors(*kinds).items() if key not in before] == []
