"""The system that turns spawn points into tiles."""

import esper

from components import Growing, HexPos, SpawnPoint
from systems import set_terrain
from systems.generation.spawn_points import choose_terrains


class GenerationSystem(esper.Processor):
    """Gives each growing spawn point a Terrain, which makes its entity a tile."""

    def process(self, dt: float) -> None:
        growing = sorted(esper.get_components(HexPos, SpawnPoint, Growing))
        parents = {pos: spawn_point.parent for _, (pos, spawn_point, _) in growing}
        terrains = choose_terrains(parents)
        for entity, (pos, _, _) in growing:
            esper.remove_component(entity, SpawnPoint)
            esper.remove_component(entity, Growing)
            # The hooks also index the new tile, add its Sprite and the tag Redraw, and emit TileGrown.
            esper.add_component(entity, terrains[pos])
        # In the editor, a new tile can complete the ring round an older tile, which may then become an oasis.
        for enclosed in sorted(terrains.keys() - parents.keys()):
            set_terrain(enclosed, terrains[enclosed].id, by_growth=True)
