"""Which terrain each of a Tiled map's tiles is, by what it is called or else by how it looks."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from components.errors import quoted
from components.ui.settings import parse_color
from game.maps.map_reader import MapReader
from game.maps.notation import entry_named, growing, nearest_in_color
from game.maps.tiled.cells import Cells
from game.maps.tiled.documents import NOT_KEPT, lose_properties
from game.maps.tiled.name_clues import NameClues
from game.maps.tiled.tilesets import Tile, Tilesets
from game.storage.files import FileError, open_picture, read_bytes

LONGEST_SHEET_SIDE = 8192
_MOST_SHEET_BYTES = 50_000_000
_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "WebP")


class TileLook(NamedTuple):
    """`color` is the mean of what is not clear. `cover` is 0 only if all of the picture is clear."""

    color: tuple[float, ...]
    cover: float


class TileTerrains:
    def __init__(self, drawing: MapReader, tilesets: Tilesets, cells: Cells) -> None:
        self._drawing, self.tilesets, self._cells = drawing, tilesets, cells
        self._sheet = lru_cache(4)(_open_sheet)
        self.look = cache(self._look_of)
        self.cover = cache(self._cover)
        self.clue = cache(NameClues(drawing.rules, tilesets, self._colors_beside).best)
        # The terrains that name their own tiles, by those names.
        self.claims = {text: key for key, rule in drawing.rules.terrain.items() for text in rule.tiled}
        # By tileset, by what the guess went by, and by terrain: the tiles.
        self._guesses: dict[str, dict[str, dict[str, list[str]]]] = defaultdict(lambda: defaultdict(dict))

    def _cover(self, gid: int) -> float | None:
        """How much of its hex a tile hides. None if it is ground however it looks, or cannot be looked at."""
        try:
            tile = self.tilesets.tile(gid)
            labels = tile.labels
            return None if (tile.is_ours and labels) or self._named(labels) else self.look(gid).cover
        except FileError:
            # The fault is raised by `terrain`, if the tile turns out to be on top.
            return None

    def terrain(self, gid: int) -> str | None:
        """None if the rules lack it, which the drawing then reports."""
        tile = self.tilesets.tile(gid)
        labels = tile.labels
        key, terrain = self._named(labels) or ("", None)
        self.list_extras(tile)
        if tile.address in self.claims:
            return self.claims[tile.address]
        lose_properties(self._drawing, tile.own, "a tile's", "terrain", key)
        if tile.is_ours and labels:
            return self._drawing.find("terrain", next(iter(labels.values())), tile.place)
        if terrain and key in ("terrain", "") and key == next(iter(labels)):
            return terrain
        if terrain:
            source = f"its property {quoted(key)}" if key else "its class"
            return self._guessed(tile, source, terrain)
        return self._guess_by_names_and_color(gid)

    def _guess_by_names_and_color(self, gid: int) -> str:
        tile = self.tilesets.tile(gid)
        rules = self._drawing.rules
        clue = self.clue(gid)
        if clue and len(clue.terrains) == 1:
            return self._guessed(tile, clue.source, clue.terrains[0], clue.text)
        try:
            color = self.look(gid).color
        except FileError as error:
            if not clue:
                raise self._drawing.fault(f"{tile.place} names no terrain, and has no colour. {error}") from None
            commonest = max(clue.terrains, key=lambda key: rules.terrain[key].weight)
            return self._guessed(tile, clue.source, commonest, clue.text)
        if not clue:
            return self._guessed(tile, "colour", nearest_in_color(rules, growing(rules), color))
        nearest = nearest_in_color(rules, clue.terrains, color)
        return self._guessed(tile, f"{clue.source} and then colour", nearest, clue.text)

    def list_extras(self, tile: Tile) -> None:
        self._drawing.lose(NOT_KEPT, "a tile's animation", bool(tile.own.get("animation")))
        self._drawing.lose(NOT_KEPT, "a tile's collision shapes", bool({"objectgroup", "layers"} & tile.own.keys()))

    def picture(self, tile: Tile) -> Image.Image:
        holder = tile.own if tile.own.get("image") else tile.tileset
        if not holder.get("image"):
            raise FileError(tile.path, "gives it no picture")
        path = holder.file("image", tile.path)
        pixels = np.array(_cut_out(tile, self._sheet(path), path))
        if clear := holder.get("transparentcolor"):
            pixels[(pixels[..., :3] == parse_color(f"#{clear.lstrip('#')}")[:3]).all(axis=2)] = 0
        return Image.fromarray(pixels)

    def gids_beside(self, gids: set[int]) -> list[int]:
        """All the tiles of these tiles' tilesets. A sheet's count may be too high, since it ignores the spacing."""
        found: list[int] = []
        for first, tile in sorted({gid - (tile := self.tilesets.tile(gid)).number: tile for gid in gids}.items()):
            if not tile.tileset.get("image"):
                found += self.tilesets.listed_gids(first)
                continue
            with suppress(FileError):
                sheet, (width, height) = self._sheet(tile.tileset.file("image", tile.path)), tile.size
                found += range(
                    first, first + min(sheet.width // max(1, width) * (sheet.height // max(1, height)), 10_000)
                )
        return found

    def list_guesses(self) -> None:
        for tileset, ways in self._guesses.items():
            lists = (
                f"By {way}, " + "; ".join(f"{terrain}: {' '.join(tiles)}" for terrain, tiles in terrains.items())
                for way, terrains in ways.items()
            )
            self._drawing.remarks.append(
                f"the terrains of these tiles of {tileset} are guessed. {'. '.join(lists)}. To correct one in Tiled, "
                "give the tile a property named terrain, whose value is a terrain's id."
            )

    def _look_of(self, gid: int) -> TileLook:
        tile, cells = self.tilesets.tile(gid), self._cells
        pixels = np.asarray(self.picture(tile))
        alpha = pixels[..., 3] / np.float32(255)
        if not alpha.any():
            return TileLook((0, 0, 0), 0)
        color = np.einsum("yx,yxc->c", alpha, pixels[..., :3], dtype=float) / alpha.sum(dtype=float)

        # A picture stands on its cell's bottom left corner, unless it is stretched to the cell.
        height, width = alpha.shape
        across, down = (cells.width, cells.height) if tile.tileset.get("tilerendersize") == "grid" else (width, height)
        xs, ys = cells.points_in_hex
        cols = np.floor((xs - tile.offset[0]) * width / across).astype(int)
        rows = np.floor((ys - tile.offset[1] - cells.height + down) * height / down).astype(int)
        inside = (cols >= 0) & (cols < width) & (rows >= 0) & (rows < height)
        return TileLook(tuple(color.tolist()), max(float(alpha[rows[inside], cols[inside]].sum()), 1) / len(xs))

    def _colors_beside(self, first_gid: int) -> dict[int, Sequence[float]]:
        """The colours of a tileset's tiles, except for those that are clear or cannot be read."""
        colors: dict[int, Sequence[float]] = {}
        for gid in self.gids_beside({first_gid}):
            with suppress(FileError):
                is_in_tileset = gid - self.tilesets.tile(gid).number == first_gid
                if is_in_tileset and self.look(gid).cover > 0:
                    colors[gid] = self.look(gid).color
        return colors

    def _named(self, labels: dict[str, str]) -> tuple[str, str] | None:
        """The key of the first label that is a terrain's id or name, and that terrain."""
        found = ((key, entry_named(self._drawing.rules.terrain, label)) for key, label in labels.items())
        return next(((key, terrain) for key, terrain in found if terrain), None)

    def _guessed(self, tile: Tile, way: str, terrain: str, text: str = "") -> str:
        label = text or next(iter(tile.labels.values()), None)
        tiles = self._guesses[tile.tileset_name][way].setdefault(terrain, [])
        tiles.append(f"{tile.number} ({quoted(label)})" if label else str(tile.number))
        return terrain


def _cut_out(tile: Tile, picture: Image.Image, path: Path) -> Image.Image:
    if tile.own.get("image"):
        left, top = tile.own.whole("x"), tile.own.whole("y")
        width, height = tile.own.whole("width", picture.width), tile.own.whole("height", picture.height)
    else:
        (width, height), margin, spacing = tile.size, tile.tileset.whole("margin"), tile.tileset.whole("spacing")
        row, col = divmod(tile.number, max(1, (picture.width - margin + spacing) // max(1, width + spacing)))
        left, top = margin + col * (width + spacing), margin + row * (height + spacing)
    if not (0 <= left < left + width <= picture.width and 0 <= top < top + height <= picture.height):
        raise FileError(path, "does not reach as far as this tile")
    return picture.crop((left, top, left + width, top + height))


def _open_sheet(path: Path) -> Image.Image:
    with open_picture(read_bytes(path, _MOST_SHEET_BYTES), path, _FORMATS, LONGEST_SHEET_SIDE) as picture:
        return picture.convert("RGBA")
