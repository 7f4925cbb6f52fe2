"""The expedition's commands, events, components and rules. These names are public: see docs/expedition.md."""

from typing import TYPE_CHECKING

from components.expedition.entries import (
    BoonRule,
    ClassRule,
    EventRule,
    ItemRule,
    MonsterRule,
    RiteRule,
    SeedRule,
    SiteKeys,
)
from components.expedition.events import (
    Act,
    AllStrike,
    BeaconLit,
    Camp,
    Camped,
    Choose,
    Chosen,
    EncounterEnded,
    EndDay,
    Happened,
    LegBegan,
    MonsterAppeared,
    Morning,
    Muster,
    Plant,
    Planted,
    Rolled,
    RunEnded,
    SiteFound,
    Slain,
    TakeBoon,
    VeinsGrew,
    VillageLost,
    WalkTo,
)
from components.expedition.run_state import (
    Beacon,
    Encounter,
    Fooled,
    Guardian,
    Intent,
    Monster,
    Party,
    Stores,
    Today,
    Vein,
    Village,
    Visited,
)
from components.expedition.tables import (
    BeaconRule,
    BlightRule,
    DayRule,
    DifficultyRule,
    FightRule,
    LegRule,
    PartyRule,
    ShapingRule,
)

__all__ = [
    "Act",
    "AllStrike",
    "Beacon",
    "BeaconLit",
    "BeaconRule",
    "BlightRule",
    "BoonRule",
    "Camp",
    "Camped",
    "Choose",
    "Chosen",
    "ClassRule",
    "DayRule",
    "DifficultyRule",
    "Encounter",
    "EncounterEnded",
    "EndDay",
    "EventRule",
    "FightRule",
    "Fooled",
    "Guardian",
    "Happened",
    "Intent",
    "ItemRule",
    "LegBegan",
    "LegRule",
    "Monster",
    "MonsterAppeared",
    "MonsterRule",
    "Morning",
    "Muster",
    "Party",
    "PartyRule",
    "Plant",
    "Planted",
    "RiteRule",
    "Rolled",
    "RunEnded",
    "SeedRule",
    "ShapingRule",
    "SiteFound",
    "SiteKeys",
    "Slain",
    "Stores",
    "TakeBoon",
    "Today",
    "Vein",
    "VeinsGrew",
    "Village",
    "VillageLost",
    "Visited",
    "WalkTo",
]  # fmt: skip

# The names that release 0.2.0 had, each with its upgrade step.
_REMOVED = {
    "Burn": 'Fires are no longer lit by hand. Plant the seed "ember", or call set_state(hexes, "burning").',
    "EatSeeds": "Seeds can no longer be eaten. Take this command out.",
    "Hurry": "Focus no longer buys movement. Take this command out, or apply the effect `movement`.",
    "KeepVigil": "A beacon now gives its rite's seed without a vigil. Take this command out.",
    "Kindled": "Fires are no longer lit by hand. Read Planted for an ember, and LandChanged for a fire that spreads.",
    "Root": "The Blight now moves as veins, which cannot be fought. Read the component Vein.",
    "TakeSeed": "Seeds are no longer offered, since each leg deals them. Add one to the hand with give_seed(id).",
}

# mypy would accept any name from a module that has a __getattr__.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name in _REMOVED:
            raise ImportError(f"{__name__} no longer has {name}. {_REMOVED[name]}", name=__name__)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
