"""Which terrain is most like a colour, or a few words."""

import math
import re
from collections.abc import Iterable, Sequence

from components.rules import Rules
from components.ui.theme import parse_color

# A longer text is a description, whose words say little about the ground.
_MOST_WORDS = 3


def growing(rules: Rules) -> list[str]:
    """The terrains that spread over the world by themselves."""
    return [
        key
        for key, rule in rules.terrain.items()
        if key == rules.fallback
        or (
            rule.weight
            and rule.inside is None
            and all(
                low <= rules.field[name].range[1] and high >= rules.field[name].range[0]
                for name, (low, high) in rule.where.items()
            )
        )
    ]


def nearest_in_color(rules: Rules, terrains: Iterable[str], color: Sequence[float]) -> str:
    return min(terrains, key=lambda key: math.dist(color, parse_color(rules.terrain[key].color)[:3]))


def best_described(rules: Rules, labels: Iterable[str]) -> list[str]:
    """The terrains whose ids, names and tags match the most of these labels' words. Those that grow come first."""
    said = {word for label in labels if len(words := _words(label)) <= _MOST_WORDS for word in words}
    grown = growing(rules)
    scores = {}
    for key, rule in rules.terrain.items():
        names = [words for name in (key, rules.terrain.name_of(key)) if (words := _words(name)) <= said]
        tags = [words for tag in rule.tags if (words := _words(tag)) <= said]
        if matched := set().union(*names, *tags):
            scores[key] = (len(matched), any(names), key in grown)
    return [key for key, score in scores.items() if score == max(scores.values())]


def _words(text: str) -> set[str]:
    """
    >>> sorted(_words("SnowyHills_02"))
    ['hill', 'snowy']
    """
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).casefold()
    return {word.removesuffix("s") for word in re.findall(r"[^\W\d_]+", spaced)}
