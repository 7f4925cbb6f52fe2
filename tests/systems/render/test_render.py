"""These read the renderer's own pixels."""

import numpy as np
import pytest
from PIL import Image

from components import HexPos
from components.resources import Home
from components.sandbox import GrowFrontier, Paint
from components.ui.camera import FURTHEST_ZOOM, Camera
from components.ui.raw_input import PointerLeft
from components.ui.settings import Theme
from components.ui.view_state import Hotspots
from systems import resource, set_resource
from systems.core.registries import Displays
from systems.view.media import Pictures
from tests.support.desk import VIEW, Desk

pytestmark = pytest.mark.pixels

DARK = (
    'mod.replaces = ["terrain", "field"]\nterrain.coal.color = "#101010"\nterrain.gem = { color = "#00f", weight = 0 }'
)


def pixels(window):
    data = window.ctx.screen.read(viewport=(0, 0, 1280, 720), components=3)
    return np.frombuffer(data, np.uint8).reshape(720, 1280, 3).astype(int)


def bare_map(*mods, **options):
    desk = Desk(mods, view=VIEW, **options)
    resource(Displays).panels.clear()
    return desk


@pytest.mark.parametrize("orientation", ["flat", "pointy"])
def test_no_seams_show_at_any_zoom_over_a_bright_background(window, mod, orientation):
    desk = bare_map(mod(DARK), orientation=orientation)
    theme = resource(Theme)
    set_resource(theme.model_copy(update={"colors": theme.colors | {"mist_deep": "#ffffff", "mist_pale": "#ffffff"}}))
    desk.game.play(*[GrowFrontier()] * 20)
    desk.wait()
    camera = resource(Camera)
    for zoom in np.geomspace(FURTHEST_ZOOM, 1, 12):
        camera.zoom = camera.goal_zoom = float(zoom)
        camera.x += 37.3
        # The first frame of a zoom only stretches the last picture.
        desk.do()
        desk.do()
        picture, reach = pixels(window), min(360, int(2200 * zoom))
        assert picture[360 - reach : 360 + reach, 640 - reach : 640 + reach].max() <= 0x10 + 6, zoom
        assert zoom > 0.05 or picture[0, 0].min() == 255


def test_panning_and_changes_leave_the_same_picture_as_painting_it_afresh(window):
    desk = bare_map(seed=3)
    desk.game.play(*[GrowFrontier()] * 6)
    for step, terrain in zip(HexPos(0, 0).ring(2), ["mountain", "ocean", "summit", "forest"] * 3, strict=True):
        desk.drag((600, 300), (600 + 23 * step.q, 300 + 17 * step.r + 9))
        desk.game.play(Paint(resource(Home).pos + step, terrain))
    desk.do(PointerLeft())
    # Until the waves have come to rest.
    desk.wait(4)
    patched = pixels(window)
    set_resource(Pictures(resource(Pictures).files))
    desk.do()
    assert np.abs(patched - pixels(window)).max() <= 4


def test_a_terrains_picture_covers_its_hex_and_a_missing_one_leaves_the_colour(window, mod, tmp_path):
    Image.new("RGB", (50, 20), "#ff0000").save(tmp_path / "coal.png")
    desk = bare_map(mod(DARK + '\nterrain.coal.picture = "coal.png"'))
    picture = pixels(window)
    assert picture[360, 640].tolist() == picture[360, 680].tolist() == [255, 0, 0]
    assert picture[404, 684, 0] < 128
    set_resource(Pictures({}))
    desk.do()
    assert pixels(window)[360, 640].max() <= 0x12


def test_a_drawn_button_takes_the_click_from_the_tile_under_it(window):
    desk = Desk(view=VIEW)
    (button,) = (spot.area for spot in resource(Hotspots).spots if spot.action == "grow frontier")
    middle = ((button.left + button.right) / 2, (button.bottom + button.top) / 2)
    desk.drag((640, 360), middle)
    desk.click(*middle)
    assert desk.commands == [GrowFrontier()]
