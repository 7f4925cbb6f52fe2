"""Reads a hexagonal Tiled map: its grid and properties, and the terrains, roads and tile states in its layers."""

import re
import zlib
from base64 import b64decode
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray
from zstandard import ZstdDecompressor, ZstdError

from components import HexPos, Layout
from components.errors import quoted
from game.maps.map_reader import MAX_MAP_TILES, MapReader
from game.maps.tiled.file_format import (
    FEATURE_TILESETS,
    FLIPPED_HORIZONTALLY,
    FLIPPED_VERTICALLY,
    GID_MASK,
    NOT_KEPT,
    ROADS_LAYER,
    ROTATED_60,
    ROTATED_120,
    TiledGrid,
    TiledLayer,
    TiledNode,
    flatten_layers,
    note_unused_properties,
    read_tiled_file,
)
from game.maps.tiled.object_layers import ObjectLayerReader
from game.maps.tiled.tile_stacks import GroundRank, PlacedTiles, TileStacks
from game.maps.tiled.tilesets import Tilesets
from game.storage import FileError

MAX_LAYER_CELLS = 8_000_000
_BYTES_PER_CELL = 4
# Tiled rounds an odd cell width or height down to an even number. From this version of Tiled on, it no longer rounds
# the size along the map's `staggeraxis`.
_FIRST_VERSION_WITH_ODD_SIZES = (1, 10, 1)
_ERRORS_FROM_DAMAGE = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, zlib.error, ZstdError)
_DECORATION_HEADING = "these tiles are left out as decoration, until they have a terrain property"


def read_tiled(reader: MapReader) -> TileStacks:
    """Reads the Tiled map at `reader.path` into the reader.

    Returns the map's stacks of tiles, from which `new-mod --from` takes the pictures.
    """
    document = read_tiled_file(reader.path)
    orientation = document.get("orientation")
    if orientation != "hexagonal":
        raise reader.error(f"is {orientation}, not hexagonal." if orientation else "is not a Tiled map.")
    with reporting_damage(reader):
        grid = _read_grid(document)
        reader.orientation = "flat" if grid.is_flat else "pointy"
        reader.seed = _read_seed(document.properties)
        note_unused_properties(reader, document, "the map's", "seed", "seed_escaped", "origin_q", "origin_r")

        layers = _layers_to_read(reader, document)
        tile_layers = [layer for layer in layers if layer.node.class_name == "tilelayer"]
        if tile_layers:
            # A Tiled layer can be shifted by some pixels. The hex grid is shifted along with the lowest tile layer, so
            # that each object is imported onto the tile on which Tiled shows it.
            grid = replace(grid, pixel_offset=grid.offset_within_hex(tile_layers[0].offset))
        tilesets = Tilesets(reader, reader.path, document.children("tilesets"))
        stacks = _read_tile_layers(reader, tile_layers, grid, tilesets)
        objects = ObjectLayerReader(reader, tilesets, grid)
        for layer in layers:
            objects.read(layer)
        return stacks


@contextmanager
def reporting_damage(reader: MapReader) -> Iterator[None]:
    """Turns the exceptions that a missing or malformed value causes into a FileError which says the map is damaged."""
    try:
        yield
    except _ERRORS_FROM_DAMAGE as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise reader.error(f"is damaged: {cause}") from None


def _read_grid(document: TiledNode) -> TiledGrid:
    """Returns the hex grid of a Tiled map: its orientation, its stagger, its cell size and its origin."""
    properties = document.properties
    is_flat = document.get("staggeraxis") == "x"
    version_text = str(document.get("tiledversion") or document.get("version"))
    version = tuple(map(int, re.findall(r"\d{1,9}", version_text)))

    def cell_size(key: str, is_staggered_axis: bool) -> int:
        """Returns the cell's width or height as Tiled uses it, which is usually rounded down to an even number."""
        size = document.integer(key)
        if not (is_staggered_axis and version >= _FIRST_VERSION_WITH_ODD_SIZES):
            size -= size % 2
        return max(2, size)

    return TiledGrid(
        is_flat=is_flat,
        staggers_even=document.get("staggerindex") == "even",
        cell_width=cell_size("tilewidth", is_flat),
        cell_height=cell_size("tileheight", not is_flat),
        origin=HexPos(properties.integer("origin_q"), properties.integer("origin_r")),
        side_length=document.integer("hexsidelength"),
    )


