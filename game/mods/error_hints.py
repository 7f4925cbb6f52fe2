"""Puts a fault of the merged rules into words, with a hint only where following it would help.
What a refused value was probably meant to be. A guess is offered only if the rules would take it."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property, reduce
from operator import getitem
from typing import Any, get_args, get_origin

from PIL import ImageColor
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from components.errors import closest_match, quoted, suggestion
from components.rules import Document, Rules
from components.rules.schema import annotations_of
from components.rules.values import STAT, TERRAIN_KEY, TERRAIN_OR_TAG, WORD
from game.mods.errors import KeyPath, RulesProblem, describe_error, format_key, items_in
from game.mods.media import PictureLoader
from game.mods.merging import MergedRules
from game.mods.mod import installed_mods
from game.mods.mod_code import declared_names
from game.mods.rules_files import ParsedMod, RulesFile, read_mod
from systems import App

_MOST_TABLES_NAMED = 3
_ANY_ENTRY = "*"
# What other games call our keys.
_OTHER_WORDS = {"from": 'on = ["grass"]', "damage": "health = -2 for everyone there, or wounds = 2 for one"}


class Explainer:
    def __init__(self, stack: MergedRules, app: App, pictures: PictureLoader) -> None:
        self._stack, self._schema, self._pictures, self._mode = stack, app.schema, pictures, app.mode
        names = {table: list(stack.entries(table)) for table in app.schema.tables}
        names |= {table[1:]: names[table[1:]] + names[table] for table in names if table.startswith("@")}
        names[TERRAIN_OR_TAG] = [*sorted(stack.tags()), *stack.entries("terrain")]
        names[WORD] = [*names[TERRAIN_OR_TAG], *names["site"], *names["state"], "river", "road"]
        added = (model.model_fields.items() for model in app.schema.tables["terrain"].models[1:])
        names[TERRAIN_KEY] = [key for fields in added for key, info in fields if info.annotation in (int, float)]
        # Actors' own come first, since hints list only the first few.
        models = (model for shape in app.schema.tables.values() for model in shape.models)
        keys = (model.model_fields.items() for model in sorted(models, key=lambda it: not hasattr(it, "components")))
        numbers = (key for fields in keys for key, info in fields if info.annotation in (int, float))
        names[STAT] = list(dict.fromkeys([*app.play.stats, *numbers]))
        names["pass"] = list(app.passes.by_name)
        names["picture"] = list(pictures.data)
        self._names, self._context = names, {table: set(listed) for table, listed in names.items()}

    def learn_derived(self, rules: Rules) -> None:
        """Entries that plugins derive from others can be named like any."""
        for table in (name for name, shape in self._schema.tables.items() if shape.max_entries):
            self._names[table] = list(dict.fromkeys([*self._names[table], *rules.named(table)]))
            self._context[table] = set(self._names[table])

    def errors_in(self, document: Document) -> list[ErrorDetails]:
        try:
            self._schema.model.model_validate(document, context=self._context)
        except ValidationError as invalid:
            return invalid.errors()
        return []

    def fault(self, error: ErrorDetails) -> RulesProblem:
        return self._stack.fault(error["loc"], self._message(error))

    def _message(self, error: ErrorDetails) -> str:
        key, kind = error["loc"], error["type"]
        upgrade = self._upgrade_message(error)
        if upgrade:
            return upgrade
        if kind == "unknown_name":
            return self._unknown_name(key, error["ctx"]["table"], error["input"])
        if kind == "extra_forbidden":
            return self._unknown_key(key, error["input"])
        shown = error.copy()
        shown["input"] = self._pictures.as_written(error["input"])
        message = describe_error(shown, ())
        if kind == "missing":
            return f"{message} {self._why_missing(key)}" if len(key) == 3 and self._is_entry(key[:2]) else message
        if kind == "model_type" and self._is_entry(key):
            return f"{message} Keys go under a heading with a name, such as [{key[0]}.NAME]."
        if kind == "too_long" and len(key) == 1:
            inherited = sum(self._stack.origins[key[0], entry].is_base for entry in error["input"])
            return f"{message} The base game's {inherited} count too." if inherited else message
        # The message for a word in place of a list shows the list already.
        hint = None if kind == "list_type" and isinstance(error["input"], str) else self._corrected(key)
        return f"{message} {hint}" if hint else message

    def _upgrade_message(self, error: ErrorDetails) -> str | None:
        """The fault with its upgrade step, if it comes from a key, a value or an entry that a plugin has dropped."""
        key = error["loc"]
        # The step for a table of the base game does not hold for a mod's own table of that name.
        if any(str(part).startswith("@") for part in key):
            return None
        match error["type"]:
            case "extra_forbidden":
                subject = format_key(key)
                fault = "is no longer a key."
            case "literal_error":
                subject = f"{format_key(key)} = {quoted(error['input'])}"
                fault = f"can no longer be {quoted(error['input'])}."
            case "missing" if key[:-1] not in self._stack.removed_by:
                subject = format_key(key[:-1])
                fault = f"is missing, since {subject} is new here."
            case "unknown_name" if (error["ctx"]["table"], str(error["input"])) not in self._stack.removed_by:
                subject = f"{error['ctx']['table']}.{error['input']}"
                fault = f"there is no {error['ctx']['table']} {quoted(error['input'])}."
            case _:
                return None
        advice = self._schema.upgrade_advice(subject)
        return advice and f"{fault} {advice}"

    def _is_entry(self, key: KeyPath) -> bool:
        return len(key) == 2 and bool(self._schema.tables[str(key[0])].max_entries)

    def _unknown_key(self, key: KeyPath, value: Any) -> str:
        if len(key) == 1 and not isinstance(value, dict):
            return "needs a heading above it, such as [terrain.NAME] or [generation]."
        name, sheet = str(key[-1]), self._stack.origin(key)
        if len(key) == 1 and self._is_declared_elsewhere(name, sheet):
            return f'is not declared in the mode "{self._mode}". In build, add tables before any test of app.mode.'
        # A key that the file sets already could not be set again.
        taken = [
            other[-1] for other, origin in self._stack.origins.items() if other[:-1] == key[:-1] and origin is sheet
        ]
        free = [other for other in _keys_at(self._schema.model, key[:-1]) if len(key) == 1 or other not in taken]
        if (table := str(key[0])).startswith("@") and not closest_match(name, free):
            return f"unknown key. Here [{table[1:]}] is a mod's own table, and hides the base game's of that name."
        if provider := self._provider((key[0], _ANY_ENTRY, name) if len(key) == 3 else key, with_code=True):
            return f"unknown key. {provider}"
        if (meant := _OTHER_WORDS.get(name)) and meant.split()[0] in free:
            return f"unknown key. Here that is written {meant}."
        if len(key) == 3 and key[0] == "terrain" and name in self._names["field"]:
            return f'unknown key. Did you mean "where.{name}"?'
        if len(key) > 1 and not closest_match(name, free) and (tables := self._tables_with(name)):
            return f"unknown key here. It is a key of {', '.join(tables[:_MOST_TABLES_NAMED])}."
        return f"unknown key. {suggestion(name, free)}"

    def _is_declared_elsewhere(self, table: str, sheet: RulesFile | None) -> bool:
        return bool(sheet and not sheet.is_base and table in declared_names(sheet.mod, with_keys=False))

    def _tables_with(self, name: str) -> list[str]:
        return [
            f"[{table}.NAME]" if shape.max_entries else f"[{table}]"
            for table, shape in self._schema.tables.items()
            if any(name in model.model_fields for model in shape.models)
        ]

    def _why_missing(self, key: KeyPath) -> str:
        table, entry, stack = str(key[0]), str(key[1]), self._stack
        if remover := stack.removed_by.get(key[:2]):
            return f'The mod "{remover}" removed {format_key(key[:2])}, so this is a new one.'
        match = closest_match(entry, entries_of_others(stack, table, entry))
        hint = self._provider(key) or (f'Did you mean "{match}"?' if match else "")
        return f"A new {table} needs it. {hint}".rstrip()

    def _unknown_name(self, key: KeyPath, table: str, name: str | list[str]) -> str:
        name = name[0] if isinstance(name, list) else name
        if table == "picture":
            return self._pictures.faults.get(name, "a picture's key must be called `picture` or `pictures`.")
        tables = {TERRAIN_OR_TAG: ["terrain"], WORD: ["terrain", "site", "state"]}.get(table, [table])
        entry = next(((each, name) for each in tables if (each, name) in self._stack.removed_by), (tables[0], name))
        remover = self._stack.removed_by.get(entry)
        if table in (TERRAIN_OR_TAG, WORD) and not remover:
            remover = self._stack.tag_removed_by.get(name)
        if remover:
            what = "word" if table == WORD else table
            return f'the {what} {quoted(name)} was removed by the mod "{remover}". Keep it, or set this key anew.'
        if table == "terrain" and name in self._stack.tags():
            return f"{quoted(name)} is a tag, and this key takes only terrain ids."
        if key[-1] == "to" and name in self._names["state"]:
            return f"{quoted(name)} is a state, and `to` takes a terrain. Did you mean set = {quoted(name)}?"
        if table == "period" and name.isdecimal():
            return f"a number of turns takes no quotes. Did you mean {name}?"
        if table in ("state", "period", "condition") and not closest_match(name, self._names[table]):
            return f"there is no {table} {quoted(name)}. Add one: [{format_key(entry)}]"
        hint = self._provider(entry) or ("," in name and self._corrected(key))
        return f"there is no {table} {quoted(name)}. {hint or suggestion(name, self._names.get(table, ()))}"

    def _corrected(self, key: KeyPath) -> str | None:
        """A list is corrected as a whole, since its items may share the slip."""
        while isinstance(key[-1], int):
            key = key[:-1]

        def accepts(value: Any) -> bool:
            trial = reduce(lambda inner, part: {part: inner}, reversed(key), value)
            return not any(error["loc"][: len(key)] == key for error in self.errors_in(trial))

        try:
            value = reduce(getitem, map(str, key), self._stack.document)
        except (LookupError, TypeError):
            # The fault is in a name, or deep in a list.
            return None
        if (guess := correction(value, accepts)) in (None, []):
            return None
        return f"Did you mean {json.dumps(self._pictures.as_written(guess), ensure_ascii=False)}?"

    def _provider(self, key: KeyPath, with_code: bool = False) -> str | None:
        """How to load an installed mod that sets this key. Only one with code can declare a new key."""
        layer = next((layer for layer in self._spare if (layer.has_code or not with_code) and _sets(layer, key)), None)
        if layer is None:
            return None
        name = quoted(layer.mod.id)
        if layer.has_code:
            return f"The mod {name} has it. That holds code, so switch it on, or name it with --mod too."
        return f"The mod {name} has it: add requires = [{name}] under [mod]."

    @cached_property
    def _spare(self) -> list[ParsedMod]:
        """The installed mods that are not in the stack. They are read only once there is a fault to explain."""
        loaded = {sheet.mod.id for sheet in self._stack.origins.values()}
        return [read_mod(mod) for mod in installed_mods().values() if mod.id not in loaded]


def entries_of_others(stack: MergedRules, table: str, entry: str) -> list[str]:
    """The entries of a table that came from other mods than this one did."""
    own = stack.origins[table, entry].mod
    return [other for other in stack.entries(table) if stack.origins[table, other].mod != own]


def _sets(layer: ParsedMod, key: KeyPath) -> bool:
    # A mod that replaces a whole table would take away more than it brings.
    return key[0] not in layer.header.replaces and any(_has(sheet.data, key) for sheet in layer.sheets)


def _has(table: Any, key: KeyPath) -> bool:
    if not (key and isinstance(table, dict)):
        return not key
    return any(_has(value, key[1:]) for name, value in table.items() if key[0] in (name, _ANY_ENTRY))


def _keys_at(model: Any, key: KeyPath) -> list[str]:
    """The keys that the table at `key` may have."""
    for part in (*key, None):
        while get_origin(model) not in (None, dict, list):
            model = get_args(model)[0]
        if get_origin(model):
            model = get_args(model)[-1]
        elif isinstance(model, type) and issubclass(model, BaseModel):
            fields = annotations_of(model)
            if part is None:
                return [*fields, "remove" if key else "mod"]
            model = fields.get(str(part))
    return []


_TRUTHS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


def correction(value: Any, accepts: Callable[[Any], bool]) -> Any:
    """None if there is no good guess.

    >>> is_chance = lambda value: isinstance(value, float) and 0 <= value <= 1
    >>> [correction(value, is_chance) for value in ("30%", 30, "0,3", 1.5, "often")]
    [0.3, 0.3, 0.3, None, None]
    """
    # Only a share can have been meant as a percentage: a weight of "30%" is not 0.3.
    is_share = not accepts(2)
    return next(filter(accepts, _guesses(value, is_share)), None)


def _guesses(value: Any, is_share: bool) -> Iterator[Any]:
    if isinstance(value, list):
        numbers = [_number(item, is_share) for item in value]
        if None not in numbers:
            yield from (numbers, value[::-1])
        if all(isinstance(item, str) for item in value):
            yield [part for item in value for part in items_in(item)]
        if len(value) == 1:
            yield value[0]
        return
    if (number := _number(value, is_share)) is not None:
        yield number
    if (word := str(value).strip().lower()) in _TRUTHS:
        yield _TRUTHS[word]
    if isinstance(value, str):
        yield from (value.strip(), word, f"#{word}")
        with suppress(ValueError):
            yield "#{:02x}{:02x}{:02x}".format(*ImageColor.getrgb(word))


def _number(value: Any, is_share: bool) -> float | None:
    # Three digits after a comma may be thousands, so that is not guessed at.
    found = re.fullmatch(r"\s*(-?\d{0,9}\.\d+|-?\d{1,9}(?:,\d{1,2})?)\s*(%?)\s*", str(value))
    if not found or (found[2] and not is_share):
        return None
    number = float(found[1].replace(",", "."))
    if found[2] or (is_share and 2 <= number <= 100):
        number = round(number / 100, 9)
    return int(number) if number.is_integer() else number
