"""Lists all that the expedition adds to the window: keys, input and drawing systems, overlays, panels and pages."""

from components import END_PAGE
from components.expedition import Camp, EndDay
from components.expedition.view_state import Aim, Epilogue, HintState, NewRunForm, RollReveal
from systems import App
from systems.expedition.view.aim import SEED_KEYS, AimSystem, DisarmSystem, command_for_click
from systems.expedition.view.cards import RevealSystem, boon_panel, encounter_panel, frozen_during_rolls
from systems.expedition.view.end_screen import EpilogueSystem, end_page, epilogue_shapes
from systems.expedition.view.feedback import CueSystem, PopupSystem, light_shapes
from systems.expedition.view.framing import FramingSystem
from systems.expedition.view.hand import hand_panel
from systems.expedition.view.hints import HintSystem, hint_panel, hint_shapes
from systems.expedition.view.hud import chronicle_panel, party_panel
from systems.expedition.view.new_run import DraftSystem, new_run_page
from systems.expedition.view.preview import PreviewSystem
from systems.expedition.view.race import RaceSystem
from systems.expedition.view.results import figure_shapes, preview_shapes
from systems.expedition.view.tooltips import tile_details, tile_summary

# The number keys from 1 to this number choose an option on the panel of an encounter or of a choice of boons.
_OPTION_KEYS = 7


def build(app: App) -> None:
    """Binds the keys and, if there is a window, adds the input and drawing systems, overlays, panels and menu pages."""
    # The keys of the encounter panel are bound in every mode, so that every mode knows that they work only on a panel
    # and may share a key with an action on the map. Otherwise, giving one of those keys to an editor action would
    # unbind it from the encounter panel.
    for number in range(1, _OPTION_KEYS + 1):
        app.bind_panel_key(f"option {number}", str(number), f"Encounter: option {number}")
    app.bind_panel_key("spend focus", "F", "Encounter: spend Focus")
    if app.has_window:
        app.add_resource(NewRunForm(), saved=False)
        app.add_system(DraftSystem(), "picking", after="MenuSystem")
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
    app.bind_key("rotate", "R", "Rotate the seed's shape")
    app.bind_key("next move", "Tab", "Choose a hero's move")
    app.bind_key("all strike", "E", "Have all strike")
    app.bind_key("put down", "RightClick", "Put down what is armed")
    app.bind_key("close-up", "V", "Close-up, or the whole leg")
    app.bind_key("dismiss", "H", "Dismiss a hint")
    app.bind_key("camp", "C", "Survival: camp for a day", command=Camp())
    app.bind_key("bid focus", "B", "Survival: spend Focus on a move")


def _add_displays(app: App) -> None:
    """Adds all that a run shows in the window: the heads-up display, the previews, the cards and the end screen."""
    # A notice already reports what the ground does to the party, so floating text would repeat it.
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
    for overlay in (race.shapes, preview_shapes, figure_shapes, hint_shapes, epilogue_shapes, light_shapes):
        app.add_overlay(overlay)
    for panel in (
        frozen_during_rolls(party_panel),
        hint_panel,
        frozen_during_rolls(chronicle_panel),
        hand_panel,
        boon_panel,
        encounter_panel,
    ):
        app.add_panel(panel)
    app.add_page(END_PAGE, end_page)
    app.add_tooltip(tile_details)
    app.summarize_tooltip(tile_summary)
