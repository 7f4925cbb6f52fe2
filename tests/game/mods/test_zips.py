"""Mods in zip files: the layouts that load, the zips that are refused, and code that runs from a zip."""

import os
import random
import stat
import subprocess
import sys
from io import BytesIO
from pathlib import Path
from unicodedata import normalize
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

import pytest
from PIL import Image

from components import PassTurn, UserError
from game import Game
from systems import rules
from tests.support.desk import Desk
from tests.support.marks import slow_after
from tests.support.mod_loading import (
    error_of,
    hot_reloader,
    mods_page_rows,
    mods_switched_on,
    picture_in_game,
    picture_in_view,
    picture_of,
    rules_of,
    source_of,
)


def picture(color="red"):
    """Returns the bytes of a small PNG file."""
    file = BytesIO()
    Image.new("RGB", (8, 8), color).save(file, "PNG")
    return file.getvalue()


RULES = '[terrain.gems]\ncolor = "#a0f"\npicture = "art/ground.png"\n'
GEMS = {"rules.toml": RULES, "art/ground.png": picture()}
CODE = """
from pathlib import Path
from .names import FILE

GREETING = (Path(__file__).parent / FILE).read_text()

def build(app):
    pass
"""
WITH_CODE = {"plugin.py": CODE, "names.py": 'FILE = "data/hello.txt"', "data/hello.txt": "hello"}


def within(folder, files):
    """Returns the same files, moved into a folder."""
    return {folder + name: data for name, data in files.items()}


def zipped(files, compression=ZIP_DEFLATED):
    """Returns the bytes of a zip. `files` maps each name, or each `ZipInfo`, to the file's contents."""
    file = BytesIO()
    with ZipFile(file, "w", compression) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file.getvalue()


def ground_of(*mods):
    return picture_of("gems", *mods)


LAYOUTS = {
    "bare": GEMS,
    "outer folder": {"gems/": "", "gems/art/": ""} | within("gems/", GEMS),
    "two outer folders": within("gems-1.2/gems/", GEMS),
    "notes beside it": within("gems/", GEMS) | {"README.txt": "Enjoy", "shots/one.png": picture("blue")},
    "from a Mac": within("gems/", GEMS) | {"__MACOSX/gems/._rules.toml": b"\0\5", ".DS_Store": b"\0"},
    "rules apart": {"gems/rules/gems.toml": RULES, "gems/art/ground.png": picture()},
    "dotted": within("./", GEMS),
    "Cyrillic": within("самоцветы é/", GEMS),
}


@pytest.mark.parametrize("layout", slow_after(2, LAYOUTS))
def test_a_zip_loads_with_its_pictures_and_so_does_what_it_unpacks_to(mod, tmp_path, layout):
    path = mod(zipped(LAYOUTS[layout]), "gems.zip")
    assert ground_of(path) == picture()
    assert list(tmp_path.iterdir()) == [path]
    ZipFile(path).extractall(tmp_path / "gems")
    assert ground_of(tmp_path / "gems") == picture()


def test_a_path_from_the_outer_folder_still_comes_first(mod):
    mod(picture("blue"), "m/inner/art/ground.png")
    mod(picture(), "m/art/ground.png")
    assert ground_of(mod(RULES, "m/inner/rules.toml").parents[1]) == picture()


def test_backslashes_and_capitals_are_read(mod):
    files = {"gems\\": "", "gems\\RULES.TOML": RULES, "gems\\art\\ground.png": picture()}
    assert ground_of(mod(zipped(files), "Gems.ZIP")) == picture()


@pytest.mark.parametrize(("system", "stored"), [(3, normalize("NFD", "forêt").encode()), (0, "forêt".encode("cp437"))])
def test_an_accent_is_read_from_a_mac_or_windows_zip_that_does_not_flag_it(mod, system, stored):
    entry = ZipInfo(f"{'X' * len(stored)}.png")
    entry.create_system = system
    data = zipped({"rules.toml": RULES.replace("art/ground", "forêt"), entry: picture()})
    assert ground_of(mod(data.replace(b"X" * len(stored), stored), "gems.zip")) == picture()


def test_a_name_in_another_code_page_is_explained(mod):
    entry = ZipInfo("XXX.png")
    entry.create_system = 0
    data = zipped({"rules.toml": RULES.replace("art/ground", "лес"), entry: picture()})
    assert "made on Windows" in error_of(mod(data.replace(b"XXX", "лес".encode("cp866")), "gems.zip"))


