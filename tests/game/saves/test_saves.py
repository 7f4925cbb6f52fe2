import errno
import json
import os
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

import esper
import pytest

from components import HexPos, PassTurn
from components.errors import UserError
from components.expedition.run_state import Company, Encounter, Ending, Stores, Today
from components.messages import ReloadRules
from components.playtest import Playtest
from components.ui.settings import Settings
from components.ui.view_state import Notices
from components.world.editing import Grow, GrowFrontier, Paint
from game import Game
from game.cli.replay import replay
from game.mods.loading import load
from game.saves import save_file
from game.saves.save_file import previous_of, read_save, to_bytes
from game.storage.folders import BUNDLED_MODS
from game.window.session import Session
from systems import has_resource, resource, rules, terrain_at
from systems.core.tiles import Tiles
from tests.support.desk import UNDRAWN
from tests.support.screen import eventually

LEGEND = {"f": "forest", "m": "moss", "c": "cinders"}
ORIGIN = HexPos(0, 0)


def written(game):
    return to_bytes(game.snapshot())


@pytest.mark.parametrize("seed", range(8))
def test_after_random_commands_saving_loading_and_replaying_agree(mod, tmp_path, seed):
    rng, mods = random.Random(seed), ["wildfire", "seasons"]
    edits = [
        load([*mods, mod(text)]).rules.document
        for text in ("terrain.grass.flammability = 0.9", "terrain.heath.remove = true")
    ]
    steady, interrupted = Game(seed, mods, "sandbox"), Game(seed, mods, "sandbox")
    ignite = steady.mod("wildfire").Ignite
    for _ in range(60):
        steady.activate()
        pos = rng.choice(sorted(resource(Tiles).at))
        choices = [
            Grow(pos),
            Paint(pos, "forest"),
            ignite(pos),
            PassTurn(),
            GrowFrontier(),
            ReloadRules(rng.choice(edits)),
        ]
        (command,) = rng.choices(choices, [5, 4, 6, 8, 1, 1])
        steady.play(command)
        interrupted.play(command)
        if rng.random() < 0.08:
            # Naming the mods lays their files over the save again, which is a command in both games.
            interrupted = Game.load(interrupted.save(tmp_path / "game.json"), mods)
            if len(interrupted.snapshot().commands) > len(steady.snapshot().commands):
                steady.play(ReloadRules(interrupted.loadout.rules.document))
    assert written(interrupted) == written(steady)
    assert replay(interrupted.save(tmp_path / "game.json"), mods)[1] == []


EVERY_KIND = """
from collections import Counter, deque
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple
import esper, numpy
from components import HexPos, Start
from systems import inbox

class Mood(Enum):
    CALM = object()
class Pair(NamedTuple):
    left: int
    right: str
@dataclass
class Bag:
    things: object
    friend: int = 0
def things():
    return [1.0, -0.0, float("inf"), 10**30, "é\\ud800", None, True, (1, [2]), {HexPos(1, -2): {"type": "x", "hex": 1}},
            {HexPos(0, 1)}, {"b", "a"}, set(), frozenset([1]), Mood.CALM, Pair(1, "r"),
            Counter(a=2), deque([1], 3), Bag(())]
class Maker(esper.Processor):
    def process(self, dt):
        if inbox(Start):
            esper.delete_entity(esper.create_entity())
            esper.create_entity(Bag(things(), friend=esper.create_entity(Bag(numpy.int64(4)))))
            esper.delete_entity(esper.create_entity())
def build(app):
    app.add_system(Maker())
"""


def test_components_come_back_exactly_and_entities_keep_their_ids(mod, tmp_path):
    folder = mod(EVERY_KIND, "m/plugin.py").parent
    game = Game(1, [folder], "sandbox")
    save, next_id, code = game.save(tmp_path / "s.json"), esper.create_entity(), game.mod("m")
    Game.load(save, [folder])
    (friend_id, friend), (_, bag) = sorted(esper.get_component(code.Bag))
    assert (bag.things, bag.friend, friend.things) == (code.things(), friend_id, 4)
    assert list(map(type, bag.things)) == list(map(type, code.things()))
    assert esper.create_entity() == next_id


def test_a_component_that_cannot_be_saved_is_named(mod, tmp_path):
    game = Game(1, [mod(EVERY_KIND.replace("numpy.int64(4)", "print"), "m/plugin.py").parent], "sandbox")
    with pytest.raises(UserError, match=r"m\.Bag: a builtin_function_or_method cannot be saved"):
        game.save(tmp_path / "s.json")


