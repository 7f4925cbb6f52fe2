"""The player's work is saved, whatever is reloaded, fails or is killed meanwhile."""

import random
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from components import HexPos, Home, NewGame, PassTurn, Settings, Turn
from components.expedition import EndDay
from components.sandbox import Fill, Grow, GrowFrontier, Paint, PlaceSite, Redo, Undo
from components.ui.input import PointerMoved
from components.ui.view_state import Playback
from components.ui.widgets import PlayMap
from game import Game
from game.cli.replay_command import replay
from game.saves.save_file import list_saves, serialize_save
from game.window import autosave, host
from game.window.dialogs import BackToEditor, LoadGame, OpenMap
from game.window.host import Host
from systems import Tiles, resource, rules, terrain_at
from systems.generation.generation_plugin import tiles_as_drawn_map
from tests.support.desk import UNDRAWN, notices
from tests.support.marks import slow_after
from tests.support.screen import eventually
from tests.support.stage import Stage

MOSS = 'terrain.moss = { color = "#0f0", weight = 40, tags = ["land"] }\nterrain.grass.move_cost = 5\n'
PRELUDE = "from dataclasses import *\nimport esper\nfrom components import *\nfrom systems import *\n"


class Editor:
    """The whole program without a renderer. By default it starts in the map editor."""

    def __init__(self, mods=(), first=None):
        self.host = Host(Settings(), list(map(str, mods)))
        self.host.begin(first or NewGame("sandbox", "3"))
        self.play()

    def play(self, *commands):
        self.host.game.play(*commands)
        self.host.frame(0)

    def play_test(self):
        self.host.game.activate()
        self.host.begin(PlayMap(tiles_as_drawn_map()))

    def reload(self):
        for _ in range(3):
            self.host.session.reloader.look_for_changes()
        self.play()

    def world(self):
        self.host.game.activate()
        tiles = tiles_as_drawn_map()
        return sorted(tiles.tiles), sorted(tiles.sites), rules().document, rules().retired


@pytest.fixture
def undrawn(monkeypatch):
    monkeypatch.setattr(host, "WINDOW_PLUGINS", UNDRAWN)


def test_a_sandbox_that_is_opened_without_its_mod_is_played_under_its_own_rules(undrawn, mod):
    editor = Editor([mod(MOSS)])
    home = resource(Home).pos
    editor.play(Paint(home, "moss", 2))
    editor = Editor(first=LoadGame(editor.host.close()))
    editor.play_test()
    editor.play(EndDay())
    assert (editor.host.game.loaded_mods.app.mode, terrain_at(home)) == ("expedition", "moss")
    assert rules().terrain["grass"].move_cost == 5


def test_paint_of_a_terrain_that_was_since_renamed_can_be_played_on(undrawn, mod):
    editor = Editor([mod(MOSS)])
    home = resource(Home).pos
    editor.play(Paint(home, "moss", 2))
    mod(MOSS.replace("moss", "lichen"))
    editor.reload()
    editor.play_test()
    assert (terrain_at(home), "moss" in rules().terrain) == ("moss", False)
    assert replay(editor.host.game.save())[1] == []


def test_a_map_with_flat_hexes_has_them_again_when_its_save_is_continued(undrawn, hexfarer):
    hexfarer("map", "--radius", 2, "--orientation", "flat", "-o", "flat.tmx")
    save = Editor(first=OpenMap(Path("flat.tmx"))).host.game.save()
    found = [Editor(first=LoadGame(save, turns)).host.settings.orientation for turns in (True, False)]
    assert found == ["flat", "pointy"]


