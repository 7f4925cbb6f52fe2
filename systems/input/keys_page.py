"""The page of all keys."""

from functools import lru_cache

from components.ui.bindings import Bindings
from components.ui.menu import Back, ChangeSetting, RebindKey
from components.ui.view_state import Controls
from components.ui.widgets import Button, Gap, Label, Panel, Widget, button, column, row, table
from systems import resource
from systems.view.buttons import paged, short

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
