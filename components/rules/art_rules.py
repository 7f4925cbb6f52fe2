"""The rule tables for pictures and animations. Nothing in them affects play."""

from typing import Annotated, Literal

from pydantic import Field

from components.rules.values import Chance, Color, Picture, Table, name_in

PropId = Annotated[str, name_in("prop")]
"""The type of a key that must name a `[prop.ID]` table."""
AnimationId = Annotated[str, name_in("animation")]
"""The type of a key that must name an `[animation.ID]` table."""

# At most this fraction of a ground picture's width, and of its height, may lie outside the hex.
MAX_OVERHANG = 0.8


class PropRule(Table):
    """A prop: a drawing that stands on the map, such as a tree, a village or a unit."""

    pictures: list[Picture] = Field(
        max_length=16, description="PNG, JPEG or WebP files. Each place where the prop stands picks one of them."
    )
    size: float = Field(0.4, gt=0, le=1.5, description="The prop's width, as a fraction of a hex's width.")
    foot: Chance = Field(
        0.15, description="Where the prop touches the ground, as a fraction of the picture's height from the bottom."
    )
    spread: Chance = Field(0.75, description="How far from the tile's centre the prop may stand. 1 is the tile's edge.")
    flat: bool = Field(
        False,
        description="Set this for a picture that is drawn from above. As a marker it is then centred, and on an edge "
        "it is turned to lie along the edge.",
    )
    tinted: bool = Field(
        False,
        description="Tints a grey picture with the ground's colour. The grey #c0c0c0 becomes exactly that colour.",
    )
    motion: Literal["wave", "flicker", "sway"] | None = Field(
        None, description="An idle animation for the prop on a tile. Moving props are drawn over still ones."
    )


class Overhang(Table):
    """The parts of a ground picture that lie outside its hex, in pixels on each side."""

    top: float = Field(0, ge=0, description="Pixels above the hex.")
    bottom: float = Field(0, ge=0, description="Pixels below the hex.")
    left: float = Field(0, ge=0, description="Pixels to the left of the hex.")
    right: float = Field(0, ge=0, description="Pixels to the right of the hex.")

    @property
    def sides(self) -> tuple[float, float, float, float]:
        """Returns the four values in the order left, top, right, bottom."""
        return self.left, self.top, self.right, self.bottom

    def fits(self, size: tuple[int, int]) -> bool:
        """Returns whether a picture of this (width, height) has enough left for the hex after the overhang."""
        width, height = size
        return max((self.left + self.right) / width, (self.top + self.bottom) / height) <= MAX_OVERHANG


class AnimationRule(Table):
    """An animation with a sound. A move, a change or a seed plays it by naming it in the key `animation`.

    Its parts play in the order of the keys below, and any part may be left out.
    """

    sound: str = Field("", description="The name of a file in a `sounds` folder, without its suffix.")
    lunge: bool = Field(False, description="For a move: the actor darts at the target and back.")
    missile: PropId | None = Field(
        None, description="For a move: a prop that flies from the actor to the target. Draw it pointing right."
    )
    arc: float = Field(0.2, ge=0, le=3, description="How high the missile flies, in hexes.")
    burst: PropId | None = Field(
        None, description="A prop that bursts from the place as particles. A move that misses has no burst."
    )
    count: int = Field(8, ge=1, le=40, description="The number of particles in the burst.")
    size: float = Field(0.5, gt=0, le=8, description="The size of each particle, as a multiple of the prop's own size.")
    spread: float = Field(0.5, ge=0, le=8, description="How far the particles fly outwards, in hexes.")
    rise: float = Field(0.3, ge=-8, le=8, description="How far the particles rise as they fly, in hexes.")
    ring: float = Field(0, ge=0, le=30, description="The radius to which a ring of light expands, in hexes.")
    color: Color = Field("#ffffff", description="The colour of the ring. It also tints the particles.")
    shake: bool = Field(False, description="Shakes the figure that stands on the place.")
    seconds: float = Field(0.6, gt=0, le=5, description="How long the particles and the ring last.")
