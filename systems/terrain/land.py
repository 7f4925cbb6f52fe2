"""A block of hexes as arrays, and the ways of looking about in one.
A block of the endless world as arrays: what a generation pass works on."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain, compress
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from components import HexPos, River, Road, Site, States
from components.cell import EMPTY_CELL, Cell, cell_of
from components.errors import suggestion
from components.grid import DIRECTIONS
from components.rules import Rules
from systems.core.randomness import hex_rolls

Floats = NDArray[np.float32]
Ints = NDArray[np.int64]
Indices = NDArray[np.uint8]
Mask = NDArray[np.bool_]
# The endless world is generated, and read back, in blocks of this many hexes a side.
BLOCK_SIZE = 64

Array = TypeVar("Array", bound=NDArray[Any])


class HexBlock:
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


# The components that give a hex words, each with those words.
FEATURES: dict[type, Callable[[Any], tuple[str, ...]]] = {
    Site: lambda site: (site.id,),
    River: lambda _: ("river",),
    Road: lambda _: ("road",),
    States: lambda states: states.ids,
}


class TerrainPalette:
    """Numbers the rules' terrains, so that an array can hold them. The index `none` stands for no tile."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.ids = list(rules.terrain)
        self.index = {terrain: index for index, terrain in enumerate(self.ids)}
        self.none = len(self.ids)
        # Whether two terrains may never touch. The row for `none` bans nothing.
        self.bans = np.zeros((self.none + 1, self.none), bool)
        for terrain, others in rules.bans.items():
            for other in others:
                self.bans[self.index[terrain], self.index[other]] = True
                self.bans[self.index[other], self.index[terrain]] = True

    def matching(self, names: list[str]) -> Mask:
        """For each index, whether its id or one of its tags is among `names`."""
        return np.array([*(rule.matches(key, names) for key, rule in self.rules.terrain.items()), False])

    def in_climate(self, terrain: str, climate: Mapping[str, Floats], shape: tuple[int, ...]) -> Mask:
        holds = np.ones(shape, bool)
        for name, (low, high) in self.rules.terrain[terrain].where.items():
            holds &= (climate[name] >= low) & (climate[name] <= high)
        return holds


@dataclass
class Land(HexBlock):
    """The rim is cut off after each pass, and so is whatever the pass put beyond a finite world."""

    seed: str
    palette: TerrainPalette
    corner: HexPos
    terrain: Indices
    climate: dict[str, Floats]
    attached: dict[type, dict[HexPos, Any]] = field(default_factory=dict)
    # How far the pass that is running said that it would look.
    reach: int = 1

    @property
    def rules(self) -> Rules:
        return self.palette.rules

    @property
    def shape(self) -> tuple[int, ...]:
        return self.terrain.shape

    @property
    def in_world(self) -> Mask:
        """Where the world has a hex. Elsewhere the terrain is `palette.none`."""
        return np.broadcast_to(self.rules.world.holds(*self.coordinates), self.shape)

    def matches(self, *words: str) -> Mask:
        mask: Mask = self.palette.matching(list(words)).take(self.terrain)
        wanted = {word for word in words if word in self.rules.state or word not in self.rules.terrain_words}
        for kind, words_of in FEATURES.items() if wanted else ():
            by_hex = self.attached.get(kind, {})
            mask[self.index(list(compress(by_hex, map(wanted.intersection, map(words_of, by_hex.values())))))] = True
        return mask

    def featured(self) -> tuple[Mask, list[Cell], Ints]:
        """Where hexes have more than a terrain, the cells that occur there, and which of those each has."""
        sorts = np.zeros(self.shape, np.int64)
        for kind, words_of in FEATURES.items():
            if by_hex := self.attached.get(kind):
                # States that have the same words may differ in their timers.
                gists = list(by_hex.values() if kind is States else map(words_of, by_hex.values()))
                numbers = {gist: number for number, gist in enumerate(dict.fromkeys(gists), 1)}
                sorts *= len(numbers) + 1
                sorts[self.index(by_hex)] += list(map(numbers.__getitem__, gists))
        where = sorts > 0
        kinds = sorts[where] * (self.palette.none + 1) + self.terrain[where]
        _, firsts, which = np.unique(kinds, return_index=True, return_inverse=True)
        return where, [self.cell_at(HexPos(*pos)) for pos in (np.argwhere(where)[firsts] + self.corner).tolist()], which

    def index(self, hexes: Collection[HexPos]) -> tuple[Ints, Ints]:
        qs, rs = np.fromiter(chain.from_iterable(hexes), np.int64, 2 * len(hexes)).reshape(-1, 2).T
        return qs - self.corner.q, rs - self.corner.r

    def toward(self, values: Array, step: HexPos) -> Array:
        if not self.reach:
            raise ValueError("This pass looks at other hexes, so add_pass must give it a reach")
        return super().toward(values, step)

    def paint(self, where: Mask, terrain: str) -> None:
        if terrain not in self.palette.index:
            raise ValueError(f'There is no terrain "{terrain}". {suggestion(terrain, self.palette.ids)}')
        self.terrain[self._kept(where)] = self.palette.index[terrain]

    def attach(self, where: Mask, component: object) -> None:
        """Give each of these hexes' tiles a copy of a component, when it grows."""
        self.attached.setdefault(type(component), {}).update(dict.fromkeys(self.hexes(self._kept(where)), component))

    def terrain_at(self, pos: HexPos) -> str:
        """It is empty beyond a finite world."""
        index = self.terrain.item(pos.q - self.corner.q, pos.r - self.corner.r)
        return "" if index == self.palette.none else self.palette.ids[index]

    def cell_at(self, pos: HexPos) -> Cell:
        parts = {kind: by_hex[pos] for kind, by_hex in self.attached.items() if pos in by_hex}
        return cell_of(terrain, parts, grown=False) if (terrain := self.terrain_at(pos)) else EMPTY_CELL

    def components_at(self, pos: HexPos) -> list[object]:
        return [by_hex[pos] for by_hex in self.attached.values() if pos in by_hex]

    def trimmed(self, margin: int) -> "Land":
        if not (margin or self.rules.world.is_finite):
            return self
        return self.part(self.corner + HexPos(margin, margin), *(side - 2 * margin for side in self.shape))

    def part(self, corner: HexPos, across: int, up: int) -> "Land":
        q, r = corner - self.corner
        inner = np.s_[q : q + across, r : r + up]
        land = replace(
            self,
            corner=corner,
            terrain=self.terrain[inner].copy(),
            climate={name: values[inner].copy() for name, values in self.climate.items()},
        )
        if self.rules.world.is_finite:
            land.terrain[~land.in_world] = self.palette.none
        land.attached = {kind: land._held(by_hex) for kind, by_hex in self.attached.items()}
        return land

    def _held(self, by_hex: dict[HexPos, Any]) -> dict[HexPos, Any]:
        qs, rs = self.index(by_hex)
        held = (qs >= 0) & (qs < self.shape[0]) & (rs >= 0) & (rs < self.shape[1])
        held &= self.rules.world.holds(qs + self.corner.q, rs + self.corner.r)
        return dict(compress(by_hex.items(), held.tolist()))

    def _kept(self, where: Mask) -> Mask:
        return where & self.in_world if self.rules.world.is_finite else where
