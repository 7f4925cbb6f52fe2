"""Keeps from the generation system the spawn points that cannot grow."""

import esper

from components import Growing, HexPos, SpawnPoint, TileGrown, UserError
from systems import inbox, rules, tile_at


class SpawnPointSystem(esper.Processor):
    """Reads TileGrown. Deletes the spawn points that cannot grow: their hex is taken, or lies beyond the world."""

    def process(self, dt: float) -> None:
        if not (inbox(TileGrown) or esper.get_component(Growing)):
            return
        claimed = set()
        for entity, (pos, spawn_point) in sorted(esper.get_components(HexPos, SpawnPoint)):
            is_growing = esper.has_component(entity, Growing)
            if tile_at(pos) == entity:
                esper.remove_component(entity, SpawnPoint)
                esper.try_remove_component(entity, Growing)
            elif tile_at(pos) or (is_growing and (pos in claimed or not rules().world.holds(*pos))):
                esper.delete_entity(entity, immediate=True)
            elif is_growing:
                claimed.add(pos)
                _check_parent(pos, spawn_point.parent)


def _check_parent(pos: HexPos, parent: object) -> None:
    if parent is not None and not (isinstance(parent, HexPos) and parent.distance(pos) == 1):
        raise UserError(f"The parent of the spawn point on {pos} must be a neighbouring HexPos, not {parent!r}.")
