"""Generates the endless world, in which a hex depends only on the world seed, the rules and its coordinates.

Each hex takes its terrain from a neighbour, its parent, yet the result must not depend on the order of exploring. So a
hash assigns each hex to one of nine waves, and the hex's parent is a neighbour from an earlier wave. A hex then depends
on nothing more than eight hexes away, and any block of hexes can be grown by itself with that margin. The generation
passes, which add rivers, sites and roads, run afterwards.

The keys `count` and `connected` cannot be met block by block. A finite world with such a key is generated in one piece.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from itertools import accumulate, groupby, product

import numpy as np

from components import HexPos
from components.features import BirthContext
from components.resources import Seed
from components.rules import Rules
from systems import resource, set_resource
from systems.core.registries import GenerationPasses
from systems.generation.deck import dealt_mask, dealt_terrains
from systems.generation.growth import GrowthModel
from systems.terrain.cell_grid import block_corner, block_key
from systems.terrain.climate import sample_climate
from systems.terrain.land import BLOCK_SIZE, Floats, Indices, Ints, Land, Mask, neighbor_offsets
from systems.terrain.tile_access import UngrownLand

_WAVE_COUNT = 9
# A hex's terrain depends on a neighbour from an earlier wave of growth, which depends on its own neighbour, and so on.
# Such a chain has at most this many steps, so a block needs a margin of this many hexes.
_GROWTH_MARGIN = _WAVE_COUNT - 1
_MAX_CACHED_BLOCKS = 256
# Terrain is cached, as it is before the generation passes, in square patches of _PATCH_SIZE hexes a side. The cache has
# room for the few blocks in use, together with the margins that the passes need round them.
_PATCH_SIZE = 32
_MAX_CACHED_PATCHES = 400


class EndlessWorld:
    """The generator of the endless world for one seed and one set of rules. A game has one as a resource."""

    def __init__(self, seed: str, rules: Rules, passes: GenerationPasses) -> None:
        self.seed = seed
        self.growth = GrowthModel(rules)
        self._passes = [
            (name, generation_pass.run, generation_pass.reach(rules))
            for name, generation_pass in passes.by_name.items()
            if name not in rules.generation.skip_passes
        ]
        self._is_one_piece = bool(rules.whole_world_keys)
        self._patches = _PatchCache(seed, self.growth)
        self._cached_block = lru_cache(_MAX_CACHED_BLOCKS)(self._generate_block)

    def generate(self, corner: HexPos, q_count: int, r_count: int) -> Land:
        """Generates any parallelogram of the world, with its climate and all generation passes."""
        if self._is_one_piece:
            return self._whole_world.part(corner, q_count, r_count)
        return self._grow_and_run_passes(partial(grow_block, self.seed, self.growth), corner, q_count, r_count)

    def check(self) -> None:
        """Raises UserError now, and not when land is first read, if this seed's world cannot meet a `count`."""
        if self._is_one_piece:
            self.land_at(HexPos(0, 0))

    def land_before_passes(self, pos: HexPos) -> dict[str, Land]:
        """Returns the land round a hex as each generation pass found it, keyed by the pass's name. This is slow."""
        snapshots: dict[str, Land] = {}
        block = (block_corner(block_key(pos)), (BLOCK_SIZE, BLOCK_SIZE))
        corner, shape = self.growth.rules.world.box if self._is_one_piece else block
        self._grow_and_run_passes(self._patches.read, corner, *shape, snapshots)
        return snapshots

    def land_at(self, pos: HexPos) -> Land:
        """Returns the cached block of land that holds a hex. To save memory, the block's climate fields are dropped."""
        # The formula of `block_key` is inlined here for speed, because pathfinding calls this for every hex it visits.
        return self._cached_block((pos.q + BLOCK_SIZE // 2) // BLOCK_SIZE, (pos.r + BLOCK_SIZE // 2) // BLOCK_SIZE)

    def _generate_block(self, column: int, row: int) -> Land:
        """Generates one block of land. Near the origin, each block after the first is cut from `_central_blocks`."""
        corner = block_corner((column, row))
        if self._is_one_piece:
            return replace(self.generate(corner, BLOCK_SIZE, BLOCK_SIZE), climate={})
        is_near_origin = max(abs(column), abs(row)) <= 1
        is_first_block = self._cached_block.cache_info().currsize == 0
        if is_near_origin and not is_first_block:
            return self._central_blocks.part(corner, BLOCK_SIZE, BLOCK_SIZE)
        return self._generate_square(corner, BLOCK_SIZE)

    @cached_property
    def _whole_world(self) -> Land:
        """Returns all the land of a finite world, generated in one piece."""
        corner, shape = self.growth.rules.world.box
        return self._grow_and_run_passes(partial(grow_block, self.seed, self.growth), corner, *shape)

    @cached_property
    def _central_blocks(self) -> Land:
        """Returns the 3 by 3 blocks of land round the origin, generated in one piece.

        That takes only as long as generating two blocks separately, and a game that needs a second block near the
        origin soon needs most of the nine.
        """
        return self._generate_square(block_corner((-1, -1)), 3 * BLOCK_SIZE)

    def _generate_square(self, corner: HexPos, side: int) -> Land:
        """Returns finished land of `side` by `side` hexes. Its climate fields are dropped to save memory."""
        return replace(self._grow_and_run_passes(self._patches.read, corner, side, side), climate={})

    def _grow_and_run_passes(
        self,
        grow: Callable[[HexPos, int, int], Land],
        corner: HexPos,
        q_count: int,
        r_count: int,
        snapshots: dict[str, Land] | None = None,
    ) -> Land:
        """Returns a finished block of land: grows its terrain with `grow`, and then runs all generation passes.

        The block starts with a margin round it. After each pass, a border as wide as that pass's reach is cut off,
        because the pass's results are unreliable there. `snapshots` is given a copy of the land before each pass.
        """
        margin = sum(reach for _, _, reach in self._passes)
        land = grow(corner - HexPos(margin, margin), q_count + 2 * margin, r_count + 2 * margin)
        for name, run, reach in self._passes:
            land.reach = reach
            if snapshots is not None:
                snapshots[name] = land.part(land.corner, *land.shape)
            run(land)
            # The reach is reset to 1, because code that reads the finished land may call `Land.toward`, which raises an
            # error while the reach is 0.
            land = replace(land.trimmed(reach), reach=1)
        return land


def grow_block(seed: str, growth: GrowthModel, corner: HexPos, q_count: int, r_count: int) -> Land:
    """Returns the terrain and climate of a block of hexes, before any generation pass has run.

    A hex comes out the same whichever block it is generated in.
    """
    shape = (q_count + 2 * _GROWTH_MARGIN, r_count + 2 * _GROWTH_MARGIN)
    outer_corner = corner - HexPos(_GROWTH_MARGIN, _GROWTH_MARGIN)
    land = Land(seed, growth, outer_corner, np.full(shape, growth.none, np.uint8), {})
    land.climate = sample_climate(seed, growth.rules, *land.coordinates)
    if not growth.rules.world.is_all_dealt:
        _grow_in_waves(land, growth)
    # The deck is laid over the grown land. If tiles grew from dealt ones, they would add to the deck's exact counts.
    if growth.rules.world.deck:
        dealt = dealt_terrains(seed, growth, *land.coordinates)
        land.terrain = np.where(dealt == growth.none, land.terrain, dealt)
    return land.trimmed(_GROWTH_MARGIN)


def trace_birth(seed: str, growth: GrowthModel, pos: HexPos) -> tuple[BirthContext, str]:
    """Recomputes how a hex of the endless world got its terrain, for the overlay that explains a tile.

    Returns the neighbours and the parent that the hex had when it grew, and the terrain that it got.
    """
    # Grow a block of 3 by 3 hexes, which has `pos` in its middle, at the index [1, 1].
    land = grow_block(seed, growth, pos - HexPos(1, 1), 3, 3)
    if dealt_mask(land)[1, 1]:
        return BirthContext((None,) * 6, None), land.terrain_at(pos)
    waves = _birth_waves(land)
    is_older = land.around(waves)[:, 1, 1] < waves[1, 1]
    beside = tuple(
        land.terrain_at(neighbor) if is_older[side] else None for side, neighbor in enumerate(pos.neighbors())
    )
    parent_side = int(_pick_parent_sides(is_older[:, None], land.rolls("parent")[1, 1:2])[0])
    return BirthContext(beside, parent_side if is_older.any() else None), land.terrain_at(pos)


def _grow_in_waves(land: Land, growth: GrowthModel) -> None:
    """Fills `land.terrain` wave by wave. Each hex grows from a random neighbour that an earlier wave has filled."""
    suited = growth.suited(land.climate, land.shape)
    waves = _birth_waves(land).ravel()
    parent_rolls = land.rolls("parent").ravel()
    change_rolls = land.rolls("change").ravel()
    pick_rolls = land.rolls("pick").ravel()
    # `ravel` shares memory with `land.terrain`, so writing to `terrain` fills the land.
    terrain = land.terrain.ravel()
    offsets = np.array(neighbor_offsets(land.shape[1]))[:, None]
    for wave in range(_WAVE_COUNT):
        children = np.flatnonzero(waves == wave)
        neighbors: Indices = terrain.take(children + offsets, mode="wrap")
        parent_sides = _pick_parent_sides(neighbors != growth.none, parent_rolls[children])
        parents = neighbors[parent_sides, np.arange(len(children))]
        fitting = growth.fitting(suited.take(children, axis=0), neighbors)
        terrain[children] = growth.choose(parents, fitting, change_rolls[children], pick_rolls[children])


def _birth_waves(land: Land) -> Indices:
    """Returns, for each hex, the wave (0 to 8) in which it gets its terrain. A hex beyond a finite world gets 9."""
    qs, rs = land.coordinates
    random_third = (land.rolls("wave") * 3).astype(np.uint8)
    # Neighbouring hexes always differ in (q - r) % 3, so two neighbours never grow in the same wave.
    waves = (3 * random_third + (qs - rs) % 3).astype(np.uint8)
    return np.where(land.in_world, waves, np.uint8(_WAVE_COUNT))


def _pick_parent_sides(has_tile: Mask, rolls: Floats) -> Ints:
    """Picks the neighbour from which each hex grows: returns a random side that has a tile, or 0 if no side has one.

    `has_tile` is indexed by [side, hex], and `rolls` has a random number in [0, 1) for each hex.
    """
    running_counts = list(accumulate(has_tile.view(np.uint8)))
    tiles_to_skip = (rolls * running_counts[-1]).astype(np.uint8)
    sides_skipped = np.sum([count <= tiles_to_skip for count in running_counts], axis=0, dtype=np.uint8)
    return np.asarray(sides_skipped % 6, np.int64)


class _PatchCache:
    """A cache of the results of `grow_block`, kept in small square patches of hexes.

    Each block of land is grown with a margin that is wider than the block itself, so nearby blocks share most patches.
    """

    def __init__(self, seed: str, growth: GrowthModel) -> None:
        self._seed = seed
        self._growth = growth
        # Each patch's arrays, keyed by its (column, row): first the terrain, then each climate field. The dict is
        # ordered from the least to the most recently used patch.
        self._patches: dict[tuple[int, int], list[np.ndarray]] = {}

    def read(self, corner: HexPos, q_count: int, r_count: int) -> Land:
        """Returns the same land as `grow_block` would, but assembled from cached patches where possible."""
        columns = range(corner.q // _PATCH_SIZE, (corner.q + q_count - 1) // _PATCH_SIZE + 1)
        rows = range(corner.r // _PATCH_SIZE, (corner.r + r_count - 1) // _PATCH_SIZE + 1)
        self._grow_missing(columns, rows)
        used = {key: self._patches.pop(key) for key in product(columns, rows)}
        self._patches = dict([*self._patches.items(), *used.items()][-_MAX_CACHED_PATCHES:])

        q = corner.q % _PATCH_SIZE
        r = corner.r % _PATCH_SIZE
        field_names = self._growth.rules.field
        arrays = []
        for layer in range(1 + len(field_names)):
            joined = np.block([[used[column, row][layer] for row in rows] for column in columns])
            arrays.append(joined[q : q + q_count, r : r + r_count].copy())
        terrain, *fields = arrays
        return Land(self._seed, self._growth, corner, terrain, dict(zip(field_names, fields, strict=True)))

    def _grow_missing(self, columns: range, rows: range) -> None:
        """Grows the patches in these columns and rows that are not cached yet.

        Adjacent columns that lack the same rows are grown together, because one large area is faster than many small.
        """
        missing_by_column = {column: [row for row in rows if (column, row) not in self._patches] for column in columns}
        for missing_rows, adjacent_columns in groupby(columns, key=missing_by_column.__getitem__):
            if missing_rows:
                self._grow_patches(list(adjacent_columns), range(missing_rows[0], missing_rows[-1] + 1))

    def _grow_patches(self, columns: list[int], rows: range) -> None:
        """Grows a rectangle of patches in one piece, then cuts it into single patches and caches them."""
        corner = HexPos(columns[0], rows[0]) * _PATCH_SIZE
        land = grow_block(self._seed, self._growth, corner, len(columns) * _PATCH_SIZE, len(rows) * _PATCH_SIZE)
        layers: list[np.ndarray] = [land.terrain, *(land.climate[name] for name in self._growth.rules.field)]
        for column, row in product(columns, rows):
            q, r = HexPos(column, row) * _PATCH_SIZE - corner
            self._patches[column, row] = [layer[q : q + _PATCH_SIZE, r : r + _PATCH_SIZE].copy() for layer in layers]


def activate_rules(new_rules: Rules) -> None:
    """Makes these the game's rules, and gives the game a new endless world that follows them."""
    world = EndlessWorld(resource(Seed).text, new_rules, resource(GenerationPasses))
    set_resource(new_rules)
    set_resource(world)
    set_resource(UngrownLand(world.land_at))
