"""Lays roads and takes them away. A road and its neighbour always agree on whether they are joined."""

from collections.abc import Iterable
from itertools import pairwise

import esper

from components import HexPos, Notice, Road, TileRemoved
from components.sandbox import History, LayRoad
from systems import emit, inbox, resource, rules, tile_at

_LONGEST_STRIDE = 1000

# What each hex is to have.
Roads = dict[HexPos, Road | None]


class RoadSystem(esper.Processor):
    """Reads LayRoad and TileRemoved. Writes Road."""

    def process(self, dt: float) -> None:
        for lay in inbox(LayRoad):
            since = lay.since if lay.since and lay.since.distance(lay.pos) <= _LONGEST_STRIDE else lay.pos
            if lay.road is None:
                _put(_cleared(since.line_to(lay.pos)))
            elif lay.road in rules().road:
                _put(_laid(since.line_to(lay.pos), lay.road))
            else:
                emit(Notice(f'There is no road "{lay.road}".'))
        # What is undone or redone brings its own roads with it.
        if inbox(TileRemoved) and not resource(History).restoring:
            _put(_cleared(event.pos for event in inbox(TileRemoved)))


def _road_at(pos: HexPos) -> Road | None:
    return esper.try_component(tile, Road) if (tile := tile_at(pos)) else None


def _sides_at(pos: HexPos) -> tuple[int, ...]:
    return road.sides if (road := _road_at(pos)) else ()


def _laid(way: list[HexPos], kind: str) -> Roads:
    """It also meets any road that led to one of these hexes and stopped there."""
    sides = {
        pos: {
            *_sides_at(pos),
            *(side for side, near in enumerate(pos.neighbors()) if (side + 3) % 6 in _sides_at(near)),
        }
        for pos in way
        if tile_at(pos)
    }
    for a, b in pairwise(way):
        if a in sides and b in sides:
            sides[a].add(a.neighbors().index(b))
            sides[b].add(b.neighbors().index(a))
    return {pos: Road(kind, tuple(sorted(own))) for pos, own in sides.items()}


def _cleared(hexes: Iterable[HexPos]) -> Roads:
    gone: Roads = dict.fromkeys(hexes)
    mended: Roads = {}
    for pos in gone:
        for side, near in enumerate(pos.neighbors()):
            if near not in gone and (road := mended.get(near) or _road_at(near)):
                mended[near] = Road(road.id, tuple(own for own in road.sides if own != (side + 3) % 6))
    return mended | gone


def _put(roads: Roads) -> None:
    for pos, road in roads.items():
        tile = tile_at(pos)
        if tile and road:
            esper.add_component(tile, road)
        elif tile:
            esper.try_remove_component(tile, Road)
