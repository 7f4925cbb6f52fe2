"""A later release may add a name that a mod already uses, so a mod may use the names that the base game has."""

import pytest

from components import UserError
from components.actors import ApplyEffects
from components.expedition import DayRule, EndDay, EventRule, Today
from game import Game
from systems import emit, resource, rules
from systems.expedition import stores, the_party

CODE = """
from dataclasses import dataclass, field
import esper
from components import *
from components.actors import Effect
from systems import *

class Day(Table):
    eats: str = "nothing"

class Seed(Entry):
    sprouts: int = 0

class Toll(Table):
    move_cost: str = "free"
    coins: int = 0

class Gold(Effect):
    gold: str = ""
    def apply(self, target):
        resource(Today).notes.append(self.gold)

@dataclass
class Today:
    notes: list = field(default_factory=list)

class DaySystem(esper.Processor):
    def process(self, dt):
        resource(Today).notes += ["mine"] * len(inbox(TurnEnded))

class Early(esper.Processor):
    def process(self, dt):
        resource(Today).notes += ["early"] * len(inbox(TurnEnded))

def build(app):
    app.add_table("day", Day)
    app.add_entries("seed", Seed)
    app.add_keys("terrain", Toll)
    app.add_effect(Gold)
    app.add_resource(Today())
    app.add_system(DaySystem())
    app.add_system(Early(), before="DaySystem")
    app.bind_key("camp", "K", "Pitch a tent", command=PassTurn())
    app.add_pass("rivers", lambda land: None)
"""
RULES = """
mod.requires = ["survival"]
mod.replaces = ["seed"]
day.eats = "soup"
seed.acorn.sprouts = 3
terrain.forest = { move_cost = "dear", coins = 2, color = "#123" }
event.market.choice.food.success.gold = "a ring"
"""


@pytest.fixture
def folder(mod):
    mod(RULES, "actors/rules.toml")
    return mod(CODE, "actors/plugin.py").parent


def test_a_mods_tables_keys_effects_systems_and_classes_stand_beside_the_base_games(folder):
    game = Game.load(Game(3, [folder]).save(), [folder])
    own = game.mod("actors")
    forest = rules().terrain["forest"]
    assert game.notes == []
    assert rules().table(own.Day).eats == "soup"
    assert rules().table(DayRule).eats == 1
    assert list(rules().entries(own.Seed)) == ["acorn"]
    assert "moat" in rules().named("seed")
    assert forest.move_cost == 2
    assert forest.color == "#123"
    assert forest.own(own.Toll).move_cost == "dear"
    assert forest.own(own.Toll).coins == 2
    assert rules().entries(own.Toll)["grass"].move_cost == "free"
    assert forest.coins == 2
    assert [effect.gold for effect in rules().effects(own.Gold(gold="a cup"), gold=3).given] == [3, "a cup"]

    purchase = rules().entries(EventRule)["market"].choice["food"]
    emit(ApplyEffects(purchase.success, the_party()))
    stores().supplies = 14
    game.play(EndDay())
    assert resource(own.Today).notes == ["a ring", "early", "mine"]
    assert resource(Today).day == 2
    assert stores().supplies == 17


def test_without_the_mods_code_its_values_do_not_become_the_base_games(folder):
    Game.load(Game(3, [folder]).save())
    assert rules().table(DayRule).eats == 1
    assert rules().terrain["forest"].move_cost == 2


@pytest.mark.slow
def test_a_fault_is_told_by_the_name_that_the_modder_wrote_and_check_lists_the_names(folder, mod, hexfarer):
    with pytest.raises(UserError, match=r"(?s): terrain.grass.coins: expected.*: day.eats: expected text"):
        Game(3, [folder, mod('day.eats = 2\nterrain.grass.coins = "x"')])
    assert "move_cost in [terrain]" in hexfarer("check", "--run-code", folder).out
    with pytest.raises(UserError, match=r"\[day\] is a mod's own table"):
        Game(3, [folder, mod("day.movement = 2")])


@pytest.mark.slow
def test_check_finds_no_fault_in_those_names_when_it_may_not_run_the_code(folder, hexfarer):
    result = hexfarer("check", folder)
    assert result.code == 0
    assert "day.eats" in result.out
