"""Undo and redo in the sandbox.

The history is a list of `Stroke`s. A stroke is one step to undo: a click, a whole drag, or a turn that has passed. A
stroke stores what the changed hexes were like before. A stroke that records a turn, and not an edit, is called
automatic.

A game's undo, in systems/core/undo.py, reads the same `ChangeLog`, but stores whole entities, and each of its steps is
exact only if all later steps are undone first. A stroke names hexes and no entities. It can therefore be kept as one
array, be merged with its neighbour, outlive the turns after it, and be applied under other rules.

A tile's "traces" are the components that `[change]` rules leave on it: `States`, `Reverts` and `Changed`.
"""

from collections.abc import Iterable
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import esper
import numpy as np

from components import (
    Command,
    HexPos,
    Notice,
    RulesChanged,
    Sprite,
    Start,
    Terrain,
    TerrainChanged,
    Tick,
    Turn,
    TurnEnded,
    Undo,
    Undone,
)
from components.features import TRACE_COMPONENTS, Landmarks, Wild
from components.messages import PassTurn, ReloadRules
from components.resources import Journal
from components.sandbox import History, LayRoad, MarksChanged, Paint, PaintedOver, Redo, RegrowthDue, Stroke
from components.tile import VIEW_TAGS
from systems import Tiles, add_tile, emit, inbox, remove_tile, resource, set_resource, set_terrain, tile_at
from systems.core.change_log import ChangeLog, Components
from systems.core.esper_internals import components_by_type
from systems.core.registries import SavedClasses
from systems.core.tiles import LOOK_COMPONENTS, default_sprite
from systems.generation.journal import trim_journal
from systems.terrain.tile_access import set_traces

# The next three constants limit the undo history. A stroke (one undo step) has one row for each hex that it changed.
# The user's edits may have ROWS_PER_TILE rows for each tile of the map, or MIN_ROWS if that is more. Passed turns have
# the same allowance, counted separately. A save thus grows with the map, and not with the time spent editing.
MAX_STROKES = 200
ROWS_PER_TILE = 12
MIN_ROWS = 25_000
# To save room, the undo steps of old turns are merged, unless one of the user's edits lies between them. If the turns'
# steps still record more changed hexes than this, the oldest steps are dropped, so that a save stays small enough to
# open.
MAX_UNMERGED_ROWS = 2_000_000

# `Stroke.cells` has a row for each changed hex, with five columns: q, r, an index into `Journal.terrains`, whether the
# tile is `Wild` (grown and never painted), and an index into `Stroke.traces`.
_Q_COLUMN = 0
_R_COLUMN = 1
_TRACES_COLUMN = 4
_COLUMN_COUNT = 5
_NO_TILE = -1
_TRACES_UNCHANGED = -1

_NOT_COPIED = (Terrain, Wild, *VIEW_TAGS)
_FEATURE_COMPONENTS = frozenset(LOOK_COMPONENTS) - {Sprite}
_TRACE_COMPONENTS = frozenset(TRACE_COMPONENTS)
_IMMUTABLE_COMPONENTS = (*LOOK_COMPONENTS, *TRACE_COMPONENTS)

_ComponentTuple = tuple[object, ...]


@dataclass
class _HexSnapshots:
    """A record of some hexes at one moment, with just enough detail for undo to restore them."""

    # For each hex, this holds the terrain id (None for no tile), and whether the tile was `Wild` (grown, not painted).
    terrains: dict[HexPos, tuple[str | None, bool]] = field(default_factory=dict)
    components: dict[HexPos, _ComponentTuple] = field(default_factory=dict)
    traces: dict[HexPos, _ComponentTuple] = field(default_factory=dict)


class HistorySystem(esper.Processor):
    """Records every command's changes to the map in `History`, and carries out `Undo` and `Redo`.

    The system learns of changes from the `ChangeLog`, as undo in a game does, so a mod's edits can be undone too. It
    reads `TerrainChanged`, `PaintedOver`, `MarksChanged`, `TurnEnded` and `RulesChanged`. It emits `Undone`, and also
    `RegrowthDue` when it restores tiles that grew before the rules were last reloaded. It must run before the systems
    that edit the map.
    """

    def process(self, dt: float) -> None:
        history = resource(History)
        for command in inbox(Command):
            _begin_command(history, command)
            if isinstance(command, Start):
                history.done = []
            elif isinstance(command, Undo):
                if history.done:
                    emit(Undone())
                _restore_last(history.done, history.undone, "undo")
            elif isinstance(command, Redo):
                _restore_last(history.undone, history.done, "redo")
        history.reloads += len(inbox(RulesChanged))
        if inbox(object):
            if not history.restoring:
                _record_changes(history)
            resource(ChangeLog).clear()


