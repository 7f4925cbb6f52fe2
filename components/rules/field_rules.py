"""Climate fields, as the rules write them."""

import math
from typing import Annotated, Literal

from pydantic import Field

from components.rules.place_test import FieldId
from components.rules.values import Range, Table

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
