"""Names of the rules' entries as map files spell them, and guesses at the terrain where a file names none."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import Any
from unicodedata import normalize

from components.rules import Rules, TerrainRule
from components.rules.rulebook import Catalog
from components.ui.theme import parse_color

RETIRED = re.compile(r"(?P<id>.+) \(retired(: (?P<stand_in>.+))?\)", re.IGNORECASE)
# A longer text is a description, whose words say little about the ground.
_MOST_WORDS = 3


def folded(text: str) -> str:
    return " ".join(normalize("NFC", text).replace("\u200b", "").split()).casefold()


def entry_named(entries: Catalog[Any], name: str) -> str | None:
    """By its id or, if only one matches, by its id or shown name in any case."""
    if name in entries:
        return name
    wanted = folded(name)
    matches = [key for key in entries if wanted in (folded(key), folded(entries.name_of(key)))]
    return matches[0] if len(matches) == 1 else None


def written_terrain(rules: Rules, key: str) -> str:
    """The rules that reopen the file may lack a retired terrain, so it names another to stand in for it."""
    if key in rules.terrain:
        return key
    rule = rules.terrain[key]
    alike = [other for other in growing(rules) if rules.terrain[other].passable == rule.passable]
    return f"{key} (retired: {nearest_in_color(rules, alike or growing(rules), parse_color(rule.color)[:3])})"


def written_id(entries: Catalog[Any], key: str) -> str:
    """Of a site, a road or a state."""
    return key if key in entries else f"{key} (retired)"


def written_states(rules: Rules, ids: Iterable[str]) -> str:
    return " + ".join(written_id(rules.state, key) for key in ids)


def growing(rules: Rules) -> list[str]:
    """The terrains that spread over the world by themselves."""

    def spreads(rule: TerrainRule) -> bool:
        spans = ((*span, *rules.field[name].range) for name, span in rule.where.items())
        has_climate = all(low <= highest and high >= lowest for low, high, lowest, highest in spans)
        return rule.weight > 0 and rule.inside is None and has_climate

    return [key for key, rule in rules.terrain.items() if key == rules.fallback or spreads(rule)]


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
