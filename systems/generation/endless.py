"""The order-free driver: every hex is born in one of nine waves, from a neighbour of an earlier one.
Keeps the terrain pass's work. A block's margin is wider than the block, so neighbours share most of it.
The endless world: the terrain at a hex depends on seed, rules and hex alone.
Puts rules in force."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from itertools import accumulate, groupby, product

import esper
import numpy as np

from components import HexPos, RulesChanged, Sprite
from components.features import BirthContext
from components.grid import DIRECTIONS
from components.messages import ReloadRules
from components.resources import Seed
from components.rules import Rules
from systems import emit, inbox, resource, rules, set_resource
from systems.core.registries import GenerationPasses
from systems.core.tiles import Tiles, default_sprite
from systems.generation.growth import GrowthModel
from systems.terrain.climate import sample_climate
from systems.terrain.land import BLOCK_SIZE, Floats, Indices, Ints, Land, Mask
from systems.terrain.queries import UngrownLand

WAVES = 9
# A chain of parents is one step shorter than there are waves.
REACH = WAVES - 1


def grow_block(seed: str, growth: GrowthModel, corner: HexPos, across: int, up: int) -> Land:
    """The terrain pass. A hex comes out the same in any block that holds it."""
    shape = (across + 2 * REACH, up + 2 * REACH)
    land = Land(seed, growth, corner - HexPos(REACH, REACH), np.full(shape, growth.none, np.uint8), {})
    land.climate = sample_climate(seed, growth.rules, *land.coordinates)
    if deck := growth.deck(seed):
        land.terrain = deck.at(*land.coordinates)
        return land.trimmed(REACH)
    suited = growth.suited(land.climate, shape)
    waves = _waves(land).ravel()
    parent_rolls, change_rolls, pick_rolls = (land.rolls(name).ravel() for name in ("parent", "change", "pick"))
    terrain = land.terrain.ravel()
    steps = np.array([[step.q * shape[1] + step.r] for step in DIRECTIONS])
    for wave in range(WAVES):
        born = np.flatnonzero(waves == wave)
        neighbors: Indices = terrain.take(born + steps, mode="wrap")
        sides = pick_sides(neighbors != growth.none, parent_rolls[born])
        parents = neighbors[sides, np.arange(len(born))]
        fitting = growth.fitting(suited.take(born, axis=0), neighbors)
        terrain[born] = growth.choose(parents, fitting, change_rolls[born], pick_rolls[born])
    return land.trimmed(REACH)


def pick_sides(standing: Mask, rolls: Floats) -> Ints:
    """For each hex, one of the sides on which a tile stands (0 if there is none). `standing` is (6, hexes)."""
    counted = list(accumulate(standing.view(np.uint8)))
    place = (rolls * counted[-1]).astype(np.uint8)
    passed = np.sum([count <= place for count in counted], axis=0, dtype=np.uint8)
    return np.asarray(passed % 6, np.int64)


def trace_birth(seed: str, growth: GrowthModel, pos: HexPos) -> tuple[BirthContext, str]:
    """How the terrain pass came to a hex, and what it chose."""
    land = grow_block(seed, growth, pos - HexPos(1, 1), 3, 3)
    if growth.rules.world.deck:
        return BirthContext((None,) * 6, None), land.terrain_at(pos)
    waves = _waves(land)
    earlier = land.around(waves)[:, 1, 1] < waves[1, 1]
    beside = tuple(
        land.terrain_at(near) if stood else None for near, stood in zip(pos.neighbors(), earlier, strict=True)
    )
    side = int(pick_sides(earlier[:, None], land.rolls("parent")[1, 1:2])[0])
    return BirthContext(beside, side if earlier.any() else None), land.terrain_at(pos)


def _waves(land: Land) -> Indices:
    """Neighbours differ in (q - r) % 3, so they never share a wave. Beyond a finite world, no wave comes."""
    qs, rs = land.coordinates
    waves = (3 * (land.rolls("wave") * 3).astype(np.uint8) + (qs - rs) % 3).astype(np.uint8)
    return np.where(land.in_world, waves, np.uint8(WAVES))


_SIDE = 32
# Enough for the margins of the few blocks that a game is asking about at any time.
_KEPT = 400

PatchKey = tuple[int, int]


class GrownPatches:
    def __init__(self, seed: str, growth: GrowthModel) -> None:
        self._seed, self._growth = seed, growth
        # The terrain, and then each field. Those that were read last come last.
        self._patches: dict[PatchKey, list[np.ndarray]] = {}

    def read(self, corner: HexPos, across: int, up: int) -> Land:
        """What `grow_block` would give."""
        columns = range(corner.q // _SIDE, (corner.q + across - 1) // _SIDE + 1)
        rows = range(corner.r // _SIDE, (corner.r + up - 1) // _SIDE + 1)
        self._grow_missing(columns, rows)
        wanted = {key: self._patches.pop(key) for key in product(columns, rows)}
        self._patches = dict([*self._patches.items(), *wanted.items()][-_KEPT:])
        q, r = corner.q % _SIDE, corner.r % _SIDE
        terrain, *fields = (
            np.block([[wanted[column, row][layer] for row in rows] for column in columns])[
                q : q + across, r : r + up
            ].copy()
            for layer in range(1 + len(self._growth.rules.field))
        )
        return Land(self._seed, self._growth, corner, terrain, dict(zip(self._growth.rules.field, fields, strict=True)))

    def _grow_missing(self, columns: range, rows: range) -> None:
        """A few large blocks grow far sooner than many small ones, so columns that lack the same rows go together."""
        lacking = {column: [row for row in rows if (column, row) not in self._patches] for column in columns}
        for missing, alike in groupby(columns, key=lacking.__getitem__):
            if missing:
                self._grow(list(alike), range(missing[0], missing[-1] + 1))

    def _grow(self, columns: list[int], rows: range) -> None:
        corner = HexPos(columns[0], rows[0]) * _SIDE
        land = grow_block(self._seed, self._growth, corner, len(columns) * _SIDE, len(rows) * _SIDE)
        layers: list[np.ndarray] = [land.terrain, *(land.climate[name] for name in self._growth.rules.field)]
        for column, row in product(columns, rows):
            q, r = HexPos(column, row) * _SIDE - corner
            self._patches[column, row] = [layer[q : q + _SIDE, r : r + _SIDE].copy() for layer in layers]


_BLOCKS_KEPT = 256


class EndlessWorld:
    def __init__(self, seed: str, rules: Rules, passes: GenerationPasses) -> None:
        self.seed = seed
        self.growth = GrowthModel(rules)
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
        return self._block((pos.q + BLOCK_SIZE // 2) // BLOCK_SIZE, (pos.r + BLOCK_SIZE // 2) // BLOCK_SIZE)

    def _generate_block(self, column: int, row: int) -> Land:
        corner = HexPos(column * BLOCK_SIZE - BLOCK_SIZE // 2, row * BLOCK_SIZE - BLOCK_SIZE // 2)
        if max(abs(column), abs(row)) <= 1 and self._block.cache_info().currsize:
            return self._heartland.part(corner, BLOCK_SIZE, BLOCK_SIZE)
        return self._grown_block(corner, BLOCK_SIZE)

    @cached_property
    def _heartland(self) -> Land:
        """A game that needs a second block near the origin soon needs most, and nine together cost as much as two."""
        return self._grown_block(HexPos(-1, -1) * (3 * BLOCK_SIZE // 2), 3 * BLOCK_SIZE)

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


def activate_rules(new_rules: Rules) -> None:
    world = EndlessWorld(resource(Seed).text, new_rules, resource(GenerationPasses))
    for value in (new_rules, world, UngrownLand(world.land_at)):
        set_resource(value)


class RulesSystem(esper.Processor):
    """Reads ReloadRules. Writes the rules, the Sprites that they changed, and RulesChanged."""

    def process(self, dt: float) -> None:
        for reload in inbox(ReloadRules):
            old_sprites = _default_sprites()
            activate_rules(rules().followed_by(reload.document))
            new_sprites = _default_sprites()
            _refresh_sprites({terrain for terrain, sprite in old_sprites.items() if sprite != new_sprites[terrain]})
            emit(RulesChanged())


def _default_sprites() -> dict[str, Sprite]:
    return {terrain: default_sprite(terrain) for terrain in (*rules().terrain, *rules().terrain.retired)}


def _refresh_sprites(terrains: set[str]) -> None:
    tiles = resource(Tiles)
    for pos, tile in tiles.at.items() if terrains else ():
        if tiles.terrains[pos].id in terrains and tile not in tiles.with_own_sprite:
            tiles.set_sprite(tile, None)
