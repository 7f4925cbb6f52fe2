"""Lays mods over the base game: tables merge key by key, values and lists replace."""

import tomllib
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from components.errors import quoted, suggestion
from components.rules import Document
from game.mods.errors import KeyPath, RulesProblem, format_key
from game.mods.rules_files import ParsedMod, RulesFile


class Override(NamedTuple):
    key: KeyPath
    loser: RulesFile
    winner: RulesFile
    old: Any
    new: Any


@dataclass
class MergedRules:
    """The merged document, and who said what in it."""

    # What a mod removes or replaces may be missing from a save's rules, which is no fault of the mod's.
    over_a_save: bool = False
    # Gives the upgrade step for a dotted key that the base game has dropped.
    upgrade_advice: Callable[[str], str | None] = field(default=lambda _: None)
    document: Document = field(default_factory=dict)
    origins: dict[KeyPath, RulesFile] = field(default_factory=dict)
    removed_by: dict[KeyPath, str] = field(default_factory=dict)
    tag_removed_by: dict[str, str] = field(default_factory=dict)
    overrides: list[Override] = field(default_factory=list)
    # What an earlier mod had added, and who removed it.
    wiped: list[tuple[KeyPath, RulesFile, str]] = field(default_factory=list)
    faults: list[RulesProblem] = field(default_factory=list)
    # For each table, the last file that changed anything in it.
    touched_by: dict[KeyPath, Path] = field(default_factory=dict)

    def add(self, layer: ParsedMod, tables: list[str]) -> None:
        """`tables` are the top-level tables that exist, whether or not any file has filled them."""
        tags_before = self.tags()
        self.faults += layer.faults
        self.touched_by[()] = layer.header_file or layer.mod.path
        for dotted_key in layer.header.replaces:
            self._replace(layer, dotted_key, tables)
        for sheet in layer.sheets:
            self._merge(self.document, sheet.data, (), sheet, layer)
        self.tag_removed_by.update(dict.fromkeys(tags_before - self.tags(), layer.name))

    def origin(self, key: KeyPath) -> RulesFile | None:
        """The file that last set this key, or the nearest table around it."""
        return next((self.origins[key[:end]] for end in range(len(key), 0, -1) if key[:end] in self.origins), None)

    def fault(self, key: KeyPath, message: str) -> RulesProblem:
        """It names the file to mend. The base game's own keys go wrong only through a mod."""
        origin = self.origin(key)
        if origin and not origin.is_base:
            return RulesProblem(origin.path, key, message)
        path = next(self.touched_by[key[:end]] for end in range(len(key), -1, -1) if key[:end] in self.touched_by)
        return RulesProblem(path, key, message)

    def entries(self, table: str) -> dict[str, Any]:
        entries = self.document.get(table)
        return entries if isinstance(entries, dict) else {}

    def tags(self) -> set[str]:
        lists = (entry.get("tags") for entry in self.entries("terrain").values() if isinstance(entry, dict))
        return {tag for tags in lists if isinstance(tags, list) for tag in tags if isinstance(tag, str)}

    def _merge(self, into: Document, table: Document, path: KeyPath, sheet: RulesFile, layer: ParsedMod) -> None:
        self.touched_by[path] = sheet.path
        for name, value in table.items():
            key = (*path, name)
            if isinstance(value, dict) and not isinstance(value.get("remove", {}), dict):
                remove, value = value["remove"], {k: v for k, v in value.items() if k != "remove"}
                if remove is not False:
                    self._remove(into, key, remove, value, sheet, layer)
                    continue
            if isinstance(value, dict):
                if not isinstance(into.get(name), dict):
                    into[name], self.origins[key] = {}, sheet
                self._merge(into[name], value, key, sheet, layer)
                continue
            if name in into and (earlier := self.origin(key)) and into[name] != value:
                if earlier.mod == sheet.mod and earlier is not sheet and not (self.over_a_save and sheet.is_base):
                    self.faults.append(
                        RulesProblem(sheet.path, key, f"is set in {earlier.path} too. Keep one of them.")
                    )
                self.overrides.append(Override(key, earlier, sheet, into[name], value))
            into[name], self.origins[key] = deepcopy(value), sheet

    def _remove(
        self, table: Document, key: KeyPath, remove: Any, rest: Document, sheet: RulesFile, layer: ParsedMod
    ) -> None:
        name = str(key[-1])
        if remove is not True:
            self.faults.append(
                RulesProblem(sheet.path, (*key, "remove"), f"expected true or false, not {quoted(remove)}.")
            )
        elif rest:
            message = "would be ignored beside `remove = true`. To start a table afresh, name it in mod.replaces."
            self.faults += [RulesProblem(sheet.path, (*key, other), message) for other in rest]
        elif name in table:
            self._drop(table, key, layer)
        elif key not in self.removed_by and not self.over_a_save:
            hint = self._advice_on(key) or suggestion(name, table)
            self.faults.append(RulesProblem(sheet.path, key, f"there is no such thing to remove. {hint}"))

    def _replace(self, layer: ParsedMod, dotted_key: str, tables: list[str]) -> None:
        key, table = _parse_key(dotted_key), self.document
        for depth, name in enumerate(key, 1):
            if not isinstance(table.get(name), dict):
                if not (self.over_a_save or key[:depth] in self.removed_by or (len(key) == 1 and name in tables)):
                    choices = [other for other in table if isinstance(table[other], dict)]
                    hint = self._advice_on(key) or suggestion(name, choices)
                    message = f"there is no table {quoted(dotted_key)}. {hint}"
                    self.faults.append(RulesProblem(layer.header_file or layer.mod.path, ("mod", "replaces"), message))
                return
            if depth == len(key):
                self._drop(table, key, layer)
                return
            table = table[name]

    def _advice_on(self, key: KeyPath) -> str | None:
        """The upgrade step for this key, or for a table around it."""
        steps = (self.upgrade_advice(format_key(key[:end])) for end in range(len(key), 0, -1))
        return next(filter(None, steps), None)

    def _drop(self, table: Document, key: KeyPath, layer: ParsedMod) -> None:
        gone = table.pop(str(key[-1]))
        for other, sheet in self.origins.items():
            if other[: len(key)] == key and len(other) <= max(2, len(key)) and not sheet.is_base:
                self.wiped.append((other, sheet, layer.name))
        self.removed_by[key] = layer.name
        self.touched_by[key] = self.touched_by[()]
        if isinstance(gone, dict):
            self.removed_by.update({(*key, name): layer.name for name in gone})
        self.origins = {other: sheet for other, sheet in self.origins.items() if other[: len(key)] != key}


def _parse_key(dotted_key: str) -> tuple[str, ...]:
    try:
        table: Any = tomllib.loads(f"[{dotted_key}]")
    except ValueError:
        return tuple(dotted_key.split("."))
    key: list[str] = []
    while isinstance(table, dict) and table:
        name, table = next(iter(table.items()))
        key.append(name)
    return tuple(key)
