"""Undoes and redoes whole strokes."""

from dataclasses import replace

import esper

from components import (
    Command,
    HexPos,
    Notice,
    RulesChanged,
    Start,
    Tick,
    Turn,
    TurnEnded,
)
from components.features import Landmarks, Wild
from components.messages import PassTurn, ReloadRules
from components.resources import Journal
from components.sandbox import History, LayRoad, MarksChanged, Paint, Redo, RegrowthDue, Stroke, Undo
from systems import emit, inbox, resource, set_resource, tile_at
from systems.core.tiles import Tiles
from systems.generation.journal import trim_journal
from systems.sandbox.strokes import Cells, Traces, fold_idle_turns, merged, row_limit, trim, with_cells
from systems.sandbox.tile_copies import LandBefore, copy_of, put_back
from systems.terrain.editing import set_traces


class HistorySystem(esper.Processor):
    """Reads every command, the events that change tiles, MarksChanged, TurnEnded and RulesChanged.

    Writes the History, and on Undo or Redo the map, the Turn, the Journal and RegrowthDue.
    It goes by events, so whatever a mod does to the map can be undone too. It runs before the systems that edit.
    """

    def process(self, dt: float) -> None:
        history = resource(History)
        for command in inbox(Command):
            fold_idle_turns(history.done)
            history.restoring = isinstance(command, Undo | Redo)
            history.joining = history.joining and _goes_on(command, history.done)
            undoable = not (history.restoring or isinstance(command, Start | ReloadRules))
            history.open = _empty_stroke(automatic=isinstance(command, PassTurn | Tick)) if undoable else None
            if isinstance(command, Start):
                history.done = []
            elif isinstance(command, Undo):
                _swap(history.done, history.undone, "undo")
            elif isinstance(command, Redo):
                _swap(history.undone, history.done, "redo")
        history.reloads += len(inbox(RulesChanged))
        if inbox(object) and not history.restoring:
            _record(history)


def _goes_on(command: Command, done: list[Stroke]) -> bool:
    """Whether a drag adds to its stroke. If a turn has passed in the middle of the drag, a new stroke begins."""
    is_drag = isinstance(command, Paint | LayRoad) and command.since is not None
    return is_drag and bool(done) and not done[-1].automatic


def _empty_stroke(automatic: bool) -> Stroke:
    counts = resource(Journal).steps, len(resource(Tiles).at), resource(History).reloads
    return Stroke(resource(Landmarks), *counts, turn=resource(Turn).number, automatic=automatic)


def _record(history: History) -> None:
    before = LandBefore()
    for event in inbox(object):
        before.note(event)
    before.finish()
    for tile in filter(None, map(tile_at, before.painted)):
        esper.try_remove_component(tile, Wild)
    if history.open and (before.cells or inbox(TurnEnded, MarksChanged)):
        stroke = with_cells(history.open, before.cells, before.traces)
        _add(history, replace(stroke, parts=before.parts))


def _add(history: History, stroke: Stroke) -> None:
    if history.joining:
        stroke = merged(history.done.pop(), stroke)
    history.done.append(stroke)
    history.undone = []
    history.joining = True
    max_rows = row_limit(history.done, len(resource(Tiles).at))
    trim(history.done, max_rows)
    trim_journal(resource(Journal), max_rows)


def _swap(source: list[Stroke], target: list[Stroke], verb: str) -> None:
    if not source:
        emit(Notice(f"There is nothing to {verb}."))
        return
    stroke, journal = source.pop(), resource(Journal)
    back, now, parts, traces, restored = _empty_stroke(stroke.automatic), Cells(), {}, Traces(), Traces()
    for q, r, number, wild, traced in stroke.cells.tolist():
        pos = HexPos(q, r)
        tile = tile_at(pos)
        copy = copy_of(esper.components_for_entity(tile)) if tile else None
        now[pos] = (copy.terrain, copy.wild) if copy else (None, False)
        if copy and (pos in stroke.parts or (copy.parts and number < 0)):
            parts[pos] = copy.parts
        if copy:
            traces[pos] = copy.traces
        if min(traced, number) >= 0:
            restored[pos] = stroke.traces[traced]
        put_back(pos, None if number < 0 else journal.terrains[number], wild, stroke.parts.get(pos))
    set_traces(restored)
    target.append(replace(with_cells(back, now, traces), reloads=stroke.reloads, parts=parts))
    set_resource(Turn(stroke.turn or resource(Turn).number))
    set_resource(stroke.landmarks)
    journal.steps = stroke.steps
    if stroke.reloads != resource(History).reloads:
        emit(RegrowthDue())
