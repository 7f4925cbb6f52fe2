"""Draws the panels."""

from itertools import product
from typing import NamedTuple, get_args

import esper

from components.grid import Layout, Place
from components.ui.camera import Camera
from components.ui.rect import Rect
from components.ui.theme import Theme
from components.ui.view_state import Hotspot, Hotspots, Pointer
from components.ui.widgets import Anchor, Bitmap, Button, Panel
from systems import resource
from systems.core.registries import Displays
from systems.render.brushes import brushes, draw_lines, draw_veil
from systems.render.plates import Plate, Plates, panel_plate

# How much of the spare height lies above a stack, and how much of the spare width to its left.
# The anchors are listed row by row, from the top left.
_PLACES = dict(zip(get_args(Anchor), product((0, 0.5, 1), repeat=2), strict=True))
# A modal panel is on this layer. Those above it are drawn over it, and never hide it.
MODAL_LAYER = 5


class Placed(NamedTuple):
    panel: Panel
    plate: Plate
    area: Rect

    @property
    def layer(self) -> int:
        return MODAL_LAYER if self.panel.modal else self.panel.layer


class PanelSystem(esper.Processor):
    """Reads the plugins' panels and the Pointer. Writes the screen, and Hotspots for the next frame's input."""

    def __init__(self) -> None:
        self._plates = Plates()

    def process(self, dt: float) -> None:
        self._plates.begin_frame()
        panels, hotspots = resource(Displays).panels_now(MODAL_LAYER), resource(Hotspots)
        modal = next((panel for panel in reversed(panels) if panel.modal), None)
        stacks: dict[tuple[Anchor, bool], list[Panel]] = {}
        placed: list[Placed] = []
        for panel in sorted(panels, key=lambda panel: panel.last):
            if panel is not modal and panel.modal:
                continue
            if panel.beside:
                placed += [_moved_beside(each, panel.beside) for each in self._place([panel], 0, 0, 0)]
            else:
                stacks.setdefault((panel.anchor, panel is modal), []).append(panel)
        # Those at the bottom come first, so that those above know how much room is left.
        for (anchor, _), stack in sorted(stacks.items(), key=lambda pair: -_PLACES[pair[0][0]][0]):
            down, across = _PLACES[anchor]
            below = (each.area.top for each in placed if _PLACES[each.panel.anchor] == (1, across) and each.panel.solid)
            placed += self._place(stack, down, across, max(below, default=0))

        hotspots.spots, hotspots.panels = [], []
        hotspots.modal, hotspots.takes_text = (modal.modal, modal.takes_text) if modal else (None, False)
        hotspots.first, hotspots.otherwise = (modal.first, modal.otherwise) if modal else (None, None)
        hotspots.outside = modal.outside if modal else None
        if modal and modal.anchor != "left" and not modal.beside:
            draw_veil("veil")
        for each in sorted(placed, key=lambda each: each.layer):
            hidden = any(each.layer < other.layer <= MODAL_LAYER and each.area.overlaps(other.area) for other in placed)
            hotspots.panels.append((each.area, hidden))
            if not hidden:
                _draw(each, takes_input=modal is None or each.panel is modal)

    def _place(self, panels: list[Panel], down: float, across: float, taken: float) -> list[Placed]:
        camera, spacing = resource(Camera), resource(Theme).spacing
        margin, gap = (round(distance * camera.interface_scale) for distance in (spacing.margin, spacing.gap))
        width, height = (side - 2 * margin for side in camera.size)
        drops = [round(panel.drop * camera.interface_scale) for panel in panels]
        plates = [
            self._plates.kept(panel_plate, panel, width, height - drop)
            for panel, drop in zip(panels, drops, strict=True)
        ]
        spare = height - sum(plate.size[1] + gap for plate in plates) - sum(drops) + gap
        if spare < taken and panels and (least := min(each.layer for each in panels)) < 0:
            return self._place([panel for panel in panels if panel.layer > least], down, across, taken)
        top, placed = margin + height - round(max(0, spare) * down), []
        for panel, plate, drop in zip(panels, plates, drops, strict=True):
            top -= drop
            left = margin + round((width - plate.size[0]) * across)
            placed.append(Placed(panel, plate, Rect(left, top - plate.size[1], left + plate.size[0], top)))
            top -= plate.size[1] + gap
        return placed


def _moved_beside(placed: Placed, place: Place) -> Placed:
    """On the side that has more room, and never out of the window."""
    camera, (width, height) = resource(Camera), placed.plate.size
    (x, y), clear = camera.to_pixels(*resource(Layout).point(place)), resource(Layout).width * camera.scale * 0.4
    left = x + clear if x < camera.size[0] / 2 else x - clear - width
    left = round(max(0, min(left, camera.size[0] - width)))
    bottom = round(max(0, min(y - height / 2, camera.size[1] - height)))
    return placed._replace(area=Rect(left, bottom, left + width, bottom + height))


def _draw(placed: Placed, takes_input: bool) -> None:
    pointer, ratio, spots = resource(Pointer), resource(Camera).pixel_ratio, resource(Hotspots).spots
    panel, plate, area = placed
    hovered = pointer.spot.action if pointer.spot and not pointer.by_keyboard else None
    focused = pointer.focus.action if pointer.focus and panel.modal else None
    brushes().stamp_whole(plate.texture(hovered, focused), int(area.left), int(area.bottom))
    if panel.solid and takes_input:
        spots.append(Hotspot(Rect(*(edge / ratio for edge in area))))
    for inner, part in plate.parts:
        place = Rect(*(edge + shift for edge, shift in zip(inner, area[:2] * 2, strict=True)))
        on_screen = Rect(*(edge / ratio for edge in place))
        if isinstance(part, Bitmap):
            draw_lines(panel.marks, 1, (-place.left, -place.bottom))
            if takes_input:
                spots.append(Hotspot(on_screen, part.action))
        elif isinstance(part, Button):
            spots.append(Hotspot(on_screen, part.action if part.enabled and takes_input else None, part.key, part.hint))
