"""Functions that read and change an expedition, which is the base game: light the beacons before the Blight comes.

`components.expedition` has the commands, events, components and rules. These functions work only when
`app.mode == "expedition"`, and from `Start` on. This example adds a stage to the night:

    class ColdSystem(esper.Processor):
        def process(self, dt: float) -> None:
            if in_stage("cold") and "cold" in words_at(here()):
                hurt(heroes()[0], 1, "cold")
                emit(Happened("A bitter night."))

    def build(app: App) -> None:
        if app.mode == "expedition":
            app.add_stage("cold", before="hunger")
            app.add_system(ColdSystem())
"""

from typing import TYPE_CHECKING

from systems.expedition.rules.boons import boons
from systems.expedition.rules.encounters import Option, options
from systems.expedition.rules.queries import (
    beacons,
    here,
    heroes,
    is_night,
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
    "Option",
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

# Maps each name that was removed after release 0.2.0 to the advice that a mod's author sees on importing that name.
_REMOVED = {"roots": "The Blight now moves as veins. Call veins(): each Vein's root is the first hex of its `line`."}

# mypy must not see __getattr__, or it would accept any name that is imported from this module.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name in _REMOVED:
            raise ImportError(f"{__name__} no longer has {name}. {_REMOVED[name]}", name=__name__)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
