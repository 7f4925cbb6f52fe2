"""Where a layout draws hexes, edges and corners, and which of them it picks at a point."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from components.grid import HexPos, Layout, TablePicker

CLASSIC = Layout("flat", width=28, height=24)
orientations = st.sampled_from(["flat", "pointy"])
sizes = st.floats(2, 400)
origins = st.just((0, 0)) | st.tuples(st.integers(-999, 999), st.integers(-999, 999))
places = st.floats(-2000, 2000)
layouts = st.builds(Layout, orientations, sizes, sizes, origins | st.tuples(places, places))
hexes = st.builds(HexPos, st.integers(-500, 500), st.integers(-500, 500))


@st.composite
def whole_pixel_layouts(draw):
    long = 4 * draw(st.integers(1, 70))
    short = 2 * draw(st.integers(1, 120))
    origin = draw(origins)
    return Layout("flat", long, short, origin) if draw(st.booleans()) else Layout("pointy", short, long, origin)


def polygon(layout, q, r):
    """Returns a hex's corners by trigonometry, as a reference that shares no code with Layout."""
    if layout.orientation == "flat":
        x = 0.75 * layout.width * q
        y = layout.height * (r + q / 2)
        x_radius = layout.width / 2
        y_radius = layout.height / math.sqrt(3)
        first_angle = 0
    else:
        x = layout.width * (q + r / 2)
        y = 0.75 * layout.height * r
        x_radius = layout.width / math.sqrt(3)
        y_radius = layout.height / 2
        first_angle = 30
    x += layout.origin[0]
    y += layout.origin[1]
    angles = [math.radians(first_angle + 60 * corner) for corner in range(6)]
    return [(x + x_radius * math.cos(angle), y + y_radius * math.sin(angle)) for angle in angles]


def inside(corners, x, y):
    """Returns whether a point lies in a convex polygon or on its outline. The corners run anticlockwise."""
    return all(
        ((bx - ax) * (y - ay) - (by - ay) * (x - ax)) / math.hypot(bx - ax, by - ay) > -1e-6
        for (ax, ay), (bx, by) in zip(corners, corners[1:] + corners[:1], strict=True)
    )


def in_all_quadrants(seed, reach):
    """Returns the x and the y of forty random points, ten in each quadrant."""
    xs, ys = np.random.default_rng(seed).uniform(0, reach, (2, 40))
    return xs * np.resize([1, 1, -1, -1], 40), ys * np.resize([1, -1], 40)


@given(layouts, st.integers(0, 10_000), st.sampled_from([30, 1_000, 1_000_000]))
def test_rounding_picks_the_polygon_that_holds_the_point(layout, seed, reach):
    xs, ys = in_all_quadrants(seed, reach)
    for x, y, q, r in zip(xs, ys, *layout.pick_many(xs, ys), strict=True):
        assert layout.pick(x, y) == (q, r)
        assert inside(polygon(layout, q, r), x, y)


@given(whole_pixel_layouts(), st.integers(0, 10_000), st.sampled_from([30, 1_000, 1_000_000]))
def test_the_table_picks_the_polygon_that_holds_the_pixel_centre(layout, seed, reach):
    picker = TablePicker(layout)
    xs, ys = (values.astype(int) for values in in_all_quadrants(seed, reach))
    for x, y, q, r in zip(xs.tolist(), ys.tolist(), *picker.pick_many(xs, ys), strict=True):
        assert picker.pick(x, y) == (q, r)
        assert inside(polygon(layout, q, r), x + 0.5, y + 0.5)


@given(layouts, hexes)
def test_a_point_on_a_corner_or_an_edge_picks_a_hex_that_touches_it(layout, pos):
    for x, y in layout.corners(pos) + layout.edge_midpoints(pos):
        assert inside(polygon(layout, *layout.pick(x, y)), x, y)
        assert inside(polygon(layout, *layout.pick_many(x, y)), x, y)


def test_the_derived_table_is_the_published_one():
    picker = TablePicker(CLASSIC)
    assert picker.table == (7, 6, 6, 5, 4, 4, 3, 3, 2, 1, 1, 0)
    assert picker.box_start == 6


def test_the_published_table_agrees_with_rounding_at_every_pixel():
    xs, ys = np.meshgrid(np.arange(-200, 200), np.arange(-200, 200))
    assert np.array_equal(TablePicker(CLASSIC).pick_many(xs, ys), CLASSIC.pick_many(xs + 0.5, ys + 0.5))


@pytest.mark.parametrize(
    ("pixel", "pos"), [((-21, -12), HexPos(-1, 0)), ((13, 0), HexPos(0, 0)), ((15, 1), HexPos(1, 0))]
)
def test_known_pixels(pixel, pos):
    assert CLASSIC.pick(*pixel) == TablePicker(CLASSIC).pick(*pixel) == pos


def test_the_hex_left_of_the_origin_is_in_column_and_row_minus_one():
    assert CLASSIC.pick(-21, -12).to_offset("odd-q") == (-1, -1)


@pytest.mark.parametrize(
    "layout",
    [
        Layout("flat", 30, 24),
        Layout("flat", 28, 25),
        Layout("pointy", 28, 26),
        Layout("flat", 28.5, 24),
        Layout("flat", 28, 24, (0, 0.5)),
    ],
)
def test_the_table_refuses_boxes_that_are_not_whole_pixels(layout):
    with pytest.raises(ValueError, match="whole-pixel"):
        TablePicker(layout)


