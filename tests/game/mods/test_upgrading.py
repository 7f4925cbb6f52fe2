"""A mod that was written for release 0.2.0 keeps working, or is told its upgrade step."""

import re
from importlib import import_module
from pathlib import Path

import pytest

from components import UserError
from components.actors import ActionRule
from components.expedition import BlightRule, EndDay, MonsterRule
from game import Game
from systems import rules
from tests.support.marks import slow_after
from tests.support.mod_loading import error_of, warnings_of

CHANGELOG = (Path(__file__).parents[3] / "CHANGELOG.md").read_text("utf-8").partition("\n## 0.2.0")[0]
SURVIVAL = 'mod.requires = ["survival"]\n'
REQUIRE_SURVIVAL = 'add requires = ["survival"] under [mod].'
REMOVED_KEYS = {
    "beacons.holds": "withers every vein",
    "beacons.leg_cost": "`nearest` and `furthest`",
    "beacons.out": "`nearest` and `furthest`",
    "blight.awake_prop": "Rename it to `prop`",
    "blight.days_to_spare": "`lead`",
    "blight.early_days": "`lead`",
    "blight.grace": "`lead`",
    "blight.rally": "ground.blight",
    "blight.root": "no longer has roots",
    "blight.root_distance": "no longer has roots",
    "blight.root_lead": "no longer has roots",
    "blight.root_setback": "no longer has roots",
    "blight.rough": "ground.blight",
    "blight.speed": "ground.blight",
    "difficulty.normal.slack": "`lead`",
    "fight.flee_drops": "now free",
    "fight.flee_slots": "now free",
    "rite.water.days": "without a vigil",
    "shaping.fire_reach": "`plant_reach`",
    "shaping.offer_every": "`most_seeds`",
    "shaping.offer_size": "`most_seeds`",
    "shaping.seed_food": "no longer be eaten",
    "shaping.seed_reach": "`toss`",
}
IDLE_CODE = "def build(app):\n    pass\n"
OWN_KEYS_CODE = """
from components import Table

class Pace(Table):
    speed: str = "slow"

class Mine(Table):
    gold: int = 0

def build(app):
    app.add_keys("blight", Pace)
    app.add_keys("terrain", Mine)
"""
MORNING_CODE = """
import esper
from components.expedition import *
from systems import inbox
from systems.expedition import *

class OldSystem(esper.Processor):
    def process(self, dt):
        if inbox(EndDay):
            {line}

def build(app):
    app.add_system(OldSystem())
"""


@pytest.mark.parametrize(("key", "step"), slow_after(3, REMOVED_KEYS.items()))
def test_a_removed_key_is_told_its_step_and_is_in_the_changelog(mod, key, step):
    fault = error_of(mod(f"{key} = 2"))
    assert f"mod.toml: {key}: is no longer a key. " in fault
    assert step in fault
    assert re.search(rf"[`.]{key.rpartition('.')[2]}`", CHANGELOG)


def test_check_gives_the_step_even_where_it_may_not_run_the_mods_code(mod, hexfarer):
    mod("blight.speed = 2", "old/rules.toml")
    result = hexfarer("check", mod(IDLE_CODE, "old/plugin.py").parent)
    assert result.code == 1
    assert "blight.speed: is no longer a key. The Blight now moves as veins." in result.err


def test_a_removed_value_is_told_one_that_is_taken(mod):
    fault = error_of(mod('hint.mine = { when = "root", text = "Mind it." }'))
    assert 'hint.mine.when: can no longer be "root".' in fault
    value = re.search(r'Write ("\w+") here', fault)[1]
    assert warnings_of(mod(f'hint.mine = {{ when = {value}, text = "Mind it." }}')) == []


@pytest.mark.parametrize(
    "text", ['hint.root.text = "Mine."', "hint.answer.remove = true", 'mod.replaces = ["hint.walked"]']
)
def test_a_mod_that_changes_a_removed_hint_is_told_so(mod, text):
    assert "The base game no longer has this hint." in error_of(mod(text))


@pytest.mark.parametrize(
    "text",
    slow_after(
        1,
        [
            "event.market.weight = 3",
            "event.gambler.remove = true",
            "event.market.choice.food.remove = true",
            'mod.replaces = ["ground.forage"]',
            'change.dew = { during = ["night"], on = ["desert"], to = "grass" }',
        ],
    ),
)
def test_what_moved_to_survival_loads_once_the_step_is_followed(mod, text):
    assert REQUIRE_SURVIVAL in error_of(mod(text))
    assert warnings_of(mod(SURVIVAL + text)) == []


