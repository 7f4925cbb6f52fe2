"""Faults that the user can mend."""

import json
from collections.abc import Iterable
from difflib import get_close_matches


class UserError(Exception):
    """Shown as its message alone, with no traceback."""


def closest_match(name: str, choices: Iterable[str], closeness: float = 0.75) -> str | None:
    """The choice that `name` is most likely a slip for.

    A word that starts with another letter is seldom a slip, and often means something else or the opposite.

    >>> [nearest(name, ["passable", "weight"]) for name in ("pasable", "impassable", "height")]
    ['passable', None, None]
    """
    name = name.strip()[:100].casefold()
    by_folded = {choice.casefold(): choice for choice in choices if choice.casefold()[:1] == name[:1]}
    matches = get_close_matches(name, by_folded, 1, closeness)
    return by_folded[matches[0]] if matches else None


def suggestion(name: str, choices: Iterable[str]) -> str:
    """The sentence that ends a message about an unknown name.

    >>> suggestion("forrest", ["forest", "swamp"])
    'Did you mean "forest"?'
    >>> suggestion("x", ["forest", "swamp"])
    'Choose from: forest, swamp.'
    """
    choices = list(choices)
    if match := closest_match(name, choices):
        return f'Did you mean "{match}"?'
    if not choices:
        return "There are none."
    return f"Choose from: {', '.join(choices[:24])}{', ...' if len(choices) > 24 else ''}."


def quoted(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= 80 else f"{text[:77]}..."
