"""Reads TOML files, and explains their errors in plain words. Also reads and writes the player's settings.toml.

A syntax error comes with a hint on how to correct it. A value that pydantic rejects is named by its key in the file.
"""

import re
import tomllib
from collections.abc import Iterable
from copy import deepcopy
from functools import lru_cache
from pathlib import Path
from typing import Any

import tomli_w
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from components.errors import UserError, quoted, suggestion
from components.rules.values import MOD_ONLY_ERROR
from components.ui.settings import Settings
from game.storage import (
    FileError,
    atomic_write,
    decode_text,
    make_folder,
    read_bytes,
    settings_file,
)

MAX_TOML_BYTES = 1_000_000

# The path to a value in a TOML file, such as ("terrain", "forest", "tags", 2). An integer is an index into a list.
KeyPath = tuple[str | int, ...]
# pydantic appends this marker to an error's path when the name of a key is invalid, and not the key's value.
PYDANTIC_KEY_MARKER = "[key]"

# Parsing is cached because every reload, new game and loaded save reads the base game's files again.
_parse_cached = lru_cache(maxsize=48)(tomllib.loads)
# This pattern matches a dotted key (a.b.c...) with over 200 parts. A file with such a key is refused, because tomllib's
# parsing time grows with the square of the number of parts.
_VERY_LONG_KEY = r"(?:\.[^.,\n]{1,80}+){200}"
_MAX_SEARCHED_CHARACTERS = 500
_MAX_QUOTED_CHARACTERS = 80
# Each pair is a regular expression that recognizes a common TOML mistake, and the hint to show for that mistake. The
# expressions are tried in order on two lines of text: tomllib's error message, and then the faulty line of the file.
_SYNTAX_HINTS = (
    (r"^Cannot declare", "Put the keys under the first heading of that name."),
    (r"^Cannot overwrite", "That key is set further up: change it there."),
    (r"[\u2018\u2019\u201c-\u201e]", 'Use straight quotes: "like this".'),
    (r"[\u00a0\u2000-\u200b\u202f\u3000]", "It holds an unusual space: type the line afresh."),
    (r'\n.*pictures?\s*=.*"[^"]*\\', "Write paths with / and from the mod's own folder."),
    (r'\n.*"[^"]*\\', "Write a backslash twice."),
    (r"\n(//|;)|\n[^\"]*\s//", "Start a comment with #."),
    (r"\n[\w.]+\s*:", "Write = between a key and its value."),
    (r"=\s*(True|False|TRUE|FALSE)", "Write true and false in small letters."),
    (r"(?i)=\s*(yes|no|on|off)\s*($|#)", "Write true or false."),
    (r"(?i)=\s*(null|none|nil|)\s*$", "Give the key a value, or take the line out."),
    (r"[=\[,]\s*[\d.]+\s*%", "Write a share as a fraction: 30% is 0.3."),
    (r"=\s*\d+,\d", "Write a fraction with a point, such as 0.5."),
    (r'=\s*\(|=\s*"[^"]*"\s*,\s*"|=\s*[\d.]+,\s+\d', "A list goes in [brackets]."),
    (r"[=\[,]\s*\.\d", "Start a fraction with a digit, such as 0.5."),
    (r"\n.*\{[^}]*$", "A table in { braces } must stay on one line."),
    (r"^Invalid value\n(.*[=\[,]\s*)?(#|[^\W\d])[^=]*$", 'Text and colours need quotes, such as "#3a8f5c".'),
    (
        r'\n(\[[^="]*([^\x00-\x7f]|\w \w)|[^="]*([^\x00-\x7f]|\w \w)[^="]*=)',
        'A name with accents or spaces needs quotes, such as [terrain."forêt noire"].',
    ),
)
# For each type of pydantic error, the words that complete the message "expected ...".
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


def read_toml(path: Path) -> dict[str, Any]:
    return parse_toml(read_bytes(path, MAX_TOML_BYTES), path)


