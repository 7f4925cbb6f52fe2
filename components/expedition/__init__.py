"""The expedition's commands, events, components and rules. `systems.expedition` has the functions that find them.

The expedition is the base game. A *run* is a chain of *legs*. In each leg, a party of heroes must reach and light a
*beacon* before a *vein* of Blight crawls there. The party plants *seeds*, which grow land, to slow the veins and to
open its own way. The party, its heroes and the monsters are actors (see `components.actors`). They exist only when
`app.mode == "expedition"`, and from `Start` on.

The classes whose names end in `Rule` are the models of the TOML rules. Read a single table with
`rules().table(DayRule)`, and a named entry with `rules().entries(MonsterRule)["wolf"]`.
"""

from typing import TYPE_CHECKING

from components.expedition.entries import Choice, EventRule, MonsterRule, RiteRule, SeedRule, SiteKeys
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
from components.expedition.perks import BoonRule, ClassRule, ItemRule, LevelRule, TraitRule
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
    "Choice",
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
    "LevelRule",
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
    "TraitRule",
    "Vein",
    "VeinsGrew",
    "Village",
    "VillageLost",
    "Visited",
    "WalkTo",
]

# The names that have been removed since release 0.2.0, with the upgrade step that a mod is told on importing one.
_REMOVED = {
    "Burn": 'Fires are no longer lit by hand. Plant the seed "ember", or call set_state(hexes, "burning").',
    "EatSeeds": "Seeds can no longer be eaten. Take this command out.",
    "Hurry": "Focus no longer buys movement. Take this command out, or apply the effect `movement`.",
    "KeepVigil": "A beacon now gives its rite's seed without a vigil. Take this command out.",
    "Kindled": "Fires are no longer lit by hand. Read Planted for an ember, and LandChanged for a fire that spreads.",
    "Root": "The Blight now moves as veins, which cannot be fought. Read the component Vein.",
    "TakeSeed": "Seeds are no longer offered, since each leg deals them. Add one to the hand with give_seed(id).",
}

# mypy must not see __getattr__, or it would accept any name that is imported from this module.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name in _REMOVED:
            raise ImportError(f"{__name__} no longer has {name}. {_REMOVED[name]}", name=__name__)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
