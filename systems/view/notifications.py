"""How the view speaks to the player. Play emits the events Notice, Sound, FloatingText and Animate."""

import esper

from components import Animate, FloatingText, HexPos, Layout, Place
from components.grid import Point
from components.ui.view_state import Clock, Notices, Tweens
from systems.core.resources import resource
from systems.view.relief import surface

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


def animate(name: str, place: Place, delay: float = 0) -> None:
    """Play an `[animation.ID]`, if the rules have it."""
    resource(Notices).animations.append((delay, Animate(name, place)))


def drawn_at(entity: int) -> Point:
    """Where an entity's marker is in this frame, in world pixels, while it glides too."""
    glide = resource(Tweens).places.get(entity)
    return glide.point(resource(Layout)) if glide else surface(esper.component_for_entity(entity, HexPos))


def float_text(text: FloatingText) -> None:
    """It waits for whatever is in flight to land."""
    resource(Notices).floating.append((max(resource(Clock).now, resource(Notices).impact), text))