def test_an_installed_zip_is_listed_and_found_by_name(mod):
    path = mod(zipped(within("gems/", GEMS)), "home/mods/gems.zip")
    assert {name: row.load_error for name, row in mods_page_rows().items() if not row.bundled} == {"gems": None}
    assert ground_of("gems") == picture()
    assert ground_of(*mods_switched_on(mods=("gems",))) == picture()
    assert source_of("gems") == path


def test_a_mods_source_is_the_same_from_any_folder(mod, monkeypatch, tmp_path):
    path = mod(zipped(GEMS), "gems.zip")
    monkeypatch.chdir(tmp_path)
    assert source_of("gems.zip") == path


def test_the_mods_page_says_what_it_passes_over(mod):
    mod(zipped(GEMS), "home/mods/gems.zip")
    mod("terrain.grass.move_cost = 7", "home/mods/gems/rules.toml")
    mod("", "home/mods/other.7z")
    mod("", "home/mods/mine.toml.txt")
    assert rules_of("gems").terrain["grass"].move_cost == 7
    faults = {name: row.load_error for name, row in mods_page_rows().items() if row.load_error}
    assert {name: fault.split(".")[0] for name, fault in faults.items()} == {
        "gems.zip": "gems has the same name, and is used in its place",
        "mine.toml.txt": "Take ",
        "other.7z": "Only ",
    }


def link():
    """Returns the entry of a symbolic link in a zip."""
    entry = ZipInfo("art/link.png")
    entry.external_attr = (stat.S_IFLNK | 0o777) << 16
    return entry


def encrypted():
    """Returns a zip whose one file is flagged as encrypted."""
    data = bytearray(zipped({"rules.toml": RULES}))
    data[data.index(b"PK\1\2") + 8] |= 1
    return bytes(data)


# On Windows, Python writes a slash into a zip for each backslash.
BACKSLASHED = '"../x.png"' if os.sep == "\\" else '"..\\\\x.png"'
BAD_ZIPS = {
    "cut short": (lambda: zipped(GEMS)[:-30], ": is damaged"),
    "altered": (lambda: zipped(GEMS, ZIP_STORED).replace(b"#a0f", b"#b0f"), "/rules.toml: is damaged"),
    "a web page": (lambda: b"<html>", ": is damaged, or is not a zip"),
    "empty": (lambda: zipped({}), ": holds no .toml"),
    "encrypted": (encrypted, "/rules.toml: is locked with a password"),
    "bzip2": (lambda: zipped(GEMS, ZIP_BZIP2), "/rules.toml: is compressed by another method"),
    "link": (lambda: zipped(GEMS | {link(): "../../x"}), "/art/link.png: is a link"),
    "parent": (lambda: zipped(GEMS | {"a/../../x.png": ""}), ': holds "a/../../x.png", which leads out'),
    "backslashed parent": (lambda: zipped(GEMS | {"..\\x.png": ""}), f": holds {BACKSLASHED}, which leads out"),
    "absolute": (lambda: zipped(GEMS | {"/x.png": ""}), ': holds "/x.png", which leads out'),
    "drive": (lambda: zipped(GEMS | {"./C:x.png": ""}), ': holds "./C:x.png", which leads out'),
    "twice": (lambda: zipped(GEMS | {"art\\ground.png": ""}), "/art/ground.png: is in the zip twice"),
    "many": (lambda: zipped(GEMS | {f"{n}.txt": "" for n in range(2000)}), ": holds more than 2000 files"),
    "large rules": (lambda: zipped({"rules.toml": "#" * 1_100_000}), "/rules.toml: unpacks to 1.1 MB, over the"),
    "large picture": (lambda: zipped(GEMS | {"art/ground.png": bytes(17_000_000)}), "/art/ground.png: unpacks to 17"),
    "large in all": (lambda: zipped(dict.fromkeys("abcdefg", bytes(30_000_000))), ": unpacks to 210.0 MB, over the"),
    "misspelled key": (
        lambda: zipped({"g/rules.toml": "rivers.chanse = 1"}),
        "/g/rules.toml: rivers.chanse: unknown key",
    ),
    "syntax": (lambda: zipped({"g/plugin.py": "\ndef build(:"}), "/g/plugin.py, line 2"),
    "raises": (lambda: zipped({"g/plugin.py": "def build(app):\n  1 / 0"}), "/g/plugin.py, line 2: ZeroDivision"),
    "lacks a file": (lambda: zipped({"plugin.py": CODE, "names.py": 'FILE = "gone"'}), "/gone'"),
}


