"""Places the plugins' panels in the window, draws them, and records which areas take clicks.

It also makes the renderer's own two panels: notices, which disappear after a few seconds, and problems, which stay
until they are fixed or hidden.
"""

from collections.abc import Iterator
from itertools import product, starmap
from typing import NamedTuple, get_args

import esper

from components import Layout, Place
from components.ui.camera import Camera, Rect
from components.ui.settings import Theme
from components.ui.view_state import Clock, Controls, Hotspot, Hotspots, Notices, Pointer, Shown
from components.ui.widgets import (
    MODAL_DRAW_LAYER,
    NOTICE_LAYER,
    PROBLEM_LAYER,
    Anchor,
    Bitmap,
    Button,
    Label,
    Panel,
    column,
)
from systems import cached_until_change, resource, surface
from systems.core.messages import MessageQueue
from systems.core.registries import Displays
from systems.render.gpu import FULL_LIGHT, WHITE, WHOLE_TEXTURE, gl_color, shaders
from systems.render.labels import draw_labels, hovered_area
from systems.render.overlay_system import line_segments
from systems.render.panel_textures import PanelTexture, panel_texture_cache
from systems.view.presentation import tell
from systems.view.viewer import is_for_viewer

# When panels overlap, a modal panel counts as being on this layer, and hides panels on lower ones. Layers above this
# one hold notices, which never hide or move another panel.
_MODAL_LAYER = 5
# A panel at the left or right that is narrower than this fraction of the window's width counts as a sidebar.
_MAX_SIDEBAR_SHARE = 0.45
# A panel that moves out of the way, such as a tooltip, stays this many pixels from the thing that it avoids.
_DODGE_GAP = 2

HIDE_PROBLEMS = "hide problems"
_MAX_NOTICES = 4
_MAX_PROBLEM_LINES = 8
_MAX_PROBLEM_LINE_LENGTH = 500


class _Alignment(NamedTuple):
    """An anchor, such as "top-right", as two numbers from 0 to 1: `down` from the top, and `across` from the left."""

    down: float
    across: float


# `Anchor` lists its nine values row by row from the top left, which is the order that `product` gives.
_ALIGNMENTS = dict(zip(get_args(Anchor), starmap(_Alignment, product((0, 0.5, 1), repeat=2)), strict=True))


class _PlacedPanel(NamedTuple):
    """A panel with its texture and its area in the window, in physical pixels."""

    panel: Panel
    texture: PanelTexture
    area: Rect

    @property
    def layer(self) -> int:
        """The panel's priority. Where two panels overlap, the one on the lower layer is hidden."""
        return _MODAL_LAYER if self.panel.modal else self.panel.layer

    @property
    def drawing_order(self) -> int:
        """The layer on which the panel is drawn. A modal panel is drawn over the error panel, but under notices."""
        return max(self.panel.layer, MODAL_DRAW_LAYER) if self.panel.modal else self.panel.layer


class PanelSystem(esper.Processor):
    """Draws the plugins' panels, and the map labels in `PendingLabels`.

    It records the clickable areas in `Hotspots`, for the next frame's input, and the area between the panels in
    `Shown`.
    """

    def process(self, dt: float) -> None:
        camera = resource(Camera)
        shown = resource(Shown)
        panels = resource(Displays).visible_panels(_MODAL_LAYER)
        modal = next((panel for panel in reversed(panels) if panel.modal), None)
        panels = [panel for panel in panels if panel is modal or not panel.modal]
        # Two panels that differ only in their marks are equal.
        marks = [panel.marks for panel in panels]
        view = camera.view if any(panel.beside for panel in panels) else None
        covered, uncovered, shown.free = _arrange(panels, marks, camera.size, camera.interface_scale, view)
        hovered = hovered_area()
        visible = _dodge_pointer_and_figures(uncovered, hovered, list(shown.figures.values()))

        shown.truncated_texts = [text for placed in visible for text in placed.texture.truncated_texts]
        _reset_hotspots(modal, covered, visible, camera.pixel_ratio)

        draw_labels([placed.area for placed in visible], hovered)
        if modal and modal.opaque:
            _cover_window((*gl_color("mist_deep")[:3], 1))
        elif modal and modal.anchor == "center" and not modal.beside:
            _cover_window(tuple(gl_color("veil")))
        for placed in visible:
            _draw_panel(placed)


