"""The expedition: light the beacons before the Blight takes them. These names are public: see docs/expedition.md."""

from systems.expedition.beacons import beacons, next_beacon, villages
from systems.expedition.boons import boons
from systems.expedition.days import is_night
from systems.expedition.monsters import monsters
from systems.expedition.options import options
from systems.expedition.party import here, heroes, refuses, stores, the_party
from systems.expedition.seeds.hand import give_seed, shape_of
from systems.expedition.spawning import spawn_monster
from systems.expedition.veins import days_until_blight, is_blighted, veins

__all__ = [
    "beacons",
    "boons",
    "days_until_blight",
    "give_seed",
    "here",
    "heroes",
    "is_blighted",
    "is_night",
    "monsters",
    "next_beacon",
    "options",
    "refuses",
    "shape_of",
    "spawn_monster",
    "stores",
    "the_party",
    "veins",
    "villages",
]
