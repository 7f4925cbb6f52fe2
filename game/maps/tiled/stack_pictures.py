"""Paints a stack of tiles as one ground picture."""

import math
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps

from game.maps.tiled.cells import Cells
from game.maps.tiled.documents import MIRRORED, UPSIDE_DOWN
from game.maps.tiled.tile_stacks import Piece, TileStack, TileStacks
from game.mods.media import MAX_PICTURE_SIDE
from game.storage.files import FileError

# Tiles up to this size are pixel art, which is turned without blurring it.
_PIXEL_ART = 64
# In hexes: how far a picture may stand out on each side, before it is cut off. The rules allow four in all.
_FURTHEST = {"left": 1.5, "top": 3, "right": 1.5, "bottom": 0.9}


class GroundPicture(NamedTuple):
    image: Image.Image
    overhang: dict[str, float]
    color: str
    is_cut: bool


def painted(stack: TileStack, stacks: TileStacks) -> GroundPicture:
    cells = stacks.cells
    parts = [_placed(piece, stacks) for piece in stack]
    across, down = cells.hex_size
    hex_left, hex_top = (cells.width - across) / 2, (cells.height - down) / 2
    hex_right, hex_bottom = hex_left + across, hex_top + down
    boxes = [(x, y, x + image.width, y + image.height) for image, x, y in parts]
    lefts, tops, rights, bottoms = zip((hex_left, hex_top, hex_right, hex_bottom), *boxes, strict=True)
    left = max(math.floor(min(lefts)), math.ceil(hex_left - _FURTHEST["left"] * across))
    top = max(math.floor(min(tops)), math.ceil(hex_top - _FURTHEST["top"] * down))
    right = min(math.ceil(max(rights)), math.floor(hex_right + _FURTHEST["right"] * across))
    bottom = min(math.ceil(max(bottoms)), math.floor(hex_bottom + _FURTHEST["bottom"] * down))

    whole, is_cut = Image.new("RGBA", (right - left, bottom - top)), False
    for image, x, y in parts:
        part = image.crop((left - x, top - y, right - x, bottom - y))
        is_cut |= sum(part.getchannel("A").histogram()[1:]) < sum(image.getchannel("A").histogram()[1:])
        whole.alpha_composite(part)
    overhang = {
        "top": hex_top - top,
        "bottom": bottom - hex_bottom,
        "left": hex_left - left,
        "right": right - hex_right,
    }
    color = _mean_color(whole, left, top, cells)
    if (scale := min(1, MAX_PICTURE_SIDE / max(whole.size))) < 1:
        whole = ImageOps.scale(whole, scale, Image.Resampling.LANCZOS)
    overhang = {side: round(pixels * scale, 2) for side, pixels in overhang.items() if pixels}
    return GroundPicture(whole, overhang, color, is_cut)


def _placed(piece: Piece, stacks: TileStacks) -> tuple[Image.Image, int, int]:
    """Its picture, and where that starts from the cell's top left."""
    tile, cells = stacks.terrains.tilesets.tile(piece.gid), stacks.cells
    try:
        image = stacks.terrains.picture(tile)
    except FileError as error:
        raise FileError(tile.path, f"the picture of {tile.place} cannot be taken. {error}") from None
    if tile.tileset.get("tilerendersize") == "grid":
        fit = ImageOps.pad if tile.tileset.get("fillmode") == "preserve-aspect-fit" else Image.Image.resize
        image = fit(image, (cells.width, cells.height))
    # It stands on the cell's bottom left corner, and turns about its own middle.
    x = tile.offset[0] + piece.nudge[0] + image.width / 2
    y = tile.offset[1] + piece.nudge[1] + cells.height - image.height / 2
    image = ImageOps.mirror(image) if piece.flips & MIRRORED else image
    image = ImageOps.flip(image) if piece.flips & UPSIDE_DOWN else image
    smoothly = Image.Resampling.NEAREST if max(image.size) <= _PIXEL_ART else Image.Resampling.BICUBIC
    image = image.rotate(-piece.degrees, smoothly, expand=True)
    image.putalpha(image.getchannel("A").point(lambda alpha: alpha * piece.percent // 100))
    return image, math.floor(x - image.width / 2), math.floor(y - image.height / 2)


def _mean_color(image: Image.Image, left: int, top: int, cells: Cells) -> str:
    """Within the hex, if the picture has anything there. It starts at `left, top` from the cell's top left."""
    pixels, (xs, ys) = np.asarray(image), cells.points_in_hex
    rows, cols = (ys - top).astype(int).clip(0, image.height - 1), (xs - left).astype(int).clip(0, image.width - 1)
    pixels = pixels[rows, cols] if pixels[rows, cols, 3].any() else pixels.reshape(-1, 4)
    return "#" + bytes(np.average(pixels[:, :3], 0, pixels[:, 3] + 1e-9).round().astype(np.uint8)).hex()
