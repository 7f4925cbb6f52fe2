"""Input that comes before the player has seen the last result is ignored, and a click goes to the topmost panel."""

from itertools import pairwise

import pytest

from components import Back, Ending, HexPos, Home, Menu, NewGame, Notice, Open, PassTurn, Turn
from components.expedition import Camp, EndDay, Today, WalkTo
from components.sandbox import GrowFrontier
from components.ui.input import ButtonDown, ButtonUp, KeyDown, KeyUp, PointerMoved, RawInput
from game.window.dialogs import BackToEditor, Quit
from systems import emit, resource, set_resource, tell, terrain_at
from systems.expedition import here
from systems.expedition.rules.queries import party_mover
from systems.render.panel_system import HIDE_PROBLEMS, problems_panel
from tests.support.desk import Desk, commands_taken, notices
from tests.support.meadow import EAST, GARDEN, MEADOW, garden_desk, health_of, put_monster
from tests.support.stage import Stage

FRAME = 1 / 60
SPACE = (KeyDown("Space"), KeyUp("Space"))


def click_at(x, y):
    return PointerMoved(x, y), ButtonDown(x, y), ButtonUp(x, y)


def run_frames(frame, seconds):
    for _ in range(round(seconds / FRAME)):
        frame(FRAME)


def twice(frame, events, apart):
    """Sends the same events twice, `apart` seconds apart, to a game that runs at 60 frames a second."""
    run_frames(frame, 0.5)
    resource(RawInput).events += events
    run_frames(frame, apart)
    resource(RawInput).events += events
    run_frames(frame, 1.5)


def meadow_stage(window, mod, size=(1280, 720)):
    mods = [mod(MEADOW, "meadow.toml"), mod(GARDEN, "garden.toml")]
    return Stage(window, size, mods=mods, first=NewGame("expedition", "1"))


@pytest.mark.parametrize("with_a_wolf", [False, True])
@pytest.mark.parametrize(("apart", "nights"), [(0, 1), (0.1, 1), (0.35, 1), (2, 2)])
def test_a_second_press_ends_another_day_only_once_the_morning_has_been_seen(mod, apart, nights, with_a_wolf):
    desk = garden_desk(mod)
    if with_a_wolf:
        put_monster("wolf", EAST * 3)
    twice(desk.game.step, SPACE, apart)
    assert (desk.commands, resource(Today).day) == ([EndDay()] * nights, 1 + nights)


def test_a_double_click_on_end_day_is_one_night(window, mod):
    stage = meadow_stage(window, mod)
    twice(stage.host.frame, click_at(*stage.spot("end day")), 0.15)
    assert resource(Today).day == 2


@pytest.mark.parametrize("apart", [0.1, 0.25])
def test_a_double_click_on_a_far_hex_does_not_end_the_day(mod, apart):
    desk = garden_desk(mod)
    goal = here() + EAST * 3
    party_mover().points = 1
    twice(desk.game.step, click_at(*desk.screen_point(goal)), apart)
    assert (desk.commands, resource(Today).day) == ([WalkTo(goal)], 1)


def test_a_key_whose_command_a_view_system_sends_is_ignored_as_well(mod):
    desk = garden_desk(mod)
    put_monster("troll", EAST, health=50)
    run_frames(desk.game.step, 0.5)
    desk.do(*SPACE, KeyDown("E"), KeyUp("E"), KeyDown("C"), KeyUp("C"))
    assert desk.commands == [EndDay()]


@pytest.mark.parametrize("name", ["skirmish", "settlers"])
def test_other_games_take_one_turn_for_a_double_press_too(name):
    desk = Desk([name], name)
    twice(desk.game.step, SPACE, 0.2)
    assert resource(Turn).number == 2


def test_a_game_whose_keys_are_tapped_can_do_without_the_pause(mod):
    folder = mod("def build(app):\n    app.set_reaction_time(0)", "quick/plugin.py").parent
    desk = Desk(["settlers", folder], "settlers")
    twice(desk.game.step, SPACE, 0.2)
    assert resource(Turn).number == 3


def test_the_editor_drops_no_input():
    desk = Desk()
    home = resource(Home).pos
    desk.press("2")
    points = [desk.screen_point(home + HexPos(steps, 0)) for steps in (0, 3)]
    desk.do(*SPACE, *SPACE, ButtonDown(*points[0]), PointerMoved(*points[1]), ButtonUp(*points[1]))
    assert desk.commands[:2] == [PassTurn()] * 2
    assert len({terrain_at(home + HexPos(steps, 0)) for steps in range(4)}) == 1


