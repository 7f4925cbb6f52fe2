"""What a tile's picture shows: its colour, and how much of its hex it hides."""

import warnings
from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from components.ui.theme import parse_color
from game.maps.tiled.cells import Cells
from game.maps.tiled.documents import beside, whole
from game.maps.tiled.tilesets import Tile
from game.storage.files import FileError, read_bytes

LONGEST_SHEET_SIDE = 8192
_MOST_SHEET_BYTES = 50_000_000


class TileLook(NamedTuple):
    """`color` is the mean of what is not clear. `cover` is 0 only if all of the picture is clear."""

    color: tuple[float, ...]
    cover: float


def look_of(tile: Tile, cells: Cells, open_picture: Callable[[Path], Image.Image]) -> TileLook:
    holder = tile.own if tile.own.get("image") else tile.tileset
    if not holder.get("image"):
        raise FileError(tile.path, "gives it no picture")
    path = beside(tile.path, holder, "image")
    pixels = np.asarray(_cut_out(tile, open_picture(path), path))
    alpha = pixels[..., 3] / np.float32(255)
    if clear := holder.get("transparentcolor"):
        alpha *= (pixels[..., :3] != parse_color(f"#{clear.lstrip('#')}")[:3]).any(axis=2)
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


def _cut_out(tile: Tile, picture: Image.Image, path: Path) -> Image.Image:
    if tile.own.get("image"):
        left, top = whole(tile.own, "x"), whole(tile.own, "y")
        width, height = whole(tile.own, "width", picture.width), whole(tile.own, "height", picture.height)
    else:
        (width, height), margin, spacing = tile.size, whole(tile.tileset, "margin"), whole(tile.tileset, "spacing")
        row, col = divmod(tile.number, max(1, (picture.width - margin + spacing) // max(1, width + spacing)))
        left, top = margin + col * (width + spacing), margin + row * (height + spacing)
    if not (0 <= left < left + width <= picture.width and 0 <= top < top + height <= picture.height):
        raise FileError(path, "does not reach as far as this tile")
    return picture.crop((left, top, left + width, top + height))


def open_sheet(path: Path) -> Image.Image:
    try:
        data = BytesIO(read_bytes(path, _MOST_SHEET_BYTES))
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            picture = Image.open(data, formats=["PNG", "JPEG", "GIF", "BMP", "WEBP"])
        if max(picture.size) > LONGEST_SHEET_SIDE:
            raise Image.DecompressionBombError
        return picture.convert("RGBA")
    except Image.DecompressionBombError:
        raise FileError(path, f"is over the limit of {LONGEST_SHEET_SIDE} pixels a side") from None
    except (OSError, SyntaxError, ValueError):
        raise FileError(path, "is not a whole picture") from None
