"""Two yardsticks: one that never turns aside, and one that never thinks."""

from random import Random

from components import Command, Fog
from components.expedition.events import Burn, Camp, Choose, EndDay, Plant, WalkTo
from components.expedition.run_state import Encounter, Stores
from components.world.world_state import Seed
from systems import has_resource, resource
from systems.expedition.bots.known_map import Chart
from systems.expedition.queries.figures import here, next_beacon
from systems.expedition.queries.options import ATTACK, LEAVE, options


class BeelineBot:
    """Straight for the beacons, fighting what blocks it."""

    def __init__(self) -> None:
        self._chart = Chart()

    def __call__(self) -> Command:
        if has_resource(Encounter):
            return Choose(ATTACK if options()[0].key == ATTACK else LEAVE, resource(Stores).focus)
        self._chart.update(next_beacon() or here())
        way = self._chart.way()
        return WalkTo(way[min(3, len(way) - 1)]) if way else EndDay()


class RandomBot:
    """Any command, sensible or not."""

    def __init__(self) -> None:
        self._rng = Random(resource(Seed).text)

    def __call__(self) -> Command:
        rng, stores = self._rng, resource(Stores)
        if has_resource(Encounter):
            return Choose(rng.choice(options()).key, rng.randint(0, stores.focus))
        pos = rng.choice(sorted(resource(Fog).in_view))
        commands = [WalkTo(pos), EndDay(), Camp(), Burn(), Plant(rng.choice(stores.seeds or [""]), pos)]
        return rng.choices(commands, [12, 1, 2, 1, 1])[0]
