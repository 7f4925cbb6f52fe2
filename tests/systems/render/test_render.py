"""Checks the map's picture, by reading back the pixels that the renderer has drawn."""

import numpy as np
import pytest
from PIL import Image

from components import FURTHEST_ZOOM, Camera, HexPos, Home
from components.sandbox import GrowFrontier, Paint
from systems import resource
from tests.support.application import SANDBOX
from tests.support.rendering import (
    desk_without_panels,
    jump_to_zoom,
    make_mist_white,
    read_pixels,
    reload_pictures,
)
from tests.support.stage import Stage

pytestmark = pytest.mark.pixels

DARK = """
mod.replaces = ["terrain", "field"]
terrain.coal.color = "#101010"
terrain.gem = { color = "#00f", weight = 0 }
"""


@pytest.mark.slow
@pytest.mark.parametrize("orientation", ["flat", "pointy"])
def test_no_seams_show_at_any_zoom_over_a_bright_background(window, mod, orientation):
    desk = desk_without_panels(mod(DARK), orientation=orientation)
    make_mist_white()
    desk.game.play(*[GrowFrontier()] * 20)
    desk.wait()
    for zoom in np.geomspace(FURTHEST_ZOOM, 1, 12):
        # This pan puts the tiles' edges at other fractions of a pixel.
        resource(Camera).x += 37.3
        jump_to_zoom(desk, zoom)
        picture = read_pixels(window)
        reach = min(360, int(2200 * zoom))
        land = picture[360 - reach : 360 + reach, 640 - reach : 640 + reach]
        assert land.max() <= 0x10 + 6, zoom
        if zoom <= 0.05:
            # The window's corner lies beyond the land, which shows that the background is really white.
            assert picture[0, 0].min() == 255


@pytest.mark.slow
def test_panning_and_changes_leave_the_same_picture_as_painting_it_afresh(window):
    desk = desk_without_panels(seed=3)
    desk.game.play(*[GrowFrontier()] * 6)
    for step, terrain in zip(HexPos(0, 0).ring(2), ["mountain", "ocean", "summit", "forest"] * 3, strict=True):
        desk.drag((600, 300), (600 + 23 * step.q, 300 + 17 * step.r + 9))
        desk.game.play(Paint(resource(Home).pos + step, terrain))
    desk.leave_window()
    # The wait lets the waves come to rest.
    desk.wait(4)
    patched = read_pixels(window)
    reload_pictures()
    desk.do()
    assert np.abs(patched - read_pixels(window)).max() <= 4


def test_a_terrains_picture_covers_its_hex_and_a_missing_one_leaves_the_colour(window, mod, tmp_path):
    Image.new("RGB", (50, 20), "#ff0000").save(tmp_path / "coal.png")
    desk = desk_without_panels(mod(DARK + 'terrain.coal.picture = "coal.png"'))
    picture = read_pixels(window)
    assert picture[360, 640].tolist() == [255, 0, 0]
    assert picture[360, 680].tolist() == [255, 0, 0]
    # This pixel is inside the hex's bounding box, but beyond one of its slanted edges.
    assert picture[404, 684, 0] < 128
    reload_pictures({})
    desk.do()
    assert read_pixels(window)[360, 640].max() <= 0x12


def test_a_drawn_button_takes_the_click_from_the_tile_under_it(window):
    stage = Stage(window, first=SANDBOX)
    button = stage.point_of_button("Grow all")
    # The drag brings the only tile under the button.
    stage.drag((640, 360), button)
    stage.click_at(*button)
    assert stage.commands == [GrowFrontier()]
