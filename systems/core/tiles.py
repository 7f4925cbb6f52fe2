"""A tile is an entity with HexPos, Terrain and Sprite. These functions find, make and change tiles."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import esper

from components import HexPos, River, Road, Site, Sprite, States, Terrain, TerrainChanged, TileGrown
from components.messages import TileRemoved, TilesWanted, TracesChanged
from components.rules import TerrainRule
from components.world.cell import NOTHING, Cell
from components.world.tile_parts import TRACES, Changed, Reverts
from components.world.world_state import DrawnMap, Fog
from systems.core.esper_internals import parts_of
from systems.core.mail import emit
from systems.core.registries import PlayRules
from systems.core.resources import RESOURCES, has_resource, resource, rules


@dataclass
class Tiles:
    """The one index from hex to tile, and the values that tiles of one terrain share."""

    at: dict[HexPos, int] = field(default_factory=dict)
    # Each tile's Terrain again, in the same order. A save copies it far sooner than it could ask the entities.
    terrains: dict[HexPos, Terrain] = field(default_factory=dict)
    shared: dict[str, tuple[Terrain, Sprite]] = field(default_factory=dict)
    # The hexes that have changed since the land's arrays last caught up, once there are any arrays.
    stale: set[HexPos] | None = None

    def touch(self, pos: HexPos) -> None:
        if self.stale is not None:
            self.stale.add(pos)

    def values_for(self, terrain: str) -> tuple[Terrain, Sprite]:
        if terrain not in self.shared:
            rule = rules().terrain[terrain]
            props, overhang = (
                (tuple(rule.props), tuple(rule.rare_props)),
                rule.overhang.sides if rule.overhang else None,
            )
            relief = rule.level, rule.blocks_sight or rule.level > 0
            sprite = Sprite(rule.color, *props, rule.picture, rule.shore, tuple(rule.pictures), overhang, *relief)
            self.shared[terrain] = Terrain(terrain), sprite
        return self.shared[terrain]


@dataclass(frozen=True)
class Ungrown:
    """Says what would grow on a hex. The generation plugin provides it."""

    terrain_at: Callable[[HexPos], str]
    cell_at: Callable[[HexPos], Cell]


def tile_at(pos: HexPos) -> int | None:
    """The tile entity on a hex, if one has grown."""
    return resource(Tiles).at.get(pos)


def neighbor_tiles(pos: HexPos) -> dict[HexPos, int]:
    """The grown neighbours of a hex, counter-clockwise."""
    tiles = resource(Tiles).at
    return {near: tiles[near] for near in pos.neighbors() if near in tiles}


def is_known(pos: HexPos) -> bool:
    """Whether the player can see a tile there, in view or remembered."""
    return pos in resource(Tiles).at and ((fog := parts_of(RESOURCES).get(Fog)) is None or pos in fog.known)


def in_world(pos: HexPos) -> bool:
    """False beyond a finite world, and beyond a drawn map if the rules put nothing there. Every tile is in it."""
    now = rules()
    grows = now.world.holds(*pos) and (now.generation.beyond_map == "endless" or not has_resource(DrawnMap))
    return grows or pos in resource(Tiles).at


def terrain_at(pos: HexPos) -> str:
    """The id of a tile's terrain or, where none has grown, of what would grow. Beyond a finite world, it is ""."""
    tile = tile_at(pos)
    if tile is None:
        return resource(Ungrown).terrain_at(pos)
    return esper.component_for_entity(tile, Terrain).id


def grown_terrain_at(pos: HexPos) -> str | None:
    return None if tile_at(pos) is None else terrain_at(pos)


def terrain_rule_at(pos: HexPos) -> TerrainRule:
    """Beyond a finite world, it is one that is impassable and has no tags."""
    return rules().terrain[terrain] if (terrain := terrain_at(pos)) else rules().no_terrain


def cell_at(pos: HexPos) -> Cell:
    """A tile as it stands or, where none has grown, as it would."""
    tiles = resource(Tiles)
    if tile := tiles.at.get(pos):
        parts = parts_of(tile)
        return cell_of(parts[Terrain].id, parts, grown=True)
    return resource(Ungrown).cell_at(pos) if in_world(pos) else NOTHING


