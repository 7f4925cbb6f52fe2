"""Posters, which `hexfarer map --art` paints with the game's renderer."""

import os
import subprocess
import sys
from random import Random

import numpy as np
import pytest
from PIL import Image

from components import HexPos, NewGame
from systems import Tiles, resource
from tests.support.map_files import poster_layout_of
from tests.support.screen import eventually, need
from tests.support.stage import Stage

PLAIN = """
    terrain.coal.color = "#101010"
    terrain.gem.color = "#0000f0"
"""


@pytest.fixture(autouse=True)
def no_display(monkeypatch):
    need(programs={})
    monkeypatch.delenv("DISPLAY", raising=False)


@pytest.fixture
def poster(hexfarer, mod, tmp_path):
    """Paints a poster of some CSV rows. Returns its pixels, its layout, and a function for the pixels around a hex."""

    def paint(rows, *more, rules=PLAIN, hex_size=60, orientation="pointy"):
        path = mod("\n".join(["q,r,terrain,site,river,name", *rows]), "m.csv")
        rules = mod(rules)
        options = ("--map", path, "--mod", rules, "--hex-size", hex_size, "--orientation", orientation, *more)
        result = hexfarer("map", "--art", *options, "-o", "p.png")
        assert result.code == 0, result.err
        assert "Painting: 100%" in result.err
        layout = poster_layout_of(path, rules, orientation, hex_size)
        pixels = np.asarray(Image.open(tmp_path / "p.png"))

        def around(q, r, reach=0):
            x, y = layout.center(HexPos(q, r))
            return pixels[y - reach : y + reach + 1, x - reach : x + reach + 1].astype(int)

        return pixels, layout, around

    return paint


@pytest.mark.slow
@pytest.mark.parametrize("orientation", ["flat", "pointy"])
def test_a_poster_of_many_pieces_has_no_seam_and_each_hex_in_its_place(poster, orientation):
    rows = [f"{q},{r},{'gem' if (q, r) == (40, -3) else 'coal'}" for q, r in HexPos(0, 0).spiral(48)]
    pixels, layout, around = poster(rows, hex_size=27, orientation=orientation)
    assert pixels.shape[1::-1] == (layout.width, layout.height)
    assert min(layout.width, layout.height) > 2048
    assert around(0, 0, 600).max() <= 0x10 + 3
    assert all(around(q, r, 5).max() <= 0x10 + 3 for q, r in HexPos(0, 0).ring(48))
    assert around(40, -3, 5)[..., 2].min() > 200


@pytest.mark.slow
def test_art_is_the_same_wherever_the_pieces_are_joined(poster, tmp_path):
    Image.effect_noise((40, 120), 60).save(tmp_path / "tower.png")
    rules = 'terrain.tower = { color = "#888", pictures = ["tower.png"], overhang.top = 80 }'
    kinds = ["forest", "mountain", "ocean", "grass", "tower"]
    rows = [f"{q},{r},{Random(q * 99 + r).choice(kinds)}" for q, r in HexPos(0, 0).spiral(14)]
    # The distant hexes shift the map on the poster, so that the strips are joined in other places.
    _, _, around = poster(rows, rules=rules)
    _, _, around_shifted = poster([*rows, "-20,-19,grass", "0,21,grass"], rules=rules)
    middle = around(0, 0, 480)
    assert middle.std() > 20
    assert np.abs(middle - around_shifted(0, 0, 480)).max() <= 4


@pytest.mark.slow
def test_it_shows_rivers_sites_edges_states_and_names(poster):
    rules = f"""{PLAIN}
    edge.wall = {{ between = ["coal", "gem"], color = "#00ff00" }}
    state.hot.color = "#ff0000"
    change.heat = {{ on = ["gem"], set = "hot" }}
    """
    rows = ["0,0,coal,village,,Oakham", "4,0,coal,,pond,", "8,0,coal,,,", "9,0,gem,,,", "12,0,coal,,,"]
    pixels, layout, around = poster(rows, "--turns", 1, rules=rules)
    assert around(12, 0, 15).max() < 30
    assert around(0, 0, 15)[..., 0].max() > 150
    assert around(4, 0)[0, 0, 2] > 150
    assert around(8.5, 0)[0, 0, 1] > 200
    assert around(9, 0)[0, 0, 0] > 60
    ((left, top, right, bottom),) = (text.rect for text in layout.texts if text.lines == ("Oakham",))
    assert (pixels[top:bottom, left:right].min(axis=2) > 200).mean() > 0.1


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (("--art", "--radius", 1000, "--hex-size", 64, "-o", "p.png"), "limit of 30,000. Its hex size can be up to"),
        (("--art", "--hex-size", 0, "-o", "p.png"), "from 4 to 1,000"),
        (("--art", "-o", "p.csv"), "must end in .png"),
        (("--hex-size", 30, "-o", "p.png"), "add --art"),
    ],
)
def test_what_cannot_be_painted_is_refused_before_any_land_grows(hexfarer, tmp_path, options, complaint):
    result = hexfarer("map", *options)
    assert result.code == 1
    assert len(result.err.splitlines()) == 1
    assert list(tmp_path.iterdir()) == []
    assert complaint in result.err


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="hides EGL's drivers")
def test_without_egl_it_uses_a_display_or_else_says_so_in_a_line(tmp_path, screens):
    def run(**more):
        command = [sys.executable, "-m", "game", "map", "--art", "--radius", "1", "-o", tmp_path / "p.png"]
        env = os.environ | {"__EGL_VENDOR_LIBRARY_FILENAMES": str(tmp_path / "none.json"), **more}
        return subprocess.run(command, env=env, capture_output=True, text=True)

    result = run()
    assert result.returncode == 1
    assert len(result.stderr.splitlines()) == 1
    assert list(tmp_path.iterdir()) == []
    assert "needs OpenGL" in result.stderr
    assert run(DISPLAY=screens().display).returncode == 0
    assert len(Image.open(tmp_path / "p.png").getcolors(1 << 24)) > 1000


@pytest.mark.slow
def test_the_editor_goes_on_while_its_poster_is_painted(window, home):
    stage = Stage(window, first=NewGame("sandbox", "3"))

    def shows_notice(word):
        stage.host.poll()
        return any(word in notice for notice in stage.notices())

    stage.press("G", "E")
    stage.click_button("As a poster, with art and names (.png)")
    assert shows_notice("Painting")
    stage.press("G")
    assert len(resource(Tiles).at) == 19
    eventually(lambda: shows_notice("Exported"))
    (path,) = (home / "maps").iterdir()
    assert len(Image.open(path).getcolors(1 << 24)) > 1000

    # A poster that is still being painted when the window closes leaves no file.
    stage.press("E")
    stage.click_button("As a poster, with art and names (.png)")
    stage.host.close()
    assert list((home / "maps").iterdir()) == [path]
