"""Tests of the ladder as the player meets it: opening and picking levels, the end screen, and the option --level."""

import shutil

import pytest

from components import NewGame, PlayAgain, Progress, Record, Settings, Shown, ToTitle
from components.expedition import Muster, RunEnded
from game import Game
from game.storage import ASSETS
from systems import emit, resource, rules, set_resource
from tests.support.application import SANDBOX
from tests.support.run_state import party_state
from tests.support.stage import Stage, skip_drawing_land
from tests.support.user import texts

PARTY = ("knight", "scout", "scholar")
NO_LEVELS = 'mod.replaces = ["level"]'


@pytest.fixture(autouse=True)
def unpainted_land(monkeypatch):
    skip_drawing_land(monkeypatch)


def run_on(level, world=None):
    return NewGame("expedition", "3", (Muster(PARTY, level=level),), world)


def finish(user, cause="won"):
    """Ends the run, and skips to the page with the score."""
    emit(RunEnded(cause, "Done."))
    user.do()
    user.press("Space")


def open_new_run(user, best_won):
    """Opens the page for a new run from the title screen, for a player who has won on the level `best_won`."""
    set_resource(Progress(best={"ladder": best_won}))
    user.click_button("New run")
    return user


def best():
    return resource(Progress).best


def worlds_won():
    return [name.removeprefix("ladder.world:") for name in best() if name.startswith("ladder.world:")]


def muster_of(user):
    """Returns the Muster with which the button "Set out" would start a run."""
    return user.button("Set out").action.setup[0]


def rule_of_level(level):
    return list(rules().document["level"].values())[level - 1]["text"]


def test_a_new_player_sees_one_line_of_the_ladder(window):
    stage = Stage(window)
    stage.click_button("New run")
    assert [text for text in stage.texts() if "level" in text.lower()] == [
        "Win a run to open a ladder of harder levels."
    ]
    assert muster_of(stage).level == 0


def test_a_win_opens_the_next_level_and_the_end_screen_leads_to_it(window):
    stage = Stage(window, first=run_on(0))
    # The page has chosen its level before the win.
    stage.press("Escape")
    stage.click_button("New run")
    stage.press("Escape", "Escape")
    finish(stage)
    assert {"Level 1 is open", rule_of_level(1)} <= set(stage.texts())
    stage.click_button("Play level 1")
    stage.click_button("Set out")
    assert party_state().level == 1


def test_a_defeat_opens_nothing_and_the_same_world_keeps_the_level(window):
    stage = Stage(window, first=run_on(2))
    finish(stage, "blight")
    assert best() == {}
    assert "World code 3 · Normal · Level 2" in stage.texts()
    assert [record.level for record in resource(Settings).records] == [2]
    stage.begin(PlayAgain(same_seed=True))
    assert party_state().level == 2


def test_the_best_levels_show_on_classes_and_worlds_and_a_lower_win_lowers_nothing(window):
    stage = Stage(window, first=run_on(2))
    finish(stage)
    stage.begin(run_on(1, "mars"))
    finish(stage)
    assert "is open" not in stage.text()

    stage = Stage(window)
    stage.click_button("New run")
    assert muster_of(stage).level == 3
    assert texts(stage.button("Knight"))[:2] == ["Knight", "2"]
    assert not texts(stage.button("Ranger"))[1].isdigit()
    world_buttons = [texts(stage.button(name)) for name in ("Usual", "Mars", "Nile")]
    assert world_buttons == [["Usual", "2"], ["Mars", "1"], ["Nile"]]


def test_a_win_on_the_top_level_says_so(window):
    stage = Stage(window, first=run_on(8))
    finish(stage)
    assert "You have won the top level." in stage.texts()
    stage.click_button("New run")
    assert muster_of(stage).level == 8
    assert "locked" not in stage.text()


def test_a_level_and_a_difficulty_overrule_each_other(window):
    stage = open_new_run(Stage(window), best_won=2)
    for text, level, difficulty in (("Hard", 0, "hard"), ("2", 2, "normal"), ("Normal", 2, "normal")):
        stage.click_button(text)
        assert (muster_of(stage).level, muster_of(stage).difficulty) == (level, difficulty)


