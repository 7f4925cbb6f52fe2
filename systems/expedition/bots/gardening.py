"""Where the careful bot plants and burns. It picks a few likely places by eye, and weighs those by the preview."""

import math
from collections.abc import Iterator
from itertools import islice
from random import Random
from typing import NamedTuple

import numpy as np

from components import Command, HexPos, Seed
from components.expedition import Burn, Plant, SeedRule, Today
from components.expedition.run_state import Blight
from components.world.cell import Cell
from systems import is_known, resource, rules
from systems.actors.cost_fields import NEVER, UNIT, spread_from
from systems.core.tiles import cell_at, supposing
from systems.expedition.bots.tour import Tour
from systems.expedition.days import usual_movement
from systems.expedition.food import forage_at
from systems.expedition.outlook import UNKNOWN_STEP, Outlook, outlook
from systems.expedition.party import day_is_fresh, here, most_focus, stores
from systems.expedition.party_effects import supplies_worth
from systems.expedition.seeds.hand import can_grow, most_seeds, palette_of, sown
from systems.expedition.seeds.kindling import kindling
from systems.expedition.seeds.planting import beds, sowing, toss_chance, why_not_plant
from systems.expedition.seeds.prospects import Prospect, of_burning, of_planting

# In days: what a seed must win, by how much room is left in the hand. What one Focus must win.
_WORTH_KEEPING = (0.1, 0.35, 0.6, 0.9)
_FOCUS_DAYS = 0.2
_PLACES_WEIGHED = 2
# Days to spare.
_PLENTY = 4
# A hex counts as on the Blight's way if passing it makes that way less than about this much longer.
_WAY_WIDTH = 0.6 * UNIT


class Idea(NamedTuple):
    days: float
    command: Plant | Burn


