"""The careful bot's search for a day's best plan: a walk, perhaps a planting, and the heroes' combat moves."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from heapq import nlargest, nsmallest
from itertools import islice
from typing import NamedTuple

from components import Command, HexPos
from components.actors import ActionRule, Use
from components.expedition import Act, Plant, Today, WalkTo
from systems import resource, rules
from systems.actors import LandView, uses_of
from systems.expedition.bots.heuristics import WIN_SCORE, Evaluator
from systems.expedition.bots.plantings import fight_plantings, race_plantings
from systems.expedition.rules.night import forecast_night
from systems.expedition.rules.queries import here, party_mover, stores
from systems.expedition.rules.seeds import plan_planting, why_not_plant
from systems.expedition.rules.veins import vein_after
from systems.expedition.rules.walking import find_known_route
from systems.expedition.rules.what_if import WhatIf

# Scoring a plan is slow, so the careful bot scores only the most promising ones: this many walks without a planting,
# this many plantings for the race against the veins, and this many plantings of each seed for a fight.
_MAX_WALKS_SCORED = 10
_MAX_RACE_PLANTINGS_SCORED = 4
_MAX_FIGHT_PLANTINGS_SCORED = 2
# Each planting is tried with this many walks.
_MAX_WALKS_WITH_PLANTING = 3
# When the careful bot shortlists walks, one that ends at a site event or beside a monster is ranked as if it ended this
# many movement points nearer to the beacon. Staying put gets the same bonus.
_INTERESTING_STOP_BONUS = 3
# The careful bot adds this to the score of a day's plan that walks to a site with an event, such as a shrine.
_EVENT_SCORE = 4.0
# The careful bot considers the heroes' combat moves only if a monster is within this many hexes.
_FIGHT_RADIUS = 4
# If the beacon's guardian is within this many hexes, the careful bot also tries a plan that attacks it first.
_GUARDIAN_FIGHT_RADIUS = 3
# When the careful bot concentrates its attacks on one monster, each wound on that monster scores this much extra.
_PRIORITY_WOUND_SCORE = 2
# Effects are valued in gold coins (see `Effect.worth`). One coin of value adds this much to a plan's score.
_SCORE_PER_COIN = 0.15
# The careful bot's scores for laying a trap, and for pulling a monster next to the party. These combat moves need
# scores of their own, because their benefit comes later.
_MOVE_ON_HEX_SCORE = 0.4
_PULL_SCORE = 0.5
# Every other combat move gets this tiny score, so that the careful bot prefers a harmless move to doing nothing.
_ANY_MOVE_SCORE = 0.01


@dataclass(frozen=True)
class DayPlan:
    """A bot's candidate commands for today, with a copy of the game state that shows their result."""

    commands: tuple[Command, ...]
    what_if: WhatIf
    score: float = 0

    @property
    def seeds_left(self) -> list[str]:
        seeds = list(stores().seeds)
        for command in self.commands:
            if isinstance(command, Plant):
                seeds.remove(command.seed)
        return seeds


# Maps a plan's commands to the plans that `_next_moves` gives for it, so that no combat move is simulated twice.
_Trials = dict[tuple[Command, ...], list[DayPlan]]


class _Walk(NamedTuple):
    """A walk that the party could add to a plan. It is only simulated if it is shortlisted."""

    plan: DayPlan
    path: tuple[HexPos, ...]

    @property
    def stop(self) -> HexPos:
        return self.path[-1] if self.path else self.plan.what_if.here

    def simulate(self) -> DayPlan:
        after = self.plan.what_if.copy()
        after.walk(after.party, self.path)
        if self.path:
            # The walk has had the use of any movement that the plan has gained so far.
            after.movement_gained = 0
        return DayPlan((*self.plan.commands, *map(WalkTo, self.path)), after)


