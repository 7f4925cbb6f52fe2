"""Names of terrains and sites, as map files spell them."""

import re
from typing import Any
from unicodedata import normalize

from components.rules import Rules
from components.rules.rulebook import Catalog
from components.ui.theme import parse_color
from game.maps.terrain_guess import growing, nearest_in_color

LONGEST_NAME = 200
# Control characters and line breaks, and the rest of what XML cannot hold.
UNWRITABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
RETIRED = re.compile(r"(?P<id>.+) \(retired(: (?P<stand_in>.+))?\)", re.IGNORECASE)


def folded(text: str) -> str:
    return " ".join(normalize("NFC", text).replace("\u200b", "").split()).casefold()


def entry_named(entries: Catalog[Any], name: str) -> str | None:
    """By its id or, if only one matches, by its id or shown name in any case."""
    if name in entries:
        return name
    wanted = folded(name)
    matches = [key for key in entries if wanted in (folded(key), folded(entries.name_of(key)))]
    return matches[0] if len(matches) == 1 else None


def plain_name(text: str) -> str:
    r"""One line that every format can hold.

    >>> plain_name(" Oak\nham\x00")
    'Oak ham'
    """
    return UNWRITABLE.sub(" ", text).strip()[:LONGEST_NAME].strip()


def written_terrain(rules: Rules, key: str) -> str:
    """The rules that reopen the file may lack a retired terrain, so it names another to stand in for it."""
    if key in rules.terrain:
        return key
    rule = rules.terrain[key]
    alike = [other for other in growing(rules) if rules.terrain[other].passable == rule.passable]
    return f"{key} (retired: {nearest_in_color(rules, alike or growing(rules), parse_color(rule.color)[:3])})"


def written_site(rules: Rules, key: str) -> str:
    return key if key in rules.site else f"{key} (retired)"
