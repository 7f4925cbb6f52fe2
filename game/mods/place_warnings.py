"""Warns of mistakes in the mods' place tests: conditions that never or always hold, and words with two meanings."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from components.errors import quoted
from components.rules import ChangeRule, PlaceTest, Rules, Table
from game.mods.loading import LoadedMods
from game.mods.merging import MergedRules
from game.mods.place_analysis import PlaceTestAnalysis
from game.mods.rules_files import RulesProblem
from game.toml_files import KeyPath, format_key

_MAX_TERRAINS_NAMED = 3


def place_warnings(loaded: LoadedMods) -> Iterator[RulesProblem]:
    """Yields a warning for each impossible, redundant or ambiguous condition on a hex (`on`, `near`...) in a mod."""
    if not loaded.parsed_mods:
        return
    tests: dict[KeyPath, PlaceTest] = {}
    for table in loaded.rules.schema.tables:
        tests.update(_find_tests(loaded.rules.named(table), (table,)))
    yield from _ambiguous_words(loaded, tests)
    for key, test in tests.items():
        yield from _impossible_or_redundant(loaded, key, test)


def _find_tests(value: Any, key: KeyPath) -> Iterator[tuple[KeyPath, PlaceTest]]:
    """Yields every PlaceTest in a part of the rules, with its key path.

    The search is recursive, because a test can be nested in an entry, as under the key `stands` of an `[action]`.
    """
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
    """Yields a warning if no hex can pass a mod's place test, or else one for each condition that always holds."""
    merged = loaded.merged
    schema = loaded.rules.schema
    is_built_in_event = test_key[0] == "event" and schema.tables["event"].models[0] not in schema.mod_models
    sites = getattr(test, "at", ()) if is_built_in_event else ()
    analysis = PlaceTestAnalysis(loaded.rules, test, str(test_key[-1]), sites)
    impossible = analysis.why_impossible()
    if impossible:
        keys_from_mods = [(*test_key, *key) for key in impossible.keys if merged.is_from_mod((*test_key, *key))]
        # An impossible `[change]` rule gets no warning here, because `hexfarer check` reports those separately.
        if keys_from_mods and not isinstance(test, ChangeRule):
            message = f"the test can never hold, since {impossible.cause}. {impossible.advice}"
            yield merged.problem_at(keys_from_mods[0], message)
        return
    for redundant in analysis.redundant_conditions():
        key = (*test_key, *redundant.keys[0])
        # A mod cannot delete an earlier file's condition, and can only override it with a value that always holds. Such
        # an override is deliberate, so it gets no warning.
        is_override = any(override.key == key for override in merged.overrides)
        if merged.is_from_mod(key) and not is_override:
            yield merged.problem_at(key, f"always holds, since {redundant.cause}. {redundant.advice}")


class _Meaning(NamedTuple):
    """One kind of thing that a name in the rules stands for, such as "a site". `keys` are the keys that define it."""

    description: str
    keys: list[KeyPath]


def _ambiguous_words(loaded: LoadedMods, tests: dict[KeyPath, PlaceTest]) -> Iterator[RulesProblem]:
    """Yields a warning for each name in a place test that a mod has made ambiguous, such as a site named like a tag."""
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
    """Maps each terrain id, tag, site or tile state that the rules test for to the key of one rule that tests for it.

    A mod's rule is preferred as the example, because the modder knows that rule.
    """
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
    """Returns everything that a name stands for in these rules: a river, road, tag, terrain, site or tile state."""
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
    # A terrain may have its own id as a tag. That name is not ambiguous: it matches every terrain with the tag.
    if word in rules.terrain and word not in tagged:
        meanings.append(_Meaning("a terrain", [("terrain", word)]))
    if word in rules.site:
        meanings.append(_Meaning("a site", [("site", word)]))
    if word in rules.state:
        meanings.append(_Meaning("a state", [("state", word)]))
    return meanings


def _comes_only_from_mods(meaning: _Meaning, merged: MergedRules) -> bool:
    """Returns whether every key that gives a name this meaning was set by a mod, and not by the base game."""
    return bool(meaning.keys) and all(map(merged.mod_file_that_sets, meaning.keys))


def _describe_ambiguity(word: str, rules: Rules, defining_key: KeyPath) -> str:
    """Returns the end of the warning about a name with two meanings: what a place test matches, and how to fix that."""
    kind = "tag" if len(defining_key) > 2 else defining_key[0]
    rename = f"Give this {kind} another name"
    if word in rules.state or word not in rules.terrain_words:
        return f"cannot tell them apart. {rename}."
    if word in rules.site or word in ("river", "road"):
        return f"finds only the terrain. {rename}."
    return f"cannot tell them apart. {rename} or, if that is meant, add {quoted(word)} to terrain.{word}.tags."
