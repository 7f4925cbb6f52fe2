"""The plugin "generation", which adds the systems that create tiles, and the built-in generation passes.

The two systems in this module create many tiles at once. One takes requested tiles from the endless world, and the
other lays out a map that was drawn in the editor.
"""

from collections.abc import Container, Iterable
from typing import TypeVar

import esper

from components import HexPos, River, Road, Site, States, Turn
from components.features import Landmarks, Reverts
from components.messages import LayTiles, TilesWanted
from components.resources import DrawnMap
from systems import App, Tiles, grow_tile, inbox, resource, rules, set_resource, set_terrain, tile_at, try_resource
from systems.generation import change_pass, passage_pass, river_pass, road_pass, site_pass
from systems.generation.generation_system import GenerationSystem
from systems.generation.growth import INSIDE_REACH, place_inside_terrains
from systems.generation.journal import JournalSystem
from systems.generation.rules_system import RulesSystem
from systems.generation.spawn_points import SpawnPointSystem
from systems.terrain.tile_access import UngrownLand, note_generated

T = TypeVar("T")


def build(app: App) -> None:
    app.add_system(RulesSystem(), "rules")
    app.add_system(LayingSystem(), "generation")
    app.add_system(TileRequestSystem(), "generation", after="LayingSystem")
    app.add_system(SpawnPointSystem(), "generation", after="TileRequestSystem")
    app.add_system(JournalSystem(), "generation", after="SpawnPointSystem")
    app.add_system(GenerationSystem(), "generation", after="JournalSystem")
    app.add_pass("inside", place_inside_terrains, INSIDE_REACH)
    app.add_pass("rivers", river_pass.place_rivers, river_pass.reach)
    app.add_pass("changes", change_pass.apply_birth_changes, change_pass.reach)
    app.add_pass("passages", passage_pass.cut_passages, passage_pass.reach)
    app.add_pass("sites", site_pass.place_sites, site_pass.reach)
    app.add_pass("roads", road_pass.place_roads, road_pass.reach)


class TileRequestSystem(esper.Processor):
    """Reads TilesWanted, and creates the endless world's tiles on those hexes."""

    def process(self, dt: float) -> None:
        for request in inbox(TilesWanted):
            grow_tiles(request.hexes)


def grow_tiles(hexes: Iterable[HexPos]) -> None:
    """Creates the endless world's tiles on those of these hexes that lie in the world and have no tile yet."""
    tiles = resource(Tiles)
    world = rules().world
    land_at = resource(UngrownLand).land_at
    for pos in hexes:
        if pos in tiles.at or not world.holds(*pos):
            continue
        land = land_at(pos)
        if land.components_at(pos):
            grow_tile(pos)
        else:
            # A bare tile has nothing to copy or to check, so it is created in the quicker way.
            note_generated(pos)
            tiles.create(pos, land.terrain_at(pos))


class LayingSystem(esper.Processor):
    """Reads LayTiles, which holds a map from the editor. Creates the map's tiles, and sets Landmarks and DrawnMap."""

    def process(self, dt: float) -> None:
        for drawn in inbox(LayTiles):
            tiles = resource(Tiles)
            for pos, terrain in drawn.tiles:
                if pos in tiles.at:
                    set_terrain(pos, terrain)
                else:
                    tiles.create(pos, terrain)
            for pos, component in (*drawn.sites, *drawn.rivers, *drawn.states, *drawn.roads, *drawn.reverts):
                tile = tile_at(pos)
                if tile:
                    esper.add_component(tile, component)
            set_resource(drawn.landmarks)
            set_resource(DrawnMap(drawn.orientation))


def tiles_as_drawn_map(hexes: Container[HexPos] | None = None) -> LayTiles:
    """Returns a `LayTiles` command that would recreate the tiles on `hexes`, with all their features, in a new game.

    If `hexes` is None, the command has all tiles.
    """
    tiles = resource(Tiles)
    chosen = {pos: tile for pos, tile in tiles.at.items() if hexes is None or pos in hexes}
    drawn_map = try_resource(DrawnMap) or DrawnMap()
    states = [(pos, States(old.ids, _from_turn_one(old.timers))) for pos, old in _in_entity_order(States, chosen)]
    reverts = [(pos, Reverts(_from_turn_one(old.steps))) for pos, old in _in_entity_order(Reverts, chosen)]
    return LayTiles(
        tiles=tuple((pos, tiles.terrains[pos].id) for pos in chosen),
        sites=_in_tile_order(Site, chosen),
        rivers=_in_tile_order(River, chosen),
        landmarks=try_resource(Landmarks) or Landmarks(),
        orientation=drawn_map.orientation,
        states=tuple(states),
        roads=_in_entity_order(Road, chosen),
        reverts=tuple(reverts),
    )


def _in_tile_order(kind: type[T], tiles: dict[HexPos, int]) -> tuple[tuple[HexPos, T], ...]:
    """Returns (hex, component) for each of these tiles that has a component of the class `kind`, in their order."""
    pairs = ((pos, esper.try_component(tile, kind)) for pos, tile in tiles.items())
    return tuple((pos, component) for pos, component in pairs if component)


def _in_entity_order(kind: type[T], hexes: Container[HexPos]) -> tuple[tuple[HexPos, T], ...]:
    """Returns the components of one class on these hexes, with their hexes, in the order of their entities' ids."""
    found = sorted(esper.get_components(HexPos, kind))
    return tuple((pos, component) for _, (pos, component) in found if pos in hexes)


def _from_turn_one(timers: tuple[tuple[str, int], ...]) -> tuple[tuple[str, int], ...]:
    """Converts (name, last turn) timers for a new game that starts at turn 1, so that each has as many turns left."""
    return tuple((name, turn - resource(Turn).number + 1) for name, turn in timers)