@pytest.mark.slow
def test_the_second_half_of_a_double_click_does_not_land_on_the_page_that_the_first_opened(window, mod):
    stage = meadow_stage(window, mod)
    stage.press("Escape")
    stage.click(Open("settings"))
    twice(stage.host.frame, click_at(*stage.spot(Back())), 0.15)
    assert (resource(Menu).pages, stage.host.wants_to_quit) == (["menu"], False)


@pytest.mark.parametrize("apart", [0.15, 0.45])
def test_a_double_click_that_slays_a_monster_does_not_walk_onto_its_hex(mod, apart):
    desk = garden_desk(mod)
    start = here()
    wolf = put_monster("wolf", EAST, health=1)
    twice(desk.game.step, click_at(*desk.screen_point(start + EAST)), apart)
    assert (health_of(wolf), here()) == (0, start)


def test_the_day_does_not_end_while_a_blow_is_being_shown(mod):
    desk = garden_desk(mod)
    put_monster("troll", EAST, health=50)
    desk.press("E")
    run_frames(desk.game.step, 0.25)
    resource(RawInput).events += SPACE
    run_frames(desk.game.step, 1)
    assert resource(Today).day == 1


@pytest.mark.slow
def test_a_double_click_on_back_to_the_editor_paints_nothing(window):
    stage = Stage(window, first=NewGame("sandbox", "7"))
    stage.press("G", "G", "2", "T", "Escape")
    twice(stage.host.frame, click_at(*stage.spot(BackToEditor())), 0.2)
    assert commands_taken() == [GrowFrontier()] * 2


def test_the_enter_that_ends_a_game_does_not_also_press_play_again(window):
    stage = Stage(window, mods=["settlers"], first=NewGame("settlers", "1"))
    game = stage.host.game
    set_resource(Ending("won", "It is over."))
    run_frames(stage.host.frame, 0.1)
    resource(RawInput).events += [KeyDown("Enter"), KeyUp("Enter")]
    run_frames(stage.host.frame, 0.5)
    assert (stage.host.game is game, resource(Menu).front) == (True, "end")
    stage.press("Enter")
    assert stage.host.game is not game


def problem_area(stage):
    """Returns the area of the panel that shows a problem, which is the hotspot just before its button for hiding."""
    spots = stage.hotspots.spots
    return next(panel.area for panel, button in pairwise(spots) if button.action == HIDE_PROBLEMS)


@pytest.mark.parametrize("size", [(640, 400), (1280, 720)])
def test_when_saving_fails_the_question_is_on_top_and_only_its_button_quits(window, mod, size):
    mod("in the way", "home/saves")
    stage = meadow_stage(window, mod, size)
    stage.press("Space", "Ctrl+S")
    stage.host.session.autosave.wait()
    assert notices().problems
    for _ in range(2):
        stage.host.ask_to_quit()
        tell("A notice that has to go somewhere. " * 5)
        stage.do()
    spots = stage.hotspots.spots
    buttons = [spot for spot in spots if spot.action is not None]
    assert [spot.action for spot in buttons] == [Quit(anyway=True), Back()]
    for button in buttons:
        assert not any(spot.area.overlaps(button.area) for spot in spots[spots.index(button) + 1 :])
    assert not stage.host.wants_to_quit
    stage.click(Quit(anyway=True))
    assert stage.host.wants_to_quit


def test_a_click_on_a_notice_reaches_neither_the_button_nor_the_map_under_it(window, mod):
    stage = meadow_stage(window, mod, (640, 400))
    notices().problems["A problem that leaves no room."] = "\n".join(["word " * 60] * 8)
    stage.do()
    problem = problem_area(stage)
    points = [stage.point_of(here() + EAST), stage.spot("end day")]
    assert all(map(problem.holds, points))
    for point in points:
        stage.click(at=point)
    assert commands_taken() == []


@pytest.mark.slow
def test_a_problem_keeps_clear_of_the_party_stays_under_the_pointer_and_can_be_hidden(window, mod):
    stage = meadow_stage(window, mod)
    notices().problems["The game could not be saved."] = "The disk is full."
    stage.rest()
    area = problem_area(stage)
    assert not area.holds(stage.point_of(here()))
    stage.hover(area.right - 20, area.top - 20)
    stage.click(at=(area.right - 20, area.top - 20))
    assert problem_area(stage) == area
    twice(stage.host.frame, click_at(*stage.spot(HIDE_PROBLEMS)), 0.15)
    assert (problems_panel(), commands_taken()) == (None, [])
    notices().problems["The game could not be saved."] = "The disk is gone."
    stage.do()
    assert problems_panel()


def test_only_a_refusal_has_the_sound_of_one(mod):
    desk = garden_desk(mod)
    emit(Notice("Winter has come."))
    desk.do()
    assert ("Winter has come." in notices().short_lived, "refuse" in notices().sounds) == (True, False)
    desk.game.play(WalkTo(here() + EAST), Camp())
    assert "refuse" in notices().sounds
