"""Reads a TOML file, and says how to mend its syntax.
Reads the interface's theme: the usual one, with whatever the game's own theme.toml changes."""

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
# A reload, a new game and a loaded save all read the base game's files again.
_parsed = lru_cache(maxsize=48)(tomllib.loads)
_PYTHON_STRING = r"'([^']*)'"
# Each pattern is tried on tomllib's message, a line break, and the faulty line.
_HINTS = (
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
    """`path` is what messages call the file, which may be inside a zip."""
    text = decode_text(data, path)
    try:
        # tomllib takes quadratic time over a key of many parts.
        if re.search(r"(?:\.[^.,\n]{1,80}+){200}", text):
            raise RecursionError
        return deepcopy(_parsed(text))
    except RecursionError:
        raise FileError(path, "is nested too deeply") from None
    except ValueError as error:
        raise FileError(path, _syntax_fault(str(error), text)) from None


def _syntax_fault(message: str, text: str) -> str:
    lines = text.rstrip().split("\n")
    place = re.search(r" \(at (?:line (\d+), column \d+|end of document)\)$", message)
    if not place:
        return message
    number = min(int(place[1] or len(lines)), len(lines))
    line = lines[number - 1].strip()
    cause = re.sub(
        r"\((\'.*\'),?\)", lambda key: f"[{'.'.join(re.findall(_PYTHON_STRING, key[1]))}]", message[: place.start()]
    )
    hint = next((f". {hint}" for pattern, hint in _HINTS if re.search(pattern, f"{cause}\n{line[:500]}")), "")
    return f"line {number}: {cause}, in: {line[:80]}{hint}"


THEME_FILE = "theme.toml"


def load_theme() -> Theme:
    document, own = read_toml(ASSETS / THEME_FILE), game_folder() / THEME_FILE
    if own.parent == ASSETS or not own.exists():
        return Theme.model_validate(document)
    try:
        theme = Theme.model_validate(_merged(document, read_toml(own)))
    except ValidationError as error:
        causes = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}." for fault in error.errors())
        raise FileError(own, " ".join(causes).replace("Value error, ", "")) from None
    for name, style in theme.text.items():
        if "." in style.font:
            theme.text[name] = style.model_copy(update={"font": str(own.parent / style.font)})
        try:
            load_font(theme.text[name].font, style.size)
        except OSError:
            cause = f'"{style.font}" is neither a font file in this folder nor a name such as "Vollkorn-Bold"'
            raise FileError(own, f"text.{name}.font: {cause}") from None
    return theme


def _merged(usual: Any, own: Any) -> Any:
    if not (isinstance(usual, dict) and isinstance(own, dict)):
        return own
    return usual | {key: _merged(usual.get(key), value) for key, value in own.items()}
