"""Under new rules, grows the sandbox again in the order in which the player grew it."""

import esper

from components import HexPos, RulesChanged
from components.world.editing import Journal, RegrowthDue
from components.world.tile_parts import Birth
from systems import inbox, resource, set_terrain, tile_at
from systems.generation.endless import EndlessWorld
from systems.generation.sprouting import Soil


class RegrowthSystem(esper.Processor):
    """Reads RulesChanged, RegrowthDue and the Journal. Writes Terrain and Birth.

    Which hexes have a tile does not depend on the rules, so the entities stay, with all that hangs on them.
    """

    def process(self, dt: float) -> None:
        if not inbox(RulesChanged, RegrowthDue):
            return
        world, steps = resource(EndlessWorld), resource(Journal).steps
        soil = Soil(world.seed, world.growth, {pos for step in steps for pos, _ in step.children})
        terrain: dict[HexPos, str | None] = {}
        births: dict[HexPos, Birth] = {}
        for step in steps:
            terrain.update(step.painted)
            for pos, _ in step.painted:
                births.pop(pos, None)
            grown = soil.sprout(step.children, terrain.get, births.__contains__)
            terrain.update(grown.terrain)
            births.update(grown.births)
        for pos, birth in births.items():
            if tile := tile_at(pos):
                esper.add_component(tile, birth)
                set_terrain(pos, terrain[pos] or "", by_growth=True)
