"""Draws the props that stand on moving things, and carries each after its entity, hop by hop."""

import math
from collections import Counter
from collections.abc import Iterator

import esper
import numpy as np

from components import Fog, HexPos, Marker
from components.grid import Point
from components.ui.camera import Camera
from components.ui.looks import Figure
from components.ui.settings import Settings
from components.ui.view_state import Clock, Glides
from systems import resource, try_resource
from systems.core.mail import Mail
from systems.render.atlas import gallery
from systems.render.brushes import brushes, shade

HEXES_PER_SECOND = 5.5
# A marker that has fallen this far behind was hurried on by a click, and jumps.
_FURTHEST_GLIDE = 2.5
# In world pixels.
_HOP_HEIGHT = 22
_ASIDE = 30
_RIDERS_WIDTH = 140
_DOT_RADIUS = 36
_RIDER_SIZE = 0.76
# Further out, markers stop shrinking with the map, so that they can still be found.
_SMALLEST_ZOOM = 0.17


class GlideSystem(esper.Processor):
    """Reads entities with a HexPos and a Marker. Writes Glides, and asks beats to wait for them."""

    def process(self, dt: float) -> None:
        glides = resource(Glides)
        before, glides.places = glides.places, {}
        step = HEXES_PER_SECOND * dt
        for entity, (pos, _) in esper.get_components(HexPos, Marker):
            q, r, _ = before.get(entity, (*pos, 0))
            dq, dr = pos.q - q, pos.r - r
            left = math.sqrt(dq * dq + dq * dr + dr * dr)
            if left <= step or left > _FURTHEST_GLIDE:
                glides.places[entity] = (*pos, 0)
                continue
            hop = 0 if resource(Settings).reduced_motion else abs(math.sin(math.pi * (left - step)))
            glides.places[entity] = (q + dq * step / left, r + dr * step / left, hop)
            resource(Clock).stay_awake(0.2)
            if left > 2 * step:
                resource(Mail).animating = True


def draw_markers(figures: list[Figure]) -> None:
    camera, art = resource(Camera), gallery()
    scale = max(camera.zoom, _SMALLEST_ZOOM) * camera.pixel_ratio
    numbers, stamps, dots = [], [], []
    for entity, marker, (x, y), lift in sorted(_placed(figures, scale), key=lambda each: -each[2][1]):
        for prop, across, up, size in _parts(marker):
            at_x, at_y, grown = x + across * scale, y + (up + lift) * scale, size * scale
            if variants := art.props.get(prop):
                numbers.append(variants[entity % len(variants)])
                _, width, height, foot, *_ = art.drawings[numbers[-1]]
                left, bottom = at_x - width * grown / 2, at_y - foot * grown
                stamps.append((left, bottom, left + width * grown, bottom + height * grown, *shade(marker.color), 1))
            else:
                rings = ((_DOT_RADIUS * 1.2, "ink"), (_DOT_RADIUS, marker.color))
                dots += [(at_x, at_y, at_x, at_y, radius * grown, *shade(color), 1) for radius, color in rings]
    brushes().strokes.draw(dots)
    if stamps:
        atlas, rows = art.atlas(scale), np.array(stamps)
        brushes().stamps.draw(np.hstack([rows[:, :4], atlas.sources(np.array(numbers)), rows[:, 4:]]), atlas.texture)


def _placed(figures: list[Figure], scale: float) -> Iterator[tuple[int, Marker, Point, float]]:
    """Each marker that shows, with its entity, its place in the window, and how high it has hopped."""
    fog, glides, camera = try_resource(Fog), resource(Glides).places, resource(Camera)
    marked = [
        (entity, pos, marker)
        for entity, (pos, marker) in esper.get_components(HexPos, Marker)
        if marker.landmark or not fog or pos in fog.in_view
    ]
    marked += [(0, figure.pos, Marker(figure.prop, landmark=True)) for figure in figures]
    crowd = Counter(pos for _, pos, _ in marked)
    for entity, pos, marker in marked:
        q, r, hop = glides.get(entity, (*pos, 0))
        x, y = camera.to_pixels(*gallery().layout.to_pixels(q, r))
        # On a shared hex a landmark steps back, and the others stand to either side of it.
        side = -1 if marker.riders else 1
        across, up = (0, 1) if marker.landmark else (side, -1)
        aside = _ASIDE * scale * (crowd[pos] > 1)
        yield entity, marker, (x + across * aside, y + up * aside), hop * _HOP_HEIGHT


def _parts(marker: Marker) -> list[tuple[str, float, float, float]]:
    """From back to front: a prop, where it stands from the centre, and its size. Riders stand in a bow."""
    seats = len(marker.riders)
    riders = []
    for seat, prop in enumerate(marker.riders):
        across = (seat - (seats - 1) / 2) * _RIDERS_WIDTH / max(3, seats)
        riders.append((prop, across, abs(across) / 3 - 14, _RIDER_SIZE))
    return [(marker.prop, 0, 0, 1), *sorted(riders, key=lambda rider: -rider[2])]