def _read_seed(properties: TiledNode) -> str | None:
    """Returns the world seed from a Tiled map's properties, or None. "seed_escaped" holds it with URL escapes."""
    if properties.get("seed") is not None:
        return str(properties["seed"])
    if properties.get("seed_escaped"):
        return unquote(str(properties["seed_escaped"]))
    return None


def _layers_to_read(reader: MapReader, document: TiledNode) -> list[TiledLayer]:
    """Returns the visible layers from the bottom up. Warns the user of hidden layers, image layers and tints."""
    layers = []
    for layer in flatten_layers(document):
        layer_type = layer.node.class_name
        name = layer.node.get("name") or ""
        # The game's export hides its layer "Rivers", because Tiled would draw a pin on every river hex. That layer is
        # read although it is hidden.
        is_exported_rivers = layer_type == "objectgroup" and name == "Rivers"
        if layer.opacity or is_exported_rivers:
            layers.append(layer)
            note_unused_properties(reader, layer.node, "a layer's")
            if layer_type == "imagelayer":
                reader.note_loss(NOT_KEPT, f"the picture layer {quoted(name)}")
            if "tintcolor" in layer.node:
                reader.note_loss(NOT_KEPT, f"the tint of the layer {quoted(name)}")
        elif layer_type != "group":
            reader.note_loss("these layers are hidden, and left out", quoted(name))
    return layers


def _read_tile_layers(reader: MapReader, layers: list[TiledLayer], grid: TiledGrid, tilesets: Tilesets) -> TileStacks:
    """Imports the roads, tile states and terrains in a Tiled map's tile layers, and returns the terrain's tiles."""
    _check_cell_count(reader, layers)
    features = _FeatureTileReader(reader, tilesets, grid)
    terrain_layers = [(layer, features.read_and_remove(_placed_tiles(layer, grid))) for layer in layers]
    stacks = TileStacks(reader, grid, tilesets, terrain_layers)
    _choose_terrains(reader, stacks)
    return stacks


def _check_cell_count(reader: MapReader, layers: list[TiledLayer]) -> None:
    """Raises FileError if the Tiled map's layers declare more cells than can be imported."""
    # An exported map has layers for roads and tile states that are as large as its terrain layer. Each of the three is
    # counted separately, so that the largest export still passes the limit.
    cell_counts = Counter[str]()
    for layer in layers:
        name = str(layer.node.get("name"))
        group = name if name in FEATURE_TILESETS else "terrain"
        cell_counts[group] += sum(abs(block.width * block.height) for block in _cell_blocks(layer))
    if max(cell_counts.values(), default=0) > MAX_LAYER_CELLS:
        raise reader.error(f"has more than the limit of {MAX_LAYER_CELLS:,} cells in its layers.")


class _CellBlock(NamedTuple):
    """A rectangle of cells: a whole layer, or one chunk of a layer in an infinite map."""

    node: TiledNode
    width: int
    height: int


def _cell_blocks(layer: TiledLayer) -> list[_CellBlock]:
    """Returns the rectangles of cells that hold a layer's data: its chunks, or else the whole layer as one."""
    nodes = layer.node.children("chunks") or [layer.node]
    with_data = (node for node in nodes if node.get("data", "") not in ("", []))
    return [_CellBlock(node, node.integer("width", None), node.integer("height", None)) for node in with_data]


def _placed_tiles(layer: TiledLayer, grid: TiledGrid) -> PlacedTiles:
    """Returns the filled cells of a Tiled layer as three rows: q, r, and the tile's gid with its flip flags."""
    shift = grid.offset_in_hexes(layer.offset)
    parts = [np.empty((3, 0), np.int64)]
    for block in _cell_blocks(layer):
        cells = _decode_cells(block, layer.node.get("compression"))
        rows, columns = np.nonzero(cells & GID_MASK)
        qs, rs = grid.hex_of(columns + block.node.integer("x"), rows + block.node.integer("y"))
        parts.append(np.stack([qs + shift.q, rs + shift.r, cells[rows, columns]]))
    return np.concatenate(parts, axis=1)


