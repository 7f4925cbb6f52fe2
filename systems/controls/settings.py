"""Changes the settings by key, and keeps the layout in step with them."""

import esper

from components.camera import LAYOUTS, Camera
from components.grid import Layout
from components.view import Controls, Settings
from systems import resource, set_resource
from systems.frame.notices import tell


class SettingsSystem(esper.Processor):
    """Reads Controls. Writes Settings, Layout and Camera."""

    def process(self, dt: float) -> None:
        controls = resource(Controls)
        if controls.pressed("orientation"):
            _switch("orientation", "flat", "pointy")
        if controls.pressed("picker"):
            _switch("picker", "rounding", "table")

        before, layout = resource(Layout), LAYOUTS[resource(Settings).orientation]
        if layout != before:
            camera = resource(Camera)
            camera.x, camera.y = layout.to_pixels(*before.to_axial(camera.x, camera.y))
            camera.goal = None
            set_resource(layout)


def _switch(key: str, one: str, other: str) -> None:
    settings = resource(Settings)
    value = other if getattr(settings, key) == one else one
    set_resource(settings.model_copy(update={key: value}))
    tell(f"{key.capitalize()}: {value}")
