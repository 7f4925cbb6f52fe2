"""Keeps the journal of how the map was made, and undoes and redoes whole strokes."""

from dataclasses import replace

import esper

from components import Command, HexPos, Notice, RulesChanged, Start, TerrainChanged, TileGrown
from components.messages import ChildrenWanted, ReloadRules, TileRemoved
from components.world.editing import (
    Cell,
    Edited,
    History,
    Journal,
    Paint,
    PaintedOver,
    Redo,
    RegrowthDue,
    Step,
    Stroke,
    Undo,
)
from components.world.tile_parts import Birth
from components.world.world_state import Landmarks
from systems import emit, inbox, resource, set_resource, tile_at
from systems.core.tiles import grown_terrain_at
from systems.sandbox.tile_copies import cell_at, put_back

MOST_STROKES = 200


class HistorySystem(esper.Processor):
    """Reads every command, the events that change tiles, ChildrenWanted and RulesChanged.
    Writes the Journal and History, and on Undo or Redo the map and RegrowthDue.

    It goes by events, so whatever a mod does to the map can be undone too. It runs before the systems that edit.
    """

    def process(self, dt: float) -> None:
        history = resource(History)
        for command in inbox(Command):
            history.restoring = isinstance(command, Undo | Redo)
            history.joining = isinstance(command, Paint) and command.since is not None and history.joining
            undoable = not (history.restoring or isinstance(command, Start | ReloadRules))
            history.open = Stroke(resource(Landmarks)) if undoable else None
            if isinstance(command, Start):
                history.done = []
            elif isinstance(command, Undo):
                _swap(history.done, history.undone, undoing=True)
            elif isinstance(command, Redo):
                _swap(history.undone, history.done, undoing=False)
        if inbox(RulesChanged):
            for stroke in (*history.done, *history.undone):
                stroke.stale = True
        if inbox(object) and not history.restoring:
            _record(history)


def _record(history: History) -> None:
    before: dict[HexPos, Cell | None] = {}
    by_hand = []
    for event in inbox(object):
        match event:
            case Edited(pos, cell):
                before.setdefault(pos, cell)
            case TileGrown(pos):
                before.setdefault(pos, None)
                if not esper.try_component(tile_at(pos) or 0, Birth):
                    by_hand.append(pos)
            case TerrainChanged(pos, old, _, by_growth):
                if history.open and pos not in before and (now := cell_at(pos)):
                    before[pos] = replace(now, terrain=old)
                if not by_growth:
                    by_hand.append(pos)
            case PaintedOver(pos):
                before.setdefault(pos, cell_at(pos))
                by_hand.append(pos)
            case TileRemoved(pos):
                by_hand.append(pos)
    for tile in filter(None, map(tile_at, by_hand)):
        esper.try_remove_component(tile, Birth)
    painted = tuple((pos, grown_terrain_at(pos)) for pos in by_hand)
    children = tuple(
        child for wanted in inbox(ChildrenWanted) for child in wanted.children if tile_at(child[0]) is None
    )
    steps = [Step(painted, children)] if painted or children else []
    resource(Journal).steps += steps

    if history.open and (steps or before):
        if not history.joining:
            history.done = [*history.done, history.open][-MOST_STROKES:]
            history.undone, history.joining = [], True
        # From here on the open stroke only marks that a command is being followed. The last one done collects.
        history.open = Stroke(resource(Landmarks))
        history.done[-1].cells |= {pos: cell for pos, cell in before.items() if pos not in history.done[-1].cells}
    if history.done:
        history.done[-1].steps += steps


def _swap(source: list[Stroke], target: list[Stroke], undoing: bool) -> None:
    if not source:
        emit(Notice(f"There is nothing to {'undo' if undoing else 'redo'}."))
        return
    stroke, journal = source.pop(), resource(Journal)
    target.append(Stroke(resource(Landmarks), {pos: cell_at(pos) for pos in stroke.cells}, stroke.steps, stroke.stale))
    for pos, cell in stroke.cells.items():
        put_back(pos, cell)
    set_resource(stroke.landmarks)
    if undoing:
        del journal.steps[len(journal.steps) - len(stroke.steps) :]
    else:
        journal.steps += stroke.steps
    if stroke.stale:
        emit(RegrowthDue())
