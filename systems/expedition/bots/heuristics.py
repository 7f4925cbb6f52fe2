"""The careful bot's heuristics: how good a game state is, which boon to take, and what to choose in an encounter.

In the score of a game state, 1 equals one point of a hero's health. An encounter's options and boons are valued in gold
coins instead, as in `Effect.worth`.
"""

import math

import esper

from components import Cell, Fog, HexPos, reachable
from components.actors import Effects
from components.expedition import BoonRule, Choose, Guardian, TakeBoon, Vein
from components.expedition.entries import starts_fight
from systems import resource, rules
from systems.actors import LandView, worth_of
from systems.expedition.rules.boons import partners_of
from systems.expedition.rules.effects import FOCUS_WORTH, GOLD_WORTH, supplies_worth
from systems.expedition.rules.encounters import Option, options, waiting_events
from systems.expedition.rules.fights import ready_heroes
from systems.expedition.rules.queries import stores, the_party
from systems.expedition.rules.seeds import planted_cell, seed_number
from systems.expedition.rules.stats import own_stat
from systems.expedition.rules.travel import daily_movement
from systems.expedition.rules.veins import ONE_NIGHT, entry_time, nights_left
from systems.expedition.rules.what_if import WhatIf

# A bot's plan gets this score if it lights the beacon, and minus this score if it loses the run.
WIN_SCORE = 1000.0
# A plan's score falls by this much for each day that the party would still need to light the beacon.
_DAY_PENALTY = 3.0
# A plan's score falls by this much for each day by which the Blight would reach the beacon before the party.
_LATE_DAY_PENALTY = 7.0
# A plan's score rises by this much if the party would light the beacon at least a day before the Blight arrives.
_SPARE_DAY_SCORE = 2.5
# A plan's score rises by these amounts for each village that will be saved, each unplanted seed and each living hero.
_VILLAGE_SCORE = 8.0
_SEED_SCORE = 2.2
_HERO_SCORE = 6.0
# The bot expects a monster within this many hexes to attack, even if the monster has not noticed the party yet.
_THREAT_RADIUS = 3
# The bot assumes that planting one seed would cover this many hexes of the path of a vein of Blight.
_HEXES_COVERED_BY_SEED = 2
# The bot's unplanted seeds could delay the Blight later on. The bot relies on only this fraction of that delay.
_SEED_OPTIMISM = 0.6
# The bot assumes that the party uses this fraction of each day's movement points, since leftover points are lost.
_MOVEMENT_EFFICIENCY = 0.8
_WOUNDS_PER_HERO_A_DAY = 2
# The bot considers routes to the beacon that are up to this many hexes longer than the straight line.
_MAX_DETOUR = 8
_MAX_WALK_COST = 2000
# When the bot compares the options of an encounter, it values one day at this many gold coins.
_DAY_WORTH = 6
# A boon is worth this many more gold coins for each of the party's boons with which it makes a pair.
_PAIR_WORTH = 4
# The option to leave an encounter has this tiny value, so that the bot prefers it to an option that gains nothing.
_LEAVING_WORTH = 0.01


