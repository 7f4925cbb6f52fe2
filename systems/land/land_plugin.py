from systems import App
from systems.actors import PushEffect, RetreatEffect
from systems.land import birth_pass, land_view, road_pass
from systems.land.changes_page import changes_page
from systems.land.ground_system import GroundSystem, StrandingSystem
from systems.land.ground_text import GroundTextSystem
from systems.land.land_effects import LandEffect
from systems.land.land_system import LandSystem


def build(app: App) -> None:
    app.add_pass("changes", birth_pass.change_at_birth, birth_pass.reach, before="sites")
    app.add_pass("roads", road_pass.lay_roads, road_pass.reach)
    # The ground changes under the target before a push or a retreat takes the target away.
    for effect in (LandEffect, PushEffect, RetreatEffect):
        app.add_effect(effect)
    # The land changes last, so that all else in a turn happens on the ground that the player saw.
    app.add_stage("land")
    for system in (LandSystem, GroundSystem, StrandingSystem):
        app.add_system(system(), after=("EffectSystem", "ConditionSystem"))
    if app.has_window and app.mode != "title":
        app.add_tooltip(land_view.tooltip)
        app.add_system(GroundTextSystem(), "render", before="FloatingTextSystem")
    app.add_plugin("changes", _show_changes)


def _show_changes(app: App) -> None:
    if app.mode != "title":
        app.bind_key("coming changes", "N", "Show or hide the land's next changes")
        app.bind_key("changes", "J", "How the land changes")
    if app.has_window and app.mode != "title":
        app.add_overlay(land_view.ComingChanges().shapes)
        app.add_page("changes", changes_page)
