"""The shape that import-linter cannot express."""

import ast
import re
from pathlib import Path

import systems

ROOT = Path(systems.__file__).parent.parent
TREES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): ast.parse(path.read_bytes())
    for package in ("systems", "game")
    for path in (ROOT / package).rglob("*.py")
}
SYSTEMS = {
    name: [node for node in tree.body if "esper.Processor" in map(ast.unparse, getattr(node, "bases", ()))]
    for name, tree in TREES.items()
    # The mail is the frame that all systems stand on.
    if name != "systems.core.mail"
}


def test_each_system_has_a_file_of_its_own_which_only_its_plugin_imports():
    with_system = {name for name, found in SYSTEMS.items() if found}
    assert len(with_system) > 40
    assert [name for name, found in SYSTEMS.items() if len(found) > 1] == []
    imports = [
        (name, node.module)
        for name, tree in TREES.items()
        if name.startswith("systems.") or name in with_system
        for node in ast.walk(tree)
        if isinstance(node, ast.ImportFrom) and node.module in with_system
    ]
    assert [pair for pair in imports if not pair[0].endswith("_plugin")] == []


# Lines for the player and for the simulator's report, which nearly every system emits.
CHATTER = {"Happened", "Notice", "Mattered", "object", "Command"}


def mail_in(tree):
    """The kinds that a file names in `inbox(Kind)` and `emit(Kind(...))`."""
    for call in ast.walk(tree):
        if isinstance(call, ast.Call) and ast.unparse(call.func) == "inbox":
            yield from map(ast.unparse, call.args)
        elif isinstance(call, ast.Call) and ast.unparse(call.func) == "emit" and isinstance(call.args[0], ast.Call):
            yield ast.unparse(call.args[0].func)


def test_a_systems_docstring_names_the_commands_and_events_that_it_reads_and_writes():
    unnamed = {
        system.name: sorted(set(mail_in(TREES[name])) - CHATTER - set(re.findall(r"\w+", ast.get_docstring(system))))
        for name, found in SYSTEMS.items()
        for system in found
    }
    assert {name: kinds for name, kinds in unnamed.items() if kinds} == {}
