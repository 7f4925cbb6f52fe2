"""The calls that the docs show can be made as they are shown."""

import ast
import inspect
import re
from importlib import import_module
from pathlib import Path

from components import Back, Button, Label, Panel, button
from game import Game
from systems import App

PACKAGES = ["components", "components.actors", "components.grid", "systems", "systems.actors", "game"]
OWNERS = [*map(import_module, PACKAGES), App, Game]


def documented_calls():
    """Each call with the function or class that it names, and its arguments as those of a definition."""
    for page in sorted((Path(__file__).parents[1] / "docs").glob("*.md")):
        for name, arguments in re.findall(r"`(?:app\.)?(\w+)\(([^`]*=[^`]*)\)`", page.read_text("utf-8")):
            found = next((getattr(owner, name) for owner in OWNERS if hasattr(owner, name)), None)
            try:
                (definition,) = ast.parse(f"def shown({arguments}): pass").body
            except SyntaxError:
                continue
            if found:
                yield f"{page.name}: {name}({arguments})", found, definition.args


def test_each_signature_has_its_optional_arguments_in_their_real_order():
    checked = 0
    for call, function, shown in documented_calls():
        real = [each for name, each in inspect.signature(function).parameters.items() if name != "self"]
        by_name = {each.name: each for each in real}
        first = len(shown.args) - len(shown.defaults)
        names = [argument.arg for argument in shown.args[first:]]
        assert set(names) <= by_name.keys() or any(each.kind == each.VAR_KEYWORD for each in real), call
        # A call with values other than the defaults is an example, in which arguments may be left out.
        values = [ast.unparse(value) for value in shown.defaults]
        if values == [repr(by_name[name].default) for name in names if name in by_name]:
            checked += 1
            positional = [each.name for each in real[first:] if each.kind == each.POSITIONAL_OR_KEYWORD]
            assert positional[: len(names)] == names, call
    assert checked > 25


def test_buttons_and_panels_take_their_arguments_by_position():
    assert (button("x", Back(), "1", True).enabled, button("x", Back(), "1", False, True).selected) == (True, True)
    hinted = Button(Label("x"), Back(), False, True, "A hint")
    assert (hinted.enabled, hinted.selected, hinted.hint) == (False, True, "A hint")
    panel = Panel(Label("x"), "top", 200, True, "shop")
    assert (panel.filled, panel.modal, panel.solid) == (True, "shop", True)


def test_the_changelog_tells_scripts_of_the_flow_in_the_csv_column_river():
    changelog = (Path(__file__).parents[1] / "CHANGELOG.md").read_text("utf-8")
    (step,) = (line for line in changelog.splitlines() if "to 3 flow 7" in line)
    (expression,) = re.findall(r"`(cell\.[^`]*)`", step)
    assert [eval(expression, {"cell": cell}) for cell in ("to 3 flow 7", "to 3", "")] == ["to 3", "to 3", ""]