@pytest.mark.parametrize(
    ("edit", "note", "bags"),
    [
        (("    friend: int = 0", "    friend: int = 0\n    more: int = 5"), "has changed", 2),
        (("    friend: int = 0", "    pal: int = 0"), "left out: m.Bag.friend", 2),
        (("    things: object", "    things: object\n    needed: int"), "kept as they are: 2 m.Bag", 0),
    ],
)
def test_a_save_opens_after_a_components_fields_changed(mod, tmp_path, edit, note, bags):
    folder = mod(EVERY_KIND, "m/plugin.py").parent
    save = Game(1, [folder], "sandbox").save(tmp_path / "s.json")
    mod(EVERY_KIND.replace(*edit), "m/plugin.py")
    game = Game.load(save, [folder])
    assert note in " ".join(game.notes)
    assert len(esper.get_component(game.mod("m").Bag)) == bags


def test_an_absent_mods_code_does_not_run_and_its_data_is_written_back(tmp_path):
    folder = shutil.copytree(BUNDLED_MODS / "wildfire", tmp_path / "blaze")
    game = Game.from_picture("f", LEGEND, [folder])
    game.play(game.mod("blaze").Ignite(ORIGIN))
    save, before = game.save(tmp_path / "s.json"), written(game)
    away = folder.rename(tmp_path / "away")
    without = Game.load(save)
    assert [note[:29] for note in without.notes] == [
        "No running code reads these, ",
        'The mod "Wildfire" is not loa',
        "These pictures are missing, s",
    ]
    assert written(without) == before
    without.play(PassTurn(), PassTurn(), PassTurn())
    assert without.picture(LEGEND) == "f"
    again = Game.load(without.save(), [away.rename(folder)])
    again.play(PassTurn(), PassTurn())
    assert (again.picture(LEGEND), again.notes) == ("c", [])


@pytest.mark.parametrize(
    "edit", ['terrain.lichen.color = "#0f0"', 'mod.replaces = ["terrain"]\nterrain.lichen.color = "#0f0"']
)
def test_a_save_opens_whole_after_its_terrain_was_renamed(mod, tmp_path, edit):
    path = mod('terrain.moss = { color = "#0f0", move_cost = 4 }')
    save = Game.from_picture("m f", LEGEND, [path]).save(tmp_path / "s.json")
    game = Game.load(save, [mod(edit)])
    assert "terrain." in game.notes[0]
    game = Game.load(game.save())
    assert (game.picture(LEGEND), rules().terrain[terrain_at(ORIGIN)].move_cost) == ("m f", 4)
    assert "lichen" in rules().terrain
    assert replay(save)[1] == []


def test_a_mod_that_removes_something_can_be_named_again_on_continuing(mod, tmp_path):
    path = mod("terrain.swamp.remove = true")
    assert Game.load(Game(1, [path], "sandbox").save(tmp_path / "s.json"), [path]).notes == []


@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        (lambda data: data[: len(data) // 2], "is damaged"),
        (lambda data: b"", "is damaged"),
        (lambda data: data.replace(b'"grass"', b'"gross"'), "checksum"),
        (lambda data: data.replace(b'"version":1', b'"version":2'), "newer Hexfarer"),
        (lambda data: b"\xff" + data, "UTF-8"),
        (lambda data: b"[1]", "not a Hexfarer save"),
        (lambda data: b"[" * 100_000, "is damaged"),
        (lambda data: data + b" " * 500_000, "over the limit"),
    ],
)
def test_a_bad_save_is_refused_and_kept_and_the_previous_one_is_offered(tmp_path, hexfarer, monkeypatch, harm, cause):
    monkeypatch.setattr(save_file, "MOST_SAVE_BYTES", 500_000)
    game = Game(1, mode="sandbox")
    game.save(tmp_path / "s.json")
    game.play(GrowFrontier())
    save = game.save()
    save.write_bytes(bad := harm(save.read_bytes()))
    result = hexfarer("--load", save)
    assert result.code == 1
    assert cause in result.err
    assert f"--load {previous_of(save)}" in result.err
    older = Game.load(previous_of(save))
    assert {older.save(), game.save()}.isdisjoint({save, previous_of(save)})
    assert save.read_bytes() == bad


