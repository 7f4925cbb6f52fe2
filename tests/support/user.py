"""What a user can do with the window and see in it. `Desk`, `Application` and `Stage` all have these methods.

Positions are in the window's logical pixels, measured from its bottom left. A mouse button is "Click", "RightClick" or
"MiddleClick".
"""

from contextlib import contextmanager

from components import Button, Camera, Clock, Controls, Label, Pointer, Rect, Row
from components.ui.input import (
    ButtonDown,
    ButtonUp,
    EditKey,
    FocusLost,
    KeyDown,
    KeyUp,
    PointerLeft,
    PointerMoved,
    RawInput,
    Resized,
    Scrolled,
    TextTyped,
)
from components.ui.view_state import Hotspot, Hotspots, Notices
from systems import resource, surface
from systems.core.messages import MessageQueue
from systems.core.registries import Displays, PlayRegistry
from systems.core.resources import mark_changed
from systems.ui.tooltip import tooltip

# A menu hides every panel on this layer or below it. Problems and notices are on higher layers.
# For these keys, the window reports an EditKey too.
_EDIT_KEYS = ("Left", "Right", "Home", "End", "Backspace", "Delete")
_MENU_LAYER = 5


def widgets(widget, widget_class):
    """Returns the outermost widgets of one class in a panel or a widget, in reading order."""
    if widget is None:
        return []
    if isinstance(widget, widget_class):
        return [widget]
    cells = [cell for row in getattr(widget, "rows", ()) for cell in row]
    children = [*getattr(widget, "children", ()), *cells, getattr(widget, "content", None)]
    return [found for child in children for found in widgets(child, widget_class)]


def texts(widget):
    """Returns the text of every label in a panel or a widget."""
    return [label.text for label in widgets(widget, Label)]


def to_screen(x, y):
    """Converts a point in world pixels to the window coordinates that mouse events use."""
    camera = resource(Camera)
    return tuple(pixels / camera.pixel_ratio for pixels in camera.to_pixels(x, y))


def commands_taken():
    """Returns the commands that the current game has carried out, without its first one, which is Start."""
    return resource(MessageQueue).command_log[1:]


