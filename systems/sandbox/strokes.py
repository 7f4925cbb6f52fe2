"""Strokes, the entries of the undo history: building them, merging them, and keeping their number within bounds."""

from dataclasses import replace
from functools import cache

import numpy as np

from components import HexPos
from components.resources import Journal
from components.sandbox import Stroke
from systems import resource

# The user's strokes and the automatic ones each have these limits to themselves.
MAX_STROKES = 200
# So that a save grows with the world and not with its history, each record keeps this many rows for each tile.
ROWS_PER_TILE = 12
MIN_ROWS = 25_000
# Turns that lie between the user's strokes cannot be merged. This limit keeps a save of them small enough to open.
MAX_UNMERGED_ROWS = 2_000_000

# For each hex, its terrain or None, and whether it is wild.
Cells = dict[HexPos, tuple[str | None, bool]]
Traces = dict[HexPos, tuple[object, ...]]
_Q, _R, _TRACES = 0, 1, 4


def with_cells(stroke: Stroke, cells: Cells, traces: Traces) -> Stroke:
    """A copy of an empty stroke that brings back these cells and traces."""
    number_of = cache(resource(Journal).number_of)
    # Thousands of tiles share a few values, and hashing those is slower than telling them by identity.
    index_by_identity: dict[tuple[int, ...], int] = {}
    index_by_value: dict[tuple[object, ...], int] = {}
    rows = []
    for pos, (terrain, wild) in cells.items():
        index = -1
        if pos in traces:
            identity = tuple(map(id, traces[pos]))
            if identity not in index_by_identity:
                index_by_identity[identity] = index_by_value.setdefault(traces[pos], len(index_by_value))
            index = index_by_identity[identity]
        rows.append((*pos, number_of(terrain) if terrain else -1, wild, index))
    return replace(stroke, cells=np.array(rows, np.int32).reshape(-1, 5), traces=tuple(index_by_value))


def merged(earlier: Stroke, later: Stroke) -> Stroke:
    """One stroke that undoes both. For each hex, it keeps the first terrain and the first traces that they have."""
    cells = np.concatenate([earlier.cells, later.cells])
    later_indices = cells[len(earlier.cells) :, _TRACES]
    later_indices[later_indices >= 0] += len(earlier.traces)
    hexes = cells[:, _Q].astype(np.int64) << 32 | cells[:, _R].astype(np.uint32)
    kept = cells[np.unique(hexes, return_index=True)[1]]

    traced_first = np.lexsort((cells[:, _TRACES] < 0, hexes))
    indices = cells[traced_first[np.unique(hexes[traced_first], return_index=True)[1]], _TRACES]
    used = np.unique(indices[indices >= 0])
    kept[:, _TRACES] = np.where(indices >= 0, np.searchsorted(used, indices), -1)
    all_traces = earlier.traces + later.traces
    return replace(
        earlier,
        cells=kept,
        traces=tuple(all_traces[index] for index in used.tolist()),
        parts=later.parts | earlier.parts,
        tiles=max(earlier.tiles, later.tiles),
    )


def fold_idle_turns(done: list[Stroke]) -> None:
    """Turns in a row that changed nothing are undone together."""
    if len(done) > 1 and all(stroke.automatic and not len(stroke.cells) for stroke in done[-2:]):
        done.pop()


def row_limit(done: list[Stroke], tiles: int) -> int:
    """The map counts at its largest, so that erasing it can be undone."""
    largest = max(tiles, *(stroke.tiles for stroke in done))
    return max(MIN_ROWS, ROWS_PER_TILE * largest)


def trim(done: list[Stroke], max_rows: int) -> None:
    """Only the user's newer strokes push out the user's oldest. Old turns are merged, which keeps undoing exact."""
    own = [stroke for stroke in done if not stroke.automatic]
    while len(own) > 1 and _is_over_limit(own, max_rows):
        del done[: done.index(own.pop(0)) + 1]

    turns = [stroke for stroke in done if stroke.automatic]
    index = 0
    # The latest stroke is never merged, so the last turn can always be undone by itself.
    while index < len(done) - 2:
        earlier, later = done[index : index + 2]
        if not (earlier.automatic and later.automatic):
            index += 1
        elif _is_over_limit(turns, max_rows):
            done[index : index + 2] = [merged(earlier, later)]
            turns = [stroke for stroke in done if stroke.automatic]
        else:
            return
    while len(turns) > 1 and _rows_in(turns) > max(max_rows, MAX_UNMERGED_ROWS):
        done.remove(turns.pop(0))


def _is_over_limit(strokes: list[Stroke], max_rows: int) -> bool:
    return len(strokes) > MAX_STROKES or _rows_in(strokes) > max_rows


def _rows_in(strokes: list[Stroke]) -> int:
    return sum(len(stroke.cells) for stroke in strokes)