def test_back_in_the_editor_a_line_that_is_taken_out_of_the_mod_is_gone(window, mod):
    stage = Stage(window, mods=[mod(MOSS)], first=NewGame("sandbox", "3"))
    editor = stage.host.game
    stage.press("G", "2")
    stage.click("play")
    stage.press("Escape")
    stage.click(BackToEditor())
    mod("")
    eventually(lambda: stage.host.poll() or stage.do() or rules().terrain["grass"].move_cost == 1, "the reload")
    stage.press("Ctrl+Z")
    assert (stage.host.game is editor, len(resource(Tiles).at)) == (True, 1)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_edits_reloads_play_tests_saves_and_loads_end_as_if_it_had_never_stopped(undrawn, mod, seed):
    rng, path = random.Random(seed), mod(MOSS)
    lines = [
        *MOSS.splitlines(),
        "terrain.heath.remove = true",
        "terrain.forest.weight = 90",
        "field.moisture.scale = 5",
    ]
    steady, interrupted = Editor([path]), Editor([path])
    for _ in range(40):
        tiles = steady.world()[0]
        pos, terrain = rng.choice(tiles)[0] if tiles else HexPos(0, 0), rng.choice(list(rules().terrain))
        edits = [Grow(pos), GrowFrontier(), Paint(pos, terrain, 1), Paint(pos, None), Fill(pos, terrain)]
        command = rng.choice([*edits, PlaceSite(pos, "ruin"), Undo(), Redo()])
        steady.play(command)
        interrupted.play(command)
        (what,) = rng.choices(["reload", "play test", "load", "edit and load", "nothing"], [2, 1, 1, 1, 8])
        save = interrupted.host.game.save() if "load" in what.split() else None
        if what in ("reload", "edit and load"):
            path.write_text("\n".join(line for line in lines if rng.random() < 0.5))
            steady.reload()
        if save:
            interrupted.host.close()
            interrupted = Editor([path], LoadGame(save))
        elif what == "reload":
            interrupted.reload()
        elif what == "play test":
            interrupted.play_test()
            assert (rules().document, rules().retired) == steady.world()[2:]
            interrupted.play(EndDay())
            interrupted.host.begin(BackToEditor())
        assert interrupted.world() == steady.world()


def test_an_autosave_that_is_under_way_never_lands_on_a_later_save(undrawn, monkeypatch):
    editor = Editor()
    monkeypatch.setattr(autosave, "serialize_save", lambda save: time.sleep(0.3) or serialize_save(save))
    editor.host.session.autosave._is_forced = True
    editor.play(GrowFrontier())
    editor.host.game.play(GrowFrontier())
    save = editor.host.game.save()
    editor.host.session.autosave.wait()
    Game.load(save)
    assert len(resource(Tiles).at) == 19


def test_a_game_that_only_a_mods_system_changed_is_saved_and_an_unchanged_one_is_not(undrawn, mod, monkeypatch):
    code = "@dataclass\nclass Count:\n    n: int = 0\ndef build(app): app.add_resource(Count())"
    monkeypatch.setattr(autosave, "SECONDS_BETWEEN", 0.01)
    folder = mod(PRELUDE + code, "m/plugin.py").parent
    assert Editor([folder]).host.close() is None
    editor = Editor([folder])
    count = editor.host.game.mod("m").Count
    resource(count).n = 4
    eventually(lambda: editor.host.poll() or editor.host.game.slot.path.exists(), "the save")
    resource(count).n = 5
    Game.load(editor.host.close(), [folder])
    assert resource(count).n == 5


@pytest.mark.parametrize(
    ("broken", "named"),
    slow_after(
        2,
        [
            ("app.add_tooltip(lambda pos: 1 / 0)", 'tooltip of "m"'),
            ("app.add_overlay(lambda: 5)", "plugin.py, line 7"),
            ("app.add_status(lambda: Label(5))", "status line of"),
            ("app.add_overlay(lambda: None)", "overlay of"),
            ('app.add_overlay(lambda: [Wash((3, 4), "#fff")])', "overlay of"),
            ('app.add_panel(lambda: "text")', "panel of"),
            (
                'app.add_system(type("Shaky", (esper.Processor,), {"process": lambda self, dt: 1 / 0})(), "render")',
                "Shaky",
            ),
        ],
    ),
)
def test_a_failing_display_is_dropped_and_named_and_all_else_goes_on(window, mod, broken, named):
    sound = 'app.add_panel(lambda: Panel(Button(Label("Wait"), PassTurn()), "left"))'
    folder = mod(f"{PRELUDE}def build(app):\n    {sound}\n    {broken}", "m/plugin.py").parent
    stage = Stage(window, mods=[folder], first=NewGame("sandbox", "3"))
    stage.do(PointerMoved(*stage.point_of(resource(Home).pos)), dt=0.01)
    assert any(named in text and "switched off" in text for text in notices().short_lived)
    stage.press("G", "Ctrl+S")
    assert PassTurn() in stage.actions
    eventually(lambda: stage.do() or list_saves(), "the save")
    stage.press("G")
    Game.load(stage.host.close())
    assert len(resource(Tiles).at) == 19


