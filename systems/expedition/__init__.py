"""The expedition: light the beacons before the Blight takes them. These names are public: see docs/expedition.md."""

from typing import TYPE_CHECKING

from systems.expedition.rules.beacons import boons
from systems.expedition.rules.days import is_night
from systems.expedition.rules.encounters import options
from systems.expedition.rules.queries import (
    beacons,
    here,
    heroes,
    monsters,
    next_beacon,
    refuses,
    stores,
    the_party,
    villages,
)
from systems.expedition.rules.seeds import give_seed, shape_of
from systems.expedition.rules.spawning import spawn_monster
from systems.expedition.rules.veins import days_until_blight, is_blighted, veins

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
