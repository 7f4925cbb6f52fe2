"""The rule tables for world generation: growth, the world's shape, climate fields, rivers, sites and roads."""

import math
from base64 import b64decode
from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from components.grid import HexPos, OffsetLayout, Orientation, parallelogram
from components.rules.land_rules import MAX_SPACING, ExactCount, Ground, PropId, TerrainId
from components.rules.values import (
    PAIR,
    Chance,
    Color,
    Entry,
    FieldId,
    Picture,
    PlaceTest,
    Range,
    Table,
    Text,
    Word,
    expect_form,
    name_in,
)

# The limit for a finite world's radius, and for each side of a rectangular world.
_MAX_WORLD_SIZE = 1000
# Fractions that are meant to add up to 1 may miss it by this much as floats.
_ROUNDING_TOLERANCE = 1e-9
FIELD_PICTURES = "@field_pictures"
# The value of a white pixel in a FieldPicture.
WHITE = 65535

_ColumnsAndRows = Annotated[
    list[Annotated[int, Field(ge=1, le=_MAX_WORLD_SIZE)]],
    expect_form(list, "columns and rows, such as [120, 70]", 2),
    PAIR,
]
_NameParts = Annotated[
    list[Annotated[Text, Field(max_length=20)]],
    Field(min_length=1, max_length=500),
    expect_form(list, 'a list within the list, such as [["Ash", "Elm"], ["ford", "ton"]]'),
]


class GenerationRule(Table):
    """The settings for growing the world. Each new tile grows from a neighbouring tile, which is called its parent."""

    change_chance: Chance = Field(
        0.5, description="The chance that a new tile gets a different terrain from its parent."
    )
    fallback: TerrainId | None = Field(
        None,
        description="The terrain that grows where no other fits. It must be allowed beside every terrain. "
        "If left out, it is the first terrain that no `never_beside` affects.",
    )
    beyond_map: Literal["endless", "nothing"] = Field(
        "endless", description='What lies beyond the edge of a drawn map. With "nothing", the world ends there.'
    )
    skip_passes: list[Annotated[str, name_in("pass")]] = Field(
        [],
        description='Generation passes to switch off: "inside", "rivers", "changes", "passages", "sites", '
        '"roads", or a pass that a mod adds.',
    )


