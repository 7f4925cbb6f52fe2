"""Turns the shapes that follow a path (`Arrow`, `Trail` and `Tendril`) into batches of line segments.

Points and vectors are complex numbers here, so that multiplying by one rotates another. They are in world pixels.
"""

import cmath
import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from components import Arrow, Camera, Rect, Tendril, Trail
from systems import cached_until_change, resource, surface
from systems.render.gpu import FULL_LIGHT, Batch, Instance, Rows, gl_color, shaders, world_batch

# These lengths are in screen pixels, before the interface is scaled.
_OUTLINE = 1.5
_CULLING_MARGIN = 80
_MIN_PATH_SIZE = 30
_DASH_PERIOD = 11
_DASH_LENGTH = 4.5
# The two strokes of an arrowhead that points right, from its tip, in multiples of their radius.
_BARBS = (cmath.rect(-5.6, 0.62), cmath.rect(-5.6, -0.62))

_TURNS_BETWEEN_TRAIL_MARKS = 0.5

# These lengths are in world pixels.
_ARROW_GAP = 66
_TENDRIL_STEP = 38
_TENDRIL_TIP_LENGTH = 150


@dataclass(eq=False)
class _Course:
    """A trail or a tendril, with the points at which it is drawn and the rectangle that holds them."""

    shape: Trail | Tendril
    path: list[complex]
    bounds: Rect


def course_batches(shapes: list[Trail | Tendril]) -> list[Batch]:
    """Returns the trails and tendrils that are large enough to be made out, and that come near the window."""
    courses = _courses(shapes)
    if not courses:
        return []
    camera = resource(Camera)
    interface_scale = camera.interface_scale
    screen_pixel = interface_scale / camera.scale
    near_window = camera.view.grown(_CULLING_MARGIN * screen_pixel)
    shown = []
    for course in courses:
        size = math.dist(course.bounds[:2], course.bounds[2:])
        if size >= _MIN_PATH_SIZE * screen_pixel and course.bounds.overlaps(near_window):
            shown.append(course)
    return _course_batches(shown, interface_scale)


@cached_until_change
def _courses(shapes: list[Trail | Tendril]) -> Iterator[_Course]:
    for shape in shapes:
        if len(shape.points) > 1:
            xs, ys = zip(*map(surface, shape.points), strict=True)
            yield _Course(shape, list(map(complex, xs, ys)), Rect(min(xs), min(ys), max(xs), max(ys)))


@cached_until_change
def _course_batches(courses: list[_Course], interface_scale: float) -> list[Batch]:
    bands: list[Instance] = []
    arrowheads: list[Instance] = []
    pieces = [np.empty((0, shaders().tendrils.row_length))]
    for course in courses:
        if isinstance(course.shape, Tendril):
            pieces += _tendril_pieces(course.shape, course.path, interface_scale)
            continue
        radius = course.shape.width * interface_scale / 2
        bands += _segments(list(pairwise(course.path)), 2.6 * radius, course.shape.band)
        arrowheads += _trail_arrowheads(course.shape, course.path, radius, interface_scale)
    return [
        *world_batch(shaders().segments, bands),
        *world_batch(shaders().trails, arrowheads, moves=True),
        *world_batch(shaders().tendrils, np.vstack(pieces), moves=True),
    ]


@cached_until_change
def arrow_batches(arrows: list[Arrow], scale: float, interface_scale: float) -> list[Batch]:
    segments = []
    for arrow in arrows:
        radius = arrow.width * interface_scale / 2
        strokes = _arrow_strokes(arrow, interface_scale / scale)
        segments += _segments(strokes, radius + _OUTLINE * interface_scale, "ink")
        segments += _segments(strokes, radius, arrow.color)
    return world_batch(shaders().segments, segments)


def _arrow_strokes(arrow: Arrow, screen_pixel: float) -> list[tuple[complex, complex]]:
    """Returns the start and the end of each straight piece of an arrow. `screen_pixel` is in world pixels."""
    path = [complex(*surface(point)) for point in arrow.points]
    distances = _distances_along(path)
    length = distances[-1] - _ARROW_GAP
    if length <= 0:
        return []
    if arrow.dashed:
        starts = np.arange(0, length, _DASH_PERIOD * screen_pixel).tolist()
        ends = [min(length, start + _DASH_LENGTH * screen_pixel) for start in starts]
    else:
        starts = [distance for distance in distances if distance < length]
        ends = [*starts[1:], length]
    tip, behind_tip = np.interp([length, length - 1], distances, path).tolist()
    ahead = cmath.rect(arrow.width * screen_pixel / 2, cmath.phase(tip - behind_tip))
    start_points, end_points = np.interp([starts, ends], distances, path).tolist()
    return [*zip(start_points, end_points, strict=True), *((tip, tip + ahead * barb) for barb in _BARBS)]