@pytest.mark.parametrize("case", slow_after(14, BAD_ZIPS))
def test_a_bad_zip_is_refused_by_its_name_and_that_of_the_file_in_it(mod, tmp_path, case):
    make, cause = BAD_ZIPS[case]
    path = mod(make(), "gems.zip")
    message = error_of(path)
    assert f"{path.as_posix()}{cause}" in message.replace(os.sep, "/")
    assert "hexfarer-mod-" not in message
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.slow
def test_any_damage_to_a_zip_is_harmless_or_refused_in_words(mod):
    rng = random.Random(1)
    whole = zipped(GEMS)
    refused = 0
    for count in range(60):
        data = bytearray(whole)
        data[rng.randrange(len(data))] ^= 1 << rng.randrange(8)
        path = mod(bytes(data), f"{count}.zip")
        try:
            assert ground_of(path) == picture()
        except UserError as error:
            assert str(path) in str(error)
            refused += 1
    assert refused > 20


def test_a_zips_code_runs_like_a_folders(mod, tmp_path):
    path = mod(zipped(within("outer/", WITH_CODE)), "gems.zip")
    ZipFile(path).extractall(tmp_path / "gems")
    for source in (path, tmp_path / "gems"):
        assert Game(1, [source], "sandbox").mod("gems").GREETING == "hello"
    # A save notes any change to a mod's code, and it sees none between the zip and the folder.
    save = Game(1, [path], "sandbox").save()
    assert Game.load(save, [tmp_path / "gems"]).notes == []


@pytest.mark.slow
def test_a_zips_code_runs_only_if_named_or_trusted(mod, hexfarer, tmp_path):
    ran = tmp_path / "ran"
    path = mod(zipped({"plugin.py": f"open({str(ran)!r}, 'w').close()\ndef build(app): ..."}), "home/mods/gems.zip")
    assert mods_page_rows()["gems"].has_code
    assert hexfarer("check", path).code == 0
    assert "holds code" in error_of(mod('mod.requires = ["gems"]'))
    assert mods_switched_on(mods=("gems",)) == []
    assert not ran.exists()
    Game(1, mods_switched_on(mods=("gems",), trusted=("gems",)), "sandbox")
    assert ran.exists()


def test_a_system_that_fails_in_a_zip_since_replaced_is_named(mod):
    code = """import esper
from components import TurnEnded
from systems import inbox
class Breaks(esper.Processor):
    def process(self, dt):
        assert not list(inbox(TurnEnded))
def build(app):
    app.add_system(Breaks())"""
    path = mod(zipped({"plugin.py": code}), "gems.zip")
    game = Game(1, [path], "sandbox")
    path.write_bytes(b"half a download")
    with pytest.raises(UserError, match=r'"gems" failed in .*gems\.zip.plugin\.py, line 6'):
        game.play(PassTurn())


@pytest.mark.slow
def test_the_copy_for_a_zips_code_goes_and_so_does_one_that_a_killed_game_left(mod, tmp_path):
    path = mod(zipped(WITH_CODE), "gems.zip")
    temporary = tmp_path / "temporary"
    os.utime(mod("", "temporary/hexfarer-mod-stale/plugin.py").parent, (0, 0))
    in_use = mod("", "temporary/hexfarer-mod-in-use/plugin.py").parent
    command = [sys.executable, "-m", "game", "check", "--run-code", path]
    subprocess.run(command, env=os.environ | {"TMPDIR": str(temporary)}, cwd=Path(__file__).parents[3], check=True)
    assert list(temporary.iterdir()) == [in_use]


def test_a_save_finds_an_installed_zips_pictures_again(mod, tmp_path):
    mod(zipped(within("gems/", GEMS)), "home/mods/gems.zip")
    save = Game(1, ["gems"], "sandbox").save(tmp_path / "save.json")
    assert picture_in_game(Game.load(save), "gems:art/ground.png") == picture()


def test_a_replaced_zip_is_reloaded_and_a_torn_one_outlasted(mod):
    path = mod(zipped(within("gems-1/", GEMS)), "gems.zip")
    desk = Desk([path])
    reload = hot_reloader(desk)

    def after_writing(data):
        path.write_bytes(data)
        problems = reload()
        return rules().terrain["gems"].move_cost, problems

    newer = zipped(within("gems-2/", {"rules.toml": RULES + "move_cost = 4", "art/ground.png": picture("blue")}))
    cost, problem = after_writing(newer[:100])
    assert cost == 1
    assert "gems.zip: is damaged" in problem
    assert after_writing(newer) == (4, "")
    assert picture_in_view("gems:art/ground.png") == picture("blue")
