"""Input that comes before the player has seen the last result is ignored, and a click goes to the topmost panel."""

from itertools import pairwise

import pytest

from components import Back, Ending, HexPos, Home, Menu, NewGame, Notice, PassTurn, Turn
from components.expedition import Camp, EndDay, Today, WalkTo
from components.sandbox import GrowFrontier
from systems import emit, resource, set_resource, tell, terrain_at
from systems.expedition import here
from tests.support.desk import Desk
from tests.support.marks import slow_after
from tests.support.meadow import EAST, GARDEN, MEADOW, garden_desk, health_of, put_monster
from tests.support.run_state import party_mover
from tests.support.stage import Stage, skip_drawing_land

FPS = 60


@pytest.fixture(autouse=True)
def unpainted_land(monkeypatch):
    skip_drawing_land(monkeypatch)


def do_twice(user, gesture, apart):
    """Makes the same gesture twice, `apart` seconds apart, without waiting for the result of the first."""
    user.wait(0.5, FPS)
    for pause in (apart, 1.5):
        with user.without_waiting():
            gesture()
        user.wait(pause, FPS)


def double_press(user, key, apart):
    do_twice(user, lambda: user.press(key), apart)


def double_click(user, point, apart):
    do_twice(user, lambda: user.click_at(*point), apart)


def meadow_stage(window, mod, size=(1280, 720)):
    mods = [mod(MEADOW, "meadow.toml"), mod(GARDEN, "garden.toml")]
    return Stage(window, size, mods=mods, first=NewGame("expedition", "1"))


@pytest.mark.parametrize("with_a_wolf", slow_after(1, [True, False]))
@pytest.mark.parametrize(("apart", "nights"), [(0, 1), (0.1, 1), (0.35, 1), (2, 2)])
def test_a_second_press_ends_another_day_only_once_the_morning_has_been_seen(mod, apart, nights, with_a_wolf):
    desk = garden_desk(mod)
    if with_a_wolf:
        put_monster("wolf", EAST * 3)
    double_press(desk, "Space", apart)
    assert desk.commands == [EndDay()] * nights
    assert resource(Today).day == 1 + nights


def test_a_double_click_on_end_day_is_one_night(window, mod):
    stage = meadow_stage(window, mod)
    double_click(stage, stage.point_of_button("End day"), 0.15)
    assert resource(Today).day == 2


@pytest.mark.parametrize("apart", [0.1, 0.25])
def test_a_double_click_on_a_far_hex_does_not_end_the_day(mod, apart):
    desk = garden_desk(mod)
    goal = here() + EAST * 3
    party_mover().points = 1
    double_click(desk, desk.point_of(goal), apart)
    assert desk.commands == [WalkTo(goal)]
    assert resource(Today).day == 1


def test_a_key_whose_command_a_view_system_sends_is_ignored_as_well(mod):
    desk = garden_desk(mod)
    put_monster("troll", EAST, health=50)
    desk.wait(0.5, FPS)
    with desk.at_once():
        desk.press("Space", "E", "C")
    assert desk.commands == [EndDay()]


@pytest.mark.parametrize("name", ["skirmish", "settlers"])
def test_other_games_take_one_turn_for_a_double_press_too(name):
    desk = Desk([name], name)
    double_press(desk, "Space", 0.2)
    assert resource(Turn).number == 2


def test_a_game_whose_keys_are_tapped_can_do_without_the_pause(mod):
    folder = mod("def build(app):\n    app.set_reaction_time(0)", "quick/plugin.py").parent
    desk = Desk(["settlers", folder], "settlers")
    double_press(desk, "Space", 0.2)
    assert resource(Turn).number == 3


def test_the_editor_drops_no_input():
    desk = Desk()
    row = [resource(Home).pos + HexPos(steps, 0) for steps in range(4)]
    desk.press("2")
    with desk.at_once():
        desk.press("Space", "Space")
        desk.drag(desk.point_of(row[0]), desk.point_of(row[-1]))
    assert desk.commands[:2] == [PassTurn()] * 2
    assert len(set(map(terrain_at, row))) == 1


@pytest.mark.slow
def test_the_second_half_of_a_double_click_does_not_land_on_the_page_that_the_first_opened(window, mod):
    stage = meadow_stage(window, mod)
    stage.press("Escape")
    stage.click_button("Settings")
    double_click(stage, stage.point_of_button("Back"), 0.15)
    assert resource(Menu).pages == ["menu"]
    assert not stage.wants_to_quit