def _begin_command(history: History, command: Command) -> None:
    """Starts the `Stroke` (undo step) that will record a command's changes, unless the command cannot be undone."""
    done = history.done
    # Several turns in a row that changed nothing on the map share a single undo step.
    if len(done) > 1 and all(stroke.automatic and not len(stroke.cells) for stroke in done[-2:]):
        done.pop()
    # A whole drag is one undo step, so its commands merge into the last step, unless a turn has passed mid-drag.
    is_drag = isinstance(command, Paint | LayRoad) and command.since is not None
    if not (is_drag and done) or done[-1].automatic:
        history.joining = False
    history.restoring = isinstance(command, Undo | Redo)
    if isinstance(command, Undo | Redo | Start | ReloadRules):
        history.open = None
    else:
        history.open = _empty_stroke(automatic=isinstance(command, PassTurn | Tick))


def _empty_stroke(automatic: bool) -> Stroke:
    """Returns an undo step that restores the current marks, turn number and `Journal` length, but no hexes yet."""
    return Stroke(
        resource(Landmarks),
        steps=resource(Journal).steps,
        tiles=len(resource(Tiles).at),
        reloads=resource(History).reloads,
        turn=resource(Turn).number,
        automatic=automatic,
    )


def _record_changes(history: History) -> None:
    """Adds the changes to the map that the `ChangeLog` has noted since the last frame to the undo history."""
    # `Wild` tags a tile that grew and was never painted. Painted tiles lose the tag here, so that the log notes it.
    painted = [event.pos for event in inbox(TerrainChanged) if not event.by_growth]
    painted += [event.pos for event in inbox(PaintedOver)]
    for tile in filter(None, map(tile_at, painted)):
        esper.try_remove_component(tile, Wild)
    if history.open:
        before = _hexes_before(resource(ChangeLog))
        if before.terrains or inbox(TurnEnded, MarksChanged):
            _push_stroke(history, _with_hexes(history.open, before))


def _hexes_before(log: ChangeLog) -> _HexSnapshots:
    """Returns what the changed hexes were like before the changes that the log has noted."""
    tiles = resource(Tiles)
    before = _HexSnapshots()
    # The log's order depends on edits that changed nothing, so sorting makes equal edits give equal saves.
    changes = sorted(log.before.items())
    for entity, old in changes:
        if HexPos in old and Terrain in old:
            _record_old_tile(before, tiles, entity, old)
    for entity, old in changes:
        pos = esper.try_component(entity, HexPos)
        if pos is None or pos in before.terrains or tiles.at.get(pos) != entity:
            continue
        if Terrain not in old or old.get(HexPos) != pos:
            _record_new_tile(before, tiles, pos)
    return before


def _record_old_tile(snapshots: _HexSnapshots, tiles: Tiles, entity: int, old: Components) -> None:
    """Records those parts of a tile, whose components were `old`, that have changed since."""
    pos = old[HexPos]
    terrain = old[Terrain].id
    tile = tiles.at.get(pos)
    new = components_by_type(tile) if tile else {}
    default = default_sprite(terrain)
    has_own_sprite = entity in tiles.with_own_sprite or (old[Sprite] is not default and old[Sprite] != default)
    if tile != entity or _differ(old, new, _FEATURE_COMPONENTS) or (has_own_sprite and old[Sprite] != new[Sprite]):
        components = _take_snapshot(old.values())
        # An erased tile that had nothing on it can be restored from its terrain alone, which keeps saves small.
        if components or tile:
            snapshots.components[pos] = components
            snapshots.traces[pos] = _traces_among(old)
    elif _differ(old, new, _TRACE_COMPONENTS):
        snapshots.traces[pos] = _traces_among(old)
    elif terrain == new[Terrain].id and (Wild in old) == (Wild in new):
        return
    snapshots.terrains[pos] = terrain, Wild in old


def _differ(old: Components, new: Components, kinds: frozenset[type]) -> bool:
    """Returns whether a component of any of these classes has changed. Most tiles have none, which is quick to see."""
    if kinds.isdisjoint(old) and kinds.isdisjoint(new):
        return False
    return list(map(old.get, kinds)) != list(map(new.get, kinds))


def _traces_among(components: Components) -> _ComponentTuple:
    return tuple(filter(None, map(components.get, TRACE_COMPONENTS)))


