"""Interprets the mouse: tells a click from a drag, and a click on the map from a click on a panel."""

import math

from components import Camera, Controls
from components.grid import Point
from components.ui.input import Bindings, ButtonDown, ButtonUp, MouseEvent, PointerLeft, Scrolled
from components.ui.view_state import Hotspots, Pointer
from systems import resource, surface
from systems.input.pacing import is_accidental_double_click

# A press becomes a drag once the mouse has moved more than this many screen points.
_DRAG_THRESHOLD = 6
_ZOOM_PER_NOTCH = 2**0.25
_MAX_NOTCHES = 40


class Mouse:
    """Turns mouse events into changes of the `Pointer` and the `Camera`, and into intents in `Controls`."""

    def __init__(self) -> None:
        # While the user paints by dragging in the map editor, this is the name of the left click's key binding. At
        # other times it is None.
        self.held_binding: str | None = None
        self._press: ButtonDown | None = None
        self._pressed_on_panel = False
        self._pressed_action: object = None
        self._dragging = False

    def handle(self, event: MouseEvent, pointer: Pointer, camera: Camera, controls: Controls) -> None:
        """Handles one mouse event: moves the pointer, pans or zooms the camera, or adds a click to `controls`."""
        if isinstance(event, PointerLeft):
            # The mouse has left the window. Its position is kept while a button is down, so a drag can go on.
            if not self._press:
                pointer.point = None
            return
        self._pan_if_dragging((event.x, event.y), pointer, camera)
        _move_pointer((event.x, event.y), pointer)
        if self.held_binding:
            # While the user paints in the map editor, each movement extends the brush stroke.
            controls.ask("stroke", aimed_point())
        match event:
            case ButtonDown() if not is_accidental_double_click():
                self._begin_press(event, pointer, controls)
            case ButtonUp() if self._press and self._press.button == event.button:
                self._end_press(event, pointer, controls)
            case Scrolled() if not pointer.over_panel:
                notches = max(-_MAX_NOTCHES, min(_MAX_NOTCHES, event.notches))
                camera.zoom_by(_ZOOM_PER_NOTCH**notches, pointer.point)

    def release(self) -> None:
        """Forgets the button that is down, so that no click or drag follows from it."""
        self.held_binding = None
        self._press = None

    def _pan_if_dragging(self, point: Point, pointer: Pointer, camera: Camera) -> None:
        """Pans the camera with the mouse, if a button was pressed on the map and has been dragged far enough."""
        if not self._press or self._pressed_on_panel or self.held_binding:
            return
        pressed_at = (self._press.x, self._press.y)
        # The first movement of a drag is measured from where the button was pressed, so that the grabbed point of the
        # map stays under the pointer.
        last_x, last_y = pointer.point if self._dragging and pointer.point else pressed_at
        if math.dist(point, pressed_at) > _DRAG_THRESHOLD:
            self._dragging = True
        if self._dragging:
            camera.pan(last_x - point[0], last_y - point[1])

    def _begin_press(self, event: ButtonDown, pointer: Pointer, controls: Controls) -> None:
        """Records where a mouse button went down. In the map editor, a left press on the map also starts painting."""
        self.held_binding = None
        self._press = event
        self._dragging = False
        self._pressed_on_panel = pointer.over_panel or pointer.spot is not None
        self._pressed_action = pointer.spot.action if pointer.spot else None
        controls.rebinding = None
        binding = resource(Bindings).for_key("Click")
        if controls.drag_paints and event.button == "Click" and binding and not self._pressed_on_panel:
            self.held_binding = binding.name
            controls.ask(binding.name, aimed_point())

    def _end_press(self, event: ButtonUp, pointer: Pointer, controls: Controls) -> None:
        """Handles the release of a mouse button. Unless it ends a drag, it becomes a click on a panel or on the map."""
        was_painting = self.held_binding is not None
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
        """Returns the action of the panel button that was clicked: both pressed and released under the pointer.

        If no button was clicked, returns the modal panel's fallback action: `outside` for a click beside the panel, if
        that is set, and else `otherwise`. The fallback may be None.
        """
        spot = pointer.spot
        if spot and spot.action is not None and spot.action == self._pressed_action:
            return spot.action
        hotspots = resource(Hotspots)
        return hotspots.otherwise if spot or hotspots.outside is None else hotspots.outside


def aimed_point() -> Point | None:
    """Returns the point of the world under the keyboard's cursor, or else under the mouse. Over a panel, it is None."""
    pointer = resource(Pointer)
    if pointer.cursor:
        return surface(pointer.cursor)
    return resource(Camera).to_world(*pointer.point) if pointer.point and not pointer.over_panel else None


def update_hotspot_under(pointer: Pointer) -> None:
    """Records in `pointer` which panel or button the mouse is on."""
    hotspots = resource(Hotspots)
    spots_under = [spot for spot in hotspots.spots if pointer.point and spot.area.holds(pointer.point)]
    pointer.spot = spots_under[-1] if spots_under else None
    pointer.over_panel = bool(hotspots.modal) or any(spot.solid for spot in spots_under)


def _move_pointer(point: Point, pointer: Pointer) -> None:
    """Moves the pointer to `point`. Using the mouse hides the keyboard's cursor, and focuses the button under it."""
    pointer.point = point
    pointer.cursor = None
    pointer.by_keyboard = False
    update_hotspot_under(pointer)
    if pointer.focus and pointer.spot and pointer.spot.action is not None:
        pointer.focus = pointer.spot
