"""Checks props with `frames`, by reading back the pixels that the renderer has drawn."""

from itertools import groupby

import esper
import numpy as np
import pytest
from PIL import Image

from components import Clock, Home, Marker
from systems import resource, set_terrain
from tests.support.mod_loading import error_of, warnings_of
from tests.support.probes import saved_state
from tests.support.rendering import desk_without_panels, read_pixels, remove_overlays

COLORS = {"red": (255, 0, 0), "green": (0, 255, 0), "blue": (0, 0, 255)}
RULES = """
terrain.plaza = { color = "#101010", props = ["lamp"] }
terrain.coal.color = "#101010"
prop.lamp = { frames = ["red.png", "green.png", "blue.png"], fps = 5, size = 0.6, spread = 0, foot = 0.5 }
"""


@pytest.fixture(autouse=True)
def pictures(tmp_path):
    for name, color in COLORS.items():
        Image.new("RGB", (40, 40), color).save(tmp_path / f"{name}.png")
    Image.new("RGB", (40, 90)).save(tmp_path / "tall.png")


def put_on_tile():
    set_terrain(resource(Home).pos, "plaza")


def put_on_marker():
    set_terrain(resource(Home).pos, "coal")
    esper.create_entity(resource(Home).pos, Marker("lamp"))


def desk_with_lamp(mod, put_lamp, **settings):
    desk = desk_without_panels(mod(RULES), **settings)
    remove_overlays()
    put_lamp()
    desk.do()
    desk.wait(0.6)
    return desk


def lamp_colors(desk, window, frame_count):
    """Runs frames of a tenth of a second, and returns the colour that the lamp has in each."""
    x, y = map(int, desk.point_of(resource(Home).pos))
    colors = []
    for _ in range(frame_count):
        desk.frame(0.1)
        pixel = read_pixels(window)[y, x]
        assert pixel.max() > 150 > np.median(pixel), "The lamp is not drawn."
        colors.append(list(COLORS)[pixel.argmax()])
    return colors


@pytest.mark.pixels
@pytest.mark.parametrize("put_lamp", [put_on_tile, put_on_marker])
def test_frames_run_in_order_at_their_rate_in_the_view_alone_and_stop_when_the_window_rests(window, mod, put_lamp):
    desk = desk_with_lamp(mod, put_lamp)
    state = saved_state(desk.game)
    runs = [(color, len(list(run))) for color, run in groupby(lamp_colors(desk, window, 9))]
    assert " ".join(color for color, _ in runs) in "red green blue " * 3
    assert [length for _, length in runs[1:4]] == [2, 2, 2]

    desk.wait(8, fps=2)
    assert len(set(lamp_colors(desk, window, 4))) == 1
    assert resource(Clock).awake_until < resource(Clock).now
    assert saved_state(desk.game) == state

    desk.move_pointer(5, 5)
    assert len(set(lamp_colors(desk, window, 7))) == 3


@pytest.mark.pixels
@pytest.mark.parametrize("put_lamp", [put_on_tile, put_on_marker])
def test_with_reduced_motion_only_the_first_frame_shows(window, mod, put_lamp):
    desk = desk_with_lamp(mod, put_lamp, reduced_motion=True)
    assert set(lamp_colors(desk, window, 4)) == {"red"}


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ("size = 0.5", "give it `pictures` or `frames`"),
        ("frames = []", "give it `pictures` or `frames`"),
        ('frames = "red.png"', "expected a list"),
        ("frames = [1, 2]", "expected text"),
        ('frames = ["red.png", "gren.png"]', 'Did you mean "green.png"'),
        ('frames = ["red.png", "../red.png"]', "leads out of the mod's folder"),
        ('frames = ["red.png", "green.png"], fps = 0', "more than 0"),
        ('frames = ["red.png", "green.png"], fps = 500', "60 or less"),
        ('frames = ["red.png", "green.png"], fps = nan', "a finite number"),
        (f"frames = {['red.png'] * 65}", "limit of 64"),
    ],
)
def test_bad_frames_are_refused_with_a_reason(mod, keys, complaint):
    error = error_of(mod(f"prop.lamp = {{ {keys} }}"))
    assert "prop.lamp" in error
    assert complaint in error


@pytest.mark.parametrize(
    ("keys", "warning"),
    [
        ('frames = ["red.png", "green.png"], pictures = ["blue.png"]', "with `frames`"),
        ('frames = ["red.png", "tall.png"]', "differ in size (40 × 40, 40 × 90)"),
        ('pictures = ["red.png"], fps = 3', "without two or more `frames`"),
    ],
)
def test_a_likely_mistake_gets_a_warning(mod, keys, warning):
    assert any(warning in line for line in warnings_of(mod(f"prop.lamp = {{ {keys} }}")))


def test_frames_can_replace_the_pictures_of_a_built_in_prop_without_a_warning(mod):
    assert warnings_of(mod('prop.oak.frames = ["red.png", "green.png"]')) == []
