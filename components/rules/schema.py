"""Which tables, keys and effects the rules may have. Plugins add to it.

A mod may use a name that the base game has too, since the base game may have taken it later. The mod's table is then
kept under "@name", and its keys in a table of their own called "@@Class". Mods' files are read into those.
"""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import lru_cache
from operator import attrgetter
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from pydantic import BaseModel, Field, create_model

from components.errors import UserError, suggestion
from components.rules.art_rules import AnimationRule, PropRule
from components.rules.effects import Effects
from components.rules.land_rules import ChangeRule, EdgeRule, PeriodRule, StateRule, TerrainRule
from components.rules.values import Entry, Id, Table
from components.rules.world_rules import FieldRule, GenerationRule, RiverRule, RoadRule, SiteRule, WorldRule


@dataclass(frozen=True)
class TableSpec:
    """`models` is the table's own, then any that add keys. `most_entries` is None for a single table."""

    models: tuple[type[Table], ...]
    max_entries: int | None = None
    shadowing: tuple[type[Table], ...] = ()


@dataclass(frozen=True)
class MarkKind:
    """A numbered mark that a drawn map may have. `hint` explains its tool in the editor."""

    hint: str
    prop: Callable[[], str | None]


@dataclass(frozen=True)
class UpgradeStep:
    """Advice for a mod that uses something which a plugin has dropped. In a pattern, `*` stands for any text.

    A pattern is a dotted key or entry, a `key = value`, or the text of an exception. The advice then explains a fault.
    With `when`, the keys are still valid, and a mod that sets one is warned if `when(rules)` is true.
    """

    patterns: tuple[str, ...]
    advice: str
    when: Callable[[Any], object] | None = None

    def matches(self, subject: str) -> bool:
        return any(fnmatchcase(subject, pattern) for pattern in self.patterns)


@dataclass
class Schema:
    tables: dict[str, TableSpec] = field(
        default_factory=lambda: {
            "generation": TableSpec((GenerationRule,)),
            "world": TableSpec((WorldRule,)),
            "field": TableSpec((FieldRule,), 24),
            # A terrain's index is one byte, and one value is kept for "none".
            "terrain": TableSpec((TerrainRule,), 250),
            "prop": TableSpec((PropRule,), 1000),
            "rivers": TableSpec((RiverRule,)),
            "site": TableSpec((SiteRule,), 100),
            "change": TableSpec((ChangeRule,), 200),
            "period": TableSpec((PeriodRule,), 100),
            "state": TableSpec((StateRule,), 100),
            "edge": TableSpec((EdgeRule,), 50),
            "road": TableSpec((RoadRule,), 8),
            "animation": TableSpec((AnimationRule,), 200),
        }
    )
    effects: TableSpec = field(default_factory=lambda: TableSpec((Effects,)))
    marks: dict[str, MarkKind] = field(default_factory=dict)
    # Each takes the Rules, and returns more entries as a document.
    derivations: list[Callable[[Any], dict[str, Any]]] = field(default_factory=list)
    # The models that mods have added, and the base game's names that they shadow.
    of_mods: set[type[Table]] = field(default_factory=set)
    shadowed: list[str] = field(default_factory=list)
    upgrade_steps: list[UpgradeStep] = field(default_factory=list)

    def add(self, name: str, shape: TableSpec, by_mod: bool) -> None:
        self._admit(shape.models[0], by_mod)
        if by_mod and name in self.tables and self.tables[name].models[0] not in self.of_mods:
            self.shadowed.append(f"[{name}]")
            name = f"@{name}"
        if name in self.tables or name == "mod":
            raise UserError(f"The rules have a [{name.lstrip('@')}] table already. Add keys to it with app.add_keys.")
        self.tables[name] = shape

    def add_keys(self, name: str, keys: type[Table], by_mod: bool) -> None:
        if name not in self.tables:
            raise UserError(f'There is no table "{name}" to add keys to. {suggestion(name, self.tables)}')
        own = f"@{name}" if f"@{name}" in self.tables else name
        self.tables[own] = self._with_keys(f"[{name}]", self.tables[own], keys, by_mod)

    def add_effect(self, effect: type[Table], by_mod: bool) -> None:
        """Effects apply in the order in which they were added. One that is added again moves to the end."""
        if effect in self.effects.models:
            others = (model for model in self.effects.models if model is not effect)
            self.effects = replace(self.effects, models=(*others, effect))
        else:
            self.effects = self._with_keys("Effects", self.effects, effect, by_mod)

    def upgrade_advice(self, subject: str) -> str | None:
        """What to do about a key, an entry, a value or an exception, if a plugin has dropped what it concerns."""
        return next((step.advice for step in self.upgrade_steps if not step.when and step.matches(subject)), None)

    def name_of(self, model: type[Table]) -> str:
        return next(name for name, shape in self.tables.items() if model in shape.models)

    def model_of(self, name: str) -> type[Table]:
        return _table_model(self.tables[name], self.effects)

    @property
    def effects_model(self) -> Any:
        return _joined(self.effects)

    @property
    def model(self) -> type[BaseModel]:
        return _document_model(tuple(self.tables.items()), self.effects)

    def _with_keys(self, title: str, shape: TableSpec, keys: type[Table], by_mod: bool) -> TableSpec:
        self._admit(keys, by_mod)
        if needed := [key for key, info in keys.model_fields.items() if info.is_required()]:
            raise UserError(f"{keys.__name__}.{needed[0]} needs a default: other files know nothing of it.")
        models = (*shape.models, *shape.shadowing)
        taken = [
            (key, each)
            for key in keys.model_fields
            for each in models
            if key in each.model_fields or hasattr(each, key)
        ]
        for key, model in taken:
            if not by_mod or model in self.of_mods or issubclass(keys, Entry):
                raise UserError(f'{title} has a key "{key}" already, so {keys.__name__} cannot add it.')
            self.shadowed.append(f"{key} in {title}")
        if taken:
            return replace(shape, shadowing=(*shape.shadowing, keys))
        return replace(shape, models=(*shape.models, keys))

    def _admit(self, model: type[Table], by_mod: bool) -> None:
        if not (isinstance(model, type) and issubclass(model, Table)):
            raise UserError(f"{model!r} cannot describe rules: pass a subclass of components.Table.")
        if any(model in (*shape.models, *shape.shadowing) for shape in (*self.tables.values(), self.effects)):
            raise UserError(f"{model.__name__} describes another table already. Give each table its own class.")
        if by_mod:
            self.of_mods.add(model)


