"""The four bots. The careful bot plays to win, and the other three are simpler baselines to compare it with."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import takewhile

from components import Command, HexPos
from components.actors import ActionRule, Use
from components.expedition import Act, AllStrike, Camp, Choose, Encounter, EndDay, Plant, Today, WalkTo
from systems import has_resource, resource, rules, stream, terrain_at
from systems.actors import LandView, actions_of, uses_of
from systems.expedition.bots.heuristics import WIN_SCORE, Evaluator, best_boon, best_choice, promising_plantings
from systems.expedition.rules.beacons import rite_of
from systems.expedition.rules.encounters import LEAVE, options, waiting_events
from systems.expedition.rules.fights import attempt_hero_move, forecast_night, plan_all_strikes, ready_heroes
from systems.expedition.rules.queries import (
    beacon_at,
    beacons_lit,
    here,
    heroes,
    known_monsters,
    next_beacon,
    party_mover,
    plant_reach,
    stores,
)
from systems.expedition.rules.seeds import plan_planting, seed_terrain, why_not_plant
from systems.expedition.rules.walking import find_known_route, part_walkable_today
from systems.expedition.rules.what_if import WhatIf

# The random bot aims its commands at hexes that are at most this far from the party.
_RANDOM_BOT_RADIUS = 4
# Scoring a plan is slow, so the careful bot scores only the most promising of today's possible walks. The first limit
# is for walks without a planting, and the second is for the walks that follow each planting.
_MAX_WALKS_SCORED = 12
_MAX_WALKS_AFTER_PLANTING = 3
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


class BeelineBot:
    """A bot that walks straight to the beacon, and strikes adjacent monsters when it can walk no further."""

    def __call__(self) -> Command:
        if has_resource(Encounter):
            return Choose(LEAVE)
        beacon = next_beacon() or here()
        route = part_walkable_today(find_known_route(beacon) or [here()])
        if len(route) > 1:
            return WalkTo(route[-1])
        now = WhatIf()
        for pos in sorted(now.monsters.values(), key=beacon.distance):
            if plan_all_strikes(pos, now):
                return AllStrike(pos, stores().focus)
        return _planting_for_rite(now) or EndDay()


class RandomBot:
    """A bot that sends random commands, including ones that will be refused."""

    def __call__(self) -> Command:
        rng = stream("random bot")
        if has_resource(Encounter):
            return Choose(rng.choice(options()).key, rng.randint(0, stores().focus))
        pos = rng.choice(here().spiral(_RANDOM_BOT_RADIUS))
        hero_index = rng.randrange(len(heroes()))
        monster_hexes = [other for other in known_monsters().values() if other.distance(here()) <= _RANDOM_BOT_RADIUS]
        target = rng.choice([pos, *monster_hexes])
        plant = Plant(rng.choice(stores().seeds or [""]), pos, rng.randrange(6))
        action = rng.choice(actions_of(heroes()[hero_index]) or [""])
        weights: dict[Command, int] = {
            WalkTo(pos): 6,
            EndDay(): 1,
            Camp(): 1,
            plant: 3,
            Act(hero_index, action, target): 6,
            AllStrike(target): 2,
        }
        return rng.choices(list(weights), list(weights.values()))[0]


@dataclass(frozen=True)
class DayPlan:
    """A bot's candidate commands for today, with a copy of the game state that shows their result."""

    commands: tuple[Command, ...]
    what_if: WhatIf
    score: float = 0

    @property
    def planted_seeds(self) -> list[str]:
        return [command.seed for command in self.commands if isinstance(command, Plant)]


