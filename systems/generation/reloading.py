"""Puts rules in force."""

import esper

from components import RulesChanged, Sprite
from components.messages import ReloadRules
from components.resources import Seed
from components.rules import Rules
from systems import emit, inbox, resource, rules, set_resource
from systems.core.registries import Passes
from systems.core.tiles import Tiles, default_sprite
from systems.generation.endless import EndlessWorld
from systems.terrain.queries import Ungrown


def put_in_force(new_rules: Rules) -> None:
    world = EndlessWorld(resource(Seed).text, new_rules, resource(Passes))
    for value in (new_rules, world, Ungrown(world.land_at)):
        set_resource(value)


class RulesSystem(esper.Processor):
    """Reads ReloadRules. Writes the rules, the Sprites that they changed, and RulesChanged."""

    def process(self, dt: float) -> None:
        for reload in inbox(ReloadRules):
            old_sprites = _default_sprites()
            put_in_force(rules().followed_by(reload.document))
            new_sprites = _default_sprites()
            _refresh_sprites({terrain for terrain, sprite in old_sprites.items() if sprite != new_sprites[terrain]})
            emit(RulesChanged())


def _default_sprites() -> dict[str, Sprite]:
    return {terrain: default_sprite(terrain) for terrain in (*rules().terrain, *rules().terrain.retired)}


def _refresh_sprites(terrains: set[str]) -> None:
    tiles = resource(Tiles)
    for pos, tile in tiles.at.items() if terrains else ():
        if tiles.terrains[pos].id in terrains and tile not in tiles.with_own_sprite:
            tiles.set_sprite(tile, None)
