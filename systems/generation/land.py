"""A block of the endless world as arrays: what a generation pass works on."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from components import HexPos, River, Road, Site, States
from components.errors import suggestion
from components.rules import Rules
from components.world.cell import Cell
from systems.core.tiles import cell_of
from systems.generation.block import Array, Block
from systems.generation.climate import Floats
from systems.generation.growth import Growth, Indices, Mask

# The components that give a hex words.
FEATURES = (Site, River, Road, States)


@dataclass
class Land(Block):
    """The rim is cut off after each pass."""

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
    def shape(self) -> tuple[int, ...]:
        return self.terrain.shape

    def matches(self, *words: str) -> Mask:
        mask: Mask = self.growth.matching(list(words))[self.terrain]
        if any(word in self.rules.state or word not in self.rules.terrain_words for word in words):
            for cell, hexes in self.featured().items():
                if not cell.words(self.rules).isdisjoint(words):
                    mask[self.index(hexes)] = True
        return mask

    def featured(self) -> dict[Cell, list[HexPos]]:
        """The hexes that have more than a terrain."""
        found: dict[Cell, list[HexPos]] = {}
        for pos in {pos for kind in FEATURES for pos in self.attached.get(kind, ())}:
            found.setdefault(self.cell_at(pos), []).append(pos)
        return found

    def index(self, hexes: list[HexPos]) -> tuple[list[int], list[int]]:
        return [pos.q - self.corner.q for pos in hexes], [pos.r - self.corner.r for pos in hexes]

    def toward(self, values: Array, step: HexPos) -> Array:
        if not self.reach:
            raise ValueError("This pass looks at other hexes, so add_pass must give it a reach")
        return super().toward(values, step)

    def paint(self, where: Mask, terrain: str) -> None:
        if terrain not in self.growth.index:
            raise ValueError(f'There is no terrain "{terrain}". {suggestion(terrain, self.growth.ids)}')
        self.terrain[where] = self.growth.index[terrain]

    def attach(self, where: Mask, component: object) -> None:
        """Give each of these hexes' tiles a copy of a component, when it grows."""
        self.attached.setdefault(type(component), {}).update(dict.fromkeys(self.hexes(where), component))

    def terrain_at(self, pos: HexPos) -> str:
        return self.growth.ids[self.terrain.item(pos.q - self.corner.q, pos.r - self.corner.r)]

    def cell_at(self, pos: HexPos) -> Cell:
        parts = {kind: by_hex[pos] for kind, by_hex in self.attached.items() if pos in by_hex}
        return cell_of(self.terrain_at(pos), parts, grown=False)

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