def test_locked_levels_cannot_be_picked_and_pointing_explains_each_level(window):
    stage = open_new_run(Stage(window, (1024, 640)), best_won=2)
    assert f"Level 3: {rule_of_level(3)}" in stage.texts()
    assert "lower levels hold too" in stage.text()
    stage.move_pointer(*stage.point_of_button("1"))
    assert f"Level 1: {rule_of_level(1)}" in stage.texts()

    hint = stage.button("4 to 8 locked").hint
    stage.click(at=next(spot.area.middle for spot in stage.hotspots.spots if spot.hint == hint))
    assert "Win on level 3 to open level 4." in stage.texts()
    assert muster_of(stage).level == 3
    assert resource(Shown).truncated_texts == []


@pytest.mark.parametrize(("level", "picked"), [(0, 0), (2, 2), (7, 3)])
def test_a_best_run_restores_its_level_as_far_as_the_ladder_is_open(window, level, picked):
    record = Record(score=5, seed="77", text="won", difficulty="normal", level=level)
    stage = open_new_run(Stage(window, records=(record,)), best_won=2)
    stage.click_button(f"5 · won · level {level} · world 77" if level else "5 · won · world 77")
    assert muster_of(stage).level == picked


def test_rules_without_levels_show_no_ladder(window, mod):
    stage = Stage(window, mods=[mod(NO_LEVELS)], first=run_on(0))
    finish(stage)
    assert "level" not in stage.text().lower()
    stage.click_button("New run")
    assert "level" not in stage.text().lower()


def test_every_level_of_a_long_ladder_can_be_reached(window, mod):
    levels = "".join(f'level.extra_{number}.text = "Rule {number}."\n' for number in range(30))
    stage = open_new_run(Stage(window, mods=[mod(levels)]), best_won=29)
    assert len(stage.buttons()) < 40
    for level in (21, 16, 11, 6, 1, 0):
        stage.click_button(str(level))
    assert muster_of(stage).level == 0


def test_a_win_on_a_drawn_map_counts_for_no_world(window):
    game = Game.from_picture("g " * 30, {"g": "grass"}, mode="expedition")
    finish(Stage(window, load=game.save()))
    assert best()["ladder"] == 0
    assert worlds_won() == []


def test_a_finished_save_restores_lost_progress_even_after_its_world_was_removed(window, home):
    (home / "mods").mkdir(parents=True)
    world_file = home / "mods/isles.toml"
    shutil.copy(ASSETS / "mods/archipelago.toml", world_file)
    stage = Stage(window, first=run_on(1, "isles"))
    finish(stage)
    before = best()
    save = stage.close()
    for path in (world_file, *home.glob("progress*.json")):
        path.unlink()
    Stage(window, load=save)
    assert best() == before
    assert worlds_won() == ["isles"]


def test_a_world_that_is_switched_on_later_gets_no_credit(window):
    stage = Stage(window, first=run_on(0))
    finish(stage)
    save = stage.close()
    for _ in range(2):
        stage = Stage(window, mods=["harsh"], load=save)
        assert worlds_won() == [""]
        save = stage.close()


def test_the_progress_reaches_every_game_of_the_window(window):
    stage = Stage(window, first=run_on(0))
    finish(stage)
    for request in (SANDBOX, ToTitle()):
        stage.begin(request)
        assert best()["ladder"] == 0


@pytest.fixture
def levels_started(monkeypatch):
    """Replaces the window with a function that notes the level of the run on which the window would have opened."""
    levels = []
    monkeypatch.setattr("game.window.host.open_window", lambda host: lambda: levels.append(party_state().level))
    monkeypatch.setattr("game.window.host._quit_cleanly_on_signals", lambda host: None)
    return levels


def test_the_command_line_starts_any_level(hexfarer, levels_started):
    assert hexfarer("map", "--seed", 3, "--radius", 12, "-o", "drawn.csv").code == 0
    for options in (["--level", 0], ["--level", 5, "--seed", 3], ["--level", 2, "--map", "drawn.csv"]):
        assert hexfarer(*options).code == 0
    assert levels_started == [0, 5, 2]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--level", 99], "There is no level 99"),
        (["--level", -1], "There is no level -1"),
        (["--level", 1, "--sandbox"], 'The mode "sandbox" has no levels'),
        (["--level", 1, "--mod", "settlers"], "has no levels"),
        (["--level", 0, "--load", "any.json"], "--load takes no"),
        (["--level", 0, "simulate"], "Put the options after the command"),
    ],
)
def test_a_level_that_cannot_be_played_is_refused(hexfarer, levels_started, options, message):
    result = hexfarer(*options)
    assert result.code == 1
    assert message in result.err
