"""Which terrain each of a Tiled map's tiles is."""

import warnings
from functools import cache
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image

from components.ui.theme import parse_color
from game.maps.drawing import MOST_MAP_BYTES, Drawing
from game.maps.tiled.documents import Tiled, beside, class_of, properties_of, read_document
from game.storage.files import FileError, read_bytes

LONGEST_SHEET_SIDE = 8192


class Tilesets:
    def __init__(self, drawing: Drawing, entries: list[Tiled]) -> None:
        self._drawing = drawing
        self._picture = cache(self._open_picture)
        self._sets = [(int(entry["firstgid"]), *self._resolve(entry)) for entry in entries]
        self._sets.sort(key=lambda each: -each[0])
        # By tileset and terrain, the tiles that were taken by colour.
        self.guesses: dict[str, dict[str, list[int]]] = {}

    def tile(self, gid: int) -> tuple[Tiled, Path, int, Tiled]:
        """Its tileset, the file that that is in, its number there, and what the tileset says of it."""
        for first, tileset, path, tiles in self._sets:
            if first <= gid:
                return tileset, path, gid - first, tiles.get(gid - first, {})
        raise self._drawing.fault(f"uses the tile {gid}, which is in none of its tilesets.")

    def terrain(self, gid: int) -> str:
        tileset, path, number, tile = self.tile(gid)
        place = f'tile {number} of the tileset "{tileset.get("name", path.stem)}"'
        if name := str(properties_of(tile).get("terrain") or "").strip() or class_of(tile):
            return self._drawing.find("terrain", name, place)
        color, terrains = self._color(tileset, path, number, tile, place), self._drawing.rules.terrain
        nearest = min(terrains, key=lambda key: float(np.sum((color - parse_color(terrains[key].color)[:3]) ** 2)))
        self.guesses.setdefault(str(tileset.get("name", path.stem)), {}).setdefault(nearest, []).append(number)
        return nearest

    def _resolve(self, entry: Tiled) -> tuple[Tiled, Path, dict[int, Tiled]]:
        tileset, path = entry, self._drawing.path
        if "source" in entry:
            self._drawing.inputs.append(path := beside(path, entry["source"]))
            try:
                tileset = read_document(path)
            except FileError as error:
                raise self._drawing.fault(f"its tileset cannot be read. {error}") from None
        tiles = tileset.get("tiles") or []
        by_number = (
            {int(key): tile for key, tile in tiles.items()}
            if isinstance(tiles, dict)
            else {int(tile["id"]): tile for tile in tiles}
        )
        self._drawing.inputs += [
            beside(path, each["image"]) for each in (tileset, *by_number.values()) if each.get("image")
        ]
        return tileset, path, by_number

    def _color(self, tileset: Tiled, path: Path, number: int, tile: Tiled, place: str) -> np.ndarray:
        """The mean of what is not clear."""
        source = tile.get("image") or tileset.get("image")
        if not source:
            raise self._drawing.fault(f"{place} has no class, no terrain property and no picture to guess by.")
        try:
            picture = self._picture(beside(path, source))
        except FileError as error:
            raise self._drawing.fault(
                f"{place} has no class, and its tileset's picture cannot be read. {error}"
            ) from None
        if not tile.get("image"):
            width, height, margin, spacing = (
                int(tileset.get(key, 0)) for key in ("tilewidth", "tileheight", "margin", "spacing")
            )
            row, col = divmod(number, max(1, (picture.width - margin + spacing) // (width + spacing)))
            left, top = margin + col * (width + spacing), margin + row * (height + spacing)
            if top + height > picture.height:
                raise self._drawing.fault(f"{place} lies beyond the tileset's picture.")
            picture = picture.crop((left, top, left + width, top + height))
        pixels = np.asarray(picture).reshape(-1, 4)
        weights = pixels[:, 3].astype(float)
        if clear := (tile if tile.get("image") else tileset).get("transparentcolor"):
            weights *= (pixels[:, :3] != parse_color(f"#{clear.lstrip('#')}")[:3]).any(axis=1)
        return np.asarray(np.average(pixels[:, :3], axis=0, weights=weights if weights.any() else None))

    def _open_picture(self, path: Path) -> Image.Image:
        try:
            with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
                picture = Image.open(
                    BytesIO(read_bytes(path, MOST_MAP_BYTES)), formats=["PNG", "JPEG", "GIF", "BMP", "WEBP"]
                )
            if max(picture.size) > LONGEST_SHEET_SIDE:
                raise Image.DecompressionBombError
            return picture.convert("RGBA")
        except Image.DecompressionBombError:
            raise FileError(path, f"is over the limit of {LONGEST_SHEET_SIDE} pixels a side") from None
        except (OSError, SyntaxError, ValueError):
            raise FileError(path, "is not a whole picture") from None
