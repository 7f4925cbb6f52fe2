"""Tests of the actors' systems. They run in the sandbox, to show that actors need nothing of the expedition."""

import esper
import pytest

from components import Health, HexPos, PassTurn, Stage, TurnEnded, UserError
from components.actors import ApplyEffects, Died, Inventory, MemberOf, Mover
from components.messages import ReloadRules
from game import Game
from game.mods.loading import load_mods
from systems import emit, resource, rules
from systems.actors import (
    actors_at,
    can_see,
    heal,
    hurt,
    moves_of,
    refill,
    revive,
    sight_of,
    spawn,
    standing,
    step_cost,
)
from systems.core.messages import MessageQueue

CODE = """
from dataclasses import dataclass
import esper
from components import *
from components.actors import *
from systems import *
from systems.actors import *

class Beast(ActorRule):
    pass

@dataclass(frozen=True)
class Echo(Beat):
    left: int

class EchoSystem(esper.Processor):
    def process(self, dt):
        if in_stage("call"):
            emit(Echo(2))
            end_turn()
        for echo in inbox(Echo):
            if echo.left:
                emit(Echo(echo.left - 1))

def build(app):
    app.add_entries("beast", Beast)
    app.add_stage("sleep")
    app.add_stage("call", before="sleep")
    app.add_system(EchoSystem())
    app.adjust_stat("sight", lambda entity, pos, sight: sight - 2 * (terrain_at(pos) == "swamp"))
    app.adjust_cost(lambda pos, cost: cost + (pos.q == 4))
"""
RULES = """
beast.goat = { health = 5, movement = 2, sight = 4, costs = { peak = 1 } }
beast.cow = {}
item.machete.costs.wooded = 1
"""
LEGEND = {"g": "grass", "m": "mountain", "f": "forest", "w": "swamp"}


@pytest.fixture
def game(mod):
    mod(RULES, "m/rules.toml")
    return Game.from_picture("g m g f g w", LEGEND, [mod(CODE, "m/plugin.py").parent])


def beast(game, kind, q, *components):
    return spawn(game.mod("m").Beast, kind, HexPos(q, 0), *components)


def test_a_step_costs_what_the_ground_the_walker_its_gear_and_the_mods_say(game):
    goat, cow = beast(game, "goat", 0), beast(game, "cow", 2)
    assert [step_cost(walker, HexPos(1, 0)) for walker in (goat, cow)] == [1, None]
    esper.add_component(cow, Inventory(["machete"]))
    assert [step_cost(walker, HexPos(q, 0)) for walker in (goat, cow) for q in (3, 4)] == [2, 2, 1, 2]
    refill(goat)
    assert moves_of(goat) == {HexPos(0, 0): 0, HexPos(1, 0): 1}


def test_sight_stacks_perks_and_a_mods_modifier_and_woods_block_it(game):
    cow, wading = beast(game, "cow", 2), beast(game, "cow", 5, Inventory(["spyglass"]))
    assert (sight_of(cow), sight_of(wading)) == (4, 3)
    assert [can_see(cow, HexPos(q, 0)) for q in (3, 4)] == [True, False]


def test_the_dead_are_deleted_but_a_groups_members_can_return(game):
    herd, loner = esper.create_entity(HexPos(0, 0)), beast(game, "goat", 2)
    goat, cow = (beast(game, kind, 0, MemberOf(herd)) for kind in ("goat", "cow"))
    hurt(herd, 4, "frost")
    hurt(loner, 9, "frost")
    game.settle()
    assert [event for event in resource(MessageQueue).recent if isinstance(event, Died)] == [
        Died(cow, "frost"),
        Died(loner, "frost"),
    ]
    assert (standing(herd), HexPos(2, 0) in actors_at()) == ([goat], False)
    heal(herd, 99)
    revive(herd, 2)
    assert [esper.component_for_entity(member, Health).current for member in (goat, cow)] == [5, 2]


def test_effects_that_only_a_party_can_take_pass_others_by(game):
    refill(goat := beast(game, "goat", 0))
    emit(ApplyEffects(rules().effects(health=-2, gold=5, movement=3), goat))
    game.settle()
    assert (esper.component_for_entity(goat, Health).current, esper.component_for_entity(goat, Mover).points) == (3, 5)


def test_an_actor_follows_a_change_of_its_rules(game, mod, tmp_path):
    goat = beast(game, "goat", 0)
    game.play(ReloadRules(load_mods([tmp_path / "m", mod("beast.goat = { health = 2, sight = 1 }")]).rules.document))
    assert (esper.component_for_entity(goat, Health), sight_of(goat)) == (Health(2, 2), 1)


def test_each_stage_waits_for_the_beats_of_the_one_before_and_a_turn_ends_once(game):
    echo = game.mod("m").Echo
    resource(MessageQueue).recent.clear()
    delivered = []
    game.send(PassTurn())
    for _ in range(20):
        before = list(resource(MessageQueue).beats)
        game.step()
        delivered += [beat for beat in before if beat not in resource(MessageQueue).beats]
    assert delivered == [
        Stage("rest"),
        Stage("land"),
        Stage("call"),
        echo(2),
        echo(1),
        echo(0),
        Stage("sleep"),
        Stage(""),
    ]
    assert list(resource(MessageQueue).recent).count(TurnEnded()) == 1


def test_an_unknown_stage_is_named(mod):
    with pytest.raises(UserError, match=r'no stage "monster" here\. Did you mean "monsters"'):
        Game(1, [mod('def build(app): app.add_stage("x", before="monster")', "m/plugin.py").parent])
