"""The road pass. It joins each site to its neighbours by the cheapest way, all pairs at once."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray

from components import Road, Site
from components.cell import Cell
from components.grid import DIRECTIONS
from components.rules import RoadRule, Rules
from systems.terrain.cell_grid import CellPalette, LandSnapshot
from systems.terrain.land import Ints, Land
from systems.terrain.tile_grid import edge_grid

# A road keeps to the hexes through which the way between its ends is at most so many steps longer than straight.
# So all that decides its course lies within that much more than `reach` of any of its hexes.
_LEEWAY = 4
# Costs are in these parts of a movement point.
_UNIT = 8
# Chance makes a hex as cheap as this share, or as much dearer. So roads bend, and share their way.
_LUCKIEST = 0.4
_DEAREST = 12
_BRIDGE = 3
_NEVER = 10_000
# This bounds the memory, however densely a mod sets its sites.
_SITES_AT_ONCE = 128
_STEPS = np.array(DIRECTIONS)


def reach(rules: Rules) -> int:
    return max((rule.reach + _LEEWAY + 1 for rule in rules.road.values() if rule.connects), default=0)


def lay_roads(land: Land) -> None:
    sites = land.attached.get(Site, {})
    if not (sites and reach(land.rules)):
        return
    costs, crossings = _costs(land)
    for name, rule in land.rules.road.items():
        ends = np.array(sorted(pos - land.corner for pos, site in sites.items() if site.id in rule.connects))
        if len(ends) > 1 and len((pairs := _neighbors(ends, rule))[0]):
            sides = np.bitwise_or.reduce([_cheapest_ways(*each, costs, crossings) for each in _by_shape(*pairs, rule)])
            roads = land.attached.setdefault(Road, {})
            by_bits = [Road(name, tuple(side for side in range(6) if bits >> side & 1)) for bits in range(64)]
            new = dict(zip(land.hexes(sides > 0), map(by_bits.__getitem__, sides[sides > 0].tolist()), strict=True))
            roads |= new | {pos: _joined(land.rules, new[pos], roads[pos]) for pos in new.keys() & roads.keys()}


def _joined(rules: Rules, new: Road, old: Road) -> Road:
    """Where two kinds share a hex, it is of the cheaper, and else of the later."""
    kind = min(new.id, old.id, key=lambda kind: rules.road[kind].move_cost)
    return Road(kind, tuple(sorted({*new.sides, *old.sides})))


def _costs(land: Land) -> tuple[NDArray[np.int16], NDArray[np.int16] | None]:
    """Of entering each hex, and of coming in by each of its sides."""
    legend, rules = CellPalette(land.rules), land.rules
    area = LandSnapshot(land.seed, legend, land.corner, legend.encode_land(land), land.climate)
    points = area.values(partial(_points, rules), np.float32)
    costs = np.where(
        points > 0, points * (_LUCKIEST + 2 * (1 - _LUCKIEST) * land.rolls("road")) * _UNIT, _NEVER
    ).astype(np.int16)
    if not rules.edge:
        return costs, None
    edges = [min(_DEAREST, edge.move_cost) * _UNIT if edge.passable else _NEVER for edge in rules.edge.values()]
    return costs, np.array([*edges, 0], np.int16)[edge_grid(area)]


def _points(rules: Rules, cell: Cell) -> float:
    """0 where no road can go. It would rather go round a site or harm, and cross a river than follow it."""
    hurts = any(getattr(effects, "health", 0) < 0 for _, effects in cell.effects(rules, "on_enter"))
    cost = cell.cost(rules)
    return min(_DEAREST, cost + _DEAREST * hurts) + _BRIDGE * (cell.river or bool(cell.site)) if cost else 0


def _neighbors(ends: Ints, rule: RoadRule) -> tuple[Ints, Ints]:
    """The pairs that are near enough, and have no third site on the way that is nearer to both. `ends` is sorted."""
    pieces = np.array_split(np.arange(len(ends)), 1 + len(ends) // _SITES_AT_ONCE)
    starts, goals = np.concatenate([_pairs_from(own, ends, rule.reach) for own in pieces], axis=1)
    return starts, goals


def _pairs_from(own: Ints, ends: Ints, reach: int) -> Ints:
    lows, highs = (np.searchsorted(ends[:, 0], ends[own, 0] + step)[:, None] for step in (-reach, reach + 1))
    strips, own = lows + np.arange((highs - lows).max()), own[:, None]
    is_near = (strips < highs) & (_length(ends.take(strips, axis=0, mode="clip") - ends[own]) <= reach)
    # Each row has the sites near one, and is filled up with that one itself.
    order = np.argsort(~is_near, axis=1, kind="stable")[:, : is_near.sum(axis=1).max()]
    near = np.take_along_axis(np.where(is_near, strips, own), order, axis=1)
    rows, places = np.nonzero(near > own)
    pairs, thirds = ends[np.array([own[rows, 0], near[rows, places]])], ends[near[rows]]
    direct, (out, between) = _length(pairs[1] - pairs[0])[:, None], _length(thirds - pairs[:, :, None])
    bypassed = ((out < direct) & (between < direct) & (out + between <= direct + _LEEWAY)).any(axis=1)
    kept: Ints = pairs[:, ~bypassed]
    return kept


def _by_shape(starts: Ints, goals: Ints, rule: RoadRule) -> Iterator[tuple[Ints, Ints]]:
    """Pairs that are worked out together all get the largest one's window, so the short and the narrow go apart."""
    shapes = (abs(starts - goals) > rule.reach // 2) @ (1, 2) * (len(starts) > _SITES_AT_ONCE)
    return ((starts[shapes == shape], goals[shapes == shape]) for shape in np.unique(shapes))


def _cheapest_ways(
    starts: Ints, goals: Ints, costs: NDArray[np.int16], crossings: NDArray[np.int16] | None
) -> NDArray[np.uint8]:
    """For each hex, a bit for each side by which a road leaves it. Each pair is worked out in a window of its own."""
    # Between hexes, each step of a detour can lead one row further out.
    rim = _LEEWAY + 1
    corners, pairs = np.minimum(starts, goals) - rim, np.arange(len(starts))
    across, up = np.indices(abs(starts - goals).max(axis=0) + 2 * rim + 1, np.int16, sparse=True)
    detour = -_length(starts - goals).astype(np.int16)[:, None, None]
    for q, r in ((end - corners).astype(np.int16).T[..., None, None] for end in (starts, goals)):
        detour = detour + (abs(across - q) + abs(up - r) + abs(across - q + (up - r))) // 2
    window = (corners[:, axis, None, None] + along for axis, along in enumerate((across, up)))
    qs, rs = np.broadcast_arrays(
        *(np.clip(along, 0, side - 1) for along, side in zip(window, costs.shape, strict=True))
    )
    # The windows lie end to end in one row. Their rims are closed, so no way leads from one to the next.
    entering = np.where(detour <= _LEEWAY, costs[qs, rs], _NEVER).ravel()
    by_side = [entering if crossings is None else entering + crossings[side][qs, rs].ravel() for side in range(6)]
    offsets = _STEPS @ [qs.shape[2], 1]
    origins, here = (np.ravel_multi_index((pairs, *(end - corners).T), qs.shape) for end in (starts, goals))
    totals, pad = np.full(entering.shape, _NEVER, np.int16), int(offsets.max())
    totals[origins] = 0
    inner, before = totals[pad:-pad], totals[:0]
    while not np.array_equal(inner, before):
        before = inner.copy()
        for offset, step in zip(offsets.tolist(), by_side, strict=True):
            np.minimum(inner, totals[pad + offset : len(totals) - pad + offset] + step[pad:-pad], out=inner)

    sides = np.zeros(costs.shape, np.uint8)
    here = here[totals[here] < _NEVER]
    while len(here := here[totals[here] > 0]):
        side = np.argmin([totals[here + offset] + step[here] for offset, step in zip(offsets, by_side, strict=True)], 0)
        for hexes, by in ((here, side), (here + offsets[side], (side + 3) % 6)):
            np.bitwise_or.at(sides, (qs.flat[hexes], rs.flat[hexes]), (1 << by).astype(np.uint8))
        here = here + offsets[side]
    return sides


def _length(steps: Ints) -> Ints:
    q, r = steps[..., 0], steps[..., 1]
    return (abs(q) + abs(r) + abs(q + r)) // 2
