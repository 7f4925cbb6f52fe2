"""Puts rules in force."""

import esper

from components import RulesChanged, Sprite, Terrain
from components.messages import ReloadRules
from components.rules import Rules
from components.world.world_state import Seed
from systems import emit, inbox, resource, rules, set_resource
from systems.core.registries import Passes
from systems.core.tiles import Tiles, Ungrown
from systems.generation.endless import EndlessWorld


def put_in_force(new_rules: Rules) -> None:
    world = EndlessWorld(resource(Seed).text, new_rules, resource(Passes))
    for value in (new_rules, world, Ungrown(world.terrain_at, world.cell_at)):
        set_resource(value)


class RulesSystem(esper.Processor):
    """Reads ReloadRules. Writes the rules, the Sprites that they changed, and RulesChanged."""

    def process(self, dt: float) -> None:
        for reload in inbox(ReloadRules):
            put_in_force(rules().followed_by(reload.document))
            self._refresh_sprites()
            emit(RulesChanged())

    def _refresh_sprites(self) -> None:
        tiles = resource(Tiles)
        before, tiles.shared = tiles.shared, {}
        changed = {key: tiles.values_for(key)[1] for key in before if tiles.values_for(key) != before[key]}
        if changed:
            for tile in tiles.at.values():
                if sprite := changed.get(esper.component_for_entity(tile, Terrain).id):
                    esper.add_component(tile, sprite, Sprite)
