"""A map on its way to a file: a drawn one, a finite world, or a hexagon of the world with any drawn map over it.
Lets turns pass on a map, with no game."""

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
from systems.terrain.changes import run_land_turn
from systems.terrain.land import BLOCK_SIZE
from systems.view.media import Pictures

MAX_MAP_RADIUS = 1000
WIDEST = 2 * MAX_MAP_RADIUS + 1
FURTHEST = 1_000_000
FURTHEST_HEX = FURTHEST + MAX_MAP_RADIUS
_BLOCK = 512

# Passes on the steps of some work under a title, and may show how far it has come.
Progress = Callable[[Sequence[Any], str], Iterable[Any]]


class MapArray:
    """`terrain[q - corner.q, r - corner.r]` indexes `ids`. It is `none` where no hex has been laid."""

    def __init__(self, rules: Rules, seed: str, title: str, corner: HexPos, shape: tuple[int, int]) -> None:
        self.rules, self.seed, self.title, self.corner = rules, seed, title, corner
        self.ids = [*rules.terrain, *rules.terrain.retired]
        self.none = len(self.ids)
        self.terrain = np.full(shape, self.none, np.uint16)
        self.sites: dict[HexPos, Site] = {}
        self.rivers: dict[HexPos, River] = {}
        self.roads: dict[HexPos, Road] = {}
        self.states: dict[HexPos, States] = {}
        self.landmarks = Landmarks()

    @property
    def features(self) -> dict[type, dict[HexPos, Any]]:
        return {Site: self.sites, River: self.rivers, Road: self.roads, States: self.states}

    def at(self, qs: NDArray[np.int64], rs: NDArray[np.int64]) -> NDArray[np.uint16]:
        """The terrain of any hexes, on the map or off it."""
        q, r = qs - self.corner.q, rs - self.corner.r
        inside = (q >= 0) & (r >= 0) & (q < self.terrain.shape[0]) & (r < self.terrain.shape[1])
        return np.where(inside, self.terrain[q * inside, r * inside], np.uint16(self.none))

    def rim(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """(qs, rs) of each column's first and last hex, among which are the map's extremes in any direction."""
        present = self.terrain != self.none
        columns = np.flatnonzero(present.any(axis=1))
        firsts, lasts = present.argmax(axis=1)[columns], present.shape[1] - 1 - present[:, ::-1].argmax(axis=1)[columns]
        return np.tile(columns, 2) + self.corner.q, np.concatenate([firsts, lasts]) + self.corner.r

    def lay(self, drawn: LayTiles, within: Callable[[HexPos], bool]) -> None:
        index = {terrain: place for place, terrain in enumerate(self.ids)}
        for pos, terrain in drawn.tiles:
            if within(pos):
                self.terrain[pos - self.corner] = index[terrain]
                for by_hex in self.features.values():
                    by_hex.pop(pos, None)
        for by_hex, laid in zip(
            self.features.values(), (drawn.sites, drawn.rivers, drawn.roads, drawn.states), strict=True
        ):
            by_hex.update(pair for pair in laid if within(pair[0]))
        self.landmarks = drawn.landmarks.only(within)


def array_of_drawn_map(drawn: LayTiles, rules: Rules, seed: str, title: str) -> MapArray:
    if not drawn.tiles:
        raise UserError("The map has no tiles.")
    qs, rs = zip(*(pos for pos, _ in drawn.tiles), strict=True)
    shape = (max(qs) - min(qs) + 1, max(rs) - min(rs) + 1)
    if max(shape) > WIDEST:
        raise UserError(f"The map is {max(shape):,} hexes across, over the limit of {WIDEST:,}.")
    if max(-min(qs), -min(rs), max(qs), max(rs)) > FURTHEST_HEX:
        raise UserError(f"The map has a hex more than {FURTHEST_HEX:,} from 0,0.")
    whole = MapArray(rules, seed, title, HexPos(min(qs), min(rs)), shape)
    whole.lay(drawn, lambda pos: True)
    return whole


def array_of_region(
    world: EndlessWorld, center: HexPos, radius: int, drawn: LayTiles | None, progress: Progress
) -> MapArray:
    if not 0 <= radius <= MAX_MAP_RADIUS:
        raise UserError(f"The radius must be from 0 to {MAX_MAP_RADIUS}, not {radius}.")
    if center.distance(HexPos(0, 0)) > FURTHEST:
        raise UserError(f"The centre must be within {FURTHEST:,} hexes of 0,0.")
    side, rules = 2 * radius + 1, world.growth.rules
    title = f"Seed {world.seed[:40]}\nRadius {radius} about {center.q}, {center.r}"
    whole = MapArray(rules, world.seed, title, center - HexPos(radius, radius), (side, side))

    def within(pos: HexPos) -> bool:
        return pos.distance(center) <= radius

    if drawn is None or rules.generation.beyond_map == "endless":
        _grow(whole, world, within, progress)
    steps = np.arange(-radius, radius + 1, dtype=np.int16)
    whole.terrain[abs(steps[:, None] + steps) > radius] = whole.none
    if drawn:
        whole.lay(drawn, within)
    if (whole.terrain == whole.none).all():
        raise UserError(
            "No tile of the map lies within that radius, and the rules put nothing beyond it."
            if drawn
            else "No hex of this finite world lies within that radius. Its centre is 0,0."
        )
    return whole


def array_of_finite_world(world: EndlessWorld, progress: Progress) -> MapArray:
    """All of a finite one."""
    rules = world.growth.rules
    title = f"Seed {world.seed[:40]}\n{rules.world.outline.capitalize()}"
    whole = MapArray(rules, world.seed, title, *rules.world.box)
    _grow(whole, world, lambda pos: True, progress)
    return whole


def _grow(whole: MapArray, world: EndlessWorld, within: Callable[[HexPos], bool], progress: Progress) -> None:
    across, up = whole.terrain.shape
    for q, r in progress(list(product(range(0, across, _BLOCK), range(0, up, _BLOCK))), "Growing"):
        block = world.generate(whole.corner + HexPos(q, r), min(_BLOCK, across - q), min(_BLOCK, up - r))
        whole.terrain[q : q + _BLOCK, r : r + _BLOCK] = np.where(block.in_world, block.terrain, np.uint16(whole.none))
        for kind, by_hex in whole.features.items():
            by_hex.update(pair for pair in block.attached.get(kind, {}).items() if within(pair[0]))


def ground_picture(rule: TerrainRule, pictures: Pictures, size: tuple[int, int]) -> Image.Image:
    """A terrain as exports show it: the hex's part of its first picture, if it has any, over its colour."""
    ground = Image.new("RGBA", size, rule.color)
    if key := next(filter(pictures.files.__contains__, rule.ground_pictures), None):
        ground.alpha_composite(pictures.scaled(key, size, rule.hex_box(pictures.size(key))))
    return ground


MAX_MAP_TURNS = 10_000
# Turns times hexes: a few minutes' work.
_MOST_WORK = 2_000_000_000


class _MapBoard(CellGrid):
    def __init__(self, land: MapArray, beyond: EndlessWorld | None) -> None:
        super().__init__(land.seed, land.rules)
        self._land, self._beyond = land, beyond
        self._featured: dict[BlockKey, dict[HexPos, dict[type, object]]] = {}
        for kind, by_hex in land.features.items():
            for pos, part in by_hex.items():
                self._featured.setdefault(block_key(pos), {}).setdefault(pos, {})[kind] = part

    def initial_codes(self, corner: HexPos) -> Codes:
        land, steps = self._land, np.arange(BLOCK_SIZE)
        terrain = land.at(*np.broadcast_arrays(steps[:, None] + corner.q, steps + corner.r))
        codes = np.array([*(self.cell_palette.code(cell_of(key, {}, grown=True)) for key in land.ids), 0], np.intp)[
            terrain
        ]
        for pos, parts in self._featured.get(block_key(corner), {}).items():
            codes[pos - corner] = self.cell_palette.code(cell_of(land.ids[terrain[pos - corner]], parts, grown=True))
        if self._beyond and not codes.all():
            return np.where(codes, codes, self.cell_palette.encode_land(self._beyond.land_at(corner)))
        return codes


def let_turns_pass(land: MapArray, turns: int, beyond: EndlessWorld | None, progress: Progress) -> int:
    """Returns how many changes there were. Hexes off the map are read from the world `beyond`, if there is one."""
    if turns * land.terrain.size > _MOST_WORK:
        raise UserError(
            f"That is too much work: a map of this size can have {_MOST_WORK // land.terrain.size:,} turns."
        )
    board, marks = _MapBoard(land, beyond), [pos for pos, _ in land.landmarks.numbered()]
    reach = max((rule.furthest for rule in land.rules.change.values()), default=0)
    across, up = land.terrain.shape
    for key in block_keys_in(land.corner - HexPos(reach, reach), (across + 2 * reach, up + 2 * reach)):
        board.block_codes(key)
    count = 0
    for turn in progress(range(1, turns + 1), "Passing turns"):
        count += sum(len(firing.qs) for firing in run_land_turn(board, turn, marks))
    area, index = board.read(land.corner, (across, up)), {key: place for place, key in enumerate(land.ids)}
    land.terrain = area.values(lambda cell: index[cell.terrain] if cell.grown else land.none, np.uint16)
    with_states = area.hexes(area.values(lambda cell: cell.grown and bool(cell.states), bool))
    land.states = {pos: States(board.cell_palette.cells[area.codes[pos - land.corner]].states) for pos in with_states}
    return count
