"""The command `simulate`, and the bots that it runs."""

import json
import subprocess
import sys

import pytest

from components import Ending, Fog
from components.expedition import WalkTo
from game import Game
from systems import has_resource, resource
from tests.support.commands import bot_named
from tests.support.engine_state import unseen_land_forbidden
from tests.support.marks import slow_after
from tests.support.mod_loading import BUNDLED_MODS, mod_options

EXPEDITION_MODS = sorted(set(BUNDLED_MODS) - {"skirmish", "settlers", "herd", "minimal"})


def assert_bot_finishes(hexfarer, bot, seed, mods):
    result = hexfarer("simulate", "--games", 1, "--bot", bot, "--seed", seed, *mod_options(mods), "--json")
    assert result.code == 0, result.err
    assert "stuck" not in json.loads(result.out)["defeats"]


@pytest.mark.slow
@pytest.mark.parametrize("name", [None, *EXPEDITION_MODS])
@pytest.mark.parametrize("bot", ["careful", "beeline", "random"])
def test_bots_finish_their_games_on_the_base_rules_and_every_bundled_mod(hexfarer, name, bot):
    assert_bot_finishes(hexfarer, bot, 2, [name] if name else [])


@pytest.mark.slow
def test_recorded_games_replay_and_the_report_adds_up(hexfarer, tmp_path):
    result = hexfarer("simulate", "--games", 3, "--seed", 5, "--record", "games", "--json")
    report = json.loads(result.out)
    assert report["wins"] + sum(report["defeats"].values()) == report["games"] == 3
    assert report["median_days"] > 10
    assert report["mattered"]["class"]["ranger"]["games"] == 3
    assert "Playing: 100%" in result.err
    assert [hexfarer("replay", save).code for save in (tmp_path / "games").iterdir()] == [0, 0, 0]


@pytest.mark.slow
def test_a_seed_gives_the_same_game_in_any_process_without_opengl(tmp_path):
    code = "import sys; sys.modules['pyglet'] = None; from game import HEXFARER, run; run(HEXFARER)"
    for salt in "12":
        arguments = ["simulate", "--games", "1", "--seed", "forêt", "--record", str(tmp_path / salt)]
        subprocess.run(
            [sys.executable, "-c", code, *arguments], env={"PYTHONHASHSEED": salt}, check=True, capture_output=True
        )
    first, second = (path.read_bytes() for path in tmp_path.glob("?/*.json"))
    assert first == second


@pytest.mark.parametrize(
    ("arguments", "cause"),
    slow_after(
        4,
        [
            (["--bot", "carful"], 'Did you mean "careful"'),
            (["--difficulty", "hrad"], 'Did you mean "hard"'),
            (["--party", "knight,ranger"], "has 3 heroes"),
            (["--games", 0], "from 1 to"),
            (["--mod", "minimal"], "This mode has no bots"),
            (["--mod", "settlers", "--party", "knight"], "takes no --difficulty, --party or --level"),
            (["--mod", "settlers", "--level", "1"], "takes no --difficulty, --party or --level"),
            (["--level", "99"], "There is no level 99"),
            (["--mod", "settlers", "--mode", "setlers"], 'Did you mean "settlers"'),
        ],
    ),
)
def test_simulate_refuses_in_words(hexfarer, arguments, cause):
    result = hexfarer("simulate", *arguments)
    assert result.code == 1
    assert cause in result.err


@pytest.mark.slow
@pytest.mark.parametrize("name", ["careful", "beeline"])
def test_bots_never_look_at_land_that_the_player_has_not_seen(name):
    game = Game(4)
    bot = bot_named(name)
    for _ in range(60):
        with unseen_land_forbidden():
            command = bot()
        if isinstance(command, WalkTo):
            assert command.goal in resource(Fog).known
        game.play(command)
        if has_resource(Ending):
            break


@pytest.mark.slow
def test_a_bot_finds_another_way_when_the_ice_on_its_route_thaws(hexfarer):
    assert_bot_finishes(hexfarer, "beeline", 1238, ["seasons"])
