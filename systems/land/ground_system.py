"""What ground does to those on it."""

import esper

from components import FloatingText, Health, HexPos
from components.actors import EffectsReported, Moved, Mover
from components.messages import TracesChanged
from systems import emit, float_text, in_stage, inbox, rules, tile_at
from systems.actors import can_enter, move_to, position_of
from systems.actors.effects import roll_effects
from systems.actors.movement import nearest_free_hex
from systems.terrain.queries import cell_at


class GroundSystem(esper.Processor):
    """Reads Moved and the stage "rest". Writes ApplyEffects and EffectsReported."""

    def process(self, dt: float) -> None:
        for moved in inbox(Moved):
            if moved.came_from is not None and esper.entity_exists(moved.entity):
                _act(moved.entity, moved.pos, "on_enter")
        if in_stage("rest"):
            actors = {entity for kind in (Mover, Health) for entity, _ in esper.get_components(HexPos, kind)}
            for entity in sorted(actors):
                _act(entity, position_of(entity), "on_rest")


class StrandingSystem(esper.Processor):
    """Reads TracesChanged, which every change brings. Moves whoever can no longer stand, and writes EffectsReported."""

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
    """Reads EffectsReported. Writes floating text, for a game that has no way of its own to tell the player."""

    def process(self, dt: float) -> None:
        for report in inbox(EffectsReported):
            pos = esper.try_component(report.entity, HexPos) if esper.entity_exists(report.entity) else None
            if pos:
                float_text(FloatingText(pos, report.text))


def _act(entity: int, pos: HexPos, key: str) -> None:
    cell = cell_at(pos)
    for cause, effects in cell.effects(rules(), key):
        roll_effects(
            entity, effects, cause, (rules().terrain if cause == cell.terrain else rules().state).name_of(cause)
        )
