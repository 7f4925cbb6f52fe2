"""Changes the settings, and keeps the layout, the keys and the interface's scale in step with them."""

import esper

from components.grid import Layout
from components.ui.bindings import Bindings
from components.ui.camera import LAYOUTS, Camera
from components.ui.menu import ChangeSetting, RebindKey
from components.ui.settings import Settings
from components.ui.view_state import Controls
from systems import resource, set_resource
from systems.view.notifications import tell

_SWITCHES = {"orientation": ("flat", "pointy"), "picker": ("rounding", "table"), "full screen": (True, False)}


class SettingsSystem(esper.Processor):
    """Reads Controls. Writes Settings, Bindings, Layout and Camera."""

    def process(self, dt: float) -> None:
        controls, camera = resource(Controls), resource(Camera)
        for name, (one, other) in _SWITCHES.items():
            if controls.pressed(name):
                key = name.replace(" ", "_")
                _adjust(key, value := other if getattr(resource(Settings), key) == one else one)
                if isinstance(value, str):
                    tell(f"{name.capitalize()}: {value}")
        for adjust in controls.asked(ChangeSetting):
            _adjust(adjust.setting, dict(adjust.value) if adjust.setting == "keys" else adjust.value)  # type: ignore[call-overload]
        for rebind in controls.asked(RebindKey):
            controls.rebinding = rebind.binding

        settings = resource(Settings)
        resource(Bindings).chosen = settings.keys
        camera.wanted_interface_scale = settings.interface_scale
        before, layout = resource(Layout), LAYOUTS[settings.orientation]
        if layout != before:
            camera.x, camera.y = layout.to_pixels(*before.to_axial(camera.x, camera.y))
            camera.goal = None
            set_resource(layout)


def _adjust(key: str, value: object) -> None:
    set_resource(resource(Settings).model_copy(update={key: value}))
