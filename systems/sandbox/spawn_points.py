"""Decides which hexes get a child, and from which parent."""

from collections.abc import Iterable
from itertools import islice

import esper

from components import Growing, HexPos, Notice, RulesChanged, SpawnPoint, Start, TileGrown, TileRemoved
from components.features import Landmarks
from components.resources import Home, Seed
from components.sandbox import Grow, GrowFrontier
from systems import emit, inbox, neighbor_tiles, resource, rules, set_resource, tile_at
from systems.core.randomness import hex_rolls
from systems.core.tiles import Tiles
from systems.terrain.queries import open_land


class SpawningSystem(esper.Processor):
    """Reads Start, Grow, GrowFrontier, TileGrown, TileRemoved and RulesChanged. Writes Home and spawn points."""

    def __init__(self) -> None:
        # The bare hexes beside a tile. It is found once, and then kept up from events.
        self._frontier: set[HexPos] | None = None

    def process(self, dt: float) -> None:
        if inbox(Start):
            tiles, marks = resource(Tiles).at, resource(Landmarks)
            drawn = (pos for pos in (marks.start, marks.center, *islice(tiles, 1)) if pos in tiles)
            first = next(drawn, None) or next(open_land(), HexPos(0, 0))
            set_resource(Home(first))
            _spawn(first, None)
        if inbox(TileRemoved, RulesChanged):
            self._frontier = None
        if self._frontier is not None and (grown := [event.pos for event in inbox(TileGrown)]):
            self._frontier.difference_update(grown)
            self._frontier |= _bare_beside(grown)
        for grow in inbox(Grow):
            self._grow(grow.pos)
        if inbox(GrowFrontier):
            self._grow_frontier()

    def _grow(self, parent: HexPos) -> None:
        if tile_at(parent) is None:
            emit(Notice("There is no tile there to grow from."))
        elif bare := sorted(_bare_beside([parent])):
            for pos in bare:
                _spawn(pos, parent)
        else:
            emit(Notice("This tile has no free spawn point."))

    def _grow_frontier(self) -> None:
        if self._frontier is None:
            self._frontier = _bare_beside(resource(Tiles).at)
        bare = sorted(self._frontier)
        if not bare and resource(Tiles).at:
            emit(Notice("The whole world has grown."))
        rolls = hex_rolls(resource(Seed).text, "parent", [pos.q for pos in bare], [pos.r for pos in bare])
        for pos, roll in zip(bare, rolls.tolist(), strict=True):
            standing = list(neighbor_tiles(pos))
            _spawn(pos, standing[int(roll * len(standing))])


def _spawn(pos: HexPos, parent: HexPos | None) -> None:
    esper.create_entity(pos, SpawnPoint(parent), Growing())


def _bare_beside(hexes: Iterable[HexPos]) -> set[HexPos]:
    tiles, world = resource(Tiles).at, rules().world
    bare = {near for pos in hexes for near in pos.neighbors() if near not in tiles}
    return {pos for pos in bare if world.holds(*pos)} if world.is_finite else bare
