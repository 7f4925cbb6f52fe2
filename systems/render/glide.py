"""Carries each marker's picture after its entity, hop by hop."""

import math

import esper

from components import HexPos, Marker
from components.ui.settings import Settings
from components.ui.view_state import Clock, Glides
from systems import resource
from systems.core.mail import Mail

HEXES_PER_SECOND = 5.5
# A marker that has fallen this far behind was hurried on by a click, and jumps.
_FURTHEST_GLIDE = 2.5


class GlideSystem(esper.Processor):
    """Reads entities with a HexPos and a Marker. Writes Glides, and asks beats to wait for them."""

    def process(self, dt: float) -> None:
        glides = resource(Glides)
        before, glides.places = glides.places, {}
        step = HEXES_PER_SECOND * dt
        for entity, (pos, _) in esper.get_components(HexPos, Marker):
            q, r, _ = before.get(entity, (*pos, 0))
            dq, dr = pos.q - q, pos.r - r
            left = math.sqrt(dq * dq + dq * dr + dr * dr)
            if left <= step or left > _FURTHEST_GLIDE:
                glides.places[entity] = (*pos, 0)
                continue
            glides.places[entity] = (
                q + dq * step / left,
                r + dr * step / left,
                abs(math.sin(math.pi * (left - step))) * (not resource(Settings).reduced_motion),
            )
            resource(Clock).stay_awake(0.2)
            if left > 2 * step:
                resource(Mail).animating = True
