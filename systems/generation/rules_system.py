"""The system that switches a running game to reloaded rules."""

import esper

from components import RulesChanged, Sprite
from components.messages import ReloadRules
from systems import emit, inbox, resource, rules
from systems.core.tiles import Tiles, default_sprite
from systems.generation.endless import activate_rules


class RulesSystem(esper.Processor):
    """Reads ReloadRules. Replaces the rules and the endless world, updates tiles' Sprites, and emits RulesChanged."""

    def process(self, dt: float) -> None:
        for reload in inbox(ReloadRules):
            old_sprites = _default_sprites()
            activate_rules(rules().followed_by(reload.document))
            new_sprites = _default_sprites()
            restyled = {terrain for terrain, sprite in old_sprites.items() if sprite != new_sprites[terrain]}
            if restyled:
                _refresh_sprites(restyled)
            emit(RulesChanged())


def _default_sprites() -> dict[str, Sprite]:
    """Returns each terrain's default Sprite, keyed by id. Terrains that a reload has removed are included."""
    return {terrain: default_sprite(terrain) for terrain in (*rules().terrain, *rules().terrain.retired)}


def _refresh_sprites(terrains: set[str]) -> None:
    """Gives the tiles of these terrains their new default Sprite, unless a tile has a Sprite of its own."""
    tiles = resource(Tiles)
    for pos, tile in tiles.at.items():
        if tiles.terrains[pos].id in terrains and tile not in tiles.with_own_sprite:
            tiles.set_sprite(tile, None)
