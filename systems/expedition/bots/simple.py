"""Two yardsticks: one that never turns aside, and one that never thinks."""

from itertools import takewhile
from random import Random

from components import Command, Fog, Seed
from components.expedition import (
    Act,
    AllStrike,
    Burn,
    Camp,
    Choose,
    EatSeeds,
    Encounter,
    EndDay,
    Hurry,
    KeepVigil,
    Plant,
    WalkTo,
)
from systems import has_resource, is_known, resource
from systems.actors import actions_of
from systems.expedition.beacons import next_beacon
from systems.expedition.fights.hero_turn import all_strikes
from systems.expedition.monsters import monsters_in_view
from systems.expedition.options import LEAVE, options
from systems.expedition.outlook import outlook
from systems.expedition.party import here, heroes, stores
from systems.expedition.rites import rite_of, waiting_beacon
from systems.expedition.seeds.planting import why_not_plant
from systems.expedition.walking import known_route


class BeelineBot:
    """Straight for the beacons, fighting what blocks it."""

    def __call__(self) -> Command:
        if has_resource(Encounter):
            return Choose(LEAVE)
        for pos in filter(all_strikes, monsters_in_view().values()):
            return AllStrike(pos, stores().focus)
        if (beacon := waiting_beacon()) and (rite := rite_of(beacon)):
            plants = (Plant(rite.seed, pos) for pos in here().neighbors())
            return next((plant for plant in plants if why_not_plant(plant) is None), KeepVigil())
        view = outlook()
        way = list(takewhile(is_known, view.route(view.way_to(next_beacon() or here()))))[1:]
        blocked = not way or way[0] in monsters_in_view().values() or len(known_route(way[:4][-1]) or ()) < 2
        return EndDay() if blocked else WalkTo(way[:4][-1])


class RandomBot:
    """Any command, sensible or not."""

    def __init__(self) -> None:
        self._rng = Random(resource(Seed).text)

    def __call__(self) -> Command:
        rng = self._rng
        if has_resource(Encounter):
            return Choose(rng.choice(options()).key, rng.randint(0, stores().focus))
        pos = rng.choice(sorted(resource(Fog).in_view))
        commands = [
            WalkTo(pos),
            rng.choice([EndDay(), Hurry(), EatSeeds()]),
            Camp(),
            Burn(),
            Plant(rng.choice(stores().seeds or [""]), pos),
        ]
        hero, foe = rng.randrange(len(heroes())), rng.choice([*monsters_in_view().values(), pos])
        commands += [Act(hero, rng.choice(actions_of(heroes()[hero]) or [""]), foe), AllStrike(foe)]
        return rng.choices(commands, [12, 1, 2, 1, 1, 4, 2])[0]
