"""Packages Hexfarer and a new game, moves each elsewhere, and plays it as a friend without Python would."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from game.packaging import program_name
from tests.support.application import save_captions
from tests.support.installing import run
from tests.support.screen import PROGRAMS, eventually, need

ROOT = Path(__file__).parents[2]
NO_PYTHON = {"PATH": "/nowhere"}
MOD_WITH_IMPORTS = """
import colorsys, fractions, logging.handlers, statistics, xml.dom.minidom
import numpy.random, PIL.ImageDraw
from systems.land import *

def build(app):
    print("The mod is built.", statistics.mean([1, 3]))
"""


def unpack_elsewhere(output, tmp_path):
    """Unpacks the zip in `output` under an awkward name, deletes `output`, and returns the game's folder."""
    (archive,) = output.glob("*.zip")
    assert archive.stat().st_size < 50_000_000
    elsewhere = tmp_path / "Мои игры (2)"
    run("unzip", "-q", archive, "-d", elsewhere, cwd=tmp_path)
    shutil.rmtree(output)
    (folder,) = elsewhere.iterdir()
    return folder


def files_that_name(authors_folder, package):
    return [path for path in package.rglob("*") if path.is_file() and bytes(authors_folder) in path.read_bytes()]


def press_until(screen, keys, condition, what):
    return eventually(condition, what, meanwhile=lambda: screen.xdotool("key", *keys))


@pytest.mark.slow
def test_hexfarer_is_packaged_and_plays_and_runs_its_commands_and_code_mods(screens, tmp_path, home, mod):
    need(PROGRAMS | {"unzip": "unzip", "strip": "binutils"})
    built = tmp_path / "dist"
    run(sys.executable, "-m", "game", "package", cwd=tmp_path)
    folder = unpack_elsewhere(built, tmp_path)
    program = folder / "Hexfarer"

    licenses = {path.name.partition("-")[0] for path in (folder / "licenses").iterdir() if any(path.iterdir())}
    assert licenses >= {"Python", "fonts", "arcade", "esper", "numpy", "pillow", "pyglet", "soundfile", "uharfbuzz"}
    assert not licenses & {"mypy", "pytest", "hypothesis"}
    assert len(list(folder.glob("licenses/fonts/*"))) == 3
    assert not [path for path in folder.rglob("*") if "Kenney" in path.name or "libstdc++" in path.name]
    assert not files_that_name(ROOT, folder)

    def command(*words):
        return run(program, *words, cwd=tmp_path, **NO_PYTHON)

    code_mod = mod(MOD_WITH_IMPORTS, "mine/plugin.py").parent
    assert "The mod is built. 2" in command("check", "--run-code", code_mod)
    assert json.loads(command("simulate", "--mod", "skirmish", "--games", 4, "--jobs", 2, "--json"))["games"] == 4
    names = mod("q,r,terrain,site,name\n0,0,grass,village,כפר", "names.csv")
    assert "Wrote poster.png" in command("map", "--map", names, "--art", "-o", "poster.png")
    assert f"'{program}' --mode world" in command("new-mod", "fresh")
    assert not re.search("^  (package|new-game)", command("--help"), re.MULTILINE)

    screen = screens()
    environment = NO_PYTHON | {"HEXFARER_HOME": str(home)}
    screen.start_program([program, "--verbose", "--seed", 7], environment, tmp_path / "log", "/", "Hexfarer")
    press_until(screen, ["space"], lambda: "EndDay()" in screen.logged(), "the end of a day")
    screen.game.terminate()
    assert screen.game.wait() == 0
    first_captions = save_captions()
    assert len(first_captions) == 1

    # A double click starts the program with no arguments. Enter then presses "Continue".
    screen.start_program([program], environment, tmp_path / "log", "/", "Hexfarer")
    press_until(screen, ["Return", "space"], lambda: save_captions() != first_captions, "another day")
    assert len(save_captions()) == 1
    assert (home / "logs/output.txt").read_text() == ""


