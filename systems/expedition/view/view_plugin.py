"""The expedition's keys, panels and overlays. All of it is plain data, and none of it changes play."""

from components import END_PAGE
from components.expedition import Camp, EndDay
from components.expedition.view_state import Aim, Epilogue, HintState, NewRunForm, RollReveal
from systems import App
from systems.expedition.view import aim, boon_cards, encounter, end_screen, hand_panel, hints, hud, new_run, results
from systems.expedition.view.cues import CueSystem, lights
from systems.expedition.view.framing import FramingSystem
from systems.expedition.view.popups import PopupSystem
from systems.expedition.view.preview import PreviewSystem
from systems.expedition.view.race import RaceSystem
from systems.expedition.view.reveal import RevealSystem, held_back
from systems.expedition.view.tile_facts import tooltip


def build(app: App) -> None:
    # These are bound in every mode, so that a key chosen in the editor is known to be no rival of theirs.
    for number in range(1, 8):
        app.bind_panel_key(f"option {number}", str(number), f"Encounter: option {number}")
    app.bind_panel_key("spend focus", "F", "Encounter: spend Focus")
    if app.has_window:
        app.add_resource(NewRunForm(), saved=False)
        app.add_system(new_run.DraftSystem(), "picking")
        app.add_page("new run", new_run.new_run_page, sets_up="expedition")
    if app.mode == "expedition":
        _bind_keys(app)
    if app.mode == "expedition" and app.has_window:
        _add_displays(app)


def _bind_keys(app: App) -> None:
    app.bind_key("walk", "Click Enter", "Walk, plant or strike there", on_tile=aim.click, anywhere=True)
    app.bind_key("end day", "Space", "End the day", command=EndDay())
    app.bind_key("plant", "P", "Take up the next seed")
    for number, name in enumerate(aim.SEED_KEYS, 1):
        app.bind_key(name, str(number), f"Take up seed {number}")
    app.bind_key("rotate", "R", "Turn the seed's shape")
    app.bind_key("next move", "Tab", "Choose a hero's move")
    app.bind_key("all strike", "E", "Have all strike")
    app.bind_key("put down", "RightClick", "Put down what is armed")
    app.bind_key("dismiss", "H", "Dismiss a hint")
    app.bind_key("camp", "C", "Survival: camp for a day", command=Camp())
    app.bind_key("bid focus", "B", "Survival: spend Focus on a move")


def _add_displays(app: App) -> None:
    # The chronicle tells of what the ground does.
    app.remove_system("GroundTextSystem")
    # A whole leg fits in the window, and the minimap would cover part of it.
    app.remove_plugin("minimap")
    for value in (Aim(), RollReveal(), HintState(), Epilogue()):
        app.add_resource(value, saved=False)
    app.add_system(aim.AimSystem(), "picking", before=("MenuSystem", "PickingSystem"))
    race = RaceSystem()
    for system in (
        aim.DisarmSystem(),
        CueSystem(),
        RevealSystem(),
        PreviewSystem(),
        race,
        PopupSystem(),
        hints.HintSystem(),
        end_screen.EpilogueSystem(),
        FramingSystem(),
    ):
        app.add_system(system, "render", before=("RenderSystem", "AnimationSystem"))
    for overlay in (race.shapes, results.preview_shapes, end_screen.shapes, lights):
        app.add_overlay(overlay)
    for panel in (
        held_back(hud.party_panel),
        hud.timeline,
        hints.panel,
        race.panel,
        held_back(hud.chronicle),
        hand_panel.refusal,
        hand_panel.hand,
        boon_cards.panel,
        encounter.encounter_panel,
    ):
        app.add_panel(panel)
    app.add_page(END_PAGE, end_screen.page)
    app.add_tooltip(tooltip)
