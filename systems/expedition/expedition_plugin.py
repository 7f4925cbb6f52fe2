"""What the expedition adds to the rules, the stages of its turn, and the order of its systems."""

from collections.abc import Callable
from functools import partial

import esper

from components import Fog, HexPos, Table
from components.expedition import entries, events, run_state, tables
from systems import App, rules
from systems.expedition import bots, upgrade_steps
from systems.expedition.rules import stats
from systems.expedition.rules.beacons import BoonSystem
from systems.expedition.rules.days import DaySystem, day_and_night
from systems.expedition.rules.effects import EFFECTS
from systems.expedition.rules.encounters import ChoiceSystem, LostSiteSystem, SiteSystem
from systems.expedition.rules.fights import AftermathSystem, FightSystem, MonsterSystem
from systems.expedition.rules.food import CampSystem, HungerSystem
from systems.expedition.rules.legs import BeaconSystem, LegSystem
from systems.expedition.rules.planting import PlantingSystem
from systems.expedition.rules.queries import StoresSystem, TokenSystem, landmark_hexes
from systems.expedition.rules.run import ChronicleSystem, EndingSystem, StartSystem
from systems.expedition.rules.seeds import fire_rules
from systems.expedition.rules.spawning import SpawnSystem
from systems.expedition.rules.stats import SKILL_MODIFIERS
from systems.expedition.rules.veins import BlightSystem, blighted_state
from systems.expedition.rules.walking import MovementSystem
from systems.expedition.view import view_plugin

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
    "class": entries.ClassRule,
    "item": entries.ItemRule,
    "monster": entries.MonsterRule,
    "seed": entries.SeedRule,
    "rite": entries.RiteRule,
    "boon": entries.BoonRule,
    "event": entries.EventRule,
    "hint": entries.HintRule,
}


# What happens when a day ends. Monsters come first, on just the ground that the forecast saw.
# A beacon that is lost counts before hunger, and hunger before the Blight's burn.
STAGES = ("monsters", "blight", "hunger", "exposure", "lairs")
# Each system, with those that must have run before it in a frame. No other order changes play.
SYSTEMS: dict[type[esper.Processor], tuple[str, ...]] = {
    StartSystem: (),
    DaySystem: (),
    MovementSystem: ("SpawnSystem",),
    TokenSystem: (),
    CampSystem: (),
    HungerSystem: (),
    PlantingSystem: (),
    BlightSystem: (),
    LegSystem: ("HealthSystem",),
    BeaconSystem: ("BlightSystem", "HealthSystem", "EffectSystem", "TokenSystem", "MovementSystem"),
    BoonSystem: (),
    SiteSystem: ("EffectSystem", "BlightSystem", "AftermathSystem"),
    ChoiceSystem: (),
    FightSystem: (),
    SpawnSystem: ("EffectSystem",),
    MonsterSystem: (),
    StoresSystem: ("EffectSystem",),
    EndingSystem: ("BlightSystem", "BeaconSystem", "SiteSystem", "StageSystem"),
    ChronicleSystem: ("EndingSystem",),
}
MODIFIERS: dict[str, Callable[[int, HexPos, float], float]] = {
    "sight": stats.with_view,
    "movement": stats.with_boldness,
    "most_health": stats.with_level,
    "aim": stats.with_aim,
    "footing": stats.with_footing,
    **{name: partial(stats.with_ground, key) for name, key in stats.GROUND_STATS.items()},
}


def build(app: App) -> None:
    app.require_plugins("actors", "land")
    app.declare(events, run_state)
    for name, table in TABLES.items():
        app.add_table(name, table)
    for name, entry in ENTRIES.items():
        app.add_entries(name, entry)
    for effect in EFFECTS:
        app.add_effect(effect)
    app.derive_rules(day_and_night)
    app.derive_rules(fire_rules)
    app.derive_rules(blighted_state)
    app.add_keys("condition", entries.ConditionKeys)
    app.add_keys("site", entries.SiteKeys)
    app.add_keys("editor", entries.EditorKeys)
    app.add_mark("beacon", "Click where they stand, in order.", lambda: rules().table(entries.EditorKeys).beacon_prop)
    upgrade_steps.build(app)
    view_plugin.build(app)
    if app.mode in ("expedition", "title"):
        app.set_turn_word("day")
    if app.mode != "expedition":
        return
    # A monster that could slip out of view would make the forecast a guess.
    app.add_resource(Fog(stays_lifted=True))
    app.add_resource(run_state.Chronicle())
    for stage in STAGES:
        app.add_stage(stage, before="rest")
    app.keep_open(landmark_hexes)
    for name, modifier in (*MODIFIERS.items(), *SKILL_MODIFIERS.items()):
        app.adjust_stat(name, modifier)
    for system, earlier in SYSTEMS.items():
        app.add_system(system(), after=("SightSystem", *earlier))
    # It tells of a move, and marks who made it, before the move's effects happen.
    app.add_system(AftermathSystem(), after="SightSystem", before="EffectSystem")
    app.add_system(LostSiteSystem(), "generation")
    bots.build(app)
