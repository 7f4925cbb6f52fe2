"""Blocks of hexes as numpy arrays.

`HexBlock` has the methods for reading a block. Its subclass `Land` is what generation passes change.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, compress
from typing import Any, NamedTuple, TypeVar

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
# An array of terrains, each stored as its index in a TerrainPalette.
Indices = NDArray[np.uint8]
Mask = NDArray[np.bool_]
Array = TypeVar("Array", bound=NDArray[Any])

# The endless world is generated and stored in blocks of this many hexes a side.
BLOCK_SIZE = 64
# For each class of component, a function that returns the names that a rule's conditions (`on`, `beside`, `near`...)
# can use to match a tile with that component.
_FEATURE_WORDS: dict[type, Callable[[Any], tuple[str, ...]]] = {
    Site: lambda site: (site.id,),
    River: lambda _: ("river",),
    Road: lambda _: ("road",),
    States: lambda states: states.ids,
}


class HexBlock:
    """A parallelogram of hexes as numpy arrays, with the methods for reading it that `Land` and `LandSnapshot` share.

    Every array has one item for each hex, at the index `[q - corner.q, r - corner.r]`. A *mask* is such an array of
    booleans. The methods that look at neighbouring hexes wrap round at the block's border, so their results are wrong
    near the border.
    """

    seed: str
    """The game's seed."""
    corner: HexPos
    """The hex at the index `[0, 0]`, which has the lowest q and r."""
    climate: Mapping[str, Floats]
    """The values of each climate `[field]` of the rules, as in `land.climate["moisture"]`."""

    @property
    def rules(self) -> Rules:
        """Returns the rules that this land belongs to."""
        raise NotImplementedError

    @property
    def shape(self) -> tuple[int, ...]:
        """Returns the number of hexes along q and along r, which is the shape of every array."""
        raise NotImplementedError

    def matches(self, *words: str) -> Mask:
        """Returns a mask of the hexes that match any of `words`, as in `land.matches("forest", "river")`.

        A word may be a terrain's id or tag, the id of a site or of a tile state, `"river"` or `"road"`.
        """
        raise NotImplementedError

    @property
    def coordinates(self) -> tuple[Ints, Ints]:
        """Returns the hexes' q coordinates as a column and their r coordinates as a row, which broadcast together."""
        q_count, r_count = self.shape
        return np.arange(q_count)[:, None] + self.corner.q, np.arange(r_count)[None, :] + self.corner.r

    def rolls(self, purpose: str) -> Floats:
        """Returns a random number in [0, 1) for each hex, which depends only on the seed, `purpose` and the hex."""
        return hex_rolls(self.seed, purpose, *self.coordinates)

    def around(self, values: Array) -> Array:
        """Returns six arrays, stacked along a new first axis, with the values of each hex's six neighbours.

        `land.around(mask).any(axis=0)` marks the hexes beside the mask. This looks one hex away, so a generation pass
        must add 1 to its `reach` for each call that builds on the result of another.
        """
        stacked: Any = np.stack([self.toward(values, step) for step in DIRECTIONS])
        return stacked  # type: ignore[no-any-return]

    def toward(self, values: Array, step: HexPos) -> Array:
        """Returns an array that holds, at each hex `pos`, the item of `values` at `pos + step`.

        A generation pass that calls this must include the length of `step` in its `reach`.
        """
        flat = values.ravel()
        offset = (step.q * values.shape[1] + step.r) % flat.size
        shifted: Any = np.concatenate([flat[offset:], flat[:offset]]).reshape(values.shape)
        return shifted  # type: ignore[no-any-return]

    def within(self, values: Array, radius: int, pick: np.ufunc = np.maximum) -> Array:
        """Returns, for each hex, the greatest of `values` within `radius` hexes. Pass `pick=np.minimum` for the least.

        Given a mask, this marks every hex within `radius` of the mask. A generation pass that calls this must include
        `radius` in its `reach`.
        """
        # Sliding a point `radius` steps along each of three directions in turn covers a whole hexagon. Each slide is
        # made in strides that double in length, so it needs only about log2(radius) array operations.
        for direction in DIRECTIONS[::2]:
            swept = 0
            while swept < radius:
                stride = min(swept + 1, radius - swept)
                values = pick(values, self.toward(values, direction * stride))
                swept += stride
        return values

    def interior(self, margin: int) -> Mask:
        """Returns a mask of the whole block except for its outermost `margin` rows and columns."""
        q_count, r_count = self.shape
        mask = np.zeros(self.shape, bool)
        mask[margin : q_count - margin, margin : r_count - margin] = True
        return mask

    def hexes(self, where: Mask) -> list[HexPos]:
        """Returns the hexes of a mask as a list, sorted by q and then by r."""
        q_indices, r_indices = np.nonzero(where)
        qs = (q_indices + self.corner.q).tolist()
        rs = (r_indices + self.corner.r).tolist()
        return list(map(HexPos._make, zip(qs, rs, strict=True)))

    def holds(self, pos: HexPos) -> bool:
        """Returns whether a hex lies in this block."""
        q_count, r_count = self.shape
        return bool(0 <= pos.q - self.corner.q < q_count and 0 <= pos.r - self.corner.r < r_count)


