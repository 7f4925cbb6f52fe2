"""The commands `map`, `check`, `new-mod` and `reference`, and the options that all commands share."""

import csv
import json
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import jsonschema
import numpy as np
import pytest
from PIL import Image, ImageColor

from components import HexPos
from tests.support.mod_loading import ASSETS, rules_of
from tests.support.worlds import shares, world_of

DOCS = Path(__file__).parents[3] / "docs"
RUN = "from game import HEXFARER, run; run(HEXFARER)"
WITHOUT_OPENGL = f"import sys; sys.modules['pyglet'] = None; {RUN}"
WITHOUT_NUMPY = f"import sys; sys.modules['numpy'] = None; {RUN}"


def rows_of(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def in_a_process(*arguments, code=RUN, cwd=None, **env):
    """Runs the command line in a new process with no display. `env` has more environment variables."""
    env = {key: value for key, value in os.environ.items() if "DISPLAY" not in key} | env
    return subprocess.run(
        [sys.executable, "-c", code, *map(str, arguments)], env=env, cwd=cwd, capture_output=True, text=True
    )


def test_a_csv_map_holds_every_hex_within_the_radius(hexfarer):
    assert hexfarer("map", "--seed", "-5", "--radius", 6, "--center", "-40,7", "-o", "m.csv").code == 0
    header, *rows = rows_of("m.csv")
    world = world_of(seed="-5")
    assert header[:3] == ["q", "r", "terrain"]
    assert [(int(q), int(r), terrain) for q, r, terrain, *_ in rows] == [
        (*pos, world.land_at(pos).terrain_at(pos)) for pos in sorted(HexPos(-40, 7).spiral(6))
    ]


@pytest.mark.parametrize(
    ("orientation", "middle", "q_step", "r_step"),
    [("pointy", (205, 184), (42, 0), (21, -36)), ("flat", (184, 205), (36, -21), (0, -42))],
)
def test_a_png_map_shows_each_hex_in_its_place_and_a_legend(hexfarer, mod, orientation, middle, q_step, r_step):
    mods = ["--mod", "classic", "--mod", mod('mod.replaces = ["site"]')]
    hexfarer("map", "--seed", 1, "--radius", 4, *mods, "--orientation", orientation, "-o", "m.png")
    image = np.asarray(Image.open("m.png"))
    world = world_of("classic")
    colors = {terrain: ImageColor.getrgb(rule.color) for terrain, rule in rules_of("classic").terrain.items()}
    for pos in HexPos(0, 0).spiral(4):
        x = middle[0] + pos.q * q_step[0] + pos.r * r_step[0]
        y = middle[1] + pos.q * q_step[1] + pos.r * r_step[1]
        assert tuple(image[y, x]) == colors[world.land_at(pos).terrain_at(pos)]
    legend = image[:, 2 * middle[0] :]
    assert set(colors.values()) <= set(map(tuple, legend.reshape(-1, 3).tolist()))


@pytest.mark.slow
def test_a_large_map_shows_progress(hexfarer):
    assert "Growing: 100%" in hexfarer("map", "--radius", 260, "--mod", "classic", "-o", "m.csv").err


@pytest.mark.slow
@pytest.mark.parametrize("seed", ["12", "forêt 森"])
def test_a_seed_gives_the_same_world_in_any_process(tmp_path, seed):
    for salt in "12":
        in_a_process("map", "--seed", seed, "--radius", 25, "-o", tmp_path / f"{salt}.csv", PYTHONHASHSEED=salt)
    assert rows_of(tmp_path / "1.csv") == rows_of(tmp_path / "2.csv")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--radius", 1001], "from 0 to 1000"),
        (["--radius", -1], "from 0 to 1000"),
        (["--center", "3"], "two whole numbers"),
        (["--center", "2000000,0"], "within 1,000,000"),
        (["--mod", "clasic"], 'Did you mean "classic"'),
        (["--mod", ""], "no mod"),
        (["--mod", "x" * 300 + "/" + "y" * 300], "no mod"),
        (["--mod", "m.csv"], "ends in .toml"),
    ],
)
def test_a_refused_map_names_the_cause_and_leaves_the_output_as_it_was(hexfarer, mod, tmp_path, arguments, cause):
    output = mod("precious", "m.csv")
    result = hexfarer("map", *arguments, "-o", output)
    assert result.code == 1
    assert output.read_text() == "precious"
    assert list(tmp_path.iterdir()) == [output]
    assert cause in result.err


