"""The plugins "land", "changes" and "ground effects", with the systems that change the land and let it affect actors.

Tiles change by the `[change.ID]` rules at the end of each turn, and at once through `LandEffect`.
"""

from collections.abc import Iterable

import esper
import numpy as np
from pydantic import Field

from components import FloatingText, Health, HexPos, KnownLand, LandChanged, Notice, TileGrown, Turn
from components.actors import Effect, EffectsReported, Foreseen, Hit, Moved, Mover
from components.cell import Cell
from components.features import Changed
from components.messages import TracesChanged
from components.rules import ChangeRule
from components.rules.land_rules import Outcome, StateId
from systems import (
    App,
    emit,
    float_text,
    has_resource,
    in_stage,
    inbox,
    is_known,
    read_land,
    resource,
    rules,
    set_terrains,
    tile_at,
)
from systems.actors import PushEffect, RetreatEffect, can_enter, move_to, position_of
from systems.actors.effects import roll_effects
from systems.actors.movement import nearest_free_hex
from systems.core.fog import all_fogs
from systems.land.land_view import coming_change_dots, land_tooltip
from systems.land.rules_page import changes_page, first_outcome
from systems.terrain.cell_grid import group_by_block
from systems.terrain.changes import ChangeBatch, active_change_rules, apply_change, evaluate_change, resolve_conflicts
from systems.terrain.land import coordinate_arrays
from systems.terrain.tile_access import becomes_impassable, cell_at, set_cells, set_traces, traces_for_cell
from systems.terrain.tile_grid import coming_changes, protected_hexes, read_land_with


def build(app: App) -> None:
    # Effects apply in the order in which they are added here. A combat move therefore changes the ground under its
    # target first, and only then pushes the target or makes it retreat.
    for effect in (LandEffect, PushEffect, RetreatEffect):
        app.add_effect(effect)
    # The land changes in the last stage of a turn's end, so that the earlier stages use the ground that the player saw.
    app.add_stage("land")
    app.add_system(LandSystem(), after=("EffectSystem", "ConditionSystem"))
    if app.has_window and app.mode != "title":
        app.add_tooltip(land_tooltip, in_fog=True)
    app.add_plugin("ground effects", _build_ground_effects)
    app.add_plugin("changes", _build_change_previews)


def _build_ground_effects(app: App) -> None:
    """Builds the plugin "ground effects", through which terrain and tile states affect the actors who stand on them."""
    app.require_plugins("land", "actors")
    app.add_system(GroundSystem(), after="LandSystem", before="CountdownSystem")
    app.add_system(StrandingSystem(), after="GroundSystem")
    if app.has_window and app.mode != "title":
        app.add_system(GroundTextSystem(), "render", before="FloatingTextSystem")


def _build_change_previews(app: App) -> None:
    """Builds the plugin "changes": dots on the tiles that will change, and a menu page of the `[change]` rules."""
    app.require_plugins("land")
    if app.mode == "title":
        return
    app.bind_key("coming changes", "N", "Show or hide the land's next changes")
    app.bind_key("changes", "J", "How the land changes")
    if app.has_window:
        app.add_overlay(coming_change_dots)
        app.add_page("changes", changes_page)


class LandSystem(esper.Processor):
    """Applies the `[change]` rules to the tiles when a turn ends, and emits `LandChanged` for each rule that fires.

    It acts in the stage "land". It also reads `TileGrown`, so that a new tile catches up with the changes of the
    current `[period]`. A tile that appears in winter, for example, gets its snow at once.
    """

    def process(self, dt: float) -> None:
        # No command or event has arrived in this frame, so there is nothing to do.
        if not inbox(object):
            return
        turn = resource(Turn).number
        if in_stage("land"):
            batches = coming_changes()
            _write_to_tiles(batches, turn)
            for batch in batches:
                # A batch whose `rule` is "" holds the hexes on which a temporary change has run out. That is not
                # announced.
                if batch.rule:
                    _announce_change(batch)
        grown = [event.pos for event in inbox(TileGrown)]
        if grown:
            _write_to_tiles(_missed_seasonal_changes(grown, turn - 1), turn - 1)


def _announce_change(batch: ChangeBatch) -> None:
    """Emits `LandChanged` for one `[change]` rule, and shows the rule's `text` to those who may learn of it."""
    hexes = tuple(batch.hexes)
    emit(LandChanged(batch.rule, hexes))
    text = rules().change[batch.rule].text
    if not text:
        return
    faction_fogs = [fog for fog in all_fogs() if fog.faction is not None]
    if not faction_fogs and any(map(is_known, hexes)):
        emit(Notice(text))
    for fog in faction_fogs:
        if has_resource(KnownLand) or not fog.in_view.isdisjoint(hexes):
            emit(Notice(text, faction=fog.faction))


def _missed_seasonal_changes(new_hexes: list[HexPos], last_turn: int) -> list[ChangeBatch]:
    """Returns the seasonal changes, such as snow, that new tiles missed because they did not exist in `last_turn`.

    A `[change]` rule counts as seasonal if its `lasts` names a `[period]`.
    """
    rule_ids = [name for name, rule in active_change_rules(rules(), last_turn).items() if isinstance(rule.lasts, str)]
    if last_turn == 0 or not rule_ids:
        return []
    margin = max(rules().change[rule_id].reach for rule_id in rule_ids)
    qs, rs = coordinate_arrays(new_hexes)
    batches = []
    for _, indices in group_by_block(qs, rs):
        land = read_land([new_hexes[index] for index in indices], margin)
        is_new = np.zeros(land.shape, bool)
        is_new[qs[indices] - land.corner.q, rs[indices] - land.corner.r] = True
        is_new &= land.tiles
        candidates = [evaluate_change(rule_id, land, is_new, last_turn, protected_hexes()) for rule_id in rule_ids]
        batches += resolve_conflicts(candidates)
    return batches


