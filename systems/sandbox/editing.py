"""The systems that carry out the editor's commands.

They grow tiles, paint terrain, lay roads, and place sites, tile states (such as burning) and marks (such as the start).
"""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice, pairwise

import esper

from components import (
    Growing,
    HexPos,
    Notice,
    Road,
    RulesChanged,
    Site,
    SpawnPoint,
    Start,
    States,
    TileGrown,
    TileRemoved,
)
from components.features import Landmarks, Reverts, Wild, sanitize_name
from components.grid import flood
from components.grid.hexpos import opposite_side
from components.resources import Home, Journal, Seed
from components.sandbox import (
    MAX_BRUSH_RADIUS,
    Fill,
    Grow,
    GrowFrontier,
    History,
    LayRoad,
    MarksChanged,
    NameSite,
    Paint,
    PaintedOver,
    PlaceMark,
    PlaceSite,
    PlaceStart,
    PlaceState,
    RegrowthDue,
)
from systems import (
    add_tile,
    emit,
    inbox,
    neighbor_tiles,
    remove_tile,
    resource,
    rules,
    set_resource,
    set_state,
    set_terrain,
    terrain_at,
    tile_at,
)
from systems.core.randomness import hex_rolls
from systems.core.tiles import Tiles, traces_of
from systems.generation.journal import regrow
from systems.generation.site_pass import site_name
from systems.terrain.tile_access import cell_at, grown_terrain_at, open_land, set_traces

# An endless world has endless empty hexes, so a flood fill that starts on an empty hex gives up after this many.
_MAX_HOLE_SIZE = 5000
# The hexes between two pointer positions of a drag are painted too, unless they are further apart than this.
_MAX_DRAG_DISTANCE = 1000
_MAX_NAME_ATTEMPTS = 64


class SpawningSystem(esper.Processor):
    """Makes tiles grow on the commands `Start`, `Grow` and `GrowFrontier`. `Start` also sets the camera's `Home`.

    For each new tile it creates a spawn point (a bare hex on which a tile can grow), tagged `Growing`.

    It reads `TileGrown`, `TileRemoved` and `RulesChanged` to keep track of the frontier: the empty hexes beside tiles.
    """

    def __init__(self) -> None:
        # The frontier is the set of empty hexes beside a tile. None means that the set must be recomputed.
        self._frontier: set[HexPos] | None = None

    def process(self, dt: float) -> None:
        if inbox(Start):
            home = _choose_home()
            set_resource(Home(home))
            _spawn(home, parent=None)
        if inbox(TileRemoved, RulesChanged):
            self._frontier = None
        if self._frontier is not None and inbox(TileGrown):
            grown = [event.pos for event in inbox(TileGrown)]
            self._frontier.difference_update(grown)
            self._frontier |= _empty_neighbors(grown)
        for grow in inbox(Grow):
            _grow_around(grow.pos)
        if inbox(GrowFrontier):
            self._grow_frontier()

    def _grow_frontier(self) -> None:
        """Starts a tile growing on every empty hex beside the land, with a random neighbouring tile as its parent."""
        tiles = resource(Tiles).at
        if self._frontier is None:
            self._frontier = _empty_neighbors(tiles)
        frontier = sorted(self._frontier)
        if tiles and not frontier:
            emit(Notice("The whole world has grown."))
        rolls = hex_rolls(resource(Seed).text, "parent", [pos.q for pos in frontier], [pos.r for pos in frontier])
        for pos, roll in zip(frontier, rolls.tolist(), strict=True):
            parents = list(neighbor_tiles(pos))
            _spawn(pos, parents[int(roll * len(parents))])


def _choose_home() -> HexPos:
    """Returns the hex on which the editor's camera starts.

    On an opened map, this is the map's start, or else its centre, or else its first tile. In a new world, it is a
    passable hex near the origin.
    """
    tiles = resource(Tiles).at
    landmarks = resource(Landmarks)
    for pos in (landmarks.start, landmarks.center, *islice(tiles, 1)):
        if pos and pos in tiles:
            return pos
    return next(open_land(), HexPos(0, 0))


