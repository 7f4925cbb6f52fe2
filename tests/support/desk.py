"""Runs a game with its input and picking but without a renderer, so that a test can send input with no display."""

from components import Camera, Clock, Pointer, Settings
from components.ui.camera import Rect
from components.ui.input import ButtonDown, ButtonUp, KeyDown, KeyUp, PointerMoved, RawInput
from components.ui.view_state import Hotspot, Hotspots, Notices
from game import HEXFARER, Game
from game.window.host import WINDOW_PLUGINS
from systems import resource, surface
from systems.core.messages import MessageQueue
from systems.core.registries import PlayRegistry
from tests.support.user import User
from tests.support.user import texts as texts


def _draw_nothing(app):
    for name in ("RenderSystem", "OverlaySystem", "PanelSystem", "SoundSystem"):
        app.remove_system(name)


VIEW = WINDOW_PLUGINS
UNDRAWN = VIEW | {"undrawn": _draw_nothing}


def to_screen(x, y):
    """Converts a point in world pixels to the window coordinates that mouse events use."""
    camera = resource(Camera)
    return tuple(pixels / camera.pixel_ratio for pixels in camera.to_pixels(x, y))


def look_at_the_screen(frame):
    """Advances the clock by the player's reaction time, so that the next input is not ignored as too early."""
    resource(Pointer).last_click = None
    reaction_time = resource(PlayRegistry).reaction_time
    if reaction_time:
        frame(0)
        resource(Clock).now = max(resource(Clock).now, resource(Notices).impact) + reaction_time + 0.1


def commands_taken():
    """Returns the commands that the current game has carried out, without its first one, which is Start."""
    return resource(MessageQueue).command_log[1:]


def notices():
    """Returns the current game's resource that holds the passing messages, the problems and the sounds."""
    return resource(Notices)


class Desk(User):
    """A game that takes simulated input and draws nothing. To test panels or pixels, use `Stage`."""

    def __init__(self, mods=(), mode="sandbox", seed=1, view=None, spec=HEXFARER, **settings):
        self.game = Game(seed, mods, mode, view=view or UNDRAWN, spec=spec)
        self.game.open_view(Settings(**settings))
        self.do()

    def do(self, *events):
        """Sends raw input events, and runs frames until everything that they cause has finished."""
        if any(isinstance(event, KeyDown | ButtonDown) for event in events):
            look_at_the_screen(self.game.step)
        resource(RawInput).events += events
        self.game.step()
        while resource(RawInput).events:
            self.game.step()
        self.game.settle()

    def wait(self, seconds=1.0):
        for _ in range(round(seconds * 10)):
            self.game.step(0.1)

    def click(self, x, y, button="Click"):
        self.do(PointerMoved(x, y), ButtonDown(x, y, button), ButtonUp(x, y, button))

    def click_on(self, button):
        """Clicks a `Button`. A desk lays out no panels, so the button is put in a corner for the click."""
        spots = resource(Hotspots).spots
        spots.append(Hotspot(Rect(0, 0, 10, 10), button.action if button.enabled else None))
        self.click(5, 5)
        spots.pop()

    def drag(self, start, end):
        self.do(ButtonDown(*start), PointerMoved(*end), ButtonUp(*end))

    def press(self, key, ctrl=False):
        self.do(KeyDown(key, ctrl), KeyUp(key))

    def point_at(self, pos):
        self.do(PointerMoved(*self.screen_point(pos)))

    def screen_point(self, pos):
        return to_screen(*surface(pos))

    @property
    def commands(self):
        return commands_taken()