class CarefulBot:
    """A bot that tries out many walks, plantings and combat moves each morning, and follows the best-scoring plan."""

    def __init__(self) -> None:
        # The current plan's remaining commands, and the (day, number of lit beacons) for which the plan was made.
        self._commands: list[Command] = []
        self._planned_for: tuple[int, int] | None = None
        # For each beacon, maps each day so far to that morning's estimate of the days needed to light the beacon.
        self._estimates: dict[HexPos | None, dict[int, float]] = {}

    def __call__(self) -> Command:
        if has_resource(Encounter):
            self._commands = []
            return best_choice()
        if stores().boons:
            return best_boon()
        day_and_leg = (resource(Today).day, beacons_lit())
        if day_and_leg != self._planned_for or not self._commands or not _is_allowed(self._commands[0]):
            self._planned_for = day_and_leg
            self._commands = [*self._best_plan().commands, EndDay()]
        return self._pop_command()

    def _pop_command(self) -> Command:
        """Removes and returns the plan's next command, or returns EndDay if the game would refuse that command.

        Consecutive one-hex steps are merged into a single WalkTo if that command reaches the same hex today.
        """
        steps = list(takewhile(lambda command: isinstance(command, WalkTo), self._commands))
        count = len(steps) if steps and _is_allowed(steps[-1]) else 1
        command = self._commands[count - 1]
        del self._commands[:count]
        return command if _is_allowed(command) else EndDay()

    def _best_plan(self) -> DayPlan:
        """Builds and scores many plans for the rest of today, and returns the plan with the highest score."""
        now = WhatIf()
        rite_planting = _planting_for_rite(now)
        if rite_planting:
            return DayPlan((rite_planting,), now)
        if now.here == now.beacon:
            return DayPlan((), now)
        evaluator = Evaluator(now)
        today = resource(Today)
        estimates = self._estimates.setdefault(now.beacon, {})
        estimates[today.day] = evaluator.days_to_light_beacon(now, now.land)
        # The bot last made progress on the day when its estimate was lowest.
        evaluator.days_without_progress = today.day - min(estimates, key=estimates.__getitem__)
        walks = _all_walks(DayPlan((), now))
        plans = [_finish_plan(walk, evaluator) for walk in _best_walks(walks, evaluator, _MAX_WALKS_SCORED)]
        if not today.planted:
            plans += [_finish_plan(plan, evaluator) for plan in self._planting_plans(now, walks, plans, evaluator)]
        return max(plans, key=lambda plan: plan.score)

    def _planting_plans(
        self, now: WhatIf, walks: list[DayPlan], scored_walks: list[DayPlan], evaluator: Evaluator
    ) -> Iterator[DayPlan]:
        """Yields candidate plans that plant a seed today, either before the party walks or after it has walked."""
        beacon = now.beacon or now.here
        stops = [walk.what_if.here for walk in walks]
        way = [*(find_known_route(beacon) or [now.here]), beacon]
        stop_scores = {walk.what_if.here: walk.score for walk in scored_walks}
        for seed in sorted(set(stores().seeds)):
            plantings = promising_plantings(seed, now, stops, way)
            for plant in sorted(plantings, key=lambda plant: (plant.pos, plant.turns)):
                if why_not_plant(plant, now) is None:
                    planted = _add_planting(DayPlan((), now), plant)
                    yield planted
                    yield from _best_walks(_all_walks(planted)[1:], evaluator, _MAX_WALKS_AFTER_PLANTING)
                else:
                    yield from _walk_then_plant(plant, walks, stop_scores, evaluator)


class RandomPlanterBot(CarefulBot):
    """A bot that walks and fights as the careful bot does, but plants a random seed on a random hex each day."""

    def __call__(self) -> Command:
        if stores().seeds and not (has_resource(Encounter) or resource(Today).planted):
            rng = stream("random planter")
            plant = Plant(rng.choice(stores().seeds), rng.choice(here().spiral(plant_reach())), rng.randrange(6))
            if why_not_plant(plant, WhatIf()) is None:
                return plant
        return super().__call__()

    def _planting_plans(
        self, now: WhatIf, walks: list[DayPlan], scored_walks: list[DayPlan], evaluator: Evaluator
    ) -> Iterator[DayPlan]:
        """Returns no plans, because this bot plants at random instead of planning where to plant."""
        return iter(())


def _planting_for_rite(now: WhatIf) -> Plant | None:
    """Returns a command that plants the seed which the beacon under the party needs before it can be lit.

    Returns None if the party is not on an unlit beacon with such a requirement (a rite), or cannot plant the seed.
    """
    beacon = beacon_at(now.here)
    rite = rite_of(beacon) if beacon and not beacon.lit else None
    if rite is None:
        return None
    for pos in now.here.neighbors():
        plant = Plant(rite.seed, pos)
        if why_not_plant(plant, now) is None and terrain_at(pos) != seed_terrain(rite.seed):
            return plant
    return None


def _is_allowed(command: Command) -> bool:
    """Returns whether the real game would carry out a planned command in full."""
    match command:
        case WalkTo(goal):
            route = find_known_route(goal) or []
            return len(route) > 1 and part_walkable_today(route)[-1] == goal
        case Plant():
            return why_not_plant(command, WhatIf()) is None
        case Act(hero_index, action, pos):
            return isinstance(attempt_hero_move(hero_index, action, pos, WhatIf()), Use)
    return True


def _all_walks(plan: DayPlan) -> list[DayPlan]:
    """Returns `plan` itself and, for each hex that the party can reach today, a copy of `plan` that walks there."""
    walks = [plan]
    for path in _paths_for_today(plan.what_if):
        after = plan.what_if.copy()
        after.walk(after.party, path)
        walks.append(DayPlan((*plan.commands, *map(WalkTo, path)), after))
    return walks


