"""Reads the renderer's pixels and sounds, and simplifies the picture so that a test can check single colours."""

import numpy as np

from components import Camera, Layout
from components.ui.settings import Theme
from components.ui.view_state import Notices
from systems import resource, set_resource, surface
from systems.core.registries import Displays
from systems.render.speaker import SoundSystem
from systems.view.media import Pictures
from systems.view.relief import FLOOR_LEVEL, HEIGHT_STEP
from tests.support.desk import VIEW, Desk
from tests.support.user import to_screen


def read_pixels(window):
    """Returns the window's picture as an array [y, x, channel], with y counted from the bottom."""
    data = window.ctx.screen.read(viewport=(0, 0, 1280, 720), components=3)
    return np.frombuffer(data, np.uint8).reshape(720, 1280, 3).astype(int)


def desk_without_panels(*mods, **options):
    """Returns a Desk that draws the map and its overlays, but no panels."""
    desk = Desk(mods, view=VIEW, **options)
    resource(Displays).panels.clear()
    return desk


def remove_overlays():
    resource(Displays).overlays.clear()


def theme_rgb(name):
    """Returns a colour of the current game's theme, as red, green and blue from 0 to 255."""
    return tuple(resource(Theme).rgba(name)[:3])


def make_mist_white():
    """Makes the background white, so that any gap between dark tiles stands out."""
    theme = resource(Theme)
    set_resource(theme.model_copy(update={"colors": theme.colors | {"mist_deep": "#ffffff", "mist_pale": "#ffffff"}}))


def reload_pictures(files=None):
    """Replaces the picture files, by default with the same ones. The next frame then repaints the whole map."""
    set_resource(Pictures(resource(Pictures).files if files is None else files))


def jump_to_zoom(desk, zoom):
    """Sets the zoom at once, and draws until the picture is sharp. The first frame only stretches the last picture."""
    camera = resource(Camera)
    camera.zoom = float(zoom)
    camera.goal_zoom = camera.zoom
    desk.do()
    desk.do()


def outline_midpoints(pos):
    """Returns the window points of the middles of the six sides of a lone tile's outline.

    Below the tile's lower edges, the outline goes round the tile's side, which reaches down to the floor.
    """
    layout = resource(Layout)
    _, center_y = layout.center(pos)
    top_height = surface(pos)[1] - center_y
    floor_height = FLOOR_LEVEL * HEIGHT_STEP
    return [to_screen(x, y + (floor_height if y < center_y else top_height)) for x, y in layout.edge_midpoints(pos)]


def record_sounds(monkeypatch):
    """Returns a list that collects the names of the sounds that would have been played from now on."""
    names = []

    def listen(self, dt):
        names.extend(resource(Notices).sounds)
        resource(Notices).sounds.clear()

    monkeypatch.setattr(SoundSystem, "process", listen)
    return names
