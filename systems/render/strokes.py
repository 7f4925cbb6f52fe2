"""Turns the shapes that follow a path (`Arrow`, `Trail` and `Tendril`) into line segments in the window's pixels."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from components import Arrow, Camera, Clock, Place, Rect, Tendril, Trail
from components.grid import Point
from systems import resource, surface
from systems.render.gpu import FULL_LIGHT, Rows, gl_color

# These lengths are in screen pixels, before the interface is scaled.
_OUTLINE = 1.5
_CULLING_MARGIN = 80
_MIN_PATH_SIZE = 30
_DASH_PERIOD = 11
_DASH_LENGTH = 4.5
# The strokes of an arrowhead are this many times as long as they are wide.
_BARB_LENGTH = 2.8
_BARB_RADIANS = 0.62

_TURNS_BETWEEN_TRAIL_MARKS = 0.5
_TRAIL_MARKS_PER_SECOND = 0.9

# These lengths are in world pixels.
_ARROW_GAP = 66
_TENDRIL_STEP = 38
_TENDRIL_SWAY = 17
_TENDRIL_SWAY_LENGTH = 300
_TENDRIL_PULSE_LENGTH = 420
_TENDRIL_TIP_LENGTH = 150


def arrow_segments(arrow: Arrow) -> list[Rows]:
    camera = resource(Camera)
    path = _to_pixels(arrow.points)
    distances = _distances_along(path)
    length = distances[-1] - _ARROW_GAP * camera.scale
    if length <= 0:
        return []
    if arrow.dashed:
        dash_starts = np.arange(0, length, _DASH_PERIOD * camera.interface_scale)
        dash_ends = np.minimum(length, dash_starts + _DASH_LENGTH * camera.interface_scale)
    else:
        dash_starts = distances[distances < length]
        dash_ends = np.append(dash_starts[1:], length)
    radius = arrow.width * camera.interface_scale / 2
    tip, behind_tip = _points_at([length, length - 1], distances, path)[:, None]
    barb_starts, barb_ends = _barbs(tip, behind_tip, 2 * radius * _BARB_LENGTH)
    starts = np.vstack([_points_at(dash_starts, distances, path), barb_starts])
    ends = np.vstack([_points_at(dash_ends, distances, path), barb_ends])
    return _outlined(starts, ends, radius, arrow.color)


def trail_segments(trail: Trail) -> list[Rows]:
    path = _to_pixels(trail.points)
    if not _may_show(path):
        return []
    arrivals = np.cumsum([0, *(trail.step_turns or [1] * (len(path) - 1))])
    phase = resource(Clock).ambient_time() * _TRAIL_MARKS_PER_SECOND % 1
    # However slow the course is, it gets no more arrowheads than fit side by side.
    spacing = max(_TURNS_BETWEEN_TRAIL_MARKS, arrivals[-1] / (8 * len(path)))
    times = np.arange((phase + 0.01) * spacing, arrivals[-1], spacing)
    tips = _points_at(times, arrivals, path)
    behind_tips = _points_at(times - 0.01 * spacing, arrivals, path)
    radius = trail.width * resource(Camera).interface_scale / 2
    band = _segments(path[:-1], path[1:], 2.6 * radius, trail.band)
    arrowheads = _outlined(*_barbs(tips, behind_tips, 2 * radius * _BARB_LENGTH), radius, trail.color)
    return [band, *arrowheads]


def tendril_segments(tendril: Tendril) -> list[Rows]:
    scale = resource(Camera).scale
    path = _to_pixels(tendril.points)
    if not _may_show(path):
        return []
    distances = _distances_along(path) / scale
    time = resource(Clock).ambient_time()
    along = np.append(np.arange(0, distances[-1] - 1, _TENDRIL_STEP), distances[-1])
    # Averaging a point ahead and a point behind rounds the path's corners.
    ahead = _points_at(along + _TENDRIL_STEP, distances, path)
    behind = _points_at(along - _TENDRIL_STEP, distances, path)
    sideways = _unit_vectors(ahead - behind) @ [[0, 1], [-1, 0]]
    sway = _TENDRIL_SWAY * scale * np.sin(along * 2 * np.pi / _TENDRIL_SWAY_LENGTH - 2.2 * time)
    spine = (ahead + behind) / 2 + sideways * sway[:, None]

    pulse = np.maximum(0, np.sin(along * 2 * np.pi / _TENDRIL_PULSE_LENGTH - 4 * time)) ** 4
    taper = np.clip((distances[-1] - along) / _TENDRIL_TIP_LENGTH, 0.2, 1)
    radii = tendril.width * scale / 2 * taper * (1 + 0.3 * pulse)
    starts = spine[:-1]
    ends = spine[1:]
    outline, stem = _outlined(starts, ends, radii[1:], tendril.color)
    core = _segments(starts, ends, (radii * (0.22 + 0.4 * pulse))[1:], tendril.glow)
    return [outline, *_thorns(spine, sideways, radii), stem, core]


def _thorns(spine: Rows, sideways: Rows, radii: Rows) -> list[Rows]:
    """Returns thorns that stick out of a tendril on alternate sides, and lean back from its tip."""
    roots = spine[::2]
    sides = np.resize([1, -1], len(roots))[:, None]
    backwards = sideways[::2] @ [[0, 1], [-1, 0]]
    reach = (sideways[::2] * sides + 0.6 * backwards) * radii[::2, None]
    # A thorn is a short, thick segment with a long, thin one on top, so that it seems to taper.
    base = _segments(roots, roots + 1.25 * reach, 0.42 * radii[::2], "ink")
    point = _segments(roots, roots + 1.9 * reach, 0.16 * radii[::2], "ink")
    return [base, point]


def _to_pixels(points: Sequence[Place | Point]) -> Rows:
    camera = resource(Camera)
    return np.array([camera.to_pixels(*surface(point)) for point in points], float).reshape(-1, 2)


def _may_show(path: Rows) -> bool:
    """Returns whether a path is large enough to be made out, and comes near the window."""
    if len(path) < 2:
        return False
    camera = resource(Camera)
    bounds = Rect(*path.min(axis=0).tolist(), *path.max(axis=0).tolist())
    is_visible = math.dist(bounds[:2], bounds[2:]) >= _MIN_PATH_SIZE * camera.interface_scale
    return is_visible and bounds.grown(_CULLING_MARGIN * camera.interface_scale).overlaps(Rect(0, 0, *camera.size))


def _distances_along(path: Rows) -> Rows:
    """Returns how far each point of a path is from the path's start."""
    return np.cumsum([0, *np.hypot(*np.diff(path, axis=0).T)])


