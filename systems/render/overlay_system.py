"""Draws what lies on top of the map and can change in each frame: washes of colour, lines, borders and markers."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from typing import Any, get_args

import esper

from components import (
    Arrow,
    Bar,
    Border,
    Camera,
    Corner,
    Edge,
    Figure,
    Ghost,
    HexPos,
    Layout,
    Line,
    Shape,
    Tendril,
    Trail,
    Wash,
)
from components.grid import Point
from components.ui.looks import Decal
from systems import cached_until_change, resource, surface
from systems.core.registries import Displays
from systems.render.animations import burst_batches, floating_badges
from systems.render.gpu import FULL_LIGHT, WHITE, Batch, Instance, gl_color, shaders, world_batch
from systems.render.labels import MapLabel, queue_labels
from systems.render.markers import (
    CORNER_RADIUS,
    EDGE_RADIUS,
    bar_segments,
    decal_batches,
    edge_span,
    marker_batches,
)
from systems.render.segments import point_between
from systems.render.strokes import arrow_batches, course_batches
from systems.view.relief import lift_at
from systems.view.shown_entities import shown_tints, without_hidden_shapes

# When hexes are highlighted with stripes (a `Wash` with `striped`), the stripes are this many world pixels apart.
_STRIPE_PERIOD = 30
# A territory's outline is drawn inside its hexes, inset by this fraction of the way from a hex's corner to its centre.
_BORDER_INSET = 0.06


class OverlaySystem(esper.Processor):
    """Draws tints, markers, and the shapes that overlays yield. It queues the labels in `PendingLabels`.

    Each kind of shape becomes batches in world pixels, which are built again only when those shapes have changed.
    """

    def process(self, dt: float) -> None:
        camera = resource(Camera)
        scale = camera.scale
        interface_scale = camera.interface_scale
        shapes = [shape for overlay in resource(Displays).overlays for shape in overlay()]
        by_class = _by_class([*without_hidden_shapes(shapes), *floating_badges()])
        batches = [
            *_wash_batches(by_class[Wash], scale),
            *course_batches(by_class[Trail] + by_class[Tendril]),
            *_border_batches(by_class[Border], interface_scale),
            *_line_batches(by_class[Line], interface_scale),
            *arrow_batches(by_class[Arrow], scale, interface_scale),
            *marker_batches(by_class[Figure], by_class[Ghost]),
            *_bar_batches(by_class[Bar], scale),
            *decal_batches(by_class[Decal], scale),
            *burst_batches(scale),
        ]
        shaders().prepare(daylight=WHITE, window=camera.size, upside_down=False)
        origin = camera.origin
        for batch in batches:
            batch.draw(scale, origin)

        # Labels are drawn by PanelSystem, but are laid out here. If a mod's label raises an error, the error message
        # then names the overlays, which is where the label came from.
        queue_labels(by_class[MapLabel], by_class[Trail] + by_class[Tendril], by_class[Ghost])


def _by_class(shapes: list[Shape]) -> dict[object, list[Any]]:
    """Groups shapes by their class. All labels form one group, because their order says which is drawn on top."""
    groups: dict[object, list[Any]] = defaultdict(list)
    for shape in shapes:
        shape_class: type = type(shape)
        groups[_group_of(shape_class)].append(shape)
    return groups


@lru_cache(maxsize=64)
def _group_of(shape_class: type) -> object:
    """Returns the key in `_by_class` for a class of shape, which may be a mod's subclass."""
    return next((group for group in (MapLabel, *get_args(Shape)) if issubclass(shape_class, group)), None)


@cached_until_change
def _line_batches(lines: list[Line], interface_scale: float) -> list[Batch]:
    return world_batch(shaders().segments, line_segments(lines, interface_scale))


def line_segments(lines: Iterable[Line], interface_scale: float) -> list[Instance]:
    segments = []
    for line in lines:
        points = list(map(surface, line.points))
        if line.closed or len(points) == 1:
            points += points[:1]
        style = (line.width * interface_scale / 2, *gl_color(line.color), FULL_LIGHT)
        segments += [(*start, *end, *style) for start, end in pairwise(points)]
    return segments