@pytest.mark.parametrize(
    "arguments",
    [("round", 4, 4), ("flat", 0, 4), ("flat", 4, math.nan), ("flat", 4, 4, (0, math.inf)), ("flat", 4, 4, 7)],
)
def test_impossible_layouts_are_refused(arguments):
    with pytest.raises(ValueError, match=r"orientation|positive|finite|origin"):
        Layout(*arguments)


@given(whole_pixel_layouts(), st.integers(-999, 999), st.integers(-999, 999))
def test_a_box_holds_its_pixel_and_an_edge_of_the_picked_hex(layout, x, y):
    picker = TablePicker(layout)
    corners, edge = picker.box(x, y)
    xs, ys = zip(*corners, strict=True)
    assert min(xs) <= x < max(xs)
    assert min(ys) <= y < max(ys)
    assert set(edge) in [set(side) for side in layout.edges(picker.pick(x, y))]


@given(layouts, hexes)
def test_corners_lie_on_the_circle_and_spawn_points_on_the_neighbours(layout, pos):
    assert np.allclose(layout.corners(pos), polygon(layout, *pos))
    assert np.allclose(layout.spawn_points(pos), [layout.center(near) for near in pos.neighbors()])


@given(layouts, hexes)
def test_edges_and_corners_lie_on_their_hexes_outlines(layout, pos):
    points = np.roll(polygon(layout, *pos), -1 if layout.orientation == "flat" else 0, axis=0)
    assert np.allclose([layout.corner_point(corner) for corner in pos.corners()], points)
    for side, edge in enumerate(pos.edges()):
        ends = points[[side - 1, side] if edge.hexes[0] == pos else [side, side - 1]]
        assert np.allclose(layout.edge_ends(edge), ends)
        assert np.allclose(layout.edge_midpoint(edge), ends.mean(axis=0))


def distances_to_segments(point, starts, ends):
    """Returns the distance from a point to each segment. All points are complex numbers."""
    along = np.clip(((point - starts) / (ends - starts)).real, 0, 1)
    return abs(starts + along * (ends - starts) - point)


@given(layouts, st.integers(0, 10_000))
def test_the_picked_edge_and_corner_are_the_nearest_of_all(layout, seed):
    for x, y in np.random.default_rng(seed).uniform(-2000, 2000, (4, 2)):
        point = complex(x, y)
        corners = np.array([polygon(layout, *pos) for pos in layout.pick(x, y).spiral(3)]) @ [1, 1j]
        nearest_edge = distances_to_segments(point, corners, np.roll(corners, 1, axis=1)).min()
        ends = np.array(layout.edge_ends(layout.pick_edge(x, y))) @ [1, 1j]
        assert distances_to_segments(point, *ends) == pytest.approx(nearest_edge)
        corner = complex(*layout.corner_point(layout.pick_corner(x, y)))
        assert abs(corner - point) == pytest.approx(abs(corners - point).min())


def overlap(first, second):
    """Returns whether two convex polygons share a point, by the separating axis test."""
    sides = np.concatenate([corners - np.roll(corners, 1, axis=0) for corners in (first, second)])
    normals = (sides[:, ::-1] * [1, -1]).T
    a = first @ normals
    b = second @ normals
    return ((a.min(axis=0) <= b.max(axis=0)) & (b.min(axis=0) <= a.max(axis=0))).all()


@given(whole_pixel_layouts(), hexes, st.lists(st.integers(-8, 8), min_size=4, max_size=4))
def test_the_hexes_touching_a_rectangle_are_those_that_overlap_it(layout, pos, eighths):
    # The rectangle's sides lie on eighths of a hex, which often touch an outline exactly and have no rounding error.
    x, y = layout.center(pos)
    left, right = sorted(x + count * layout.width / 8 for count in eighths[:2])
    bottom, top = sorted(y + count * layout.height / 8 for count in eighths[2:])
    box = np.array([(left, bottom), (right, bottom), (right, top), (left, top)])
    touching = [near for near in pos.spiral(3) if overlap(np.array(layout.corners(near)), box)]
    assert sorted(layout.hexes_touching(left, bottom, right, top)) == sorted(touching)


@pytest.mark.parametrize("orientation", ["flat", "pointy"])
def test_a_large_rectangle_touches_the_hexes_of_its_pixels(orientation):
    layout = Layout(orientation, 28.3, 17.9, origin=(5.5, -3))
    qs, rs = layout.pick_many(*np.meshgrid(np.linspace(-201, 150, 700), np.linspace(-40, 77, 300)))
    assert set(layout.hexes_touching(-201, -40, 150, 77)) == set(zip(qs.flat, rs.flat, strict=True))


def test_impossible_points_and_rectangles_are_refused():
    for pick in (CLASSIC.pick_edge, CLASSIC.pick_corner, lambda x, y: CLASSIC.hexes_touching(0, 0, x, y)):
        with pytest.raises(ValueError, match="finite"):
            pick(math.inf, 0)
    with pytest.raises(ValueError, match="y up"):
        CLASSIC.hexes_touching(0, 10, 10, 0)
