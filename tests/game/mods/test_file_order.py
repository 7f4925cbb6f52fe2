"""Tests directly the functions that list a mod's files. They must give one order, however the system sorts paths."""

import shutil
from hashlib import sha256
from pathlib import Path, PurePath

import pytest

from game.mods.loading import load_mods
from game.mods.media import find_sounds, list_pictures
from game.mods.mod import installed_mods, mod_at
from game.mods.mod_code import code_fingerprint

TERRAIN = 'terrain.{name} = {{ color = "#a00", weight = 12, where.elevation = [0.35, 1.0] }}'


@pytest.fixture
def act_as_windows(monkeypatch):
    """Returns a function that makes paths sort without regard to case, as they do on Windows."""

    def is_before(path, other):
        return [part.lower() for part in path.parts] < [part.lower() for part in other.parts]

    def act():
        monkeypatch.setattr(PurePath, "__lt__", is_before)
        assert Path("ash") < Path("Zinc")

    return act


@pytest.fixture(params=["folder", "zip"])
def packed(request, mod, tmp_path):
    """Writes a mod's files, and returns its folder or a zip of that."""

    def write(files):
        for name, text in files.items():
            mod(text, f"order/{name}")
        folder = tmp_path / "order"
        if request.param == "zip":
            return Path(shutil.make_archive(str(folder), "zip", folder))
        return folder

    return write


def test_a_mod_makes_the_same_world_on_windows(packed, hexfarer, act_as_windows):
    path = packed({"Zinc.toml": TERRAIN.format(name="zinc"), "ash.toml": TERRAIN.format(name="soot")})
    hexfarer("map", "--mod", path, "--seed", 7, "--radius", 12, "-o", "here.csv")
    act_as_windows()
    hexfarer("map", "--mod", path, "--seed", 7, "--radius", 12, "-o", "windows.csv")
    world = Path("here.csv").read_text()
    assert "zinc" in world
    assert Path("windows.csv").read_text() == world


def test_rules_files_are_read_folder_by_folder_with_capitals_first(packed, act_as_windows):
    names = ["Land/z.toml", "Zinc.toml", "_own.toml", "a/Z.toml", "a/b.toml", "a-b.toml", "a.toml", "é.toml"]
    path = packed(dict.fromkeys(reversed(names), ""))
    act_as_windows()
    (parsed,) = load_mods([path]).parsed_mods
    assert [file.path.relative_to(path).as_posix() for file in parsed.rules_files] == names


def test_the_fingerprint_of_a_mods_code_is_the_same_on_windows(packed, act_as_windows):
    path = packed({"Zinc.py": "first = 1", "ash.py": "second = 2"})
    act_as_windows()
    assert code_fingerprint(mod_at(path)) == sha256(b"first = 1\0second = 2").hexdigest()[:16]


def test_the_same_sound_of_two_wins_on_windows(packed, act_as_windows):
    path = packed({"rules.toml": "", "Zinc/sounds/bell.wav": "", "ash/sounds/bell.wav": ""})
    act_as_windows()
    assert Path(find_sounds([mod_at(path)]).by_name["bell"].path) == path / "ash/sounds/bell.wav"


@pytest.mark.parametrize("named", ["order", "order/rules.toml"])
def test_pictures_are_offered_in_the_same_order_on_windows(mod, tmp_path, act_as_windows, named):
    for name in ("rules.toml", "Zinc/gem.png", "ash/gem.png"):
        mod("", f"order/{name}")
    act_as_windows()
    assert list_pictures(mod_at(tmp_path / named)) == ["Zinc/gem.png", "ash/gem.png"]


def test_installed_mods_come_in_the_same_order_on_windows(mod, act_as_windows):
    mod("", "home/mods/Zinc.toml")
    mod("", "home/mods/ash.toml")
    act_as_windows()
    assert list(installed_mods())[-2:] == ["Zinc", "ash"]