def test_a_save_that_an_editor_reformatted_opens(tmp_path):
    game = Game("é", mode="sandbox")
    save = game.save(tmp_path / "s.json")
    save.write_text(json.dumps(json.loads(save.read_text()), indent=2, ensure_ascii=False), "utf-8-sig", newline="\r\n")
    assert written(Game.load(save)) == written(game)


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
def test_a_disk_that_refuses_is_reported_and_the_game_goes_on(monkeypatch, code):
    game = Game(1, mode="sandbox", view=UNDRAWN)
    save = game.save()
    good, host = save.read_bytes(), Session(game, Settings(), [])

    def refuse(descriptor):
        raise OSError(code, os.strerror(code))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", refuse)
        game.send(GrowFrontier())
        problems = eventually(lambda: host.frame(61) or resource(Notices).problems)
        assert os.strerror(code) in str(problems)
    assert (save.read_bytes(), len(resource(Tiles).at)) == (good, 7)
    eventually(lambda: host.frame(61) or not resource(Notices).problems)
    host.close()  # Another save may be under way, with its temporary files.
    assert sorted(save.parent.iterdir()) == [save, previous_of(save)]
    assert len(read_save(save).state.tiles.q) == 7


SAVING_FOR_EVER = """
import os, sys
from game import Game
from components import PassTurn
game = Game.load(sys.argv[1])
for _ in sys.stdin:
    if child := os.fork():
        os.waitpid(child, 0)
        print("dead", flush=True)
        continue
    game = Game.load(sys.argv[1])
    snapshot = game.snapshot()
    print(os.getpid(), flush=True)
    while True:
        game.slot.write(snapshot)
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it forks, to start quickly")
def test_killing_the_process_while_it_saves_always_leaves_a_good_save(tmp_path):
    game = Game(1, mode="sandbox")
    game.play(*[GrowFrontier()] * 6)
    game.save(tmp_path / "s.json")
    save, rng = game.save(), random.Random(0)
    with subprocess.Popen(
        [sys.executable, "-c", SAVING_FOR_EVER, save], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as saver:
        for _ in range(40):
            print(file=saver.stdin, flush=True)
            child = int(saver.stdout.readline())
            time.sleep(rng.uniform(0, 0.03))
            os.kill(child, 9)
            assert saver.stdout.readline() == "dead\n"
            assert len(read_save(save).state.tiles.q) == len(read_save(previous_of(save)).state.tiles.q) == 127
    assert list(tmp_path.glob(".hexfarer-*")), "no kill came in the middle of a write"


def test_replay_needs_the_code_and_says_where_the_games_part(tmp_path, hexfarer):
    folder = shutil.copytree(BUNDLED_MODS / "wildfire", tmp_path / "blaze")
    game = Game.from_picture("f", LEGEND, [folder])
    game.play(game.mod("blaze").Ignite(ORIGIN), PassTurn(), PassTurn())
    save = game.save(tmp_path / "s.json")
    assert hexfarer("replay", save, "--mod", folder).out == "5 commands reach the saved state.\n"
    assert "name the mod with --mod" in hexfarer("replay", save).err
    code = folder / "plugin.py"
    code.write_text(code.read_text().replace("turns >= rule.turns", "turns > rule.turns"))
    result = hexfarer("replay", save, "--mod", folder)
    assert result.code == 1
    assert "part at command 5 of 5: PassTurn()" in result.err
    assert 'Tile 0, 0: "cinders" in the save, "forest" in the replay.' in result.err


def test_quitting_the_real_window_saves_and_the_save_continues(screens, tmp_path, home):
    screen = screens()
    screen.start("--sandbox", "--mod", "classic", "--seed", 1, log=tmp_path / "log")
    screen.xdotool("key", "g")
    eventually(screen.logged)
    screen.game.terminate()
    assert screen.game.wait() == 0
    (save,) = (home / "saves").iterdir()
    assert f"--load {save} --mod classic" in (tmp_path / "log").read_text()
    Game.load(save)
    assert len(resource(Tiles).at) == 7


@pytest.mark.parametrize(
    ("first", "then", "kept"), [([], ["mars"], True), (["mars"], ["mars"], False), ([], [], False)]
)
def test_trying_a_mod_on_a_save_leaves_that_save_as_it_was(first, then, kept):
    with Game(3, first, "sandbox") as game:
        path = game.save()
    before = path.read_bytes()
    with Game.load(path, then) as game:
        game.send(PassTurn())
        game.settle()
        assert (game.save() != path) == kept
    assert (path.read_bytes() == before) == kept


def test_a_version_1_save_opens_whole_in_mid_fight_and_plays_to_an_end(tmp_path):
    """Users hold files like this one, so it is never made again."""
    with Game.load(shutil.copy(Path(__file__).parent / "version-1.json", tmp_path)) as game:
        assert game.notes == []
        assert (resource(Today).day, resource(Encounter).foe, resource(Stores).items) == (6, "wolf", ["waterskin"])
        assert [hero.health for hero in resource(Company).heroes] == [9, 8, 3]
        bot = resource(Playtest).bots["beeline"]()
        for _ in range(1000):
            if not has_resource(Ending):
                game.play(bot())
        assert has_resource(Ending)
