"""The system that interprets the window's raw mouse and key events."""

import esper

from components import Camera, Clock, Controls
from components.ui.input import KeyEvent, MouseEvent, RawInput, Resized
from components.ui.view_state import Hotspots, Pointer
from systems import resource
from systems.input.keyboard import Keyboard
from systems.input.mouse import Mouse, update_hotspot_under
from systems.input.pacing import InputPacing


class InputSystem(esper.Processor):
    """Reads RawInput, which the window fills. Writes the Pointer, the Camera, Controls and the Clock.

    Moving the mouse sets the Pointer, and dragging or the wheel moves the Camera. A key press or a click adds an
    `Intent` to Controls. The intent holds the name of the key binding or the action of the button, and the point of the
    world that the pointer was on.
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
                # The window has lost the focus, so it will not be told when the held keys and buttons are released.
                self._keyboard.held_bindings.clear()
                self._mouse.release()
        self._end_frame()

    def _begin_frame(self, dt: float) -> None:
        """Advances the Clock and clears the last frame's input. A modal panel also releases all held keys."""
        resource(Clock).now += dt
        resource(Controls).intents = []
        resource(Controls).text_edits = []
        self._keyboard.focus.follow_panel()
        if resource(Hotspots).modal:
            self._keyboard.held_bindings.clear()
            self._mouse.held_binding = None

    def _end_frame(self) -> None:
        """Records in Controls which key bindings are held down, and finds the panel or button under the mouse."""
        controls = resource(Controls)
        controls.held = set(self._keyboard.held_bindings.values())
        if self._mouse.held_binding:
            controls.held.add(self._mouse.held_binding)
        if controls.held:
            resource(Clock).stay_awake()
        # Check again what is under the mouse, because a panel may have opened there although the mouse has not moved.
        update_hotspot_under(resource(Pointer))
