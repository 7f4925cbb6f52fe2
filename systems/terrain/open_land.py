"""A bounded search for somewhere to start. The land is never changed to make one."""

from collections.abc import Iterator
from itertools import islice

from components import HexPos
from components.features import Landmarks
from components.grid import flood
from systems.core.resources import rules, try_resource
from systems.terrain.queries import in_world, terrain_rule_at

SEARCH_RADIUS = 120
_ROOM_WANTED = 200
_STRIDE = 2
# In a world of fewer hexes than this, no hex is passed over.
_SMALL_WORLD = 1000


def open_land() -> Iterator[HexPos]:
    """Passable hexes near the origin, or a drawn map's middle.

    Best first: those in the open with room to roam, then the roomiest of the rest.
    """
    if not any(rule.passable for rule in rules().terrain.values()):
        return
    center = (try_resource(Landmarks) or Landmarks()).center
    stride = 1 if rules().world.is_finite and rules().world.hex_count < _SMALL_WORLD else _STRIDE
    room: dict[HexPos, int] = {}
    second_best = []
    for distance in range(SEARCH_RADIUS // _STRIDE + 1):
        for pos in (center + step * stride for step in HexPos(0, 0).ring(distance)):
            if not _passable(pos):
                continue
            if pos not in room:
                walked = list(islice(flood(pos, _passable), _ROOM_WANTED))
                room.update(dict.fromkeys(walked, len(walked)))
            around = [terrain_rule_at(near) for near in pos.spiral(1)]
            if room[pos] == _ROOM_WANTED and all(rule.passable and not rule.blocks_sight for rule in around):
                yield pos
            else:
                second_best.append(pos)
        if len(second_best) > _ROOM_WANTED and any(room[pos] == _ROOM_WANTED for pos in second_best):
            yield from (pos for pos in second_best if room[pos] == _ROOM_WANTED)
            second_best = [pos for pos in second_best if room[pos] < _ROOM_WANTED]
    yield from sorted(second_best, key=lambda pos: -room[pos])


def _passable(pos: HexPos) -> bool:
    return in_world(pos) and terrain_rule_at(pos).passable
