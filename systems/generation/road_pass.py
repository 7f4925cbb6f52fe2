"""The generation pass "roads", which joins nearby sites by the cheapest way.

For speed, the paths between all pairs of sites are found at once. In this module, a hex is given by its two indices
into the arrays of the block of land, and not by its coordinates in the world.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from components import Road, Site
from components.cell import Cell
from components.rules import RoadRule, Rules
from systems.terrain.cell_grid import snapshot_of
from systems.terrain.land import Ints, Land, hex_lengths, neighbor_offsets
from systems.terrain.places import find_edges

# A road may use a hex only if going through that hex adds at most this many steps to the straight line between the
# road's ends. This limit keeps the area that must be searched small.
_MAX_DETOUR = 4
# The search for roads keeps its costs as 16-bit integers. One point of movement cost is this many of its units.
_COST_PER_POINT = 8
_IMPASSABLE = 10_000
# Each hex's cost is multiplied by a random factor from 0.4 to 1.6. Roads therefore bend, and nearby roads tend to merge
# on the same cheap hexes.
_MIN_RANDOM_FACTOR = 0.4
# When roads are planned, the movement cost of a passable hex or edge is capped at this value. Ground that hurts those
# who enter it always gets this cost, so that roads avoid it.
_MAX_POINTS = 12
# A hex with a river or a site costs this many extra points, so that a road crosses a river and does not follow it.
_OBSTACLE_POINTS = 3
# Sites are paired up in batches of about this many, so that memory use stays low even where sites are dense.
_SITES_PER_BATCH = 128

Costs = NDArray[np.int16]


class _CostMap(NamedTuple):
    """The costs of building a road in one block of land."""

    # The cost of entering each hex, by [q, r].
    hexes: Costs
    # The extra cost of crossing each side of each hex, by [side, q, r]. It is None if the rules have no edges.
    edges: Costs | None


def reach(rules: Rules) -> int:
    """Returns how many hexes away the road pass looks: the longest road, plus its greatest detour, plus one."""
    return max((rule.reach + _MAX_DETOUR + 1 for rule in rules.road.values() if rule.connects), default=0)


def place_roads(land: Land) -> None:
    """Attaches a `Road` to the hexes on the cheapest ways between nearby sites, for each kind of road."""
    sites = land.attached.get(Site, {})
    if not (sites and reach(land.rules)):
        return
    costs = _build_cost_map(land)
    for name, rule in land.rules.road.items():
        ends = np.array(sorted(pos - land.corner for pos, site in sites.items() if site.id in rule.connects))
        if len(ends) < 2:
            continue
        starts, goals = _pairs_to_join(ends, rule.reach)
        if len(starts):
            groups = _group_by_extent(starts, goals, rule)
            side_bits = np.bitwise_or.reduce([_find_roads(*group, costs) for group in groups])
            _attach_roads(land, name, side_bits)


def _attach_roads(land: Land, name: str, side_bits: NDArray[np.uint8]) -> None:
    """Attaches a `Road` of the kind `name` to the hexes that roads cross.

    `side_bits` has a number for each hex, in which bit n is set if a road leaves the hex by side n.
    """
    road_for_bits = [Road(name, tuple(side for side in range(6) if bits >> side & 1)) for bits in range(2**6)]
    roads = land.attached.setdefault(Road, {})
    has_road = side_bits > 0
    for pos, bits in zip(land.hexes(has_road), side_bits[has_road].tolist(), strict=True):
        road = road_for_bits[bits]
        roads[pos] = _merge_roads(land.rules, road, roads[pos]) if pos in roads else road


def _merge_roads(rules: Rules, new: Road, old: Road) -> Road:
    """Combines two roads on one hex into one that has the sides of both, and the kind that is cheaper to walk on.

    If both kinds cost the same, the new road's kind is used.
    """
    kind = min(new.id, old.id, key=lambda kind: rules.road[kind].move_cost)
    return Road(kind, tuple(sorted({*new.sides, *old.sides})))


def _build_cost_map(land: Land) -> _CostMap:
    """Returns what it costs a road to enter each hex of the land, and to cross each edge, such as a cliff."""
    snapshot = snapshot_of(land)
    points = snapshot.values(partial(_points_to_build_on, land.rules), np.float32)
    random_factors = _MIN_RANDOM_FACTOR + 2 * (1 - _MIN_RANDOM_FACTOR) * land.rolls("road")
    hex_costs = np.where(points > 0, points * random_factors * _COST_PER_POINT, _IMPASSABLE).astype(np.int16)
    if not land.rules.edge:
        return _CostMap(hex_costs, None)
    edge_costs = [
        min(_MAX_POINTS, edge.move_cost) * _COST_PER_POINT if edge.passable else _IMPASSABLE
        for edge in land.rules.edge.values()
    ]
    # `find_edges` gives the index -1 for a side without an edge. That index selects the cost 0 at the end of the list.
    return _CostMap(hex_costs, np.array([*edge_costs, 0], np.int16)[find_edges(snapshot)])


def _points_to_build_on(rules: Rules, cell: Cell) -> float:
    """Returns the cost of routing a road through a hex, in movement points, or 0 if no road can cross the hex."""
    points = cell.cost(rules)
    if not points:
        return 0
    is_harmful = any(getattr(effects, "health", 0) < 0 for _, effects in cell.effects(rules, "on_enter"))
    points = _MAX_POINTS if is_harmful else min(_MAX_POINTS, points)
    return points + _OBSTACLE_POINTS if cell.river or cell.site else points


def _pairs_to_join(sites: Ints, max_distance: int) -> Ints:
    """Returns the pairs of sites to join with roads, as an array indexed by [start or goal, pair, q or r].

    Two sites are joined if they are within `max_distance`, unless a third site lies on the way and is nearer to both.
    `sites` holds the (q, r) of each site, and must be sorted.
    """
    batches = np.array_split(np.arange(len(sites)), 1 + len(sites) // _SITES_PER_BATCH)
    return np.concatenate([_pairs_starting_at(batch, sites, max_distance) for batch in batches], axis=1)


def _pairs_starting_at(batch: Ints, sites: Ints, max_distance: int) -> Ints:
    """Returns the pairs of sites to join with roads, limited to pairs whose first site has an index in `batch`."""
    nearby = _nearby_sites(batch, sites, max_distance)
    # To avoid listing a pair of sites twice, keep it only where the first site has the lower index.
    rows, columns = np.nonzero(nearby > batch[:, None])
    pairs = sites[np.array([batch[rows], nearby[rows, columns]])]
    third_sites = sites[nearby[rows]]
    direct = _step_lengths(pairs[1] - pairs[0])[:, None]
    from_start, from_goal = _step_lengths(third_sites - pairs[:, :, None])
    is_on_the_way = (from_start < direct) & (from_goal < direct) & (from_start + from_goal <= direct + _MAX_DETOUR)
    joined: Ints = pairs[:, ~is_on_the_way.any(axis=1)]
    return joined


def _nearby_sites(batch: Ints, sites: Ints, max_distance: int) -> Ints:
    """Returns an array with a row for each site in `batch`, which lists the indices of the sites near that site.

    Near means within `max_distance`. Short rows are padded with the index of the row's own site.
    """
    # The sites are sorted by q, so those whose q is within `max_distance` of a site's q form one range of indices.
    batch_qs = sites[batch, 0]
    range_starts = np.searchsorted(sites[:, 0], batch_qs - max_distance)[:, None]
    range_ends = np.searchsorted(sites[:, 0], batch_qs + max_distance + 1)[:, None]
    candidates = range_starts + np.arange((range_ends - range_starts).max())
    own_indices = batch[:, None]
    distances = _step_lengths(sites.take(candidates, axis=0, mode="clip") - sites[own_indices])
    is_near = (candidates < range_ends) & (distances <= max_distance)
    near_first = np.argsort(~is_near, axis=1, kind="stable")[:, : is_near.sum(axis=1).max()]
    return np.take_along_axis(np.where(is_near, candidates, own_indices), near_first, axis=1)


def _group_by_extent(starts: Ints, goals: Ints, rule: RoadRule) -> Iterator[tuple[Ints, Ints]]:
    """Splits many pairs of sites into up to four groups, by whether their ends are far apart along q and along r.

    The path search gives every pair in a group an area as large as the group's widest pair needs. Searching the close
    pairs separately therefore saves work.
    """
    if len(starts) <= _SITES_PER_BATCH:
        yield starts, goals
        return
    is_far = abs(starts - goals) > rule.reach // 2
    groups = is_far[:, 0] + 2 * is_far[:, 1]
    for group in np.unique(groups):
        yield starts[groups == group], goals[groups == group]


class _SearchWindows:
    """The areas in which roads are searched for: one window of hexes, with its costs, round each pair of sites.

    The windows lie end to end in flat arrays, so that a single search covers all pairs. Every window has an impassable
    border, so that no path leads from one window into the next.
    """

    def __init__(self, starts: Ints, goals: Ints, costs: _CostMap) -> None:
        # A window extends beyond its two sites by one row for each step of detour, plus one row of impassable border.
        rim = _MAX_DETOUR + 1
        corners = np.minimum(starts, goals) - rim
        window_shape = abs(starts - goals).max(axis=0) + 2 * rim + 1
        window_qs, window_rs = np.indices(window_shape, np.int16, sparse=True)

        # A hex's detour is its distance to the start, plus its distance to the goal, minus the direct distance.
        detours = -_step_lengths(starts - goals).astype(np.int16)[:, None, None]
        for ends in (starts, goals):
            end_qs, end_rs = (ends - corners).astype(np.int16).T[..., None, None]
            detours = detours + hex_lengths(window_qs - end_qs, window_rs - end_rs)

        # For every hex of every window, its indices in the block of land. Both arrays are indexed by [pair, q, r].
        block_qs = np.clip(corners[:, 0, None, None] + window_qs, 0, costs.hexes.shape[0] - 1)
        block_rs = np.clip(corners[:, 1, None, None] + window_rs, 0, costs.hexes.shape[1] - 1)
        self.qs, self.rs = np.broadcast_arrays(block_qs, block_rs)

        # `costs_by_side[side]` is the cost of entering each hex from that side, including any edge on the side.
        hex_costs = np.where(detours <= _MAX_DETOUR, costs.hexes[self.qs, self.rs], _IMPASSABLE).ravel()
        if costs.edges is None:
            self.costs_by_side = [hex_costs] * 6
        else:
            self.costs_by_side = [hex_costs + edge_costs[self.qs, self.rs].ravel() for edge_costs in costs.edges]

        self.offsets = np.array(neighbor_offsets(self.qs.shape[2]))
        pairs = np.arange(len(starts))
        self.starts = np.ravel_multi_index((pairs, *(starts - corners).T), self.qs.shape)
        self.goals = np.ravel_multi_index((pairs, *(goals - corners).T), self.qs.shape)


def _find_roads(starts: Ints, goals: Ints, costs: _CostMap) -> NDArray[np.uint8]:
    """Finds the cheapest road from each start to its goal, and returns the roads as an array over the block's hexes.

    In each hex's number, bit n is set if a road leaves the hex by side n.
    """
    windows = _SearchWindows(starts, goals, costs)
    totals = _costs_from_starts(windows)
    side_bits = np.zeros(costs.hexes.shape, np.uint8)

    def mark(hexes: Ints, sides: Ints) -> None:
        np.bitwise_or.at(side_bits, (windows.qs.flat[hexes], windows.rs.flat[hexes]), (1 << sides).astype(np.uint8))

    # Trace each road backwards from its goal, always to the cheapest neighbour, until the start, whose total cost is 0.
    # Goals that the search could not reach get no road.
    hexes = windows.goals[totals[windows.goals] < _IMPASSABLE]
    while totals[hexes].any():
        hexes = hexes[totals[hexes] > 0]
        totals_by_side = [
            totals[hexes + offset] + entering_costs[hexes]
            for offset, entering_costs in zip(windows.offsets, windows.costs_by_side, strict=True)
        ]
        sides = np.argmin(totals_by_side, axis=0)
        mark(hexes, sides)
        hexes = hexes + windows.offsets[sides]
        mark(hexes, (sides + 3) % 6)
    return side_bits


def _costs_from_starts(windows: _SearchWindows) -> Costs:
    """Returns the cheapest cost of reaching each hex from the start in its search window, by Bellman-Ford."""
    totals = np.full(windows.qs.size, _IMPASSABLE, np.int16)
    totals[windows.starts] = 0
    # `inner_totals` is a slice without the two ends of the array, so that all six neighbours of its hexes are in range.
    pad = int(windows.offsets.max())
    inner_totals = totals[pad:-pad]
    while True:
        previous_totals = inner_totals.copy()
        for offset, entering_costs in zip(windows.offsets.tolist(), windows.costs_by_side, strict=True):
            neighbor_totals = totals[pad + offset : len(totals) - pad + offset]
            np.minimum(inner_totals, neighbor_totals + entering_costs[pad:-pad], out=inner_totals)
        if np.array_equal(inner_totals, previous_totals):
            return totals


def _step_lengths(steps: Ints) -> Ints:
    """Returns the length in hexes of each (q, r) along the array's last axis."""
    return hex_lengths(steps[..., 0], steps[..., 1])
