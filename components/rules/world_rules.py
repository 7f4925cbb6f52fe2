"""The tables that shape the world. Their descriptions are the reference and the editors' hints.
A world's shape: where it ends, which way up it is, and the deck that it may be dealt from.
Climate fields, as the rules write them.
What lies on the land besides its terrain: rivers, sites and roads."""

import math
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field
from pydantic_core import PydanticCustomError

from components.grid import HexPos, Orientation, parallelogram
from components.rules.art_rules import PropId
from components.rules.land_rules import Ground, TerrainId
from components.rules.values import (
    PAIR,
    Chance,
    Color,
    Entry,
    FieldId,
    PlaceTest,
    Range,
    Table,
    Text,
    Word,
    name_in,
    shaped,
)


class GenerationRule(Table):
    """The growth rule's settings."""

    change_chance: Chance = Field(0.5, description="How often a child takes another terrain than its parent's.")
    fallback: TerrainId | None = Field(
        None,
        description="What grows where nothing fits. No `never_beside` may mention it. "
        "Left out: the first terrain that none mentions.",
    )
    beyond_map: Literal["endless", "nothing"] = Field(
        "endless", description="What lies beyond the edge of a drawn map. With nothing, that world is finite."
    )
    skip_passes: list[Annotated[str, name_in("pass")]] = Field(
        [], description='Passes to switch off: "inside", "rivers", "changes", "sites", "roads", or one that a mod adds.'
    )


LARGEST = 1000


def _two_sides(value: object) -> object:
    if not (isinstance(value, list) and len(value) == 2):
        raise PydanticCustomError("expected", "columns and rows, such as [120, 70]")
    return value


Size = Annotated[list[Annotated[int, Field(ge=1, le=LARGEST)]], BeforeValidator(_two_sides), PAIR]


