"""The button "Same seed" starts the same game again, however that game was set up and however it ended."""

import gzip

import pytest

from components import Home, Menu, NewGame, PlayAgain, Settings, UserError
from components.expedition import Muster, RunEnded
from components.sandbox import Paint, PlaceStart
from game import Game
from game.saves import command_log
from game.window.dialogs import BackToEditor, LoadGame
from systems import emit, resource, terrain_at
from systems.expedition.rules.queries import party_state
from tests.support.meadow import classes
from tests.support.stage import Stage


def lose(stage):
    emit(RunEnded("hunger", "The last hero has starved."))
    stage.do()
    stage.press("Space")


def play_test(window):
    stage = Stage(window, first=NewGame("sandbox", "3"))
    home = resource(Home).pos
    stage.play(Paint(home, "snow", 6), PlaceStart(home))
    stage.click("play")
    return stage, home.spiral(6)


@pytest.mark.slow
def test_after_a_play_test_it_is_that_map_with_the_editor_still_waiting_and_no_best_run(window):
    stage, hexes = play_test(window)
    lose(stage)
    stage.click(PlayAgain(same_seed=True))
    assert ({terrain_at(pos) for pos in hexes}, resource(Menu).pages) == ({"snow"}, [])
    assert resource(Settings).records == ()
    stage.press("Escape")
    stage.click(BackToEditor())
    assert stage.host.game.loaded_mods.app.mode == "sandbox"


@pytest.mark.slow
def test_it_is_that_map_after_the_log_of_commands_was_cut_and_the_game_was_continued(window, monkeypatch):
    monkeypatch.setattr(command_log, "MAX_LOG_VALUES", 20)
    stage, hexes = play_test(window)
    stage.press("Space")
    stage = Stage(window, first=LoadGame(stage.host.close()))
    assert stage.host.game.snapshot().log.origin.state
    lose(stage)
    stage.click(PlayAgain(same_seed=True))
    assert {terrain_at(pos) for pos in hexes} == {"snow"}


def test_a_generated_run_has_its_party_and_difficulty_again_and_enters_the_best_runs(window):
    party = ("scholar", "climber", "forager")
    stage = Stage(window, first=NewGame("expedition", "3", (Muster(party, "hard"),)))
    lose(stage)
    stage.click(PlayAgain(same_seed=True))
    assert (tuple(classes()), party_state().difficulty) == (party, "hard")
    assert [record.seed for record in resource(Settings).records] == ["3"]


@pytest.mark.parametrize("name", ["release-0.1.0/road", "release-0.2.0/road"])
def test_a_run_of_an_earlier_release_has_its_party_again(window, mod, pytestconfig, name):
    packed = (pytestconfig.rootpath / f"tests/game/saves/{name}.json.gz").read_bytes()
    stage = Stage(window, first=LoadGame(mod(gzip.decompress(packed), "old.json")))
    before = classes(), party_state().difficulty
    stage.host.begin(PlayAgain(same_seed=True))
    assert (classes(), party_state().difficulty) == before


def test_a_drawn_map_that_an_old_save_has_lost_is_not_replaced_by_a_generated_world(window):
    game = Game.from_picture("g " * 30, {"g": "grass"}, mode="expedition")
    game._packed_setup = Game(1)._packed_setup
    stage = Stage(window, first=LoadGame(game.save()))
    with pytest.raises(UserError, match="Open the map to play it again"):
        stage.host.begin(PlayAgain(same_seed=True))
