"""Which tables exist, and one validated set of them."""

from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, Field, create_model

from components.errors import UserError, suggestion
from components.rules.values import Id, Table
from components.rules.world_rules import FieldRule, GenerationRule, PropRule, RiverRule, SiteRule, TerrainRule

# The merged TOML, as plain dicts and lists.
Document = dict[str, Any]
T = TypeVar("T", bound=Table)


@dataclass(frozen=True)
class TableShape:
    """`models` is the table's own, then any that add keys. `most_entries` is None for a single table."""

    models: tuple[type[Table], ...]
    most_entries: int | None = None


@dataclass
class Schema:
    """The top-level tables of a rules file. Plugins add to it."""

    tables: dict[str, TableShape] = field(
        default_factory=lambda: {
            "generation": TableShape((GenerationRule,)),
            "field": TableShape((FieldRule,), 24),
            # A terrain's index is one byte, and one value is kept for "none".
            "terrain": TableShape((TerrainRule,), 250),
            "prop": TableShape((PropRule,), 1000),
            "rivers": TableShape((RiverRule,)),
            "site": TableShape((SiteRule,), 100),
        }
    )

    def add(self, name: str, shape: TableShape) -> None:
        self._admit(shape.models[0])
        if name in self.tables or name == "mod":
            raise UserError(f"The rules have a [{name}] table already. Add keys to it with app.add_keys.")
        self.tables[name] = shape

    def add_keys(self, name: str, keys: type[Table]) -> None:
        if name not in self.tables:
            raise UserError(f'There is no table "{name}" to add keys to. {suggestion(name, self.tables)}')
        self._admit(keys)
        shape = self.tables[name]
        if taken := [key for key in keys.model_fields for model in shape.models if key in model.model_fields]:
            raise UserError(f'[{name}] has a key "{taken[0]}" already, so {keys.__name__} cannot add it.')
        if needed := [key for key, info in keys.model_fields.items() if info.is_required()]:
            raise UserError(f"{keys.__name__}.{needed[0]} needs a default: other files know nothing of it.")
        self.tables[name] = TableShape((*shape.models, keys), shape.most_entries)

    def _admit(self, model: type[Table]) -> None:
        if not (isinstance(model, type) and issubclass(model, Table)):
            raise UserError(f"{model!r} cannot describe rules: pass a subclass of components.Table.")
        if any(model in shape.models for shape in self.tables.values()):
            raise UserError(f"{model.__name__} describes another table already. Give each table its own class.")

    def model_of(self, name: str) -> type[Table]:
        return _joined(self.tables[name].models)

    @property
    def model(self) -> type[BaseModel]:
        return _document_model(tuple(self.tables.items()))


@lru_cache(maxsize=64)
def _joined(models: tuple[type[Table], ...]) -> type[Table]:
    if len(models) == 1:
        return models[0]
    return create_model(models[0].__name__, __base__=models[::-1], __doc__=models[0].__doc__)


@lru_cache(maxsize=16)
def _document_model(tables: tuple[tuple[str, TableShape], ...]) -> type[BaseModel]:
    fields: dict[str, Any] = {}
    for index, (name, shape) in enumerate(tables):
        model: Any = _joined(shape.models)
        if shape.most_entries:
            model = Annotated[dict[Id, model], Field(max_length=shape.most_entries)]
        # By alias, since a table's name may be anything, "copy" and "schema" too.
        fields[f"table_{index}"] = (model, Field({}, alias=name, validate_default=True))
    return create_model("Rules", __base__=Table, **fields)


class Catalog(dict[str, T]):
    """A table's entries. Looking up also finds retired ones, so that what stands keeps its definition."""

    def __init__(self, entries: dict[str, T], retired: dict[str, T]) -> None:
        super().__init__(entries)
        self.retired = retired

    def __missing__(self, key: str) -> T:
        if key in self.retired:
            return self.retired[key]
        raise KeyError(f'The rules have no "{key}". {suggestion(key, self)}')

    def defines(self, key: str) -> bool:
        return key in self or key in self.retired

    def name_of(self, key: str) -> str:
        """What the player reads for an entry."""
        return getattr(self[key], "name", "") or (key[0].upper() + key[1:]).replace("_", " ")


class Rules:
    """The rules in force. `retired` holds the entries that earlier rules of this game had, and these lack."""

    def __init__(self, schema: Schema, document: Document, retired: Document | None = None) -> None:
        self.schema, self.document, self.retired = schema, document, retired or {}
        # Keys that no model knows are an absent mod's. They stay in the document.
        validated = schema.model.model_validate(document, extra="ignore")
        self._tables: dict[type[Table], Any] = {}
        for (name, shape), (_, value) in zip(schema.tables.items(), validated, strict=True):
            if shape.most_entries:
                model, gone = schema.model_of(name), self.retired.get(name, {})
                value = Catalog(value, {key: model.model_validate(gone[key], extra="ignore") for key in gone})
            self._tables.update(dict.fromkeys(shape.models, value))
        self.generation = self.table(GenerationRule)
        self.rivers = self.table(RiverRule)
        self.field = self.entries(FieldRule)
        self.terrain = self.entries(TerrainRule)
        self.prop = self.entries(PropRule)
        self.site = self.entries(SiteRule)

    def table(self, model: type[T]) -> T:
        """The single table that was declared with this model."""
        table: T = self._declared(model)
        return table

    def entries(self, model: type[T]) -> Catalog[T]:
        """The entries of the table that was declared with this model, or that it added keys to."""
        catalog: Catalog[T] = self._declared(model)
        return catalog

    def _declared(self, model: type[Table]) -> Any:
        try:
            return self._tables[model]
        except KeyError:
            raise LookupError(f"{model.__name__} was not declared with app.add_table or app.add_entries") from None

    def followed_by(self, document: Document) -> "Rules":
        """The rules of `document`, which remember the entries that it drops."""
        retired = dict(self.retired)
        for name, shape in self.schema.tables.items():
            if shape.most_entries:
                before = self.retired.get(name, {}) | self.document.get(name, {})
                retired[name] = {key: entry for key, entry in before.items() if key not in document.get(name, {})}
        return Rules(self.schema, document, {name: gone for name, gone in retired.items() if gone})

    @cached_property
    def fallback(self) -> str:
        return self.generation.fallback or next(iter(never_banned(self.terrain)))


def never_banned(terrains: dict[str, TerrainRule]) -> list[str]:
    """The terrains that can serve as the fallback."""
    banned = {other for rule in terrains.values() for other in rule.never_beside}
    return [
        key for key, rule in terrains.items() if not (rule.never_beside or key in banned or rule.inside is not None)
    ]