def test_what_was_done_just_before_a_mods_rule_failed_is_saved_apart(undrawn, mod, monkeypatch):
    monkeypatch.setattr(autosave, "SECONDS_BETWEEN", 99)
    code = "class S(esper.Processor):\n    def process(self, dt): inbox(TurnEnded) and 1 / 0\n"
    editor = Editor([mod(f"{PRELUDE}{code}def build(app): app.add_system(S())", "m/plugin.py").parent])
    good = editor.host.game.save()
    before = good.read_bytes()
    editor.play(GrowFrontier())
    editor.host.game.send(PassTurn())
    eventually(lambda: editor.host.frame(0) or resource(Playback).halted)
    editor.host.close()
    (rescued,) = (entry for entry in list_saves() if entry.caption.startswith("After a failure"))
    Game.load(rescued.path)
    assert (len(resource(Tiles).at), good.read_bytes()) == (7, before)
    assert resource(Turn) == Turn(2)


@pytest.mark.slow
@pytest.mark.parametrize("ending", [signal.SIGHUP, signal.SIGKILL])
def test_the_real_window_has_saved_however_it_ends(screens, tmp_path, home, ending):
    screen = screens()
    screen.start("--sandbox", "--seed", 1, log=tmp_path / "log")
    screen.xdotool("key", "g")
    eventually(screen.logged)
    if ending == signal.SIGKILL:
        eventually(list_saves, "a save that nobody asked for")
    screen.game.send_signal(ending)
    screen.game.wait()
    Game.load(list_saves()[0].path)
    assert len(resource(Tiles).at) == 7


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_ending_simulate_ends_its_workers(ending):
    with subprocess.Popen([sys.executable, "-m", "game", "simulate", "--games", "900", "--jobs", "2"]) as parent:

        def state_and_parent_by_pid():
            found = {}
            for path in Path("/proc").glob("[0-9]*"):
                with suppress(OSError):
                    found[int(path.name)] = (path / "stat").read_text().rpartition(") ")[2].split()[:2]
            return found

        workers = eventually(
            lambda: (
                len(found := [pid for pid, (_, of) in state_and_parent_by_pid().items() if int(of) == parent.pid]) == 2
                and found
            )
        )
        parent.send_signal(ending)
    eventually(lambda: all(state_and_parent_by_pid().get(pid, "Z")[0] == "Z" for pid in workers), "the workers to end")


@pytest.mark.parametrize("mods", [[], pytest.param(["wildfire"], marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    "how", slow_after(1, ["played", "continued", "continued under other rules", "waiting for a play test"])
)
@pytest.mark.parametrize("harm", [Path.unlink, lambda path: path.write_text("something else")])
def test_a_save_that_is_deleted_or_replaced_meanwhile_is_written_again_on_quitting(undrawn, mod, harm, how, mods):
    editor = Editor(mods)
    editor.play(Paint(resource(Home).pos, "grass", 2))
    save = editor.host.session.save()
    if how.startswith("continued"):
        editor.host.close()
        editor = Editor([*mods, mod(MOSS)] if "rules" in how else mods, LoadGame(save))
    elif how == "waiting for a play test":
        editor.play_test()
    harm(save)
    editor.host.close()
    (again,) = (entry for entry in list_saves() if entry.caption == "Sandbox, 19 tiles")
    assert Game.load(again.path).loaded_mods.app.mode == "sandbox"


def test_a_deleted_save_is_back_within_moments_even_if_nothing_happens(undrawn, monkeypatch):
    monkeypatch.setattr(autosave, "SECONDS_BETWEEN", 0.01)
    editor = Editor()
    editor.play(GrowFrontier())
    save = editor.host.session.save()
    save.unlink()
    eventually(lambda: editor.host.poll() or save.exists(), "the save")


@pytest.mark.slow
def test_a_save_that_is_played_without_its_mods_code_stays_as_it_was_and_so_does_its_previous_copy(tmp_path):
    game = Game(2, ["storms"])
    for _ in range(2):
        game.play(EndDay())
        opened = game.save(tmp_path / "stormy.json")
    before = {path: path.read_bytes() for path in tmp_path.glob("*.json")}
    assert len(before) == 2
    game = Game.load(opened)
    for _ in range(2):
        game.play(EndDay())
        continued = game.save()
    assert {path: path.read_bytes() for path in tmp_path.glob("*.json")} == before
    assert Game.load(continued).save() == continued
