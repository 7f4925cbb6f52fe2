"""The index from hex to tile, and all that follows when a tile comes, changes or goes."""

from collections.abc import Iterable, Mapping

from components import Coat, HexPos, River, Road, Rules, Site, States
from components.features import TRACE_COMPONENTS, Changed, Reverts
from components.messages import LookChanged, TerrainChanged, TileGrown, TileRemoved, TracesChanged
from components.tile import VIEW_TAGS, Redraw, Sprite, Terrain
from systems.core.esper_internals import (
    components_by_type,
    raw_add_component,
    raw_create_entity,
    raw_try_remove_component,
)
from systems.core.messages import emit
from systems.core.resources import Cache, cached, resource, rules

# A change to one of these components changes how a tile looks.
LOOK_COMPONENTS = (Sprite, Site, River, Road, Coat)
_REDRAW = Redraw()


class Tiles:
    """A resource. `at` gives the tile entity on each hex: read it, and leave the writing to the hooks."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self.at: dict[HexPos, int] = {}
        # A save copies this second index far sooner than it could ask each entity for its Terrain.
        self.terrains: dict[HexPos, Terrain] = {}
        self.with_own_sprite: set[int] = set()
        # Once the land has been read as arrays, this holds the hexes that have changed since.
        self.stale: set[HexPos] | None = None
        # Only a window's renderer takes the tag Redraw off again.
        self.has_window = False

    def add(self, tile: int) -> None:
        """Indexes an entity that has come to have a HexPos and a Terrain, and gives it a Sprite and the tag Redraw."""
        parts = components_by_type(tile)
        pos = parts[HexPos]
        self.at[pos] = tile
        self.terrains[pos] = parts[Terrain]
        self.set_sprite(tile, parts.get(Sprite))
        emit(TileGrown(pos))

    def set_sprite(self, tile: int, sprite: Sprite | None) -> None:
        """With None, the tile gets its terrain's default Sprite."""
        parts = components_by_type(tile)
        default = default_sprite(parts[Terrain].id)
        if sprite is None or sprite == default:
            self.with_own_sprite.discard(tile)
            raw_add_component(tile, default)
        else:
            self.with_own_sprite.add(tile)
            raw_add_component(tile, sprite, Sprite)
        self._mark_changed(tile, parts[HexPos])

    def _mark_changed(self, tile: int, pos: HexPos) -> None:
        """Marks as out of date all that was worked out from a tile."""
        self._cache.invalidate(Tiles)
        if self.stale is not None:
            self.stale.add(pos)
        if self.has_window:
            raw_add_component(tile, _REDRAW)

    def create(self, pos: HexPos, terrain: str, *components: object) -> None:
        """Makes a tile for bulk work that knows the hex to be bare, without the hooks' checks."""
        self.add(raw_create_entity(pos, shared_terrain(terrain), *components))

    def remove(self, tile: int) -> None:
        """A tile is about to be deleted, or to lose its HexPos or its Terrain."""
        parts = components_by_type(tile)
        pos = parts[HexPos]
        del self.at[pos]
        del self.terrains[pos]
        self.with_own_sprite.discard(tile)
        self._mark_changed(tile, pos)
        for tag in VIEW_TAGS:
            raw_try_remove_component(tile, tag)
        emit(TileRemoved(pos, tuple(parts.values())))

    def set_terrain(self, tiles: Iterable[int], terrain: Terrain, by_growth: bool = False) -> None:
        """A tile that changes gets the new terrain's Sprite, and forgets what a `lasts` would have brought back."""
        sprite = default_sprite(terrain.id)
        kept_traces = {}
        for tile in tiles:
            parts = components_by_type(tile)
            pos = parts[HexPos]
            old = parts[Terrain].id
            if old == terrain.id:
                continue
            if tile in self.with_own_sprite:
                self.set_look(tile, Sprite, None)
            self.terrains[pos] = terrain
            raw_add_component(tile, terrain, Terrain)
            raw_add_component(tile, sprite)
            self._mark_changed(tile, pos)
            emit(TerrainChanged(pos, old, terrain.id, by_growth))
            if Changed in parts or Reverts in parts:
                kept_traces[pos] = (parts[States],) if States in parts else ()
        self.set_traces(kept_traces)

    def set_look(self, tile: int, kind: type, component: object | None) -> None:
        """Gives a tile one of the LOOKS. With None, the tile loses its component of that kind."""
        parts = components_by_type(tile)
        if parts.get(kind) == component:
            return
        pos = parts[HexPos]
        emit(LookChanged((pos,), (tuple(parts.values()),)))
        if kind is Sprite:
            self.set_sprite(tile, component if isinstance(component, Sprite) else None)
        elif component is None:
            raw_try_remove_component(tile, kind)
        else:
            raw_add_component(tile, component, kind)
        self._mark_changed(tile, pos)

    def set_traces(self, traces: Mapping[HexPos, tuple[object, ...]]) -> None:
        """Gives each tile these traces of the land's changes (States, Reverts and Changed), and no others."""
        before = []
        for pos, new in traces.items():
            tile = self.at[pos]
            old = traces_of(tile)
            before.append(old)
            for part in old:
                raw_try_remove_component(tile, type(part))
            for part in new:
                raw_add_component(tile, part)
            self._mark_changed(tile, pos)
        if traces:
            emit(TracesChanged(tuple(traces), tuple(before)))


def tile_at(pos: HexPos) -> int | None:
    """The tile entity on a hex, if one has grown."""
    return resource(Tiles).at.get(pos)


def neighbor_tiles(pos: HexPos) -> dict[HexPos, int]:
    """The grown neighbours of a hex, counter-clockwise."""
    tiles = resource(Tiles).at
    return {near: tiles[near] for near in pos.neighbors() if near in tiles}


def traces_of(tile: int) -> tuple[object, ...]:
    """The States, Reverts and Changed that the land's changes have left on a tile."""
    return tuple(filter(None, map(components_by_type(tile).get, TRACE_COMPONENTS)))


@cached(Rules)
def shared_terrain(terrain: str) -> Terrain:
    """One object for all the tiles of a terrain, which saves memory."""
    return Terrain(terrain)


@cached(Rules)
def default_sprite(terrain: str) -> Sprite:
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