class WorldRule(Table):
    """With a `radius` or a `size`, the world is finite and centred on hex 0,0. With neither, it is endless."""

    radius: int | None = Field(None, ge=0, le=LARGEST, description="The world is a hexagon of this radius.")
    size: Size | None = Field(None, description="The world is a rectangle of so many columns and rows.")
    orientation: Orientation | None = Field(
        None, description='Which way up it is laid out and shown. Left out, a size or a latitude is "pointy".'
    )
    deck: dict[TerrainId, Annotated[int, Field(ge=0, le=10_000_000)]] = Field(
        {}, description="Exact counts, shuffled by the seed, in place of growth. They must fill the world."
    )

    @property
    def is_finite(self) -> bool:
        return self.radius is not None or self.size is not None

    @property
    def hex_count(self) -> int:
        """How many hexes a finite world has."""
        radius = self.radius or 0
        return self.size[0] * self.size[1] if self.size else 3 * radius * (radius + 1) + 1

    @property
    def outline(self) -> str:
        """A finite world's shape, in words."""
        return "{} columns by {} rows".format(*self.size) if self.size else f"radius {self.radius}"

    @property
    def box(self) -> tuple[HexPos, tuple[int, int]]:
        """The corner and the shape of the smallest block that holds a finite world."""
        if not self.size:
            radius = self.radius or 0
            return HexPos(-radius, -radius), (2 * radius + 1, 2 * radius + 1)
        columns, rows = ((-(side // 2), (side - 1) // 2) for side in self.size)
        corners = [
            HexPos.from_offset(column, row, "odd-q" if self.orientation == "flat" else "odd-r")
            for column in columns
            for row in rows
        ]
        qs, rs = zip(*corners, strict=True)
        return HexPos(min(qs), min(rs)), (max(qs) - min(qs) + 1, max(rs) - min(rs) + 1)

    @property
    def hexes(self) -> list[HexPos]:
        """All of a finite world."""
        if not self.is_finite:
            raise ValueError("An endless world has no list of hexes. Give [world] a radius or a size, or use a spiral.")
        corner, (across, up) = self.box
        return [pos for pos in parallelogram(across, up, corner) if self.holds(*pos)]

    def holds(self, q: Any, r: Any) -> Any:
        """Whether the world has this hex, or each hex of two arrays. An endless world just says True."""
        if self.radius is None and self.size is None:
            return True
        inside = True
        for steps in self.steps_to_edges(q, r):
            inside = inside & (steps >= 0)
        return inside

    def steps_to_edges(self, q: Any, r: Any) -> list[Any]:
        """For each of the world's edges, how many hexes lie between this one and what is beyond it."""
        if not self.size:
            return [] if self.radius is None else [self.radius - abs(along) for along in (q, r, q + r)]
        place = (q, r + q // 2) if self.orientation == "flat" else (q + r // 2, r)
        return [
            steps
            for along, side in zip(place, self.size, strict=True)
            for steps in (along + side // 2, (side - 1) // 2 - along)
        ]


# Shares that are meant to make 1 may miss it by this much as floats.
_ROUNDING = 1e-9


class FieldRule(Table):
    """A climate field: a smooth value from 0 to 1 for every hex. Only plain noise is spread evenly."""

    shape: Literal["noise", "latitude", "radial", "rim"] = Field(
        "noise",
        description="A latitude is 0 on the equator, and 1 from `scale` hexes north or south. Radial is the same from "
        "hex 0,0. A rim is 1 on a finite world's edge, and 0 from `scale` hexes inside it.",
    )
    scale: float = Field(
        40, ge=1, le=10_000, description="About how many hexes lie from one high to the next, or from 0 to 1."
    )
    detail: int = Field(3, ge=1, le=8, description="Layers of finer noise: 1 is smooth, 5 is ragged.")
    range: Range = Field([0.0, 1.0], description="Use only this part: the values spread over it, not over 0 to 1.")
    middle: float = Field(
        0.5, ge=0.01, le=0.99, description="Half of the world lies below this share of its range, and half above it."
    )
    origin: Range = Field(
        [0.0, 1.0], description="The seed places the noise so that hex 0,0 is higher than such a share of the world."
    )
    ridged: bool = Field(False, description="The highs form long winding lines, not blobs.")
    mix: dict[FieldId, Annotated[float, Field(ge=-1, le=1)]] = Field(
        {},
        description="Shares taken from other fields. A minus takes one upside down. The rest is its own. "
        "`middle` and `range` apply to the result.",
    )

    @property
    def own_share(self) -> float:
        """What its mix leaves over. Below 0, the mix takes too much."""
        rest = 1 - math.fsum(map(abs, self.mix.values()))
        return rest if abs(rest) > _ROUNDING else 0

    @property
    def is_plain(self) -> bool:
        return self.shape == "noise" and not any(self.mix.values())


NameParts = Annotated[
    list[Annotated[Text, Field(max_length=20)]],
    Field(min_length=1, max_length=500),
    shaped(list, 'a list within the list, such as [["Ash", "Elm"], ["ford", "ton"]]'),
]


class RiverRule(Table):
    """Rivers run downhill, until they meet water or end in a pond. They widen as they join."""

    height: dict[FieldId, Annotated[float, Field(ge=-100, le=100)]] = Field(
        {}, description="The fields that add up to the height, each with its factor. None: no rivers."
    )
    seek: int = Field(
        0,
        ge=0,
        le=60,
        description="A river takes a low way to a sea or a lake within so many steps, and a spring with none stays "
        "dry. With 0, it takes the steepest way, and often ends in a pond.",
    )
    rise_on: list[Ground] = Field([], description="Terrain ids or tags on which a river can rise.")
    end_in: list[Ground] = Field([], description="Terrain ids or tags that swallow a river.")
    chance: Chance = Field(0.03, description="How often such a tile has a spring.")
    min_length: int = Field(5, ge=1, le=60, description="A spring whose river would be shorter stays dry.")
    max_length: int = Field(28, ge=1, le=60, description="A river ends in a pond after this many steps.")
    avoid: list[Ground] = Field([], description="Terrain ids or tags that no river runs over.")
    move_cost: float = Field(0, ge=0, le=1000, description="Added on entering a river's hex.")
    color: Color = Field("#4a9fd0", description="The water's colour.")


class SiteRule(PlaceTest, Entry):
    """A place of interest. A tile has one at most. Without `on`, it stands on any passable ground."""

    prop: PropId | None = Field(None, description="Its drawing.")
    color: Color = Field("#f4efe2", description="Its dot on maps, and from far away.")
    chance: Chance = Field(0.01, description="How often a tile that suits is a candidate.")
    spacing: int = Field(6, ge=1, le=24, description="The least distance between two of this kind.")
    likes: dict[Word, Annotated[float, Field(gt=0, le=1000)]] = Field(
        {}, description="Multiplies the chance where a neighbour has this word. Such a place wins over others near it."
    )
    names: list[NameParts] = Field(
        [], max_length=4, description="Lists of parts. Each site's name joins one from each, picked by the seed."
    )


class RoadRule(Entry):
    """A kind of road. It joins neighbouring sites by cheap ground."""

    connects: list[Annotated[str, name_in("site")]] = Field([], description="The kinds of site that it joins.")
    reach: int = Field(14, ge=1, le=30, description="Sites further apart than this are not joined.")
    move_cost: float = Field(1, ge=1, le=1000, description="Along it, whatever the ground. It bridges rivers.")
    color: Color = Field("#c9a66b", description="Its surface.")
