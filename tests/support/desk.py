"""Runs one game with its input and picking but without a renderer, so that a test can send input with no display."""

from components import Rect, Settings
from components.ui.input import RawInput
from components.ui.view_state import Hotspot, Hotspots, Notices
from components.ui.widgets import EditText
from game import HEXFARER, Game
from game.window.host import WINDOW_PLUGINS
from systems import resource
from tests.support.user import User


def _draw_nothing(app):
    for name in ("RenderSystem", "OverlaySystem", "PanelSystem", "SoundSystem"):
        app.remove_system(name)


VIEW = WINDOW_PLUGINS
UNDRAWN = VIEW | {"undrawn": _draw_nothing}


class Desk(User):
    """A game that takes simulated input. It draws nothing unless `view` is VIEW, which needs the fixture `window`.

    To test what leads from one game to another, use `Application`. To test the layout of panels, use `Stage`.
    """

    def __init__(self, mods=(), mode="sandbox", seed=1, view=None, spec=HEXFARER, **settings):
        self.game = Game(seed, mods, mode, view=view or UNDRAWN, spec=spec)
        self.game.open_view(Settings(**settings))
        self.do()

    def frame(self, dt):
        self.game.step(dt)

    def run_until_settled(self, dt):
        dt = dt or 1 / 60
        self.frame(dt)
        while resource(RawInput).events:
            self.frame(dt)
        self.game.settle()

    def put_button(self, area, action):
        """Makes the input system believe that a button is drawn in this area. With the action None, it is a panel."""
        resource(Hotspots).spots.append(Hotspot(area, action))

    def put_dialog(self, action, has_text_field):
        """Makes the input system believe that a modal panel is drawn, with one button that has this action."""
        self.put_button(Rect(0, 0, 10, 10), action)
        if has_text_field:
            self.put_button(Rect(20, 0, 30, 10), EditText(None))
        resource(Hotspots).modal = "dialog"


def notices():
    """Returns the current game's resource that holds the short-lived messages, the problems and the sounds."""
    return resource(Notices)
