"""Undoes and redoes whole strokes."""

from dataclasses import replace

import esper
import numpy as np
from numpy.typing import NDArray

from components import Command, HexPos, Notice, RulesChanged, Start, TerrainChanged, TileGrown
from components.messages import ReloadRules
from components.world.editing import Edited, History, Journal, Paint, PaintedOver, Redo, RegrowthDue, Stroke, Undo
from components.world.tile_parts import Wild
from components.world.world_state import Landmarks
from systems import emit, inbox, resource, set_resource, terrain_at, tile_at
from systems.core.tiles import Tiles
from systems.generation.journal import forget_oldest
from systems.sandbox.tile_copies import copy_of, put_back

MOST_STROKES = 200
# So that a save grows with the world and not with its history, both records keep this many rows for each tile.
ROWS_PER_TILE = 12
ROWS_AT_LEAST = 25_000

# For each hex, its terrain or None, and whether it is wild.
Cells = dict[HexPos, tuple[str | None, bool]]


class HistorySystem(esper.Processor):
    """Reads every command, Edited, PaintedOver, TerrainChanged, TileGrown and RulesChanged.

    Writes the History, and on Undo or Redo the map, the Journal and RegrowthDue.
    It goes by events, so whatever a mod does to the map can be undone too. It runs before the systems that edit.
    """

    def process(self, dt: float) -> None:
        history = resource(History)
        for command in inbox(Command):
            history.restoring = isinstance(command, Undo | Redo)
            history.joining = isinstance(command, Paint) and command.since is not None and history.joining
            undoable = not (history.restoring or isinstance(command, Start | ReloadRules))
            history.open = _empty_stroke() if undoable else None
            if isinstance(command, Start):
                history.done = []
            elif isinstance(command, Undo):
                _swap(history.done, history.undone, "undo")
            elif isinstance(command, Redo):
                _swap(history.undone, history.done, "redo")
        history.reloads += len(inbox(RulesChanged))
        if inbox(object) and not history.restoring:
            _record(history)


def _empty_stroke() -> Stroke:
    return Stroke(resource(Landmarks), resource(Journal).steps, len(resource(Tiles).at), resource(History).reloads)


def _record(history: History) -> None:
    before: Cells = {}
    parts, painted = {}, []
    for event in inbox(Edited, TileGrown, TerrainChanged, PaintedOver):
        match event:
            case Edited(pos, terrain, wild, own):
                before.setdefault(pos, (terrain, wild))
                # An erased tile with nothing on it needs no entry.
                if own or tile_at(pos):
                    parts[pos] = own
            case TileGrown(pos):
                before.setdefault(pos, (None, False))
            case TerrainChanged(pos, old, _, by_growth):
                before.setdefault(pos, (old, esper.try_component(tile_at(pos) or 0, Wild) is not None))
                painted += [] if by_growth else [pos]
            case PaintedOver(pos):
                before.setdefault(pos, (terrain_at(pos), True))
                painted.append(pos)
    for tile in filter(None, map(tile_at, painted)):
        esper.try_remove_component(tile, Wild)
    if history.open and before:
        stroke = history.done.pop() if history.joining else history.open
        cells = np.concatenate([stroke.cells, _as_rows(before)])
        # The first row for a hex is what it was before the stroke.
        _, firsts = np.unique(cells[:, 0].astype(np.int64) << 32 | cells[:, 1].astype(np.uint32), return_index=True)
        history.done.append(replace(stroke, cells=cells[firsts], parts=parts | stroke.parts))
        history.undone, history.joining = [], True
        _trim(history.done)


def _trim(done: list[Stroke]) -> None:
    """The map counts at its largest, so that erasing it can be undone."""
    del done[:-MOST_STROKES]
    most = max(ROWS_AT_LEAST, ROWS_PER_TILE * max(len(resource(Tiles).at), *(stroke.tiles for stroke in done)))
    while len(done) > 1 and sum(len(stroke.cells) for stroke in done) > most:
        del done[0]
    forget_oldest(resource(Journal), most)


def _swap(source: list[Stroke], target: list[Stroke], verb: str) -> None:
    if not source:
        emit(Notice(f"There is nothing to {verb}."))
        return
    stroke, journal = source.pop(), resource(Journal)
    back, now, parts = _empty_stroke(), Cells(), {}
    for q, r, number, wild in stroke.cells.tolist():
        pos = HexPos(q, r)
        copy = copy_of(pos)
        now[pos] = (copy.terrain, copy.wild) if copy else (None, False)
        if copy and (pos in stroke.parts or (copy.parts and number < 0)):
            parts[pos] = copy.parts
        put_back(pos, None if number < 0 else journal.terrains[number], wild, stroke.parts.get(pos))
    target.append(replace(back, reloads=stroke.reloads, cells=_as_rows(now), parts=parts))
    set_resource(stroke.landmarks)
    journal.steps = stroke.steps
    if stroke.reloads != resource(History).reloads:
        emit(RegrowthDue())


def _as_rows(cells: Cells) -> NDArray[np.int32]:
    number_of = resource(Journal).number_of
    return np.array(
        [(*pos, number_of(terrain) if terrain else -1, wild) for pos, (terrain, wild) in cells.items()], np.int32
    )
