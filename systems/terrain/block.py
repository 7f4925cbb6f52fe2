"""A block of hexes as arrays, and the ways of looking about in one."""

from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from components import HexPos
from components.grid import DIRECTIONS
from components.rules import Rules
from systems.core.chance import hex_rolls

Floats = NDArray[np.float32]
Ints = NDArray[np.int64]
Indices = NDArray[np.uint8]
Mask = NDArray[np.bool_]
# The endless world is generated, and read back, in blocks of this many hexes a side.
BLOCK = 64

Array = TypeVar("Array", bound=NDArray[Any])


class Block:
    """Every array is indexed [q - corner.q, r - corner.r]. What looks at other hexes is wrong near the rim."""

    seed: str
    corner: HexPos
    climate: Mapping[str, Floats]

    @property
    def rules(self) -> Rules:
        raise NotImplementedError

    @property
    def shape(self) -> tuple[int, ...]:
        raise NotImplementedError

    def matches(self, *words: str) -> Mask:
        """Where a hex has one of these words."""
        raise NotImplementedError

    @property
    def coordinates(self) -> tuple[Ints, Ints]:
        """(qs, rs), as a column and a row that broadcast to the block."""
        across, up = self.shape
        return np.arange(across)[:, None] + self.corner.q, np.arange(up)[None, :] + self.corner.r

    def rolls(self, purpose: str) -> Floats:
        """A number in [0, 1) for each hex, the same in whichever block the hex lies."""
        return hex_rolls(self.seed, purpose, *self.coordinates)

    def around(self, values: Array) -> Array:
        """Each hex's six neighbours' values, stacked. Using it takes a reach of 1."""
        stacked: Any = np.stack([self.toward(values, step) for step in DIRECTIONS])
        return stacked  # type: ignore[no-any-return]

    def toward(self, values: Array, step: HexPos) -> Array:
        """For each hex, the value at that hex plus `step`."""
        flat = values.ravel()
        cut = (step.q * values.shape[1] + step.r) % flat.size
        shifted: Any = np.concatenate([flat[cut:], flat[:cut]]).reshape(values.shape)
        return shifted  # type: ignore[no-any-return]

    def within(self, values: Array, radius: int, pick: np.ufunc = np.maximum) -> Array:
        """The greatest value within a radius of each hex, or what `pick` makes of them. For a mask: whether any.

        A hexagon is a point swept along three directions in turn, and each sweep can double as it goes.
        """
        for direction in DIRECTIONS[::2]:
            swept = 0
            while swept < radius:
                stride = min(swept + 1, radius - swept)
                values = pick(values, self.toward(values, direction * stride))
                swept += stride
        return values

    def hexes(self, where: Mask) -> list[HexPos]:
        qs, rs = (along + start for along, start in zip(np.nonzero(where), self.corner, strict=True))
        return list(map(HexPos._make, zip(qs.tolist(), rs.tolist(), strict=True)))

    def holds(self, pos: HexPos) -> bool:
        across, up = self.shape
        return bool(0 <= pos.q - self.corner.q < across and 0 <= pos.r - self.corner.r < up)
