"""How the view speaks to the player. Play emits a `Notice` event."""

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
    """Play one of assets/sounds."""
    resource(Notices).sounds.append(name)
