"""The endless world: the terrain at a hex depends on seed, rules and hex alone."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from components import HexPos
from components.rules import Rules
from systems.core.registries import Passes
from systems.generation.growth import Growth, Indices
from systems.generation.land import Land
from systems.generation.waves import grow_block

_BLOCK = 64
_BLOCKS_KEPT = 256


class EndlessWorld:
    def __init__(self, seed: str, rules: Rules, passes: Passes) -> None:
        self.seed = seed
        self.growth = Growth(rules)
        self._passes = [
            (step.run, step.reach(rules))
            for name, step in passes.by_name.items()
            if name not in rules.generation.skip_passes
        ]
        self._block = lru_cache(_BLOCKS_KEPT)(self._generate_block)

    def generate(self, corner: HexPos, across: int, up: int) -> Land:
        """A block after all passes. It is grown with a margin, of which each pass uses up its reach."""
        margin = sum(reach for _, reach in self._passes)
        padded = corner - HexPos(margin, margin)
        land = grow_block(self.seed, self.growth, padded, across + 2 * margin, up + 2 * margin)
        for run, reach in self._passes:
            land.reach = reach
            run(land)
            land = replace(land.trimmed(reach), reach=1)
        return land

    def land_at(self, pos: HexPos) -> Land:
        """The cached block that holds a hex. It has no climate."""
        # The origin is in the middle of a block, since most games stay near it.
        return self._block((pos.q + _BLOCK // 2) // _BLOCK, (pos.r + _BLOCK // 2) // _BLOCK)

    def terrain_at(self, pos: HexPos) -> str:
        return self.land_at(pos).terrain_at(pos)

    def terrain_block(self, corner: HexPos, across: int, up: int) -> Indices:
        """Any block's terrain, pieced together from the cached ones."""
        first = self.land_at(corner).corner
        q, r = corner - first
        lands = [
            [self.land_at(first + HexPos(dq, dr)).terrain for dr in range(0, r + up, _BLOCK)]
            for dq in range(0, q + across, _BLOCK)
        ]
        return np.block(lands)[q : q + across, r : r + up]

    def _generate_block(self, column: int, row: int) -> Land:
        corner = HexPos(column * _BLOCK - _BLOCK // 2, row * _BLOCK - _BLOCK // 2)
        return replace(self.generate(corner, _BLOCK, _BLOCK), climate={})
