"""Warnings about a mod's tests of a place (`PlaceTest`), found from the rules alone and without generating a world.

A test finds hexes by *words*: terrain ids, tags, site ids, state ids, "river" and "road". This module finds tests that
no hex can pass, conditions that always hold, and words that have two meanings.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from components.errors import quoted
from components.rules import ChangeRule, PlaceTest, Rules, SiteRule, Table
from game.mods.loading import LoadedMods
from game.mods.merging import MergedRules
from game.mods.rules_files import RulesProblem
from game.toml_files import KeyPath, format_key
from systems.terrain.land import join_with_or

_NEIGHBOURS = 6
_MAX_TERRAINS_NAMED = 3


def place_warnings(loaded: LoadedMods) -> Iterator[RulesProblem]:
    if not loaded.parsed_mods:
        return
    tests: dict[KeyPath, PlaceTest] = {}
    for table in loaded.rules.schema.tables:
        tests.update(_find_tests(loaded.rules.named(table), (table,)))
    yield from _ambiguous_words(loaded, tests)
    for key, test in tests.items():
        yield from _impossible_or_redundant(loaded, key, test)


def _find_tests(value: Any, key: KeyPath) -> Iterator[tuple[KeyPath, PlaceTest]]:
    """Yields every PlaceTest in a part of the rules, at any depth. An action's `stands` is such a nested test."""
    if isinstance(value, PlaceTest):
        yield key, value
    children: dict[Any, Any] = {}
    if isinstance(value, Table):
        children = {field.alias or name: getattr(value, name) for name, field in type(value).model_fields.items()}
    elif isinstance(value, dict):
        children = value
    elif isinstance(value, list):
        children = dict(enumerate(value))
    for name, child in children.items():
        if isinstance(child, Table | dict | list):
            yield from _find_tests(child, (*key, name))


def _impossible_or_redundant(loaded: LoadedMods, test_key: KeyPath, test: PlaceTest) -> Iterator[RulesProblem]:
    merged = loaded.merged
    schema = loaded.rules.schema
    is_built_in_event = test_key[0] == "event" and schema.tables["event"].models[0] not in schema.mod_models
    sites = getattr(test, "at", ()) if is_built_in_event else ()
    analysis = PlaceTestAnalysis(loaded.rules, test, str(test_key[-1]), sites)
    impossible = analysis.why_impossible()
    if impossible:
        keys_from_mods = [(*test_key, *key) for key in impossible.keys if merged.is_from_mod((*test_key, *key))]
        # An impossible change is left out here, because the `check` command lists those in a section of their own.
        if keys_from_mods and not isinstance(test, ChangeRule):
            message = f"the test can never hold, since {impossible.cause}. {impossible.advice}"
            yield merged.problem_at(keys_from_mods[0], message)
        return
    for redundant in analysis.redundant_conditions():
        key = (*test_key, *redundant.keys[0])
        # Tables merge, so a mod can only switch off an earlier condition by overriding it with one that always holds.
        is_override = any(override.key == key for override in merged.overrides)
        if merged.is_from_mod(key) and not is_override:
            yield merged.problem_at(key, f"always holds, since {redundant.cause}. {redundant.advice}")


class Finding(NamedTuple):
    """A flaw in a test of a place."""

    # The keys that cause the flaw, relative to the test.
    keys: list[KeyPath]
    # A clause that can follow the word "since".
    cause: str
    # A full sentence that says how to fix the flaw.
    advice: str


class _Requirement(NamedTuple):
    """A condition of a test: some hex within `distance` of the tested hex must have one of `words`."""

    key: KeyPath
    words: list[str]
    distance: int


class _NeighbourCount(NamedTuple):
    """A condition of a test: from `minimum` to `maximum` of the neighbours must have one of `words`."""

    key: KeyPath
    words: list[str]
    minimum: int
    maximum: int


def find_impossible_climate(where: dict[str, list[float]], rules: Rules) -> Finding | None:
    """Returns a finding for the first range in a `where` table that lies outside the range of its climate field."""
    for name, (low, high) in where.items():
        field = rules.field[name]
        field_low, field_high = field.range
        overlap = min(high, field_high) - max(low, field_low)
        # Noise almost never has one exact value, but a shaped field has many hexes at each of its steps.
        is_noise = field.is_plain and field_low < field_high
        if overlap < 0 or (overlap == 0 and is_noise):
            cause = (
                f"it needs {name} from {low:g} to {high:g}, but that field runs from {field_low:g} to {field_high:g}"
            )
            return Finding([("where", name)], cause, "Widen one of the two ranges.")
    return None


