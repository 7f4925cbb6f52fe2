"""Names of the rules' entries as map files spell them, and guesses at the terrain where a file names none."""

import math
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any
from unicodedata import normalize

from components.rules import Rules, TerrainRule
from components.rules.rulebook import Catalog
from components.ui.settings import parse_color

RETIRED = re.compile(r"(?P<id>.+) \(retired(: (?P<stand_in>.+))?\)", re.IGNORECASE)
# A longer text is a description, whose words say little about the ground.
_MOST_WORDS = 3
_LONGEST_WORD = 30
# These words are in the names of many files, and say nothing about what the picture shows.
_FILLER = {"hex", "hexagon", "tile", "tileset", "terrain", "ground", "sheet", "flat", "pointy", "x"}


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
    said: set[str] = set()
    for stems in map(_stems, labels):
        if len(stems) <= _MOST_WORDS:
            said |= stems
    return _best_matches(rules, said)


def terrains_in_file_name(rules: Rules, name: str) -> list[str]:
    """The terrains that the name of a picture, a folder or a tileset suggests equally well."""
    terrain_words = {stem for key in rules.terrain for stem in _stems(f"{key} {rules.terrain.name_of(key)}")}
    tag_words = {stem for rule in rules.terrain.values() for tag in rule.tags for stem in _stems(tag)}
    known = terrain_words | tag_words | _FILLER
    said = {part for stem in _stems(name) for part in _split_compound(stem, known)}

    # A terrain's first tag is its broad kind, such as water. The others are everyday words, as in "high_res.png".
    kinds = {key: _stems(rule.tags[0]) for key, rule in rules.terrain.items() if rule.tags}
    if not said <= known:
        said &= terrain_words.union(*kinds.values())
    matches = _best_matches(rules, said)

    # A terrain's name beats a tag, but "grass_water.png" may show either, so the colour must decide.
    matched_kinds = [kinds.get(key) for key in matches]
    return matches + [key for key, kind in kinds.items() if kind and kind <= said and kind not in matched_kinds]


def words_in(text: str) -> list[str]:
    """
    >>> words_in("HEXSnowyHills_02")
    ['hex', 'snowy', 'hills']
    """
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", text)
    return re.findall(r"[^\W\d_]+", folded(spaced))


def _best_matches(rules: Rules, said: set[str]) -> list[str]:
    grown = growing(rules)
    scores = {}
    for key, rule in rules.terrain.items():
        names = [stems for stems in map(_stems, (key, rules.terrain.name_of(key))) if stems <= said]
        tags = [stems for stems in map(_stems, rule.tags) if stems <= said]
        matched = set().union(*names, *tags)
        if matched:
            scores[key] = (len(matched), any(names), key in grown)
    return [key for key, score in scores.items() if score == max(scores.values())]


@lru_cache(4096)
def _stems(text: str) -> frozenset[str]:
    """A word and its plural have the same stem.

    >>> _stems("Beaches, hills and grasses") == _stems("beach, hill and grass")
    True
    """
    singulars = (re.sub(r"(?<=ch|sh|ss|ex)es$", "", word) for word in words_in(text))
    return frozenset(word.rstrip("s") for word in singulars)


def _split_compound(stem: str, known: set[str]) -> frozenset[str]:
    """A word is split only into two known words, so "grassland" is grass, and "snowman" is not snow."""
    if stem not in known:
        for cut in range(2, min(len(stem) - 1, _LONGEST_WORD)):
            parts = _stems(f"{stem[:cut]} {stem[cut:]}")
            if parts <= known:
                return parts
    return frozenset([stem])
