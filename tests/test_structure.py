"""Checks the rules about the source's structure that import-linter cannot express."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import systems

ROOT = Path(systems.__file__).parent.parent
FOUR_SYSTEMS = ("input", "picking", "generation", "render")
TREES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): ast.parse(path.read_bytes())
    for package in ("systems", "game")
    for path in (ROOT / package).rglob("*.py")
}
SYSTEMS = {
    name: [node for node in tree.body if "esper.Processor" in map(ast.unparse, getattr(node, "bases", ()))]
    for name, tree in TREES.items()
    # These two systems carry the messages that all other systems read.
    if name != "systems.core.messages"
}


def test_no_system_knows_another():
    names = {system.name for found in SYSTEMS.values() for system in found}
    imports = [
        (name, alias.name)
        for name, tree in TREES.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
        if alias.name in names
    ]
    assert len(imports) > 40
    assert [pair for pair in imports if not pair[0].endswith("_plugin")] == []


def test_the_engine_names_no_mode_and_knows_no_beacon():
    knowing = {
        path.relative_to(ROOT).as_posix()
        for package in ("components", "systems", "game")
        for path in (ROOT / package).rglob("*.py")
        if "expedition" not in path.relative_to(ROOT).parts
        and re.search("expedition|beacon", path.read_text("utf-8"), re.IGNORECASE)
    }
    migrations = {"game/saves/migrations/from_version_1.py", "game/saves/migrations/from_version_2.py"}
    assert knowing == {"game/spec.py", "game/plugins.py", *migrations}


# Nearly every system uses these kinds of message, so a docstring need not name them.
COMMON_MESSAGES = {"Happened", "Notice", "Refused", "object", "Command"}


def messages_in(tree, system):
    """Yields each kind that a system, or a private function that it uses, names in `inbox` or `emit`."""
    called = {node.id for node in ast.walk(system) if isinstance(node, ast.Name)}
    alone = sum("esper.Processor" in map(ast.unparse, getattr(node, "bases", ())) for node in tree.body) == 1
    helpers = [
        node for node in tree.body if getattr(node, "name", "").startswith("_") and (alone or node.name in called)
    ]
    for call in (node for part in (system, *helpers) for node in ast.walk(part)):
        if isinstance(call, ast.Call) and ast.unparse(call.func) == "inbox":
            yield from map(ast.unparse, call.args)
        elif isinstance(call, ast.Call) and ast.unparse(call.func) == "emit" and isinstance(call.args[0], ast.Call):
            yield ast.unparse(call.args[0].func)


def test_a_systems_docstring_names_the_commands_and_events_that_it_reads_and_writes():
    unnamed = {
        system.name: sorted(
            set(messages_in(TREES[name], system)) - COMMON_MESSAGES - set(re.findall(r"\w+", ast.get_docstring(system)))
        )
        for name, found in SYSTEMS.items()
        for system in found
    }
    assert {name: kinds for name, kinds in unnamed.items() if kinds} == {}


def code_lines(text):
    """Returns the lines that are neither blank nor part of a docstring or a comment, without their indentation."""
    lines = map(str.strip, re.sub(r'(?s)""".*?"""', "", text).splitlines())
    return "\n" + "".join(f"{line}\n" for line in lines if line and not line.startswith("#"))


def test_the_readme_quotes_the_three_components_and_the_four_systems_from_the_source():
    (block,) = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)
    assert len(block.splitlines()) <= 42
    _, *parts = re.split(r"(?m)^# (\S+\.py)\n", block)
    quotes = dict(zip(parts[::2], parts[1::2], strict=True))
    assert [Path(path).stem for path in quotes][2:] == [f"{name}_system" for name in FOUR_SYSTEMS]
    for path, quote in quotes.items():
        source = code_lines((ROOT / path).read_text("utf-8"))
        for passage in quote.split("\n...\n"):
            assert code_lines(passage) in source, f"README.md no longer agrees with {path}"
            source = "\n" + source.partition(code_lines(passage))[2]


def test_every_library_that_the_game_imports_is_a_declared_dependency():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    requirements = [*project["dependencies"], *project["optional-dependencies"]["package"]]
    declared = {re.match(r"[\w-]+", requirement)[0] for requirement in requirements}
    paths = [*ROOT.glob("components/**/*.py"), *ROOT.glob("assets/mods/**/*.py")]
    trees = [*TREES.values(), *(ast.parse(path.read_bytes()) for path in paths)]
    imported = set()
    for node in (node for tree in trees for node in ast.walk(tree)):
        if isinstance(node, ast.Import):
            imported |= {alias.name.partition(".")[0] for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and not node.level:
            imported.add(node.module.partition(".")[0])
    libraries = imported - sys.stdlib_module_names - {"game", "systems", "components", "assets"}
    distributions = packages_distributions()
    assert {distributions[library][0].lower().replace("_", "-") for library in libraries} == declared


def test_every_copy_of_the_override_of_pymunk_is_the_same():
    (override,) = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["uv"]["override-dependencies"]
    for name in ("overrides.txt", "assets/templates/game/overrides.txt", "assets/templates/game/pyproject.toml.in"):
        assert override in (ROOT / name).read_text("utf-8"), name