def _record_new_tile(snapshots: _HexSnapshots, tiles: Tiles, pos: HexPos) -> None:
    """Records that a hex had no tile, and none of the looks and tile states that its new tile has.

    The looks and states matter if this undo step is merged with an earlier one that erased a plain tile on the hex.
    """
    snapshots.terrains[pos] = None, False
    tile = tiles.at[pos]
    classes = components_by_type(tile).keys()
    if tile in tiles.with_own_sprite or not classes.isdisjoint(_FEATURE_COMPONENTS):
        snapshots.components[pos] = ()
    if not classes.isdisjoint(TRACE_COMPONENTS):
        snapshots.traces[pos] = ()


def _take_snapshot(components: Iterable[object]) -> _ComponentTuple:
    """Returns copies of a tile's saved components, except its hex, its terrain, `Wild` and a default `Sprite`."""
    by_class: dict[type, Any] = {type(component): component for component in components}
    terrain = by_class[Terrain].id
    if by_class[Sprite] == default_sprite(terrain):
        del by_class[Sprite]
    saved_names = resource(SavedClasses).names
    classes = [kind for kind in by_class if kind in saved_names and kind not in _NOT_COPIED]
    classes.sort(key=saved_names.__getitem__)
    return tuple(by_class[kind] if kind in _IMMUTABLE_COMPONENTS else deepcopy(by_class[kind]) for kind in classes)


def _with_hexes(empty_stroke: Stroke, snapshots: _HexSnapshots) -> Stroke:
    """Returns a copy of the undo step `empty_stroke` that also restores the hexes in `snapshots`.

    Tiles with equal traces (`States`, `Reverts` and `Changed` components) share one entry of `Stroke.traces`.
    """
    terrain_number = cache(resource(Journal).terrain_index)
    # Thousands of tiles share a few component objects. Looking those up by `id()` is faster than hashing their values.
    index_by_identity: dict[tuple[int, ...], int] = {}
    index_by_value: dict[_ComponentTuple, int] = {}
    rows = []
    for pos, (terrain, is_wild) in snapshots.terrains.items():
        traces_index = _TRACES_UNCHANGED
        if pos in snapshots.traces:
            identity = tuple(map(id, snapshots.traces[pos]))
            if identity not in index_by_identity:
                index_by_identity[identity] = index_by_value.setdefault(snapshots.traces[pos], len(index_by_value))
            traces_index = index_by_identity[identity]
        rows.append((*pos, terrain_number(terrain) if terrain else _NO_TILE, is_wild, traces_index))
    cells = np.array(rows, np.int32).reshape(-1, _COLUMN_COUNT)
    return replace(empty_stroke, cells=cells, traces=tuple(index_by_value), parts=snapshots.components)


def _push_stroke(history: History, stroke: Stroke) -> None:
    """Adds a step to the undo stack, or merges it into the last step during a drag. Then trims the history."""
    if history.joining:
        stroke = _merge_strokes(history.done.pop(), stroke)
    history.done.append(stroke)
    history.undone = []
    history.joining = True
    # The history's size limit is based on the most tiles that the map had at any step in the history, and not on the
    # current count. Otherwise erasing a whole map could not be undone.
    max_tiles = max(len(resource(Tiles).at), *(stroke.tiles for stroke in history.done))
    max_rows = max(MIN_ROWS, ROWS_PER_TILE * max_tiles)
    _trim_history(history.done, max_rows)
    trim_journal(resource(Journal), max_rows)


def _merge_strokes(earlier: Stroke, later: Stroke) -> Stroke:
    """Returns one undo step that undoes both. Where both changed a hex, the older recorded values are kept."""
    all_traces = earlier.traces + later.traces
    cells = np.concatenate([earlier.cells, later.cells])
    traces_indices = cells[:, _TRACES_COLUMN]
    later_indices = traces_indices[len(earlier.cells) :]
    later_indices[later_indices != _TRACES_UNCHANGED] += len(earlier.traces)

    # Packing q and r into one number lets np.unique find the first row of each hex.
    hex_keys = cells[:, _Q_COLUMN].astype(np.int64) << 32 | cells[:, _R_COLUMN].astype(np.uint32)
    _, first_rows = np.unique(hex_keys, return_index=True)
    merged_cells = cells[first_rows]

    # This sort groups the rows by hex. Within a hex, rows that record traces come before rows that do not.
    order = np.lexsort((traces_indices == _TRACES_UNCHANGED, hex_keys))
    _, first_in_order = np.unique(hex_keys[order], return_index=True)
    kept_indices = traces_indices[order[first_in_order]]

    # Entries of `all_traces` that no row refers to any more are dropped, and the rows' indices are renumbered.
    has_traces = kept_indices != _TRACES_UNCHANGED
    used_indices = np.unique(kept_indices[has_traces])
    new_indices = np.searchsorted(used_indices, kept_indices)
    merged_cells[:, _TRACES_COLUMN] = np.where(has_traces, new_indices, _TRACES_UNCHANGED)
    return replace(
        earlier,
        cells=merged_cells,
        traces=tuple(all_traces[index] for index in used_indices.tolist()),
        parts=later.parts | earlier.parts,
        tiles=max(earlier.tiles, later.tiles),
    )


