"""The tables that shape the world. Their descriptions are the reference and the editors' hints."""

from typing import Annotated, Literal

from pydantic import Field

from components.rules.effects import ChanceEffects
from components.rules.place_test import FieldId
from components.rules.values import Chance, Color, Entry, Picture, Range, Table, Tag, Weight, name_in, terrain_or_tag

TerrainId = Annotated[str, name_in("terrain")]
PropId = Annotated[str, name_in("prop")]
Ground = Annotated[str, terrain_or_tag]
# As a share of a picture's width or height.
MOST_OVERHANG = 0.8
# Ground is drawn between these heights, in steps above the plain.
LOWEST_LEVEL = -2
HIGHEST_LEVEL = 6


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


class Overhang(Table):
    """How many pixels of a ground picture stand outside its hex, on each side."""

    top: float = Field(0, ge=0, description="Pixels above the hex.")
    bottom: float = Field(0, ge=0, description="Pixels below the hex.")
    left: float = Field(0, ge=0, description="Pixels to the left of the hex.")
    right: float = Field(0, ge=0, description="Pixels to the right of the hex.")

    @property
    def sides(self) -> tuple[float, float, float, float]:
        return self.left, self.top, self.right, self.bottom

    def fits(self, size: tuple[int, int]) -> bool:
        """Whether it leaves enough of a picture of this size for the hex."""
        return max((self.left + self.right) / size[0], (self.top + self.bottom) / size[1]) <= MOST_OVERHANG


class ActingGround(Entry):
    on_enter: ChanceEffects | None = Field(None, description="What it does to whoever steps on it.")
    on_rest: ChanceEffects | None = Field(None, description="What it does to whoever ends a turn on it.")


class TerrainRule(ActingGround):
    """A kind of ground. A new one needs only a colour."""

    color: Color = Field(description="The ground's colour.")
    weight: Weight = Field(1, description="How often it is drawn among those that fit. Base terrains have about 20.")
    where: dict[FieldId, Range] = Field({}, description="For each field, the values at which it can grow.")
    never_beside: list[Ground] = Field([], description="Terrain ids or tags that it never touches. It works both ways.")
    change_chance: Chance | None = Field(
        None,
        description="Its children's chance of change. Lower makes bigger clumps. Left out: the general one.",
    )
    becomes: dict[TerrainId, Weight] = Field(
        {}, description="Multiplies these terrains' weights when its child changes."
    )
    inside: list[Ground] | None = Field(
        None,
        description="It never grows from a parent, but replaces a tile whose six neighbours all have "
        "one of these ids or tags. Two such tiles are never side by side.",
    )
    chance: Chance = Field(0.05, description="With `inside`: how often it takes such a place.")
    passable: bool = Field(True, description="Whether it can be walked on.")
    move_cost: float = Field(1, ge=1, le=1000, description="Movement points to enter it.")
    blocks_sight: bool = Field(False, description="Whether it hides what lies behind it.")
    tags: list[Tag] = Field([], description="Words by which rivers, sites and other content find it.")
    props: list[PropId] = Field([], max_length=12, description="What stands on every tile. Repeat one to get more.")
    rare_props: list[PropId] = Field([], description="One tile in three gets one of these as well.")
    picture: Picture | None = Field(
        None, description="A PNG, JPEG or WebP file for the ground. It is stretched and cut to the hex."
    )
    pictures: list[Picture] = Field(
        [], max_length=64, description="In place of `picture`: variants of the ground, of which each hex picks one."
    )
    overhang: Overhang | None = Field(
        None,
        description="The parts of its pictures that stand outside the hex. With it, they are drawn whole, not cut.",
    )
    tiled: list[str] = Field(
        [], description='The tiles of Tiled maps that open as this terrain, such as "ground:3": a tileset and a number.'
    )
    shore: Color | None = Field(None, description="The foam drawn where it meets a terrain that has no `shore`.")
    height: int | None = Field(
        None,
        ge=LOWEST_LEVEL,
        le=HIGHEST_LEVEL,
        description="How many steps above the plain it is drawn. Left out: 0 or, with a `shore`, -1.",
    )

    @property
    def level(self) -> int:
        """The height at which it is drawn."""
        return -bool(self.shore) if self.height is None else self.height

    @property
    def grounds(self) -> list[str]:
        """Its pictures, by whichever key."""
        return self.pictures or ([self.picture] if self.picture else [])

    def hex_box(self, size: tuple[int, int]) -> tuple[float, float, float, float]:
        """The left, top, right and bottom of the hex, in a ground picture of this size."""
        # A saved game's picture may have been swapped for a smaller one.
        left, top, right, bottom = self.overhang.sides if self.overhang and self.overhang.fits(size) else (0, 0, 0, 0)
        return left, top, size[0] - right, size[1] - bottom

    def matches(self, own_id: str, names: list[str]) -> bool:
        """Whether one of `names` is this terrain's id or one of its tags."""
        return any(name == own_id or name in self.tags for name in names)


class PropRule(Table):
    """A drawing that stands on the map."""

    pictures: list[Picture] = Field(max_length=16, description="PNG, JPEG or WebP files. Each place picks one of them.")
    size: float = Field(0.4, gt=0, le=1.5, description="Its width, as a share of a hex's.")
    foot: Chance = Field(0.15, description="How far up the picture it touches the ground.")
    spread: Chance = Field(0.75, description="How far from the tile's centre it may stand: 1 is the edge.")
    flat: bool = Field(False, description="Seen from above: as a marker it is centred, and lies along an edge.")
    tinted: bool = Field(False, description="Colour a grey picture like the ground: #c0c0c0 becomes the same.")
    motion: Literal["wave", "flicker", "sway"] | None = Field(
        None, description="How it moves on a tile. It is then drawn over the still props."
    )
