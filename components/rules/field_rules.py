"""Climate fields, as the rules write them."""

from pydantic import Field

from components.rules.values import Range, Table


class FieldRule(Table):
    """A climate field: a smooth value for every hex, spread evenly from 0 to 1."""

    scale: float = Field(40, ge=1, le=10_000, description="About how many hexes lie from one high to the next.")
    detail: int = Field(3, ge=1, le=8, description="Layers of finer noise: 1 is smooth, 5 is ragged.")
    range: Range = Field([0.0, 1.0], description="Use only this part: the values spread over it, not over 0 to 1.")
    middle: float = Field(
        0.5, ge=0.01, le=0.99, description="Half of the world lies below this share of its range, and half above it."
    )
    ridged: bool = Field(False, description="The highs form long winding lines, not blobs.")
