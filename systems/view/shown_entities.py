"""Chooses the markers, tints and overlay shapes that the viewer's fog lets the window show."""

from collections.abc import Iterator
from typing import TypeVar

import esper

from components import Badge, Bar, Corner, Edge, Ghost, HexPos, Layout, Marker, Place, Shape, Tint
from components.grid import Point
from components.grid.borders import hexes_of
from components.resources import LandmarkMemory
from systems.core.fog import is_scenery
from systems.core.resources import resource
from systems.view.relief import pick_with_relief
from systems.view.viewer import (
    faction_fog,
    hiding_fog,
    is_hidden_point,
    shows_entity,
    viewed_fog,
    viewer_knows,
    viewer_sees,
)

T = TypeVar("T")


def _entities_on_map(component_class: type[T]) -> list[tuple[int, tuple[Place, T]]]:
    """Returns (entity, (place, component)) for each entity with this component on a hex, an edge or a hex corner."""
    return [
        *esper.get_components(HexPos, component_class),
        *esper.get_components(Edge, component_class),
        *esper.get_components(Corner, component_class),
    ]


def shown_markers() -> list[tuple[int, tuple[Place, Marker]]]:
    """Returns (entity, (place, marker)) for each marker that is drawn as it is now, in the order of their creation.

    Under the shared fog, every landmark is among them, so that a game can point the player to a distant goal.
    """
    markers = _entities_on_map(Marker)
    fog = viewed_fog()
    if fog is None:
        return markers
    shown = []
    for entity, (place, marker) in markers:
        if (marker.landmark and fog.faction is None) or shows_entity(fog, entity, place):
            shown.append((entity, (place, marker)))
    # esper's own order depends on the hidden entities too.
    return sorted(shown)


def remembered_scenery() -> Iterator[tuple[Place, LandmarkMemory]]:
    """Yields each landmark and tint that the viewer remembers on a place that is out of view."""
    fog = faction_fog()
    if fog:
        for place, memories in fog.landmarks.items():
            if fog.in_view.isdisjoint(hexes_of(place)):
                yield from ((place, memory) for memory in memories)


def shown_tints() -> Iterator[tuple[Place, Tint]]:
    """Yields each `Tint` that the viewer sees or remembers, with its place."""
    yield from ((place, memory.tint) for place, memory in remembered_scenery() if memory.tint)
    fog = hiding_fog()
    for entity, (place, tint) in sorted(_entities_on_map(Tint)):
        is_secret = fog and (fog.faction is not None or not is_scenery(entity))
        if any(map(viewer_knows, hexes_of(place))) and (not is_secret or viewer_sees(entity)):
            yield place, tint


def without_hidden_shapes(shapes: list[Shape]) -> list[Shape]:
    """Returns the overlays' shapes without those that belong to something that the viewer cannot see."""
    if hiding_fog() is None:
        return shapes
    seen_places = {place for _, (place, marker) in shown_markers() if not marker.landmark}
    return [shape for shape in shapes if not _is_hidden(shape, seen_places)]


def _is_hidden(shape: Shape, seen_places: set[Place]) -> bool:
    """Returns whether a shape would betray something. `seen_places` are those on which the viewer sees a unit."""
    if isinstance(shape, Ghost):
        return esper.entity_exists(shape.entity) and not viewer_sees(shape.entity)
    points = [shape.point] if hasattr(shape, "point") else getattr(shape, "points", ())
    if any(map(is_hidden_point, points)):
        return True
    if isinstance(shape, Bar | Badge):
        place = _place_under(shape.point)
        return not (viewer_sees(place) or place in seen_places)
    return False


def _place_under(point: Place | Point) -> Place:
    return point if isinstance(point, Place) else pick_with_relief(point, resource(Layout).pick)
