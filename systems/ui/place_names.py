"""The names of sites, on the map."""

from collections.abc import Iterator
from itertools import product

import esper

from components import HexPos, Layout, Site, Tag
from components.messages import changed_hexes
from components.ui.camera import Camera
from systems import inbox, is_known, resource, tile_at

# Further out, names would hide the land.
_FURTHEST_ZOOM = 0.11
# How far below a hex's centre, as a share of its height.
_DROP = 0.42
_STRAY = 20
# Names are kept by patches of so many hexes a side, so that a frame looks only at those in view.
_PATCH = 16


class NameSystem(esper.Processor):
    """Reads the events that change tiles or the fog. Keeps the named sites that the overlay shows."""

    def __init__(self) -> None:
        self._patches: dict[tuple[int, int], dict[HexPos, str]] = {}
        self._has_begun = False

    def process(self, dt: float) -> None:
        hexes = changed_hexes(inbox(object))
        if not self._has_begun:
            self._has_begun, hexes = True, [pos for _, (pos, _) in esper.get_components(HexPos, Site)]
        for pos in hexes:
            names = self._patches.setdefault((pos.q // _PATCH, pos.r // _PATCH), {})
            names.pop(pos, None)
            if is_known(pos) and (site := esper.try_component(tile_at(pos) or 0, Site)) and site.name:
                names[pos] = site.name

    def shapes(self) -> Iterator[Tag]:
        camera, layout = resource(Camera), resource(Layout)
        if camera.zoom < _FURTHEST_ZOOM:
            return
        corners = [camera.to_world(x, y) for x in (-100, camera.width + 100) for y in (-20, camera.height + 100)]
        (left, bottom), (right, top) = corners[0], corners[-1]
        spans = (
            range(min(axis) // _PATCH, max(axis) // _PATCH + 1)
            for axis in zip(*(layout.pick(*each) for each in corners), strict=True)
        )
        for pos, name in (pair for key in product(*spans) for pair in self._patches.get((key[0], key[1]), {}).items()):
            x, y = layout.center(pos)
            if left < x < right and bottom < y < top:
                yield Tag(pos, name, drop=_DROP * layout.height, stray=_STRAY)