def _decode_cells(block: _CellBlock, compression: str | None) -> NDArray[np.int64]:
    """Returns the gid and flip flags in each cell of a Tiled layer or chunk, indexed by row and then by column."""
    data = block.node["data"]
    cell_count = block.width * block.height
    if isinstance(data, str):
        # Decompress at most one cell more than expected. That is enough to detect data that is too long, and it stops a
        # damaged file from filling the memory.
        raw = _decompress(b64decode(data), compression, _BYTES_PER_CELL * (abs(cell_count) + 1))
        cells = np.frombuffer(raw[: len(raw) - len(raw) % _BYTES_PER_CELL], "<u4").astype(np.int64)
    else:
        try:
            cells = np.array(data, np.int64)
        except (TypeError, ValueError, OverflowError):
            raise ValueError('a layer\'s "data" must be a list of whole numbers') from None
    if min(block.width, block.height) < 0 or cells.size != cell_count:
        raise ValueError(f"a layer of {block.width} by {block.height} cells does not hold {cell_count:,} of them")
    return cells.reshape(block.height, block.width)


def _decompress(data: bytes, compression: str | None, max_bytes: int) -> bytes:
    if not compression:
        return data
    if compression in ("zlib", "gzip"):
        # Adding 32 to the window size makes zlib accept both the zlib and the gzip header.
        return zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(data, max_bytes)
    if compression == "zstd":
        return ZstdDecompressor().stream_reader(data).read(max_bytes)
    raise ValueError(f"a layer has the unknown compression {quoted(compression)}")


class _Feature(NamedTuple):
    """The road or the tile states that one tile of an exported tileset stands for.

    `text` is the tile's class, such as "trade to 0 3" or "burning". `where` names the tile in error messages.
    """

    is_road: bool
    text: str
    where: str


class _FeatureTileReader:
    """Imports roads and tile states that are painted with the tilesets of the game's own export, in any layer."""

    def __init__(self, reader: MapReader, tilesets: Tilesets, grid: TiledGrid) -> None:
        self._reader = reader
        self._tilesets = tilesets
        # Only the directions of the sides matter, so a hex of any size will do.
        layout = Layout("flat", 64, 56) if grid.is_flat else Layout("pointy", 56, 64)
        self._side_midpoints = np.array([complex(x, y) for x, y in layout.edge_midpoints(HexPos(0, 0))])
        self._turned_sides = cache(self._turn_sides)

    def read_and_remove(self, tiles: PlacedTiles) -> PlacedTiles:
        """Adds the roads and tile states among a layer's tiles to the map, and returns the remaining tiles."""
        _, _, cells = tiles
        gids = cells & GID_MASK
        features = {}
        for gid in np.unique(gids).tolist():
            feature = self._feature_of(gid)
            if feature:
                features[gid] = feature
        if not features:
            return tiles
        is_feature = np.isin(gids, list(features))
        for q, r, cell in tiles[:, is_feature].T.tolist():
            feature = features[cell & GID_MASK]
            if feature.is_road:
                self._reader.add_road(HexPos(q, r), feature.text, feature.where, self._turned_sides(cell & ~GID_MASK))
            else:
                self._reader.add_states(HexPos(q, r), feature.text, feature.where)
        return tiles[:, ~is_feature]

    def _feature_of(self, gid: int) -> _Feature | None:
        """Returns the road or the tile states that a tile stands for, or None if it is from any other tileset."""
        try:
            tile = self._tilesets.tile(gid)
        except FileError:
            # The tile id is in no tileset. The error is raised later, and only if this tile decides a hex's terrain.
            return None
        for layer_name, tileset_name in FEATURE_TILESETS.items():
            if tile.is_from_tileset(tileset_name):
                note_unused_properties(self._reader, tile.node, "a tile's")
                if not tile.node.class_name:
                    self._reader.note_loss("these tiles have no class, and are left out", tile.description)
                return _Feature(layer_name == ROADS_LAYER, tile.node.class_name, tile.description)
        return None

    def _turn_sides(self, flip_flags: int) -> tuple[int, ...]:
        """Returns where each of a tile's six sides ends up when Tiled flips the tile and then rotates it clockwise."""
        # The points are complex numbers, so the conjugate flips them vertically.
        points = self._side_midpoints
        if flip_flags & FLIPPED_HORIZONTALLY:
            points = -points.conj()
        if flip_flags & FLIPPED_VERTICALLY:
            points = points.conj()
        flipped_sides = [int(abs(self._side_midpoints - point).argmin()) for point in points]
        sixths = bool(flip_flags & ROTATED_60) + 2 * bool(flip_flags & ROTATED_120)
        return tuple((side - sixths) % 6 for side in flipped_sides)


