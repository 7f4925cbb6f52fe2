"""Sides take turns, each played by a person or a bot, and an ending names the winner."""

import json

import esper
import pytest

from components import Camera, Ending, EndTurn, HexPos, Hover, Layout, Marker, Turn, Undo, UserError
from components.ui.settings import Settings
from game import Game
from systems import (
    can_undo,
    current_side,
    resource,
    select_unit,
    selected_unit,
    side_at_screen,
    side_entity,
    viewed_faction,
)
from tests.support.desk import UNDRAWN, Desk

PLUGIN = """
from dataclasses import dataclass, field
import esper
from components import *
from systems import *

@dataclass
class Diary:
    lines: list = field(default_factory=list)

@dataclass(frozen=True)
class Say(Command):
    word: str = "hello"

@dataclass(frozen=True)
class Resign(Command):
    sides: tuple

@dataclass(frozen=True)
class Build(Command):
    pass

class GameSystem(esper.Processor):
    def process(self, dt):
        lines = resource(Diary).lines
        if inbox(Start):
            request_tiles(HexPos(0, 0).spiral(3))
            for side in [{sides}]:
                esper.create_entity(side)
        lines += ["stage"] * in_stage("rest") + ["round"] * len(inbox(TurnEnded))
        lines += [began.side for began in inbox(SideTurnBegan)]
        for began in inbox(SideTurnBegan):
            emit(Notice("Your card is " + began.side, faction=began.side))
        for say in inbox(Say):
            emit(Notice("News for b", faction="b"))
            lines.append(current_side().id + " says " + say.word)
        if inbox(Build):
            esper.create_entity(HexPos(1, 0), Marker("pawn"))
        for resign in inbox(Resign):
            for side in resign.sides:
                defeat(side)

class Talker:
    def __init__(self):
        self.count = 0

    def __call__(self):
        self.count += 1
        return Say(str(self.count)) if self.count % 2 else EndTurn()

def build(app):
    app.add_resource(Diary())
    app.add_system(GameSystem())
    app.add_bot("talker", Talker)
    app.add_bot("chatter", lambda: Say())
    app.add_bot("mute", lambda: None)
    app.add_bot("loser", lambda: Resign(("a",)))
    app.add_bot("quitter", lambda: Resign(("a", "b")))
    app.add_undo()
    app.bind_key("end", "Space", "End the turn", command=EndTurn())
    app.bind_key("say", "T", "Talk", command=Say())
    app.add_status(lambda: "The secret of " + side_at_screen().id)
"""
PEOPLE = 'Side("a"), Side("b")'
THREE_PEOPLE = 'Side("a"), Side("b"), Side("c")'


@pytest.fixture
def table(mod):
    """Writes a game with the given sides, and returns the list of mods that plays it."""

    def write(sides):
        mod('mod.modes = { table = "Table" }', "table/rules.toml")
        return [mod(PLUGIN.format(sides=sides), "table/plugin.py").parent]

    return write


def diary(game):
    return resource(game.mod("table").Diary).lines


def test_the_stages_follow_the_last_side_and_the_turn_counts_rounds(table):
    game = Game(1, table(THREE_PEOPLE), "table")
    game.play(*[EndTurn()] * 4)
    assert diary(game) == ["a", "b", "c", "stage", "round", "a", "b"]
    assert resource(Turn).number == 2


def test_a_save_keeps_whose_turn_it_is_and_does_not_begin_that_turn_again(table):
    mods = table(THREE_PEOPLE)
    game = Game(1, mods, "table")
    game.play(EndTurn())
    game = Game.load(game.save(), mods)
    game.play(EndTurn())
    assert diary(game) == ["a", "b", "c"]


def test_a_defeated_side_loses_its_turns_and_the_last_side_wins(table):
    game = Game(1, table(THREE_PEOPLE), "table")
    resign = game.mod("table").Resign
    game.play(resign(("a",)), EndTurn(), EndTurn())
    assert diary(game) == ["a", "b", "c", "stage", "round", "b"]
    game.play(resign(("c",)))
    assert (resource(Ending).cause, resource(Ending).winner) == ("won", "b")


def test_undo_does_not_reach_into_the_turn_of_another_side(table):
    game = Game(1, table(PEOPLE), "table")
    say = game.mod("table").Say
    game.play(say("one"), EndTurn(), say("two"), Undo(), Undo(), Undo())
    assert diary(game) == ["a", "a says one", "b"]
    assert current_side().id == "b"


@pytest.mark.parametrize(
    ("sides", "cause"),
    [('Side("a"), Side("a")', 'Two sides have the id "a"'), ('Side("a", bot="takler")', 'Did you mean "talker"')],
)
def test_sides_that_are_set_up_wrongly_are_refused_in_words(table, sides, cause):
    with pytest.raises(UserError, match=cause):
        Game(1, table(sides), "table")


def test_a_side_that_does_not_exist_is_refused_in_words(table):
    Game(1, table(PEOPLE), "table")
    with pytest.raises(UserError, match='There is no side "z"'):
        side_entity("z")


def test_each_side_has_its_own_instance_of_a_bot(table):
    game = Game(1, table(PEOPLE), "table")
    game.play_bot("talker", 3)
    assert diary(game) == ["a", "a says 1", "b", "b says 1"]


@pytest.mark.parametrize(
    ("bot", "wins", "text"),
    [("loser", {"a": 0, "b": 2}, "Wins: a 0 (0%), b 2 (100%)."), ("quitter", {"a": 0, "b": 0}, "no winner 2 (100%)")],
)
def test_simulate_counts_the_wins_of_each_side(table, hexfarer, bot, wins, text):
    arguments = ["simulate", "--mod", *table(PEOPLE), "--games", 2, "--jobs", 1, "--bot", bot]
    assert text in hexfarer(*arguments).out
    assert json.loads(hexfarer(*arguments, "--json").out)["sides"] == wins


