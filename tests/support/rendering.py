"""Reads the renderer's pixels and overlays, and simplifies the picture so that a test can check single colours."""

import numpy as np

from components.ui.settings import Theme
from systems import resource, set_resource
from systems.core.registries import Displays
from systems.view.media import Pictures
from tests.support.desk import VIEW, Desk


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


def overlay_shapes(shape_class):
    """Returns the shapes of one class that the overlays would draw in this frame."""
    return [shape for overlay in resource(Displays).overlays for shape in overlay() if isinstance(shape, shape_class)]


def make_mist_white():
    """Makes the background white, so that any gap between dark tiles stands out."""
    theme = resource(Theme)
    set_resource(theme.model_copy(update={"colors": theme.colors | {"mist_deep": "#ffffff", "mist_pale": "#ffffff"}}))


def reload_pictures(files=None):
    """Replaces the picture files, by default with the same ones. The next frame then repaints the whole map."""
    set_resource(Pictures(resource(Pictures).files if files is None else files))
