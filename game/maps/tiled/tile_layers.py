"""Reads the ground from a Tiled map's tile layers."""

import zlib
from base64 import b64decode
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import zstandard
from numpy.typing import NDArray

from components import HexPos
from components.errors import quoted
from game.maps.map_reader import MAX_MAP_TILES, MapReader
from game.maps.tiled.cells import Cells
from game.maps.tiled.documents import ID_BITS, NOT_KEPT, Layer, Tiled
from game.maps.tiled.feature_tiles import TILESETS, FeatureTiles
from game.maps.tiled.ground_choice import Standing
from game.maps.tiled.tile_stacks import TileStacks
from game.maps.tiled.tile_terrains import TileTerrains

MOST_CELLS = 8_000_000
_DECORATION = "these tiles are left out as decoration, until they have a terrain property"


class _Candidate(NamedTuple):
    """One tile in one layer, and the hexes on which it lies there."""

    standing: Standing
    gid: int
    qs: NDArray[np.int64]
    rs: NDArray[np.int64]


def read_ground(drawing: MapReader, layers: list[Layer], cells: Cells, terrains: TileTerrains) -> TileStacks:
    """A hex takes the terrain that names all its tiles, or else that of its tile with the greatest standing."""
    # The largest export has as many cells again for its roads, and for its states, so those are counted apart.
    counts = Counter[str]()
    for layer in layers:
        name = str(layer.own.get("name"))
        counts[name if name in TILESETS else ""] += sum(abs(width * height) for _, width, height in _pieces(layer))
    if max(counts.values(), default=0) > MOST_CELLS:
        raise drawing.fault(f"has more than the limit of {MOST_CELLS:,} cells in its layers.")
    features = FeatureTiles(drawing, terrains.tilesets, cells)
    tile_layers = [(layer, features.take(_tiles_of(layer, cells))) for layer in layers]
    stacks = TileStacks(drawing.rules, cells, terrains, tile_layers)
    claimed = stacks.claimed()

    # Each column is (q, r, index of the candidate), so sorting puts each hex's best candidate last.
    candidates = sorted(_candidates(drawing, stacks, claimed), key=lambda candidate: candidate.standing)
    columns = [np.empty((3, 0), np.int64)]
    for rank, candidate in enumerate(candidates):
        columns.append(np.stack([candidate.qs, candidate.rs, np.full_like(candidate.qs, rank)]))
    placed = np.concatenate(columns, axis=1)
    qs, rs, ranks = placed[:, np.lexsort(placed[::-1])]
    gids = np.array([candidate.gid for candidate in candidates], np.int64)[ranks]
    is_ground = np.array([candidate.standing.is_ground for candidate in candidates], bool)[ranks]
    on_top = np.ones(len(gids), bool)
    on_top[:-1] = (qs[1:] != qs[:-1]) | (rs[1:] != rs[:-1])
    if on_top.sum() + len(claimed) > MAX_MAP_TILES:
        raise drawing.fault(f"has more than the limit of {MAX_MAP_TILES:,} tiles.")

    by_gid = {gid: terrains.terrain(gid) or "" for gid in np.unique(gids[on_top]).tolist()}
    drawing.check_names()
    terrains.list_guesses()
    hexes = map(HexPos, qs[on_top].tolist(), rs[on_top].tolist())
    drawing.tiles = dict(zip(hexes, map(by_gid.__getitem__, gids[on_top].tolist()), strict=True)) | claimed
    drawing.lose(NOT_KEPT, "a tile under another", int((~on_top & is_ground).sum()))
    for gid, count in zip(*np.unique(gids[~on_top & ~is_ground], return_counts=True), strict=True):
        drawing.lose(_DECORATION, terrains.tilesets.tile(int(gid)).place, int(count))
    return stacks


def _candidates(drawing: MapReader, stacks: TileStacks, claimed: dict[HexPos, str]) -> Iterator[_Candidate]:
    """The tiles that may give an unclaimed hex its terrain. The other tiles are listed as left out."""
    for level, (_, tiles) in enumerate(stacks.layers):
        if claimed:
            tiles = tiles[:, [pos not in claimed for pos in zip(*tiles[:2].tolist(), strict=True)]]
        qs, rs, gids = tiles
        drawing.lose(NOT_KEPT, "a tile's flip or rotation", int((gids > ID_BITS).sum()))
        gids = gids & ID_BITS
        used, counts = np.unique(gids, return_counts=True)
        cells_by_gid = np.split(np.argsort(gids), np.cumsum(counts))[:-1]
        for gid, cells in zip(used.tolist(), cells_by_gid, strict=True):
            standing = stacks.choice.standing(level, gid)
            if standing:
                yield _Candidate(standing, gid, qs[cells], rs[cells])
            elif stacks.terrains.cover(gid) == 0:
                drawing.lose(NOT_KEPT, "a transparent tile", len(cells))
            else:
                drawing.lose(_DECORATION, stacks.terrains.tilesets.tile(gid).place, len(cells))


def _pieces(layer: Layer) -> list[tuple[Tiled, int, int]]:
    """The layer or, in an infinite map, its chunks: each with its width and height."""
    return [
        (piece, piece.whole("width", None), piece.whole("height", None))
        for piece in layer.own.parts("chunks") or [layer.own]
        if piece.get("data", "") not in ("", [])
    ]


def _tiles_of(layer: Layer, cells: Cells) -> NDArray[np.int64]:
    """(qs, rs, gids with their flips)."""
    found, step = [np.empty((3, 0), np.int64)], cells.steps_in(layer.offset)
    for piece, width, height in _pieces(layer):
        grid = _decoded(piece["data"], layer.own.get("compression"), width, height)
        rows, cols = np.nonzero(grid & ID_BITS)
        qs, rs = cells.hex_of(cols + piece.whole("x"), rows + piece.whole("y"))
        found.append(np.stack([qs + step.q, rs + step.r, grid[rows, cols]]))
    return np.concatenate(found, axis=1)


def _decoded(data: str | list[int], compression: str | None, width: int, height: int) -> NDArray[np.int64]:
    if isinstance(data, str):
        # One cell more than is due shows a layer that is too long, without unpacking all of it.
        raw, most = b64decode(data), 4 * (abs(width * height) + 1)
        if compression in ("zlib", "gzip"):
            raw = zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(raw, most)
        elif compression == "zstd":
            raw = zstandard.ZstdDecompressor().stream_reader(raw).read(most)
        elif compression:
            raise ValueError(f"a layer has the unknown compression {quoted(compression)}")
        numbers = np.frombuffer(raw[: len(raw) // 4 * 4], "<u4").astype(np.int64)
    else:
        try:
            numbers = np.array(data, np.int64)
        except (TypeError, ValueError, OverflowError):
            raise ValueError('a layer\'s "data" must be a list of whole numbers') from None
    if min(width, height) < 0 or numbers.size != width * height:
        raise ValueError(f"a layer of {width} by {height} cells does not hold {width * height:,} of them")
    return numbers.reshape(height, width)
