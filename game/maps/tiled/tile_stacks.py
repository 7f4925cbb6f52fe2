"""All that Tiled draws on each hex, and the text by which a terrain's `tiled` key names that."""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from components import HexPos
from components.rules import Rules
from game.maps.tiled.cells import Cells
from game.maps.tiled.documents import ID_BITS, MIRRORED, TURNED_60, TURNED_120, UPSIDE_DOWN, Layer
from game.maps.tiled.ground_choice import GroundChoice
from game.maps.tiled.tile_terrains import TileTerrains
from game.storage.files import FileError

# A tile that hides this much of its hex leaves nothing worth drawing under it.
_HIDES_ALL = 0.95


class Piece(NamedTuple):
    """One tile as a layer draws it. `nudge` is in pixels, with y down."""

    gid: int
    flips: int = 0
    percent: int = 100
    nudge: tuple[int, int] = (0, 0)

    @property
    def degrees(self) -> int:
        """Clockwise, after the flips."""
        return 60 * bool(self.flips & TURNED_60) + 120 * bool(self.flips & TURNED_120)


# From the bottom up.
TileStack = tuple[Piece, ...]


class TileStacks:
    """`layers` run from the bottom up, each with its (qs, rs, gids with their flips)."""

    def __init__(
        self, rules: Rules, cells: Cells, terrains: TileTerrains, layers: list[tuple[Layer, NDArray[np.int64]]]
    ) -> None:
        self.cells = cells
        self.terrains = terrains
        self.layers = [(layer, tiles) for layer, tiles in layers if tiles.size]
        self.choice = GroundChoice(rules, terrains, [layer for layer, _ in self.layers])
        # A piece does not say which layer it is from, since equal stacks in different layers are one terrain.
        self._levels: dict[Piece, int] = {}

    def hexes(self) -> dict[TileStack, list[HexPos]]:
        """It does not depend on the rules, so a mod finds the stacks again that it was made from."""
        stacks: dict[HexPos, TileStack] = {}
        cover = cache(self._cover)
        for level, (layer, (qs, rs, gids)) in enumerate(self.layers):
            x, y = self.cells.beyond_steps(layer.offset)
            nudge = round(x - self.cells.nudge[0]), round(y - self.cells.nudge[1])
            percent = min(100, round(100 * layer.opacity))
            pieces = {gid: Piece(gid & ID_BITS, gid & ~ID_BITS, percent, nudge) for gid in np.unique(gids).tolist()}
            self._levels |= dict.fromkeys(pieces.values(), level)
            for pos, piece in zip(
                map(HexPos, qs.tolist(), rs.tolist()), map(pieces.__getitem__, gids.tolist()), strict=True
            ):
                if share := cover(piece.gid) * layer.opacity:
                    hides_all = share >= _HIDES_ALL and nudge == (0, 0) and not piece.flips
                    stacks[pos] = (piece,) if hides_all else (*stacks.get(pos, ()), piece)
        hexes = defaultdict(list)
        for pos, stack in stacks.items():
            hexes[stack].append(pos)
        return dict(hexes)

    def ground_of(self, stack: TileStack) -> int:
        """The tile by which a hex is opened where no terrain names its whole stack, which is one of `hexes`."""
        standings = {}
        for height, piece in enumerate(stack):
            standing = self.choice.standing(self._levels.get(piece, 0), piece.gid)
            if standing:
                standings[piece.gid] = standing._replace(order=height if standing.is_ground else -height)
        return max(standings, key=standings.__getitem__, default=stack[0].gid)

    def text_of(self, stack: TileStack) -> str:
        """Such as "ground:3 + trees:0 mirrored"."""
        return " + ".join(map(self._text_of_piece, stack))

    def claimed(self) -> dict[HexPos, str]:
        """The hexes whose very stack a terrain of the rules names."""
        found: dict[HexPos, str] = {}
        for stack, hexes in self.hexes().items() if self.terrains.claims else ():
            try:
                terrain = self.terrains.claims.get(self.text_of(stack))
            except FileError:
                # Reading the ground raises this, if the tile turns out to be on top.
                continue
            if terrain:
                found |= dict.fromkeys(hexes, terrain)
                for piece in stack:
                    self.terrains.list_extras(self.terrains.tilesets.tile(piece.gid))
        return found

    def _text_of_piece(self, piece: Piece) -> str:
        words = {
            self.terrains.tilesets.tile(piece.gid).address: True,
            "mirrored": piece.flips & MIRRORED,
            "upside down": piece.flips & UPSIDE_DOWN,
            f"turned {piece.degrees}": piece.degrees,
            f"{piece.percent}%": piece.percent < 100,
            f"moved {piece.nudge[0]},{piece.nudge[1]}": any(piece.nudge),
        }
        return " ".join(word for word, applies in words.items() if applies)

    def _cover(self, gid: int) -> float:
        try:
            return self.terrains.look(gid).cover
        except FileError:
            return 1
