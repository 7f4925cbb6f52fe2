"""What is seen and heard when something happens. It changes no play."""

from typing import Annotated

from pydantic import Field

from components.rules.values import Color, Table, name_in
from components.rules.world_rules import PropId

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
