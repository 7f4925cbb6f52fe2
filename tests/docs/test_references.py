"""The API reference is complete and current, and the links and calls that the docs show are real."""

import ast
import inspect
import re
from dataclasses import is_dataclass
from importlib import import_module

from components import Back, Button, Label, Panel, button
from game import Game
from systems import App
from tests import api_reference
from tests.support.guides import CODE_BLOCK, DOCS

ROOT = DOCS.parent
PAGES = sorted([*ROOT.glob("*.md"), *DOCS.rglob("*.md")])


def test_the_api_reference_is_current():
    stored = {path.name: path.read_text("utf-8") for path in api_reference.FOLDER.iterdir()}
    assert stored == api_reference.pages(), "Run: uv run python -m tests.api_reference"


def test_the_api_reference_has_every_public_name_and_every_method_of_app():
    pages = api_reference.pages()
    for package in api_reference.PUBLIC_PACKAGES:
        assert [name for name in import_module(package).__all__ if f"[`{name}`]" not in pages[f"{package}.md"]] == []
    methods = [name for name in vars(App) if not name.startswith("_")]
    assert [name for name in methods if f"`App.{name}`" not in pages["systems.md"]] == []


def test_the_reference_shows_each_dataclass_with_its_real_fields_in_their_real_order():
    checked = 0
    for definition, package in api_reference.home_packages().items():
        public_class = getattr(import_module(package), definition.name)
        if not (inspect.isclass(public_class) and (is_dataclass(public_class) or issubclass(public_class, tuple))):
            continue
        parameters = inspect.signature(public_class).parameters
        real = [(name, parameter.default is not parameter.empty) for name, parameter in parameters.items()]
        signature = list(api_reference.describe(definition))[1]
        fields = re.findall(r"(?m)^    (\w+): (.*)$", signature)
        shown = [(name, " = " in rest) for name, rest in fields if name in parameters]
        # Private fields may be left out, but only at the end.
        assert shown == real[: len(shown)], definition.name
        assert all(has_default for _, has_default in real[len(shown) :]), definition.name
        checked += 1
    assert checked > 100


def test_every_public_name_has_a_docstring():
    assert api_reference.missing_docstrings() == []


def test_a_type_that_a_public_function_returns_is_public():
    assert api_reference.private_results() == {}


def prose_of(page):
    return re.sub(CODE_BLOCK, "", page.read_text("utf-8"), flags=re.DOTALL | re.MULTILINE)


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)$", prose_of(page))
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_in_the_docs_leads_to_a_file_and_a_heading():
    known_anchors = {page: anchors(page) for page in PAGES}
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose_of(page)):
            target = (page.parent / path).resolve() if path else page
            if not target.exists() or (anchor and anchor not in known_anchors[target]):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


def test_the_index_lists_every_page():
    index = (DOCS / "README.md").read_text("utf-8")
    assert [page.name for page in DOCS.glob("*.md") if page.name != "README.md" and f"({page.name})" not in index] == []


def snippets(page):
    """Yields the code that a page shows in its sentences, and the indented examples that come from docstrings."""
    text = prose_of(page)
    yield from re.findall(r"`([^`\n]*\([^`\n]*)`", text)
    for example in re.findall(r"(?m)^\n((?:    .*\n|\n)+)", text):
        yield inspect.cleandoc("\n" + example)


def calls_in(page):
    for snippet in snippets(page):
        try:
            tree = ast.parse(snippet)
        except SyntaxError:
            continue
        yield from (node for node in ast.walk(tree) if isinstance(node, ast.Call))


def public_callables():
    """Maps each way of writing a public function, class or method to its signature."""
    found = {}
    for package in map(import_module, api_reference.PUBLIC_PACKAGES):
        found |= {name: getattr(package, name) for name in package.__all__}
    for prefix, owner in (("app", App), ("game", Game)):
        instance = object.__new__(owner)
        methods = inspect.getmembers(owner, inspect.isroutine)
        found |= {f"{prefix}.{name}": getattr(instance, name) for name, _ in methods if not name.startswith("_")}
    return found


def test_every_call_that_the_docs_show_fits_its_signature():
    callables = public_callables()
    checked = 0
    wrong = []
    # The changelog shows calls that no longer work, beside their upgrade steps.
    for page in set(PAGES) - {ROOT / "CHANGELOG.md"}:
        for call in calls_in(page):
            function = callables.get(ast.unparse(call.func))
            if function is None or (inspect.isclass(function) and issubclass(function, Exception)):
                continue
            keywords = {keyword.arg: None for keyword in call.keywords if keyword.arg}
            checked += 1
            try:
                inspect.signature(function).bind_partial(*call.args, **keywords)
            except TypeError as error:
                wrong.append(f"{page.name}: {ast.unparse(call)}: {error}")
    assert wrong == []
    assert checked > 100


def test_buttons_and_panels_take_their_arguments_in_the_order_that_release_0_2_0_documented():
    assert (button("x", Back(), "1", True).enabled, button("x", Back(), "1", False, True).selected) == (True, True)
    hinted = Button(Label("x"), Back(), False, True, "A hint")
    assert (hinted.enabled, hinted.selected, hinted.hint) == (False, True, "A hint")
    panel = Panel(Label("x"), "top", 200, True, "shop")
    assert (panel.filled, panel.modal, panel.solid) == (True, "shop", True)


def test_the_changelog_tells_scripts_of_the_flow_in_the_csv_column_river():
    changelog = (ROOT / "CHANGELOG.md").read_text("utf-8")
    (step,) = (line for line in changelog.splitlines() if "to 3 flow 7" in line)
    (expression,) = re.findall(r"`(cell\.[^`]*)`", step)
    assert [eval(expression, {"cell": cell}) for cell in ("to 3 flow 7", "to 3", "")] == ["to 3", "to 3", ""]
