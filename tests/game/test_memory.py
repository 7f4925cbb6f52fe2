"""Checks that a finished game is freed. tests/benchmarks/soak.py measures memory over many games.

The objects that are counted here are private, so this file imports their classes directly. It also calls the simulator
directly, because the command `simulate` empties the cache whose size is in question.
"""

import gc

import pytest

from components import Home, NewGame
from components.rules import Rules
from game.cli.simulate_command import SimulationOptions, simulate_game
from systems import Tiles, resource
from systems.generation.endless import EndlessWorld
from systems.generation.growth import GrowthModel
from systems.render.atlas import SpriteCatalog
from systems.render.map_view import MapCanvas
from systems.view.media import Pictures
from tests.support.stage import Stage

pytestmark = pytest.mark.slow


def live_objects(*kinds):
    """Returns the live objects of these types, by id."""
    gc.collect()
    return {id(value): value for value in gc.get_objects() if type(value) in kinds}


def types_of_new_objects(before, *kinds):
    """Returns the type of each live object of these types that is not in `before`."""
    return [type(value) for key, value in live_objects(*kinds).items() if key not in before]


def test_nothing_keeps_the_rules_of_a_finished_bot_game():
    simulate_game(SimulationOptions("beeline"), "1")
    before = live_objects(Rules, EndlessWorld)
    for mods in (("classic",), ("mars",), ()):
        simulate_game(SimulationOptions("beeline", mods=mods), "1")
    # The simulator keeps the rules that it read last.
    assert types_of_new_objects(before, Rules, EndlessWorld) == [Rules]


@pytest.mark.parametrize("mode", ["expedition", "sandbox"])
def test_nothing_keeps_a_closed_games_rules_or_pictures(window, mode):
    kinds = (Rules, Pictures, GrowthModel, SpriteCatalog, MapCanvas, Tiles)
    before = live_objects(*kinds)
    stage = Stage(window, first=NewGame(mode, "3"))
    stage.point_at(resource(Home).pos)
    stage.press("X", "F4", "Space")
    assert set(types_of_new_objects(before, *kinds)) == set(kinds)
    stage.close()
    del stage
    assert types_of_new_objects(before, *kinds) == []
