"""Saving, loading and replaying, also after a mod has changed or the file was damaged."""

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

from components import HexPos, PassTurn, Settings, UserError
from components.expedition import EndDay, WalkTo
from components.messages import LayTiles, ReloadRules
from components.sandbox import Fill, Grow, GrowFrontier, Paint, Undo
from components.ui.view_state import Notices
from game import Game
from game.cli.replay_command import replay
from game.mods.loading import load_mods
from game.saves import command_log, packing, save_file
from game.saves.save_file import previous_save_path, read_save, serialize_save
from game.storage import ASSETS
from game.window import autosave
from game.window.session import Session
from systems import resource, rules, terrain_at
from systems.core.messages import MessageQueue
from systems.core.tiles import Tiles
from systems.expedition import next_beacon
from tests.support.desk import UNDRAWN
from tests.support.marks import slow_after
from tests.support.screen import eventually

RELEASED_MODS = Path(__file__).parent / "release-0.1.0/mods"
LEGEND = {"f": "forest", "m": "moss", "c": "cinders"}
ORIGIN = HexPos(0, 0)


def save_bytes(game):
    return serialize_save(game.snapshot())


@pytest.mark.parametrize("seed", slow_after(1, range(8)))
def test_after_random_commands_saving_loading_and_replaying_agree(mod, tmp_path, seed):
    rng, mods = random.Random(seed), ["wildfire", "seasons"]
    edits = [
        load_mods([*mods, mod(text)]).rules.document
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
            # Loading with the mods may reload their rules. That is a logged command, so the other game must repeat it.
            interrupted = Game.load(interrupted.save(tmp_path / "game.json"), mods)
            if len(interrupted.snapshot().log.commands) > len(steady.snapshot().log.commands):
                steady.play(ReloadRules(interrupted.loaded_mods.rules.document))
    assert save_bytes(interrupted) == save_bytes(steady)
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


PURSE = """
from dataclasses import dataclass
from components import saved_as
@dataclass
class Purse:
    coins: int = 0
def build(app): app.add_resource(Purse())
"""


@pytest.mark.parametrize(
    ("edits", "note", "found"),
    [
        ({"int = 0": "int = 0\n    more: int = 5"}, "has changed", {"coins": 17, "more": 5}),
        ({"coins": "gold", "@data": '@saved_as("Purse", gold="coins")\n@data'}, "has changed", {"gold": 17}),
        ({"Purse": "Bag", "@data": '@saved_as("Purse")\n@data'}, "has changed", {"coins": 17}),
        ({"int = 0": 'str = ""'}, "converted to their new types: m.Purse.coins", {"coins": "17"}),
        ({"coins": "gold"}, "kept aside: m.Purse.coins", {"gold": 0}),
        ({"int = 0": "tuple[int, ...] = ()"}, "kept aside: m.Purse.coins", {"coins": ()}),
        ({"Purse": "Bag"}, "kept as they are: 1 m.Purse", {"coins": 0}),
        (
            {"    coins": "    needed: int\n    coins", "Purse()": "Purse(1)"},
            "as they are: 1 m.Purse",
            {"needed": 1, "coins": 0},
        ),
    ],
)
def test_a_changed_class_is_migrated_converted_or_kept_aside_and_nothing_is_lost(mod, tmp_path, edits, note, found):
    folder, code = mod(PURSE, "m/plugin.py").parent, PURSE
    game = Game(1, [folder], "sandbox")
    resource(game.mod("m").Purse).coins = 17
    save = game.save(tmp_path / "s.json")
    before = save.read_bytes()
    for old, new in edits.items():
        code = code.replace(old, new)
    game = Game.load(save, [mod(code, "m/plugin.py").parent])
    assert note in " ".join(game.notes)
    assert vars(resource(getattr(game.mod("m"), edits.get("Purse", "Purse")))) == found
    game.play(PassTurn())
    later = Game.load(game.save(), [folder]).save()
    assert save.read_bytes() == before
    assert resource(Game.load(later, [mod(PURSE, "m/plugin.py").parent]).mod("m").Purse).coins == 17


def test_a_value_that_was_set_aside_never_replaces_a_newer_one(mod):
    game = Game(1, [mod(PURSE, "m/plugin.py").parent], "sandbox")
    for hint, coins in [("tuple[int, ...] = ()", 17), ("int | tuple[int, ...] = ()", (1, 2))]:
        resource(game.mod("m").Purse).coins = coins
        game = Game.load(game.save(), [mod(PURSE.replace("int = 0", hint), "m/plugin.py").parent])
    assert resource(game.mod("m").Purse).coins == (1, 2)


def test_a_save_from_elsewhere_that_goes_on_in_a_new_file_goes_on_among_the_others(tmp_path, home):
    assert Game.load(Game(1, [], "sandbox").save(tmp_path / "s.json"), ["mars"]).save().parent == home / "saves"


def test_a_mod_with_pictures_is_the_same_mod_under_another_name(tmp_path):
    folder = shutil.copytree(ASSETS / "mods" / "volcanic", tmp_path / "one")
    game = Game.load(Game(1, [folder], "sandbox").save(), [folder.rename(tmp_path / "two")])
    assert [mod.id for mod in game.loaded_mods.stored] == ["base", "two"]


def test_a_value_that_differs_from_its_annotation_comes_back_as_it_was_saved(mod, tmp_path):
    folder = mod(PURSE, "m/plugin.py").parent
    game = Game(1, [folder], "sandbox")
    resource(game.mod("m").Purse).coins = "17"
    again = Game.load(game.save(tmp_path / "s.json"), [folder])
    assert (resource(game.mod("m").Purse).coins, again.notes) == ("17", [])


def test_a_mod_whose_folder_was_renamed_keeps_its_data(mod, tmp_path):
    folder = mod(PURSE, "m/plugin.py").parent
    game = Game(1, [folder], "sandbox")
    resource(game.mod("m").Purse).coins = 17
    again = Game.load(game.save(tmp_path / "s.json"), [folder.rename(tmp_path / "other")])
    assert (resource(again.mod("other").Purse).coins, again.notes) == (17, [])


def test_an_unrelated_mod_of_the_same_name_leaves_the_save_and_the_first_mods_rules(mod, tmp_path):
    game = Game(1, [mod("terrain.grass.move_cost = 5", "a/rules.toml")], "sandbox")
    game.play(*[GrowFrontier()] * 8)
    save = game.save(tmp_path / "s.json")
    before = save.read_bytes()
    game = Game.load(save, [mod('terrain.moss = { color = "#0f0", weight = 900 }', "b/rules.toml")])
    assert "another mod called" in game.notes[0]
    assert rules().terrain["grass"].move_cost == 5
    assert {game.save(), game.save(), game.save()}.isdisjoint({save})
    assert (save.read_bytes(), previous_save_path(save).exists()) == (before, False)


def test_a_line_taken_out_of_a_mod_is_gone_on_continuing_and_the_opened_save_stays(mod, tmp_path):
    save = Game(1, [mod("terrain.grass.move_cost = 5")], "sandbox").save(tmp_path / "s.json")
    game = Game.load(save, [mod("terrain.snow.move_cost = 5")])
    assert (rules().terrain["grass"].move_cost, game.save() != save) == (1, True)


@pytest.mark.slow
def test_a_large_map_that_is_filled_again_and_again_gives_a_small_save_that_opens(tmp_path):
    hexes = [HexPos(q, r) for q in range(110) for r in range(110)]
    game = Game(1, mode="sandbox", setup=[LayTiles(tuple((pos, "grass") for pos in hexes))])
    game.play(*[Fill(ORIGIN, terrain) for terrain in ("snow", "desert") * 8])
    game.save(tmp_path / "s.json")
    assert game.save().stat().st_size < 10 * len(hexes)
    Game.load(tmp_path / "s.json").play(*[Undo()] * 3)
    assert set(map(terrain_at, hexes)) == {"snow"}


@pytest.mark.slow
def test_a_sandbox_takes_under_100_bytes_a_tile_after_any_history_and_still_replays(mod, tmp_path, monkeypatch):
    monkeypatch.setattr(command_log, "MAX_LOG_VALUES", 8000)
    rng, game = random.Random(0), Game(1, mode="sandbox")
    game.play(*[GrowFrontier()] * 18)
    hexes, kinds = sorted(resource(Tiles).at), list(rules().terrain)
    for turn in range(12):
        game.play(*(Paint(rng.choice(hexes), rng.choice([*kinds, None]), rng.randint(0, 3)) for _ in range(120)))
        game.play(*(Grow(rng.choice(hexes)) for _ in range(30)))
        game.play(ReloadRules(load_mods([mod(f"terrain.grass.weight = {turn}")]).rules.document))
        assert game.save(tmp_path / "s.json").stat().st_size < 100 * len(resource(Tiles).at)
    game.play(Undo(), GrowFrontier())
    done, differences = replay(game.save())
    assert (done.startswith("The last"), differences) == (True, [])


def test_a_save_that_would_be_too_large_to_open_is_not_written(tmp_path, monkeypatch):
    game = Game(1, mode="sandbox")
    before = game.save(tmp_path / "s.json").read_bytes()
    monkeypatch.setattr(packing, "MAX_SAVE_BYTES", 20_000)
    with pytest.raises(UserError, match="over the limit"):
        game.save()
    assert (tmp_path / "s.json").read_bytes() == before


def test_a_save_in_the_middle_of_a_walk_finishes_it_and_what_was_queued(tmp_path):
    game = Game(3)
    game.send(WalkTo(next_beacon()))
    game.send(EndDay())
    while not (resource(MessageQueue).beats and game.can_snapshot):
        game.step()
    (tmp_path / "s.json").write_bytes(save_bytes(game))
    game.settle()
    assert save_bytes(Game.load(tmp_path / "s.json")) == save_bytes(game)
    assert replay(tmp_path / "s.json")[1] == []


def test_an_absent_mods_code_does_not_run_and_its_data_is_written_back(tmp_path):
    folder = shutil.copytree(RELEASED_MODS / "wildfire", tmp_path / "blaze")
    game = Game.from_picture("f", LEGEND, [folder])
    game.play(game.mod("blaze").Ignite(ORIGIN))
    save, before = game.save(tmp_path / "s.json"), save_bytes(game)
    away = folder.rename(tmp_path / "away")
    without = Game.load(save)
    assert [note[:29] for note in without.notes] == [
        "No running code reads these, ",
        'The mod "Wildfire" is not loa',
        "These pictures are missing, s",
        "This goes on in a new save. T",
    ]
    assert save_bytes(without) == before
    without.play(PassTurn(), PassTurn(), PassTurn())
    assert without.picture(LEGEND) == "f"
    again = Game.load(without.save(), [away.rename(folder)])
    again.play(PassTurn(), PassTurn())
    assert (again.picture(LEGEND), [note[:27] for note in again.notes]) == ("c", ["This goes on in a new save."])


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
        (lambda data: data[:-900] + data[-900:-890].swapcase() + data[-890:], "is damaged"),
        (lambda data: data.replace(b'"version":3', b'"version":4'), "newer Hexfarer"),
        (lambda data: b"\xff" + data, "UTF-8"),
        (lambda data: b"[1]", "not a Hexfarer save"),
        (lambda data: b"[" * 100_000, "is damaged"),
        (lambda data: data + b" " * 500_000, "over the limit"),
    ],
)
def test_a_bad_save_is_refused_and_kept_and_the_previous_one_is_offered(tmp_path, hexfarer, monkeypatch, harm, cause):
    monkeypatch.setattr(save_file, "MAX_SAVE_BYTES", 500_000)
    game = Game(1, mode="sandbox")
    game.save(tmp_path / "s.json")
    game.play(GrowFrontier())
    save = game.save()
    save.write_bytes(bad := harm(save.read_bytes()))
    result = hexfarer("--load", save)
    assert result.code == 1
    assert cause in result.err
    assert f"--load {previous_save_path(save)}" in result.err
    older = Game.load(previous_save_path(save))
    assert {older.save(), game.save()}.isdisjoint({save, previous_save_path(save)})
    assert save.read_bytes() == bad


