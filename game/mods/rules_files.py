"""Parses the TOML files of mods, collects the problems in them, and sorts mods into loading order."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any
from unicodedata import normalize

from pydantic import AfterValidator, Field, ValidationError

from components.errors import UserError, quoted, suggestion
from components.rules import Document, Table, Text
from game.mods.mod import BASE_MOD, Mod, installed_mods
from game.spec import current_spec, validate_mode_id
from game.storage import FileError
from game.toml_files import MAX_TOML_BYTES, KeyPath, describe_error, format_key, parse_toml

_MAX_PROBLEMS_SHOWN = 200
_MAX_NESTING_DEPTH = 12
# A float holds every whole number below this limit exactly.
_MAX_EXACT_FLOAT = 2**53


@dataclass(frozen=True)
class RulesProblem:
    """An error or a warning about a rules file. `key` is empty if the problem concerns the whole file."""

    file: Path
    key: KeyPath
    message: str

    def __str__(self) -> str:
        parts = (str(self.file), format_key(self.key), self.message)
        return ": ".join(filter(None, parts))


class RulesError(UserError):
    """Raised when the rules cannot be loaded. The message lists all the problems, one on each line."""

    def __init__(self, problems: Sequence[RulesProblem]) -> None:
        lines = [str(problem) for problem in problems[:_MAX_PROBLEMS_SHOWN]]
        if len(problems) > _MAX_PROBLEMS_SHOWN:
            lines.append(f"and {len(problems) - _MAX_PROBLEMS_SHOWN} more")
        super().__init__("\n".join(lines))
        self.problems = problems


class ModHeader(Table):
    """Describes the mod itself. This table is optional."""

    name: Text = Field("", description="The mod's name, as players see it. Default: the name of its file or folder.")
    description: Text = Field("", description="One line about the mod, which the Mods page shows.")
    world: bool = Field(
        False, description="If true, the New run menu offers the mod as a world to play in, unless the mod has code."
    )
    modes: dict[Annotated[str, AfterValidator(validate_mode_id)], Text] = Field(
        {},
        description="The game modes that the mod adds, each as an id and the text of its button on the title screen, "
        'such as `{ duel = "Duel" }`.',
    )
    requires: list[Text] = Field([], description="The names of other mods that are loaded before this mod.")
    replaces: list[Text] = Field(
        [],
        description='Tables that are emptied before this mod is applied, such as "terrain" or "terrain.forest.where".',
    )


@dataclass(frozen=True, eq=False)
class RulesFile:
    """A parsed TOML file of a mod, without its `[mod]` table."""

    mod: Mod
    path: Path
    data: Document

    @property
    def is_base(self) -> bool:
        """Returns whether the file is the base game's. The rules that come from a save count as the base game's too."""
        return self.mod.is_base


@dataclass
class ParsedMod:
    """A mod's parsed rules files and `[mod]` table, with the problems that were found while reading them."""

    mod: Mod
    header: ModHeader = field(default_factory=lambda: ModHeader.model_validate({}))
    header_file: Path | None = None
    rules_files: list[RulesFile] = field(default_factory=list)
    problems: list[RulesProblem] = field(default_factory=list)
    # This flag is true if one of the mod's files, or a mod that it requires, could not be read.
    is_incomplete: bool = False
    has_code: bool = False
    # This flag is true if the user asked for the mod, and false if it is loaded only because another mod requires it.
    is_requested: bool = False

    @property
    def name(self) -> str:
        if self.mod.is_game:
            return current_spec().name
        return self.header.name or self.mod.id

    @property
    def header_path(self) -> Path:
        """Returns the file with the `[mod]` table, or the mod's own path if the mod has no such table."""
        return self.header_file or self.mod.path

    def answers_to(self, name: str) -> bool:
        """Returns whether `name` is the mod's id or its display name, ignoring case."""
        return name.casefold() in (normalize("NFC", self.mod.id).casefold(), self.header.name.casefold())


def read_mod(mod: Mod) -> ParsedMod:
    """Parses a mod's rules files. Problems are collected in the result and are not raised."""
    parsed = ParsedMod(mod)
    try:
        paths = mod.files(".toml")
        parsed.has_code = bool(mod.code())
        for misnamed in mod.files(".toml.txt"):
            parsed.problems.append(RulesProblem(misnamed, (), "would be ignored. Take .txt off its name."))
        if not (paths or parsed.has_code or parsed.problems):
            cause = "holds no .toml or .py file, so it is not a mod" if mod.path.exists() else "is gone"
            raise FileError(mod.path, cause)
    except FileError as error:
        return ParsedMod(mod, problems=[RulesProblem(error.path, (), error.cause)], is_incomplete=True)
    for path in paths:
        try:
            if not mod.is_base and path != mod.path and not mod.contains(path):
                raise FileError(path, "is a link that leads out of the mod's folder")
            data = _normalize_values(parse_toml(mod.read(path, MAX_TOML_BYTES), path), path)
        except FileError as error:
            parsed.problems.append(RulesProblem(path, (), error.cause))
            parsed.is_incomplete = True
            continue
        if "mod" in data:
            _read_header(parsed, path, data.pop("mod"))
        parsed.rules_files.append(RulesFile(mod, path, data))
    return parsed


