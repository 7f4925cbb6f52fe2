"""Opens and closes pages.
The page of all keys.
Changes the settings, and keeps the layout, the keys and the interface's scale in step with them."""

from functools import lru_cache

import esper

from components.errors import suggestion
from components.grid import Layout
from components.ui.bindings import Bindings
from components.ui.camera import LAYOUTS, Camera
from components.ui.menu import Back, ChangeSetting, Menu, Open, RebindKey, ScrollPage
from components.ui.settings import Settings
from components.ui.view_state import Controls
from components.ui.widgets import Button, Gap, Label, Panel, Widget, button, column, row, table
from systems import resource, set_resource
from systems.core.registries import Displays
from systems.view.buttons import paged, short
from systems.view.notifications import sound, tell


def _is_bare(name: str) -> bool:
    binding = resource(Bindings).by_name.get(name)
    return not (binding and (binding.command or binding.on_tile or binding.on_edge or binding.on_corner))


class MenuSystem(esper.Processor):
    """Reads Controls. Writes the Menu. The title has nothing behind it, so it never closes."""

    def process(self, dt: float) -> None:
        menu, pages = resource(Menu), resource(Displays).pages
        for action, _ in resource(Controls).intents:
            # A bare binding with a page's name opens that page, or closes it if it is in front.
            if action == "menu" or (isinstance(action, str) and action in pages and _is_bare(action)):
                action = Back() if menu.front == action or (action == "menu" and menu.pages) else Open(str(action))
            if isinstance(action, Open) and action.page in pages and action.page not in menu.pages:
                menu.pages.append(action.page)
                menu.subject = menu.subject if action.subject is None else action.subject
            elif isinstance(action, Open) and action.page not in (*pages, "menu"):
                tell(f'There is no page "{action.page}". {suggestion(action.page, pages)}')
            elif isinstance(action, Back) and menu.front not in (None, "title"):
                menu.pages.pop()
                menu.subject = menu.subject if menu.pages else None
            elif not isinstance(action, ScrollPage):
                continue
            menu.scroll = action.to if isinstance(action, ScrollPage) else 0
            sound("click")


_COLUMNS, _ROWS = 3, 13


def keys_page() -> Panel:
    bindings, rebinding = resource(Bindings), resource(Controls).rebinding
    listed = {binding.name: binding for binding in (*bindings.elsewhere, *bindings.by_name.values())}
    # Plugins are built from the general to the particular, and players look for the particular.
    owners = list(dict.fromkeys(binding.owner for binding in listed.values()))
    ordered = sorted(listed.values(), key=lambda binding: (binding.in_panel, -owners.index(binding.owner)))
    shown, pager = paged([each for each in ordered if each.keys or each.name in bindings.chosen], _COLUMNS * _ROWS)
    cells = [_entry(each.name, each.description, bindings.keys_of(each), each.name == rebinding) for each in shown]
    footer = row(button("Back", Back(), "Escape"), Button(Label("Restore the usual keys"), ChangeSetting("keys", ())))
    advice = Label("Choose one to change it. Drag pans, and the wheel zooms.", "quiet")
    content = column(row(Label("Keys", "title"), Gap(), advice), table(cells, _COLUMNS), pager, footer)
    return Panel(content, "center", max_width=1000, filled=True, modal="keys", first=Back())


@lru_cache
def _entry(name: str, description: str, keys: tuple[str, ...], waiting: bool) -> Widget:
    text = "Press a key" if waiting else " ".join(map(short, keys)) or "none"
    content = row(Label(description, "small", lines=1), Gap(), Label(text, "key", lines=1))
    return Button(content, RebindKey(name), selected=waiting)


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