def _paths_for_today(what_if: WhatIf) -> list[tuple[HexPos, ...]]:
    """Returns the steps of the cheapest path to each other hex that the party can reach today."""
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
            is_affordable = cost <= mover.points or is_free_step or is_first_step_of_day
            if is_affordable and near not in occupied and (near not in costs or cost < costs[near]):
                costs[near] = cost
                paths[near] = (*paths[pos], near)
                frontier.append(near)
    return [path for path in paths.values() if path]


def _best_walks(walks: list[DayPlan], evaluator: Evaluator, count: int) -> list[DayPlan]:
    """Returns the `count` walks that end nearest to the beacon, in movement points.

    A walk gets a bonus if it ends at a site event or beside a monster, or if the party stays where it is.
    """
    events = waiting_events()

    def cost_left(walk: DayPlan) -> float:
        what_if = walk.what_if
        can_strike = any(pos.distance(what_if.here) == 1 for pos in what_if.monsters.values())
        stays_put = len(walk.commands) == len(walk.planted_seeds)
        bonus = _INTERESTING_STOP_BONUS if can_strike or stays_put or what_if.here in events else 0
        return evaluator.walk_cost(what_if.here, what_if.land) - bonus

    return sorted(walks, key=cost_left)[:count]


def _walk_then_plant(
    plant: Plant, walks: list[DayPlan], stop_scores: dict[HexPos, float], evaluator: Evaluator
) -> list[DayPlan]:
    """Returns up to two plans in which the party first walks to within reach of a planting, and then plants.

    One plan takes the walk with the highest score in `stop_scores`. The other takes the best of the remaining walks.
    """
    in_reach = [walk for walk in walks if why_not_plant(plant, walk.what_if) is None]
    if not in_reach:
        return []
    best = max(in_reach, key=lambda walk: stop_scores.get(walk.what_if.here, -WIN_SCORE))
    others = [walk for walk in in_reach if walk is not best]
    return [_add_planting(walk, plant) for walk in (best, *_best_walks(others, evaluator, 1))]


def _add_planting(plan: DayPlan, plant: Plant) -> DayPlan:
    """Returns a new plan that carries out `plan` and then plants a seed."""
    after = plan.what_if.copy()
    plan_planting(plant, after).apply_to(after)
    return DayPlan((*plan.commands, plant), after)


def _finish_plan(plan: DayPlan, evaluator: Evaluator) -> DayPlan:
    """Adds the heroes' best combat moves to a plan, and scores the game state predicted for tomorrow morning."""
    land = plan.what_if.land
    seeds_left = list(stores().seeds)
    for seed in plan.planted_seeds:
        seeds_left.remove(seed)
    stop = plan.what_if.here
    event_score = _EVENT_SCORE if stop in waiting_events() and stop != here() else 0
    scored = []
    for fight in _fight_plans(plan, evaluator):
        last_steps = _steps_onto_beacon(fight.what_if, land)
        if last_steps is not None:
            score = WIN_SCORE + evaluator.score_fight(fight.what_if)
            return DayPlan((*fight.commands, *last_steps), fight.what_if, score)
        score = event_score + evaluator.score(forecast_night(fight.what_if), land, seeds_left)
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
    fights = [_add_best_moves(plan, evaluator, priority_target=None)]
    guardian = next((monster for monster, pos in what_if.monsters.items() if pos == what_if.beacon), None)
    if guardian and what_if.here.distance(what_if.places[guardian]) <= _GUARDIAN_FIGHT_RADIUS:
        fights.append(_add_best_moves(plan, evaluator, priority_target=guardian))
    distinct_fights = {fight.commands: fight for fight in fights}
    return list(distinct_fights.values())


def _add_best_moves(plan: DayPlan, evaluator: Evaluator, priority_target: int | None) -> DayPlan:
    """Returns the plan with combat moves added greedily, at most one for each hero, while they improve its score.

    Wounds on the monster `priority_target` score extra.
    """

    def score(what_if: WhatIf) -> float:
        target_health = what_if.health[priority_target] if priority_target else 0
        return evaluator.score_fight(what_if) - _PRIORITY_WOUND_SCORE * target_health

    waiting_heroes = ready_heroes()
    while waiting_heroes:
        before = plan.what_if
        trials = [(use, before.copy()) for hero in waiting_heroes for use in _candidate_moves(hero, before)]
        for use, after in trials:
            after.perform(use)
        scores = [score(after) + _score_later_payoff(use, before, after) for use, after in trials]
        if not trials or max(scores) <= score(before):
            break
        use, after = trials[scores.index(max(scores))]
        waiting_heroes.remove(use.actor)
        command = Act(after.heroes.index(use.actor), use.action, use.pos, stores().focus)
        plan = DayPlan((*plan.commands, command), after)
    return plan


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