class User:
    """The hands and eyes of a user.

    A subclass has a `game`, and defines `frame(dt)` and `run_until_settled(dt)`.
    """

    # Inside `at_once` and `without_waiting`, this list collects the input events.
    _collected = None

    def do(self, *events, dt=None):
        """Sends raw input events, if any, and runs frames of `dt` seconds until all that they cause has finished."""
        if self._collected is not None:
            self._collected += events
            return
        self.game.activate()
        if any(isinstance(event, KeyDown | ButtonDown) for event in events):
            self._look_at_the_screen()
        if not events:
            # The test may have changed a component's fields, which in the program only a mod's code does unannounced.
            mark_changed()
        resource(RawInput).events += events
        self.run_until_settled(dt)

    @contextmanager
    def at_once(self):
        """Makes all the input of a `with` block arrive before the same frame, at the end of the block."""
        with self._collecting() as events:
            yield
        self.do(*events)

    @contextmanager
    def without_waiting(self):
        """Only queues the input of a `with` block. No frame runs, and the user takes no time to react."""
        with self._collecting() as events:
            yield
        resource(RawInput).events += events

    def wait(self, seconds=1.0, fps=10):
        for _ in range(round(seconds * fps)):
            self.frame(1 / fps)

    def read_queued_input(self):
        """Runs frames until the game has read all queued input, and returns the actions that the input asked for."""
        actions = []
        while resource(RawInput).events:
            self.frame(1 / 60)
            actions += [intent.action for intent in resource(Controls).intents]
        return actions

    def point_of(self, pos):
        """Returns the point of the window at which a hex, an edge or a corner is drawn."""
        return to_screen(*surface(pos))

    def move_pointer(self, x, y):
        self.do(PointerMoved(x, y))

    def point_at(self, pos):
        self.move_pointer(*self.point_of(pos))

    def leave_window(self):
        """Moves the pointer out of the window."""
        self.do(PointerLeft())

    def lose_focus(self):
        """Gives the keyboard to another window."""
        self.do(FocusLost())

    def hold_button(self, x, y, button="Click"):
        self.do(ButtonDown(x, y, button))

    def release_button(self, x, y, button="Click"):
        self.do(ButtonUp(x, y, button))

    def click_at(self, x, y, button="Click"):
        self.do(PointerMoved(x, y), ButtonDown(x, y, button), ButtonUp(x, y, button))

    def click_hex(self, pos, button="Click"):
        self.click_at(*self.point_of(pos), button)

    def click_button(self, text, beside=None):
        """Clicks the button that shows `text`. `button` explains `beside`."""
        self.click_on(self.button(text, beside))

    def click_on(self, button):
        """Clicks a `Button`. Only a renderer lays panels out, so the button is put in a corner for the click."""
        spots = resource(Hotspots).spots
        spots.append(Hotspot(Rect(0, 0, 10, 10), button.action if button.enabled else None))
        self.click_at(5, 5)
        spots.pop()

    def drag(self, start, end, button="Click"):
        self.do(ButtonDown(*start, button), PointerMoved(*end), ButtonUp(*end, button))

    def scroll(self, x, y, notches):
        """Turns the mouse wheel. A positive number of notches zooms in."""
        self.do(Scrolled(x, y, notches))

    def press(self, *keys, ctrl=False):
        """Presses and releases each key in turn. A key is a name such as "G", "Escape" or "Ctrl+Z"."""
        for key in keys:
            name = key.removeprefix("Ctrl+")
            edits = [EditKey(name)] if name in _EDIT_KEYS else []
            self.do(KeyDown(name, ctrl or name != key), *edits, KeyUp(name))

    def hold_key(self, key, ctrl=False, shift=False, place=None):
        """Presses a key and keeps it down. `place` is the key's name on a US keyboard, if that differs."""
        self.do(KeyDown(key, ctrl, shift, place))

    def release_key(self, key):
        self.do(KeyUp(key))

    def type(self, text):
        """Types into the open text field."""
        self.do(TextTyped(text))

    def resize(self, width, height, pixel_ratio=1):
        self.do(Resized(width, height, pixel_ratio))

    @property
    def commands(self):
        """The commands that the game has carried out since Start."""
        return commands_taken()

    def panels(self):
        """Returns the panels that the game shows now. The open page, if there is one, comes last."""
        return resource(Displays).visible_panels(_MENU_LAYER)

    def dialog(self):
        """Returns the modal panel that takes all input, such as a page or an event's card, or None if there is none."""
        return next((panel for panel in reversed(self.panels()) if panel.modal), None)

    def texts(self):
        """Returns the text of every label in every panel."""
        return [text for panel in self.panels() for text in texts(panel)]

    def text(self):
        """Returns all of `texts` as one string, with one label on each line."""
        return "\n".join(self.texts())

    def buttons(self):
        """Returns the `Button` widgets within reach, which are those of the `dialog` while one is open."""
        return self._widgets_in_reach(Button)

    def button(self, text, beside=None):
        """Returns the first of `buttons` with exactly this label, or the first in a row that has the label `beside`."""
        candidates = self.buttons()
        if beside:
            rows = [row for row in self._widgets_in_reach(Row) if beside in texts(row)]
            candidates = [button for row in rows for button in widgets(row, Button)]
        for button in candidates:
            if text in texts(button):
                return button
        raise AssertionError(f"No button says {text!r}. The buttons are {[texts(button) for button in candidates]}.")

    def tooltip(self):
        """Returns the texts of the tooltip, which describes the hex or the button under the pointer."""
        return texts(tooltip())

    def shapes(self, shape_class=object):
        """Returns the shapes that the overlays draw on the map now, such as each `Badge` or each `Wash`."""
        shapes = [shape for overlay in resource(Displays).overlays for shape in overlay()]
        return [shape for shape in shapes if isinstance(shape, shape_class)]

    def notices(self):
        """Returns the short-lived messages that are showing."""
        return list(resource(Notices).short_lived)

    def problems(self):
        """Returns the error messages that stay until their cause is fixed, as a dictionary by their titles."""
        return dict(resource(Notices).problems)

    def floating_texts(self):
        """Returns the texts that are rising from places on the map."""
        return [floating.text for _, floating in resource(Notices).floating]

    def sounds(self):
        """Returns the names of the sounds that wait to be played. A `Desk` plays none, so there they add up."""
        return list(resource(Notices).sounds)

    def _widgets_in_reach(self, widget_class):
        dialog = self.dialog()
        panels = [dialog] if dialog else self.panels()
        return [widget for panel in panels for widget in widgets(panel, widget_class)]

    @contextmanager
    def _collecting(self):
        self._collected = []
        try:
            yield self._collected
        finally:
            self._collected = None

    def _look_at_the_screen(self):
        """Advances the clock by the player's reaction time, so that the next input is not ignored as too early."""
        resource(Pointer).last_click = None
        reaction_time = resource(PlayRegistry).reaction_time
        if reaction_time:
            self.frame(0)
            clock = resource(Clock)
            clock.now = max(clock.now, resource(Notices).impact) + reaction_time + 0.1
