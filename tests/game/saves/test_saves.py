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

from components import HexPos, PassTurn, UserError
from components.expedition import EndDay, WalkTo
from components.sandbox import Fill, Grow, GrowFrontier, Paint, Undo
from game import Game
from game.storage import atomic_write, write_bytes
from game.terminal import shell_command
from systems import Tiles, resource, rules, terrain_at
from systems.expedition import next_beacon
from tests.support.application import saved_sandbox_in_a_window
from tests.support.commands import drawn_map, reloading
from tests.support.desk import notices
from tests.support.limits import autosave_every
from tests.support.marks import slow_after
from tests.support.mod_loading import ASSETS
from tests.support.saves import (
    limit_command_log,
    limit_opened_saves,
    limit_written_saves,
    log_length,
    mods_stored_by,
    save_bytes,
    save_in_mid_command,
)
from tests.support.screen import eventually

RELEASED_MODS = Path(__file__).parent / "release-0.1.0/mods"
LEGEND = {"f": "forest", "m": "moss", "c": "cinders"}
ORIGIN = HexPos(0, 0)


def previous_save_path(save):
    return save.with_suffix(".previous.json")


def tiles_in(save):
    """Opens a save, and returns the number of its tiles."""
    with Game.load(save):
        return len(resource(Tiles).at)


@pytest.mark.parametrize("seed", slow_after(1, range(8)))
def test_after_random_commands_saving_loading_and_replaying_agree(mod, tmp_path, assert_replays, seed):
    rng = random.Random(seed)
    mods = ["wildfire", "seasons"]
    edits = ["terrain.grass.flammability = 0.9", "terrain.heath.remove = true"]
    reloads = [reloading(*mods, mod(text)) for text in edits]
    undo_edits = reloading(*mods)
    steady = Game(seed, mods, "sandbox")
    interrupted = Game(seed, mods, "sandbox")
    ignite = steady.mod("wildfire").Ignite
    for _ in range(60):
        steady.activate()
        pos = rng.choice(sorted(resource(Tiles).at))
        choices = [Grow(pos), Paint(pos, "forest"), ignite(pos), PassTurn(), GrowFrontier(), rng.choice(reloads)]
        (command,) = rng.choices(choices, [5, 4, 6, 8, 1, 1])
        steady.play(command)
        interrupted.play(command)
        if rng.random() < 0.08:
            interrupted = Game.load(interrupted.save(tmp_path / "game.json"), mods)
            # Loading with the mods may reload their rules. That is a logged command, so the other game must repeat it.
            if log_length(interrupted) > log_length(steady):
                steady.play(undo_edits)
    assert save_bytes(interrupted) == save_bytes(steady)
    assert_replays(interrupted.save(tmp_path / "game.json"), mods)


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
    save = game.save(tmp_path / "s.json")
    next_id = esper.create_entity()
    code = game.mod("m")
    Game.load(save, [folder])
    (friend_id, friend), (_, bag) = sorted(esper.get_component(code.Bag))
    assert bag.things == code.things()
    assert bag.friend == friend_id
    assert friend.things == 4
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
    folder = mod(PURSE, "m/plugin.py").parent
    code = PURSE
    game = Game(1, [folder], "sandbox")
    resource(game.mod("m").Purse).coins = 17
    save = game.save(tmp_path / "s.json")
    before = save.read_bytes()
    for old, new in edits.items():
        code = code.replace(old, new)
    game = Game.load(save, [mod(code, "m/plugin.py").parent])
    assert note in " ".join(game.notes)
    purse_class = getattr(game.mod("m"), edits.get("Purse", "Purse"))
    assert vars(resource(purse_class)) == found
    game.play(PassTurn())
    later = Game.load(game.save(), [folder]).save()
    assert save.read_bytes() == before

    mod(PURSE, "m/plugin.py")
    with_the_first_code = Game.load(later, [folder])
    assert resource(with_the_first_code.mod("m").Purse).coins == 17


def test_a_value_that_was_set_aside_never_replaces_a_newer_one(mod):
    game = Game(1, [mod(PURSE, "m/plugin.py").parent], "sandbox")
    for hint, coins in [("tuple[int, ...] = ()", 17), ("int | tuple[int, ...] = ()", (1, 2))]:
        resource(game.mod("m").Purse).coins = coins
        game = Game.load(game.save(), [mod(PURSE.replace("int = 0", hint), "m/plugin.py").parent])
    assert resource(game.mod("m").Purse).coins == (1, 2)


def test_a_save_from_elsewhere_that_goes_on_in_a_new_file_goes_on_among_the_others(tmp_path, home):
    save = Game(1, [], "sandbox").save(tmp_path / "s.json")
    game = Game.load(save, ["mars"])
    assert game.save().parent == home / "saves"


def test_a_mod_with_pictures_is_the_same_mod_under_another_name(tmp_path):
    folder = shutil.copytree(ASSETS / "mods" / "volcanic", tmp_path / "one")
    save = Game(1, [folder], "sandbox").save()
    game = Game.load(save, [folder.rename(tmp_path / "two")])
    assert mods_stored_by(game) == ["base", "two"]


