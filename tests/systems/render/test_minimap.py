"""Checks what the minimap shows of a small board, and of a faction's fog."""

import numpy as np
import pytest

from components import Camera, HexPos
from components.ui.widgets import Bitmap
from systems import resource, view_as
from tests.support.desk import Desk
from tests.support.duel import BLUE_START, RED_START, do, write_duel
from tests.support.rendering import theme_rgb


def minimap(desk):
    (panel,) = (panel for panel in desk.panels() if isinstance(panel.content, Bitmap))
    return panel


def land_pixels(desk):
    """Returns an array [y, x] that says for each pixel of the minimap whether it shows land."""
    bitmap = minimap(desk).content
    pixels = np.frombuffer(bitmap.pixels, np.uint8).reshape(bitmap.height, bitmap.width, 3)
    return (pixels != theme_rgb("chart")).any(axis=2)


@pytest.mark.parametrize("orientation", ["flat", "pointy"])
def test_a_small_board_fills_the_minimap_wherever_the_camera_looks(tmp_path, orientation):
    desk = Desk([write_duel(tmp_path)], "duel", orientation=orientation)
    land = land_pixels(desk)
    assert not (land[[0, -1]].any() or land[:, [0, -1]].any()), "The board is cut off."
    assert land.any(axis=1).mean() > 0.9

    resource(Camera).pan(900, 500)
    desk.wait(0.5)
    assert (land_pixels(desk) == land).all()


def test_the_minimap_shows_the_land_and_the_units_that_the_viewer_knows(tmp_path):
    desk = Desk([write_duel(tmp_path)], "duel")
    for faction, columns in (("red", slice(None, 113)), ("blue", slice(113, None))):
        view_as(faction)
        desk.do()
        land = land_pixels(desk)
        assert land[:, columns].sum() == land.sum() > 0
        assert [mark.color for mark in minimap(desk).marks if mark.color in ("text", "danger")] == ["text"]

    desk.game.play(do("move", RED_START, BLUE_START + HexPos(-2, 0)))
    assert [mark.color for mark in minimap(desk).marks if mark.color in ("text", "danger")] == ["danger", "text"]
