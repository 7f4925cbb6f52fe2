"""A map held as a numpy array for export, and the ways to fill one: from a drawn map, or by generating land."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from components import HexPos, River, Road, Site, States
from components.cell import cell_of
from components.errors import UserError
from components.features import Landmarks
from components.messages import LayTiles
from components.rules import Rules, TerrainRule
from systems.generation.endless import EndlessWorld
from systems.terrain.cell_grid import BlockKey, CellGrid, Codes, block_key, block_keys_in
from systems.terrain.changes import reach_in_play, run_land_turn
from systems.terrain.land import BLOCK_SIZE
from systems.view.media import Pictures

MAX_MAP_RADIUS = 1000
MAX_MAP_WIDTH = 2 * MAX_MAP_RADIUS + 1
_MAX_CENTER_DISTANCE = 1_000_000
MAX_COORDINATE = _MAX_CENTER_DISTANCE + MAX_MAP_RADIUS
MAX_MAP_TURNS = 10_000
# An export may simulate turns on the map first. This limit on turns times hexes keeps that to a few minutes.
_MAX_HEX_TURNS = 2_000_000_000
_GENERATION_BLOCK_SIDE = 512

ProgressBar = Callable[[Sequence[Any], str], Iterable[Any]]
"""A function that takes a task's steps and title, and yields the steps while it may show a progress bar."""
HexArrays = tuple[NDArray[np.int64], NDArray[np.int64]]
"""Many hexes, as an array of their q and an array of their r."""


class MapArray:
    """A map that is being exported: an array of terrains, and dicts of its sites, rivers, roads and tile states.

    `terrain[q - corner.q, r - corner.r]` is an index into `terrain_ids`. Where the map has no tile, the array
    holds `no_tile`, which is one more than the last index.
    """

    def __init__(self, rules: Rules, seed: str, title: str, corner: HexPos, shape: tuple[int, int]) -> None:
        self.rules = rules
        self.seed = seed
        self.title = title
        self.corner = corner
        self.terrain_ids = [*rules.terrain, *rules.terrain.retired]
        self.no_tile = len(self.terrain_ids)
        self.terrain = np.full(shape, self.no_tile, np.uint16)
        self.sites: dict[HexPos, Site] = {}
        self.rivers: dict[HexPos, River] = {}
        self.roads: dict[HexPos, Road] = {}
        self.states: dict[HexPos, States] = {}
        self.landmarks = Landmarks()

    @property
    def features(self) -> dict[type, dict[HexPos, Any]]:
        """The map's dicts of sites, rivers, roads and tile states, keyed by the component class that each holds."""
        return {Site: self.sites, River: self.rivers, Road: self.roads, States: self.states}

    def terrain_id_at(self, pos: HexPos) -> str:
        """Returns the id of the terrain on a hex that has a tile."""
        return str(self.terrain_ids[self.terrain[pos - self.corner]])

    def indices_at(self, qs: NDArray[np.int64], rs: NDArray[np.int64]) -> NDArray[np.uint16]:
        """Returns each hex's terrain as an index into `terrain_ids`. A hex outside the array gives `no_tile`."""
        columns = qs - self.corner.q
        rows = rs - self.corner.r
        width, height = self.terrain.shape
        inside = (columns >= 0) & (rows >= 0) & (columns < width) & (rows < height)
        # Multiplying by `inside` turns an index that is out of bounds into 0.
        return np.where(inside, self.terrain[columns * inside, rows * inside], np.uint16(self.no_tile))

    def terrain_counts(self) -> Counter[str]:
        """Returns the number of tiles of each terrain that the map has."""
        counts = np.bincount(self.terrain.ravel(), minlength=self.no_tile)[: self.no_tile]
        count_by_terrain = zip(self.terrain_ids, counts.tolist(), strict=True)
        return Counter({terrain: count for terrain, count in count_by_terrain if count})

    def rim(self) -> HexArrays:
        """Returns the hexes at both ends of each column of tiles (equal q), from which the map's bounds follow."""
        has_tile = self.terrain != self.no_tile
        columns = np.flatnonzero(has_tile.any(axis=1))
        first_rows = has_tile.argmax(axis=1)[columns]
        last_rows = has_tile.shape[1] - 1 - has_tile[:, ::-1].argmax(axis=1)[columns]
        return np.tile(columns, 2) + self.corner.q, np.concatenate([first_rows, last_rows]) + self.corner.r

    def overlay(self, drawn: LayTiles, includes: Callable[[HexPos], bool]) -> None:
        """Copies a hand-drawn map over the generated land, on each hex for which `includes(hex)` is true."""
        index_of = {terrain: index for index, terrain in enumerate(self.terrain_ids)}
        feature_dicts = self.features.values()
        for pos, terrain in drawn.tiles:
            if includes(pos):
                self.terrain[pos - self.corner] = index_of[terrain]
                for feature_at in feature_dicts:
                    feature_at.pop(pos, None)
        drawn_features = (drawn.sites, drawn.rivers, drawn.roads, drawn.states)
        for feature_at, placed in zip(feature_dicts, drawn_features, strict=True):
            feature_at.update((pos, feature) for pos, feature in placed if includes(pos))
        self.landmarks = drawn.landmarks.only(includes)

    def generate(self, world: EndlessWorld, includes: Callable[[HexPos], bool], progress: ProgressBar) -> None:
        """Fills the whole array with generated terrain.

        Generated features, such as sites and rivers, are added only on the hexes for which `includes(hex)` is true.
        """
        width, height = self.terrain.shape
        side = _GENERATION_BLOCK_SIDE
        block_offsets = list(product(range(0, width, side), range(0, height, side)))
        for q, r in progress(block_offsets, "Growing"):
            block = world.generate(self.corner + HexPos(q, r), min(side, width - q), min(side, height - r))
            self.terrain[q : q + side, r : r + side] = np.where(block.in_world, block.terrain, np.uint16(self.no_tile))
            for kind, feature_at in self.features.items():
                generated = block.attached.get(kind, {})
                feature_at.update((pos, feature) for pos, feature in generated.items() if includes(pos))