def test_a_value_that_differs_from_its_annotation_comes_back_as_it_was_saved(mod, tmp_path):
    folder = mod(PURSE, "m/plugin.py").parent
    game = Game(1, [folder], "sandbox")
    resource(game.mod("m").Purse).coins = "17"
    again = Game.load(game.save(tmp_path / "s.json"), [folder])
    assert resource(game.mod("m").Purse).coins == "17"
    assert again.notes == []


def test_a_mod_whose_folder_was_renamed_keeps_its_data(mod, tmp_path):
    folder = mod(PURSE, "m/plugin.py").parent
    game = Game(1, [folder], "sandbox")
    resource(game.mod("m").Purse).coins = 17
    again = Game.load(game.save(tmp_path / "s.json"), [folder.rename(tmp_path / "other")])
    assert resource(again.mod("other").Purse).coins == 17
    assert again.notes == []


def test_an_unrelated_mod_of_the_same_name_leaves_the_save_and_the_first_mods_rules(mod, tmp_path):
    game = Game(1, [mod("terrain.grass.move_cost = 5", "a/rules.toml")], "sandbox")
    game.play(*[GrowFrontier()] * 8)
    save = game.save(tmp_path / "s.json")
    before = save.read_bytes()
    game = Game.load(save, [mod('terrain.moss = { color = "#0f0", weight = 900 }', "b/rules.toml")])
    assert "another mod called" in game.notes[0]
    assert rules().terrain["grass"].move_cost == 5
    assert {game.save(), game.save(), game.save()}.isdisjoint({save})
    assert save.read_bytes() == before
    assert not previous_save_path(save).exists()


def test_a_line_taken_out_of_a_mod_is_gone_on_continuing_and_the_opened_save_stays(mod, tmp_path):
    save = Game(1, [mod("terrain.grass.move_cost = 5")], "sandbox").save(tmp_path / "s.json")
    game = Game.load(save, [mod("terrain.snow.move_cost = 5")])
    assert rules().terrain["grass"].move_cost == 1
    assert game.save() != save


@pytest.mark.slow
def test_a_large_map_that_is_filled_again_and_again_gives_a_small_save_that_opens(tmp_path):
    hexes = [HexPos(q, r) for q in range(110) for r in range(110)]
    game = Game(1, mode="sandbox", setup=[drawn_map(dict.fromkeys(hexes, "grass"))])
    game.play(*[Fill(ORIGIN, terrain) for terrain in ("snow", "desert") * 8])
    game.save(tmp_path / "s.json")
    assert game.save().stat().st_size < 10 * len(hexes)
    Game.load(tmp_path / "s.json").play(*[Undo()] * 3)
    assert set(map(terrain_at, hexes)) == {"snow"}


@pytest.mark.slow
def test_a_sandbox_takes_under_100_bytes_a_tile_after_any_history_and_still_replays(
    mod, tmp_path, monkeypatch, assert_replays
):
    limit_command_log(monkeypatch, 8000)
    rng = random.Random(0)
    game = Game(1, mode="sandbox")
    game.play(*[GrowFrontier()] * 18)
    hexes = sorted(resource(Tiles).at)
    kinds = list(rules().terrain)
    for turn in range(12):
        game.play(*(Paint(rng.choice(hexes), rng.choice([*kinds, None]), rng.randint(0, 3)) for _ in range(120)))
        game.play(*(Grow(rng.choice(hexes)) for _ in range(30)))
        game.play(reloading(mod(f"terrain.grass.weight = {turn}")))
        assert game.save(tmp_path / "s.json").stat().st_size < 100 * len(resource(Tiles).at)
    game.play(Undo(), GrowFrontier())
    assert assert_replays(game.save()).startswith("The last")


def test_a_save_that_would_be_too_large_to_open_is_not_written(tmp_path, monkeypatch):
    game = Game(1, mode="sandbox")
    before = game.save(tmp_path / "s.json").read_bytes()
    limit_written_saves(monkeypatch, 20_000)
    with pytest.raises(UserError, match="over the limit"):
        game.save()
    assert (tmp_path / "s.json").read_bytes() == before


def test_a_save_in_the_middle_of_a_walk_finishes_it_and_what_was_queued(tmp_path, assert_replays):
    game = Game(3)
    game.send(WalkTo(next_beacon()))
    game.send(EndDay())
    save = save_in_mid_command(game, tmp_path / "s.json")
    game.settle()
    assert save_bytes(Game.load(save)) == save_bytes(game)
    assert_replays(save)


def test_an_absent_mods_code_does_not_run_and_its_data_is_written_back(tmp_path):
    folder = shutil.copytree(RELEASED_MODS / "wildfire", tmp_path / "blaze")
    game = Game.from_picture("f", LEGEND, [folder])
    game.play(game.mod("blaze").Ignite(ORIGIN))
    save = game.save(tmp_path / "s.json")
    before = save_bytes(game)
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
    assert again.picture(LEGEND) == "c"
    assert [note[:27] for note in again.notes] == ["This goes on in a new save."]