def test_a_bot_plays_its_turn_while_the_person_watches_and_can_send_nothing(table, hexfarer):
    mods = table('Side("a"), Side("b", bot="talker")')
    desk = Desk(mods, "table")
    desk.press("Space")
    assert {"Waiting for B…", "The secret of a"} <= set(desk.texts())
    desk.press("T")
    desk.wait(3)
    assert diary(desk.game) == ["a", "b", "b says 1", "stage", "round", "a"]
    assert (desk.dialog(), viewed_faction()) == (None, "a")
    assert hexfarer("replay", desk.game.save(), "--mod", *mods).code == 0


def test_a_bot_may_move_first(table):
    desk = Desk(table('Side("a", bot="talker"), Side("b")'), "table")
    assert viewed_faction() == "b"
    desk.wait(3)
    assert diary(desk.game) == ["a", "a says 1", "b"]


def test_a_bot_that_never_ends_its_turn_loses_it(table, monkeypatch):
    monkeypatch.setattr("systems.input.bot_turns.MAX_COMMANDS_IN_A_TURN", 3)
    desk = Desk(table('Side("a"), Side("b", bot="chatter")'), "table")
    desk.press("Space")
    desk.wait(4)
    assert current_side().id == "a"
    assert any("did not end its turn" in notice for notice in desk.notices())


def test_a_bot_that_returns_no_command_is_refused_in_words(table):
    desk = Desk(table('Side("a"), Side("b", bot="mute")'), "table")
    with pytest.raises(UserError, match="not a command"):
        desk.press("Space")
        desk.wait(2)


def test_the_hand_over_page_hides_everything_and_takes_no_orders(table):
    desk = Desk(table(PEOPLE), "table")
    desk.click_button("I am ready")
    desk.press("Space")
    (page,) = desk.panels()
    assert page.opaque
    assert "Next: B" in desk.texts()
    desk.press("T", "Space", "U")
    assert desk.commands == [EndTurn()]
    desk.click_button("I am ready")
    assert "The secret of b" in desk.texts()
    assert (side_at_screen().id, viewed_faction()) == ("b", "b")


def test_a_notice_waits_for_the_window_to_open_and_for_its_side_to_sit_down(table):
    desk = Desk(table(PEOPLE), "table")
    desk.wait(30)
    desk.click_button("I am ready")
    desk.press("T")
    assert desk.notices() == ["Your card is a"]
    desk.press("Space")
    desk.wait(30)
    desk.click_button("I am ready")
    assert desk.notices() == ["News for b", "Your card is b"]


def test_the_next_person_does_not_see_where_the_last_one_pointed(table):
    desk = Desk(table(PEOPLE), "table")
    desk.click_button("I am ready")
    desk.point_at(HexPos(1, 1))
    assert resource(Hover).tile == HexPos(1, 1)
    desk.press("Space")
    desk.click_button("I am ready")
    assert resource(Hover).tile is None


def test_without_the_plugin_for_sides_the_window_shows_everything_and_takes_every_sides_orders(table, mod):
    mod("", "open/rules.toml")
    opener = mod("def build(app): app.remove_plugin('sides')", "open/plugin.py").parent
    desk = Desk([*table(PEOPLE), opener], "table")
    desk.press("Space")
    desk.press("T")
    assert diary(desk.game)[-1] == "b says hello"
    assert viewed_faction() is None


def test_an_undo_ends_the_selection_only_if_it_deletes_the_selected_unit(table):
    desk = Desk(table('Side("a")'), "table")
    commands = desk.game.mod("table")
    desk.game.play(commands.Build())
    ((unit, _),) = esper.get_component(Marker)
    select_unit(unit)
    desk.game.play(commands.Say(), Undo())
    assert selected_unit() == unit
    desk.game.play(Undo(), commands.Build())
    assert esper.entity_exists(unit)
    assert selected_unit() is None


def test_nothing_can_be_undone_in_a_bots_turn(table):
    game = Game(1, table('Side("a"), Side("b", bot="talker")'))
    say = game.mod("table").Say()
    game.play(say)
    assert can_undo()
    game.play(EndTurn(), say)
    assert not can_undo()


def test_a_loaded_game_of_two_people_opens_behind_the_hand_over_page(table):
    mods = table(PEOPLE)
    desk = Desk(mods, "table")
    desk.click_button("I am ready")
    desk.press("Space")
    desk.click_button("I am ready")
    desk.game = Game.load(desk.game.save(), mods, view=UNDRAWN)
    desk.game.open_view(Settings())
    desk.do()
    assert desk.dialog().opaque
    assert "Next: B" in desk.texts()


def test_each_person_keeps_a_camera_of_their_own(table):
    desk = Desk(table('Side("a"), Side("b", home=HexPos(2, 0))'), "table")
    desk.click_button("I am ready")
    camera = resource(Camera)
    camera.x += 300
    moved = camera.x
    desk.press("Space")
    desk.click_button("I am ready")
    assert resource(Layout).pick(camera.x, camera.y) == HexPos(2, 0)
    desk.press("Space")
    desk.click_button("I am ready")
    assert camera.x == pytest.approx(moved)


def test_the_last_page_names_the_winner_and_no_hand_over_hides_it(table):
    desk = Desk(table(PEOPLE), "table")
    desk.click_button("I am ready")
    desk.game.play(desk.game.mod("table").Resign(("a",)))
    desk.wait()
    assert "Victory for B" in desk.texts()
    assert not desk.dialog().opaque
