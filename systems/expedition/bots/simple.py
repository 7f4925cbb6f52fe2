"""Two yardsticks: one that never turns aside, and one that never thinks."""

from itertools import takewhile
from random import Random

from components import Command, Fog, Seed
from components.expedition import Burn, Camp, Choose, Encounter, EndDay, Plant, WalkTo
from systems import has_resource, is_known, resource
from systems.expedition.beacons import next_beacon
from systems.expedition.options import ATTACK, LEAVE, options
from systems.expedition.outlook import outlook
from systems.expedition.party import here, stores


class BeelineBot:
    """Straight for the beacons, fighting what blocks it."""

    def __call__(self) -> Command:
        if has_resource(Encounter):
            return Choose(ATTACK if options()[0].key == ATTACK else LEAVE, stores().focus)
        view = outlook()
        way = list(takewhile(is_known, view.route(view.way_to(next_beacon() or here()))))[1:]
        return WalkTo(way[min(3, len(way) - 1)]) if way else EndDay()


class RandomBot:
    """Any command, sensible or not."""

    def __init__(self) -> None:
        self._rng = Random(resource(Seed).text)

    def __call__(self) -> Command:
        rng = self._rng
        if has_resource(Encounter):
            return Choose(rng.choice(options()).key, rng.randint(0, stores().focus))
        pos = rng.choice(sorted(resource(Fog).in_view))
        commands = [WalkTo(pos), EndDay(), Camp(), Burn(), Plant(rng.choice(stores().seeds or [""]), pos)]
        return rng.choices(commands, [12, 1, 2, 1, 1])[0]