@dataclass
class PlaceTestAnalysis:
    """Reasons about the conditions of one test of a place."""

    rules: Rules
    test: PlaceTest
    # The id of the entry that has the test.
    entry_id: str
    # An event's test is applied only to hexes that have one of these sites.
    at_sites: Collection[str] = ()

    def why_impossible(self) -> Finding | None:
        """Returns the reason why no hex can pass the test, or None if some hex might."""
        findings = [
            *self._impossible_requirements(),
            *self._conflicts_on_own_hex(),
            *self._conflicting_neighbour_counts(),
            *self._too_many_neighbours(),
        ]
        return findings[0] if findings else find_impossible_climate(self.test.where, self.rules)

    def redundant_conditions(self) -> Iterator[Finding]:
        """Yields the conditions that hold whenever the rest of the test does. Each finding has that condition's key."""
        yield from self._redundant_near()
        yield from self._redundant_far_from()
        for count in self._neighbour_counts():
            if count.minimum == 0 and count.maximum == _NEIGHBOURS:
                cause = "every hex has from 0 to 6 such neighbours"
                yield Finding([count.key], cause, "For at least one, write [1, 6].")

    def _redundant_near(self) -> Iterator[Finding]:
        requirements = self._requirements()
        for word, distance in self.test.near.items():
            others = [requirement for requirement in requirements if requirement.key != ("near", word)]
            for other in others:
                if other.distance <= distance and self._implies(other.words, [word]):
                    yield _near_is_implied(word, other)
                    # If two conditions imply each other, only one of the two is redundant.
                    requirements = others
                    break

    def _redundant_far_from(self) -> Iterator[Finding]:
        for word, distance in self.test.far_from.items():
            key = ("far_from", word)
            not_placed_yet = self._word_not_placed_yet(key, word)
            if not_placed_yet:
                yield not_placed_yet
            elif distance == 0:
                for requirement in self._requirements_on_own_hex():
                    if self._excludes(requirement.words, [word]):
                        cause = (
                            f"no hex is both {join_with_or(requirement.words)} and {word}, and 0 looks at the hex alone"
                        )
                        yield Finding([key], cause, "Raise the distance, or take it out.")
                        break

    def _impossible_requirements(self) -> Iterator[Finding]:
        for requirement in self._requirements():
            key, words, distance = requirement
            if not words:
                yield Finding([key], "it names no word to look for", f"Give `{key[0]}` a word.")
                continue
            not_placed_yet = [self._word_not_placed_yet(key, word) for word in words]
            if all(not_placed_yet):
                yield from filter(None, not_placed_yet)
            banned = [word for word, banned_distance in self.test.far_from.items() if banned_distance >= distance]
            if self._implies(words, banned):
                yield self._banned_by_far_from(requirement, banned)

    def _banned_by_far_from(self, requirement: _Requirement, banned: list[str]) -> Finding:
        culprits = [word for word in banned if any(self._overlap(required, word) for required in requirement.words)]
        keys: list[KeyPath] = [("far_from", word) for word in culprits]
        cause = f"it needs {join_with_or(requirement.words)} where `far_from` allows no {join_with_or(culprits)}"
        if requirement.distance == 0:
            advice = "`far_from` counts the hex itself: take that word out, or use `beside` with [0, 0]."
        else:
            advice = f"Lower that distance below {requirement.distance}, or take it out."
        return Finding([*keys, requirement.key], cause, advice)

    def _conflicts_on_own_hex(self) -> Iterator[Finding]:
        requirements = self._requirements_on_own_hex()
        for index, later in enumerate(requirements):
            for earlier in requirements[:index]:
                if self._excludes(earlier.words, later.words):
                    cause = f"no hex is both {join_with_or(earlier.words)} and {join_with_or(later.words)}"
                    yield Finding([later.key, earlier.key], cause, "Change one of them, or let `near` look beyond 0.")

    def _conflicting_neighbour_counts(self) -> Iterator[Finding]:
        counts = self._neighbour_counts()
        for count in counts:
            for limit in counts:
                if count.minimum > limit.maximum and self._implies(count.words, limit.words):
                    needed = f"{count.minimum} or more {join_with_or(count.words)}"
                    allowed = f"at most {limit.maximum} {join_with_or(limit.words)}"
                    cause = f"it needs {needed} beside it, but allows {allowed}"
                    yield Finding([limit.key, count.key], cause, "Change one of the two counts.")

    def _too_many_neighbours(self) -> Iterator[Finding]:
        """Yields a finding if counts that no single neighbour can share add up to more than six."""
        counts = sorted(self._neighbour_counts(), key=lambda count: -count.minimum)
        for first in counts:
            disjoint = [first]
            for count in counts:
                if all(self._excludes(count.words, other.words) for other in disjoint):
                    disjoint.append(count)
            if sum(count.minimum for count in disjoint) > _NEIGHBOURS:
                keys = [count.key for count in disjoint]
                yield Finding(keys, "it needs more than six neighbours", "Lower the counts in `beside`.")

    def _word_not_placed_yet(self, key: KeyPath, word: str) -> Finding | None:
        """Returns a finding if the word is a site or a road that generation places only after this test has run."""
        if word in self.rules.terrain_words or word in self.rules.state:
            return None
        if isinstance(self.test, SiteRule) and word == self.entry_id:
            cause = "sites of one kind are placed all at once, so the test sees none of them"
            return Finding([key], cause, "Take it out, and let `spacing` set their distance.")
        if isinstance(self.test, SiteRule) and word == "road" and word not in self.rules.site:
            return Finding([key], "sites are placed before roads", f"Take {quoted(word)} out.")
        is_at_birth = isinstance(self.test, ChangeRule) and self.test.at_birth
        if is_at_birth and (word == "road" or word in self.rules.site):
            cause = "changes at birth come before sites and roads"
            return Finding([key], cause, f"Take out {quoted(word)} or `at_birth`.")
        return None

    def _requirements(self) -> list[_Requirement]:
        requirements = []
        if self.test.on is not None:
            requirements.append(_Requirement(("on",), self.test.on, 0))
        # If a terrain has the same name as a site, that word finds only the terrain and cannot stand for the site.
        if self.at_sites and self.rules.terrain_words.isdisjoint(self.at_sites):
            requirements.append(_Requirement(("at",), list(self.at_sites), 0))
        requirements += [_Requirement(count.key, count.words, 1) for count in self._neighbour_counts() if count.minimum]
        requirements += [_Requirement(("near", word), [word], distance) for word, distance in self.test.near.items()]
        return requirements

    def _requirements_on_own_hex(self) -> list[_Requirement]:
        return [requirement for requirement in self._requirements() if requirement.distance == 0]

    def _neighbour_counts(self) -> list[_NeighbourCount]:
        beside = self.test.beside
        if beside is None:
            return []
        if isinstance(beside, list):
            return [_NeighbourCount(("beside",), beside, 1, _NEIGHBOURS)]
        return [_NeighbourCount(("beside", word), [word], low, high) for word, (low, high) in beside.items()]

    def _implies(self, words: list[str], others: list[str]) -> bool:
        """Returns whether every hex that has one of `words` also has one of `others`."""
        remaining = [word for word in words if word not in others]
        if not remaining:
            return True
        terrains = self._only_terrains_for(remaining)
        return terrains is not None and terrains <= self._terrains_with(others)

    def _excludes(self, words: list[str], others: list[str]) -> bool:
        """Returns whether no hex can have one of `words` and also one of `others`."""
        terrains = self._only_terrains_for(words)
        other_terrains = self._only_terrains_for(others)
        return terrains is not None and other_terrains is not None and terrains.isdisjoint(other_terrains)

    def _overlap(self, word: str, other: str) -> bool:
        """Returns whether the two words are the same, or some terrain has both."""
        return word == other or bool(self._terrains_with([word]) & self._terrains_with([other]))

    def _only_terrains_for(self, words: list[str]) -> set[str] | None:
        """Returns the terrains on which these words occur, or None if a word (such as a state) may be anywhere."""
        if words and all(word in self.rules.terrain_words and word not in self.rules.state for word in words):
            return self._terrains_with(words)
        return None

    def _terrains_with(self, words: list[str]) -> set[str]:
        return {name for name, terrain in self.rules.terrain.items() if terrain.matches(name, words)}


