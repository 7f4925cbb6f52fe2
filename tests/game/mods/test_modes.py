"""A mod's own modes, endings and bots, and the Settlers example."""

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
    Settings,
    ToTitle,
    UserError,
)
from components.ui.view_state import Hotspots
from game import Game
from game.cli.replay_command import replay
from game.cli.simulate_command import SimulationOptions, simulate_game
from game.saves.save_file import list_saves
from game.storage import ASSETS
from game.window import host as host_module
from game.window.dialogs import LoadGame, PageData
from game.window.host import Host
from game.window.mods_page import refresh_mods
from game.window.screens_plugin import title_page
from systems import resource, rules
from systems.core.messages import MessageQueue
from tests.support.desk import UNDRAWN, to_screen
from tests.support.stage import Stage
from tests.support.user import texts

BOTH = Settings(mods=("settlers", "herd", "harsh"), trusted=("settlers", "herd"))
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


@pytest.fixture
def undrawn(monkeypatch):
    monkeypatch.setattr(host_module, "WINDOW_PLUGINS", UNDRAWN)


def loaded(host):
    return [mod.id for mod in host.game.loaded_mods.mods]


@pytest.mark.slow
def test_a_mod_that_is_switched_on_adds_its_mode_and_is_loaded_for_no_other(undrawn, mod):
    mod('mod.requires = ["settlers"]\nsettlers.points = 3', "home/mods/short.toml")
    host = Host(BOTH.model_copy(update={"mods": (*BOTH.mods, "short")}))
    host.begin(ToTitle())
    assert {"New run", "Settlers", "Watch the herd"} <= set(texts(title_page()))
    refresh_mods()
    assert not resource(PageData).mods_error
    for mode, mods in {
        "expedition": ["harsh"],
        "sandbox": ["harsh"],
        "herd": ["herd", "harsh"],
        "settlers": ["settlers", "harsh", "short"],
    }.items():
        host.begin(NewGame(mode, "1"))
        assert (loaded(host), rules().world.is_finite) == (mods, len(mods) > 1)
    host.game.play(host.game.mod("settlers").Roll())
    host.begin(LoadGame(host.game.save()))
    assert (loaded(host), host.game.notes) == (mods, [])
    with pytest.raises(UserError, match=r'needs the mod "Settlers".*Switch that on'):
        Host(Settings()).begin(LoadGame(host.close()))


def test_a_copy_of_an_example_plays_and_a_mode_names_the_mod_that_it_needs(hexfarer):
    assert "Add --mod settlers" in hexfarer("simulate", "--mode", "settlers").err
    assert hexfarer("new-mod", "mine", "--like", "settlers").code == 0
    assert "of 1 games" in hexfarer("simulate", "--games", 1, "--mod", "mine").out


def test_a_named_mod_starts_its_mode_and_shapes_the_editor(undrawn):
    assert Game(1, ["herd"]).loaded_mods.app.mode == "herd"
    host = Host(Settings(), ["settlers"])
    host.begin(NewGame("sandbox", "1"))
    assert rules().world.radius == 2
    host.close()


@pytest.mark.parametrize(("mode", "cause"), [("title", "already"), ('"../up"', "only the letters")])
def test_a_modes_id_is_checked(mod, mode, cause):
    with pytest.raises(UserError, match=cause):
        Game(1, [mod(f'mod.modes.{mode} = "Mine"')])


def test_what_a_bot_draws_is_no_part_of_the_game_and_a_finished_game_is_not_continued(mod):
    folder = mod(DICE, "dice/plugin.py").parent
    mod('mod.modes.dice = "Dice"', "dice/rules.toml")
    game = Game(1, [folder])
    with pytest.raises(UserError, match=r"plugin.py, line \d+ returned None"):
        game.play_bot("idle")
    assert game.play_bot().text == "A hit."
    assert len(resource(MessageQueue).command_log) > 2, "the bot must not foresee the game's own dice"
    assert replay(game.save(), [folder])[1] == []
    assert [(save.caption, save.finished) for save in list_saves()] == [("Dice, A hit.", True)]


def test_the_examples_are_short():
    lines = [
        len((ASSETS / "mods" / name / "plugin.py").read_text("utf-8").splitlines()) for name in ("settlers", "herd")
    ]
    assert lines[0] <= 200 and lines[1] <= 70


@pytest.mark.slow
def test_settlers_can_be_won_and_lost_and_replays(tmp_path):
    causes = {
        simulate_game(SimulationOptions(mods=("settlers",), record=tmp_path), str(seed)).cause for seed in range(1, 7)
    }
    assert causes == {"won", "rival"}
    assert [replay(save, ["settlers"])[1] for save in tmp_path.glob("*.json")] == [[]] * 6


@pytest.mark.slow
def test_settlers_is_played_by_clicks_and_its_menu_leaves_nothing_in_the_save(window):
    stage = Stage(window, mods=["settlers"], first=NewGame("settlers", "2"))
    game, settlers = stage.host.game, stage.host.game.mod("settlers")
    corner = settlers.best_build().place

    def click(place):
        stage.click(at=to_screen(*resource(Hover).layout.point(place)))

    def buttons():
        return [spot.action for spot in resource(Hotspots).spots if type(spot.action) is tuple]

    click(corner.edges[0])
    assert (resource(Menu).subject, buttons()) == (corner.edges[0], []), "a road costs too much"
    stage.click(at=(300, 20))
    assert resource(Menu).pages == []
    click(corner)
    stage.click(*buttons())
    assert (resource(Menu).pages, resource(MessageQueue).command_log[1:]) == ([], [settlers.Build("house", corner)])
    assert corner in [place for _, (place, _) in esper.get_components(Corner, Marker)]

    game.reschedule(view=False)
    game.play_bot()
    game.reschedule(view=True)
    assert esper.get_components(Edge, Marker) and resource(Ending)
    stage.do()
    stage.click(PlayAgain())
    assert resource(Seed).text != "2" and settlers.points(0) == 0 and HexPos(0, 0) in rules().world.hexes
    stage.host.close()
