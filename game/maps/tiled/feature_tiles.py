"""Reads roads and states from the tiles of an export's own tilesets for them, in whichever layer they lie."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from components import HexPos, Layout
from game.maps.map_reader import MapReader
from game.maps.tiled.cells import Cells
from game.maps.tiled.documents import ID_BITS, MIRRORED, TURNED_60, TURNED_120, UPSIDE_DOWN, lose_properties
from game.maps.tiled.tilesets import Tilesets
from game.storage.files import FileError

# The names of the layers, and of their tilesets. A tileset has its name as a property too, which outlasts a renaming.
ROADS, STATES = "Roads", "States"
TILESETS = {ROADS: "Hexfarer roads", STATES: "Hexfarer states"}


class FeatureTiles:
    def __init__(self, drawing: MapReader, tilesets: Tilesets, cells: Cells) -> None:
        self._drawing, self._tilesets = drawing, tilesets
        layout = Layout("flat", 64, 56) if cells.flat else Layout("pointy", 56, 64)
        self._midpoints = np.array([complex(*point) for point in layout.edge_midpoints(HexPos(0, 0))])
        self._turned = cache(self._turned_sides)

    def take(self, tiles: NDArray[np.int64]) -> NDArray[np.int64]:
        """Takes the roads and states out of (qs, rs, gids with their flips), and returns the other tiles."""
        ids = tiles[2] & ID_BITS
        ours = {gid: found for gid in np.unique(ids).tolist() if (found := self._feature(gid))}
        if not ours:
            return tiles
        taken = np.isin(ids, list(ours))
        for q, r, gid in tiles[:, taken].T.tolist():
            layer, text, place = ours[gid & ID_BITS]
            if layer == ROADS:
                self._drawing.road(HexPos(q, r), text, place, self._turned(gid & ~ID_BITS))
            else:
                self._drawing.state(HexPos(q, r), text, place)
        return tiles[:, ~taken]

    def _feature(self, gid: int) -> tuple[str, str, str] | None:
        """Which of the two a tile is, its class, and where it is defined."""
        try:
            tile = self._tilesets.tile(gid)
        except FileError:
            # Reading the ground raises this, if the tile turns out to be on top.
            return None
        for layer, name in TILESETS.items():
            if tile.tileset.get("name") == name or name.lower() in tile.tileset.properties:
                lose_properties(self._drawing, tile.own, "a tile's")
                if not tile.own.kind:
                    self._drawing.lose("these tiles have no class, and are left out", tile.place)
                return layer, tile.own.kind, tile.place
        return None

    def _turned_sides(self, flips: int) -> tuple[int, ...]:
        """Where Tiled draws each side of a tile: it flips the picture, and then turns it clockwise."""
        points = -self._midpoints.conj() if flips & MIRRORED else self._midpoints
        points = points.conj() if flips & UPSIDE_DOWN else points
        steps = bool(flips & TURNED_60) + 2 * bool(flips & TURNED_120)
        return tuple((int(abs(self._midpoints - point).argmin()) - steps) % 6 for point in points)