@pytest.mark.parametrize(
    "text",
    slow_after(
        2,
        [
            "difficulty.normal.supplies = 10",
            "day.eats = 2",
            "day.hunger = 3",
            "ground.forage.cold = 2",
            "item.rope.camp_heals = 1",
            "monster.wolf.meat = 2",
            "party.gold = 20",
            "event.bell.choice.ring.success.gold = 5",
            "event.bell.choice.ring.price.gold = 5",
            "event.bell.choice.ring.success.focus = 1",
            "class.scout.night_sight = 1",
            "condition.poison.movement_slots = -1",
            "fight.lair_brood = 4",
        ],
    ),
)
def test_a_key_that_needs_survival_draws_a_warning_until_the_step_is_followed(mod, text):
    (warning,) = warnings_of(mod(text))
    assert f"mod.toml: {text.split()[0]}: The base game" in warning
    assert warning.endswith(REQUIRE_SURVIVAL)
    assert warnings_of(mod(SURVIVAL + text)) == []


def test_a_mod_with_an_economy_of_its_own_draws_no_warning(mod):
    assert warnings_of(mod("monster.wolf.gold = 2\nevent.bell.choice.ring.price.gold = 5")) == []
    assert warnings_of(mod("party.gold = 0")) == []


def test_keys_of_a_roll_are_pointed_out_on_a_move_that_is_now_certain(mod):
    (warning,) = warnings_of(mod("action.shoot.need = 2"))
    assert "action.shoot.need: has no effect in a move that is certain. Give it `slots`" in warning
    (warning,) = warnings_of(mod("monster.wolf.aim = 0.9"))
    assert "give a move `slots`" in warning
    assert warnings_of(mod('monster.wolf.aim = 0.9\naction.pack.slots = "attack"')) == []


@pytest.mark.slow
def test_a_mods_own_keys_may_have_the_names_of_removed_ones(mod, hexfarer):
    mod('blight.speed = "brisk"\nterrain.hills.gold = 3', "own/rules.toml")
    folder = mod(OWN_KEYS_CODE, "own/plugin.py").parent
    game = Game(3, [folder])
    assert rules().table(BlightRule).own(game.mod("own").Pace).speed == "brisk"
    assert warnings_of(folder) == []
    result = hexfarer("check", folder)
    assert result.code == 0
    assert "Warnings" not in result.out


def test_a_mods_own_table_is_not_given_the_steps_of_the_base_games(mod):
    code = """
        from components import Table

        class Own(Table):
            size: int = 0

        def build(app):
            app.add_table("blight", Own)
    """
    mod("blight.speed = 2", "own/rules.toml")
    assert "blight.speed: unknown key." in error_of(mod(code, "own/plugin.py").parent)


def test_the_ids_that_cost_only_data_are_kept(mod):
    text = """
        class.scout.actions = ["feint", "hide", "lash"]
        monster.wolf.actions = ["bolt", "steal"]
        monster.blight_root.health = 9
        class.knight.seed = "larder"
        change.greening.chance = 0.5
    """
    Game(3, [mod(text)]).play(EndDay())
    assert rules().entries(MonsterRule)["blight_root"].weight == 0
    assert rules().entries(ActionRule)["feint"].is_rolled


@pytest.mark.parametrize(
    ("package", "name"),
    [
        *(("components", name) for name in ("Burn", "EatSeeds", "Hurry", "KeepVigil", "Kindled", "Root", "TakeSeed")),
        ("systems", "roots"),
    ],
)
def test_importing_a_removed_name_gives_its_step(mod, package, name):
    folder = mod(f"from {package}.expedition import {name}\n{IDLE_CODE}", "old/plugin.py").parent
    assert re.search(rf"line 1: ImportError: {package}.expedition no longer has {name}\. \w+", error_of(folder))
    assert f"`{name}" in CHANGELOG
    assert not hasattr(import_module(f"{package}.expedition"), "never_was")


@pytest.mark.parametrize(
    ("line", "step"),
    slow_after(
        1,
        [
            ('Plant("moat", here(), sure=())', "pass `turns`"),
            ("WalkTo(here(), focus=1)", "Write WalkTo(goal)."),
            ("WalkTo(here(), 1)", "Write WalkTo(goal)."),
            ("stores().offers", "`stores().seeds`"),
            ("beacons()[0][1].chain", "Every run is now a chain"),
        ],
    ),
)
def test_code_that_uses_a_removed_field_is_told_its_step(mod, line, step):
    game = Game(3, [mod(MORNING_CODE.format(line=line), "old/plugin.py").parent])
    with pytest.raises(UserError, match=f"plugin.py, line 10: .*{re.escape(step)}"):
        game.play(EndDay())
