"""The toolbar, and the list of all keys."""

from itertools import zip_longest

from components.keys import Bindings
from components.view import Controls
from components.widgets import Button, Grid, Label, Panel, Row, column, row
from systems import resource


def toolbar() -> Panel:
    buttons = tuple(
        Button(row(binding.button, Label(binding.keys[0], "key") if binding.keys else None), binding.name)
        for binding in resource(Bindings).by_name.values()
        if binding.button
    )
    return Panel(Row(buttons), "bottom-right", max_width=640)


def key_list() -> Panel | None:
    if "keys" not in resource(Controls).switched_on:
        return None
    keys_for: dict[str, list[str]] = {}
    for binding in resource(Bindings).by_name.values():
        keys_for.setdefault(binding.description, []).extend(binding.keys)
    entries = [(Label("  ".join(keys) or "(none)", "key"), Label(text)) for text, keys in keys_for.items()]
    half = (len(entries) + 1) // 2
    lines = zip_longest(entries[:half], entries[half:], fillvalue=(Label(""), Label("")))
    table = Grid(tuple((*left, Label("   "), *right) for left, right in lines))
    return Panel(column(Label("Keys", "title"), table, Button(Label("Close"), "keys")), "center", max_width=940)
