"""Two yardsticks: a bot that never turns aside, and one that never thinks."""

from components import Command
from components.expedition import Act, AllStrike, Camp, Choose, Encounter, EndDay, Plant, WalkTo
from systems import has_resource, stream, terrain_at
from systems.actors import actions_of
from systems.expedition.beacons import beacon_at, next_beacon
from systems.expedition.fights.hero_turn import all_strikes
from systems.expedition.monsters import known_monsters
from systems.expedition.options import LEAVE, options
from systems.expedition.party import here, heroes, stores
from systems.expedition.rites import rite_of
from systems.expedition.seeds.hand import terrain_of
from systems.expedition.seeds.planting import why_not_plant
from systems.expedition.walking import known_route, walked_today
from systems.expedition.what_if import WhatIf


class BeelineBot:
    """Walks straight for the beacon, and strikes whatever is beside it when it can walk no further."""

    def __call__(self) -> Command:
        if has_resource(Encounter):
            return Choose(LEAVE)
        beacon = next_beacon() or here()
        route = walked_today(known_route(beacon) or [here()])
        if len(route) > 1:
            return WalkTo(route[-1])
        now = WhatIf()
        for pos in sorted(now.monsters.values(), key=beacon.distance):
            if all_strikes(pos, now):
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
    return next((plant for plant in allowed if terrain_at(plant.pos) != terrain_of(rite.seed)), None)
