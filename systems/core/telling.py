"""How the view speaks to the player. Play emits the events Notice, Sound and FloatingText."""

import esper

from components import FloatingText, HexPos, Layout
from components.grid import Point
from components.ui.view_state import Clock, Glides, Notices
from systems.core.resources import resource

_SECONDS = 2.5
_SECONDS_PER_LETTER = 0.04


def tell(text: str) -> None:
    """Show a line for as long as it takes to read."""
    passing = resource(Notices).passing
    passing.pop(text, None)
    passing[text] = resource(Clock).now + _SECONDS + _SECONDS_PER_LETTER * min(len(text), 300)
    resource(Clock).stay_awake(0.1)


def sound(name: str) -> None:
    """Play a file from a folder `sounds`."""
    resource(Notices).sounds.append(name)


def drawn_at(entity: int) -> Point:
    """Where an entity's marker is in this frame, in world pixels, while it glides too."""
    glide = resource(Glides).places.get(entity)
    return resource(Layout).to_pixels(*(glide[:2] if glide else esper.component_for_entity(entity, HexPos)))


def float_text(text: FloatingText) -> None:
    resource(Notices).floating.append((resource(Clock).now, text))
