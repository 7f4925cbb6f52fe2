"""What actors see, and so where the world grows."""

import esper

from components import Fog, HexPos, RulesChanged, TerrainChanged, TileRemoved, field_of_view
from components.actors import Discovered, Explorer, Vision
from components.messages import FogChanged, TracesChanged
from systems import emit, in_world, inbox, request_tiles, resource, rules, try_resource
from systems.actors.modifiers import stat
from systems.actors.roster import position_of
from systems.core.tiles import cell_at
from systems.land.edges import is_wall

FURTHEST_SIGHT = 16


class SightSystem(esper.Processor):
    """Reads any event, since any may change how far an Explorer sees, and what changes the land: RulesChanged,
    TerrainChanged, TracesChanged and TileRemoved. Writes Fog, FogChanged, Discovered and TilesWanted.
    """

    def __init__(self) -> None:
        self._looked_from: object = None

    def process(self, dt: float) -> None:
        if not (inbox(object) and (fog := try_resource(Fog))):
            return
        eyes = [(pos, sight_of(entity)) for entity, (pos, _) in esper.get_components(HexPos, Explorer)]
        changes = inbox(TerrainChanged, TracesChanged, TileRemoved, RulesChanged)
        if eyes and (changes or eyes != self._looked_from):
            in_view = set().union(*(_seen_from(pos, radius) for pos, radius in eyes))
            self._looked_from, relit, fog.in_view = eyes, in_view ^ fog.in_view, in_view
            reveal(in_view)
            if relit:
                emit(FogChanged(tuple(sorted(relit))))


def sight_of(entity: int) -> int:
    return max(1, min(FURTHEST_SIGHT, round(stat(entity, "sight", esper.component_for_entity(entity, Vision).radius))))


def can_see(entity: int, pos: HexPos) -> bool:
    own = position_of(entity)
    return own.distance(pos) <= sight_of(entity) and pos in _seen_from(own, own.distance(pos))


def reveal(hexes: set[HexPos]) -> None:
    """Make these hexes known to the player, and grow them."""
    fog = resource(Fog)
    if new := tuple(sorted(filter(in_world, hexes - fog.known))):
        fog.known.update(new)
        request_tiles(new)
        emit(Discovered(new))
        emit(FogChanged(new))


def _seen_from(pos: HexPos, radius: int) -> set[HexPos]:
    in_force = rules()
    walls = is_wall if any(edge.blocks_sight for edge in in_force.edge.values()) else None
    return field_of_view(pos, radius, lambda near: cell_at(near).blocks_sight(in_force), walls)
