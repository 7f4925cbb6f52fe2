"""Validates the merged rules against their pydantic models, and traces each problem to the file that caused it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from components.errors import quoted, suggestion
from components.rules import Document, Rules
from components.rules.schema import Schema
from components.rules.values import MOD_ONLY_ERROR, TERRAIN_KEY, TERRAIN_OR_TAG, WORD
from game.mods.error_hints import ErrorExplainer
from game.mods.media import PictureLoader
from game.mods.merging import MergedRules
from game.mods.mod import Mod
from game.mods.mod_code import guess_declared_names
from game.mods.rules_files import RulesError, RulesProblem
from game.toml_files import PYDANTIC_KEY_MARKER, KeyPath, format_key
from systems import App
from systems.generation import change_pass, site_pass

# The passes that place sites and apply changes at birth may each look this many hexes away.
_MAX_PASS_REACH = 120
# A world with a `count` or with `connected` is generated in one piece, so its size is limited.
_MAX_HEXES_IN_ONE_PIECE = 250_000
_MAX_DECK_SIZE = 3_100_000


@dataclass
class _ClassifiedErrors:
    """Validation errors, grouped by what is done about them. An error that is in none of the lists is ignored."""

    to_report: list[ErrorDetails] = field(default_factory=list)
    # Errors about keys that a mod's code may declare. They cannot be judged, because that code was not run.
    unchecked: list[ErrorDetails] = field(default_factory=list)
    # The invalid keys, which are deleted from the rules whether or not their errors are reported.
    keys_to_drop: list[KeyPath] = field(default_factory=list)


def validate_rules(
    merged: MergedRules, app: App, pictures: PictureLoader, is_incomplete: bool, skipped: Sequence[Mod]
) -> tuple[Rules, list[RulesProblem]]:
    """Validates the merged rules, and raises RulesError with every problem that the modder must fix.

    Returns the rules, and the unknown keys that were accepted because a mod in `skipped`, whose code was not run, may
    declare them.

    `is_incomplete` means that some rules file could not be read. No key or entry is then reported as missing, because
    it may be in the unread file.
    """
    explainer = ErrorExplainer(merged, app, pictures)
    all_errors = explainer.errors_in(merged.document)
    errors = _classify_errors(all_errors, merged, app.schema, is_incomplete, skipped)
    if any(error["type"] == "unknown_name" for error in all_errors):
        # A plugin may generate entries, such as the period "night" from `[day]`. The unknown name could be such an
        # entry, so the entries are generated and the rules are validated again.
        with suppress(ValidationError):
            explainer.add_derived_names(Rules(app.schema, _without_keys(merged.document, errors.keys_to_drop)))
            errors = _classify_errors(explainer.errors_in(merged.document), merged, app.schema, is_incomplete, skipped)
    problems = list(merged.problems)
    if is_incomplete:
        # "There is no such table" problems are dropped, because the table may be in the file that could not be read.
        problems = [problem for problem in problems if not problem.message.startswith("there is no")]
    problems += map(explainer.explain, errors.to_report)
    try:
        # Dropping the invalid keys lets the checks below run too, so that the modder sees all problems at once.
        rules = Rules(app.schema, _without_keys(merged.document, errors.keys_to_drop))
    except ValidationError as invalid:
        raise RulesError(problems or list(map(explainer.explain, invalid.errors()))) from None
    if not is_incomplete and (rules.terrain or not problems):
        world_keys_are_valid = all(problem.key[:1] != ("world",) for problem in problems)
        problems += _world_shape_problems(merged, rules, world_keys_are_valid)
        if world_keys_are_valid:
            problems += _finite_world_problems(merged, rules)
        problems += _birth_order_problems(merged, rules)
        problems += _field_mix_problems(merged, rules)
        problems += _fallback_problems(merged, rules)
        problems += _river_and_site_problems(merged, rules)
        problems += pictures.overhang_problems(merged, rules)
    if problems:
        raise RulesError(problems)
    return rules, list(map(explainer.explain, errors.unchecked))


def _classify_errors(
    errors: list[ErrorDetails], merged: MergedRules, schema: Schema, is_incomplete: bool, skipped: Sequence[Mod]
) -> _ClassifiedErrors:
    """Sorts validation errors into those to report and those that cannot be judged, and lists the keys to delete."""
    result = _ClassifiedErrors()
    names_in_skipped_code = {name for mod in skipped for name in guess_declared_names(mod)}
    required_mod_is_missing = any(problem.key == ("mod", "requires") for problem in merged.problems)
    for error in errors:
        if _is_tolerated(error, merged, schema):
            continue
        key = error["loc"]
        error_type = error["type"]
        drops_entry = error_type == "missing" or _spoils_whole_entry(error, schema)
        result.keys_to_drop.append(key[:2] if drops_entry else key)
        if _is_dropped_silently(error, merged):
            continue
        was_retired = error_type == "extra_forbidden" and schema.upgrade_advice(format_key(key)) is not None
        needs_code = _code_could_declare(error)
        if skipped and ((needs_code and not was_retired) or names_in_skipped_code & {key[0], key[-1]}):
            result.unchecked.append(error)
            continue
        may_be_in_unread_file = is_incomplete and error_type in ("unknown_name", "missing")
        may_be_in_missing_mod = required_mod_is_missing and needs_code
        if not (may_be_in_unread_file or may_be_in_missing_mod):
            result.to_report.append(error)
    return result


def _referenced_table(error: ErrorDetails) -> str | None:
    """Returns the table in which an unknown name was looked up, or None for any other kind of error."""
    return error.get("ctx", {}).get("table")


def _code_could_declare(error: ErrorDetails) -> bool:
    """Returns whether the error is about an unknown key or name that a mod's Python could add."""
    return error["type"] == "extra_forbidden" or _referenced_table(error) in ("pass", "period", TERRAIN_KEY)


