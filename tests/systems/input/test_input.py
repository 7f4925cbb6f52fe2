"""Clicks, drags, the wheel and the keys that move the camera."""

import math
from collections import Counter
from itertools import product

import pytest

from components import FURTHEST_ZOOM, Camera, HexPos, Home, Hover, Layout, Line, Rect
from components.sandbox import Grow, GrowFrontier, Undo
from systems import resource
from tests.support.desk import Desk
from tests.support.marks import slow_after
from tests.support.rendering import outline_midpoints
from tests.support.user import texts, to_screen

MIDDLE = (640, 360)
with_every_layout_and_picker = pytest.mark.parametrize(
    ("orientation", "picker"), list(product(["flat", "pointy"], ["rounding", "table"]))
)


def moved_away(point, center, pixels):
    """Returns `point` moved this many pixels further from `center`."""
    stretch = 1 + pixels / math.dist(center, point)
    return [start + (end - start) * stretch for start, end in zip(center, point, strict=True)]


@with_every_layout_and_picker
def test_a_click_one_pixel_outside_the_last_tile_finds_no_tile(orientation, picker):
    desk = Desk(orientation=orientation, picker=picker)
    first = resource(Home).pos
    center = desk.point_of(first)
    outline = outline_midpoints(first)
    for point in outline:
        desk.click_at(*moved_away(point, center, 1))
        assert resource(Hover).tile is None
    assert desk.commands == []
    for point in outline:
        desk.click_at(*moved_away(point, center, -1))
        # The click grew neighbours, which would hide the tile's side from the next click.
        desk.game.play(Undo())
    assert desk.commands == [Grow(first), Undo()] * 6


def test_a_click_on_a_button_over_the_map_reaches_the_button_only():
    desk = Desk()
    desk.put_button(Rect(500, 300, 800, 420), None)
    desk.put_button(Rect(620, 340, 660, 380), "grow frontier")
    desk.click_at(640, 360)
    desk.click_at(610, 360)
    assert desk.commands == [GrowFrontier()]
    assert resource(Hover).pos is None


def test_a_press_that_slides_on_or_off_a_button_does_nothing():
    desk = Desk()
    desk.put_button(Rect(620, 340, 660, 380), "grow frontier")
    desk.drag((622, 360), (618, 360))
    desk.drag((618, 360), (622, 360))
    assert desk.commands == []


@with_every_layout_and_picker
@pytest.mark.parametrize("pixel_ratio", slow_after(1, [2, 1]))
def test_after_pan_zoom_and_resize_a_click_finds_the_tile_under_it(orientation, picker, pixel_ratio):
    desk = Desk(orientation=orientation, picker=picker)
    desk.game.play(*[GrowFrontier()] * 3)
    first = resource(Home).pos
    desk.resize(1280, 720, pixel_ratio)
    desk.drag(MIDDLE, (540, 400))
    desk.scroll(540, 400, 4)
    desk.wait()
    desk.resize(1000, 600, pixel_ratio)
    # The first tile is now 100 left of and 40 above the window's centre, at twice the zoom.
    for step in HexPos(0, 0).spiral(1):
        x, y = resource(Layout).center(step)
        desk.click_at(400 + 0.8 * x, 340 + 0.8 * y)
        assert desk.commands[-1] == Grow(first + step)


def test_the_hovered_hex_follows_the_camera_while_the_pointer_rests():
    desk = Desk()
    desk.move_pointer(*MIDDLE)
    before = resource(Hover).pos
    desk.hold_key("Right")
    desk.wait(0.3)
    assert resource(Hover).pos == before + HexPos(3, 0)
    desk.leave_window()
    assert resource(Hover).pos is None


def test_a_drag_pans_and_never_clicks_even_when_it_comes_back():
    desk = Desk()
    desk.hold_button(*MIDDLE)
    desk.move_pointer(700, 300)
    assert desk.point_of(resource(Home).pos) == pytest.approx((700, 300), abs=0.5)
    desk.move_pointer(*MIDDLE)
    desk.release_button(*MIDDLE)
    assert desk.commands == []


def test_a_shaky_click_still_clicks():
    desk = Desk()
    desk.drag(MIDDLE, (643, 362))
    assert desk.commands == [Grow(resource(Home).pos)]


@pytest.mark.parametrize(("notches", "zoom"), [(99, 1), (-99, FURTHEST_ZOOM), (-4, 0.2)])
def test_the_wheel_zooms_about_the_pointer_within_limits(notches, zoom):
    desk = Desk()
    camera = resource(Camera)
    under_pointer = camera.to_world(200, 600)
    desk.scroll(200, 600, notches)
    desk.wait()
    assert camera.zoom == pytest.approx(zoom)
    assert to_screen(*under_pointer) == pytest.approx((200, 600), abs=1)


def test_keys_zoom_and_go_home_and_losing_focus_lets_go_of_them():
    desk = Desk()
    camera = resource(Camera)
    with desk.at_once():
        for key in ("Up", "+", "+"):
            desk.hold_key(key)
        desk.lose_focus()
    y_at_loss_of_focus = camera.y
    desk.wait()
    assert camera.y == pytest.approx(y_at_loss_of_focus)
    assert camera.zoom == pytest.approx(0.8)
    desk.press("Home")
    desk.wait(3)
    assert desk.point_of(resource(Home).pos) == pytest.approx(MIDDLE, abs=1)


def test_switching_orientation_keeps_the_same_hex_in_the_centre():
    desk = Desk(seed=3)
    desk.press("F5")
    assert resource(Layout).orientation == "flat"
    assert desk.point_of(resource(Home).pos) == pytest.approx(MIDDLE, abs=1)


def texts_of_panel(desk, title):
    (found,) = (texts(panel) for panel in desk.panels() if title in texts(panel))
    return found


def test_the_construction_overlay_tells_free_spawn_points_from_taken_ones():
    expected = {"circle": 1, "corner": 6, "edge": 1, "midpoint": 6, "free": 3, "taken": 3}
    desk = Desk()
    first = resource(Home).pos
    desk.game.play(Grow(first))
    pos = first + HexPos(-1, 0)
    desk.point_at(pos)
    assert not any(line.color in expected for line in desk.shapes(Line))

    desk.press("F2")
    assert Counter(line.color for line in desk.shapes(Line) if line.color in expected) == expected
    shown = texts_of_panel(desk, "Construction")
    assert f"q {pos.q}, r {pos.r}" in shown
    assert f"column {pos.q}, row {pos.r + pos.q // 2}" in shown


def test_the_picking_overlay_shows_both_answers():
    desk = Desk()
    pos = resource(Home).pos + HexPos(2, -1)
    desk.point_at(pos)
    desk.press("F3")
    assert texts_of_panel(desk, "Picking").count(f"{pos.q}, {pos.r}") == 2
