"""Gives each panel its place in the window."""

from itertools import product
from typing import NamedTuple, get_args

from components.grid import Layout, Place
from components.ui.camera import Camera, Rect
from components.ui.settings import Theme
from components.ui.widgets import Anchor, Panel
from systems import resource, surface
from systems.render.plates import Plate, Plates, panel_plate

# How much of the spare height lies above a stack, and how much of the spare width to its left.
# The anchors are listed row by row, from the top left.
_PLACES = dict(zip(get_args(Anchor), product((0, 0.5, 1), repeat=2), strict=True))
# A modal panel is on this layer. Those above it are notices, which keep clear of other panels and never displace one.
MODAL_LAYER = 5


class Placed(NamedTuple):
    panel: Panel
    plate: Plate
    area: Rect

    @property
    def layer(self) -> int:
        return MODAL_LAYER if self.panel.modal else self.panel.layer


def place_panels(panels: list[Panel], plates: Plates) -> list[Placed]:
    stacks: dict[tuple[Anchor, bool], list[Panel]] = {}
    placed: list[Placed] = []
    height = resource(Camera).size[1]
    for panel in sorted(panels, key=lambda panel: panel.last):
        if panel.beside:
            placed += [_moved_beside(each, panel.beside) for each in _stack([panel], plates, 0, 0, 0, height)]
        else:
            stacks.setdefault((panel.anchor, bool(panel.modal)), []).append(panel)

    def turn(stack: list[Panel]) -> int:
        """What is solid at the bottom has its room first, and what is not gets what is left."""
        return (-1 if any(panel.solid for panel in stack) else 1) * (_PLACES[stack[0].anchor][0] == 1)

    for stack in sorted(stacks.values(), key=turn):
        down, across = _PLACES[stack[0].anchor]
        others = [each for each in placed if not stack[0].modal and 0 <= each.layer < MODAL_LAYER]
        floor = max((each.area.top for each in others if _PLACES[each.panel.anchor] == (1, across)), default=0)
        over = (each.area.bottom for each in others if down == 1 and _PLACES[each.panel.anchor] == (0, across))
        placed += _stack(stack, plates, down, across, floor * (down == 0), min(over, default=height))
    return placed


def stepped_aside(placed: Placed, avoided: list[Rect], others: list[Rect]) -> Placed | None:
    """Up or down, just clear of what it would hide. None if it has no room."""
    area, window = placed.area, Rect(0, 0, *resource(Camera).size)
    if not any(map(area.overlaps, avoided)):
        return placed
    steps = (step for other in avoided + others for step in (other.top + 2 - area.bottom, other.bottom - 2 - area.top))
    tries = (area.shifted(0, round(step)) for step in sorted(steps, key=abs))
    clear = (each for each in tries if window.contains(each) and not any(map(each.overlaps, avoided + others)))
    return next((placed._replace(area=each) for each in clear), None)


def free_area(placed: list[Placed]) -> Rect:
    """Between the columns at the sides, and between the panels at the top and the bottom.

    Panels that the pointer passes through do not count, since they come and go with it.
    """
    left, bottom, right, top = window = Rect(0, 0, *resource(Camera).size)
    lasting = [each for each in placed if each.layer <= MODAL_LAYER and each.panel.solid and not each.panel.beside]
    for panel, _, area in lasting:
        down, across = _PLACES[panel.anchor]
        if across != 0.5 and area.right - area.left < window.right * 0.45:
            left, right = (max(left, area.right), right) if across == 0 else (left, min(right, area.left))
        elif down != 0.5:
            bottom, top = (max(bottom, area.top), top) if down == 1 else (bottom, min(top, area.bottom))
    return Rect(left, bottom, right, top)


def _stack(panels: list[Panel], plates: Plates, down: float, across: float, floor: float, roof: float) -> list[Placed]:
    """If it is too tall, those on layers below 0 leave it, and then the rest are set smaller."""
    camera, spacing = resource(Camera), resource(Theme).spacing
    margin, gap = (round(distance * camera.interface_scale) for distance in (spacing.margin, spacing.gap))
    width, whole = (side - 2 * margin for side in camera.size)
    drops = [round(panel.drop * camera.interface_scale) for panel in panels]
    room = max(whole // 4, round(roof - floor) - 2 * margin) - sum(drops) - gap * (len(panels) - 1)
    kept = [plates.kept(panel_plate, panel, width, whole - drop) for panel, drop in zip(panels, drops, strict=True)]
    if (tall := sum(plate.size[1] for plate in kept)) > room:
        if panels and (least := min(each.layer for each in panels)) < 0:
            return _stack([panel for panel in panels if panel.layer > least], plates, down, across, floor, roof)
        shares = [plate.size[1] * room // tall for plate in kept]
        kept = [plates.kept(panel_plate, panel, width, share) for panel, share in zip(panels, shares, strict=True)]
    spare = whole - sum(plate.size[1] + gap for plate in kept) - sum(drops) + gap
    top, placed = margin + whole - round(max(0, spare) * down), []
    for panel, plate, drop in zip(panels, kept, drops, strict=True):
        top -= drop
        left = margin + round((width - plate.size[0]) * across)
        placed.append(Placed(panel, plate, Rect(left, top - plate.size[1], left + plate.size[0], top)))
        top -= plate.size[1] + gap
    return placed


def _moved_beside(placed: Placed, place: Place) -> Placed:
    """On the side that has more room, and never out of the window."""
    camera, (width, height) = resource(Camera), placed.plate.size
    (x, y), clear = camera.to_pixels(*surface(place)), resource(Layout).width * camera.scale * 0.4
    left = x + clear if x < camera.size[0] / 2 else x - clear - width
    left = round(max(0, min(left, camera.size[0] - width)))
    bottom = round(max(0, min(y - height / 2, camera.size[1] - height)))
    return placed._replace(area=Rect(left, bottom, left + width, bottom + height))
