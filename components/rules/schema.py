"""The schema, which says what tables, keys and effects the rules may have. Plugins extend it through the App.

From the schema, this module builds the pydantic models that validate all the parsed TOML of the rules.

A mod may declare a table or a key whose name the base game also uses, because the base game may have taken that name
after the mod was written. The mod's name is then said to *shadow* the base game's. The merged rules keep the two apart:
the mod's table is stored as "@name", and the mod's keys in a nested table called "@@ClassName".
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
from components.rules.land_rules import (
    AnimationRule,
    ChangeRule,
    EdgeRule,
    PeriodRule,
    PropRule,
    StateRule,
    TerrainRule,
)
from components.rules.values import Effects, Entry, Id, Table
from components.rules.world_rules import FieldRule, GenerationRule, RiverRule, RoadRule, SiteRule, WorldRule


@dataclass(frozen=True)
class TableSpec:
    """The declaration of one rule table."""

    models: tuple[type[Table], ...]
    """The table's own model, followed by the models that add keys to it."""
    max_entries: int | None = None
    """The most entries that a table like `[terrain.ID]` may have, or None for a single table like `[world]`."""
    shadowing: tuple[type[Table], ...] = ()
    """The models of mods that add a key with the same name as a built-in key. Their values go in nested tables."""

    @property
    def all_models(self) -> tuple[type[Table], ...]:
        return *self.models, *self.shadowing


@dataclass(frozen=True)
class MarkKind:
    """A kind of numbered mark that can be placed on a drawn map. `app.add_mark` declares one."""

    hint: str
    """The text that explains this mark's tool in the editor."""
    prop: Callable[[], str | None]
    """A function that returns the id of the prop with which the mark is drawn."""


@dataclass(frozen=True)
class UpgradeStep:
    """Advice for the author of an old mod that uses something a plugin has dropped. See `app.add_upgrade_step`."""

    patterns: tuple[str, ...]
    """Patterns for a dotted key or entry, a `key = value`, or the text of an exception. `*` matches any text."""
    advice: str
    when: Callable[[Any], object] | None = None
    """If None, `advice` explains a load error. Otherwise the mod loads, and is warned if `when(rules)` is true."""

    def matches(self, subject: str) -> bool:
        return any(fnmatchcase(subject, pattern) for pattern in self.patterns)


