"""The expedition's plugin, which lists all that the expedition adds to a game: rules, systems, bots and its view."""

import esper

from components import Fog, Table
from components.expedition import entries, events, perks, run_state, tables
from systems import App, rules
from systems.actors import (
    ConditionEffect,
    CureEffect,
    HealthEffect,
    MovementEffect,
    PushEffect,
    RetreatEffect,
    WoundEffect,
)
from systems.expedition import bots, upgrade_steps
from systems.expedition.rules.beacons import BeaconSystem
from systems.expedition.rules.boons import BoonSystem, TriggerSystem
from systems.expedition.rules.days import CampSystem, DaySystem, HungerSystem, derive_day_periods
from systems.expedition.rules.effects import (
    BlightEffect,
    DayEffect,
    FightEffect,
    FocusEffect,
    FoolEffect,
    GoldEffect,
    ItemEffect,
    LeaveEffect,
    RevealEffect,
    ReviveEffect,
    RumorEffect,
    SuppliesEffect,
)
from systems.expedition.rules.encounters import ChoiceSystem, LostSiteSystem, SiteSystem
from systems.expedition.rules.ending import ChronicleSystem, EndingSystem
from systems.expedition.rules.fights import AftermathSystem, FightSystem
from systems.expedition.rules.legs import LegSystem
from systems.expedition.rules.night import MonsterSystem
from systems.expedition.rules.queries import landmark_hexes
from systems.expedition.rules.seeds import PlantingSystem, RandomSeedEffect, SeedEffect, derive_planting_rules
from systems.expedition.rules.spawning import SpawnSystem
from systems.expedition.rules.start import StartSystem
from systems.expedition.rules.stats import STAT_MODIFIERS
from systems.expedition.rules.veins import BlightSystem, derive_blighted_state
from systems.expedition.rules.walking import FocusSystem, MovementSystem, PartyMarkerSystem
from systems.expedition.view import view_plugin
from systems.land import LandEffect

# The models of the single TOML tables, such as `[party]`, and of the named entries, such as `[class.knight]`.
TABLES: dict[str, type[Table]] = {
    "party": tables.PartyRule,
    "day": tables.DayRule,
    "ground": tables.GroundRule,
    "beacons": tables.BeaconRule,
    "leg": tables.LegRule,
    "blight": tables.BlightRule,
    "fight": tables.FightRule,
    "shaping": tables.ShapingRule,
    "score": tables.ScoreRule,
}
ENTRIES: dict[str, type[Table]] = {
    "difficulty": tables.DifficultyRule,
    "class": perks.ClassRule,
    "item": perks.ItemRule,
    "monster": entries.MonsterRule,
    "seed": entries.SeedRule,
    "rite": entries.RiteRule,
    "boon": perks.BoonRule,
    "level": perks.LevelRule,
    "trait": perks.TraitRule,
    "event": entries.EventRule,
    "hint": entries.HintRule,
}

# Effects are applied and listed in this order. ItemEffect comes before FocusEffect, since an item can raise the party's
# maximum of Focus points. WoundEffect comes after FocusEffect, since a hero's death can lower that maximum.
_EFFECTS = (
    SuppliesEffect, GoldEffect, ItemEffect, SeedEffect, RandomSeedEffect, FocusEffect, HealthEffect, WoundEffect,
    MovementEffect, CureEffect, ConditionEffect, BlightEffect, RevealEffect, RumorEffect, ReviveEffect, LandEffect,
    FoolEffect, PushEffect, RetreatEffect, LeaveEffect, DayEffect, FightEffect,
)  # fmt: skip

# The stages of the night, in order. Monsters act first, so that the land is still as the player's preview showed it. If
# two stages would each lose the run in one night, the earlier stage is named as the cause of the defeat.
_STAGES = ("monsters", "blight", "hunger", "exposure", "lairs")
# Maps each system to the systems that must run before it in a frame. Every order that obeys this gives the same game.
_SYSTEMS: dict[type[esper.Processor], tuple[str, ...]] = {
    StartSystem: (),
    DaySystem: (),
    MovementSystem: ("SpawnSystem",),
    PartyMarkerSystem: (),
    CampSystem: (),
    HungerSystem: (),
    PlantingSystem: (),
    BlightSystem: (),
    LegSystem: ("HealthSystem",),
    BeaconSystem: ("BlightSystem", "HealthSystem", "EffectSystem", "PartyMarkerSystem", "MovementSystem"),
    BoonSystem: (),
    TriggerSystem: (),
    SiteSystem: ("EffectSystem", "BlightSystem", "AftermathSystem"),
    ChoiceSystem: (),
    FightSystem: (),
    SpawnSystem: ("EffectSystem",),
    MonsterSystem: (),
    FocusSystem: ("EffectSystem",),
    EndingSystem: ("BlightSystem", "BeaconSystem", "SiteSystem", "StageSystem"),
    ChronicleSystem: ("EndingSystem",),
}


def build(app: App) -> None:
    """Adds the expedition's rule tables in every mode, and its systems only in the mode "expedition".

    The tables are always added so that a mod which uses them also loads in other modes, such as the editor.
    """
    app.require_plugins("actors", "land")
    app.declare(events, run_state)
    _add_rules(app)
    app.add_mark("beacon", "Click where they stand, in order.", lambda: rules().table(entries.EditorKeys).beacon_prop)
    upgrade_steps.build(app)
    view_plugin.build(app)
    if app.mode in ("expedition", "title"):
        app.set_turn_word("day")
    if app.mode == "expedition":
        _add_systems(app)
        app.add_undo()
        bots.build(app)


def _add_rules(app: App) -> None:
    """Registers the expedition's TOML tables, its kinds of effect, its derived rules and its keys on shared tables."""
    for name, table in TABLES.items():
        app.add_table(name, table)
    for name, entry in ENTRIES.items():
        app.add_entries(name, entry)
    for effect in _EFFECTS:
        app.add_effect(effect)
    app.derive_rules(derive_day_periods)
    app.derive_rules(derive_planting_rules)
    app.derive_rules(derive_blighted_state)
    app.add_keys("condition", perks.ConditionKeys)
    app.add_keys("site", entries.SiteKeys)
    app.add_keys("editor", entries.EditorKeys)


def _add_systems(app: App) -> None:
    """Adds the resources, night stages, stat modifiers and systems that carry out the expedition's rules."""
    # Explored land stays in view. If a monster could hide in the fog, the preview of the coming night could be wrong.
    app.add_resource(Fog(stays_lifted=True))
    app.add_resource(run_state.Chronicle())
    for stage in _STAGES:
        app.add_stage(stage, before="rest")
    app.keep_open(landmark_hexes)
    for name, modifier in STAT_MODIFIERS:
        app.adjust_stat(name, modifier)
    for system, earlier_systems in _SYSTEMS.items():
        app.add_system(system(), after=("SightSystem", *earlier_systems))
    # AftermathSystem describes a combat move and marks its monster as Engaged, so it runs before the move's effects.
    app.add_system(AftermathSystem(), after="SightSystem", before="EffectSystem")
    # In the phase "generation", LostSiteSystem runs after all the game's rules and before anything is drawn.
    app.add_system(LostSiteSystem(), "generation")
