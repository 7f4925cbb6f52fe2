"""What undo needs of a tile: a copy of it as it was before an edit, and putting that copy back."""

from collections.abc import Iterable
from copy import deepcopy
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
from systems.sandbox.strokes import Cells, Traces

_LEFT_OUT = (Terrain, Wild, *VIEW_TAGS)
_FEATURES = frozenset(LOOK_COMPONENTS) - {Sprite}
_FROZEN = (*LOOK_COMPONENTS, *TRACE_COMPONENTS)


class TileCopy(NamedTuple):
    """`parts` are the tile's further components. They include its Sprite only if that is not the terrain's default."""

    terrain: str
    wild: bool
    parts: tuple[object, ...]

    @property
    def traces(self) -> tuple[object, ...]:
        return tuple(part for part in self.parts if isinstance(part, TRACE_COMPONENTS))


def copy_of(components: Iterable[object]) -> TileCopy:
    by_kind: dict[type, Any] = {type(component): component for component in components}
    terrain = by_kind[Terrain].id
    if by_kind[Sprite] == default_sprite(terrain):
        del by_kind[Sprite]
    saved = resource(SavedClasses).names
    kinds = sorted((kind for kind in by_kind if kind in saved and kind not in _LEFT_OUT), key=saved.__getitem__)
    parts = tuple(by_kind[kind] if kind in _FROZEN else deepcopy(by_kind[kind]) for kind in kinds)
    return TileCopy(terrain, Wild in by_kind, parts)


def put_back(pos: HexPos, terrain: str | None, wild: bool, parts: tuple[object, ...] | None) -> None:
    """A tile that has stayed gets back only those `parts` that show. A mod's other components have moved on since."""
    if terrain is None:
        remove_tile(pos)
        return
    tile = tile_at(pos) or add_tile(pos, terrain, *deepcopy(parts or ()))
    set_terrain(pos, terrain)
    esper.try_remove_component(tile, Wild)
    if wild:
        esper.add_component(tile, Wild())
    if parts is None:
        return
    by_kind = {type(part): part for part in parts}
    for kind in LOOK_COMPONENTS:
        if kind in by_kind:
            esper.add_component(tile, by_kind[kind])
        else:
            esper.try_remove_component(tile, kind)


class LandBefore:
    """What the hexes were before one frame's events. For each hex, the first event that tells counts."""

    def __init__(self) -> None:
        self.cells: Cells = {}
        self.parts: dict[HexPos, tuple[object, ...]] = {}
        self.traces: Traces = {}
        # These hexes no longer count as wild.
        self.painted: list[HexPos] = []
        self._tiles = resource(Tiles)

    def note(self, event: object) -> None:
        match event:
            case TerrainChanged(pos, old, _, by_growth):
                self.cells.setdefault(pos, (old, self._is_wild(pos)))
                if not by_growth:
                    self.painted.append(pos)
            case TileGrown(pos):
                self.cells.setdefault(pos, (None, False))
                self._note_replacement(pos)
            case TileRemoved(pos, components) if components:
                copy = copy_of(components)
                self._note_copy(pos, copy)
                self.traces.setdefault(pos, copy.traces)
            case LookChanged(hexes, before):
                for pos, components in zip(hexes, before, strict=False):
                    self._note_copy(pos, copy_of(components))
            case TracesChanged(hexes, before):
                for pos, traces in zip(hexes, before, strict=True):
                    self.traces.setdefault(pos, traces)
            case PaintedOver(pos):
                self.cells.setdefault(pos, (terrain_at(pos), True))
                self.painted.append(pos)

    def finish(self) -> None:
        # A tile whose traces alone have changed still has the terrain that it had.
        for pos in self.traces:
            if pos not in self.cells and pos in self._tiles.at:
                self.cells[pos] = self._tiles.terrains[pos].id, self._is_wild(pos)
        # An erased tile with nothing on it needs no more than its cell.
        for pos in list(self.parts):
            if not (pos in self._tiles.at or self.parts[pos] or self.traces.get(pos)):
                del self.parts[pos]
                self.traces.pop(pos, None)

    def _note_copy(self, pos: HexPos, copy: TileCopy) -> None:
        self.cells.setdefault(pos, (copy.terrain, copy.wild))
        self.parts.setdefault(pos, copy.parts)

    def _note_replacement(self, pos: HexPos) -> None:
        """If a new tile has replaced a bare one in this stroke, undoing must take away what the new one brought."""
        tile = self._tiles.at.get(pos)
        if tile is None:
            return
        kinds = components_by_type(tile).keys()
        if tile in self._tiles.with_own_sprite or not kinds.isdisjoint(_FEATURES):
            self.parts.setdefault(pos, ())
        if not kinds.isdisjoint(TRACE_COMPONENTS):
            self.traces.setdefault(pos, ())

    def _is_wild(self, pos: HexPos) -> bool:
        return esper.try_component(self._tiles.at.get(pos, 0), Wild) is not None
