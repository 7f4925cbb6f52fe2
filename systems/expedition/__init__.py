"""The expedition: light the beacons before the Blight takes them. These names are public: see docs/expedition.md."""

from typing import TYPE_CHECKING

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

# The names that release 0.2.0 had, each with its upgrade step.
_REMOVED = {"roots": "The Blight now moves as veins. Call veins(): each Vein's root is the first hex of its `line`."}

# mypy would accept any name from a module that has a __getattr__.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name in _REMOVED:
            raise ImportError(f"{__name__} no longer has {name}. {_REMOVED[name]}", name=__name__)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