def best_plan(now: WhatIf, evaluator: Evaluator, may_plant: Callable[[Plant, WhatIf], bool]) -> DayPlan:
    """Builds and scores many plans for the rest of today, and returns the plan with the highest score.

    `may_plant` says which plantings the bot allows itself.
    """
    walks = _all_walks(DayPlan((), now))
    plans = []
    # For each hex, this is what the fight and the night there add to the rough score of a plan that ends on that hex.
    corrections = {}
    for walk in _best_walks(walks, evaluator, _MAX_WALKS_SCORED):
        plans.append(_finish_plan(walk, evaluator))
        corrections[walk.what_if.here] = plans[-1].score - _rough_score(walk, evaluator)
    if not resource(Today).planted:
        search = _PlantingSearch(walks, corrections, evaluator, may_plant)
        plans += [_finish_plan(plan, evaluator) for plan in search.shortlist()]
    return max(plans, key=lambda plan: plan.score)


def _rough_score(plan: DayPlan, evaluator: Evaluator) -> float:
    """Scores a plan as it stands, without the slow work of playing out the heroes' moves and the night."""
    morning = plan.what_if.copy()
    morning.veins = {entity: vein_after(vein, 1, morning.land) for entity, vein in morning.veins.items()}
    return evaluator.score(morning, morning.land, plan.seeds_left)


class _PlantingSearch:
    """Finds the few plans with a planting that are worth scoring in full."""

    def __init__(
        self,
        walks: list[_Walk],
        corrections: dict[HexPos, float],
        evaluator: Evaluator,
        may_plant: Callable[[Plant, WhatIf], bool],
    ) -> None:
        self._now = walks[0].plan.what_if
        self._corrections = corrections
        self._evaluator = evaluator
        self._may_plant = may_plant
        self._walks = sorted((walk.simulate() for walk in walks), key=self._estimate, reverse=True)

    def shortlist(self) -> list[DayPlan]:
        """Returns the best plans that plant for the race and, for each seed, the best that plant for a fight."""
        now = self._now
        stops = [walk.what_if.here for walk in self._walks]
        in_reach = {near for stop in stops for near in stop.spiral(now.plant_reach)}
        beacon = now.beacon or now.here
        way = [*(find_known_route(beacon) or [now.here]), beacon]
        race_plans: list[DayPlan] = []
        fight_plans = []
        for seed in sorted(set(stores().seeds)):
            race_plans += self._plans(race_plantings(seed, now, in_reach, way))
            plans = self._plans(fight_plantings(seed, now, in_reach, way))
            fight_plans += nlargest(_MAX_FIGHT_PLANTINGS_SCORED, plans, key=self._estimate)
        return [*nlargest(_MAX_RACE_PLANTINGS_SCORED, race_plans, key=self._estimate), *fight_plans]

    def _estimate(self, plan: DayPlan) -> float:
        """Guesses a plan's score, on the assumption that its night will be like that of the nearest scored walk."""
        nearest_stop = min(self._corrections, key=plan.what_if.here.distance)
        return _rough_score(plan, self._evaluator) + self._corrections[nearest_stop]

    def _plans(self, plantings: list[Plant]) -> Iterator[DayPlan]:
        """Yields a few plans for each planting. The party plants before it walks if it can, and otherwise after."""
        for plant in plantings:
            if not self._may_plant(plant, self._now):
                continue
            if why_not_plant(plant, self._now) is None:
                planted = _add_planting(DayPlan((), self._now), plant)
                yield planted
                yield from _best_walks(_all_walks(planted)[1:], self._evaluator, _MAX_WALKS_WITH_PLANTING)
            else:
                in_reach = (walk for walk in self._walks if why_not_plant(plant, walk.what_if) is None)
                for walk in islice(in_reach, _MAX_WALKS_WITH_PLANTING):
                    yield _add_planting(walk, plant)


def _all_walks(plan: DayPlan) -> list[_Walk]:
    """Returns a walk to each hex that the party can reach today after `plan`. The first walk stays put."""
    return [_Walk(plan, path) for path in _paths_for_today(plan.what_if)]


