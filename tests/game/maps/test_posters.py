"""Posters, which `hexfarer map --art` paints with the game's renderer."""

import os
import subprocess
import sys
from itertools import combinations
from random import Random

import numpy as np
import pytest
from PIL import Image

from components import HexPos
from components.ui.view_state import Notices
from components.ui.widgets import NewGame
from game.maps.map_array import array_of_drawn_map
from game.maps.map_files import read_map
from game.maps.poster_layout import PixelRect, PosterLayout, place_names
from game.mods.loading import load_mods
from game.mods.media import load_theme
from game.window.dialogs import Export
from systems import resource
from systems.core.tiles import Tiles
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
        path, rules = mod("\n".join(["q,r,terrain,site,river,name", *rows]), "m.csv"), mod(rules)
        options = ("--map", path, "--mod", rules, "--hex-size", hex_size, "--orientation", orientation, *more)
        result = hexfarer("map", "--art", *options, "-o", "p.png")
        assert result.code == 0, result.err
        assert "Painting: 100%" in result.err
        rules = (loadout := load_mods([rules])).rules
        land = array_of_drawn_map(read_map(path, rules).to_command(), rules, "", "m.csv")
        layout, pixels = (
            PosterLayout(land, orientation, hex_size, loadout.pictures, load_theme()),
            np.asarray(Image.open(tmp_path / "p.png")),
        )

        def about(q, r, reach=0):
            x, y = layout.center(HexPos(q, r))
            return pixels[y - reach : y + reach + 1, x - reach : x + reach + 1].astype(int)

        return pixels, layout, about

    return paint


@pytest.mark.slow
@pytest.mark.parametrize("orientation", ["flat", "pointy"])
def test_a_poster_of_many_pieces_has_no_seam_and_each_hex_in_its_place(poster, orientation):
    rows = [f"{q},{r},{'gem' if (q, r) == (40, -3) else 'coal'}" for q, r in HexPos(0, 0).spiral(48)]
    pixels, layout, about = poster(rows, hex_size=27, orientation=orientation)
    assert pixels.shape[1::-1] == (layout.width, layout.height)
    assert min(layout.width, layout.height) > 2048
    assert about(0, 0, 600).max() <= 0x10 + 3
    assert all(about(q, r, 5).max() <= 0x10 + 3 for q, r in HexPos(0, 0).ring(48))
    assert about(40, -3, 5)[..., 2].min() > 200


@pytest.mark.slow
def test_art_is_the_same_wherever_the_pieces_are_joined(poster, tmp_path):
    Image.effect_noise((40, 120), 60).save(tmp_path / "tower.png")
    rules = 'terrain.tower = { color = "#888", pictures = ["tower.png"], overhang.top = 80 }'
    kinds = ["forest", "mountain", "ocean", "grass", "tower"]
    rows = [f"{q},{r},{Random(q * 99 + r).choice(kinds)}" for q, r in HexPos(0, 0).spiral(14)]
    # The distant hexes shift the map on the poster, so that the strips are joined in other places.
    one, other = (poster(rows + more, rules=rules)[2](0, 0, 480) for more in ([], ["-20,-19,grass", "0,21,grass"]))
    assert one.std() > 20
    assert np.abs(one - other).max() <= 4


@pytest.mark.slow
def test_it_shows_rivers_sites_edges_states_and_names(poster):
    rules = f"""{PLAIN}
    edge.wall = {{ between = ["coal", "gem"], color = "#00ff00" }}
    state.hot.color = "#ff0000"
    change.heat = {{ on = ["gem"], set = "hot" }}
    """
    rows = ["0,0,coal,village,,Oakham", "4,0,coal,,pond,", "8,0,coal,,,", "9,0,gem,,,", "12,0,coal,,,"]
    pixels, layout, about = poster(rows, "--turns", 1, rules=rules)
    assert about(12, 0, 15).max() < 30
    assert about(0, 0, 15)[..., 0].max() > 150
    assert about(4, 0)[0, 0, 2] > 150
    assert about(8.5, 0)[0, 0, 1] > 200
    assert about(9, 0)[0, 0, 0] > 60
    ((left, top, right, bottom),) = (text.rect for text in layout.texts if text.lines == ("Oakham",))
    assert (pixels[top:bottom, left:right].min(axis=2) > 200).mean() > 0.1


@pytest.mark.parametrize("hex_size", [16, 64, 300])
def test_names_hide_no_name_and_no_site_and_stay_on_the_poster(hex_size):
    rng, room = Random(1), PixelRect(0, 0, 30 * hex_size, 30 * hex_size)
    sites = sorted({(rng.randrange(31) * hex_size, rng.randrange(31) * hex_size) for _ in range(60)})
    names = {at: rng.choice(["Ash", "Oakham", "Great Missenden upon the Water"]) for at in sites}
    placed = place_names(names, sites, hex_size, room, load_theme())
    boxes = [text.rect for text in placed]
    assert len(placed) >= (30 if hex_size == 16 else len(sites))
    assert all(max(12, hex_size / 5) <= text.height <= max(12, hex_size / 3) for text in placed)
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    assert not any(box.overlaps(PixelRect(x - 2, y - 2, x + 2, y + 2)) for box in boxes for x, y in sites)
    assert all(0 <= min(box) <= max(box) <= room.right for box in boxes)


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
    assert (result.code, len(result.err.splitlines()), list(tmp_path.iterdir())) == (1, 1, [])
    assert complaint in result.err


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="hides EGL's drivers")
def test_without_egl_it_uses_a_display_or_else_says_so_in_a_line(tmp_path, screens):
    def run(**more):
        command = [sys.executable, "-m", "game", "map", "--art", "--radius", "1", "-o", tmp_path / "p.png"]
        env = os.environ | {"__EGL_VENDOR_LIBRARY_FILENAMES": str(tmp_path / "none.json"), **more}
        return subprocess.run(command, env=env, capture_output=True, text=True)

    result = run()
    assert (result.returncode, len(result.stderr.splitlines()), list(tmp_path.iterdir())) == (1, 1, [])
    assert "needs OpenGL" in result.stderr
    assert run(DISPLAY=screens().display).returncode == 0
    assert len(Image.open(tmp_path / "p.png").getcolors(1 << 24)) > 1000


@pytest.mark.slow
def test_the_editor_goes_on_while_its_poster_is_painted(window, home):
    stage = Stage(window, first=NewGame("sandbox", "3"))
    stage.press("G", "E")
    stage.click(Export(".png", poster=True))
    stage.host.poll()
    assert any("Painting" in line for line in resource(Notices).short_lived)
    stage.press("G")
    assert len(resource(Tiles).at) == 19
    eventually(lambda: stage.host.poll() or any("Exported" in line for line in resource(Notices).short_lived))
    (path,) = (home / "maps").iterdir()
    assert len(Image.open(path).getcolors(1 << 24)) > 1000

    stage.press("E")
    stage.click(Export(".png", poster=True))
    stage.host.close()
    assert list((home / "maps").iterdir()) == [path]
