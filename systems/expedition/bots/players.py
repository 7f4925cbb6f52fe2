"""The bots. The careful bot plays to win, and the others are simpler baselines to compare it with."""

from itertools import takewhile

from components import Command, HexPos
from components.actors import Use
from components.expedition import Act, AllStrike, Camp, Choose, Encounter, EndDay, Plant, Today, WalkTo
from systems import has_resource, resource, stream, terrain_at
from systems.actors import actions_of
from systems.expedition.bots.heuristics import Evaluator, best_boon, best_choice
from systems.expedition.bots.planning import DayPlan, best_plan
from systems.expedition.rules.beacons import rite_of
from systems.expedition.rules.encounters import LEAVE, options
from systems.expedition.rules.fights import attempt_hero_move, plan_all_strikes
from systems.expedition.rules.queries import (
    beacon_at,
    beacons_lit,
    here,
    heroes,
    known_monsters,
    next_beacon,
    plant_reach,
    stores,
)
from systems.expedition.rules.seeds import seed_terrain, shape_of, why_not_plant
from systems.expedition.rules.walking import find_known_route, part_walkable_today
from systems.expedition.rules.what_if import WhatIf

# The random bot aims its commands at hexes that are at most this far from the party.
_RANDOM_BOT_RADIUS = 4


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


class CarefulBot:
    """A bot that tries out many walks, plantings and combat moves each morning, and follows the best-scoring plan."""

    plants_on_lines = True
    """Whether the bot counts on slowing the beacon's vein with the seeds that it still holds."""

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
            plan = self._best_plan()
            # If the plan wins the party more movement, the bot will plan again for the rest of the day.
            self._commands = [*plan.commands] if plan.what_if.movement_gained > 0 else [*plan.commands, EndDay()]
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
        evaluator = Evaluator(now, self.plants_on_lines)
        today = resource(Today)
        estimates = self._estimates.setdefault(now.beacon, {})
        estimates[today.day] = evaluator.days_to_light_beacon(now, now.land)
        # The bot last made progress on the day when its estimate was lowest.
        evaluator.days_without_progress = today.day - min(estimates, key=estimates.__getitem__)
        return best_plan(now, evaluator, self._may_plant)

    def _may_plant(self, plant: Plant, now: WhatIf) -> bool:
        return True


class OffLineBot(CarefulBot):
    """A bot that plays as the careful bot does, but never plants on the line of a vein."""

    plants_on_lines = False

    def _may_plant(self, plant: Plant, now: WhatIf) -> bool:
        lines = {pos for vein in now.veins.values() if vein.ahead for pos in vein.line[vein.head : -1]}
        return lines.isdisjoint(plant.pos + offset for offset in shape_of(plant.seed, plant.turns))


class RandomPlanterBot(CarefulBot):
    """A bot that walks and fights as the careful bot does, but plants a random seed on a random hex each day."""

    def __call__(self) -> Command:
        if stores().seeds and not (has_resource(Encounter) or resource(Today).planted):
            rng = stream("random planter")
            plant = Plant(rng.choice(stores().seeds), rng.choice(here().spiral(plant_reach())), rng.randrange(6))
            if why_not_plant(plant, WhatIf()) is None:
                return plant
        return super().__call__()

    def _may_plant(self, plant: Plant, now: WhatIf) -> bool:
        return False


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
