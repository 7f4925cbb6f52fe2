"""The shape that import-linter cannot express."""

import ast
from pathlib import Path

import systems

ROOT = Path(systems.__file__).parent.parent


def test_each_system_has_a_file_of_its_own_which_only_its_plugin_imports():
    paths = [path for package in ("systems", "game") for path in (ROOT / package).rglob("*.py")]
    trees = {".".join(path.relative_to(ROOT).with_suffix("").parts): ast.parse(path.read_bytes()) for path in paths}
    defined = {
        name: [node.name for node in tree.body if "esper.Processor" in map(ast.unparse, getattr(node, "bases", ()))]
        for name, tree in trees.items()
        # The mail is the frame that all systems stand on.
        if name != "systems.frame.mail"
    }
    with_system = {name for name, classes in defined.items() if classes}
    assert len(with_system) > 40
    assert [classes for classes in defined.values() if len(classes) > 1] == []
    imports = [
        (name, node.module)
        for name, tree in trees.items()
        if name.startswith("systems.") or name in with_system
        for node in ast.walk(tree)
        if isinstance(node, ast.ImportFrom) and node.module in with_system
    ]
    assert [pair for pair in imports if not pair[0].endswith(".plugin")] == []