@pytest.mark.parametrize("apart", [0.15, 0.45])
def test_a_double_click_that_slays_a_monster_does_not_walk_onto_its_hex(mod, apart):
    desk = garden_desk(mod)
    start = here()
    wolf = put_monster("wolf", EAST, health=1)
    double_click(desk, desk.point_of(start + EAST), apart)
    assert health_of(wolf) == 0
    assert here() == start


def test_the_day_does_not_end_while_a_blow_is_being_shown(mod):
    desk = garden_desk(mod)
    put_monster("troll", EAST, health=50)
    desk.press("E")
    desk.wait(0.25, FPS)
    with desk.without_waiting():
        desk.press("Space")
    desk.wait(1, FPS)
    assert resource(Today).day == 1


@pytest.mark.slow
def test_a_double_click_on_back_to_the_editor_paints_nothing(window):
    stage = Stage(window, first=NewGame("sandbox", "7"))
    stage.press("G", "G", "2", "T", "Escape")
    double_click(stage, stage.point_of_button("Back to the editor"), 0.2)
    assert stage.commands == [GrowFrontier()] * 2


def test_the_enter_that_ends_a_game_does_not_also_press_play_again(window):
    stage = Stage(window, mods=["settlers"], first=NewGame("settlers", "1"))
    game = stage.game
    set_resource(Ending("won", "It is over."))
    stage.wait(0.1, FPS)
    with stage.without_waiting():
        stage.press("Enter")
    stage.wait(0.5, FPS)
    assert stage.game is game
    assert resource(Menu).front == "end"
    stage.press("Enter")
    assert stage.game is not game


def problem_area(stage):
    """Returns the area of the panel that shows a problem, which is the hotspot just before its button "Hide"."""
    hide = stage.button("Hide").action
    return next(panel.area for panel, button in pairwise(stage.hotspots.spots) if button.action == hide)


@pytest.mark.parametrize("size", [(640, 400), (1280, 720)])
def test_when_saving_fails_the_question_is_on_top_and_only_its_button_quits(window, mod, size):
    mod("a file in the folder's place", "home/saves")
    stage = meadow_stage(window, mod, size)
    stage.press("Space", "Ctrl+S")
    stage.wait_for_autosave()
    assert stage.problems()
    for _ in range(2):
        stage.click_close_box()
        tell("A notice that has to go somewhere. " * 5)
        stage.do()

    spots = stage.hotspots.spots
    buttons = [spot for spot in spots if spot.action is not None]
    assert [spot.action for spot in buttons] == [stage.button("Quit without saving").action, Back()]
    for button in buttons:
        drawn_later = spots[spots.index(button) + 1 :]
        assert not any(spot.area.overlaps(button.area) for spot in drawn_later)
    assert not stage.wants_to_quit
    stage.click_button("Quit without saving")
    assert stage.wants_to_quit


def test_a_click_on_a_notice_reaches_neither_the_button_nor_the_map_under_it(window, mod):
    stage = meadow_stage(window, mod, (640, 400))
    stage.show_problem("A problem that leaves no room.", "\n".join(["word " * 60] * 8))
    points = [stage.point_of(here() + EAST), stage.point_of_button("End day")]
    assert all(map(problem_area(stage).holds, points))
    for point in points:
        stage.click_at(*point)
    assert stage.commands == []


@pytest.mark.slow
def test_a_problem_keeps_clear_of_the_party_stays_under_the_pointer_and_can_be_hidden(window, mod):
    title = "The game could not be saved."
    stage = meadow_stage(window, mod)
    stage.show_problem(title, "The disk is full.")
    stage.rest()
    area = problem_area(stage)
    assert not area.holds(stage.point_of(here()))

    corner = area.right - 20, area.top - 20
    stage.move_pointer(*corner)
    stage.click_at(*corner)
    assert problem_area(stage) == area

    double_click(stage, stage.point_of_button("Hide"), 0.15)
    assert title not in stage.texts()
    assert stage.commands == []
    stage.show_problem(title, "The disk is gone.")
    assert title in stage.texts()


def test_only_a_refusal_has_the_sound_of_one(mod):
    desk = garden_desk(mod)
    emit(Notice("Winter has come."))
    desk.do()
    assert "Winter has come." in desk.notices()
    assert "refuse" not in desk.sounds()
    desk.game.play(WalkTo(here() + EAST), Camp())
    assert "refuse" in desk.sounds()
