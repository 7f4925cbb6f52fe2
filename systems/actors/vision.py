"""What actors see, and so where the world grows."""

from collections.abc import Callable, Iterable
from functools import partial

import esper

from components import (
    Fog,
    HexPos,
    LookChanged,
    RulesChanged,
    TerrainChanged,
    TileGrown,
    TileRemoved,
    Turn,
    field_of_view,
)
from components.actors import Discovered, Explorer, Vision
from components.cell import Cells
from components.grid.sight import has_clear_line
from components.messages import FogChanged, TracesChanged
from components.resources import Journal
from systems import emit, has_resource, in_world, inbox, request_tiles, resource, rules, set_resource, try_resource
from systems.actors.modifiers import stat
from systems.actors.roster import position_of
from systems.core.messages import MessageQueue
from systems.core.tiles import Tiles
from systems.terrain.queries import cell_at
from systems.terrain.tile_grid import edge_blocks_sight

FURTHEST_SIGHT = 16


class SightSystem(esper.Processor):
    """Reads any event, since any may change how far an Explorer sees.

    TileGrown, TileRemoved, TerrainChanged, LookChanged, TracesChanged and RulesChanged may change what blocks sight.
    Writes Fog, FogChanged, Discovered and TilesWanted.
    """

    def __init__(self) -> None:
        self._looked_from: object = None
        self._fog: Fog | None = None

    def process(self, dt: float) -> None:
        if not (inbox(object) and (fog := try_resource(Fog))):
            return
        if fog.stays_lifted and resource(Turn).is_ending:
            # The turn ends on the land that its forecast knew. What comes into view meanwhile shows afterwards.
            self._looked_from = None
            return
        eyes = [(pos, sight_of(entity)) for entity, (pos, _) in esper.get_components(HexPos, Explorer)]
        changes = inbox(TileGrown, TileRemoved, TerrainChanged, LookChanged, TracesChanged, RulesChanged)
        if eyes and (changes or eyes != self._looked_from or fog is not self._fog):
            self._fog = fog
            in_view = set().union(*(field_of_view(pos, radius, *sight_blockers({})) for pos, radius in eyes))
            self._looked_from = eyes
            relit = set() if fog.stays_lifted else in_view ^ fog.in_view
            if not fog.stays_lifted:
                fog.in_view = in_view
            reveal(in_view)
            if relit:
                emit(FogChanged(tuple(sorted(relit))))


class FogSystem(esper.Processor):
    """Reads the Fog. Writes FogChanged for every tile when a game has replaced, removed or edited the Fog itself."""

    def __init__(self) -> None:
        self._has_run = False
        self._fog: Fog | None = None
        self._known_count = 0
        self._in_view: set[HexPos] = set()

    def process(self, dt: float) -> None:
        fog = try_resource(Fog)
        is_replaced = fog is not self._fog
        if fog and fog.stays_lifted and len(fog.in_view) != len(fog.known):
            fog.in_view = set(fog.known)
        # A fog that stays lifted has all known land in view, which is too much to compare at each event.
        in_view = fog.in_view if fog and not fog.stays_lifted else set()
        is_edited = fog and inbox(object) and (len(fog.known) != self._known_count or in_view != self._in_view)
        if is_replaced or is_edited:
            is_announced = any(isinstance(event, FogChanged) for event in resource(MessageQueue).emitted)
            if self._has_run and (is_replaced or not is_announced):
                emit(FogChanged(tuple(resource(Tiles).at)))
            self._fog = fog
            self._known_count = len(fog.known) if fog else 0
            self._in_view = set(in_view)
        self._has_run = True


def sight_of(entity: int, at: HexPos | None = None) -> int:
    radius = esper.component_for_entity(entity, Vision).radius
    return max(1, min(FURTHEST_SIGHT, round(stat(entity, "sight", radius, at))))


def can_see(entity: int, pos: HexPos, at: HexPos | None = None) -> bool:
    """`at` asks whether it would from another hex."""
    own = at or position_of(entity)
    return own.distance(pos) <= sight_of(entity, own) and in_line_of_sight(own, pos)


def in_line_of_sight(a: HexPos, b: HexPos) -> bool:
    return has_clear_line(a, b, *sight_blockers({}))


def reveal(hexes: Iterable[HexPos]) -> None:
    """Make these hexes known to the player, and grow them. In a game without a Fog, this begins one.

    In a game without an Explorer, whose sight would decide what is in view, they come into view too.
    """
    if has_resource(Journal):
        # The editor shows the whole map.
        request_tiles(hexes)
        return
    if not has_resource(Fog):
        set_resource(Fog())
    fog = resource(Fog)
    new = tuple(sorted(filter(in_world, set(hexes) - fog.known)))
    if not new:
        return
    fog.known.update(new)
    if fog.stays_lifted or not esper.get_component(Explorer):
        fog.in_view.update(new)
    request_tiles(new)
    emit(Discovered(new))
    emit(FogChanged(new))


def sight_blockers(cells: Cells) -> tuple[Callable[[HexPos], bool], Callable[[HexPos, HexPos], bool] | None]:
    """The tests for hexes and for edges that block sight, on land in which some hexes have these `cells`."""
    in_force = rules()
    has_walls = any(edge.blocks_sight for edge in in_force.edge.values())

    def blocks_sight(pos: HexPos) -> bool:
        return (cells.get(pos) or cell_at(pos)).blocks_sight(in_force)

    return blocks_sight, partial(edge_blocks_sight, cells=cells) if has_walls else None