def _spoils_whole_entry(error: ErrorDetails, schema: Schema) -> bool:
    """Returns whether an invalid key forces its whole entry to be dropped from the rules, and not just the key.

    That is so if the key is required, or if the entry would mean something else without the key, as a `[change]` rule
    would without one of its conditions.
    """
    key = error["loc"]
    if error["type"] == "extra_forbidden":
        return False
    if key[0] in ("change", "edge", "period"):
        return True
    table = schema.tables.get(str(key[0]))
    if not (table and table.max_entries and len(key) == 3):
        return False
    model_field = table.models[0].model_fields.get(str(key[-1]))
    return model_field is not None and model_field.is_required()


def _is_tolerated(error: ErrorDetails, merged: MergedRules, schema: Schema) -> bool:
    """Returns whether a validation error is harmless, so that the value stays in the rules and nothing is reported."""
    origin = merged.origin(error["loc"])
    table = _referenced_table(error)
    name_was_removed = any(removed[-1] == error["input"] for removed in merged.removed_by)
    if table == "period" and name_was_removed:
        # The rule names a `[period]`, such as a season, that a mod has removed. That period simply never occurs.
        return True
    if origin is None:
        return False
    # A tag that no terrain has just matches nothing, which is harmless unless the whole entry depends on it.
    is_harmless_tag = table in (TERRAIN_OR_TAG, WORD) and not _spoils_whole_entry(error, schema)
    if is_harmless_tag and origin.mod.is_bundled and not name_was_removed:
        # A bundled mod such as Survival must also load with other mods' terrains, which may lack tags that it names.
        return True
    # Errors are also tolerated in the base game's or a save's rules if they concern a key of a mod that is not loaded
    # now, or a missing picture. A terrain without its picture is drawn in its colour.
    return origin.is_base and (
        is_harmless_tag or _code_could_declare(error) or table == "picture" or error["type"] == MOD_ONLY_ERROR
    )


