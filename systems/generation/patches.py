"""Keeps the terrain pass's work. A block's margin is wider than the block, so neighbours share most of it."""

from itertools import groupby, product

import numpy as np

from components import HexPos
from systems.generation.growth import Growth
from systems.generation.waves import grow_block
from systems.terrain.land import Land

_SIDE = 32
# Enough for the margins of the few blocks that a game is asking about at any time.
_KEPT = 400

Key = tuple[int, int]


class GrownPatches:
    def __init__(self, seed: str, growth: Growth) -> None:
        self._seed, self._growth = seed, growth
        # The terrain, and then each field. Those that were read last come last.
        self._patches: dict[Key, list[np.ndarray]] = {}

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
