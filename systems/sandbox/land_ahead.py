"""Generates the world view's land in large pieces, on another thread, before the camera needs its tiles."""

from collections.abc import Collection
from concurrent.futures import Future, ThreadPoolExecutor

from components import HexPos
from systems.generation.endless import EndlessWorld
from systems.terrain.cell_grid import BlockKey, block_corner, block_key
from systems.terrain.land import BLOCK_SIZE, Land

_Blocks = dict[BlockKey, Land]


class LandAhead:
    """A resource that keeps the generated blocks of land on and round the world view's tiles.

    The generation passes need a margin that is wider than a block, so generating a whole view in one piece is several
    times as fast as asking the `EndlessWorld` for each block. A hex comes out the same either way.
    """

    def __init__(self, world: EndlessWorld) -> None:
        self._world = world
        self._blocks: _Blocks = {}
        self._generator = ThreadPoolExecutor(1)
        self._pending: Future[_Blocks] | None = None

    def __contains__(self, key: BlockKey) -> bool:
        return key in self._blocks

    def __len__(self) -> int:
        return len(self._blocks)

    def land_at(self, pos: HexPos) -> Land:
        """Returns the block of land that holds a hex, and generates that block first if it is missing."""
        key = block_key(pos)
        if key not in self._blocks:
            self.generate_now([key])
        return self._blocks[key]

    def generate_now(self, keys: Collection[BlockKey]) -> None:
        """Generates whichever of these blocks are missing."""
        if self._missing(keys):
            self._collect()
            self._blocks |= self._generate(self._missing(keys))

    def generate_soon(self, keys: Collection[BlockKey]) -> bool:
        """Has the other thread generate the missing blocks. Call this again until it returns True: none is missing."""
        if self._pending and self._pending.done():
            self._collect()
        missing = self._missing(keys)
        if missing and not self._pending:
            self._pending = self._generator.submit(self._generate, missing)
        return not missing

    def keep_only(self, keys: Collection[BlockKey]) -> None:
        self._blocks = {key: land for key, land in self._blocks.items() if key in keys}

    def _missing(self, keys: Collection[BlockKey]) -> list[BlockKey]:
        return [key for key in keys if key not in self._blocks]

    def _collect(self) -> None:
        """Waits for the other thread, if it is at work, and takes its blocks. Any error that it met is raised here."""
        pending = self._pending
        self._pending = None
        if pending:
            self._blocks |= pending.result()

    def _generate(self, keys: list[BlockKey]) -> _Blocks:
        """Generates the parallelogram that holds all these blocks, and cuts the blocks out of it."""
        if not keys:
            return {}
        columns, rows = zip(*keys, strict=True)
        corner = block_corner((min(columns), min(rows)))
        q_count = (max(columns) - min(columns) + 1) * BLOCK_SIZE
        r_count = (max(rows) - min(rows) + 1) * BLOCK_SIZE
        land = self._world.generate(corner, q_count, r_count)
        # The climate is dropped to save memory, as in the blocks of the EndlessWorld.
        land.climate = {}
        return {key: land.part(block_corner(key), BLOCK_SIZE, BLOCK_SIZE) for key in keys}
