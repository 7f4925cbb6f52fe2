"""Turns the `picture` of each climate field into one value for each hex, and stores those values in the rules."""

from base64 import b64encode
from collections.abc import Mapping
from io import BytesIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from components.rules import Document, Rules
from components.rules.world_rules import FIELD_PICTURES, WHITE
from game.mods.merging import MergedRules

# In a world with more columns or rows than this, neighbouring hexes share a pixel. That keeps saves small.
_MAX_STORED_SIDE = 1000


def with_field_pictures(rules: Rules, merged: MergedRules, files: Mapping[str, bytes], saved: Document) -> Rules:
    """Returns the rules with the pixels of each climate field's picture, which are read from `files`.

    A field that comes from a save, and not from a mod on the disk, keeps the pixels that the `saved` rules hold.
    """
    saved_pictures = merged.document.get(FIELD_PICTURES) or saved.get(FIELD_PICTURES, {})
    pictures = {}
    for name, field in rules.field.items():
        if field.picture and merged.is_from_mod(("field", name, "picture")):
            pictures[name] = _fit_to_world(files[field.picture], *rules.world.columns_and_rows)
        elif field.picture and name in saved_pictures:
            pictures[name] = saved_pictures[name]
    return Rules(rules.schema, rules.document | {FIELD_PICTURES: pictures}) if pictures else rules


def _fit_to_world(file: bytes, columns: int, rows: int) -> Document:
    """Returns a picture with one pixel for each hex of a world, in the form of a `FieldPicture`."""
    columns = min(columns, _MAX_STORED_SIDE)
    rows = min(rows, _MAX_STORED_SIDE)
    pixels = _stretch_rows(_stretch_rows(_grey_pixels(file), rows).T, columns).T
    south_first = pixels[::-1].astype("<u2")
    return {"columns": columns, "pixels": b64encode(south_first.tobytes()).decode()}


def _grey_pixels(file: bytes) -> NDArray[np.int64]:
    """Returns a picture's brightness from 0 to WHITE, indexed by [row, column]. Transparent parts count as black."""
    picture = ImageOps.exif_transpose(Image.open(BytesIO(file)))
    if picture.mode == "I;16":
        return np.asarray(picture, np.int64)
    grey, alpha = np.asarray(picture.convert("RGBA").convert("LA"), np.int64).transpose(2, 0, 1)
    pixels: NDArray[np.int64] = grey * alpha * WHITE // 255**2
    return pixels


def _stretch_rows(pixels: NDArray[np.int64], count: int) -> NDArray[np.int64]:
    """Returns a picture with `count` rows: some of its own rows if it shrinks, and blends of them if it grows.

    An average of rows would put a third shade wherever two painted areas meet, and so a terrain that nobody painted.
    Pillow's `resize` is not used, because it works in floats whose rounding can differ between processors.
    """
    old_count = len(pixels)
    stretched: NDArray[np.int64]
    if old_count >= count:
        middles = (2 * np.arange(count) + 1) * old_count // (2 * count)
        stretched = pixels[middles]
    else:
        above, remainder = np.divmod(np.arange(count) * (old_count - 1), count - 1)
        below = np.minimum(above + 1, old_count - 1)
        stretched = pixels[above] + (pixels[below] - pixels[above]) * remainder[:, None] // (count - 1)
    return stretched
