"""The player's work is saved, whatever is reloaded, fails or is killed meanwhile."""

import random
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from components import HexPos, Home, Layout, PassTurn, Site, Terrain, Turn
from components.expedition import EndDay
from components.sandbox import Fill, Grow, GrowFrontier, Paint, PlaceSite, Redo, Undo
from game import Game
from systems import Tiles, resource, rules, terrain_at
from tests.support.application import SANDBOX, Application, save_captions, saves_captioned
from tests.support.editor import components_by_hex
from tests.support.limits import autosave_every, slow_down_autosave
from tests.support.marks import slow_after
from tests.support.screen import eventually
from tests.support.stage import Stage

MOSS = 'terrain.moss = { color = "#0f0", weight = 40, tags = ["land"] }\nterrain.grass.move_cost = 5\n'
IMPORTS = "from dataclasses import *\nimport esper\nfrom components import *\nfrom systems import *\n"


def tile_count():
    return len(resource(Tiles).at)


def plugin_folder(mod, code):
    """Writes the mod "m" with this code, and returns its folder."""
    return mod(IMPORTS + code, "m/plugin.py").parent


def play_test(editor):
    """Starts an expedition on the editor's map."""
    editor.press("T")
    assert editor.mode == "expedition"


def test_a_sandbox_that_is_opened_without_its_mod_is_played_under_its_own_rules(mod):
    editor = Application([mod(MOSS)], SANDBOX)
    home = resource(Home).pos
    editor.play(Paint(home, "moss", 2))
    editor = Application(load=editor.close())
    play_test(editor)
    editor.play(EndDay())
    assert terrain_at(home) == "moss"
    assert rules().terrain["grass"].move_cost == 5


def test_paint_of_a_terrain_that_was_since_renamed_can_be_played_on(mod, hexfarer):
    editor = Application([mod(MOSS)], SANDBOX)
    home = resource(Home).pos
    editor.play(Paint(home, "moss", 2))
    mod(MOSS.replace("moss", "lichen"))
    editor.reload_mods()
    play_test(editor)
    assert terrain_at(home) == "moss"
    assert "moss" not in rules().terrain
    assert hexfarer("replay", editor.game.save()).code == 0


def test_a_map_with_flat_hexes_has_them_again_when_its_save_is_continued(hexfarer):
    hexfarer("map", "--radius", 2, "--orientation", "flat", "-o", "flat.tmx")
    save = Application(map_file="flat.tmx").game.save()
    Application(load=save)
    assert resource(Layout).orientation == "flat"
    Application(load=save, keeps_orientation=True)
    assert resource(Layout).orientation == "pointy"


def test_back_in_the_editor_a_line_that_is_taken_out_of_the_mod_is_gone(window, mod):
    stage = Stage(window, mods=[mod(MOSS)], first=SANDBOX)
    editor = stage.game
    stage.press("G", "2")
    stage.click_button("Play")
    stage.press("Escape")
    stage.click_button("Back to the editor")
    mod("")

    def has_reloaded():
        stage.poll()
        stage.do()
        return rules().terrain["grass"].move_cost == 1

    eventually(has_reloaded, "the reload")
    stage.press("Ctrl+Z")
    assert stage.game is editor
    assert tile_count() == 1


def map_of(application):
    application.game.activate()
    return components_by_hex(Terrain), components_by_hex(Site)


def rules_in(application):
    application.game.activate()
    return rules().document, rules().retired


def random_edit(editor, rng):
    editor.game.activate()
    pos = rng.choice(sorted(resource(Tiles).at) or [HexPos(0, 0)])
    terrain = rng.choice(list(rules().terrain))
    edits = [Grow(pos), GrowFrontier(), Paint(pos, terrain, 1), Paint(pos, None), Fill(pos, terrain)]
    return rng.choice([*edits, PlaceSite(pos, "ruin"), Undo(), Redo()])


