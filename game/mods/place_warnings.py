"""Reasons about a test of a place from the rules alone: whether it can never hold, and which parts always do.
Warnings about mods' tests of a place: words with two meanings, and tests that always hold or never can."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from components.errors import quoted
from components.rules import ChangeRule, PlaceTest, Rules, SiteRule, Table
from game.mods.errors import KeyPath, RulesProblem, format_key
from game.mods.loading import LoadedMods
from game.mods.merging import MergedRules
from systems.terrain.places import join_with_or

_NEIGHBOURS = 6


class Finding(NamedTuple):
    """`keys` are the keys of the test that bring it about. `cause` is a clause, and `advice` a sentence."""

    keys: list[KeyPath]
    cause: str
    advice: str


class _Need(NamedTuple):
    """One of `words` must stand within `distance` of the hex."""

    key: KeyPath
    words: list[str]
    distance: int


class _Count(NamedTuple):
    """From `least` to `most` neighbours must have one of `words`."""

    key: KeyPath
    words: list[str]
    least: int
    most: int


def outside_range(where: dict[str, list[float]], rules: Rules) -> Finding | None:
    """The first field of a `where` that never has a value that suits."""
    for name, (low, high) in where.items():
        field = rules.field[name]
        field_low, field_high = field.range
        overlap = min(high, field_high) - max(low, field_low)
        # Noise all but never has one exact value, whereas a shaped field has many hexes at each of its steps.
        is_noise = field.is_plain and field_low < field_high
        if overlap < 0 or (overlap == 0 and is_noise):
            cause = (
                f"it needs {name} from {low:g} to {high:g}, but that field runs from {field_low:g} to {field_high:g}"
            )
            return Finding([("where", name)], cause, "Widen one of the two ranges.")
    return None


@dataclass
class PlaceLogic:
    """`entry` is the id of the entry that has the test. An event's test is asked only `at` some sites."""

    rules: Rules
    test: PlaceTest
    entry: str
    at: Collection[str] = ()

    def why_never(self) -> Finding | None:
        """Why no hex can pass the test."""
        findings = [
            *self._unmet_needs(),
            *self._clashes_on_the_hex(),
            *self._clashes_beside(),
            *self._too_many_neighbours(),
            outside_range(self.test.where, self.rules),
        ]
        return findings[0]

    def always_holding(self) -> Iterator[Finding]:
        """The parts that every hex passes if it passes the rest. The first key of each finding is that part."""
        needs = self._needs()
        for word, distance in self.test.near.items():
            key = ("near", word)
            for need in needs:
                if need.key != key and need.distance <= distance and self._implies(need.words, [word]):
                    yield self._already_near(key, need)
                    # Of two parts that say the same, one has to stay.
                    needs = [other for other in needs if other.key != key]
                    break
        for word, distance in self.test.far_from.items():
            key = ("far_from", word)
            if too_early := self._too_early(key, word):
                yield too_early
            elif distance == 0:
                for need in self._needs_on_the_hex():
                    if self._excludes(need.words, [word]):
                        cause = f"no hex is both {join_with_or(need.words)} and {word}, and 0 looks at the hex alone"
                        yield Finding([key], cause, "Raise the distance, or take it out.")
                        break
        for count in self._counts():
            if count.least == 0 and count.most == _NEIGHBOURS:
                yield Finding(
                    [count.key], "every hex has from 0 to 6 such neighbours", "For at least one, write [1, 6]."
                )

    def _already_near(self, key: KeyPath, need: _Need) -> Finding:
        cause = f"`{need.key[0]}` already asks for {join_with_or(need.words)}"
        if need.words != [key[-1]]:
            cause += f", which is always {key[-1]}"
        if need.distance > 0:
            return Finding([key], cause, "Take it out.")
        advice = "To ask for another such hex, use `beside`. Otherwise take it out."
        return Finding([key], f"{cause}, and `near` counts the hex itself", advice)

    def _unmet_needs(self) -> Iterator[Finding]:
        for need in self._needs():
            if not need.words:
                yield Finding([need.key], "it names no word to look for", f"Give `{need.key[0]}` a word.")
                continue
            too_early = [self._too_early(need.key, word) for word in need.words]
            if all(too_early):
                yield from filter(None, too_early)
            banned = [word for word, distance in self.test.far_from.items() if distance >= need.distance]
            if self._implies(need.words, banned):
                culprits = [word for word in banned if any(self._shares(own, word) for own in need.words)]
                keys = [*(("far_from", word) for word in culprits), need.key]
                cause = f"it needs {join_with_or(need.words)} where `far_from` allows no {join_with_or(culprits)}"
                if need.distance == 0:
                    advice = "`far_from` counts the hex itself: take that word out, or use `beside` with [0, 0]."
                else:
                    advice = f"Lower that distance below {need.distance}, or take it out."
                yield Finding(keys, cause, advice)

    def _clashes_on_the_hex(self) -> Iterator[Finding]:
        needs = self._needs_on_the_hex()
        for place, need in enumerate(needs):
            for earlier in needs[:place]:
                if self._excludes(earlier.words, need.words):
                    cause = f"no hex is both {join_with_or(earlier.words)} and {join_with_or(need.words)}"
                    yield Finding([need.key, earlier.key], cause, "Change one of them, or let `near` look beyond 0.")

    def _clashes_beside(self) -> Iterator[Finding]:
        counts = self._counts()
        for count in counts:
            for limit in counts:
                if count.least > limit.most and self._implies(count.words, limit.words):
                    wanted = f"{count.least} or more {join_with_or(count.words)}"
                    cause = f"it needs {wanted} beside it, but allows at most {limit.most} {join_with_or(limit.words)}"
                    yield Finding([limit.key, count.key], cause, "Change one of the two counts.")

    def _too_many_neighbours(self) -> Iterator[Finding]:
        counts = sorted(self._counts(), key=lambda count: -count.least)
        for first in counts:
            apart = [first]
            for count in counts:
                if all(self._excludes(count.words, other.words) for other in apart):
                    apart.append(count)
            if sum(count.least for count in apart) > _NEIGHBOURS:
                keys = [count.key for count in apart]
                yield Finding(keys, "it needs more than six neighbours", "Lower the counts in `beside`.")

    def _too_early(self, key: KeyPath, word: str) -> Finding | None:
        """A word that no hex has yet when the test is asked, since a later pass brings it."""
        if word in self.rules.terrain_words or word in self.rules.state:
            return None
        if isinstance(self.test, SiteRule) and word == self.entry:
            cause = "sites of one kind are placed all at once, so the test sees none of them"
            return Finding([key], cause, "Take it out, and let `spacing` set their distance.")
        if isinstance(self.test, SiteRule) and word == "road" and word not in self.rules.site:
            return Finding([key], "sites are placed before roads", f"Take {quoted(word)} out.")
        at_birth = isinstance(self.test, ChangeRule) and self.test.at_birth
        if at_birth and (word == "road" or word in self.rules.site):
            cause = "changes at birth come before sites and roads"
            return Finding([key], cause, f"Take out {quoted(word)} or `at_birth`.")
        return None

    def _needs(self) -> list[_Need]:
        needs = []
        if self.test.on is not None:
            needs.append(_Need(("on",), self.test.on, 0))
        # Where a terrain has a site's name, that word does not find the site.
        if self.at and self.rules.terrain_words.isdisjoint(self.at):
            needs.append(_Need(("at",), list(self.at), 0))
        needs += [_Need(count.key, count.words, 1) for count in self._counts() if count.least]
        needs += [_Need(("near", word), [word], distance) for word, distance in self.test.near.items()]
        return needs

    def _needs_on_the_hex(self) -> list[_Need]:
        return [need for need in self._needs() if need.distance == 0]

    def _counts(self) -> list[_Count]:
        beside = self.test.beside
        if beside is None:
            return []
        if isinstance(beside, list):
            return [_Count(("beside",), beside, 1, _NEIGHBOURS)]
        return [_Count(("beside", word), [word], least, most) for word, (least, most) in beside.items()]

    def _implies(self, words: list[str], others: list[str]) -> bool:
        """Whether every hex that has one of `words` has one of `others` too."""
        rest = [word for word in words if word not in others]
        if not rest:
            return True
        terrains = self._terrains_for(rest)
        return terrains is not None and terrains <= self._terrains_with(others)

    def _excludes(self, words: list[str], others: list[str]) -> bool:
        """Whether no hex has one of `words` and also one of `others`."""
        terrains = self._terrains_for(words)
        other_terrains = self._terrains_for(others)
        return terrains is not None and other_terrains is not None and terrains.isdisjoint(other_terrains)

    def _shares(self, word: str, other: str) -> bool:
        """Whether the two are the same word, or some terrain has both."""
        return word == other or bool(self._terrains_with([word]) & self._terrains_with([other]))

    def _terrains_for(self, words: list[str]) -> set[str] | None:
        """The terrains on which these words can be found, or None if that is any, as it is for a state or a site."""
        if words and all(word in self.rules.terrain_words and word not in self.rules.state for word in words):
            return self._terrains_with(words)
        return None

    def _terrains_with(self, words: list[str]) -> set[str]:
        return {name for name, terrain in self.rules.terrain.items() if terrain.matches(name, words)}