def array_of_drawn_map(drawn: LayTiles, rules: Rules, seed: str, title: str) -> MapArray:
    """Returns the tiles of a LayTiles command as a MapArray, with no generated land around them."""
    if not drawn.tiles:
        raise UserError("The map has no tiles.")
    qs, rs = zip(*(pos for pos, _ in drawn.tiles), strict=True)
    shape = (max(qs) - min(qs) + 1, max(rs) - min(rs) + 1)
    if max(shape) > MAX_MAP_WIDTH:
        raise UserError(f"The map is {max(shape):,} hexes across, over the limit of {MAX_MAP_WIDTH:,}.")
    if max(-min(qs), -min(rs), max(qs), max(rs)) > MAX_COORDINATE:
        raise UserError(f"The map has a hex more than {MAX_COORDINATE:,} from 0,0.")
    land = MapArray(rules, seed, title, HexPos(min(qs), min(rs)), shape)
    land.overlay(drawn, lambda pos: True)
    return land


def array_of_region(
    world: EndlessWorld, center: HexPos, radius: int, drawn: LayTiles | None, progress: ProgressBar
) -> MapArray:
    """Returns a MapArray of the land within `radius` of `center`, with the map `drawn`, if any, laid over it."""
    if not 0 <= radius <= MAX_MAP_RADIUS:
        raise UserError(f"The radius must be from 0 to {MAX_MAP_RADIUS}, not {radius}.")
    if center.distance(HexPos(0, 0)) > _MAX_CENTER_DISTANCE:
        raise UserError(f"The centre must be within {_MAX_CENTER_DISTANCE:,} hexes of 0,0.")
    rules = world.growth.rules
    side = 2 * radius + 1
    title = f"Seed {world.seed[:40]}\nRadius {radius} about {center.q}, {center.r}"
    land = MapArray(rules, world.seed, title, center - HexPos(radius, radius), (side, side))

    def is_within_radius(pos: HexPos) -> bool:
        return pos.distance(center) <= radius

    if drawn is None or rules.generation.beyond_map == "endless":
        land.generate(world, is_within_radius, progress)
    # A square array of (q, r) covers a rhombus of hexes. Clearing the two sharp corners leaves a hexagon.
    offsets = np.arange(-radius, radius + 1, dtype=np.int16)
    land.terrain[abs(offsets[:, None] + offsets) > radius] = land.no_tile
    if drawn:
        land.overlay(drawn, is_within_radius)
    if (land.terrain == land.no_tile).all():
        if drawn:
            raise UserError("No tile of the map lies within that radius, and the rules put nothing beyond it.")
        raise UserError("No hex of this finite world lies within that radius. Its centre is 0,0.")
    return land


