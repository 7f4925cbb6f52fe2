"""What a user can do with the window and see in it. `Desk` and `Stage` both have these methods.

Positions are in the window's logical pixels, measured from its bottom left. A button is "Click", "RightClick" or
"MiddleClick".
"""

from components import Button, Label
from components.ui.input import (
    ButtonDown,
    ButtonUp,
    FocusLost,
    KeyDown,
    KeyUp,
    PointerLeft,
    PointerMoved,
    Resized,
    Scrolled,
    TextTyped,
)
from components.ui.view_state import Notices
from systems import resource
from systems.core.registries import Displays
from systems.ui import ui_plugin

# A menu hides every panel on this layer or below it. Problems and notices are on higher layers.
_MENU_LAYER = 5


def widgets(widget, widget_class):
    """Returns the widgets of one class in a panel or a widget, in reading order."""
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


class User:
    """The hands and eyes of a user. A subclass defines `click_on`, and `do`, which sends input events."""

    def move_pointer(self, x, y):
        self.do(PointerMoved(x, y))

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

    def hold_key(self, key, ctrl=False, shift=False, place=None):
        """Presses a key and keeps it down. `place` is the key's name on a US keyboard, if that differs."""
        self.do(KeyDown(key, ctrl, shift, place))

    def release_key(self, key):
        self.do(KeyUp(key))

    def type(self, text):
        """Types into the open text field."""
        self.do(TextTyped(text))

    def scroll(self, x, y, notches):
        """Turns the mouse wheel. A positive number of notches zooms in."""
        self.do(Scrolled(x, y, notches))

    def resize(self, width, height, pixel_ratio=1):
        self.do(Resized(width, height, pixel_ratio))

    def click_button(self, text):
        """Clicks the button that shows `text`."""
        self.click_on(self.button(text))

    def panels(self):
        """Returns the panels that the game shows now. The open page, if there is one, comes last."""
        return resource(Displays).visible_panels(_MENU_LAYER)

    def texts(self):
        """Returns the text of every label in every panel."""
        return [text for panel in self.panels() for text in texts(panel)]

    def text(self):
        """Returns all of `texts` as one string, with one label on each line."""
        return "\n".join(self.texts())

    def buttons(self):
        """Returns the `Button` widgets within reach, which are those of the front modal panel while one is open."""
        panels = self.panels()
        modal_panels = [panel for panel in panels if panel.modal]
        return [button for panel in modal_panels[-1:] or panels for button in widgets(panel, Button)]

    def button(self, text):
        """Returns the first of `buttons` that has a label with exactly this text."""
        for button in self.buttons():
            if text in texts(button):
                return button
        raise AssertionError(
            f"No button says {text!r}. The buttons are {[texts(button) for button in self.buttons()]}."
        )

    def tooltip(self):
        """Returns the texts of the tooltip, which describes the hex or the button under the pointer."""
        return texts(ui_plugin.tooltip())

    def shapes(self, shape_class=object):
        """Returns the shapes that the overlays draw on the map now, such as each `Tag` or each `Wash`."""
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
