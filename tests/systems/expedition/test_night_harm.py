"""The forecast counts all that the night does to the party, and says when that ends the run."""

from random import Random

import esper
import pytest

from components import Ending
from components.actors import Conditions
from components.expedition import EndDay
from components.expedition.run_state import Blight
from systems import has_resource, resource, set_resource, set_state
from systems.expedition import here, stores, the_party
from systems.expedition.view import tonight
from tests.support.desk import texts
from tests.support.meadow import EAST, garden_desk, health, put_monster, set_health

RULES = """
condition.fever.each_turn.health = -1
state.spring.on_rest.health = 2
state.thorny.on_rest.wounds = 2
monster.troll = { movement = 0, actions = [] }
"""


def forecast(desk):
    set_resource(tonight.Tonight())
    desk.do()
    return texts(tonight.panel())


@pytest.mark.parametrize("with_a_monster_in_view", [False, True])
def test_a_starving_party_is_told_that_it_loses_tonight(mod, with_a_monster_in_view):
    desk = garden_desk(mod, RULES)
    if with_a_monster_in_view:
        put_monster("troll", EAST * 4)
    stores().supplies = 0
    set_health(1, 0, 1)
    assert forecast(desk) == ["Tonight, here: you lose", "Hunger: −1 health each"]
    desk.game.play(EndDay())
    assert resource(Ending).cause == "hunger"


def test_the_verdict_is_what_the_night_then_brings(mod):
    rng = Random(1)
    verdicts = set()
    for _ in range(40):
        desk = garden_desk(mod, RULES)
        put_monster("troll", EAST * 4)
        stores().supplies = rng.choice([0, 5])
        set_health(rng.randint(1, 4), rng.randint(0, 3), rng.randint(0, 1))
        esper.add_component(
            the_party(), Conditions(dict.fromkeys(rng.sample(["poison", "fever"], rng.randint(0, 2)), 2))
        )
        for state in rng.sample(["spring", "thorny"], rng.choice([0, 0, 1, 2])):
            set_state([here()], state)
        resource(Blight).wait = rng.choice([0, 4, 4])
        before = health()
        verdict = forecast(desk)[0].removeprefix("Tonight, here: ")
        desk.game.play(EndDay())
        assert (verdict == "you lose") == has_resource(Ending)
        assert verdict != "safe" or all(now >= then for now, then in zip(health(), before, strict=True))
        verdicts.add(verdict)
    assert verdicts == {"safe", "unsafe", "you lose"}