@pytest.mark.slow
def test_a_new_game_is_packaged_as_its_readme_says_and_plays(screens, tmp_path, mod):
    need(PROGRAMS | {"unzip": "unzip", "strip": "binutils", "uv": "uv"})
    run("uv", "build", "--wheel", "-o", tmp_path, cwd=ROOT)
    (engine,) = tmp_path.glob("*.whl")
    run(sys.executable, "-m", "game", "new-game", "tide-pool", "--engine", engine, cwd=tmp_path)
    project = tmp_path / "tide-pool"
    Image.new("RGB", (90, 60), "red").save(project / "tide_pool/icon.png")
    mod("", "tide-pool/tide_pool/plugin.py~")
    # Nothing but this mod imports the library.
    run("uv", "add", "iniconfig", cwd=project)
    mod(
        "from iniconfig import IniConfig\ndef build(app): print('The tide is in.', flush=True)",
        "tide-pool/tide_pool/mods/tide/plugin.py",
    )
    (command,) = re.findall(r"uv run .* package(?= +#)", (project / "README.md").read_text("utf-8"))
    run(*command.split(), cwd=project)
    (first_build,) = project.glob("dist/*/")
    (first_build / "notes.txt").write_text("Mine")
    run(*command.split(), cwd=project)
    assert (first_build / "notes.txt").exists()
    program = unpack_elsewhere(project / "dist", tmp_path) / "Tide Pool"
    shutil.rmtree(project)
    assert not list(program.parent.rglob("*~"))
    assert not files_that_name(tmp_path, program.parent)
    assert run(program, "--version", cwd=tmp_path, **NO_PYTHON) == "Tide Pool 0.1.0\n"

    screen = screens()
    environment = NO_PYTHON | {"HOME": str(tmp_path / "friend")}
    screen.start_program([program, "--verbose", "--mod", "tide"], environment, tmp_path / "log", "/", "Tide Pool")
    eventually(lambda: "Walk(goal=" in "".join(screen.logged()), "a walk", meanwhile=lambda: screen.click(640, 360))
    eventually(lambda: list(tmp_path.glob("friend/.local/share/tide-pool/saves/stroll-*.json")), "a save")
    assert "The tide is in." in screen.logged()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "output", "cause"),
    [
        ("notes.txt", "pond/pond/out", "is inside the game's package"),
        ("mods/tide/rules.toml", "dist", "tide/rules.toml"),
        ("sounds/ding.wav", "dist", "ding.wav: is damaged"),
        ("icon.png", "dist", "icon.png: is not a whole"),
    ],
)
def test_a_game_with_a_fault_is_refused_before_anything_is_built(hexfarer, mod, tmp_path, name, output, cause):
    hexfarer("new-game", "pond", "--engine", ROOT)
    mod("[oops", f"pond/pond/{name}")
    mod("[console_scripts]\npond = pond:main", "pond/pond-1.dist-info/entry_points.txt")
    mod("Name: pond\nVersion: 1", "pond/pond-1.dist-info/METADATA")
    command = [sys.executable, "-c", "import pond; pond.main()", "package", "-o", tmp_path / output]
    result = subprocess.run(command, cwd=tmp_path / "pond", capture_output=True, encoding="utf-8")
    assert result.returncode == 1
    assert cause in result.stderr.replace(os.sep, "/")
    assert not (tmp_path / output).exists()


def test_without_pyinstaller_the_command_says_how_to_get_it(hexfarer, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "PyInstaller", None)
    result = hexfarer("package")
    assert result.code == 1
    assert "uv run --extra package hexfarer package" in result.err
    assert not (tmp_path / "dist").exists()


@pytest.mark.parametrize(
    ("system", "name", "program"),
    [("win32", "Fox: Geese?", "Fox Geese.exe"), ("darwin", "Île", "Île.app"), ("linux", "../..", "Game")],
)
def test_the_program_is_named_after_the_game_as_far_as_a_file_can_be(monkeypatch, system, name, program):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", system)
        assert program_name(name) == program
