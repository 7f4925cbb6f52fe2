"""The catalog of the pictures of props and ground, and the texture atlases that hold them on the graphics card."""

import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import reduce
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageChops, ImageDraw

from components import HexPos, Settings, Sprite
from components.grid import Layout
from components.rules import Rules, TerrainRule
from components.rules.land_rules import PropRule
from components.ui.camera import Rect
from systems import cached, resource, rules
from systems.render.gpu import Batch, Rows, context
from systems.view.media import Pictures

# A ground picture is drawn a little larger than its hex, so that no seam shows between two tiles.
_GROUND_BLEED = 1.012
_MAX_PROP_HEIGHT_IN_HEXES = 2
# A tile's props, such as trees, always lie within this rectangle around the tile's centre, even during the animation in
# which a new tile rises. The rectangle is in world pixels.
_PROP_BOUNDS = Rect(-330, -260, 330, 700)
# A tile's ground picture can hide the props on the tile behind it, but only if the picture sticks out above its own hex
# by more than this fraction of a hex's height.
_MIN_OCCLUDING_OVERHANG = 0.1
# A ground picture counts as pixel art, and is enlarged without blurring, if its hex is at most this many pixels across.
_MAX_PIXEL_ART_SIZE = 64
# The shader `moving_props` takes a flag for each of these motions.
_MOTIONS = ("wave", "sway", "flicker")
_MIN_ATLAS_SIDE = 256
_MAX_ATLAS_SIDE = 4096
_SCALING_THREADS = 4
# Pillow does not smooth edges, so the mask of a hex is drawn this many times too large and is then shrunk.
_MASK_OVERSAMPLING = 4
# A row for a shader that draws pictures has its texture coordinates in these columns.
UV_COLUMNS = slice(4, 8)

# A rectangle in an atlas: x, y, width and height, in texels.
_Region = tuple[int, int, int, int]


class CatalogEntry(NamedTuple):
    """The picture of a prop or of a tile's ground, with the size at which it is drawn, in world pixels."""

    picture: str
    width: float
    height: float
    # The picture's bottom edge lies this far below the point on which the picture stands.
    foot: float
    is_clipped_to_hex: bool = False
    # For a ground picture that sticks out beyond its hex, the picture's middle is this far right of the hex's centre.
    x_offset: float = 0
    # A ground picture that sticks out beyond its hex, such as a mountain, reaches this far above the hex's top.
    top_overhang: float = 0
    is_pixel_art: bool = False
    motion: str = ""
    tinted: bool = False
    # The first frame of an animated prop has the number of frames. The others follow it in the catalog.
    frame_count: int = 1
    fps: float = 0