def _grow_around(parent: HexPos) -> None:
    """Starts a tile growing on each empty hex beside the tile `parent`, or tells the player why none can grow."""
    if tile_at(parent) is None:
        emit(Notice("There is no tile there to grow from."))
        return
    children = sorted(_empty_neighbors([parent]))
    if not children:
        emit(Notice("This tile has no free spawn point."))
    for pos in children:
        _spawn(pos, parent)


def _spawn(pos: HexPos, parent: HexPos | None) -> None:
    """Asks for a tile to grow on the empty hex `pos`. The new tile may inherit the terrain of the tile on `parent`."""
    esper.create_entity(pos, SpawnPoint(parent), Growing())


def _empty_neighbors(hexes: Iterable[HexPos]) -> set[HexPos]:
    """Returns the neighbours of these hexes that lie within the world and have no tile."""
    tiles = resource(Tiles).at
    world = rules().world
    empty = {neighbor for pos in hexes for neighbor in pos.neighbors() if neighbor not in tiles}
    return {pos for pos in empty if world.holds(*pos)} if world.is_finite else empty


class RegrowthSystem(esper.Processor):
    """On `RulesChanged` or `RegrowthDue`, chooses the terrain of all unpainted tiles again under the current rules.

    The tiles regrow in the order in which they first grew, which the `Journal` records.

    Only the terrain changes. The tiles keep their entities and their other components.
    """

    def process(self, dt: float) -> None:
        if inbox(RulesChanged, RegrowthDue):
            for pos, terrain in regrow(resource(Journal)).items():
                tile = tile_at(pos)
                if tile and esper.has_component(tile, Wild):
                    _set_regrown_terrain(pos, tile, terrain)


def _set_regrown_terrain(pos: HexPos, tile: int, terrain: str) -> None:
    """Gives a tile the terrain that regrowing the map has chosen for it, without ending any temporary change."""
    reverts = esper.try_component(tile, Reverts)
    if reverts is None:
        set_terrain(pos, terrain, by_growth=True)
        return
    # The tile is under a temporary change, such as a flood. The regrown terrain replaces the terrain to which the tile
    # will return when the change ends.
    *earlier_steps, (final_terrain, final_turn) = reverts.steps
    if final_terrain != terrain:
        other_traces = (trace for trace in traces_of(tile) if trace is not reverts)
        set_traces({pos: (*other_traces, Reverts((*earlier_steps, (terrain, final_turn))))})


class PaintingSystem(esper.Processor):
    """Adds, changes and erases tiles on the commands `Paint` and `Fill`.

    It emits `PaintedOver` when a grown tile is painted with the terrain that it already has.
    """

    def process(self, dt: float) -> None:
        for paint in inbox(Paint):
            brush = HexPos(0, 0).spiral(min(paint.radius, MAX_BRUSH_RADIUS))
            covered = dict.fromkeys(pos + step for pos in _dragged_line(paint) for step in brush)
            _paint(list(covered), paint.terrain)
        for fill in inbox(Fill):
            _flood_fill(fill.pos, fill.terrain)


def _dragged_line(command: Paint | LayRoad) -> list[HexPos]:
    """Returns the line of hexes from a drag's previous hex to `command.pos`. A single click gives only that hex."""
    if command.since and command.since.distance(command.pos) <= _MAX_DRAG_DISTANCE:
        return command.since.line_to(command.pos)
    return [command.pos]


def _flood_fill(start: HexPos, terrain: str) -> None:
    """Paints the connected patch of one terrain around `start` or, if `start` has no tile, the enclosed empty hexes."""
    old_terrain = grown_terrain_at(start)

    def is_in_patch(pos: HexPos) -> bool:
        return grown_terrain_at(pos) == old_terrain and _can_paint(pos)

    patch = flood(start, is_in_patch) if _can_paint(start) else [start]
    hexes = list(patch if old_terrain else islice(patch, _MAX_HOLE_SIZE + 1))
    if not old_terrain and len(hexes) > _MAX_HOLE_SIZE:
        emit(Notice(f"Fill needs a tile, or a closed hole of up to {_MAX_HOLE_SIZE:,} hexes."))
    else:
        _paint(hexes, terrain)


