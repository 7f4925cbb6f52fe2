"""Reads mods' TOML, so that files which differ only in how they were saved come out alike, and puts them in order."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any
from unicodedata import normalize

from pydantic import AfterValidator, Field, ValidationError

from components.errors import quoted, suggestion
from components.rules import Document, Table, Text
from game.mods.errors import RulesProblem, describe_error
from game.mods.mod import BASE_MOD, Mod, installed_mods
from game.spec import checked_mode, current_spec
from game.storage.files import FileError
from game.storage.toml_files import MAX_TOML_BYTES, parse_toml

_DEEPEST = 12


class ModHeader(Table):
    """About the mod itself. It may be left out."""

    name: Text = Field("", description="What players read. Left out: the file's or the folder's name.")
    description: Text = Field("", description="One line about it.")
    world: bool = Field(False, description="The new-run page offers it, if it has no code.")
    modes: dict[Annotated[str, AfterValidator(checked_mode)], Text] = Field(
        {}, description='Ways to play that it adds, each with its text on the title, such as `{ duel = "Duel" }`.'
    )
    requires: list[Text] = Field([], description="Other mods, by name. They are loaded before this one.")
    replaces: list[Text] = Field(
        [], description='Tables that start empty, such as "terrain" or "terrain.forest.where".'
    )


@dataclass(frozen=True, eq=False)
class RulesFile:
    """One file of rules."""

    mod: Mod
    path: Path
    data: Document

    @property
    def is_base(self) -> bool:
        return self.mod.is_base


@dataclass
class ParsedMod:
    """One mod, read."""

    mod: Mod
    header: ModHeader = field(default_factory=lambda: ModHeader.model_validate({}))
    header_file: Path | None = None
    sheets: list[RulesFile] = field(default_factory=list)
    faults: list[RulesProblem] = field(default_factory=list)
    unreadable: bool = False
    has_code: bool = False
    # Whether the user asked for it, and not just another mod.
    named: bool = False

    @property
    def name(self) -> str:
        return current_spec().name if self.mod.is_game else self.header.name or self.mod.id

    def answers_to(self, name: str) -> bool:
        return name.casefold() in (normalize("NFC", self.mod.id).casefold(), self.header.name.casefold())


def read_mod(mod: Mod) -> ParsedMod:
    layer = ParsedMod(mod)
    try:
        paths, layer.has_code = mod.files(".toml"), bool(mod.code())
        for misnamed in mod.files(".toml.txt"):
            layer.faults.append(RulesProblem(misnamed, (), "would be ignored. Take .txt off its name."))
        if not (paths or layer.has_code or layer.faults):
            cause = "holds no .toml or .py file, so it is not a mod" if mod.path.exists() else "is gone"
            raise FileError(mod.path, cause)
    except FileError as error:
        return ParsedMod(mod, faults=[RulesProblem(error.path, (), error.cause)], unreadable=True)
    for path in paths:
        try:
            if not mod.is_base and path != mod.path and not mod.holds(path):
                raise FileError(path, "is a link that leads out of the mod's folder")
            data = _plain(parse_toml(mod.read(path, MAX_TOML_BYTES), path), path)
        except FileError as error:
            layer.faults.append(RulesProblem(path, (), error.cause))
            layer.unreadable = True
            continue
        if "mod" in data:
            _read_header(layer, path, data.pop("mod"))
        layer.sheets.append(RulesFile(mod, path, data))
    return layer


def _read_header(layer: ParsedMod, path: Path, table: Any) -> None:
    if layer.header_file:
        layer.faults.append(RulesProblem(path, ("mod",), f"is in {layer.header_file} already. Keep one of them."))
        return
    layer.header_file = path
    try:
        layer.header = ModHeader.model_validate(table)
    except ValidationError as error:
        layer.faults += [
            RulesProblem(path, ("mod", *each["loc"]), describe_error(each, ModHeader.model_fields))
            for each in error.errors()
        ]
        if isinstance(table, dict):
            faulty = {each["loc"][0] for each in error.errors()}
            layer.header = ModHeader.model_validate({key: table[key] for key in table if key not in faulty})


def _plain(value: Any, path: Path, depth: int = 0) -> Any:
    """2.0 becomes 2, and an accent has one spelling."""
    if depth > _DEEPEST:
        raise FileError(path, "is nested too deeply")
    match value:
        case dict():
            table = {normalize("NFC", key): _plain(item, path, depth + 1) for key, item in value.items()}
            if len(table) < len(value):
                raise FileError(path, "has the same name twice, with its accents typed in two ways")
            return table
        case list():
            return [_plain(item, path, depth + 1) for item in value]
        case str():
            return normalize("NFC", value)
        case float() if value.is_integer() and abs(value) < 2**53:
            return int(value)
    return value


def read_in_order(named: Sequence[Mod]) -> list[ParsedMod]:
    """As they were named, but each after those that it requires. One that was not named must be installed."""
    by_place: dict[str, Mod] = {}
    for mod in named:
        by_place.pop(os.path.realpath(mod.path), None)
        by_place[os.path.realpath(mod.path)] = mod
    wanted = [replace(read_mod(mod), named=True) for mod in _with_own_ids(list(by_place.values()))]
    wanted_ids = {layer.mod.id for layer in wanted}
    spare: list[ParsedMod] = []
    ordered: list[ParsedMod] = []

    def place(layer: ParsedMod, waiting: list[ParsedMod]) -> None:
        if any(layer is placed for placed in ordered):
            return
        for name in layer.header.requires:
            if not spare and not any(other.answers_to(name) for other in wanted):
                spare.extend(read_mod(mod) for mod in installed_mods().values() if mod.id not in wanted_ids)
            required = next((other for other in wanted + spare if other.answers_to(name)), None)
            chain = [*waiting, layer]
            if required is None:
                hint = suggestion(name, [other.mod.id for other in wanted + spare if other is not layer])
                _blame(layer, f"needs the mod {quoted(name)}, which is not installed. Name it with --mod. {hint}")
            elif any(required is other for other in chain):
                _blame(layer, f"these mods require each other: {', '.join(other.name for other in chain)}.")
            elif required.has_code and not required.named:
                how = "To run that, switch it on or name it with --mod too."
                _blame(layer, f"needs the mod {quoted(name)}, which holds code. {how}")
            else:
                place(required, chain)
        ordered.append(layer)

    for layer in wanted:
        place(layer, [])
    return ordered


def _blame(layer: ParsedMod, message: str) -> None:
    layer.faults.append(RulesProblem(layer.header_file or layer.mod.path, ("mod", "requires"), message))
    layer.unreadable = True


def _with_own_ids(mods: list[Mod]) -> list[Mod]:
    """Two mods may both be called rules.toml, but their pictures must not be confused."""
    taken, renamed = {BASE_MOD.id}, []
    for mod in mods:
        own = next(name for name in (mod.id, *(f"{mod.id}-{n}" for n in range(2, len(mods) + 3))) if name not in taken)
        taken.add(own)
        renamed.append(replace(mod, id=own))
    return renamed