class Evaluator:
    """Scores the game states that the careful bot's plans for today would lead to. Make a new Evaluator each day.

    The unnamed numbers in its methods are tuning weights.
    """

    def __init__(self, now: WhatIf, plants_on_lines: bool) -> None:
        self._now = now
        self._seed_optimism = _SEED_OPTIMISM if plants_on_lines else 0
        self.events = waiting_events()
        self.ready_heroes = ready_heroes()
        self._attacks = {monster: own_stat(monster, "attack") for monster in now.monsters}
        self._armors = {monster: own_stat(monster, "armor") for monster in now.monsters}
        # The bot looks only one night ahead, so waiting always seems safe. To stop the bot from waiting for ever,
        # `score` penalises a slow plan more heavily for each day that has passed without progress.
        self.days_without_progress = 0
        self._daily_movement = daily_movement()
        self._guardians = {monster for monster in now.monsters if esper.has_component(monster, Guardian)}
        self._step_cost = now.land.step_cost(now.party)
        sample_cell = now.land.cell_at(now.here)
        self._seed_entry_times = {seed: entry_time(planted_cell(seed, sample_cell)) for seed in stores().seeds}
        beacon = now.beacon or now.here
        distance = now.here.distance(beacon)
        max_length = distance + _MAX_DETOUR
        near_way = [pos for pos in resource(Fog).known if pos.distance(now.here) + pos.distance(beacon) <= max_length]
        self._hex_costs = {pos: self._hex_cost(now.land.cell_at(pos)) for pos in near_way}
        # Caches each hex's walking cost to the beacon. A key is the set of (hex, new cost) that a planting changes.
        self._cached_walk_costs: dict[frozenset[tuple[HexPos, float | None]], dict[HexPos, float]] = {}
        self._walk_costs_by_land: dict[LandView, dict[HexPos, float]] = {}
        hexes_per_point = min(1, distance / max(1, self.walk_cost(now.here, now.land)))
        self._hexes_a_day = _MOVEMENT_EFFICIENCY * self._daily_movement * hexes_per_point

    def score(self, morning: WhatIf, land: LandView, seeds: list[str]) -> float:
        """Scores the game state that is predicted for tomorrow morning. Higher is better.

        `land` is the land after today's planting, and `seeds` are the seeds that the party would still hold.
        """
        if morning.is_lost:
            return -WIN_SCORE + self.score_fight(morning)
        days = self.days_to_light_beacon(morning, land)
        time_penalty = _DAY_PENALTY * (1 + self.days_without_progress) * days
        score = self.score_fight(morning) - time_penalty + _SEED_SCORE * len(seeds)
        for vein in morning.veins.values():
            score += self._score_race(vein, morning, days, seeds)
        return score

    def score_fight(self, what_if: WhatIf) -> float:
        """Scores the party's health, less the harm that the remaining monsters are likely to do."""
        healths = [what_if.health[hero] for hero in what_if.heroes]
        heroes_standing = sum(map(bool, healths))
        # This penalty grows steeply as the party's health nears 0.
        low_health_penalty = 12 / (1 + sum(healths) / 2)
        score = sum(healths) + _HERO_SCORE * heroes_standing - low_health_penalty
        for monster, pos in what_if.monsters.items():
            health = what_if.health[monster]
            if monster in self._guardians:
                score -= 0.5 * health
            elif monster in what_if.hunting or pos.distance(what_if.here) <= _THREAT_RADIUS:
                score -= 1.2 * self._attacks[monster] + 0.3 * health + 1
            else:
                score -= 0.6 * self._attacks[monster] + 0.15 * health
        return score

    def walk_cost(self, pos: HexPos, land: LandView) -> float:
        """Returns the movement points that the party needs to walk from a hex to a hex beside the beacon."""
        beacon = self._now.beacon or pos
        if land not in self._walk_costs_by_land:
            new_costs = {pos: self._hex_cost(cell) for pos, cell in land.cells.items() if pos in self._hex_costs}
            key = frozenset((pos, cost) for pos, cost in new_costs.items() if cost != self._hex_costs[pos])
            if key not in self._cached_walk_costs:
                self._cached_walk_costs[key] = self._find_walk_costs(beacon, self._hex_costs | new_costs)
            self._walk_costs_by_land[land] = self._cached_walk_costs[key]
        cost = self._walk_costs_by_land[land].get(pos)
        # A hex with no known route gets a high cost. That cost is lower near the beacon, to draw the bot that way.
        return 20 + 3 * pos.distance(beacon) if cost is None else cost

    def days_to_light_beacon(self, morning: WhatIf, land: LandView) -> float:
        """Estimates the days that the party needs, from `morning` on, to walk to the beacon and kill its guardian."""
        heroes_standing = sum(bool(morning.health[hero]) for hero in morning.heroes)
        wounds_needed = 0.0
        for monster, pos in morning.monsters.items():
            if pos == morning.beacon:
                wounds_needed += morning.health[monster] * (1 + 0.7 * self._armors[monster])
            elif monster in morning.hunting:
                wounds_needed += 0.3 * morning.health[monster]
        fighting_days = wounds_needed / (_WOUNDS_PER_HERO_A_DAY * heroes_standing)
        points_needed = max(0, self.walk_cost(morning.here, land) - morning.movement_gained)
        walking_days = points_needed / self._daily_movement / _MOVEMENT_EFFICIENCY
        # The last 0.6 days of the walk count for less, since the party can strike on the day that it arrives.
        return max(0, walking_days - 0.6) + 0.4 * min(walking_days, 0.6) + fighting_days + 0.4

    def _find_walk_costs(self, beacon: HexPos, hex_costs: dict[HexPos, float | None]) -> dict[HexPos, float]:
        """Returns the cost of walking to the beacon from each hex that has a route, given each hex's entry cost."""
        crossing = self._step_cost.crossing if rules().edge else None
        from_beacon = reachable(beacon, _MAX_WALK_COST, hex_costs.get, crossing)
        # The search runs outward from the beacon, so each total includes the cost of entering `pos`. A party that
        # starts on `pos` does not pay that cost.
        return {pos: max(0, total - (hex_costs.get(pos) or 0)) for pos, total in from_beacon.items()}

    def _hex_cost(self, cell: Cell) -> float | None:
        """Returns the cost of entering a hex plus a penalty if its ground is harmful, or None if it is impassable.

        The cost is capped at just over one day's movement, because a day's first step is always allowed.
        """
        cost = self._step_cost.cost_of_cell(cell)
        if not cost:
            return cost
        return min(cost, self._daily_movement + 1) + self._step_cost.harm_penalty(cell)

    def _score_race(self, vein: Vein, morning: WhatIf, days_needed: float, seeds: list[str]) -> float:
        """Scores the party's chances of lighting the beacon, in `days_needed` days, before a vein of Blight arrives.

        The vein's target is the beacon or a village.
        """
        spare_days = nights_left(vein, morning.land) - days_needed
        if vein.target != morning.beacon:
            chance_of_saving = max(0, min(1, 0.6 + spare_days / 2))
            return _VILLAGE_SCORE * chance_of_saving if vein.ahead else 0
        if spare_days < 1:
            spare_days += self._seed_optimism * self._possible_delay(vein, morning, seeds)
        return _LATE_DAY_PENALTY * min(0, spare_days) + _SPARE_DAY_SCORE * max(0, min(1, spare_days))

    def _possible_delay(self, vein: Vein, morning: WhatIf, seeds: list[str]) -> float:
        """Estimates the nights by which planting the party's two best seeds could delay a vein of Blight."""
        vein_time = -vein.progress
        reachable_in_time = []
        for pos in vein.ahead[:-1]:
            vein_time += entry_time(morning.land.cell_at(pos))
            party_days = (pos.distance(morning.here) - self._now.plant_reach) / self._hexes_a_day
            if math.ceil(party_days) <= math.ceil(vein_time / ONE_NIGHT):
                reachable_in_time.append(pos)
        delays = sorted((self._delay_by_seed(seed, reachable_in_time) for seed in seeds), reverse=True)
        # The delay from the best seed counts in full, and the delay from the second best counts for 30%.
        return sum(delay * share for delay, share in zip(delays, (1, 0.3), strict=False))

    def _delay_by_seed(self, seed: str, hexes: list[HexPos]) -> float:
        """Estimates the nights by which a seed would delay a vein of Blight.

        `hexes` are the hexes of the vein's path that the party can reach in time. The seed is planted on the last few.
        """
        burns_back = seed_number(seed, "burns_back", self._now)
        if burns_back:
            return burns_back if hexes else 0
        cells = [self._now.land.cell_at(pos) for pos in hexes[-_HEXES_COVERED_BY_SEED:]]
        return sum(max(0, self._seed_entry_times[seed] - entry_time(cell)) for cell in cells) / ONE_NIGHT


