"""Turns spawn points into tiles."""

import esper

from components import Growing, HexPos, SpawnPoint
from components.world.features import Wild
from systems import set_terrain
from systems.generation.sprouting import choose_terrains

_WILD = Wild()


class GenerationSystem(esper.Processor):
    """Gives each growing spawn point a Terrain, which makes its entity a tile."""

    def process(self, dt: float) -> None:
        growing = sorted(esper.get_components(HexPos, SpawnPoint, Growing))
        terrains = choose_terrains({pos: spawn_point.parent for _, (pos, spawn_point, _) in growing})
        for entity, (pos, _, _) in growing:
            esper.remove_component(entity, SpawnPoint)
            esper.remove_component(entity, Growing)
            esper.add_component(entity, terrains.pop(pos))
            # The editor grows wild tiles again when the rules change.
            esper.add_component(entity, _WILD)
        # A new tile can close the ring round an older one, which then becomes an oasis or the like.
        for pos, terrain in terrains.items():
            set_terrain(pos, terrain.id, by_growth=True)
