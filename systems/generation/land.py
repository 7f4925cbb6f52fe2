"""A block of the endless world as arrays: what a generation pass works on."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from components import HexPos, River, Road, Site, States
from components.errors import suggestion
from components.rules import Rules
from components.world.cell import NOTHING, Cell
from systems.core.tiles import cell_of
from systems.generation.block import Array, Block
from systems.generation.climate import Floats
from systems.generation.growth import Growth, Indices, Mask

# The components that give a hex words, each with those words.
FEATURES: dict[type, Callable[[Any], tuple[str, ...]]] = {
    Site: lambda site: (site.id,),
    River: lambda _: ("river",),
    Road: lambda _: ("road",),
    States: lambda states: states.ids,
}


@dataclass
class Land(Block):
    """The rim is cut off after each pass, and so is whatever the pass put beyond a finite world."""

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

    @property
    def in_world(self) -> Mask:
        """Where the world has a hex. Elsewhere the terrain is `growth.none`."""
        return np.broadcast_to(self.rules.world.holds(*self.coordinates), self.shape)

    def matches(self, *words: str) -> Mask:
        mask: Mask = self.growth.matching(list(words))[self.terrain]
        wanted = {word for word in words if word in self.rules.state or word not in self.rules.terrain_words}
        for kind, words_of in FEATURES.items() if wanted else ():
            hexes = [pos for pos, part in self.attached.get(kind, {}).items() if not wanted.isdisjoint(words_of(part))]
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
        self.terrain[self._kept(where)] = self.growth.index[terrain]

    def attach(self, where: Mask, component: object) -> None:
        """Give each of these hexes' tiles a copy of a component, when it grows."""
        self.attached.setdefault(type(component), {}).update(dict.fromkeys(self.hexes(self._kept(where)), component))

    def terrain_at(self, pos: HexPos) -> str:
        """It is empty beyond a finite world."""
        index = self.terrain.item(pos.q - self.corner.q, pos.r - self.corner.r)
        return "" if index == self.growth.none else self.growth.ids[index]

    def cell_at(self, pos: HexPos) -> Cell:
        parts = {kind: by_hex[pos] for kind, by_hex in self.attached.items() if pos in by_hex}
        return cell_of(terrain, parts, grown=False) if (terrain := self.terrain_at(pos)) else NOTHING

    def components_at(self, pos: HexPos) -> list[object]:
        return [by_hex[pos] for by_hex in self.attached.values() if pos in by_hex]

    def trimmed(self, margin: int) -> "Land":
        if not (margin or self.rules.world.is_finite):
            return self
        inner = np.s_[margin : self.shape[0] - margin, margin : self.shape[1] - margin]
        land = replace(
            self,
            corner=self.corner + HexPos(margin, margin),
            terrain=self.terrain[inner].copy(),
            climate={name: values[inner].copy() for name, values in self.climate.items()},
        )
        inside = land.in_world
        if self.rules.world.is_finite:
            land.terrain[~inside] = self.growth.none
        (left, bottom), (across, up) = land.corner, land.shape
        land.attached = {
            kind: {
                pos: component
                for pos, component in by_hex.items()
                if 0 <= (q := pos.q - left) < across and 0 <= (r := pos.r - bottom) < up and inside[q, r]
            }
            for kind, by_hex in self.attached.items()
        }
        return land

    def _kept(self, where: Mask) -> Mask:
        return where & self.in_world if self.rules.world.is_finite else where
