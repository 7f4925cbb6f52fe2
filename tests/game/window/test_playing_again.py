"""The button "Same world" starts the same game again, however that game was set up and however it ended."""

import gzip

import pytest

from components import Home, Menu, NewGame, PlayAgain, Settings, UserError
from components.expedition import Muster, RunEnded
from components.sandbox import Paint, PlaceStart
from game import Game
from systems import emit, resource, terrain_at
from tests.support.application import SANDBOX, Application
from tests.support.meadow import classes
from tests.support.run_state import party_state
from tests.support.saves import limit_command_log, save_without_its_map_command
from tests.support.stage import Stage, skip_drawing_land

SAME_SEED = PlayAgain(same_seed=True)


@pytest.fixture(autouse=True)
def unpainted_land(monkeypatch):
    skip_drawing_land(monkeypatch)


def lose(stage):
    """Ends the run, and skips to the page with the score."""
    emit(RunEnded("hunger", "The last hero has starved."))
    stage.do()
    stage.press("Space")


def play_test_on_snow(stage):
    """Paints a field of snow in the editor, starts a run on it, and returns the field's hexes."""
    home = resource(Home).pos
    stage.play(Paint(home, "snow", 6), PlaceStart(home))
    stage.click_button("Play")
    return home.spiral(6)


@pytest.mark.slow
def test_after_a_play_test_it_is_that_map_with_the_editor_still_waiting_and_no_best_run(window):
    stage = Stage(window, first=SANDBOX)
    hexes = play_test_on_snow(stage)
    lose(stage)
    stage.click(SAME_SEED)
    assert set(map(terrain_at, hexes)) == {"snow"}
    assert resource(Menu).pages == []
    assert resource(Settings).records == ()
    stage.press("Escape")
    stage.click_button("Back to the editor")
    assert stage.mode == "sandbox"


@pytest.mark.slow
def test_it_is_that_map_after_the_log_of_commands_was_cut_and_the_game_was_continued(window, monkeypatch, hexfarer):
    limit_command_log(monkeypatch, 20)
    stage = Stage(window, first=SANDBOX)
    hexes = play_test_on_snow(stage)
    stage.press("Space")
    stage = Stage(window, load=stage.close())
    # Only the replay of a log that was cut speaks of the last commands.
    assert hexfarer("replay", stage.game.save()).out.startswith("The last")
    stage.game.activate()
    lose(stage)
    stage.click(SAME_SEED)
    assert set(map(terrain_at, hexes)) == {"snow"}


def test_a_generated_run_has_its_party_and_difficulty_again_and_enters_the_best_runs(window):
    party = ("scholar", "climber", "forager")
    stage = Stage(window, first=NewGame("expedition", "3", (Muster(party, "hard"),)))
    lose(stage)
    stage.click(SAME_SEED)
    assert classes() == list(party)
    assert party_state().difficulty == "hard"
    assert [record.seed for record in resource(Settings).records] == ["3"]


@pytest.mark.parametrize("name", ["release-0.1.0/road", "release-0.2.0/road"])
def test_a_run_of_an_earlier_release_has_its_party_again(window, mod, pytestconfig, name):
    packed = (pytestconfig.rootpath / f"tests/game/saves/{name}.json.gz").read_bytes()
    stage = Stage(window, load=mod(gzip.decompress(packed), "old.json"))
    party = classes()
    difficulty = party_state().difficulty
    stage.begin(SAME_SEED)
    assert classes() == party
    assert party_state().difficulty == difficulty


def test_a_drawn_map_that_an_old_save_has_lost_is_not_replaced_by_a_generated_world():
    game = Game.from_picture("g " * 30, {"g": "grass"}, mode="expedition")
    application = Application(load=save_without_its_map_command(game))
    with pytest.raises(UserError, match="Open the map to play it again"):
        application.begin(SAME_SEED)
