"""Holds the merged rules against their models, and traces each fault to the file that made it."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from typing import Any

from pydantic import ValidationError

from components.errors import quoted, suggestion
from components.rules import Document, Rules
from components.rules.rulebook import never_banned
from components.rules.values import SLIP, TERRAIN_OR_TAG
from game.mods.explaining import Explainer
from game.mods.faults import Fault, Key, RulesError, dotted
from game.mods.layering import Stack
from game.mods.mod import Mod
from game.mods.mod_code import declared_names
from game.mods.picture_files import PictureFiles
from systems import App


def validate(
    stack: Stack, app: App, pictures: PictureFiles, *, partial: bool, skipped: Sequence[Mod]
) -> tuple[Rules, list[Fault]]:
    """Returns the rules, and what may be keys of the code that was skipped. Raises RulesError with every fault.

    `partial` says that some file could not be read, so that what seems missing may be in it.
    """
    explainer, unchecked = Explainer(stack, app, pictures), []
    # What could not be read may have the tables that a mod removes or replaces, and code that declares keys.
    faults = [fault for fault in stack.faults if not (partial and fault.message.startswith("there is no"))]
    lacks_a_mod = any(fault.key == ("mod", "requires") for fault in faults)
    declared = {name for mod in skipped for name in declared_names(mod)}
    # Leaving out what is faulty lets the checks of the whole run too.
    unwanted: list[Key] = []
    for error in explainer.errors_in(stack.document):
        key, kind, named = error["loc"], error["type"], error.get("ctx", {}).get("table")
        origin = stack.origin(key)
        could_be_codes = kind == "extra_forbidden" or named == "pass"
        if origin and origin.is_base and (could_be_codes or kind == SLIP or named in (TERRAIN_OR_TAG, "picture")):
            # An absent mod's data is kept, a tag may match nothing, and a lost picture leaves the colour.
            continue
        unwanted.append(key[:2] if kind == "missing" else key)
        if origin and origin.is_base and (named or (kind != "missing" and _is_only_saved(stack, key))):
            # A mod removed what the base game named, or its code no longer takes what a save says.
            continue
        if skipped and (could_be_codes or not declared.isdisjoint([key[0], key[-1]])):
            unchecked.append(explainer.fault(error))
        elif not ((partial and kind in ("unknown_name", "missing")) or (lacks_a_mod and could_be_codes)):
            faults.append(explainer.fault(error))
    try:
        rules = Rules(app.schema, _without(stack.document, unwanted))
    except ValidationError as invalid:
        raise RulesError(faults or [explainer.fault(each) for each in invalid.errors()]) from None
    if not partial and (rules.terrain or not faults):
        faults += _faults_of_the_whole(stack, rules)
    if faults:
        raise RulesError(faults)
    return rules, unchecked


def _is_only_saved(stack: Stack, key: Key) -> bool:
    """Whether all that stands at this key is a save's, with nothing of a mod's in it."""
    within = (sheet for other, sheet in stack.origins.items() if other[: len(key)] == key)
    return stack.over_a_save and all(sheet.is_base for sheet in within)


def _faults_of_the_whole(stack: Stack, rules: Rules) -> Iterator[Fault]:
    fallback, usable = rules.generation.fallback, never_banned(rules.terrain)
    bans = [("terrain", key, "never_beside") for key, rule in rules.terrain.items() if rule.never_beside]
    if all(rule.inside is not None for rule in rules.terrain.values()):
        removers = sorted({name for key, name in stack.removed_by.items() if key[0] == "terrain"})
        cause = f", after the removals of {', '.join(removers)}" if removers else ""
        yield stack.fault(("terrain",), f"no terrain is left to grow{cause}. Add one: [terrain.NAME] with a color.")
    elif fallback is None and not usable:
        message = "every terrain is in some `never_beside`, so none can be the fallback. Add one that is in none."
        yield stack.fault(_latest(stack, bans), message)
    elif fallback is not None and fallback in rules.terrain and fallback not in usable:
        culprits = [key for key in bans if key[1] == fallback or fallback in rules.terrain[str(key[1])].never_beside]
        reason = f"{dotted(culprits[0])} bans it" if culprits else "it has `inside`"
        message = f"{quoted(fallback)} must be able to touch everything, but {reason}. {suggestion('', usable)}"
        yield stack.fault(("generation", "fallback"), message)
    if (shortest := rules.rivers.min_length) > (longest := rules.rivers.max_length):
        key = _latest(stack, [("rivers", "min_length"), ("rivers", "max_length")])
        yield stack.fault(key, f"min_length ({shortest}) is over max_length ({longest}).")


def _latest(stack: Stack, keys: list[Any]) -> Key:
    """Of keys that clash, one that a mod set."""
    key: Key = max(keys[::-1], key=lambda key: not getattr(stack.origin(key), "is_base", True))
    return key


def _without(document: Document, keys: list[Key]) -> Document:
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
