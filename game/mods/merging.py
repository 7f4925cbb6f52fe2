"""Merges the mods' rules over the base game's rules.

TOML tables are merged key by key. Any other value, including a list, replaces the earlier value.
"""

import tomllib
from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from components.errors import quoted, suggestion
from components.rules import Document
from game.mods.rules_files import ParsedMod, RulesFile, RulesProblem
from game.toml_files import KeyPath, format_key

# Each row is a table, a key, and an earlier mod's key that this key sets aside. The base game's `spacing` of ports
# would leave no room for nine on a small board, and its `middle` of the elevation would drown a picture's mid-grey.
_SUPERSEDED_KEYS = (("site", "count", "spacing"), ("field", "picture", "middle"))


class Override(NamedTuple):
    """A record that a later file changed a value which an earlier file had set."""

    key: KeyPath
    old_file: RulesFile
    new_file: RulesFile
    old_value: Any
    new_value: Any


class RemovedAddition(NamedTuple):
    """A record that a later mod removed something which an earlier mod had added."""

    key: KeyPath
    added_in: RulesFile
    removed_by: str


@dataclass
class MergedRules:
    """The rules of the base game and all mods, merged into one dictionary, with a record of which file set each key."""

    # This function takes a dotted key that the base game no longer has, and returns advice on upgrading the mod.
    upgrade_advice: Callable[[str], str | None]
    # This flag is true if the mods are merged over a save's rules. A mod may then remove or replace a table that does
    # not exist, without causing an error.
    is_over_save: bool
    document: Document = field(default_factory=dict)
    # The file that last set each value, and the file that created each table. Both are keyed by key path.
    origins: dict[KeyPath, RulesFile] = field(default_factory=dict)
    # `removed_by` names the mod that removed each key. `tag_removed_by` names, for each terrain tag that no longer
    # exists, the mod that removed the tag's last use.
    removed_by: dict[KeyPath, str] = field(default_factory=dict)
    tag_removed_by: dict[str, str] = field(default_factory=dict)
    overrides: list[Override] = field(default_factory=list)
    removed_additions: list[RemovedAddition] = field(default_factory=list)
    problems: list[RulesProblem] = field(default_factory=list)
    # For each table, the last file that changed anything in it. The empty key path stands for the rules as a whole.
    _last_changed_by: dict[KeyPath, Path] = field(default_factory=dict)

    def add(self, parsed: ParsedMod, declared_tables: list[str]) -> None:
        """Merges one more mod into the rules.

        `declared_tables` names every top-level table that the rules may have, including tables that no file has filled.
        """
        tags_before = self.tags()
        self.problems += parsed.problems
        self._last_changed_by[()] = parsed.header_path
        for dotted_key in parsed.header.replaces:
            self._apply_replaces(parsed, dotted_key, declared_tables)
        for file in parsed.rules_files:
            self._merge_table(self.document, file.data, (), file, parsed.name)
        self.tag_removed_by.update(dict.fromkeys(tags_before - self.tags(), parsed.name))

    def origin(self, key: KeyPath) -> RulesFile | None:
        """Returns the file that last set this key.

        If no file set the key, returns the file that created the nearest enclosing table, or None if there is no such
        table.
        """
        return next((self.origins[prefix] for prefix in _prefixes(key) if prefix in self.origins), None)

    def is_from_mod(self, key: KeyPath) -> bool:
        """Returns whether a mod, and not the base game, set this key. An unset key is judged by its enclosing table."""
        origin = self.origin(key)
        return origin is not None and not origin.is_base

    def is_touched_by_mod(self, table: KeyPath) -> bool:
        """Returns whether a mod added this table, or set any key within it."""
        return any(key[: len(table)] == table and not file.is_base for key, file in self.origins.items())

    def mod_file_that_sets(self, key: KeyPath) -> RulesFile | None:
        """Returns the mod's file that sets exactly this key, or None if the key is unset or is the base game's."""
        origin = self.origins.get(key)
        return origin if origin and not origin.is_base else None

    def problem_at(self, key: KeyPath, message: str) -> RulesProblem:
        """Returns a RulesProblem for this key, which names the file that the modder has to fix.

        If the base game set the key, a mod must have made it invalid. The problem then names the last file that changed
        the key's table.
        """
        origin = self.origin(key)
        if origin and not origin.is_base:
            return RulesProblem(origin.path, key, message)
        table = next((prefix for prefix in _prefixes(key) if prefix in self._last_changed_by), ())
        return RulesProblem(self._last_changed_by[table], key, message)

    def entries(self, table: str) -> dict[str, Any]:
        """Returns the contents of a top-level table, or {} if the table is missing or is not a table."""
        entries = self.document.get(table)
        return entries if isinstance(entries, dict) else {}

    def entries_from_other_mods(self, table: str, entry: str) -> list[str]:
        """Returns the ids of all entries in `table`, except for those added by the same mod as `entry`."""
        own_mod = self.origins[table, entry].mod
        return [other for other in self.entries(table) if self.origins[table, other].mod != own_mod]

    def tags(self) -> set[str]:
        """Returns the tags of all terrains. The rules are not validated yet, so values of a wrong type are skipped."""
        tags: set[str] = set()
        for terrain in self.entries("terrain").values():
            if isinstance(terrain, dict) and isinstance(terrain.get("tags"), list):
                tags.update(tag for tag in terrain["tags"] if isinstance(tag, str))
        return tags

    def _merge_table(self, target: Document, source: Document, path: KeyPath, file: RulesFile, mod_name: str) -> None:
        """Merges a file's table `source` into `target`, recursively. A subtable with `remove = true` is deleted."""
        self._last_changed_by[path] = file.path
        self._drop_superseded_keys(target, source, path, file)
        for name, value in source.items():
            key = (*path, name)
            if not isinstance(value, dict):
                self._set_value(target, key, value, file)
                continue
            # `remove` is an instruction unless its value is a table. [terrain.remove] is just a terrain named "remove".
            if not isinstance(value.get("remove", {}), dict):
                if value["remove"] is not False:
                    self._apply_remove(target, key, value, file, mod_name)
                    continue
                value = {other: item for other, item in value.items() if other != "remove"}
            if not isinstance(target.get(name), dict):
                target[name] = {}
                self.origins[key] = file
            self._merge_table(target[name], value, key, file, mod_name)

    def _drop_superseded_keys(self, target: Document, source: Document, path: KeyPath, file: RulesFile) -> None:
        """Deletes the keys of an entry that earlier mods tuned for a way of generating it which `source` replaces."""
        for table, new_key, old_key in _SUPERSEDED_KEYS:
            if not (len(path) == 2 and path[0] == table and new_key in source and old_key in target):
                continue
            # A save's mods all count as one mod, the base game, so their keys are always set aside.
            if self.origins[*path, old_key].mod != file.mod or file.is_base:
                del target[old_key]
                del self.origins[*path, old_key]

    def _set_value(self, table: Document, key: KeyPath, value: Any, file: RulesFile) -> None:
        """Sets one value and records which file set it. Two files of one mod may not set different values for a key."""
        name = str(key[-1])
        earlier = self.origin(key) if name in table else None
        if earlier and table[name] != value:
            # A save's mods all count as one mod, the base game, so they are allowed to override each other's values.
            is_from_save = self.is_over_save and file.is_base
            if earlier.mod == file.mod and earlier is not file and not is_from_save:
                self.problems.append(RulesProblem(file.path, key, f"is set in {earlier.path} too. Keep one of them."))
            self.overrides.append(Override(key, earlier, file, table[name], value))
        table[name] = deepcopy(value)
        self.origins[key] = file

    def _apply_remove(self, parent: Document, key: KeyPath, request: Document, file: RulesFile, mod_name: str) -> None:
        """Carries out `remove = true` for the table at `key`, or records a problem if the removal is invalid.

        `request` is the table as the mod's file has it, including the key `remove`.
        """
        name = str(key[-1])
        if request["remove"] is not True:
            message = f"expected true or false, not {quoted(request['remove'])}."
            self.problems.append(RulesProblem(file.path, (*key, "remove"), message))
        elif len(request) > 1:
            message = "would be ignored beside `remove = true`. To start a table afresh, name it in mod.replaces."
            self.problems += [RulesProblem(file.path, (*key, other), message) for other in request if other != "remove"]
        elif name in parent:
            self._delete(parent, key, mod_name)
        elif key not in self.removed_by and not self.is_over_save:
            hint = self._upgrade_step_for(key) or suggestion(name, parent)
            self.problems.append(RulesProblem(file.path, key, f"there is no such thing to remove. {hint}"))

    def _apply_replaces(self, parsed: ParsedMod, dotted_key: str, declared_tables: list[str]) -> None:
        """Deletes one table that a mod lists in `mod.replaces`."""
        key = _parse_key(dotted_key)
        parent = self.document
        for depth, name in enumerate(key, 1):
            if not isinstance(parent.get(name), dict):
                is_empty_table = len(key) == 1 and name in declared_tables
                if not (self.is_over_save or is_empty_table or key[:depth] in self.removed_by):
                    choices = [other for other in parent if isinstance(parent[other], dict)]
                    hint = self._upgrade_step_for(key) or suggestion(name, choices)
                    message = f"there is no table {quoted(dotted_key)}. {hint}"
                    self.problems.append(RulesProblem(parsed.header_path, ("mod", "replaces"), message))
                return
            if depth == len(key):
                self._delete(parent, key, parsed.name)
            else:
                parent = parent[name]

    def _upgrade_step_for(self, key: KeyPath) -> str | None:
        """Returns advice on updating an old mod, if the base game has dropped this key or a table that encloses it."""
        steps = (self.upgrade_advice(format_key(prefix)) for prefix in _prefixes(key))
        return next(filter(None, steps), None)

    def _delete(self, parent: Document, key: KeyPath, mod_name: str) -> None:
        """Deletes a table from the rules, and records which mod removed it, for later error messages and reports."""
        deleted = parent.pop(str(key[-1]))
        self.removed_by[key] = mod_name
        if isinstance(deleted, dict):
            self.removed_by.update({(*key, name): mod_name for name in deleted})
        self._last_changed_by[key] = self._last_changed_by[()]
        for inner_key in [other for other in self.origins if other[: len(key)] == key]:
            file = self.origins.pop(inner_key)
            # The report lists a removed entry, such as terrain.lava, once, and does not list each key inside the entry.
            if len(inner_key) <= max(2, len(key)) and not file.is_base:
                self.removed_additions.append(RemovedAddition(inner_key, file, mod_name))


def _prefixes(key: KeyPath) -> Iterator[KeyPath]:
    """Yields a key path and then ever shorter prefixes of it: (a, b, c), then (a, b), then (a,)."""
    for length in range(len(key), 0, -1):
        yield key[:length]


def _parse_key(dotted_key: str) -> tuple[str, ...]:
    """Splits a key such as `terrain."dark forest"` into names, by parsing it as a TOML heading."""
    try:
        table: Any = tomllib.loads(f"[{dotted_key}]")
    except ValueError:
        return tuple(dotted_key.split("."))
    names: list[str] = []
    while isinstance(table, dict) and table:
        name, table = next(iter(table.items()))
        names.append(name)
    return tuple(names)
