"""Generates the reference of every key in the rules: a JSON Schema for text editors, and Markdown for people."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from inspect import get_annotations
from typing import Any

from components.errors import UserError, suggestion
from components.rules import Document, Rules, Table
from components.rules.schema import Schema
from game.mods.loading import ModList, load_mods
from game.mods.rules_files import ModHeader
from game.spec import current_spec, set_current_spec

JsonSchema = dict[str, Any]

# The rules reference is split into parts. This part has the keys of every game. Each optional plugin has its own part.
_COMMON_PART = "world"
_COMMON_PAGE = f"rules-{_COMMON_PART}.md"
# Keys that several tables share get a section of their own, to which those tables link, if there are at least this many
# of them. Fewer keys are simply repeated in each table.
_MIN_GROUP_SIZE = 5
_REMOVE_KEY = {"type": "boolean", "description": "Removes this table from the game."}
_TYPE_NAMES = {"string": "text", "integer": "whole number", "number": "number", "boolean": "true or false"}
_HOW_TO_READ = """\
[Modding](modding.md) explains how a mod changes the rules. Any table may also say `remove = true`.

The column *Default* has the value that applies when no file sets the key. The column *Base game* has the value that
your mod starts from. For a table with many entries, such as `[terrain.ID]`, that column shows how many of the base
game's entries set the key, and the range of their values."""


@dataclass
class _Section:
    """A section of the rules reference. It documents one TOML table, or a group of keys that several tables share."""

    heading: str
    model: JsonSchema
    # The base game's values for this table: one dictionary per entry for a table like [terrain.ID], or else just one.
    base_values: list[Document] = field(default_factory=list)
    max_entries: int | None = None
    # The names of the groups of shared keys that this table also accepts. The section links to each group's section.
    groups: list[str] = field(default_factory=list)
    extends_common_page: bool = False

    @property
    def keys(self) -> dict[str, JsonSchema]:
        properties: dict[str, JsonSchema] = self.model.setdefault("properties", {})
        return properties


def json_schema(schema: Schema) -> JsonSchema:
    """Returns the JSON Schema of a mod's file. A mod sets only what it changes, so no key is required."""
    document = schema.model.model_json_schema()
    for table in document["$defs"].values():
        table.pop("required", None)
        table.get("properties", {})["remove"] = _REMOVE_KEY
    document["properties"]["mod"] = ModHeader.model_json_schema()
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **document, "title": "Hexfarer rules"}


def full_reference(mods: ModList) -> str:
    """Returns a Markdown page with every key of the current game, and every key that these mods declare."""
    base = load_mods().rules
    sections = _sections(load_mods(mods).app.schema, base.document)
    intro = f"This page lists every key that a rules file may have. `{current_spec().command} reference` generates it."
    return _page("Rules reference", intro, sections, _terrain_list(base, base.terrain))


def partial_reference(part: str) -> str:
    """Returns a Markdown page with the keys that every game has, or with the keys that one optional plugin adds."""
    spec = current_spec()
    parts = [_COMMON_PART, *spec.builds_on]
    if part not in parts:
        raise UserError(f'The reference has no part "{part}". {suggestion(part, parts)}')
    title = f"Rules reference: the {part}"
    origin = f"`{spec.command} reference --part {part}` generates it."
    common = _engine_rules()
    common_sections = _sections(common.schema, common.document)
    if part == _COMMON_PART:
        intro = f"This page lists the keys that the rules of every game may have. {origin}"
        for plugin in spec.builds_on:
            intro += f"\nThe keys that the {plugin} adds are in [its own reference](rules-{plugin}.md)."
        return _page(title, intro, common_sections, _terrain_list(common, common.terrain))

    rules = _engine_rules(part)
    sections = _additions(_sections(rules.schema, rules.document), common_sections)
    new_terrains = [name for name in rules.terrain if name not in common.terrain]
    intro = f"This page lists the keys that the {part} adds to [those of every game]({_COMMON_PAGE}).\n{origin}"
    return _page(title, intro, list(sections), _terrain_list(rules, new_terrains))


def _engine_rules(*plugins: str) -> Rules:
    """Loads the base rules with only these optional plugins, and without the current game's own package."""
    spec = current_spec()
    set_current_spec(replace(spec, builds_on=plugins, package=None))
    try:
        return load_mods().rules
    finally:
        set_current_spec(spec)


