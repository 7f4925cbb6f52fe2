"""Sight and the fog of war. A hex's tile is generated when one of the player's actors first sees the hex."""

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
from systems.actors.queries import position_of, stat
from systems.core.messages import MessageQueue
from systems.core.tiles import Tiles
from systems.terrain.tile_access import cell_at
from systems.terrain.tile_grid import edge_blocks_sight

_MAX_SIGHT = 16


class SightSystem(esper.Processor):
    """Lifts the fog of war from the hexes that the player's actors, which have the tag `Explorer`, can see.

    Reads every event, because any event may change how far an Explorer sees. TileGrown, TileRemoved, TerrainChanged,
    LookChanged, TracesChanged and RulesChanged may also change what blocks sight.
    Writes Fog, FogChanged, Discovered and TilesWanted.
    """

    def __init__(self) -> None:
        # These record what sight was last computed from: each explorer's hex and sight radius, and the Fog object.
        self._last_viewpoints: list[tuple[HexPos, int]] | None = None
        self._last_fog: Fog | None = None

    def process(self, dt: float) -> None:
        if not inbox(object):
            return
        fog = try_resource(Fog)
        if fog is None:
            return
        if fog.stays_lifted and resource(Turn).is_ending:
            # No land is revealed while a turn is ending. The player was shown a forecast of the turn's terrain changes,
            # and newly revealed hexes could make the result differ from that forecast.
            self._last_viewpoints = None
            return
        viewpoints = [(pos, sight_of(entity)) for entity, (pos, _) in esper.get_components(HexPos, Explorer)]
        land_changes = inbox(TileGrown, TileRemoved, TerrainChanged, LookChanged, TracesChanged, RulesChanged)
        is_outdated = land_changes or viewpoints != self._last_viewpoints or fog is not self._last_fog
        if viewpoints and is_outdated:
            self._last_fog = fog
            self._last_viewpoints = viewpoints
            _update_fog(fog, viewpoints)


def _update_fog(fog: Fog, viewpoints: list[tuple[HexPos, int]]) -> None:
    """Reveals every hex that can be seen from the viewpoints, which are pairs of a hex and a sight radius."""
    in_view: set[HexPos] = set()
    for pos, radius in viewpoints:
        in_view.update(field_of_view(pos, radius, *sight_blockers({})))
    if fog.stays_lifted:
        reveal(in_view)
        return
    entered_or_left_view = in_view ^ fog.in_view
    fog.in_view = in_view
    reveal(in_view)
    if entered_or_left_view:
        emit(FogChanged(tuple(sorted(entered_or_left_view))))


class FogSystem(esper.Processor):
    """Makes the renderer redraw the map when a game's own code replaces, removes or edits the `Fog` resource.

    Reads the Fog. Writes FogChanged for every tile.
    """

    def __init__(self) -> None:
        self._has_run = False
        self._last_fog: Fog | None = None
        self._last_known_count = 0
        self._last_in_view: set[HexPos] = set()

    def process(self, dt: float) -> None:
        fog = try_resource(Fog)
        if fog and fog.stays_lifted and len(fog.in_view) != len(fog.known):
            fog.in_view = set(fog.known)
        # With `stays_lifted`, `fog.in_view` holds every known hex. That set is too large to compare with its last value
        # after every event, so an empty set stands in for it.
        in_view = fog.in_view if fog and not fog.stays_lifted else set()
        known_count = len(fog.known) if fog else 0
        is_replaced = fog is not self._last_fog
        queue = resource(MessageQueue)
        is_active = queue.inbox or queue.for_view
        is_edited = fog and is_active and (known_count != self._last_known_count or in_view != self._last_in_view)
        if is_replaced or is_edited:
            is_announced = any(isinstance(event, FogChanged) for event in (*queue.emitted, *queue.for_view))
            if self._has_run and (is_replaced or not is_announced):
                emit(FogChanged(tuple(resource(Tiles).at)))
            self._last_fog = fog
            self._last_known_count = known_count
            self._last_in_view = set(in_view)
        self._has_run = True


def sight_of(entity: int, at: HexPos | None = None) -> int:
    """Returns how many hexes far an actor sees, from 1 to 16. Pass `at` to ask about another position.

    The radius is the stat "sight", whose base is the actor's `Vision.radius`.
    """
    radius = esper.component_for_entity(entity, Vision).radius
    return max(1, min(_MAX_SIGHT, round(stat(entity, "sight", radius, at))))


def can_see(entity: int, pos: HexPos, at: HexPos | None = None) -> bool:
    """Returns whether a hex is within an actor's sight radius, with a clear line of sight to it.

    Pass `at` to ask whether the actor would see the hex from another position.
    """
    origin = at or position_of(entity)
    return origin.distance(pos) <= sight_of(entity, origin) and has_clear_line(origin, pos, *sight_blockers({}))


def reveal(hexes: Iterable[HexPos]) -> None:
    """Lifts the fog of war from hexes, requests their tiles, and emits `Discovered` for those that were unknown.

    A game without a `Fog` resource gets one, and from then on shows only the known hexes. Normally the sight of actors
    with `Explorer` decides which known hexes are in view. If there is no such actor, the revealed hexes also come into
    view. The editor has no fog, so there this function only requests the tiles.
    """
    is_editor = has_resource(Journal)
    if is_editor:
        request_tiles(hexes)
        return
    if not has_resource(Fog):
        set_resource(Fog())
    fog = resource(Fog)
    discovered = tuple(sorted(filter(in_world, set(hexes) - fog.known)))
    if not discovered:
        return
    fog.known.update(discovered)
    if fog.stays_lifted or not esper.get_component(Explorer):
        fog.in_view.update(discovered)
    request_tiles(discovered)
    emit(Discovered(discovered))
    emit(FogChanged(discovered))


def sight_blockers(cells: Cells) -> tuple[Callable[[HexPos], bool], Callable[[HexPos, HexPos], bool] | None]:
    """Returns two functions for a line-of-sight check: whether a hex blocks sight, and whether an edge does.

    `cells` maps hexes to contents that replace the real ones. The second function is None if no edge in the rules
    blocks sight.
    """
    current_rules = rules()

    def hex_blocks_sight(pos: HexPos) -> bool:
        cell = cells.get(pos) or cell_at(pos)
        return cell.blocks_sight(current_rules)

    has_walls = any(edge.blocks_sight for edge in current_rules.edge.values())
    edge_test = partial(edge_blocks_sight, cells=cells) if has_walls else None
    return hex_blocks_sight, edge_test
