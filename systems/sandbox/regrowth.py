"""Under new rules, grows the sandbox again in the order in which the player grew it."""

import esper

from components import HexPos, RulesChanged, TerrainChanged, TileGrown
from components.messages import ChildrenWanted
from components.sandbox import Journal, Step
from components.tile import Birth
from systems import inbox, resource, set_terrain, terrain_at, tile_at
from systems.frame.tiles import Tiles
from systems.generation.endless import EndlessWorld
from systems.generation.sprouting import Soil


class RegrowthSystem(esper.Processor):
    """Reads the events that shape the map, and RulesChanged. Writes the Journal, Terrain and Birth.

    Which hexes have a tile does not depend on the rules, so the entities stay, with all that hangs on them.
    """

    def process(self, dt: float) -> None:
        self._record()
        if inbox(RulesChanged):
            self._regrow()

    def _record(self) -> None:
        tiles = resource(Tiles).at
        by_hand = [grown.pos for grown in inbox(TileGrown) if not esper.has_component(tiles[grown.pos], Birth)]
        by_hand += [change.pos for change in inbox(TerrainChanged) if not change.by_growth]
        for pos in by_hand:
            esper.try_remove_component(tiles[pos], Birth)
        children = [child for wanted in inbox(ChildrenWanted) for child in wanted.children if tile_at(child[0]) is None]
        if by_hand or children:
            resource(Journal).steps.append(Step(tuple((pos, terrain_at(pos)) for pos in by_hand), tuple(children)))

    def _regrow(self) -> None:
        world, tiles = resource(EndlessWorld), resource(Tiles).at
        soil = Soil(world.seed, world.growth, tiles)
        terrain: dict[HexPos, str] = {}
        births: dict[HexPos, Birth] = {}
        for step in resource(Journal).steps:
            terrain.update(step.painted)
            for pos, _ in step.painted:
                births.pop(pos, None)
            grown = soil.sprout(step.children, terrain.get, births.__contains__)
            terrain.update(grown.terrain)
            births.update(grown.births)
        for pos, birth in births.items():
            esper.add_component(tiles[pos], birth)
            set_terrain(pos, terrain[pos], by_growth=True)
