"""How the view speaks to the player. Play emits the events Notice, Sound and FloatingText."""

from components import FloatingText
from components.ui.view_state import Clock, Notices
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


def float_text(text: FloatingText) -> None:
    resource(Notices).floating.append((resource(Clock).now, text))