@pytest.mark.parametrize(
    "edit", ['terrain.lichen.color = "#0f0"', 'mod.replaces = ["terrain"]\nterrain.lichen.color = "#0f0"']
)
def test_a_save_opens_whole_after_its_terrain_was_renamed(mod, tmp_path, assert_replays, edit):
    path = mod('terrain.moss = { color = "#0f0", move_cost = 4 }')
    save = Game.from_picture("m f", LEGEND, [path]).save(tmp_path / "s.json")
    game = Game.load(save, [mod(edit)])
    assert "terrain." in game.notes[0]
    game = Game.load(game.save())
    assert game.picture(LEGEND) == "m f"
    assert rules().terrain[terrain_at(ORIGIN)].move_cost == 4
    assert "lichen" in rules().terrain
    assert_replays(save)


def test_a_mod_that_removes_something_can_be_named_again_on_continuing(mod, tmp_path):
    path = mod("terrain.swamp.remove = true")
    save = Game(1, [path], "sandbox").save(tmp_path / "s.json")
    assert Game.load(save, [path]).notes == []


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
    limit_opened_saves(monkeypatch, 500_000)
    game = Game(1, mode="sandbox")
    game.save(tmp_path / "s.json")
    game.play(GrowFrontier())
    save = game.save()
    bad = harm(save.read_bytes())
    save.write_bytes(bad)
    result = hexfarer("--load", save)
    assert result.code == 1
    assert cause in result.err
    assert shell_command("hexfarer", "--load", previous_save_path(save)) in result.err
    older = Game.load(previous_save_path(save))
    assert {older.save(), game.save()}.isdisjoint({save, previous_save_path(save)})
    assert save.read_bytes() == bad


def test_a_save_that_an_editor_reformatted_opens(tmp_path):
    game = Game("é", mode="sandbox")
    save = game.save(tmp_path / "s.json")
    reformatted = json.dumps(json.loads(save.read_text()), indent=2, ensure_ascii=False)
    save.write_text(reformatted, "utf-8-sig", newline="\r\n")
    assert save_bytes(Game.load(save)) == save_bytes(game)


@pytest.mark.slow
@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
def test_a_disk_that_refuses_is_reported_and_the_game_goes_on(monkeypatch, code):
    autosave_every(monkeypatch, 0.05)
    session, save = saved_sandbox_in_a_window()
    good = save.read_bytes()

    def refuse(descriptor):
        raise OSError(code, os.strerror(code))

    def problems_after_a_minute():
        session.frame(61)
        return notices().problems

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", refuse)
        session.game.send(GrowFrontier())
        assert os.strerror(code) in str(eventually(problems_after_a_minute))
    assert save.read_bytes() == good
    assert len(resource(Tiles).at) == 7

    eventually(lambda: not problems_after_a_minute())
    # Closing waits for any save that is under way, whose temporary files would be listed too.
    session.close()
    assert sorted(save.parent.iterdir()) == [save, previous_save_path(save)]
    assert tiles_in(save) == 7


# For each line of input, this program forks a child that prints its id and then saves until it is killed.
SAVING_FOR_EVER = """
import os, sys
from game import Game
from game.storage import atomic_write, write_bytes
from tests.support.saves import save_bytes
game = Game.load(sys.argv[1])
for _ in sys.stdin:
    child = os.fork()
    if child:
        os.waitpid(child, 0)
        print("dead", flush=True)
        continue
    game = Game.load(sys.argv[1])
    snapshot = save_bytes(game)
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
    save = game.save()
    rng = random.Random(0)
    drafts = []
    command = [sys.executable, "-c", SAVING_FOR_EVER, save]
    with subprocess.Popen(
        command, cwd=ASSETS.parent, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as saver:
        for _ in range(40):
            print(file=saver.stdin, flush=True)
            child = int(saver.stdout.readline())
            time.sleep(rng.uniform(0, 0.03))
            os.kill(child, 9)
            assert saver.stdout.readline() == "dead\n"
            drafts.append(list(tmp_path.glob(".hexfarer-*")))
            assert tiles_in(save) == 127
            assert tiles_in(previous_save_path(save)) == 127
    assert any(drafts), "no kill came in the middle of a write"
    an_hour_ago = time.time() - 3600
    for draft in drafts[-1]:
        os.utime(draft, (an_hour_ago, an_hour_ago))
    Game.load(save).save()
    assert not list(tmp_path.glob(".hexfarer-*"))


def test_two_windows_can_write_one_file_at_once(tmp_path):
    path = tmp_path / "settings.toml"
    with atomic_write(path) as slower:
        slower.write(b"slower")
        write_bytes(path, b"faster")
    assert path.read_bytes() == b"slower"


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
        game.play(PassTurn())
        assert (game.save() != path) == kept
    assert (path.read_bytes() == before) == kept
