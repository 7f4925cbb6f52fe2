"""Records what tiles were like before an edit, and restores them for undo and redo.

A tile's "traces" are the components that the land's change rules leave on it: `States`, `Reverts` and `Changed`.
"""

from collections.abc import Iterable
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import esper

from components import HexPos, LookChanged, Sprite, Terrain, TerrainChanged, TileGrown, TileRemoved, TracesChanged
from components.features import TRACE_COMPONENTS, Wild
from components.sandbox import PaintedOver
from components.tile import VIEW_TAGS
from systems import Tiles, add_tile, remove_tile, resource, set_terrain, terrain_at, tile_at
from systems.core.esper_internals import components_by_type
from systems.core.registries import SavedClasses
from systems.core.tiles import LOOK_COMPONENTS, default_sprite

_NOT_COPIED = (Terrain, Wild, *VIEW_TAGS)
_FEATURE_COMPONENTS = frozenset(LOOK_COMPONENTS) - {Sprite}
_IMMUTABLE_COMPONENTS = (*LOOK_COMPONENTS, *TRACE_COMPONENTS)

Components = tuple[object, ...]


class TileSnapshot(NamedTuple):
    """A copy of a tile: its terrain, whether it grew by itself (has `Wild`), and its other saved components.

    `components` holds a `Sprite` only if that differs from the terrain's default.
    """

    terrain: str
    is_wild: bool
    components: Components

    @property
    def traces(self) -> Components:
        return tuple(component for component in self.components if isinstance(component, TRACE_COMPONENTS))


def take_snapshot(components: Iterable[object]) -> TileSnapshot:
    """Copies a tile, given all of its components."""
    by_class: dict[type, Any] = {type(component): component for component in components}
    terrain = by_class[Terrain].id
    if by_class[Sprite] == default_sprite(terrain):
        del by_class[Sprite]
    saved_names = resource(SavedClasses).names
    classes = [kind for kind in by_class if kind in saved_names and kind not in _NOT_COPIED]
    classes.sort(key=saved_names.__getitem__)
    copies = tuple(by_class[kind] if kind in _IMMUTABLE_COMPONENTS else deepcopy(by_class[kind]) for kind in classes)
    return TileSnapshot(terrain, Wild in by_class, copies)


def restore_tile(pos: HexPos, terrain: str | None, is_wild: bool, components: Components | None) -> None:
    """Puts a hex back as it was. A terrain of None removes the tile, and `components` of None keeps those it has.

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


@dataclass
class HexSnapshots:
    """A record of some hexes at one moment, with just enough detail for undo to restore them."""

    # This holds each hex's terrain, or None if it had no tile, and whether the tile was `Wild`.
    terrains: dict[HexPos, tuple[str | None, bool]] = field(default_factory=dict)
    components: dict[HexPos, Components] = field(default_factory=dict)
    traces: dict[HexPos, Components] = field(default_factory=dict)


def land_before(events: Iterable[object]) -> HexSnapshots:
    """Works out from one frame's events what the changed hexes were like. The first event about a hex counts."""
    tiles = resource(Tiles)
    before = HexSnapshots()
    for event in events:
        match event:
            case TerrainChanged(pos, old_terrain):
                before.terrains.setdefault(pos, (old_terrain, _is_wild(tiles, pos)))
            case TileGrown(pos):
                before.terrains.setdefault(pos, (None, False))
                _record_absent_features(before, tiles, pos)
            case TileRemoved(pos, components) if components:
                snapshot = take_snapshot(components)
                _record_tile(before, pos, snapshot)
                before.traces.setdefault(pos, snapshot.traces)
            case LookChanged(hexes, old_components):
                for pos, components in zip(hexes, old_components, strict=False):
                    _record_tile(before, pos, take_snapshot(components))
            case TracesChanged(hexes, old_traces):
                for pos, traces in zip(hexes, old_traces, strict=True):
                    before.traces.setdefault(pos, traces)
            case PaintedOver(pos):
                before.terrains.setdefault(pos, (terrain_at(pos), True))

    # If only a tile's traces have changed, its present terrain is also its old one.
    for pos in before.traces:
        if pos not in before.terrains and pos in tiles.at:
            before.terrains[pos] = tiles.terrains[pos].id, _is_wild(tiles, pos)
    # An erased tile that had nothing on it can be restored from its terrain alone, which keeps saves small.
    for pos in list(before.components):
        if not (pos in tiles.at or before.components[pos] or before.traces.get(pos)):
            del before.components[pos]
            before.traces.pop(pos, None)
    return before


def _record_tile(land: HexSnapshots, pos: HexPos, snapshot: TileSnapshot) -> None:
    land.terrains.setdefault(pos, (snapshot.terrain, snapshot.is_wild))
    land.components.setdefault(pos, snapshot.components)


def _record_absent_features(land: HexSnapshots, tiles: Tiles, pos: HexPos) -> None:
    """Records that a hex had none of the sites, roads or traces that its new tile has, so that undo removes them.

    This matters when one stroke erases a plain tile and then puts a new tile on the same hex.
    """
    tile = tiles.at.get(pos)
    if tile is None:
        return
    classes = components_by_type(tile).keys()
    if tile in tiles.with_own_sprite or not classes.isdisjoint(_FEATURE_COMPONENTS):
        land.components.setdefault(pos, ())
    if not classes.isdisjoint(TRACE_COMPONENTS):
        land.traces.setdefault(pos, ())


def _is_wild(tiles: Tiles, pos: HexPos) -> bool:
    return pos in tiles.at and esper.has_component(tiles.at[pos], Wild)
