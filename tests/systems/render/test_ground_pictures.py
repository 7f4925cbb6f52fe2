"""Checks ground pictures with variants and overhangs, by reading back the pixels that the renderer has drawn."""

from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageDraw

from components import Camera, HexPos, Layout, River, Road, Site, States
from components.sandbox import Paint
from systems import resource
from tests.support.commands import drawn_map
from tests.support.marks import slow_after
from tests.support.mod_loading import error_of, warnings_of
from tests.support.rendering import (
    desk_without_panels,
    jump_to_zoom,
    make_mist_white,
    read_pixels,
    reload_pictures,
    remove_overlays,
)

pytestmark = pytest.mark.pixels

RED = (200, 0, 0)
GREEN = (0, 200, 0)
BLUE = (0, 0, 200)
YELLOW = (200, 200, 0)
PINK = (200, 0, 200)
RULES = """
    terrain.coal.color = "#101010"
    terrain.grove = { color = "#101010", props = ["block"] }
    prop.block = { pictures = ["block.png"], size = 0.6, spread = 0, foot = 0.5 }
    site.shrine = { prop = "block", chance = 0 }
    road.lane.color = "#c8c8c8"
    state.dark = { color = "#000000", stain = 1 }
    terrain.mixed = { color = "#101010", pictures = ["block.png", "other.png"] }

    [terrain.peak]
    color = "#101010"
    pictures = ["peak.png"]
    overhang = { top = 100, bottom = 30, left = 20 }
"""
HOME = HexPos(0, 0)
in_both_orientations = pytest.mark.parametrize("orientation", slow_after(1, ["flat", "pointy"]))


@pytest.fixture
def write_mod(mod, tmp_path):
    """Writes the mod and its pictures. The peak is a red hex of 100 by 100 pixels, with green above and blue below."""

    def write(orientation="pointy", more=""):
        peak = Image.new("RGBA", (120, 230))
        draw = ImageDraw.Draw(peak)
        draw.rectangle((55, 0, 85, 150), GREEN)
        draw.rectangle((55, 150, 85, 229), BLUE)
        draw.polygon(Layout(orientation, 100, 100, (70, 150)).corners(HOME), RED)
        peak.save(tmp_path / "peak.png")
        Image.new("RGB", (40, 40), YELLOW).save(tmp_path / "block.png")
        Image.new("RGB", (40, 40), PINK).save(tmp_path / "other.png")
        return mod(RULES + more)

    return write


@pytest.fixture
def scene(window, write_mod):
    """Lays a large map of one terrain, with some other tiles on it, and centres the camera on hex 0,0."""

    def lay(orientation, terrain, tiles, **features):
        desk = desk_without_panels(write_mod(orientation), orientation=orientation)
        remove_overlays()
        make_mist_white()
        desk.game.play(drawn_map(dict.fromkeys(HOME.spiral(20), terrain) | tiles, **features))
        camera = resource(Camera)
        camera.x, camera.y = 0, 0
        camera.goal = None
        desk.wait(3, fps=1)
        return desk

    return lay


def color_at(window, pos=HOME, up=0.0, pixels_left=0):
    """Returns the colour of the pixel that lies `up` hex heights above a hex's centre, and `pixels_left` beside it."""
    x, y = resource(Layout).center(pos)
    x, y = resource(Camera).to_pixels(x, y + up * resource(Layout).height)
    return tuple(read_pixels(window)[round(y), round(x) - pixels_left].tolist())


@in_both_orientations
@pytest.mark.parametrize("around", slow_after(1, ["coal", "grove", "mixed", "peak"]))
def test_an_overhang_hides_what_is_behind_it_and_is_hidden_by_what_is_in_front(window, scene, orientation, around):
    scene(orientation, around, {HOME: "peak"})
    assert [color_at(window, up=up) for up in (0.9, 1.42)] == [GREEN, GREEN]
    assert color_at(window) == (GREEN if around == "peak" else RED)
    assert color_at(window, up=-0.72) != BLUE


@in_both_orientations
def test_at_the_rim_all_of_a_picture_shows(window, scene, orientation):
    rim = HexPos(0, -22) if orientation == "flat" else HexPos(11, -22)
    desk = scene(orientation, "coal", {rim: "peak"})
    resource(Camera).y = resource(Layout).center(rim)[1]
    desk.do()
    assert [color_at(window, rim, up) for up in (1.45, 0.55, 0.45, -0.45, -0.75)] == [GREEN, GREEN, RED, RED, BLUE]
    assert min(color_at(window, rim, -0.9)) > 240