def _paths_for_today(what_if: WhatIf) -> list[tuple[HexPos, ...]]:
    """Returns the steps of the cheapest path to each hex that the party can reach today, beginning with its own."""
    mover = party_mover()
    occupied = set(what_if.monsters.values())
    paths: dict[HexPos, tuple[HexPos, ...]] = {what_if.here: ()}
    costs: dict[HexPos, float] = {what_if.here: 0}
    # This list grows during the loop. A hex is appended again whenever a cheaper path to it is found.
    frontier = [what_if.here]
    for pos in frontier:
        is_first_step_of_day = mover.rested and not paths[pos]
        for near, step_cost, _ in what_if.land.exits(what_if.party, pos):
            is_free_step = near == what_if.beacon
            cost = costs[pos] + (0 if is_free_step else step_cost)
            is_affordable = cost <= mover.points + what_if.movement_gained or is_free_step or is_first_step_of_day
            if is_affordable and near not in occupied and (near not in costs or cost < costs[near]):
                costs[near] = cost
                paths[near] = (*paths[pos], near)
                frontier.append(near)
    return list(paths.values())


def _best_walks(walks: list[_Walk], evaluator: Evaluator, count: int) -> list[DayPlan]:
    """Returns plans for the `count` walks that end nearest to the beacon, in movement points.

    A walk gets a bonus if it ends at a site event or beside a monster, or if the party stays where it is. The walks
    must all begin from one plan.
    """
    if not walks:
        return []
    what_if = walks[0].plan.what_if
    beside_monsters = {near for pos in what_if.monsters.values() for near in pos.neighbors()}
    interesting = {what_if.here, *beside_monsters, *evaluator.events}

    def cost_left(walk: _Walk) -> float:
        bonus = _INTERESTING_STOP_BONUS if walk.stop in interesting else 0
        return evaluator.walk_cost(walk.stop, what_if.land) - bonus

    return [walk.simulate() for walk in nsmallest(count, walks, key=cost_left)]


def _add_planting(plan: DayPlan, plant: Plant) -> DayPlan:
    """Returns a new plan that carries out `plan` and then plants a seed."""
    after = plan.what_if.copy()
    plan_planting(plant, after).apply_to(after)
    return DayPlan((*plan.commands, plant), after)


def _finish_plan(plan: DayPlan, evaluator: Evaluator) -> DayPlan:
    """Adds the heroes' best combat moves to a plan, and scores the game state predicted for tomorrow morning."""
    land = plan.what_if.land
    stop = plan.what_if.here
    event_score = _EVENT_SCORE if stop in evaluator.events and stop != here() else 0
    scored = []
    for fight in _fight_plans(plan, evaluator):
        last_steps = _steps_onto_beacon(fight.what_if, land)
        if last_steps is not None:
            score = WIN_SCORE + evaluator.score_fight(fight.what_if)
            return DayPlan((*fight.commands, *last_steps), fight.what_if, score)
        score = event_score + evaluator.score(forecast_night(fight.what_if), land, plan.seeds_left)
        scored.append(replace(fight, score=score))
    return max(scored, key=lambda candidate: candidate.score)


def _steps_onto_beacon(what_if: WhatIf, land: LandView) -> list[WalkTo] | None:
    """Returns the commands that would end today's plan on the beacon, or None if the party cannot get there today.

    The list holds one free step if the party is beside the beacon, and is empty if the party is on the beacon.
    """
    beacon = what_if.beacon or what_if.here
    if what_if.here.distance(beacon) > 1 or beacon in what_if.monsters.values() or what_if.is_lost:
        return None
    if what_if.here == beacon:
        return []
    return [WalkTo(beacon)] if land.step_cost(what_if.party).step(what_if.here, beacon) else None