def _sections(schema: Schema, base: Document) -> list[_Section]:
    """Returns the sections of the rules reference: top-level tables, then nested tables and shared groups of keys."""
    sections = [_Section("`[mod]`", ModHeader.model_json_schema())]
    groups: dict[str, JsonSchema] = {}
    for name, shape in schema.tables.items():
        model = schema.model_of(name).model_json_schema()
        values = base.get(name, {})
        written_name = name.lstrip("@")
        if shape.max_entries:
            sections.append(_Section(f"`[{written_name}.ID]`", model, list(values.values()), shape.max_entries))
        else:
            sections.append(_Section(f"`[{written_name}]`", model, [values]))
        groups |= model.get("$defs", {})
    for base_class in _shared_base_classes(schema):
        groups.setdefault(base_class.__name__, base_class.model_json_schema())
    group_keys = {name: dict(model.get("properties", {})) for name, model in groups.items()}
    sections += [_Section(name, model) for name, model in groups.items()]
    for section in sections:
        _replace_keys_with_links(section, group_keys)
    return sections


def _shared_base_classes(schema: Schema) -> Iterator[type[Table]]:
    """Yields each base class that has many keys and is shared by several rules tables, such as `PlaceTest`."""
    heirs = Counter(base for name in schema.tables for base in schema.model_of(name).mro() if issubclass(base, Table))
    for base, count in heirs.items():
        if count > 1 and len(get_annotations(base)) >= _MIN_GROUP_SIZE:
            yield base


def _replace_keys_with_links(section: _Section, group_keys: dict[str, dict[str, JsonSchema]]) -> None:
    """If a section has all the keys of a shared group, removes those keys and makes the section link to the group."""
    for group, keys in group_keys.items():
        if group != section.heading and len(keys) >= _MIN_GROUP_SIZE and keys.keys() <= section.keys.keys():
            section.groups.append(group)
            for key, definition in keys.items():
                # A table may redefine one of the group's keys, and must then still list that key.
                if section.keys[key] == definition:
                    del section.keys[key]


def _additions(sections: list[_Section], common_sections: list[_Section]) -> Iterator[_Section]:
    """Yields the sections of a plugin's reference page, without the keys that the page for all games already lists."""
    common_by_heading = {section.heading: section for section in common_sections}
    for section in sections:
        common = common_by_heading.get(section.heading)
        if common:
            section.extends_common_page = True
            section.groups = [group for group in section.groups if group not in common.groups]
            for key in common.keys:
                section.keys.pop(key, None)
        if section.keys or section.groups:
            yield section


def _page(title: str, intro: str, sections: list[_Section], terrain_list: list[str]) -> str:
    """Returns a whole page of the rules reference as Markdown."""
    headings = {section.heading for section in sections}
    blocks = [f"# {title}", intro, _HOW_TO_READ]
    for section in sections:
        blocks += [f"## {section.heading}", _summary(section, headings), _key_table(section, headings)]
    return "\n\n".join(filter(None, blocks + terrain_list))


def _summary(section: _Section, headings: set[str]) -> str:
    """Returns the paragraph that introduces a section of the rules reference, above its table of keys."""
    if section.extends_common_page:
        link = f"{_COMMON_PAGE}#{_anchor(section.heading)}"
        sentences = [f"These keys can be used together with [the keys that every game has]({link})."]
    else:
        sentences = [" ".join(section.model.get("description", "").split())]
        if section.max_entries:
            sentences.append(f"The rules may have up to {section.max_entries:,} of these entries.")
    sentences += [f"The table also takes all the keys of {_link(group, headings)}." for group in section.groups]
    return " ".join(sentences).strip()


def _key_table(section: _Section, headings: set[str]) -> str:
    """Returns a Markdown table with a row for each key of a section, or "" if the section has no keys."""
    columns = ["Key", "Value", "Default", "Meaning"]
    if section.base_values:
        columns.insert(-1, "Base game")
    rows = []
    for key, definition in section.keys.items():
        default = "required" if key in section.model.get("required", ()) else _default_value(definition)
        row = [f"`{key}`", _describe_type(definition, headings), default, definition.get("description", "")]
        if section.base_values:
            row.insert(-1, _base_value(section, key) or default)
        rows.append(row)
    return _markdown_table(columns, rows) if rows else ""