def _write_to_tiles(batches: Iterable[ChangeBatch], turn: int) -> None:
    """Applies computed terrain changes to the tile entities, and records on each which rule changed it and when."""
    traces: dict[HexPos, tuple[object, ...]] = {}
    for batch in batches:
        for cell, hexes in batch.by_cell():
            # A temporary change, such as a flood, starts and ends with `by_growth=True`. The map editor then still
            # treats the tile as generated and not as painted, so it can regrow the tile when the rules change.
            is_timeout = not batch.rule
            temporary = {pos for pos in hexes if cell.reverts or (is_timeout and cell_at(pos).reverts)}
            set_terrains([pos for pos in hexes if pos in temporary], cell.terrain, by_growth=True)
            set_terrains([pos for pos in hexes if pos not in temporary], cell.terrain)
            traces |= dict.fromkeys(hexes, (*traces_for_cell(cell), Changed(batch.rule, turn)))
    set_traces(traces)


class LandEffect(Effect):
    """The effect behind the TOML keys `to`, `set` and `clear`. It changes the hex on which its target stands.

    Unlike a `[change.ID]` rule, this effect acts at once and not at the end of the turn. It never makes a passable hex
    impassable. For example, `LandEffect(set="burning").apply(entity)` sets fire to the hex under an entity.
    """

    to: Outcome | None = Field(
        None,
        description="The terrain that the target's hex turns into, written like the `to` of a `[change]` rule. "
        "Nothing happens if that would make the hex impassable.",
    )
    set: StateId | None = Field(None, description="A tile state, such as burning, to add to the target's hex.")
    clear: StateId | None = Field(None, description="A tile state, such as burning, to remove from the target's hex.")

    def apply(self, target: int) -> None:
        """Changes the hex under the entity `target`."""
        pos = position_of(target)
        new_cell = self.outcome(pos, cell_at(pos))
        if new_cell:
            set_cells({pos: new_cell})

    def foresee(self, hit: Hit, turn_worth: float) -> Foreseen:
        """Returns a preview that says how the target's hex would change. Its text is empty if nothing would change."""
        pos = hit.pos or position_of(hit.target)
        new_cell = self.outcome(pos, cell_at(pos))
        if new_cell is None:
            return Foreseen("")
        resolved = self.model_copy(update={"to": new_cell.terrain}) if self.to else self
        return Foreseen(resolved.describe())

    def in_vain(self, target: int) -> str | None:
        """Returns a message for the player if the effect would not change the hex under `target`, and else None."""
        pos = position_of(target)
        return None if self.outcome(pos, cell_at(pos)) else "That would not change the ground."

    def describe(self) -> str:
        """Returns the effect in words, such as "the ground turns swamp"."""
        phrases = []
        if self.to:
            phrases.append(f"the ground turns {first_outcome(self.to)}")
        if self.set:
            phrases.append(f"{rules().state.name_of(self.set).lower()} on the hex")
        if self.clear:
            phrases.append(f"{rules().state.name_of(self.clear).lower()} is gone")
        return ", ".join(phrases)

    def outcome(self, pos: HexPos, cell: Cell) -> Cell | None:
        """Returns the `Cell` that this effect would turn `cell` into on the hex `pos`. The game is not changed.

        Returns None if the cell would stay the same, would become impassable, or has no tile yet. A protected hex, such
        as the player's start, keeps its terrain, and only gains or loses the tile state.
        """
        terrain = None if pos in protected_hexes() else self.to
        rule = ChangeRule.model_construct(to=terrain, set=self.set, clear=self.clear)
        land = read_land_with(pos, 0, {pos: cell})
        # Act as if the change came at the end of the previous turn, so that a state's `lasts` includes this turn.
        last_turn = resource(Turn).number - 1
        (code,) = apply_change(land.cell_palette, rule, land.codes[0], lambda field: land.climate[field][0], last_turn)
        new_cell: Cell = land.cell_palette.cells[code]
        if not cell.grown or new_cell == cell or becomes_impassable(cell, new_cell):
            return None
        return new_cell


class GroundSystem(esper.Processor):
    """Applies the effects of terrain and tile states, such as burning ground, to the actors on them.

    A hex's `on_enter` effects apply to an actor who has `Moved` there, and its `on_rest` effects apply in the stage
    "rest" at the end of a turn. The system emits `ApplyEffects` and `EffectsReported`.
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
    """Applies the effects of a hex's terrain and tile states to an entity. `trigger` is "on_enter" or "on_rest"."""
    cell = cell_at(pos)
    for cause_id, effects in cell.effects(rules(), trigger):
        table = rules().terrain if cause_id == cell.terrain else rules().state
        roll_effects(entity, effects, cause_id, table.name_of(cause_id))


class StrandingSystem(esper.Processor):
    """Moves an actor to the nearest free hex when the hex under the actor has become impassable, as in a flood.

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
