"""The expedition's commands, events, components and rules. These names are public: see docs/expedition.md."""

from components.expedition.entries import ClassRule, EventRule, ItemRule, MonsterRule, SeedRule, SiteKeys
from components.expedition.events import (
    BeaconLit,
    Burn,
    Camp,
    Camped,
    Choose,
    Chosen,
    EncounterEnded,
    EndDay,
    Happened,
    Met,
    MonsterAppeared,
    Morning,
    Muster,
    Plant,
    Rolled,
    RunEnded,
    SiteFound,
    Slain,
    WalkTo,
)
from components.expedition.run_state import Beacon, Encounter, Fooled, Guardian, Monster, Party, Stores, Today, Visited
from components.expedition.tables import BeaconRule, BlightRule, DayRule, DifficultyRule, FightRule, PartyRule

__all__ = [
    "Beacon", "BeaconLit", "BeaconRule", "BlightRule", "Burn", "Camp", "Camped", "Choose", "Chosen", "ClassRule",
    "DayRule", "DifficultyRule", "Encounter", "EncounterEnded", "EndDay", "EventRule", "FightRule", "Fooled",
    "Guardian", "Happened", "ItemRule", "Met", "Monster", "MonsterAppeared", "MonsterRule", "Morning", "Muster",
    "Party", "PartyRule", "Plant", "Rolled", "RunEnded", "SeedRule", "SiteFound", "SiteKeys", "Slain", "Stores",
    "Today", "Visited", "WalkTo",
]  # fmt: skip