def _terrain_list(rules: Rules, names: Iterable[str]) -> list[str]:
    """Returns the Markdown blocks of the section "Base terrains", or an empty list if `names` is empty."""
    rows = []
    for name in names:
        terrain = rules.terrain[name]
        move_cost = f"{terrain.move_cost:g}" if terrain.passable else "impassable"
        rows.append([f"`{name}`", ", ".join(terrain.tags), move_cost])
    intro = "A game starts with these terrains. Many keys accept a tag, which stands for every terrain that has it."
    return ["## Base terrains", intro, _markdown_table(["Terrain", "Tags", "Move cost"], rows)] if rows else []


def _markdown_table(columns: list[str], rows: list[list[str]]) -> str:
    lines = [f"| {' | '.join(cells)} |" for cells in (columns, *rows)]
    lines.insert(1, "|---" * len(columns) + "|")
    return "\n".join(lines)


def _link(heading: str, headings_on_page: set[str]) -> str:
    """Returns a Markdown link to a heading. A heading that is not on this page is on the page for all games."""
    page = "" if heading in headings_on_page else _COMMON_PAGE
    return f"[{heading}]({page}#{_anchor(heading)})"


def _anchor(heading: str) -> str:
    return re.sub(r"\W", "", heading).lower()


def _default_value(definition: JsonSchema) -> str:
    """Returns a key's default as Markdown, or "" if the default is empty or the key is a nested table."""
    default = definition.get("default")
    return "" if default in (None, "", [], {}) or "$ref" in definition else _as_toml(default)


def _base_value(section: _Section, key: str) -> str | None:
    """Returns the text of the column "Base game" for one key, or None if the base game never sets the key.

    For a table with many entries, the text is a summary, such as "`1` to `3` in 5 of 12".
    """
    values = [entry[key] for entry in section.base_values if key in entry]
    if not values:
        return None
    if not section.max_entries:
        return _as_toml(values[0])
    share = "all" if len(values) == len(section.base_values) else f"{len(values)} of {len(section.base_values)}"
    if len(set(map(repr, values))) == 1 and not isinstance(values[0], dict | list | str):
        return f"{_as_toml(values[0])} in {share}"
    if all(type(value) in (int, float) for value in values):
        return f"{_as_toml(min(values))} to {_as_toml(max(values))} in {share}"
    return f"set in {share}"


def _as_toml(value: Any) -> str:
    if isinstance(value, dict):
        pairs = ", ".join(f"{key} = {json.dumps(item)}" for key, item in value.items())
        return f"`{{ {pairs} }}`"
    return f"`{json.dumps(value)}`"


def _describe_type(definition: JsonSchema, headings: set[str]) -> str:
    """Returns a key's JSON Schema type in plain words, such as "list of text"."""
    match definition:
        case {"anyOf": options}:
            return " or ".join(_describe_type(option, headings) for option in options if option.get("type") != "null")
        case {"$ref": reference}:
            return _link(reference.rpartition("/")[2], headings)
        case {"enum": choices}:
            return " or ".join(map(_as_toml, choices))
        case {"format": "color"}:
            return "colour"
        case {"minItems": 2, "items": {"minimum": low, "maximum": high}}:
            return f"two numbers, {low:,.10g} to {high:,.10g}"
        case {"type": "array"}:
            return f"list of {_describe_type(definition.get('items', {}), headings)}"
        case {"additionalProperties": dict(values)}:
            return f"table of name = {_describe_type(values, headings)}"
        case {"type": "object"}:
            return "table"
    return _TYPE_NAMES.get(definition.get("type", ""), "any") + _describe_limits(definition)


def _describe_limits(definition: JsonSchema) -> str:
    """Returns the allowed range of a number as text, such as ", 0 to 10", or "" if there is no lower limit."""
    high = f"to {definition['maximum']:,.10g}" if "maximum" in definition else "or more"
    match definition:
        case {"exclusiveMinimum": low}:
            return f", over {low:,.10g} {high}"
        case {"minimum": low}:
            return f", {low:,.10g} {high}"
    return ""
