"""Draws the panels, and the tags between them."""

import esper

from components.ui.camera import Camera, Rect
from components.ui.view_state import Hotspot, Hotspots, Pointer, Shown
from components.ui.widgets import MODAL_DEPTH, Bitmap, Button
from systems import resource
from systems.core.registries import Displays
from systems.render.brushes import brushes, draw_lines, draw_veil
from systems.render.panel_places import MODAL_LAYER, Placed, free_area, place_panels, stepped_aside
from systems.render.plates import panel_plates
from systems.render.tags import draw_tags, hovered_area


class PanelSystem(esper.Processor):
    """Reads the plugins' panels, TagsToPlace and the Pointer. Writes the screen, Shown, and the next Hotspots."""

    def process(self, dt: float) -> None:
        plates = panel_plates(resource(Camera).interface_scale)
        plates.begin_frame()
        panels = resource(Displays).visible_panels(MODAL_LAYER)
        hotspots, shown = resource(Hotspots), resource(Shown)
        modal = next((panel for panel in reversed(panels) if panel.modal), None)
        placed = place_panels([panel for panel in panels if panel is modal or not panel.modal], plates)
        placed.sort(key=lambda each: each.layer)
        showing = [each for each in placed if not _gives_way(each, placed)]
        hidden, shown.free = [each for each in placed if _gives_way(each, placed)], free_area(showing)
        showing = _clear_of_figures(showing)

        hotspots.spots = []
        hotspots.panels = [*((each.area, True) for each in hidden), *((each.area, False) for each in showing)]
        hotspots.modal, hotspots.takes_text = (modal.modal, modal.takes_text) if modal else (None, False)
        hotspots.first, hotspots.otherwise = (modal.first, modal.otherwise) if modal else (None, None)
        hotspots.outside = modal.outside if modal else None
        shown.cut = [text for each in showing for text in each.plate.cut]
        draw_tags([each.area for each in showing])
        if modal and modal.anchor == "center" and not modal.beside:
            draw_veil("veil")
        for each in sorted(showing, key=_depth):
            _draw(each, takes_input=modal is None or each.panel is modal)


def _depth(placed: Placed) -> int:
    """Panels are drawn in this order. It matters where a notice has found no room beside a modal panel."""
    return max(placed.panel.layer, MODAL_DEPTH) if placed.panel.modal else placed.panel.layer


def _gives_way(own: Placed, placed: list[Placed]) -> bool:
    return any(own.layer < other.layer <= MODAL_LAYER and own.area.overlaps(other.area) for other in placed)


def _clear_of_figures(showing: list[Placed]) -> list[Placed]:
    """One that the pointer passes through steps aside for the hovered hex, and a notice for figures and buttons."""
    hovered, kept = hovered_area(), list[Placed]()
    solid = [each.area for each in showing if each.panel.solid]
    for place, each in enumerate(showing):
        passing = each.layer > MODAL_LAYER
        # The hovered hex's own preview can push a minor panel onto it. If that ended the hover, the two would flicker.
        if each.layer < 0 and each.panel.solid and any(map(each.area.overlaps, hovered)):
            continue
        if each.panel.solid:
            kept.append(each)
            continue
        others = [other.area for other in (*kept, *showing[place + 1 :])]
        if passing:
            # A notice does not dodge the pointer, or a click that was meant for it would land on the map.
            moved = stepped_aside(each, [*solid, *resource(Shown).figures.values()], others)
            kept.append(moved or stepped_aside(each, solid, others) or each)
            continue
        # Above the bottom panel lies the middle of the map, where the figures are.
        figures = list(resource(Shown).figures.values()) if each.panel.anchor == "bottom" else []
        moved = stepped_aside(each, hovered + figures, others) or stepped_aside(each, hovered, others)
        if moved:
            kept.append(moved)
    return kept


def _draw(placed: Placed, takes_input: bool) -> None:
    pointer, ratio, spots = resource(Pointer), resource(Camera).pixel_ratio, resource(Hotspots).spots
    panel, plate, area = placed
    # One button is lit at a time: the one under the pointer, or else the one that has the keyboard.
    hovered = pointer.spot.action if pointer.spot and not pointer.by_keyboard else None
    lit = hovered or (pointer.focus.action if pointer.focus and panel.modal else None)
    brushes().stamp_whole(plate.texture(lit), int(area.left), int(area.bottom))
    if takes_input or not panel.solid:
        is_notice = placed.layer > MODAL_LAYER
        spots.append(Hotspot(Rect(*(edge / ratio for edge in area)), solid=panel.solid or is_notice))
    for inner, part in plate.parts:
        place = Rect(*(edge + shift for edge, shift in zip(inner, area[:2] * 2, strict=True)))
        on_screen = Rect(*(edge / ratio for edge in place))
        if isinstance(part, Bitmap):
            draw_lines(panel.marks, 1, (-place.left, -place.bottom))
            if takes_input:
                spots.append(Hotspot(on_screen, part.action))
        elif isinstance(part, Button):
            spots.append(Hotspot(on_screen, part.action if part.enabled and takes_input else None, part.key, part.hint))
