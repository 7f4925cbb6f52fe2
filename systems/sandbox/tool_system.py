"""Changes the tool in hand, and opens the pages of the editor."""

from dataclasses import replace

import esper

from components import HexPos, Layout, TileGrown
from components.sandbox import (
    DRAGGING_TOOLS,
    MAX_BRUSH_RADIUS,
    PALETTE_TABLES,
    PickPaletteEntry,
    ToolSelection,
    tool_hints,
)
from components.ui.camera import Camera
from components.ui.menu import Open, PlayMap
from components.ui.view_state import Controls, Intent
from systems import inbox, resource, rules
from systems.generation.bulk_tiles import tiles_as_drawn_map
from systems.sandbox.tool_commands import in_hand, palette, take
from systems.view.notifications import sound
from systems.view.relief import pick_with_relief


class ToolSystem(esper.Processor):
    """Reads Controls, and TileGrown for its sound. Writes the Hand, and asks for pages and for a run on this map."""

    def process(self, dt: float) -> None:
        hand, controls = resource(ToolSelection), resource(Controls)
        for table in PALETTE_TABLES:
            if getattr(hand, table) not in (entries := rules().named(table)):
                setattr(hand, table, next(iter(entries), ""))
        for action, point in list(controls.intents):
            keys = palette()
            if isinstance(action, str) and action.startswith("tool ") and action[5:] in tool_hints(rules().schema):
                hand.tool, hand.last, hand.removes_roads = action.removeprefix("tool "), None, False
            elif action == "remove roads":
                hand.tool, hand.last, hand.removes_roads = (
                    "road",
                    None,
                    not (hand.tool == "road" and hand.removes_roads),
                )
            elif action in ("undo", "redo"):
                hand.last = None
            elif action in ("larger brush", "smaller brush"):
                hand.radius = min(MAX_BRUSH_RADIUS, max(0, hand.radius + (1 if action == "larger brush" else -1)))
            elif action in ("next entry", "previous entry") and keys:
                take(keys[(keys.index(in_hand()) + (1 if action == "next entry" else -1)) % len(keys)])
            elif isinstance(action, PickPaletteEntry) and action.key in keys:
                take(action.key)
            elif action in ("open", "export"):
                controls.intents.append(Intent(Open(str(action)), None))
            elif action == "play":
                controls.intents.append(
                    Intent(_run_from(pick_with_relief(point, resource(Layout).pick) if point else None), None)
                )
        controls.drag_paints = hand.tool in DRAGGING_TOOLS
        if hand.tool == "grow" and inbox(TileGrown):
            sound("grow")


def _run_from(pointed_at: HexPos | None) -> PlayMap:
    """From the hex under the pointer; or else from the start; or else from good ground near the middle of the view."""
    camera, drawn = resource(Camera), tiles_as_drawn_map()
    marks = replace(
        drawn.landmarks, start=pointed_at or drawn.landmarks.start, center=resource(Layout).pick(camera.x, camera.y)
    )
    return PlayMap(replace(drawn, landmarks=marks))
