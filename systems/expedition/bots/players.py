"""Two yardsticks: a bot that never turns aside, and one that never thinks.
The careful bot. Each morning it tries out walks, plantings and moves on a WhatIf, and follows the best plan."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import takewhile

from components import Command, HexPos
from components.actors import ActionRule, Use
from components.expedition import Act, AllStrike, Camp, Choose, Encounter, EndDay, Plant, Today, WalkTo
from systems import has_resource, resource, rules, stream, terrain_at
from systems.actors import actions_of, uses_of
from systems.expedition.bots.heuristics import WON, Judge, best_boon, best_choice, planting_ideas
from systems.expedition.rules.beacons import rite_of
from systems.expedition.rules.encounters import LEAVE, options, waiting_events
from systems.expedition.rules.fights import attempt_hero_move, plan_all_strikes, ready_heroes
from systems.expedition.rules.night import forecast_night
from systems.expedition.rules.planting import plan_planting, why_not_plant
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
from systems.expedition.rules.seeds import seed_terrain
from systems.expedition.rules.walking import find_known_route, part_walkable_today
from systems.expedition.rules.what_if import WhatIf


class BeelineBot:
    """Walks straight for the beacon, and strikes whatever is beside it when it can walk no further."""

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
        return planting_for_rite(now) or EndDay()


class RandomBot:
    """Gives any command, sensible or not."""

    def __call__(self) -> Command:
        rng = stream("random bot")
        if has_resource(Encounter):
            return Choose(rng.choice(options()).key, rng.randint(0, stores().focus))
        pos = rng.choice(here().spiral(4))
        hero = rng.randrange(len(heroes()))
        foe = rng.choice([pos, *(at for at in known_monsters().values() if at.distance(here()) <= 4)])
        weights: dict[Command, int] = {
            WalkTo(pos): 6,
            EndDay(): 1,
            Camp(): 1,
            Plant(rng.choice(stores().seeds or [""]), pos, rng.randrange(6)): 3,
            Act(hero, rng.choice(actions_of(heroes()[hero]) or [""]), foe): 6,
            AllStrike(foe): 2,
        }
        return rng.choices(list(weights), list(weights.values()))[0]


def planting_for_rite(now: WhatIf) -> Plant | None:
    """For a party that stands on a beacon whose rite is not met: that rite's seed, on a hex that still lacks it."""
    beacon = beacon_at(now.here)
    rite = rite_of(beacon) if beacon and not beacon.lit else None
    if rite is None:
        return None
    plants = (Plant(rite.seed, pos) for pos in now.here.neighbors())
    allowed = [plant for plant in plants if why_not_plant(plant, now) is None]
    return next((plant for plant in allowed if terrain_at(plant.pos) != seed_terrain(rite.seed)), None)


_STOPS_TRIED = 12
_STOPS_FOR_A_PLANTING = 3
_EVENT_WORTH = 4.0
_WOUNDS_FOR_A_COIN = 0.15


@dataclass(frozen=True)
class Plan:
    """A day's commands so far, and the game as it would stand after them."""

    commands: tuple[Command, ...]
    what_if: WhatIf
    score: float = 0

    @property
    def plants(self) -> bool:
        return any(isinstance(command, Plant) for command in self.commands)


