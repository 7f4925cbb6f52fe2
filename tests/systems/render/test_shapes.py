"""The shapes with which an overlay shows results: each is drawn where it says, and odd values do no harm."""

import esper
import numpy as np
import pytest

from components import Arrow, Badge, Camera, Countdown, Ghost, HexPos, Marker, Rect, Shown, Tendril, Trail
from systems import resource
from systems.core.registries import Displays
from tests.support.application import SANDBOX
from tests.support.stage import Stage

pytestmark = pytest.mark.pixels

WEST = HexPos(-2, 0)
MIDDLE = HexPos(0, 0)
EAST = HexPos(2, 0)


@pytest.fixture
def stage(window):
    stage = Stage(window, first=SANDBOX, reduced_motion=True)
    resource(Camera).goal = (0, 0)
    stage.rest()
    return stage


def area_drawn(stage, *shapes):
    """Returns the rectangle of the window in which these shapes change the picture, or None if they change nothing."""
    stage.frame(0)
    before = np.asarray(stage.picture())
    resource(Displays).overlays.append(lambda: shapes)
    stage.frame(0)
    resource(Displays).overlays.pop()
    ys, xs = np.nonzero((np.asarray(stage.picture()) != before).any(axis=2)[::-1])
    return Rect(xs.min(), ys.min(), xs.max(), ys.max()) if len(xs) else None


def test_paths_run_from_their_first_place_toward_their_last(stage):
    west, y = stage.point_of(WEST)
    east, _ = stage.point_of(EAST)
    points = [WEST, MIDDLE, EAST]
    for path in (Arrow(points, "accent"), Trail(points, "accent"), Tendril(points, "vein", "vein_glow", 40)):
        assert area_drawn(stage, path) == pytest.approx((west, y, east, y), abs=36), path
    assert area_drawn(stage, Arrow(points, "accent")).right < east - 15


def test_a_ghost_stands_on_its_place_and_leaves_the_real_figure_alone(stage):
    wolf = esper.create_entity(WEST, Marker("wolf"))
    area = area_drawn(stage, Ghost(wolf, EAST))
    assert area.holds(stage.point_of(EAST))
    assert not area.overlaps(resource(Shown).figures[wolf])
    assert list(resource(Shown).figures) == [wolf]


def test_badges_on_one_figure_are_stacked_and_a_countdown_leaves_their_hint_free(stage):
    area_drawn(
        stage, Badge(MIDDLE, "−2", hint="Ouch."), Badge(MIDDLE, icons=("icon_skull",)), Countdown(MIDDLE, 3, drop=-75)
    )
    dial, first, second = (area for _, area in resource(Shown).labels)
    assert first.bottom == second.top
    assert first.middle[0] == pytest.approx(stage.point_of(MIDDLE)[0], abs=1)
    assert not dial.overlaps(first.joined(second))


def test_shapes_with_nothing_to_show_draw_nothing(stage):
    empty_paths = [[], [MIDDLE], [MIDDLE, MIDDLE]]
    shapes = [Ghost(10**6, MIDDLE), Badge(MIDDLE), Trail([], "accent"), Trail([MIDDLE], "accent")]
    shapes += [Arrow(points, "accent", dashed=True) for points in empty_paths]
    shapes += [Tendril(points, "vein", "vein_glow") for points in empty_paths]
    assert area_drawn(stage, *shapes) is None


def test_extreme_values_are_drawn(stage):
    for shape in (
        Countdown(MIDDLE, 10_000, change=-20_000, icon="no such prop"),
        Countdown(MIDDLE, -1, size=0),
        Trail([WEST, EAST], "accent", [10**9]),
        Trail([WEST, EAST], "accent", [0]),
        Badge(MIDDLE, "word " * 200),
    ):
        assert area_drawn(stage, shape), shape


def test_a_trail_needs_one_time_for_each_step():
    with pytest.raises(ValueError, match="2 steps"):
        Trail([WEST, MIDDLE, EAST], "accent", [1])


@pytest.mark.parametrize(
    ("shape", "message"),
    [
        ("Ghost(HexPos(0, 0), 3)", "Ghost.entity cannot be HexPos"),
        ('Arrow([HexPos(0, 0), None], "accent")', "Arrow.points cannot be"),
        ('Countdown(HexPos(0, 0), "3")', "Countdown.turns cannot be '3'"),
        ('Badge(HexPos(0, 0), 2, icons=("icon_glod",))', 'Did you mean "icon_gold"?'),
        ('Badge(HexPos(0, 0), icons="icon_gold")', 'icons=("icon_gold",)'),
    ],
)
def test_a_slip_in_a_mods_shape_is_named(window, mod, shape, message):
    code = f"from components import *\n\ndef build(app):\n    app.add_overlay(lambda: [{shape}])"
    stage = Stage(window, mods=[mod(code, "m/plugin.py").parent], first=SANDBOX)
    assert message in " ".join(stage.notices())