class _Meaning(NamedTuple):
    """One thing that a word stands for. `keys` are the places in the rules that make it so."""

    text: str
    keys: list[KeyPath]


def place_warnings(loadout: LoadedMods) -> Iterator[RulesProblem]:
    if not loadout.layers:
        return
    tests: dict[KeyPath, PlaceTest] = {}
    for table in loadout.rules.schema.tables:
        tests.update(_tests_in(loadout.rules.named(table), (table,)))
    yield from _ambiguous_words(loadout, tests)
    for key, test in tests.items():
        yield from _foregone_tests(loadout, key, test)


def _tests_in(value: Any, key: KeyPath) -> Iterator[tuple[KeyPath, PlaceTest]]:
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


def _foregone_tests(loadout: LoadedMods, key: KeyPath, test: PlaceTest) -> Iterator[RulesProblem]:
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


def _is_mods(stack: MergedRules, key: KeyPath) -> bool:
    origin = stack.origin(key)
    return origin is not None and not origin.is_base


def _ambiguous_words(loadout: LoadedMods, tests: dict[KeyPath, PlaceTest]) -> Iterator[RulesProblem]:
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
        message = (
            f"{quoted(word)} is also {others}, so a test of a place, such as that of {format_key(user)}, {outcome}"
        )
        yield RulesProblem(origin.path, blamed.keys[0], message)


def _first_users(loadout: LoadedMods, tests: dict[KeyPath, PlaceTest]) -> dict[str, KeyPath]:
    """Each word that some test names, with one such test. A mod's own is preferred, since its author knows it."""
    words = {key: test.words_named for key, test in tests.items()}
    for name, edge in loadout.rules.edge.items():
        words["edge", name] = set(edge.between)
    for name, site in loadout.rules.site.items():
        words["site", name] |= set(site.likes)
    users: dict[str, KeyPath] = {}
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
        keys: list[KeyPath] = [("terrain", name, "tags") for name in tagged]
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


def _is_added(stack: MergedRules, meaning: _Meaning) -> bool:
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
