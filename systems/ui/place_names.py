"""Writes the names of sites, such as villages, on the map."""

from collections.abc import Iterator
from itertools import product

import esper

from components import HexPos, Layout, Site, Tag
from components.messages import changed_hexes
from components.ui.camera import Camera
from components.ui.view_state import Viewer
from systems import (
    inbox,
    resource,
    shows_details,
    try_resource,
)
from systems.view.viewer import shown_tile, viewed_fog

# Below this zoom, place names would hide the land, so they are not shown.
_MIN_NAME_ZOOM = 0.11
# Place names are indexed in buckets of this many by this many hexes, so a frame visits only the buckets in view.
_NAME_BUCKET_SIDE = 16


class NameSystem(esper.Processor):
    """Keeps an index of the named sites that the viewer knows, updated from the events that change tiles or fog."""

    def __init__(self) -> None:
        self._buckets: dict[tuple[int, int], dict[HexPos, str]] = {}
        self._has_index = False
        self._viewer: Viewer | None = None

    def process(self, dt: float) -> None:
        hexes = changed_hexes(inbox(object))
        if not self._has_index or try_resource(Viewer) != self._viewer:
            self._has_index = True
            self._viewer = try_resource(Viewer)
            self._buckets = {}
            fog = viewed_fog()
            hexes = [pos for _, (pos, _) in esper.get_components(HexPos, Site)]
            hexes += fog.tiles if fog else ()
        for pos in hexes:
            names = self._buckets.setdefault((pos.q // _NAME_BUCKET_SIDE, pos.r // _NAME_BUCKET_SIDE), {})
            names.pop(pos, None)
            tile = shown_tile(pos)
            site = tile.get(Site) if tile else None
            if site and site.name:
                names[pos] = site.name

    def name_tags(self) -> Iterator[Tag]:
        """Yields a map label (`Tag`) with the name of each known site that is in or near the window."""
        camera = resource(Camera)
        if camera.zoom < _MIN_NAME_ZOOM or not shows_details():
            return
        layout = resource(Layout)
        left, bottom = camera.to_world(-100, -20)
        right, top = camera.to_world(camera.width + 100, camera.height + 100)
        qs, rs = zip(*(layout.pick(x, y) for x, y in product((left, right), (bottom, top))), strict=True)
        for bucket in product(_bucket_range(qs), _bucket_range(rs)):
            for pos, name in sorted(self._buckets.get(bucket, {}).items()):
                x, y = layout.center(pos)
                if left < x < right and bottom < y < top:
                    yield Tag(pos, name, drop=0.42 * layout.height, stray=20)


def _bucket_range(coordinates: tuple[int, ...]) -> range:
    """Returns the indices, along one axis, of the buckets of place names that cover these q or r coordinates."""
    return range(min(coordinates) // _NAME_BUCKET_SIDE, max(coordinates) // _NAME_BUCKET_SIDE + 1)
