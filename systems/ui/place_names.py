"""The names of sites, on the map."""

from collections.abc import Iterator

import esper

from components import HexPos, Layout, Site, Tag
from components.messages import changed_hexes
from components.ui.camera import Camera
from components.ui.rect import Rect
from systems import inbox, is_known, resource

# Further out, names would hide the land.
_FURTHEST_ZOOM = 0.11
# How far below a hex's centre, as a share of its height.
_DROP = 0.42


class NameSystem(esper.Processor):
    """Reads the events that change tiles or the fog. Keeps the list of named sites that the overlay shows."""

    def __init__(self) -> None:
        self._names: dict[HexPos, str] | None = None

    def process(self, dt: float) -> None:
        if self._names is None or changed_hexes(inbox(object), with_fog=True):
            sites = esper.get_components(HexPos, Site)
            self._names = {pos: site.name for _, (pos, site) in sites if site.name and is_known(pos)}

    def shapes(self) -> Iterator[Tag]:
        camera, layout = resource(Camera), resource(Layout)
        view = Rect(*camera.to_world(-100, -20), *camera.to_world(camera.width + 100, camera.height + 100))
        for pos, name in (self._names or {}).items() if camera.zoom >= _FURTHEST_ZOOM else ():
            x, y = layout.center(pos)
            if view.left < x < view.right and view.bottom < y < view.top:
                yield Tag((x, y - _DROP * layout.height), name)
