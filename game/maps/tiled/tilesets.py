"""Looks up a gid (global tile id) in a Tiled map's tilesets, and loads and measures that tile's picture."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from components.errors import quoted
from components.features import sanitize_name
from components.ui.settings import parse_color
from game.maps.map_reader import MapReader
from game.maps.tiled.file_format import TERRAIN_TILESET, TiledGrid, TiledNode, read_tiled_file
from game.storage import FileError, open_picture, read_bytes

# `TiledTile.labels` is keyed by property name. The tile's class goes under this key, which no property has.
CLASS_LABEL = ""

_MAX_IMAGE_SIDE = 8192
_MAX_IMAGE_BYTES = 50_000_000
_IMAGE_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "WebP")
_MAX_TILES_PER_IMAGE = 10_000


@dataclass(frozen=True)
class TiledTile:
    """A tile of a Tiled tileset."""

    tileset: TiledNode
    path: Path
    """The file that holds the tileset."""
    index: int
    """The tile's number within its tileset."""
    node: TiledNode
    """The tileset's entry for this tile, with its class and properties. It is empty if the tileset has no entry."""
    earlier_namesakes: int
    """How many tilesets earlier in the map have the same name as this tile's tileset."""

    @property
    def quoted_tileset_name(self) -> str:
        return quoted(self.tileset.get("name") or self.path.stem)

    @property
    def description(self) -> str:
        """Text that tells the user which tile this is."""
        return f"tile {self.index} of the tileset {self.quoted_tileset_name}"

    @property
    def address(self) -> str:
        """The tileset's name and the tile's index, such as "ground:3". A terrain's `tiled` key lists such texts."""
        tileset = _tileset_name(self.tileset)
        if self.earlier_namesakes:
            tileset += f" ({self.earlier_namesakes + 1})"
        # The game's own exports may number their tiles differently each time, so the class replaces the index.
        if self.is_exported_terrain and self.node.class_name:
            return f"{tileset}:{sanitize_name(self.node.class_name)}"
        return f"{tileset}:{self.index}"

    @property
    def is_exported_terrain(self) -> bool:
        """Returns whether the tile is from the tileset of terrains that this game's export writes."""
        return self.is_from_tileset(TERRAIN_TILESET)

    def is_from_tileset(self, name: str) -> bool:
        """Returns whether the tile's tileset is called `name`, or has a custom property called `name`.

        The game's exports add such a property, so that a tileset is still recognised after the user renames it.
        """
        return self.tileset.get("name") == name or name.lower() in self.tileset.properties

    @property
    def labels(self) -> dict[str, str]:
        """The tile's class and property texts that may name its terrain, most reliable first, keyed by property."""
        # A dict keeps its order of insertion, so these keys put the property `terrain` first, then the class, then the
        # property `type`. Empty values are dropped at the end.
        labels = {"terrain": "", CLASS_LABEL: self.node.class_name, "type": ""}
        for name, value in self.node.properties.items():
            if value is True or value == "true":
                labels[name] = name
            elif isinstance(value, str) and value != "false" and (name == "terrain" or any(map(str.isalpha, value))):
                labels[name] = value.strip()
        return {source: label for source, label in labels.items() if label}

    @property
    def size(self) -> tuple[int, int]:
        """The width and the height of the tile's picture in pixels."""
        width = self.node.integer("width") or self.node.integer("imagewidth") or self.tileset.integer("tilewidth")
        height = self.node.integer("height") or self.node.integer("imageheight") or self.tileset.integer("tileheight")
        return width, height

    @property
    def offset(self) -> tuple[int, int]:
        """The pixels by which the tileset moves the picture when Tiled draws it."""
        offset = TiledNode(self.tileset.get("tileoffset") or {})
        return offset.integer("x"), offset.integer("y")

    @property
    def is_stretched_to_cell(self) -> bool:
        return self.tileset.get("tilerendersize") == "grid"


class _LoadedTileset(NamedTuple):
    """A Tiled tileset, with its file's path and its entries for single tiles, keyed by the tile's index."""

    first_gid: int
    node: TiledNode
    path: Path
    tile_nodes: dict[int, TiledNode]


