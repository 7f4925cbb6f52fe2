"""A mod may delete any tile during a run."""

from random import Random

import esper
import pytest

from components import Ending
from game import Game
from systems import has_resource, tile_at
from systems.expedition import here, monsters, next_beacon, veins, villages
from tests.support.commands import bot_named
from tests.support.desk import Desk


def places_that_matter():
    """Returns the hexes whose tiles the rules are most likely to read."""
    lines = [pos for vein in veins().values() for pos in vein.line]
    return [*here().spiral(1), next_beacon(), *villages(), *monsters().values(), *lines]


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "bot_name"), [(0, "beeline"), (7, "careful"), (12, "beeline")])
def test_a_run_and_its_previews_go_on_whichever_tiles_are_deleted(seed, bot_name):
    desk = Desk(mode="expedition", seed=seed)
    rng = Random(seed)
    bot = bot_named(bot_name)
    for _ in range(60):
        if has_resource(Ending):
            break
        for pos in (here(), rng.choice(places_that_matter())):
            if tile_at(pos):
                esper.delete_entity(tile_at(pos))
            desk.do()
            desk.point_at(pos)
        desk.game.play(bot())
    assert len(desk.commands) > 5


@pytest.mark.slow
def test_a_beacon_is_lit_though_the_veins_land_is_gone():
    game = Game(3)
    first = next_beacon()
    for vein in veins().values():
        esper.delete_entity(tile_at(vein.behind[-1]))
    game.play_bot(most=40)
    assert next_beacon() != first
