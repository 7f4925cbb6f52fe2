"""Tests of the actors' systems. They run in the sandbox, to show that actors need nothing of the expedition."""

import esper
import pytest

from components import Beat, Health, HexPos, PassTurn, Stage, TurnEnded, UserError
from components.actors import ApplyEffects, Check, Died, Inventory, MemberOf, Mover
from game import Game
from systems import emit, rules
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
from tests.support.commands import reloading
from tests.support.meadow import health_of, watch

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
    """A sandbox with one row of six tiles, and the mod above."""
    mod(RULES, "m/rules.toml")
    return Game.from_picture("g m g f g w", LEGEND, [mod(CODE, "m/plugin.py").parent])


def beast(game, kind, q, *components):
    """Spawns a goat or a cow on the tile with this number, and returns its entity."""
    return spawn(game.mod("m").Beast, kind, HexPos(q, 0), *components)


def test_a_step_costs_what_the_ground_the_walker_its_gear_and_the_mods_say(game):
    goat = beast(game, "goat", 0)
    cow = beast(game, "cow", 2)
    assert [step_cost(walker, HexPos(1, 0)) for walker in (goat, cow)] == [1, None]
    esper.add_component(cow, Inventory(["machete"]))
    assert [step_cost(goat, HexPos(q, 0)) for q in (3, 4)] == [2, 2]
    assert [step_cost(cow, HexPos(q, 0)) for q in (3, 4)] == [1, 2]
    refill(goat)
    assert moves_of(goat) == {HexPos(0, 0): 0, HexPos(1, 0): 1}


def test_sight_stacks_perks_and_a_mods_modifier_and_woods_block_it(game):
    cow = beast(game, "cow", 2)
    wading = beast(game, "cow", 5, Inventory(["spyglass"]))
    assert sight_of(cow) == 4
    assert sight_of(wading) == 3
    assert [can_see(cow, HexPos(q, 0)) for q in (3, 4)] == [True, False]


def test_the_dead_are_deleted_but_a_groups_members_can_return(game):
    herd = esper.create_entity(HexPos(0, 0))
    loner = beast(game, "goat", 2)
    goat = beast(game, "goat", 0, MemberOf(herd))
    cow = beast(game, "cow", 0, MemberOf(herd))
    deaths = watch(game, Died)
    hurt(herd, 4, "frost")
    hurt(loner, 9, "frost")
    game.settle()
    assert deaths == [Died(cow, "frost"), Died(loner, "frost")]
    assert standing(herd) == [goat]
    assert HexPos(2, 0) not in actors_at()
    heal(herd, 99)
    revive(herd, 2)
    assert health_of(goat) == 5
    assert health_of(cow) == 2


def test_effects_that_only_a_party_can_take_pass_others_by(game):
    goat = beast(game, "goat", 0)
    refill(goat)
    emit(ApplyEffects(rules().effects(health=-2, gold=5, movement=3), goat))
    game.settle()
    assert health_of(goat) == 3
    assert esper.component_for_entity(goat, Mover).points == 5


def test_an_actor_follows_a_change_of_its_rules(game, mod, tmp_path):
    goat = beast(game, "goat", 0)
    game.play(reloading(tmp_path / "m", mod("beast.goat = { health = 2, sight = 1 }")))
    assert esper.component_for_entity(goat, Health) == Health(2, 2)
    assert sight_of(goat) == 1


def test_each_stage_waits_for_the_beats_of_the_one_before_and_a_turn_ends_once(game):
    echo = game.mod("m").Echo
    events = watch(game, Beat, TurnEnded)
    game.play(PassTurn())
    assert [event for event in events if isinstance(event, Beat)] == [
        Stage("rest"),
        Stage("land"),
        Stage("call"),
        echo(2),
        echo(1),
        echo(0),
        Stage("sleep"),
        Stage(""),
    ]
    assert events.count(TurnEnded()) == 1


def test_an_unknown_stage_is_named(mod):
    with pytest.raises(UserError, match=r'no stage "monster" here\. Did you mean "monsters"'):
        Game(1, [mod('def build(app): app.add_stage("x", before="monster")', "m/plugin.py").parent])


def test_editing_a_checks_spread_does_not_change_the_odds_of_later_checks():
    Check("", (0.5, 0.25), 1).spread().reverse()
    assert Check("", (0.5, 0.25), 1).odds() == 0.625