class TerrainPalette:
    """A numbering of the rules' terrains, so that arrays can hold them. The extra index `none` stands for no tile."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.ids = list(rules.terrain)
        self.index = {terrain: index for index, terrain in enumerate(self.ids)}
        self.none = len(self.ids)
        # `bans[a, b]` is True if the terrains a and b may never touch. The row for `none` is all False.
        self.bans = np.zeros((self.none + 1, self.none), bool)
        for terrain, others in rules.bans.items():
            for other in others:
                self.bans[self.index[terrain], self.index[other]] = True
                self.bans[self.index[other], self.index[terrain]] = True

    def matching(self, names: list[str]) -> Mask:
        """Returns, for each terrain index, whether the terrain's id or one of its tags is among `names`."""
        return np.array([*(rule.matches(terrain, names) for terrain, rule in self.rules.terrain.items()), False])


class FeatureCells(NamedTuple):
    """The hexes of a `Land` that have a site, a river, a road or a tile state, with the `Cell` of each."""

    where: Mask
    # The distinct cells that those hexes have, without duplicates.
    cells: list[Cell]
    # For each hex in `where`, the index of its cell in `cells`.
    cell_indices: Ints


@dataclass
class Land(HexBlock):
    """A block of the endless world while it is being generated. Every generation pass gets one to change.

        def scatter_ore(land: Land) -> None:
            beside_peaks = land.around(land.matches("peak")).any(axis=0)  # looks one hex away
            veins = land.matches("hills") & beside_peaks & (land.rolls("ore") < 0.3)
            land.paint(veins, "badlands")
            land.attach(veins, Ore(3))

        app.add_pass("ore", scatter_ore, reach=1)  # in build

    Read the land with the methods of `HexBlock`, and change it with `paint` and `attach`. After each pass, a border as
    wide as the pass's `reach` is cut off the block, because the results there are unreliable. Anything that the pass
    has put beyond the rim of a finite world is discarded too.

    No tiles exist for a `Land` yet. To read the tiles of a running game as arrays, use `read_land`.
    """

    seed: str
    palette: TerrainPalette
    """The numbering of terrains: `palette.ids[index]` is a terrain's id, and `palette.none` stands for no tile."""
    corner: HexPos
    terrain: Indices
    """Each hex's terrain, as an index into `palette.ids`."""
    climate: dict[str, Floats]
    attached: dict[type, dict[HexPos, Any]] = field(default_factory=dict)
    """The components that the tiles will get, by class and then by hex, as in `land.attached[Site][pos]`."""
    reach: int = 1
    """How many hexes away the running generation pass may look, as it declared in `App.add_pass`."""

    @property
    def rules(self) -> Rules:
        """Returns the rules by which this land is generated."""
        return self.palette.rules

    @property
    def shape(self) -> tuple[int, ...]:
        """Returns the number of hexes along q and along r, which is the shape of every array."""
        return self.terrain.shape

    @property
    def in_world(self) -> Mask:
        """Returns a mask of the hexes that belong to the world. On all other hexes, the terrain is `palette.none`."""
        return np.broadcast_to(self.rules.world.holds(*self.coordinates), self.shape)

    def matches(self, *words: str) -> Mask:
        """Returns a mask of the hexes that match any of `words`: terrain ids, tags, sites, states, "river", "road"."""
        mask: Mask = self.palette.matching(list(words)).take(self.terrain)
        # A name that is both a terrain id or tag and a site id, "river" or "road" matches only the terrain.
        feature_words = {word for word in words if word in self.rules.state or word not in self.rules.terrain_words}
        if feature_words:
            for kind, words_of in _FEATURE_WORDS.items():
                features = self.attached.get(kind, {})
                is_match = map(feature_words.intersection, map(words_of, features.values()))
                mask[self.indices_of(list(compress(features, is_match)))] = True
        return mask

    def toward(self, values: Array, step: HexPos) -> Array:
        """Returns an array that holds, at each hex `pos`, the item of `values` at `pos + step`.

        Raises a `ValueError` if the running generation pass was added with a `reach` of 0, so may not look at other
        hexes.
        """
        if not self.reach:
            raise ValueError("This pass looks at other hexes, so add_pass must give it a reach")
        return super().toward(values, step)

    def paint(self, where: Mask, terrain: str) -> None:
        """Sets the terrain of the hexes in a mask. `terrain` is the id of a `[terrain]` entry."""
        if terrain not in self.palette.index:
            raise ValueError(f'There is no terrain "{terrain}". {suggestion(terrain, self.palette.ids)}')
        self.terrain[self._limited_to_world(where)] = self.palette.index[terrain]

    def attach(self, where: Mask, component: object) -> None:
        """Gives a copy of `component` to the tile of each hex in a mask, when that tile grows."""
        hexes = self.hexes(self._limited_to_world(where))
        self.attached.setdefault(type(component), {}).update(dict.fromkeys(hexes, component))

    def terrain_at(self, pos: HexPos) -> str:
        """Returns the id of a hex's terrain, or `""` beyond the rim of a finite world."""
        index = self.terrain.item(pos.q - self.corner.q, pos.r - self.corner.r)
        return "" if index == self.palette.none else self.palette.ids[index]

    def cell_at(self, pos: HexPos) -> Cell:
        """Returns a hex's terrain, site, river, road and tile states as one `Cell`."""
        terrain = self.terrain_at(pos)
        if not terrain:
            return EMPTY_CELL
        components = {kind: by_hex[pos] for kind, by_hex in self.attached.items() if pos in by_hex}
        return cell_of(terrain, components, grown=False)

    def components_at(self, pos: HexPos) -> list[object]:
        """Returns the components that generation passes have attached to a hex, which its tile will get."""
        return [by_hex[pos] for by_hex in self.attached.values() if pos in by_hex]

    def indices_of(self, hexes: Collection[HexPos]) -> tuple[Ints, Ints]:
        """Returns an index that selects these hexes in any of the arrays: `land.terrain[land.indices_of(hexes)]`."""
        qs, rs = coordinate_arrays(hexes)
        return qs - self.corner.q, rs - self.corner.r

    def trimmed(self, margin: int) -> "Land":
        """For the engine's own use. Returns the block without its outermost `margin` rows and columns.

        As in `part`, hexes beyond a finite world are emptied.
        """
        if not (margin or self.rules.world.is_finite):
            return self
        q_count, r_count = self.shape
        return self.part(self.corner + HexPos(margin, margin), q_count - 2 * margin, r_count - 2 * margin)

    def part(self, corner: HexPos, q_count: int, r_count: int) -> "Land":
        """For the engine's own use. Returns a copy of any part. Hexes beyond this block or the world are empty."""
        q, r = corner - self.corner

        def cut(values: Array, beyond: int) -> Array:
            overlap = values[max(0, q) : max(0, q + q_count), max(0, r) : max(0, r + r_count)]
            copy: Any = np.full((q_count, r_count), beyond, values.dtype)
            if overlap.size:
                copy[max(0, -q) :, max(0, -r) :][: overlap.shape[0], : overlap.shape[1]] = overlap
            return copy  # type: ignore[no-any-return]

        climate = {name: cut(values, 0) for name, values in self.climate.items()}
        land = replace(self, corner=corner, terrain=cut(self.terrain, self.palette.none), climate=climate)
        if self.rules.world.is_finite:
            land.terrain[~land.in_world] = self.palette.none
        land.attached = {kind: land._only_inside(by_hex) for kind, by_hex in self.attached.items()}
        return land

    def _only_inside(self, by_hex: dict[HexPos, Any]) -> dict[HexPos, Any]:
        """Returns `by_hex` without the hexes that lie outside this block of land, or beyond a finite world."""
        qs, rs = self.indices_of(by_hex)
        inside = (qs >= 0) & (qs < self.shape[0]) & (rs >= 0) & (rs < self.shape[1])
        inside &= self.rules.world.holds(qs + self.corner.q, rs + self.corner.r)
        return dict(compress(by_hex.items(), inside.tolist()))

    def _limited_to_world(self, where: Mask) -> Mask:
        return where & self.in_world if self.rules.world.is_finite else where


