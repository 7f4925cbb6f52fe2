"""Paints a stack of Tiled tiles into one picture, which becomes a terrain's ground in a mod made from a map."""

import math
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps

from game.maps.tiled.file_format import FLIPPED_HORIZONTALLY, FLIPPED_VERTICALLY, TiledGrid
from game.maps.tiled.tile_stacks import DrawnTile, TileStack, TileStacks
from game.mods.media import MAX_PICTURE_SIDE
from game.storage import FileError

# A tile up to this many pixels across is assumed to be pixel art, and is rotated without blurring.
_MAX_PIXEL_ART_SIDE = 64
# A terrain's picture is cropped where it sticks out of its hex by more than this many hexes on each side. The rules
# allow a total overhang of four hexes on each axis.
_MAX_OVERHANG = {"left": 1.5, "top": 3, "right": 1.5, "bottom": 0.9}


class StackPicture(NamedTuple):
    """A stack of tiles painted as one picture. `overhang` says by how many pixels each side sticks out of the hex."""

    image: Image.Image
    overhang: dict[str, float]
    color: str
    is_cropped: bool


class _PositionedImage(NamedTuple):
    """A picture, with the position of its top left corner in pixels from its cell's top left corner."""

    image: Image.Image
    x: int
    y: int


def paint_stack(stack: TileStack, stacks: TileStacks) -> StackPicture:
    """Paints a stack as Tiled draws it, into one picture that covers at least the whole hex."""
    grid = stacks.grid
    parts = [_transform_tile(drawn, stacks) for drawn in stack]
    hex_width, hex_height = grid.hex_size
    hex_left = (grid.cell_width - hex_width) / 2
    hex_top = (grid.cell_height - hex_height) / 2
    hex_right = hex_left + hex_width
    hex_bottom = hex_top + hex_height

    left = math.floor(min(hex_left, *(part.x for part in parts)))
    top = math.floor(min(hex_top, *(part.y for part in parts)))
    right = math.ceil(max(hex_right, *(part.x + part.image.width for part in parts)))
    bottom = math.ceil(max(hex_bottom, *(part.y + part.image.height for part in parts)))
    left = max(left, math.ceil(hex_left - _MAX_OVERHANG["left"] * hex_width))
    top = max(top, math.ceil(hex_top - _MAX_OVERHANG["top"] * hex_height))
    right = min(right, math.floor(hex_right + _MAX_OVERHANG["right"] * hex_width))
    bottom = min(bottom, math.floor(hex_bottom + _MAX_OVERHANG["bottom"] * hex_height))

    canvas = Image.new("RGBA", (right - left, bottom - top))
    is_cropped = False
    for image, x, y in parts:
        on_canvas = image.crop((left - x, top - y, right - x, bottom - y))
        is_cropped |= _count_visible_pixels(on_canvas) < _count_visible_pixels(image)
        canvas.alpha_composite(on_canvas)
    color = _mean_color(_PositionedImage(canvas, left, top), grid)

    scale = min(1, MAX_PICTURE_SIDE / max(canvas.size))
    if scale < 1:
        canvas = ImageOps.scale(canvas, scale, Image.Resampling.LANCZOS)
    margins = {"top": hex_top - top, "bottom": bottom - hex_bottom, "left": hex_left - left, "right": right - hex_right}
    overhang = {side: round(pixels * scale, 2) for side, pixels in margins.items() if pixels}
    return StackPicture(canvas, overhang, color, is_cropped)


def _count_visible_pixels(image: Image.Image) -> int:
    return sum(image.getchannel("A").histogram()[1:])


def _transform_tile(drawn: DrawnTile, stacks: TileStacks) -> _PositionedImage:
    """Returns a tile's picture, stretched, flipped, rotated, faded and positioned as Tiled draws it."""
    tile = stacks.tilesets.tile(drawn.gid)
    grid = stacks.grid
    try:
        image = stacks.pictures.picture(tile)
    except FileError as error:
        raise FileError(tile.path, f"the picture of {tile.description} cannot be taken. {error}") from None
    if tile.is_stretched_to_cell:
        cell_size = (grid.cell_width, grid.cell_height)
        keeps_aspect = tile.tileset.get("fillmode") == "preserve-aspect-fit"
        image = ImageOps.pad(image, cell_size) if keeps_aspect else image.resize(cell_size)

    # Tiled aligns a picture with its cell's bottom left corner, and rotates it about its own centre.
    tileset_x, tileset_y = tile.offset
    layer_x, layer_y = drawn.pixel_offset
    center_x = tileset_x + layer_x + image.width / 2
    center_y = tileset_y + layer_y + grid.cell_height - image.height / 2
    if drawn.flip_flags & FLIPPED_HORIZONTALLY:
        image = ImageOps.mirror(image)
    if drawn.flip_flags & FLIPPED_VERTICALLY:
        image = ImageOps.flip(image)
    resampling = Image.Resampling.NEAREST if max(image.size) <= _MAX_PIXEL_ART_SIDE else Image.Resampling.BICUBIC
    image = image.rotate(-drawn.degrees, resampling, expand=True)
    image.putalpha(image.getchannel("A").point(lambda alpha: alpha * drawn.opacity_percent // 100))
    return _PositionedImage(image, math.floor(center_x - image.width / 2), math.floor(center_y - image.height / 2))


def _mean_color(picture: _PositionedImage, grid: TiledGrid) -> str:
    """Returns the mean colour of the part of the picture that lies in its hex, as "#rrggbb".

    If that part is fully transparent, the mean is taken over the whole picture.
    """
    all_pixels = np.asarray(picture.image)
    xs, ys = grid.sample_points
    rows = (ys - picture.y).astype(int).clip(0, picture.image.height - 1)
    columns = (xs - picture.x).astype(int).clip(0, picture.image.width - 1)
    pixels = all_pixels[rows, columns]
    if not pixels[:, 3].any():
        pixels = all_pixels.reshape(-1, 4)
    # Pixels are weighted by alpha. Adding 1e-9 avoids a division by zero if the whole picture is transparent.
    mean = np.average(pixels[:, :3], axis=0, weights=pixels[:, 3] + 1e-9)
    return "#" + bytes(mean.round().astype(np.uint8)).hex()
