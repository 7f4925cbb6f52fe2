"""The stack of tiles that a Tiled map's layers draw on each hex, and which tile in a stack decides the hex's terrain.

That tile is called the ground. The other tiles, such as a tree or a faint overlay, are decoration.
"""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from components import HexPos
from game.maps.map_reader import MapReader
from game.maps.tiled.file_format import (
    FLIPPED_HORIZONTALLY,
    FLIPPED_VERTICALLY,
    GID_MASK,
    ROTATED_60,
    ROTATED_120,
    TiledGrid,
    TiledLayer,
)
from game.maps.tiled.tile_terrains import TileTerrains, split_words, terrains_in_file_name
from game.maps.tiled.tilesets import TilePictures, Tilesets
from game.storage import FileError

# A tile that names no terrain, and hides less of its hex than this fraction, is decoration.
MIN_GROUND_COVERAGE = 0.5
# A tile that hides this fraction of its hex leaves nothing worth drawing under it.
_OPAQUE_COVERAGE = 0.95
_MAX_OVERLAY_OPACITY = 0.5
# A layer called "Base terrain" holds the ground. One called "Terrain shading" does not, because of its other word.
_WORDS_FOR_GROUND = {"terrain", "terrains", "ground"}
_NEUTRAL_WORDS = {"base", "main", "map", "hex", "tile", "tiles", "layer", "type", "types"}

PlacedTiles = NDArray[np.int64]
"""An array of three rows, with a column for each filled cell of a layer: q, r, and the gid with its flip flags."""


class DrawnTile(NamedTuple):
    """A tile as a layer draws it. `pixel_offset` moves it off the grid, with y pointing down."""

    gid: int
    flip_flags: int = 0
    opacity_percent: int = 100
    pixel_offset: tuple[int, int] = (0, 0)

    @property
    def degrees(self) -> int:
        """The clockwise rotation, which Tiled applies after the flips."""
        return 60 * bool(self.flip_flags & ROTATED_60) + 120 * bool(self.flip_flags & ROTATED_120)


TileStack = tuple[DrawnTile, ...]
"""The tiles that are visible on one hex, from the bottom up."""


class GroundRank(NamedTuple):
    """A sort key for the tiles on a hex. The tile with the greatest rank decides the hex's terrain.

    `has_clue` and `visible_coverage` rank only decoration, which decides the terrain of a hex that has no ground.
    """

    is_ground: bool
    has_clue: bool
    visible_coverage: float
    order: int
    """Breaks ties in favour of the highest ground tile, or else of the lowest decoration."""