class Tilesets:
    """The tilesets of the Tiled map or template at `path`. The constructor reads any external tileset files."""

    def __init__(self, reader: MapReader, path: Path, entries: list[TiledNode]) -> None:
        self._reader = reader
        # A gid (global tile id) belongs to the tileset with the highest `first_gid` that is not above it. The tilesets
        # are sorted from the highest down, so that the first match is the right one.
        self._tilesets = [self._load(entry, path) for entry in entries]
        self._tilesets.sort(key=lambda tileset: -tileset.first_gid)
        names = [_tileset_name(tileset.node) for tileset in self._tilesets]
        self._namesake_counts = [names[index + 1 :].count(name) for index, name in enumerate(names)]

    def tile(self, gid: int) -> TiledTile:
        """Returns the tile with this gid. Raises FileError if no tileset has it."""
        for tileset, namesakes in zip(self._tilesets, self._namesake_counts, strict=True):
            if tileset.first_gid <= gid:
                index = gid - tileset.first_gid
                return TiledTile(
                    tileset.node, tileset.path, index, tileset.tile_nodes.get(index, TiledNode()), namesakes
                )
        raise self._reader.error(f"uses the tile {gid}, which is in none of its tilesets.")

    def listed_gids(self, first_gid: int) -> list[int]:
        """Returns the gids of the tiles that have an entry of their own in the tileset that starts at `first_gid`."""
        matching = (tileset for tileset in self._tilesets if tileset.first_gid == first_gid)
        return sorted(first_gid + index for tileset in matching for index in tileset.tile_nodes)

    def _load(self, node: TiledNode, path: Path) -> _LoadedTileset:
        """Loads a tileset that is embedded in a map or linked from it, and adds its files to the reader's `inputs`."""
        first_gid = node.integer("firstgid", None)
        if "source" in node:
            path = node.linked_path("source", path)
            self._reader.inputs.append(path)
            try:
                node = read_tiled_file(path)
            except FileError as error:
                raise self._reader.error(f"its tileset cannot be read. {error}") from None
        # Old versions of Tiled wrote "tiles" as a dict keyed by the tile's index. Newer versions write a list.
        if isinstance(node.get("tiles"), dict):
            tile_nodes = {int(index): TiledNode(tile) for index, tile in node["tiles"].items()}
        else:
            tile_nodes = {tile.integer("id", None): tile for tile in node.children("tiles")}
        for owner in (node, *tile_nodes.values()):
            if owner.get("image"):
                self._reader.inputs.append(owner.linked_path("image", path))
        return _LoadedTileset(first_gid, node, path, tile_nodes)


def _tileset_name(tileset: TiledNode) -> str:
    return sanitize_name(str(tileset.get("name") or ""))


class TileAppearance(NamedTuple):
    """A summary of a tile's picture."""

    color: tuple[float, ...]
    """The mean RGB of the picture, weighted by alpha."""
    coverage: float
    """The fraction of its hex that the picture hides. It is 0 only if the whole picture is transparent."""


