"""Finds contradictory and needless conditions in a place test, from the rules alone.

A place test (`PlaceTest`) is a rule's conditions on a hex: `on`, `beside`, `near`, `far_from`, `toward` and `where`.
The conditions name *words*: terrain ids, tags, site ids, tile state ids, "river" and "road".
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from components.errors import quoted
from components.rules import ChangeRule, PlaceTest, Rules, SiteRule
from game.toml_files import KeyPath
from systems.terrain.places import join_with_or

_NEIGHBOURS = 6


class Finding(NamedTuple):
    """A mistake in a place test."""

    # The paths of the keys that cause the mistake, relative to the place test, such as ("near", "forest").
    keys: list[KeyPath]
    # The reason, as a clause that completes a warning such as "the test can never hold, since ...".
    cause: str
    # A full sentence that tells the modder how to fix the mistake.
    advice: str


class _Requirement(NamedTuple):
    """A condition of a place test: a hex within `distance` must match one of `words`."""

    key: KeyPath
    words: list[str]
    distance: int


class _NeighbourCount(NamedTuple):
    """A condition such as `beside`: `minimum` to `maximum` neighbours must match one of `words`."""

    key: KeyPath
    words: list[str]
    minimum: int
    maximum: int


def find_impossible_climate(where: dict[str, list[float]], rules: Rules) -> Finding | None:
    """Returns a Finding if a `where` table asks for values that a climate field never has. Returns None otherwise."""
    for name, (low, high) in where.items():
        field = rules.field[name]
        field_low, field_high = field.range
        overlap = min(high, field_high) - max(low, field_low)
        # Ranges that only touch share a single value. Pure noise almost never has exactly that value, but a climate
        # field with a `shape`, such as latitude, can have it on many hexes.
        is_noise = field.is_plain and field_low < field_high
        if overlap < 0 or (overlap == 0 and is_noise):
            cause = (
                f"it needs {name} from {low:g} to {high:g}, but that field runs from {field_low:g} to {field_high:g}"
            )
            return Finding([("where", name)], cause, "Widen one of the two ranges.")
    return None


@dataclass
class PlaceTestAnalysis:
    """Finds contradictions and redundancies in one place test."""

    rules: Rules
    test: PlaceTest
    # The id of the rules entry that the place test belongs to, such as "shrine" for [site.shrine].
    entry_id: str
    # If the place test belongs to an `[event]`, the sites at which that event can happen. Only their hexes are tested.
    at_sites: Collection[str] = ()

    def why_impossible(self) -> Finding | None:
        """Returns the reason why no hex can pass the place test, or None if some hex might pass it."""
        findings = [
            *self._impossible_requirements(),
            *self._conflicts_on_own_hex(),
            *self._conflicting_neighbour_counts(),
            *self._too_many_neighbours(),
        ]
        return findings[0] if findings else find_impossible_climate(self.test.where, self.rules)

    def redundant_conditions(self) -> Iterator[Finding]:
        """Yields a Finding for each condition of the place test that holds whenever the other conditions do."""
        yield from self._redundant_near()
        yield from self._redundant_far_from()
        for count in self._neighbour_counts():
            if count.minimum == 0 and count.maximum == _NEIGHBOURS:
                cause = "every hex has from 0 to 6 such neighbours"
                yield Finding([count.key], cause, "For at least one, write [1, 6].")

    def _redundant_near(self) -> Iterator[Finding]:
        """Yields a Finding for each `near` condition that another condition of the place test already guarantees."""
        requirements = self._requirements()
        for word, distance in self.test.near.items():
            others = [requirement for requirement in requirements if requirement.key != ("near", word)]
            for other in others:
                if other.distance <= distance and self._implies(other.words, [word]):
                    yield _near_is_implied(word, other)
                    # The redundant condition is dropped, so that two conditions which imply each other get one warning.
                    requirements = others
                    break

    def _redundant_far_from(self) -> Iterator[Finding]:
        """Yields a Finding for each `far_from` condition that can never reject a hex."""
        for word, distance in self.test.far_from.items():
            key = ("far_from", word)
            not_placed_yet = self._word_not_placed_yet(key, word)
            if not_placed_yet:
                yield not_placed_yet
            elif distance == 0:
                for requirement in self._requirements_on_own_hex():
                    if self._excludes(requirement.words, [word]):
                        needed = join_with_or(requirement.words)
                        cause = f"no hex is both {needed} and {word}, and 0 looks at the hex alone"
                        yield Finding([key], cause, "Raise the distance, or take it out.")
                        break

    def _impossible_requirements(self) -> Iterator[Finding]:
        """Yields a Finding for each condition that can never be met.

        Such a condition has an empty list, needs something that is not generated yet, or needs what `far_from` forbids.
        """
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
        """Returns the Finding for a condition that needs a terrain, tag or site which `far_from` forbids there."""
        culprits = [word for word in banned if any(self._overlap(required, word) for required in requirement.words)]
        keys: list[KeyPath] = [("far_from", word) for word in culprits]
        cause = f"it needs {join_with_or(requirement.words)} where `far_from` allows no {join_with_or(culprits)}"
        if requirement.distance == 0:
            advice = "`far_from` counts the hex itself: take that word out, or use `beside` with [0, 0]."
        else:
            advice = f"Lower that distance below {requirement.distance}, or take it out."
        return Finding([*keys, requirement.key], cause, advice)

    def _conflicts_on_own_hex(self) -> Iterator[Finding]:
        """Yields a Finding for each pair of conditions that need the tested hex to have two different terrains."""
        requirements = self._requirements_on_own_hex()
        for index, later in enumerate(requirements):
            for earlier in requirements[:index]:
                if self._excludes(earlier.words, later.words):
                    cause = f"no hex is both {join_with_or(earlier.words)} and {join_with_or(later.words)}"
                    yield Finding([later.key, earlier.key], cause, "Change one of them, or let `near` look beyond 0.")

    def _conflicting_neighbour_counts(self) -> Iterator[Finding]:
        """Yields a Finding where one `beside` count needs more neighbours of a kind than another count allows."""
        counts = self._neighbour_counts()
        for count in counts:
            for limit in counts:
                if count.minimum > limit.maximum and self._implies(count.words, limit.words):
                    needed = f"{count.minimum} or more {join_with_or(count.words)}"
                    allowed = f"at most {limit.maximum} {join_with_or(limit.words)}"
                    cause = f"it needs {needed} beside it, but allows {allowed}"
                    yield Finding([limit.key, count.key], cause, "Change one of the two counts.")

    def _too_many_neighbours(self) -> Iterator[Finding]:
        """Yields a Finding if `beside` needs more than six neighbours in all, as with 4 forests and 3 lakes."""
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
        """Returns a Finding if `word` names a site or a road that does not exist yet when the place test runs.

        World generation runs the `at_birth` rules first, then places sites, and then roads.
        """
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
        """Returns all the conditions of the place test that need something to be on or near the tested hex."""
        requirements = []
        if self.test.on is not None:
            requirements.append(_Requirement(("on",), self.test.on, 0))
        # A name that is both a terrain and a site matches only the terrain, so `at` is skipped if it has such a name.
        if self.at_sites and self.rules.terrain_words.isdisjoint(self.at_sites):
            requirements.append(_Requirement(("at",), list(self.at_sites), 0))
        requirements += [_Requirement(count.key, count.words, 1) for count in self._neighbour_counts() if count.minimum]
        requirements += [_Requirement(("near", word), [word], distance) for word, distance in self.test.near.items()]
        # A search of one step is among the neighbour counts above.
        for direction, words, distance in self.test.searches:
            if distance > 1:
                requirements.append(_Requirement(("toward", direction), words, distance))
        return requirements

    def _requirements_on_own_hex(self) -> list[_Requirement]:
        return [requirement for requirement in self._requirements() if requirement.distance == 0]

    def _neighbour_counts(self) -> list[_NeighbourCount]:
        """Returns the conditions on the six neighbours as counts.

        A plain list in `beside`, and a `toward` of one step, mean that at least one neighbour must match.
        """
        beside = self.test.beside
        counts = []
        if isinstance(beside, list):
            counts.append(_NeighbourCount(("beside",), beside, 1, _NEIGHBOURS))
        elif beside:
            counts += [_NeighbourCount(("beside", word), [word], low, high) for word, (low, high) in beside.items()]
        for direction, words, distance in self.test.searches:
            if distance == 1:
                counts.append(_NeighbourCount(("toward", direction), words, 1, _NEIGHBOURS))
        return counts

    def _implies(self, words: list[str], others: list[str]) -> bool:
        """Returns whether every hex that matches one of `words` also matches one of `others`."""
        remaining = [word for word in words if word not in others]
        if not remaining:
            return True
        terrains = self._only_terrains_for(remaining)
        return terrains is not None and terrains <= self._terrains_with(others)

    def _excludes(self, words: list[str], others: list[str]) -> bool:
        """Returns whether no hex can match both one of `words` and one of `others`."""
        terrains = self._only_terrains_for(words)
        other_terrains = self._only_terrains_for(others)
        return terrains is not None and other_terrains is not None and terrains.isdisjoint(other_terrains)

    def _overlap(self, word: str, other: str) -> bool:
        """Returns whether the two words are equal, or some terrain matches both of them."""
        return word == other or bool(self._terrains_with([word]) & self._terrains_with([other]))

    def _only_terrains_for(self, words: list[str]) -> set[str] | None:
        """Returns the terrains that match these terrain ids or tags.

        Returns None if any of the `words` names something else, such as a site or a tile state, which may be on any
        terrain.
        """
        if words and all(word in self.rules.terrain_words and word not in self.rules.state for word in words):
            return self._terrains_with(words)
        return None

    def _terrains_with(self, words: list[str]) -> set[str]:
        return {name for name, terrain in self.rules.terrain.items() if terrain.matches(name, words)}


def _near_is_implied(word: str, implied_by: _Requirement) -> Finding:
    """Returns the Finding for a `near` condition that is redundant, because `implied_by` already guarantees it."""
    key = ("near", word)
    cause = f"`{implied_by.key[0]}` already asks for {join_with_or(implied_by.words)}"
    if implied_by.words != [word]:
        cause += f", which is always {word}"
    if implied_by.distance > 0:
        return Finding([key], cause, "Take it out.")
    advice = "To ask for another such hex, use `beside`. Otherwise take it out."
    return Finding([key], f"{cause}, and `near` counts the hex itself", advice)
