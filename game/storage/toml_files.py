"""Reads TOML files, including the interface's theme. A syntax error comes with a hint on how to correct it."""

import re
import tomllib
from copy import deepcopy
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from components.ui.settings import Theme
from game.storage.files import ASSETS, FileError, decode_text, game_folder, read_bytes
from systems.view.media import load_font

MAX_TOML_BYTES = 1_000_000
THEME_FILE = "theme.toml"

# Parsing is cached because every reload, new game and loaded save reads the base game's files again.
_parse_cached = lru_cache(maxsize=48)(tomllib.loads)
# This matches a dotted key of 200 parts or more. Such a key is refused, since tomllib takes quadratic time over it.
_VERY_LONG_KEY = r"(?:\.[^.,\n]{1,80}+){200}"
_MAX_SEARCHED_CHARACTERS = 500
_MAX_QUOTED_CHARACTERS = 80
# Pairs of a pattern and a hint. The patterns are tried in order on a text of two lines: tomllib's error message, and
# then the line of the file that has the error.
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


def load_theme() -> Theme:
    """Returns the interface's theme: the default theme.toml, overridden by the current game's own if it has one."""
    defaults = read_toml(ASSETS / THEME_FILE)
    path = game_folder() / THEME_FILE
    if path.parent == ASSETS or not path.exists():
        return Theme.model_validate(defaults)
    try:
        theme = Theme.model_validate(_deep_merge(defaults, read_toml(path)))
    except ValidationError as error:
        causes = (f"{'.'.join(map(str, details['loc']))}: {details['msg']}." for details in error.errors())
        raise FileError(path, " ".join(causes).replace("Value error, ", "")) from None
    _resolve_fonts(theme, path)
    return theme


def _resolve_fonts(theme: Theme, theme_path: Path) -> None:
    """Makes the theme's font file names relative to the theme's folder, and checks that every font loads."""
    for name, style in theme.text.items():
        is_file_name = "." in style.font
        if is_file_name:
            theme.text[name] = style.model_copy(update={"font": str(theme_path.parent / style.font)})
        try:
            load_font(theme.text[name].font, style.size)
        except OSError:
            cause = f'"{style.font}" is neither a font file in this folder nor a name such as "Vollkorn-Bold"'
            raise FileError(theme_path, f"text.{name}.font: {cause}") from None


def _deep_merge(default: Any, override: Any) -> Any:
    if not (isinstance(default, dict) and isinstance(override, dict)):
        return override
    return default | {key: _deep_merge(default.get(key), value) for key, value in override.items()}