def parse_toml(data: bytes, path: Path) -> dict[str, Any]:
    """Parses the bytes of a TOML file. `path` is used only in error messages, so it may point into a zip."""
    text = decode_text(data, path)
    try:
        if re.search(_VERY_LONG_KEY, text):
            raise RecursionError
        return deepcopy(_parse_cached(text))
    except RecursionError:
        raise FileError(path, "is nested too deeply") from None
    except ValueError as error:
        raise FileError(path, _explain_syntax_error(str(error), text)) from None


def _explain_syntax_error(message: str, text: str) -> str:
    """Rewrites tomllib's error message so that it quotes the wrong line and, if possible, gives a hint."""
    location = re.search(r" \(at (?:line (\d+), column \d+|end of document)\)$", message)
    if not location:
        return message
    lines = text.rstrip().split("\n")
    line_number = min(int(location[1] or len(lines)), len(lines))
    line = lines[line_number - 1].strip()
    cause = re.sub(r"\((\'.*\'),?\)", _tuple_as_table_heading, message[: location.start()])
    explanation = f"line {line_number}: {cause}, in: {line[:_MAX_QUOTED_CHARACTERS]}"
    for pattern, hint in _SYNTAX_HINTS:
        if re.search(pattern, f"{cause}\n{line[:_MAX_SEARCHED_CHARACTERS]}"):
            return f"{explanation}. {hint}"
    return explanation


def _tuple_as_table_heading(python_tuple: re.Match[str]) -> str:
    """Turns a key as tomllib prints it, such as `('terrain', 'grass')`, into `[terrain.grass]`."""
    parts = re.findall(r"'([^']*)'", python_tuple[1])
    return f"[{'.'.join(parts)}]"


def format_key(key: KeyPath) -> str:
    """Returns a key path as it is written in TOML. List indexes are left out, because messages quote the value.

    >>> format_key(("terrain", "forêt noire", "tags", 2))
    'terrain."forêt noire".tags'
    """
    names = []
    for part in key:
        # If a mod declares a table or key with the same name as a built-in one, its path gains "@" or "@@Class"
        # internally. The modder never wrote those markers, so they are left out.
        if not isinstance(part, str) or part == PYDANTIC_KEY_MARKER or part.startswith("@@"):
            continue
        name = part.removeprefix("@") if part is key[0] else part
        names.append(name if re.fullmatch(r"[\w-]{1,80}", name, re.ASCII) else quoted(name))
    return ".".join(names)


def split_at_commas(text: str) -> list[str]:
    """Returns the items of a list that was written as a single string.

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


def load_settings() -> Settings:
    """Returns the stored settings, or the defaults if there is no file. Raises FileError if the file is invalid."""
    path = settings_file()
    try:
        return Settings.model_validate(read_toml(path) if path.exists() else {})
    except ValidationError as error:
        known_keys = list(Settings.model_fields)
        causes = (f"{format_key(details['loc'])}: {describe_error(details, known_keys)}" for details in error.errors())
        raise FileError(path, " ".join(causes)) from None


def load_settings_or_defaults() -> tuple[Settings, list[str]]:
    """Returns the settings and a list of warnings. An invalid file gives the defaults, and a warning that names it."""
    try:
        return load_settings(), []
    except UserError as error:
        return Settings(), [f"The default settings are in use. {error}"]


def save_changed_settings(before: Settings, after: Settings) -> None:
    """Writes to settings.toml only the settings that differ between `before` and `after`.

    The other settings keep their stored values, so an override from the command line does not become permanent. If the
    existing file is invalid, this raises FileError and leaves the file alone.
    """
    changes = {key: value for key, value in after if value != getattr(before, key)}
    stored = load_settings().model_copy(update=changes)
    make_folder(settings_file().parent)
    with atomic_write(settings_file()) as file:
        tomli_w.dump(stored.model_dump(mode="json"), file)
