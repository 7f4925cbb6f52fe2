"""The careful bot's longer view: the seeds that it saves for rites, meeting those, and going for a root."""

from collections.abc import Iterator

import esper

from components import Command, Health, HexPos
from components.expedition import Beacon, EatSeeds, KeepVigil, Plant, Root, TakeSeed
from components.expedition.run_state import Blight
from systems import resource
from systems.actors import health_share
from systems.actors.cost_fields import UNIT
from systems.expedition.blight import roots
from systems.expedition.bots.gardening import usual_worth
from systems.expedition.bots.tour import Tour
from systems.expedition.days import usual_movement
from systems.expedition.outlook import outlook
from systems.expedition.party import here, stores, the_party
from systems.expedition.rites import waiting_beacon
from systems.expedition.seeds.hand import hand_is_full, seed_food
from systems.expedition.seeds.planting import sowing, why_not_plant
from systems.expedition.seeds.prospects import as_planted, odds_of_meeting

_ROOT_IN_REACH = 6
# A second seed of a kind is worth this share of the first.
_ANOTHER = 0.7
# The days that a supply wins a hungry party, and the supplies with which it is not hungry.
_MEAL_DAYS, _LARDER = 0.6, 6
# What the party usually deals in a day.
_WOUNDS_A_DAY = 5


def seed_to_take(kept: list[str], days_left: float) -> TakeSeed | EatSeeds | None:
    """One that a rite needs, or else the one that does most for the walk or the clocks, unless it needs food more."""
    held = stores().seeds

    def worth(seed: str, others: int) -> float:
        return usual_worth(seed) * _ANOTHER ** max(0, others - kept.count(seed)) + 9 * (others < kept.count(seed))

    seed = max(stores().offers[0], key=lambda seed: worth(seed, held.count(seed)))
    hunger = _MEAL_DAYS * seed_food() * min(1, max(0, min(days_left, _LARDER) - stores().supplies) / (_LARDER / 2))
    if hunger > worth(seed, held.count(seed)):
        return EatSeeds()
    if not hand_is_full():
        return TakeSeed(seed)
    least = min(held, key=lambda seed: worth(seed, held.count(seed) - 1))
    return TakeSeed(seed, least) if worth(seed, held.count(seed)) > worth(least, held.count(least) - 1) else None


def meeting_the_rite(tour: Tour) -> Command | None:
    """On a beacon that waits for it."""
    if not (beacon := waiting_beacon()):
        return None
    onward = [pos for pos in tour.spare if pos != here()][:1]
    ideas = [
        (chance - 0.12 * len(plant.sure) + 0.01 * min(map(plant.pos.distance, onward), default=0), plant)
        for chance, plant in _plantings_that_meet_it(beacon)
    ]
    return max(ideas, key=lambda idea: idea[0])[1] if ideas else KeepVigil()


def root_worth_tearing(tour: Tour) -> HexPos | None:
    """The days that its going would add to the clocks, against those of the detour and the fight."""
    view = outlook()
    for _, (pos, _, health) in esper.get_components(HexPos, Root, Health):
        if pos.distance(here()) > _ROOT_IN_REACH or health_share(the_party()) < 0.5 or pos not in roots():
            continue
        without, way = view.blight_without(pos), view.way_to(tour.goal)
        later = {
            goal: (view.at(without, goal) - view.at(view.blight, goal)) * UNIT / resource(Blight).pace
            for goal in view.goals
        }
        detour = max(0, view.at(view.from_party, pos) + view.at(way, pos) - view.at(way, here()) - 4) / usual_movement()
        is_tight = tour.margin() < 5 or health.current < health.most
        if is_tight and tour.margin(-detour - health.current / _WOUNDS_A_DAY, later) > tour.margin() + 1:
            return pos
    return None


def _plantings_that_meet_it(beacon: Beacon) -> Iterator[tuple[float, Plant]]:
    """Each with its chance: without Focus, and with Focus on the children beside the beacon."""
    for plant in (Plant(seed, pos) for seed in dict.fromkeys(stores().seeds) for pos in here().neighbors()):
        if why_not_plant(plant) is None:
            sown = sowing(plant.seed, plant.pos)
            prospect, beside = as_planted(sown), [pos for pos in sown.tosses if pos.distance(here()) == 1]
            for sure in (tuple(beside[:count]) for count in range(min(len(beside), stores().focus) + 1)):
                if not (odds := odds_of_meeting(here(), beacon, sowing(plant.seed, plant.pos, sure), prospect)):
                    break
                yield odds, Plant(plant.seed, plant.pos, sure)