class TilePictures:
    """Loads and measures the pictures of a map's tiles. Its methods raise FileError if a picture cannot be read."""

    def __init__(self, tilesets: Tilesets, grid: TiledGrid) -> None:
        self._tilesets = tilesets
        self._grid = grid
        self._open_image = lru_cache(4)(_open_image)
        self.appearance = cache(self._measure)

    def picture(self, tile: TiledTile) -> Image.Image:
        """Returns the tile's picture as RGBA, cut from its own image or from its tileset's image."""
        owner = tile.node if tile.node.get("image") else tile.tileset
        if not owner.get("image"):
            raise FileError(tile.path, "gives it no picture")
        path = owner.linked_path("image", tile.path)
        pixels = np.array(_crop_tile(tile, self._open_image(path), path))
        color_key = owner.get("transparentcolor")
        if color_key:
            transparent_rgb = parse_color(f"#{color_key.lstrip('#')}")[:3]
            pixels[(pixels[..., :3] == transparent_rgb).all(axis=2)] = 0
        return Image.fromarray(pixels)

    def gids_in_same_tilesets(self, gids: set[int]) -> list[int]:
        """Returns the gids of all tiles in the tilesets that these gids belong to.

        For a tileset that is one image, the number of tiles is estimated from the image's size without its margins and
        spacing. The last gids may therefore belong to no tile.
        """
        tile_by_first_gid = {}
        for gid in gids:
            tile = self._tilesets.tile(gid)
            tile_by_first_gid[gid - tile.index] = tile
        found: list[int] = []
        for first_gid, tile in sorted(tile_by_first_gid.items()):
            if not tile.tileset.get("image"):
                found += self._tilesets.listed_gids(first_gid)
                continue
            with suppress(FileError):
                image = self._open_image(tile.tileset.linked_path("image", tile.path))
                width, height = tile.size
                count = (image.width // max(1, width)) * (image.height // max(1, height))
                found += range(first_gid, first_gid + min(count, _MAX_TILES_PER_IMAGE))
        return found

    def colors_in_tileset(self, first_gid: int) -> dict[int, Sequence[float]]:
        """Returns the mean colour of each tile in a tileset, keyed by gid, except transparent or unreadable tiles."""
        colors: dict[int, Sequence[float]] = {}
        for gid in self.gids_in_same_tilesets({first_gid}):
            with suppress(FileError):
                is_in_tileset = gid - self._tilesets.tile(gid).index == first_gid
                if is_in_tileset and self.appearance(gid).coverage > 0:
                    colors[gid] = self.appearance(gid).color
        return colors

    def _measure(self, gid: int) -> TileAppearance:
        """Returns the mean colour of a tile's picture, and the fraction of its hex that the picture covers."""
        tile = self._tilesets.tile(gid)
        grid = self._grid
        pixels = np.asarray(self.picture(tile))
        alpha = pixels[..., 3] / np.float32(255)
        if not alpha.any():
            return TileAppearance((0, 0, 0), 0)
        color = np.einsum("yx,yxc->c", alpha, pixels[..., :3], dtype=float) / alpha.sum(dtype=float)

        # For points spread evenly over the hex, find the pixel of the picture that Tiled draws there. Tiled aligns a
        # picture with the bottom left corner of its cell.
        height, width = alpha.shape
        drawn_width, drawn_height = (
            (grid.cell_width, grid.cell_height) if tile.is_stretched_to_cell else (width, height)
        )
        offset_x, offset_y = tile.offset
        xs, ys = grid.sample_points
        columns = np.floor((xs - offset_x) * width / drawn_width).astype(int)
        rows = np.floor((ys - offset_y - grid.cell_height + drawn_height) * height / drawn_height).astype(int)
        is_on_picture = (columns >= 0) & (columns < width) & (rows >= 0) & (rows < height)
        covered_points = float(alpha[rows[is_on_picture], columns[is_on_picture]].sum())
        # At least one point counts as covered, because a coverage of 0 must mean a fully transparent picture.
        return TileAppearance(tuple(color.tolist()), max(covered_points, 1) / len(xs))


def _crop_tile(tile: TiledTile, image: Image.Image, path: Path) -> Image.Image:
    """Cuts a tile's rectangle out of `image`, which is either the tile's own image or its tileset's sheet."""
    if tile.node.get("image"):
        left = tile.node.integer("x")
        top = tile.node.integer("y")
        width = tile.node.integer("width", image.width)
        height = tile.node.integer("height", image.height)
    else:
        width, height = tile.size
        margin = tile.tileset.integer("margin")
        spacing = tile.tileset.integer("spacing")
        column_count = (image.width - margin + spacing) // max(1, width + spacing)
        row, column = divmod(tile.index, max(1, column_count))
        left = margin + column * (width + spacing)
        top = margin + row * (height + spacing)
    if not (0 <= left < left + width <= image.width and 0 <= top < top + height <= image.height):
        raise FileError(path, "does not reach as far as this tile")
    return image.crop((left, top, left + width, top + height))


def _open_image(path: Path) -> Image.Image:
    with open_picture(read_bytes(path, _MAX_IMAGE_BYTES), path, _IMAGE_FORMATS, _MAX_IMAGE_SIDE) as image:
        return image.convert("RGBA")
