"""Draws the panels."""

import esper

from components.camera import Camera
from components.theme import Theme
from components.view import Hotspots, Pointer, Rect
from components.widgets import Anchor, Panel
from systems import resource
from systems.frame.app import Displays
from systems.render.brushes import brushes
from systems.render.plates import Plates

# How much of the spare width lies to a stack's left, and how much of the spare height above it.
_PLACES: dict[Anchor, tuple[float, float]] = {
    "top-left": (0, 0),
    "top": (0.5, 0),
    "top-right": (1, 0),
    "left": (0, 0.5),
    "right": (1, 0.5),
    "bottom-left": (0, 1),
    "bottom": (0.5, 1),
    "bottom-right": (1, 1),
    "center": (0.5, 0.5),
}


class PanelSystem(esper.Processor):
    """Reads the plugins' panels and the Pointer. Writes the screen, and Hotspots for the next frame's input."""

    def __init__(self) -> None:
        self._plates = Plates()

    def process(self, dt: float) -> None:
        panels = [panel for describe in resource(Displays).panels if (panel := describe())]
        resource(Hotspots).areas = []
        for anchor, place in _PLACES.items():
            self._draw_stack([panel for panel in panels if panel.anchor == anchor], *place)
        self._plates.forget_unused()

    def _draw_stack(self, panels: list[Panel], across: float, down: float) -> None:
        camera, spacing = resource(Camera), resource(Theme).spacing
        ratio = camera.pixel_ratio
        margin, gap = round(spacing.margin * ratio), round(spacing.gap * ratio)
        width, height = round(camera.width * ratio) - 2 * margin, round(camera.height * ratio) - 2 * margin
        plates = [self._plates.panel(panel, width, resource(Pointer).button_action) for panel in panels]
        spare = height - sum(plate.texture.height + gap for plate in plates) + gap
        top = margin + height - round(spare * down)
        for panel, (texture, buttons) in zip(panels, plates, strict=True):
            left, bottom = margin + round((width - texture.width) * across), top - texture.height
            brushes().stamp_whole(texture, left, bottom)
            top = bottom - gap
            whole = [(Rect(0, 0, *texture.size), None)] if panel.solid else []
            for area, action in (*whole, *buttons):
                edges = ((edge + shift) / ratio for edge, shift in zip(area, (left, bottom) * 2, strict=True))
                resource(Hotspots).areas.append((Rect(*edges), action))
