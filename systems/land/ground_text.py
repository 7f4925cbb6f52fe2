"""Tells the player what the ground or a condition has done, in a game that has no way of its own to do that."""

import esper

from components import FloatingText, HexPos
from components.actors import EffectsReported
from systems import inbox
from systems.core.telling import float_text


class GroundTextSystem(esper.Processor):
    """Reads EffectsReported. Writes floating text."""

    def process(self, dt: float) -> None:
        for report in inbox(EffectsReported):
            pos = esper.try_component(report.entity, HexPos) if esper.entity_exists(report.entity) else None
            if pos:
                float_text(FloatingText(pos, report.text))
