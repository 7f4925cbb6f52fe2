"""The rules' models as a JSON Schema for editors, and as a page for people."""

import json
from collections.abc import Iterator
from typing import Any

from components.rules import Schema
from game.mods.reading import Header

_REMOVE = {"type": "boolean", "description": "Take this table out of the game."}
_TYPE_WORDS = {"string": "text", "integer": "whole number", "number": "number", "boolean": "true or false"}


def json_schema(schema: Schema) -> dict[str, Any]:
    """It describes a mod, which says only what it changes: so no key is required, and `remove` is allowed."""
    whole = schema.model.model_json_schema()
    for table in whole["$defs"].values():
        table.pop("required", None)
        table.get("properties", {})["remove"] = _REMOVE
    whole["properties"]["mod"] = Header.model_json_schema()
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **whole, "title": "Hexfarer rules"}


def markdown(schema: Schema) -> str:
    lines = [
        "# Rules reference",
        "",
        "Every key that a rules file may have. `hexfarer reference` prints this page from the game's own models.",
        "Any table may also say `remove = true`. [Modding](modding.md) explains how mods are layered.",
        *_table("[mod]", Header.model_json_schema(), None),
    ]
    for name, shape in schema.tables.items():
        heading = f"[{name.lstrip('@')}{'.ID' * bool(shape.most_entries)}]"
        lines += _table(heading, schema.model_of(name).model_json_schema(), shape.most_entries)
    return "\n".join(lines)


def _table(heading: str, model: dict[str, Any], most: int | None) -> Iterator[str]:
    yield from _keys(f"## `{heading}`", model, f" At most {most:,}." if most else "")
    for name, inner in model.get("$defs", {}).items():
        yield from _keys(f"### {name}", inner, "")


def _keys(heading: str, model: dict[str, Any], limit: str) -> Iterator[str]:
    yield from ("", heading, "", " ".join(model.get("description", "").split()) + limit, "")
    yield from ("| Key | Value | Default | Meaning |", "|---|---|---|---|")
    for key, spec in model.get("properties", {}).items():
        default = "" if spec.get("default") in (None, "", [], {}) else f"`{json.dumps(spec['default'])}`"
        default = "required" if key in model.get("required", ()) else default
        yield f"| `{key}` | {_value(spec)} | {default} | {spec.get('description', '')} |"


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
        return "[low, high], from 0 to 1" if spec.get("minItems") == 2 else f"list of {_value(spec.get('items', {}))}"
    if spec.get("type") == "object":
        inner = spec.get("additionalProperties")
        return f"name = {_value(inner)}" if isinstance(inner, dict) else "a table"
    low, high = spec.get("minimum", spec.get("exclusiveMinimum")), spec.get("maximum")
    word = _TYPE_WORDS.get(spec.get("type", ""), "any")
    if low is None:
        return word
    return f"{word}, {low:,.10g} or more" if high is None else f"{word}, {low:,.10g} to {high:,.10g}"