class SpriteCatalog:
    """All the pictures that the map can show, each known by its index in `entries`.

    A picture whose file is missing has no entry, so its tile shows only the terrain's colour.
    """

    def __init__(self, rules: Rules, pictures: Pictures, layout: Layout) -> None:
        self.pictures = pictures
        self.layout = layout
        self.entries: list[CatalogEntry] = []
        # A prop can have several pictures. This maps the prop's id to their indices.
        self.prop_variants: dict[str, list[int]] = {}
        # This maps a ground picture's name and overhang (how far it sticks out beyond its hex) to its index in
        # `entries`.
        self._grounds: dict[tuple[str | None, tuple[float, ...] | None], int] = {}
        self._add_props(rules)
        self._add_grounds(rules)

        # The map painter looks up thousands of entries at once, so some of their fields are also kept as arrays.
        self.sizes = np.array([(entry.width, entry.height, entry.foot) for entry in self.entries]).reshape(-1, 3)
        self.motions = np.array([entry.motion for entry in self.entries], str)[:, None] == _MOTIONS
        self.tinted = np.array([entry.tinted for entry in self.entries])
        self.frame_counts = np.array([entry.frame_count for entry in self.entries], np.intp)
        self._frame_rates = np.array([entry.fps for entry in self.entries])
        self.terrain_heights = {terrain.level for terrain in rules.terrain.values()}

        overhanging = [self.entries[index] for (_, overhang), index in self._grounds.items() if overhang]
        # Every picture on a tile lies within this rectangle around the tile's centre, in world pixels.
        self.tile_bounds = reduce(Rect.joined, map(self._ground_bounds, overhanging), _PROP_BOUNDS)
        tallest = max((entry.top_overhang for entry in overhanging), default=0)
        # Adding these offsets to a tile's hex gives the hexes in front whose tall pictures could hide its props.
        self.occluder_steps = [step for step in HexPos(0, 0).spiral(8) if self.occludes(step, tallest)]

        # These caches are kept here so that they are dropped when the rules or the pictures are reloaded.
        self.checked_missing_props: set[str] = set()
        self.columns_by_look: dict[object, tuple[float, ...]] = {}
        self._atlases: dict[int, Atlas] = {}

    def ground_index_at(self, pos: HexPos, sprite: Sprite) -> int | None:
        """Returns the catalog index of a tile's ground picture, or None if the tile has no such picture.

        If the terrain has several pictures, the choice is random, but always the same for a given hex.
        """
        if not self._grounds:
            return None
        keys = ((picture, sprite.overhang) for picture in sprite.pictures or (sprite.picture,))
        variants = [self._grounds[key] for key in keys if key in self._grounds]
        return Random(f"ground {pos.q},{pos.r}").choice(variants) if variants else None

    def frames_at(self, indices: NDArray[np.intp], time: float, phases: Rows) -> NDArray[np.intp]:
        """Returns the index of the picture that each of these entries shows at `time`. A still entry shows itself.

        `phases` say how far each is ahead in its cycle of frames, where 1 is a whole cycle.
        """
        counts = self.frame_counts[indices]
        frames = np.floor(time * self._frame_rates[indices] + phases * counts).astype(np.intp)
        return np.asarray(indices + frames % counts)

    def occludes(self, step: HexPos, top_overhang: float) -> bool:
        """Returns whether a tile is partly hidden by the tall ground picture of the hex that lies `step` away.

        `top_overhang` is how far that picture reaches above its own hex, in world pixels.
        """
        x, y = self.layout.center(step)
        height = self.layout.height
        is_tall = top_overhang > _MIN_OCCLUDING_OVERHANG * height
        return is_tall and abs(x) < self.layout.width and 0 < -y < height + top_overhang

    def atlas(self, scale: float) -> "Atlas":
        """Returns the texture atlas for a camera scale. Each power of two has its own, so that pictures stay sharp."""
        exponent = math.ceil(math.log2(scale) - 0.01)
        if exponent not in self._atlases:
            self._atlases[exponent] = Atlas(self, 2.0**exponent)
        return self._atlases[exponent]

    def _add_props(self, rules: Rules) -> None:
        """Adds an entry for each picture or frame of each prop. All frames are drawn at the size of the first."""
        for name, prop in (rules.prop.retired | rules.prop).items():
            pictures = list(filter(self.pictures.files.__contains__, prop.frames or prop.pictures))
            if prop.frames and pictures:
                self.prop_variants[name] = [len(self.entries)]
                first = self._prop_entry(pictures[0], prop)
                self.entries.append(first._replace(frame_count=len(pictures), fps=prop.fps))
                self.entries += [first._replace(picture=picture) for picture in pictures[1:]]
                continue
            for picture in pictures:
                self.prop_variants.setdefault(name, []).append(len(self.entries))
                self.entries.append(self._prop_entry(picture, prop))

    def _prop_entry(self, picture: str, prop: PropRule) -> CatalogEntry:
        """Returns the entry for one picture of a prop, sized by the prop's `size` but at most two hexes tall."""
        hex_size = (self.layout.width + self.layout.height) / 2
        file_width, file_height = self.pictures.size(picture)
        scale = hex_size * min(prop.size / file_width, _MAX_PROP_HEIGHT_IN_HEXES / file_height)
        height = file_height * scale
        foot = height * prop.foot
        return CatalogEntry(picture, file_width * scale, height, foot, motion=prop.motion or "", tinted=prop.tinted)

    def _add_grounds(self, rules: Rules) -> None:
        """Adds an entry for each ground picture of each terrain. Terrains that share a picture share its entry."""
        for terrain in (rules.terrain.retired | rules.terrain).values():
            overhang = terrain.overhang.sides if terrain.overhang else None
            for picture in terrain.ground_pictures:
                if picture in self.pictures.files and (picture, overhang) not in self._grounds:
                    self._grounds[picture, overhang] = len(self.entries)
                    self.entries.append(self._ground_entry(picture, terrain))

    def _ground_entry(self, picture: str, terrain: TerrainRule) -> CatalogEntry:
        """Returns the entry for a terrain's ground picture, sized to fit a hex.

        If the terrain has no `overhang`, the picture is cut to the hex's shape. Otherwise its margins stick out.
        """
        hex_width = self.layout.width * _GROUND_BLEED
        hex_height = self.layout.height * _GROUND_BLEED
        if not terrain.overhang:
            return CatalogEntry(picture, hex_width, hex_height, hex_height / 2, is_clipped_to_hex=True)
        file_width, file_height = self.pictures.size(picture)
        left, top, right, bottom = terrain.hex_box((file_width, file_height))
        x_scale = hex_width / (right - left)
        y_scale = hex_height / (bottom - top)
        return CatalogEntry(
            picture,
            width=file_width * x_scale,
            height=file_height * y_scale,
            foot=(file_height - (top + bottom) / 2) * y_scale,
            x_offset=(file_width - left - right) / 2 * x_scale,
            top_overhang=top * y_scale,
            is_pixel_art=max(right - left, bottom - top) <= _MAX_PIXEL_ART_SIZE,
        )

    def _ground_bounds(self, ground: CatalogEntry) -> Rect:
        """Returns the area that a ground picture can cover, including half a hex below, from where a new tile rises."""
        return Rect(
            left=ground.x_offset - ground.width / 2,
            bottom=-ground.foot - self.layout.height / 2,
            right=ground.x_offset + ground.width / 2,
            top=ground.height - ground.foot,
        )