class _GroundCandidate(NamedTuple):
    """A Tiled tile that may decide the terrain of the hexes (`qs`, `rs`) on which one layer draws it."""

    rank: GroundRank
    gid: int
    qs: NDArray[np.int64]
    rs: NDArray[np.int64]


def _choose_terrains(reader: MapReader, stacks: TileStacks) -> None:
    """Decides the terrain of each hex from the stack of Tiled tiles on it, and fills `reader.tiles`.

    A terrain whose `tiled` key lists that exact stack wins. Otherwise the tile with the highest GroundRank decides.
    """
    matched = stacks.match_whole_stacks()
    candidates = sorted(_ground_candidates(reader, stacks, matched), key=lambda candidate: candidate.rank)
    qs, rs, candidate_indices = _sort_by_hex(candidates)
    gids = np.array([candidate.gid for candidate in candidates], np.int64)[candidate_indices]
    is_ground = np.array([candidate.rank.is_ground for candidate in candidates], bool)[candidate_indices]
    # The candidate tiles are sorted by hex and then by rank, so the last one for each hex is its best.
    is_best = np.ones(len(gids), bool)
    is_best[:-1] = (qs[1:] != qs[:-1]) | (rs[1:] != rs[:-1])
    if is_best.sum() + len(matched) > MAX_MAP_TILES:
        raise reader.error(f"has more than the limit of {MAX_MAP_TILES:,} tiles.")

    terrain_by_gid = {gid: stacks.terrains.terrain_of(gid) or "" for gid in np.unique(gids[is_best]).tolist()}
    reader.check_for_unknown_names()
    stacks.terrains.note_guesses()
    hexes = map(HexPos, qs[is_best].tolist(), rs[is_best].tolist())
    terrains = map(terrain_by_gid.__getitem__, gids[is_best].tolist())
    reader.tiles = dict(zip(hexes, terrains, strict=True)) | matched

    reader.note_loss(NOT_KEPT, "a tile under another", int((~is_best & is_ground).sum()))
    decoration_gids, counts = np.unique(gids[~is_best & ~is_ground], return_counts=True)
    for gid, count in zip(decoration_gids.tolist(), counts.tolist(), strict=True):
        reader.note_loss(_DECORATION_HEADING, stacks.tilesets.tile(gid).description, count)


def _sort_by_hex(candidates: list[_GroundCandidate]) -> NDArray[np.int64]:
    """Returns an array of three rows (q, r, index into `candidates`), with a column for each hex of each candidate.

    The columns are sorted by q, then by r, and then by the index.
    """
    parts = [np.empty((3, 0), np.int64)]
    for index, candidate in enumerate(candidates):
        parts.append(np.stack([candidate.qs, candidate.rs, np.full_like(candidate.qs, index)]))
    columns = np.concatenate(parts, axis=1)
    return columns[:, np.lexsort(columns[::-1])]


def _ground_candidates(reader: MapReader, stacks: TileStacks, matched: dict[HexPos, str]) -> Iterator[_GroundCandidate]:
    """Yields the Tiled tiles that may decide a hex's terrain, and warns the user of tiles that are ignored.

    The hexes in `matched` already have a terrain, and are skipped.
    """
    for level, (_, tiles) in enumerate(stacks.layers):
        if matched:
            hexes = zip(*tiles[:2].tolist(), strict=True)
            tiles = tiles[:, [pos not in matched for pos in hexes]]
        qs, rs, cells = tiles
        reader.note_loss(NOT_KEPT, "a tile's flip or rotation", int((cells > GID_MASK).sum()))
        gids = cells & GID_MASK
        distinct_gids, counts = np.unique(gids, return_counts=True)
        indices_by_gid = np.split(np.argsort(gids), np.cumsum(counts))[:-1]
        for gid, indices in zip(distinct_gids.tolist(), indices_by_gid, strict=True):
            rank = stacks.ground_rank(level, gid)
            if rank:
                yield _GroundCandidate(rank, gid, qs[indices], rs[indices])
            elif stacks.terrains.decoration_coverage(gid) == 0:
                reader.note_loss(NOT_KEPT, "a transparent tile", len(indices))
            else:
                reader.note_loss(_DECORATION_HEADING, stacks.tilesets.tile(gid).description, len(indices))