def _near_is_implied(word: str, implied_by: _Requirement) -> Finding:
    """Returns the finding for a word in `near` that another condition of the test guarantees already."""
    key = ("near", word)
    cause = f"`{implied_by.key[0]}` already asks for {join_with_or(implied_by.words)}"
    if implied_by.words != [word]:
        cause += f", which is always {word}"
    if implied_by.distance > 0:
        return Finding([key], cause, "Take it out.")
    advice = "To ask for another such hex, use `beside`. Otherwise take it out."
    return Finding([key], f"{cause}, and `near` counts the hex itself", advice)


class _Meaning(NamedTuple):
    """A thing that a word stands for, such as "a site". `keys` are the rules that give the word this meaning."""

    description: str
    keys: list[KeyPath]


def _ambiguous_words(loaded: LoadedMods, tests: dict[KeyPath, PlaceTest]) -> Iterator[RulesProblem]:
    """Yields a warning for each word that some test uses, and to which a mod has given a second meaning."""
    merged = loaded.merged
    for word, example_test in _example_use_of_each_word(loaded, tests).items():
        meanings = _meanings_of(word, loaded.rules)
        from_mods = [meaning for meaning in meanings if _comes_only_from_mods(meaning, merged)]
        if len(meanings) < 2 or not from_mods:
            continue
        newest = max(reversed(from_mods), key=lambda meaning: loaded.mods.index(merged.origins[meaning.keys[0]].mod))
        key = newest.keys[0]
        others = " and ".join(meaning.description for meaning in meanings if meaning is not newest)
        consequence = _describe_ambiguity(word, loaded.rules, key)
        message = f"{quoted(word)} is also {others}, so a test of a place, such as that of {format_key(example_test)},"
        yield RulesProblem(merged.origins[key].path, key, f"{message} {consequence}")


