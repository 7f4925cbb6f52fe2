"""What the careful bot thinks things are worth. Positions are scored in wounds, and events and boons in coins.
Picks the few plantings that are worth thinking through, out of the thousands that a day allows."""

import math
from collections import Counter
from collections.abc import Collection, Iterator

import esper

from components import Cell, Fog, HexPos, reachable
from components.actors import Effects
from components.expedition import BoonRule, Choose, Encounter, Guardian, Plant, SeedRule, TakeBoon, Vein
from components.expedition.entries import starts_fight
from systems import is_known, resource, rules
from systems.actors import LandView, rule_of, worth_of
from systems.expedition.rules.days import daily_movement
from systems.expedition.rules.effects import FOCUS_WORTH, GOLD_WORTH, supplies_worth
from systems.expedition.rules.encounters import LEAVE, Option, options
from systems.expedition.rules.queries import plant_reach, stores, the_party
from systems.expedition.rules.seeds import planted_cell, seed_terrain, shape_of, why_seed_fails
from systems.expedition.rules.veins import ONE_NIGHT, entry_time, nights_left
from systems.expedition.rules.what_if import WhatIf

LOST = -1000.0
WON = 1000.0
_DAY = 3.0
# For each day by which the vein would come first, and for the first day of safety.
_DAY_LATE = 7.0
_DAY_OF_SAFETY = 2.5
_VILLAGE = 5.0
_SEED = 2.2
_HERO = 6.0
# A seed in the hand is expected to cover so many hexes of a line, and this share of its gain is counted on.
_HEXES_COVERED = 2
_HOPE = 0.6
# The share of each day's movement that is not lost to points left over.
_PACE = 0.8
_WOUNDS_A_HERO = 2
_DAY_IN_COINS = 6
# Ways are considered that are up to so many hexes longer than the straight one.
_DETOUR_ROOM = 8
_FAR = 2000


class Judge:
    """Scores the mornings that one day's plans would lead to."""

    def __init__(self, now: WhatIf) -> None:
        self._now = now
        # A plan looks one night ahead, so waiting always seems safe. Each day without progress makes it dearer.
        self.idle_days = 0
        self._daily = daily_movement()
        self._guardians = {monster for monster in now.monsters if esper.has_component(monster, Guardian)}
        self._ground = now.land.step_cost(now.party)
        self._reach = plant_reach()
        self._seed_times = {seed: entry_time(planted_cell(seed, now.land.cell_at(now.here))) for seed in stores().seeds}
        beacon = now.beacon or now.here
        detour = now.here.distance(beacon) + _DETOUR_ROOM
        near_way = [pos for pos in resource(Fog).known if pos.distance(now.here) + pos.distance(beacon) <= detour]
        self._costs = {pos: self._cost_of(now.land.cell_at(pos)) for pos in near_way}
        self._distances: dict[frozenset[tuple[HexPos, float | None]], dict[HexPos, float]] = {}
        walk = self.walk_left(now.here, now.land)
        self._hexes_a_day = _PACE * self._daily * min(1, now.here.distance(beacon) / max(1, walk))

    def score(self, morning: WhatIf, land: LandView, seeds: list[str]) -> float:
        """`land` is the land after the day's planting, and `seeds` are those that are left."""
        if morning.is_lost:
            return LOST + self.score_fight(morning)
        days = self.days_to_light(morning, land)
        score = self.score_fight(morning) - _DAY * (1 + self.idle_days) * days + _SEED * len(seeds)
        for vein in morning.veins.values():
            score += self._score_race(vein, morning, days, seeds)
        return score

    def score_fight(self, what_if: WhatIf) -> float:
        """The party's health, less what the monsters that are after it are likely to cost."""
        healths = [what_if.health[hero] for hero in what_if.heroes]
        score = sum(healths) + _HERO * sum(map(bool, healths)) - 12 / (1 + sum(healths) / 2)
        for monster, pos in what_if.monsters.items():
            is_near = pos.distance(what_if.here) <= 3
            if monster in self._guardians:
                score -= 0.5 * what_if.health[monster]
            elif monster in what_if.hunting or is_near:
                score -= 1.2 * rule_of(monster).attack + 0.3 * what_if.health[monster] + 1
            else:
                score -= 0.6 * rule_of(monster).attack + 0.15 * what_if.health[monster]
        return score

    def walk_left(self, pos: HexPos, land: LandView) -> float:
        """The movement that it takes to get beside the beacon."""
        beacon = self._now.beacon or pos
        changed = {at: self._cost_of(cell) for at, cell in land.cells.items() if at in self._costs}
        key = frozenset(changed.items() - self._costs.items())
        if key not in self._distances:
            costs = self._costs | changed
            crossing = self._ground.crossing if rules().edge else None
            from_beacon = reachable(beacon, _FAR, costs.get, crossing)
            self._distances[key] = {at: max(0, cost - (costs.get(at) or 0)) for at, cost in from_beacon.items()}
        return self._distances[key].get(pos, 20 + 3 * pos.distance(beacon))

    def days_to_light(self, morning: WhatIf, land: LandView) -> float:
        """Tomorrow counts as the first. Walking and striking share the day of arrival."""
        wounds_a_day = _WOUNDS_A_HERO * sum(bool(morning.health[hero]) for hero in morning.heroes)
        wounds = 0.0
        for monster, pos in morning.monsters.items():
            if pos == morning.beacon:
                wounds += morning.health[monster] * (1 + 0.7 * rule_of(monster).armor)
            elif monster in morning.hunting:
                wounds += 0.3 * morning.health[monster]
        walk = self.walk_left(morning.here, land) / self._daily / _PACE
        return max(0, walk - 0.6) + 0.4 * min(walk, 0.6) + wounds / wounds_a_day + 0.4

    def _score_race(self, vein: Vein, morning: WhatIf, days: float, seeds: list[str]) -> float:
        spare = nights_left(vein, morning.land) - days
        if vein.target != morning.beacon:
            return _VILLAGE * max(0, min(1, 0.6 + spare / 2)) if vein.ahead else 0
        spare += _HOPE * self._days_to_be_won(vein, morning, seeds)
        return _DAY_LATE * min(0, spare) + _DAY_OF_SAFETY * max(0, min(1, spare))

    def _days_to_be_won(self, vein: Vein, morning: WhatIf, seeds: list[str]) -> float:
        """What the two best seeds in the hand could gain on the hexes of a line that the party can get to in time."""
        time = -vein.progress
        in_time = []
        for pos in vein.ahead[:-1]:
            time += entry_time(morning.land.cell_at(pos))
            days_to_reach = (pos.distance(morning.here) - self._reach) / self._hexes_a_day
            if math.ceil(days_to_reach) <= math.ceil(time / ONE_NIGHT):
                in_time.append(pos)
        gains = sorted((self._gain(seed, in_time) for seed in seeds), reverse=True)
        return sum(gain * share for gain, share in zip(gains, (1, 0.3), strict=False))

    def _gain(self, seed: str, hexes: list[HexPos]) -> float:
        if rules().entries(SeedRule)[seed].burns_back:
            return rules().entries(SeedRule)[seed].burns_back if hexes else 0
        cells = [self._now.land.cell_at(pos) for pos in hexes[-_HEXES_COVERED:]]
        return sum(max(0, self._seed_times[seed] - entry_time(cell)) for cell in cells) / ONE_NIGHT

    def _cost_of(self, cell: Cell) -> float | None:
        cost = self._ground.cost_of_cell(cell)
        return cost and min(cost, self._daily + 1) + self._ground.harm(cell)


