"""Shortlists the places at which the careful bot tries to plant a seed, out of the thousands that are possible."""

from collections import Counter
from collections.abc import Collection, Iterator
from heapq import nlargest

from components import Cell, HexPos
from components.expedition import Plant
from systems import is_known, rules
from systems.actors import rule_of
from systems.expedition.rules.seeds import planted_cell, seed_number, seed_terrain, shape_of, why_seed_fails
from systems.expedition.rules.veins import ONE_NIGHT, entry_time
from systems.expedition.rules.what_if import WhatIf

# The bot shortlists this many placements of a seed for each purpose, such as slowing one vein of Blight.
_PLANTINGS_PER_PURPOSE = 2
# When the bot compares places to plant a seed, an impassable hex counts as costing this many movement points.
_IMPASSABLE_COST = 6
# The bot considers planting a seed as a combat tactic only against monsters within this many hexes.
_FIGHT_PLANTING_RADIUS = 5


# Maps a hex to the benefit of growing a seed there, for one purpose such as slowing the Blight. Harm is negative.
HexGains = dict[HexPos, float]


def race_plantings(seed: str, now: WhatIf, in_reach: set[HexPos], way: list[HexPos]) -> list[Plant]:
    """Returns the plantings that would best slow each vein, and those that would best open the party's route, `way`.

    `in_reach` are the hexes on which the party could plant today, if it walked first.
    """
    walk_gains = _walk_gains(seed, now, way)
    return _best_plantings(seed, now, in_reach, [*_vein_gains(seed, now), walk_gains], walk_gains)


def fight_plantings(seed: str, now: WhatIf, in_reach: set[HexPos], way: list[HexPos]) -> list[Plant]:
    """Returns the plantings that would best serve each tactic against the nearby monsters."""
    purposes = list(_fight_gains(seed, now))
    return _best_plantings(seed, now, in_reach, purposes, _walk_gains(seed, now, way)) if purposes else []


def _best_plantings(
    seed: str, now: WhatIf, in_reach: set[HexPos], purposes: list[HexGains], walk_gains: HexGains
) -> list[Plant]:
    """Returns the few plantings whose shapes cover the greatest gains, for each purpose."""
    shape = shape_of(seed)
    # Several rotations of a symmetrical shape cover the same hexes, so only the smallest such rotation is tried.
    turns_by_shape = {frozenset(offset.rotate(turns) for offset in shape): turns for turns in reversed(range(6))}
    # Among equal gains, the bot prefers the plantings that hinder its own walk less, and then the nearer ones.
    losses = {pos: 0.1 * gain for pos, gain in walk_gains.items() if gain < 0}
    plantings = []
    for gains in purposes:
        middles = {near for pos, gain in gains.items() if gain > 0 for near in pos.spiral(1)}
        scores = {}
        for middle in sorted(middles & in_reach):
            if not (gains.get(middle) or _can_grow_at(seed, middle, now)):
                continue
            nearby = [(pos - middle, gains.get(pos, 0), losses.get(pos, 0)) for pos in middle.spiral(1)]
            nearby = [(offset, gain, loss) for offset, gain, loss in nearby if gain or loss]
            for offsets, turns in turns_by_shape.items():
                gain = sum(gain for offset, gain, _ in nearby if offset in offsets)
                if gain > 0:
                    loss = sum(loss for offset, _, loss in nearby if offset in offsets)
                    scores[Plant(seed, middle, turns)] = gain + loss - 0.01 * middle.distance(now.here)
        plantings += nlargest(_PLANTINGS_PER_PURPOSE, scores, key=scores.__getitem__)
    return list(dict.fromkeys(plantings))


def _can_grow_at(seed: str, pos: HexPos, now: WhatIf) -> bool:
    return is_known(pos) and pos != now.beacon and why_seed_fails(seed, now.land.cell_at(pos)) is None


def _growable_cells(seed: str, hexes: Collection[HexPos], now: WhatIf) -> dict[HexPos, Cell]:
    """Returns the current `Cell` of each of these hexes on which the seed can grow."""
    return {pos: now.land.cell_at(pos) for pos in hexes if _can_grow_at(seed, pos, now)}


def _vein_gains(seed: str, now: WhatIf) -> Iterator[HexGains]:
    """Yields a dict for each moving vein of Blight, from each hex of its path to the delay from planting there."""
    for vein in now.veins.values():
        if not vein.ahead:
            continue
        gains = {}
        for pos, cell in _growable_cells(seed, vein.ahead[:-1], now).items():
            gains[pos] = (entry_time(planted_cell(seed, cell)) - entry_time(cell)) / ONE_NIGHT
        head = vein.behind[-1]
        gains[head] = seed_number(seed, "burns_back", now)
        yield gains


def _walk_gains(seed: str, now: WhatIf, way: list[HexPos]) -> HexGains:
    """Returns, for each hex of the party's route `way`, the movement points that growing the seed there would save."""
    step_cost = now.land.step_cost(now.party)
    gains = {}
    for pos, cell in _growable_cells(seed, way[1:-1], now).items():
        cost_before = step_cost.cost_of_cell(cell) or _IMPASSABLE_COST
        cost_after = step_cost.cost_of_cell(planted_cell(seed, cell)) or _IMPASSABLE_COST
        gains[pos] = cost_before - cost_after
    return gains


def _fight_gains(seed: str, now: WhatIf) -> Iterator[HexGains]:
    """Yields the hexes on which a seed could help in a fight, with one dict for each tactic."""
    terrain = seed_terrain(seed)
    nearby = {monster: pos for monster, pos in now.monsters.items() if pos.distance(now.here) <= _FIGHT_PLANTING_RADIUS}
    if not nearby:
        return
    if seed_number(seed, "wounds", now):
        # A seed that does damage, such as an ember, is best planted on the monsters' own hexes.
        yield dict.fromkeys(nearby.values(), 1.0)
    if terrain and not rules().terrain[terrain].passable:
        # Impassable terrain hurts a monster that is pushed into it, so the bot plants it beside as many monsters as
        # possible, or directly behind an adjacent monster.
        beside = Counter(near for pos in nearby.values() for near in pos.neighbors() if _can_grow_at(seed, near, now))
        yield {pos: float(count) for pos, count in beside.items() if pos not in now.places.values()}
        yield {pos + (pos - now.here): 1.0 for pos in nearby.values() if pos.distance(now.here) == 1}
    elif terrain:
        # Any other terrain may give the party high ground or cover, so the bot plants it on the party's own hex.
        yield {now.here: 1.0}
    for monster, pos in nearby.items():
        if rule_of(monster).fears == seed:
            yield {near: 1.0 for near in pos.neighbors() if _can_grow_at(seed, near, now)}
