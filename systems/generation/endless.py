"""The endless world: the terrain at a hex depends on seed, rules and hex alone."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, lru_cache, partial

from components import HexPos
from components.rules import Rules
from systems.core.registries import Passes
from systems.generation.growth import Growth
from systems.generation.patches import GrownPatches
from systems.generation.waves import grow_block
from systems.terrain.block import BLOCK
from systems.terrain.land import Land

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
        self._grown = GrownPatches(seed, self.growth)
        self._block = lru_cache(_BLOCKS_KEPT)(self._generate_block)

    def generate(self, corner: HexPos, across: int, up: int) -> Land:
        """A block after all passes. It is grown with a margin, of which each pass uses up its reach."""
        return self._after_passes(partial(grow_block, self.seed, self.growth), corner, across, up)

    def land_at(self, pos: HexPos) -> Land:
        """The cached block that holds a hex. It has no climate."""
        # The origin is in the middle of a block, since most games stay near it.
        return self._block((pos.q + BLOCK // 2) // BLOCK, (pos.r + BLOCK // 2) // BLOCK)

    def _generate_block(self, column: int, row: int) -> Land:
        corner = HexPos(column * BLOCK - BLOCK // 2, row * BLOCK - BLOCK // 2)
        if max(abs(column), abs(row)) <= 1 and self._block.cache_info().currsize:
            return self._heartland.part(corner, BLOCK, BLOCK)
        return self._grown_block(corner, BLOCK)

    @cached_property
    def _heartland(self) -> Land:
        """A game that needs a second block near the origin soon needs most, and nine together cost as much as two."""
        return self._grown_block(HexPos(-1, -1) * (3 * BLOCK // 2), 3 * BLOCK)

    def _grown_block(self, corner: HexPos, side: int) -> Land:
        return replace(self._after_passes(self._grown.read, corner, side, side), climate={})

    def _after_passes(self, grow: Callable[[HexPos, int, int], Land], corner: HexPos, across: int, up: int) -> Land:
        margin = sum(reach for _, reach in self._passes)
        land = grow(corner - HexPos(margin, margin), across + 2 * margin, up + 2 * margin)
        for run, reach in self._passes:
            land.reach = reach
            run(land)
            land = replace(land.trimmed(reach), reach=1)
        return land
