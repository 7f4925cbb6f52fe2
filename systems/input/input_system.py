"""Gives raw mouse and key events their meaning, and keeps the window drawing while input comes."""

import math

import esper

from components.ui import raw_input as raw
from components.ui.bindings import Binding, Bindings
from components.ui.camera import Camera
from components.ui.menu import Adjust
from components.ui.view_state import Clock, Controls, Hotspots, Pointer
from components.world.place_name import UNWRITABLE
from systems import resource, surface
from systems.core.mail import Mail
from systems.core.telling import tell
from systems.input.focus import Focus
from systems.input.navigation import MOVES
from systems.input.pacing import InputPacing, is_stray_click, takes_input_at_any_time

DRAG_THRESHOLD = 6
ZOOM_PER_NOTCH = 2**0.25


class InputSystem(esper.Processor):
    """Reads RawInput, Bindings and Hotspots. Writes Clock, Pointer, Camera, Controls, and whether input is ignored."""

    def __init__(self) -> None:
        self._press: raw.ButtonDown | None = None
        self._pressed_on_panel = False
        self._pressed_action: object = None
        self._dragging = False
        self._held: dict[str, str] = {}
        self._focus = Focus()
        self._pacing = InputPacing()

    def process(self, dt: float) -> None:
        clock, reported, controls = resource(Clock), resource(raw.RawInput), resource(Controls)
        clock.now += dt
        controls.intents, controls.typed = [], ""
        self._focus.follow_panel()
        if resource(Hotspots).modal:
            self._held.clear()
        self._pacing.watch()
        handled = self._handle_all(reported.events)
        del reported.events[:handled]
        resource(Mail).ignoring_input = bool(controls.intents) and self._pacing.is_too_early()
        controls.held = set(self._held.values())
        if handled or controls.held:
            clock.stay_awake()
        self._look_under_pointer()

    def _handle_all(self, events: list[raw.RawEvent]) -> int:
        """Returns how many were handled. What follows a press waits for the next frame, which shows what that did."""
        one_at_a_time = not takes_input_at_any_time()
        for count, event in enumerate(events, 1):
            self._handle(event)
            if one_at_a_time and resource(Controls).intents:
                return count
        return len(events)

    def _handle(self, event: raw.RawEvent) -> None:
        camera, pointer = resource(Camera), resource(Pointer)
        if isinstance(event, raw.PointerMoved | raw.ButtonDown | raw.ButtonUp | raw.Scrolled):
            self._move_pointer(event.x, event.y)
        match event:
            case raw.ButtonDown() if not is_stray_click():
                self._begin_press(event)
            case raw.ButtonUp() if self._press and self._press.button == event.button:
                self._release(event)
            case raw.Scrolled() if not pointer.over_panel:
                camera.zoom_by(ZOOM_PER_NOTCH ** max(-40, min(40, event.notches)), pointer.point)
            case raw.KeyDown():
                self._key_down(event)
            case raw.KeyUp():
                self._held.pop(event.key, None)
            case raw.TextTyped():
                resource(Controls).typed += UNWRITABLE.sub("", event.text)
            case raw.FocusLost():
                self._held.clear()
                self._press = None
            case raw.PointerLeft() if not self._press:
                pointer.point = None
            case raw.Resized():
                camera.resize(event.width, event.height, event.pixel_ratio)

    def _key_down(self, event: raw.KeyDown) -> None:
        controls, bindings, hotspots = resource(Controls), resource(Bindings), resource(Hotspots)
        key, binding = _chords(event)[0], _binding_for(event)
        if key == "Backspace":
            controls.typed += "\b"
        if name := controls.rebinding:
            controls.rebinding = None
            if key != "Escape":
                if rival := bindings.rival(name, key):
                    tell(f'{key} no longer does "{rival.description}".')
                self._ask_for(Adjust("keys", bindings.rebound(name, key)))
        elif hotspots.takes_text and (len(key) == 1 or key in ("Space", "Backspace")):
            return
        elif hotspots.modal:
            in_panel = _binding_for(event, in_panel=True)
            name = in_panel.name if in_panel else None
            # The Enter that made a move must not also press a button on the page that the move opened.
            if name == "press button" and self._pacing.screen_is_new():
                return
            action = self._focus.take(key, name)
            if action is not None:
                self._ask_for(action)
            elif binding and binding.always and len(key) > 1:
                self._ask_for(binding.name)
        elif binding := binding or _cursor_move_at(event):
            self._held[event.key] = binding.name
            self._ask_for(binding.name)

    def _move_pointer(self, x: float, y: float) -> None:
        pointer = resource(Pointer)
        if self._press and not self._pressed_on_panel and "Click" not in self._held:
            pressed_at = (self._press.x, self._press.y)
            # The first move counts from the press, so that the grabbed point stays under the pointer.
            last_x, last_y = pointer.point if self._dragging and pointer.point else pressed_at
            self._dragging |= math.dist((x, y), pressed_at) > DRAG_THRESHOLD
            if self._dragging:
                resource(Camera).pan(last_x - x, last_y - y)
        pointer.point, pointer.cursor, pointer.by_keyboard = (x, y), None, False
        self._look_under_pointer()
        if pointer.focus and pointer.spot and pointer.spot.action is not None:
            pointer.focus = pointer.spot
        if "Click" in self._held:
            self._ask_for("stroke")

    def _begin_press(self, event: raw.ButtonDown) -> None:
        pointer, controls = resource(Pointer), resource(Controls)
        self._held.pop("Click", None)
        self._press, self._dragging, controls.rebinding = event, False, None
        self._pressed_on_panel = pointer.over_panel or pointer.spot is not None
        self._pressed_action = pointer.spot and pointer.spot.action
        binding = resource(Bindings).for_key("Click")
        if controls.drag_paints and event.button == "Click" and binding and not self._pressed_on_panel:
            self._held["Click"] = binding.name
            self._ask_for(binding.name)

    def _release(self, event: raw.ButtonUp) -> None:
        spot = resource(Pointer).spot
        self._press = None
        if self._held.pop("Click", None) or (spot and not spot.solid):
            return
        if self._pressed_on_panel:
            action = spot.action if spot and spot.action == self._pressed_action else None
            hotspots = resource(Hotspots)
            if action is None:
                action = hotspots.otherwise if spot or hotspots.outside is None else hotspots.outside
            if action is not None and event.button == "Click":
                self._ask_for(action)
        elif not self._dragging and (binding := resource(Bindings).for_key(event.button)):
            self._ask_for(binding.name)

    def _ask_for(self, action: object) -> None:
        pointer, controls = resource(Pointer), resource(Controls)
        point = resource(Camera).to_world(*pointer.point) if pointer.point and not pointer.over_panel else None
        controls.ask(action, surface(pointer.cursor) if pointer.cursor else point)

    def _look_under_pointer(self) -> None:
        pointer, hotspots = resource(Pointer), resource(Hotspots)
        hits = [spot for spot in hotspots.spots if pointer.point and spot.area.holds(pointer.point)]
        pointer.spot = hits[-1] if hits else None
        pointer.over_panel = bool(hotspots.modal) or any(spot.solid for spot in hits)


def _chords(event: raw.KeyDown) -> list[str]:
    """The names of a key press, the most exact first. Shift counts only with Ctrl: some layouts need it for a sign."""
    prefixes = ["Ctrl+Shift+"] * event.shift + ["Ctrl+"] if event.ctrl else [""]
    return [prefix + event.key for prefix in prefixes]


def _binding_for(event: raw.KeyDown, in_panel: bool = False) -> Binding | None:
    return next(filter(None, (resource(Bindings).for_key(chord, in_panel) for chord in _chords(event))), None)


def _cursor_move_at(event: raw.KeyDown) -> Binding | None:
    """W, A, S and D were chosen for where they lie, so a free key in one of those places moves the cursor too."""
    binding = resource(Bindings).for_key(event.place) if event.place and not event.ctrl else None
    return binding if binding and binding.name in MOVES and event.place in binding.keys else None
