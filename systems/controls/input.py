"""Gives raw mouse and key events their meaning."""

import math

import esper

from components.camera import Camera
from components.keys import Bindings
from components.raw_input import (
    ButtonDown,
    ButtonUp,
    FocusLost,
    KeyDown,
    KeyUp,
    PointerLeft,
    PointerMoved,
    RawEvent,
    RawInput,
    Resized,
    Scrolled,
)
from components.view import Clock, Controls, Hotspots, Intent, Pointer
from systems import resource

DRAG_THRESHOLD = 6
ZOOM_PER_NOTCH = 2**0.25


class InputSystem(esper.Processor):
    """Reads RawInput, Bindings and Hotspots. Writes Clock, Pointer, Camera and Controls."""

    def __init__(self) -> None:
        self._press: ButtonDown | None = None
        self._pressed_on_panel = False
        self._pressed_action: object = None
        self._dragging = False
        self._held: dict[str, str] = {}

    def process(self, dt: float) -> None:
        resource(Clock).now += dt
        raw, controls = resource(RawInput), resource(Controls)
        controls.intents = []
        events, raw.events = raw.events, []
        for event in events:
            self._handle(event)
        controls.held = set(self._held.values())
        self._look_under_pointer()

    def _handle(self, event: RawEvent) -> None:
        camera, pointer = resource(Camera), resource(Pointer)
        if isinstance(event, PointerMoved | ButtonDown | ButtonUp | Scrolled):
            self._move_pointer(event.x, event.y)
        match event:
            case ButtonDown():
                self._press, self._dragging = event, False
                self._pressed_on_panel, self._pressed_action = pointer.over_panel, pointer.button_action
            case ButtonUp() if self._press and self._press.button == event.button:
                self._release(event)
            case Scrolled() if not pointer.over_panel:
                camera.zoom_by(ZOOM_PER_NOTCH ** max(-40, min(40, event.notches)), pointer.point)
            case KeyDown():
                if binding := resource(Bindings).for_key(f"Ctrl+{event.key}" if event.ctrl else event.key):
                    self._held[event.key] = binding.name
                    self._ask_for(binding.name)
            case KeyUp():
                self._held.pop(event.key, None)
            case FocusLost():
                self._held.clear()
                self._press = None
            case PointerLeft() if not self._press:
                pointer.point = None
            case Resized():
                camera.width, camera.height, camera.pixel_ratio = event.width, event.height, event.pixel_ratio

    def _move_pointer(self, x: float, y: float) -> None:
        pointer = resource(Pointer)
        if self._press and not self._pressed_on_panel:
            pressed_at = (self._press.x, self._press.y)
            # The first move counts from the press, so that the grabbed point stays under the pointer.
            last_x, last_y = pointer.point if self._dragging and pointer.point else pressed_at
            self._dragging |= math.dist((x, y), pressed_at) > DRAG_THRESHOLD
            if self._dragging:
                resource(Camera).pan(last_x - x, last_y - y)
        pointer.point = (x, y)
        self._look_under_pointer()

    def _release(self, event: ButtonUp) -> None:
        pointer = resource(Pointer)
        self._press = None
        if self._pressed_on_panel:
            action = pointer.button_action
            if action is not None and action == self._pressed_action and event.button == "Click":
                self._ask_for(action)
        elif not self._dragging and (binding := resource(Bindings).for_key(event.button)):
            self._ask_for(binding.name)

    def _ask_for(self, action: object) -> None:
        pointer, controls = resource(Pointer), resource(Controls)
        point = resource(Camera).to_world(*pointer.point) if pointer.point and not pointer.over_panel else None
        controls.intents.append(Intent(action, point))
        if isinstance(action, str):
            controls.switched_on ^= {action}

    def _look_under_pointer(self) -> None:
        pointer = resource(Pointer)
        hits = [action for area, action in resource(Hotspots).areas if pointer.point and area.holds(pointer.point)]
        pointer.over_panel, pointer.button_action = bool(hits), hits[-1] if hits else None