@cached_until_change
def _arrange(panels: list[Panel], *cache_key: object) -> tuple[list[_PlacedPanel], list[_PlacedPanel], Rect]:
    """Returns the panels that others cover, those that are uncovered, and the area between the uncovered ones."""
    all_placed = sorted(_place_panels(panels), key=lambda placed: placed.layer)
    covered = [placed for placed in all_placed if _is_covered(placed, all_placed)]
    uncovered = [placed for placed in all_placed if not _is_covered(placed, all_placed)]
    return covered, uncovered, _area_between_panels(uncovered)


def _place_panels(panels: list[Panel]) -> list[_PlacedPanel]:
    """Gives each panel its area in the window.

    Panels that share an anchor, such as "top-left", are stacked. A panel whose `beside` names a place on the map stands
    next to that place.
    """
    window_height = resource(Camera).size[1]
    all_placed: list[_PlacedPanel] = []
    stacks: dict[tuple[Anchor, bool], list[Panel]] = {}
    for panel in sorted(panels, key=lambda panel: panel.last):
        if panel.beside:
            stack = _place_stack([panel], _ALIGNMENTS["top-left"], window_height)
            all_placed += [_move_beside(placed, panel.beside) for placed in stack]
        else:
            stacks.setdefault((panel.anchor, bool(panel.modal)), []).append(panel)

    for stack_panels in sorted(stacks.values(), key=_stack_priority):
        first = stack_panels[0]
        alignment = _ALIGNMENTS[first.anchor]
        free_height = window_height if first.modal else _free_height(alignment, all_placed)
        all_placed += _place_stack(stack_panels, alignment, free_height)
    return all_placed


def _stack_priority(stack: list[Panel]) -> int:
    """Returns a sort key for the order in which stacks of panels are given room.

    A stack at the bottom of the window comes first if any of its panels is `solid` (stays where it is). It comes last
    if all of its panels move out of the pointer's way, as tooltips do.
    """
    if _ALIGNMENTS[stack[0].anchor].down != 1:
        return 0
    return -1 if any(panel.solid for panel in stack) else 1


def _free_height(alignment: _Alignment, all_placed: list[_PlacedPanel]) -> float:
    """Returns how tall a stack of panels at the window's top or bottom can be without reaching the panels opposite."""
    window_height = resource(Camera).size[1]
    opposite = _Alignment(1 - alignment.down, alignment.across)
    opposite_areas = [
        placed.area
        for placed in all_placed
        if 0 <= placed.layer < _MODAL_LAYER and _ALIGNMENTS[placed.panel.anchor] == opposite
    ]
    if alignment.down == 0:
        return window_height - max((area.top for area in opposite_areas), default=0)
    if alignment.down == 1:
        return min((area.bottom for area in opposite_areas), default=window_height)
    return window_height


