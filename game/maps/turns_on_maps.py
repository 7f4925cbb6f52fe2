"""Lets turns pass on a map, with no game."""

import numpy as np

from components import HexPos, States
from components.cell import cell_of
from components.errors import UserError
from game.maps.hex_map import HexMap, Progress
from systems.generation.endless import EndlessWorld
from systems.terrain.cell_grid import BlockKey, CellGrid, Codes, block_key, block_keys_in
from systems.terrain.changes import run_land_turn
from systems.terrain.land import BLOCK_SIZE

MOST_TURNS = 10_000
# Turns times hexes: a few minutes' work.
_MOST_WORK = 2_000_000_000


class _MapBoard(CellGrid):
    def __init__(self, land: HexMap, beyond: EndlessWorld | None) -> None:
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


def let_turns_pass(land: HexMap, turns: int, beyond: EndlessWorld | None, progress: Progress) -> int:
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