def random_rules(rng):
    more = ["terrain.heath.remove = true", "terrain.forest.weight = 90", "field.moisture.scale = 5"]
    return "\n".join(line for line in (*MOSS.splitlines(), *more) if rng.random() < 0.5)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_edits_reloads_play_tests_saves_and_loads_end_as_if_it_had_never_stopped(mod, seed):
    rng = random.Random(seed)
    path = mod(MOSS)
    steady = Application([path], SANDBOX)
    interrupted = Application([path], SANDBOX)
    for _ in range(40):
        command = random_edit(steady, rng)
        steady.play(command)
        interrupted.play(command)
        (interruption,) = rng.choices(["reload", "play test", "load", "edit and load", "nothing"], [2, 1, 1, 1, 8])
        if interruption == "reload":
            path.write_text(random_rules(rng))
            steady.reload_mods()
            interrupted.reload_mods()
        elif interruption == "play test":
            play_test(interrupted)
            assert rules_in(interrupted) == rules_in(steady)
            interrupted.play(EndDay())
            interrupted.return_to_editor()
        elif interruption in ("load", "edit and load"):
            save = interrupted.game.save()
            if interruption == "edit and load":
                path.write_text(random_rules(rng))
                steady.reload_mods()
            interrupted.close()
            interrupted = Application([path], load=save)
        assert map_of(interrupted) == map_of(steady)
        assert rules_in(interrupted) == rules_in(steady)


def test_an_autosave_that_is_under_way_never_lands_on_a_later_save(monkeypatch):
    autosave_every(monkeypatch, 99)
    slow_down_autosave(monkeypatch, 0.3)
    editor = Application(first=SANDBOX)
    editor.press("G", "Ctrl+S")
    editor.game.play(GrowFrontier())
    save = editor.game.save()
    editor.wait_for_autosave()
    Game.load(save)
    assert tile_count() == 19


def test_a_game_that_only_a_mods_system_changed_is_saved_and_an_unchanged_one_is_not(mod, monkeypatch):
    autosave_every(monkeypatch, 0.01)
    folder = plugin_folder(mod, "@dataclass\nclass Count:\n    n: int = 0\ndef build(app): app.add_resource(Count())")
    assert Application([folder], SANDBOX).close() is None

    editor = Application([folder], SANDBOX)
    count_class = editor.game.mod("m").Count
    resource(count_class).n = 4
    eventually(save_captions, "the save", meanwhile=editor.poll)
    resource(count_class).n = 5
    Game.load(editor.close(), [folder])
    assert resource(count_class).n == 5


BROKEN_DISPLAYS = [
    ("app.add_tooltip(lambda pos: 1 / 0)", 'tooltip of "m"'),
    ("app.add_overlay(lambda: 5)", "plugin.py, line 7"),
    ("app.add_status(lambda: Label(5))", "status line of"),
    ("app.add_overlay(lambda: None)", "overlay of"),
    ('app.add_overlay(lambda: [Wash((3, 4), "#fff")])', "overlay of"),
    ('app.add_panel(lambda: "text")', "panel of"),
    ('app.add_system(type("Shaky", (esper.Processor,), {"process": lambda self, dt: 1 / 0})(), "render")', "Shaky"),
]


@pytest.mark.parametrize(("broken", "named"), slow_after(2, BROKEN_DISPLAYS))
def test_a_failing_display_is_dropped_and_named_and_all_else_goes_on(window, mod, broken, named):
    working = 'app.add_panel(lambda: Panel(Button(Label("Wait"), PassTurn()), "left"))'
    folder = plugin_folder(mod, f"def build(app):\n    {working}\n    {broken}")
    stage = Stage(window, mods=[folder], first=SANDBOX)
    stage.point_at(resource(Home).pos)
    assert any(named in text and "switched off" in text for text in stage.notices())

    stage.press("G", "Ctrl+S")
    assert PassTurn() in stage.actions
    eventually(save_captions, "the save", meanwhile=stage.do)
    stage.press("G")
    Game.load(stage.close())
    assert tile_count() == 19


FAILS_AT_THE_END_OF_A_TURN = """
class Failing(esper.Processor):
    def process(self, dt):
        if inbox(TurnEnded):
            raise ValueError
def build(app):
    app.add_system(Failing())
"""


