"""The plugins "land", "changes" and "ground effects", and the systems through which the ground affects actors."""

import esper

from components import FloatingText, Health, HexPos
from components.actors import EffectsReported, Moved, Mover
from components.messages import TracesChanged
from systems import App, emit, float_text, in_stage, inbox, rules, tile_at
from systems.actors import PushEffect, RetreatEffect, can_enter, move_to, position_of
from systems.actors.effects import roll_effects
from systems.actors.movement import nearest_free_hex
from systems.land.land_system import LandEffect, LandSystem
from systems.land.land_view import changes_page, coming_change_dots, land_tooltip
from systems.terrain.queries import cell_at


def build(app: App) -> None:
    # Effects apply in this order, so the ground under a target changes before a push or a retreat moves the target.
    for effect in (LandEffect, PushEffect, RetreatEffect):
        app.add_effect(effect)
    # The land changes last in a turn, so that everything else happens on the ground that the player saw.
    app.add_stage("land")
    app.add_system(LandSystem(), after=("EffectSystem", "ConditionSystem"))
    if app.has_window and app.mode != "title":
        app.add_tooltip(land_tooltip)
    app.add_plugin("ground effects", _build_ground_effects)
    app.add_plugin("changes", _build_change_previews)


def _build_ground_effects(app: App) -> None:
    app.require_plugins("land", "actors")
    app.add_system(GroundSystem(), after="LandSystem")
    app.add_system(StrandingSystem(), after="GroundSystem")
    if app.has_window and app.mode != "title":
        app.add_system(GroundTextSystem(), "render", before="FloatingTextSystem")


def _build_change_previews(app: App) -> None:
    app.require_plugins("land")
    if app.mode == "title":
        return
    app.bind_key("coming changes", "N", "Show or hide the land's next changes")
    app.bind_key("changes", "J", "How the land changes")
    if app.has_window:
        app.add_overlay(coming_change_dots)
        app.add_page("changes", changes_page)


class GroundSystem(esper.Processor):
    """Applies a hex's `on_enter` effects to an actor who has `Moved` there, and its `on_rest` in the stage "rest".

    It emits `ApplyEffects` and `EffectsReported`.
    """

    def process(self, dt: float) -> None:
        for moved in inbox(Moved):
            if moved.came_from is not None and esper.entity_exists(moved.entity):
                _apply_ground_effects(moved.entity, moved.pos, "on_enter")
        if in_stage("rest"):
            actors = {entity for kind in (Mover, Health) for entity, _ in esper.get_components(HexPos, kind)}
            for entity in sorted(actors):
                _apply_ground_effects(entity, position_of(entity), "on_rest")


def _apply_ground_effects(entity: int, pos: HexPos, trigger: str) -> None:
    """Applies the effects that a hex's terrain and states have under the key `trigger`."""
    cell = cell_at(pos)
    for cause_id, effects in cell.effects(rules(), trigger):
        table = rules().terrain if cause_id == cell.terrain else rules().state
        roll_effects(entity, effects, cause_id, table.name_of(cause_id))


class StrandingSystem(esper.Processor):
    """Moves an actor to the nearest free hex when a change has made its own hex impassable.

    It reads `TracesChanged`, which every change to the land emits, and tells the player with `EffectsReported`.
    """

    def process(self, dt: float) -> None:
        if not (inbox(TracesChanged) and esper.get_component(Mover)):
            return
        changed = {pos for event in inbox(TracesChanged) for pos in event.hexes}
        for entity, (pos, _) in sorted(esper.get_components(HexPos, Mover)):
            if pos not in changed or can_enter(entity, pos, taken=()):
                continue
            refuge = nearest_free_hex(entity, pos, tile_at)
            if refuge:
                move_to(entity, refuge)
                emit(EffectsReported(entity, "The ground gives way, and you scramble to safety."))


class GroundTextSystem(esper.Processor):
    """Shows each `EffectsReported` as floating text. A game that reports effects in its own way removes this system."""

    def process(self, dt: float) -> None:
        for report in inbox(EffectsReported):
            pos = esper.try_component(report.entity, HexPos) if esper.entity_exists(report.entity) else None
            if pos:
                float_text(FloatingText(pos, report.text))
