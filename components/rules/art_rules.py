"""The tables that shape the world. Their descriptions are the reference and the editors' hints.
What is seen and heard when something happens. It changes no play."""

from typing import Annotated, Literal

from pydantic import Field

from components.rules.values import (
    Chance,
    Color,
    Picture,
    Table,
    name_in,
)

PropId = Annotated[str, name_in("prop")]
# As a share of a picture's width or height.
MAX_OVERHANG = 0.8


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
        return max((self.left + self.right) / size[0], (self.top + self.bottom) / size[1]) <= MAX_OVERHANG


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


AnimationId = Annotated[str, name_in("animation")]


class AnimationRule(Table):
    """A move, a change or a seed names one in `animation`. Its parts come in this order, and each may be left out."""

    sound: str = Field("", description="A file in a folder `sounds`, without its suffix.")
    lunge: bool = Field(False, description="In a move: the actor darts at the target, and back.")
    missile: PropId | None = Field(
        None, description="In a move: this prop flies to the target. Draw it pointing right."
    )
    arc: float = Field(0.2, ge=0, le=3, description="How high that flies, in hexes.")
    burst: PropId | None = Field(None, description="Pieces of this prop fly from the place, unless a move misses.")
    count: int = Field(8, ge=1, le=40, description="How many.")
    size: float = Field(0.5, gt=0, le=8, description="Of each, against the prop's own.")
    spread: float = Field(0.5, ge=0, le=8, description="How far they fly, in hexes.")
    rise: float = Field(0.3, ge=-8, le=8, description="How far they rise meanwhile.")
    ring: float = Field(0, ge=0, le=30, description="A ring of light runs out so many hexes.")
    color: Color = Field("#ffffff", description="That of the ring. It multiplies the pieces.")
    shake: bool = Field(False, description="Whoever stands there reels.")
    seconds: float = Field(0.6, gt=0, le=5, description="How long the pieces and the ring last.")