def _can_paint(pos: HexPos) -> bool:
    """Returns whether the editor may paint a hex: the hex lies within the world, or already has a tile."""
    # A tile can lie beyond the rim of a finite world, if it came with an opened map or if the world has shrunk.
    return rules().world.holds(*pos) or tile_at(pos) is not None


def _paint(hexes: list[HexPos], terrain: str | None) -> None:
    """Gives the hexes a terrain, creating tiles where there are none. A terrain of None erases the tiles."""
    if terrain is None:
        for pos in hexes:
            remove_tile(pos)
        set_resource(resource(Landmarks).only(tile_at))
    elif terrain not in rules().terrain:
        emit(Notice(f'There is no terrain "{terrain}".'))
    elif not any(map(_can_paint, hexes)):
        emit(Notice("That is beyond the edge of this world."))
    else:
        for pos in filter(_can_paint, hexes):
            tile = tile_at(pos)
            if tile is None:
                add_tile(pos, terrain)
            elif terrain_at(pos) != terrain:
                set_terrain(pos, terrain)
            else:
                _pin_terrain(pos, tile)


def _pin_terrain(pos: HexPos, tile: int) -> None:
    """Makes a tile keep its current terrain, so that neither reloaded rules nor the end of a flood can replace it."""
    if esper.has_component(tile, Wild):
        emit(PaintedOver(pos))
    if esper.has_component(tile, Reverts):
        set_traces({pos: tuple(trace for trace in traces_of(tile) if isinstance(trace, States))})


class PlacingSystem(esper.Processor):
    """Carries out `PlaceSite`, `PlaceState`, `PlaceStart` and `PlaceMark`. It emits `MarksChanged` for the last two.

    Each command toggles. For example, placing a town on a tile that already has a town removes the town.
    """

    def process(self, dt: float) -> None:
        for command in inbox(object):
            if not isinstance(command, PlaceSite | PlaceState | PlaceStart | PlaceMark):
                continue
            tile = tile_at(command.pos)
            if tile is None:
                emit(Notice("There is no tile there to place it on."))
            elif isinstance(command, PlaceSite):
                _toggle_site(command.pos, tile, command.site)
            elif isinstance(command, PlaceState):
                _toggle_state(command.pos, command.state)
            else:
                set_resource(_with_mark_toggled(resource(Landmarks), command))
                emit(MarksChanged())


def _toggle_site(pos: HexPos, tile: int, site_id: str) -> None:
    """Puts a site on a tile in place of any other, or removes the site if the tile already has one of this kind."""
    if site_id not in rules().site:
        emit(Notice(f'There is no site "{site_id}".'))
        return
    removed = esper.try_remove_component(tile, Site)
    if removed is None or removed.id != site_id:
        esper.add_component(tile, Site(site_id, _unused_site_name(site_id, pos)))


def _unused_site_name(site_id: str, pos: HexPos) -> str:
    """Returns a generated name for a new site, avoiding the names that other sites already have, if possible.

    A site's name is derived from its hex, and sites that lie closer together than their `spacing` can get the same
    name. If the name is taken, this function tries the names of hexes further away.
    """
    taken = {site.name for _, site in esper.get_component(Site)}
    spacing = rules().site[site_id].spacing
    steps = (HexPos(*divmod(attempt, 8)) * spacing for attempt in range(_MAX_NAME_ATTEMPTS))
    names = [site_name(resource(Seed).text, rules(), site_id, pos + step) for step in steps]
    return next((name for name in names if name not in taken), names[0])


