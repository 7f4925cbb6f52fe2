"""Holds the merged rules against their models, and traces each fault to the file that made it."""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from components.errors import nearest, quoted, suggestion
from components.rules import Document, Rules
from components.rules.rulebook import never_banned
from components.rules.values import TERRAIN_OR_TAG
from game.mods.faults import Fault, Key, RulesError, dotted, explain
from game.mods.layering import Stack
from game.mods.picture_files import PictureFiles
from systems import App


class Validation:
    """`partial` says that some file could not be read, so that what seems missing may be in it."""

    def __init__(
        self, stack: Stack, app: App, pictures: PictureFiles, *, partial: bool, code_was_skipped: bool
    ) -> None:
        self.unchecked: list[Fault] = []
        self._code_was_skipped = code_was_skipped
        self._stack, self._schema, self._pictures, self._partial = stack, app.schema, pictures, partial
        self._names: dict[str, list[str]] = {table: list(stack.entries(table)) for table in app.schema.tables}
        self._names[TERRAIN_OR_TAG] = [*stack.entries("terrain"), *sorted(stack.tags())]
        self._names["pass"] = list(app.passes.by_name)
        self._names["picture"] = list(pictures.data)

    def rules(self) -> Rules:
        """Raises RulesError with every fault."""
        faults = list(self._stack.faults)
        # Leaving out what is faulty lets the checks of the whole run too.
        unwanted: list[Key] = []
        for error in self._errors():
            key, kind, named = error["loc"], error["type"], error.get("ctx", {}).get("table")
            origin = self._stack.origin(key)
            could_be_codes = kind == "extra_forbidden" or named == "pass"
            if origin and origin.is_base and (could_be_codes or named in (TERRAIN_OR_TAG, "picture")):
                # An absent mod's data is kept, a tag may match nothing, and a lost picture leaves the colour.
                continue
            unwanted.append(key[:2] if kind == "missing" else key)
            if origin and origin.is_base and (named or (self._stack.over_a_save and kind != "missing")):
                # A mod removed what the base game named, or its code no longer takes what a save says.
                continue
            if could_be_codes and self._code_was_skipped:
                self.unchecked.append(self._fault(key, self._explain(error)))
            elif not (self._partial and kind in ("unknown_name", "missing")):
                faults.append(self._fault(key, self._explain(error)))
        try:
            rules = Rules(self._schema, _without(self._stack.document, unwanted))
        except ValidationError as invalid:
            raise RulesError(
                faults or [self._fault(each["loc"], self._explain(each)) for each in invalid.errors()]
            ) from None
        if not self._partial and (rules.terrain or not faults):
            faults += self._faults_of_the_whole(rules)
        if faults:
            raise RulesError(faults)
        return rules

    def _errors(self) -> list[ErrorDetails]:
        context = {table: set(names) for table, names in self._names.items()}
        try:
            self._schema.model.model_validate(self._stack.document, context=context)
        except ValidationError as invalid:
            return invalid.errors()
        return []

    def _fault(self, key: Key, message: str) -> Fault:
        return Fault(self._stack.blame(key), key, message)

    def _explain(self, error: ErrorDetails) -> str:
        key = error["loc"]
        if error["type"] == "unknown_name":
            return self._unknown(error["ctx"]["table"], error["input"])
        message = explain(error, _keys_at(self._schema.model, key[:-1]))
        if error["type"] == "missing" and len(key) == 3:
            table, entry = str(key[0]), str(key[1])
            if remover := self._stack.removed_by.get(key[:2]):
                return f'{message} The mod "{remover}" removed {dotted(key[:2])}, so this is a new one.'
            match = nearest(entry, set(self._names[table]) - {entry})
            message += f" A new {table} needs it."
            return f'{message} Did you mean "{match}"?' if match else message
        if error["type"] == "model_type" and len(key) == 2:
            return f"{message} Keys go under a heading with a name, such as [{key[0]}.NAME]."
        if error["type"] == "extra_forbidden" and len(key) == 1 and not isinstance(error["input"], dict):
            return "needs a heading above it, such as [terrain.NAME] or [generation]."
        return message

    def _unknown(self, table: str, name: str) -> str:
        if table == "picture":
            return self._pictures.faults.get(name, "a picture's key must be called `picture` or `pictures`.")
        remover = self._stack.removed_by.get(("terrain" if table == TERRAIN_OR_TAG else table, name))
        if table == TERRAIN_OR_TAG and not remover:
            remover = self._stack.tag_removed_by.get(name)
        if remover:
            return f'the {table} {quoted(name)} was removed by the mod "{remover}". Keep it, or set this key anew.'
        if table == "terrain" and name in self._stack.tags():
            return f"{quoted(name)} is a tag, and this key takes only terrain ids."
        return f"there is no {table} {quoted(name)}. {suggestion(name, self._names.get(table, ()))}"

    def _faults_of_the_whole(self, rules: Rules) -> Iterator[Fault]:
        fallback, usable = rules.generation.fallback, never_banned(rules.terrain)
        bans = [("terrain", key, "never_beside") for key, rule in rules.terrain.items() if rule.never_beside]
        if all(rule.inside is not None for rule in rules.terrain.values()):
            removers = sorted({name for key, name in self._stack.removed_by.items() if key[0] == "terrain"})
            cause = f", after the removals of {', '.join(removers)}" if removers else ""
            yield self._fault(("terrain",), f"no terrain is left to grow{cause}. Add one: [terrain.NAME] with a color.")
        elif fallback is None and not usable:
            message = "every terrain is in some `never_beside`, so none can be the fallback. Add one that is in none."
            yield self._fault(self._latest(bans), message)
        elif fallback is not None and fallback in rules.terrain and fallback not in usable:
            culprits = [
                key for key in bans if key[1] == fallback or fallback in rules.terrain[str(key[1])].never_beside
            ]
            reason = f"{dotted(culprits[0])} bans it" if culprits else "it has `inside`"
            message = f"{quoted(fallback)} must be able to touch everything, but {reason}. {suggestion('', usable)}"
            yield self._fault(("generation", "fallback"), message)
        if rules.rivers.min_length > rules.rivers.max_length:
            key = self._latest([("rivers", "min_length"), ("rivers", "max_length")])
            yield self._fault(
                key, f"min_length ({rules.rivers.min_length}) is over max_length ({rules.rivers.max_length})."
            )

    def _latest(self, keys: list[Any]) -> Key:
        """Of keys that clash, one that a mod set."""
        key: Key = max(keys[::-1], key=lambda key: not getattr(self._stack.origin(key), "is_base", True))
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


def _keys_at(model: Any, key: Key) -> list[str]:
    """The keys that the table at `key` may have."""
    for part in (*key, None):
        while get_origin(model) not in (None, dict, list):
            model = get_args(model)[0]
        if get_origin(model):
            model = get_args(model)[-1]
        elif isinstance(model, type) and issubclass(model, BaseModel):
            fields = {info.alias or name: info.annotation for name, info in model.model_fields.items()}
            if part is None:
                return [*fields, "remove" if key else "mod"]
            model = fields.get(str(part))
    return []