@cached_until_change
def _bar_batches(bars: list[Bar], scale: float) -> list[Batch]:
    segments = [segment for bar in bars for segment in bar_segments(surface(bar.point), bar.share, bar.color, 1, scale)]
    return world_batch(shaders().segments, segments)


@cached_until_change
def _wash_batches(washes: list[Wash], scale: float) -> list[Batch]:
    """Fills hexes with the colours of tints and washes. On an edge that makes a thick line, and on a corner a disc."""
    tints = [Wash((place,), tint.color, tint.strength) for place, tint in shown_tints()]
    solid_hexes: list[Instance] = []
    striped_hexes: list[Instance] = []
    segments: list[Instance] = []
    for wash in tints + washes:
        *rgb, alpha = gl_color(wash.color)
        style = (*rgb, alpha * wash.strength, FULL_LIGHT)
        hexes = striped_hexes if wash.striped else solid_hexes
        for place in wash.hexes:
            if isinstance(place, Edge):
                lift = max(map(lift_at, place.hexes))
                start, end = ((x, y + lift) for x, y in edge_span(place, resource(Layout)))
                segments.append((*start, *end, EDGE_RADIUS * scale, *style))
                continue
            point = surface(place)
            if isinstance(place, Corner):
                segments.append((*point, *point, CORNER_RADIUS * scale, *style))
            else:
                hexes.append((*point, *style))
    return [
        *world_batch(shaders().hexes, solid_hexes, depth=0, inset=0),
        *world_batch(shaders().hexes, striped_hexes, depth=0, inset=0, stripes=_STRIPE_PERIOD * scale),
        *world_batch(shaders().segments, segments),
    ]


@cached_until_change
def _border_batches(borders: list[Border], interface_scale: float) -> list[Batch]:
    segments = [segment for border in borders for segment in _border_segments(border, interface_scale)]
    return world_batch(shaders().segments, segments)


def _border_segments(border: Border, interface_scale: float) -> list[Instance]:
    """Converts a territory's outline to one segment for each hex side, raised to the height of that side's tile."""
    style = (border.width * interface_scale / 2, *gl_color(border.color), FULL_LIGHT)
    segments = []
    # Two sides that meet at a hex corner may lie at different heights. This dict remembers the first height drawn at
    # each corner, so that a vertical segment can join the second to it.
    corner_lifts: dict[tuple[int, int], int] = {}
    for pos, ends in _border_sides(frozenset(border.hexes), frozenset(border.joins), resource(Layout)):
        lift = lift_at(pos)
        (start_x, start_y), (end_x, end_y) = ends
        segments.append((start_x, start_y + lift, end_x, end_y + lift, *style))
        for x, y in ends:
            other_lift = corner_lifts.setdefault((round(x), round(y)), lift)
            if other_lift != lift:
                segments.append((x, y + other_lift, x, y + lift, *style))
    return segments


@lru_cache(maxsize=64)
def _border_sides(
    hexes: frozenset[HexPos], joins: frozenset[HexPos], layout: Layout
) -> list[tuple[HexPos, tuple[Point, Point]]]:
    """Returns each side of the outline around `hexes`: the hex that it belongs to, and its two ends on level ground.

    No side is drawn between a hex in `hexes` and a hex in `joins`.
    """
    inside = hexes | joins
    sides = []
    for pos in hexes:
        neighbors = pos.neighbors()
        for side, neighbor in enumerate(neighbors):
            if neighbor not in inside:
                start = _border_corner(pos, neighbor, neighbors[side - 1], inside, layout)
                end = _border_corner(pos, neighbor, neighbors[(side + 1) % 6], inside, layout)
                sides.append((pos, (start, end)))
    return sides


def _border_corner(pos: HexPos, outside: HexPos, third: HexPos, inside: frozenset[HexPos], layout: Layout) -> Point:
    """Returns the point at which a territory's outline turns, just inside the corner where three hexes meet.

    `pos` is in the territory, `outside` is not, and `third` may be either. Both sides of the outline that end at this
    corner get the same point.
    """
    corner = layout.to_pixels(*(sum(axis) / 3 for axis in zip(pos, outside, third, strict=True)))
    if third in inside:
        return point_between(corner, layout.center(outside), -_BORDER_INSET)
    return point_between(corner, layout.center(pos), _BORDER_INSET)