def _toggle_state(pos: HexPos, state: str) -> None:
    if state in rules().state:
        set_state([pos], state, state not in cell_at(pos).states)
    else:
        emit(Notice(f'There is no state "{state}".'))


def _with_mark_toggled(landmarks: Landmarks, command: PlaceStart | PlaceMark) -> Landmarks:
    """Returns a copy of `landmarks` with the command's start or mark added, or removed if it is already on that hex."""
    if isinstance(command, PlaceStart):
        return replace(landmarks, start=None if landmarks.start == command.pos else command.pos)
    mark = (command.kind, command.pos)
    if mark in landmarks.marks:
        return replace(landmarks, marks=tuple(other for other in landmarks.marks if other != mark))
    return replace(landmarks, marks=(*landmarks.marks, mark))


class RenamingSystem(esper.Processor):
    """Renames a site on the command `NameSite`."""

    def process(self, dt: float) -> None:
        for command in inbox(NameSite):
            tile = tile_at(command.pos)
            site = esper.try_component(tile, Site) if tile else None
            if tile and site:
                esper.add_component(tile, replace(site, name=sanitize_name(command.name)))
            else:
                emit(Notice("There is no site there to name."))


class RoadSystem(esper.Processor):
    """Lays and removes roads on the command `LayRoad`. On `TileRemoved`, it cuts the roads that led to the erased tile.

    Two neighbouring tiles always agree on whether a road joins them.
    """

    def process(self, dt: float) -> None:
        for command in inbox(LayRoad):
            if command.road is None:
                _remove_roads(_dragged_line(command))
            elif command.road in rules().road:
                _lay_road(_dragged_line(command), command.road)
            else:
                emit(Notice(f'There is no road "{command.road}".'))
        # When undo or redo removes a tile, the history also restores the neighbours' roads, so none is cut here.
        if inbox(TileRemoved) and not resource(History).restoring:
            _remove_roads(event.pos for event in inbox(TileRemoved))


def _lay_road(path: list[HexPos], road_id: str) -> None:
    """Lays a road along the tiles of a path. It also joins any road that already leads up to one of these tiles."""
    sides_by_hex = {}
    for pos in filter(tile_at, path):
        incoming = {side for side, near in enumerate(pos.neighbors()) if opposite_side(side) in _road_sides_at(near)}
        sides_by_hex[pos] = incoming.union(_road_sides_at(pos))
    for pos, next_pos in pairwise(path):
        if pos in sides_by_hex and next_pos in sides_by_hex:
            side = pos.neighbors().index(next_pos)
            sides_by_hex[pos].add(side)
            sides_by_hex[next_pos].add(opposite_side(side))
    for pos, sides in sides_by_hex.items():
        _set_road(pos, Road(road_id, tuple(sorted(sides))))


def _remove_roads(hexes: Iterable[HexPos]) -> None:
    """Removes the roads on these hexes, and the branches of their neighbours' roads that led to them."""
    removed = dict.fromkeys(hexes)
    shortened: dict[HexPos, Road] = {}
    for pos in removed:
        for side, neighbor in enumerate(pos.neighbors()):
            road = shortened.get(neighbor) or _road_at(neighbor)
            if road and neighbor not in removed:
                shortened[neighbor] = Road(road.id, tuple(kept for kept in road.sides if kept != opposite_side(side)))
    for pos, road in (shortened | removed).items():
        _set_road(pos, road)


def _road_at(pos: HexPos) -> Road | None:
    tile = tile_at(pos)
    return esper.try_component(tile, Road) if tile else None


def _road_sides_at(pos: HexPos) -> tuple[int, ...]:
    road = _road_at(pos)
    return road.sides if road else ()


def _set_road(pos: HexPos, road: Road | None) -> None:
    """Gives the tile on `pos` this road, or removes its road if `road` is None. A hex with no tile is left alone."""
    tile = tile_at(pos)
    if tile and road:
        esper.add_component(tile, road)
    elif tile:
        esper.try_remove_component(tile, Road)