@pytest.mark.parametrize(("output", "cause"), [("m.gif", "must end in"), ("nowhere/m.png", "cannot be written")])
def test_an_impossible_output_is_refused(hexfarer, output, cause):
    assert cause in hexfarer("map", "-o", output).err


def test_a_map_never_overwrites_its_own_input(hexfarer, mod):
    picture = mod((ASSETS / "art/oak_1.png").read_bytes(), "tile.png")
    result = hexfarer("map", "--mod", mod('terrain.grass.picture = "tile.png"'), "-o", "./tile.png")
    assert "inputs" in result.err
    assert picture.read_bytes() == (ASSETS / "art/oak_1.png").read_bytes()


def test_options_before_a_command_are_not_silently_dropped(hexfarer):
    assert "after the command" in hexfarer("--seed", 1, "map", "-o", "m.csv").err


@pytest.mark.slow
@pytest.mark.parametrize("arguments", [["--help"], ["map", "--radius", "3", "-o", "m.png"], ["check", "volcanic"]])
def test_commands_need_no_display_and_no_opengl(tmp_path, arguments):
    result = in_a_process(*arguments, code=WITHOUT_OPENGL, cwd=tmp_path)
    assert result.returncode == 0, result.stderr


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize("code", [WITHOUT_OPENGL, RUN])
def test_without_a_display_or_opengl_the_game_says_so_in_one_line(code):
    result = in_a_process(code=code)
    (line,) = result.stderr.splitlines()
    assert result.returncode == 1
    assert "hexfarer map" in line


@pytest.mark.slow
def test_help_does_not_import_numpy():
    result = in_a_process("--help", code=WITHOUT_NUMPY)
    assert result.returncode == 0, result.stderr


def test_a_damaged_settings_file_is_named_and_stops_nothing(hexfarer, mod):
    mod('orientation = "round"', "home/settings.toml")
    result = hexfarer("map", "--radius", 1, "-o", "m.png")
    assert result.code == 0
    assert "settings.toml: orientation: expected 'flat' or 'pointy'" in result.err


@pytest.mark.slow
def test_check_describes_what_is_odd_about_a_world(hexfarer, mod):
    first = mod("terrain.forest.move_cost = 4", "first.toml")
    second = """
    terrain.forest.move_cost = 5
    terrain.forrest = { color = "#0f0", weight = 0, chance = 0.5 }
    field.elevation.range = [0.4, 1]
    terrain.snow.remove = true
    terrain.grass = { tags = ["fertil"], where = {} }
    terrain.tundra.remove = true
    """
    result = hexfarer("check", "--all", first, mod(second, "second.toml"))
    assert result.code == 0
    for line in (
        "terrain.forest.move_cost: second (5) overrides first (4)",
        'terrain.forrest: is a new terrain. Did you mean to change "forest"?',
        "terrain.forrest.chance: has no effect without `inside`",
        "forrest: its weight is 0",
        '"fertil" is a new tag. Did you mean "fertile"?',
        "terrain.grass.where: tables merge, so this changes nothing",
        "ocean: it needs elevation from 0 to 0.19, but that field runs from 0.4 to 1",
        "site.port: it stands beside water, and no such terrain appears",
        "of the world: temperature 0 to",
        "of the world is the fallback, beach",
        "terrain.snow: second removes it",
    ):
        assert line in result.out


def test_a_world_of_much_fallback_is_pointed_out_on_loading(hexfarer, mod):
    gappy = mod('mod.replaces = ["terrain"]\nterrain.a = { color = "#111", where.moisture = [0, 0.9] }')
    assert "No terrain fits 10% of the world" in hexfarer("map", "--mod", gappy, "--radius", 1, "-o", "m.csv").err