def best_boon() -> TakeBoon:
    """Returns the command that takes the most valuable boon on offer."""

    def worth(boon: str) -> float:
        rule = rules().entries(BoonRule)[boon]
        return rule.worth + _PAIR_WORTH * len(partners_of(boon))

    return TakeBoon(max(stores().boons, key=worth))


def best_choice() -> Choose:
    """Returns the command that takes the current encounter's best option, by expected value.

    The command also says how many Focus points to spend on improving the option's dice roll.
    """
    worths = {}
    for option in options():
        if option.barred:
            continue
        useful_focus = option.check.useful_focus(stores().focus) if option.check else 0
        for focus in range(useful_focus + 1):
            worths[Choose(option.key, focus)] = _option_worth(option, focus) - focus * FOCUS_WORTH
    return max(worths, key=worths.__getitem__)


def _option_worth(option: Option, focus: int) -> float:
    """Returns the expected value of an encounter's option in gold coins, if `focus` points are spent on its roll."""
    choice = option.choice
    if choice is None:
        return _LEAVING_WORTH
    odds = option.check.odds(focus) if option.check else 1
    price = choice.price.get("gold", 0) * GOLD_WORTH + choice.price.get("focus", 0) * FOCUS_WORTH
    price -= supplies_worth(-choice.price.get("supplies", 0))
    success = _outcome_worth(choice.success, choice.victory)
    failure = _outcome_worth(choice.failure, choice.victory)
    return odds * success + (1 - odds) * failure - price


def _outcome_worth(effects: Effects, victory: Effects) -> float:
    """Returns the value in gold coins of the effects of an encounter's choice.

    If the effects start a fight, the bot assumes that it wins, and adds the value of the prize, `victory`.
    """
    worth = worth_of(effects, the_party(), _DAY_WORTH)
    if starts_fight(effects):
        worth += worth_of(victory, the_party(), _DAY_WORTH)
    return worth
