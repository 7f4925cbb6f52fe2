"""Problems in rules files, worded for the modder who has to fix them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic_core import ErrorDetails

from components.errors import UserError, quoted, suggestion
from components.rules.values import MOD_ONLY_ERROR

# The path to a value in the rules, such as ("terrain", "forest", "tags", 2). An integer is an index into a list.
KeyPath = tuple[str | int, ...]
# pydantic ends an error's path with this when a table's key is wrong, rather than the value under that key.
PYDANTIC_KEY_MARKER = "[key]"

_MAX_PROBLEMS_SHOWN = 200
_EXPECTED_BY_ERROR_TYPE = {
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
    """An error or a warning about a rules file. `key` is empty if the problem concerns the whole file."""

    file: Path
    key: KeyPath
    message: str

    def __str__(self) -> str:
        parts = (str(self.file), format_key(self.key), self.message)
        return ": ".join(filter(None, parts))


class RulesError(UserError):
    """Raised when the rules cannot be loaded. The message lists all the problems, one on each line."""

    def __init__(self, problems: Sequence[RulesProblem]) -> None:
        lines = [str(problem) for problem in problems[:_MAX_PROBLEMS_SHOWN]]
        if len(problems) > _MAX_PROBLEMS_SHOWN:
            lines.append(f"and {len(problems) - _MAX_PROBLEMS_SHOWN} more")
        super().__init__("\n".join(lines))
        self.problems = problems


def format_key(key: KeyPath) -> str:
    """Returns a key path as it is written in TOML. List indexes are left out, because messages quote the value.

    >>> format_key(("terrain", "forêt noire", "tags", 2))
    'terrain."forêt noire".tags'
    """
    names = []
    for part in key:
        # "@table" and "@@Class" are the internal names of a mod's tables and keys that shadow the base game's.
        if not isinstance(part, str) or part == PYDANTIC_KEY_MARKER or part.startswith("@@"):
            continue
        name = part.removeprefix("@") if part is key[0] else part
        names.append(name if re.fullmatch(r"[\w-]{1,80}", name, re.ASCII) else quoted(name))
    return ".".join(names)


def split_at_commas(text: str) -> list[str]:
    """Returns the items of a list that a modder wrote as a single string.

    >>> split_at_commas("land, open,")
    ['land', 'open']
    """
    return [item.strip() for item in text.split(",") if item.strip()]


def describe_error(error: ErrorDetails, valid_keys: Iterable[str]) -> str:
    """Returns a pydantic validation error in plain words. For an unknown key, it suggests one of `valid_keys`."""
    error_type = error["type"]
    context = error.get("ctx", {})
    value = error["input"]
    if error_type == "extra_forbidden":
        return f"unknown key. {suggestion(str(error['loc'][-1]), valid_keys)}"
    if error_type == "missing":
        return "is missing."
    if error_type == "too_long":
        return f"has {len(value)}, over the limit of {context['max_length']}."
    if error_type == "too_short":
        return f"needs at least {context['min_length']}."
    if error_type == "list_type" and isinstance(value, str):
        return f"expected a list, such as {quoted(split_at_commas(value))}, not {quoted(value)}."
    if error_type in ("expected", MOD_ONLY_ERROR):
        return f"expected {error['msg']}, not {quoted(value)}."
    if error_type in _EXPECTED_BY_ERROR_TYPE:
        return f"expected {_EXPECTED_BY_ERROR_TYPE[error_type].format(**context)}, not {quoted(value)}."
    return f"{error['msg'].removeprefix('Value error, ')}."
