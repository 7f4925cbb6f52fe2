"""Picks the few plantings that are worth thinking through, out of the thousands that a day allows."""

from collections import Counter
from collections.abc import Collection, Iterator

from components import HexPos
from components.expedition import Plant, SeedRule
from systems import is_known, rules
from systems.actors import rule_of
from systems.expedition.party import plant_reach
from systems.expedition.seeds.hand import shape_of, sown, spares, terrain_of
from systems.expedition.veins import NIGHT, entry_time
from systems.expedition.what_if import WhatIf

# How much a purpose gains from each hex that a shape covers.
Gains = dict[HexPos, float]
_IDEAS_FOR_A_PURPOSE = 2


def planting_ideas(seed: str, now: WhatIf, stops: Collection[HexPos], way: list[HexPos]) -> set[Plant]:
    """The best plantings of a seed for each purpose, from any of the hexes on which the party could stop today."""
    reach = plant_reach()
    beds = {near for stop in stops for near in stop.spiral(reach)}
    shapes = {frozenset(shape_of(seed, turns)): turns for turns in reversed(range(6))}
    walk = _walk_gains(seed, now, way)
    ideas = set()
    for gains in (*_vein_gains(seed, now), walk, *_fight_gains(seed, now)):
        totals = {}
        middles = {near for pos, gain in gains.items() if gain > 0 for near in pos.spiral(1)}
        for middle in sorted(middles & beds):
            for shape, turns in shapes.items():
                hexes = [middle + offset for offset in shape]
                gain = sum(gains.get(pos, 0) for pos in hexes)
                if gain > 0 and (gains.get(middle) or _takes(seed, middle, now)):
                    hindrance = sum(min(0, walk.get(pos, 0)) for pos in hexes)
                    totals[Plant(seed, middle, turns)] = gain + 0.1 * hindrance - 0.01 * middle.distance(now.here)
        ideas.update(sorted(totals, key=totals.__getitem__)[-_IDEAS_FOR_A_PURPOSE:])
    return ideas


def _takes(seed: str, pos: HexPos, now: WhatIf) -> bool:
    return is_known(pos) and pos != now.beacon and spares(seed, now.land.cell_at(pos)) is None


def _vein_gains(seed: str, now: WhatIf) -> Iterator[Gains]:
    burns_back = rules().entries(SeedRule)[seed].burns_back
    for vein in now.veins.values():
        cells = {pos: now.land.cell_at(pos) for pos in vein.ahead[:-1] if _takes(seed, pos, now)}
        gains = {pos: (entry_time(sown(seed, cell)) - entry_time(cell)) / NIGHT for pos, cell in cells.items()}
        yield gains | {vein.behind[-1]: burns_back} if vein.ahead else {}


def _walk_gains(seed: str, now: WhatIf, way: list[HexPos]) -> Gains:
    ground = now.land.step_cost(now.party)
    cells = {pos: now.land.cell_at(pos) for pos in way[1:-1] if _takes(seed, pos, now)}
    return {pos: (ground.of_cell(cell) or 6) - (ground.of_cell(sown(seed, cell)) or 6) for pos, cell in cells.items()}


def _fight_gains(seed: str, now: WhatIf) -> Iterator[Gains]:
    """Fire goes under monsters, a wall goes behind them or before them, and other ground goes under the party."""
    terrain = terrain_of(seed)
    near = {monster: pos for monster, pos in now.monsters.items() if pos.distance(now.here) <= 5}
    if rules().entries(SeedRule)[seed].wounds:
        yield dict.fromkeys(near.values(), 1.0)
    elif terrain and not rules().terrain[terrain].passable:
        beside = Counter(side for pos in near.values() for side in pos.neighbors() if _takes(seed, side, now))
        yield {pos: float(count) for pos, count in beside.items() if pos not in now.places.values()}
        yield {pos + pos - now.here: 1.0 for pos in near.values() if pos.distance(now.here) == 1}
    elif near:
        yield {now.here: 1.0}
    for monster, pos in near.items():
        if rule_of(monster).fears == seed:
            yield {side: 1.0 for side in pos.neighbors() if _takes(seed, side, now)}
