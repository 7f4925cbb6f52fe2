"""Tells clicks from drags, and the map from the panels over it."""

import math

from components import Camera, Controls
from components.grid import Point
from components.ui.bindings import Bindings
from components.ui.raw_input import ButtonDown, ButtonUp, MouseEvent, PointerLeft, Scrolled
from components.ui.view_state import Hotspots, Pointer
from systems import resource, surface
from systems.input.pacing import is_stray_click

DRAG_THRESHOLD = 6
ZOOM_PER_NOTCH = 2**0.25
_MAX_NOTCHES = 40


class Mouse:
    def __init__(self) -> None:
        # While a drag paints, this is the name of the binding that it holds down.
        self.held: str | None = None
        self._press: ButtonDown | None = None
        self._pressed_on_panel = False
        self._pressed_action: object = None
        self._dragging = False

    def handle(self, event: MouseEvent, pointer: Pointer, camera: Camera, controls: Controls) -> None:
        if isinstance(event, PointerLeft):
            pointer.point = pointer.point if self._press else None
            return
        self._drag((event.x, event.y), pointer, camera)
        _move((event.x, event.y), pointer)
        if self.held:
            controls.ask("stroke", aimed_point())
        match event:
            case ButtonDown() if not is_stray_click():
                self._begin_press(event, pointer, controls)
            case ButtonUp() if self._press and self._press.button == event.button:
                self._end_press(event, pointer, controls)
            case Scrolled() if not pointer.over_panel:
                notches = max(-_MAX_NOTCHES, min(_MAX_NOTCHES, event.notches))
                camera.zoom_by(ZOOM_PER_NOTCH**notches, pointer.point)

    def release(self) -> None:
        self.held = None
        self._press = None

    def _drag(self, point: Point, pointer: Pointer, camera: Camera) -> None:
        if not self._press or self._pressed_on_panel or self.held:
            return
        pressed_at = (self._press.x, self._press.y)
        # The first move counts from the press, so that the grabbed point stays under the pointer.
        last = pointer.point if self._dragging and pointer.point else pressed_at
        self._dragging |= math.dist(point, pressed_at) > DRAG_THRESHOLD
        if self._dragging:
            camera.pan(last[0] - point[0], last[1] - point[1])

    def _begin_press(self, event: ButtonDown, pointer: Pointer, controls: Controls) -> None:
        self.held = None
        self._press = event
        self._dragging = False
        self._pressed_on_panel = pointer.over_panel or pointer.spot is not None
        self._pressed_action = pointer.spot and pointer.spot.action
        controls.rebinding = None
        binding = resource(Bindings).for_key("Click")
        if controls.drag_paints and event.button == "Click" and binding and not self._pressed_on_panel:
            self.held = binding.name
            controls.ask(binding.name, aimed_point())

    def _end_press(self, event: ButtonUp, pointer: Pointer, controls: Controls) -> None:
        was_painting = self.held is not None
        self.release()
        if was_painting or (pointer.spot and not pointer.spot.solid):
            return
        if self._pressed_on_panel:
            action = self._panel_action(pointer) if event.button == "Click" else None
        else:
            binding = resource(Bindings).for_key(event.button)
            action = binding.name if binding and not self._dragging else None
        if action is not None:
            controls.ask(action, aimed_point())

    def _panel_action(self, pointer: Pointer) -> object:
        """A button acts only if it was under the pointer at both the press and the release."""
        spot = pointer.spot
        if spot and spot.action is not None and spot.action == self._pressed_action:
            return spot.action
        hotspots = resource(Hotspots)
        return hotspots.otherwise if spot or hotspots.outside is None else hotspots.outside


def aimed_point() -> Point | None:
    """The point of the world that the keyboard's cursor, or else the mouse, is on."""
    pointer = resource(Pointer)
    if pointer.cursor:
        return surface(pointer.cursor)
    return resource(Camera).to_world(*pointer.point) if pointer.point and not pointer.over_panel else None


def look_under(pointer: Pointer) -> None:
    """Notes which panel or button the pointer is on."""
    hotspots = resource(Hotspots)
    hits = [spot for spot in hotspots.spots if pointer.point and spot.area.holds(pointer.point)]
    pointer.spot = hits[-1] if hits else None
    pointer.over_panel = bool(hotspots.modal) or any(spot.solid for spot in hits)


def _move(point: Point, pointer: Pointer) -> None:
    pointer.point = point
    pointer.cursor = None
    pointer.by_keyboard = False
    look_under(pointer)
    if pointer.focus and pointer.spot and pointer.spot.action is not None:
        pointer.focus = pointer.spot