def _example_use_of_each_word(loaded: LoadedMods, tests: dict[KeyPath, PlaceTest]) -> dict[str, KeyPath]:
    """Maps each word in use to a rule that uses it. A mod's rule is preferred, because the modder knows that rule."""
    words_by_rule = {key: test.words_named for key, test in tests.items()}
    for name, edge in loaded.rules.edge.items():
        words_by_rule["edge", name] = set(edge.between)
    for name, site in loaded.rules.site.items():
        words_by_rule["site", name] |= set(site.likes)
    examples: dict[str, KeyPath] = {}
    for key in sorted(words_by_rule, key=loaded.merged.is_from_mod, reverse=True):
        for word in sorted(words_by_rule[key]):
            examples.setdefault(word, key)
    return examples


def _meanings_of(word: str, rules: Rules) -> list[_Meaning]:
    meanings = []
    has_rivers = rules.rivers.height and "rivers" not in rules.generation.skip_passes
    if word == "river" and has_rivers:
        meanings.append(_Meaning("the word for a hex with a river", []))
    has_roads = rules.road and "roads" not in rules.generation.skip_passes
    if word == "road" and has_roads:
        meanings.append(_Meaning("the word for a hex with a road", []))
    tagged = [name for name, terrain in rules.terrain.items() if word in terrain.tags]
    if tagged:
        examples = ", ".join(tagged[:_MAX_TERRAINS_NAMED])
        if len(tagged) > _MAX_TERRAINS_NAMED:
            examples += " and others"
        meanings.append(_Meaning(f"a tag (of {examples})", [("terrain", name, "tags") for name in tagged]))
    # If a terrain has its own id as a tag, the word is not ambiguous: it finds all the terrains with that tag.
    if word in rules.terrain and word not in tagged:
        meanings.append(_Meaning("a terrain", [("terrain", word)]))
    if word in rules.site:
        meanings.append(_Meaning("a site", [("site", word)]))
    if word in rules.state:
        meanings.append(_Meaning("a state", [("state", word)]))
    return meanings


def _comes_only_from_mods(meaning: _Meaning, merged: MergedRules) -> bool:
    return bool(meaning.keys) and all(map(merged.mod_file_that_sets, meaning.keys))


def _describe_ambiguity(word: str, rules: Rules, defining_key: KeyPath) -> str:
    """Returns the end of the warning: what a test does with an ambiguous word, and how to fix the rules."""
    kind = "tag" if len(defining_key) > 2 else defining_key[0]
    rename = f"Give this {kind} another name"
    if word in rules.state or word not in rules.terrain_words:
        return f"cannot tell them apart. {rename}."
    if word in rules.site or word in ("river", "road"):
        return f"finds only the terrain. {rename}."
    return f"cannot tell them apart. {rename} or, if that is meant, add {quoted(word)} to terrain.{word}.tags."
