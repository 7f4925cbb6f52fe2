"""Grows the sandbox's world: adds spawn points where the player asks, and regrows the tiles when the rules change."""

from collections.abc import Iterable
from itertools import islice

import esper

from components import Growing, HexPos, Notice, RulesChanged, SpawnPoint, Start, TileGrown, TileRemoved
from components.features import Landmarks, Reverts, Wild
from components.resources import Home, Journal, Seed
from components.sandbox import Grow, GrowFrontier, RegrowthDue
from systems import emit, inbox, neighbor_tiles, resource, rules, set_resource, set_terrain, tile_at
from systems.core.randomness import hex_rolls
from systems.core.tiles import Tiles, traces_of
from systems.generation.spawn_points import regrow
from systems.terrain.tile_access import open_land, set_traces


class SpawningSystem(esper.Processor):
    """Creates growing spawn points on the commands `Start`, `Grow` and `GrowFrontier`. `Start` also sets `Home`.

    It reads `TileGrown`, `TileRemoved` and `RulesChanged` to keep track of the frontier.
    """

    def __init__(self) -> None:
        # The frontier is the set of empty hexes beside a tile. None means that it must be found again.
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
        """Adds a spawn point on every hex of the frontier, each with a random neighbouring tile as its parent."""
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
    """Returns the start, the centre or the first tile of an opened map, or else the nearest open land."""
    tiles = resource(Tiles).at
    landmarks = resource(Landmarks)
    for pos in (landmarks.start, landmarks.center, *islice(tiles, 1)):
        if pos and pos in tiles:
            return pos
    return next(open_land(), HexPos(0, 0))


def _grow_around(parent: HexPos) -> None:
    if tile_at(parent) is None:
        emit(Notice("There is no tile there to grow from."))
        return
    children = sorted(_empty_neighbors([parent]))
    if not children:
        emit(Notice("This tile has no free spawn point."))
    for pos in children:
        _spawn(pos, parent)


def _spawn(pos: HexPos, parent: HexPos | None) -> None:
    esper.create_entity(pos, SpawnPoint(parent), Growing())


def _empty_neighbors(hexes: Iterable[HexPos]) -> set[HexPos]:
    """Returns the neighbours of these hexes that lie within the world and have no tile."""
    tiles = resource(Tiles).at
    world = rules().world
    empty = {neighbor for pos in hexes for neighbor in pos.neighbors() if neighbor not in tiles}
    return {pos for pos in empty if world.holds(*pos)} if world.is_finite else empty


class RegrowthSystem(esper.Processor):
    """On `RulesChanged` or `RegrowthDue`, grows all unpainted tiles again, in the order that the `Journal` records.

    Only the terrain changes. The tiles keep their entities and their other components.
    """

    def process(self, dt: float) -> None:
        if inbox(RulesChanged, RegrowthDue):
            for pos, terrain in regrow(resource(Journal)).items():
                tile = tile_at(pos)
                if tile and esper.has_component(tile, Wild):
                    _set_regrown_terrain(pos, tile, terrain)


def _set_regrown_terrain(pos: HexPos, tile: int, terrain: str) -> None:
    reverts = esper.try_component(tile, Reverts)
    if reverts is None:
        set_terrain(pos, terrain, by_growth=True)
        return
    # The tile is under a temporary change, such as a flood. The new terrain is the one that it will go back to.
    *earlier_steps, (final_terrain, final_turn) = reverts.steps
    if final_terrain != terrain:
        other_traces = (trace for trace in traces_of(tile) if trace is not reverts)
        set_traces({pos: (*other_traces, Reverts((*earlier_steps, (terrain, final_turn))))})
