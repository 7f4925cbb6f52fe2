"""The exception for mistakes that a user can fix, and functions that help to word its messages."""

import json
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

_MAX_COMPARED_LENGTH = 100
_MAX_LISTED_CHOICES = 24
_MAX_QUOTED_LENGTH = 80


class UserError(Exception):
    """A mistake that the player or modder can fix. The program shows only its message, without a traceback."""


def closest_match(name: str, choices: Iterable[str], closeness: float = 0.75) -> str | None:
    """Returns the choice of which `name` is most likely a misspelling, or None if no choice is close enough.

    Only choices that start with the same letter as `name` are considered. A similar word with another first letter is
    seldom a typo, and often means the opposite.

    >>> [closest_match(name, ["passable", "weight"]) for name in ("pasable", "impassable", "height")]
    ['passable', None, None]
    """
    name = name.strip()[:_MAX_COMPARED_LENGTH].casefold()
    by_folded = {choice.casefold(): choice for choice in choices if choice.casefold()[:1] == name[:1]}
    matches = get_close_matches(name, by_folded, n=1, cutoff=closeness)
    return by_folded[matches[0]] if matches else None


def suggestion(name: str, choices: Iterable[str]) -> str:
    """Returns a sentence to end an error about the unknown `name`: the closest of `choices`, or else a list of them.

    >>> suggestion("forrest", ["forest", "swamp"])
    'Did you mean "forest"?'
    >>> suggestion("x", ["forest", "swamp"])
    'Choose from: forest, swamp.'
    """
    choices = list(choices)
    match = closest_match(name, choices)
    if match:
        return f'Did you mean "{match}"?'
    if not choices:
        return "There are none."
    if len(choices) > _MAX_LISTED_CHOICES:
        choices = [*choices[:_MAX_LISTED_CHOICES], "..."]
    return f"Choose from: {', '.join(choices)}."


def list_first(names: Sequence[str], limit: int) -> str:
    """Lists the first `limit` names, and counts the rest.

    >>> list_first(["a", "b", "c", "d"], 2)
    'a, b and 2 more'
    """
    listed = ", ".join(names[:limit])
    return f"{listed} and {len(names) - limit:,} more" if len(names) > limit else listed


def quoted(value: object) -> str:
    """Formats a value as JSON for an error message, and cuts it short if it is long."""
    text = json.dumps(value, ensure_ascii=False, default=str)
    if len(text) > _MAX_QUOTED_LENGTH:
        return text[: _MAX_QUOTED_LENGTH - 3] + "..."
    return text
