"""The systems that lift the fog of war wherever an `Explorer` sees, and that keep each fog's memory up to date."""

import esper

from components import (
    Fog,
    HexPos,
    KnownLand,
    LookChanged,
    RulesChanged,
    Start,
    TerrainChanged,
    TileGrown,
    TileRemoved,
    Turn,
)
from components.actors import Explorer
from components.grid.borders import hexes_of
from components.messages import FogChanged, TracesChanged, changed_hexes
from components.resources import ProvisionalFog
from systems import emit, has_resource, inbox, resource, try_resource
from systems.actors.fog import create_faction_fogs, discover, remember_landmarks
from systems.actors.queries import faction_of
from systems.actors.vision import Viewpoint, hexes_seen_from, sight_of
from systems.core.fog import all_fogs
from systems.core.messages import MessageQueue
from systems.core.tiles import Tiles

# After one of these events, other hexes or edges may block sight than before.
_LAND_EVENTS = (TileGrown, TileRemoved, TerrainChanged, LookChanged, TracesChanged, RulesChanged)


class SightSystem(esper.Processor):
    """Lifts the shared fog of war from the hexes that any actor with the tag `Explorer` can see.

    Reads every event, because any event may change how far an Explorer sees. TileGrown, TileRemoved, TerrainChanged,
    LookChanged, TracesChanged and RulesChanged may also change what blocks sight.
    Writes Fog, FogChanged, Discovered and TilesWanted.
    """

    def __init__(self) -> None:
        # These record what sight was last computed from: each explorer's hex and sight radius, and the Fog object.
        self._last_viewpoints: list[Viewpoint] | None = None
        self._last_fog: Fog | None = None

    def process(self, dt: float) -> None:
        if not inbox(object):
            return
        # A provisional fog that belongs to rivals must be split before their Explorers lift it for each other.
        if has_resource(ProvisionalFog):
            create_faction_fogs()
        fog = try_resource(Fog)
        if fog is None:
            return
        if fog.stays_lifted and resource(Turn).is_ending:
            # No land is revealed while a turn is ending. The player was shown a forecast of the turn's terrain changes,
            # and newly revealed hexes could make the result differ from that forecast.
            self._last_viewpoints = None
            return
        viewpoints = [(pos, sight_of(entity)) for entity, (pos, _) in esper.get_components(HexPos, Explorer)]
        has_land_changed = any(isinstance(event, _LAND_EVENTS) for event in inbox(object))
        is_outdated = has_land_changed or viewpoints != self._last_viewpoints or fog is not self._last_fog
        if is_outdated and has_resource(KnownLand):
            _learn_all_tiles(fog)
        if viewpoints and is_outdated:
            self._last_fog = fog
            self._last_viewpoints = viewpoints
            _look_from(fog, viewpoints)


class FactionSightSystem(esper.Processor):
    """Gives each faction that has an `Explorer` a fog, and lifts that fog from the hexes that its Explorers can see.

    It runs at the end of a frame, so that no frame is drawn with the sight of a unit that has moved on or died.

    Reads Start, and every other command and event. Writes each faction's Fog, FogChanged, Discovered and TilesWanted.
    """

    def __init__(self) -> None:
        self._last_viewpoints: dict[str | None, list[Viewpoint]] = {}
        self._is_setting_up = False

    def process(self, dt: float) -> None:
        queue = resource(MessageQueue)
        if not (queue.inbox or queue.emitted or queue.for_view):
            return
        create_faction_fogs()
        if has_resource(Fog):
            return
        self._is_setting_up = self._is_setting_up or bool(inbox(Start))
        messages = [*queue.inbox, *queue.emitted, *queue.for_view]
        has_land_changed = any(isinstance(message, _LAND_EVENTS) for message in messages)
        for fog in all_fogs():
            is_new = fog.faction not in self._last_viewpoints
            if has_resource(KnownLand) and (is_new or has_land_changed):
                _learn_all_tiles(fog)
            viewpoints = _viewpoints_of(fog.faction)
            if has_land_changed or viewpoints != self._last_viewpoints.get(fog.faction):
                self._last_viewpoints[fog.faction] = viewpoints
                _look_from(fog, viewpoints)
            if self._is_setting_up:
                # A game may take several frames to set up its board, and no side should remember a half-finished one.
                fog.tiles.clear()
                remember_landmarks(fog, fog.known)
        self._is_setting_up = self._is_setting_up and bool(queue.emitted)


def _viewpoints_of(faction: str | None) -> list[Viewpoint]:
    viewpoints = []
    for entity, (pos, _) in esper.get_components(HexPos, Explorer):
        if faction_of(entity) == faction and esper.entity_exists(entity):
            viewpoints.append((pos, sight_of(entity)))
    return viewpoints


def _learn_all_tiles(fog: Fog) -> None:
    discover(fog, resource(Tiles).at.keys() - fog.known)


def _look_from(fog: Fog, viewpoints: list[Viewpoint]) -> None:
    """Lifts a fog from every hex that can be seen from the viewpoints, and lets it return to all other hexes."""
    in_view = hexes_seen_from(viewpoints)
    if fog.stays_lifted:
        discover(fog, in_view)
        return
    entered_view = in_view - fog.in_view
    left_view = fog.in_view - in_view
    fog.in_view = in_view
    discover(fog, in_view)
    remember_landmarks(fog, left_view)
    if entered_view or left_view:
        emit(FogChanged(tuple(sorted(entered_view | left_view)), fog.faction))


class FogSystem(esper.Processor):
    """Drops the memories of what is in view again, and has the map redrawn when a game's code changes the shared fog.

    Reads every Fog, and the events about tiles and fog. Writes each Fog's memory, and FogChanged for every tile.
    """

    def __init__(self) -> None:
        self._has_run = False
        self._last_fog: Fog | None = None
        self._last_known_count = 0
        self._last_in_view: set[HexPos] = set()

    def process(self, dt: float) -> None:
        queue = resource(MessageQueue)
        self._announce_edits(queue)
        if queue.emitted or queue.for_view:
            for fog in all_fogs():
                if fog.tiles or fog.landmarks:
                    _drop_needless_memories(fog, changed_hexes([*queue.emitted, *queue.for_view]))

    def _announce_edits(self, queue: MessageQueue) -> None:
        """Emits `FogChanged` if a game's own code has replaced, removed or edited the resource `Fog`."""
        fog = try_resource(Fog)
        if fog and fog.stays_lifted and len(fog.in_view) != len(fog.known):
            fog.in_view = set(fog.known)
        # With `stays_lifted`, `fog.in_view` holds every known hex. That set is too large to compare with its last value
        # after every event, so an empty set stands in for it.
        in_view = fog.in_view if fog and not fog.stays_lifted else set()
        known_count = len(fog.known) if fog else 0
        is_replaced = fog is not self._last_fog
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


def _drop_needless_memories(fog: Fog, changed: list[HexPos]) -> None:
    """Makes a fog forget what it sees again, and those of the `changed` tiles that are as it remembers them."""
    if not changed:
        return
    tiles = resource(Tiles)
    for pos in fog.tiles.keys() & changed:
        present = tiles.memory_of(pos)
        if pos in fog.in_view:
            fog.tiles[pos] = present
        # The memory of a gap stays, because the tile index takes no note when a tile appears.
        if present.components and fog.tiles[pos] == present:
            del fog.tiles[pos]
    for place in list(fog.landmarks):
        if not fog.in_view.isdisjoint(hexes_of(place)):
            del fog.landmarks[place]
