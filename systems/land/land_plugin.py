from systems import App
from systems.actors import PushEffect, RetreatEffect
from systems.land import land_view
from systems.land.changes_page import changes_page
from systems.land.ground_system import GroundSystem, GroundTextSystem, StrandingSystem
from systems.land.land_effects import LandEffect
from systems.land.land_system import LandSystem


def build(app: App) -> None:
    # The ground changes under the target before a push or a retreat takes the target away.
    for effect in (LandEffect, PushEffect, RetreatEffect):
        app.add_effect(effect)
    # The land changes last, so that all else in a turn happens on the ground that the player saw.
    app.add_stage("land")
    app.add_system(LandSystem(), after=("EffectSystem", "ConditionSystem"))
    if app.has_window and app.mode != "title":
        app.add_tooltip(land_view.tooltip)
    app.add_plugin("ground effects", _act_on_actors)
    app.add_plugin("changes", _show_changes)


def _act_on_actors(app: App) -> None:
    app.require_plugins("land", "actors")
    app.add_system(GroundSystem(), after="LandSystem")
    app.add_system(StrandingSystem(), after="GroundSystem")
    if app.has_window and app.mode != "title":
        app.add_system(GroundTextSystem(), "render", before="FloatingTextSystem")


def _show_changes(app: App) -> None:
    app.require_plugins("land")
    if app.mode != "title":
        app.bind_key("coming changes", "N", "Show or hide the land's next changes")
        app.bind_key("changes", "J", "How the land changes")
    if app.has_window and app.mode != "title":
        app.add_overlay(land_view.coming_change_dots)
        app.add_page("changes", changes_page)
