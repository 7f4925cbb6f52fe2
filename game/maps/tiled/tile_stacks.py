"""Finds the stack of tiles that a Tiled map's layers draw on each hex, and the tile that decides its terrain.

The tile that decides the terrain is called the ground. The other tiles, such as a tree or a faint overlay, are
decoration.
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

# A Tiled tile counts as decoration if it names no terrain and covers less than this fraction of its hex.
MIN_GROUND_COVERAGE = 0.5
# A tile that covers at least this fraction of its hex counts as opaque, and the tiles under it are dropped.
_OPAQUE_COVERAGE = 0.95
_MAX_OVERLAY_OPACITY = 0.5
# A layer's name marks it as the ground if, apart from neutral words, it has only words for ground. So "Base terrain" is
# a ground layer, and "Terrain shading" is not.
_WORDS_FOR_GROUND = {"terrain", "terrains", "ground"}
_NEUTRAL_WORDS = {"base", "main", "map", "hex", "tile", "tiles", "layer", "type", "types"}

PlacedTiles = NDArray[np.int64]
"""The tiles of one Tiled layer, as three rows: q, r, and the gid (global tile id) with its flip flags."""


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

    A ground tile outranks all decoration. If a hex has only decoration, a tile whose names hint at a terrain
    (`has_clue`) wins, and then the tile that covers most of the hex.
    """

    is_ground: bool
    has_clue: bool
    visible_coverage: float
    order: int
    """A tie-breaker. Among ground tiles the topmost wins, and among decoration the bottommost wins."""


class TileStacks:
    """The tile layers of one Tiled map, with the grid, tilesets and pictures needed to find each hex's terrain.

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
        # The index of the layer in which each DrawnTile was found. It is kept outside DrawnTile, so that equal stacks
        # of tiles compare equal even if they lie in different layers.
        self._level_of: dict[DrawnTile, int] = {}

    def ground_rank(self, level: int, gid: int) -> GroundRank | None:
        """Returns how strongly the tile `gid`, in the layer with index `level`, claims to decide its hex's terrain.

        Returns None for a tile that never decides a terrain: a transparent tile, or a faint overlay whose names hint at
        no terrain.
        """
        layer, _ = self.layers[level]
        coverage = self.terrains.decoration_coverage(gid)
        # None means that the tile counts as ground however it looks, for example because it names its terrain.
        if coverage is None:
            return GroundRank(True, False, 0, level)
        if coverage == 0:
            return None
        # Map authors often fade the ground layer to see through it while editing, so its opacity is ignored.
        visible_coverage = coverage if self._is_named_ground[level] else coverage * layer.opacity
        has_clue = self.terrains.best_clue(gid) is not None
        if self._is_overlay(level) and not has_clue:
            return None
        if visible_coverage >= MIN_GROUND_COVERAGE:
            return GroundRank(True, False, 0, level)
        return GroundRank(False, has_clue, round(visible_coverage, 2), -level)

    def _is_overlay(self, level: int) -> bool:
        """Returns whether the layer with index `level` is a faint overlay, such as fog.

        A faint layer counts as an overlay only if another layer has a name such as "Ground", and its own name suggests
        neither ground nor a terrain.
        """
        if self._is_named_ground[level] or self._is_named_after_terrain[level]:
            return False
        layer, _ = self.layers[level]
        return any(self._is_named_ground) and layer.opacity <= _MAX_OVERLAY_OPACITY

    def hexes_by_stack(self) -> dict[TileStack, list[HexPos]]:
        """Returns each distinct stack of tiles, with the hexes that show it.

        The result does not depend on the game's rules. A mod that `new-mod --from` made from these stacks therefore
        finds the same stacks when it opens the map.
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
        """Maps each distinct cell value in a layer (a gid with flip flags) to the DrawnTile that the layer shows."""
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
        """Returns the gid (Tiled's tile id) of the tile that decides the terrain of a stack from `hexes_by_stack`."""
        ranks = {}
        for height, drawn in enumerate(stack):
            rank = self.ground_rank(self._level_of.get(drawn, 0), drawn.gid)
            if rank:
                ranks[drawn.gid] = rank._replace(order=height if rank.is_ground else -height)
        return max(ranks, key=ranks.__getitem__, default=stack[0].gid)

    def address_of(self, stack: TileStack) -> str:
        """Returns the text that identifies a stack of tiles, such as "ground:3 + trees:0 mirrored".

        A terrain in the rules lists such texts in its `tiled` key, to say which stacks are imported as that terrain.
        """
        return " + ".join(map(self._address_of_drawn_tile, stack))

    def _address_of_drawn_tile(self, drawn: DrawnTile) -> str:
        """Returns the text that identifies a tile and how it is drawn, such as "trees:0 mirrored turned 60"."""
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
                # The stack has a tile id that is in no tileset. The error is raised later, and only if that tile
                # decides the hex's terrain.
                continue
            if terrain:
                terrain_at |= dict.fromkeys(hexes, terrain)
                for drawn in stack:
                    self.terrains.note_unused_features(self.tilesets.tile(drawn.gid))
        return terrain_at


def _is_name_for_ground(layer_name: str) -> bool:
    """Returns whether a Tiled layer's name, such as "Ground" or "Base terrain", says that it holds the ground."""
    words = set(split_words(layer_name)) - _NEUTRAL_WORDS
    return bool(words) and words <= _WORDS_FOR_GROUND