def _read_header(parsed: ParsedMod, path: Path, table: Any) -> None:
    """Stores a file's `[mod]` table in `parsed`. Invalid keys are recorded as problems, and the valid keys are kept."""
    if parsed.header_file:
        parsed.problems.append(RulesProblem(path, ("mod",), f"is in {parsed.header_file} already. Keep one of them."))
        return
    parsed.header_file = path
    try:
        parsed.header = ModHeader.model_validate(table)
    except ValidationError as invalid:
        for error in invalid.errors():
            message = describe_error(error, ModHeader.model_fields)
            parsed.problems.append(RulesProblem(path, ("mod", *error["loc"]), message))
        if isinstance(table, dict):
            invalid_keys = {error["loc"][0] for error in invalid.errors()}
            parsed.header = ModHeader.model_validate({key: table[key] for key in table if key not in invalid_keys})


def _normalize_values(value: Any, path: Path, depth: int = 0) -> Any:
    """Turns 2.0 into 2, and text into Unicode form NFC, so that files with the same meaning give the same rules."""
    if depth > _MAX_NESTING_DEPTH:
        raise FileError(path, "is nested too deeply")
    match value:
        case dict():
            table = {normalize("NFC", key): _normalize_values(item, path, depth + 1) for key, item in value.items()}
            if len(table) < len(value):
                raise FileError(path, "has the same name twice, with its accents typed in two ways")
            return table
        case list():
            return [_normalize_values(item, path, depth + 1) for item in value]
        case str():
            return normalize("NFC", value)
        case float() if value.is_integer() and abs(value) < _MAX_EXACT_FLOAT:
            return int(value)
    return value


def read_in_order(mods: Sequence[Mod]) -> list[ParsedMod]:
    """Parses these mods, and the installed mods that they require.

    The result keeps the given order, except that every mod comes after the mods that it requires.
    """
    requested = [replace(read_mod(mod), is_requested=True) for mod in _with_unique_ids(_without_repeats(mods))]
    requested_ids = {parsed.mod.id for parsed in requested}
    # This list of the other installed mods is filled lazily, when a mod requires a mod that the user did not name.
    installed: list[ParsedMod] = []
    ordered: list[ParsedMod] = []

    def add_with_requirements(parsed: ParsedMod, dependents: list[ParsedMod]) -> None:
        if any(parsed is other for other in ordered):
            return
        chain = [*dependents, parsed]
        for name in parsed.header.requires:
            if not installed and not any(other.answers_to(name) for other in requested):
                installed.extend(read_mod(mod) for mod in installed_mods().values() if mod.id not in requested_ids)
            required = _find_required_mod(name, chain, requested + installed)
            if required:
                add_with_requirements(required, chain)
        ordered.append(parsed)

    for parsed in requested:
        add_with_requirements(parsed, [])
    return ordered


def _find_required_mod(name: str, chain: list[ParsedMod], available: list[ParsedMod]) -> ParsedMod | None:
    """Returns the mod called `name`, which the last mod in `chain` requires.

    If that mod cannot be loaded, this adds a problem to the requiring mod and returns None. Each mod in `chain`
    requires the next, so finding the required mod in `chain` means that the requirements are circular.
    """
    dependent = chain[-1]
    required = next((other for other in available if other.answers_to(name)), None)
    if required is None:
        hint = suggestion(name, [other.mod.id for other in available if other is not dependent])
        message = f"needs the mod {quoted(name)}, which is not installed. Name it with --mod. {hint}"
    elif any(required is other for other in chain):
        message = f"these mods require each other: {', '.join(other.name for other in chain)}."
    elif required.has_code and not required.is_requested:
        advice = "To run that, switch it on or name it with --mod too."
        message = f"needs the mod {quoted(name)}, which holds code. {advice}"
    else:
        return required
    dependent.problems.append(RulesProblem(dependent.header_path, ("mod", "requires"), message))
    dependent.is_incomplete = True
    return None


def _without_repeats(mods: Sequence[Mod]) -> list[Mod]:
    """Returns the mods without duplicates. A mod that is listed more than once keeps its last position."""
    by_path: dict[str, Mod] = {}
    for mod in mods:
        path = os.path.realpath(mod.path)
        by_path.pop(path, None)
        by_path[path] = mod
    return list(by_path.values())


def _with_unique_ids(mods: list[Mod]) -> list[Mod]:
    """Returns the mods with "-2", "-3" and so on added to any repeated id.

    Pictures are stored under their mod's id, so two mods that are both called rules.toml would otherwise mix them up.
    """
    taken_ids = {BASE_MOD.id}
    renamed = []
    for mod in mods:
        unique_id = mod.id
        number = 1
        while unique_id in taken_ids:
            number += 1
            unique_id = f"{mod.id}-{number}"
        taken_ids.add(unique_id)
        renamed.append(replace(mod, id=unique_id))
    return renamed


def leaf_values(table: Document, path: KeyPath = ()) -> Iterator[tuple[KeyPath, Any]]:
    """Yields every value in nested tables, with its key. An empty table counts as a value."""
    for name, value in table.items():
        if isinstance(value, dict) and value:
            yield from leaf_values(value, (*path, name))
        else:
            yield (*path, name), value
