"""A world's shape: where it ends, which way up it is, and the deck that it may be dealt from."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field
from pydantic_core import PydanticCustomError

from components.grid import HexPos, Orientation, parallelogram
from components.rules.values import PAIR, Table
from components.rules.world_rules import TerrainId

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
