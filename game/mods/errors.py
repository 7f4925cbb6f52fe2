"""What is wrong with a rules file, in a modder's words."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic_core import ErrorDetails

from components.errors import UserError, quoted, suggestion
from components.rules.values import MOD_ONLY_ERROR

KeyPath = tuple[str | int, ...]

_MOST_SHOWN = 200
_EXPECTED = {
    "bool_type": "true or false",
    "dict_type": "a table",
    "model_type": "a table",
    "float_type": "a number",
    "finite_number": "a finite number",
    "int_type": "a whole number",
    "string_type": "text in quotes",
    "list_type": "a list in [brackets]",
    "greater_than": "more than {gt:.10g}",
    "greater_than_equal": "{ge:.10g} or more",
    "less_than": "less than {lt:.10g}",
    "less_than_equal": "{le:.10g} or less",
    "literal_error": "{expected}",
    "string_too_long": "at most {max_length} characters",
}


@dataclass(frozen=True)
class RulesProblem:
    file: Path
    key: KeyPath
    message: str

    def __str__(self) -> str:
        return ": ".join(filter(None, (str(self.file), format_key(self.key), self.message)))


class RulesError(UserError):
    def __init__(self, faults: Sequence[RulesProblem]) -> None:
        lines = [str(fault) for fault in faults[:_MOST_SHOWN]]
        if len(faults) > _MOST_SHOWN:
            lines.append(f"and {len(faults) - _MOST_SHOWN} more")
        super().__init__("\n".join(lines))
        self.faults = faults


def format_key(key: KeyPath) -> str:
    """A key as it is written in TOML. Places in lists are left out: the message quotes the value.

    >>> dotted(("terrain", "forêt noire", "tags", 2))
    'terrain."forêt noire".tags'
    """
    named = (part for part in key if isinstance(part, str) and part != "[key]" and not part.startswith("@@"))
    parts = (part.removeprefix("@") if part is key[0] else part for part in named)
    return ".".join(part if re.fullmatch(r"[\w-]{1,80}", part, re.ASCII) else quoted(part) for part in parts)


def items_in(text: str) -> list[str]:
    """The items of a list that was written as one text.

    >>> items_in("land, open,")
    ['land', 'open']
    """
    return [item.strip() for item in text.split(",") if item.strip()]


def describe_error(error: ErrorDetails, keys_here: Iterable[str]) -> str:
    """`keys_here` are the keys that the faulty key's table may have."""
    kind, context, value = error["type"], error.get("ctx", {}), error["input"]
    if kind == "extra_forbidden":
        return f"unknown key. {suggestion(str(error['loc'][-1]), keys_here)}"
    if kind == "missing":
        return "is missing."
    if kind == "too_long":
        return f"has {len(value)}, over the limit of {context['max_length']}."
    if kind == "too_short":
        return f"needs at least {context['min_length']}."
    if kind == "list_type" and isinstance(value, str):
        return f"expected a list, such as {quoted(items_in(value))}, not {quoted(value)}."
    if kind in ("expected", MOD_ONLY_ERROR):
        return f"expected {error['msg']}, not {quoted(value)}."
    if kind in _EXPECTED:
        return f"expected {_EXPECTED[kind].format(**context)}, not {quoted(value)}."
    return f"{error['msg'].removeprefix('Value error, ')}."
