"""Words that rise from a place, and go."""

from collections import Counter
from collections.abc import Iterator

import esper

from components import Clock, FloatingText, Fog, Layout, Place, Tag
from components.grid.borders import hexes_of
from components.ui.settings import Settings
from components.ui.view_state import Notices
from systems import inbox, resource, try_resource
from systems.view.notifications import float_text

_SECONDS = 1.4
# Each has a texture of its own, and more could not be read anyway.
_MOST = 60
# As a share of a hex's height.
_ABOVE_HEADS = 0.72
_STRAY = 70


class FloatingTextSystem(esper.Processor):
    """Reads FloatingText. Writes the Notices."""

    def process(self, dt: float) -> None:
        board, clock, fog = resource(Notices), resource(Clock), try_resource(Fog)
        for text in inbox(FloatingText):
            if not fog or not fog.in_view.isdisjoint(hexes_of(text.place)):
                float_text(text)
        if board.floating:
            board.floating = [(since, text) for since, text in board.floating[-_MOST:] if clock.now < since + _SECONDS]
            clock.stay_awake(0.1)


def floating_tags() -> Iterator[Tag]:
    layout, stacked = resource(Layout), Counter[Place]()
    # A newer one pushes the older ones up.
    for since, text in reversed(resource(Notices).floating):
        if (age := resource(Clock).now - since) >= 0:
            height = _ABOVE_HEADS + 0.2 * age * (not resource(Settings).reduced_motion) + 0.24 * stacked[text.place]
            yield Tag(text.place, str(text.text), text.color, -layout.height * height, _STRAY)
            stacked[text.place] += 1
