"""Gives the window's raw mouse and key events their meaning."""

import esper

from components import Camera, Clock, Controls
from components.ui.raw_input import KeyEvent, MouseEvent, RawInput, Resized
from components.ui.view_state import Hotspots, Pointer
from systems import resource
from systems.input.keyboard import Keyboard
from systems.input.mouse import Mouse, look_under
from systems.input.pacing import InputPacing


class InputSystem(esper.Processor):
    """Reads RawInput, which the window fills. Writes the Pointer, the Camera, Controls and the Clock.

    A move of the mouse sets the Pointer, and a drag or the wheel moves the Camera. A key, or the release of a click,
    adds an intent to Controls: the name of its key binding, with the point of the world that the pointer was on.
    """

    def __init__(self) -> None:
        self._pacing = InputPacing()
        self._mouse = Mouse()
        self._keyboard = Keyboard(self._pacing)

    def process(self, dt: float) -> None:
        self._begin_frame(dt)
        for event in self._pacing.take_events(resource(RawInput)):
            if isinstance(event, MouseEvent):
                self._mouse.handle(event, resource(Pointer), resource(Camera), resource(Controls))
            elif isinstance(event, KeyEvent):
                self._keyboard.handle(event, resource(Controls))
            elif isinstance(event, Resized):
                resource(Camera).resize(event.width, event.height, event.pixel_ratio)
            else:
                # The window has lost the focus, so it will not hear of the keys and buttons that come up.
                self._keyboard.held.clear()
                self._mouse.release()
        self._end_frame()

    def _begin_frame(self, dt: float) -> None:
        resource(Clock).now += dt
        resource(Controls).intents = []
        resource(Controls).typed = ""
        self._keyboard.focus.follow_panel()
        if resource(Hotspots).modal:
            self._keyboard.held.clear()
            self._mouse.held = None

    def _end_frame(self) -> None:
        controls = resource(Controls)
        controls.held = set(filter(None, [*self._keyboard.held.values(), self._mouse.held]))
        if controls.held:
            resource(Clock).stay_awake()
        # A panel may have opened under a pointer that has not moved.
        look_under(resource(Pointer))