def array_of_finite_world(world: EndlessWorld, progress: ProgressBar) -> MapArray:
    """Generates the whole of a world that has a finite shape, and returns it as a MapArray."""
    rules = world.growth.rules
    title = f"Seed {world.seed[:40]}\n{rules.world.outline.capitalize()}"
    land = MapArray(rules, world.seed, title, *rules.world.box)
    land.generate(world, lambda pos: True, progress)
    return land


def let_turns_pass(land: MapArray, turns: int, beyond: EndlessWorld | None, progress: ProgressBar) -> int:
    """Applies the `[change]` rules to the map for some turns, without a game. Returns the number of hex changes.

    A rule may test a hex outside the map. It then sees the generated land of `beyond`, or no land if `beyond` is None.
    """
    if turns * land.terrain.size > _MAX_HEX_TURNS:
        raise UserError(
            f"That is too much work: a map of this size can have {_MAX_HEX_TURNS // land.terrain.size:,} turns."
        )
    grid = _MapArrayGrid(land, beyond)
    width, height = land.terrain.shape
    # A turn changes only the blocks of hexes that the grid has loaded. So load every block under the map, and under a
    # margin as wide as the furthest distance that any `[change]` rule tests.
    margin = reach_in_play(land.rules)
    for key in block_keys_in(land.corner - HexPos(margin, margin), (width + 2 * margin, height + 2 * margin)):
        grid.block_codes(key)

    marked_hexes = [pos for pos, _ in land.landmarks.numbered()]
    change_count = 0
    for turn in progress(range(1, turns + 1), "Passing turns"):
        change_count += sum(len(changed.qs) for changed in run_land_turn(grid, turn, marked_hexes))

    area = grid.read(land.corner, (width, height))
    index_of = {terrain: index for index, terrain in enumerate(land.terrain_ids)}
    land.terrain = area.values(lambda cell: index_of[cell.terrain] if cell.grown else land.no_tile, np.uint16)
    has_states = area.values(lambda cell: cell.grown and bool(cell.states), bool)
    cells = grid.cell_palette.cells
    land.states = {pos: States(cells[area.codes[pos - land.corner]].states) for pos in area.hexes(has_states)}
    return change_count


class _MapArrayGrid(CellGrid):
    """The grid on which `[change]` rules run for an export. It starts as a copy of a MapArray.

    Hexes on which the map has no tile come from the generated world `beyond`, if there is one.
    """

    def __init__(self, land: MapArray, beyond: EndlessWorld | None) -> None:
        super().__init__(land.seed, land.rules)
        self._land = land
        self._beyond = beyond
        self._features_by_block: dict[BlockKey, dict[HexPos, dict[type, object]]] = {}
        for kind, feature_at in land.features.items():
            for pos, feature in feature_at.items():
                features_in_block = self._features_by_block.setdefault(block_key(pos), {})
                features_in_block.setdefault(pos, {})[kind] = feature

    def initial_codes(self, corner: HexPos) -> Codes:
        """Returns the starting cell codes (one number per kind of hex) for the block of hexes at `corner`."""
        land = self._land
        offsets = np.arange(BLOCK_SIZE)
        qs, rs = np.broadcast_arrays(offsets[:, None] + corner.q, offsets + corner.r)
        terrain_indices = land.indices_at(qs, rs)
        terrain_codes = [self.cell_palette.code(cell_of(terrain, {}, grown=True)) for terrain in land.terrain_ids]
        # The 0 at the end of the list is the cell code for "no land". Hexes without a tile have that last index.
        codes = np.array([*terrain_codes, 0], np.intp)[terrain_indices]
        for pos, features in self._features_by_block.get(block_key(corner), {}).items():
            terrain = land.terrain_ids[terrain_indices[pos - corner]]
            codes[pos - corner] = self.cell_palette.code(cell_of(terrain, features, grown=True))
        if self._beyond and not codes.all():
            return np.where(codes, codes, self.cell_palette.encode_land(self._beyond.land_at(corner)))
        return codes


def ground_picture(rule: TerrainRule, pictures: Pictures, size: tuple[int, int]) -> Image.Image:
    """Returns a terrain's image for exported maps: its first picture, cropped to the hex, over its plain colour."""
    ground = Image.new("RGBA", size, rule.color)
    picture = next((key for key in rule.ground_pictures if key in pictures.files), None)
    if picture:
        ground.alpha_composite(pictures.scaled(picture, size, rule.hex_box(pictures.size(picture))))
    return ground
