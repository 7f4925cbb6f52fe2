"""Makes tile entities: where hexes need one, and where a drawn map has one."""

from copy import deepcopy

import esper

from components import HexPos, LookChanged
from components.messages import ChildrenWanted, LayTiles, TilesWanted
from components.world.editing import Journal
from components.world.tile_parts import Wild
from components.world.world_state import DrawnMap
from systems import add_tile, emit, inbox, resource, rules, set_resource, set_terrain, tile_at, try_resource
from systems.core.tiles import grown_terrain_at
from systems.generation.endless import EndlessWorld
from systems.generation.journal import record_step, surroundings
from systems.generation.sprouting import Soil

_WILD = Wild()


class GenerationSystem(esper.Processor):
    """Reads TilesWanted, ChildrenWanted and the rules. Writes tiles, never two on one hex, and the Journal."""

    def process(self, dt: float) -> None:
        for wanted in inbox(ChildrenWanted):
            self._grow_children(wanted)
        for request in inbox(TilesWanted):
            for pos in request.hexes:
                if tile_at(pos) is None and rules().world.holds(*pos):
                    grow_tile(pos)

    def _grow_children(self, wanted: ChildrenWanted) -> None:
        world = resource(EndlessWorld)
        holds = rules().world.holds
        children = {pos: parent for pos, parent in wanted.children if tile_at(pos) is None and holds(*pos)}
        if children and (journal := try_resource(Journal)):
            record_step(journal, children)
        soil = Soil(world.seed, world.growth, surroundings(children))
        grown = soil.sprout(children, grown_terrain_at, _grew_wild)
        for pos, terrain in grown.terrain.items():
            if pos in grown.births:
                add_tile(pos, terrain, _WILD)
            else:
                set_terrain(pos, terrain, by_growth=True)


class LayingSystem(esper.Processor):
    """Reads LayTiles. Writes tiles, their sites, rivers, roads and states, the Landmarks and LookChanged."""

    def process(self, dt: float) -> None:
        for laid in inbox(LayTiles):
            for pos, terrain in laid.tiles:
                (add_tile if tile_at(pos) is None else set_terrain)(pos, terrain)
            extras = [*laid.sites, *laid.rivers, *laid.states, *laid.roads, *laid.reverts]
            for pos, component in extras:
                if tile := tile_at(pos):
                    esper.add_component(tile, component)
            emit(LookChanged(tuple(pos for pos, _ in extras)))
            set_resource(laid.landmarks)
            set_resource(DrawnMap(laid.orientation))


def grow_tile(pos: HexPos, terrain: str | None = None) -> None:
    """At once, with all that the endless world has on that hex."""
    land = resource(EndlessWorld).land_at(pos)
    add_tile(pos, terrain or land.terrain_at(pos), *map(deepcopy, land.components_at(pos)))


def _grew_wild(pos: HexPos) -> bool:
    tile = tile_at(pos)
    return tile is not None and esper.has_component(tile, Wild)
