"""Undoes and redoes whole strokes."""

from dataclasses import replace
from functools import cache

import esper
import numpy as np

from components import Command, HexPos, Notice, RulesChanged, Start, TerrainChanged, TileGrown, Turn, TurnEnded
from components.messages import ReloadRules, TracesChanged
from components.world.editing import (
    Edited,
    History,
    Journal,
    LayRoad,
    Paint,
    PaintedOver,
    Redo,
    RegrowthDue,
    Stroke,
    Undo,
)
from components.world.tile_parts import Wild
from components.world.world_state import Landmarks
from systems import emit, inbox, resource, set_resource, terrain_at, tile_at
from systems.core.tiles import Tiles, set_traces, traces_of
from systems.generation.journal import forget_oldest
from systems.sandbox.tile_copies import copy_of, put_back

MOST_STROKES = 200
# So that a save grows with the world and not with its history, both records keep this many rows for each tile.
ROWS_PER_TILE = 12
ROWS_AT_LEAST = 25_000

# For each hex, its terrain or None, and whether it is wild.
Cells = dict[HexPos, tuple[str | None, bool]]
Traces = dict[HexPos, tuple[object, ...]]


class HistorySystem(esper.Processor):
    """Reads every command, Edited, PaintedOver, TerrainChanged, TracesChanged, TileGrown, TurnEnded and RulesChanged.

    Writes the History, and on Undo or Redo the map, the Turn, the Journal and RegrowthDue.
    It goes by events, so whatever a mod does to the map can be undone too. It runs before the systems that edit.
    """

    def process(self, dt: float) -> None:
        history = resource(History)
        for command in inbox(Command):
            history.restoring = isinstance(command, Undo | Redo)
            history.joining = isinstance(command, Paint | LayRoad) and command.since is not None and history.joining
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
    counts = resource(Journal).steps, len(resource(Tiles).at), resource(History).reloads
    return Stroke(resource(Landmarks), *counts, turn=resource(Turn).number)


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
    tiles, traces = resource(Tiles), Traces()
    for traced in inbox(TracesChanged):
        traces = dict(zip(traced.hexes, traced.before, strict=True)) | traces
    for pos in [pos for pos in traces if pos not in before and pos in tiles.at]:
        before[pos] = tiles.terrains[pos].id, esper.has_component(tiles.at[pos], Wild)
    for tile in filter(None, map(tiles.at.get, painted)):
        esper.try_remove_component(tile, Wild)
    if history.open and (before or inbox(TurnEnded)):
        stroke = history.done.pop() if history.joining else history.open
        history.done.append(replace(_with_cells(stroke, before, traces), parts=parts | stroke.parts))
        history.undone, history.joining = [], True
        _trim(history.done)


def _with_cells(stroke: Stroke, before: Cells, traces: Traces) -> Stroke:
    number_of, kinds = cache(resource(Journal).number_of), {each: place for place, each in enumerate(stroke.traces)}
    # Thousands of tiles share a few values, and hashing those is slower than telling them by identity.
    places = {
        key: kinds.setdefault(each, len(kinds))
        for key, each in {tuple(map(id, each)): each for each in traces.values()}.items()
    }
    rows = [
        (
            *pos,
            number_of(terrain) if terrain else -1,
            wild,
            places[tuple(map(id, traces[pos]))] if pos in traces else -1,
        )
        for pos, (terrain, wild) in before.items()
    ]
    cells = np.concatenate([stroke.cells, np.array(rows, np.int32).reshape(-1, 5)])
    # The first row for a hex is what it was before the stroke, and so are the first traces.
    hexes = cells[:, 0].astype(np.int64) << 32 | cells[:, 1].astype(np.uint32)
    kept = cells[np.unique(hexes, return_index=True)[1]]
    traced = np.lexsort((cells[:, 4] < 0, hexes))
    kept[:, 4] = cells[traced[np.unique(hexes[traced], return_index=True)[1]], 4]
    return replace(stroke, cells=kept, traces=tuple(kinds))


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
    back, now, parts, traces, restored = _empty_stroke(), Cells(), {}, Traces(), Traces()
    for q, r, number, wild, traced in stroke.cells.tolist():
        pos = HexPos(q, r)
        copy = copy_of(pos)
        now[pos] = (copy.terrain, copy.wild) if copy else (None, False)
        if copy and (pos in stroke.parts or (copy.parts and number < 0)):
            parts[pos] = copy.parts
        if tile := tile_at(pos):
            traces[pos] = traces_of(tile)
        if min(traced, number) >= 0:
            restored[pos] = stroke.traces[traced]
        put_back(pos, None if number < 0 else journal.terrains[number], wild, stroke.parts.get(pos))
    set_traces(restored)
    target.append(replace(_with_cells(back, now, traces), reloads=stroke.reloads, parts=parts))
    set_resource(Turn(stroke.turn or resource(Turn).number))
    set_resource(stroke.landmarks)
    journal.steps = stroke.steps
    if stroke.reloads != resource(History).reloads:
        emit(RegrowthDue())