def _is_dropped_silently(error: ErrorDetails, merged: MergedRules) -> bool:
    """Returns whether an invalid key is deleted without a report, because it is the base game's or a save's.

    Such a key becomes invalid if a mod removes the entry that it refers to, or if a mod's code now rejects a saved
    value.
    """
    key = error["loc"]
    origin = merged.origin(key)
    if origin is None or not origin.is_base:
        return False
    if _referenced_table(error):
        return True
    files_under_key = (file for other, file in merged.origins.items() if other[: len(key)] == key)
    return error["type"] != "missing" and merged.is_over_save and all(file.is_base for file in files_under_key)


def _without_keys(document: Document, keys: list[KeyPath]) -> Document:
    """Returns the parsed rules without these keys, copying the tables that change. A missing key is ignored."""
    document = copy(document)
    # The keys are deleted in reverse, so that deleting an item from a list does not shift the indexes that remain.
    for key in reversed(keys):
        *parents, last = (part for part in key if part != PYDANTIC_KEY_MARKER)
        with suppress(LookupError, TypeError):
            table: Any = document
            for part in parents:
                table[part] = copy(table[part])
                table = table[part]
            del table[last]
    return document


def _conflict(merged: MergedRules, keys: Sequence[KeyPath], message: str) -> RulesProblem:
    """Returns a problem about several keys that conflict with each other.

    The problem points to the last of the `keys` that a mod has set, or to the very last key if mods set none of them.
    """
    return merged.problem_at(max(reversed(keys), key=merged.is_from_mod), message)


def _world_shape_problems(merged: MergedRules, rules: Rules, world_keys_are_valid: bool) -> Iterator[RulesProblem]:
    """Yields a problem if `[world]` has both a radius and a size, or a `deck` with more tiles than hexes."""
    world = rules.world
    if world.radius is not None and world.size:
        advice = 'Over another mod\'s world, start afresh with mod.replaces = ["world"].'
        message = f"a world has a radius or a size, but not both. {advice}"
        yield _conflict(merged, [("world", "radius"), ("world", "size")], message)
        return
    # The deck's size is not checked if [world] has other errors, because the number of hexes may then be wrong.
    room = world.hex_count if world.is_finite else _MAX_DECK_SIZE
    if world.deck_size > room and world_keys_are_valid:
        limit = f"the world has {room:,} hexes" if world.is_finite else f"the limit is {room:,}"
        message = f"the deck has {world.deck_size:,} tiles, but {limit}. Take out {world.deck_size - room:,}."
        yield _conflict(merged, [("world", "size" if world.size else "radius"), ("world", "deck")], message)


def _finite_world_problems(merged: MergedRules, rules: Rules) -> Iterator[RulesProblem]:
    """Yields a problem for each key that needs a finite world, if the world is endless or too large for that key."""
    world = rules.world
    if not world.is_finite:
        pictures = [("field", name, "picture") for name, rule in rules.field.items() if rule.picture]
        for key in (*rules.whole_world_keys, *pictures):
            yield merged.problem_at(key, "needs a finite world. Add world.radius or world.size.")
    elif world.hex_count > _MAX_HEXES_IN_ONE_PIECE:
        limit = f"works in a world of up to {_MAX_HEXES_IN_ONE_PIECE:,} hexes, and this one has {world.hex_count:,}."
        for key in rules.whole_world_keys:
            yield merged.problem_at(key, limit)


