"""A mod's own modes, endings and bots, and the Settlers example."""

import ast
import json

import esper
import pytest

from components import (
    Corner,
    Edge,
    Ending,
    HexPos,
    Hover,
    Marker,
    Menu,
    NewGame,
    PlayAgain,
    Seed,
    UserError,
)
from game import Game
from systems import resource, rules
from tests.support.application import Application
from tests.support.mod_loading import ASSETS, mods_in
from tests.support.saves import saves_page_rows
from tests.support.stage import Stage
from tests.support.user import commands_taken, to_screen

DICE = """
from dataclasses import dataclass
import esper
from components import *
from systems import *
@dataclass(frozen=True)
class Guess(Command):
    number: int
class Dice(esper.Processor):
    def process(self, dt):
        for guess in inbox(Guess):
            if guess.number == stream("dice").randrange(20):
                set_resource(Ending("won", "A hit."))
def build(app):
    app.add_system(Dice())
    app.add_bot("guesser", lambda: Guess(stream("dice").randrange(20)) if resource(Turn) else None)
    app.add_bot("idle", lambda: None)
"""


@pytest.mark.slow
def test_a_mod_that_is_switched_on_adds_its_mode_and_is_loaded_for_no_other(mod):
    mod('mod.requires = ["settlers"]\nsettlers.points = 3', "home/mods/short.toml")
    mod('mods = ["settlers", "herd", "harsh", "short"]\ntrusted = ["settlers", "herd"]', "home/settings.toml")
    program = Application()
    assert {"New run", "Settlers", "Watch the herd"} <= set(program.texts())
    assert not program.mods_page_error()

    mods_by_mode = {
        "expedition": ["harsh"],
        "sandbox": ["harsh"],
        "herd": ["herd", "harsh"],
        "settlers": ["settlers", "harsh", "short"],
    }
    for mode, mods in mods_by_mode.items():
        program.begin(NewGame(mode, "1"))
        assert mods_in(program.game) == mods
        assert rules().world.is_finite == (mode in ("herd", "settlers"))

    program.game.play(program.game.mod("settlers").Roll())
    program.load(program.game.save())
    assert mods_in(program.game) == mods_by_mode["settlers"]
    assert program.game.notes == []

    save = program.close()
    mod("", "home/settings.toml")
    with pytest.raises(UserError, match=r'needs the mod "Settlers".*Switch that on'):
        Application(load=save)


def test_a_copy_of_an_example_plays_and_a_mode_names_the_mod_that_it_needs(hexfarer):
    assert "Add --mod settlers" in hexfarer("simulate", "--mode", "settlers").err
    assert hexfarer("new-mod", "mine", "--like", "settlers").code == 0
    assert "of 1 games" in hexfarer("simulate", "--games", 1, "--mod", "mine").out


def test_a_named_mod_starts_its_mode_and_shapes_the_editor():
    assert Game(1, ["herd"]).save().name.startswith("herd-")
    program = Application(["settlers"], NewGame("sandbox", "1"))
    assert rules().world.radius == 2
    program.close()


@pytest.mark.parametrize(("mode", "cause"), [("title", "already"), ('"../up"', "only the letters")])
def test_a_modes_id_is_checked(mod, mode, cause):
    with pytest.raises(UserError, match=cause):
        Game(1, [mod(f'mod.modes.{mode} = "Mine"')])


def test_what_a_bot_draws_is_no_part_of_the_game_and_a_finished_game_is_not_continued(mod, hexfarer):
    folder = mod(DICE, "dice/plugin.py").parent
    mod('mod.modes.dice = "Dice"', "dice/rules.toml")
    game = Game(1, [folder])
    with pytest.raises(UserError, match=r"plugin.py, line \d+ returned None"):
        game.play_bot("idle")
    assert game.play_bot().text == "A hit."
    assert len(commands_taken()) > 1, "the bot must not foresee the game's own dice"
    assert hexfarer("replay", game.save(), "--mod", folder).code == 0
    assert saves_page_rows() == [("Dice, A hit.", True)]


def test_the_examples_are_short():
    lines = [
        len((ASSETS / "mods" / name / "plugin.py").read_text("utf-8").splitlines()) for name in ("settlers", "herd")
    ]
    assert lines[0] <= 200 and lines[1] <= 70


def is_logic(node):
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    is_import = isinstance(node, ast.Import | ast.ImportFrom)
    return isinstance(node, ast.stmt) and not (is_docstring or is_import)


def test_all_the_files_of_settlers_together_have_at_most_200_statements():
    source = "".join(path.read_text("utf-8") for path in (ASSETS / "mods/settlers").glob("*.py"))
    assert sum(map(is_logic, ast.walk(ast.parse(source)))) <= 200


@pytest.mark.slow
def test_settlers_can_be_won_and_lost_and_replays(hexfarer, tmp_path):
    result = hexfarer("simulate", "--mod", "settlers", "--games", 6, "--jobs", 1, "--record", "games", "--json")
    report = json.loads(result.out)
    assert report["wins"] > 0
    assert list(report["defeats"]) == ["rival"]
    saves = (tmp_path / "games").glob("*.json")
    assert [hexfarer("replay", save, "--mod", "settlers").code for save in saves] == [0] * 6


@pytest.mark.slow
def test_settlers_is_played_by_clicks_and_its_menu_leaves_nothing_in_the_save(window):
    stage = Stage(window, mods=["settlers"], first=NewGame("settlers", "2"))
    game = stage.host.game
    settlers = stage.host.game.mod("settlers")
    corner = settlers.best_build().place

    def click(place):
        stage.click(at=to_screen(*resource(Hover).layout.point(place)))

    def buttons():
        return [action for action in stage.actions if type(action) is tuple]

    click(corner.edges[0])
    assert resource(Menu).subject == corner.edges[0]
    assert buttons() == [], "a road costs too much"
    stage.click(at=(300, 20))
    assert resource(Menu).pages == []
    click(corner)
    stage.click(*buttons())
    assert resource(Menu).pages == []
    assert commands_taken() == [settlers.Build("house", corner)]
    assert corner in [place for _, (place, _) in esper.get_components(Corner, Marker)]

    # The rest of the game is played without the view, since drawing every frame is slow.
    game.reschedule(view=False)
    game.play_bot()
    game.reschedule(view=True)
    assert esper.get_components(Edge, Marker)
    assert resource(Ending)
    stage.do()
    stage.click(PlayAgain())
    assert resource(Seed).text != "2"
    assert settlers.points(0) == 0
    assert HexPos(0, 0) in rules().world.hexes
    stage.host.close()
