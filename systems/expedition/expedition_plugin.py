"""The expedition's plugin, which lists all that the expedition adds to a game: rules, systems, keys and panels."""

import esper

from components import END_PAGE, Fog, Table
from components.expedition import Camp, EndDay, entries, events, run_state, tables
from components.expedition.view_state import Aim, Epilogue, HintState, NewRunForm, RollReveal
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
from systems.expedition.rules.beacons import BeaconSystem, BoonSystem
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
from systems.expedition.rules.fights import AftermathSystem, FightSystem, MonsterSystem
from systems.expedition.rules.legs import LegSystem
from systems.expedition.rules.queries import landmark_hexes
from systems.expedition.rules.run import (
    CampSystem,
    ChronicleSystem,
    DaySystem,
    EndingSystem,
    HungerSystem,
    StartSystem,
    derive_day_periods,
)
from systems.expedition.rules.seeds import PlantingSystem, RandomSeedEffect, SeedEffect, derive_planting_rules
from systems.expedition.rules.spawning import SpawnSystem
from systems.expedition.rules.stats import STAT_MODIFIERS
from systems.expedition.rules.veins import BlightSystem, derive_blighted_state
from systems.expedition.rules.walking import FocusSystem, MovementSystem, PartyMarkerSystem
from systems.expedition.view.aim import SEED_KEYS, AimSystem, DisarmSystem, command_for_click
from systems.expedition.view.cards import RevealSystem, boon_panel, encounter_panel, frozen_during_rolls
from systems.expedition.view.feedback import CueSystem, HintSystem, PopupSystem, hint_panel, light_shapes, tile_tooltip
from systems.expedition.view.framing import FramingSystem
from systems.expedition.view.hud import chronicle_panel, day_panel, hand_panel, party_panel, refusal_panel
from systems.expedition.view.pages import DraftSystem, EpilogueSystem, end_page, epilogue_shapes, new_run_page
from systems.expedition.view.preview import PreviewSystem, preview_shapes
from systems.expedition.view.race import RaceSystem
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
    "class": entries.ClassRule,
    "item": entries.ItemRule,
    "monster": entries.MonsterRule,
    "seed": entries.SeedRule,
    "rite": entries.RiteRule,
    "boon": entries.BoonRule,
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
    SiteSystem: ("EffectSystem", "BlightSystem", "AftermathSystem"),
    ChoiceSystem: (),
    FightSystem: (),
    SpawnSystem: ("EffectSystem",),
    MonsterSystem: (),
    FocusSystem: ("EffectSystem",),
    EndingSystem: ("BlightSystem", "BeaconSystem", "SiteSystem", "StageSystem"),
    ChronicleSystem: ("EndingSystem",),
}
# The number keys from 1 to this number choose an option on the panel of an encounter or of a choice of boons.
_OPTION_KEYS = 7


def build(app: App) -> None:
    """Adds the expedition's rule tables in every mode, and its systems only in the mode "expedition".

    The tables are always added so that a mod which uses them also loads in other modes, such as the editor.
    """
    app.require_plugins("actors", "land")
    app.declare(events, run_state)
    _add_rules(app)
    app.add_mark("beacon", "Click where they stand, in order.", lambda: rules().table(entries.EditorKeys).beacon_prop)
    upgrade_steps.build(app)
    _add_view(app)
    if app.mode in ("expedition", "title"):
        app.set_turn_word("day")
    if app.mode == "expedition":
        _add_systems(app)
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
    app.add_keys("condition", entries.ConditionKeys)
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


def _add_view(app: App) -> None:
    """Binds the keys and, if there is a window, adds the input and drawing systems, overlays, panels and menu pages."""
    # The keys of the encounter panel are bound in every mode, so that every mode knows that they work only on a panel
    # and may share a key with an action on the map. Otherwise, giving one of those keys to an editor action would
    # unbind it from the encounter panel.
    for number in range(1, _OPTION_KEYS + 1):
        app.bind_panel_key(f"option {number}", str(number), f"Encounter: option {number}")
    app.bind_panel_key("spend focus", "F", "Encounter: spend Focus")
    if app.has_window:
        app.add_resource(NewRunForm(), saved=False)
        app.add_system(DraftSystem(), "picking")
        app.add_page("new run", new_run_page, sets_up="expedition")
    if app.mode == "expedition":
        _bind_keys(app)
        if app.has_window:
            _add_displays(app)


def _bind_keys(app: App) -> None:
    app.bind_key("walk", "Click Enter", "Walk, plant or strike there", on_tile=command_for_click, anywhere=True)
    app.bind_key("end day", "Space", "End the day", command=EndDay())
    app.bind_key("plant", "P", "Take up the next seed")
    for number, name in enumerate(SEED_KEYS, 1):
        app.bind_key(name, str(number), f"Take up seed {number}")
    app.bind_key("rotate", "R", "Turn the seed's shape")
    app.bind_key("next move", "Tab", "Choose a hero's move")
    app.bind_key("all strike", "E", "Have all strike")
    app.bind_key("put down", "RightClick", "Put down what is armed")
    app.bind_key("dismiss", "H", "Dismiss a hint")
    app.bind_key("camp", "C", "Survival: camp for a day", command=Camp())
    app.bind_key("bid focus", "B", "Survival: spend Focus on a move")


def _add_displays(app: App) -> None:
    """Adds all that a run shows in the window: the heads-up display, the previews, the cards and the end screen."""
    # The message log already reports what the ground does to the party, so floating text would repeat it.
    app.remove_system("GroundTextSystem")
    # All the land between the party and the next beacon fits in the window, and the minimap would cover part of it.
    app.remove_plugin("minimap")
    for state in (Aim(), RollReveal(), HintState(), Epilogue()):
        app.add_resource(state, saved=False)
    app.add_system(AimSystem(), "picking", before=("MenuSystem", "PickingSystem"))
    race = RaceSystem()
    for system in (
        DisarmSystem(),
        CueSystem(),
        RevealSystem(),
        PreviewSystem(),
        race,
        PopupSystem(),
        HintSystem(),
        EpilogueSystem(),
        FramingSystem(),
    ):
        app.add_system(system, "render", before=("RenderSystem", "AnimationSystem"))
    for overlay in (race.shapes, preview_shapes, epilogue_shapes, light_shapes):
        app.add_overlay(overlay)
    for panel in (
        frozen_during_rolls(party_panel),
        day_panel,
        hint_panel,
        race.panel,
        frozen_during_rolls(chronicle_panel),
        refusal_panel,
        hand_panel,
        boon_panel,
        encounter_panel,
    ):
        app.add_panel(panel)
    app.add_page(END_PAGE, end_page)
    app.add_tooltip(tile_tooltip)