@in_both_orientations
def test_rivers_roads_and_sites_lie_over_it_and_states_stain_it(window, scene, orientation):
    river = HexPos(-3, 1)
    road = HexPos(3, -1)
    stained = HexPos(2, 0)
    scene(
        orientation,
        "peak",
        {},
        rivers={river: River((), None, pond=True)},
        roads={road: Road("lane", (0, 3))},
        sites={HOME: Site("shrine")},
        states={stained: States(("dark",))},
    )
    assert color_at(window, river)[2] > 150
    assert any(color_at(window, road, up) == (200, 200, 200) for up in np.linspace(-0.1, 0.1, 9))
    assert max(color_at(window, stained, pixels_left=25)) < 20
    # The shrine is yellow, and the peak's red shows beside it.
    assert min(color_at(window, HOME)[:2]) > 180
    assert color_at(window, HOME, pixels_left=31) == pytest.approx(RED, abs=2)


@pytest.mark.slow
@in_both_orientations
def test_no_gap_opens_at_any_zoom(window, scene, orientation):
    desk = scene(orientation, "peak", {})
    for zoom in np.geomspace(0.1, 1, 6):
        # This pan puts the tiles' edges at other fractions of a pixel.
        resource(Camera).x += 37.3
        jump_to_zoom(desk, zoom)
        picture = read_pixels(window)[160:560, 440:840]
        # The white mist would show in the blue channel, and the terrain's own dark colour in the sum of the channels.
        assert picture[..., 2].max() < 60, zoom
        assert np.percentile(picture.sum(axis=2), 1) > 150, zoom


@pytest.mark.slow
@in_both_orientations
def test_panning_and_changes_leave_the_same_picture_as_painting_it_afresh(window, scene, orientation):
    desk = scene(orientation, "grove", dict.fromkeys(HOME.spiral(20)[::3], "peak"))
    for step, terrain in zip(HOME.ring(2), ["peak", "grove", "mixed"] * 4, strict=True):
        desk.drag((600, 300), (600 + 23 * step.q, 300 + 67 * step.r + 9))
        desk.game.play(Paint(step, terrain))
    desk.leave_window()
    desk.wait(3, fps=1)
    patched = read_pixels(window)
    reload_pictures()
    desk.do()
    assert np.abs(patched - read_pixels(window)).max() <= 4


@pytest.mark.slow
def test_each_hex_keeps_one_of_the_variants(window, scene):
    colors = {}
    for orientation in ("flat", "pointy"):
        scene(orientation, "mixed", {})
        colors[orientation] = [color_at(window, pos) for pos in HOME.spiral(3)]
    assert colors["flat"] == colors["pointy"]
    assert set(colors["flat"]) == {YELLOW, PINK}
    assert 8 < colors["flat"].count(YELLOW) < 29


def tileset_picture(path, terrain):
    """Returns a terrain's picture from the tileset of a map for Tiled."""
    tileset = ElementTree.parse(path).find("tileset")
    width, height, columns = (int(tileset.get(key)) for key in ("tilewidth", "tileheight", "columns"))
    tile_id = int(tileset.find(f"tile[@type='{terrain}']").get("id"))
    row, column = divmod(tile_id, columns)
    sheet = Image.open(tileset.find("image").get("source")).convert("RGB")
    return sheet.crop((column * width, row * height, (column + 1) * width, (row + 1) * height))


def test_flat_exports_show_the_hexs_part(write_mod, hexfarer, mod):
    one_peak = mod("q,r,terrain\n0,0,peak", "peak.csv")
    for output in ("map.png", "map.tmx"):
        assert hexfarer("map", "--mod", write_mod(), "--map", one_peak, "-o", output).code == 0
    assert Image.open("map.png").getpixel((37, 40)) == RED
    tile = tileset_picture("map.tmx", "peak")
    near_the_sides = [(0.5, 0.1), (0.5, 0.9), (0.08, 0.5), (0.92, 0.5)]
    assert {tile.getpixel((round(x * tile.width), round(y * tile.height))) for x, y in near_the_sides} == {RED}


def test_an_overhang_that_leaves_no_hex_is_refused_and_idle_keys_are_named(write_mod):
    def with_slip(keys):
        return write_mod(more=f'\n[terrain.slip]\ncolor = "#123"\n{keys}')

    too_tall = with_slip('picture = "block.png"\noverhang.top = 128')
    assert "terrain.slip.overhang: block.png is 40 by 40 pixels" in error_of(too_tall)
    no_picture = with_slip("overhang.top = 1")
    assert "slip.overhang: has no effect" in "".join(warnings_of(no_picture))
    both_keys = with_slip('picture = "block.png"\npictures = ["other.png"]')
    assert "slip.picture: has no effect" in "".join(warnings_of(both_keys))