def test_a_save_that_an_editor_reformatted_opens(tmp_path):
    game = Game("é", mode="sandbox")
    save = game.save(tmp_path / "s.json")
    save.write_text(json.dumps(json.loads(save.read_text()), indent=2, ensure_ascii=False), "utf-8-sig", newline="\r\n")
    assert save_bytes(Game.load(save)) == save_bytes(game)


@pytest.mark.slow
@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
def test_a_disk_that_refuses_is_reported_and_the_game_goes_on(monkeypatch, code):
    monkeypatch.setattr(autosave, "SECONDS_BETWEEN", 0.05)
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
    assert sorted(save.parent.iterdir()) == [save, previous_save_path(save)]
    assert len(read_save(save).state.tiles["entity"]) == 7


SAVING_FOR_EVER = """
import os, sys
from game import Game
from game.saves.save_file import serialize_save
game = Game.load(sys.argv[1])
for _ in sys.stdin:
    if child := os.fork():
        os.waitpid(child, 0)
        print("dead", flush=True)
        continue
    game = Game.load(sys.argv[1])
    snapshot = serialize_save(game.snapshot())
    print(os.getpid(), flush=True)
    while True:
        game.slot.write(snapshot)
"""


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(os, "fork"), reason="it forks, to start quickly")
def test_killing_the_process_while_it_saves_always_leaves_a_good_save(tmp_path):
    game = Game(1, mode="sandbox")
    game.play(*[GrowFrontier()] * 6)
    game.save(tmp_path / "s.json")
    save, rng, drafts = game.save(), random.Random(0), []
    with subprocess.Popen(
        [sys.executable, "-c", SAVING_FOR_EVER, save], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as saver:
        for _ in range(40):
            print(file=saver.stdin, flush=True)
            child = int(saver.stdout.readline())
            time.sleep(rng.uniform(0, 0.03))
            os.kill(child, 9)
            assert saver.stdout.readline() == "dead\n"
            drafts.append(list(tmp_path.glob(".hexfarer-*")))
            assert (
                len(read_save(save).state.tiles["entity"])
                == len(read_save(previous_save_path(save)).state.tiles["entity"])
                == 127
            )
    assert any(drafts), "no kill came in the middle of a write"
    Game.load(save).save()
    Game.load(save).save()
    assert not list(tmp_path.glob(".hexfarer-*"))


def test_replay_needs_the_code_and_says_where_the_games_part(tmp_path, hexfarer):
    folder = shutil.copytree(RELEASED_MODS / "wildfire", tmp_path / "blaze")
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


@pytest.mark.slow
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
