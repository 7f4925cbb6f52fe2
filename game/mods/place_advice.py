"""Warnings about mods' tests of a place: words with two meanings, and tests that always hold or never can."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from components.errors import quoted
from components.rules import ChangeRule, PlaceTest, Rules, Table
from game.mods.faults import Fault, Key, dotted
from game.mods.layering import Stack
from game.mods.loading import Loadout
from game.mods.place_logic import PlaceLogic


class _Meaning(NamedTuple):
    """One thing that a word stands for. `keys` are the places in the rules that make it so."""

    text: str
    keys: list[Key]


def place_warnings(loadout: Loadout) -> Iterator[Fault]:
    if not loadout.layers:
        return
    tests: dict[Key, PlaceTest] = {}
    for table in loadout.rules.schema.tables:
        tests.update(_tests_in(loadout.rules.named(table), (table,)))
    yield from _ambiguous_words(loadout, tests)
    for key, test in tests.items():
        yield from _foregone_tests(loadout, key, test)


def _tests_in(value: Any, key: Key) -> Iterator[tuple[Key, PlaceTest]]:
    """Tests may lie at any depth, as an action's `stands` does, and in tables that a mod's code has added."""
    if isinstance(value, PlaceTest):
        yield key, value
    parts: dict[Any, Any] = {}
    if isinstance(value, Table):
        parts = {field.alias or name: getattr(value, name) for name, field in type(value).model_fields.items()}
    elif isinstance(value, dict):
        parts = value
    elif isinstance(value, list):
        parts = dict(enumerate(value))
    for name, part in parts.items():
        if isinstance(part, Table | dict | list):
            yield from _tests_in(part, (*key, name))


def _foregone_tests(loadout: Loadout, key: Key, test: PlaceTest) -> Iterator[Fault]:
    stack = loadout.stack
    schema = loadout.rules.schema
    is_event = key[0] == "event" and schema.tables["event"].models[0] not in schema.of_mods
    logic = PlaceLogic(loadout.rules, test, str(key[-1]), getattr(test, "at", ()) if is_event else ())
    if never := logic.why_never():
        written = [(*key, *part) for part in never.keys if _is_mods(stack, (*key, *part))]
        # `check` has a section of its own for changes that never fire.
        if written and not isinstance(test, ChangeRule):
            yield stack.fault(written[0], f"the test can never hold, since {never.cause}. {never.advice}")
        return
    for always in logic.always_holding():
        part = (*key, *always.keys[0])
        # Tables merge, so a value that always holds is how a mod switches off a part of an earlier test.
        if _is_mods(stack, part) and all(override.key != part for override in stack.overrides):
            yield stack.fault(part, f"always holds, since {always.cause}. {always.advice}")


def _is_mods(stack: Stack, key: Key) -> bool:
    origin = stack.origin(key)
    return origin is not None and not origin.is_base


def _ambiguous_words(loadout: Loadout, tests: dict[Key, PlaceTest]) -> Iterator[Fault]:
    stack = loadout.stack
    for word, user in _first_users(loadout, tests).items():
        meanings = _meanings(word, loadout.rules)
        added = [meaning for meaning in meanings if _is_added(stack, meaning)]
        if len(meanings) < 2 or not added:
            continue
        blamed = max(reversed(added), key=lambda meaning: loadout.mods.index(stack.origins[meaning.keys[0]].mod))
        origin = stack.origins[blamed.keys[0]]
        others = " and ".join(meaning.text for meaning in meanings if meaning is not blamed)
        outcome = _outcome(word, loadout.rules, blamed)
        message = f"{quoted(word)} is also {others}, so a test of a place, such as that of {dotted(user)}, {outcome}"
        yield Fault(origin.path, blamed.keys[0], message)


def _first_users(loadout: Loadout, tests: dict[Key, PlaceTest]) -> dict[str, Key]:
    """Each word that some test names, with one such test. A mod's own is preferred, since its author knows it."""
    words = {key: test.words_named for key, test in tests.items()}
    for name, edge in loadout.rules.edge.items():
        words["edge", name] = set(edge.between)
    for name, site in loadout.rules.site.items():
        words["site", name] |= set(site.likes)
    users: dict[str, Key] = {}
    for key in sorted(words, key=lambda key: not _is_mods(loadout.stack, key)):
        for word in sorted(words[key]):
            users.setdefault(word, key)
    return users


def _meanings(word: str, rules: Rules) -> list[_Meaning]:
    meanings = []
    has_rivers = rules.rivers.height and "rivers" not in rules.generation.skip_passes
    if word == "river" and has_rivers:
        meanings.append(_Meaning("the word for a hex with a river", []))
    has_roads = rules.road and "roads" not in rules.generation.skip_passes
    if word == "road" and has_roads:
        meanings.append(_Meaning("the word for a hex with a road", []))
    tagged = [name for name, terrain in rules.terrain.items() if word in terrain.tags]
    if tagged:
        keys: list[Key] = [("terrain", name, "tags") for name in tagged]
        shown = ", ".join(tagged[:3]) + (" and others" if tagged[3:] else "")
        meanings.append(_Meaning(f"a tag (of {shown})", keys))
    # A terrain that has its own id as a tag is simply one of those with the tag.
    if word in rules.terrain and word not in tagged:
        meanings.append(_Meaning("a terrain", [("terrain", word)]))
    if word in rules.site:
        meanings.append(_Meaning("a site", [("site", word)]))
    if word in rules.state:
        meanings.append(_Meaning("a state", [("state", word)]))
    return meanings


def _is_added(stack: Stack, meaning: _Meaning) -> bool:
    """Whether the word has this meaning through mods alone."""
    origins = [stack.origins.get(key) for key in meaning.keys]
    return bool(origins) and all(origin is not None and not origin.is_base for origin in origins)


def _outcome(word: str, rules: Rules, blamed: _Meaning) -> str:
    """What a test makes of the word, and how to mend that."""
    kind = "tag" if blamed.keys[0][2:] else blamed.keys[0][0]
    rename = f"Give this {kind} another name"
    if word in rules.state or word not in rules.terrain_words:
        return f"cannot tell them apart. {rename}."
    if word in rules.site or word in ("river", "road"):
        return f"finds only the terrain. {rename}."
    return f"cannot tell them apart. {rename} or, if that is meant, add {quoted(word)} to terrain.{word}.tags."
