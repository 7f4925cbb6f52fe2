"""Clicks, drags, the wheel and the keys that move the camera."""

import math

import pytest

from components import FURTHEST_ZOOM, Camera, HexPos, Home, Hover, Layout, Rect
from components.sandbox import Grow, GrowFrontier, Undo
from components.ui.camera import NEAREST_ZOOM
from components.ui.input import ButtonDown, ButtonUp, FocusLost, KeyDown, PointerLeft, PointerMoved, Resized, Scrolled
from components.ui.view_state import Hotspot, Hotspots
from systems import resource
from systems.debug import diagrams
from systems.view.relief import FLOOR_LEVEL, HEIGHT_STEP, lift_at
from tests.support.desk import Desk, to_screen
from tests.support.user import texts

every_setting = pytest.mark.parametrize(
    "settings", [{"orientation": o, "picker": p} for o in ("flat", "pointy") for p in ("rounding", "table")], ids=str
)


@every_setting
def test_a_click_one_pixel_outside_the_last_tile_finds_no_tile(settings):
    desk = Desk(**settings)
    first = resource(Home).pos
    x, y = desk.screen_point(first)
    # A tile's side is drawn below its lower edges, and a click on that side counts for the tile.
    middle = resource(Layout).center(first)[1]
    points = resource(Layout).edge_midpoints(first)
    rim = [
        to_screen(at_x, at_y + (FLOOR_LEVEL * HEIGHT_STEP if at_y < middle else lift_at(first)))
        for at_x, at_y in points
    ]

    def click_out_from(rim_x, rim_y, pixels):
        stretch = 1 + pixels / math.dist((x, y), (rim_x, rim_y))
        desk.click(x + (rim_x - x) * stretch, y + (rim_y - y) * stretch)

    for point in rim:
        click_out_from(*point, 1)
        assert resource(Hover).tile is None
    assert desk.commands == []
    for point in rim:
        click_out_from(*point, -1)
        # The click grew neighbours, which would hide the tile's side from the next click.
        desk.game.play(Undo())
    assert desk.commands == [Grow(first), Undo()] * 6


def test_a_click_on_a_button_over_the_map_reaches_the_button_only():
    desk = Desk()
    resource(Hotspots).spots = [Hotspot(Rect(500, 300, 800, 420)), Hotspot(Rect(620, 340, 660, 380), "grow frontier")]
    desk.click(640, 360)
    desk.click(610, 360)
    assert desk.commands == [GrowFrontier()]
    assert resource(Hover).pos is None


def test_a_press_that_slides_on_or_off_a_button_does_nothing():
    desk = Desk()
    resource(Hotspots).spots = [Hotspot(Rect(620, 340, 660, 380), "grow frontier")]
    desk.drag((622, 360), (618, 360))
    desk.drag((618, 360), (622, 360))
    assert desk.commands == []


@every_setting
@pytest.mark.parametrize("pixel_ratio", [1, 2])
def test_after_pan_zoom_and_resize_a_click_finds_the_tile_under_it(settings, pixel_ratio):
    desk = Desk(**settings)
    desk.game.play(*[GrowFrontier()] * 3)
    first = resource(Home).pos
    layout = resource(Layout)
    desk.do(Resized(1280, 720, pixel_ratio))
    desk.drag((640, 360), (540, 400))
    desk.do(Scrolled(540, 400, 4))
    desk.wait()
    desk.do(Resized(1000, 600, pixel_ratio))
    # The first tile is now 100 left of and 40 above the window's centre, at twice the zoom.
    for step in HexPos(0, 0).spiral(1):
        x, y = layout.center(step)
        desk.click(400 + 0.8 * x, 340 + 0.8 * y)
        assert desk.commands[-1] == Grow(first + step)


def test_the_hovered_hex_follows_the_camera_while_the_pointer_rests():
    desk = Desk()
    desk.do(PointerMoved(640, 360))
    before = resource(Hover).pos
    desk.do(KeyDown("Right"))
    desk.wait(0.3)
    assert resource(Hover).pos == before + HexPos(3, 0)
    desk.do(PointerLeft())
    assert resource(Hover).pos is None


def test_a_drag_pans_and_never_clicks_even_when_it_comes_back():
    desk = Desk()
    first = resource(Home).pos
    desk.do(ButtonDown(640, 360), PointerMoved(700, 300))
    assert desk.screen_point(first) == pytest.approx((700, 300), abs=0.5)
    desk.do(PointerMoved(640, 360), ButtonUp(640, 360))
    assert desk.commands == []


def test_a_shaky_click_still_clicks():
    desk = Desk()
    desk.drag((640, 360), (643, 362))
    assert desk.commands == [Grow(resource(Home).pos)]


@pytest.mark.parametrize(("notches", "zoom"), [(99, NEAREST_ZOOM), (-99, FURTHEST_ZOOM), (-4, 0.2)])
def test_the_wheel_zooms_about_the_pointer_within_limits(notches, zoom):
    desk = Desk()
    camera = resource(Camera)
    under_pointer = camera.to_world(200, 600)
    desk.do(Scrolled(200, 600, notches))
    desk.wait()
    assert camera.zoom == pytest.approx(zoom)
    assert to_screen(*under_pointer) == pytest.approx((200, 600), abs=1)


def test_keys_zoom_and_go_home_and_losing_focus_lets_go_of_them():
    desk = Desk()
    camera = resource(Camera)
    desk.do(KeyDown("Up"), KeyDown("+"), KeyDown("+"), FocusLost())
    moved_to = camera.y
    desk.wait()
    assert (camera.y, camera.zoom) == pytest.approx((moved_to, 0.8))
    desk.press("Home")
    desk.wait(3)
    assert desk.screen_point(resource(Home).pos) == pytest.approx((640, 360), abs=1)


def test_switching_orientation_keeps_the_same_hex_in_the_centre():
    desk = Desk(seed=3)
    desk.press("F5")
    assert resource(Layout).orientation == "flat"
    assert desk.screen_point(resource(Home).pos) == pytest.approx((640, 360), abs=1)


def test_the_construction_overlay_tells_free_spawn_points_from_taken_ones():
    desk = Desk()
    first = resource(Home).pos
    desk.game.play(Grow(first))
    pos = first + HexPos(-1, 0)
    desk.point_at(pos)
    assert not list(diagrams.construction_shapes())
    desk.press("F2")
    colors = [line.color for line in diagrams.construction_shapes()]
    counts = {name: colors.count(name) for name in ("circle", "corner", "edge", "midpoint", "free", "taken")}
    assert counts == {"circle": 1, "corner": 6, "edge": 1, "midpoint": 6, "free": 3, "taken": 3}
    assert {f"q {pos.q}, r {pos.r}", f"column {pos.q}, row {pos.r + pos.q // 2}"} <= set(
        texts(diagrams.construction_panel())
    )


def test_the_picking_overlay_shows_both_answers():
    desk = Desk()
    pos = resource(Home).pos + HexPos(2, -1)
    desk.point_at(pos)
    desk.press("F3")
    assert texts(diagrams.picking_panel()).count(f"{pos.q}, {pos.r}") == 2
