"""Holds the merged rules against their models, and traces each fault to the file that made it.
Faults of a world's shape and of mixed fields, which no single key shows."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from components.errors import quoted, suggestion
from components.rules import Document, Rules
from components.rules.values import MOD_ONLY_ERROR, TERRAIN_KEY, TERRAIN_OR_TAG, WORD
from game.mods.error_hints import Explainer
from game.mods.errors import KeyPath, RulesError, RulesProblem, format_key
from game.mods.media import PictureLoader
from game.mods.merging import MergedRules
from game.mods.mod import Mod
from game.mods.mod_code import declared_names
from systems import App
from systems.generation import site_pass

MOST_SITE_REACH = 120


def validate(
    stack: MergedRules, app: App, pictures: PictureLoader, *, partial: bool, skipped: Sequence[Mod]
) -> tuple[Rules, list[RulesProblem]]:
    """Returns the rules, and what may be keys of the code that was skipped. Raises RulesError with every fault.

    `partial` says that some file could not be read, so that what seems missing may be in it.
    """
    explainer = Explainer(stack, app, pictures)
    errors = explainer.errors_in(stack.document)
    if any(error["type"] == "unknown_name" for error in errors):
        with suppress(ValidationError):
            unwanted = _sift(errors, stack, app, partial, skipped).unwanted
            explainer.learn_derived(Rules(app.schema, _without(stack.document, unwanted)))
            errors = explainer.errors_in(stack.document)
    wrong, unchecked, unwanted = _sift(errors, stack, app, partial, skipped)
    # What could not be read may have the tables that a mod removes or replaces.
    faults = [fault for fault in stack.faults if not (partial and fault.message.startswith("there is no"))]
    faults += map(explainer.fault, wrong)
    try:
        # Leaving out what is faulty lets the checks of the whole run too.
        rules = Rules(app.schema, _without(stack.document, unwanted))
    except ValidationError as invalid:
        raise RulesError(faults or [explainer.fault(each) for each in invalid.errors()]) from None
    if not partial and (rules.terrain or not faults):
        clashes = shape_clashes(rules, is_whole=all(fault.key[:1] != ("world",) for fault in faults))
        faults += [stack.fault(_latest(stack, keys), message) for keys, message in clashes]
        faults += _faults_of_the_whole(stack, rules)
        faults += pictures.overhang_faults(stack, rules)
    if faults:
        raise RulesError(faults)
    return rules, list(map(explainer.fault, unchecked))


class _Sifted(NamedTuple):
    wrong: list[ErrorDetails]
    unchecked: list[ErrorDetails]
    unwanted: list[KeyPath]


def _sift(errors: list[ErrorDetails], stack: MergedRules, app: App, partial: bool, skipped: Sequence[Mod]) -> _Sifted:
    sifted, declared = _Sifted([], [], []), {name for mod in skipped for name in declared_names(mod)}
    lacks_a_mod = any(fault.key == ("mod", "requires") for fault in stack.faults)
    for error in errors:
        key, kind, named = error["loc"], error["type"], error.get("ctx", {}).get("table")
        is_base = (origin := stack.origin(key)) is not None and origin.is_base
        could_be_codes = kind == "extra_forbidden" or named in ("pass", "period", TERRAIN_KEY)
        # With a part of it left out, such an entry would mean something else.
        goes_whole = kind != "extra_forbidden" and (key[0] in ("change", "edge", "period") or _is_required(app, key))
        was_removed = any(gone[-1] == error["input"] for gone in stack.removed_by)
        if named == "period" and was_removed:
            # A mod took away what the period followed from, such as a season. Its changes now never come.
            continue
        may_match_nothing = named in (TERRAIN_OR_TAG, WORD) and not goes_whole
        if may_match_nothing and origin and origin.mod.is_bundled and not was_removed:
            # A bundled mod such as Survival goes with a world that lacks some of its tags, as the base game does.
            continue
        if is_base and (could_be_codes or kind == MOD_ONLY_ERROR or may_match_nothing or named == "picture"):
            # An absent mod's data is kept, a tag may match nothing, and a lost picture leaves the colour.
            continue
        sifted.unwanted.append(key[:2] if kind == "missing" or goes_whole else key)
        if is_base and (named or (kind != "missing" and _is_only_saved(stack, key))):
            # A mod removed what the base game named, or its code no longer takes what a save says.
            continue
        is_dropped = kind == "extra_forbidden" and app.schema.upgrade_advice(format_key(key)) is not None
        if skipped and ((could_be_codes and not is_dropped) or not declared.isdisjoint([key[0], key[-1]])):
            sifted.unchecked.append(error)
        elif not ((partial and kind in ("unknown_name", "missing")) or (lacks_a_mod and could_be_codes)):
            sifted.wrong.append(error)
    return sifted


def _is_required(app: App, key: KeyPath) -> bool:
    shape = app.schema.tables.get(str(key[0]))
    fields = shape.models[0].model_fields if shape and shape.max_entries and len(key) == 3 else {}
    return key[-1] in fields and fields[str(key[-1])].is_required()


def _is_only_saved(stack: MergedRules, key: KeyPath) -> bool:
    """Whether all that stands at this key is a save's, with nothing of a mod's in it."""
    within = (sheet for other, sheet in stack.origins.items() if other[: len(key)] == key)
    return stack.over_a_save and all(sheet.is_base for sheet in within)


def _faults_of_the_whole(stack: MergedRules, rules: Rules) -> Iterator[RulesProblem]:
    fallback, usable = rules.generation.fallback, rules.possible_fallbacks
    bans = [("terrain", key, "never_beside") for key, banned in rules.bans.items() if banned]
    if all(rule.inside is not None for rule in rules.terrain.values()):
        removers = sorted({name for key, name in stack.removed_by.items() if key[0] == "terrain"})
        cause = f", after the removals of {', '.join(removers)}" if removers else ""
        yield stack.fault(("terrain",), f"no terrain is left to grow{cause}. Add one: [terrain.NAME] with a color.")
    elif fallback is None and not usable:
        message = "every terrain is in some `never_beside`, so none can be the fallback. Add one that is in none."
        yield stack.fault(_latest(stack, bans), message)
    elif fallback is not None and fallback in rules.terrain and fallback not in usable:
        culprits = [key for key in bans if key[1] == fallback or fallback in rules.bans[str(key[1])]]
        reason = f"{format_key(culprits[0])} bans it" if culprits else "it has `inside`"
        message = f"{quoted(fallback)} must be able to touch everything, but {reason}. {suggestion('', usable)}"
        yield stack.fault(("generation", "fallback"), message)
    if (shortest := rules.rivers.min_length) > (longest := rules.rivers.max_length):
        key = _latest(stack, [("rivers", "min_length"), ("rivers", "max_length")])
        yield stack.fault(key, f"min_length ({shortest}) is over max_length ({longest}).")
    if (reach := site_pass.reach(rules)) > MOST_SITE_REACH:
        message = f"sites that name each other look {reach} hexes away in all, over the limit of {MOST_SITE_REACH}."
        yield stack.fault(("site",), f"{message} Name fewer, or lower their `spacing`, `near` and `far_from`.")


def _latest(stack: MergedRules, keys: list[Any]) -> KeyPath:
    """Of keys that clash, one that a mod set."""
    key: KeyPath = max(keys[::-1], key=lambda key: not getattr(stack.origin(key), "is_base", True))
    return key


def _without(document: Document, keys: list[KeyPath]) -> Document:
    document = deepcopy(document)
    # Backwards, so that taking an item out of a list does not move those still to go.
    for key in reversed(keys):
        *path, last = (part for part in key if part != "[key]")
        try:
            table: Any = document
            for part in path:
                table = table[part]
            del table[last]
        except (LookupError, TypeError):
            continue
    return document


# The keys that clash, and what is wrong with them.
Clash = tuple[list[KeyPath], str]


def shape_clashes(rules: Rules, *, is_whole: bool) -> Iterator[Clash]:
    """[world] `is_whole` unless a key was left out for a fault of its own. After that, counts would only mislead."""
    world = rules.world
    if world.radius is not None and world.size:
        advice = 'Over another mod\'s world, start afresh with mod.replaces = ["world"].'
        yield [("world", "radius"), ("world", "size")], f"a world has a radius or a size, but not both. {advice}"
    elif not (world.deck and is_whole):
        pass
    elif not world.is_finite:
        yield [("world", "deck")], "a deck needs a finite world. Add world.radius or world.size."
    elif (cards := sum(world.deck.values())) != world.hex_count:
        mend = f"{'Add' if cards < world.hex_count else 'Take out'} {abs(cards - world.hex_count):,}"
        keys: list[KeyPath] = [("world", "size" if world.size else "radius"), ("world", "deck")]
        yield keys, f"the deck has {cards:,} tiles, but the world has {world.hex_count:,} hexes. {mend}."
    for name, rule in rules.field.items():
        if rule.own_share < 0:
            total = f"{1 - rule.own_share:.9g}"
            yield [("field", name, "mix")], f"without their signs, the shares add up to {total}. The most is 1."
    try:
        TopologicalSorter({name: rule.mix for name, rule in rules.field.items()}).prepare()
    except CycleError as error:
        ring = error.args[1][::-1]
        chain = f"{ring[0]} mixes in {', which mixes in '.join(ring[1:])}"
        links: list[KeyPath] = [("field", ring[place], "mix", other) for place, other in enumerate(ring[1:])]
        yield links, f"mixes may not form a ring, but {chain}. Take one of them out."