def _trail_arrowheads(trail: Trail, path: list[complex], radius: float, interface_scale: float) -> Iterator[Instance]:
    """Yields the rows for the shader `trails`, whose file says what they mean."""
    arrivals = [0, *accumulate(trail.step_turns or [1] * (len(path) - 1))]
    # However slow the course is, it gets no more arrowheads than fit side by side.
    spacing = max(_TURNS_BETWEEN_TRAIL_MARKS, arrivals[-1] / (8 * len(path)))
    passages = []
    for (start, end), turns in zip(pairwise(path), pairwise(arrivals), strict=True):
        first, last = (turn / spacing for turn in turns)
        if start != end and first < last:
            for number in range(math.floor(first), math.ceil(last)):
                passages.append((start.real, start.imag, end.real, end.imag, first - number, last - number))
    for outline, color in ((_OUTLINE * interface_scale, "ink"), (0, trail.color)):
        for barb in _BARBS:
            style = (barb.real * radius, barb.imag * radius, radius + outline, *gl_color(color), FULL_LIGHT)
            yield from (passage + style for passage in passages)


def _tendril_pieces(tendril: Tendril, path: list[complex], interface_scale: float) -> list[Rows]:
    """Returns the rows for the shader `tendrils`: the outline, the thorns, the stem and its glowing core."""
    distances = _distances_along(path)
    along = np.append(np.arange(0, distances[-1] - 1, _TENDRIL_STEP), distances[-1])
    # Averaging a point ahead and a point behind rounds the path's corners.
    ahead = np.interp(along + _TENDRIL_STEP, distances, path)
    behind = np.interp(along - _TENDRIL_STEP, distances, path)
    spine = (ahead + behind) / 2
    sideways = 1j * np.exp(1j * np.angle(ahead - behind))
    radii = tendril.width / 2 * np.clip((distances[-1] - along) / _TENDRIL_TIP_LENGTH, 0.2, 1)
    # The thorns stick out on alternate sides, and lean back from the tip.
    thorns = sideways * (0.6j + (-1) ** (np.arange(len(spine)) // 2))
    points = np.column_stack([spine.real, spine.imag])
    sways = np.column_stack([sideways.real, sideways.imag, along])
    sizes = np.column_stack([radii, thorns.real, thorns.imag])
    stem = np.hstack([points[:-1], points[1:], sways[:-1], sways[1:], sizes[1:]])
    thorn_roots = np.hstack([points, points, sways, sways, sizes])[::2]

    def layer(
        pieces: Rows, color: str, thickness: float, pulse: float = 0, reach: float = 0, outline: float = 0
    ) -> Rows:
        style = (thickness, pulse, reach, outline, *gl_color(color), FULL_LIGHT)
        return np.hstack([pieces, np.full((len(pieces), len(style)), style)])

    return [
        layer(stem, "ink", 1, outline=_OUTLINE * interface_scale),
        # A thorn is a short, thick segment with a long, thin one on top, so that it seems to taper.
        layer(thorn_roots, "ink", 0.42, reach=1.25),
        layer(thorn_roots, "ink", 0.16, reach=1.9),
        layer(stem, tendril.color, 1),
        layer(stem, tendril.glow, 0.22, pulse=0.4),
    ]


def _distances_along(path: list[complex]) -> list[float]:
    """Returns how far each point of a path is from the path's start."""
    return [0, *accumulate(abs(end - start) for start, end in pairwise(path))]


def _segments(strokes: list[tuple[complex, complex]], radius: float, color: str) -> list[Instance]:
    """Returns a row for the shader `segments` for each start and end. `radius` is in the window's pixels."""
    style = (radius, *gl_color(color), FULL_LIGHT)
    return [(start.real, start.imag, end.real, end.imag, *style) for start, end in strokes]