def _place_stack(panels: list[Panel], alignment: _Alignment, free_height: float) -> list[_PlacedPanel]:
    """Places panels in a column.

    If the column is taller than `free_height`, the panels with a negative `layer` are dropped first, lowest layer
    first. If it is still too tall, the remaining panels shrink.
    """
    camera = resource(Camera)
    spacing = resource(Theme).spacing
    lay_out = panel_texture_cache(camera.interface_scale)
    margin = round(spacing.margin * camera.interface_scale)
    gap = round(spacing.gap * camera.interface_scale)
    inner_width, inner_height = (side - 2 * margin for side in camera.size)
    drops = [round(panel.drop * camera.interface_scale) for panel in panels]
    spacing_height = sum(drops) + gap * (len(panels) - 1)
    max_height = max(inner_height // 4, round(free_height) - 2 * margin) - spacing_height

    textures = [lay_out(panel, inner_width, inner_height - drop) for panel, drop in zip(panels, drops, strict=True)]
    total_height = sum(texture.height for texture in textures)
    if total_height > max_height:
        lowest_layer = min((panel.layer for panel in panels), default=0)
        if lowest_layer < 0:
            return _place_stack([panel for panel in panels if panel.layer > lowest_layer], alignment, free_height)
        textures = [
            lay_out(panel, inner_width, texture.height * max_height // total_height)
            for panel, texture in zip(panels, textures, strict=True)
        ]

    spare_height = max(0, inner_height - sum(texture.height for texture in textures) - spacing_height)
    top = margin + inner_height - round(spare_height * alignment.down)
    stack = []
    for panel, texture, drop in zip(panels, textures, drops, strict=True):
        top -= drop
        left = margin + round((inner_width - texture.width) * alignment.across)
        stack.append(_PlacedPanel(panel, texture, Rect(left, top - texture.height, left + texture.width, top)))
        top -= texture.height + gap
    return stack


def _move_beside(placed: _PlacedPanel, place: Place) -> _PlacedPanel:
    """Moves a panel next to a place on the map, on the side with more room, and keeps it within the window."""
    camera = resource(Camera)
    window_width, window_height = camera.size
    width = placed.texture.width
    height = placed.texture.height
    x, y = camera.to_pixels(*surface(place))
    gap = resource(Layout).width * camera.scale * 0.4
    left = x + gap if x < window_width / 2 else x - gap - width
    left = round(max(0, min(left, window_width - width)))
    bottom = round(max(0, min(y - height / 2, window_height - height)))
    return placed._replace(area=Rect(left, bottom, left + width, bottom + height))


def _is_covered(placed: _PlacedPanel, all_placed: list[_PlacedPanel]) -> bool:
    """Returns whether a panel on a higher layer overlaps this panel. A notice never counts as covering a panel."""
    return any(placed.layer < other.layer <= _MODAL_LAYER and placed.area.overlaps(other.area) for other in all_placed)


@cached_until_change
def _dodge_pointer_and_figures(
    panels: list[_PlacedPanel], hovered: list[Rect], figures: list[Rect]
) -> list[_PlacedPanel]:
    """Moves the panels that are not `solid`, such as tooltips, off the hovered hex, the other panels and the units.

    Returns the panels to draw, in order. A panel that finds no room is left out, unless it is a notice.
    """
    solid = [placed.area for placed in panels if placed.panel.solid]
    visible: list[_PlacedPanel] = []
    for index, placed in enumerate(panels):
        if placed.panel.solid:
            # The preview that appears for a hovered hex can push a low-priority panel over that same hex. The hover and
            # its preview would then end, the panel would move back, and this would repeat as a flicker. The
            # low-priority panel is left out instead.
            if placed.layer >= 0 or not any(map(placed.area.overlaps, hovered)):
                visible.append(placed)
            continue
        others = [other.area for other in (*visible, *panels[index + 1 :])]
        if placed.layer > _MODAL_LAYER:
            # A notice does not dodge the pointer, or a click that was meant for the notice would land on the map.
            # It keeps its distance from units, since a hex cannot be pointed at while a panel overlaps its middle.
            units = [figure.grown((figure.top - figure.bottom) / 2) for figure in figures]
            moved = _step_aside(placed, solid + units, others) or _step_aside(placed, solid + figures, others)
            moved = moved or _step_aside(placed, solid, others)
            visible.append(moved or placed)
            continue
        # A panel at the bottom centre moves up into the middle of the map, so it must also avoid the units there.
        avoided = hovered + solid
        preferred = avoided + figures if placed.panel.anchor == "bottom" else avoided
        moved = _step_aside(placed, preferred, others) or _step_aside(placed, avoided, others)
        # A tall tooltip may find no gap between the panels. Covering one of them is better than not being shown.
        moved = moved or _step_aside(placed, hovered, others)
        if moved:
            visible.append(moved)
    return sorted(visible, key=lambda placed: placed.drawing_order)


def _step_aside(placed: _PlacedPanel, avoided: list[Rect], other_panels: list[Rect]) -> _PlacedPanel | None:
    """Moves a panel up or down as little as possible to uncover the `avoided` areas. Returns None if it cannot."""
    area = placed.area
    if not any(map(area.overlaps, avoided)):
        return placed
    window = Rect(0, 0, *resource(Camera).size)
    obstacles = avoided + other_panels
    shifts = []
    for obstacle in obstacles:
        shifts += [obstacle.top + _DODGE_GAP - area.bottom, obstacle.bottom - _DODGE_GAP - area.top]
    for shift in sorted(shifts, key=abs):
        candidate = area.shifted(0, round(shift))
        if window.contains(candidate) and not any(map(candidate.overlaps, obstacles)):
            return placed._replace(area=candidate)
    return None


def _area_between_panels(panels: list[_PlacedPanel]) -> Rect:
    """Returns the part of the window between the sidebars, and between the panels at the top and at the bottom."""
    window = Rect(0, 0, *resource(Camera).size)
    left, bottom, right, top = window
    for placed in panels:
        # Notices, tooltips and panels beside a hex come and go, so they do not count.
        if placed.layer > _MODAL_LAYER or not placed.panel.solid or placed.panel.beside:
            continue
        area = placed.area
        down, across = _ALIGNMENTS[placed.panel.anchor]
        is_narrow = area.right - area.left < window.right * _MAX_SIDEBAR_SHARE
        if is_narrow and across == 0:
            left = max(left, area.right)
        elif is_narrow and across == 1:
            right = min(right, area.left)
        elif down == 0:
            top = min(top, area.bottom)
        elif down == 1:
            bottom = max(bottom, area.top)
    return Rect(left, bottom, right, top)


def _reset_hotspots(
    modal: Panel | None, covered: list[_PlacedPanel], visible: list[_PlacedPanel], pixel_ratio: float
) -> None:
    """Records this frame's clickable areas, its panel areas and the modal panel's settings."""
    hotspots = resource(Hotspots)
    hotspots.spots = list(_clickable_areas(visible, modal is not None, pixel_ratio))
    hotspots.panels = [(placed.area, True) for placed in covered]
    hotspots.panels += [(placed.area, False) for placed in visible]
    hotspots.modal = modal.modal if modal else None
    hotspots.first = modal.first if modal else None
    hotspots.otherwise = modal.otherwise if modal else None
    hotspots.outside = modal.outside if modal else None


def _cover_window(rgba: tuple[float, ...]) -> None:
    """Covers the whole window with a colour, as a backdrop for a modal panel."""
    quad = (0, 0, *resource(Camera).size, *WHOLE_TEXTURE, *rgba, FULL_LIGHT)
    shaders().quads.draw([quad], shaders().white_texture, daylight=WHITE)


@cached_until_change
def _clickable_areas(visible: list[_PlacedPanel], has_modal: bool, pixel_ratio: float) -> Iterator[Hotspot]:
    """Yields a clickable area (`Hotspot`) for each panel, and for each button and bitmap in it."""
    for placed in visible:
        panel, texture, area = placed
        takes_input = bool(panel.modal) or not has_modal
        if takes_input or not panel.solid:
            is_notice = placed.layer > _MODAL_LAYER
            yield Hotspot(_to_logical(area, pixel_ratio), solid=panel.solid or is_notice)
        for area_in_panel, widget in texture.clickable:
            logical_area = _to_logical(area_in_panel.shifted(area.left, area.bottom), pixel_ratio)
            if isinstance(widget, Button):
                action = widget.action if widget.enabled and takes_input else None
                yield Hotspot(logical_area, action, widget.key, widget.hint)
            elif isinstance(widget, Bitmap) and takes_input:
                yield Hotspot(logical_area, widget.action)


def _draw_panel(placed: _PlacedPanel) -> None:
    panel, texture, area = placed
    shaders().draw_texture(texture.painted(_highlighted_action(panel)), area)
    if not panel.marks:
        return
    segments = line_segments(panel.marks, resource(Camera).interface_scale)
    for area_in_panel, widget in texture.clickable:
        if isinstance(widget, Bitmap):
            placement = (area.left + area_in_panel.left, area.bottom + area_in_panel.bottom, 1, 0)
            shaders().segments.draw(segments, daylight=WHITE, placement=placement)


def _highlighted_action(panel: Panel) -> object:
    """Returns the action of the button to highlight, or None.

    That is the button under the pointer or, in a modal panel, the button with the keyboard focus.
    """
    pointer = resource(Pointer)
    if pointer.spot and pointer.spot.action and not pointer.by_keyboard:
        return pointer.spot.action
    return pointer.focus.action if pointer.focus and panel.modal else None


def _to_logical(area: Rect, pixel_ratio: float) -> Rect:
    """Converts a rectangle from physical pixels to the logical pixels in which the pointer's position is given."""
    return Rect(*(edge / pixel_ratio for edge in area))


class NoticeSystem(esper.Processor):
    """Adds `Notice` events to the `Notices` resource, drops expired ones, and hides error reports on request."""

    def process(self, dt: float) -> None:
        waiting = resource(MessageQueue).notices
        for _ in range(len(waiting)):
            notice = waiting.popleft()
            if is_for_viewer(notice):
                tell(str(notice.text))
            elif notice.place is None:
                # The notice is for another faction, and waits until the window shows that faction.
                waiting.append(notice)
        notices = resource(Notices)
        theme_errors = resource(Theme).errors
        if theme_errors:
            notices.problems["Something is drawn with a name that the theme lacks."] = "\n".join(sorted(theme_errors))
        now = resource(Clock).now
        notices.short_lived = {text: expiry for text, expiry in notices.short_lived.items() if expiry > now}
        if resource(Controls).pressed(HIDE_PROBLEMS):
            notices.hidden = dict(notices.problems)
        # An error report that the player has hidden is shown again as soon as its text changes.
        notices.hidden = dict(notices.hidden.items() & notices.problems.items())


def notices_panel() -> Panel | None:
    """Returns a panel with the newest notices, or None if there are none."""
    lines = list(resource(Notices).short_lived)[-_MAX_NOTICES:]
    if not lines:
        return None
    content = column(*(Label(line, lines=5) for line in lines), align="center")
    anchor: Anchor = "bottom" if resource(Hotspots).modal else "top"
    return Panel(content, anchor, max_width=440, solid=False, layer=NOTICE_LAYER, last=True)


def problems_panel() -> Panel | None:
    """Returns a panel with the problems that the player has not hidden, such as errors in a mod, or else None."""
    notices = resource(Notices)
    labels: list[Label] = []
    for title, text in notices.problems.items():
        if title in notices.hidden:
            continue
        lines = text.splitlines()
        labels.append(Label(title, "heading", "danger"))
        labels += [Label(line[:_MAX_PROBLEM_LINE_LENGTH]) for line in lines[:_MAX_PROBLEM_LINES]]
        if len(lines) > _MAX_PROBLEM_LINES:
            labels.append(Label(f"and {len(lines) - _MAX_PROBLEM_LINES} more lines", "quiet"))
    if not labels:
        return None
    # While a modal panel is open, only that panel's buttons can be pressed.
    hide_button = None if resource(Hotspots).modal else Button(Label("Hide", "small"), HIDE_PROBLEMS)
    return Panel(column(*labels, hide_button), "center", max_width=720, solid=False, layer=PROBLEM_LAYER)
