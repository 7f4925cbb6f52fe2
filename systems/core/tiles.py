"""The index from hex to tile entity. Every change to a tile goes through the index, which emits the tile events."""

from collections.abc import Iterable, Mapping

from components import Coat, Fog, HexPos, River, Road, Rules, Site, States
from components.features import TRACE_COMPONENTS, Changed, Reverts
from components.messages import LookChanged, TerrainChanged, TileGrown, TileRemoved, TracesChanged
from components.resources import TileMemory
from components.tile import VIEW_TAGS, Redraw, Sprite, Terrain
from systems.core.change_log import ChangeLog, note_change
from systems.core.esper_internals import (
    components_by_type,
    raw_add_component,
    raw_create_entity,
    raw_try_remove_component,
)
from systems.core.fog import fogs_that_remember
from systems.core.messages import emit
from systems.core.resources import Cache, cached, resource, rules, try_resource

# A change to one of these components changes how a tile looks.
LOOK_COMPONENTS = (Sprite, Site, River, Road, Coat)
_REMEMBERED_COMPONENTS = (Terrain, *LOOK_COMPONENTS, States, Reverts)
_REDRAW = Redraw()


class Tiles:
    """The resource that indexes all tiles by hex: `resource(Tiles).at[pos]` is the tile entity on `pos`.

    Only read `at`. To change tiles, use plain esper calls or functions such as `set_terrain`, which keep the index up
    to date. Pass this class to `@cached` for a result that depends on any tile.
    """

    at: dict[HexPos, int]
    """The tile entity on every hex that has a tile."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self.at = {}
        # A second record of each tile's Terrain. Saving can copy this one dict far faster than it can query every
        # entity.
        self.terrains: dict[HexPos, Terrain] = {}
        # The tiles whose Sprite is not their terrain's default. Only their Sprites are saved.
        self.with_own_sprite: set[int] = set()
        # The hexes whose tiles have changed since the `TileGrid`, an array copy of the tiles, last read them. This is
        # None until the game has a TileGrid.
        self.stale: set[HexPos] | None = None
        # Whether the game has a window. Without one, changed tiles do not get the tag Redraw, because there is no
        # renderer to remove the tag again.
        self.has_window = False

    def add(self, tile: int) -> None:
        """For the engine's own use. Indexes a new tile, gives it a `Sprite` and `Redraw`, and emits `TileGrown`."""
        components = components_by_type(tile)
        pos = components[HexPos]
        log = try_resource(ChangeLog)
        if log:
            log.note_creation(tile)
        self.at[pos] = tile
        self.terrains[pos] = components[Terrain]
        self.set_sprite(tile, components.get(Sprite))
        emit(TileGrown(pos))

    def set_sprite(self, tile: int, sprite: Sprite | None) -> None:
        """For the engine's own use. Gives a tile this `Sprite`, or its terrain's default if `sprite` is None.

        No event is emitted.
        """
        components = components_by_type(tile)
        default = default_sprite(components[Terrain].id)
        if sprite is None or sprite == default:
            self.with_own_sprite.discard(tile)
            raw_add_component(tile, default)
        else:
            self.with_own_sprite.add(tile)
            raw_add_component(tile, sprite, Sprite)
        self._mark_changed(tile, components[HexPos])

    def _mark_changed(self, tile: int, pos: HexPos) -> None:
        """Tells the cache, the `TileGrid` and the renderer that what they know of this tile is out of date."""
        self._cache.invalidate(Tiles)
        if self.stale is not None:
            self.stale.add(pos)
        if self.has_window:
            raw_add_component(tile, _REDRAW)

    def memory_of(self, pos: HexPos) -> TileMemory:
        """For the engine's own use. Returns what a side that sees a hex now would remember of its tile."""
        if pos not in self.at:
            return TileMemory()
        tile = self.at[pos]
        components = components_by_type(tile)
        # A default Sprite is left out, so that a remembered tile follows a reload of the rules like any other.
        kinds = (kind for kind in _REMEMBERED_COMPONENTS if kind is not Sprite or tile in self.with_own_sprite)
        return TileMemory(tuple(components[kind] for kind in kinds if kind in components))

    def _remember(self, pos: HexPos, fogs: list[Fog]) -> None:
        """Stores a tile in each fog that knows it but does not see it. Call this before changing the tile."""
        for fog in fogs:
            if pos in fog.known and pos not in fog.in_view and pos not in fog.tiles:
                fog.tiles[pos] = self.memory_of(pos)

    def create(self, pos: HexPos, terrain: str, *components: object) -> None:
        """For the engine's own use. Creates a tile on a hex that must have none. For speed, nothing is checked."""
        self.add(raw_create_entity(pos, shared_terrain(terrain), *components))

    def remove(self, tile: int) -> None:
        """For the engine's own use. Takes a tile out of the index, and emits `TileRemoved`.

        Call this while the entity still has its `HexPos`.
        """
        components = components_by_type(tile)
        pos = components[HexPos]
        log = try_resource(ChangeLog)
        if log:
            log.note_tile_removal(pos, self.at)
        fogs = fogs_that_remember()
        self._remember(pos, fogs)
        for fog in fogs:
            # A side that sees the tile go must remember the gap, because a tile may later be put there unseen.
            if pos in fog.in_view:
                fog.tiles[pos] = TileMemory()
        del self.at[pos]
        del self.terrains[pos]
        self.with_own_sprite.discard(tile)
        self._mark_changed(tile, pos)
        for tag in VIEW_TAGS:
            raw_try_remove_component(tile, tag)
        emit(TileRemoved(pos, tuple(components.values())))

    def reorder(self, hexes: Iterable[HexPos]) -> None:
        """For the engine's own use. Puts the index in the order of `hexes`. Tiles on other hexes come last."""
        self.at = dict.fromkeys(filter(self.at.__contains__, hexes), 0) | self.at
        self.terrains = {pos: self.terrains[pos] for pos in self.at}
        self._cache.invalidate(Tiles)

    def set_terrain(self, tiles: Iterable[int], terrain: Terrain, by_growth: bool = False) -> None:
        """For the engine's own use. Gives tiles a terrain and its `Sprite`, and emits `TerrainChanged` for each change.

        The new terrain is permanent. If a tile's old terrain was temporary, such as a flood, the timer that would have
        restored an earlier terrain is cancelled.
        """
        sprite = default_sprite(terrain.id)
        log = try_resource(ChangeLog)
        fogs = fogs_that_remember()
        remaining_traces = {}
        for tile in tiles:
            components = components_by_type(tile)
            pos = components[HexPos]
            old_terrain = components[Terrain].id
            if old_terrain == terrain.id:
                continue
            if log:
                log.note_change(tile)
            if fogs:
                self._remember(pos, fogs)
            if tile in self.with_own_sprite:
                self.set_look(tile, Sprite, None)
            self.terrains[pos] = terrain
            raw_add_component(tile, terrain, Terrain)
            raw_add_component(tile, sprite)
            self._mark_changed(tile, pos)
            emit(TerrainChanged(pos, old_terrain, terrain.id, by_growth))
            if Changed in components or Reverts in components:
                remaining_traces[pos] = (components[States],) if States in components else ()
        self.set_traces(remaining_traces)

    def set_look(self, tile: int, kind: type, component: object | None) -> None:
        """For the engine's own use. Sets a tile's `Sprite`, `Site`, `River`, `Road` or `Coat`, and emits `LookChanged`.

        If `component` is None, the tile loses its component of the class `kind`, or gets its default `Sprite` back.
        """
        components = components_by_type(tile)
        if components.get(kind) == component:
            return
        pos = components[HexPos]
        note_change(tile)
        self._remember(pos, fogs_that_remember())
        emit(LookChanged((pos,)))
        if kind is Sprite:
            self.set_sprite(tile, component if isinstance(component, Sprite) else None)
        elif component is None:
            raw_try_remove_component(tile, kind)
        else:
            raw_add_component(tile, component, kind)
        self._mark_changed(tile, pos)

    def set_traces(self, traces: Mapping[HexPos, tuple[object, ...]]) -> None:
        """For the engine's own use. Replaces tiles' `States`, `Reverts` and `Changed`, and emits `TracesChanged`."""
        log = try_resource(ChangeLog)
        fogs = fogs_that_remember()
        for pos, new_traces in traces.items():
            tile = self.at[pos]
            if log:
                log.note_change(tile)
            if fogs:
                self._remember(pos, fogs)
            for trace in traces_of(tile):
                raw_try_remove_component(tile, type(trace))
            for trace in new_traces:
                raw_add_component(tile, trace)
            self._mark_changed(tile, pos)
        if traces:
            emit(TracesChanged(tuple(traces)))


