"""The system that turns spawn points (entities that mark bare hexes on which a tile can grow) into tiles."""

import esper

from components import Growing, HexPos, SpawnPoint
from systems import set_terrain
from systems.generation.spawn_points import choose_terrains


class GenerationSystem(esper.Processor):
    """Turns each SpawnPoint entity that has the tag Growing into a tile, by giving it a Terrain."""

    def process(self, dt: float) -> None:
        growing = sorted(esper.get_components(HexPos, SpawnPoint, Growing))
        parents = {pos: spawn_point.parent for _, (pos, spawn_point, _) in growing}
        terrains = choose_terrains(parents)
        for entity, (pos, _, _) in growing:
            esper.remove_component(entity, SpawnPoint)
            esper.remove_component(entity, Growing)
            # The engine wraps this esper call. It also indexes the new tile, adds its Sprite and the tag Redraw, and
            # emits TileGrown.
            esper.add_component(entity, terrains[pos])
        # `terrains` may also name older tiles. In the editor, an older tile changes if the new tiles surround it: for
        # example, desert with desert on all six sides may become an oasis.
        for enclosed in sorted(terrains.keys() - parents.keys()):
            set_terrain(enclosed, terrains[enclosed].id, by_growth=True)