class CarefulBot:
    def __init__(self) -> None:
        self._commands: list[Command] = []
        self._planned_for: object = None
        # For each beacon, the days that lighting it seemed to need on each morning so far.
        self._estimates: dict[HexPos | None, dict[int, float]] = {}

    def __call__(self) -> Command:
        if has_resource(Encounter):
            self._commands = []
            return best_choice()
        if stores().boons:
            return best_boon()
        day = (resource(Today).day, beacons_lit())
        if day != self._planned_for or not (self._commands and _is_allowed(self._commands[0])):
            self._planned_for = day
            self._commands = [*self._best_plan().commands, EndDay()]
        return self._next_command()

    def _next_command(self) -> Command:
        """A plan has each step of its walk. They become one command where a click would get as far."""
        steps = list(takewhile(lambda command: isinstance(command, WalkTo), self._commands))
        count = len(steps) if steps and _is_allowed(steps[-1]) else 1
        command = self._commands[count - 1]
        del self._commands[:count]
        return command if _is_allowed(command) else EndDay()

    def _best_plan(self) -> Plan:
        now = WhatIf()
        for_rite = planting_for_rite(now)
        if for_rite or now.here == now.beacon:
            return Plan((for_rite,) if for_rite else (), now)
        judge = Judge(now)
        estimates = self._estimates.setdefault(now.beacon, {})
        estimates[resource(Today).day] = judge.days_to_light(now, now.land)
        judge.idle_days = resource(Today).day - min(estimates, key=estimates.__getitem__)
        walks = _walks(Plan((), now))
        plans = [_finished(walk, judge) for walk in _most_promising(walks, judge, _STOPS_TRIED)]
        if not resource(Today).planted:
            plans += [_finished(plan, judge) for plan in self._plantings(now, walks, plans, judge)]
        return max(plans, key=lambda plan: plan.score)

    def _plantings(self, now: WhatIf, walks: list[Plan], scored: list[Plan], judge: Judge) -> Iterator[Plan]:
        """Plans that plant first and walk afterwards, and plans that walk to where they can plant."""
        stops = [walk.what_if.here for walk in walks]
        way = find_known_route(now.beacon or now.here) or [now.here]
        ranks = {plan.what_if.here: plan.score for plan in scored}
        for seed in sorted(set(stores().seeds)):
            ideas = planting_ideas(seed, now, stops, [*way, now.beacon or now.here])
            for plant in sorted(ideas, key=lambda plant: (plant.pos, plant.turns)):
                if why_not_plant(plant, now) is None:
                    planted = _with_planting(Plan((), now), plant)
                    yield planted
                    yield from _most_promising(_walks(planted)[1:], judge, _STOPS_FOR_A_PLANTING)
                    continue
                in_reach = [walk for walk in walks if why_not_plant(plant, walk.what_if) is None]
                best = max(in_reach, key=lambda walk: ranks.get(walk.what_if.here, -WON), default=None)
                others = _most_promising([walk for walk in in_reach if walk is not best], judge, 1)
                yield from (_with_planting(walk, plant) for walk in ([best, *others] if best else ()))


class RandomPlanterBot(CarefulBot):
    """Plays carefully, but plants each morning on a random hex."""

    def __call__(self) -> Command:
        if stores().seeds and not (has_resource(Encounter) or resource(Today).planted):
            rng = stream("random planter")
            plant = Plant(rng.choice(stores().seeds), rng.choice(here().spiral(plant_reach())), rng.randrange(6))
            if why_not_plant(plant, WhatIf()) is None:
                return plant
        return super().__call__()

    def _plantings(self, now: WhatIf, walks: list[Plan], scored: list[Plan], judge: Judge) -> Iterator[Plan]:
        return iter(())


def _is_allowed(command: Command) -> bool:
    match command:
        case WalkTo(goal):
            route = find_known_route(goal) or []
            return len(route) > 1 and part_walkable_today(route)[-1] == goal
        case Plant():
            return why_not_plant(command, WhatIf()) is None
        case Act(hero, action, pos):
            return isinstance(attempt_hero_move(hero, action, pos, WhatIf()), Use)
    return True


def _walks(plan: Plan) -> list[Plan]:
    """The plan as it is, and then with a walk to each hex that today's movement reaches."""
    before = plan.what_if
    mover = party_mover()
    occupied = set(before.monsters.values())
    paths: dict[HexPos, tuple[float, tuple[HexPos, ...]]] = {before.here: (0, ())}
    frontier = [before.here]
    for pos in frontier:
        spent, path = paths[pos]
        for near, cost, _ in before.land.exits(before.party, pos):
            total = spent + (0 if near == before.beacon else cost)
            is_paid = total <= mover.points or near == before.beacon or (mover.rested and not path)
            if is_paid and near not in occupied and (near not in paths or total < paths[near][0]):
                paths[near] = (total, (*path, near))
                frontier.append(near)
    walks = [plan]
    for _, path in list(paths.values())[1:]:
        after = before.copy()
        after.walk(after.party, path)
        walks.append(Plan((*plan.commands, *map(WalkTo, path)), after))
    return walks