_BUILT_IN_TABLES = {
    "generation": TableSpec((GenerationRule,)),
    "world": TableSpec((WorldRule,)),
    "field": TableSpec((FieldRule,), 24),
    # Arrays store a terrain's index in one byte, and keep one value for "no terrain".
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


@dataclass
class Schema:
    """Everything that the kernel, the plugins and the mods have declared about the rules."""

    tables: dict[str, TableSpec] = field(default_factory=_BUILT_IN_TABLES.copy)
    effects: TableSpec = field(default_factory=lambda: TableSpec((Effects,)))
    """The declaration of the `Effects` table, to which each kind of effect adds its keys."""
    marks: dict[str, MarkKind] = field(default_factory=dict)
    derivations: list[Callable[[Any], dict[str, Any]]] = field(default_factory=list)
    """The functions given to `app.derive_rules`. Each takes the Rules, and returns extra entries as nested dicts."""
    mod_models: set[type[Table]] = field(default_factory=set)
    """The models that mods have added, as opposed to the base game's."""
    shadowed: list[str] = field(default_factory=list)
    """The built-in tables and keys whose names a mod has declared too, worded for the report of `hexfarer check`."""
    upgrade_steps: list[UpgradeStep] = field(default_factory=list)

    def add(self, name: str, spec: TableSpec, by_mod: bool) -> None:
        """Declares a new table. If a mod's table has the name of one of the base game's, it is kept as "@name"."""
        self._register_model(spec.models[0], by_mod)
        is_base_table = name in self.tables and self.tables[name].models[0] not in self.mod_models
        if by_mod and is_base_table:
            self.shadowed.append(f"[{name}]")
            name = f"@{name}"
        if name in self.tables or name == "mod":
            raise UserError(f"The rules have a [{name.lstrip('@')}] table already. Add keys to it with app.add_keys.")
        self.tables[name] = spec

    def add_keys(self, name: str, keys: type[Table], by_mod: bool) -> None:
        """Adds a model's fields as keys to the table `name`, or to a mod's own table of that name if there is one."""
        if name not in self.tables:
            raise UserError(f'There is no table "{name}" to add keys to. {suggestion(name, self.tables)}')
        target = f"@{name}" if f"@{name}" in self.tables else name
        self.tables[target] = self._with_keys(f"[{name}]", self.tables[target], keys, by_mod)

    def add_effect(self, effect: type[Table], by_mod: bool) -> None:
        """Adds a kind of effect. Effects apply in the order of adding, and adding one again moves it to the end."""
        if effect in self.effects.models:
            others = [model for model in self.effects.models if model is not effect]
            self.effects = replace(self.effects, models=(*others, effect))
        else:
            self.effects = self._with_keys("Effects", self.effects, effect, by_mod)

    def upgrade_advice(self, subject: str) -> str | None:
        """Returns upgrade advice for the key, entry, value or exception text that a mod failed on, or else None."""
        for step in self.upgrade_steps:
            if not step.when and step.matches(subject):
                return step.advice
        return None

    def name_of(self, model: type[Table]) -> str:
        """Returns the name of the table that this model describes, or adds keys to."""
        return next(name for name, spec in self.tables.items() if model in spec.models)

    def tables_of(self, base: type[Table]) -> list[str]:
        """Returns the names of the tables whose own model is a subclass of `base`."""
        return [name for name, spec in self.tables.items() if issubclass(spec.models[0], base)]

    def model_of(self, name: str) -> type[Table]:
        """Returns the model for one table, or for one of its entries, with all keys that plugins have added."""
        return _table_model(self.tables[name], self.effects)

    @property
    def effects_model(self) -> Any:
        """Returns the subclass of `Effects` that has the keys of every kind of effect."""
        return _combined_model(self.effects)

    @property
    def model(self) -> type[BaseModel]:
        """Returns the pydantic model that validates all the rules. It has one field per table, in order of `tables`."""
        return _document_model(tuple(self.tables.items()), self.effects)

    def _with_keys(self, title: str, spec: TableSpec, keys: type[Table], by_mod: bool) -> TableSpec:
        """Returns `spec` with another model's keys added. Error messages call the table `title`."""
        self._register_model(keys, by_mod)
        for key, info in keys.model_fields.items():
            if info.is_required():
                raise UserError(f"{keys.__name__}.{key} needs a default: other files know nothing of it.")
        clashes = [
            (key, model)
            for key in keys.model_fields
            for model in spec.all_models
            if key in model.model_fields or hasattr(model, key)
        ]
        if not clashes:
            return replace(spec, models=(*spec.models, keys))
        for key, model in clashes:
            may_shadow = by_mod and model not in self.mod_models and not issubclass(keys, Entry)
            if not may_shadow:
                raise UserError(f'{title} has a key "{key}" already, so {keys.__name__} cannot add it.')
            self.shadowed.append(f"{key} in {title}")
        return replace(spec, shadowing=(*spec.shadowing, keys))

    def _register_model(self, model: type[Table], by_mod: bool) -> None:
        """Checks that a model is a Table which is not in use yet, and records it if it belongs to a mod."""
        if not (isinstance(model, type) and issubclass(model, Table)):
            raise UserError(f"{model!r} cannot describe rules: pass a subclass of components.Table.")
        if any(model in spec.all_models for spec in (*self.tables.values(), self.effects)):
            raise UserError(f"{model.__name__} describes another table already. Give each table its own class.")
        if by_mod:
            self.mod_models.add(model)


def shadow_key(keys: type[Table]) -> str:
    """Returns the name of the nested table that stores a mod's keys when one has the same name as a built-in key."""
    return f"@@{keys.__name__}"


def annotations_of(model: type[BaseModel]) -> dict[str, Any]:
    """Returns the type annotation of each of a model's fields, by the key that a TOML file uses for the field."""
    return {info.alias or name: info.annotation for name, info in model.model_fields.items()}


def redirect_shadowed_keys(data: Any, hint: Any, mark: str = "") -> Any:
    """Returns a copy of a mod's parsed TOML, with tables and keys that clash with built-in names moved aside.

    A clashing table moves to "@name", and the keys of a clashing model move into the nested table "@@ClassName".

    `hint` is the type annotation against which `data` will be validated. If the data mixes the mod's keys with the
    base game's, `mark` is the prefix that the mod's keys carry.
    """
    type_arguments = get_args(hint)
    if isinstance(data, dict) and isinstance(hint, type) and issubclass(hint, BaseModel):
        # `__shadows__` maps each clashing name to its new path: ("@table",) or ("@@ClassName", "key").
        new_paths = {mark + key: path for key, path in getattr(hint, "__shadows__", {}).items()}
        moved: dict[str, Any] = {}
        for key, value in data.items():
            match new_paths.get(key, (key,)):
                case (nested_table, new_key):
                    moved.setdefault(nested_table, {})[new_key] = value
                case (new_key,):
                    moved[new_key] = value
        hints = annotations_of(hint)
        return {key: redirect_shadowed_keys(value, hints.get(key), mark) for key, value in moved.items()}
    if isinstance(data, dict) and get_origin(hint) is dict:
        return {key: redirect_shadowed_keys(value, type_arguments[1], mark) for key, value in data.items()}
    if isinstance(data, list) and get_origin(hint) is list:
        return [redirect_shadowed_keys(item, type_arguments[0], mark) for item in data]
    if type_arguments:
        # The hint is a wrapper, such as `X | None` or `Annotated[X, ...]`.
        return redirect_shadowed_keys(data, type_arguments[0], mark)
    return data


@lru_cache(maxsize=16)
def _document_model(tables: tuple[tuple[str, TableSpec], ...], effects: TableSpec) -> type[BaseModel]:
    """Builds the pydantic model that validates all the rules, with one field for each table."""
    fields: dict[str, Any] = {}
    for index, (name, spec) in enumerate(tables):
        model: Any = _table_model(spec, effects)
        if spec.max_entries:
            model = Annotated[dict[Id, model], Field(max_length=spec.max_entries)]
        # The field gets a made-up name, and the table's name as its alias. A field called "copy" or "schema" would hide
        # a method of pydantic.
        fields[f"table_{index}"] = (model, Field({}, alias=name, validate_default=True))
    document: Any = create_model("Rules", __base__=Table, **fields)
    document.__shadows__ = {name.removeprefix("@"): (name,) for name, _ in tables if name.startswith("@")}
    return document  # type: ignore[no-any-return]


@lru_cache(maxsize=128)
def _table_model(spec: TableSpec, effects: TableSpec) -> type[Table]:
    """Returns the model of one rule table with all added keys, in which each `Effects` accepts every kind of effect."""
    return _expand_effects(_combined_model(spec), _combined_model(effects), ())  # type: ignore[no-any-return]


@lru_cache(maxsize=64)
def _combined_model(spec: TableSpec) -> type[Table]:
    """Merges a rule table's own model and the models that plugins have added to it into one pydantic model.

    The result inherits from the added models. A mod's model with a key that clashes with a built-in key becomes a
    nested field instead, so that both keys keep their own values.
    """
    base, *added = spec.all_models
    if not added:
        return base
    nested: dict[str, Any] = {
        f"shadow_{index}": (keys, Field({}, alias=shadow_key(keys), validate_default=True))
        for index, keys in enumerate(spec.shadowing)
    }
    model: Any = create_model(base.__name__, __base__=spec.models[::-1], __doc__=base.__doc__, **nested)
    model.__added__ = added
    model.__shadows__ = {key: (shadow_key(keys), key) for keys in spec.shadowing for key in keys.model_fields}
    # If a mod's model was nested because one key clashes with a built-in key, properties keep its other keys readable
    # as plain attributes.
    for field_name, keys in zip(nested, spec.shadowing, strict=True):
        for key in keys.model_fields.keys() - model.model_fields.keys() - set(dir(model)):
            setattr(model, key, property(attrgetter(f"{field_name}.{key}")))
    return model  # type: ignore[no-any-return]


def _expand_effects(hint: Any, effects: type[Table], parents: tuple[type, ...]) -> Any:
    """Returns the type annotation `hint` with each `Effects` in it, at any depth, extended by the keys of `effects`.

    If the annotation holds no `Effects`, the very same object is returned. `parents` are the models that enclose
    `hint`, which are tracked so that a recursive model ends the recursion.
    """
    if isinstance(hint, type) and issubclass(hint, Effects):
        return _with_all_effect_keys(hint, effects)
    if isinstance(hint, type) and issubclass(hint, Table) and hint not in parents:
        changed_fields: dict[str, Any] = {}
        for name, info in hint.model_fields.items():
            annotation = _expand_effects(info.annotation, effects, (*parents, hint))
            if annotation is not info.annotation:
                changed_fields[name] = (annotation, copy(info))
        if not changed_fields:
            return hint
        return create_model(hint.__name__, __base__=hint, __doc__=hint.__doc__, **changed_fields)
    arguments = tuple(_expand_effects(argument, effects, parents) for argument in get_args(hint))
    if all(new is old for new, old in zip(arguments, get_args(hint), strict=True)):
        return hint
    generic: Any = Union if get_origin(hint) is UnionType else get_origin(hint)
    return generic[arguments]


@lru_cache(maxsize=64)
def _with_all_effect_keys(kind: type[Effects], effects: type[Table]) -> type[Table]:
    """Returns a model that has the keys of both `kind`, such as ChanceEffects, and the combined model `effects`."""
    if kind is Effects:
        return effects
    if effects is Effects:
        return kind
    return create_model(kind.__name__, __base__=(kind, effects), __doc__=kind.__doc__)
