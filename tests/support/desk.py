"""A game with its input and picking, but no renderer: a test plays the window's part."""

from components.ui.camera import Camera
from components.ui.raw_input import ButtonDown, ButtonUp, KeyDown, KeyUp, PointerMoved, RawInput
from components.ui.settings import Settings
from components.ui.view_state import Clock, Notices, Pointer
from game.game import Game
from game.spec import HEXFARER
from game.window.host import WINDOW_PLUGINS
from systems import resource, surface
from systems.core.messages import MessageQueue
from systems.core.registries import PlayRegistry


def _draw_nothing(app):
    for name in ("RenderSystem", "OverlaySystem", "PanelSystem", "SoundSystem"):
        app.remove_system(name)


VIEW = WINDOW_PLUGINS
UNDRAWN = VIEW | {"undrawn": _draw_nothing}


def to_screen(x, y):
    """From the world to a point that the pointer can be on."""
    camera = resource(Camera)
    return tuple(pixels / camera.pixel_ratio for pixels in camera.to_pixels(x, y))


def look_at_the_screen(frame):
    """Lets the time pass that a player takes to see the last result."""
    resource(Pointer).last_click = None
    reaction_time = resource(PlayRegistry).reaction_time
    if reaction_time:
        frame(0)
        resource(Clock).now = max(resource(Clock).now, resource(Notices).impact) + reaction_time + 0.1


class Desk:
    def __init__(self, mods=(), mode="sandbox", seed=1, view=None, spec=HEXFARER, **settings):
        self.game = Game(seed, mods, mode, view=view or UNDRAWN, spec=spec)
        self.game.open_view(Settings(**settings))
        self.do()

    def do(self, *events):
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
        return resource(MessageQueue).taken[1:]


def texts(widget):
    """Every label's text in a panel or a widget."""
    if widget is None:
        return []
    if hasattr(widget, "text"):
        return [widget.text]
    cells = [cell for row in getattr(widget, "rows", ()) for cell in row]
    children = [*getattr(widget, "children", ()), *cells, getattr(widget, "content", None)]
    return [text for child in children for text in texts(child)]
