"""Turns the validation errors of the merged rules into messages for modders, often with a "Did you mean" hint."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any, get_args, get_origin

from PIL import ImageColor
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from components.actors import Protection
from components.errors import closest_match, quoted, suggestion
from components.rules import Document, Rules, Table
from components.rules.schema import annotations_of
from components.rules.values import PROTECTION, STAT, TERRAIN_KEY, TERRAIN_OR_TAG, WORD
from game.mods.media import PictureLoader
from game.mods.merging import MergedRules
from game.mods.mod import installed_mods
from game.mods.mod_code import guess_declared_names
from game.mods.rules_files import ParsedMod, RulesProblem, read_mod
from game.toml_files import KeyPath, describe_error, format_key, split_at_commas
from systems import App

_MAX_TABLES_IN_HINT = 3
_ANY_ENTRY = "*"
# Modders may write a key that they know from other games. This maps each such key to an example of what to write here.
_EQUIVALENT_KEYS = {
    "from": 'on = ["grass"]',
    "damage": "health = -2 for everyone there, or wounds = 2 for one",
    "uphill": 'higher = ["lava"]',
    "downhill": 'lower = ["water"]',
    "downstream": 'upstream = ["lava"], as seen from the lower hex',
}
_BOOLEAN_WORDS = {
    **dict.fromkeys(("true", "yes", "on", "1"), True),
    **dict.fromkeys(("false", "no", "off", "0"), False),
}


class ErrorExplainer:
    """Validates the merged rules, and turns each pydantic error into a message for the modder."""

    def __init__(self, merged: MergedRules, app: App, pictures: PictureLoader) -> None:
        self._merged = merged
        self._schema = app.schema
        self._mode = app.mode
        self._pictures = pictures
        self._valid_names = _valid_names(merged, app, pictures)

    def add_derived_names(self, rules: Rules) -> None:
        """Adds the ids of derived entries to the names that the rules may refer to.

        A derived entry is one that a plugin generates from other rules, such as the period "night" from `[day]`.
        """
        for name, table in self._schema.tables.items():
            if table.max_entries:
                self._valid_names[name] |= dict.fromkeys(rules.named(name))
        self._valid_names[WORD] |= dict.fromkeys(rules.state)

    def errors_in(self, document: Document) -> list[ErrorDetails]:
        """Validates rules, given as parsed TOML, and returns pydantic's errors.

        The list is empty if the rules are valid.
        """
        context = {table: names.keys() for table, names in self._valid_names.items()}
        try:
            self._schema.model.model_validate(document, context=context)
        except ValidationError as invalid:
            return invalid.errors()
        return []

    def explain(self, error: ErrorDetails) -> RulesProblem:
        """Returns a pydantic error as a problem for the modder, which names the file and key and says what is wrong."""
        return self._merged.problem_at(error["loc"], self._upgrade_message(error) or self._message(error))

    def _upgrade_message(self, error: ErrorDetails) -> str | None:
        """Returns a message on how to update an old mod, if the error comes from a key or value that the game dropped.

        Returns None for any other error.
        """
        key = error["loc"]
        # "@" marks a mod's own table or key that has the same name as a built-in one. Advice about updating the
        # built-in one does not apply to it.
        if any(str(part).startswith("@") for part in key):
            return None
        match error["type"]:
            case "extra_forbidden":
                subject = format_key(key)
                message = "is no longer a key."
            case "literal_error":
                subject = f"{format_key(key)} = {quoted(error['input'])}"
                message = f"can no longer be {quoted(error['input'])}."
            case "missing" if key[:-1] not in self._merged.removed_by:
                subject = format_key(key[:-1])
                message = f"is missing, since {subject} is new here."
            case "unknown_name" if (error["ctx"]["table"], str(error["input"])) not in self._merged.removed_by:
                subject = f"{error['ctx']['table']}.{error['input']}"
                message = f"there is no {error['ctx']['table']} {quoted(error['input'])}."
            case _:
                return None
        advice = self._schema.upgrade_advice(subject)
        return f"{message} {advice}" if advice else None

    def _message(self, error: ErrorDetails) -> str:
        """Returns a validation error in plain words, with a hint on how to fix it if there is one."""
        if error["type"] == "unknown_name":
            return self._unknown_name_message(error["loc"], error["ctx"]["table"], error["input"])
        if error["type"] == "extra_forbidden":
            return self._unknown_key_message(error["loc"], error["input"])
        as_written = error.copy()
        as_written["input"] = self._pictures.as_written(error["input"])
        message = describe_error(as_written, ())
        hint = self._hint_for_value(error)
        return f"{message} {hint}" if hint else message

    def _hint_for_value(self, error: ErrorDetails) -> str | None:
        """Returns a sentence that helps to fix a missing or invalid value, or None if there is no useful hint."""
        key = error["loc"]
        match error["type"]:
            case "missing":
                return self._why_key_is_needed(key) if self._is_entry(key[:-1]) else None
            case "model_type" if self._is_entry(key):
                return f"Keys go under a heading with a name, such as [{key[0]}.NAME]."
            case "too_long" if len(key) == 1:
                base_count = sum(self._merged.origins[key[0], entry].is_base for entry in error["input"])
                return f"The base game's {base_count} count too." if base_count else None
            case "list_type" if isinstance(error["input"], str):
                # No hint is needed, because `describe_error` already shows the string rewritten as a list.
                return None
            case "list_type" | "model_type":
                return self._suggest_value(key) or self._description_of(key)
        return self._suggest_value(key)

    def _description_of(self, key: KeyPath) -> str | None:
        """Returns what the rules reference says about a key of a table or an entry, such as change.dunes.toward."""
        table = self._schema.tables[str(key[0])]
        if len(key) != (3 if table.max_entries else 2):
            return None
        fields = (model.model_fields.get(str(key[-1])) for model in table.models)
        return next((field.description for field in fields if field), None)

    def _is_entry(self, key: KeyPath) -> bool:
        """Returns whether the key path names a whole entry of a table, such as terrain.forest."""
        return len(key) == 2 and bool(self._schema.tables[str(key[0])].max_entries)

    def _why_key_is_needed(self, key: KeyPath) -> str:
        """Returns a hint for a new entry, such as [terrain.forrest], that lacks a required key.

        Usually the modder meant to edit an existing entry, but misspelled its id or did not load the mod that defines
        it.
        """
        table, entry = map(str, key[:2])
        remover = self._merged.removed_by.get(key[:2])
        if remover:
            return f'The mod "{remover}" removed {format_key(key[:2])}, so this is a new one.'
        match = closest_match(entry, self._merged.entries_from_other_mods(table, entry))
        typo_hint = f'Did you mean "{match}"?' if match else ""
        return f"A new {table} needs it. {self._suggest_mod(key) or typo_hint}".rstrip()

    def _unknown_key_message(self, key: KeyPath, value: Any) -> str:
        """Returns the message for a key that the rules do not have, with the likeliest explanation or correction."""
        table = str(key[0])
        name = str(key[-1])
        is_top_level = len(key) == 1
        if is_top_level and not isinstance(value, dict):
            return "needs a heading above it, such as [terrain.NAME] or [generation]."
        if is_top_level and self._is_declared_by_own_mod(name):
            return f'is not declared in the mode "{self._mode}". In build, add tables before any test of app.mode.'
        available_keys = self._keys_to_suggest(key)
        is_typo = closest_match(name, available_keys)
        if table.startswith("@") and not is_typo:
            return f"unknown key. Here [{table[1:]}] is a mod's own table, and hides the base game's of that name."
        mod_hint = self._suggest_mod((table, _ANY_ENTRY, name) if len(key) == 3 else key, needs_code=True)
        if mod_hint:
            return f"unknown key. {mod_hint}"
        equivalent = _EQUIVALENT_KEYS.get(name)
        if equivalent and equivalent.split()[0] in available_keys:
            return f"unknown key. Here that is written {equivalent}."
        if len(key) == 3 and table == "terrain" and name in self._valid_names["field"]:
            return f'unknown key. Did you mean "where.{name}"?'
        headings = self._headings_with_key(name)
        if headings and not (is_top_level or is_typo):
            return f"unknown key here. It is a key of {', '.join(headings[:_MAX_TABLES_IN_HINT])}."
        return f"unknown key. {suggestion(name, available_keys)}"

    def _is_declared_by_own_mod(self, table: str) -> bool:
        """Returns whether the mod that writes this unknown table also seems to declare the table in its Python code.

        If so, the code probably declares the table only in a different game mode.
        """
        file = self._merged.mod_file_that_sets((table,))
        return file is not None and table in guess_declared_names(file.mod, with_keys=False)

    def _keys_to_suggest(self, unknown_key: KeyPath) -> list[str]:
        """Returns the keys that the modder may have meant instead of an unknown key.

        These are the valid keys of the same table, except for those that the modder's file has already set.
        """
        table = unknown_key[:-1]
        valid_keys = _valid_keys(self._schema.model, table)
        if not table:
            return valid_keys
        file = self._merged.origin(unknown_key)
        used = {key[-1] for key, origin in self._merged.origins.items() if key[:-1] == table and origin is file}
        return [name for name in valid_keys if name not in used]

    def _headings_with_key(self, key_name: str) -> list[str]:
        """Returns the heading, such as "[terrain.NAME]", of each rules table that accepts a key of this name."""
        headings = []
        for name, table in self._schema.tables.items():
            if any(key_name in model.model_fields for model in table.models):
                headings.append(f"[{name}.NAME]" if table.max_entries else f"[{name}]")
        return headings

    def _unknown_name_message(self, key: KeyPath, table: str, value: str | list[str]) -> str:
        """Returns the message for a value that should be the name of an entry in `table`, but is not."""
        name = value[0] if isinstance(value, list) else value
        if table == "picture":
            return self._pictures.errors.get(name, "a picture's key must be called `picture` or `pictures`.")
        if table == PROTECTION:
            return self._unknown_protection_message(name)
        real_tables = {TERRAIN_OR_TAG: ["terrain"], WORD: ["terrain", "site", "state"]}.get(table, [table])
        remover = self._mod_that_removed(name, real_tables, could_be_tag=table in (TERRAIN_OR_TAG, WORD))
        if remover:
            noun = "word" if table == WORD else table
            return f'the {noun} {quoted(name)} was removed by the mod "{remover}". Keep it, or set this key anew.'
        if table == "terrain" and name in self._merged.tags():
            return f"{quoted(name)} is a tag, and this key takes only terrain ids."
        if key[-1] == "to" and name in self._valid_names["state"]:
            return f"{quoted(name)} is a state, and `to` takes a terrain. Did you mean set = {quoted(name)}?"
        if table == "period" and name.isdecimal():
            return f"a number of turns takes no quotes. Did you mean {name}?"
        entry = (real_tables[0], name)
        if table in ("state", "period", "condition") and not closest_match(name, self._valid_names[table]):
            return f"there is no {table} {quoted(name)}. Add one: [{format_key(entry)}]"
        hint = self._suggest_mod(entry)
        if not hint and "," in name:
            hint = self._suggest_value(key)
        return f"there is no {table} {quoted(name)}. {hint or suggestion(name, self._valid_names.get(table, ()))}"

    def _unknown_protection_message(self, name: str) -> str:
        """Returns the message for a name in `unless` that is no status condition, nor an entry such as an item."""
        tables = self._schema.tables_of(Protection)
        remover = self._mod_that_removed(name, tables, could_be_tag=False)
        if remover:
            return f'{quoted(name)} was removed by the mod "{remover}". Keep it, or set this key anew.'
        mod_hints = filter(None, (self._suggest_mod((table, name)) for table in tables))
        hint = next(mod_hints, None) or suggestion(name, self._valid_names[PROTECTION])
        *others, last = (table.lstrip("@") for table in tables)
        kinds = f"{', '.join(others)} or {last}" if others else last
        return f"there is no {kinds} {quoted(name)}. {hint}"

    def _mod_that_removed(self, name: str, tables: list[str], could_be_tag: bool) -> str | None:
        """Returns the name of the mod that removed the entry or terrain tag `name`, or None if no mod removed it."""
        for table in tables:
            if (table, name) in self._merged.removed_by:
                return self._merged.removed_by[table, name]
        return self._merged.tag_removed_by.get(name) if could_be_tag else None

    def _suggest_value(self, key: KeyPath) -> str | None:
        """Returns a "Did you mean ...?" hint with a valid value for this key, or None if there is no good guess."""
        # If the error is in an item of a list, the whole list is corrected, since other items may have the same
        # mistake.
        while isinstance(key[-1], int):
            key = key[:-1]

        def is_valid(candidate: Any) -> bool:
            document = candidate
            for part in reversed(key):
                document = {part: document}
            return not any(error["loc"][: len(key)] == key for error in self.errors_in(document))

        value: Any = self._merged.document
        try:
            for part in key:
                value = value[str(part)]
        except (LookupError, TypeError):
            # The lookup fails if the error is in a key's name, or in a table inside a list. Such errors get no hint.
            return None
        correction = _guess_correction(value, is_valid)
        if correction in (None, []):
            return None
        return f"Did you mean {json.dumps(self._pictures.as_written(correction), ensure_ascii=False)}?"

    def _suggest_mod(self, key: KeyPath, needs_code: bool = False) -> str | None:
        """Returns a hint that names an installed but unloaded mod which sets this key, or None if there is no such mod.

        With `needs_code`, only mods with Python code are suggested, because only code can declare a new key.
        """
        for parsed in self._unloaded_mods:
            # A mod that lists this table in `mod.replaces` is not suggested, since it would delete the other entries.
            if key[0] in parsed.header.replaces or not any(_has_key(file.data, key) for file in parsed.rules_files):
                continue
            name = quoted(parsed.mod.id)
            if parsed.has_code:
                return f"The mod {name} has it. That holds code, so switch it on, or name it with --mod too."
            if not needs_code:
                return f"The mod {name} has it: add requires = [{name}] under [mod]."
        return None

    @cached_property
    def _unloaded_mods(self) -> list[ParsedMod]:
        loaded_ids = {file.mod.id for file in self._merged.origins.values()}
        return [read_mod(mod) for mod in installed_mods().values() if mod.id not in loaded_ids]


def _valid_names(merged: MergedRules, app: App, pictures: PictureLoader) -> dict[str, dict[str, None]]:
    """Returns the names that a value in the rules may refer to, keyed by the kind of thing that is referred to.

    A kind is a table, such as "terrain", or a special kind, such as "picture". Each inner dictionary serves as an
    ordered set. The order matters, because a hint lists only the first few names.
    """
    tables = app.schema.tables
    names = {table: list(merged.entries(table)) for table in tables}
    for table in tables:
        # If a mod declares a table with the same name as a built-in table, the mod's table is stored as "@name". A
        # reference to "name" may then mean an entry of either table.
        if table.startswith("@"):
            names[table[1:]] += names[table]
    names[TERRAIN_OR_TAG] = [*sorted(merged.tags()), *merged.entries("terrain")]
    names[WORD] = [*names[TERRAIN_OR_TAG], *names["site"], *names["state"], "river", "road"]
    names[TERRAIN_KEY] = list(_numeric_keys(tables["terrain"].models[1:]))
    models = [model for table in tables.values() for model in table.models]
    actor_models = [model for model in models if hasattr(model, "components")]
    names[STAT] = [*app.play.stats, *_numeric_keys(actor_models), *_numeric_keys(models)]
    names[PROTECTION] = [name for table in app.schema.tables_of(Protection) for name in names[table]]
    names["pass"] = list(app.passes.by_name)
    names["picture"] = list(pictures.data)
    return {table: dict.fromkeys(table_names) for table, table_names in names.items()}


def _numeric_keys(models: Iterable[type[Table]]) -> Iterator[str]:
    """Yields the name of each key of these models whose value is an int or a float."""
    for model in models:
        yield from (key for key, info in model.model_fields.items() if info.annotation in (int, float))


def _has_key(table: Any, key: KeyPath) -> bool:
    """Returns whether the nested dictionaries contain this key path. `_ANY_ENTRY` in the path matches any name."""
    if not key:
        return True
    if not isinstance(table, dict):
        return False
    return any(_has_key(value, key[1:]) for name, value in table.items() if key[0] in (name, _ANY_ENTRY))


def _valid_keys(annotation: Any, table: KeyPath) -> list[str]:
    """Returns the keys that the table at this path may have, by following the path through the type annotations."""
    for part in (*table, None):
        # This unwraps `Annotated[X, ...]` and `X | None`.
        while get_origin(annotation) not in (None, dict, list):
            annotation = get_args(annotation)[0]
        if get_origin(annotation):
            annotation = get_args(annotation)[-1]
        elif isinstance(annotation, type) and issubclass(annotation, BaseModel):
            fields = annotations_of(annotation)
            if part is None:
                # Any table also accepts the key `remove`, and the top level of a file accepts the table [mod].
                return [*fields, "remove" if table else "mod"]
            annotation = fields.get(str(part))
    return []


def _guess_correction(value: Any, is_valid: Callable[[Any], bool]) -> Any:
    """Returns a valid value that the modder probably meant, or None if there is no good guess.

    >>> is_chance = lambda value: isinstance(value, float) and 0 <= value <= 1
    >>> [_guess_correction(value, is_chance) for value in ("30%", 30, "0,3", 1.5, "often")]
    [0.3, 0.3, 0.3, None, None]
    """
    # A key that rejects 2 is assumed to take a fraction from 0 to 1. Only for such a key can "30%" have meant 0.3.
    is_fraction = not is_valid(2)
    return next(filter(is_valid, _candidate_corrections(value, is_fraction)), None)


def _candidate_corrections(value: Any, is_fraction: bool) -> Iterator[Any]:
    """Yields values that the modder may have meant by an invalid value, such as 3 for "3", or true for "yes"."""
    if isinstance(value, list):
        numbers = [_read_number(item, is_fraction) for item in value]
        if None not in numbers:
            yield numbers
            yield value[::-1]
        if all(isinstance(item, str) for item in value):
            yield [part for item in value for part in split_at_commas(item)]
        if len(value) == 1:
            yield value[0]
        return
    number = _read_number(value, is_fraction)
    if number is not None:
        yield number
    word = str(value).strip().lower()
    if word in _BOOLEAN_WORDS:
        yield _BOOLEAN_WORDS[word]
    if isinstance(value, str):
        yield from (value.strip(), word, f"#{word}")
        with suppress(ValueError):
            yield "#{:02x}{:02x}{:02x}".format(*ImageColor.getrgb(word))


def _read_number(value: Any, is_fraction: bool) -> float | None:
    """Parses a loosely written number, such as "3", "0,5" or "30%". Returns None if the value is not a number.

    If `is_fraction` is true, a number from 2 to 100 is read as a percentage, so 30 gives 0.3.
    """
    # A comma counts as a decimal point only before one or two digits, because "1,000" may mean a thousand.
    match = re.fullmatch(r"\s*(-?\d{0,9}\.\d+|-?\d{1,9}(?:,\d{1,2})?)\s*(%?)\s*", str(value))
    if not match:
        return None
    digits, percent_sign = match.groups()
    if percent_sign and not is_fraction:
        return None
    number = float(digits.replace(",", "."))
    if percent_sign or (is_fraction and 2 <= number <= 100):
        number = round(number / 100, 9)
    return int(number) if number.is_integer() else number
