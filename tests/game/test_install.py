"""Installs the game as its users would, and plays it."""

import re
import shutil
from pathlib import Path

import pytest

from tests.support.installing import run
from tests.support.screen import eventually, need

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]


def package_of(tmp_path, source):
    """Copies the project, and returns a wheel or a git URL from which the copy can be installed."""
    need({"uv": "uv", "git": "git"})
    copy = tmp_path / "copy"
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "__pycache__", "dist"))
    if source == "wheel":
        run("uv", "build", "--wheel", cwd=copy)
        return shutil.move(next((copy / "dist").glob("*.whl")), tmp_path)
    run("git", "init", cwd=copy)
    run("git", "add", ".", cwd=copy)
    run("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-m", "Test", cwd=copy)
    return f"git+{copy.as_uri()}"


def install(package, folder, cwd=ROOT):
    """Installs a package with the README's command, and returns the folder with the package's commands."""
    (command,) = re.findall(r"uv tool install [^`#\n]*\.(?=[`\s])", (cwd / "README.md").read_text("utf-8"))
    *words, _ = command.split()
    run(*words, package, cwd=cwd, UV_TOOL_DIR=folder / "tools", UV_TOOL_BIN_DIR=folder / "bin")
    return folder / "bin"


@pytest.mark.parametrize("python", ["3.11", "3.14"])
@pytest.mark.parametrize("system", ["aarch64-manylinux_2_28", "x86_64-manylinux_2_28", "windows", "macos"])
def test_every_dependency_has_a_wheel_so_that_no_compiler_is_needed(python, system):
    need({"uv": "uv"}, {})
    target = ["--python-version", python, "--python-platform", system]
    found = run("uv", "pip", "compile", "pyproject.toml", "--all-extras", "--only-binary", ":all:", *target, cwd=ROOT)
    assert "pymunk==7" in found


def test_an_installed_game_plays_and_maps_from_any_folder(screens, tmp_path):
    command = install(package_of(tmp_path, "git"), tmp_path / "engine") / "hexfarer"
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    shutil.rmtree(tmp_path / "copy")
    run(command, "map", "--mod", "volcanic", "--radius", 5, "-o", "world.png", cwd=elsewhere)
    run(command, "new-mod", "mine", cwd=elsewhere)
    assert (elsewhere / "world.png").stat().st_size > 1000
    screen = screens()
    screen.start("--sandbox", "--seed", 1, "--mod", "mine", log=tmp_path / "log", command=[command], cwd=elsewhere)
    logged = eventually(screen.logged, "a command", meanwhile=lambda: screen.xdotool("key", "g"))
    assert logged[0] == "GrowFrontier()"


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_new_game_installs_from_its_wheel_and_plays_from_any_folder(screens, tmp_path, monkeypatch, source):
    engine = install(package_of(tmp_path, source), tmp_path / "engine")
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    run(engine / "hexfarer", "new-game", "tide-pool", cwd=tmp_path)
    run("uv", "build", "--wheel", cwd=tmp_path / "tide-pool")
    (wheel,) = (tmp_path / "tide-pool/dist").glob("*.whl")
    command = install(wheel, tmp_path / "clean", cwd=tmp_path / "tide-pool") / "tide-pool"
    for folder in ("tide-pool", "engine", "copy"):
        shutil.rmtree(tmp_path / folder)
    typed_packages = {path.parent.name for path in tmp_path.glob("clean/tools/*/lib/*/*/*/py.typed")}
    assert typed_packages >= {"game", "systems", "components"}
    assert run(command, "--version", cwd=elsewhere) == "Tide Pool 0.1.0\n"

    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    screen = screens()
    screen.start(log=tmp_path / "log", command=[command], cwd=elsewhere, name="Tide Pool")
    eventually(
        lambda: "Start()" in screen.logged(), "the first mode", meanwhile=lambda: screen.xdotool("key", "Return")
    )
    eventually(lambda: "Walk(goal=" in "".join(screen.logged()), "a walk", meanwhile=lambda: screen.click(640, 360))
    eventually(lambda: list(tmp_path.glob("data/tide-pool/saves/stroll-*.json")), "a save")
    assert not any("Traceback" in line for line in screen.logged())