@pytest.mark.slow
def test_names_stay_text_in_the_terminal_and_in_csv(hexfarer, mod):
    odd = mod('mod.replaces = ["terrain"]\nterrain.\'[bold]a,"b" 森\'.color = "#111"')
    assert '[bold]a,"b" 森' in hexfarer("check", odd).out
    hexfarer("map", "--mod", odd, "--radius", 0, "-o", "m.csv")
    assert rows_of("m.csv")[1][2] == '[bold]a,"b" 森'
    for name in ("=1+1", "\\u001b[31m"):
        result = hexfarer("check", mod(f'terrain."{name}".color = "#111"'))
        assert result.code == 1
        assert "\x1b" not in result.err


@pytest.mark.slow
def test_new_mod_writes_a_working_start_and_so_are_its_suggestions(hexfarer):
    assert hexfarer("new-mod", 'my "mod"').code == 0
    assert shares(world_of('my "mod"'))["lavender"] > 0.02
    assert "Warnings" not in hexfarer("check", 'my "mod"').out
    path = Path('my "mod"/rules.toml')
    uncommented = re.sub(r"(?m)^# (?=\[|\w+ = )", "", path.read_text())
    path.write_text(uncommented)
    assert "swamp" not in shares(world_of('my "mod"'))


def test_new_mod_refuses_a_folder_with_files(hexfarer, mod):
    kept = mod("mine", "folder/notes.txt")
    assert hexfarer("new-mod", "folder").code == hexfarer("new-mod", kept).code == 1
    assert list(kept.parent.iterdir()) == [kept]
    assert kept.read_text() == "mine"


@pytest.mark.slow
def test_the_json_schema_accepts_every_bundled_file_and_catches_a_typo(hexfarer):
    schema = json.loads(hexfarer("reference", "--json-schema").out)
    mod_files = [ASSETS / "mods" / name for name in ("classic.toml", "volcanic/rules.toml", "mars.toml")]
    for path in [*ASSETS.glob("rules/**/*.toml"), *mod_files]:
        jsonschema.validate(tomllib.loads(path.read_text("utf-8")), schema)
    jsonschema.validate({"terrain": {"swamp": {"remove": True}}}, schema)
    with pytest.raises(jsonschema.ValidationError, match="move_cots"):
        jsonschema.validate({"terrain": {"swamp": {"move_cots": 2}}}, schema)


@pytest.mark.parametrize("part", ["world", "expedition"])
def test_the_reference_pages_are_current(hexfarer, part):
    page = f"rules-{part}.md"
    is_current = (DOCS / page).read_text("utf-8") == hexfarer("reference", "--part", part).out
    assert is_current, f"To remake the page, run: uv run hexfarer reference --part {part} > docs/{page}"


def keys_in(reference):
    """Returns each (heading, key) that a page of the reference lists."""
    keys = []
    for section in reference.split("\n## ")[1:]:
        heading, _, body = section.partition("\n")
        keys += [(heading, key) for key in re.findall(r"(?m)^\| `(\S+)` \|", body)]
    return keys


def test_the_parts_of_the_reference_add_up_to_the_whole_and_repeat_nothing(hexfarer):
    world = keys_in(hexfarer("reference", "--part", "world").out)
    expedition = keys_in(hexfarer("reference", "--part", "expedition").out)
    assert sorted(world + expedition) == sorted(keys_in(hexfarer("reference").out))
    assert {("PlaceTest", "far_from"), ("Effects", "wounds"), ("Base terrains", "grass")} <= set(world)
    assert {("`[party]`", "size"), ("`[site.ID]`", "reward"), ("Effects", "gold")} <= set(expedition)
    assert ("`[site.ID]`", "far_from") not in world


