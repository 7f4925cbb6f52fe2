"""The rules' models as a JSON Schema for editors, and as a page for people."""

import json
from collections.abc import Iterator
from typing import Any

from components.rules import Document
from components.rules.schema import Schema
from game.mods.rules_files import ModHeader

_REMOVE = {"type": "boolean", "description": "Take this table out of the game."}
_TYPE_WORDS = {"string": "text", "integer": "whole number", "number": "number", "boolean": "true or false"}


def json_schema(schema: Schema) -> dict[str, Any]:
    """It describes a mod, which says only what it changes: so no key is required, and `remove` is allowed."""
    whole = schema.model.model_json_schema()
    for table in whole["$defs"].values():
        table.pop("required", None)
        table.get("properties", {})["remove"] = _REMOVE
    whole["properties"]["mod"] = ModHeader.model_json_schema()
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **whole, "title": "Hexfarer rules"}


def markdown(schema: Schema, base: Document) -> str:
    """`base` has the base game's rules, whose values stand beside the defaults."""
    lines = [
        "# Rules reference",
        "",
        "Every key that a rules file may have. `hexfarer reference` prints this page from the game's own models.",
        "Any table may also say `remove = true`. [Modding](modding.md) explains how mods are layered.",
        "",
        "*Default* holds where no file sets a key. *Base game* is what the base game sets, which is what your mod",
        "starts from. For a table with many entries, it is the range of their values, or how many of them set the key.",
        *_keys("## `[mod]`", ModHeader.model_json_schema(), []),
    ]
    inner: dict[str, Any] = {}
    for name, shape in schema.tables.items():
        model, table = schema.model_of(name).model_json_schema(), base.get(name, {})
        limit = f" At most {shape.max_entries:,}." if shape.max_entries else ""
        heading = f"## `[{name.lstrip('@')}{'.ID' * bool(limit)}]`"
        lines += _keys(heading, model, list(table.values()) if limit else [table], limit)
        inner |= model.get("$defs", {})
    effects = inner.get("Effects", {}).get("properties", {})
    for name, model in inner.items():
        own = {key: spec for key, spec in model.get("properties", {}).items() if key not in effects}
        # A kind of Effects has all their keys, which are listed once.
        is_kind = name != "Effects" and effects and effects.keys() <= model.get("properties", {}).keys()
        lines += _keys(f"## {name}", model | {"properties": own} if is_kind else model, [])
    return "\n".join(lines)


def _keys(heading: str, model: dict[str, Any], entries: list[Document], limit: str = "") -> Iterator[str]:
    yield from ("", heading, "", " ".join(model.get("description", "").split()) + limit, "")
    columns = ["Key", "Value", "Default", *["Base game"] * bool(entries), "Meaning"]
    yield from (f"| {' | '.join(columns)} |", "|---" * len(columns) + "|")
    for key, spec in model.get("properties", {}).items():
        default = "" if spec.get("default") in (None, "", [], {}) else _as_toml(spec["default"])
        default = "required" if key in model.get("required", ()) else default
        base = [_base_value(key, entries, default, many=bool(limit))] * bool(entries)
        yield f"| {' | '.join([f'`{key}`', _value(spec), default, *base, spec.get('description', '')])} |"


def _base_value(key: str, entries: list[Document], default: str, many: bool) -> str:
    values = [entry[key] for entry in entries if key in entry]
    if not (many and values):
        return _as_toml(values[0]) if values else default
    share = "all" if len(values) == len(entries) else f"{len(values)} of {len(entries)}"
    if len({repr(value) for value in values}) == 1 and not isinstance(values[0], dict | list | str):
        return f"{_as_toml(values[0])} in {share}"
    numbers = all(type(value) in (int, float) for value in values)
    return f"{_as_toml(min(values))} to {_as_toml(max(values))} in {share}" if numbers else f"set in {share}"


def _as_toml(value: Any) -> str:
    if isinstance(value, dict):
        return f"`{{ {', '.join(f'{key} = {json.dumps(item)}' for key, item in value.items())} }}`"
    return f"`{json.dumps(value)}`"


def _value(spec: dict[str, Any]) -> str:
    if "anyOf" in spec:
        return " or ".join(_value(option) for option in spec["anyOf"] if option.get("type") != "null")
    if "$ref" in spec:
        return f"a table ({spec['$ref'].rpartition('/')[2]})"
    if "enum" in spec:
        return " or ".join(f"`{json.dumps(choice)}`" for choice in spec["enum"])
    if spec.get("format") == "color":
        return "colour"
    if spec.get("type") == "array":
        items = spec.get("items", {})
        if spec.get("minItems") == 2 and "maximum" in items:
            return f"[low, high], from {items['minimum']:,.10g} to {items['maximum']:,.10g}"
        return f"list of {_value(items)}"
    if spec.get("type") == "object":
        inner = spec.get("additionalProperties")
        return f"name = {_value(inner)}" if isinstance(inner, dict) else "a table"
    low, high = spec.get("minimum", spec.get("exclusiveMinimum")), spec.get("maximum")
    least = f"over {low:,.10g}" if "exclusiveMinimum" in spec else f"{low or 0:,.10g}"
    word = _TYPE_WORDS.get(spec.get("type", ""), "any")
    if low is None:
        return word
    return f"{word}, {least} or more" if high is None else f"{word}, {least} to {high:,.10g}"
