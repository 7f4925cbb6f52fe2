"""The keyboard's pointer: a hex that keys move."""

import esper

from components import HexPos, Home, Layout
from components.grid import OffsetLayout
from components.ui.camera import Camera
from components.ui.view_state import Controls, Intent, Pointer
from systems import resource, try_resource

MOVES = {"cursor up": (0, 1), "cursor left": (-1, 0), "cursor down": (0, -1), "cursor right": (1, 0)}
_LEASH = 0.25


class CursorSystem(esper.Processor):
    """Reads Controls. Writes the Pointer's cursor, and the Camera's goal."""

    def process(self, dt: float) -> None:
        pointer, controls, layout = resource(Pointer), resource(Controls), resource(Layout)
        for place, (action, _) in enumerate(controls.intents):
            if action == "home" and pointer.cursor:
                pointer.cursor = _home()
            elif isinstance(action, str) and action in MOVES:
                # In offset coordinates, up and down keep to a column in either orientation.
                offset: OffsetLayout = "odd-q" if layout.orientation == "flat" else "odd-r"
                col, row = (pointer.cursor or _home()).to_offset(offset)
                pointer.cursor = HexPos.from_offset(col + MOVES[action][0], row + MOVES[action][1], offset)
                resource(Camera).keep_in_view(layout.center(pointer.cursor), _LEASH)
            elif pointer.cursor:
                # A key that came after a move in the same frame means the new hex.
                controls.intents[place] = Intent(action, layout.center(pointer.cursor))


def _home() -> HexPos:
    home, camera = try_resource(Home), resource(Camera)
    return home.pos if home else resource(Layout).pick(camera.x, camera.y)
