"""What actors see, and so where the world grows."""

from collections.abc import Callable

import esper

from components import Fog, HexPos, RulesChanged, TerrainChanged, TileRemoved, field_of_view
from components.actors import Discovered, Explorer, Vision
from components.grid.sight import has_clear_line
from components.messages import FogChanged, TracesChanged
from systems import emit, in_world, inbox, request_tiles, resource, rules, try_resource
from systems.actors.modifiers import stat
from systems.actors.roster import position_of
from systems.core.pondering import pondered, pondering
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
        with pondering():
            eyes = [(pos, sight_of(entity)) for entity, (pos, _) in esper.get_components(HexPos, Explorer)]
        changes = inbox(TerrainChanged, TracesChanged, TileRemoved, RulesChanged)
        if eyes and (changes or eyes != self._looked_from):
            in_view = set().union(*(field_of_view(pos, radius, *_blockers()) for pos, radius in eyes))
            self._looked_from, relit, fog.in_view = eyes, in_view ^ fog.in_view, in_view
            reveal(in_view)
            if relit:
                emit(FogChanged(tuple(sorted(relit))))


@pondered
def sight_of(entity: int, at: HexPos | None = None) -> int:
    radius = esper.component_for_entity(entity, Vision).radius
    return max(1, min(FURTHEST_SIGHT, round(stat(entity, "sight", radius, at))))


def can_see(entity: int, pos: HexPos, at: HexPos | None = None) -> bool:
    """`at` asks whether it would from another hex."""
    own = at or position_of(entity)
    return own.distance(pos) <= sight_of(entity, own) and in_line_of_sight(own, pos)


@pondered
def in_line_of_sight(a: HexPos, b: HexPos) -> bool:
    return has_clear_line(a, b, *_blockers())


def reveal(hexes: set[HexPos]) -> None:
    """Make these hexes known to the player, and grow them."""
    fog = resource(Fog)
    if new := tuple(sorted(filter(in_world, hexes - fog.known))):
        fog.known.update(new)
        request_tiles(new)
        emit(Discovered(new))
        emit(FogChanged(new))


def _blockers() -> tuple[Callable[[HexPos], bool], Callable[[HexPos, HexPos], bool] | None]:
    in_force = rules()
    walls = is_wall if any(edge.blocks_sight for edge in in_force.edge.values()) else None
    return lambda near: cell_at(near).blocks_sight(in_force), walls