def _most_promising(walks: list[Plan], judge: Judge, count: int) -> list[Plan]:
    """Those that come nearest to the beacon, with a preference for an event or a place to strike from."""
    events = waiting_events()

    def remoteness(walk: Plan) -> float:
        what_if = walk.what_if
        can_strike = any(pos.distance(what_if.here) == 1 for pos in what_if.monsters.values())
        is_special = can_strike or what_if.here in events or len(walk.commands) == walk.plants
        return judge.walk_left(what_if.here, what_if.land) - (3 if is_special else 0)

    return sorted(walks, key=remoteness)[:count]


def _with_planting(plan: Plan, plant: Plant) -> Plan:
    after = plan.what_if.copy()
    plan_planting(plant, after).apply_to(after)
    return Plan((*plan.commands, plant), after)


def _finished(plan: Plan, judge: Judge) -> Plan:
    """The plan with the heroes' moves added, and with the score of the morning after."""
    land = plan.what_if.land
    seeds = list(stores().seeds)
    for command in plan.commands:
        if isinstance(command, Plant):
            seeds.remove(command.seed)
    bonus = _EVENT_WORTH if plan.what_if.here in waiting_events() and plan.what_if.here != here() else 0
    options = []
    for fought in _fights(plan, judge):
        what_if = fought.what_if
        beacon = what_if.beacon or what_if.here
        if what_if.here.distance(beacon) <= 1 and beacon not in what_if.monsters.values() and not what_if.is_lost:
            step = () if what_if.here == beacon else (WalkTo(beacon),)
            if not step or land.step_cost(what_if.party).step(what_if.here, beacon):
                return Plan((*fought.commands, *step), what_if, WON + judge.score_fight(what_if))
        options.append(replace(fought, score=bonus + judge.score(forecast_night(what_if), land, seeds)))
    return max(options, key=lambda option: option.score)


def _fights(plan: Plan, judge: Judge) -> list[Plan]:
    """Up to two orders of moves: one that does most against all monsters, and one that goes for the guardian."""
    what_if = plan.what_if
    if all(pos.distance(what_if.here) > 4 for pos in what_if.monsters.values()):
        return [plan]
    guardian = next((monster for monster, pos in what_if.monsters.items() if pos == what_if.beacon), None)
    fights = [_greedy_fight(plan, judge, None)]
    if guardian and what_if.here.distance(what_if.places[guardian]) <= 3:
        fights.append(_greedy_fight(plan, judge, guardian))
    return list({fight.commands: fight for fight in fights}.values())


def _greedy_fight(plan: Plan, judge: Judge, quarry: int | None) -> Plan:
    """Adds the best move of any hero who has yet to act, for as long as one helps."""

    def score(what_if: WhatIf) -> float:
        return judge.score_fight(what_if) - (2 * what_if.health[quarry] if quarry else 0)

    waiting = ready_heroes()
    while waiting:
        tries = [(use, plan.what_if.copy()) for hero in waiting for use in _uses(hero, plan.what_if)]
        for use, after in tries:
            after.perform(use)
        scores = [score(after) + _hint(use, plan.what_if, after) for use, after in tries]
        if not tries or max(scores) <= score(plan.what_if):
            break
        use, after = tries[scores.index(max(scores))]
        waiting.remove(use.actor)
        plan = Plan((*plan.commands, Act(after.heroes.index(use.actor), use.action, use.pos, stores().focus)), after)
    return plan


def _uses(hero: int, what_if: WhatIf) -> Iterator[Use]:
    for action in what_if.actions[hero]:
        uses = uses_of(hero, action, what_if.places, what_if)
        if rules().entries(ActionRule)[action].target == "hex":
            nearest = min(what_if.monsters.values(), key=what_if.here.distance, default=what_if.here)
            uses = sorted(uses, key=lambda use: (use.pos.distance(what_if.here), use.pos.distance(nearest)))[:1]
        yield from uses


def _hint(use: Use, before: WhatIf, after: WhatIf) -> float:
    """Some worth for what pays off only later: a trap, a condition, or a monster pulled within the others' reach."""
    if use.target not in after.health:
        return 0.4
    results = after.other_results[len(before.other_results) :]
    coins = sum(result.worth if body == after.party else -result.worth for body, result in results)
    landing = after.places.get(use.target, use.pos)
    is_pulled_close = use.origin.distance(use.pos) > 1 and use.origin.distance(landing) == 1
    return _WOUNDS_FOR_A_COIN * coins + (0.5 if is_pulled_close else 0.01)