class Gardener:
    def __init__(self) -> None:
        self._weighed = 0
        # What it has seen each seed make of a hex.
        self._outcomes: dict[str, Cell] = {}
        self._onward: dict[HexPos, tuple[object, np.ndarray]] = {}

    def shaping(self, tour: Tour, kept: list[str]) -> Command | None:
        """A planting or a fire that is worth it this morning. It leaves the seeds in `kept` alone."""
        seeds = [seed for seed in dict.fromkeys(stores().seeds) if stores().seeds.count(seed) > kept.count(seed)]
        seeds = [] if resource(Today).planted else list(filter(can_grow, seeds))
        if self._weighed == resource(Today).day:
            return None
        self._weighed, view = resource(Today).day, outlook()
        room = max(0, most_seeds() - len(stores().seeds) - len(stores().offers))
        needed = _WORTH_KEEPING[min(room, len(_WORTH_KEEPING) - 1)] * min(1, tour.days / 8)
        if not (seeds or kindling()):
            return None
        pressure = self._pressure(view, tour)
        likely = sorted(
            (idea for seed in seeds for idea in self._by_eye(seed, view, tour, pressure)), key=lambda idea: -idea.days
        )
        plants = [idea.command for idea in likely[:_PLACES_WEIGHED] if idea.days > needed / 2]
        ideas = [Idea(_days_won(plant, tour, pressure) - needed, plant) for plant in plants]
        ideas += [Idea(_days_won(fire, tour, pressure) - 1.1, fire) for fire in _fires(view, pressure)]
        days, best = max(ideas, default=Idea(0, Burn()), key=lambda idea: idea.days)
        if days <= 0:
            return None
        return _with_focus(best, days + needed, tour, pressure) if isinstance(best, Plant) else best

    def before_camp(self, kept: list[str]) -> Plant | None:
        """A seed that makes this hex feed the party better, if it is hungry enough for that to pay."""
        plants = (Plant(seed, here()) for seed in dict.fromkeys(stores().seeds) if seed not in kept)
        gains = []
        for plant in (plant for plant in plants if why_not_plant(plant) is None and palette_of(plant.seed)):
            with supposing({here(): sown(plant.seed, cell_at(here()), palette_of(plant.seed)[0])}):
                found = forage_at(here())
            gains.append((supplies_worth(found) - supplies_worth(forage_at(here())), plant.seed))
        gain, seed = max(gains, default=(0, ""))
        return Plant(seed, here()) if gain > (2 if len(stores().seeds) >= most_seeds() - 1 else 4) else None

    def for_fights(self, kept: list[str]) -> list[str]:
        """The seeds that a fight may not use."""
        return kept

    def _pressure(self, view: Outlook, tour: Tour) -> np.ndarray:
        """For each hex, about how many days the tour gains for each unit that the Blight is slowed there."""
        pressure, blight = np.zeros(view.known.shape), resource(Blight)
        for goal, share in tour.urgency().items():
            if share > 0.1:
                # The land ahead of the Blight changes slowly, so this is good for some days.
                if self._onward.get(goal, (None,))[0] != (age := (view.corner, view.known.shape, self._weighed // 4)):
                    self._onward[goal] = age, spread_from(goal, view.corner, view.creeps)
                onward = self._onward[goal][1]
                through = view.blight.astype(np.int64) + onward - view.creeps
                near = np.exp(-np.minimum(through - through.min(), 30 * UNIT) / _WAY_WIDTH) * (
                    view.blight > blight.level
                )
                # Where it has many ways side by side, a barrier on one of them is worth little.
                fronts = np.minimum(view.blight, 999 * UNIT) // UNIT
                pressure += share * near / np.maximum(1, np.bincount(fronts.ravel(), near.ravel()))[fronts]
        return pressure / blight.pace

    def _by_eye(self, seed: str, view: Outlook, tour: Tour, pressure: np.ndarray) -> Iterator[Idea]:
        """The best hex for this seed against the Blight, and the best for the walk."""
        places = [pos for pos in beds() if view.land.holds(pos)]
        if (cell := self._outcomes.get(seed) or _usual_outcome(seed, places)) is None:
            return
        self._outcomes[seed] = cell
        index, land = tuple(np.array([pos - view.corner for pos in places]).T), view.land
        slowing = pressure * np.clip(view.creep_of(cell) - view.creeps, -UNIT, 1.5 * UNIT)
        slowed = slowing + toss_chance() * land.around(slowing).sum(axis=0)
        way, step = view.way_to(tour.goal), view.step_of(cell)
        total = view.exit_towards(tour.goal, view.from_party)[1] * UNIT
        across = land.within(view.from_party, 2, np.minimum).astype(np.int64) + land.within(way, 2, np.minimum)
        onto = land.within(view.from_party, 1, np.minimum).astype(np.int64) + land.within(way, 1, np.minimum)
        spared = np.maximum(0, np.minimum(view.steps, 4 * UNIT) - step)
        saved = np.minimum(
            np.maximum(total - across - 3 * step - UNIT, total - onto - step - UNIT),
            np.where(view.steps < NEVER, spared + land.around(spared).max(axis=0) * 2, NEVER),
        )
        walked = (saved + 0.1 * spared) / UNIT / usual_movement() * 0.7
        for gains in (slowed[index], walked[index]):
            ranked = ((gains[place], Plant(seed, places[place])) for place in np.argsort(-gains, kind="stable"))
            yield from islice((Idea(days, plant) for days, plant in ranked if why_not_plant(plant) is None), 1)


class RandomGardener(Gardener):
    """It still saves seeds for the rites, but plants the others anywhere, whenever its hand is nearly full."""

    def shaping(self, tour: Tour, kept: list[str]) -> Command | None:
        rng, held = Random(f"{resource(Seed).text} {resource(Today).day}"), stores().seeds
        plants = [Plant(seed, pos) for seed in held if held.count(seed) > kept.count(seed) for pos in beds()]
        rng.shuffle(plants)
        is_time = len(held) >= most_seeds() - 1 and not resource(Today).planted
        return next((plant for plant in plants if why_not_plant(plant) is None), None) if is_time else None

    def before_camp(self, kept: list[str]) -> Plant | None:
        return None

    def for_fights(self, kept: list[str]) -> list[str]:
        return stores().seeds


def usual_worth(seed: str) -> float:
    """In days, roughly: what its ground spares the walk, or else what it costs the Blight."""
    view, ground = outlook(), palette_of(seed)[:1] or [cell_at(here()).terrain]
    cell = sown(seed, Cell(ground[0]), ground[0])
    walk, creep = UNKNOWN_STEP - view.step_of(cell) / UNIT, view.creep_of(cell) / UNIT - 1
    return max(0.1, 2 * walk, creep, 0.4 * bool(rules().entries(SeedRule)[seed].set))


def _usual_outcome(seed: str, places: list[HexPos]) -> Cell | None:
    if not rules().entries(SeedRule)[seed].set:
        return sown(seed, Cell(), palette_of(seed)[0])
    root = next((pos for pos in places if is_known(pos) and why_not_plant(Plant(seed, pos)) is None), None)
    return next(iter(of_planting(sowing(seed, root)).cells.get(root, ())), None) if root else None


def _fires(view: Outlook, pressure: np.ndarray) -> list[Burn]:
    """The wood that matters most to the Blight's way, if it might be worth a day."""
    woods = kindling() if day_is_fresh() else []
    around = view.land.within(pressure, 2)
    best = max(woods, key=lambda pos: pressure[pos - view.corner] + around[pos - view.corner], default=None)
    return [Burn(best)] if best and around[best - view.corner] * 2 * UNIT > 1 else []


def _prospect(command: Plant | Burn) -> Prospect:
    if isinstance(command, Plant):
        return of_planting(sowing(command.seed, command.pos, command.sure))
    return of_burning(command.pos or here())


def _days_won(command: Plant | Burn, tour: Tour, pressure: np.ndarray) -> float:
    view, prospect, luck = outlook(), _prospect(command), toss_chance()
    near_its_way = sum(pressure[pos - view.corner] for pos in prospect.cells if view.land.holds(pos)) * UNIT > 0.02
    way, clocks = prospect.way_to(tour.goal), prospect.clocks() if near_its_way else {}
    # Days on a clock are worth little once there are plenty, but days of walking always cost food and blood.
    need = 1 / (1 + math.exp((min(50, tour.margin()) - _PLENTY) / 1.5))
    worst, best = (tour.margin(way[end], {pos: span[end] * need for pos, span in clocks.items()}) for end in (0, 1))
    return (1 - luck) * worst + luck * best - tour.margin()


def _with_focus(plant: Plant, days: float, tour: Tour, pressure: np.ndarray) -> Plant:
    """Focus goes to the children that lie on the new way, or on the Blight's old one, if the preview says it pays."""
    view, prospect = outlook(), _prospect(plant)
    onward = view.walk_over(prospect.most)
    wanted = [pos for pos in view.route_back(onward, view.exit_towards(tour.goal, onward)[0]) if pos in prospect.most]
    wanted = [pos for pos in wanted if view.step_of(prospect.most[pos], pos) < view.steps[pos - view.corner]]
    urgent = max(tour.urgency(), key=tour.urgency().__getitem__)
    crossed = [pos for pos in view.blight_route(urgent) if pos in prospect.most]
    beside = [pos for pos in prospect.most if view.creep_of(prospect.most[pos]) > view.creeps[pos - view.corner]]
    wanted += sorted(beside, key=lambda pos: min(map(pos.distance, crossed))) if crossed else []
    tosses = sowing(plant.seed, plant.pos).tosses
    sure = tuple(dict.fromkeys(pos for pos in wanted if pos in tosses))[
        : min(3, max(0, stores().focus - tour.focus_kept()))
    ]
    price = _FOCUS_DAYS * (len(sure) - 0.8 * (stores().focus >= most_focus()))
    focused = Plant(plant.seed, plant.pos, sure)
    return focused if sure and _days_won(focused, tour, pressure) - days > price else plant