def _birth_order_problems(merged: MergedRules, rules: Rules) -> Iterator[RulesProblem]:
    """Yields a problem for each `after` that cannot be followed, or if the changes at birth look too far in all."""
    for name, rule in rules.change.items():
        earlier = rules.change.get(rule.after or "")
        if earlier and not earlier.at_birth:
            yield merged.problem_at(("change", name, "after"), f"change.{rule.after} needs `at_birth = true` too.")
    cycle = _find_cycle({name: [rule.after] for name, rule in rules.change.items() if rule.after})
    if cycle:
        chain = f"{cycle[0]} comes after {', which comes after '.join(cycle[1:])}"
        keys = [("change", name, "after") for name in cycle]
        yield _conflict(merged, keys, f"changes may not form a ring, but {chain}. Take one `after` out.")
    reach = change_pass.reach(rules)
    if reach > _MAX_PASS_REACH:
        message = f"changes that follow each other look {reach} hexes away in all, over the limit of {_MAX_PASS_REACH}."
        yield merged.problem_at(("change",), f"{message} Chain fewer, or lower their `spacing` and their distances.")


def _field_mix_problems(merged: MergedRules, rules: Rules) -> Iterator[RulesProblem]:
    """Yields a problem if a climate field's `mix` adds up to more than 1, or if fields mix each other in a cycle."""
    for name, rule in rules.field.items():
        if rule.own_share < 0:
            message = f"without their signs, the shares add up to {1 - rule.own_share:.9g}. The most is 1."
            yield merged.problem_at(("field", name, "mix"), message)
    cycle = _find_cycle({name: rule.mix for name, rule in rules.field.items()})
    if cycle:
        chain = f"{cycle[0]} mixes in {', which mixes in '.join(cycle[1:])}"
        keys = [("field", name, "mix", other) for name, other in pairwise(cycle)]
        yield _conflict(merged, keys, f"mixes may not form a ring, but {chain}. Take one of them out.")


def _find_cycle(dependencies: Mapping[str, Iterable[str]]) -> list[str]:
    """Returns a chain of names in which each depends on the next and the last is the first, or else an empty list."""
    try:
        TopologicalSorter(dependencies).prepare()
    except CycleError as error:
        return list(reversed(error.args[1]))
    return []


def _fallback_problems(merged: MergedRules, rules: Rules) -> Iterator[RulesProblem]:
    """Yields a problem if no terrain can serve as the fallback, which grows wherever no other terrain fits."""
    fallback = rules.generation.fallback
    candidates = rules.possible_fallbacks
    ban_keys = {name: ("terrain", name, "never_beside") for name, banned in rules.bans.items() if banned}
    if all(terrain.inside is not None for terrain in rules.terrain.values()):
        removers = sorted({mod_name for key, mod_name in merged.removed_by.items() if key[0] == "terrain"})
        cause = f", after the removals of {', '.join(removers)}" if removers else ""
        yield merged.problem_at(
            ("terrain",), f"no terrain is left to grow{cause}. Add one: [terrain.NAME] with a color."
        )
    elif fallback is None and not candidates:
        message = "every terrain is in some `never_beside`, so none can be the fallback. Add one that is in none."
        yield _conflict(merged, list(ban_keys.values()), message)
    elif fallback in rules.terrain and fallback not in candidates:
        culprits = [key for name, key in ban_keys.items() if name == fallback or fallback in rules.bans[name]]
        reason = f"{format_key(culprits[0])} bans it" if culprits else "it has `inside`"
        message = f"{quoted(fallback)} must be able to touch everything, but {reason}. {suggestion('', candidates)}"
        yield merged.problem_at(("generation", "fallback"), message)


def _river_and_site_problems(merged: MergedRules, rules: Rules) -> Iterator[RulesProblem]:
    """Yields a problem if the rivers' length limits conflict, or if placing a site depends on too distant hexes."""
    rivers = rules.rivers
    if rivers.min_length > rivers.max_length:
        message = f"min_length ({rivers.min_length}) is over max_length ({rivers.max_length})."
        yield _conflict(merged, [("rivers", "min_length"), ("rivers", "max_length")], message)
    reach = site_pass.reach(rules)
    if reach > _MAX_PASS_REACH:
        message = f"sites that name each other look {reach} hexes away in all, over the limit of {_MAX_PASS_REACH}."
        yield merged.problem_at(("site",), f"{message} Name fewer, or lower their `spacing`, `near` and `far_from`.")
