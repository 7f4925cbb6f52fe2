"""Checks the key `unless`, by which an item, a boon, a class or a condition protects, and the party's first items."""

import esper
import pytest

from components.actors import Conditions
from components.expedition import Act, EndDay, WalkTo
from systems import rules, set_state, set_terrain, set_terrains
from systems.actors import describe_condition, position_of, worth_of
from systems.expedition import here, the_party
from tests.support.desk import Desk
from tests.support.meadow import EAST, MEADOW, arena, health, health_of, meadow, put_monster, set_health, take_boon
from tests.support.mod_loading import error_of
from tests.support.run_state import gear, preview, route_to

BOG = """
terrain.bog.color = "#363"
terrain.bog.weight = 0
terrain.bog.on_enter = { health = -1, unless = ["charm", "lucky", "forager", "warded"] }
boon.lucky = {}
condition.warded = { turns = 1 }
"""


@pytest.mark.parametrize("protection", ["nothing", "item", "boon", "class", "fallen class", "condition"])
def test_each_kind_of_entry_protects_as_the_preview_says(mod, protection):
    game = arena(mod, BOG, hero="forager" if "class" in protection else "plain")
    if protection == "item":
        gear().append("charm")
    elif protection == "boon":
        take_boon(game, "lucky")
    elif protection == "fallen class":
        set_health(0, 10, 10)
    elif protection == "condition":
        esper.add_component(the_party(), Conditions({"warded": 1}))
    set_terrain(here() + EAST, "bog")
    walk = WalkTo(here() + EAST)
    promised = list(preview(walk).after.health.values())
    game.play(walk)
    assert health() == promised
    assert health()[1] == (9 if protection in ("nothing", "fallen class") else 10)


@pytest.mark.parametrize("gift", ['item = "charm"', 'condition = "warded"'])
def test_a_protection_found_on_a_walk_counts_from_the_next_step(mod, gift):
    game = arena(mod, f"{BOG}\nstate.gift.on_enter = {{ {gift} }}")
    start = here()
    set_terrains([*start.ring(1), *start.ring(2)], "wall")
    set_terrains([start + EAST, start + EAST * 2], "bog")
    set_state([start + EAST], "gift")
    walk = WalkTo(start + EAST * 2)
    assert list(preview(walk).after.health.values()) == [9, 9, 9]
    game.play(walk)
    assert here() == start + EAST * 2
    assert health() == [9, 9, 9]


def test_a_condition_protects_through_its_last_night_from_the_ground_and_from_other_conditions(mod):
    exceptions = """
    terrain.grass.on_rest = { health = -1, unless = ["warded"] }
    condition.poison = { turns = 5, each_turn = { wounds = 2, unless = ["warded"] } }
    """
    game = arena(mod, BOG + exceptions)
    esper.add_component(the_party(), Conditions({"warded": 1, "poison": 5}))
    for expected in ([10, 10, 10], [7, 9, 9]):
        assert list(preview().night.health.values()) == expected
        game.play(EndDay())
        assert health() == expected


def test_a_protected_party_walks_straight_and_is_sure_of_what_happens(mod):
    meadow(mod, BOG.replace("health = -1", "chance = 0.9, health = -4"))
    bog = here() + EAST
    set_terrain(bog, "bog")
    effects = rules().terrain["bog"].on_enter
    assert bog not in route_to(bog + EAST)
    assert worth_of(effects, the_party()) < 0
    assert not preview(WalkTo(bog)).after.is_certain
    gear().append("charm")
    assert bog in route_to(bog + EAST)
    assert worth_of(effects, the_party()) == 0
    assert preview(WalkTo(bog)).after.is_certain


def test_the_preview_of_a_move_that_protects_a_monster_shows_the_way_that_it_then_takes(mod):
    game = arena(mod, f'{BOG}\naction.shoot.success.condition = "warded"', hero="ranger")
    wolf = put_monster("wolf", EAST * 2, health=20)
    bog = here() + EAST
    set_terrain(bog, "bog")
    assert preview().night.places[wolf] != bog
    shot = Act(0, "shoot", position_of(wolf))
    assert preview(shot).night.places[wolf] == bog
    game.play(shot)
    health_at_dusk = health_of(wolf)
    game.play(EndDay())
    assert position_of(wolf) == bog
    assert health_of(wolf) == health_at_dusk


def test_the_tooltip_the_explanation_and_the_page_of_changes_say_what_protects(mod):
    bog = BOG.replace(', "lucky", "forager", "warded"', ', "forager"')
    desk = Desk([mod(MEADOW, "meadow.toml"), mod(bog)], "expedition")
    set_terrain(here() + EAST, "bog")
    desk.point_at(here() + EAST)
    line = "Entering: −1 health each, except with Ember charm or Forager"
    assert line in desk.tooltip()
    desk.press("X")
    assert desk.texts().count(line) == 2
    gear().append("charm")
    desk.do()
    desk.point_at(here() + EAST)
    assert desk.texts().count("Entering: your Ember charm prevents −1 health each") == 2
    desk.press("J")
    for _ in range(5):
        if f"{line}." not in desk.texts():
            desk.press("PageDown")
    assert f"{line}." in desk.texts()


def test_a_condition_is_described_with_its_exceptions(mod):
    meadow(mod, 'condition.itch.each_turn = { wounds = 2, unless = ["tent"] }')
    assert describe_condition("itch") == "2 wounds at a day's end, except with Tent"


def test_an_unknown_name_is_refused_with_a_suggestion(mod):
    error = error_of(mod('terrain.swamp.on_enter = { wounds = 1, unless = ["chram"] }\nparty.items = ["rop"]'))
    assert 'there is no condition, class, item or boon "chram". Did you mean "charm"?' in error
    assert 'there is no item "rop". Did you mean "rope"?' in error


def test_an_item_that_is_listed_twice_is_given_once(mod):
    meadow(mod, 'party.items = ["rope", "tent", "rope"]')
    assert gear() == ["rope", "tent"]