class TileStacks:
    """The tile layers of one Tiled map, with the grid, tilesets, pictures and terrains that give them their meaning.

    `layers` has the layers that hold any tiles, from the bottom up. A layer's "level" is its index in that list.
    """

    def __init__(
        self, reader: MapReader, grid: TiledGrid, tilesets: Tilesets, layers: list[tuple[TiledLayer, PlacedTiles]]
    ) -> None:
        self.grid = grid
        self.tilesets = tilesets
        self.pictures = TilePictures(tilesets, grid)
        self.terrains = TileTerrains(reader, tilesets, self.pictures)
        self.layers = [(layer, tiles) for layer, tiles in layers if tiles.size]
        names = [str(layer.node.get("name") or "") for layer, _ in self.layers]
        self._is_named_ground = [_is_name_for_ground(name) for name in names]
        self._is_named_after_terrain = [bool(terrains_in_file_name(reader.rules, name)) for name in names]
        # A DrawnTile does not hold its level, because equal stacks in different layers must count as one terrain.
        self._level_of: dict[DrawnTile, int] = {}

    def ground_rank(self, level: int, gid: int) -> GroundRank | None:
        """Returns the rank of a tile in a layer, or None if the tile gives no terrain even when it lies alone."""
        layer, _ = self.layers[level]
        coverage = self.terrains.decoration_coverage(gid)
        if coverage is None:
            return GroundRank(True, False, 0, level)
        if coverage == 0:
            return None
        # People fade the ground layer to see something through it, so the opacity of that layer is ignored.
        visible_coverage = coverage if self._is_named_ground[level] else coverage * layer.opacity
        has_clue = self.terrains.best_clue(gid) is not None
        if self._is_overlay(level) and not has_clue:
            return None
        if visible_coverage >= MIN_GROUND_COVERAGE:
            return GroundRank(True, False, 0, level)
        return GroundRank(False, has_clue, round(visible_coverage, 2), -level)

    def _is_overlay(self, level: int) -> bool:
        """Returns whether a layer is a faint overlay, such as fog, on a map where another layer is named as ground."""
        if self._is_named_ground[level] or self._is_named_after_terrain[level]:
            return False
        layer, _ = self.layers[level]
        return any(self._is_named_ground) and layer.opacity <= _MAX_OVERLAY_OPACITY

    def hexes_by_stack(self) -> dict[TileStack, list[HexPos]]:
        """Returns each distinct stack of tiles, with the hexes that show it.

        The result does not depend on the rules, so a mod that was made from these stacks finds the same stacks again.
        """
        stack_at: dict[HexPos, TileStack] = {}
        coverage_of = cache(self._picture_coverage)
        for level, (layer, (qs, rs, cells)) in enumerate(self.layers):
            drawn_by_cell = self._drawn_tiles(layer, cells)
            self._level_of |= dict.fromkeys(drawn_by_cell.values(), level)
            hexes = map(HexPos, qs.tolist(), rs.tolist())
            for pos, cell in zip(hexes, cells.tolist(), strict=True):
                drawn = drawn_by_cell[cell]
                coverage = coverage_of(drawn.gid) * layer.opacity
                if not coverage:
                    continue
                hides_all = coverage >= _OPAQUE_COVERAGE and drawn.pixel_offset == (0, 0) and not drawn.flip_flags
                stack_at[pos] = (drawn,) if hides_all else (*stack_at.get(pos, ()), drawn)
        hexes_by_stack = defaultdict(list)
        for pos, stack in stack_at.items():
            hexes_by_stack[stack].append(pos)
        return dict(hexes_by_stack)

    def _drawn_tiles(self, layer: TiledLayer, cells: NDArray[np.int64]) -> dict[int, DrawnTile]:
        """Returns how the layer draws each distinct number in its cells."""
        x, y = self.grid.offset_within_hex(layer.offset)
        grid_x, grid_y = self.grid.pixel_offset
        offset = (round(x - grid_x), round(y - grid_y))
        percent = min(100, round(100 * layer.opacity))
        distinct_cells = np.unique(cells).tolist()
        return {cell: DrawnTile(cell & GID_MASK, cell & ~GID_MASK, percent, offset) for cell in distinct_cells}

    def _picture_coverage(self, gid: int) -> float:
        """Returns the fraction of its hex that a tile hides. A picture that cannot be read counts as opaque."""
        try:
            return self.pictures.appearance(gid).coverage
        except FileError:
            return 1

    def ground_gid(self, stack: TileStack) -> int:
        """Returns the gid of the tile that decides the terrain of a stack from `hexes_by_stack`."""
        ranks = {}
        for height, drawn in enumerate(stack):
            rank = self.ground_rank(self._level_of.get(drawn, 0), drawn.gid)
            if rank:
                ranks[drawn.gid] = rank._replace(order=height if rank.is_ground else -height)
        return max(ranks, key=ranks.__getitem__, default=stack[0].gid)

    def address_of(self, stack: TileStack) -> str:
        """Returns the text by which a terrain's `tiled` key names a stack, such as "ground:3 + trees:0 mirrored"."""
        return " + ".join(map(self._address_of_drawn_tile, stack))

    def _address_of_drawn_tile(self, drawn: DrawnTile) -> str:
        words = [self.tilesets.tile(drawn.gid).address]
        if drawn.flip_flags & FLIPPED_HORIZONTALLY:
            words.append("mirrored")
        if drawn.flip_flags & FLIPPED_VERTICALLY:
            words.append("upside down")
        if drawn.degrees:
            words.append(f"turned {drawn.degrees}")
        if drawn.opacity_percent < 100:
            words.append(f"{drawn.opacity_percent}%")
        x, y = drawn.pixel_offset
        if x or y:
            words.append(f"moved {x},{y}")
        return " ".join(words)

    def match_whole_stacks(self) -> dict[HexPos, str]:
        """Returns the terrain of each hex whose exact stack of tiles is listed in some terrain's `tiled` key."""
        terrain_at: dict[HexPos, str] = {}
        if not self.terrains.by_address:
            return terrain_at
        for stack, hexes in self.hexes_by_stack().items():
            try:
                terrain = self.terrains.by_address.get(self.address_of(stack))
            except FileError:
                # The stack has a gid that is in no tileset. That is an error only if the tile turns out to be ground.
                continue
            if terrain:
                terrain_at |= dict.fromkeys(hexes, terrain)
                for drawn in stack:
                    self.terrains.note_unused_features(self.tilesets.tile(drawn.gid))
        return terrain_at


def _is_name_for_ground(layer_name: str) -> bool:
    words = set(split_words(layer_name)) - _NEUTRAL_WORDS
    return bool(words) and words <= _WORDS_FOR_GROUND
