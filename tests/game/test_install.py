"""The game as its users install it."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.screen import eventually, need

ROOT = Path(__file__).parents[2]


def run(*command, cwd):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_game_plays_and_maps_from_any_folder(screens, tmp_path, source):
    need({"uv": "uv", "git": "git"})
    copy, elsewhere, environment = tmp_path / "copy", tmp_path / "elsewhere", tmp_path / "environment"
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "__pycache__", "dist"))
    elsewhere.mkdir()
    if source == "wheel":
        run("uv", "build", "--wheel", cwd=copy)
        (package,) = (copy / "dist").glob("*.whl")
    else:
        run("git", "init", cwd=copy)
        run("git", "add", ".", cwd=copy)
        run("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-m", "Test", cwd=copy)
        package = f"git+{copy.as_uri()}"
    run("uv", "venv", "--python", sys.executable, environment, cwd=elsewhere)
    run("uv", "pip", "install", "--python", environment, package, cwd=elsewhere)
    shutil.rmtree(copy)

    command = environment / "bin" / "hexfarer"
    run(command, "map", "--mod", "volcanic", "--radius", 5, "-o", "world.png", cwd=elsewhere)
    run(command, "new-mod", "mine", cwd=elsewhere)
    assert (elsewhere / "world.png").stat().st_size > 1000
    screen = screens()
    screen.start("--sandbox", "--seed", 1, "--mod", "mine", log=tmp_path / "log", command=[command], cwd=elsewhere)
    assert eventually(lambda: screen.xdotool("key", "g") or screen.logged())[0] == "GrowFrontier()"