def test_what_was_done_just_before_a_mods_rule_failed_is_saved_apart(mod, monkeypatch):
    autosave_every(monkeypatch, 99)
    editor = Application([plugin_folder(mod, FAILS_AT_THE_END_OF_A_TURN)], SANDBOX)
    good_save = editor.game.save()
    bytes_before = good_save.read_bytes()
    editor.play(GrowFrontier())
    editor.game.send(PassTurn())
    editor.wait()
    assert any("Play is paused" in title for title in editor.problems())
    editor.close()

    (rescued,) = saves_captioned("After a failure")
    Game.load(rescued)
    assert tile_count() == 7
    assert resource(Turn) == Turn(2)
    assert good_save.read_bytes() == bytes_before


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["SIGHUP", "SIGKILL"])
def test_the_real_window_has_saved_however_it_ends(screens, tmp_path, ending):
    screen = screens()
    screen.start("--sandbox", "--seed", 1, log=tmp_path / "log")
    screen.xdotool("key", "g")
    eventually(screen.logged)
    if ending == "SIGKILL":
        eventually(save_captions, "a save that nobody asked for")
    screen.game.send_signal(signal.Signals[ending])
    screen.game.wait()
    Game.load(saves_captioned("Sandbox")[0])
    assert tile_count() == 7


def parent_by_live_process():
    """Returns the parent's id for the id of each process that has not ended."""
    parents = {}
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            _, _, after_name = (folder / "stat").read_text().rpartition(") ")
            state, parent, *_ = after_name.split()
            if state != "Z":
                parents[int(folder.name)] = int(parent)
    return parents


def children_of(process):
    return {pid for pid, parent in parent_by_live_process().items() if parent == process.pid}


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
@pytest.mark.parametrize("ending", ["SIGTERM", "SIGKILL"])
def test_ending_simulate_ends_its_workers(ending):
    with subprocess.Popen([sys.executable, "-m", "game", "simulate", "--games", "900", "--jobs", "2"]) as simulate:
        eventually(lambda: len(children_of(simulate)) == 2, "the workers to start")
        workers = children_of(simulate)
        simulate.send_signal(signal.Signals[ending])
    eventually(lambda: workers.isdisjoint(parent_by_live_process()), "the workers to end")


def overwrite(path):
    path.write_text("something else")


@pytest.mark.parametrize("mods", slow_after(1, [[], ["wildfire"]]))
@pytest.mark.parametrize(
    "how", slow_after(1, ["played", "continued", "continued under other rules", "waiting for a play test"])
)
@pytest.mark.parametrize("harm", [Path.unlink, overwrite])
def test_a_save_that_is_deleted_or_replaced_meanwhile_is_written_again_on_quitting(mod, harm, how, mods):
    editor = Application(mods, SANDBOX)
    editor.play(Paint(resource(Home).pos, "grass", 2))
    save = editor.save()
    if how.startswith("continued"):
        editor.close()
        other_rules = [mod(MOSS)] if how == "continued under other rules" else []
        editor = Application(mods + other_rules, load=save)
    elif how == "waiting for a play test":
        play_test(editor)
    harm(save)
    editor.close()
    (written_again,) = saves_captioned("Sandbox, 19 tiles")
    assert Application(mods, load=written_again).mode == "sandbox"


def test_a_deleted_save_is_back_within_moments_even_if_nothing_happens(monkeypatch):
    autosave_every(monkeypatch, 0.01)
    editor = Application(first=SANDBOX)
    editor.play(GrowFrontier())
    save = editor.save()
    save.unlink()
    eventually(save.exists, "the save", meanwhile=editor.poll)


def contents_of_saves(folder):
    return {path: path.read_bytes() for path in folder.glob("*.json")}


@pytest.mark.slow
def test_a_save_that_is_played_without_its_mods_code_stays_as_it_was_and_so_does_its_previous_copy(tmp_path):
    game = Game(2, ["storms"])
    for _ in range(2):
        game.play(EndDay())
        original = game.save(tmp_path / "stormy.json")
    before = contents_of_saves(tmp_path)
    assert len(before) == 2

    game = Game.load(original)
    for _ in range(2):
        game.play(EndDay())
        continued = game.save()
    assert contents_of_saves(tmp_path) == before
    assert Game.load(continued).save() == continued