def find_feature_cells(land: Land) -> FeatureCells:
    """Finds the hexes that have a site, a river, a road or a tile state, and returns them with their `Cell`s.

    For speed, each different cell is built only once.
    """
    # Each hex gets a number that encodes its site, river, road and tile states, with one digit for each of the four.
    # Hexes with equal numbers have equal features.
    feature_numbers = np.zeros(land.shape, np.int64)
    for kind, words_of in _FEATURE_WORDS.items():
        features = land.attached.get(kind)
        if features:
            # Two `States` components with the same ids may have different timers, so the whole component is compared.
            # For the other classes, comparing names is enough.
            variants = list(features.values() if kind is States else map(words_of, features.values()))
            digits = {variant: digit for digit, variant in enumerate(dict.fromkeys(variants), 1)}
            feature_numbers *= len(digits) + 1
            feature_numbers[land.indices_of(features)] += list(map(digits.__getitem__, variants))
    where = feature_numbers > 0
    cell_numbers = feature_numbers[where] * (land.palette.none + 1) + land.terrain[where]
    _, first_uses, cell_indices = np.unique(cell_numbers, return_index=True, return_inverse=True)
    example_hexes = np.argwhere(where)[first_uses] + land.corner
    return FeatureCells(where, [land.cell_at(HexPos(*pos)) for pos in example_hexes.tolist()], cell_indices)


