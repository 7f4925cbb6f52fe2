"""The expedition's keys, panels and overlays. All of it is plain data, and none of it changes play."""

from components.expedition import Camp, EatSeeds, EndDay, Hurry, KeepVigil
from components.expedition.run_view import Advice, Aim, Draft, Epilogue, Preview, Reveal
from components.ui.menu import END_PAGE
from systems import App
from systems.expedition.view import (
    aim,
    boon_cards,
    compass,
    encounter,
    end_screen,
    ghost,
    hand_panel,
    hero_moves,
    hints,
    hud,
    new_run,
    route,
    tonight,
    warnings,
)
from systems.expedition.view.cues import CueSystem, lights
from systems.expedition.view.framing import FramingSystem
from systems.expedition.view.popups import PopupSystem
from systems.expedition.view.reveal import RevealSystem, held_back
from systems.expedition.view.tile_facts import tooltip


def build(app: App) -> None:
    # These are bound in every mode, so that a key chosen in the editor is known to be no rival of theirs.
    for number in range(1, 8):
        app.bindings.add_panel_key(f"option {number}", str(number), f"Encounter: option {number}")
    app.bindings.add_panel_key("spend focus", "F", "Encounter: spend Focus")
    if app.has_window:
        app.add_resource(Draft(), saved=False)
        app.add_system(new_run.DraftSystem(), "picking")
        app.add_page("new run", new_run.page, sets_up="expedition")
    if app.mode != "expedition":
        return
    app.bind_key("walk", "Click Enter", "Walk there", on_tile=aim.click, anywhere=True)
    app.bind_key("end day", "Space", "End the day", command=EndDay())
    app.bind_key("hurry", "G", "Hurry: a step for a Focus", command=Hurry())
    app.bind_key("camp", "C", "Camp for a day", command=Camp())
    app.bind_key("vigil", "V", "Keep vigil on a beacon", command=KeepVigil())
    app.bind_key("burn", "B", "Set a wood alight")
    app.bind_key("plant", "P", "Take up the next seed, or plant it")
    for number, name in enumerate(aim.SEED_KEYS, 1):
        app.bind_key(name, str(number), f"Take up seed {number}")
    for name, key in zip(aim.OFFER_KEYS, "789", strict=True):
        app.bind_key(name, key, f"Take offer {name[-1]}")
    app.bind_key("eat seeds", "0", "Eat the seeds on offer", command=EatSeeds())
    app.bind_key("next move", "Tab", "Choose a hero's move")
    app.bind_key("all strike", "E", "Have all strike")
    app.bind_key("bid focus", "R", "Spend Focus on the next roll")
    app.bind_key("put down", "RightClick", "Put down what is armed")
    app.bind_key("dismiss", "H", "Dismiss a hint")
    if not app.has_window:
        return
    # The chronicle tells of what the ground does.
    app.remove_system("GroundTextSystem")
    for value in (
        Preview(),
        Aim(),
        ghost.Ghost(),
        hero_moves.MovePreview(),
        tonight.Tonight(),
        Reveal(),
        Advice(),
        Epilogue(),
    ):
        app.add_resource(value, saved=False)
    app.add_system(aim.AimSystem(), "picking", before=("MenuSystem", "PickingSystem"))
    for system in (
        aim.DisarmSystem(),
        # It needs to know what was doomed before this frame's events.
        CueSystem(),
        ghost.GhostSystem(),
        warnings.DoomSystem(),
        route.PreviewSystem(),
        RevealSystem(),
        clocks := compass.CompassSystem(),
        hero_moves.MovePreviewSystem(),
        tonight.TonightSystem(),
        PopupSystem(),
        hints.HintSystem(),
        end_screen.EpilogueSystem(),
        FramingSystem(),
    ):
        app.add_system(system, "render", before=("RenderSystem", "AnimationSystem"))
    for overlay in (
        tonight.shapes,
        warnings.shapes,
        ghost.shapes,
        compass.arrows,
        route.shapes,
        hero_moves.shapes,
        hints.shapes,
        end_screen.shapes,
        lights,
    ):
        app.add_overlay(overlay)
    for panel in (
        held_back(hud.party),
        hud.timeline,
        clocks.alarm,
        hints.panel,
        clocks.panel,
        ghost.panel,
        hero_moves.panel,
        tonight.panel,
        held_back(hud.chronicle),
        hand_panel.offer,
        hand_panel.hand,
        boon_cards.panel,
        encounter.panel,
    ):
        app.add_panel(panel)
    app.add_page(END_PAGE, end_screen.page)
    app.add_tooltip(tooltip)
