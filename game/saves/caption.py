"""What the list of saves says about the current game."""

from components import Caption, Ending, Turn
from game.spec import EDITOR_MODE
from systems import resource, try_resource
from systems.core.tiles import Tiles


def caption_now(mode: str) -> Caption:
    """The game's own, or else a plain one. A game that has its Ending is finished either way."""
    ending, turn = try_resource(Ending), (try_resource(Turn) or Turn()).number
    if own := try_resource(Caption):
        return Caption(own.text, own.finished or bool(ending))
    if ending:
        return Caption(f"{mode.capitalize()}, {ending.text}", finished=True)
    if mode == EDITOR_MODE:
        return Caption(f"{mode.capitalize()}, {len(resource(Tiles).at):,} tiles")
    return Caption(f"{mode.capitalize()}, turn {turn:,}" if turn > 1 else mode.capitalize())