def in_climate(where: Mapping[str, Sequence[float]], climate: Mapping[str, Floats], shape: tuple[int, ...]) -> Mask:
    """Returns a mask of the hexes whose climate lies within all the ranges of a key `where`."""
    fits = np.ones(shape, bool)
    for name, (low, high) in where.items():
        fits &= (climate[name] >= low) & (climate[name] <= high)
    return fits


def hex_lengths(qs: NDArray[Any], rs: NDArray[Any]) -> NDArray[Any]:
    """Returns the number of steps from hex 0,0 to each (q, r)."""
    lengths: NDArray[Any] = (abs(qs) + abs(rs) + abs(qs + rs)) // 2
    return lengths


def coordinate_arrays(hexes: Collection[HexPos]) -> tuple[Ints, Ints]:
    """Returns the hexes' q coordinates and their r coordinates as two arrays."""
    flat = np.fromiter(chain.from_iterable(hexes), np.int64, 2 * len(hexes))
    return flat[::2], flat[1::2]


def neighbor_offsets(r_count: int) -> list[int]:
    """Returns what to add to a hex's index to get each of its six neighbours, in a flattened array of hexes.

    `r_count` is the length of a row of the array before it was flattened.
    """
    return [step.q * r_count + step.r for step in DIRECTIONS]
