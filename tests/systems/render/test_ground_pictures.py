"""Checks ground pictures with variants and overhangs, by reading back the pixels that the renderer has drawn."""

import numpy as np
import pytest
from PIL import Image, ImageDraw

from components import Camera, HexPos, Layout, River, Road, Site, States, UserError
from components.messages import LayTiles
from components.sandbox import Paint
from components.ui.input import PointerLeft
from game.maps.map_array import ground_picture
from game.mods.loading import load_mods
from game.mods.rules_warnings import startup_warnings
from systems import resource
from tests.support.marks import slow_after
from tests.support.rendering import (
    desk_without_panels,
    make_mist_white,
    read_pixels,
    reload_pictures,
    remove_overlays,
)

pytestmark = pytest.mark.pixels

RED, GREEN, BLUE, YELLOW, PINK = (200, 0, 0), (0, 200, 0), (0, 0, 200), (200, 200, 0), (200, 0, 200)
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
def rules(mod, tmp_path):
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
def scene(window, rules):
    """Lays a large map of one terrain, with some other tiles on it, and centres the camera on hex 0,0."""

    def lay(orientation, terrain, tiles, **features):
        desk = desk_without_panels(rules(orientation), orientation=orientation)
        remove_overlays()
        make_mist_white()
        desk.game.play(LayTiles(tuple((dict.fromkeys(HOME.spiral(20), terrain) | tiles).items()), **features))
        camera = resource(Camera)
        camera.x, camera.y, camera.goal = 0, 0, None
        rest(desk)
        return desk

    return lay


def rest(desk):
    for _ in range(3):
        desk.game.step(1)


def color_at(window, pos=HOME, up=0.0):
    """Returns the colour of the pixel that lies `up` hex heights above a hex's centre."""
    x, y = resource(Layout).center(pos)
    x, y = resource(Camera).to_pixels(x, y + up * resource(Layout).height)
    return tuple(read_pixels(window)[round(y), round(x)].tolist())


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
    river, road, site, state = HexPos(-3, 1), HexPos(3, -1), HOME, HexPos(2, 0)
    features = {
        "rivers": ((river, River((), None, pond=True)),),
        "roads": ((road, Road("lane", (0, 3))),),
        "sites": ((site, Site("shrine")),),
        "states": ((state, States(("dark",))),),
    }
    scene(orientation, "peak", {}, **features)
    assert color_at(window, river)[2] > 150
    assert any(color_at(window, road, up) == (200, 200, 200) for up in np.linspace(-0.1, 0.1, 9))
    assert min(color_at(window, site)[:2]) > 180
    x, y = map(round, resource(Camera).to_pixels(*resource(Layout).center(state)))
    assert read_pixels(window)[y, x - 25].max() < 20
    x, y = map(round, resource(Camera).to_pixels(*resource(Layout).center(site)))
    assert np.abs(read_pixels(window)[y, x - 31] - RED).max() <= 2


@pytest.mark.slow
@in_both_orientations
def test_no_gap_opens_at_any_zoom(window, scene, orientation):
    desk, camera = scene(orientation, "peak", {}), resource(Camera)
    for zoom in np.geomspace(0.1, 1, 6):
        camera.zoom = camera.goal_zoom = float(zoom)
        camera.x += 37.3
        # The first frame of a zoom only stretches the last picture.
        desk.do()
        desk.do()
        picture = read_pixels(window)[160:560, 440:840]
        assert picture[..., 2].max() < 60, zoom
        assert np.percentile(picture.sum(axis=2), 1) > 150, zoom


@pytest.mark.slow
@in_both_orientations
def test_panning_and_changes_leave_the_same_picture_as_painting_it_afresh(window, scene, orientation):
    desk = scene(orientation, "grove", dict.fromkeys(HOME.spiral(20)[::3], "peak"))
    for step, terrain in zip(HOME.ring(2), ["peak", "grove", "mixed"] * 4, strict=True):
        desk.drag((600, 300), (600 + 23 * step.q, 300 + 67 * step.r + 9))
        desk.game.play(Paint(step, terrain))
    desk.do(PointerLeft())
    rest(desk)
    patched = read_pixels(window)
    reload_pictures()
    desk.do()
    assert np.abs(patched - read_pixels(window)).max() <= 4


@pytest.mark.slow
def test_each_hex_keeps_one_of_the_variants(window, scene):
    seen = []
    for orientation in ("flat", "pointy"):
        scene(orientation, "mixed", {})
        seen.append([color_at(window, pos) for pos in HOME.spiral(3)])
    assert seen[0] == seen[1]
    assert 8 < seen[0].count(YELLOW) == 37 - seen[0].count(PINK) < 29


def test_flat_exports_show_the_hexs_part(rules, hexfarer, mod, tmp_path):
    loadout = load_mods([rules()])
    ground = ground_picture(loadout.rules.terrain["peak"], loadout.pictures, (50, 50))
    assert {ground.getpixel(point)[:3] for point in ((25, 5), (25, 45), (4, 25), (46, 25))} == {RED}
    assert hexfarer("map", "--mod", rules(), "--map", mod("q,r,terrain\n0,0,peak", "m.csv"), "-o", "m.png").code == 0
    assert Image.open(tmp_path / "m.png").getpixel((37, 40)) == RED


def test_an_overhang_that_leaves_no_hex_is_refused_and_idle_keys_are_named(rules):
    more = '\n    [terrain.slip]\n    color = "#123"\n'
    with pytest.raises(UserError, match=r"terrain\.slip\.overhang: block\.png is 40 by 40 pixels"):
        load_mods([rules(more=more + 'picture = "block.png"\noverhang.top = 128')])
    for text, key in (("overhang.top = 1", "overhang"), ('picture = "block.png"\npictures = ["other.png"]', "picture")):
        assert f"slip.{key}: has no effect" in "".join(startup_warnings(load_mods([rules(more=more + text)])))