def cell_of(terrain: str, parts: Mapping[type, Any], *, grown: bool) -> Cell:
    site, road, states, reverts = parts.get(Site), parts.get(Road), parts.get(States), parts.get(Reverts)
    if not (site or road or states or reverts):
        return _plain_cell(terrain, River in parts, grown)
    return Cell(
        terrain,
        site.id if site else "",
        River in parts,
        road.id if road else "",
        states.ids if states else (),
        states.timers if states else (),
        reverts.steps if reverts else (),
        grown,
    )


@lru_cache(maxsize=1024)
def _plain_cell(terrain: str, river: bool, grown: bool) -> Cell:
    """Searches ask about these thousands of times, and finding one is far quicker than making one."""
    return Cell(terrain, river=river, grown=grown)


def words_at(pos: HexPos) -> set[str]:
    """What a test of a place finds on a hex, grown or not."""
    return cell_at(pos).words(rules())


def move_cost_at(pos: HexPos) -> float | None:
    """What entering a hex costs, after every plugin has had its say. None if it is impassable."""
    return adjusted_cost(pos, cell_at(pos).cost(rules()))


def adjusted_cost(pos: HexPos, cost: float | None) -> float | None:
    for adjust in resource(PlayRules).costs:
        if cost is not None:
            cost = adjust(pos, cost)
    return None if cost is None else max(1, cost)


def request_tiles(hexes: Iterable[HexPos]) -> None:
    """Have the endless world grow on those of these hexes that are bare. `TileGrown` follows."""
    tiles = resource(Tiles).at
    if bare := sorted({pos for pos in hexes if pos not in tiles and in_world(pos)}):
        emit(TilesWanted(tuple(bare)))


def add_tile(pos: HexPos, terrain: str, *components: object) -> int:
    """Make a tile of a given terrain on a bare hex."""
    tiles = resource(Tiles)
    if pos in tiles.at:
        raise ValueError(f"{pos} has a tile already: change it with set_terrain")
    tiles.terrains[pos], sprite = tiles.values_for(terrain)
    tiles.at[pos] = tile = esper.create_entity(pos, tiles.terrains[pos], sprite, *components)
    tiles.touch(pos)
    emit(TileGrown(pos))
    return tile


def remove_tile(pos: HexPos) -> None:
    """Take a tile away, with all that hangs on it."""
    if tile := resource(Tiles).at.pop(pos, None):
        del resource(Tiles).terrains[pos]
        esper.delete_entity(tile, immediate=True)
        resource(Tiles).touch(pos)
        emit(TileRemoved(pos))


def set_terrain(pos: HexPos, terrain: str, *, by_growth: bool = False) -> None:
    """Change a tile's terrain. Its picture, sight and routes follow from the `TerrainChanged` event."""
    set_terrains([pos], terrain, by_growth=by_growth)


def set_terrains(hexes: Iterable[HexPos], terrain: str, *, by_growth: bool = False) -> None:
    """Give many tiles one terrain. Those that change forget what a `lasts` would have brought back."""
    tiles = resource(Tiles)
    new, sprite = tiles.values_for(terrain)
    traced = {}
    for pos in each_hex(hexes):
        if (tile := tiles.at.get(pos)) is None:
            raise ValueError(f"{pos} has no tile: make one with add_tile or request_tiles")
        if (old := tiles.terrains[pos].id) != terrain:
            tiles.terrains[pos] = new
            esper.add_component(tile, new)
            esper.add_component(tile, sprite)
            tiles.touch(pos)
            emit(TerrainChanged(pos, old, terrain, by_growth))
            if Changed in (parts := parts_of(tile)) or Reverts in parts:
                traced[pos] = (parts[States],) if States in parts else ()
    set_traces(traced)


def each_hex(hexes: Iterable[HexPos]) -> Iterable[HexPos]:
    if isinstance(hexes, HexPos) or hasattr(hexes, "dtype"):
        raise TypeError("This takes a list of hexes: write [pos] for one hex, or land.hexes(mask) for a mask")
    return hexes


def traces_of(tile: int) -> tuple[object, ...]:
    return tuple(filter(None, map(parts_of(tile).get, TRACES)))


def set_traces(traces: Mapping[HexPos, tuple[object, ...]]) -> None:
    """Give each tile these States, Reverts and Changed, and no others."""
    tiles, before = resource(Tiles), []
    for pos, new in traces.items():
        before.append(old := traces_of(tile := tiles.at[pos]))
        for part in old:
            esper.remove_component(tile, type(part))
        for part in new:
            esper.add_component(tile, part)
        tiles.touch(pos)
    if traces:
        emit(TracesChanged(tuple(traces), tuple(before)))