@cached(Rules, Pictures, Layout)
def sprite_catalog() -> SpriteCatalog:
    """Returns the catalog for the current rules."""
    return SpriteCatalog(rules(), resource(Pictures), resource(Layout))


class Atlas:
    """A texture with room for all the catalog's pictures at one scale. A picture is uploaded on its first use."""

    def __init__(self, catalog: SpriteCatalog, scale: float) -> None:
        self._catalog = catalog
        side = _MIN_ATLAS_SIDE
        while (regions := _pack(catalog.entries, scale, side)) is None:
            if side < _MAX_ATLAS_SIDE:
                side *= 2
            else:
                scale *= 0.8
        self._regions = regions
        self._not_uploaded = set(regions)
        corners = [(x, y, x + width, y + height) for _, (x, y, width, height) in sorted(regions.items())]
        self._uv_rects: Rows = np.array(corners, float).reshape(-1, 4) / side
        self.texture = context().texture((side, side), data=bytes(4 * side * side))

    def animated(self, batch: Batch, indices: NDArray[np.intp], phases: Rows) -> Batch:
        """Returns a batch of this atlas's pictures, in which each prop that has frames shows them in turn."""
        if resource(Settings).reduced_motion or self._catalog.frame_counts[indices].max() == 1:
            return batch

        def show_frames(time: float) -> None:
            batch.rows[:, UV_COLUMNS] = self.uv_rects(self._catalog.frames_at(indices, time, phases))

        return replace(batch, moves=True, update=show_frames)

    def uv_rects(self, indices: NDArray[np.intp]) -> Rows:
        """Returns the texture coordinates (left, top, right, bottom) of the catalog entries with these indices."""
        missing = self._not_uploaded.intersection(indices.tolist())
        if missing:
            # The first frame at a new zoom needs dozens of pictures. Pillow can scale them on several cores at once.
            with ThreadPoolExecutor(_SCALING_THREADS) as pool:
                for index, pixels in zip(missing, pool.map(self._pixels_of, missing), strict=True):
                    self.texture.write(pixels, viewport=self._regions[index])
                    self._not_uploaded.remove(index)
        return self._uv_rects[indices]

    def _pixels_of(self, index: int) -> bytes:
        """Scales one catalog picture to its region of the texture, and cuts it to a hex if required."""
        entry = self._catalog.entries[index]
        _, _, width, height = self._regions[index]
        image = _resize_picture(self._catalog.pictures, entry, width, height)
        if entry.is_clipped_to_hex:
            mask = _hex_mask(self._catalog.layout, image.size)
            image.putalpha(ImageChops.multiply(image.getchannel("A"), mask))
        return image.convert("RGBa").tobytes()


def _pack(entries: list[CatalogEntry], scale: float, side: int) -> dict[int, _Region] | None:
    """Returns a region of a square texture for each entry's index, or None if the entries do not all fit.

    The entries are laid out in rows, tallest first, with a transparent texel around each.
    """
    regions = {}
    x = y = next_row_y = 1
    for index in sorted(range(len(entries)), key=lambda index: -entries[index].height):
        width = math.ceil(entries[index].width * scale)
        height = math.ceil(entries[index].height * scale)
        if x + width >= side:
            x = 1
            y = next_row_y
        if x + width >= side or y + height >= side:
            return None
        regions[index] = (x, y, width, height)
        x += width + 2
        next_row_y = max(next_row_y, y + height + 2)
    return regions


def _resize_picture(pictures: Pictures, entry: CatalogEntry, width: int, height: int) -> Image.Image:
    """Returns a catalog entry's picture at a size in pixels. Pixel art is enlarged without blurring."""
    file_width, file_height = pictures.size(entry.picture)
    if not entry.is_pixel_art or width <= file_width:
        return pictures.scaled(entry.picture, (width, height))
    # Enlarging pixel art by a whole factor first keeps its pixels crisp and of equal size.
    factor = math.ceil(max(width / file_width, height / file_height))
    original = pictures.scaled(entry.picture, (file_width, file_height))
    enlarged = original.resize((file_width * factor, file_height * factor), Image.Resampling.NEAREST)
    return enlarged.resize((width, height), Image.Resampling.BILINEAR)


def _hex_mask(layout: Layout, size: tuple[int, int]) -> Image.Image:
    """Returns an alpha mask of this size that is opaque inside a hexagon, with smooth edges."""
    width = size[0] * _MASK_OVERSAMPLING
    height = size[1] * _MASK_OVERSAMPLING
    corners = Layout(layout.orientation, width, height).corners(HexPos(0, 0))
    mask = Image.new("L", (width, height))
    ImageDraw.Draw(mask).polygon([(x + width / 2, y + height / 2) for x, y in corners], fill=255)
    return mask.reduce(_MASK_OVERSAMPLING)