def _trim_history(done: list[Stroke], max_rows: int) -> None:
    """Shrinks the undo stack to its size limits, by dropping the user's oldest edits and merging the oldest turns.

    Edits and turns are counted separately, so letting many turns pass never makes an edit impossible to undo.
    """
    user_strokes = [stroke for stroke in done if not stroke.automatic]
    while len(user_strokes) > 1 and _is_over_limit(user_strokes, max_rows):
        oldest = user_strokes.pop(0)
        del done[: done.index(oldest) + 1]

    turns = [stroke for stroke in done if stroke.automatic]
    index = 0
    # The latest undo step is never merged, so the last turn can always be undone by itself.
    while index < len(done) - 2:
        earlier, later = done[index : index + 2]
        if not (earlier.automatic and later.automatic):
            index += 1
        elif _is_over_limit(turns, max_rows):
            done[index : index + 2] = [_merge_strokes(earlier, later)]
            turns = [stroke for stroke in done if stroke.automatic]
        else:
            return
    while len(turns) > 1 and _count_rows(turns) > max(max_rows, MAX_UNMERGED_ROWS):
        done.remove(turns.pop(0))


def _is_over_limit(strokes: list[Stroke], max_rows: int) -> bool:
    """Returns whether there are too many undo steps, or whether they record more than `max_rows` changed hexes."""
    return len(strokes) > MAX_STROKES or _count_rows(strokes) > max_rows


def _count_rows(strokes: list[Stroke]) -> int:
    return sum(len(stroke.cells) for stroke in strokes)


def _restore_last(source: list[Stroke], target: list[Stroke], verb: str) -> None:
    """Undoes or redoes one step: pops it from the stack `source`, restores it, and pushes its reverse onto `target`.

    `verb` is "undo" or "redo", for the message that the player gets if `source` is empty.
    """
    if not source:
        emit(Notice(f"There is nothing to {verb}."))
        return
    stroke = source.pop()
    reverse = replace(_empty_stroke(stroke.automatic), reloads=stroke.reloads)
    log = resource(ChangeLog)
    log.clear()
    _restore_hexes(stroke)
    target.append(_with_hexes(reverse, _hexes_before(log)))
    set_resource(Turn(stroke.turn or resource(Turn).number))
    set_resource(stroke.landmarks)
    resource(Journal).steps = stroke.steps
    # If the rules have been reloaded since this step, the restored tiles must regrow under the new rules.
    if stroke.reloads != resource(History).reloads:
        emit(RegrowthDue())


def _restore_hexes(stroke: Stroke) -> None:
    """Restores the hexes that an undo step recorded."""
    terrain_ids = resource(Journal).terrains
    restored_traces = {}
    for q, r, terrain_number, is_wild, traces_index in stroke.cells.tolist():
        pos = HexPos(q, r)
        terrain = None if terrain_number == _NO_TILE else terrain_ids[terrain_number]
        if terrain is not None and traces_index != _TRACES_UNCHANGED:
            restored_traces[pos] = stroke.traces[traces_index]
        _restore_tile(pos, terrain, is_wild, stroke.parts.get(pos))
    set_traces(restored_traces)


def _restore_tile(pos: HexPos, terrain: str | None, is_wild: bool, components: _ComponentTuple | None) -> None:
    """Restores one hex for undo or redo.

    If `terrain` is None, the hex's tile is removed. If `components` is None, the tile keeps its current components.

    An erased tile gets all of `components` back. A tile that still exists gets back only those that affect its look,
    because a mod may have changed the others since.
    """
    if terrain is None:
        remove_tile(pos)
        return
    tile = tile_at(pos) or add_tile(pos, terrain, *deepcopy(components or ()))
    set_terrain(pos, terrain)
    esper.try_remove_component(tile, Wild)
    if is_wild:
        esper.add_component(tile, Wild())
    if components is None:
        return
    by_class = {type(component): component for component in components}
    for kind in LOOK_COMPONENTS:
        if kind in by_class:
            esper.add_component(tile, by_class[kind])
        else:
            esper.try_remove_component(tile, kind)