def annotations_of(model: type[BaseModel]) -> dict[str, Any]:
    """By the keys that a file would use."""
    return {info.alias or name: info.annotation for name, info in model.model_fields.items()}


def redirect_shadowed_keys(data: Any, hint: Any, mark: str = "") -> Any:
    """Moves what a mod's file says into the mod's own tables and keys. `hint` is the annotation that it is to meet.

    Where the mod's keys lie among the base game's, each has `mark` before it.
    """
    if isinstance(data, dict) and isinstance(hint, type) and issubclass(hint, BaseModel):
        moved: dict[str, Any] = {}
        shadows = {mark + key: place for key, place in getattr(hint, "__shadows__", {}).items()}
        for key, value in data.items():
            *outer, own = shadows.get(key, (key,))
            (moved.setdefault(outer[0], {}) if outer else moved)[own] = value
        fields = annotations_of(hint)
        return {key: redirect_shadowed_keys(value, fields.get(key), mark) for key, value in moved.items()}
    if isinstance(data, dict) and get_origin(hint) is dict:
        return {key: redirect_shadowed_keys(value, get_args(hint)[1], mark) for key, value in data.items()}
    if isinstance(data, list) and get_origin(hint) is list:
        return [redirect_shadowed_keys(item, get_args(hint)[0], mark) for item in data]
    return redirect_shadowed_keys(data, get_args(hint)[0], mark) if get_args(hint) else data


@lru_cache(maxsize=64)
def _joined(shape: TableSpec) -> type[Table]:
    first, *added = (*shape.models, *shape.shadowing)
    if not added:
        return first
    nested: dict[str, Any] = {
        f"shadow_{place}": (keys, Field({}, alias=f"@@{keys.__name__}", validate_default=True))
        for place, keys in enumerate(shape.shadowing)
    }
    model: Any = create_model(first.__name__, __base__=shape.models[::-1], __doc__=first.__doc__, **nested)
    model.__added__ = added
    for name, keys in zip(nested, shape.shadowing, strict=True):
        for key in keys.model_fields.keys() - model.model_fields.keys() - set(dir(model)):
            setattr(model, key, property(attrgetter(f"{name}.{key}")))
    model.__shadows__ = {key: (f"@@{keys.__name__}", key) for keys in shape.shadowing for key in keys.model_fields}
    return model  # type: ignore[no-any-return]


@lru_cache(maxsize=128)
def _table_model(shape: TableSpec, effects: TableSpec) -> type[Table]:
    return _with_effects(_joined(shape), _joined(effects), ())  # type: ignore[no-any-return]


def _with_effects(hint: Any, effects: type[Table], within: tuple[type, ...]) -> Any:
    """The same annotation, in which each `Effects` has the keys of every effect that plugins have added."""
    if isinstance(hint, type) and issubclass(hint, Effects):
        return _with_own_keys(hint, effects)
    if isinstance(hint, type) and issubclass(hint, Table) and hint not in within:
        changed: dict[str, Any] = {
            name: (new, copy(info))
            for name, info in hint.model_fields.items()
            if (new := _with_effects(info.annotation, effects, (*within, hint))) is not info.annotation
        }
        return create_model(hint.__name__, __base__=hint, __doc__=hint.__doc__, **changed) if changed else hint
    arguments = tuple(_with_effects(each, effects, within) for each in get_args(hint))
    if all(new is old for new, old in zip(arguments, get_args(hint), strict=True)):
        return hint
    return (Union if get_origin(hint) is UnionType else get_origin(hint))[arguments]


@lru_cache(maxsize=64)
def _with_own_keys(kind: type[Effects], effects: type[Table]) -> type[Table]:
    if kind is Effects or effects is Effects:
        return effects if kind is Effects else kind
    return create_model(kind.__name__, __base__=(kind, effects), __doc__=kind.__doc__)


@lru_cache(maxsize=16)
def _document_model(tables: tuple[tuple[str, TableSpec], ...], effects: TableSpec) -> type[BaseModel]:
    fields: dict[str, Any] = {}
    for index, (name, shape) in enumerate(tables):
        model: Any = _table_model(shape, effects)
        if shape.max_entries:
            model = Annotated[dict[Id, model], Field(max_length=shape.max_entries)]
        # By alias, since a table's name may be anything, "copy" and "schema" too.
        fields[f"table_{index}"] = (model, Field({}, alias=name, validate_default=True))
    document: Any = create_model("Rules", __base__=Table, **fields)
    document.__shadows__ = {name[1:]: (name,) for name, _ in tables if name.startswith("@")}
    return document  # type: ignore[no-any-return]
