"""Puts the shapes of the ground in drawing order: height by height, so that higher ground always hides lower ground."""

from collections.abc import Callable, Collection
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from systems.render.chunks import HexCol
from systems.render.gpu import InstancedShader, Rows, shaders
from systems.render.tile_motion import PoseCol
from systems.view.relief import FLOOR_LEVEL


class Passes:
    """Collects the shapes on some tiles, and draws them in one pass for each height, from the lowest to the highest.

    A new tile rises into place from below. Until it arrives it is lower than all others, so the rising tiles have
    passes of their own, which come first. Within a pass, shapes are drawn in the order in which they were added.
    """

    def __init__(
        self, hexes: Rows, is_drawn: NDArray[np.bool_], is_rising: NDArray[np.bool_], terrain_heights: Collection[int]
    ) -> None:
        heights = hexes[:, HexCol.HEIGHT]
        # Tiles' sides are cut into bands at every terrain's height, and not only at the heights of these tiles.
        # Otherwise the same side would look different depending on which area was repainted.
        self.levels = np.array(sorted({*terrain_heights, *heights[is_drawn].tolist()}), float)
        count = len(self.levels)
        # A tile that is not drawn gets a number beyond the last pass.
        self._first_passes = np.where(is_drawn, count * ~is_rising, 2 * count)
        self._top_passes = self._first_passes + self.levels.searchsorted(heights)
        self._calls: list[list[Callable[[], None]]] = [[] for _ in range(2 * count)]

    def add(
        self,
        shader: InstancedShader,
        rows: Rows,
        owners: NDArray[Any] | slice = slice(None),
        order: NDArray[Any] | None = None,
        **options: Any,
    ) -> None:
        """Adds shapes that lie on the tops of tiles. `owners` selects the tile of each row from all the tiles.

        Within a pass, the rows are sorted by `order`. `options` are passed on to the shader's `draw`.
        """
        for number, rows_of_pass in self._split(rows, self._top_passes[owners], order):
            self._calls[number].append(partial(shader.draw, rows_of_pass, **options))

    def add_sides(self, bands: Rows, owners: NDArray[np.intp], level_numbers: NDArray[np.intp], step: float) -> None:
        """Adds the bands of tiles' sides that reach up to these `levels`. One step of height is `step` pixels."""
        depths = [(upper - lower) * step for lower, upper in pairwise([FLOOR_LEVEL, *self.levels.tolist()])] * 2
        passes = self._first_passes[owners] + level_numbers
        for number, rows_of_pass in self._split(bands, passes, -bands[:, PoseCol.Y]):
            self._calls[number].append(partial(shaders().hexes.draw, rows_of_pass, depth=depths[number], inset=-0.3))

    def draw(self) -> None:
        for calls in self._calls:
            for call in calls:
                call()

    def _split(
        self, rows: Rows, passes: NDArray[np.intp], order: NDArray[Any] | None
    ) -> list[tuple[int, NDArray[np.float32]]]:
        """Returns the number and the rows of each pass that has any."""
        # numpy sorts 16-bit numbers in linear time.
        keys = [passes.astype(np.int16)]
        in_order = rows.astype(np.float32).take(np.lexsort(keys if order is None else [order, *keys]), axis=0)
        ends = np.bincount(passes).cumsum().tolist()[: len(self._calls)]
        spans = enumerate(pairwise([0, *ends]))
        return [(number, in_order[start:end]) for number, (start, end) in spans if start < end]
