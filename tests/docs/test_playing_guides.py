"""Runs the examples in the guides for players, from playing.md and controls.md to saves.md and save-format.md."""

import csv
import json
import re
import shlex
import tomllib
from pathlib import Path

from components import HexPos
from components.expedition import BoonRule, LevelRule
from game import Game
from systems import in_world, key_label, resource, set_terrain
from systems.expedition import days_until_blight, next_beacon, veins
from tests.support.desk import Desk
from tests.support.guides import code_blocks
from tests.support.mod_loading import rules_of


def command_lines(page, heading):
    """Returns the arguments of each `hexfarer` command in the first shell block under a heading."""
    lines = code_blocks(page, "sh", heading)[0].splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines]


def test_a_lake_on_three_open_hexes_of_a_vein_adds_three_days():
    with Game(7) as game:
        beacon_vein = next(iter(veins().values()))
        covered = beacon_vein.ahead[:3]
        days = {}
        for terrain in ("grass", "shallows"):
            for pos in covered:
                set_terrain(pos, terrain)
            game.settle()
            days[terrain] = days_until_blight(next_beacon())
    assert days["shallows"] == days["grass"] + 3


def test_the_players_guide_is_about_400_words_long():
    text = (Path(__file__).parents[2] / "docs/playing.md").read_text("utf-8")
    assert len(re.findall(r"\w[\w'.]*", text)) < 440


def test_the_settings_example_changes_the_keys():
    (example,) = code_blocks("controls.md", "toml")
    settings = tomllib.loads(example)
    with Desk(mode="sandbox", **settings).game:
        assert key_label("redo").text == "Ctrl+R"
    with Desk(mode="expedition", **settings).game:
        assert key_label("option 1").text == "Q"


def test_the_editors_mod_ends_the_world_at_the_edge_of_the_map(mod, hexfarer):
    (example,) = code_blocks("editor.md", "toml")
    finite = mod(example)
    result = hexfarer("map", "--seed", 1, "--radius", 1, "--mod", finite, "-o", "world.csv")
    assert (result.code, result.err) == (0, "")
    with Game.from_picture("g g", {"g": "grass"}):
        assert in_world(HexPos(5, 0))
    with Game.from_picture("g g", {"g": "grass"}, [finite]):
        assert not in_world(HexPos(5, 0))


def test_the_editors_commands_write_a_map_and_draw_it(hexfarer):
    write, draw, *_ = command_lines("editor.md", "From the command line")
    assert hexfarer(*write).code == 0
    assert hexfarer(*draw).code == 0
    assert Path("world.png").exists()


def test_the_world_views_command_and_keys_are_as_the_page_says():
    ((_, mode, _, seed, _, mod),) = command_lines("editor.md", "The world view")
    page = (Path(__file__).parents[2] / "docs/editor.md").read_text("utf-8")
    keys = re.findall(r"^\| (\w+) \|", page.partition("## The world view")[2], re.MULTILINE)
    actions = ["pass turn", "run turns", "coming changes", "changes", "explain", "next world", "edit view", "home"]
    with Desk([mod], mode, seed).game:
        assert keys == ["Key", *(key_label(action).text for action in actions)]


def test_the_csv_example_opens_with_its_village_and_a_joined_road(mod, hexfarer):
    (example,) = code_blocks("map-files.md", "csv")
    result = hexfarer("map", "--map", mod(example, "drawn.csv"), "--seed", 1, "-o", "exported.csv")
    assert (result.code, result.err) == (0, "")
    with Path("exported.csv").open(encoding="utf-8-sig") as file:
        rows = {(int(row["q"]), int(row["r"])): row for row in csv.DictReader(file)}
    assert len(rows) == 4
    assert rows[0, 0]["mark"] == "start"
    assert rows[1, 0]["road"] == "trade to 0 3"
    assert (rows[2, 0]["site"], rows[2, 0]["name"]) == ("village", "Oakham")


def test_a_recorded_game_replays(hexfarer):
    record, replay = command_lines("saves.md", "Replay")
    assert hexfarer(*record).code == 0
    assert hexfarer(*replay).code == 0


def test_a_saved_component_survives_the_renaming_of_its_class_and_field(mod, tmp_path):
    (before,) = code_blocks("save-format.md", "python", "What can be saved")
    (after,) = code_blocks("save-format.md", "python", "Renaming a class or a field")
    folder = mod(before, "money/plugin.py").parent
    with Game(1, [folder], "sandbox") as game:
        resource(game.mod("money").Purse).coins = 17
        save = game.save(tmp_path / "save.json")
    mod(after, "money/plugin.py")
    with Game.load(save, [folder]) as game:
        assert resource(game.mod("money").Wallet).gold == 17


def test_a_save_file_begins_as_the_page_shows(tmp_path):
    (outline,) = code_blocks("save-format.md", "text")
    shown = json.loads(outline.replace("{...}", "{}"))
    with Game(1, mode="sandbox") as game:
        written = json.loads(game.save(tmp_path / "save.json").read_text("utf-8"))
    assert list(written) == list(shown)
    assert (written["format"], written["version"]) == (shown["format"], shown["version"])


def test_the_almanac_lists_every_boon_and_level_in_its_own_words():
    almanac = (Path(__file__).parents[2] / "docs/almanac.md").read_text("utf-8")
    base = rules_of()
    boons = base.entries(BoonRule)
    rows = [f"| {boons.name_of(boon)} | {rule.text} |" for boon, rule in boons.items()]
    rows += [f"| {number} | {rule.text} |" for number, rule in enumerate(base.entries(LevelRule).values(), 1)]
    assert [row for row in rows if row not in almanac] == []
