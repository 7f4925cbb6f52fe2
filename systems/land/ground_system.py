"""What ground does to those on it."""

import esper

from components import Health, HexPos
from components.actors import ApplyEffects, GroundActed, Moved, Mover
from components.messages import TracesChanged
from systems import emit, inbox, rules, stream, tile_at
from systems.actors import StepCost, actors_at, describe, in_stage, move_to, position_of
from systems.core.tiles import cell_at

_FURTHEST_RESCUE = 60


class GroundSystem(esper.Processor):
    """Reads Moved and the stage "rest". Writes ApplyEffects and GroundActed."""

    def process(self, dt: float) -> None:
        for moved in inbox(Moved):
            if moved.came_from is not None and esper.entity_exists(moved.entity):
                _act(moved.entity, moved.pos, "on_enter")
        if in_stage("rest"):
            actors = {entity for kind in (Mover, Health) for entity, _ in esper.get_components(HexPos, kind)}
            for entity in sorted(actors):
                _act(entity, position_of(entity), "on_rest")


class StrandingSystem(esper.Processor):
    """Reads TracesChanged, which every change of the land brings. Moves whoever can no longer stand where it is."""

    def process(self, dt: float) -> None:
        if not (inbox(TracesChanged) and esper.get_component(Mover)):
            return
        changed = {pos for event in inbox(TracesChanged) for pos in event.hexes}
        for entity, (pos, _) in sorted(esper.get_components(HexPos, Mover)):
            if pos in changed and (cost := StepCost.of(entity))(pos) is None:
                taken = actors_at()
                nearby = (near for distance in range(1, _FURTHEST_RESCUE) for near in pos.ring(distance))
                refuges = (near for near in nearby if tile_at(near) and near not in taken and cost(near))
                if refuge := next(refuges, None):
                    move_to(entity, refuge)


def _act(entity: int, pos: HexPos, key: str) -> None:
    cell = cell_at(pos)
    for cause, effects in cell.effects(rules(), key):
        if effects.chance >= 1 or stream("ground").random() < effects.chance:
            emit(ApplyEffects(effects, entity, cause))
            name = (rules().terrain if cause == cell.terrain else rules().state).name_of(cause)
            emit(GroundActed(entity, effects.text or f"{name}: {', '.join(describe(effects))}."))