def _fight_plans(plan: DayPlan, evaluator: Evaluator) -> list[DayPlan]:
    """Returns versions of a plan with combat moves added, or only the plan itself if no monster is near.

    One version fights any nearby monster. If the beacon's guardian is close, a second version concentrates on it.
    """
    what_if = plan.what_if
    if all(pos.distance(what_if.here) > _FIGHT_RADIUS for pos in what_if.monsters.values()):
        return [plan]
    trials: _Trials = {}
    fights = [_add_best_moves(plan, evaluator, None, trials)]
    guardian = next((monster for monster, pos in what_if.monsters.items() if pos == what_if.beacon), None)
    if guardian and what_if.here.distance(what_if.places[guardian]) <= _GUARDIAN_FIGHT_RADIUS:
        fights.append(_add_best_moves(plan, evaluator, guardian, trials))
    distinct_fights = {fight.commands: fight for fight in fights}
    return list(distinct_fights.values())


def _add_best_moves(plan: DayPlan, evaluator: Evaluator, priority_target: int | None, trials: _Trials) -> DayPlan:
    """Returns the plan with combat moves added greedily, at most one for each hero, while they improve its score.

    Wounds on the monster `priority_target` score extra.
    """

    def priority_score(fight: DayPlan) -> float:
        target_health = fight.what_if.health[priority_target] if priority_target else 0
        return fight.score - _PRIORITY_WOUND_SCORE * target_health

    while True:
        if plan.commands not in trials:
            trials[plan.commands] = list(_next_moves(plan, evaluator))
        best = max(trials[plan.commands], key=priority_score)
        if best.commands == plan.commands:
            return best
        plan = best


def _next_moves(plan: DayPlan, evaluator: Evaluator) -> Iterator[DayPlan]:
    """Yields the plan as it is, and then with each combat move that could come next. Each is scored as a fight."""
    before = plan.what_if
    yield DayPlan(plan.commands, before, evaluator.score_fight(before))
    have_acted = {use.actor for use in before.uses}
    tried = set()
    for hero in evaluator.ready_heroes:
        if hero in have_acted:
            continue
        for use in _candidate_moves(hero, before):
            # The same move by another hero, such as a second strike, would have the same result.
            move = (use.action, use.pos, use.power, use.check)
            if move in tried:
                continue
            tried.add(move)
            after = before.copy()
            after.perform(use)
            command = Act(after.heroes.index(hero), use.action, use.pos, stores().focus)
            score = evaluator.score_fight(after) + _score_later_payoff(use, before, after)
            yield DayPlan((*plan.commands, command), after, score)


def _candidate_moves(hero: int, what_if: WhatIf) -> Iterator[Use]:
    """Yields the combat moves that the bot should try for a hero, each with its target.

    A move that targets a hex, such as laying a trap, is tried on one hex only: the possible target that is closest to
    the party, on the side of the nearest monster.
    """
    for action in what_if.actions[hero]:
        uses = uses_of(hero, action, what_if.places, what_if)
        if uses and rules().entries(ActionRule)[action].target == "hex":
            nearest_monster = min(what_if.monsters.values(), key=what_if.here.distance, default=what_if.here)
            yield min(uses, key=lambda use: (use.pos.distance(what_if.here), use.pos.distance(nearest_monster)))
        else:
            yield from uses


def _score_later_payoff(use: Use, before: WhatIf, after: WhatIf) -> float:
    """Scores a combat move's delayed benefit: a trap, a status condition, or a monster pulled next to the party."""
    if use.target not in after.health:
        return _MOVE_ON_HEX_SCORE
    new_results = after.other_results[len(before.other_results) :]
    coins = sum(result.worth if unit == after.party else -result.worth for unit, result in new_results)
    landing = after.places.get(use.target, use.pos)
    is_pulled_close = use.origin.distance(use.pos) > 1 and use.origin.distance(landing) == 1
    return _SCORE_PER_COIN * coins + (_PULL_SCORE if is_pulled_close else _ANY_MOVE_SCORE)