def test_the_reference_lists_or_links_to_every_key_including_those_of_mods(hexfarer):
    reference = hexfarer("reference", "--mod", "wildfire").out
    listed = keys_in(reference)
    schema = json.loads(hexfarer("reference", "--json-schema", "--mod", "wildfire").out)
    assert "wildfire" in schema["properties"]
    for table, definition in schema["properties"].items():
        (model,) = re.findall(r'"#/\$defs/([^"]+)"', json.dumps(definition)) or [None]
        table_schema = schema["$defs"][model] if model else definition
        keys = set(table_schema["properties"]) - {"remove"}
        heading, body = re.search(rf"(?s)\n## (`\[{table}(?:\.ID)?\]`)\n(.*?)\n## ", reference).groups()
        headings = [heading, *re.findall(r"all the keys of \[(\w+)\]", body)]
        assert keys == {key for other, key in listed if other in headings}, table


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["--part", "wrold"], 'Did you mean "world"'), (["--part", "world", "--mod", "mars"], "no --mod")],
)
def test_a_wrong_part_of_the_reference_is_refused(hexfarer, arguments, cause):
    result = hexfarer("reference", *arguments)
    assert result.code == 1
    assert cause in result.err


@pytest.mark.slow
def test_check_says_when_no_game_can_start_and_when_one_mod_wipes_another(hexfarer, mod):
    rock = mod('mod.replaces = ["terrain"]\nterrain.rock = { color = "#888", passable = false }', "rock.toml")
    report = hexfarer("check", "volcanic", rock).out
    assert "no terrain is passable" in report
    assert "terrain.lava: rock takes away what Volcanic added" in report


@pytest.mark.slow
def test_a_number_is_one_seed_however_it_is_written(hexfarer):
    for name, seed in enumerate(["7", "007", "+7", "-7"]):
        hexfarer("map", "--seed", seed, "--radius", 9, "-o", f"{name}.csv")
    assert rows_of("0.csv") == rows_of("1.csv") == rows_of("2.csv") != rows_of("3.csv")


@pytest.mark.slow
def test_simulate_trims_its_seed_and_draws_one_for_a_blank(hexfarer, monkeypatch):
    monkeypatch.setattr("game.spec.randrange", lambda _: 4711)
    for seed in (" fen ", ""):
        result = hexfarer("simulate", "--games", 1, "--bot", "beeline", "--seed", seed, "--record", "runs")
    assert {path.name for path in Path("runs").glob("*.json")} == {"beeline-fen.json", "beeline-4711.json"}
    assert "The first seed is 4711." in result.err


@pytest.mark.parametrize("seed", ["fen ", ""])
def test_a_seed_that_was_not_typed_keeps_its_spaces(hexfarer, tmp_path, seed):
    path = tmp_path / "m.tmj"
    hexfarer("map", "--seed", "fen", "--radius", 0, "-o", path)
    path.write_text(path.read_text().replace('"fen"', f'"{seed}"'))
    assert f'of the seed "{seed}"' in hexfarer("map", "--map", path, "--radius", 1, "-o", "m.csv").out


@pytest.mark.parametrize(
    "arguments", [["map"], ["--nonsense"], ["simulate", "--jobs", "0"], ["--orientation", "round"]]
)
def test_a_usage_error_prints_the_usage(hexfarer, arguments):
    result = hexfarer(*arguments)
    assert result.code == 2
    assert "Usage: hexfarer" in result.err


def test_new_mod_with_a_system_writes_the_schema_of_its_own_table(hexfarer):
    assert hexfarer("new-mod", "mine", "--system").code == 0
    assert "sapling" in json.loads(Path("mine/hexfarer.schema.json").read_text("utf-8"))["properties"]


def test_a_typed_seed_is_trimmed_and_a_blank_one_is_random(hexfarer, monkeypatch):
    monkeypatch.setattr("game.spec.randrange", lambda _: 4711)
    played = []
    monkeypatch.setattr("game.window.host.play_in_window", lambda seed, *_: played.append(seed))
    for typed, seed in (("fen ", "fen"), ("", "4711")):
        assert f'of the seed "{seed}"' in hexfarer("map", "--seed", typed, "--radius", 1, "-o", "m.csv").out
        hexfarer("--seed", typed)
    assert played == ["fen", "4711"]