def best_boon() -> TakeBoon:
    def worth(boon: str) -> float:
        rule = rules().entries(BoonRule)[boon]
        return rule.worth + 0.5 * worth_of(rule.gain, the_party())

    return TakeBoon(max(stores().boons, key=worth))


def best_choice() -> Choose:
    if resource(Encounter).over:
        return Choose(LEAVE)
    worths = {}
    for option in options():
        most_focus = option.check.useful_focus(stores().focus) if option.check else 0
        for focus in range(most_focus + 1) if not option.barred else ():
            worths[Choose(option.key, focus)] = _option_worth(option, focus) - focus * FOCUS_WORTH
    return max(worths, key=worths.__getitem__)


def _option_worth(option: Option, focus: int) -> float:
    choice = option.choice
    if choice is None:
        return 0.01
    odds = option.check.odds(focus) if option.check else 1
    price = choice.price.get("gold", 0) * GOLD_WORTH + choice.price.get("focus", 0) * FOCUS_WORTH
    price -= supplies_worth(-choice.price.get("supplies", 0))
    success = _effects_worth(choice.success, choice.victory)
    failure = _effects_worth(choice.failure, choice.victory)
    return odds * success + (1 - odds) * failure - price


def _effects_worth(effects: Effects, victory: Effects) -> float:
    worth = worth_of(effects, the_party(), _DAY_IN_COINS)
    return worth + worth_of(victory, the_party(), _DAY_IN_COINS) if starts_fight(effects) else worth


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
    return is_known(pos) and pos != now.beacon and why_seed_fails(seed, now.land.cell_at(pos)) is None


def _vein_gains(seed: str, now: WhatIf) -> Iterator[Gains]:
    burns_back = rules().entries(SeedRule)[seed].burns_back
    for vein in now.veins.values():
        cells = {pos: now.land.cell_at(pos) for pos in vein.ahead[:-1] if _takes(seed, pos, now)}
        gains = {
            pos: (entry_time(planted_cell(seed, cell)) - entry_time(cell)) / ONE_NIGHT for pos, cell in cells.items()
        }
        yield gains | {vein.behind[-1]: burns_back} if vein.ahead else {}


def _walk_gains(seed: str, now: WhatIf, way: list[HexPos]) -> Gains:
    ground = now.land.step_cost(now.party)
    cells = {pos: now.land.cell_at(pos) for pos in way[1:-1] if _takes(seed, pos, now)}
    return {
        pos: (ground.cost_of_cell(cell) or 6) - (ground.cost_of_cell(planted_cell(seed, cell)) or 6)
        for pos, cell in cells.items()
    }


def _fight_gains(seed: str, now: WhatIf) -> Iterator[Gains]:
    """Fire goes under monsters, a wall goes behind them or before them, and other ground goes under the party."""
    terrain = seed_terrain(seed)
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
