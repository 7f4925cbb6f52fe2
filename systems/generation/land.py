"""A block of the endless world as arrays: what a generation pass works on."""

from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from components import HexPos
from components.errors import suggestion
from components.grid import DIRECTIONS
from components.rules import Rules
from systems.core.chance import hex_rolls
from systems.generation.climate import Floats, Ints
from systems.generation.growth import Growth, Indices, Mask

Array = TypeVar("Array", bound=NDArray[Any])


@dataclass
class Land:
    """Every array is indexed [q - corner.q, r - corner.r]. The rim is cut off after each pass."""

    seed: str
    growth: Growth
    corner: HexPos
    terrain: Indices
    climate: dict[str, Floats]
    attached: dict[type, dict[HexPos, Any]] = field(default_factory=dict)
    # How far the pass that is running said that it would look.
    reach: int = 1

    @property
    def rules(self) -> Rules:
        return self.growth.rules

    @property
    def coordinates(self) -> tuple[Ints, Ints]:
        """(qs, rs), as a column and a row that broadcast to the block."""
        across, up = self.terrain.shape
        return np.arange(across)[:, None] + self.corner.q, np.arange(up)[None, :] + self.corner.r

    def rolls(self, purpose: str) -> Floats:
        """A number in [0, 1) for each hex, the same in whichever block the hex lies."""
        return hex_rolls(self.seed, purpose, *self.coordinates)

    def matches(self, *names: str) -> Mask:
        """Where the terrain has one of these ids or tags."""
        return self.growth.matching(list(names))[self.terrain]

    def around(self, values: Array) -> Array:
        """Each hex's six neighbours' values, stacked. Using it takes a reach of 1."""
        stacked: Any = np.stack([self.toward(values, step) for step in DIRECTIONS])
        return stacked  # type: ignore[no-any-return]

    def toward(self, values: Array, step: HexPos) -> Array:
        """For each hex, the value at that hex plus `step`."""
        if not self.reach:
            raise ValueError("This pass looks at other hexes, so add_pass must give it a reach")
        shifted: Any = np.roll(values, (-step.q, -step.r), axis=(0, 1))
        return shifted  # type: ignore[no-any-return]

    def paint(self, where: Mask, terrain: str) -> None:
        if terrain not in self.growth.index:
            raise ValueError(f'There is no terrain "{terrain}". {suggestion(terrain, self.growth.ids)}')
        self.terrain[where] = self.growth.index[terrain]

    def attach(self, where: Mask, component: object) -> None:
        """Give each of these hexes' tiles a copy of a component, when it grows."""
        self.attached.setdefault(type(component), {}).update(dict.fromkeys(self.hexes(where), component))

    def hexes(self, where: Mask) -> list[HexPos]:
        return [HexPos(q, r) for q, r in (np.argwhere(where) + self.corner).tolist()]

    def holds(self, pos: HexPos) -> bool:
        across, up = self.terrain.shape
        return bool(0 <= pos.q - self.corner.q < across and 0 <= pos.r - self.corner.r < up)

    def terrain_at(self, pos: HexPos) -> str:
        return self.growth.ids[self.terrain.item(pos.q - self.corner.q, pos.r - self.corner.r)]

    def components_at(self, pos: HexPos) -> list[object]:
        return [by_hex[pos] for by_hex in self.attached.values() if pos in by_hex]

    def trimmed(self, margin: int) -> "Land":
        if not margin:
            return self
        inner = np.s_[margin:-margin, margin:-margin]
        land = replace(
            self,
            corner=self.corner + HexPos(margin, margin),
            terrain=self.terrain[inner].copy(),
            climate={name: values[inner].copy() for name, values in self.climate.items()},
        )
        land.attached = {
            kind: {pos: component for pos, component in by_hex.items() if land.holds(pos)}
            for kind, by_hex in self.attached.items()
        }
        return land
