"""One validated set of rules."""

from functools import cached_property
from typing import Any, TypeVar

from components.errors import suggestion
from components.grid import Orientation
from components.rules.art_rules import AnimationRule, PropRule
from components.rules.effects import Effect, Effects
from components.rules.land_rules import ChangeRule, EdgeRule, PeriodRule, StateRule, TerrainRule
from components.rules.schema import Schema
from components.rules.values import Keys, Table
from components.rules.world_rules import FieldRule, GenerationRule, RiverRule, RoadRule, SiteRule, WorldRule

# The merged TOML, as plain dicts and lists.
Document = dict[str, Any]
T = TypeVar("T", bound=Table)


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

    def own(self, keys: type[Keys]) -> "Catalog[Keys]":
        """Each entry's `own` keys."""
        return Catalog(*({key: each.own(keys) for key, each in entries.items()} for entries in (self, self.retired)))

    def name_of(self, key: str) -> str:
        """What the player reads for an entry."""
        return getattr(self[key], "name", "") or (key[0].upper() + key[1:]).replace("_", " ")


class Rules:
    """The rules in force. `retired` holds the entries that earlier rules of this game had, and these lack."""

    def __init__(self, schema: Schema, document: Document, retired: Document | None = None) -> None:
        self.schema, self.document, self.retired = schema, document, retired or {}
        # Keys that no model knows are an absent mod's. They stay in the document.
        validated = schema.model.model_validate(document, extra="ignore")
        self._tables: dict[type[Table] | str, Any] = {}
        for (name, shape), (_, value) in zip(schema.tables.items(), validated, strict=True):
            if shape.max_entries:
                model, gone = schema.model_of(name), self.retired.get(name, {})
                value = Catalog(value, {key: model.model_validate(gone[key], extra="ignore") for key in gone})
            self._tables.update(dict.fromkeys((name, *shape.models), value))
            self._tables.update({keys: value.own(keys) for keys in shape.shadowing})
        self.generation = self.table(GenerationRule)
        self.world = self.table(WorldRule)
        self.rivers = self.table(RiverRule)
        self.field = self.entries(FieldRule)
        self.terrain = self.entries(TerrainRule)
        self.prop = self.entries(PropRule)
        self.site = self.entries(SiteRule)
        self.change = self.entries(ChangeRule)
        self.period = self.entries(PeriodRule)
        self.state = self.entries(StateRule)
        self.edge = self.entries(EdgeRule)
        self.road = self.entries(RoadRule)
        self.animation = self.entries(AnimationRule)
        # Derived entries stay out of the document, since they follow from it again.
        for derive in schema.derivations:
            for name, entries in derive(self).items():
                for key, entry in entries.items():
                    written = document.get(name, {}).get(key, {})
                    self._tables[name][key] = schema.model_of(name).model_validate(entry | written, extra="ignore")

    def table(self, model: type[T]) -> T:
        """The single table that was declared with this model."""
        table: T = self._declared(model)
        return table

    def entries(self, model: type[T]) -> Catalog[T]:
        """The entries of the table that was declared with this model, or that it added keys to."""
        catalog: Catalog[T] = self._declared(model)
        return catalog

    def named(self, table: str) -> Any:
        """A table or its entries by name, or None if no running code declares it."""
        return self._tables.get(table)

    def effects(self, *own: Effect, **keys: Any) -> Effects:
        """The base game's effects by their keys, and a mod's as instances: `effects(Curse(curse=2), gold=3)`."""
        for effect in own:
            shadows = type(effect) in self.schema.effects.shadowing
            keys |= {f"@@{type(effect).__name__}": dict(effect)} if shadows else dict(effect)
        effects: Effects = self.schema.effects_model.model_validate(keys)
        return effects

    def _declared(self, model: type[Table]) -> Any:
        try:
            return self._tables[model]
        except KeyError:
            raise LookupError(f"{model.__name__} was not declared with app.add_table or app.add_entries") from None

    def followed_by(self, document: Document) -> "Rules":
        """The rules of `document`, which remember the entries that it drops."""
        retired = dict(self.retired)
        for name, shape in self.schema.tables.items():
            if shape.max_entries:
                before = self.retired.get(name, {}) | self.document.get(name, {})
                retired[name] = {key: entry for key, entry in before.items() if key not in document.get(name, {})}
        return Rules(self.schema, document, {name: gone for name, gone in retired.items() if gone})

    @property
    def orientation(self) -> Orientation | None:
        """Which way up the world is meant to be shown, if that matters."""
        has_north = self.world.size or any(rule.shape == "latitude" for rule in self.field.values())
        return self.world.orientation or ("pointy" if has_north else None)

    @cached_property
    def no_terrain(self) -> TerrainRule:
        """What lies beyond a finite world. It has every key that plugins add to terrains."""
        nothing = {"color": "#000000", "weight": 0, "passable": False}
        return self.schema.model_of("terrain").model_validate(nothing).own(TerrainRule)

    @cached_property
    def terrain_words(self) -> set[str]:
        return {word for key, rule in self.terrain.items() for word in (key, *rule.tags)}

    def terrains_named(self, name: str) -> list[str]:
        """The terrain with this id, or else those with this tag."""
        return [name] if name in self.terrain else [key for key, rule in self.terrain.items() if name in rule.tags]

    def outcome_terrains(self, names: str | list[str] | None) -> list[str]:
        """The terrains that a change's `to` may give, the best first."""
        terrains = []
        for name in [names] if isinstance(names, str) else names or ():
            named = self.terrains_named(name)
            # A terrain that grows only inside others has no weight, and would fit any climate.
            drawn = [key for key in named if self.terrain[key].inside is None] or named
            terrains += sorted(drawn, key=lambda key: -self.terrain[key].weight)
        return terrains

    @cached_property
    def bans(self) -> dict[str, list[str]]:
        """For each terrain, those that its own `never_beside` names."""
        return {
            key: [other for name in rule.never_beside for other in self.terrains_named(name)]
            for key, rule in self.terrain.items()
        }

    @property
    def possible_fallbacks(self) -> list[str]:
        """The terrains that can serve as the fallback."""
        banned = {each for key, others in self.bans.items() for other in others for each in (key, other)}
        return [key for key, rule in self.terrain.items() if key not in banned and rule.inside is None]

    @cached_property
    def fallback(self) -> str:
        return self.generation.fallback or self.possible_fallbacks[0]