def tile_at(pos: HexPos) -> int | None:
    """Returns the tile entity on a hex, or None if the hex has no tile."""
    return resource(Tiles).at.get(pos)


def neighbor_tiles(pos: HexPos) -> dict[HexPos, int]:
    """Returns the tile entities next to a hex, by their hexes, counter-clockwise. Hexes with no tile are left out."""
    tiles = resource(Tiles).at
    return {neighbor: tiles[neighbor] for neighbor in pos.neighbors() if neighbor in tiles}


def traces_of(tile: int) -> tuple[object, ...]:
    """Returns whichever of the components `States`, `Reverts` and `Changed` a tile has. These are called its traces."""
    return tuple(filter(None, map(components_by_type(tile).get, TRACE_COMPONENTS)))


@cached(Rules)
def shared_terrain(terrain: str) -> Terrain:
    """Returns the one `Terrain` object that all tiles of this terrain share, to save memory."""
    return Terrain(terrain)


@cached(Rules)
def default_sprite(terrain: str) -> Sprite:
    """Returns the `Sprite` that the rules give to tiles of this terrain."""
    rule = rules().terrain[terrain]
    return Sprite(
        color=rule.color,
        props=tuple(rule.props),
        rare_props=tuple(rule.rare_props),
        picture=rule.picture,
        shore=rule.shore,
        pictures=tuple(rule.pictures),
        overhang=rule.overhang.sides if rule.overhang else None,
        height=rule.level,
        stands_out=rule.blocks_sight or rule.level > 0,
    )