def _points_at(wanted: ArrayLike, measures: Rows, path: Rows) -> Rows:
    """Returns the points of a path at some distances or times. `measures` has the distance or time of each corner."""
    xs, ys = path.T
    return np.column_stack([np.interp(np.array(wanted), measures, axis) for axis in (xs, ys)])


def _unit_vectors(vectors: Rows) -> Rows:
    lengths: Rows = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / np.maximum(lengths, 1e-9)


def _barbs(tips: Rows, behind_tips: Rows, length: float) -> tuple[Rows, Rows]:
    """Returns the starts and the ends of the two strokes of each arrowhead."""
    backwards = _unit_vectors(behind_tips - tips) * length
    cos = np.cos(_BARB_RADIANS)
    sin = np.sin(_BARB_RADIANS)
    left = tips + backwards @ [[cos, sin], [-sin, cos]]
    right = tips + backwards @ [[cos, -sin], [sin, cos]]
    return np.vstack([tips, tips]), np.vstack([left, right])


def _outlined(starts: Rows, ends: Rows, radius: float | Rows, color: str) -> list[Rows]:
    outline_radius = radius + _OUTLINE * resource(Camera).interface_scale
    return [_segments(starts, ends, outline_radius, "ink"), _segments(starts, ends, radius, color)]


def _segments(starts: Rows, ends: Rows, radius: float | Rows, color: str) -> Rows:
    """Returns a row of attributes for the `segments` shader for each start and end."""
    rows = np.empty((len(starts), 10))
    rows[:, 0:2] = starts
    rows[:, 2:4] = ends
    rows[:, 4] = radius
    rows[:, 5:] = (*gl_color(color), FULL_LIGHT)
    return rows