class WorldRule(Table):
    """The world's shape. It is endless unless it has a `radius` or a `size`. A finite world is centred on hex 0,0."""

    radius: int | None = Field(None, ge=0, le=_MAX_WORLD_SIZE, description="Makes the world a hexagon of this radius.")
    size: _ColumnsAndRows | None = Field(None, description="Makes the world a rectangle of [columns, rows].")
    orientation: Orientation | None = Field(
        None,
        description='Which way up the hexes are laid out and shown. If left out, it is "pointy" for a world with '
        'a `size`, a climate field with a `picture` or the shape "latitude", or a compass point in some `toward`. '
        "Otherwise it follows the player's setting.",
    )
    deck: dict[TerrainId, Annotated[int, Field(ge=0, le=10_000_000)]] = Field(
        {},
        description="Deals the terrains like shuffled cards instead of growing them: `{ forest = 3, grass = 4 }`. "
        "A deck with fewer tiles than the world is dealt round hex 0,0, and the rest grows as usual.",
    )
    connected: list[Ground] = Field(
        [],
        description="In a finite world: joins all hexes with these terrain ids or tags into one region, by cutting "
        'short passages of the first one: `["floor"]`.',
    )

    @property
    def deck_size(self) -> int:
        """Returns the number of tiles in the `deck`."""
        return sum(self.deck.values())

    @property
    def is_all_dealt(self) -> bool:
        """Returns whether the `deck` has a tile for every hex of the world, so that no terrain grows."""
        return self.is_finite and self.deck_size >= self.hex_count

    @property
    def is_finite(self) -> bool:
        """Returns whether the world has a `radius` or a `size`."""
        return self.radius is not None or self.size is not None

    @property
    def hex_count(self) -> int:
        """Returns how many hexes a finite world has."""
        if self.size:
            columns, rows = self.size
            return columns * rows
        radius = self.radius or 0
        return 3 * radius * (radius + 1) + 1

    @property
    def outline(self) -> str:
        """For the engine's own use. Returns a finite world's shape in words, such as "radius 5"."""
        return "{} columns by {} rows".format(*self.size) if self.size else f"radius {self.radius}"

    @property
    def box(self) -> tuple[HexPos, tuple[int, int]]:
        """For the engine's own use.

        Returns a finite world's bounding box in axial coordinates: its lowest corner, and its size along q and r.
        """
        if not self.size:
            radius = self.radius or 0
            return HexPos(-radius, -radius), (2 * radius + 1, 2 * radius + 1)
        columns, rows = self.size
        offset: OffsetLayout = "odd-q" if self.orientation == "flat" else "odd-r"
        corners = [
            HexPos.from_offset(column, row, offset)
            for column in _centered_ends(columns)
            for row in _centered_ends(rows)
        ]
        qs, rs = zip(*corners, strict=True)
        return HexPos(min(qs), min(rs)), (max(qs) - min(qs) + 1, max(rs) - min(rs) + 1)

    @property
    def hexes(self) -> list[HexPos]:
        """Returns every hex of a finite world, row by row. Raises ValueError for an endless world."""
        if not self.is_finite:
            raise ValueError("An endless world has no list of hexes. Give [world] a radius or a size, or use a spiral.")
        corner, (along_q, along_r) = self.box
        return [pos for pos in parallelogram(along_q, along_r, corner) if self.holds(*pos)]

    def holds(self, q: Any, r: Any) -> Any:
        """Returns whether the hex (q, r) lies in the world.

        Given numpy arrays, it returns a mask. An endless world returns a plain True in either case.
        """
        if self.radius is None and self.size is None:
            return True
        inside = True
        for steps in self.steps_to_edges(q, r):
            inside = inside & (steps >= 0)
        return inside

    @property
    def columns_and_rows(self) -> tuple[int, int]:
        """For the engine's own use. Returns the size of the smallest rectangle of hexes that holds a finite world."""
        side = 2 * (self.radius or 0) + 1
        columns, rows = self.size or (side, side)
        return columns, rows

    def column_and_row(self, q: Any, r: Any) -> tuple[Any, Any]:
        """For the engine's own use. Returns the offset coordinates of the hex (q, r). Takes numbers or numpy arrays."""
        return (q, r + q // 2) if self.orientation == "flat" else (q + r // 2, r)

    def steps_to_edges(self, q: Any, r: Any) -> list[Any]:
        """For the engine's own use.

        Returns the distance from the hex (q, r) to each edge of a finite world. Takes numbers or numpy arrays.

        A distance is 0 on the outermost hexes, and negative beyond them. A rectangular world gives four distances. A
        hexagonal world gives three, one for each pair of opposite edges.
        """
        if self.size:
            column, row = self.column_and_row(q, r)
            first_column, last_column = _centered_ends(self.size[0])
            first_row, last_row = _centered_ends(self.size[1])
            return [column - first_column, last_column - column, row - first_row, last_row - row]
        if self.radius is None:
            return []
        return [self.radius - abs(coordinate) for coordinate in (q, r, q + r)]


def _centered_ends(length: int) -> tuple[int, int]:
    """Returns the first and the last of `length` consecutive whole numbers that are centred on 0."""
    return -(length // 2), (length - 1) // 2


class FieldRule(Table):
    """A climate field, such as elevation or moisture, that gives every hex a smoothly varying value from 0 to 1.

    The values of a plain noise field are spread evenly, so [0.0, 0.6] covers 60% of the world. That is not true of a
    field that has another `shape`, a `picture` or a `mix`.
    """

    shape: Literal["noise", "latitude", "radial", "rim"] = Field(
        "noise",
        description='"noise" is random. "latitude" rises from 0 on the equator to 1 at `scale` hexes north or south. '
        '"radial" rises from 0 at hex 0,0 to 1 at a distance of `scale`. '
        '"rim" falls from 1 on a finite world\'s edge to 0 at `scale` hexes inside it.',
    )
    picture: Picture | None = Field(
        None,
        description="A PNG, JPEG or WebP file that is stretched over a finite world, in place of the `shape`. "
        "Black is 0 and white is 1.",
    )
    scale: float = Field(
        40,
        ge=1,
        le=10_000,
        description="For noise, the rough distance in hexes from one peak to the next. "
        "For other shapes, the distance over which the value goes from 0 to 1.",
    )
    detail: int = Field(3, ge=1, le=8, description="The number of octaves of noise: 1 is smooth, and 5 is ragged.")
    range: Range = Field(
        [0.0, 1.0], description="Squeezes the values into this range. With [0.35, 1.0], no hex has less than 0.35."
    )
    middle: float = Field(
        0.5,
        ge=0.01,
        le=0.99,
        description="The field's median, as a fraction of its `range`. With 0.3, half of the world lies below 0.3.",
    )
    origin: Range = Field(
        [0.0, 1.0],
        description="`origin = [0.6, 1.0]` shifts the noise until its value at hex 0,0 lies between 0.6 and 1, before "
        "`middle` and `range` apply. Use it to start on land.",
    )
    ridged: bool = Field(False, description="Makes the high values form long winding lines instead of blobs.")
    mix: dict[FieldId, Annotated[float, Field(ge=-1, le=1)]] = Field(
        {},
        description="Blends in other fields. `{ latitude = -0.7 }` gives 70% inverted latitude and 30% of this "
        "field's own value. `middle` and `range` apply to the result.",
    )

    @property
    def own_share(self) -> float:
        """For the engine's own use.

        Returns the weight of this climate field's own value, after `mix` has blended in other fields. For example,
        `mix = { latitude = -0.7 }` leaves 0.3. A negative result means that `mix` is invalid.
        """
        rest = 1 - math.fsum(map(abs, self.mix.values()))
        return rest if abs(rest) > _ROUNDING_TOLERANCE else 0

    @property
    def is_plain(self) -> bool:
        """For the engine's own use. Returns whether the climate field is pure noise, with no other field mixed in."""
        return self.shape == "noise" and not self.picture and not any(self.mix.values())


class FieldPicture(Table):
    """A climate field's picture, resized to one pixel for each hex.

    The merged rules hold these under the key FIELD_PICTURES, so a save keeps its world when the picture's file is gone.
    """

    columns: int = Field(ge=1)
    pixels: str
    """The rows from south to north, as 16-bit little-endian numbers in Base64."""

    @cached_property
    def values(self) -> NDArray[np.float32]:
        """Returns the pixels as numbers from 0 to 1, indexed by [row, column]."""
        pixels = np.frombuffer(b64decode(self.pixels), "<u2").reshape(-1, self.columns)
        return pixels.astype(np.float32) / np.float32(WHITE)


class RiverRule(Table):
    """The settings for rivers. They run downhill until they meet water or end in a pond, and widen where they join."""

    height: dict[FieldId, Annotated[float, Field(ge=-100, le=100)]] = Field(
        {},
        description="The height map that rivers flow down, as a weighted sum of climate fields: "
        "`{ elevation = 1.0 }`. If it is empty, there are no rivers.",
    )
    seek: int = Field(
        0,
        ge=0,
        le=60,
        description="How many steps a river searches for a low route to a sea or a lake. A spring that finds none "
        "stays dry. With 0, a river takes the steepest way down, and often ends in a pond.",
    )
    rise_on: list[Ground] = Field([], description="Terrain ids or tags on which a river can have its spring.")
    end_in: list[Ground] = Field([], description="Terrain ids or tags in which a river ends, such as a sea.")
    chance: Chance = Field(0.03, description="The chance that a tile of a `rise_on` terrain has a spring.")
    min_length: int = Field(5, ge=1, le=60, description="A spring stays dry if its river would be shorter than this.")
    max_length: int = Field(28, ge=1, le=60, description="A river ends in a pond after this many steps.")
    avoid: list[Ground] = Field([], description="Terrain ids or tags that no river runs over.")
    move_cost: float = Field(0, ge=0, le=1000, description="Extra movement points for entering a hex with a river.")
    color: Color = Field("#4a9fd0", description="The water's colour.")


class SiteRule(PlaceTest, Entry):
    """A kind of place of interest, such as a village or a ruin.

    A tile has at most one site. Without the key `on`, a site may stand on any passable ground.
    """

    prop: PropId | None = Field(None, description="The prop that shows the site.")
    color: Color = Field("#f4efe2", description="The colour of the site's dot on maps and in the zoomed-out view.")
    chance: Chance = Field(
        0.01,
        description="The chance that a suitable tile becomes a candidate for this site. `spacing` then thins the "
        "candidates out.",
    )
    spacing: int = Field(
        6, ge=1, le=MAX_SPACING, description="The minimum distance between two sites of this kind, in hexes."
    )
    count: ExactCount | None = Field(
        None,
        description="In a finite world: there are exactly so many sites of this kind, spread out. It takes the place "
        "of `chance`, and of any `spacing` that your mod does not set itself.",
    )
    likes: dict[Word, Annotated[float, Field(gt=0, le=1000)]] = Field(
        {},
        description="`{ water = 3 }` triples the chance on hexes beside a hex with the terrain, tag, site or tile "
        "state `water`. Such hexes also win over other candidates nearby.",
    )
    names: list[_NameParts] = Field(
        [],
        max_length=4,
        description='Lists of name parts, such as `[["Ash", "Elm"], ["ford", "ton"]]`. '
        "Each site's name joins one random part from each list.",
    )


class RoadRule(Entry):
    """A kind of road. Roads join neighbouring sites along the cheapest ground."""

    connects: list[Annotated[str, name_in("site")]] = Field([], description="The kinds of site that this road joins.")
    reach: int = Field(14, ge=1, le=30, description="Sites that are more than this many hexes apart are not joined.")
    move_cost: float = Field(
        1, ge=1, le=1000, description="The cost of a step along the road, whatever the ground. Roads bridge rivers."
    )
    color: Color = Field("#c9a66b", description="The colour of the road's surface.")
